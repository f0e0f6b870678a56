"""The reduced visibility graph, which holds every shortest path: the corners of free space and their common tangents.

To find the tangents, each corner looks out through the edge grid one line of cells at a time, and stops when edges have
closed off its view. So the work grows with what corners can see, and not with the square of their number.

A corner looks along x, with slopes of y from -1 to 1, and then along y. That is half of all directions, and finds
each pair from one of its ends. A *view* holds the ranges of slopes that are not yet occluded, as their sorted
endpoints.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Floats, Ints, kernel
from simgen.nav.edges import CELL, EdgeGrid, build_edge_grid, group_by_key, in_sight
from simgen.world.world import Bounds

# A path bends this many metres outside its corner, so that no line of sight ever grazes an edge.
_STAND_OFF = 1e-6
# Views only choose which corners get the exact tests, so they err on the wide side.
_SLOPE_PAD = 1e-4
_PAD = 1e-4
_EPSILON = 1e-9
_VIEW_SIZE = 2048


class VisibilityGraph(NamedTuple):
    """A graph whose nodes are the corners that jut into free space, and whose links are their common tangents.

    Attributes:
        boundary: The edges of the space in which the body's centre moves.
        corners: A row for each node: the corner's x and y, then unit vectors along its two edges.
        nodes: The point just outside each corner.
        cell_offsets: Cell c of the boundary's grid holds the nodes from `cell_offsets[c]` to `cell_offsets[c + 1]`.
        link_offsets: Node n is linked to `links[link_offsets[n]:link_offsets[n + 1]]`.
        links: Node indices, grouped by the node that they are linked to.
    """

    boundary: EdgeGrid
    corners: Floats
    nodes: Floats
    cell_offsets: Ints
    link_offsets: Ints
    links: NDArray[np.int32]


def build_visibility_graph(rings: list[Floats], bounds: Bounds) -> VisibilityGraph:
    """Return the graph of the free space that lies to the left of `rings`."""
    boundary = build_edge_grid(rings, bounds)
    corners = _reflex_corners(boundary.segments, np.array([len(ring) - 1 for ring in rings], dtype=np.int64))
    along = corners[:, 4:6] - corners[:, 2:4]
    outward = np.column_stack([-along[:, 1], along[:, 0]]) / np.linalg.norm(along, axis=1, keepdims=True)
    nodes = corners[:, :2] + _STAND_OFF * outward

    column, row = ((nodes - (boundary.x0, boundary.y0)) / CELL).astype(np.int64).T
    cell_offsets, by_cell = group_by_key(row * boundary.columns + column, boundary.rows * boundary.columns)
    corners = corners[by_cell]
    nodes = nodes[by_cell]

    pairs = _tangent_pairs(boundary, corners, nodes, cell_offsets)
    link_offsets, by_node = group_by_key(pairs.ravel(), len(nodes))
    links = pairs[:, ::-1].ravel()[by_node].astype(np.int32)
    return VisibilityGraph(boundary, corners, nodes, cell_offsets, link_offsets, links)


@kernel
def euclidean(ax: float, ay: float, bx: float, by: float) -> float:
    """Return the straight-line distance. `math.hypot` guards against overflow, at several times the cost."""
    return math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)


@kernel
def is_tangent(corners: Floats, node: int, x: float, y: float) -> bool:
    """Return whether the line from a point through a corner leaves both of the corner's edges on one side."""
    dx, dy = corners[node, 0] - x, corners[node, 1] - y
    back = dx * corners[node, 3] - dy * corners[node, 2]
    ahead = dx * corners[node, 5] - dy * corners[node, 4]
    return bool(back * ahead >= -1e-8)


def _reflex_corners(segments: Floats, ring_sizes: Ints) -> Floats:
    """Return the rows of `VisibilityGraph.corners`: the vertices at which a ring turns right."""
    ahead = segments[:, 2:] - segments[:, :2]
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    previous = np.arange(len(segments)) - 1
    previous[np.cumsum(ring_sizes) - ring_sizes] += ring_sizes
    back = -ahead[previous]
    turns_right = back[:, 0] * ahead[:, 1] - back[:, 1] * ahead[:, 0] > 1e-12
    return np.asarray(np.hstack([segments[:, :2], back, ahead])[turns_right], dtype=np.float64)


