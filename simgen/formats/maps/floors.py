"""Fitting a floor plane to points that lie on a scene's surfaces. Lengths are in metres."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from simgen.core.kernel import Bools, Floats

MAX_TILT_DEGREES = 5.0
MAX_STEP_HEIGHT = 0.35
"""A building's own floor lies at most this far above the ground that it stands on."""

_MIN_WALLED_FRACTION = 0.8
"""At least this fraction of the edge of a building's floor has a wall beside it."""
_LAYER_THICKNESS = 0.05
_MAX_FLOOR_THICKNESS = 0.35
_NEGLIGIBLE_RISE = 0.01
_MIN_COVERAGE = 0.15
"""A floor covers at least this fraction of the scene's footprint."""
_SLOPE_SAMPLES = 10_000
_MAD_TO_STD = 1.48


class FloorPlane(NamedTuple):
    """The plane z = `height` + `slope` @ ((x, y) - `centre`).

    Attributes:
        std: The standard deviation of the floor's points about the plane.
        coverage: The fraction of the scene's box that the floor covers. With no floor it is 0, and the plane is the
            scene's bottom.
        has_ceiling: Whether the scene is closed above.
    """

    height: float
    slope: Floats
    centre: Floats
    std: float = 0.0
    coverage: float = 0.0
    has_ceiling: bool = False

    def level(self, points: Floats) -> Floats:
        """Return the points with their height above the plane in place of z."""
        heights = points[..., 2] - self.height - (points[..., :2] - self.centre) @ self.slope
        return np.concatenate([points[..., :2], heights[..., None]], axis=-1)


def find_floor(points: Floats, flat_points: Floats, patch: float, height: float | None = None) -> FloorPlane:
    """Return the top of the lowest wide surface, or the surface at a `height`. Upper storeys are ignored.

    `flat_points` is the subset of `points` that may lie on horizontal surfaces. Areas are measured in squares of side
    `patch`, which must be large enough to hold a few points.
    """
    low, high = np.percentile(points, [0.2, 99.8], axis=0)
    diagonal = math.dist(low[:2], high[:2])
    plane = FloorPlane(height=0.0, slope=np.zeros(2), centre=(low + high)[:2] / 2)
    if len(flat_points):
        sample = flat_points[:: len(flat_points) // _SLOPE_SAMPLES + 1]
        plane = plane._replace(slope=_estimate_slope(sample - (*plane.centre, 0), diagonal))
    bottom, top = np.percentile(plane.level(points)[:, 2], [0.2, 99.8])

    # The area of each layer is measured by the number of patches that hold a point.
    voxels = np.unique(np.floor(plane.level(flat_points) / (patch, patch, _LAYER_THICKNESS) + (0, 0, 0.5)), axis=0)
    layers, counts = np.unique(voxels[:, 2], return_counts=True)
    heights = layers * _LAYER_THICKNESS
    footprint = len(np.unique(np.floor(points[:, :2] / patch), axis=0))
    if height is None:
        is_candidate = (counts >= _MIN_COVERAGE * footprint) & (heights <= bottom + max(0.5, (top - bottom) / 2))
        if not is_candidate.any():
            return plane._replace(height=float(points[:, 2].min()), slope=np.zeros(2))
        candidates = heights[is_candidate & (counts >= 0.5 * counts[is_candidate].max())]
        height = float(candidates[candidates <= candidates[0] + _MAX_FLOOR_THICKNESS][-1])

    floor_area = counts[np.abs(heights - height) < _LAYER_THICKNESS].max(initial=0) * patch**2
    coverage = floor_area / max(patch**2, np.prod((high - low)[:2]))
    top_counts = counts[heights > max(top - _MAX_FLOOR_THICKNESS, height + 1)]
    has_ceiling = bool((top_counts >= 0.5 * counts.max(initial=0)).any())
    return _refine(plane._replace(height=height, coverage=coverage, has_ceiling=has_ceiling), flat_points, diagonal)


def is_enclosed(surface: Bools, walls: Bools) -> bool:
    """Whether a surface has walls nearly all around it, which tells a room's floor from a platform."""
    filled = ndimage.binary_fill_holes(surface)
    edge = filled & ~ndimage.binary_erosion(filled)
    beside_wall = ndimage.binary_dilation(walls, np.ones((3, 3), bool), iterations=2)
    return bool(edge.any() and beside_wall[edge].mean() >= _MIN_WALLED_FRACTION)


def _estimate_slope(points: Floats, diagonal: float) -> Floats:
    """Return the slope that puts the points in the fewest layers, by a coarse-to-fine search biased to no slope."""
    best = np.zeros(2)
    step = math.tan(math.radians(MAX_TILT_DEGREES)) / 6

    def sharpness(slope: Floats) -> float:
        layers = (points[:, 2] - points[:, :2] @ slope) / max(_LAYER_THICKNESS / 2, step * diagonal / 4)
        counts = np.bincount((np.clip(layers - np.median(layers), -1e5, 1e5) + 1e5).astype(np.int64))
        return float(((counts[1:] + counts[:-1]) ** 2).sum()) * (1 - 0.2 * math.hypot(*slope))

    for _ in range(3):
        candidates = [best + step * np.array(offset) for offset in itertools.product(range(-6, 7), repeat=2)]
        best = max(candidates, key=sharpness)
        step /= 6
    return best


def _refine(plane: FloorPlane, points: Floats, diagonal: float) -> FloorPlane:
    """Fit the plane by least squares to the inliers within a band that narrows each time."""
    for band in (0.06, 0.04, 0.03):
        heights = plane.level(points)[:, 2]
        in_band = heights[np.abs(heights) < band]
        median = np.median(in_band) if len(in_band) else 0.0
        tolerance = 1e-3 + 4 * plane.std if plane.std else band / 2
        is_inlier = np.abs(heights - median) <= min(band, tolerance)
        if is_inlier.sum() < 10:
            break
        design = np.column_stack([points[is_inlier, :2] - plane.centre, np.ones(is_inlier.sum())])
        change = np.linalg.lstsq(design, heights[is_inlier])[0]
        std = _MAD_TO_STD * float(np.median(np.abs(heights[is_inlier] - design @ change)))
        plane = plane._replace(height=plane.height + change[2], slope=plane.slope + change[:2], std=std)
    if math.hypot(*plane.slope) * diagonal > _NEGLIGIBLE_RISE:
        return plane
    return plane._replace(slope=np.zeros(2))
