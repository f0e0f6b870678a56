"""The tracer as the loop sees it.

A model's coder for a picture that is a floor plan: it starts from the traced rooms, and is held to them.
"""

import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from simgen.coder.config import OFFLINE, CoderConfig
from simgen.coder.protocol import Coder, CodingTask, Hint, default_recipe
from simgen.coder.request import SceneRequest
from simgen.core.errors import InputError
from simgen.generation.builder import Recipe
from simgen.generation.family import Family
from simgen.llm.client import ModelClient
from simgen.rule_coder.expectation import build_expectation
from simgen.rule_coder.program.arrange import ObjectArranger
from simgen.rule_coder.program.codegen import format_comments
from simgen.rule_coder.program.spaces import ProgramPlan, SpacePlan
from simgen.rule_coder.stand_ins import report_plain_places
from simgen.rule_coder.unmet import list_unmet, stand_in_notes
from simgen.scene.assemble import assemble
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds
from simgen.scene.calls.building import MAX_ROOMS
from simgen.scene.sandbox import run_program
from simgen.scene.spec import MAX_OBJECTS, SceneError
from simgen.tracing.labels import Labels
from simgen.tracing.plan import LaidOver, TracedPlan, building_of, span_of, trace_plan
from simgen.tracing.program import write_program
from simgen.tracing.request import parse_plan_request
from simgen.tracing.room_kinds import assign_kinds, require_enough_rooms
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ProgramOrigin

_TRIES_A_ROOM = 2
_log = logging.getLogger(__name__)


