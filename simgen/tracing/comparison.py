"""Checking rooms against a drawing, by a method that shares nothing with the tracer's strokes, gaps and faces.

The bare paper is cut into regions where it narrows, by a watershed. A region that is walled in and lies under no room
is missing. Two regions under one room, with a wall between them, are merged.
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
from simgen.scene.room_segmentation import segment_rooms
from simgen.tracing.binarize import EXTENT, Drawing, Mask

# In metres and square metres.
_NARROWEST_ROOM, _SMALLEST_ROOM, _LARGEST_FURNITURE = 0.9, 1.3, 5.0
_SMALLEST_WIDE_ROOM, _LONG_CORRIDOR, _WALL_BESIDE_A_DOOR = 4.0, 10.0, 1.0
_WIDEST_SLOT = 0.34
"""A narrower strip of paper is the inside of a double-line wall or of a window."""
_TALLEST_LETTER, _SHORTEST_WALL, _LONG_WALL = 0.5, 0.3, 2.5
_NARROWEST_DOORWAY, _USUAL_DOORWAY, _WIDEST_DOORWAY = 0.55, 1.1, 1.7
_STRAIGHT_STRETCH, _WOBBLE = 1.3, 0.06
_SMALLEST_PLAN = 6.5

_CELL, _SMALLEST_MARK = 2, 25
"""In pixels."""
_MARGIN = 60
"""The cells of paper that are added all round, so that the outside is wider than any opening into it."""
_LEAST_COVER = 0.6
_LEAST_WALLED = 0.15
"""Windows, the swing of a door and furniture may make up all the rest of the border of a small room."""
_OPEN_NECK = 0.9
"""A doorway is nearly as wide as a corridor. Regions that no wall divides are joined again later."""
_SOLID = 3.5
"""Half the width of a solid wall, in pixels."""
_OUTSIDE = 0
_OPEN, _LINE, _WALL = range(3)


@dataclass(frozen=True)
class Comparison:
    """Where some rooms differ from a drawing. Shapes are in the drawing's pixels, and rooms are given by index.

    `missing` are drawn rooms that no room covers. `merged` has, for a room, the several drawn rooms that it covers.
    `invented` rooms lie where the drawing shows none.
    """

    missing: list[Polygon]
    merged: dict[int, list[Polygon]]
    invented: list[int]

    @property
    def lost_rooms(self) -> int:
        return len(self.missing) + sum(len(parts) - 1 for parts in self.merged.values())

    def unmet(self, names: list[str]) -> list[str]:
        """The differences in plain phrases, given the name of each room."""
        phrases = []
        if count := len(self.missing):
            phrases.append(f"{count} drawn room{'s' if count > 1 else ''} (missing: red in the overlay)")
        for index, parts in self.merged.items():
            phrases.append(f"{len(parts)} separate drawn rooms (merged into {names[index]}: orange in the overlay)")
        phrases += [f"the outline of the plan ({names[index]} is not in the drawing)" for index in self.invented]
        return phrases


@dataclass(frozen=True)
class _Borders:
    """The places where two regions meet: the `pairs` of regions, the `cells`, and the `kinds` of mark there."""

    pairs: Ints
    cells: Ints
    kinds: Ints

    def walled_share(self, region: int) -> float:
        kinds = self.kinds[(self.pairs == region).any(axis=1)]
        return float(np.mean(kinds == _WALL)) if kinds.size else 0.0


def compare_with_drawing(drawing: Drawing, rooms: list[Polygon], metres_per_pixel: float) -> Comparison:
    """The `rooms` are in the drawing's pixels. The scale need only be rough: it says how small a room can be."""
    cell = _CELL * max(metres_per_pixel, _SMALLEST_PLAN / EXTENT)
    cores = drawing.evened() > 0.55
    lines = drawing.lines & ~_lettering(cores, cell / _CELL) & ~_sheet_border(drawing.lines, rooms, cell / _CELL)
    lines = _without_specks(lines, cores)
    marks = _in_cells(lines)
    paper = ~_closed(marks, _WIDEST_SLOT / cell)
    regions = _regions(paper, cell)
    count = regions.max() + 1

    room_of_cell = _painted(rooms, paper.shape)
    weight = _in_cells(ndimage.gaussian_filter(drawing.ink, 2))
    is_wall = _walls(cores & lines, paper, weight, room_of_cell)
    borders = _borders(regions, np.where(is_wall, _WALL, np.where(ndimage.maximum_filter(marks, 3), _LINE, _OPEN)))
    overlaps = np.zeros((count, len(rooms) + 1))
    np.add.at(overlaps, (regions[paper], room_of_cell[paper]), cell**2)
    areas = overlaps.sum(axis=1)
    is_room = (areas >= _SMALLEST_ROOM) & _holds_a_square(regions, paper, _NARROWEST_ROOM / cell)
    is_room[_OUTSIDE] = False

    is_covered = overlaps[:, 1:].sum(axis=1) >= _LEAST_COVER * areas
    is_within = _is_within_the_walls(regions, paper, is_wall, cell)
    # In a large plan the walls are hardly heavier than the dimension lines, and the strips under those are wide.
    is_heaviest = ndimage.maximum_filter(weight > 0.7 * _under_the_outlines(weight, room_of_cell, 70), 3)
    is_wide = _holds_a_square(regions, paper, _WIDEST_DOORWAY / cell)
    is_within &= is_wide | _is_within_the_walls(regions, paper, is_wall & is_heaviest, cell)
    uncovered = np.flatnonzero(is_room & is_within & ~is_covered).tolist()
    missing = [_shape(regions == each) for each in uncovered if borders.walled_share(each) >= _LEAST_WALLED]

    merged = {}
    for index in range(len(rooms)):
        own = np.flatnonzero(is_room & is_covered & (overlaps[:, 1:].argmax(axis=1) == index))
        groups = _separate_rooms(own, borders, areas, is_wide, cell)
        if len(groups) > 1:
            merged[index] = [_shape(np.isin(regions, group)) for group in groups]
    invented = np.flatnonzero(overlaps[_OUTSIDE, 1:] > 0.7 * overlaps[:, 1:].sum(axis=0))
    return Comparison(missing, merged, invented.tolist())


