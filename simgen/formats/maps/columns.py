"""Surfaces and points as columns of cells, each with the heights between which it holds something."""

import math

import numpy as np

from simgen.core.kernel import Bools, Floats, Floats32, Ints, kernel
from simgen.formats.maps.grids import WALL_COLOUR, Frame, box_on, rectangles
from simgen.formats.maps.map_data import require_near, require_small
from simgen.formats.textures import to_srgb
from simgen.formats.triangles import weld_vertices
from simgen.world.navigation import Body
from simgen.world.world import SceneObject

DEFAULT_CELL = 0.05

# Columns whose heights round to the same multiples of this, in metres, become one box.
_STEP = 0.2
_LEVELS = 15
# So that a face on the border of two cells falls in the one behind it.
_BEHIND = 1e-4


def headroom(body: Body) -> float:
    """Ceilings and lintels are above this."""
    return max(1.9, body.height + 0.1)


class Columns:
    """Heights are above the floor. What is under `skirting` is floor, and what is over `headroom` is left out."""

    LOW = 0.15

    def __init__(self, low: Floats, high: Floats, cell: float, skirting: float, headroom: float) -> None:
        require_near((*low[:2].tolist(), *high[:2].tolist()))
        first, last = np.floor(low[:2] / cell + 1e-3) - 1, np.ceil(high[:2] / cell - 1e-3) + 1
        require_small(last[0] - first[0], last[1] - first[1], f"cells of {cell:g} m")
        shape = tuple((last - first).astype(int))
        self.frame = Frame(cell, (first[0] * cell, first[1] * cell))
        self.floor: Bools = np.zeros(shape, bool)
        self._band = float(skirting), float(headroom)
        # For each cell: the lowest and highest points, then sums of red, green, blue and their count.
        self._cells: Floats32 = np.zeros((*shape, 6), np.float32)

    @property
    def skirting(self) -> float:
        return self._band[0]

    @property
    def taken(self) -> Bools:
        return self._cells[..., 5] > 0

    @property
    def tops(self) -> Floats32:
        """The highest point of each cell that is taken."""
        return self._cells[..., 1]

    @property
    def low(self) -> Bools:
        return self.taken & (self._cells[..., 1] < self.LOW)

    def add_surface(self, corners: Floats, colours: Floats, solid: bool = False) -> None:
        """Triangles (N, 3, xyz), and a linear colour for each. One that is `solid` and watertight is filled."""
        shifted = corners - (*self.frame.origin, 0.0)
        if solid and _is_watertight(corners):
            skirting, headroom = self._band
            in_cells = shifted / (self.frame.cell, self.frame.cell, 1)
            # A mesh that faces inwards has negative windings, and is a room and no solid.
            cells = np.argwhere(_windings(in_cells, self.floor.shape[0], self.floor.shape[1], skirting) > 0)
            centres = self.frame.to_world(cells.astype(np.float64) + 0.5)
            heights = [1.01 * skirting, headroom] if corners[..., 2].max() > headroom else [1.01 * skirting]
            for height in heights:
                inside = np.column_stack([centres, np.full(len(centres), height)])
                self.add_points(inside, np.broadcast_to(colours.mean(axis=0), inside.shape))
        _sweep(self._cells, self.floor, shifted, np.array(colours, np.float64), self.frame.cell, *self._band)

    def add_points(self, points: Floats, colours: Floats) -> None:
        shifted = points - (*self.frame.origin, 0.0)
        _drop(self._cells, self.floor, shifted, np.array(colours, np.float64), self.frame.cell, *self._band)

    def boxes(self, stem: str, unknown: Bools | None = None) -> list[SceneObject]:
        """What reaches from the floor to the headroom is a wall, and so is what is `unknown`."""
        skirting, headroom = self._band
        low, high = (
            np.floor(self._cells[..., side] / max(_STEP, headroom / _LEVELS)).clip(0, _LEVELS - 1) for side in (0, 1)
        )
        kinds = np.where(self.taken, 1 + low * _LEVELS + high, 0).astype(np.uint8)
        walls = self.taken & (low == 0) & (self._cells[..., 1] > headroom - _STEP)
        kinds[walls if unknown is None else walls | unknown] = 255
        found = []
        for number, cells in enumerate(rectangles(kinds), 1):
            x0, y0, x1, y1 = cells
            seen = self._cells[x0:x1, y0:y1][self._cells[x0:x1, y0:y1, 5] > 0]
            colour = f"#{to_srgb(seen[:, 2:5].sum(0) / seen[:, 5].sum()).tobytes().hex()}" if len(seen) else WALL_COLOUR
            if kinds[x0, y0] == 255:
                found.append(box_on(f"{stem}wall_{number}", "wall", self.frame, cells, 0.0, headroom, colour))
                continue
            bottom, top = float(seen[:, 0].min()), float(seen[:, 1].max())
            bottom = 0.0 if bottom < skirting + self.frame.cell else min(bottom, top - 0.01)
            found.append(box_on(f"{stem}obstacle_{number}", "obstacle", self.frame, cells, bottom, top, colour))
        return found


