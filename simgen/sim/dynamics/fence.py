"""Kernels that measure from the robot's centre to edges, each a row (ax, ay, bx, by)."""

import math

import numpy as np

from simgen.kernel import Bools, Floats, kernel
from simgen.nav.edges import EdgeGrid, cell_of
from simgen.nav.motion import offset_from


@kernel
def edges_near(edges: EdgeGrid, path: Floats, reach: float) -> Bools:
    """Which edges come within `reach` of any point (x, y) of a path."""
    found = np.zeros(len(edges.segments), np.bool_)
    for point in range(len(path)):
        x, y = path[point, 0], path[point, 1]
        (left, low), (right, high) = cell_of(edges, x - reach, y - reach), cell_of(edges, x + reach, y + reach)
        for row in range(low, high + 1):
            for slot in range(edges.first[row * edges.columns + left], edges.first[row * edges.columns + right + 1]):
                edge = edges.members[slot]
                found[edge] = found[edge] or offset_from(edges.segments, edge, x, y)[2] < reach
    return found


@kernel
def nearest(segments: Floats, x: float, y: float) -> tuple[float, float, float]:
    """`offset_from` the nearest edge."""
    best = 0.0, 0.0, math.inf
    for edge in range(len(segments)):
        offset = offset_from(segments, edge, x, y)
        if offset[2] < best[2]:
            best = offset
    return best


@kernel
def opposes(segments: Floats, x: float, y: float, reach: float, dx: float, dy: float) -> bool:
    """Whether a move along a unit vector leads into any edge that is within `reach`."""
    for edge in range(len(segments)):
        away_x, away_y, gap = offset_from(segments, edge, x, y)
        if gap < reach and away_x * dx + away_y * dy < -1e-3 * gap:
            return True
    return False
