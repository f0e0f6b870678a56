"""The outlines of parts, in their asset's frame and in the world's."""

import math
from functools import lru_cache

import numpy as np
import shapely

from simgen.kernel import Floats
from simgen.world.assets import UPRIGHT, Asset, Part
from simgen.world.surfaces import SQUARE, circle, triangles
from simgen.world.world import SceneObject

ROUND_TOLERANCE = 0.002
"""How far, in metres, the polygon that stands for a circle may reach beyond it."""


def to_world(item: SceneObject, points: Floats) -> Floats:
    """Points (..., 2) or (..., 3) in an object's frame, moved to the world's."""
    cos, sin = math.cos(math.radians(item.yaw)), math.sin(math.radians(item.yaw))
    moved = np.array(points, dtype=np.float64)
    moved[..., 0] = cos * points[..., 0] - sin * points[..., 1]
    moved[..., 1] = sin * points[..., 0] + cos * points[..., 1]
    return moved + item.position[: points.shape[-1]]


def outline(part: Part, low: float = -math.inf, high: float = math.inf) -> Floats | None:
    """The convex outline, seen from above, of what a part has between two heights. None if nothing."""
    low, high = max(low, part.bottom), min(high, part.top)
    if high - low < 1e-6:
        return None
    if part.turn != UPRIGHT or part.shape == "hull":
        return _slab(part, low, high)
    (x, y, z), (depth, width, height) = part.centre, part.size
    remaining = (part.top - low) / height
    if part.shape in ("box", "wedge"):
        kept = depth * remaining if part.shape == "wedge" else depth
        return np.asarray(SQUARE * (kept, width) + (x - (depth - kept) / 2, y))
    radius = depth / 2
    if part.shape == "cone":
        radius *= remaining
    elif part.shape == "sphere":
        radius *= math.sqrt(max(1e-6, 1 - (2 * (min(max(z, low), high) - z) / height) ** 2))
    sides = 4 * max(2, math.ceil(math.pi / math.acos(radius / (radius + ROUND_TOLERANCE)) / 4))
    return circle(sides) * (radius / math.cos(math.pi / sides)) + (x, y)


def _slab(part: Part, low: float, high: float) -> Floats | None:
    """The hull of the corners that lie between two heights, and of the points at which edges cross those."""
    faces = triangles(part)
    starts, ends = faces.reshape(-1, 3), np.roll(faces, -1, axis=1).reshape(-1, 3)
    points = [starts[(starts[:, 2] >= low - 1e-9) & (starts[:, 2] <= high + 1e-9)]]
    for level in (low, high):
        crossing = (starts[:, 2] < level) & (ends[:, 2] > level)
        a, b = starts[crossing], ends[crossing]
        points.append(a + (b - a) * ((level - a[:, 2]) / (b[:, 2] - a[:, 2]))[:, None])
    hull = shapely.simplify(shapely.convex_hull(shapely.multipoints(np.concatenate(points)[:, :2])), 1e-6)
    if hull.area < 1e-9:
        return None
    return np.asarray(shapely.get_coordinates(shapely.orient_polygons(hull))[:-1])


@lru_cache(maxsize=4096)
def _silhouette(asset: Asset, low: float, high: float) -> tuple[Floats, ...]:
    rings = [ring for part in asset.parts if (ring := outline(part, low, high)) is not None]
    if len(rings) < 2:
        return tuple(rings)
    polygons = np.array([shapely.polygons(ring) for ring in rings])
    kept: list[int] = []
    for index in np.argsort(-shapely.area(polygons), kind="stable"):
        if not shapely.covers(polygons[kept], polygons[index]).any():
            kept.append(int(index))
    return tuple(rings[index] for index in kept)


def silhouette(item: SceneObject, low: float = -math.inf, high: float = math.inf) -> list[Floats]:
    """Convex outlines whose union is what an object has between two heights above the ground."""
    z = item.position[2]
    return [to_world(item, ring) for ring in _silhouette(item.asset, low - z, high - z)]


def rectangle(item: SceneObject) -> Floats:
    """The corners of the rectangle, turned with the object, that holds all of it."""
    return to_world(item, SQUARE * item.asset.size[:2])
