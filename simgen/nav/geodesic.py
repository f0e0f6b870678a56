"""Shortest distances to a goal, at any angle, for the body's true radius.

A field is one number for each roadmap node, its distance to the goal, and then one more: the horizon, up to which
those distances are final. It is begun when an episode starts, and filled only as far out as queries need.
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
"""In place of a node: the goal is in sight."""

_SLACK = 1e-4
_FURTHEST = 1e7
# How much longer than the straight line a route is first guessed to be: as a factor, and then in metres.
_GUESS, _SPARE = 1.3, 1.0


@kernel
def begin_field(graph: VisibilityGraph, field: Floats) -> None:
    """Make a field ready for a new goal."""
    field[: len(graph.nodes)] = math.inf
    field[len(graph.nodes)] = -1.0


@kernel
def _extend(graph: VisibilityGraph, field: Floats, goal_x: float, goal_y: float, horizon: float) -> None:
    """Carry Dijkstra's algorithm on from the field's horizon to a further one, which is infinity once all is done."""
    boundary, corners, nodes, in_cell, first, links = graph
    reached = field[len(nodes)]
    left, low = cell_of(boundary, goal_x - horizon, goal_y - horizon)
    right, high = cell_of(boundary, goal_x + horizon, goal_y + horizon)
    heap = [(0.0, 0) for _ in range(0)]
    unfinished = (right - left + 1) * (high - low + 1) < boundary.columns * boundary.rows
    for row in range(low, high + 1):
        for node in range(in_cell[row * boundary.columns + left], in_cell[row * boundary.columns + right + 1]):
            x, y = nodes[node, 0], nodes[node, 1]
            straight = euclidean(x, y, goal_x, goal_y)
            fresh = reached < straight <= horizon
            if fresh and is_tangent(corners, node, goal_x, goal_y) and in_sight(boundary, goal_x, goal_y, x, y):
                field[node] = straight
            if reached < field[node] <= horizon:
                heap.append((field[node], node))
            unfinished |= straight > horizon or horizon < field[node] < math.inf
    heapq.heapify(heap)
    while heap:
        distance, node = heapq.heappop(heap)
        if distance > field[node]:
            continue
        for link in range(first[node], first[node + 1]):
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
    """The distance from a point to the goal, and the first node on the way (or `DIRECT`).

    A body that has `moved` from where the distance was `before` has changed it by at most that much,
    which spares nearly every line-of-sight test. With nothing known, pass 0 and infinity.
    The search gives up just beyond `before + moved`, and gives the distance at which it did.
    """
    boundary, nodes, corners, in_cell = graph.boundary, graph.nodes, graph.corners, graph.in_cell
    least, most = before - moved - _SLACK, before + moved + _SLACK
    straight = euclidean(x, y, goal_x, goal_y)
    if straight >= least and in_sight(boundary, x, y, goal_x, goal_y):
        return straight, DIRECT
    best, via = min(most, max(before, _GUESS * straight) + _SPARE), DIRECT
    while True:
        if field[len(nodes)] < best:
            _extend(graph, field, goal_x, goal_y, min(best + _SPARE, _FURTHEST))
        # A route no longer than `best` stays within an ellipse that has its two ends as foci.
        squared = min(best, _FURTHEST) ** 2
        wide, tall = math.sqrt(max(0.0, squared - (y - goal_y) ** 2)), math.sqrt(max(0.0, squared - (x - goal_x) ** 2))
        left, low = cell_of(boundary, (x + goal_x - wide) / 2, (y + goal_y - tall) / 2)
        right, high = cell_of(boundary, (x + goal_x + wide) / 2, (y + goal_y + tall) / 2)
        for row in range(low, high + 1):
            for node in range(in_cell[row * boundary.columns + left], in_cell[row * boundary.columns + right + 1]):
                total = field[node] + euclidean(x, y, nodes[node, 0], nodes[node, 1])
                # `&` makes one branch that is nearly always false, which costs less than three unpredictable ones.
                promising = (least <= total) & (total < best) & is_tangent(corners, node, x, y)
                if promising and in_sight(boundary, x, y, nodes[node, 0], nodes[node, 1]):
                    best, via = total, node
        if via != DIRECT or best >= most:
            return best, via
        best = most if field[len(nodes)] == math.inf else min(most, 2 * best)
