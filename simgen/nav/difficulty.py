"""Measuring how hard a world is to get about in. docs/difficulty.md defines the measures."""

import heapq
import math
from collections.abc import Sequence

import numpy as np

from simgen.kernel import Floats, kernel
from simgen.nav.chart import Chart, Routes
from simgen.nav.dead_ends import explore
from simgen.nav.free_space import FreeSpace
from simgen.nav.gates import Gates, find_gates
from simgen.world.difficulty import Difficulty
from simgen.world.episodes import Episode


def measure_difficulty(space: FreeSpace, chart: Chart, episodes: Sequence[Episode]) -> Difficulty:
    """The measures of a world with one episode or more, each of which has a route."""
    ends = np.array([(episode.start[:2], episode.goal) for episode in episodes], dtype=np.float64)
    legs = [np.diff(Routes(chart, goal).path(*start), axis=0) for start, goal in ends]
    length = sum(np.hypot(*each.T).sum() for each in legs)
    straight = np.hypot(*(ends[:, 1] - ends[:, 0]).T).sum()
    gates = find_gates(space, ends.reshape(-1, 2))
    dead_ends, area = explore(gates)
    return Difficulty(
        detour_ratio=round(float(length / straight), 3) if straight else 1.0,
        narrowest_gap=round(max(_narrowest_gap(gates), 2 * space.radius), 2),
        dead_ends=dead_ends,
        path_length=round(float(length) / len(episodes), 2),
        turning=round(sum(map(_turning, legs)) / len(episodes), 1),
        clutter=round(1 - space.floor.area / space.ground.area, 3),
        reachable_area=round(area, 1),
    )


def _turning(legs: Floats) -> float:
    """The degrees, left and right alike, through which a path turns."""
    legs = legs[np.hypot(*legs.T) > 1e-5]
    turns = np.diff(np.degrees(np.arctan2(legs[:, 1], legs[:, 0])))
    return float(np.abs((turns + 180) % 360 - 180).sum())


@kernel
def _narrowest_gap(gates: Gates) -> float:
    """The width of the widest disc that can get from each even clearing to the next."""
    narrowest = gates.spans.min()
    visitor = np.full(len(gates.areas), -1)
    for trip in range(0, len(gates.clearings), 2):
        # Gates are taken widest first, so a narrower one is taken only when there is no other way on.
        queue = [(-math.inf, gates.clearings[trip])]
        while queue and visitor[gates.clearings[trip + 1]] != trip:
            negated, at = heapq.heappop(queue)
            if visitor[at] != trip:
                visitor[at], narrowest = trip, min(narrowest, -negated)
                for side in range(3):
                    other = gates.neighbours[at, side]
                    if other >= 0 and visitor[other] != trip:
                        heapq.heappush(queue, (-gates.widths[at, side], other))
        if visitor[gates.clearings[trip + 1]] != trip:
            return 0.0
    return float(narrowest)
