"""What a scene program's parameters can be set to.

What a request asks of a world.

Where a world came from.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from pydantic import Field

from simgen.core.errors import InputError

ParameterValue = bool | int | float | str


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
    """From `least` to `most` of a category, or of a kind of room, `within` a kind of room or region, or "outside".

    With `rooms`, that many rooms of the kind each hold so many. Otherwise they hold so many between them.
    """

    name: str
    least: int
    most: int | None = None
    within: str | None = None
    rooms: int = 0


@dataclass(frozen=True)
class ExpectedPlacement:
    """At least `count` of a category stand in a relation, such as "corner", or "on" some `other` category.

    With `each`, every one of the other category has so many.
    """

    name: str
    relation: str
    other: str | None = None
    count: int = 1
    each: bool = False


@dataclass(frozen=True)
class ExpectedDimension:
    """At least `count` of a category, or of a kind of room, measure `value` metres or square metres."""

    name: str
    what: Literal["length", "breadth", "height", "area"]
    value: float
    count: int = 1


@dataclass(frozen=True)
class Expectation:
    """What a request asks of a world. `rooms` and `objects` are exact counts, by kind and by category.

    `size` is the ground's. `area` is that of the floors, or with no rooms the ground's. `doors` are pairs of kinds
    of room, and `hours` and `fog` are ranges. All of it holds only while the `parameters` keep these values.
    `kin` has, for a name, patterns of the other categories or kinds of room that count as it. Where the `advice` is
    not met, the world is `partial`. So it is if anything is `unmet`: short phrases for what the coder knows that it
    left out, such as ignored words, stand-in boxes and dropped counts. Unless it `is_complete`, part of the request
    was never stated in a form that can be measured, and the check cannot pass.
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
        """One that insists only on the least numbers of rooms and objects, and has all of this one as advice."""
        return Expectation(
            room_counts=_least(self.rooms, self.room_counts),
            counts=_least(self.objects, self.counts),
            parameters=self.parameters,
            kin=self.kin,
            advice=replace(self, unmet=()),
            unmet=self.unmet,
            is_complete=self.is_complete,
        )


def _least(exact: dict[str, int], counts: tuple[ExpectedCount, ...]) -> tuple[ExpectedCount, ...]:
    """For each name, the largest number that any one count asks for, anywhere in the world."""
    least = dict(exact)
    for count in counts:
        least[count.name] = max(least.get(count.name, 0), count.least * max(1, count.rooms))
    return tuple(ExpectedCount(name, number) for name, number in least.items() if number)


def require_skill_name(name: object) -> None:
    """A skill's name is also its file's, so it is held to what is safe there."""
    if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_]{0,47}", name):
        raise InputError(
            f"A skill's name is up to 48 small letters, digits and underscores, such as desk_rows, not {name!r:.60}."
        )


@dataclass(frozen=True)
class SkillCode:
    """The Python of one version of a skill, which scene programs can call."""

    name: str
    version: int
    code: str = field(repr=False)

    def __post_init__(self) -> None:
        require_skill_name(self.name)


@dataclass(frozen=True)
class ImportOrigin:
    """A file made elsewhere: its name, format and SHA-256, and if it was read as a grid, the side of a `cell`.

    If its episodes belong in a building that opens onto more ground, `building` is that one's outline.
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
