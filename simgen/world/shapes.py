"""The outlines of parts, in their asset's frame and in the world's."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, compress, pairwise, starmap

import numpy as np

from simgen.kernel import Floats
from simgen.world.assets import UPRIGHT, Asset, Part
from simgen.world.convex import _find_uncovered, slice_outline
from simgen.world.surfaces import SQUARE, circle, part_triangles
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


def part_outline(part: Part, low: float = -math.inf, high: float = math.inf) -> Floats | None:
    """The convex outline, seen from above, of what a part has between two heights. None if nothing."""
    low, high = max(low, part.bottom), min(high, part.top)
    if high - low < 1e-6:
        return None
    if part.turn != UPRIGHT or part.shape == "hull":
        ring = slice_outline(np.ascontiguousarray(part_triangles(part)), float(low), float(high))
        return ring if len(ring) else None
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
    return _round_unit_circle(sides) * radius + (x, y)


@lru_cache
def _round_unit_circle(sides: int) -> Floats:
    return circle(sides) / math.cos(math.pi / sides)


@lru_cache(maxsize=512)
def _silhouette(asset: Asset, low: float, high: float) -> tuple[Floats, list[slice]]:
    """The outlines that no other covers, end to end, and where each is."""
    rings = [ring for part in asset.parts if (ring := part_outline(part, low, high)) is not None]
    if len(rings) > 1:
        rings = list(compress(rings, _find_uncovered(np.concatenate(rings), np.array(_ends(rings), dtype=np.int64))))
    return np.concatenate([np.empty((0, 2)), *rings]), list(starmap(slice, pairwise(_ends(rings))))


def _ends(rings: list[Floats]) -> list[int]:
    return list(accumulate(map(len, rings), initial=0))


def silhouette(item: SceneObject, low: float = -math.inf, high: float = math.inf) -> list[Floats]:
    """Convex outlines whose union is what an object has between two heights above the ground."""
    z = item.position[2]
    points, rings = _silhouette(item.asset, low - z, high - z)
    moved = to_world(item, points) if rings else points
    return [moved[ring] for ring in rings]


def bounding_rectangle(item: SceneObject) -> Floats:
    """The corners of the rectangle, turned with the object, that holds all of it."""
    return to_world(item, SQUARE * item.asset.size[:2])


def bounding_rectangles(objects: Sequence[SceneObject]) -> Floats:
    """The same for many objects at once: (N, 4 corners, xy)."""
    poses = np.array([(*item.position[:2], item.yaw, *item.asset.size[:2]) for item in objects]).reshape(-1, 5)
    along, across = np.moveaxis(SQUARE * poses[:, None, 3:], 2, 0)
    cos, sin = np.cos(np.radians(poses[:, 2:3])), np.sin(np.radians(poses[:, 2:3]))
    return np.asarray(np.stack([cos * along - sin * across, sin * along + cos * across], axis=2) + poses[:, None, :2])
