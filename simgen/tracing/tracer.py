"""Tracing a picture with each candidate wall mask and keeping the best result, or refusing a non-plan."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import shapely
from PIL import Image
from scipy import ndimage

from simgen.core.errors import InputError
from simgen.core.kernel import Bytes
from simgen.tracing.binarize import DARK, DRAWING_SIZE, EIGHT_CONNECTED, Drawing, Ink, binarize, sample_mask
from simgen.tracing.rooms import TracedRooms, count_marked_rooms, find_rooms, has_door
from simgen.tracing.wall_graph import build_wall_graph
from simgen.tracing.wall_mask import WallMask, add_thin_walls, candidate_masks, darkest_masks, long_lines

# Cues that a picture is a photo, as fractions of its pixels or of its edges.
_HIGH_INK_COVER = 0.22
_VERY_HIGH_INK_COVER = 0.55
_MAX_SHADING = 0.03
_MOSTLY_AXIS_ALIGNED = 0.77
_PHOTO_CUES = 2
"""A picture with at least this many cues is a photo."""

# Thresholds for a plausible result.
_MIN_FLOOR_AREA = 0.04 * DRAWING_SIZE**2
_MIN_DRAWN_FRACTION = 0.7
"""The fraction of the traced walls that must lie on lines of the drawing."""
_MIN_WALL_FRACTION_INSIDE = 0.4
"""Of the wall mask within the building, the fraction that must lie on the traced walls."""
_MIN_WALL_FRACTION = 0.25
"""The same fraction, of the whole wall mask."""
_MIN_HULL_COVER = 0.35
"""The rooms' minimum area, as a fraction of the convex hull of all the lines that are connected to their walls."""
_MIN_AXIS_ALIGNED = 0.35

_GOOD_SCORE = 3
_MANY_FLAWS = 4
_CLEANER_SCORE_RATIO = 0.8
"""Textures and furniture add false rooms, so a cleaner result needs only this fraction of the best score."""
_BLACK = 80
"""Every colour channel of a black wall is below this value."""
_ROS_UNKNOWN = 205
_ROS_FREE = 254


@dataclass(frozen=True)
class _PhotoCues:
    """Evidence that a picture is a photo: the number of `texture` cues, and whether many edges are slanted."""

    texture: int
    has_slants: bool

    @property
    def count(self) -> int:
        return self.texture + self.has_slants


@dataclass(frozen=True)
class _Candidate:
    """The rooms that one wall mask gives."""

    traced: TracedRooms
    walls: WallMask


def trace_rooms(png: bytes) -> TracedRooms:
    """Return the rooms of the plan in a picture. Raises `InputError` if it shows none."""
    with Image.open(io.BytesIO(png)) as image:
        grey = np.asarray(image.convert("L"))
        colours = np.asarray(image.convert("RGB"))
    if _is_occupancy_map(grey):
        raise InputError(
            "The picture is a robot's occupancy map, and not a drawn floor plan. "
            "Give its YAML file to simgen import, which keeps every obstacle."
        )
    drawing = binarize(grey)
    if drawing is None:
        raise _no_plan_error("it is blank")
    cues = _photo_cues(drawing.ink)
    is_photo = cues.count >= _PHOTO_CUES
    best = None if is_photo else _trace_drawing(drawing)
    if cues.count and (black := _trace_black_walls(colours)) is not None:
        # Without textures, the black-only trace is no cleaner. It only loses fine slanted lines, which are grey.
        ratio = _CLEANER_SCORE_RATIO if cues.texture else 1
        if best is None or black.score > ratio * best.score:
            best = black
    if best is None:
        raise _no_plan_error("it is not a line drawing" if is_photo else "it has no straight walls round a room")
    return best


def _trace_drawing(drawing: Drawing) -> TracedRooms | None:
    """Trace the drawing's plain ink, and then with fainter or thinner lines added. Return the best result."""
    plain = _first_good_candidate(drawing, candidate_masks(drawing.ink))
    if plain is not None:
        plain = _remove_clutter(drawing, plain)
    if plain is not None and plain.traced.score >= _GOOD_SCORE:
        alternatives = _trace_with_more_lines(drawing, plain.walls)
    else:
        equalized = _first_good_candidate(drawing, candidate_masks(drawing.equalized_ink()))
        alternatives = [] if equalized is None else [equalized.traced]
    best = None if plain is None else plain.traced
    for alternative in alternatives:
        if best is None or _is_better(alternative, best):
            best = alternative
    return None if best is None else replace(best, marked_rooms=count_marked_rooms(best))


