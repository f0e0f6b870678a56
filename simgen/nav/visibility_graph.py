"""Finding the pairs of corners that see each other along a common tangent.

Each corner looks out through the grid a line of cells at a time, and stops when edges have closed off its view.
So the work grows with what corners can see, and not with the square of their number.

A corner looks along x, with slopes of y from -1 to 1, and then along y. That is half of all directions, and finds
each pair from one of its ends. A view is the sorted ends of the ranges of slopes that are still open.

The graph that holds every shortest path: the corners of free space, joined by their common tangents.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Floats, Ints, kernel
from simgen.nav.edges import CELL, EdgeGrid, build_edge_grid, group_by_key, in_sight
from simgen.world.world import Bounds

# Views only choose which corners get the exact tests, so they err on the wide side: in slope, and in metres.
_WIDER, _PAD = 1e-4, 1e-4
_NEAREST = 1e-9
_VIEW_SIZE = 2048


@kernel
def is_tangent(corners: Floats, node: int, x: float, y: float) -> bool:
    """Whether the line from a point through a corner leaves both of the corner's edges on one side."""
    dx, dy = corners[node, 0] - x, corners[node, 1] - y
    back = dx * corners[node, 3] - dy * corners[node, 2]
    ahead = dx * corners[node, 5] - dy * corners[node, 4]
    return bool(back * ahead >= -1e-8)


@kernel
def tangent_pairs(boundary: EdgeGrid, corners: Floats, nodes: Floats, in_cell: Ints) -> Ints:
    """A row for each pair of nodes. The arguments are those of a `Roadmap`."""
    pairs = [0 for _ in range(0)]
    view, cells = np.empty(_VIEW_SIZE), np.empty(max(boundary.columns, boundary.rows), np.int64)
    segments, first, members = boundary.segments, boundary.first, boundary.members
    origin, counts, strides = (boundary.x0, boundary.y0), (boundary.columns, boundary.rows), (1, boundary.columns)
    for a in range(len(nodes)):
        for axis in range(2):
            other = 1 - axis
            along, aside = nodes[a, axis], nodes[a, other]
            ends = _open_view(corners[a], axis, view)
            line = int((along - origin[axis]) / CELL)
            while ends and line < counts[axis]:
                far = origin[axis] + (line + 1) * CELL - along
                seen = _cells_in_view(view, ends, far, aside - origin[other], counts[other], cells)
                for index in range(seen):
                    cell = line * strides[axis] + cells[index] * strides[other]
                    for b in range(in_cell[cell], in_cell[cell + 1]):
                        ahead, across = nodes[b, axis] - along, abs(nodes[b, other] - aside)
                        if (
                            (across < ahead or (axis == 0 and across == ahead > 0))
                            and is_tangent(corners, a, corners[b, 0], corners[b, 1])
                            and is_tangent(corners, b, corners[a, 0], corners[a, 1])
                            and in_sight(boundary, nodes[a, 0], nodes[a, 1], nodes[b, 0], nodes[b, 1])
                        ):
                            pairs.append(a)
                            pairs.append(b)
                    for slot in range(first[cell], first[cell + 1]):
                        edge = members[slot]
                        low, high = _shadow(
                            segments[edge, axis] - along,
                            segments[edge, other] - aside,
                            segments[edge, 2 + axis] - along,
                            segments[edge, 2 + other] - aside,
                            far,
                        )
                        if ends and low < high and low < view[ends - 1] and high > view[0]:
                            ends = _close(view, ends, low, high)
                line += 1
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)


@kernel
def _open_view(corner: Floats, axis: int, view: Floats) -> int:
    """Fill `view` with the slopes that are tangent to a corner, and give the number of ends."""
    view[0], view[1] = -1 - _WIDER, 1 + _WIDER
    back, ahead = corner[2 + axis], corner[4 + axis]
    one = corner[3 - axis] / math.copysign(max(abs(back), _NEAREST), back)
    two = corner[5 - axis] / math.copysign(max(abs(ahead), _NEAREST), ahead)
    low, high = min(one, two), max(one, two)
    if math.copysign(1.0, back) == math.copysign(1.0, ahead):
        return _close(view, 2, low + _WIDER, high - _WIDER) if high - low > 2 * _WIDER else 2
    return _close(view, _close(view, 2, -math.inf, low - _WIDER), high + _WIDER, math.inf)


@kernel
def _cells_in_view(view: Floats, ends: int, far: float, aside: float, count: int, cells: Ints) -> int:
    """Fill `cells` with the places that a view takes in along a line of cells, and give their number.

    The line's far side is `far` metres ahead, and the viewer is `aside` metres from its first cell.
    """
    near, seen, last = max(0.0, far - CELL), 0, -1
    for end in range(0, ends, 2):
        low = aside + min(view[end] * near, view[end] * far) - _PAD
        high = aside + max(view[end + 1] * near, view[end + 1] * far) + _PAD
        for cell in range(max(last + 1, int(low / CELL)), min(count, int(high / CELL) + 1)):
            cells[seen], last = cell, cell
            seen += 1
    return seen


@kernel
def _shadow(ax: float, ay: float, bx: float, by: float, far: float) -> tuple[float, float]:
    """The slopes, seen from the origin, of the part of an edge that is up to `far` ahead along x."""
    if ax > bx:
        ax, ay, bx, by = bx, by, ax, ay
    if bx < _NEAREST or ax > far:
        return 0.0, 0.0
    one = ay / ax if ax >= _NEAREST else (ay + (by - ay) * (_NEAREST - ax) / (bx - ax)) / _NEAREST
    two = by / bx if bx <= far else (ay + (by - ay) * (far - ax) / (bx - ax)) / far
    return min(one, two), max(one, two)


@kernel
def _close(view: Floats, ends: int, low: float, high: float) -> int:
    """Take a range of slopes out of a view, unless the view is full. Gives its new number of ends."""
    start = 0
    while start < ends and view[start] < low:
        start += 1
    stop = start
    while stop < ends and view[stop] <= high:
        stop += 1
    # An odd number of ends before a slope means that it lies in an open range, which it now bounds.
    growth = start % 2 + stop % 2 - (stop - start)
    if ends + growth > len(view):
        return ends
    if growth > 0:
        for end in range(ends - 1, stop - 1, -1):
            view[end + growth] = view[end]
    elif growth < 0:
        for end in range(stop, ends):
            view[end + growth] = view[end]
    if start % 2:
        view[start] = low
    if stop % 2:
        view[stop + growth - 1] = high
    return ends + growth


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