class TracingCoder(Coder):
    """A coder for one traced plan. The walls are as drawn, so it repairs by furnishing less.

    A vision model, the `reader`, reads the plan's labels if there is one. That waits until the first program is due.
    """

    def __init__(self, plan: TracedPlan, request: str, config: CoderConfig, reader: ModelClient | None) -> None:
        self._request = request
        self._config = config
        self._reader = reader
        self._catalogue = load_catalogue()
        self._reading, _ = parse_plan_request(request, self._catalogue, load_room_kinds())
        self._plan = plan
        self._layout = self._plan.layout
        if len(self._layout.rooms) > MAX_ROOMS or sum(each.count for each in self._reading.objects) > MAX_OBJECTS:
            raise InputError(
                f"A world holds up to {MAX_ROOMS} rooms and {MAX_OBJECTS} objects, and the picture shows "
                f"{len(self._layout.rooms)} rooms. Crop it to a part of the building, or ask for fewer objects."
            )
        require_enough_rooms(self._layout, self._reading)
        self._comparison = self._plan.compare(self._plan.rooms_in_drawing)
        self._spaces: list[SpacePlan] = []

    def recipe(self, family: Family, seed: int) -> Recipe:
        return default_recipe(family, seed, self._config)

    def overlay(self, family: Family) -> bytes:
        """The names come from the program, since a resumed job has one before this coder has written any."""
        building = building_of(family)
        rooms = dict(zip(building.rooms, self._plan.rooms_in_drawing, strict=True))
        doors = [self._layout.in_drawing(span_of(door)) for door in building.doors]
        return self._plan.overlay(LaidOver(rooms, doors, self._comparison))

    def _choose_rooms(self) -> None:
        """Give each room its kind and its furniture, and work out what the worlds are held to."""
        self._labels = Labels() if self._reader is None else self._plan.read_labels(self._reader)
        self._spaces = assign_kinds(self._layout, self._reading, load_room_kinds(), self._labels.kinds)
        ObjectArranger(self._reading, self._spaces, self._catalogue).arrange()
        kinds_so_far = [[each.kind for each in self._spaces[: index + 1]] for index in range(len(self._spaces))]
        self._ids = [f"{each[-1]}_{each.count(each[-1])}" for each in kinds_so_far]
        self._most = [
            round(len(space.usual.furniture) * min(1, floor.area / (0.75 * space.usual.area[0])))
            for space, floor in zip(self._spaces, self._layout.rooms, strict=True)
        ]
        self._marked_rooms = 0 if self._labels.kinds else self._plan.outline.marked_rooms
        self._expected = self._expectation()
        self._notes = self._remarks()
        _log.warning("%s", " ".join(self._notes))

    def write(self, task: CodingTask) -> Family:
        """The solver stops at the first room that is too full, so it is run here until none is."""
        if not self._spaces:
            self._choose_rooms()
        for trial in task.attempts[-1].trials if task.attempts else ():
            self._thin_out(trial.report.errors)
        for _ in range(_TRIES_A_ROOM * len(self._spaces) + 2):
            program = self._program()
            try:
                assemble(run_program(program, task.seed, {}), ProgramOrigin(program, task.seed), self._config.body)
                break
            except SceneError as error:
                if not self._thin_out([error.finding]):
                    break
        return Family(self._program(), "The traced program", self._request or None, OFFLINE, self._expected)

    def _thin_out(self, findings: Sequence[Finding]) -> bool:
        """Take a piece of furniture from each room that is blamed, and say whether there was any to take."""
        blamed = {name for each in findings for name in re.findall(r"\w+", " ".join((*each.objects, each.message)))}
        full = [index for index, name in enumerate(self._ids) if name in blamed and self._most[index]]
        for index in full:
            self._most[index] = self._most[index] * 2 // 3
        return bool(full)

    def _program(self) -> str:
        header = format_comments(*[f"Request: {self._request}"] * bool(self._request), *self._notes)
        return f"{header}\n{write_program(self._layout, self._spaces, self._most, self._reading, self._catalogue)}"

    def _expectation(self) -> Expectation:
        """What the request asks, and the rooms, doors and size that the picture shows."""
        reading, layout, kinds = self._reading, self._layout, [str(space.kind) for space in self._spaces]
        doors = [(kinds[door.rooms[0]], kinds[door.rooms[1]]) for door in layout.doors if len(door.rooms) == 2]
        for a, b in reading.doors:
            reading.ignore(f"{a.word} to {b.word}" * ({a.name, b.name} not in map(set, doors)))
        for mention in [mention for mention in reading.rooms if mention.name == "room"]:
            reading.rooms.remove(mention)
            reading.ignore(f"{mention.count} {mention.word}" * (mention.numbered and mention.count != len(kinds)))
        asked = build_expectation(reading, ProgramPlan("", self._spaces), self._catalogue)
        area = round(sum(room.area for room in layout.rooms), 1)
        report_plain_places(reading, ProgramPlan("", self._spaces), ())
        unmet = (*self._left_out_of_the_drawing(), *list_unmet(reading, asked))
        rooms = Counter(kinds) | asked.rooms
        return replace(asked, rooms=rooms, doors=tuple(doors), size=layout.size, area=area, unmet=unmet)

    def _left_out_of_the_drawing(self) -> list[str]:
        unmet = self._comparison.unmet(self._ids)
        unmet += [f'the room labelled "{label}" (missing)' for label in self._labels.untraced]
        for index, kind in self._labels.kinds.items():
            if self._spaces[index].kind != kind:
                unmet.append(f"the label {kind} (the request makes that room {self._ids[index]})")
        if marked := self._marked_rooms:
            unmet.append(f"the labels or symbols in {_rooms(marked)} of the plan (not read: room kinds are guessed)")
        if lost := self._layout.lost:
            unmet.append(f"{_rooms(lost)} of the plan (left out: no wall is long enough for a door)")
        return unmet

    def _remarks(self) -> list[str]:
        layout, scale = self._layout, self._plan.scale
        rooms, doors = len(layout.rooms), sum(door.is_drawn for door in layout.doors)
        notes = [
            f"The offline coder traced {_rooms(rooms)} and {doors} doorway{'s' * (doors != 1)}.",
            f"The plan is {layout.size[0]:g} by {layout.size[1]:g} m, going by {scale.source}.",
        ]
        if scale.source != "the request":
            notes[-1] += ' To set its size, say "12 m wide" or "80 m²".'
        if scale.stretch:
            notes.append(f"That stretches the drawing by {scale.stretch - 1:.0%} one way.")
        if layout.stray:
            notes.append(f"Rooms have square corners, so slanted walls became steps, up to {layout.stray:.1f} m off.")
        if self._comparison.lost_rooms:
            notes.append("The drawing shows rooms that it missed or merged.")
        if self._reader is not None and self._labels.kinds:
            notes.append(f"{self._reader.name} read the kinds of {_rooms(len(self._labels.kinds))} in the drawing.")
        for door in (door for door in layout.doors if not door.is_drawn):
            a, b = (self._ids[index] for index in door.rooms)
            notes.append(f"A room was sealed off, so it added a door between {a} and {b}.")
        if layout.lost:
            notes.append(f"It left out {layout.lost} that had no wall long enough for a door.")
        if self._marked_rooms:
            notes.append(f"It did not read the labels or symbols in {_rooms(self._marked_rooms)}.")
            if self._reader is None:
                notes.append("A vision model reads them: name one with --critic or --model.")
        notes += stand_in_notes(self._reading)
        if self._reading.ignored:
            notes.append(f"It ignored these words: {', '.join(self._reading.ignored)}.")
        return notes


