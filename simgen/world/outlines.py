"""Kernels for convex outlines. An outline is (N, 2), counter-clockwise, and does not repeat its first point.

The outlines of parts, in their asset's frame and in the world's.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, compress, pairwise, starmap

import numpy as np

from simgen.core.kernel import Bools, Floats, Ints, kernel
from simgen.world.assets import UPRIGHT, Asset, Part
from simgen.world.surfaces import SQUARE, circle, part_triangles
from simgen.world.world import SceneObject

# Metres. A corner that stands out by less than the first is no corner, and the second allows for rounding.
_FLAT, _NOISE = 1e-6, 1e-9


@kernel
def slice_outline(faces: Floats, low: float, high: float) -> Floats:
    """The outline from above of what a convex solid's triangles (N, 3, xyz) have between two heights. May be empty."""
    points, count = np.empty((9 * len(faces), 2)), 0
    for face in range(len(faces)):
        for corner in range(3):
            ax, ay, az = faces[face, corner]
            bx, by, bz = faces[face, (corner + 1) % 3]
            if low - _NOISE <= az <= high + _NOISE:
                points[count, 0], points[count, 1] = ax, ay
                count += 1
            for level in (low, high):
                if az < level < bz:
                    share = (level - az) / (bz - az)
                    points[count, 0], points[count, 1] = ax + (bx - ax) * share, ay + (by - ay) * share
                    count += 1
    ring = _hull(points[:count])
    return ring if len(ring) > 2 else ring[:0]


@kernel
def _hull(points: Floats) -> Floats:
    """Andrew's monotone chain. It has no tolerance, which would let it lose its way among points that nearly meet."""
    order = np.argsort(points[:, 1].copy(), kind="mergesort")
    order = order[np.argsort(points[:, 0][order], kind="mergesort")]
    ring, count, kept = np.empty((2 * len(points), 2)), 0, 1
    for step in range(2 * len(points) - 1):
        if step == len(points):
            kept = count
        point = order[step if step < len(points) else 2 * len(points) - 2 - step]
        x, y = points[point, 0], points[point, 1]
        while count > kept:
            ax, ay = ring[count - 2, 0], ring[count - 2, 1]
            if (ring[count - 1, 0] - ax) * (y - ay) > (ring[count - 1, 1] - ay) * (x - ax):
                break
            count -= 1
        ring[count, 0], ring[count, 1] = x, y
        count += 1
    return _corners(ring, max(0, count - 1))


@kernel
def _corners(ring: Floats, count: int) -> Floats:
    """The first `count` points of an outline, less those that barely stand out from their neighbours' chord."""
    at = 0
    while at < count and count > 2:
        before, after = (at + count - 1) % count, (at + 1) % count
        dx, dy = ring[after, 0] - ring[before, 0], ring[after, 1] - ring[before, 1]
        px, py = ring[at, 0] - ring[before, 0], ring[at, 1] - ring[before, 1]
        along = min(max((px * dx + py * dy) / max(dx * dx + dy * dy, _NOISE**2), 0.0), 1.0)
        if (px - along * dx) ** 2 + (py - along * dy) ** 2 > _FLAT**2:
            at += 1
            continue
        count -= 1
        for later in range(at, count):
            ring[later, 0], ring[later, 1] = ring[later + 1, 0], ring[later + 1, 1]
    return ring[:count].copy()


@kernel
def _find_uncovered(points: Floats, ends: Ints) -> Bools:
    """Which of some outlines lie within no other. Of equal ones, the last is kept.

    Outline i is `points[ends[i]:ends[i + 1]]`.
    """
    kept = np.ones(len(ends) - 1, np.bool_)
    for inner in range(len(kept)):
        for outer in range(len(kept)):
            if outer != inner and kept[outer] and _covers(points, ends, outer, inner):
                kept[inner] = False
                break
    return kept


@kernel
def _covers(points: Floats, ends: Ints, outer: int, inner: int) -> bool:
    previous = ends[outer + 1] - 1
    for corner in range(ends[outer], ends[outer + 1]):
        x, y = points[previous, 0], points[previous, 1]
        dx, dy = points[corner, 0] - x, points[corner, 1] - y
        for point in range(ends[inner], ends[inner + 1]):
            if dx * (points[point, 1] - y) - dy * (points[point, 0] - x) < -_NOISE * (abs(dx) + abs(dy)):
                return False
        previous = corner
    return True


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
