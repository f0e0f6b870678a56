"""Where a world came from, and what it was meant to hold."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from simgen.errors import InputError

ParameterValue = bool | int | float | str


@dataclass(frozen=True)
class Count:
    """From `least` to `most` of a category, or of a kind of room, `within` a kind of room or region, or "outside".

    With `rooms`, that many rooms of the kind each hold so many. Otherwise they hold so many between them.
    """

    name: str
    least: int
    most: int | None = None
    within: str | None = None
    rooms: int = 0


@dataclass(frozen=True)
class Placing:
    """At least `count` of a category stand in a relation, such as "corner", or "on" some `other` category.

    With `each`, every one of the other category has so many.
    """

    name: str
    relation: str
    other: str | None = None
    count: int = 1
    each: bool = False


@dataclass(frozen=True)
class Dimension:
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
    not met, there are only warnings.
    """

    rooms: dict[str, int] = field(default_factory=dict)
    objects: dict[str, int] = field(default_factory=dict)
    room_counts: tuple[Count, ...] = ()
    counts: tuple[Count, ...] = ()
    placings: tuple[Placing, ...] = ()
    dimensions: tuple[Dimension, ...] = ()
    doors: tuple[tuple[str, str], ...] = ()
    size: tuple[float, float] | None = None
    area: float | None = None
    shape: str | None = None
    hours: tuple[float, float] | None = None
    fog: tuple[float, float] | None = None
    parameters: dict[str, ParameterValue] = field(default_factory=dict)
    kin: dict[str, tuple[str, ...]] = field(default_factory=dict)
    advice: "Expectation | None" = None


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
    """A file made elsewhere: its name, format and SHA-256, and if it was read as a grid, the side of a `cell`."""

    file: str
    format: str
    sha256: str
    kind: Literal["import"] = "import"
    cell: float | None = None


@dataclass(frozen=True)
class Base:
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
    base: Base | None = None


Origin = ProgramOrigin | ImportOrigin
