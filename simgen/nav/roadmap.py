"""The graph that holds every shortest path: the corners of free space, joined by their common tangents."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.kernel import Floats, Ints, kernel
from simgen.nav.edges import CELL, EdgeGrid, build_edge_grid, group_by_key
from simgen.nav.tangents import tangent_pairs
from simgen.world.world import Bounds

# A path bends this far outside its corner, so that no line of sight ever grazes an edge.
_STAND_OFF = 1e-6


class VisibilityGraph(NamedTuple):
    """`rim` bounds the space in which the body's centre moves, and a node is a corner that juts into it.

    A row of `corners` is the corner's x and y, then unit vectors along its two edges. `nodes` is the
    point just outside each. Cell c of the rim's grid holds the nodes from `in_cell[c]` up to `in_cell[c + 1]`.
    Node n sees `links[first[n]:first[n + 1]]`.
    """

    boundary: EdgeGrid
    corners: Floats
    nodes: Floats
    in_cell: Ints
    first: Ints
    links: NDArray[np.int32]


def build_visibility_graph(rings: list[Floats], bounds: Bounds) -> VisibilityGraph:
    """The roadmap of the free space that lies to the left of `rings`."""
    boundary = build_edge_grid(rings, bounds)
    corners = _jutting_corners(boundary.segments, np.array([len(ring) - 1 for ring in rings], dtype=np.int64))
    along = corners[:, 4:6] - corners[:, 2:4]
    outward = np.column_stack([-along[:, 1], along[:, 0]]) / np.linalg.norm(along, axis=1, keepdims=True)
    nodes = corners[:, :2] + _STAND_OFF * outward
    column, row = ((nodes - (boundary.x0, boundary.y0)) / CELL).astype(np.int64).T
    in_cell, order = group_by_key(row * boundary.columns + column, boundary.rows * boundary.columns)
    corners, nodes = corners[order], nodes[order]
    pairs = tangent_pairs(boundary, corners, nodes, in_cell)
    first, order = group_by_key(pairs.ravel(), len(nodes))
    return VisibilityGraph(boundary, corners, nodes, in_cell, first, pairs[:, ::-1].ravel()[order].astype(np.int32))


def _jutting_corners(segments: Floats, ring_sizes: Ints) -> Floats:
    ahead = segments[:, 2:] - segments[:, :2]
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    previous = np.arange(len(segments)) - 1
    previous[np.cumsum(ring_sizes) - ring_sizes] += ring_sizes
    back = -ahead[previous]
    turns_right = back[:, 0] * ahead[:, 1] - back[:, 1] * ahead[:, 0] > 1e-12
    return np.asarray(np.hstack([segments[:, :2], back, ahead])[turns_right], dtype=np.float64)


@kernel
def euclidean(ax: float, ay: float, bx: float, by: float) -> float:
    """The straight-line distance. `math.hypot` guards against overflow, at several times the cost."""
    return math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)
