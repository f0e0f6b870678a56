"""An occupancy grid of where the robot's centre can be, whose free cells stay connected as objects are added."""

import numpy as np

from simgen.core.kernel import Bools, Bytes, Floats, Ints, kernel
from simgen.nav.free_space import MARGIN
from simgen.scene.solver.boxes import BOTTOM, COS, HALF_DEPTH, HALF_WIDTH, SIN, TOP, X, Y
from simgen.world.assets import Vec2
from simgen.world.navigation import Body

# In metres. Obstacles are inflated by this much more than the checks need, to allow for the size of a cell.
_EXTRA_INFLATION = 0.04
_MAX_POCKET_AREA = 0.4
"""A pocket of free floor of up to this many m² may be cut off."""
_MAX_DETOUR = 8.0
"""A detour around a new object counts only if it keeps within this many metres of it."""
_FINE_CELL = 0.05
_COARSE_CELL = 0.1
_MAX_FINE_AREA = 2500.0

_BLOCKED = 0
_FREE = 1
# More bits of a cell, in the working copy of `_stays_connected`.
_BORDER = 2
_IN_LARGE_AREA = 4
_VISITED = 8


class ReachabilityGrid:
    """The free cells of a scene. Obstacles are inflated by `inflation` metres, so the robot is a point.

    Cells are numbered row by row. The outermost are blocked, so no free cell lacks a neighbour.
    A "waypoint" is a box that the robot must still be able to touch, such as the floor in front of a fridge.
    """

    def __init__(self, ground: Vec2, body: Body) -> None:
        self.inflation = body.radius + MARGIN + _EXTRA_INFLATION
        self._body = body
        self._cell = _FINE_CELL if ground[0] * ground[1] <= _MAX_FINE_AREA else _COARSE_CELL
        free_x, free_y = (self._clear_of_edges(side) for side in ground)
        self._grid = (free_y[:, None] & free_x).view(np.uint8)

    def _clear_of_edges(self, side: float) -> Bools:
        centres = (np.arange(int(side / self._cell) + 1) + 0.5) * self._cell
        return (centres >= self.inflation) & (centres <= side - self.inflation)

    def block(self, boxes: Floats) -> Ints:
        """Block the cells near some boxes without testing connectivity, and return the cells that were free."""
        return _block_cells(self._grid, self._cell, boxes, self.inflation, self._body.clearance, self._body.height)

    def try_to_block(self, boxes: Floats, waypoints: Floats) -> Ints | None:
        """Like `block`, but change nothing and return None if it would split the floor or cut off a waypoint."""
        cells = self.block(boxes)
        is_connected = True
        if len(cells):
            max_detour = int(_MAX_DETOUR / self._cell)
            is_connected, pockets = _stays_connected(self._grid, cells, max_detour, _MAX_POCKET_AREA / self._cell**2)
            cells = np.concatenate((cells, pockets))
        if is_connected and self.reaches(waypoints):
            return cells
        self.free(cells)
        return None

    def reaches(self, waypoints: Floats) -> bool:
        return _reaches_all(self._grid, self._cell, waypoints, self.inflation)

    def free(self, cells: Ints) -> None:
        self._grid.reshape(-1)[cells] = _FREE


@kernel
def _cell_range(grid: Bytes, cell: float, box: Floats, inflation: float) -> tuple[int, int, int, int]:
    """The half-open ranges (row0, row1, column0, column1) of the cells that an inflated box may cover."""
    half_x = abs(box[COS]) * box[HALF_DEPTH] + abs(box[SIN]) * box[HALF_WIDTH] + inflation
    half_y = abs(box[SIN]) * box[HALF_DEPTH] + abs(box[COS]) * box[HALF_WIDTH] + inflation
    return (
        max(0, int((box[Y] - half_y) / cell)),
        min(grid.shape[0], int((box[Y] + half_y) / cell) + 1),
        max(0, int((box[X] - half_x) / cell)),
        min(grid.shape[1], int((box[X] + half_x) / cell) + 1),
    )


@kernel
def _is_near(box: Floats, x: float, y: float, distance: float) -> bool:
    dx, dy = x - box[X], y - box[Y]
    ahead = max(0.0, abs(dx * box[COS] + dy * box[SIN]) - box[HALF_DEPTH])
    aside = max(0.0, abs(dy * box[COS] - dx * box[SIN]) - box[HALF_WIDTH])
    return bool(ahead * ahead + aside * aside < distance * distance)


