"""The floor as a mesh of triangles, joined by the portals between them that the body fits through.

The mesh is the Delaunay triangulation of points along the obstacles' outlines. Neighbouring points are
closer than the body is wide, so no portal leads into an obstacle.
"""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import Delaunay

from simgen.core.kernel import Bools, Floats, Ints, kernel
from simgen.nav.free_space import FreeSpace, boundary_rings

# How far apart the points may be, in radii of the body.
_SPACING = 1.8
# How far they may deviate from a ring: in metres, and as a fraction of its length so that a thin pole keeps its shape.
_MAX_DEVIATION = 0.004
_MAX_RELATIVE_DEVIATION = 0.02


class Portals(NamedTuple):
    """A triangle mesh of the floor, and where some query points lie in it.

    Attributes:
        neighbours: For each triangle, the three next to it, with -1 where the body cannot pass.
        widths: The widths of those three portals, in metres.
        at_corner: Whether each of those portals ends at a corner of an obstacle.
        areas: Each triangle's area.
        clearings: For each query point, the triangle that holds the centre of the nearest open space.
        clearing_widths: The diameter of each of those spaces.
    """

    neighbours: Ints
    widths: Floats
    at_corner: Bools
    areas: Floats
    clearings: Ints
    clearing_widths: Floats


def find_portals(space: FreeSpace, queries: Floats) -> Portals:
    """Return the portals of a world, with the clearings of some points (N, 2) at which the body can stand."""
    points, before, after = _outline_points(space)
    mesh = Delaunay(points)
    corners = points[mesh.simplices]
    # A triangle's neighbour k lies opposite its corner k.
    starts = np.roll(mesh.simplices, -1, axis=1)
    ends = np.roll(mesh.simplices, -2, axis=1)
    widths = _portal_widths(points, before, after, starts.ravel(), ends.ravel()).reshape(-1, 3)
    is_corner = _cross(before - points, after - points) > 1e-9
    clearings, clearing_widths = _clearings(corners, mesh.neighbors.astype(np.int64), np.ascontiguousarray(queries))
    return Portals(
        neighbours=np.where(widths >= 2 * space.radius - 1e-9, mesh.neighbors, -1).astype(np.int64),
        widths=widths,
        at_corner=is_corner[starts] | is_corner[ends],
        areas=_cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2,
        clearings=clearings,
        clearing_widths=clearing_widths,
    )


def _outline_points(space: FreeSpace) -> tuple[Floats, Floats, Floats]:
    """Return points along the floor's boundary, the point before each, and the point after each."""
    rings = boundary_rings(space.floor)
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    lines = shapely.linestrings(np.concatenate(rings), indices=owners)
    tolerances = np.minimum(_MAX_DEVIATION, _MAX_RELATIVE_DEVIATION * shapely.length(lines))
    lines = shapely.simplify(lines, tolerances, preserve_topology=False)
    points, owners = shapely.get_coordinates(shapely.segmentize(lines, _SPACING * space.radius), return_index=True)
    edges = np.flatnonzero(owners[:-1] == owners[1:])
    starts, ends = points[edges], points[edges + 1]
    ring_sizes = np.bincount(owners[edges])
    previous = np.arange(len(edges)) - 1
    previous[np.cumsum(ring_sizes) - ring_sizes] += ring_sizes
    return starts, starts[previous], ends


def _cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])


@kernel
def _portal_widths(points: Floats, before: Floats, after: Floats, starts: Ints, ends: Ints) -> Floats:
    """Measure from each end of a portal to the outline at its other end: a gap is seldom narrowest at two points."""
    widths = np.empty(len(starts))
    for portal in range(len(starts)):
        a, b = starts[portal], ends[portal]
        from_a = min(_to_edge(points, a, b, before), _to_edge(points, a, b, after))
        widths[portal] = min(from_a, _to_edge(points, b, a, before), _to_edge(points, b, a, after))
    return widths


@kernel
def _to_edge(points: Floats, point: int, start: int, ends: Floats) -> float:
    """Return the distance from `points[point]` to the edge from `points[start]` to `ends[start]`."""
    x, y = points[point, 0] - points[start, 0], points[point, 1] - points[start, 1]
    dx, dy = ends[start, 0] - points[start, 0], ends[start, 1] - points[start, 1]
    share = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-18), 0.0), 1.0)
    return float(np.sqrt((x - share * dx) ** 2 + (y - share * dy) ** 2))


@kernel
def _clearings(corners: Floats, neighbours: Ints, queries: Floats) -> tuple[Ints, Floats]:
    """Find each point's triangle, then walk towards larger empty circles until a triangle holds its circumcentre."""
    clearings = np.zeros(len(queries), np.int64)
    widths = np.empty(len(queries))
    for query in range(len(queries)):
        triangle = 0
        for _ in range(len(corners)):
            onward = _neighbour_towards(corners[triangle], neighbours[triangle], queries[query, 0], queries[query, 1])
            if onward < 0:
                break
            triangle = onward
        for _ in range(len(corners)):
            ax, ay = corners[triangle, 0, 0], corners[triangle, 0, 1]
            bx, by = corners[triangle, 1, 0] - ax, corners[triangle, 1, 1] - ay
            cx, cy = corners[triangle, 2, 0] - ax, corners[triangle, 2, 1] - ay
            scale = 0.5 / (bx * cy - by * cx)
            x = scale * (cy * (bx * bx + by * by) - by * (cx * cx + cy * cy))
            y = scale * (bx * (cx * cx + cy * cy) - cx * (bx * bx + by * by))
            clearings[query] = triangle
            widths[query] = 2 * np.sqrt(x * x + y * y)
            triangle = _neighbour_towards(corners[triangle], neighbours[triangle], ax + x, ay + y)
            if triangle < 0:
                break
    return clearings, widths


@kernel
def _neighbour_towards(corners: Floats, neighbours: Ints, x: float, y: float) -> int:
    """Return the neighbour of a counter-clockwise triangle in the direction of a point, or -1 if it lies within."""
    for side in range(3):
        start, end = (side + 1) % 3, (side + 2) % 3
        dx, dy = corners[end, 0] - corners[start, 0], corners[end, 1] - corners[start, 1]
        if neighbours[side] >= 0 and dx * (y - corners[start, 1]) - dy * (x - corners[start, 0]) < -1e-9:
            return int(neighbours[side])
    return -1
