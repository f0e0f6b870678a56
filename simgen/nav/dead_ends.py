"""Counting the pockets of floor that have one way in."""

import numpy as np

from simgen.kernel import Bools, Floats, Ints, kernel
from simgen.nav.gates import Portals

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
