"""Kernels for convex outlines. An outline is (N, 2), counter-clockwise, and does not repeat its first point."""

import numpy as np

from simgen.kernel import Bools, Floats, Ints, kernel

# Metres. A corner that stands out by less than the first is no corner, and the second allows for rounding.
_FLAT, _NOISE = 1e-6, 1e-9


@kernel
def slab(faces: Floats, low: float, high: float) -> Floats:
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
    """Gift wrapping, which suits many points with few of them on the hull."""
    ring, count, at, furthest = np.empty((len(points), 2)), 0, 0, 0.0
    # The leftmost point may lie in the middle of a side by rounding. The furthest from any one is a true corner.
    for point in range(len(points)):
        squared = (points[point, 0] - points[0, 0]) ** 2 + (points[point, 1] - points[0, 1]) ** 2
        if squared > furthest:
            at, furthest = point, squared
    while count < len(points):
        x, y = points[at, 0], points[at, 1]
        ring[count, 0], ring[count, 1] = x, y
        count += 1
        dx = dy = length = 0.0
        for point in range(len(points)):
            px, py = points[point, 0] - x, points[point, 1] - y
            right, squared = px * dy - py * dx, px * px + py * py
            in_line = right * right <= _NOISE**2 * max(squared, length)
            if squared > _FLAT**2 and (squared > length if in_line else right > 0):
                at, dx, dy, length = point, px, py, squared
        if abs(points[at, 0] - ring[0, 0]) + abs(points[at, 1] - ring[0, 1]) <= 2 * _FLAT:
            break
    return ring[:count].copy()


@kernel
def uncovered(points: Floats, ends: Ints) -> Bools:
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
