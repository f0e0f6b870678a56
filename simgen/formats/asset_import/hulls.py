"""Convex decomposition: a few hulls that enclose a mesh and leave its concavities open. Lengths are in metres.

Physics, the checks, the planner and the lidar see these hulls. V-HACD finds them, and they are then grown to enclose
the surface and merged where that adds little volume. The space under a table stays open, but a mesh of many separate
objects gets a coarse solid. A sheet is given a thickness of 2 mm or more.
"""

import heapq
from itertools import combinations

import numpy as np
import vhacdx
from scipy.spatial import ConvexHull

from simgen.core.kernel import Floats
from simgen.formats.triangles import sample_surface, weld_vertices

MAX_HULLS = 32
MAX_HULL_VERTICES = 32

_VOXELS = 200_000
_RECURSION_DEPTH = 8
_SURFACE_SAMPLES = 20_000
# Two hulls are merged if that adds less than a fraction of their volume, or of the whole mesh's box.
_MERGE_PAIR_FRACTION = 0.1
_MERGE_BOX_FRACTION = 0.004
_MERGE_AREA_RATIO = 1.2
# As fractions of the longest side: how far the surface may stick out of the hulls, and the thinnest hull.
_TOLERANCE_FRACTION = 0.006
_THICKNESS_FRACTION = 0.0005
_MIN_THICKNESS = 0.002
_FOOT_HEIGHT = 0.01
"""Vertices this close to the ground are moved onto it."""


def decompose(corners: Floats, low: Floats, high: Floats) -> list[Floats]:
    """Return the vertices of each hull, largest first. Together they span `low` to `high`, unless that is flat."""
    length = float((high - low).max())
    thickness = max(_MIN_THICKNESS, _THICKNESS_FRACTION * length)
    tolerance = _TOLERANCE_FRACTION * length
    padding = np.maximum(0, thickness - (high - low))
    low = low - padding * (0.5, 0.5, 0)
    high = high + padding * (0.5, 0.5, 1)

    def solid_hull(points: Floats) -> ConvexHull:
        return ConvexHull(_thicken(np.clip(points, low, high), thickness, low, high))

    vertices, faces = weld_vertices(corners)
    hulls = [solid_hull(points) for points in _run_vhacd(vertices, faces)]
    # V-HACD works on voxels, and cuts off corners and thin features.
    samples = sample_surface(corners, _SURFACE_SAMPLES)[0]
    surface = np.concatenate([vertices, samples, _extreme_vertices(vertices, low, high)])
    hulls = [solid_hull(_reduce_vertices(solid_hull(points))) for points in _grow(hulls, surface, tolerance / 2)]
    hulls = _merge(hulls, float(np.prod(high - low)), tolerance)
    clouds = [_reduce_vertices(hull) for hull in sorted(hulls, key=lambda hull: -hull.volume)]
    return [_thicken(points, thickness, low, high) for points in _fit_to_box(clouds, low, high)]


def _run_vhacd(vertices: Floats, faces: np.ndarray) -> list[Floats]:
    cells = np.column_stack([np.full(len(faces), 3), faces]).ravel().astype(np.uint32)
    hulls = vhacdx.compute_vhacd(
        vertices,
        cells,
        MAX_HULLS,
        _VOXELS,
        maxRecursionDepth=_RECURSION_DEPTH,
        maxNumVerticesPerCH=2 * MAX_HULL_VERTICES,
        asyncACD=False,
    )
    return [points for points, _ in hulls if len(points)] or [vertices]


def _thicken(points: Floats, thickness: float, low: Floats, high: Floats) -> Floats:
    """Extrude a flat or thin set of points along its thin principal axes, since physics engines need a volume."""
    centred = points - points.mean(axis=0)
    for direction in np.linalg.eigh(centred.T @ centred)[1].T:
        if np.ptp(centred @ direction) < 0.45 * thickness:
            points = np.concatenate([points - direction * thickness, points + direction * thickness])
    return np.clip(points, low, high)


def _extreme_vertices(vertices: Floats, low: Floats, high: Floats) -> Floats:
    """Return the outermost vertex on each side, moved onto the bounding box: a simplified mesh may not reach it."""
    lowest = vertices[vertices.argmin(axis=0)]
    highest = vertices[vertices.argmax(axis=0)]
    np.fill_diagonal(lowest, low)
    np.fill_diagonal(highest, high)
    return np.concatenate([lowest, highest])


