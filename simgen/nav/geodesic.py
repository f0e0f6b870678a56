"""Shortest distances to one goal point, at any angle, for the body's true radius.

A *field* is one number for each node of the visibility graph, its distance to the goal, and then one more: the horizon,
up to which those distances are final. It is cleared when an episode starts, and filled only as far out as queries need.
So neither a reset nor a step costs more for being in a larger world.
"""

import heapq
import math
from typing import Any

import numpy as np

from simgen.core.kernel import Floats, kernel
from simgen.nav.edges import cell_of, in_sight
from simgen.nav.visibility_graph import VisibilityGraph, euclidean, is_tangent

DIRECT = -1
"""A sentinel node index: the goal is in sight."""

_TOLERANCE = 1e-4
_MAX_DISTANCE = 1e7
# A path is first guessed to be longer than the straight line by this factor, and then by this many metres.
_DETOUR_FACTOR = 1.3
_DETOUR_METRES = 1.0


@kernel
def clear_field(graph: VisibilityGraph, field: Floats) -> None:
    """Make a field ready for a new goal."""
    field[: len(graph.nodes)] = math.inf
    field[len(graph.nodes)] = -1.0


@kernel
def _extend_field(graph: VisibilityGraph, field: Floats, goal_x: float, goal_y: float, horizon: float) -> None:
    """Continue Dijkstra's algorithm from the field's horizon to a further one, which is infinity once all is done."""
    boundary, corners, nodes, cell_offsets, link_offsets, links = graph
    reached = field[len(nodes)]
    left, low = cell_of(boundary, goal_x - horizon, goal_y - horizon)
    right, high = cell_of(boundary, goal_x + horizon, goal_y + horizon)
    heap = [(0.0, 0) for _ in range(0)]
    unfinished = (right - left + 1) * (high - low + 1) < boundary.columns * boundary.rows
    for row in range(low, high + 1):
        row_start = row * boundary.columns
        for node in range(cell_offsets[row_start + left], cell_offsets[row_start + right + 1]):
            x, y = nodes[node, 0], nodes[node, 1]
            straight = euclidean(x, y, goal_x, goal_y)
            is_new = reached < straight <= horizon
            if is_new and is_tangent(corners, node, goal_x, goal_y) and in_sight(boundary, goal_x, goal_y, x, y):
                field[node] = straight
            if reached < field[node] <= horizon:
                heap.append((field[node], node))
            unfinished |= straight > horizon or horizon < field[node] < math.inf
    heapq.heapify(heap)
    while heap:
        distance, node = heapq.heappop(heap)
        if distance > field[node]:
            continue
        for link in range(link_offsets[node], link_offsets[node + 1]):
            other: Any = np.int64(links[link])
            total = distance + euclidean(nodes[node, 0], nodes[node, 1], nodes[other, 0], nodes[other, 1])
            if total < field[other]:
                field[other] = total
                if total <= horizon:
                    heapq.heappush(heap, (total, other))
                else:
                    unfinished = True
    field[len(nodes)] = horizon if unfinished else math.inf


@kernel
def geodesic(
    graph: VisibilityGraph,
    field: Floats,
    goal_x: float,
    goal_y: float,
    x: float,
    y: float,
    before: float,
    moved: float,
) -> tuple[float, int]:
    """Return the distance from a point to the goal, and the first node on the way (or `DIRECT`).

    A body that has `moved` from where the distance was `before` has changed it by at most that much,
    which spares nearly every line-of-sight test. With nothing known, pass 0 and infinity.
    The search gives up just beyond `before + moved`, and returns the distance at which it did.
    """
    boundary = graph.boundary
    nodes = graph.nodes
    corners = graph.corners
    cell_offsets = graph.cell_offsets
    lower_bound = before - moved - _TOLERANCE
    upper_bound = before + moved + _TOLERANCE
    straight = euclidean(x, y, goal_x, goal_y)
    if straight >= lower_bound and in_sight(boundary, x, y, goal_x, goal_y):
        return straight, DIRECT
    best = min(upper_bound, max(before, _DETOUR_FACTOR * straight) + _DETOUR_METRES)
    via = DIRECT
    while True:
        if field[len(nodes)] < best:
            _extend_field(graph, field, goal_x, goal_y, min(best + _DETOUR_METRES, _MAX_DISTANCE))
        # A path no longer than `best` stays within an ellipse that has its two ends as foci.
        squared = min(best, _MAX_DISTANCE) ** 2
        width = math.sqrt(max(0.0, squared - (y - goal_y) ** 2))
        height = math.sqrt(max(0.0, squared - (x - goal_x) ** 2))
        left, low = cell_of(boundary, (x + goal_x - width) / 2, (y + goal_y - height) / 2)
        right, high = cell_of(boundary, (x + goal_x + width) / 2, (y + goal_y + height) / 2)
        for row in range(low, high + 1):
            row_start = row * boundary.columns
            for node in range(cell_offsets[row_start + left], cell_offsets[row_start + right + 1]):
                total = field[node] + euclidean(x, y, nodes[node, 0], nodes[node, 1])
                # `&` makes one branch that is nearly always false, which costs less than three unpredictable ones.
                promising = (lower_bound <= total) & (total < best) & is_tangent(corners, node, x, y)
                if promising and in_sight(boundary, x, y, nodes[node, 0], nodes[node, 1]):
                    best = total
                    via = node
        if via != DIRECT or best >= upper_bound:
            return best, via
        best = upper_bound if field[len(nodes)] == math.inf else min(upper_bound, 2 * best)
