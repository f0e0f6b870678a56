"""The straight sides of rooms, and the stretches of them that are shared or open to the air."""

from collections.abc import Iterable
from typing import NamedTuple

from simgen.scene.spec import Outline
from simgen.world.assets import Vec2
from simgen.world.hashing import round_canonical

_EPSILON = 1e-3


class Side(NamedTuple):
    """A stretch from `low` to `high` along x (`axis` 0) or y (1), at `offset`. `outward` is 1 or -1 across it."""

    axis: int
    offset: float
    low: float
    high: float
    outward: int

    @property
    def length(self) -> float:
        return self.high - self.low + 1e-9

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def point(self, along: float, out: float = 0.0) -> Vec2:
        along, across = round_canonical(along), round_canonical(self.offset + out * self.outward)
        return (across, along) if self.axis else (along, across)

    def holds(self, point: Vec2) -> bool:
        return abs(point[1 - self.axis] - self.offset) < 0.01 and self.low <= point[self.axis] <= self.high

    def in_line(self, other: "Side") -> bool:
        return self.axis == other.axis and abs(self.offset - other.offset) < _EPSILON


def outline_sides(outline: Outline) -> list[Side]:
    """The sides of an outline that runs counter-clockwise and square to the axes."""
    found = []
    for start, end in zip(outline, (*outline[1:], outline[0]), strict=True):
        axis = int(abs(start[0] - end[0]) < _EPSILON)
        low, high = sorted((start[axis], end[axis]))
        found.append(Side(axis, start[1 - axis], low, high, 1 if (end[axis] > start[axis]) == bool(axis) else -1))
    return found


def intersect_sides(first: Iterable[Side], second: list[Side]) -> list[Side]:
    found = [a._replace(low=max(a.low, b.low), high=min(a.high, b.high)) for a in first for b in second if a.in_line(b)]
    return [side for side in found if side.length > _EPSILON]


def subtract_sides(whole: Iterable[Side], taken: Iterable[Side]) -> list[Side]:
    """What is left of some sides when others are taken out of them."""
    left = list(whole)
    for gap in taken:
        left = [
            piece
            for side in left
            for piece in (
                (side._replace(high=min(side.high, gap.low)), side._replace(low=max(side.low, gap.high)))
                if side.in_line(gap)
                else (side,)
            )
            if piece.length > _EPSILON
        ]
    return left
