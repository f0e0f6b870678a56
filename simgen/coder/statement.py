"""A model's structured reading of a request, against which its worlds are checked.

Before its first program, the model answers with JSON that follows `StatedWorld`. For "a bedroom with two beds" that is
`{"rooms": [{"kind": "bedroom"}], "objects": [{"name": "bed", "min": 2, "max": 2}]}`. `StatedWorld.expectation` turns
this statement into the `Expectation` that the `request` check measures.

The statement is made once for a request, and holds through repairs, further programs and resuming. The rule coder's
parser is not used. Any asset of the stated kind counts, so a round_table satisfies "table". If the answer is invalid
twice, or states nothing, the `request` check is not run.

The names of these classes, and their fields' descriptions, are in the JSON Schema that is sent to the model.
"""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from simgen.core.errors import printable
from simgen.scene.assets.catalogue import is_a, load_catalogue, normalize_name, singular, singular_candidates
from simgen.scene.assets.tables import load_room_kinds
from simgen.world.origin import (
    FOG_RANGES,
    HOUR_RANGES,
    Expectation,
    ExpectedCount,
    ExpectedDimension,
    ExpectedPlacement,
)

OUTSIDE = "outside"

_RELATED_ROOMS = {
    "room": ("*",),
    "bedroom": ("childs_room", "guest_room"),
    "office": ("study",),
    "shop_floor": ("*shop", "store", "*_store", "*market*"),
    "storeroom": ("*storage*", "stock*"),
    "warehouse_floor": ("*warehouse*", "depot"),
}
# Small models list the whole place among its rooms. Enforcing that would put walls around a park.
_NOT_ROOMS = re.compile(
    r"(\w+_)?(\w*yard|garden|park|forest|field|lot|street|city|town|playground|outdoor|outside|maze|flat|apartment|house)"
)
_RELATIONS_TO_A_ROOM = {"wall": "against a wall", "corner": "in a corner", "middle": "in the middle", "rows": "in rows"}


def _category(words: str) -> str:
    """The name of a category in the singular, such as `dining_table` for "Dining tables"."""
    name = re.sub(r"[^\w.]+", "_", normalize_name(words)).strip("_")
    if not name:
        raise ValueError("it must be a name, such as dining_table")
    known = load_catalogue().names
    return next((form for form in singular_candidates(name) if form in known), singular(name))


def _room_kind(words: str) -> str:
    """The kind that `room(words)` gives."""
    name = _category(words)
    forms = {name, normalize_name(words)}
    return next((kind for kind, usual in load_room_kinds().items() if forms & set(usual.synonyms)), name)


Category = Annotated[str, Field(max_length=60), AfterValidator(_category)]
RoomKind = Annotated[str, Field(max_length=60), AfterValidator(_room_kind)]
Number = Annotated[int, Field(ge=0, le=100_000)]
Measure = Annotated[float, Field(gt=0, lt=1e7)]
Sides = Annotated[list[Measure], Field(min_length=2, max_length=2)]
Phrases = Annotated[list[Annotated[str, Field(max_length=200), AfterValidator(printable)]], Field(max_length=30)]
Time = Literal["dawn", "morning", "noon", "afternoon", "evening", "dusk", "night"]
Fog = Literal["none", "light", "thick"]


def _trim_schema(schema: dict[str, Any]) -> None:
    """Drop the titles, the docstring and the nulls, which cost tokens and tell a model nothing."""
    schema.pop("title", None)
    schema.pop("description", None)
    for field in schema["properties"].values():
        # The first option of an optional field is its type, and the second is null.
        options = field.pop("anyOf", [{}])
        field.update(options[0])
        for key in ("title", "default", "maxLength", "maxItems", "maximum", "exclusiveMaximum"):
            field.pop(key, None)


