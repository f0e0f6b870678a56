"""Cutting a rectangle at random into a piece for each room, with or without a corridor between them."""

import math
import random
from typing import NamedTuple

from simgen.world.world import Bounds

Plan = dict[str, list[Bounds]]
"""The rectangles of which each room is made."""

YARD = ""
"""The piece of the rectangle that an L or a U leaves open to the sky."""

_LEAST_ARM = 2.0


class Cell(NamedTuple):
    """A room to be cut out, and the least that its shorter side may be."""

    id: str
    area: float
    least: float


def frontage(cell: Cell, depth: float) -> float:
    """The length of corridor that a room needs in a row of some depth."""
    return max(cell.area / depth, cell.least * 1.08, depth / 2.2)


def cut(box: Bounds, share: float, across_x: bool) -> tuple[Bounds, Bounds]:
    x0, y0, x1, y1 = box
    if across_x:
        x = round(x0 + (x1 - x0) * share, 1)
        return (x0, y0, x, y1), (x, y0, x1, y1)
    y = round(y0 + (y1 - y0) * share, 1)
    return (x0, y0, x1, y), (x0, y, x1, y1)


def _share(some: list[Cell], cells: list[Cell]) -> float:
    return sum(cell.area for cell in some) / sum(cell.area for cell in cells)


def _extent(box: Bounds, along_x: bool) -> float:
    return box[2] - box[0] if along_x else box[3] - box[1]


def slice_up(cells: list[Cell], box: Bounds, rng: random.Random) -> Plan:
    """Cut a rectangle in two, and each half again, until there is a piece for each room."""
    if len(cells) == 1:
        return {cells[0].id: [box]}
    split = round(rng.triangular(1, len(cells) - 1))
    across_x = _extent(box, True) * rng.uniform(0.8, 1.25) > _extent(box, False)
    first, second = cut(box, _share(cells[:split], cells), across_x)
    return slice_up(cells[:split], first, rng) | slice_up(cells[split:], second, rng)


class Corridors:
    """A corridor with a row of rooms on each side. Where a row is too deep, a branch of the corridor runs into it."""

    def __init__(self, hall: str, width: float, rng: random.Random) -> None:
        self._hall, self._width, self._rng = hall, width, rng
        self._plan: Plan = {hall: []}

    def lay_out(self, cells: list[Cell], box: Bounds) -> Plan:
        along_x = (_extent(box, True) >= _extent(box, False)) != (self._rng.random() < 0.25)
        self._corridor(cells, box, along_x, self._rng.random() < 0.5)
        return self._plan

    def _corridor(self, cells: list[Cell], box: Bounds, along_x: bool, from_low: bool) -> None:
        rng = self._rng
        # Rooms of like size go together, so that a row's depth suits them all.
        cells = sorted(cells, key=lambda cell: -cell.area * rng.lognormvariate(0, 0.4))
        if len(cells) > 2 and rng.random() < 0.6:
            at_end = rng.randint(1, min(3, len(cells) - 2))
            share = 0.88 * _share(cells[:at_end], cells)
            box, end = cut(box, 1 - share, along_x) if from_low else cut(box, share, along_x)[::-1]
            self._plan |= slice_up(cells[:at_end], end, rng)
            cells = cells[at_end:]
        split = round(rng.triangular(1, len(cells) - 1)) if rng.random() < 0.85 else rng.choice((0, len(cells)))
        if rng.random() < 0.5:
            cells, split = cells[::-1], len(cells) - split
        breadth = max(_extent(box, not along_x), self._width)
        first, rest = cut(box, (1 - self._width / breadth) * _share(cells[:split], cells), not along_x)
        width = self._width / max(self._width, _extent(rest, not along_x))
        corridor, second = cut(rest, width, not along_x) if cells[split:] else (rest, rest)
        self._plan[self._hall].append(corridor)
        self._row(cells[:split], first, along_x, from_low=False)
        self._row(cells[split:], second, along_x, from_low=True)

    def _row(self, cells: list[Cell], box: Bounds, along_x: bool, from_low: bool) -> None:
        """Rooms beside a corridor that runs along x or y, at the low or the high side of `box`."""
        if len(cells) < 2:
            self._plan |= {cell.id: [box] for cell in cells}
            return
        cells = self._rng.sample(cells, len(cells))
        side, depth = math.sqrt(sum(cell.area for cell in cells) / len(cells)), max(0.1, _extent(box, not along_x))
        if depth > 1.5 * side and len(cells) > 2:
            if _extent(box, along_x) < 3.2 * side + self._width:
                self._corridor(cells, box, not along_x, from_low)
                return
            split = round(self._rng.triangular(1, len(cells) - 1))
            for some, piece in zip(
                (cells[:split], cells[split:]), cut(box, _share(cells[:split], cells), along_x), strict=True
            ):
                self._row(some, piece, along_x, from_low)
            return
        widths = [frontage(cell, depth) for cell in cells]
        for index, cell in enumerate(cells):
            piece, box = cut(box, widths[index] / sum(widths[index:]), along_x)
            self._plan[cell.id] = [piece]


def carve(box: Bounds, area: float, rng: random.Random) -> tuple[Bounds, list[Bounds]] | None:
    """A small room out of a corner of a large one, and the L that is left. None if an arm would be too narrow."""
    width = math.sqrt(area) * rng.uniform(0.82, 1.22)
    shares = width / max(_extent(box, True), 0.1), area / width / max(_extent(box, False), 0.1)
    column, arm = cut(box, shares[0], True) if rng.random() < 0.5 else cut(box, 1 - shares[0], True)[::-1]
    small, foot = cut(column, shares[1], False) if rng.random() < 0.5 else cut(column, 1 - shares[1], False)[::-1]
    narrow, broad = sorted((_extent(arm, True), _extent(foot, False)))
    return (small, [arm, foot]) if narrow >= _LEAST_ARM and broad >= 1.3 * _LEAST_ARM else None


def mirrored(plan: Plan, width: float) -> Plan:
    return {
        name: [(round(width - x1, 4), y0, round(width - x0, 4), y1) for x0, y0, x1, y1 in boxes]
        for name, boxes in plan.items()
    }
