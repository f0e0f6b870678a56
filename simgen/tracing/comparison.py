"""Checking rooms against a drawing, by a method that shares nothing with the tracer's segments, gaps and faces.

A watershed cuts the bare paper into regions where it narrows. A region that is walled in and lies under no room is
missing, two regions under one room with a wall between them are merged, and a room over the outside is invented.
Doors are not checked, and a room that was cut in two is not noticed.

The work is done on a grid of cells, each `_CELL_PIXELS` wide. Arguments named `cell` are that width in metres.
"""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components
from shapely import Polygon

from simgen.core.kernel import Floats, Ints
from simgen.core.text import pluralize
from simgen.scene.room_segmentation import segment_rooms
from simgen.tracing.binarize import DRAWING_SIZE, EIGHT_CONNECTED, Drawing, Mask, touching_border
from simgen.tracing.wall_mask import max_crossings

# In m².
_MIN_ROOM_AREA = 1.3
_MIN_WIDE_ROOM_AREA = 4.0
_MAX_FURNITURE_AREA = 5.0
_LONG_CORRIDOR_AREA = 10.0
# In metres.
_MIN_PLAN_SIZE = 6.5
_MIN_ROOM_WIDTH = 0.9
_MAX_WALL_CAVITY = 0.34
"""A narrower strip of paper is the inside of a double-line wall or of a window."""
_MAX_LETTER_HEIGHT = 0.5
_MIN_WALL_LENGTH = 0.3
_WALL_BESIDE_A_DOOR = 1.0
_LONG_WALL = 2.5
_MIN_DOORWAY = 0.55
_USUAL_DOORWAY = 1.1
_MAX_DOORWAY = 1.7
_STRAIGHT_LENGTH = 1.3
_STRAIGHT_TOLERANCE = 0.06
# In pixels.
_CELL_PIXELS = 2
_MIN_MARK_AREA = 25
_SOLID_HALF_WIDTH = 3.5

_PADDING = 60
"""The cells of paper that are added on every side, so that the outside is wider than any opening into it."""
_MIN_COVER = 0.6
_MIN_WALLED_FRACTION = 0.15
"""The fraction of a room's border that must be wall. Windows, door swings and furniture may make up all the rest."""
_MERGE_RATIO = 0.9
"""This is high, since a doorway is nearly as wide as a corridor. Regions that no wall divides are rejoined later."""
_OUTSIDE = 0
# What is drawn at a cell.
_OPEN = 0
_LINE = 1
_WALL = 2


@dataclass(frozen=True)
class PlanComparison:
    """The differences between some rooms and a drawing. Shapes are in its pixels, and rooms are given by index.

    Attributes:
        missing: The drawn rooms that no room covers.
        merged: For a room, the several drawn rooms that it covers.
        invented: The rooms that lie where the drawing shows none.
    """

    missing: list[Polygon]
    merged: dict[int, list[Polygon]]
    invented: list[int]

    @property
    def lost_rooms(self) -> int:
        return len(self.missing) + sum(len(parts) - 1 for parts in self.merged.values())

    def unmet(self, names: list[str]) -> list[str]:
        """Return the differences in plain phrases, given the name of each room."""
        phrases = []
        if self.missing:
            phrases.append(f"{pluralize(len(self.missing), 'drawn room')} (missing: red in the overlay)")
        for index, parts in self.merged.items():
            phrases.append(f"{len(parts)} separate drawn rooms (merged into {names[index]}: orange in the overlay)")
        phrases += [f"the outline of the plan ({names[index]} is not in the drawing)" for index in self.invented]
        return phrases


@dataclass(frozen=True)
class _Borders:
    """The `cells` at which two regions meet, with each one's pair of regions and its kind (open, line or wall)."""

    pairs: Ints
    cells: Ints
    kinds: Ints

    def walled_fraction(self, region: int) -> float:
        kinds = self.kinds[(self.pairs == region).any(axis=1)]
        return float(np.mean(kinds == _WALL)) if kinds.size else 0.0


@dataclass(frozen=True)
class _Regions:
    """The regions of a drawing: their `borders`, the `areas` of their paper, and whether each is wider than a door."""

    borders: _Borders
    areas: Floats
    is_wide: Mask
    cell: float


