"""Three random ways to partition a building into rooms.

- `slice_box` cuts a rectangle in two recursively, like a k-d tree.
- `CorridorSlicer` does so on both sides of a corridor, which may branch.
- `lay_out_wings` starts from the sizes of the rooms and not from a rectangle, so it suits any number of them.

An `axis` is 0 for x and 1 for y, and a box is (x min, y min, x max, y max).
"""

import math
import random
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from simgen.world.assets import Vec2
from simgen.world.world import Bounds

Partition = dict[str, list[Bounds]]
"""The boxes of which each room is made, by id."""

YARD = ""
"""In a partition, the id of the box that an L or a U leaves open to the sky."""

_MIN_ARM_WIDTH = 2.0


class Cell(NamedTuple):
    """A room that is to be cut out, with its area in m²."""

    id: str
    area: float

    @property
    def min_side(self) -> float:
        return min_room_side(self.area)

    def frontage(self, depth: float) -> float:
        """The length of corridor wall that the room needs, in a row of the given depth."""
        return max(self.area / depth, self.min_side * 1.08, depth / 2.2)


Suite = list[Cell]
"""Rooms that must stay side by side."""


def min_room_side(area: float) -> float:
    """The minimum length of the shorter side of a usable room."""
    return max(1.3, min(3.0, 0.78 * math.sqrt(area)), 0.65 * math.sqrt(area))


def total_area(boxes: list[Bounds]) -> float:
    return sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in boxes)


def extent(box: Bounds, axis: int) -> float:
    return box[axis + 2] - box[axis]


def mirror_x(partition: Partition, width: float) -> Partition:
    return {
        name: [(round(width - x1, 4), y0, round(width - x0, 4), y1) for x0, y0, x1, y1 in boxes]
        for name, boxes in partition.items()
    }


def _split(box: Bounds, share: float, axis: int) -> tuple[Bounds, Bounds]:
    """The first `share` of a box along an axis, to the nearest 0.1 m, and the rest."""
    x0, y0, x1, y1 = box
    cut = round(box[axis] + extent(box, axis) * share, 1)
    if axis == 0:
        return (x0, y0, cut, y1), (cut, y0, x1, y1)
    return (x0, y0, x1, cut), (x0, cut, x1, y1)


def _split_off(box: Bounds, share: float, axis: int, at_low_end: bool) -> tuple[Bounds, Bounds]:
    """A `share` of a box at either end of an axis, and the rest."""
    if at_low_end:
        return _split(box, share, axis)
    rest, piece = _split(box, 1 - share, axis)
    return piece, rest


def _area_share(subset: list[Cell], cells: list[Cell]) -> float:
    return sum(cell.area for cell in subset) / sum(cell.area for cell in cells)


def _mean_side(cells: list[Cell]) -> float:
    """The side of a square with the mean area of the cells."""
    return math.sqrt(sum(cell.area for cell in cells) / len(cells))


def _split_index(cells: list[Cell], rng: random.Random) -> int:
    return round(rng.triangular(1, len(cells) - 1))


def slice_box(cells: list[Cell], box: Bounds, rng: random.Random) -> Partition:
    """Cut a box in two, mostly across its longer side, and each half again, until there is a piece for each room."""
    if len(cells) == 1:
        return {cells[0].id: [box]}
    index = _split_index(cells, rng)
    axis = 0 if extent(box, 0) * rng.uniform(0.8, 1.25) > extent(box, 1) else 1
    first, second = _split(box, _area_share(cells[:index], cells), axis)
    return slice_box(cells[:index], first, rng) | slice_box(cells[index:], second, rng)


def carve_corner(box: Bounds, area: float, rng: random.Random) -> tuple[Bounds, list[Bounds]] | None:
    """Cut a small room from a corner of a box. Returns it and the remaining L, or None if an arm is too narrow."""
    width = math.sqrt(area) * rng.uniform(0.82, 1.22)
    column, arm = _split_off(box, width / max(extent(box, 0), 0.1), axis=0, at_low_end=rng.random() < 0.5)
    small, foot = _split_off(column, area / width / max(extent(box, 1), 0.1), axis=1, at_low_end=rng.random() < 0.5)
    narrow, broad = sorted((extent(arm, 0), extent(foot, 1)))
    if narrow < _MIN_ARM_WIDTH or broad < 1.3 * _MIN_ARM_WIDTH:
        return None
    return small, [arm, foot]