def _trace_mask(drawing: Drawing, walls: WallMask) -> TracedRooms | None:
    traced = find_rooms(build_wall_graph(drawing, walls), drawing)
    return traced if traced is not None and _is_plausible(traced, walls) else None


def _first_good_candidate(drawing: Drawing, masks: Iterable[WallMask]) -> _Candidate | None:
    """Try the masks in turn, stopping at a heavy one once the score is good. Return the best candidate."""
    best = None
    for walls in masks:
        traced = _trace_mask(drawing, walls)
        if traced is not None and (best is None or _is_better(traced, best.traced)):
            best = _Candidate(traced, walls)
        # Lighter lines are clutter, unless the heavy ones make only the outer walls.
        if best is not None and best.traced.score >= _GOOD_SCORE and walls.is_heavy:
            break
    return best


def _remove_clutter(drawing: Drawing, best: _Candidate) -> _Candidate:
    """Retrace with only the darkest lines, if the paler ones produce furniture and rooms with no door."""
    for walls in darkest_masks(drawing.ink):
        if best.traced.flaw_count < _MANY_FLAWS:
            break
        traced = _trace_mask(drawing, walls)
        min_score = max(_GOOD_SCORE, _CLEANER_SCORE_RATIO * best.traced.score)
        if traced is not None and traced.score >= min_score and traced.flaw_count < best.traced.flaw_count:
            best = _Candidate(traced, walls)
    return best


def _trace_with_more_lines(drawing: Drawing, plain: WallMask) -> list[TracedRooms]:
    """Trace masks that add lines to the `plain` mask. Keep the results in which most added lines become walls."""
    similar = [walls for walls in candidate_masks(drawing.equalized_ink()) if walls.is_heavy == plain.is_heavy]
    masks = [*similar[:1], add_thin_walls(drawing.ink, plain)] if plain.is_heavy else similar[-1:]
    results = []
    for walls in masks:
        y, x = np.nonzero(long_lines(walls.mask & ~ndimage.maximum_filter(plain.mask, 5)))
        traced = _trace_mask(drawing, walls) if x.size else None
        if traced is None:
            continue
        near_walls = shapely.union_all([room.boundary for room in traced.rooms]).buffer(walls.thickness / 2 + 10)
        if shapely.contains_xy(near_walls, x, y).mean() > 0.6:
            results.append(traced)
    return results


def _is_better(traced: TracedRooms, best: TracedRooms) -> bool:
    if best.score >= _GOOD_SCORE:
        # Lighter lines that add floor to a good result are dimension lines, unless doors lead to all that they enclose.
        added = [room for room in traced.rooms if not shapely.intersects(best.rooms, room.representative_point()).any()]
        if not all(has_door(room, traced.doors) for room in added):
            return False
        # Dimension lines may also enclose the area outside the front door, but that area has narrow strips.
        if best.door_width and any(_has_narrow_strip(room, best.door_width) for room in added):
            return False
    return traced.score > best.score + 0.5


def _has_narrow_strip(room: shapely.Polygon, door_width: float) -> bool:
    """Whether a long part of a room is narrower than a door."""
    opened = room.buffer(-door_width / 2, join_style="mitre").buffer(door_width / 2, join_style="mitre")
    return bool(room.area - opened.area > 2 * door_width**2)


def _trace_black_walls(colours: Bytes) -> TracedRooms | None:
    """Trace only the black pixels, for a plan with textured floors. Photos have black too, so require a good score."""
    drawing = binarize((colours.max(axis=2) * (255 / _BLACK)).clip(0, 255).astype(np.uint8))
    if drawing is None or _photo_cues(drawing.ink).count >= _PHOTO_CUES:
        return None
    traced = _trace_drawing(drawing)
    return traced if traced is not None and traced.score >= _GOOD_SCORE else None