def _distance_outside(hull: ConvexHull, points: Floats) -> Floats:
    """Return how far each point lies beyond the farthest plane of a hull. It is negative inside."""
    return np.asarray((hull.equations[:, :3] @ points.T + hull.equations[:, 3:]).max(axis=0))


def _vertices(hull: ConvexHull) -> Floats:
    return np.asarray(hull.points[hull.vertices])


def _grow(hulls: list[ConvexHull], surface: Floats, tolerance: float) -> list[Floats]:
    """Return the vertices of each hull. A surface point that is outside all the hulls is added to the nearest."""
    distances = np.array([_distance_outside(hull, surface) for hull in hulls])
    is_outside = distances.min(axis=0) > tolerance
    nearest = distances.argmin(axis=0)
    return [np.concatenate([_vertices(hull), surface[is_outside & (nearest == n)]]) for n, hull in enumerate(hulls)]


def _merge(hulls: list[ConvexHull], box_volume: float, tolerance: float) -> list[ConvexHull]:
    """Greedily merge the pairs that add the least volume. V-HACD uses its whole hull budget, even for a plank."""
    remaining = dict(enumerate(hulls))
    # The volume that each hull has gained in earlier merges. It adds to the cost, so that small gains do not pile up.
    gains = [0.0] * len(hulls)
    queue: list[tuple[float, float, int, int]] = []

    def union(a: int, b: int) -> ConvexHull:
        return ConvexHull(np.concatenate([_vertices(remaining[a]), _vertices(remaining[b])]))

    def consider(a: int, b: int) -> None:
        merged = union(a, b)
        gain = max(0.0, merged.volume - remaining[a].volume - remaining[b].volume) + gains[a] + gains[b]
        cost = gain / max(_MERGE_PAIR_FRACTION * merged.volume, _MERGE_BOX_FRACTION * box_volume)
        # A web between two thin legs has hardly any volume, but shows in the area.
        if cost <= 1 and merged.area <= _MERGE_AREA_RATIO * (remaining[a].area + remaining[b].area):
            heapq.heappush(queue, (cost, gain, a, b))

    for a, b in combinations(remaining, 2):
        consider(a, b)
    while queue:
        _, gain, a, b = heapq.heappop(queue)
        if a not in remaining or b not in remaining:
            continue
        merged = union(a, b)
        # A curved surface needs more vertices than one hull may have.
        if _distance_outside(ConvexHull(_reduce_vertices(merged)), _vertices(merged)).max() > tolerance:
            continue
        del remaining[a], remaining[b]
        others = list(remaining)
        index = len(gains)
        remaining[index] = merged
        gains.append(gain)
        for other in others:
            consider(other, index)
    return list(remaining.values())


def _reduce_vertices(hull: ConvexHull) -> Floats:
    """Return at most `MAX_HULL_VERTICES` vertices: the extremes on each axis, then greedily the farthest outside."""
    points = _vertices(hull)
    if len(points) <= 8:
        return points
    kept = {*points.argmin(axis=0).tolist(), *points.argmax(axis=0).tolist()}
    # The initial tetrahedron: add the vertex farthest from a point, then from a line, then from a plane.
    residuals = points - points[min(kept)]
    for _ in range(3):
        farthest = int(np.linalg.norm(residuals, axis=1).argmax())
        kept.add(farthest)
        direction = residuals[farthest]
        residuals = residuals - np.outer(residuals @ direction, direction) / (direction @ direction)
    while len(kept) < MAX_HULL_VERTICES:
        distances = _distance_outside(ConvexHull(points[sorted(kept)]), points)
        if distances.max() < 2e-4 * np.ptp(points, axis=0).max():
            break
        kept.add(int(distances.argmax()))
    return points[sorted(kept)]


def _fit_to_box(clouds: list[Floats], low: Floats, high: Floats) -> list[Floats]:
    """Stretch the hulls to reach the box on every side, and flatten their feet onto its bottom."""
    points = np.concatenate(clouds)
    old_low, old_high = points.min(axis=0), points.max(axis=0)
    stretched = [low + (cloud - old_low) * ((high - low) / (old_high - old_low)) for cloud in clouds]
    foot_top = low[2] + min(_FOOT_HEIGHT, _FOOT_HEIGHT * (high - low)[2])
    for cloud in stretched:
        cloud[cloud[:, 2] < foot_top, 2] = low[2]
    return stretched