def _lettering(cores: Mask, pixel: float) -> Mask:
    """Letters, words and specks, with their pale fringes. A bit of wall is solid, or one plain line."""
    pieces, _ = ndimage.label(cores, np.ones((3, 3)))
    is_letter = [False]
    for number, box in enumerate(ndimage.find_objects(pieces), 1):
        own = pieces[box] == number
        is_solid = own.mean() > 0.8 and min(own.shape) * pixel > 0.08
        crossings = max(np.diff(own, axis=axis, prepend=False).sum(axis=axis).max() for axis in (0, 1)) // 2
        is_word = min(own.shape) * pixel < _TALLEST_LETTER and max(own.shape) * pixel < 2.5 and crossings > 3
        is_letter.append(is_word or (max(own.shape) * pixel < _TALLEST_LETTER and not is_solid))
    letters = np.array(is_letter)[pieces]
    return np.asarray(ndimage.maximum_filter(letters, 7) & ~ndimage.maximum_filter(cores & ~letters, 3))


def _without_specks(lines: Mask, cores: Mask) -> Mask:
    pieces, _ = ndimage.label(lines, np.ones((3, 3)))
    return np.asarray(lines & (np.bincount(pieces.ravel(), cores.ravel()) >= _SMALLEST_MARK)[pieces])


def _sheet_border(lines: Mask, rooms: list[Polygon], pixel: float) -> Mask:
    """The lines that run all round the rooms and come near none, with whatever is joined to them."""
    pieces, _ = ndimage.label(lines, np.ones((3, 3)))
    building = shapely.union_all(rooms).buffer(0.2 / pixel)
    border = np.zeros_like(lines)
    for number, (rows, columns) in enumerate(ndimage.find_objects(pieces), 1):
        if shapely.box(columns.start, rows.start, columns.stop, rows.stop).covers(building):
            y, x = np.nonzero(pieces == number)
            if not shapely.contains_xy(building, x[::5], y[::5]).any():
                border[y, x] = True
    return border


def _in_cells(pixels: NDArray[Any]) -> NDArray[Any]:
    return np.pad(ndimage.maximum_filter(pixels, _CELL)[::_CELL, ::_CELL], _MARGIN)


def _closed(cells: Mask, width: float) -> Mask:
    """With the spaces filled that are narrower than a width."""
    size = int(width) | 1
    return np.asarray(ndimage.minimum_filter(ndimage.maximum_filter(cells, size), size))


def _filled(cells: Mask) -> Mask:
    spaces, _ = ndimage.label(np.pad(~cells, 1, constant_values=True))
    return np.asarray(spaces != spaces[0, 0])[1:-1, 1:-1]


def _regions(paper: Mask, cell: float) -> Ints:
    """The number of each cell's region. A mark belongs to the nearest paper."""
    inner = np.pad(paper[1:-1, 1:-1], 1)
    labels, _ = segment_rooms(inner, cell, min_width=_NARROWEST_ROOM, pillar_area=0, merge_ratio=_OPEN_NECK)
    is_outside = np.isin(labels, labels[[1, 1, -2, -2], [1, -2, 1, -2]])
    # A hall hardly narrows at its front door, so the watershed gives it to the outside.
    door = int(_USUAL_DOORWAY / cell) | 1
    silhouette = ndimage.minimum_filter(_filled(ndimage.maximum_filter(~paper, door)), door)
    halls, _ = ndimage.label(is_outside & silhouette)
    labels = np.where(is_outside, halls, labels + halls.max())
    nearest = ndimage.distance_transform_edt(~inner, return_distances=False, return_indices=True)
    return np.unique(labels[tuple(nearest)], return_inverse=True)[1].reshape(paper.shape)