def compare_with_drawing(drawing: Drawing, rooms: list[Polygon], metres_per_pixel: float) -> PlanComparison:
    """Compare rooms, given in a drawing's pixels, with the drawing. The scale may be rough: it only sets thresholds."""
    cell = _CELL_PIXELS * max(metres_per_pixel, _MIN_PLAN_SIZE / DRAWING_SIZE)
    cores = drawing.equalized_ink() > 0.55
    lines = _structural_lines(drawing, cores, rooms, pixel=cell / _CELL_PIXELS)
    marks = _to_cells(lines)
    paper = ~_closing(marks, _MAX_WALL_CAVITY / cell)
    labels = _segment_paper(paper, cell)

    room_numbers = _rasterize(rooms, paper.shape)
    darkness = _to_cells(ndimage.gaussian_filter(drawing.ink, 2))
    is_wall = _find_walls(cores & lines, paper, darkness, room_numbers)
    kinds = np.select([is_wall, ndimage.maximum_filter(marks, 3)], [_WALL, _LINE], _OPEN)
    # The area of each region's paper under each room. Column 0 is for no room.
    overlaps = np.zeros((labels.max() + 1, len(rooms) + 1))
    np.add.at(overlaps, (labels[paper], room_numbers[paper]), cell**2)
    is_wide = _holds_square(labels, paper, _MAX_DOORWAY / cell)
    regions = _Regions(_find_borders(labels, kinds), overlaps.sum(axis=1), is_wide, cell)
    is_room = (regions.areas >= _MIN_ROOM_AREA) & _holds_square(labels, paper, _MIN_ROOM_WIDTH / cell)
    is_room[_OUTSIDE] = False
    is_covered = overlaps[:, 1:].sum(axis=1) >= _MIN_COVER * regions.areas

    # In a large plan the walls are hardly heavier than the dimension lines, and the strips under those are wide.
    is_darkest = ndimage.maximum_filter(darkness > 0.7 * _percentile_on_outlines(darkness, room_numbers, 70), 3)
    is_indoors = _is_within_walls(labels, paper, is_wall, cell)
    is_indoors &= is_wide | _is_within_walls(labels, paper, is_wall & is_darkest, cell)
    missing = []
    for region in np.flatnonzero(is_room & is_indoors & ~is_covered).tolist():
        if regions.borders.walled_fraction(region) >= _MIN_WALLED_FRACTION:
            missing.append(_outline(labels == region))

    merged = {}
    for index in range(len(rooms)):
        is_under_room = is_room & is_covered & (overlaps[:, 1:].argmax(axis=1) == index)
        groups = _group_into_rooms(np.flatnonzero(is_under_room), regions)
        if len(groups) > 1:
            merged[index] = [_outline(np.isin(labels, group)) for group in groups]
    invented = np.flatnonzero(overlaps[_OUTSIDE, 1:] > 0.7 * overlaps[:, 1:].sum(axis=0))
    return PlanComparison(missing, merged, invented.tolist())


def _structural_lines(drawing: Drawing, cores: Mask, rooms: list[Polygon], pixel: float) -> Mask:
    """Return the lines without text, specks and the sheet's border. `pixel` is a pixel's size in metres."""
    lines = drawing.lines & ~_find_text(cores, pixel) & ~_find_sheet_border(drawing.lines, rooms, pixel)
    labels, _ = ndimage.label(lines, EIGHT_CONNECTED)
    is_large = np.bincount(labels.ravel(), cores.ravel()) >= _MIN_MARK_AREA
    return np.asarray(lines & is_large[labels])


def _find_text(cores: Mask, pixel: float) -> Mask:
    """Return a mask of letters, words and specks with their fringes. Solid blocks and plain lines may be walls."""
    labels, _ = ndimage.label(cores, EIGHT_CONNECTED)
    is_text = [False]
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        component = labels[box] == label
        short_side, long_side = min(component.shape) * pixel, max(component.shape) * pixel
        is_solid = component.mean() > 0.8 and short_side > 0.08
        is_word = short_side < _MAX_LETTER_HEIGHT and long_side < 2.5 and max_crossings(component) > 3
        is_text.append(is_word or (long_side < _MAX_LETTER_HEIGHT and not is_solid))
    text = np.array(is_text)[labels]
    return np.asarray(ndimage.maximum_filter(text, 7) & ~ndimage.maximum_filter(cores & ~text, 3))