def _is_occupancy_map(grey: Bytes) -> bool:
    """Whether a picture has the grey levels of a ROS map, whose outlined blocks would pass for rooms."""
    histogram = np.bincount(grey.ravel(), minlength=256) / grey.size
    unknown = histogram[_ROS_UNKNOWN - 2 : _ROS_UNKNOWN + 1].max()
    free = histogram[_ROS_FREE]
    has_little_else = unknown + free + histogram[[0, 255]].sum() > 0.8
    return bool(unknown > 0.005 and free > max(0.02, histogram[255]) and has_little_else)


def _photo_cues(ink: Ink) -> _PhotoCues:
    """Measure ink cover, shading and slanted edges. A plan may show one of these cues, but a photo shows several."""
    # The crop may include faint lines far beyond the dark ones, so crop again to the dark lines.
    for box in ndimage.find_objects(ndimage.maximum_filter(ink > 0.5, 49).astype(int)):
        ink = ink[box]
    is_uneven = ndimage.maximum_filter(ink, 5) - ndimage.minimum_filter(ink, 5) > 0.04
    is_mid_tone = ndimage.minimum_filter((ink > 0.1) & ~ndimage.maximum_filter(ink > 0.6, 5), 3)
    shading = np.mean(is_uneven & is_mid_tone)
    cover = np.mean(ink > DARK)
    texture = np.count_nonzero([cover > _VERY_HIGH_INK_COVER, cover > _HIGH_INK_COVER, shading > _MAX_SHADING])

    squared_gradients = np.square(np.gradient(ndimage.gaussian_filter(ink, 1.5)))
    edge_energy = squared_gradients.sum(axis=0)
    is_axis_aligned = squared_gradients.min(axis=0) < 0.04 * squared_gradients.max(axis=0)
    is_rectilinear = edge_energy[is_axis_aligned].sum() > _MOSTLY_AXIS_ALIGNED * edge_energy.sum()
    return _PhotoCues(int(texture), has_slants=not is_rectilinear)


def _is_plausible(traced: TracedRooms, walls: WallMask) -> bool:
    """Whether the traced walls lie on ink and explain much of the wall mask. Even a photo has some closed shapes."""
    if walls.thickness >= DRAWING_SIZE / 10 or _is_tangled(traced):
        return False
    floor = shapely.union_all(traced.rooms)
    wall_lines = shapely.union_all([*(room.boundary for room in traced.rooms), *traced.partitions])
    near_ink = ndimage.maximum_filter(traced.drawing.lines | walls.mask, 15)
    if sample_mask(near_ink, shapely.get_coordinates(wall_lines.segmentize(8))).mean() < _MIN_DRAWN_FRACTION:
        return False

    pixels = np.argwhere(walls.mask)
    pixels = pixels[:: len(pixels) // 2000 + 1]
    points = shapely.points(pixels[:, ::-1])
    shapely.prepare([floor, wall_lines])
    on_walls = shapely.dwithin(wall_lines, points, 0.6 * walls.thickness + 10)
    inside = on_walls | shapely.contains(floor, points)
    if on_walls.sum() < max(_MIN_WALL_FRACTION_INSIDE * inside.sum(), _MIN_WALL_FRACTION * len(points)):
        return False

    components = ndimage.label(walls.mask, EIGHT_CONNECTED)[0][tuple(pixels.T)]
    hull = shapely.multipoints(points[np.isin(components, components[on_walls])]).convex_hull
    return bool(floor.area >= max(_MIN_FLOOR_AREA, _MIN_HULL_COVER * hull.area))


def _is_tangled(traced: TracedRooms) -> bool:
    """Whether the walls run in all directions, as in a scribble."""
    sides = np.concatenate([np.abs(np.diff(room.exterior.coords, axis=0)) for room in traced.rooms])
    lengths = np.hypot(*sides.T)
    axis_aligned = lengths[sides.min(axis=1) < 0.1 * lengths].sum() / lengths.sum()
    is_cluttered = traced.furniture_count > len(traced.rooms) + 5
    return bool(axis_aligned < _MIN_AXIS_ALIGNED or (axis_aligned < _MOSTLY_AXIS_ALIGNED and is_cluttered))


def _no_plan_error(reason: str) -> InputError:
    return InputError(
        f"The offline coder traces drawn floor plans, and found none in the picture: {reason}. "
        "For a photo or a view of a place, choose a vision model with `model=`."
    )
