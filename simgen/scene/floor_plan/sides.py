"""The straight sides of rooms, as intervals along x or y that can be intersected and subtracted."""

from collections.abc import Iterable
from typing import NamedTuple

from simgen.scene.geometry import Outline
from simgen.world.assets import Vec2
from simgen.world.hashing import round_canonical

_EPSILON = 1e-3


class Side(NamedTuple):
    """A segment from `low` to `high` along x (`axis` 0) or y (1), at `offset` on the other axis.

    `outward` is the direction along that other axis, 1 or -1, that leads out of its room.
    """

    axis: int
    offset: float
    low: float
    high: float
    outward: int

    @property
    def length(self) -> float:
        """Slightly over the true length, so that an exact fit does not fail by rounding."""
        return self.high - self.low + 1e-9

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def point(self, along: float, out: float = 0.0) -> Vec2:
        """The (x, y) at the coordinate `along` on the side's axis, and `out` metres outward from the side."""
        along = round_canonical(along)
        across = round_canonical(self.offset + out * self.outward)
        return (across, along) if self.axis else (along, across)

    def around(self, along: float, length: float) -> "Side":
        """The collinear segment of the given length that is centred at `along`."""
        return self._replace(low=along - length / 2, high=along + length / 2)

    def contains(self, point: Vec2) -> bool:
        return abs(point[1 - self.axis] - self.offset) < 0.01 and self.low <= point[self.axis] <= self.high

    def is_collinear(self, other: "Side") -> bool:
        return self.axis == other.axis and abs(self.offset - other.offset) < _EPSILON


def outline_sides(outline: Outline) -> list[Side]:
    """The sides of an axis-aligned outline that runs counter-clockwise."""
    sides = []
    for start, end in zip(outline, (*outline[1:], outline[0]), strict=True):
        axis = int(abs(start[0] - end[0]) < _EPSILON)
        low, high = sorted((start[axis], end[axis]))
        is_ascending = end[axis] > start[axis]
        sides.append(Side(axis, start[1 - axis], low, high, outward=1 if is_ascending == bool(axis) else -1))
    return sides


def intersect_sides(first: Iterable[Side], second: list[Side]) -> list[Side]:
    """The parts of the `first` sides that lie on any of the `second`."""
    overlaps = [
        a._replace(low=max(a.low, b.low), high=min(a.high, b.high)) for a in first for b in second if a.is_collinear(b)
    ]
    return [side for side in overlaps if side.length > _EPSILON]


def subtract_sides(whole: Iterable[Side], taken: Iterable[Side]) -> list[Side]:
    """The parts of the sides `whole` that the sides `taken` do not cover."""
    remaining = list(whole)
    for gap in taken:
        pieces = []
        for side in remaining:
            if side.is_collinear(gap):
                pieces += [side._replace(high=min(side.high, gap.low)), side._replace(low=max(side.low, gap.high))]
            else:
                pieces.append(side)
        remaining = [piece for piece in pieces if piece.length > _EPSILON]
    return remaining
