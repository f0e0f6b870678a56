"""The outlines of parts and objects, seen from above.

A convex outline is an array (N, 2) that runs counter-clockwise and does not repeat its first point.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, compress, pairwise

import numpy as np

from simgen.core.kernel import Bools, Floats, Ints, kernel
from simgen.world.assets import UPRIGHT, Asset, Part
from simgen.world.surfaces import SQUARE, circle, part_triangles
from simgen.world.world import SceneObject

ROUND_TOLERANCE = 0.002
"""How far, in metres, the polygon that approximates a circle may reach beyond it."""

# In metres. A vertex that is closer than this to the chord between its neighbours is dropped.
_COLLINEAR = 1e-6
_ROUNDING = 1e-9


def to_world(item: SceneObject, points: Floats) -> Floats:
    """Transform points (..., 2) or (..., 3) from an object's frame to the world's."""
    cos, sin = math.cos(math.radians(item.yaw)), math.sin(math.radians(item.yaw))
    rotated = np.array(points, dtype=np.float64)
    rotated[..., 0] = cos * points[..., 0] - sin * points[..., 1]
    rotated[..., 1] = sin * points[..., 0] + cos * points[..., 1]
    return rotated + item.position[: points.shape[-1]]


def bounding_rectangle(item: SceneObject) -> Floats:
    """The four corners, in the world's frame, of the oriented rectangle that holds an object."""
    return to_world(item, SQUARE * item.asset.size[:2])


def bounding_rectangles(objects: Sequence[SceneObject]) -> Floats:
    """The `bounding_rectangle` of each object: (N, 4 corners, xy)."""
    poses = np.array([(*item.position[:2], item.yaw, *item.asset.size[:2]) for item in objects]).reshape(-1, 5)
    along, across = np.moveaxis(SQUARE * poses[:, None, 3:], 2, 0)
    cos, sin = np.cos(np.radians(poses[:, 2:3])), np.sin(np.radians(poses[:, 2:3]))
    return np.asarray(np.stack([cos * along - sin * across, sin * along + cos * across], axis=2) + poses[:, None, :2])


def silhouette(item: SceneObject, low: float = -math.inf, high: float = math.inf) -> list[Floats]:
    """Convex outlines, in the world's frame, whose union is an object's footprint between two heights."""
    z = item.position[2]
    points, slices = _asset_silhouette(item.asset, low - z, high - z)
    if not slices:
        return []
    points = to_world(item, points)
    return [points[each] for each in slices]


def part_outline(part: Part, low: float = -math.inf, high: float = math.inf) -> Floats | None:
    """The convex outline, in its asset's frame, of a part's slice between two heights, or None if it is empty."""
    low, high = max(low, part.bottom), min(high, part.top)
    if high - low < 1e-6:
        return None
    if part.turn != UPRIGHT or part.shape == "hull":
        ring = slice_outline(np.ascontiguousarray(part_triangles(part)), float(low), float(high))
        return ring if len(ring) else None
    x, y, z = part.centre
    depth, width, height = part.size
    fraction_above = (part.top - low) / height
    if part.shape in ("box", "wedge"):
        length = depth * fraction_above if part.shape == "wedge" else depth
        return np.asarray(SQUARE * (length, width) + (x - (depth - length) / 2, y))
    radius = depth / 2
    if part.shape == "cone":
        radius *= fraction_above
    elif part.shape == "sphere":
        widest_at = min(max(z, low), high)
        radius *= math.sqrt(max(1e-6, 1 - (2 * (widest_at - z) / height) ** 2))
    # The fewest sides that keep within `ROUND_TOLERANCE`, as a multiple of 4 and at least 8.
    sides = 4 * max(2, math.ceil(math.pi / math.acos(radius / (radius + ROUND_TOLERANCE)) / 4))
    return _circumscribed_polygon(sides) * radius + (x, y)


@lru_cache
def _circumscribed_polygon(sides: int) -> Floats:
    return circle(sides) / math.cos(math.pi / sides)


@lru_cache(maxsize=512)
def _asset_silhouette(asset: Asset, low: float, high: float) -> tuple[Floats, list[slice]]:
    """The parts' outlines that no other covers, concatenated, and the slice of each."""
    outlines = (part_outline(part, low, high) for part in asset.parts)
    rings = [ring for ring in outlines if ring is not None]
    if len(rings) > 1:
        uncovered = _find_uncovered(np.concatenate(rings), np.array(_offsets(rings), dtype=np.int64))
        rings = list(compress(rings, uncovered))
    slices = [slice(start, end) for start, end in pairwise(_offsets(rings))]
    return np.concatenate([np.empty((0, 2)), *rings]), slices


