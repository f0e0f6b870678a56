"""Kernels for convex outlines. An outline is (N, 2), counter-clockwise, and does not repeat its first point."""

import numpy as np

from simgen.kernel import Bools, Floats, Ints, kernel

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