def _find_sheet_border(lines: Mask, rooms: list[Polygon], pixel: float) -> Mask:
    """Return the connected components whose bounding box contains all the rooms, and that touch no room."""
    labels, _ = ndimage.label(lines, EIGHT_CONNECTED)
    building = shapely.union_all(rooms).buffer(0.2 / pixel)
    border = np.zeros_like(lines)
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        if shapely.box(columns.start, rows.start, columns.stop, rows.stop).covers(building):
            y, x = np.nonzero(labels == label)
            if not shapely.contains_xy(building, x[::5], y[::5]).any():
                border[y, x] = True
    return border


def _to_cells(pixels: NDArray[Any]) -> NDArray[Any]:
    """Downsample an image by its maximum, and pad it."""
    return np.pad(ndimage.maximum_filter(pixels, _CELL_PIXELS)[::_CELL_PIXELS, ::_CELL_PIXELS], _PADDING)


def _closing(cells: Mask, width: float) -> Mask:
    """Fill the spaces that are narrower than a width."""
    size = int(width) | 1
    return np.asarray(ndimage.minimum_filter(ndimage.maximum_filter(cells, size), size))


def _segment_paper(paper: Mask, cell: float) -> Ints:
    """Return the region label of each cell. A cell with ink takes the label of the nearest paper."""
    inner = np.pad(paper[1:-1, 1:-1], 1)
    labels, _ = segment_rooms(inner, cell, min_width=_MIN_ROOM_WIDTH, pillar_area=0, merge_ratio=_MERGE_RATIO)
    is_outside = np.isin(labels, labels[[1, 1, -2, -2], [1, -2, 1, -2]])
    # A hall hardly narrows at its front door, so the watershed gives it to the outside.
    door = int(_USUAL_DOORWAY / cell) | 1
    filled = ~touching_border(~ndimage.maximum_filter(~paper, door))
    halls, _ = ndimage.label(is_outside & ndimage.minimum_filter(filled, door))
    labels = np.where(is_outside, halls, labels + halls.max())
    nearest = ndimage.distance_transform_edt(~inner, return_distances=False, return_indices=True)
    return np.unique(labels[tuple(nearest)], return_inverse=True)[1].reshape(paper.shape)


def _rasterize(shapes: list[Polygon], size: tuple[int, ...]) -> Ints:
    """Return, for each cell, the 1-based index of the shape that covers it, or 0 if none does."""
    image = Image.new("I", (size[1], size[0]))
    for number, shape in enumerate(shapes, 1):
        corners = shapely.get_coordinates(shape.exterior) / _CELL_PIXELS + _PADDING
        ImageDraw.Draw(image).polygon(corners.ravel().tolist(), number)
    return np.asarray(image, np.int64)


def _find_walls(cores: Mask, paper: Mask, darkness: Floats, room_numbers: Ints) -> Mask:
    """Return the cells whose ink is about as thick and dark as the lighter walls under the rooms' outlines."""
    half_widths = _to_cells(ndimage.distance_transform_edt(cores))
    thin, usual, thick = (_percentile_on_outlines(half_widths, room_numbers, each) for each in (35, 60, 80))
    if usual >= _SOLID_HALF_WIDTH:
        return np.asarray(ndimage.maximum_filter(half_widths > max(1.5, min(0.7 * thin, 0.27 * thick)), 5))
    # The walls are single or double lines. The inside of a double one is not paper.
    depths = ndimage.distance_transform_edt(~paper)
    min_thickness = 0.6 * _percentile_on_outlines(depths, room_numbers, 30) - 0.4
    thickness = ndimage.maximum_filter(depths, 5)
    is_dark = ndimage.maximum_filter(darkness, 3) > 0.65 * _percentile_on_outlines(darkness, room_numbers, 30)
    return np.asarray(~paper & (thickness >= min_thickness) & (is_dark | (thickness > 2.5)))


