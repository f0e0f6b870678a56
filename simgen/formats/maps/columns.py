"""Rasterising surfaces and points into a 2.5D grid, whose cells each hold a range of heights. Lengths are in metres."""

import math

import numpy as np

from simgen.core.kernel import Bools, Floats, Floats32, Ints, kernel
from simgen.formats.maps.grids import WALL_COLOUR, GridFrame, cover_with_rectangles, make_box
from simgen.formats.maps.map_data import check_bounds, check_grid_size
from simgen.formats.textures import to_hex, to_srgb
from simgen.formats.triangles import weld_vertices
from simgen.world.navigation import Body
from simgen.world.world import SceneObject

DEFAULT_CELL = 0.05

_HEIGHT_STEP = 0.2
"""The least height of a bin. Adjacent columns whose bottoms and tops fall in the same bins can share a box."""
_HEIGHT_BINS = 15
_WALL_LABEL = 255
_BACK_OFFSET = 1e-4
"""A face is moved back by this, so that one on the border of two cells falls in the cell behind it."""

# The channels of a cell: its lowest and highest points, the sums of their colours, and their number.
_BOTTOM = 0
_TOP = 1
_RED = 2
_COUNT = 5


def headroom_for(body: Body) -> float:
    """Return the height above which geometry, such as ceilings and lintels, is not an obstacle."""
    return max(1.9, body.height + 0.1)


class ColumnGrid:
    """A grid that covers `low` to `high` plus a border of one cell, with the height range and colour of each cell.

    Heights are above the floor. Points within `floor_tolerance` of it count as floor, and points above `headroom` are
    ignored.
    """

    def __init__(self, low: Floats, high: Floats, cell: float, floor_tolerance: float, headroom: float) -> None:
        check_bounds((*low[:2].tolist(), *high[:2].tolist()))
        first = np.floor(low[:2] / cell + 1e-3) - 1
        last = np.ceil(high[:2] / cell - 1e-3) + 1
        check_grid_size(last[0] - first[0], last[1] - first[1], f"cells of {cell:g} m")
        shape = tuple((last - first).astype(int))
        self.frame = GridFrame(cell, (first[0] * cell, first[1] * cell))
        self.floor_tolerance = float(floor_tolerance)
        self.headroom = float(headroom)
        self.has_floor: Bools = np.zeros(shape, bool)
        self._cells: Floats32 = np.zeros((*shape, _COUNT + 1), np.float32)

    @property
    def occupied(self) -> Bools:
        return self._cells[..., _COUNT] > 0

    @property
    def tops(self) -> Floats32:
        """The highest point of each occupied cell."""
        return self._cells[..., _TOP]

    def add_surface(self, corners: Floats, colours: Floats, *, solid: bool = False) -> None:
        """Add triangles (N, 3, xyz), with a linear RGB colour for each. If `solid`, a watertight mesh is filled."""
        local = corners - (*self.frame.origin, 0.0)
        if solid and _is_watertight(corners):
            self._fill_interior(local, colours.mean(axis=0))
        colours = np.array(colours, np.float64)
        _add_triangles(
            self._cells, self.has_floor, local, colours, self.frame.cell, self.floor_tolerance, self.headroom
        )

    def add_points(self, points: Floats, colours: Floats) -> None:
        """Add points (N, xyz), with a linear RGB colour for each."""
        local = points - (*self.frame.origin, 0.0)
        colours = np.array(colours, np.float64)
        _add_points(self._cells, self.has_floor, local, colours, self.frame.cell, self.floor_tolerance, self.headroom)

    def _fill_interior(self, local: Floats, colour: Floats) -> None:
        in_cells = local / (self.frame.cell, self.frame.cell, 1)
        windings = _winding_numbers(in_cells, self.has_floor.shape[0], self.has_floor.shape[1], self.floor_tolerance)
        # A mesh that faces inwards has negative windings, and is a room and not a solid.
        centres = self.frame.to_world(np.argwhere(windings > 0).astype(np.float64) + 0.5)
        heights = [1.01 * self.floor_tolerance]
        if local[..., 2].max() > self.headroom:
            heights.append(self.headroom)
        for height in heights:
            points = np.column_stack([centres, np.full(len(centres), height)])
            self.add_points(points, np.broadcast_to(colour, points.shape))

    def to_boxes(self, prefix: str, unknown: Bools | None = None) -> list[SceneObject]:
        """Return boxes that cover the columns. Columns from floor to headroom, and `unknown` cells, become walls."""
        bin_height = max(_HEIGHT_STEP, self.headroom / _HEIGHT_BINS)
        bottom_bins = np.floor(self._cells[..., _BOTTOM] / bin_height).clip(0, _HEIGHT_BINS - 1)
        top_bins = np.floor(self.tops / bin_height).clip(0, _HEIGHT_BINS - 1)
        labels = np.where(self.occupied, 1 + bottom_bins * _HEIGHT_BINS + top_bins, 0).astype(np.uint8)
        labels[self.occupied & (bottom_bins == 0) & (self.tops > self.headroom - _HEIGHT_STEP)] = _WALL_LABEL
        if unknown is not None:
            labels[unknown] = _WALL_LABEL
        boxes = []
        for number, rectangle in enumerate(cover_with_rectangles(labels), 1):
            x0, y0, x1, y1 = rectangle
            cells = self._cells[x0:x1, y0:y1]
            cells = cells[cells[..., _COUNT] > 0]
            colour = WALL_COLOUR
            if len(cells):
                colour = to_hex(to_srgb(cells[:, _RED:_COUNT].sum(axis=0) / cells[:, _COUNT].sum()))
            category = "wall" if labels[x0, y0] == _WALL_LABEL else "obstacle"
            heights = (0.0, self.headroom) if category == "wall" else self._height_range(cells)
            boxes.append(make_box(f"{prefix}{category}_{number}", category, self.frame, rectangle, heights, colour))
        return boxes

    def _height_range(self, cells: Floats32) -> tuple[float, float]:
        """Return the bottom and the top of a box over some cells. A bottom near the floor is snapped to it."""
        bottom = float(cells[:, _BOTTOM].min())
        top = float(cells[:, _TOP].max())
        if bottom < self.floor_tolerance + self.frame.cell:
            return 0.0, top
        return min(bottom, top - 0.01), top


