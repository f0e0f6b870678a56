"""Finding the floor among points that lie on a scene's surfaces."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from simgen.core.kernel import Bools, Floats

MOST_TILT = 5.0
LOW_STEP = 0.35
"""A building's own floor lies at most this many metres above the ground that it stands on."""
_LEAST_WALLED = 0.8
"""The share of the edge of a building's floor that has a wall beside it."""

# In metres: the thickness of one level, the thickest floor, and a rise across the scene that is no tilt.
_LEVEL, _THICKEST, _FLAT = 0.05, 0.35, 0.01
# A floor covers at least this share of the scene's plan.
_LEAST_COVER = 0.15
_SAMPLE = 10_000


class Floor(NamedTuple):
    """The plane z = `height` + `slope` @ ((x, y) - `middle`), and the floor's own `scatter` about it.

    It `covers` a share of the scene's box. With no floor that is 0, and it is the scene's bottom. A `closed` scene has
    a ceiling too.
    """

    height: float
    slope: Floats
    middle: Floats
    scatter: float
    covers: float
    closed: bool

    def levelled(self, points: Floats) -> Floats:
        """With heights above the floor in place of z."""
        heights = points[..., 2] - self.height - (points[..., :2] - self.middle) @ self.slope
        return np.concatenate([points[..., :2], heights[..., None]], axis=-1)


def find_floor(points: Floats, flat: Floats, patch: float, height: float | None = None) -> Floor:
    """The top of the lowest wide surface, or the one at a `height`. Upper storeys are passed over.

    `flat` are those of the `points` that may lie on level surfaces. A square of side `patch` holds a few points.
    """
    low, high = np.percentile(points, [0.2, 99.8], axis=0)
    plane = Floor(0.0, np.zeros(2), (low + high)[:2] / 2, 0.0, 0.0, False)
    if len(flat):
        plane = plane._replace(
            slope=_slope(flat[:: len(flat) // _SAMPLE + 1] - (*plane.middle, 0), math.dist(low[:2], high[:2]))
        )
    bottom, top = np.percentile(plane.levelled(points)[:, 2], [0.2, 99.8])
    patches = np.unique(np.floor(plane.levelled(flat) / (patch, patch, _LEVEL) + (0, 0, 0.5)), axis=0)
    steps, counts = np.unique(patches[:, 2], return_counts=True)
    levels, wide = steps * _LEVEL, counts >= _LEAST_COVER * len(np.unique(np.floor(points[:, :2] / patch), axis=0))
    lower = wide & (levels <= bottom + max(0.5, (top - bottom) / 2))
    if height is None and not lower.any():
        return plane._replace(height=float(points[:, 2].min()), slope=np.zeros(2))
    if height is None:
        lower &= counts >= 0.5 * counts[lower].max()
        height = float(levels[lower & (levels <= levels[lower][0] + _THICKEST)][-1])
    covers = (
        counts[np.abs(levels - height) < _LEVEL].max(initial=0) * patch**2 / max(patch**2, np.prod((high - low)[:2]))
    )
    closed = bool((counts[levels > max(top - _THICKEST, height + 1)] >= 0.5 * counts.max(initial=0)).any())
    return _fitted(plane._replace(height=height, covers=covers, closed=closed), flat, math.dist(low[:2], high[:2]))


def is_enclosed(surface: Bools, walls: Bools) -> bool:
    """Whether the cells of a surface have walls nearly all round them, as a room's floor has and a platform has not."""
    filled = ndimage.binary_fill_holes(surface)
    edge = filled & ~ndimage.binary_erosion(filled)
    beside_wall = ndimage.binary_dilation(walls, np.ones((3, 3), bool), iterations=2)
    return bool(edge.any() and beside_wall[edge].mean() >= _LEAST_WALLED)


def _slope(points: Floats, across: float) -> Floats:
    """The one along which the points fall into the fewest layers, on ever finer grids. Of equals, the gentlest."""
    best, step = np.zeros(2), math.tan(math.radians(MOST_TILT)) / 6

    def sharpness(slope: Floats) -> float:
        layers = (points[:, 2] - points[:, :2] @ slope) / max(_LEVEL / 2, step * across / 4)
        counts = np.bincount((np.clip(layers - np.median(layers), -1e5, 1e5) + 1e5).astype(np.int64))
        return float(((counts[1:] + counts[:-1]) ** 2).sum()) * (1 - 0.2 * math.hypot(*slope))

    for _ in range(3):
        best = max((best + step * np.array(at) for at in itertools.product(range(-6, 7), repeat=2)), key=sharpness)
        step /= 6
    return best


def _fitted(floor: Floor, flat: Floats, across: float) -> Floor:
    for within in (0.06, 0.04, 0.03):
        heights = floor.levelled(flat)[:, 2]
        near = np.abs(heights - np.median(heights[np.abs(heights) < within] if (np.abs(heights) < within).any() else 0))
        if (chosen := near <= min(within, 1e-3 + 4 * floor.scatter if floor.scatter else within / 2)).sum() < 10:
            break
        terms = np.column_stack([flat[chosen, :2] - floor.middle, np.ones(chosen.sum())])
        change = np.linalg.lstsq(terms, heights[chosen])[0]
        scatter = 1.48 * float(np.median(np.abs(heights[chosen] - terms @ change)))
        floor = floor._replace(height=floor.height + change[2], slope=floor.slope + change[:2], scatter=scatter)
    return floor if math.hypot(*floor.slope) * across > _FLAT else floor._replace(slope=np.zeros(2))