class StatementPart(BaseModel):
    """The base of every part of a statement. A null or an empty text is the same as leaving the key out."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, json_schema_extra=_trim_schema)

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value not in (None, "", [])}


class Statement(StatementPart):
    """The base of a whole statement."""

    cannot_build: Phrases = Field(default=[], description="What is asked for that the world will lack.")

    @abstractmethod
    def lines(self) -> list[str]:
        """The statement in words, to remind the model of it."""


class Counted(StatementPart):
    """A range of numbers. Without `max` there is no upper limit."""

    min: Number = 1
    max: Number | None = Field(None, description="Leave it out if more would do.")

    @model_validator(mode="before")
    @classmethod
    def _allow_max_of_zero(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("max") == 0 and data.get("min") is None:
            return data | {"min": 0}
        return data

    @model_validator(mode="after")
    def _require_order(self) -> Self:
        if self.max is not None and self.max < self.min:
            raise ValueError("max must not be less than min")
        return self

    @property
    def asks_nothing(self) -> bool:
        return self.min == 0 and self.max is None

    @property
    def amount(self) -> str:
        if self.max is None:
            return f"at least {self.min}"
        return f"exactly {self.min}" if self.min == self.max else f"{self.min} to {self.max}"


class Located(StatementPart):
    """A category of object, and where it stands."""

    name: Category
    room: RoomKind | None = Field(None, description='A kind of room, or "outside".')
    relation: (
        Literal["on", "above", "beside", "around", "near", "facing", "along", "wall", "corner", "middle", "rows"] | None
    ) = None
    other: Category | None = Field(None, description="What it is on, above, beside, around, near, facing or along.")

    @model_validator(mode="after")
    def _require_other(self) -> Self:
        if self.relation and self.relation not in _RELATIONS_TO_A_ROOM and self.other is None:
            raise ValueError(f'the relation "{self.relation}" needs the name of the "other" object')
        return self

    @property
    def partner(self) -> str | None:
        """The `other` category, if the relation has one."""
        return None if self.relation is None or self.relation in _RELATIONS_TO_A_ROOM else self.other

    @property
    def where(self) -> str:
        words = ""
        if self.relation:
            words += " " + _RELATIONS_TO_A_ROOM.get(self.relation, f"{self.relation} {self.other}")
        if self.room:
            words += " outside" if self.room == OUTSIDE else f" in {self.room}"
        return words


class StatedRoom(Counted):
    """Some rooms of one kind."""

    kind: RoomKind
    area: Measure | None = Field(None, description="Of each, in m².")

    def __str__(self) -> str:
        area = f" of {self.area:g} m²" if self.area else ""
        return f"{self.amount} {self.kind}{area}"


class StatedObject(Counted, Located):
    """Some objects of one category."""

    per_room: bool = Field(False, description="Whether min and max are for each room of that kind.")
    length: Measure | None = None
    height: Measure | None = None

    def __str__(self) -> str:
        words = f"{self.amount} {self.name}{self.where}"
        if self.per_room and self.room:
            words += ", in each"
        if self.length:
            words += f", {self.length:g} m long"
        if self.height:
            words += f", {self.height:g} m high"
        return words


class StatedWorld(Statement):
    """A model's reading of a request for a new world."""

    rooms: list[StatedRoom] = Field([], max_length=100)
    objects: list[StatedObject] = Field([], max_length=200)
    doors: list[Annotated[list[RoomKind], Field(min_length=2, max_length=2)]] = Field(
        [], max_length=100, description="Pairs of kinds of room that a door must join."
    )
    size: Sides | None = Field(None, description="The whole ground's width and depth in metres.")
    area: Measure | None = Field(None, description="Of all the floors, in m².")
    shape: Literal["rectangle", "L", "U"] | None = Field(None, description="Of the building.")
    time: Time | None = None
    fog: Fog | None = None

    @field_validator("rooms")
    @classmethod
    def _drop_whole_places(cls, rooms: list[StatedRoom]) -> list[StatedRoom]:
        return [room for room in rooms if room.max == 0 or not _NOT_ROOMS.fullmatch(room.kind)]

    def lines(self) -> list[str]:
        lines = [str(each) for each in (*self.rooms, *self.objects) if not each.asks_nothing]
        lines += [f"a door between {first} and {second}" for first, second in self.doors]
        settings = self.model_dump(include={"size", "area", "shape", "time", "fog"}, exclude_none=True)
        return lines + [f"{name}: {value}" for name, value in settings.items()]

    def expectation(self, on_base: bool = False) -> Expectation | None:
        """What the `request` check is to measure, or None if nothing was stated.

        A program cannot change the layout of an imported base, so with `on_base` the stated layout is only advice.
        """
        rooms = [room for room in self.rooms if not room.asks_nothing]
        objects = [item for item in self.objects if not item.asks_nothing]
        # An expectation stores these as `kin`, and its placements as `placings`.
        related = self._related_categories()
        layout = Expectation(
            room_counts=_merge_counts([ExpectedCount(room.kind, room.min, room.max) for room in rooms]),
            dimensions=tuple(ExpectedDimension(room.kind, "area", room.area, room.min) for room in rooms if room.area),
            doors=tuple((first, second) for first, second in self.doors),
            size=(self.size[0], self.size[1]) if self.size else None,
            area=self.area,
            shape=self.shape,
            kin=related,
        )
        required = layout
        if on_base:
            required = Expectation(kin=related, advice=None if layout.is_empty else layout)
        expected = replace(
            required,
            counts=_merge_counts([self._count(item) for item in objects]),
            placings=tuple(self._placement(item) for item in objects if item.relation and item.min),
            dimensions=required.dimensions + tuple(each for item in objects for each in _dimensions(item)),
            hours=HOUR_RANGES.get(self.time or ""),
            fog=FOG_RANGES.get(self.fog or ""),
            unmet=as_unmet(self.cannot_build),
        )
        return None if expected.is_empty and not expected.unmet else expected

    def _rooms_that_each_hold(self, item: StatedObject) -> int:
        """The number of rooms to which the item's count applies separately, or 0 if the count is a total."""
        if not item.per_room or item.room in (None, OUTSIDE):
            return 0
        return sum(room.min for room in self.rooms if room.kind == item.room) or 1

    def _count(self, item: StatedObject) -> ExpectedCount:
        """The count to check. A place that is not a room, such as "park", stands for the whole world."""
        if item.room in {OUTSIDE, *load_room_kinds(), *(room.kind for room in self.rooms)}:
            return ExpectedCount(item.name, item.min, item.max, item.room, self._rooms_that_each_hold(item))
        return ExpectedCount(item.name, item.min, item.max)

    def _placement(self, item: StatedObject) -> ExpectedPlacement:
        total = item.min * max(1, self._rooms_that_each_hold(item))
        return ExpectedPlacement(item.name, str(item.relation), item.partner, total)

    def _related_categories(self) -> dict[str, tuple[str, ...]]:
        """For each stated name, patterns of the other categories or kinds of room that count as one."""
        names = {item.name for item in self.objects}
        related = {name: categories_for(name, names) for name in sorted(names)}
        partners = {item.partner for item in self.objects if item.partner}
        related |= {name: categories_for(name, ()) for name in sorted(partners - names)}
        kinds = {room.kind for room in self.rooms}
        for kind in sorted(kinds):
            others = [other for other in (f"{kind}s", *_RELATED_ROOMS.get(kind, ())) if other not in kinds]
            if not any(other.endswith(f"_{kind}") for other in kinds):
                others.append(f"*_{kind}")
            related[kind] = (*related.get(kind, ()), *others)
        return {name: patterns for name, patterns in related.items() if patterns}


