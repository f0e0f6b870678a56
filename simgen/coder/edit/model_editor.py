"""A language model as the editor of a world, and the statement of the change that its edit is checked against.

The model states the change once for all the worlds of a program. An edit that misses any of it, or touches an object
that is not stated, goes back to the model. With `other_changes`, or with no statement, such side effects are only
warnings and the `request` check is not run.

The names of the statement's classes, and its fields' descriptions, are in the JSON Schema that is sent to the model.
"""

from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from typing import Any

from pydantic import Field

from simgen.checks.request.top_down import TopDownView
from simgen.coder.config import CoderConfig
from simgen.coder.edit.intent import EditIntent, ObjectChange
from simgen.coder.edit.recipe import EditRecipe, edited_family, origin_of
from simgen.coder.feedback import feedback
from simgen.coder.model_coder import ModelCoder, asset_list, reminder, repair_messages
from simgen.coder.protocol import CodingTask
from simgen.coder.request import SceneRequest
from simgen.coder.statement import (
    Category,
    Counted,
    Fog,
    Located,
    Number,
    Phrases,
    RoomKind,
    Sides,
    Statement,
    StatementPart,
    StatementStore,
    Time,
    as_unmet,
    categories_for,
)
from simgen.generation.builder import Recipe
from simgen.generation.family import Family
from simgen.llm.client import ModelClient, load_prompt
from simgen.llm.messages import Message
from simgen.rule_coder.edit.splice import added_lines, program_for_prompt, splice_edit
from simgen.scene.assets.catalogue import load_catalogue
from simgen.world.origin import FOG_RANGES, HOUR_RANGES, Expectation
from simgen.world.world import World

_NOT_OBJECTS = ("door", "window", "path", "road", "street", "rug", "lawn")
"""A change to one of these, or to any region, is not checked."""
_LONGEST_PROGRAM = 6000
_LONGEST_PROGRAM_IF_SHORT = 600
_MAX_ROOMS_LISTED = 30
_NEW_LINES_AGAIN = "None of it was kept. Reply with only the new lines, corrected."


class Addition(Counted, Located):
    """Some new objects of one category."""


class Removal(StatementPart):
    """Some or all of the objects of one category."""

    name: Category
    count: Number | None = Field(None, description="Leave it out for all of them.")
    room: RoomKind | None = None


class Move(Located):
    """A category of which some are moved or turned, and where they end."""


class StatedChange(Statement):
    """A model's reading of a change to a world."""

    add: list[Addition] = Field([], max_length=100)
    remove: list[Removal] = Field([], max_length=100)
    move: list[Move] = Field([], max_length=100, description="What is moved or turned, and where it ends.")
    resize: list[Category] = Field([], max_length=100)
    add_rooms: list[RoomKind] = Field([], max_length=100, description="The kind of each new room.")
    size: Sides | None = Field(None, description="The ground's new width and depth in metres.")
    time: Time | None = None
    fog: Fog | None = None
    other_changes: Phrases = Field([], description="What you will change that no other key can say.")

    def lines(self) -> list[str]:
        lines = [f"add {each.amount} {each.name}{each.where}" for each in self.add if not each.asks_nothing]
        for removal in self.remove:
            room = f" from {removal.room}" if removal.room else ""
            lines.append(f"remove {'every' if removal.count is None else removal.count} {removal.name}{room}")
        lines += [f"move {each.name}{each.where}" for each in self.move]
        lines += [f"resize {name}" for name in self.resize]
        lines += [f"add a {kind}" for kind in self.add_rooms]
        settings = self.model_dump(include={"size", "time", "fog"}, exclude_none=True)
        return [*lines, *(f"{name}: {value}" for name, value in settings.items()), *self.other_changes]

    def intent(self, base: World) -> EditIntent:
        """The statement as an `EditIntent`, with its names resolved to the rooms and objects of `base`."""
        stated = self._object_changes(TopDownView(base))
        not_objects = {*_NOT_OBJECTS, *(region.kind for region in base.regions)} - set(load_catalogue().names)
        wants = [want for want in stated if want.name not in not_objects]
        expected = Expectation(
            rooms={kind: base.room_counts.get(kind, 0) + new for kind, new in Counter(self.add_rooms).items()},
            size=(self.size[0], self.size[1]) if self.size else None,
            hours=HOUR_RANGES.get(self.time or ""),
            fog=FOG_RANGES.get(self.fog or ""),
        )
        is_measurable = wants == stated and (bool(wants) or not expected.is_empty)
        return EditIntent(
            wants=wants,
            expected=expected,
            builds=bool(self.add_rooms) or any(want.name == "wall" for want in wants),
            unmet=list(as_unmet(self.cannot_build)),
            is_complete=is_measurable and not self.other_changes,
        )

    def _object_changes(self, view: TopDownView) -> list[ObjectChange]:
        changes = []
        for addition in self.add:
            if not addition.asks_nothing:
                destination = _destination(addition, view)
                changes.append(ObjectChange("add", addition.name, addition.min, addition.max, **destination))
        for removal in self.remove:
            ids = _object_ids(removal.name, view, _room_ids(removal.room, view))
            count = max(1, len(ids)) if removal.count is None else removal.count
            changes.append(ObjectChange("remove", removal.name, least=count, most=count, pool=ids))
        for move in self.move:
            ids = _object_ids(move.name, view)
            changes.append(ObjectChange("move", move.name, least=1, most=None, pool=ids, **_destination(move, view)))
        for name in self.resize:
            changes.append(ObjectChange("resize", name, least=1, most=None, pool=_object_ids(name, view)))
        return changes