def _rooms(count: int) -> str:
    return "1 room" if count == 1 else f"{count} rooms"


_START_FROM = (
    "This program was traced from the picture, so its measurements are good. Start from it: keep its rooms and "
    "doors, add any room that it lacks, correct the kinds by the picture's labels, and then follow the request."
)


class PlanFollower(Coder):
    """A model's `coder` that is shown the program which the `tracer` writes for a `plan`.

    Drawn rooms that the model's own program lacks or merges are added to what is unmet.
    """

    def __init__(self, coder: Coder, plan: TracedPlan, tracer: TracingCoder, equip: Callable[[Family], Family]) -> None:
        self._coder = coder
        self._tracer = tracer
        self._plan = plan
        self._equip = equip

    def start_round(self, task: CodingTask) -> CodingTask:
        return self._coder.start_round(task)

    def recipe(self, family: Family, seed: int) -> Recipe:
        return self._coder.recipe(family, seed)

    def relax(self, family: Family) -> Family | None:
        return self._coder.relax(family)

    def write(self, task: CodingTask) -> Family:
        family = self._coder.write(replace(task, hints=(self._traced_program, *task.hints)))
        if (laid := self._laid_over(family)) is None:
            unmet = ["the rooms of the drawing (missing: the program has none)"]
        else:
            unmet = laid.comparison.unmet(list(laid.rooms))
        expectation = family.expectation or Expectation(is_complete=False)
        return replace(family, expectation=replace(expectation, unmet=(*expectation.unmet, *unmet)))

    def overlay(self, family: Family) -> bytes | None:
        laid = self._laid_over(family)
        return None if laid is None else self._plan.overlay(laid)

    def _laid_over(self, family: Family) -> LaidOver | None:
        try:
            building = building_of(self._equip(family))
        except SceneError:
            return None
        return self._plan.lay_over(building) if building.rooms else None

    @cached_property
    def _traced_program(self) -> Hint:
        program = self._tracer.write(CodingTask()).program
        return Hint("the traced plan", f"{_START_FROM}\n\n```python\n{program}```")


def follow_plan(
    coder: Coder,
    client: ModelClient,
    scene_request: SceneRequest,
    config: CoderConfig,
    equip: Callable[[Family], Family],
) -> Coder:
    """A model's coder with the tracer's help, or the coder as it is if the brief has no floor plan."""
    if scene_request.image is None:
        return coder
    try:
        plan = trace_plan(scene_request.image, scene_request.request)
        # But for the size, the words of the request are left to the model.
        tracer = TracingCoder(plan, "", config, client)
    except InputError as error:
        _log.info("The model follows the picture without the tracer. %s", error)
        return coder
    return PlanFollower(coder, plan, tracer, equip)