def _is_watertight(corners: Floats) -> bool:
    """Whether each edge is run along as often in one direction as in the other."""
    faces = weld_vertices(corners)[1]
    starts, ends = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    return np.array_equal(np.sort(starts << 32 | ends), np.sort(ends << 32 | starts))


@kernel
def _windings(faces: Floats, columns: int, rows: int, height: float) -> Ints:
    """Above a height over each cell's centre, the faces that look up less those that look down. Not 0 in a solid."""
    windings = np.zeros((columns, rows), np.int64)
    for face in faces:
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = face[0], face[1], face[2]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        for column in range(int(min(ax, bx, cx)), int(max(ax, bx, cx)) + 1 if area else 0):
            for row in range(int(min(ay, by, cy)), int(max(ay, by, cy)) + 1):
                # A little off the centre, where no edge of a regular mesh runs.
                x, y = column + 0.50013 - ax, row + 0.50037 - ay
                u, v = (x * (cy - ay) - y * (cx - ax)) / area, (y * (bx - ax) - x * (by - ay)) / area
                if min(u, v, 1 - u - v) >= 0 and az + u * (bz - az) + v * (cz - az) > height:
                    windings[column, row] += 1 if area > 0 else -1
    return windings


@kernel
def _put(
    cells: Floats32, floor: Bools, x: float, y: float, z: float, colour: Floats, cell: float, low: float, high: float
) -> None:
    column, row = int(x / cell), int(y / cell)
    if not (0 <= column < floor.shape[0] and 0 <= row < floor.shape[1]):
        return
    if abs(z) <= low:
        floor[column, row] = True
    elif low < z <= high:
        seen = cells[column, row]
        seen[0], seen[1] = min(seen[0], z) if seen[5] else z, max(seen[1], z)
        for channel in range(3):
            seen[2 + channel] += colour[channel]
        seen[5] += 1


@kernel
def _drop(cells: Floats32, floor: Bools, points: Floats, colours: Floats, cell: float, low: float, high: float) -> None:
    for at in range(len(points)):
        _put(cells, floor, points[at, 0], points[at, 1], points[at, 2], colours[at], cell, low, high)


@kernel
def _sweep(cells: Floats32, floor: Bools, faces: Floats, colours: Floats, cell: float, low: float, high: float) -> None:
    """Each triangle is covered with points under half a cell apart, in lines along its longest edge."""
    for at in range(len(faces)):
        face = faces[at]
        if face[:, 2].min() > high or face[:, 2].max() < -low:
            continue
        lengths = [_length(face[(corner + 1) % 3] - face[corner]) for corner in range(3)]
        first = lengths.index(max(lengths))
        a, b, c = face[first], face[(first + 1) % 3], face[(first + 2) % 3]
        normal = np.cross(b - a, c - a)
        if not _length(normal):
            continue
        # Points keep off the edges too, or a face would spill into the cells beyond its ends.
        middle = (a + b + c) / 3
        a, b, c = [p + (middle - p) * min(0.5, 1e-3 / _length(middle - p)) for p in (a, b, c)]
        dx, dy = -_BEHIND * normal[0] / _length(normal), -_BEHIND * normal[1] / _length(normal)
        lines = math.ceil(_length(normal) / max(lengths) / (0.45 * cell))
        for line in range(lines + 1):
            start, end = a + (c - a) * (line / lines), b + (c - b) * (line / lines)
            steps = max(1, math.ceil(_length(end - start) / (0.45 * cell)))
            sx, sy, sz = (end[0] - start[0]) / steps, (end[1] - start[1]) / steps, (end[2] - start[2]) / steps
            for step in range(steps + 1):
                x, y, z = start[0] + dx + sx * step, start[1] + dy + sy * step, start[2] + sz * step
                _put(cells, floor, x, y, z, colours[at], cell, low, high)


@kernel
def _length(vector: Floats) -> float:
    return math.sqrt(vector[0] ** 2 + vector[1] ** 2 + vector[2] ** 2)
