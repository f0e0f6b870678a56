"""A street plan: the ground cut by roads into blocks, and blocks into lots that each front on a street."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from simgen.scene.draft import Outline
from simgen.world.assets import Vec2
from simgen.world.world import Bounds

_DASH, _DASH_PITCH, _LINE = 2.5, 6.0, 0.14
_STRIPE, _CROSSING = 0.5, (1.0, 3.6)
# The index in a rectangle's bounds of the side that lies in each direction.
_SIDE = {180: 0, 270: 1, 0: 2, 90: 3}


@dataclass(frozen=True)
class Block:
    """The land between roads, kerb to kerb. `fronts` are the directions, in degrees, in which it has a road."""

    box: Bounds
    fronts: tuple[int, ...]

    def inset(self, width: float) -> Bounds:
        """What is left inside a pavement."""
        moved = {_SIDE[front]: width if _SIDE[front] < 2 else -width for front in self.fronts}
        x0, y0, x1, y1 = (round(value + moved.get(side, 0.0), 4) for side, value in enumerate(self.box))
        return x0, y0, x1, y1

    def kerbs(self) -> list[Outline]:
        """Its edges along roads, each with the block on its left."""
        x0, y0, x1, y1 = self.box
        edges = {
            270: ((x0, y0), (x1, y0)),
            0: ((x1, y0), (x1, y1)),
            90: ((x1, y1), (x0, y1)),
            180: ((x0, y1), (x0, y0)),
        }
        return [edges[front] for front in self.fronts]


@dataclass(frozen=True)
class Road:
    """It runs along x (`axis` 0) or y (1). `junctions` says whether its low and its high end meet another road."""

    box: Bounds
    axis: int
    junctions: tuple[bool, bool]

    def markings(self) -> Iterator[Bounds]:
        """The dashes of its centre line, and the stripes of a crossing at each junction."""
        (start, end), (low, high) = self.box[self.axis :: 2], self.box[1 - self.axis :: 2]
        middle = (low + high) / 2
        dashes = int((end - start - 8) / _DASH_PITCH)
        for index in range(dashes):
            at = (start + end) / 2 + (index - (dashes - 1) / 2) * _DASH_PITCH
            yield self._box(at - _DASH / 2, at + _DASH / 2, middle - _LINE / 2, middle + _LINE / 2)
        stripes = int((high - low) / (2 * _STRIPE))
        spans = (start + _CROSSING[0], start + _CROSSING[1]), (end - _CROSSING[1], end - _CROSSING[0])
        for span, junction in zip(spans, self.junctions, strict=True):
            for index in range(stripes if junction else 0):
                at = middle + (index - (stripes - 1) / 2) * 2 * _STRIPE
                yield self._box(*span, at - _STRIPE / 2, at + _STRIPE / 2)

    def _box(self, start: float, end: float, low: float, high: float) -> Bounds:
        return (low, start, high, end) if self.axis else (start, low, end, high)


def _with(box: Bounds, side: int, value: float) -> Bounds:
    x0, y0, x1, y1 = (value if index == side else old for index, old in enumerate(box))
    return x0, y0, x1, y1


def plan_streets(ground: Vec2, sides: Vec2, width: float, rng: random.Random) -> tuple[list[Road], list[Block]]:
    """Cut the ground again and again, until no block is longer than `sides[1]`. None is shorter than `sides[0]`.

    A cut often lines up with an earlier one, so there are crossroads as well as T-junctions.
    """
    roads: list[Road] = []
    blocks, waiting = [], [Block((0.0, 0.0, *ground), ())]
    while waiting:
        block = waiting.pop(0)
        extents = [block.box[axis + 2] - block.box[axis] for axis in (0, 1)]
        limit = 0.0 if len(roads) < 2 else rng.uniform(2 * sides[0] + width, max(sides[1], 2 * sides[0] + width))
        if not (axes := [axis for axis in (0, 1) if extents[axis] >= max(limit, 2 * sides[0] + width)]):
            blocks.append(block)
            continue
        axis = max(axes, key=lambda axis: extents[axis] * rng.uniform(0.8, 1.25))
        least, most = block.box[axis] + sides[0], block.box[axis + 2] - sides[0] - width
        in_line = [road.box[axis] for road in roads if road.axis != axis and least <= road.box[axis] <= most]
        at = rng.choice(in_line) if in_line and rng.random() < 0.6 else round(rng.uniform(least, most), 1)
        ends = (270 in block.fronts, 90 in block.fronts) if axis == 0 else (180 in block.fronts, 0 in block.fronts)
        roads.append(Road(_with(_with(block.box, axis, at), axis + 2, round(at + width, 4)), 1 - axis, ends))
        waiting += [
            Block(_with(block.box, axis + 2, at), tuple(sorted({*block.fronts, 90 * axis}))),
            Block(_with(block.box, axis, round(at + width, 4)), tuple(sorted({*block.fronts, 90 * axis + 180}))),
        ]
    return roads, blocks


def divide(block: Block, widths: Vec2, rng: random.Random) -> list[Block]:
    """Lots about as wide as `widths`, in a row along the longest front, and back to back with another if it is deep."""
    box = block.box
    front = max(block.fronts, key=lambda front: box[3 - _SIDE[front] % 2] - box[1 - _SIDE[front] % 2])
    across = _SIDE[front] % 2
    rows = [Block(box, (front,))]
    if (front + 180) % 360 in block.fronts and box[across + 2] - box[across] >= 2 * max(widths[0], 8.0):
        middle = round((box[across] + box[across + 2]) / 2, 1)
        rows = [
            Block(_with(box, across + 2, middle), (90 * across + 180,)),
            Block(_with(box, across, middle), (90 * across,)),
        ]
    lots, along = [], 1 - across
    for row in rows:
        start, length = box[along], box[along + 2] - box[along]
        count = max(1, min(int(length / widths[0]), round(length / rng.uniform(*widths))))
        spare, shares = length - count * min(widths[0], length), [rng.uniform(0.5, 1.5) for _ in range(count)]
        for share in shares:
            end = min(box[along + 2], start + min(widths[0], length) + spare * share / sum(shares))
            lots.append(Block(_with(_with(row.box, along, round(start, 2)), along + 2, round(end, 2)), row.fronts))
            start = end
    return lots