def _painted(shapes: list[Polygon], size: tuple[int, ...]) -> Ints:
    """For each cell, the number of the shape that covers it, from 1, or 0."""
    image = Image.new("I", (size[1], size[0]))
    for number, shape in enumerate(shapes, 1):
        corners = shapely.get_coordinates(shape.exterior) / _CELL + _MARGIN
        ImageDraw.Draw(image).polygon(corners.ravel().tolist(), number)
    return np.asarray(image, np.int64)


def _walls(cores: Mask, paper: Mask, weight: Floats, room_of_cell: Ints) -> Mask:
    """The marks that are about as thick and dark as the lighter of those under the rooms' outlines."""
    solid = _in_cells(ndimage.distance_transform_edt(cores))
    thinner, usual, thicker = (_under_the_outlines(solid, room_of_cell, percentile) for percentile in (35, 60, 80))
    if usual >= _SOLID:
        return np.asarray(ndimage.maximum_filter(solid > max(1.5, min(0.7 * thinner, 0.27 * thicker)), 5))
    # The walls are single or double lines. The inside of a double one is not paper.
    filled = ndimage.distance_transform_edt(~paper)
    least = 0.6 * _under_the_outlines(filled, room_of_cell, 30) - 0.4
    thickness = ndimage.maximum_filter(filled, 5)
    is_dark = ndimage.maximum_filter(weight, 3) > 0.65 * _under_the_outlines(weight, room_of_cell, 30)
    return np.asarray(~paper & (thickness >= least) & (is_dark | (thickness > 2.5)))


def _under_the_outlines(measure: Floats, room_of_cell: Ints, percentile: float) -> float:
    """A percentile of some measure of the marks that the rooms' outlines run along."""
    on_outline = ndimage.maximum_filter(room_of_cell, 2) != ndimage.minimum_filter(room_of_cell, 2)
    found = ndimage.maximum_filter(measure, 9)[on_outline]
    return float(np.percentile(found[found > 0], percentile)) if found.any() else 0.0


def _borders(regions: Ints, kinds: Ints) -> _Borders:
    pairs, cells, found = [], [], []
    for step in ((1, 0), (0, 1)):
        here = np.argwhere(regions != np.roll(regions, step, (0, 1)))
        there = here - step
        pairs.append(np.sort(np.column_stack([regions[tuple(here.T)], regions[tuple(there.T)]])))
        cells.append(here)
        found.append(np.maximum(kinds[tuple(here.T)], kinds[tuple(there.T)]))
    return _Borders(np.concatenate(pairs), np.concatenate(cells), np.concatenate(found))


def _holds_a_square(regions: Ints, paper: Mask, side: float) -> Mask:
    middles = ndimage.minimum_filter(paper, max(1, int(side)))
    return np.bincount(regions[middles], minlength=regions.max() + 1) > 0


def _is_within_the_walls(regions: Ints, paper: Mask, is_wall: Mask, cell: float) -> Mask:
    """For each region, whether the walls span it. A yard that only dimension lines close off reaches beyond them."""
    pieces, _ = ndimage.label(is_wall, np.ones((3, 3)))
    is_long = [False, *(max(pieces[box].shape) * cell > _NARROWEST_ROOM for box in ndimage.find_objects(pieces))]
    sizes = np.bincount(regions[paper], minlength=regions.max() + 1)
    if not any(is_long):
        return np.zeros(len(sizes), bool)
    hull = shapely.multipoints(_edge(np.array(is_long)[pieces])).convex_hull.buffer(_CELL)

    def cells_in(shape: Polygon) -> Ints:
        return np.bincount(regions[paper & (_painted([shape], paper.shape) > 0)], minlength=len(sizes))

    # A room with glass on two sides lies outside the hull.
    return np.asarray((cells_in(hull) >= 0.9 * sizes) | (cells_in(hull.envelope) >= 0.98 * sizes))