@kernel
def _tangent_pairs(boundary: EdgeGrid, corners: Floats, nodes: Floats, cell_offsets: Ints) -> Ints:
    """Return a row for each pair of nodes that see each other along a common tangent."""
    pairs = [0 for _ in range(0)]
    view = np.empty(_VIEW_SIZE)
    cells = np.empty(max(boundary.columns, boundary.rows), np.int64)
    segments = boundary.segments
    edge_offsets = boundary.offsets
    edge_ids = boundary.edge_ids
    origin = (boundary.x0, boundary.y0)
    counts = (boundary.columns, boundary.rows)
    strides = (1, boundary.columns)
    for a in range(len(nodes)):
        for axis in range(2):
            other_axis = 1 - axis
            along, aside = nodes[a, axis], nodes[a, other_axis]
            num_ends = _open_view(corners[a], axis, view)
            line = int((along - origin[axis]) / CELL)
            while num_ends and line < counts[axis]:
                far = origin[axis] + (line + 1) * CELL - along
                num_cells = _cells_in_view(view, num_ends, far, aside - origin[other_axis], counts[other_axis], cells)
                for index in range(num_cells):
                    cell = line * strides[axis] + cells[index] * strides[other_axis]
                    for b in range(cell_offsets[cell], cell_offsets[cell + 1]):
                        ahead, across = nodes[b, axis] - along, abs(nodes[b, other_axis] - aside)
                        if (
                            (across < ahead or (axis == 0 and across == ahead > 0))
                            and is_tangent(corners, a, corners[b, 0], corners[b, 1])
                            and is_tangent(corners, b, corners[a, 0], corners[a, 1])
                            and in_sight(boundary, nodes[a, 0], nodes[a, 1], nodes[b, 0], nodes[b, 1])
                        ):
                            pairs.append(a)
                            pairs.append(b)
                    for entry in range(edge_offsets[cell], edge_offsets[cell + 1]):
                        edge = edge_ids[entry]
                        low, high = _hidden_slopes(
                            segments[edge, axis] - along,
                            segments[edge, other_axis] - aside,
                            segments[edge, 2 + axis] - along,
                            segments[edge, 2 + other_axis] - aside,
                            far,
                        )
                        if num_ends and low < high and low < view[num_ends - 1] and high > view[0]:
                            num_ends = _close_slopes(view, num_ends, low, high)
                line += 1
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)


@kernel
def _open_view(corner: Floats, axis: int, view: Floats) -> int:
    """Fill `view` with the slopes that are tangent to a corner, and return its number of endpoints."""
    view[0] = -1 - _SLOPE_PAD
    view[1] = 1 + _SLOPE_PAD
    back, ahead = corner[2 + axis], corner[4 + axis]
    back_slope = corner[3 - axis] / math.copysign(max(abs(back), _EPSILON), back)
    ahead_slope = corner[5 - axis] / math.copysign(max(abs(ahead), _EPSILON), ahead)
    low, high = min(back_slope, ahead_slope), max(back_slope, ahead_slope)
    if math.copysign(1.0, back) != math.copysign(1.0, ahead):
        num_ends = _close_slopes(view, 2, -math.inf, low - _SLOPE_PAD)
        return _close_slopes(view, num_ends, high + _SLOPE_PAD, math.inf)
    if high - low > 2 * _SLOPE_PAD:
        return _close_slopes(view, 2, low + _SLOPE_PAD, high - _SLOPE_PAD)
    return 2


@kernel
def _cells_in_view(view: Floats, num_ends: int, far: float, aside: float, count: int, cells: Ints) -> int:
    """Fill `cells` with the positions along a line of `count` cells that a view covers, and return their number.

    The line's far side is `far` metres ahead, and the viewer is `aside` metres from its first cell.
    """
    near = max(0.0, far - CELL)
    num_cells = 0
    last = -1
    for end in range(0, num_ends, 2):
        low = aside + min(view[end] * near, view[end] * far) - _PAD
        high = aside + max(view[end + 1] * near, view[end + 1] * far) + _PAD
        for cell in range(max(last + 1, int(low / CELL)), min(count, int(high / CELL) + 1)):
            cells[num_cells] = cell
            last = cell
            num_cells += 1
    return num_cells


@kernel
def _hidden_slopes(ax: float, ay: float, bx: float, by: float, far: float) -> tuple[float, float]:
    """Return the range of slopes, seen from the origin, of the part of an edge that is up to `far` ahead along x."""
    if ax > bx:
        ax, bx = bx, ax
        ay, by = by, ay
    if bx < _EPSILON or ax > far:
        return 0.0, 0.0
    near_slope = ay / ax if ax >= _EPSILON else (ay + (by - ay) * (_EPSILON - ax) / (bx - ax)) / _EPSILON
    far_slope = by / bx if bx <= far else (ay + (by - ay) * (far - ax) / (bx - ax)) / far
    return min(near_slope, far_slope), max(near_slope, far_slope)


@kernel
def _close_slopes(view: Floats, num_ends: int, low: float, high: float) -> int:
    """Take a range of slopes out of a view, unless the view is full. Return its new number of endpoints."""
    start = 0
    while start < num_ends and view[start] < low:
        start += 1
    stop = start
    while stop < num_ends and view[stop] <= high:
        stop += 1
    # An odd number of endpoints before a slope means that it lies in an open range, which it now bounds.
    growth = start % 2 + stop % 2 - (stop - start)
    if num_ends + growth > len(view):
        return num_ends
    if growth > 0:
        for end in range(num_ends - 1, stop - 1, -1):
            view[end + growth] = view[end]
    elif growth < 0:
        for end in range(stop, num_ends):
            view[end + growth] = view[end]
    if start % 2:
        view[start] = low
    if stop % 2:
        view[stop + growth - 1] = high
    return num_ends + growth
