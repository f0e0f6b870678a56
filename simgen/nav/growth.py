"""Growing convex outlines by a radius, with as few corners as a tolerance allows."""

import math

import numpy as np
import shapely

from simgen.kernel import Floats, Ints, kernel

_ARC = math.radians(30)

INFLATION_ERROR = 1.1 * (1 - math.cos(_ARC / 2))
"""How far a grown outline may cut inside the true one, as a share of the radius."""


def inflate(pieces: np.ndarray, radius: float) -> np.ndarray:
    """Convex, counter-clockwise polygons grown by `radius`. Every corner lies on the true outline."""
    points = shapely.get_coordinates(pieces)
    ends = np.cumsum(shapely.get_num_coordinates(pieces), dtype=np.int64)
    grown, owners = _grow(points, ends, radius)
    return np.asarray(shapely.polygons(shapely.linearrings(grown, indices=owners)) if len(pieces) else pieces)


@kernel
def _grow(points: Floats, ends: Ints, radius: float) -> tuple[Floats, Ints]:
    grown = np.empty((2 * len(points) + 14 * len(ends), 2))
    owners = np.empty(len(grown), np.int64)
    used = 0
    for piece in range(len(ends)):
        ring = points[ends[piece - 1] if piece else 0 : ends[piece]]
        fine = _offset(ring, radius)
        at = 0
        while at < len(fine) - 1:
            grown[used], owners[used] = fine[at], piece
            used += 1
            to = at + 1
            while to + 1 < len(fine) and _cut(ring, radius, fine[at], fine[to + 1]) <= INFLATION_ERROR * radius:
                to += 1
            at = to
    return grown[:used], owners[:used]


@kernel
def _offset(ring: Floats, radius: float) -> Floats:
    """A closed ring's true outline at both ends of each edge, and at least every `_ARC` round each corner."""
    sides = len(ring) - 1
    fine = np.empty((2 * sides + 14, 2))
    used = 0
    normal = math.atan2(ring[sides - 1, 0] - ring[0, 0], ring[0, 1] - ring[sides - 1, 1])
    for corner in range(sides):
        following = math.atan2(ring[corner, 0] - ring[corner + 1, 0], ring[corner + 1, 1] - ring[corner, 1])
        turn = max(0.0, (following - normal + math.pi / 2) % (2 * math.pi) - math.pi / 2)
        chords = math.ceil(turn / _ARC - 1e-6)
        for step in range(min(chords + 1, len(fine) - 1 - used)):
            angle = normal + turn * step / max(1, chords)
            fine[used] = ring[corner, 0] + radius * math.cos(angle), ring[corner, 1] + radius * math.sin(angle)
            used += 1
        normal = following
    fine[used] = fine[0]
    return fine[: used + 1]


@kernel
def _cut(ring: Floats, radius: float, start: Floats, end: Floats) -> float:
    """How far the true outline reaches beyond a chord of it."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    reach = -math.inf
    for corner in range(len(ring)):
        reach = max(reach, (ring[corner, 0] - start[0]) * dy - (ring[corner, 1] - start[1]) * dx)
    return reach / math.sqrt(dx * dx + dy * dy) + radius