def _percentile_on_outlines(image: Floats, room_numbers: Ints, percentile: float) -> float:
    """Return a percentile of an image over the marks that the rooms' outlines run along."""
    on_outline = ndimage.maximum_filter(room_numbers, 2) != ndimage.minimum_filter(room_numbers, 2)
    values = ndimage.maximum_filter(image, 9)[on_outline]
    return float(np.percentile(values[values > 0], percentile)) if values.any() else 0.0


def _find_borders(labels: Ints, kinds: Ints) -> _Borders:
    pairs = []
    cells = []
    border_kinds = []
    for step in ((1, 0), (0, 1)):
        here = np.argwhere(labels != np.roll(labels, step, (0, 1)))
        there = here - step
        pairs.append(np.sort(np.column_stack([labels[tuple(here.T)], labels[tuple(there.T)]])))
        cells.append(here)
        border_kinds.append(np.maximum(kinds[tuple(here.T)], kinds[tuple(there.T)]))
    return _Borders(np.concatenate(pairs), np.concatenate(cells), np.concatenate(border_kinds))


def _holds_square(labels: Ints, paper: Mask, side: float) -> Mask:
    """Return, for each region, whether a square of bare paper with this side, in cells, fits in it."""
    centres = ndimage.minimum_filter(paper, max(1, int(side)))
    return np.bincount(labels[centres], minlength=labels.max() + 1) > 0


def _is_within_walls(labels: Ints, paper: Mask, is_wall: Mask, cell: float) -> Mask:
    """Return, for each region, whether it lies within the walls' hull. An area inside dimension lines does not."""
    walls, _ = ndimage.label(is_wall, EIGHT_CONNECTED)
    is_long = [False, *(max(walls[box].shape) * cell > _MIN_ROOM_WIDTH for box in ndimage.find_objects(walls))]
    sizes = np.bincount(labels[paper], minlength=labels.max() + 1)
    if not any(is_long):
        return np.zeros(len(sizes), bool)
    hull = shapely.multipoints(_edge_pixels(np.array(is_long)[walls])).convex_hull.buffer(_CELL_PIXELS)

    def sizes_within(shape: Polygon) -> Ints:
        return np.bincount(labels[paper & (_rasterize([shape], paper.shape) > 0)], minlength=len(sizes))

    # A room with glass on two sides lies outside the hull.
    return np.asarray((sizes_within(hull) >= 0.9 * sizes) | (sizes_within(hull.envelope) >= 0.98 * sizes))


def _group_into_rooms(members: Ints, regions: _Regions) -> list[Ints]:
    """Group some regions into the rooms that walls divide. Furniture also cuts a room into regions."""
    borders = regions.borders
    areas = regions.areas[members]
    is_joined = np.zeros((len(members), len(members)), bool)
    divided = []
    divided_by_long_wall = []
    for i, j in itertools.combinations(range(len(members)), 2):
        between = (borders.pairs == members[[i, j]]).all(axis=1)
        if not between.any():
            continue
        kinds = borders.kinds[between]
        are_large = min(areas[i], areas[j]) > _MAX_FURNITURE_AREA
        if _is_dividing_wall(borders.cells[between] * regions.cell, kinds, regions.cell, are_large):
            divided.append((i, j))
            if are_large and np.sum(kinds == _WALL) * regions.cell > _LONG_WALL:
                divided_by_long_wall.append((i, j))
        else:
            is_joined[i, j] = True
    _, group_of = connected_components(sparse.csr_array(is_joined), directed=False)
    # The two sides of a long wall are two rooms, even if a path around it was mistaken for open floor.
    for i, j in divided_by_long_wall:
        if group_of[i] == group_of[j]:
            group_of[j] = group_of.max() + 1
    groups = {group_of[each] for i, j in divided if group_of[i] != group_of[j] for each in (i, j)}
    # Wide regions may not touch at all, if the swings of doors fill the way between them.
    wide_groups = set(group_of[regions.is_wide[members] & (areas > _MAX_FURNITURE_AREA)])
    if len(wide_groups) > 1:
        groups |= wide_groups
    if not groups:
        return _split_room_from_corridor(members, regions)
    return [members[group_of == group] for group in sorted(groups)]