def _is_watertight(corners: Floats) -> bool:
    """Whether each edge is used as often in one direction as in the other."""
    faces = weld_vertices(corners)[1]
    starts = faces.ravel()
    ends = np.roll(faces, 1, axis=1).ravel()
    return np.array_equal(np.sort(starts << 32 | ends), np.sort(ends << 32 | starts))


@kernel
def _winding_numbers(faces: Floats, columns: int, rows: int, height: float) -> Ints:
    """Cast a ray up from `height` at each cell's centre, and count the upward faces hit minus the downward ones."""
    windings = np.zeros((columns, rows), np.int64)
    for face in faces:
        ax, ay, az = face[0]
        bx, by, bz = face[1]
        cx, cy, cz = face[2]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if not area:
            continue
        for column in range(int(min(ax, bx, cx)), int(max(ax, bx, cx)) + 1):
            for row in range(int(min(ay, by, cy)), int(max(ay, by, cy)) + 1):
                # Slightly off centre, so that the ray misses the edges of a grid-aligned mesh.
                x, y = column + 0.50013 - ax, row + 0.50037 - ay
                u = (x * (cy - ay) - y * (cx - ax)) / area
                v = (y * (bx - ax) - x * (by - ay)) / area
                if min(u, v, 1 - u - v) >= 0 and az + u * (bz - az) + v * (cz - az) > height:
                    windings[column, row] += 1 if area > 0 else -1
    return windings


@kernel
def _add_point(
    cells: Floats32, floor: Bools, x: float, y: float, z: float, colour: Floats, cell: float, low: float, high: float
) -> None:
    column, row = int(x / cell), int(y / cell)
    if not (0 <= column < floor.shape[0] and 0 <= row < floor.shape[1]):
        return
    if abs(z) <= low:
        floor[column, row] = True
    elif low < z <= high:
        channels = cells[column, row]
        channels[_BOTTOM] = min(channels[_BOTTOM], z) if channels[_COUNT] else z
        channels[_TOP] = max(channels[_TOP], z)
        for channel in range(3):
            channels[_RED + channel] += colour[channel]
        channels[_COUNT] += 1


@kernel
def _add_points(
    cells: Floats32, floor: Bools, points: Floats, colours: Floats, cell: float, low: float, high: float
) -> None:
    for i in range(len(points)):
        _add_point(cells, floor, points[i, 0], points[i, 1], points[i, 2], colours[i], cell, low, high)


@kernel
def _add_triangles(
    cells: Floats32, floor: Bools, faces: Floats, colours: Floats, cell: float, low: float, high: float
) -> None:
    """Cover each triangle with points under half a cell apart, in scan lines along its longest edge."""
    for i in range(len(faces)):
        face = faces[i]
        if face[:, 2].min() > high or face[:, 2].max() < -low:
            continue
        lengths = [_length(face[(corner + 1) % 3] - face[corner]) for corner in range(3)]
        first = lengths.index(max(lengths))
        a = face[first]
        b = face[(first + 1) % 3]
        c = face[(first + 2) % 3]
        normal = np.cross(b - a, c - a)
        if not _length(normal):
            continue
        # The triangle shrinks by a millimetre, or it would spill into the cells beyond its edges.
        centroid = (a + b + c) / 3
        a, b, c = [p + (centroid - p) * min(0.5, 1e-3 / _length(centroid - p)) for p in (a, b, c)]
        offset_x = -_BACK_OFFSET * normal[0] / _length(normal)
        offset_y = -_BACK_OFFSET * normal[1] / _length(normal)
        lines = math.ceil(_length(normal) / max(lengths) / (0.45 * cell))
        for line in range(lines + 1):
            start = a + (c - a) * (line / lines)
            end = b + (c - b) * (line / lines)
            steps = max(1, math.ceil(_length(end - start) / (0.45 * cell)))
            step_x = (end[0] - start[0]) / steps
            step_y = (end[1] - start[1]) / steps
            step_z = (end[2] - start[2]) / steps
            for step in range(steps + 1):
                x = start[0] + offset_x + step_x * step
                y = start[1] + offset_y + step_y * step
                z = start[2] + step_z * step
                _add_point(cells, floor, x, y, z, colours[i], cell, low, high)


@kernel
def _length(vector: Floats) -> float:
    return math.sqrt(vector[0] ** 2 + vector[1] ** 2 + vector[2] ** 2)
