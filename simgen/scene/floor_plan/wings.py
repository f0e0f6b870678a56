"""A building put together from wings: a main corridor, and branches off one side of it, each lined with rooms.

Unlike slicing, this starts from the sizes of the rooms, so it suits any number of them.
"""

import math
import random
from dataclasses import dataclass
from functools import cached_property

from simgen.scene.floor_plan.slicing import YARD, Cell, Plan, frontage
from simgen.world.assets import Vec2
from simgen.world.world import Bounds

Suite = list[Cell]
"""Rooms that must stay side by side."""


@dataclass(frozen=True)
class _Row:
    cells: list[Cell]

    @cached_property
    def depth(self) -> float:
        if not self.cells:
            return 0.0
        usual = 1.08 * math.sqrt(sum(cell.area for cell in self.cells) / len(self.cells))
        return round(max(usual, *(1.05 * cell.least for cell in self.cells)), 1)

    @cached_property
    def length(self) -> float:
        return sum(frontage(cell, self.depth) for cell in self.cells)

    def spans(self, start: float, end: float) -> list[tuple[str, float, float]]:
        """Where each room starts and ends when the row is stretched between two marks."""
        found, scale = [], (end - start) / max(self.length, 1e-9)
        for cell in self.cells:
            found.append((cell.id, start, start := start + scale * frontage(cell, self.depth)))
        return found


@dataclass(frozen=True)
class _Comb:
    """From south to north: a row, the main corridor, and then the wings with a shallow row beside the first."""

    south: _Row
    north: _Row
    wings: list[tuple[_Row, _Row]]
    width: float

    @property
    def wings_breadth(self) -> float:
        return sum(left.depth + self.width + right.depth for left, right in self.wings)

    def plan(self, hall: str, shape: str) -> tuple[Vec2, Plan]:
        has_yard = shape != "rectangle"
        # A narrow slot between two wings does not make a U.
        gap = max(3.0, 0.3 * self.wings_breadth * (shape == "U")) * has_yard
        least = self.wings_breadth + max(self.north.length, gap)
        length = max(self.south.length, least)
        low, high = self.south.depth, self.south.depth + self.width
        top = high + max(row.length for wing in self.wings for row in wing)
        plan: Plan = {name: [(x0, 0.0, x1, low)] for name, x0, x1 in self.south.spans(0, length)}
        plan[hall] = [(0.0, low, length, high)]
        x, spare = 0.0, 0.0 if has_yard else (length - least) / (2 * len(self.wings))
        for index, (left, right) in enumerate(self.wings):
            a, b = x + left.depth + spare, x + left.depth + spare + self.width
            end = b + right.depth + spare
            plan |= {name: [(x, y0, a, y1)] for name, y0, y1 in left.spans(high, top)}
            plan |= {name: [(b, y0, end, y1)] for name, y0, y1 in right.spans(high, top)}
            plan[hall].append((a, high, b, top))
            x = end
            if has_yard and index == 0:
                x, back = end + length - self.wings_breadth, high + self.north.depth
                plan |= {name: [(x0, high, x1, back)] for name, x0, x1 in self.north.spans(end, x)}
                plan[YARD] = [(end, back, x, top)]
        return (length, top), plan


def lay_out_wings(
    suites: list[Suite], hall: str, width: float, shape: str, rng: random.Random
) -> tuple[Vec2, Plan] | None:
    """The size of the building and its plan. None if there are too few rooms for the shape."""
    wings = {"L": 1, "U": 2}.get(shape) or rng.randint(1, max(1, len(suites) // 8))
    suites = sorted(suites, key=lambda suite: -max(cell.area for cell in suite) * rng.lognormvariate(0, 0.3))
    north_share = rng.uniform(0, 0.35) * (shape != "rectangle")
    combs = [_comb(suites, south, north_share, wings, width) for south in range(1, len(suites) - 2 * wings + 1)]
    if not combs:
        return None
    best = min(combs, key=lambda comb: abs(comb.south.length - comb.wings_breadth - comb.north.length))
    size, plan = best.plan(hall, shape)
    flips, swap = [rng.random() < 0.5 for _ in "xy"], size[1] > size[0]

    def turned(box: Bounds) -> Bounds:
        spans = [sorted(round(size[i] - v if flips[i] else v, 1) + 0.0 for v in box[i::2]) for i in (0, 1)]
        (x0, x1), (y0, y1) = spans[::-1] if swap else spans
        return x0, y0, x1, y1

    return turned((0, 0, *size))[2:], {name: [turned(box) for box in boxes] for name, boxes in plan.items()}


def _comb(suites: list[Suite], south: int, north_share: float, wings: int, width: float) -> _Comb:
    north = south + int(north_share * (len(suites) - south - 2 * wings + 1))
    rows: list[list[Cell]] = [[] for _ in range(2 * wings)]
    for suite in suites[north:]:
        min(rows, key=lambda row: sum(math.sqrt(cell.area) for cell in row)).extend(suite)
    return _Comb(
        _Row([cell for suite in suites[:south:2] + suites[1:south:2] for cell in suite]),
        _Row([cell for suite in suites[south:north] for cell in suite]),
        [(_Row(left), _Row(right)) for left, right in zip(rows[::2], rows[1::2], strict=True)],
        width,
    )
