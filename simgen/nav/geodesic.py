"""Shortest distances to a goal, at any angle, for the body's true radius.

A field is one number for each roadmap node: its distance to the goal. It is small and quick to fill,
so it is made when an episode starts and never stored.
"""

import heapq
import math

from simgen.kernel import Floats, kernel
from simgen.nav.edges import in_sight
from simgen.nav.roadmap import Roadmap, is_tangent, span

DIRECT = -1
"""In place of a node: the goal is in sight."""

_SLACK = 1e-4


@kernel
def fill_field(roadmap: Roadmap, goal_x: float, goal_y: float, field: Floats) -> None:
    """Dijkstra's algorithm from the goal. Nodes that cannot reach it get infinity."""
    nodes, corners, first, links, lengths = (
        roadmap.nodes,
        roadmap.corners,
        roadmap.first,
        roadmap.links,
        roadmap.lengths,
    )
    heap = [(0.0, 0) for _ in range(0)]
    for node in range(len(nodes)):
        x, y = nodes[node, 0], nodes[node, 1]
        field[node] = math.inf
        if is_tangent(corners, node, goal_x, goal_y) and in_sight(roadmap.rim, goal_x, goal_y, x, y):
            field[node] = span(x, y, goal_x, goal_y)
            heapq.heappush(heap, (field[node], node))
    while heap:
        distance, node = heapq.heappop(heap)
        if distance > field[node]:
            continue
        for link in range(first[node], first[node + 1]):
            other, total = links[link], distance + lengths[link]
            if total < field[other]:
                field[other] = total
                heapq.heappush(heap, (total, other))


@kernel
def geodesic(
    roadmap: Roadmap,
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
    """
    nodes, corners = roadmap.nodes, roadmap.corners
    least, best, via = before - moved - _SLACK, before + moved + _SLACK, DIRECT
    straight = span(x, y, goal_x, goal_y)
    if straight >= least and in_sight(roadmap.rim, x, y, goal_x, goal_y):
        return straight, DIRECT
    for node in range(len(nodes)):
        total = field[node] + span(x, y, nodes[node, 0], nodes[node, 1])
        # `&` makes one branch that is nearly always false, which costs less than three that are hard to predict.
        promising = (least <= total) & (total < best) & is_tangent(corners, node, x, y)
        if promising and in_sight(roadmap.rim, x, y, nodes[node, 0], nodes[node, 1]):
            best, via = total, node
    return best, via