class CorridorSlicer:
    """A partitioner that lays a corridor, `hall`, with a row of rooms on each side. A deep row gets a branch."""

    def __init__(self, hall: str, width: float, rng: random.Random) -> None:
        self._hall = hall
        self._width = width
        self._rng = rng
        self._partition: Partition = {hall: []}

    def lay_out(self, cells: list[Cell], box: Bounds) -> Partition:
        axis = 0 if extent(box, 0) >= extent(box, 1) else 1
        if self._rng.random() < 0.25:
            axis = 1 - axis
        self._add_corridor(cells, box, axis, from_low_end=self._rng.random() < 0.5)
        return self._partition

    def _add_corridor(self, cells: list[Cell], box: Bounds, axis: int, from_low_end: bool) -> None:
        """Fill a box with a corridor that enters at one end of an axis, its two rows, and perhaps rooms at its end."""
        rng = self._rng
        # Rooms of similar size go together, so that a row's depth suits them all.
        cells = sorted(cells, key=lambda cell: -cell.area * rng.lognormvariate(0, 0.4))
        if len(cells) > 2 and rng.random() < 0.6:
            end_count = rng.randint(1, min(3, len(cells) - 2))
            share = 0.88 * _area_share(cells[:end_count], cells)
            end, box = _split_off(box, share, axis, at_low_end=not from_low_end)
            self._partition |= slice_box(cells[:end_count], end, rng)
            cells = cells[end_count:]
        index = _split_index(cells, rng) if rng.random() < 0.85 else rng.choice((0, len(cells)))
        if rng.random() < 0.5:
            cells = cells[::-1]
            index = len(cells) - index
        across = 1 - axis
        share_for_rooms = 1 - self._width / max(extent(box, across), self._width)
        low_row, rest = _split(box, share_for_rooms * _area_share(cells[:index], cells), across)
        corridor = high_row = rest
        if cells[index:]:
            corridor, high_row = _split(rest, self._width / max(self._width, extent(rest, across)), across)
        self._partition[self._hall].append(corridor)
        self._add_row(cells[:index], low_row, axis, corridor_is_low=False)
        self._add_row(cells[index:], high_row, axis, corridor_is_low=True)

    def _add_row(self, cells: list[Cell], box: Bounds, axis: int, corridor_is_low: bool) -> None:
        """Fill a box with rooms. The corridor runs along an axis, on the low or the high side of the box."""
        if len(cells) < 2:
            self._partition |= {cell.id: [box] for cell in cells}
            return
        cells = self._rng.sample(cells, len(cells))
        side = _mean_side(cells)
        depth = max(0.1, extent(box, 1 - axis))
        if depth <= 1.5 * side or len(cells) == 2:
            frontages = [cell.frontage(depth) for cell in cells]
            for index, cell in enumerate(cells):
                piece, box = _split(box, frontages[index] / sum(frontages[index:]), axis)
                self._partition[cell.id] = [piece]
        elif extent(box, axis) < 3.2 * side + self._width:
            self._add_corridor(cells, box, 1 - axis, from_low_end=corridor_is_low)
        else:
            index = _split_index(cells, self._rng)
            first, second = _split(box, _area_share(cells[:index], cells), axis)
            self._add_row(cells[:index], first, axis, corridor_is_low)
            self._add_row(cells[index:], second, axis, corridor_is_low)


@dataclass(frozen=True)
class _Row:
    """Rooms side by side along a corridor, at the depth and length that suit them."""

    cells: list[Cell]

    @cached_property
    def depth(self) -> float:
        if not self.cells:
            return 0.0
        return round(max(1.08 * _mean_side(self.cells), *(1.05 * cell.min_side for cell in self.cells)), 1)

    @cached_property
    def length(self) -> float:
        return sum(cell.frontage(self.depth) for cell in self.cells)

    def spans(self, start: float, end: float) -> list[tuple[str, float, float]]:
        """Each room's id, start and end when the row is stretched between two coordinates."""
        scale = (end - start) / max(self.length, 1e-9)
        spans = []
        for cell in self.cells:
            stop = start + scale * cell.frontage(self.depth)
            spans.append((cell.id, start, stop))
            start = stop
        return spans


