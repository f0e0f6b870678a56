"""Counting the pockets of floor that have one way in.

Measuring how hard a world is to get about in. docs/difficulty.md defines the measures.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from simgen.core.kernel import Bools, Floats, Ints, kernel
from simgen.nav.free_space import FreeSpace
from simgen.nav.nav_data import NavData, ShortestPaths
from simgen.nav.portals import Portals, find_portals
from simgen.world.navigation import Difficulty, Episode

LEAST_AREA = 2.5
"""In square metres. A smaller pocket is a nook, such as the side of a bed."""
LEAST_DEPTH = 0.75
"""A pocket's area over the square of its mouth's width. A room's corner has 0.25 at most, and a square cell 1."""


def explore(gates: Portals) -> tuple[int, float]:
    """The number of dead ends, and the area of floor, that can be reached from the gates' clearings."""
    dead_ends, area, seen = 0, 0.0, np.zeros(len(gates.areas), np.bool_)
    for clearing in gates.clearings.tolist():
        if not seen[clearing]:
            order, _, _, behind = _search(gates.neighbours, gates.areas, clearing)
            # From the middle, the floor behind any mouth is the smaller of its two sides.
            middle = order[behind[order] >= behind[clearing] / 2][-1]
            dead_ends += _count(gates, *_search(gates.neighbours, gates.areas, middle))
            area += behind[clearing]
            seen[order] = True
    return dead_ends, float(area)


@kernel
def _search(neighbours: Ints, areas: Floats, root: int) -> tuple[Ints, Ints, Bools, Floats]:
    """Tarjan's depth-first search for bridges.

    It gives the triangles in the order found and, for each, the one that it was entered from,
    whether that gate is the only way in, and the area found beyond that gate.
    """
    count = len(areas)
    order, parents, rank = np.empty(count, np.int64), np.full(count, -1), np.full(count, -1)
    earliest, tried, behind = np.zeros(count, np.int64), np.zeros(count, np.int64), areas.copy()
    at, found = root, 1
    order[0], rank[root] = root, 0
    while at >= 0:
        if tried[at] == 3:
            parent = parents[at]
            if parent >= 0:
                earliest[parent] = min(earliest[parent], earliest[at])
                behind[parent] += behind[at]
            at = parent
            continue
        other = neighbours[at, tried[at]]
        tried[at] += 1
        if other >= 0 and rank[other] < 0:
            order[found], parents[other], rank[other], earliest[other] = other, at, found, found
            at, found = other, found + 1
        elif other >= 0 and other != parents[at]:
            earliest[at] = min(earliest[at], rank[other])
    return order[:found], parents, earliest == rank, behind


@kernel
def _count(gates: Portals, order: Ints, parents: Ints, only_way: Bools, behind: Floats) -> int:
    """The pockets that hold no other pocket."""
    within = np.zeros(len(parents), np.int64)
    for at in order[:0:-1]:
        for side in range(3):
            if only_way[at] and gates.neighbours[at, side] == parents[at] and gates.at_corner[at, side]:
                least = max(LEAST_AREA, LEAST_DEPTH * gates.widths[at, side] ** 2)
                within[at] = max(within[at], 1 if behind[at] >= least else 0)
        within[parents[at]] += within[at]
    return int(within[order[0]])


def measure_difficulty(
    space: FreeSpace, nav_data: NavData, episodes: Sequence[Episode], paths: Mapping[Episode, Floats] | None = None
) -> Difficulty:
    """The measures of a world with one episode or more, each of which has a route. `paths` are those already known."""
    ends = np.array([(episode.start[:2], episode.goal) for episode in episodes], dtype=np.float64)
    legs = []
    for episode in episodes:
        known = paths.get(episode) if paths else None
        path = ShortestPaths(nav_data, episode.goal).path(*episode.start[:2]) if known is None else known
        legs.append(np.diff(path, axis=0))
    length = sum(np.hypot(*each.T).sum() for each in legs)
    straight = np.hypot(*(ends[:, 1] - ends[:, 0]).T).sum()
    gates = find_portals(space, ends.reshape(-1, 2))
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
def _narrowest_gap(gates: Portals) -> float:
    """The width of the widest disc that can get from each even clearing to the next."""
    narrowest = gates.spans.min()
    widths, neighbours = gates.widths.ravel(), gates.neighbours.ravel()
    open_gates = np.flatnonzero(neighbours > np.arange(len(neighbours)) // 3)
    widest_first = open_gates[np.argsort(-widths[open_gates])]
    # As in Kruskal's algorithm, gates join triangles widest first, and only until each trip's ends are joined.
    parents = np.arange(len(gates.areas))
    used = 0
    for trip in range(0, len(gates.clearings), 2):
        while _root(parents, gates.clearings[trip]) != _root(parents, gates.clearings[trip + 1]):
            if used == len(widest_first):
                return 0.0
            gate = widest_first[used]
            parents[_root(parents, gate // 3)] = _root(parents, neighbours[gate])
            narrowest = min(narrowest, widths[gate])
            used += 1
    return float(narrowest)


@kernel
def _root(parents: Ints, node: int) -> int:
    """The root of a node's set in a union-find forest, whose paths it halves on the way."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
