"""The floor as triangles, joined by the gates between them that the body fits through.

The triangles are the Delaunay triangulation of points along the obstacles' outlines. Neighbouring points are
closer than the body is wide, so no gate leads into an obstacle.
"""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import Delaunay

from simgen.core.kernel import Bools, Floats, Ints, kernel
from simgen.nav.free_space import FreeSpace, boundary_rings

# How far apart the points may be, in radii of the body.
_SPACING = 1.8
# How far they may stray from a ring, in metres, and as a share of its length so that a thin pole keeps its shape.
_STRAY, _STRAY_SHARE = 0.004, 0.02


class Portals(NamedTuple):
    """Row t of `neighbours` has the three triangles next to t, or -1 where the body cannot pass.

    `widths` are those gates' widths in metres, and `at_corner` says whether one ends at a corner of an obstacle.
    `areas` are the triangles' own. `clearings` has, for each point asked about, the triangle that holds the centre
    of the nearest open space, and `spans` that space's width.
    """

    neighbours: Ints
    widths: Floats
    at_corner: Bools
    areas: Floats
    clearings: Ints
    spans: Floats


def find_portals(space: FreeSpace, places: Floats) -> Portals:
    """The gates of a world, and the clearings of some `places` (N, 2) at which the body can stand."""
    points, before, after = _outline_points(space)
    mesh = Delaunay(points)
    corners = points[mesh.simplices]
    areas = _cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    # A triangle's neighbour k lies opposite its corner k.
    one, two = np.roll(mesh.simplices, -1, axis=1), np.roll(mesh.simplices, -2, axis=1)
    widths = _widths(points, before, after, one.ravel(), two.ravel()).reshape(-1, 3)
    neighbours = np.where(widths >= 2 * space.radius - 1e-9, mesh.neighbors, -1).astype(np.int64)
    juts = _cross(before - points, after - points) > 1e-9
    clearings, spans = _clearings(corners, mesh.neighbors.astype(np.int64), np.ascontiguousarray(places))
    return Portals(neighbours, widths, juts[one] | juts[two], areas, clearings, spans)


def _outline_points(space: FreeSpace) -> tuple[Floats, Floats, Floats]:
    """Points along the floor's boundary, with the one before and the one after each."""
    boundary = boundary_rings(space.floor)
    owners = np.repeat(np.arange(len(boundary)), [len(ring) for ring in boundary])
    lines = shapely.linestrings(np.concatenate(boundary), indices=owners)
    lines = shapely.simplify(lines, np.minimum(_STRAY, _STRAY_SHARE * shapely.length(lines)), preserve_topology=False)
    points, owners = shapely.get_coordinates(shapely.segmentize(lines, _SPACING * space.radius), return_index=True)
    edges = np.flatnonzero(owners[:-1] == owners[1:])
    starts, ends, sizes = points[edges], points[edges + 1], np.bincount(owners[edges])
    previous = np.arange(len(edges)) - 1
    previous[np.cumsum(sizes) - sizes] += sizes
    return starts, starts[previous], ends


def _cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])


@kernel
def _widths(points: Floats, before: Floats, after: Floats, one: Ints, two: Ints) -> Floats:
    """From each end of a gate to the outline at its other end, since a gap is seldom narrowest at two of the points."""
    widths = np.empty(len(one))
    for gate in range(len(one)):
        a, b = one[gate], two[gate]
        from_a = min(_to_edge(points, a, b, before), _to_edge(points, a, b, after))
        widths[gate] = min(from_a, _to_edge(points, b, a, before), _to_edge(points, b, a, after))
    return widths


@kernel
def _to_edge(points: Floats, point: int, start: int, ends: Floats) -> float:
    x, y = points[point, 0] - points[start, 0], points[point, 1] - points[start, 1]
    dx, dy = ends[start, 0] - points[start, 0], ends[start, 1] - points[start, 1]
    share = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-18), 0.0), 1.0)
    return float(np.sqrt((x - share * dx) ** 2 + (y - share * dy) ** 2))


@kernel
def _clearings(corners: Floats, neighbours: Ints, places: Floats) -> tuple[Ints, Floats]:
    """Find each place's triangle, then move on towards larger empty circles until a triangle holds its own centre."""
    found, spans = np.zeros(len(places), np.int64), np.empty(len(places))
    for place in range(len(places)):
        at = 0
        for _ in range(len(corners)):
            onward = _towards(corners[at], neighbours[at], places[place, 0], places[place, 1])
            if onward < 0:
                break
            at = onward
        for _ in range(len(corners)):
            ax, ay = corners[at, 0, 0], corners[at, 0, 1]
            bx, by = corners[at, 1, 0] - ax, corners[at, 1, 1] - ay
            cx, cy = corners[at, 2, 0] - ax, corners[at, 2, 1] - ay
            scale = 0.5 / (bx * cy - by * cx)
            x = scale * (cy * (bx * bx + by * by) - by * (cx * cx + cy * cy))
            y = scale * (bx * (cx * cx + cy * cy) - cx * (bx * bx + by * by))
            found[place], spans[place] = at, 2 * np.sqrt(x * x + y * y)
            at = _towards(corners[at], neighbours[at], ax + x, ay + y)
            if at < 0:
                break
    return found, spans


@kernel
def _towards(corners: Floats, neighbours: Ints, x: float, y: float) -> int:
    """The neighbour of a counter-clockwise triangle in the direction of a point, or -1 if the point lies within."""
    for side in range(3):
        start, end = (side + 1) % 3, (side + 2) % 3
        dx, dy = corners[end, 0] - corners[start, 0], corners[end, 1] - corners[start, 1]
        if neighbours[side] >= 0 and dx * (y - corners[start, 1]) - dy * (x - corners[start, 0]) < -1e-9:
            return int(neighbours[side])
    return -1