@dataclass(frozen=True)
class _WingLayout:
    """A building with wings. From south to north it has a row, the main corridor, and then the wings.

    Each wing is a corridor between a left and a right row. In an L or a U, the yard lies east of the first wing, and
    the `north` row lies between it and the main corridor.
    """

    south: _Row
    north: _Row
    wings: list[tuple[_Row, _Row]]
    corridor_width: float

    @property
    def wings_breadth(self) -> float:
        return sum(left.depth + self.corridor_width + right.depth for left, right in self.wings)

    @property
    def imbalance(self) -> float:
        """How much one side of the main corridor must be stretched to match the other."""
        return abs(self.south.length - self.wings_breadth - self.north.length)

    def partition(self, hall: str, shape: str) -> tuple[Vec2, Partition]:
        has_yard = shape != "rectangle"
        # A narrow slot between two wings does not make a U.
        min_yard_width = {"rectangle": 0.0, "L": 3.0, "U": max(3.0, 0.3 * self.wings_breadth)}[shape]
        north_length = self.wings_breadth + max(self.north.length, min_yard_width)
        length = max(self.south.length, north_length)
        extra_depth = 0.0 if has_yard else (length - north_length) / (2 * len(self.wings))
        corridor_south = self.south.depth
        corridor_north = corridor_south + self.corridor_width
        top = corridor_north + max(row.length for wing in self.wings for row in wing)
        rooms: Partition = {name: [(x0, 0.0, x1, corridor_south)] for name, x0, x1 in self.south.spans(0, length)}
        rooms[hall] = [(0.0, corridor_south, length, corridor_north)]
        west = 0.0
        for index, (left, right) in enumerate(self.wings):
            corridor_west = west + left.depth + extra_depth
            corridor_east = corridor_west + self.corridor_width
            east = corridor_east + right.depth + extra_depth
            rooms |= {name: [(west, y0, corridor_west, y1)] for name, y0, y1 in left.spans(corridor_north, top)}
            rooms |= {name: [(corridor_east, y0, east, y1)] for name, y0, y1 in right.spans(corridor_north, top)}
            rooms[hall].append((corridor_west, corridor_north, corridor_east, top))
            west = east
            if has_yard and index == 0:
                west = east + length - self.wings_breadth
                yard_south = corridor_north + self.north.depth
                rooms |= {name: [(x0, corridor_north, x1, yard_south)] for name, x0, x1 in self.north.spans(east, west)}
                rooms[YARD] = [(east, yard_south, west, top)]
        return (length, top), rooms


def lay_out_wings(
    suites: list[Suite], hall: str, corridor_width: float, shape: str, rng: random.Random
) -> tuple[Vec2, Partition] | None:
    """The size and the partition of a building with wings, flipped at random. None if there are too few rooms."""
    wing_count = {"L": 1, "U": 2}.get(shape) or rng.randint(1, max(1, len(suites) // 8))
    suites = sorted(suites, key=lambda suite: -max(cell.area for cell in suite) * rng.lognormvariate(0, 0.3))
    north_share = rng.uniform(0, 0.35)
    if shape == "rectangle":
        north_share = 0.0
    layouts = [
        _assign_rows(suites, south_count, north_share, wing_count, corridor_width)
        for south_count in range(1, len(suites) - 2 * wing_count + 1)
    ]
    if not layouts:
        return None
    size, partition = min(layouts, key=lambda layout: layout.imbalance).partition(hall, shape)
    flips = [rng.random() < 0.5, rng.random() < 0.5]

    def span(box: Bounds, axis: int) -> list[float]:
        return sorted(round(size[axis] - end if flips[axis] else end, 1) + 0.0 for end in box[axis::2])

    def orient(box: Bounds) -> Bounds:
        # The longer side of the building goes along x.
        (x0, x1), (y0, y1) = (span(box, axis) for axis in ((1, 0) if size[1] > size[0] else (0, 1)))
        return x0, y0, x1, y1

    return orient((0, 0, *size))[2:], {name: [orient(box) for box in boxes] for name, boxes in partition.items()}


def _assign_rows(
    suites: list[Suite], south_count: int, north_share: float, wing_count: int, corridor_width: float
) -> _WingLayout:
    """Assign the first suites to the south row, the next to the north row, and each other to the shortest wing row."""
    north_end = south_count + int(north_share * (len(suites) - south_count - 2 * wing_count + 1))
    rows: list[list[Cell]] = [[] for _ in range(2 * wing_count)]
    for suite in suites[north_end:]:
        min(rows, key=lambda row: sum(math.sqrt(cell.area) for cell in row)).extend(suite)
    return _WingLayout(
        south=_Row([cell for suite in suites[:south_count:2] + suites[1:south_count:2] for cell in suite]),
        north=_Row([cell for suite in suites[south_count:north_end] for cell in suite]),
        wings=[(_Row(left), _Row(right)) for left, right in zip(rows[::2], rows[1::2], strict=True)],
        corridor_width=corridor_width,
    )
