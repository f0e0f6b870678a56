"""What a request asks of a world."""

from dataclasses import dataclass, field, replace
from typing import Literal

from simgen.world.parameters import ParameterValue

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
