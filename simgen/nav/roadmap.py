"""The graph that holds every shortest path: the corners of free space, joined by their common tangents."""

import math
from typing import NamedTuple

import numpy as np

from simgen.kernel import Floats, Ints, kernel
from simgen.nav.edges import Edges, in_sight, index_edges
from simgen.world.world import Bounds

# A path bends this far outside its corner, so that no line of sight ever grazes an edge.
_STAND_OFF = 1e-6


class Roadmap(NamedTuple):
    """`rim` bounds the space in which the body's centre moves, and a node is a corner that juts into it.

    A row of `corners` is the corner's x and y, then unit vectors along its two edges. `nodes` is the
    point just outside each. Node n sees `links[first[n]:first[n + 1]]`, at those `lengths`.
    """

    rim: Edges
    corners: Floats
    nodes: Floats
    first: Ints
    links: Ints
    lengths: Floats


def build_roadmap(rings: list[Floats], bounds: Bounds) -> Roadmap:
    """The roadmap of the free space that lies to the left of `rings`."""
    rim = index_edges(rings, bounds)
    corners = np.concatenate([np.empty((0, 6)), *(_jutting_corners(ring[:-1]) for ring in rings)])
    along = corners[:, 4:6] - corners[:, 2:4]
    outward = np.column_stack([-along[:, 1], along[:, 0]]) / np.linalg.norm(along, axis=1, keepdims=True)
    nodes = corners[:, :2] + _STAND_OFF * outward
    pairs = _tangent_pairs(rim, corners, nodes).reshape(-1, 2)
    source, target = np.concatenate([pairs, pairs[:, ::-1]]).T
    order = np.argsort(source, kind="stable")
    first = np.searchsorted(source[order], np.arange(len(nodes) + 1)).astype(np.int64)
    lengths = np.linalg.norm(nodes[source[order]] - nodes[target[order]], axis=1)
    return Roadmap(rim, corners, nodes, first, target[order], lengths)


def _jutting_corners(points: Floats) -> Floats:
    back, ahead = np.roll(points, 1, axis=0) - points, np.roll(points, -1, axis=0) - points
    back /= np.linalg.norm(back, axis=1, keepdims=True)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    turns_right = back[:, 0] * ahead[:, 1] - back[:, 1] * ahead[:, 0] > 1e-12
    return np.asarray(np.hstack([points, back, ahead])[turns_right], dtype=np.float64)


@kernel
def is_tangent(corners: Floats, node: int, x: float, y: float) -> bool:
    """Whether the line from a point through a corner leaves both of the corner's edges on one side."""
    dx, dy = corners[node, 0] - x, corners[node, 1] - y
    back = dx * corners[node, 3] - dy * corners[node, 2]
    ahead = dx * corners[node, 5] - dy * corners[node, 4]
    return bool(back * ahead >= -1e-8)


@kernel
def _tangent_pairs(rim: Edges, corners: Floats, nodes: Floats) -> Ints:
    pairs = np.empty(1024, dtype=np.int64)
    used = 0
    for a in range(len(nodes)):
        for b in range(a):
            if (
                is_tangent(corners, a, corners[b, 0], corners[b, 1])
                and is_tangent(corners, b, corners[a, 0], corners[a, 1])
                and in_sight(rim, nodes[a, 0], nodes[a, 1], nodes[b, 0], nodes[b, 1])
            ):
                if used == len(pairs):
                    pairs = np.concatenate((pairs, pairs))
                pairs[used], pairs[used + 1] = a, b
                used += 2
    return pairs[:used]


@kernel
def span(ax: float, ay: float, bx: float, by: float) -> float:
    """The straight-line distance. `math.hypot` guards against overflow, at several times the cost."""
    return math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)
