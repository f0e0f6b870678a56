"""Shortest distances to the nearest of many points, over the same roadmap as the distances to one goal.

A hop is the next point of a way: a node's index, or `~index` for one of the stands at which ways end.
"""

import heapq
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Floats, Floats32, kernel
from simgen.nav.edges import CELL, cell_of, crossed_edge, crosses, in_sight
from simgen.nav.visibility_graph import VisibilityGraph, euclidean, is_tangent

NO_HOP = 2**31 - 1

_SLACK = 1e-3
_FIRST_HORIZON = 3.0


class DistanceField(NamedTuple):
    """`stands` has rows that begin with x and y, by rising y. Each node has its distance and its next hop."""

    viewpoints: Floats
    distances: Floats32
    hops: NDArray[np.int32]


def build_distance_field(graph: VisibilityGraph, viewpoints: Floats) -> DistanceField:
    viewpoints = viewpoints[np.argsort(viewpoints[:, 1], kind="stable")]
    distances, hops = _flood(graph, viewpoints)
    return DistanceField(viewpoints, distances.astype(np.float32), hops)


def path_to_viewpoint(graph: VisibilityGraph, distance_field: DistanceField, x: float, y: float) -> Floats:
    """The corners (N, 2) of the shortest way from a point that has one."""
    points, hop = [(x, y)], nearest_viewpoint(graph, distance_field, x, y, 0.0, math.inf, NO_HOP)[1]
    while hop != NO_HOP:
        points.append(hop_point(graph.nodes, distance_field.viewpoints, hop))
        hop = int(distance_field.hops[hop]) if hop >= 0 else NO_HOP
    return np.array(points)


@kernel
def hop_point(nodes: Floats, viewpoints: Floats, hop: int) -> tuple[float, float]:
    return (nodes[hop, 0], nodes[hop, 1]) if hop >= 0 else (viewpoints[~hop, 0], viewpoints[~hop, 1])


@kernel
def final_viewpoint(distance_field: DistanceField, hop: int) -> int:
    """The index of the stand to which a hop leads in the end."""
    while hop >= 0:
        hop = distance_field.hops[hop]
    return ~hop


@kernel
def _first_above(viewpoints: Floats, y: float) -> int:
    low, high = 0, len(viewpoints)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if viewpoints[middle, 1] < y else (low, middle)
    return low


@kernel
def _flood(graph: VisibilityGraph, viewpoints: Floats) -> tuple[Floats, NDArray[np.int32]]:
    """Dijkstra's algorithm to a horizon that doubles, so that no node looks for stands far beyond its nearest."""
    boundary, corners, nodes, _, first, links = graph
    distances, hops = np.full(len(nodes), math.inf), np.full(len(nodes), NO_HOP, np.int32)
    heap = [(0.0, 0) for _ in range(0)]
    reached, horizon, segments = -1.0, _FIRST_HORIZON, boundary.segments
    while len(viewpoints) and reached < math.inf:
        for node in range(len(nodes)):
            if distances[node] <= reached:
                continue
            x, y, best, edge = nodes[node, 0], nodes[node, 1], min(horizon, distances[node]), -1
            for stand in range(_first_above(viewpoints, y - best), _first_above(viewpoints, y + best)):
                to_x, to_y = viewpoints[stand, 0], viewpoints[stand, 1]
                straight = euclidean(x, y, to_x, to_y)
                promising = (reached <= straight) & (straight < best) & is_tangent(corners, node, to_x, to_y)
                # The edge that hid the last stand most likely hides this one.
                if promising and (edge < 0 or not crosses(segments, edge, x, y, to_x - x, to_y - y)):
                    edge = crossed_edge(boundary, x, y, to_x, to_y)
                    if edge < 0:
                        best, hops[node] = straight, ~stand
            if best < min(horizon, distances[node]):
                distances[node] = best
                heapq.heappush(heap, (best, node))
        while heap and heap[0][0] <= horizon:
            distance, node = heapq.heappop(heap)
            if distance > distances[node]:
                continue
            for link in range(first[node], first[node + 1]):
                other: Any = np.int64(links[link])
                total = distance + euclidean(nodes[node, 0], nodes[node, 1], nodes[other, 0], nodes[other, 1])
                if total < distances[other]:
                    distances[other], hops[other] = total, node
                    heapq.heappush(heap, (total, other))
        reached, horizon = (
            horizon,
            2 * horizon if 2 * horizon < max(boundary.columns, boundary.rows) * CELL else math.inf,
        )
    return distances, hops


@kernel
def nearest_viewpoint(
    graph: VisibilityGraph, distance_field: DistanceField, x: float, y: float, before: float, moved: float, hop: int
) -> tuple[float, int]:
    """The distance from a point to the nearest stand, and the first hop on the way.

    `before` and `moved` are as for `geodesic`, and `hop` is the last answer, which is tried first, or `NO_HOP`.
    With no way within `before + moved` it gives a little more than that, and `NO_HOP`.
    """
    boundary, nodes, corners, in_cell = graph.boundary, graph.nodes, graph.corners, graph.in_cell
    viewpoints, distances, segments = distance_field.viewpoints, distance_field.distances, boundary.segments
    least, best, via, edge = before - moved - _SLACK, before + moved + _SLACK, NO_HOP, -1
    if hop != NO_HOP:
        to_x, to_y = hop_point(nodes, viewpoints, hop)
        total = euclidean(x, y, to_x, to_y) + (distances[hop] if hop >= 0 else 0.0)
        if total < best and in_sight(boundary, x, y, to_x, to_y):
            best, via = total, hop
    whole = (boundary.columns + boundary.rows) * CELL
    radius = min(best, whole) if moved < math.inf else _FIRST_HORIZON
    while True:
        for stand in range(_first_above(viewpoints, y - radius), _first_above(viewpoints, y + radius)):
            dx, dy = viewpoints[stand, 0] - x, viewpoints[stand, 1] - y
            total = math.sqrt(dx * dx + dy * dy)
            promising = (least <= total) & (total < best) & (total <= radius)
            if promising and (edge < 0 or not crosses(segments, edge, x, y, dx, dy)):
                edge = crossed_edge(boundary, x, y, viewpoints[stand, 0], viewpoints[stand, 1])
                if edge < 0:
                    best, via = total, ~stand
        (left, low), (right, high) = (
            cell_of(boundary, x - radius, y - radius),
            cell_of(boundary, x + radius, y + radius),
        )
        for row in range(low, high + 1):
            for node in range(in_cell[row * boundary.columns + left], in_cell[row * boundary.columns + right + 1]):
                dx, dy = nodes[node, 0] - x, nodes[node, 1] - y
                total = distances[node] + math.sqrt(dx * dx + dy * dy)
                promising = (least <= total) & (total < best) & is_tangent(corners, node, x, y)
                if promising and (edge < 0 or not crosses(segments, edge, x, y, dx, dy)):
                    edge = crossed_edge(boundary, x, y, nodes[node, 0], nodes[node, 1])
                    if edge < 0:
                        best, via = total, node
        if best <= radius or radius >= whole:
            return best, via
        radius = min(best, 2 * radius)