@kernel
def _block_cells(grid: Bytes, cell: float, boxes: Floats, inflation: float, low: float, high: float) -> Ints:
    """Block the free cells near each box that has anything between the heights `low` and `high`, and return them."""
    changed = []
    for box in boxes:
        if box[TOP] <= low or box[BOTTOM] >= high:
            continue
        row0, row1, column0, column1 = _cell_range(grid, cell, box, inflation)
        for row in range(row0, row1):
            for column in range(column0, column1):
                if grid[row, column] == _FREE and _is_near(box, (column + 0.5) * cell, (row + 0.5) * cell, inflation):
                    grid[row, column] = _BLOCKED
                    changed.append(row * grid.shape[1] + column)
    return np.array(changed, dtype=np.int64)


@kernel
def _has_free_cell(grid: Bytes, cell: float, box: Floats, inflation: float) -> bool:
    row0, row1, column0, column1 = _cell_range(grid, cell, box, inflation)
    for row in range(row0, row1):
        for column in range(column0, column1):
            if grid[row, column] == _FREE and _is_near(box, (column + 0.5) * cell, (row + 0.5) * cell, inflation):
                return True
    return False


@kernel
def _reaches_all(grid: Bytes, cell: float, waypoints: Floats, inflation: float) -> bool:
    for waypoint in waypoints:  # noqa: SIM110 (Numba compiles no generator expressions)
        if not _has_free_cell(grid, cell, waypoint, inflation):
            return False
    return True


@kernel
def _flood_fill(
    marks: Bytes, stride: int, queue: Ints, start: int, max_size: float, max_border: int
) -> tuple[int, int]:
    """Visit free cells breadth first from the border cell `start`.

    Stops once it has visited over `max_size` cells, or `max_border` border cells. Returns the number of visited cells,
    which are at the front of `queue`, and how many of them are border cells.
    """
    queue[0] = start
    marks[start] |= _VISITED
    head = 0
    size = 1
    border_count = 1
    while head < size <= max_size and border_count < max_border:
        for step in (1, -1, stride, -stride):
            other = queue[head] + step
            if marks[other] & _FREE and not marks[other] & _VISITED:
                marks[other] |= _VISITED
                border_count += (marks[other] & _BORDER) // _BORDER
                queue[size] = other
                size += 1
        head += 1
    return size, border_count


@kernel
def _stays_connected(grid: Bytes, cells: Ints, max_detour: int, max_pocket: float) -> tuple[bool, Ints]:
    """Whether the free cells that border the newly blocked `cells` are still connected, within `max_detour` cells.

    Pockets of up to `max_pocket` cells do not count. They are blocked in the grid, and returned.
    """
    rows, columns = cells // grid.shape[1], cells % grid.shape[1]
    row0, column0 = max(0, rows.min() - max_detour), max(0, columns.min() - max_detour)
    window = grid[row0 : rows.max() + max_detour + 1, column0 : columns.max() + max_detour + 1].copy()
    window[0] = _BLOCKED
    window[-1] = _BLOCKED
    window[:, 0] = _BLOCKED
    window[:, -1] = _BLOCKED
    stride = window.shape[1]
    marks = window.reshape(-1)

    border = []
    for cell in (rows - row0) * stride + columns - column0:
        for step in (1, -1, stride, -stride):
            if marks[cell + step] == _FREE:
                marks[cell + step] |= _BORDER
                border.append(cell + step)

    queue = np.empty(len(marks), dtype=np.int64)
    pockets = []
    start = -1
    to_reach = len(border)
    for cell in border:
        if not marks[cell] & _FREE or marks[cell] & _IN_LARGE_AREA:
            continue
        size, border_count = _flood_fill(marks, stride, queue, cell, max_pocket, len(marks))
        if size > max_pocket:
            start = cell
            for other in queue[:size]:
                marks[other] = marks[other] & (_FREE | _BORDER) | _IN_LARGE_AREA
        else:
            to_reach -= border_count
            for other in queue[:size]:
                row, column = other // stride + row0, other % stride + column0
                marks[other] = _BLOCKED
                grid[row, column] = _BLOCKED
                pockets.append(row * grid.shape[1] + column)
    is_connected = start >= 0 and _flood_fill(marks, stride, queue, start, np.inf, to_reach)[1] >= to_reach
    return is_connected, np.array(pockets, dtype=np.int64)
