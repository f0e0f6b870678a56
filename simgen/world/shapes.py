"""The outlines and surfaces of parts, in their asset's frame and in the world's."""

import math
from functools import lru_cache

import numpy as np
import shapely

from simgen.kernel import Floats
from simgen.world.assets import Asset, Part, Shape
from simgen.world.world import SceneObject

ROUND_TOLERANCE = 0.002
"""How far, in metres, the polygon that stands for a circle may reach beyond it."""

_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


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
    (x, y, z), (depth, width, height) = part.centre, part.size
    remaining = (part.top - low) / height
    if part.shape in ("box", "wedge"):
        kept = depth * remaining if part.shape == "wedge" else depth
        return np.asarray(_SQUARE * (kept, width) + (x - (depth - kept) / 2, y))
    radius = depth / 2
    if part.shape == "cone":
        radius *= remaining
    elif part.shape == "sphere":
        radius *= math.sqrt(max(1e-6, 1 - (2 * (min(max(z, low), high) - z) / height) ** 2))
    sides = 4 * max(2, math.ceil(math.pi / math.acos(radius / (radius + ROUND_TOLERANCE)) / 4))
    return _circle(sides) * (radius / math.cos(math.pi / sides)) + (x, y)


def _circle(sides: int) -> Floats:
    angles = (np.arange(sides) + 0.5) * (2 * math.pi / sides)
    return np.column_stack([np.cos(angles), np.sin(angles)])


@lru_cache(maxsize=1024)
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
    return to_world(item, _SQUARE * item.asset.size[:2])


def triangles(part: Part) -> Floats:
    """A part's surface as (N, 3 corners, xyz), wound counter-clockwise seen from outside."""
    return _unit_triangles(part.shape) * part.size + part.centre


@lru_cache
def _unit_triangles(shape: Shape) -> Floats:
    ring = _SQUARE if shape in ("box", "wedge") else _circle(16) / 2
    if shape == "sphere":
        profile = [(math.sin(angle), -math.cos(angle) / 2) for angle in np.linspace(0, math.pi, 9)]
    else:
        profile = [(0.0, -0.5), (1.0, -0.5), (0.0 if shape == "cone" else 1.0, 0.5), (0.0, 0.5)]
    rings = np.array([np.column_stack([ring * scale, np.full(len(ring), z)]) for scale, z in profile])
    if shape == "wedge":
        rings[2:, :, 2] = -rings[2:, :, 0]
    a, d = rings[:-1], rings[1:]
    b, c = np.roll(a, -1, axis=1), np.roll(d, -1, axis=1)
    faces = np.concatenate([np.stack([a, b, c], axis=2), np.stack([a, c, d], axis=2)]).reshape(-1, 3, 3)
    areas = np.linalg.norm(np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]), axis=1)
    return np.asarray(faces[areas > 1e-9], dtype=np.float64)