def _split_room_from_corridor(members: Ints, regions: _Regions) -> list[Ints]:
    """Split regions into one wide room and the rest, if only a doorway joins the two. Otherwise return [].

    A corridor is cut into many regions, and the one at a room's door may share hardly any wall with that room.
    """
    borders = regions.borders
    for room in members[regions.is_wide[members] & (regions.areas[members] > _MIN_WIDE_ROOM_AREA)]:
        rest = members[members != room]
        rest_area = regions.areas[rest].sum()
        between = (borders.pairs == room).any(axis=1) & np.isin(borders.pairs, rest).any(axis=1)
        if not between.any() or rest_area <= _MAX_FURNITURE_AREA:
            continue
        open_length = np.sum(borders.kinds[between] == _OPEN) * regions.cell
        wall_length = np.sum(borders.kinds[between] == _WALL) * regions.cell
        is_door_in_wall = wall_length >= _WALL_BESIDE_A_DOOR and open_length <= _MAX_DOORWAY
        # A door across the end of a corridor leaves no space for a wall.
        is_corridor = not regions.is_wide[rest].any() and min(regions.areas[room], rest_area) > _LONG_CORRIDOR_AREA
        if is_door_in_wall or (is_corridor and open_length <= _USUAL_DOORWAY):
            return [np.array([room]), rest]
    return []


def _is_dividing_wall(points: Floats, kinds: Ints, cell: float, are_large: bool) -> bool:
    """Whether a border is a wall, with or without a doorway. If both regions `are_large`, a lighter line counts too."""
    wall = points[kinds == _WALL]
    open_length = np.sum(kinds == _OPEN) * cell
    # The leaf of an open door nearly spans a corridor.
    if len(points) * cell < _MAX_DOORWAY and 0.1 < open_length < _MIN_DOORWAY:
        return False
    # The swing of a door bends a border, but furniture does not shut two large regions off from each other.
    barrier = wall if open_length > 0.1 else points
    if are_large and open_length < _MIN_DOORWAY and len(barrier) * cell >= _MIN_ROOM_WIDTH:
        return True
    is_doorway = (len(points) - len(wall)) * cell <= _USUAL_DOORWAY
    min_fraction = 0.3 if is_doorway else 0.42
    if len(wall) * cell >= _MIN_WALL_LENGTH and len(wall) > min_fraction * len(points):
        return _is_straight(wall, cell)
    line = points[kinds != _OPEN]
    is_long = len(line) * cell > _MAX_DOORWAY and len(line) >= 0.6 * len(points)
    return are_large and is_long and _is_straight(line, cell)


def _is_straight(points: Floats, cell: float) -> bool:
    """Whether most of some points lie along a few long straight lines, as those of a door's arc do not.

    Lines are found one at a time by a Hough vote, and their points are removed.
    """
    angles = np.radians(np.arange(0, 180, 3))
    normals = np.array([np.cos(angles), np.sin(angles)])
    min_votes = min(0.85 * len(points), _STRAIGHT_LENGTH / cell)
    remaining = points
    while len(remaining) > 0.45 * len(points):
        offsets = remaining @ normals
        candidate_offsets = offsets[:: len(remaining) // 20 + 1]
        is_near = np.abs(offsets[:, None] - candidate_offsets).reshape(len(remaining), -1) < _STRAIGHT_TOLERANCE
        on_line = is_near[:, is_near.sum(axis=0).argmax()]
        if on_line.sum() < min_votes:
            return False
        remaining = remaining[~on_line]
    return True


def _edge_pixels(cells: Mask) -> Ints:
    """Return the cells at the edge of a mask, as points in the drawing's pixels."""
    return (np.argwhere(cells & ~ndimage.minimum_filter(cells, 3))[:, ::-1] - _PADDING) * _CELL_PIXELS


def _outline(cells: Mask) -> Polygon:
    hull = shapely.concave_hull(shapely.multipoints(_edge_pixels(cells)), 0.05)
    return hull.buffer(_CELL_PIXELS / 2).simplify(_CELL_PIXELS)
