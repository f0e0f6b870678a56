"""Shortest distances to the nearest of many viewpoints, over the same visibility graph as the distances to one goal.

A *viewpoint* is a point at which a path may end (see `object_goal.py`). A *hop* is the next point of a path: a node's
index, or `~index` for a viewpoint.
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

_TOLERANCE = 1e-3
_FIRST_HORIZON = 3.0


class DistanceField(NamedTuple):
    """The distance from each node of a visibility graph to the nearest of some viewpoints.

    Attributes:
        viewpoints: Rows that begin with x and y, sorted by y.
        distances: Each node's distance, in metres.
        hops: Each node's next hop.
    """

    viewpoints: Floats
    distances: Floats32
    hops: NDArray[np.int32]


def build_distance_field(graph: VisibilityGraph, viewpoints: Floats) -> DistanceField:
    """Return the field of some `viewpoints`, whose rows begin with x and y."""
    viewpoints = viewpoints[np.argsort(viewpoints[:, 1], kind="stable")]
    distances, hops = _dijkstra(graph, viewpoints)
    return DistanceField(viewpoints, distances.astype(np.float32), hops)


def path_to_viewpoint(graph: VisibilityGraph, field: DistanceField, x: float, y: float) -> Floats:
    """Return the corners (N, 2) of the shortest path from a point that has one."""
    points = [(x, y)]
    _, hop = nearest_viewpoint(graph, field, x, y, 0.0, math.inf, NO_HOP)
    while hop != NO_HOP:
        points.append(hop_point(graph.nodes, field.viewpoints, hop))
        hop = int(field.hops[hop]) if hop >= 0 else NO_HOP
    return np.array(points)


@kernel
def hop_point(nodes: Floats, viewpoints: Floats, hop: int) -> tuple[float, float]:
    """Return the x and y of a hop."""
    if hop >= 0:
        return nodes[hop, 0], nodes[hop, 1]
    return viewpoints[~hop, 0], viewpoints[~hop, 1]


@kernel
def final_viewpoint(field: DistanceField, hop: int) -> int:
    """Return the index of the viewpoint at which the path through a hop ends."""
    while hop >= 0:
        hop = field.hops[hop]
    return ~hop


@kernel
def _first_above(viewpoints: Floats, y: float) -> int:
    """Return the index of the first viewpoint at or above `y`, by bisection."""
    low, high = 0, len(viewpoints)
    while low < high:
        middle = (low + high) // 2
        if viewpoints[middle, 1] < y:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _dijkstra(graph: VisibilityGraph, viewpoints: Floats) -> tuple[Floats, NDArray[np.int32]]:
    """Return each node's distance and hop. The horizon doubles, so that no node looks far beyond its nearest goal."""
    boundary, corners, nodes, _, link_offsets, links = graph
    segments = boundary.segments
    distances = np.full(len(nodes), math.inf)
    hops = np.full(len(nodes), NO_HOP, np.int32)
    heap = [(0.0, 0) for _ in range(0)]
    old_horizon = -1.0
    horizon = _FIRST_HORIZON
    while len(viewpoints) and old_horizon < math.inf:
        for node in range(len(nodes)):
            if distances[node] <= old_horizon:
                continue
            x, y = nodes[node, 0], nodes[node, 1]
            best = min(horizon, distances[node])
            edge = -1
            for viewpoint in range(_first_above(viewpoints, y - best), _first_above(viewpoints, y + best)):
                to_x, to_y = viewpoints[viewpoint, 0], viewpoints[viewpoint, 1]
                straight = euclidean(x, y, to_x, to_y)
                promising = (old_horizon <= straight) & (straight < best) & is_tangent(corners, node, to_x, to_y)
                # The edge that hid the last viewpoint most likely hides this one.
                if promising and (edge < 0 or not crosses(segments, edge, x, y, to_x - x, to_y - y)):
                    edge = crossed_edge(boundary, x, y, to_x, to_y)
                    if edge < 0:
                        best = straight
                        hops[node] = ~viewpoint
            if best < min(horizon, distances[node]):
                distances[node] = best
                heapq.heappush(heap, (best, node))
        while heap and heap[0][0] <= horizon:
            distance, node = heapq.heappop(heap)
            if distance > distances[node]:
                continue
            for link in range(link_offsets[node], link_offsets[node + 1]):
                other: Any = np.int64(links[link])
                total = distance + euclidean(nodes[node, 0], nodes[node, 1], nodes[other, 0], nodes[other, 1])
                if total < distances[other]:
                    distances[other] = total
                    hops[other] = node
                    heapq.heappush(heap, (total, other))
        old_horizon = horizon
        horizon = 2 * horizon if 2 * horizon < max(boundary.columns, boundary.rows) * CELL else math.inf
    return distances, hops


@kernel
def nearest_viewpoint(
    graph: VisibilityGraph, field: DistanceField, x: float, y: float, before: float, moved: float, hop: int
) -> tuple[float, int]:
    """Return the geodesic distance from a point to the nearest viewpoint, and the first hop on the way.

    `before` and `moved` are as for `geodesic`, and `hop` is the previous result's hop, which is tried first, or
    `NO_HOP`. With no path within `before + moved` it returns a little more than that, and `NO_HOP`.
    """
    boundary = graph.boundary
    segments = boundary.segments
    nodes = graph.nodes
    corners = graph.corners
    cell_offsets = graph.cell_offsets
    viewpoints = field.viewpoints
    distances = field.distances
    lower_bound = before - moved - _TOLERANCE
    best = before + moved + _TOLERANCE
    via = NO_HOP
    # The edge that hid the last candidate most likely hides the next one.
    edge = -1
    if hop != NO_HOP:
        to_x, to_y = hop_point(nodes, viewpoints, hop)
        total = euclidean(x, y, to_x, to_y) + (distances[hop] if hop >= 0 else 0.0)
        if total < best and in_sight(boundary, x, y, to_x, to_y):
            best = total
            via = hop
    max_radius = (boundary.columns + boundary.rows) * CELL
    radius = min(best, max_radius) if moved < math.inf else _FIRST_HORIZON
    while True:
        for viewpoint in range(_first_above(viewpoints, y - radius), _first_above(viewpoints, y + radius)):
            dx, dy = viewpoints[viewpoint, 0] - x, viewpoints[viewpoint, 1] - y
            total = math.sqrt(dx * dx + dy * dy)
            promising = (lower_bound <= total) & (total < best) & (total <= radius)
            if promising and (edge < 0 or not crosses(segments, edge, x, y, dx, dy)):
                edge = crossed_edge(boundary, x, y, viewpoints[viewpoint, 0], viewpoints[viewpoint, 1])
                if edge < 0:
                    best = total
                    via = ~viewpoint
        left, low = cell_of(boundary, x - radius, y - radius)
        right, high = cell_of(boundary, x + radius, y + radius)
        for row in range(low, high + 1):
            row_start = row * boundary.columns
            for node in range(cell_offsets[row_start + left], cell_offsets[row_start + right + 1]):
                dx, dy = nodes[node, 0] - x, nodes[node, 1] - y
                total = distances[node] + math.sqrt(dx * dx + dy * dy)
                promising = (lower_bound <= total) & (total < best) & is_tangent(corners, node, x, y)
                if promising and (edge < 0 or not crosses(segments, edge, x, y, dx, dy)):
                    edge = crossed_edge(boundary, x, y, nodes[node, 0], nodes[node, 1])
                    if edge < 0:
                        best = total
                        via = node
        if best <= radius or radius >= max_radius:
            return best, via
        radius = min(best, 2 * radius)
