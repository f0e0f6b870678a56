"""Finding the floor of an SDF world, whether it is a plane, a box or a mesh."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from simgen.core.kernel import Floats
from simgen.formats.maps.columns import Columns
from simgen.formats.maps.floors import LOW_STEP, is_enclosed
from simgen.formats.maps.sdf_models import SdfModel
from simgen.formats.triangles import triangle_areas

# In metres: faces this close in height are one surface, and what is this far above one is no longer in the way.
_SAME_LEVEL, _HEADROOM = 0.02, 1.5
_MAT = 0.015
"""What is this thin lies on the ground, and is driven over."""
_TOUCHING = 0.1
"""What begins this close above a surface stands on it."""
_STOREY = 2.0
"""A surface this far above one on which things stand is a roof or an upper floor."""
# In m²: the smallest floor within walls, the smallest without, and one so wide that it needs nothing on it.
_LEAST_AREA, _LEAST_UNWALLED, _WIDE_AREA = 4.0, 9.0, 100.0
_HIGH_FLOOR_RATIO = 5.0
"""A surface more than a step up is the floor only if it has this many times the open area of the one below."""
_MOST_SURFACES = 8
_FINEST_CELL, _MOST_CELLS_A_SIDE = 0.1, 200


@dataclass(frozen=True)
class Level:
    """A level surface that may be the floor, with its `area` in m².

    `open_area` is its bare part among the obstacles at its height. It `has_obstacles` if any stand over it.
    """

    height: float
    area: float = np.inf
    open_area: float = 0.0
    has_obstacles: bool = False
    is_enclosed: bool = False


def choose_floor(levels: Sequence[Level]) -> Level:
    """The lowest of the levels, unless one above it is where the world takes place."""
    floor = levels[0]
    for level in levels[1:]:
        if _replaces(level, floor):
            floor = level
    return floor


def _replaces(upper: Level, lower: Level) -> bool:
    is_furnished = upper.has_obstacles and upper.area >= _LEAST_UNWALLED
    if not lower.open_area:
        # The lower one is covered, as a plane is by a slab, or has nothing on it.
        return is_furnished or upper.is_enclosed or _WIDE_AREA <= upper.area < np.inf
    if upper.height - lower.height > LOW_STEP:
        return (is_furnished or upper.is_enclosed) and upper.open_area >= _HIGH_FLOOR_RATIO * lower.open_area
    return upper.is_enclosed or (is_furnished and upper.open_area > max(_LEAST_UNWALLED, lower.open_area))


def floor_levels(models: Sequence[SdfModel]) -> list[Level]:
    """The surfaces that may be the floor, from the lowest up.

    With no plane, z = 0 stands in for one, unless there is a floor below it.
    """
    shapes = [shape for model in models for shape in model.shapes()]
    planes = [plane for model in models for plane in model.planes]
    faces = _level_faces(shapes)
    grounds = planes or [0.0]
    raised = [height for height in _wide_heights(faces) if not any(0 < height - each <= _MAT for each in grounds)]
    heights = _merged([*grounds, *raised])
    # Nothing can drive in the gap under a plane.
    heights = [height for height in heights if not any(_SAME_LEVEL < plane - height < _HEADROOM for plane in planes)]
    if len(heights) == 1:
        return [Level(heights[0])]
    bottoms = np.array([shape[..., 2].min() for shape in shapes])
    tops = np.array([shape[..., 2].max() for shape in shapes])
    levels: list[Level] = []
    lowest_roof = np.inf
    for height in heights:
        if height >= lowest_roof:
            break
        is_plane = any(abs(plane - height) <= _SAME_LEVEL for plane in planes)
        if not planes and abs(height) <= _SAME_LEVEL:
            is_plane = not any(level.open_area for level in levels)
        surface = None if is_plane else faces[np.abs(faces[:, 0, 2] - height) <= _SAME_LEVEL]
        is_in_band = (tops > height + _SAME_LEVEL) & (bottoms < height + _HEADROOM)
        level = _measure(height, surface, [shapes[index] for index in np.flatnonzero(is_in_band)])
        levels.append(level)
        if level.open_area or (is_plane and (is_in_band & (bottoms < height + _TOUCHING)).any()):
            lowest_roof = min(lowest_roof, height + _STOREY)
    return levels


def _level_faces(shapes: Sequence[Floats]) -> Floats:
    """Faces that look down are among them, since many meshes are wound inside out."""
    level = [shape[np.ptp(shape[..., 2], axis=1) <= _SAME_LEVEL / 2] for shape in shapes]
    return np.concatenate([np.empty((0, 3, 3)), *level])


def _wide_heights(faces: Floats) -> list[float]:
    """The heights at which the level faces have the most area."""
    heights, index = np.unique(faces[:, 0, 2].round(3), return_inverse=True)
    totals = np.bincount(index, triangle_areas(faces), len(heights))
    widest = np.argsort(-totals, kind="stable")[:_MOST_SURFACES]
    return [float(heights[each]) for each in widest if totals[each] >= _LEAST_AREA]


def _merged(heights: list[float]) -> list[float]:
    """From the lowest up. Of two that are nearly the same, such as the sides of a thin slab, the upper one stays."""
    ordered = sorted(set(heights))
    above = [*ordered[1:], np.inf]
    return [height for height, next_up in zip(ordered, above, strict=True) if next_up - height > _SAME_LEVEL]


def _measure(height: float, surface: Floats | None, obstacles: Sequence[Floats]) -> Level:
    """`surface` are the faces at that height, or None for a plane."""
    area = np.inf if surface is None else float(triangle_areas(surface).sum())
    if not obstacles:
        return Level(height, area)
    low = np.min([shape.min(axis=(0, 1)) for shape in obstacles], axis=0)
    high = np.max([shape.max(axis=(0, 1)) for shape in obstacles], axis=0)
    cell = max(_FINEST_CELL, float((high - low)[:2].max()) / _MOST_CELLS_A_SIDE)
    columns = Columns(low, high, cell, _SAME_LEVEL, _HEADROOM)
    for shape in obstacles:
        columns.add_surface(shape - (0, 0, height), np.zeros((len(shape), 3)), solid=True)
    taken = columns.taken.ravel()
    cells = np.indices(columns.taken.shape).reshape(2, -1).T
    centres = shapely.points(columns.frame.to_world(cells.astype(np.float64) + 0.5))
    is_over = np.ones(len(centres), bool)
    if surface is not None:
        is_over[:] = False
        is_over[shapely.STRtree(shapely.polygons(surface[..., :2])).query(centres, "intersects")[0]] = True
    hull = shapely.multipoints(centres[taken]).convex_hull
    shapely.prepare(hull)
    is_open = is_over & ~taken & shapely.contains(hull, centres)
    open_area = float(is_open.sum()) * cell**2
    over = is_over.reshape(columns.taken.shape)
    # A wall that only touches the surface's edge does not stand over it.
    has_obstacles = bool((ndimage.binary_erosion(over, iterations=2) & columns.taken).any())
    enclosed = open_area >= _LEAST_AREA and is_enclosed(is_open.reshape(over.shape), columns.taken)
    return Level(height, area, open_area if open_area >= 1 else 0.0, has_obstacles, enclosed)
