"""Where a world came from: a scene program or an imported file, and what its request expects of it."""

import re
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import Field

from simgen.core.errors import InputError

ParameterValue = bool | int | float | str
"""What a scene program's parameter can be set to."""


HOUR_RANGES = {
    "dawn": (4.0, 8.0),
    "morning": (6.0, 12.0),
    "noon": (11.0, 14.0),
    "afternoon": (12.0, 18.0),
    "evening": (17.0, 22.0),
    "dusk": (17.0, 21.0),
    "night": (20.0, 5.0),
}
FOG_RANGES = {"none": (0.0, 0.0), "light": (0.05, 0.5), "thick": (0.3, 1.0)}


@dataclass(frozen=True)
class ExpectedCount:
    """A number, from `least` to `most`, of objects of a category or rooms of a kind.

    `within` is a kind of room or region, or "outside". If `rooms` is set, that many rooms of the kind must each hold
    the number. Otherwise the number is their total.
    """

    name: str
    least: int
    most: int | None = None
    within: str | None = None
    rooms: int = 0


@dataclass(frozen=True)
class ExpectedPlacement:
    """A spatial relation of at least `count` objects of a category, such as "corner", or "on" some `other` category.

    With `each`, `count` applies to every object of the other category.
    """

    name: str
    relation: str
    other: str | None = None
    count: int = 1
    each: bool = False


@dataclass(frozen=True)
class ExpectedDimension:
    """A size, `value` metres or square metres, of at least `count` objects of a category or rooms of a kind."""

    name: str
    what: Literal["length", "breadth", "height", "area"]
    value: float
    count: int = 1


@dataclass(frozen=True)
class Expectation:
    """The measurable content of a request, which the `request` check holds a world to.

    Attributes:
        rooms: Exact numbers of rooms, by kind.
        objects: Exact numbers of objects, by category.
        room_counts: Ranges for numbers of rooms.
        counts: Ranges for numbers of objects.
        placings: Spatial relations.
        dimensions: Sizes of objects and rooms.
        doors: Pairs of kinds of room that a door joins.
        size: The ground's width and depth in metres.
        area: The area of the floors, or with no rooms that of the ground, in square metres.
        shape: The shape of the floor plan.
        hours: A range for the hour of the day.
        fog: A range for the fog.
        parameters: The expectation holds only while the program's parameters keep these values.
        kin: For a name, patterns of the other categories or kinds of room that count as it.
        advice: A softer expectation. A world that does not meet it is `partial`.
        unmet: Short phrases for what the coder knows that it left out, such as ignored words, stand-in boxes and
            dropped counts. Any of them makes the world `partial`.
        is_complete: False if part of the request was never stated in a measurable form. The check then cannot pass.
    """

    rooms: dict[str, int] = field(default_factory=dict)
    objects: dict[str, int] = field(default_factory=dict)
    room_counts: tuple[ExpectedCount, ...] = ()
    counts: tuple[ExpectedCount, ...] = ()
    placings: tuple[ExpectedPlacement, ...] = ()
    dimensions: tuple[ExpectedDimension, ...] = ()
    doors: tuple[tuple[str, str], ...] = ()
    size: tuple[float, float] | None = None
    area: float | None = None
    shape: str | None = None
    hours: tuple[float, float] | None = None
    fog: tuple[float, float] | None = None
    parameters: dict[str, ParameterValue] = field(default_factory=dict)
    kin: dict[str, tuple[str, ...]] = field(default_factory=dict)
    advice: "Expectation | None" = None
    unmet: tuple[str, ...] = ()
    is_complete: bool = True

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing in it to measure a world against."""
        return replace(self, parameters={}, kin={}, unmet=(), is_complete=True) == Expectation()

    def relaxed(self) -> "Expectation":
        """A copy that requires only the minimum numbers of rooms and objects, and has all the rest as advice."""
        return Expectation(
            room_counts=_minimum_counts(self.rooms, self.room_counts),
            counts=_minimum_counts(self.objects, self.counts),
            parameters=self.parameters,
            kin=self.kin,
            advice=replace(self, unmet=()),
            unmet=self.unmet,
            is_complete=self.is_complete,
        )


def _minimum_counts(exact: dict[str, int], counts: tuple[ExpectedCount, ...]) -> tuple[ExpectedCount, ...]:
    """For each name, the largest number that any one count asks for, anywhere in the world."""
    least = dict(exact)
    for count in counts:
        least[count.name] = max(least.get(count.name, 0), count.least * max(1, count.rooms))
    return tuple(ExpectedCount(name, number) for name, number in least.items() if number)


def require_skill_name(name: object) -> None:
    """Refuse a name that is not safe as a file name, which a skill's name also is."""
    if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_]{0,47}", name):
        raise InputError(
            f"A skill's name is up to 48 small letters, digits and underscores, such as desk_rows, not {name!r:.60}."
        )


@dataclass(frozen=True)
class SkillCode:
    """The source code of one version of a skill, which scene programs can call."""

    name: str
    version: int
    code: str = field(repr=False)

    def __post_init__(self) -> None:
        require_skill_name(self.name)


@dataclass(frozen=True)
class ImportOrigin:
    """A file made elsewhere: its name, format and SHA-256, and if it was read as a grid, the side of a `cell`.

    If its episodes belong in a building that opens onto more ground, `building` is the building's outline.
    """

    file: str
    format: str
    sha256: str
    kind: Literal["import"] = "import"
    cell: float | None = None
    building: tuple[tuple[float, float], ...] | None = None


@dataclass(frozen=True)
class ImportedBase:
    """The imported world that a program furnished: its `hash` with no episodes, and its number of `objects`."""

    origin: ImportOrigin
    hash: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
    objects: Annotated[int, Field(ge=0)]


@dataclass(frozen=True)
class ProgramOrigin:
    """A scene program, and the inputs with which it builds this world again. `skills` are those that it used."""

    program: str
    seed: int
    parameters: dict[str, ParameterValue] = field(default_factory=dict)
    request: str | None = None
    coder: str | None = None
    expectation: Expectation | None = None
    kind: Literal["program"] = "program"
    skills: tuple[SkillCode, ...] = ()
    base: ImportedBase | None = None


Origin = ProgramOrigin | ImportOrigin
