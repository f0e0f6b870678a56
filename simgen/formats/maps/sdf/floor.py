"""Finding the floor of an SDF world, whether it is a plane, a box or a mesh.

It is the lowest horizontal surface with free area between its obstacles, or a building's own floor a step above that.
Platforms, roofs and upper storeys are ignored, with a warning if they are large. The floor is taken to extend past a
slab's edge. Lengths are in metres, and areas in m².
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage

from simgen.core.kernel import Floats
from simgen.formats.maps.columns import ColumnGrid
from simgen.formats.maps.floors import MAX_STEP_HEIGHT, is_enclosed
from simgen.formats.maps.sdf.models import SdfModel
from simgen.formats.triangles import triangle_areas

_HEIGHT_TOLERANCE = 0.02
"""Faces this close in height are one surface."""
_HEADROOM = 1.5
"""A shape this far above a surface is not an obstacle on it."""
_MAT_THICKNESS = 0.015
"""A surface up to this far above the ground is a mat, and not a floor of its own."""
_CONTACT_DISTANCE = 0.1
"""A shape whose bottom is this close to a surface stands on it."""
_STOREY_HEIGHT = 2.0
"""A surface this far above one on which things stand is a roof or an upper floor."""
# The least area of a floor with walls, of a floor without walls, and of a floor with nothing on it.
_MIN_ENCLOSED_AREA = 4.0
_MIN_UNWALLED_AREA = 9.0
_WIDE_AREA = 100.0
_HIGH_FLOOR_RATIO = 5.0
"""A surface more than a step up is the floor only if it has this many times the open area of the one below."""
_NOTABLE_FRACTION = 0.2
"""Another surface is reported if it has this fraction of the floor's open area."""
_MAX_CANDIDATES = 8
_MIN_CELL = 0.1
_MAX_CELLS_PER_SIDE = 200


@dataclass(frozen=True)
class _Candidate:
    """A level surface that may be the floor.

    Attributes:
        area: The area of the surface's faces, or None for an infinite plane.
        open_area: The unoccupied area within the convex hull of the obstacles at this height.
        has_obstacles: Whether any obstacle stands on or over the surface.
        is_enclosed: Whether it has walls nearly all around it.
    """

    height: float
    area: float | None = None
    open_area: float = 0.0
    has_obstacles: bool = False
    is_enclosed: bool = False


def find_floor_height(models: Sequence[SdfModel], warnings: list[str]) -> float:
    """Return the height of the lowest horizontal surface, unless a higher one is more likely to be the floor."""
    candidates = _find_candidates(models)
    floor = candidates[0]
    for candidate in candidates[1:]:
        if _is_better_floor(candidate, floor):
            floor = candidate
    if abs(floor.height) > 0.005:
        warnings.append(f"Its floor is taken to be at a height of {floor.height:.3g} m. If it is not, give `floor=`.")
    other = max((each for each in candidates if each is not floor), key=lambda each: each.open_area, default=None)
    if other is not None and other.open_area > _NOTABLE_FRACTION * floor.open_area:
        warnings.append(
            f"It has another level, of {other.open_area:,.0f} m², which the robot cannot climb to or from. "
            f"To import that one, give `floor={other.height:g}`."
        )
    return floor.height


def _is_better_floor(upper: _Candidate, lower: _Candidate) -> bool:
    is_furnished = upper.has_obstacles and (upper.area is None or upper.area >= _MIN_UNWALLED_AREA)
    if not lower.open_area:
        # The lower one is covered, as a plane is by a slab, or has nothing on it.
        is_wide_slab = upper.area is not None and upper.area >= _WIDE_AREA
        return is_furnished or upper.is_enclosed or is_wide_slab
    if upper.height - lower.height > MAX_STEP_HEIGHT:
        return (is_furnished or upper.is_enclosed) and upper.open_area >= _HIGH_FLOOR_RATIO * lower.open_area
    return upper.is_enclosed or (is_furnished and upper.open_area > max(_MIN_UNWALLED_AREA, lower.open_area))


