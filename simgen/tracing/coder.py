"""The coders for a picture that is a floor plan: the tracer by itself, and a model that starts from its program."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from simgen.coder.config import OFFLINE, CoderConfig
from simgen.coder.protocol import Coder, CoderWrapper, CodingTask, Hint, default_recipe
from simgen.coder.request import SceneRequest
from simgen.core.errors import InputError
from simgen.core.text import pluralize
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
from simgen.tracing.labels import PlanLabels
from simgen.tracing.plan import AlignedBuilding, TracedPlan, building_of, door_line, trace_plan
from simgen.tracing.program import assign_kinds, check_room_count, write_program
from simgen.tracing.request import parse_plan_request
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ProgramOrigin

_TRIES_PER_ROOM = 2
_START_FROM_TRACED = (
    "This program was traced from the picture, so its measurements are good. Start from it: keep its rooms and "
    "doors, add any room that it lacks, correct the kinds by the picture's labels, and then follow the request."
)
_log = logging.getLogger(__name__)


class TracingCoder(Coder):
    """A coder for one traced plan. The walls are as drawn, so it repairs a program by furnishing less.

    `label_reader` is an optional vision model that reads the plan's labels. It is first called by `write`.
    """

    def __init__(self, plan: TracedPlan, request: str, config: CoderConfig, label_reader: ModelClient | None) -> None:
        self._plan = plan
        self._layout = plan.layout
        self._request = request
        self._config = config
        self._label_reader = label_reader
        self._catalogue = load_catalogue()
        self._parsed, _ = parse_plan_request(request, self._catalogue, load_room_kinds())
        if len(self._layout.rooms) > MAX_ROOMS or sum(each.count for each in self._parsed.objects) > MAX_OBJECTS:
            raise InputError(
                f"A world holds up to {MAX_ROOMS} rooms and {MAX_OBJECTS} objects, and the picture shows "
                f"{len(self._layout.rooms)} rooms. Crop it to a part of the building, or ask for fewer objects."
            )
        check_room_count(self._layout, self._parsed)
        self._comparison = plan.compare(plan.rooms_in_drawing)
        self._spaces: list[SpacePlan] = []

    def write(self, task: CodingTask) -> Family:
        """Return the traced program, with less furniture in each room that has proved too full."""
        if not self._spaces:
            self._plan_rooms()
        if task.attempts:
            for trial in task.attempts[-1].trials:
                self._reduce_furniture(trial.report.errors)
        # The solver stops at the first room that is too full, so it is run here until none is.
        for _ in range(_TRIES_PER_ROOM * len(self._spaces) + 2):
            program = self._program()
            try:
                assemble(run_program(program, task.seed, {}), ProgramOrigin(program, task.seed), self._config.body)
                break
            except SceneError as error:
                if not self._reduce_furniture([error.finding]):
                    break
        return Family(self._program(), "The traced program", self._request or None, OFFLINE, self._expectation)

    def recipe(self, family: Family, seed: int) -> Recipe:
        return default_recipe(family, seed, self._config)

    def overlay(self, family: Family) -> bytes:
        """Return a PNG of the traced rooms over the picture."""
        # The names come from the program, since a resumed job has a program before this coder has written one.
        building = building_of(family)
        rooms = dict(zip(building.rooms, self._plan.rooms_in_drawing, strict=True))
        doors = [self._layout.to_drawing(door_line(door)) for door in building.doors]
        return self._plan.overlay(AlignedBuilding(rooms, doors, self._comparison))

    def _plan_rooms(self) -> None:
        """Give each room its kind and its furniture, and build the expectation and the notes."""
        self._labels = PlanLabels() if self._label_reader is None else self._plan.read_labels(self._label_reader)
        self._spaces = assign_kinds(self._layout, self._parsed, load_room_kinds(), self._labels.kinds)
        ObjectArranger(self._parsed, self._spaces, self._catalogue).arrange()
        kinds = [space.kind for space in self._spaces]
        self._room_ids = [f"{kind}_{kinds[: index + 1].count(kind)}" for index, kind in enumerate(kinds)]
        self._furniture_limits = [
            round(len(space.usual.furniture) * min(1, floor.area / (0.75 * space.usual.area[0])))
            for space, floor in zip(self._spaces, self._layout.rooms, strict=True)
        ]
        self._unread_rooms = 0 if self._labels.kinds else self._plan.traced.marked_rooms
        self._expectation = self._build_expectation()
        self._notes = self._build_notes()
        _log.warning("%s", " ".join(self._notes))

    def _reduce_furniture(self, findings: Sequence[Finding]) -> bool:
        """Remove a third of the furniture from each room that the findings name. Return whether any was removed."""
        words = {word for each in findings for word in re.findall(r"\w+", " ".join((*each.objects, each.message)))}
        rooms = [index for index, name in enumerate(self._room_ids) if name in words and self._furniture_limits[index]]
        for index in rooms:
            self._furniture_limits[index] = self._furniture_limits[index] * 2 // 3
        return bool(rooms)

    def _program(self) -> str:
        comments = [f"Request: {self._request}", *self._notes] if self._request else self._notes
        body = write_program(self._layout, self._spaces, self._furniture_limits, self._parsed, self._catalogue)
        return f"{format_comments(*comments)}\n{body}"

    def _build_expectation(self) -> Expectation:
        """Return what the request asks for, with the rooms, doors and size that the picture shows."""
        parsed = self._parsed
        kinds = [str(space.kind) for space in self._spaces]
        doors = [(kinds[door.rooms[0]], kinds[door.rooms[1]]) for door in self._layout.doors if len(door.rooms) == 2]
        for a, b in parsed.doors:
            if {a.name, b.name} not in map(set, doors):
                parsed.ignore(f"{a.word} to {b.word}")
        for mention in [each for each in parsed.rooms if each.name == "room"]:
            parsed.rooms.remove(mention)
            if mention.numbered and mention.count != len(kinds):
                parsed.ignore(f"{mention.count} {mention.word}")
        requested = build_expectation(parsed, ProgramPlan("", self._spaces), self._catalogue)
        report_plain_places(parsed, ProgramPlan("", self._spaces), ())
        return replace(
            requested,
            rooms=Counter(kinds) | requested.rooms,
            doors=tuple(doors),
            size=self._layout.size,
            area=round(sum(room.area for room in self._layout.rooms), 1),
            unmet=(*self._unmet_in_drawing(), *list_unmet(parsed, requested)),
        )

    def _unmet_in_drawing(self) -> list[str]:
        """Return a phrase for each feature of the drawing that the program lacks."""
        unmet = self._comparison.unmet(self._room_ids)
        unmet += [f'the room labelled "{label}" (missing)' for label in self._labels.untraced]
        for index, kind in self._labels.kinds.items():
            if self._spaces[index].kind != kind:
                unmet.append(f"the label {kind} (the request makes that room {self._room_ids[index]})")
        if self._unread_rooms:
            rooms = pluralize(self._unread_rooms, "room")
            unmet.append(f"the labels or symbols in {rooms} of the plan (not read: room kinds are guessed)")
        if self._layout.dropped_rooms:
            rooms = pluralize(self._layout.dropped_rooms, "room")
            unmet.append(f"{rooms} of the plan (left out: no wall is long enough for a door)")
        return unmet

    def _build_notes(self) -> list[str]:
        """Return the sentences that are logged, and that head the program."""
        layout = self._layout
        scale = self._plan.scale
        doorways = pluralize(sum(door.is_drawn for door in layout.doors), "doorway")
        notes = [
            f"The offline coder traced {pluralize(len(layout.rooms), 'room')} and {doorways}.",
            f"The plan is {layout.size[0]:g} by {layout.size[1]:g} m, going by {scale.source}.",
        ]
        if scale.source != "the request":
            notes[-1] += ' To set its size, say "12 m wide" or "80 m²".'
        if scale.stretch:
            notes.append(f"That stretches the drawing by {scale.stretch - 1:.0%} one way.")
        if layout.step_error:
            notes.append(
                f"Rooms have square corners, so slanted walls became steps, up to {layout.step_error:.1f} m off."
            )
        if self._comparison.lost_rooms:
            notes.append("The drawing shows rooms that it missed or merged.")
        if self._label_reader is not None and self._labels.kinds:
            rooms = pluralize(len(self._labels.kinds), "room")
            notes.append(f"{self._label_reader.name} read the kinds of {rooms} in the drawing.")
        for door in layout.doors:
            if not door.is_drawn:
                a, b = (self._room_ids[index] for index in door.rooms)
                notes.append(f"A room was sealed off, so it added a door between {a} and {b}.")
        if layout.dropped_rooms:
            notes.append(f"It left out {layout.dropped_rooms} that had no wall long enough for a door.")
        if self._unread_rooms:
            notes.append(f"It did not read the labels or symbols in {pluralize(self._unread_rooms, 'room')}.")
            if self._label_reader is None:
                notes.append("A vision model reads them: name one as the critic or as the model.")
        notes += stand_in_notes(self._parsed)
        if self._parsed.ignored:
            notes.append(f"It ignored these words: {', '.join(self._parsed.ignored)}.")
        return notes


class PlanFollower(CoderWrapper):
    """A wrapper that gives a model's `coder` the `tracer`'s program for a `plan` as a hint.

    Drawn rooms that the model's program lacks or merges are reported as unmet. `add_skills` gives a family the skills
    that its program calls.
    """

    def __init__(
        self, coder: Coder, plan: TracedPlan, tracer: TracingCoder, add_skills: Callable[[Family], Family]
    ) -> None:
        super().__init__(coder)
        self._plan = plan
        self._tracer = tracer
        self._add_skills = add_skills

    def write(self, task: CodingTask) -> Family:
        family = self.coder.write(replace(task, hints=(self._traced_program, *task.hints)))
        aligned = self._align(family)
        if aligned is None:
            unmet = ["the rooms of the drawing (missing: the program has none)"]
        else:
            unmet = aligned.comparison.unmet(list(aligned.rooms))
        expectation = family.expectation or Expectation(is_complete=False)
        return replace(family, expectation=replace(expectation, unmet=(*expectation.unmet, *unmet)))

    def overlay(self, family: Family) -> bytes | None:
        aligned = self._align(family)
        return None if aligned is None else self._plan.overlay(aligned)

    def _align(self, family: Family) -> AlignedBuilding | None:
        try:
            building = building_of(self._add_skills(family))
        except SceneError:
            return None
        return self._plan.align(building) if building.rooms else None

    @cached_property
    def _traced_program(self) -> Hint:
        program = self._tracer.write(CodingTask()).program
        return Hint("the traced plan", f"{_START_FROM_TRACED}\n\n```python\n{program}```")


def follow_plan(
    coder: Coder,
    client: ModelClient,
    scene_request: SceneRequest,
    config: CoderConfig,
    add_skills: Callable[[Family], Family],
) -> Coder:
    """Wrap a model's coder in a `PlanFollower`. Return it unchanged if the request has no traceable floor plan."""
    if scene_request.image is None:
        return coder
    try:
        plan = trace_plan(scene_request.image, scene_request.request)
        # The tracer takes only the size from the request, and leaves the rest to the model.
        tracer = TracingCoder(plan, "", config, client)
    except InputError as error:
        _log.info("The model follows the picture without the tracer. %s", error)
        return coder
    return PlanFollower(coder, plan, tracer, add_skills)