def _separate_rooms(own: Ints, borders: _Borders, areas: Floats, is_wide: Mask, cell: float) -> list[Ints]:
    """Some regions in groups that walls divide. Furniture also cuts a room into regions, which stay in one group."""
    is_joined = np.zeros((len(own), len(own)), bool)
    divided = []
    walled_in = []
    for i, j in itertools.combinations(range(len(own)), 2):
        between = (borders.pairs == own[[i, j]]).all(axis=1)
        if not between.any():
            continue
        is_large = areas[own[[i, j]]].min() > _LARGEST_FURNITURE
        if _divides(borders.cells[between] * cell, borders.kinds[between], cell, is_large):
            divided.append((i, j))
            if is_large and np.sum(borders.kinds[between] == _WALL) * cell > _LONG_WALL:
                walled_in.append((i, j))
        else:
            is_joined[i, j] = True
    _, group_of = connected_components(sparse.csr_array(is_joined), directed=False)
    # The two sides of a long wall are two rooms, even if a way round it has passed for open floor.
    for i, j in walled_in:
        if group_of[i] == group_of[j]:
            group_of[j] = group_of.max() + 1
    groups = {group_of[each] for i, j in divided if group_of[i] != group_of[j] for each in (i, j)}
    # Wide regions may not touch at all, if the swings of doors fill the way between them.
    wide = set(group_of[is_wide[own] & (areas[own] > _LARGEST_FURNITURE)])
    if len(wide) > 1:
        groups |= wide
    if not groups:
        return _room_and_corridor(own, borders, areas, is_wide, cell)
    return [own[group_of == group] for group in sorted(groups)]


def _room_and_corridor(own: Ints, borders: _Borders, areas: Floats, is_wide: Mask, cell: float) -> list[Ints]:
    """A wide region and the rest, if only a doorway joins the two.

    A corridor is cut into many regions, and the one at a room's door may share hardly any wall with that room.
    """
    for room in own[is_wide[own] & (areas[own] > _SMALLEST_WIDE_ROOM)]:
        rest = own[own != room]
        between = (borders.pairs == room).any(axis=1) & np.isin(borders.pairs, rest).any(axis=1)
        if not between.any() or areas[rest].sum() <= _LARGEST_FURNITURE:
            continue
        opening = np.sum(borders.kinds[between] == _OPEN) * cell
        wall = np.sum(borders.kinds[between] == _WALL) * cell
        is_beside = wall >= _WALL_BESIDE_A_DOOR and opening <= _WIDEST_DOORWAY
        # A door across the end of a corridor leaves no space for a wall.
        is_corridor = not is_wide[rest].any() and min(areas[room], areas[rest].sum()) > _LONG_CORRIDOR
        if is_beside or (is_corridor and opening <= _USUAL_DOORWAY):
            return [np.array([room]), rest]
    return []


def _divides(points: Floats, kinds: Ints, cell: float, is_large: bool) -> bool:
    """Whether a border is a wall, with or without a doorway. Between large regions, a lighter line will do."""
    wall = points[kinds == _WALL]
    # The leaf of an open door nearly spans a corridor.
    if len(points) * cell < _WIDEST_DOORWAY and 0.1 < np.sum(kinds == _OPEN) * cell < _NARROWEST_DOORWAY:
        return False
    # The swing of a door bends a border, but furniture does not shut two large regions off from each other.
    opening = np.sum(kinds == _OPEN) * cell
    if is_large and opening < _NARROWEST_DOORWAY and len(wall if opening > 0.1 else points) * cell >= _NARROWEST_ROOM:
        return True
    is_doorway = (len(points) - len(wall)) * cell <= _USUAL_DOORWAY
    least_share = 0.3 if is_doorway else 0.42
    if len(wall) * cell >= _SHORTEST_WALL and len(wall) > least_share * len(points):
        return _is_straight(wall, cell)
    line = points[kinds != _OPEN]
    is_long = len(line) * cell > _WIDEST_DOORWAY and len(line) >= 0.6 * len(points)
    return is_large and is_long and _is_straight(line, cell)


def _is_straight(points: Floats, cell: float) -> bool:
    """Whether most of some points lie along a few long straight lines, as those of a door's arc do not."""
    angles = np.radians(np.arange(0, 180, 3))
    normals = np.array([np.cos(angles), np.sin(angles)])
    least = min(0.85 * len(points), _STRAIGHT_STRETCH / cell)
    left = points
    while len(left) > 0.45 * len(points):
        offsets = left @ normals
        distances = np.abs(offsets[:, None] - offsets[None, :: len(left) // 20 + 1]).reshape(len(left), -1)
        on_line = distances[:, (distances < _WOBBLE).sum(axis=0).argmax()] < _WOBBLE
        if on_line.sum() < least:
            return False
        left = left[~on_line]
    return True


def _edge(cells: Mask) -> Ints:
    """The cells at the edge of some, in the drawing's pixels."""
    return (np.argwhere(cells & ~ndimage.minimum_filter(cells, 3))[:, ::-1] - _MARGIN) * _CELL


def _shape(cells: Mask) -> Polygon:
    return shapely.concave_hull(shapely.multipoints(_edge(cells)), 0.05).buffer(_CELL / 2).simplify(_CELL)
