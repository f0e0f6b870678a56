"""A street plan: the ground cut by roads into blocks, and blocks into lots that each front on a street."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from simgen.scene.spec import Outline
from simgen.world.assets import Vec2
from simgen.world.world import Bounds

EDGE_SHARE = 0.7
"""How shallow a block at the edge of the ground may be, as a share of the least side."""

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
    """Cut the ground again and again, into blocks whose sides are mostly within `sides`.

    One at the edge of the ground is half a block, and may be shallower. A cut often lines up with an earlier one,
    so there are crossroads as well as T-junctions.
    """
    roads: list[Road] = []
    blocks, waiting = [], [Block((0.0, 0.0, *ground), ())]
    while waiting:
        block = waiting.pop(0)
        longest = rng.uniform((sides[0] + sides[1]) / 2, sides[1]) if roads else 0.0
        spans = [_room_for_road(block, axis, sides[0], width) for axis in (0, 1)]
        extents = [block.box[axis + 2] - block.box[axis] for axis in (0, 1)]
        if not (axes := [axis for axis in (0, 1) if extents[axis] > longest and spans[axis][0] <= spans[axis][1]]):
            blocks.append(block)
            continue
        # A new road must meet one that is there already.
        joined = [axis for axis in axes if any(_junctions(block, axis))]
        if roads and not joined:
            blocks.append(block)
            continue
        axis = max(joined or axes, key=lambda axis: extents[axis] * rng.uniform(0.7, 1.4))
        least, most = spans[axis]
        in_line = [road.box[axis] for road in roads if road.axis != axis and least <= road.box[axis] <= most]
        at = rng.choice(in_line) if in_line and rng.random() < 0.5 else round(rng.uniform(least, most), 1)
        far = round(at + width, 4)
        roads.append(Road(_with(_with(block.box, axis, at), axis + 2, far), 1 - axis, _junctions(block, axis)))
        waiting += [
            Block(_with(block.box, axis + 2, at), tuple(sorted({*block.fronts, 90 * axis}))),
            Block(_with(block.box, axis, far), tuple(sorted({*block.fronts, 90 * axis + 180}))),
        ]
    return roads, blocks


def _room_for_road(block: Block, axis: int, side: float, width: float) -> Vec2:
    """The least and the greatest x or y at which a road across a block can start."""
    low, high = (side if front in block.fronts else EDGE_SHARE * side for front in (90 * axis + 180, 90 * axis))
    return block.box[axis] + low, block.box[axis + 2] - high - width


def _junctions(block: Block, axis: int) -> tuple[bool, bool]:
    return 270 - 90 * axis in block.fronts, 90 - 90 * axis in block.fronts


def divide(block: Block, widths: Vec2, rng: random.Random) -> list[Block]:
    """Lots about as wide as `widths`, in a row along the longest front. What lies behind a row is divided in turn."""
    box = block.box
    front = max(block.fronts, key=lambda front: box[3 - _SIDE[front] % 2] - box[1 - _SIDE[front] % 2])
    side, others = _SIDE[front], tuple(other for other in block.fronts if other != front)
    depth, rest = box[side % 2 + 2] - box[side % 2], []
    if others and depth >= 2 * widths[0]:
        row = min(depth / 2, 1.1 * widths[1])
        back = round(box[side] + (row if side < 2 else -row), 1)
        rest = divide(Block(_with(box, side, back), others), widths, rng)
        box = _with(box, (side + 2) % 4, back)
    along = 1 - side % 2
    start, length = box[along], box[along + 2] - box[along]
    count = max(1, min(int(length / widths[0]), round(length / rng.uniform(*widths))))
    least, shares = min(widths[0], length), [rng.uniform(0.5, 1.5) for _ in range(count)]
    lots = []
    for share in shares:
        end = start + least + (length - count * least) * share / sum(shares)
        lots.append(Block(_with(_with(box, along, round(start, 2)), along + 2, round(end, 2)), (front,)))
        start = end
    return lots + rest