@dataclass
class StatementStore:
    """The statement of one request, as JSON, or None until the model has been asked. So it is asked only once.

    `on_stated` is called with a new statement, so that a job can journal it.
    """

    text: str | None = None
    on_stated: Callable[[str], None] = lambda text: None

    def keep(self, statement: Statement) -> None:
        self.text = statement.model_dump_json(exclude_defaults=True)
        self.on_stated(self.text)


def categories_for(name: str, stated: Collection[str]) -> tuple[str, ...]:
    """Patterns of the other categories that count as a `name`, as a round_table does for "table".

    A category that is `stated` in its own right counts only as itself.
    """
    catalogue = load_catalogue()
    meaning = catalogue.find(name)
    if meaning is None:
        patterns = [f"{name}s", f"{name}es"]
        if not any(other.endswith(f"_{name}") for other in stated):
            patterns.append(f"*_{name}")
        return tuple(patterns)
    taken = {name, *(catalogue.find(other) for other in stated if other != name)}
    if meaning == "chair":
        # An armchair is neither one of "four chairs", nor a fifth.
        taken.add("armchair")
    related = [category for category in catalogue.designs if is_a(category, name) or is_a(category, meaning)]
    return tuple(category for category in related if category not in taken)


def as_unmet(cannot_build: Sequence[str]) -> tuple[str, ...]:
    """The phrases for what a model cannot build, as a world lists them under `unmet`."""
    return tuple(f"{phrase.strip()} (the model could not build it)" for phrase in cannot_build if phrase.strip())


def _dimensions(item: StatedObject) -> list[ExpectedDimension]:
    dimensions = []
    if item.length:
        dimensions.append(ExpectedDimension(item.name, "length", item.length, item.min))
    if item.height:
        dimensions.append(ExpectedDimension(item.name, "height", item.height, item.min))
    return dimensions


def _merge_counts(counts: Sequence[ExpectedCount]) -> tuple[ExpectedCount, ...]:
    """One count for each name and place: "a lamp by the bed and two lamps on the desk" are three lamps."""
    totals: dict[tuple[str, str | None, int], ExpectedCount] = {}
    for count in counts:
        key = count.name, count.within, count.rooms
        if (earlier := totals.get(key)) is not None:
            most = None if earlier.most is None or count.most is None else earlier.most + count.most
            count = replace(count, least=earlier.least + count.least, most=most)
        totals[key] = count
    # A count with no place might include the objects that are counted in places, so it sets no upper limit.
    places = Counter(name for name, _, _ in totals)
    return tuple(
        replace(count, most=None) if count.within is None and places[count.name] > 1 else count
        for count in totals.values()
    )