def _offsets(rings: list[Floats]) -> list[int]:
    return list(accumulate(map(len, rings), initial=0))


@kernel
def slice_outline(faces: Floats, low: float, high: float) -> Floats:
    """The outline of a convex solid's slice between two heights, from its triangles (N, 3, xyz). It may be empty."""
    points = np.empty((9 * len(faces), 2))
    count = 0
    for face in range(len(faces)):
        for corner in range(3):
            ax, ay, az = faces[face, corner]
            bx, by, bz = faces[face, (corner + 1) % 3]
            if low - _ROUNDING <= az <= high + _ROUNDING:
                points[count, 0], points[count, 1] = ax, ay
                count += 1
            for plane_z in (low, high):
                if az < plane_z < bz:
                    fraction = (plane_z - az) / (bz - az)
                    points[count, 0], points[count, 1] = ax + (bx - ax) * fraction, ay + (by - ay) * fraction
                    count += 1
    ring = _convex_hull(points[:count])
    return ring if len(ring) > 2 else ring[:0]


@kernel
def _convex_hull(points: Floats) -> Floats:
    """Andrew's monotone chain. It has no tolerance, which would make it inconsistent for nearly coincident points."""
    order = np.argsort(points[:, 1].copy(), kind="mergesort")
    order = order[np.argsort(points[:, 0][order], kind="mergesort")]
    ring = np.empty((2 * len(points), 2))
    count = 0
    min_count = 1
    # The lower chain visits the points in order, and the upper chain in reverse.
    for step in range(2 * len(points) - 1):
        if step == len(points):
            min_count = count
        point = order[step if step < len(points) else 2 * len(points) - 2 - step]
        x, y = points[point, 0], points[point, 1]
        while count > min_count:
            ax, ay = ring[count - 2, 0], ring[count - 2, 1]
            if (ring[count - 1, 0] - ax) * (y - ay) > (ring[count - 1, 1] - ay) * (x - ax):
                break
            count -= 1
        ring[count, 0], ring[count, 1] = x, y
        count += 1
    return _drop_collinear(ring, max(0, count - 1))


@kernel
def _drop_collinear(ring: Floats, count: int) -> Floats:
    """The first `count` points of an outline, without those that lie on the chord between their neighbours."""
    index = 0
    while index < count and count > 2:
        before, after = (index + count - 1) % count, (index + 1) % count
        dx, dy = ring[after, 0] - ring[before, 0], ring[after, 1] - ring[before, 1]
        px, py = ring[index, 0] - ring[before, 0], ring[index, 1] - ring[before, 1]
        along = min(max((px * dx + py * dy) / max(dx * dx + dy * dy, _ROUNDING**2), 0.0), 1.0)
        if (px - along * dx) ** 2 + (py - along * dy) ** 2 > _COLLINEAR**2:
            index += 1
            continue
        count -= 1
        for later in range(index, count):
            ring[later, 0], ring[later, 1] = ring[later + 1, 0], ring[later + 1, 1]
    return ring[:count].copy()


@kernel
def _find_uncovered(points: Floats, offsets: Ints) -> Bools:
    """Which outlines lie within no other. Of equal ones, the last is kept.

    Outline i is `points[offsets[i]:offsets[i + 1]]`.
    """
    kept = np.ones(len(offsets) - 1, np.bool_)
    for inner in range(len(kept)):
        for outer in range(len(kept)):
            if outer != inner and kept[outer] and _covers(points, offsets, outer, inner):
                kept[inner] = False
                break
    return kept


@kernel
def _covers(points: Floats, offsets: Ints, outer: int, inner: int) -> bool:
    previous = offsets[outer + 1] - 1
    for corner in range(offsets[outer], offsets[outer + 1]):
        x, y = points[previous, 0], points[previous, 1]
        dx, dy = points[corner, 0] - x, points[corner, 1] - y
        for point in range(offsets[inner], offsets[inner + 1]):
            if dx * (points[point, 1] - y) - dy * (points[point, 0] - x) < -_ROUNDING * (abs(dx) + abs(dy)):
                return False
        previous = corner
    return True