def _destination(stated: Located, view: TopDownView) -> dict[str, Any]:
    """The `ObjectChange` fields for where the objects end up. The partner's name is resolved to a category."""
    other = stated.partner
    if other is not None and stated.relation != "along":
        ids = _object_ids(other, view)
        categories = [item.category for item in view.world.objects if item.id in ids]
        other = categories[0] if categories else load_catalogue().find(other) or other
    return {"rooms": _room_ids(stated.room, view), "relation": stated.relation, "other": other}


def _room_ids(kind: str | None, view: TopDownView) -> tuple[str, ...]:
    """The ids of the rooms whose kind or id is `kind`. An empty result means anywhere."""
    return tuple(room.id for room in view.world.rooms if kind in (room.kind, room.id))


def _object_ids(name: str, view: TopDownView, rooms: tuple[str, ...] = ()) -> frozenset[str]:
    """The objects that a name or an id refers to. Related categories count only if nothing matches exactly."""
    objects = [item for item in view.world.objects if not rooms or view.room_of(item) in rooms]
    named = [item for item in objects if name in (item.category, item.id)]
    patterns = categories_for(name, ())
    related = [item for item in objects if any(fnmatchcase(item.category, pattern) for pattern in patterns)]
    return frozenset(item.id for item in named or related)


class ModelEditor(ModelCoder):
    """A model that edits a world. It writes either lines to add to the base's program, or the whole program anew."""

    schema = StatedChange
    seeds_per_round = 1

    def __init__(
        self,
        client: ModelClient,
        scene_request: SceneRequest,
        config: CoderConfig,
        statement: StatementStore | None = None,
    ) -> None:
        super().__init__(client, scene_request, config, statement)
        assert scene_request.edited_world is not None
        self._change = scene_request.request
        self._base = scene_request.edited_world
        self._program = origin_of(scene_request.edited_world).program

    def expectation_messages(self, is_short: bool = False) -> list[Message]:
        return [
            Message("system", load_prompt("edit_expectations", assets=asset_list(is_short))),
            Message("user", self._world_and_change()),
        ]

    def messages(self, task: CodingTask, is_short: bool = False) -> list[Message]:
        program = program_for_prompt(self._program)
        longest = _LONGEST_PROGRAM_IF_SHORT if is_short else _LONGEST_PROGRAM
        if len(program) > longest:
            program = program[:longest].rpartition("\n")[0] + "\n# The rest is too long to show.\n"
        paragraphs = [] if is_short else [hint.advice for hint in task.hints]
        paragraphs.append(f"This program has run:\n\n```python\n{program}```")
        paragraphs += reminder(self._stated_change())
        paragraphs.append(self._world_and_change())
        messages = [
            Message("system", load_prompt("editor", assets=asset_list(is_short, ", "))),
            Message("user", "\n\n".join(paragraphs)),
        ]
        if (best := task.best) is not None:
            code = added_lines(self._program, self._change, best.family.program) or program_for_prompt(
                best.family.program
            )
            # The last line of the feedback asks for a whole program.
            *findings, _ = feedback(best, with_fixes=self._config.suggestions).split("\n")
            messages += repair_messages(code, "\n".join([*findings, _NEW_LINES_AGAIN]))
        return messages

    def family(self, program: str) -> Family:
        whole = splice_edit(self._program, self._change, program)
        return edited_family(self._base, self._change, whole, "The model's edit", self._client.name)

    def recipe(self, family: Family, seed: int) -> Recipe:
        return EditRecipe.of(family, self._base, self._stated_change().intent(self._base), self._config.sampling)

    def _stated_change(self) -> StatedChange:
        return StatedChange.model_validate_json(self._statement.text or "{}")

    def _world_and_change(self) -> str:
        return f"World: {describe_contents(self._base)}\nChange: {self._change}"


def describe_contents(world: World) -> str:
    """What a world holds, room by room. A room is named by its kind if no other room has that kind."""
    view = TopDownView(world)
    counts_by_room: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for item in world.objects:
        if not item.is_wall:
            counts_by_room[view.room_of(item)][item.category] += 1
    names: dict[str | None, str] = {
        room.id: room.kind if world.room_counts[room.kind] == 1 else room.id for room in world.rooms[:_MAX_ROOMS_LISTED]
    }
    if not names:
        names[None] = "ground of {:g} by {:g} m".format(*world.bounds[2:])
    elif counts_by_room[None]:
        names[None] = "outside"
    return "; ".join(f"{name} with {_list_counts(counts_by_room[room])}" for room, name in names.items())


def _list_counts(counts: Counter[str]) -> str:
    return ", ".join(name if count == 1 else f"{count} {name}" for name, count in counts.items()) or "nothing"
