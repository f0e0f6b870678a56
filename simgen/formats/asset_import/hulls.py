"""The convex decomposition: a few hulls that hold a whole surface, and leave its hollows open."""

import heapq
from itertools import combinations

import numpy as np
import vhacdx
from scipy.spatial import ConvexHull

from simgen.core.kernel import Floats
from simgen.formats.triangles import sample_surface, weld_vertices

MAX_HULLS, MAX_POINTS = 32, 32

_VOXELS, _CUTS, _PROBES = 200_000, 8, 20_000
# Two hulls become one if that adds less than this share of their volume, or of the whole's box.
_OF_PAIR, _OF_BOX = 0.1, 0.004
_OF_AREA = 1.2
# As shares of the longest side: how far the surface may stick out of the hulls, and the thinnest hull.
_LOOSE, _THIN = 0.006, 0.0005
_THINNEST, _SOLE = 0.002, 0.01


def decompose(corners: Floats, low: Floats, high: Floats) -> list[Floats]:
    """The points of each hull, largest first. Together they reach exactly from `low` to `high`, unless that is flat."""
    longest = float((high - low).max())
    thickness = max(_THINNEST, _THIN * longest)
    low, high = _padded(low, high, thickness)
    vertices, faces = weld_vertices(corners)
    cells = np.column_stack([np.full(len(faces), 3), faces]).ravel().astype(np.uint32)
    found = vhacdx.compute_vhacd(
        vertices, cells, MAX_HULLS, _VOXELS, maxRecursionDepth=_CUTS, maxNumVerticesPerCH=2 * MAX_POINTS, asyncACD=False
    )

    def solid(points: Floats) -> ConvexHull:
        return ConvexHull(_thickened(np.clip(points, low, high), thickness, low, high))

    hulls = [solid(points) for points in [points for points, _ in found if len(points)] or [vertices]]
    # V-HACD works on voxels, and cuts corners and thin features off.
    surface = np.concatenate([vertices, sample_surface(corners, _PROBES)[0], _extremes(vertices, low, high)])
    hulls = [solid(_fewer(solid(points))) for points in _grown(hulls, surface, _LOOSE * longest / 2)]
    hulls = _merged(hulls, float(np.prod(high - low)), _LOOSE * longest)
    clouds = [_fewer(hull) for hull in sorted(hulls, key=lambda hull: -hull.volume)]
    return [_thickened(points, thickness, low, high) for points in _squared(clouds, low, high)]


def _padded(low: Floats, high: Floats, thickness: float) -> tuple[Floats, Floats]:
    lacking = np.maximum(0, thickness - (high - low))
    return low - lacking * (0.5, 0.5, 0), high + lacking * (0.5, 0.5, 1)


def _thickened(points: Floats, thickness: float, low: Floats, high: Floats) -> Floats:
    """Points that span a volume, which physics engines need, even where the surface is a sheet or a wire."""
    centred = points - points.mean(axis=0)
    for direction in np.linalg.eigh(centred.T @ centred)[1].T:
        if np.ptp(centred @ direction) < 0.45 * thickness:
            points = np.concatenate([points - direction * thickness, points + direction * thickness])
    return np.clip(points, low, high)


def _extremes(vertices: Floats, low: Floats, high: Floats) -> Floats:
    """The outermost vertices, moved out to the box, which a simplified surface may fall short of."""
    least, most = vertices[vertices.argmin(axis=0)], vertices[vertices.argmax(axis=0)]
    np.fill_diagonal(least, low)
    np.fill_diagonal(most, high)
    return np.concatenate([least, most])


def _outside(hull: ConvexHull, points: Floats) -> Floats:
    """How far each point lies beyond the farthest plane of a hull."""
    return np.asarray((hull.equations[:, :3] @ points.T + hull.equations[:, 3:]).max(axis=0))


def _grown(hulls: list[ConvexHull], surface: Floats, loose: float) -> list[Floats]:
    """The points of the hulls, with each point of the surface that sticks out given to the nearest."""
    gaps = np.array([_outside(hull, surface) for hull in hulls])
    stray, nearest = gaps.min(axis=0) > loose, gaps.argmin(axis=0)
    return [np.concatenate([_corners(hull), surface[stray & (nearest == n)]]) for n, hull in enumerate(hulls)]


def _corners(hull: ConvexHull) -> Floats:
    return np.asarray(hull.points[hull.vertices])


def _merged(hulls: list[ConvexHull], box: float, loose: float) -> list[ConvexHull]:
    """V-HACD uses all the hulls that it is allowed, even for a plank."""
    live = dict(enumerate(hulls))
    # What each has gained by merging counts against it, so that small gains do not pile up.
    gained = [0.0] * len(hulls)
    queue: list[tuple[float, float, int, int]] = []

    def joined(a: int, b: int) -> ConvexHull:
        return ConvexHull(np.concatenate([_corners(live[a]), _corners(live[b])]))

    def offer(a: int, b: int) -> None:
        both = joined(a, b)
        gain = max(0.0, both.volume - live[a].volume - live[b].volume) + gained[a] + gained[b]
        cost = gain / max(_OF_PAIR * both.volume, _OF_BOX * box)
        # A web between two thin legs has hardly any volume, but shows in the area.
        if cost <= 1 and both.area <= _OF_AREA * (live[a].area + live[b].area):
            heapq.heappush(queue, (cost, gain, a, b))

    for a, b in combinations(live, 2):
        offer(a, b)
    while queue:
        _, gain, a, b = heapq.heappop(queue)
        if a in live and b in live:
            both = joined(a, b)
            # A curved surface needs more corners than one hull may have.
            if _outside(ConvexHull(_fewer(both)), _corners(both)).max() <= loose:
                del live[a], live[b]
                live[new := len(gained)] = both
                gained.append(gain)
                for other in list(live)[:-1]:
                    offer(other, new)
    return list(live.values())


def _fewer(hull: ConvexHull) -> Floats:
    """The corners that matter most: the outermost, and then always the one that sticks out farthest."""
    points = _corners(hull)
    if len(points) <= 8:
        return points
    kept = {*points.argmin(axis=0).tolist(), *points.argmax(axis=0).tolist()}
    # A first tetrahedron, from the farthest point off a point, a line and a plane.
    rest = points - points[min(kept)]
    for _ in range(3):
        kept.add(far := int(np.linalg.norm(rest, axis=1).argmax()))
        rest = rest - np.outer(rest @ rest[far], rest[far]) / (rest[far] @ rest[far])
    while len(kept) < MAX_POINTS:
        gaps = _outside(ConvexHull(points[sorted(kept)]), points)
        if gaps.max() < 2e-4 * np.ptp(points, axis=0).max():
            break
        kept.add(int(gaps.argmax()))
    return points[sorted(kept)]


def _squared(clouds: list[Floats], low: Floats, high: Floats) -> list[Floats]:
    """Hulls that reach the box on every side, with feet that are level enough made quite level."""
    every = np.concatenate(clouds)
    least, most = every.min(axis=0), every.max(axis=0)
    stretched = [low + (points - least) * ((high - low) / (most - least)) for points in clouds]
    for points in stretched:
        points[points[:, 2] < low[2] + min(_SOLE, _SOLE * (high - low)[2]), 2] = low[2]
    return stretched