def _find_candidates(models: Sequence[SdfModel]) -> list[_Candidate]:
    """Return the surfaces that may be the floor, from the lowest up.

    With no plane, z = 0 stands in for one, unless there is a floor below it.
    """
    shapes = [shape for model in models for shape in model.shapes]
    planes = [plane for model in models for plane in model.planes]
    faces = _level_faces(shapes)
    heights = _candidate_heights(faces, planes)
    if len(heights) == 1:
        return [_Candidate(heights[0])]
    bottoms = np.array([shape[..., 2].min() for shape in shapes])
    tops = np.array([shape[..., 2].max() for shape in shapes])
    candidates: list[_Candidate] = []
    lowest_roof = np.inf
    for height in heights:
        if height >= lowest_roof:
            break
        is_plane = any(abs(plane - height) <= _HEIGHT_TOLERANCE for plane in planes)
        if not planes and abs(height) <= _HEIGHT_TOLERANCE:
            is_plane = not any(each.open_area for each in candidates)
        surface = None if is_plane else faces[np.abs(faces[:, 0, 2] - height) <= _HEIGHT_TOLERANCE]
        is_obstacle = (tops > height + _HEIGHT_TOLERANCE) & (bottoms < height + _HEADROOM)
        candidate = _measure(height, surface, [shapes[index] for index in np.flatnonzero(is_obstacle)])
        candidates.append(candidate)
        if candidate.open_area or (is_plane and (is_obstacle & (bottoms < height + _CONTACT_DISTANCE)).any()):
            lowest_roof = min(lowest_roof, height + _STOREY_HEIGHT)
    return candidates


def _level_faces(shapes: Sequence[Floats]) -> Floats:
    """Return the horizontal triangles, including those that face down, since many meshes are wound inside out."""
    level = [shape[np.ptp(shape[..., 2], axis=1) <= _HEIGHT_TOLERANCE / 2] for shape in shapes]
    return np.concatenate([np.empty((0, 3, 3)), *level])


def _candidate_heights(faces: Floats, planes: list[float]) -> list[float]:
    """Return the heights of the planes, and those at which the level faces have the most area, from the lowest up."""
    grounds = planes or [0.0]
    face_heights, groups = np.unique(faces[:, 0, 2].round(3), return_inverse=True)
    areas = np.bincount(groups, triangle_areas(faces), len(face_heights))
    widest = np.argsort(-areas, kind="stable")[:_MAX_CANDIDATES]
    wide = [float(face_heights[group]) for group in widest if areas[group] >= _MIN_ENCLOSED_AREA]
    raised = [height for height in wide if not any(0 < height - ground <= _MAT_THICKNESS for ground in grounds)]
    ordered = sorted({*grounds, *raised})
    heights = []
    for height, next_up in zip(ordered, [*ordered[1:], np.inf], strict=True):
        # Of two nearly equal heights, such as the two sides of a thin slab, keep the upper.
        is_distinct = next_up - height > _HEIGHT_TOLERANCE
        is_under_plane = any(_HEIGHT_TOLERANCE < plane - height < _HEADROOM for plane in planes)
        if is_distinct and not is_under_plane:
            heights.append(height)
    return heights


def _measure(height: float, surface: Floats | None, obstacles: Sequence[Floats]) -> _Candidate:
    """Measure the surface at a height on a grid. `surface` are its faces, or None for a plane."""
    area = None if surface is None else float(triangle_areas(surface).sum())
    if not obstacles:
        return _Candidate(height, area)
    low = np.min([shape.min(axis=(0, 1)) for shape in obstacles], axis=0)
    high = np.max([shape.max(axis=(0, 1)) for shape in obstacles], axis=0)
    cell = max(_MIN_CELL, float((high - low)[:2].max()) / _MAX_CELLS_PER_SIDE)
    grid = ColumnGrid(low, high, cell, floor_tolerance=_HEIGHT_TOLERANCE, headroom=_HEADROOM)
    for shape in obstacles:
        grid.add_surface(shape - (0, 0, height), np.zeros((len(shape), 3)), solid=True)
    occupied = grid.occupied

    cells = np.indices(occupied.shape, np.float64).reshape(2, -1).T
    centres = shapely.points(grid.frame.to_world(cells + 0.5)).reshape(occupied.shape)
    on_surface = np.full(occupied.shape, surface is None)
    if surface is not None:
        hits = shapely.STRtree(shapely.polygons(surface[..., :2])).query(centres.ravel(), "intersects")[0]
        on_surface.flat[hits] = True
    hull = shapely.multipoints(centres[occupied]).convex_hull
    shapely.prepare(hull)
    is_open = on_surface & ~occupied & shapely.contains(hull, centres)
    open_area = float(is_open.sum()) * cell**2
    return _Candidate(
        height,
        area,
        open_area=open_area if open_area >= 1 else 0.0,
        # A wall that only touches the surface's edge does not stand over it.
        has_obstacles=bool((ndimage.binary_erosion(on_surface, iterations=2) & occupied).any()),
        is_enclosed=open_area >= _MIN_ENCLOSED_AREA and is_enclosed(is_open, occupied),
    )
