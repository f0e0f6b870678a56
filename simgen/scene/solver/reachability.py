"""A grid of where the body's centre can comfortably be, kept in one piece as objects are added."""

import numpy as np

from simgen.core.kernel import Bytes, Floats, Ints, kernel
from simgen.nav.free_space import MARGIN
from simgen.scene.solver.boxes import BOTTOM, COS, DEPTH, SIN, TOP, WIDTH, X, Y
from simgen.world.assets import Vec2
from simgen.world.navigation import Body

_SPARE = 0.04
_MAX_POCKET = 0.4
"""A nook of up to this many m² may be cut off."""
_MAX_DETOUR = 8.0
"""A way round a new object counts only if it keeps within this many metres of it."""
_FINE, _COARSE, _LARGE = 0.05, 0.1, 50.0
_BLOCKED, _FREE = 0, 1


class ReachabilityGrid:
    """Cells are numbered row by row. The outermost are blocked, so no free cell lacks a neighbour."""

    def __init__(self, ground: Vec2, body: Body) -> None:
        self.reach = body.radius + MARGIN + _SPARE
        self._body, self._cell = body, _FINE if ground[0] * ground[1] <= _LARGE**2 else _COARSE
        x, y = ((np.arange(int(side / self._cell) + 1) + 0.5) * self._cell for side in ground)
        free_x, free_y = ((v >= self.reach) & (v <= side - self.reach) for v, side in zip((x, y), ground, strict=True))
        self._grid = (free_y[:, None] & free_x).view(np.uint8)

    def block(self, blocks: Floats) -> Ints:
        """Block the cells near some blocks, whatever that cuts off, and return those that were free."""
        return _stamp(self._grid, self._cell, blocks, self.reach, self._body.clearance, self._body.height)

    def try_to_block(self, blocks: Floats, stops: Floats) -> Ints | None:
        """Like `block`, but None, with nothing changed, if the floor would be parted or a stop be out of reach."""
        cells = self.block(blocks)
        if len(cells):
            whole, nooks = _stays_whole(self._grid, cells, int(_MAX_DETOUR / self._cell), _MAX_POCKET / self._cell**2)
            cells = np.concatenate((cells, nooks))
            if not whole:
                self.free(cells)
                return None
        if not self.reaches(stops):
            self.free(cells)
            return None
        return cells

    def reaches(self, stops: Floats) -> bool:
        return _reaches(self._grid, self._cell, stops, self.reach)

    def free(self, cells: Ints) -> None:
        self._grid.reshape(-1)[cells] = _FREE


@kernel
def _span(grid: Bytes, cell: float, block: Floats, reach: float) -> tuple[int, int, int, int]:
    half_x = abs(block[COS]) * block[DEPTH] + abs(block[SIN]) * block[WIDTH] + reach
    half_y = abs(block[SIN]) * block[DEPTH] + abs(block[COS]) * block[WIDTH] + reach
    return (
        max(0, int((block[Y] - half_y) / cell)),
        min(grid.shape[0], int((block[Y] + half_y) / cell) + 1),
        max(0, int((block[X] - half_x) / cell)),
        min(grid.shape[1], int((block[X] + half_x) / cell) + 1),
    )


@kernel
def _is_near(block: Floats, x: float, y: float, reach: float) -> bool:
    dx, dy = x - block[X], y - block[Y]
    ahead = max(0.0, abs(dx * block[COS] + dy * block[SIN]) - block[DEPTH])
    aside = max(0.0, abs(dy * block[COS] - dx * block[SIN]) - block[WIDTH])
    return bool(ahead * ahead + aside * aside < reach * reach)


@kernel
def _stamp(grid: Bytes, cell: float, blocks: Floats, reach: float, low: float, high: float) -> Ints:
    changed = []
    for block in blocks:
        if block[TOP] <= low or block[BOTTOM] >= high:
            continue
        row0, row1, column0, column1 = _span(grid, cell, block, reach)
        for row in range(row0, row1):
            for column in range(column0, column1):
                if grid[row, column] == _FREE and _is_near(block, (column + 0.5) * cell, (row + 0.5) * cell, reach):
                    grid[row, column] = _BLOCKED
                    changed.append(row * grid.shape[1] + column)
    return np.array(changed, dtype=np.int64)


@kernel
def _has_free_cell(grid: Bytes, cell: float, stop: Floats, reach: float) -> bool:
    row0, row1, column0, column1 = _span(grid, cell, stop, reach)
    for row in range(row0, row1):
        for column in range(column0, column1):
            if grid[row, column] == _FREE and _is_near(stop, (column + 0.5) * cell, (row + 0.5) * cell, reach):
                return True
    return False


@kernel
def _reaches(grid: Bytes, cell: float, stops: Floats, reach: float) -> bool:
    reached = 0
    while reached < len(stops) and _has_free_cell(grid, cell, stops[reached], reach):
        reached += 1
    return reached == len(stops)


@kernel
def _flood(marks: Bytes, stride: int, queue: Ints, start: int, mark: int, limit: float, wanted: int) -> tuple[int, int]:
    """Spread `mark` from a cell, until it covers over `limit` cells or `wanted` of the rim. Gives both counts.

    In `marks`, bit 1 is free, bit 2 the rim of the new obstacle, and the higher bits are marks.
    """
    queue[0], head, size, rim = start, 0, 1, 1
    marks[start] |= mark
    while head < size <= limit and rim < wanted:
        for step in (1, -1, stride, -stride):
            other = queue[head] + step
            if marks[other] & _FREE and not marks[other] & mark:
                marks[other] |= mark
                rim += (marks[other] & 2) // 2
                queue[size] = other
                size += 1
        head += 1
    return size, rim


@kernel
def _stays_whole(grid: Bytes, cells: Ints, detour: int, pocket: float) -> tuple[bool, Ints]:
    """Whether the free cells round some newly blocked ones still join up. Nooks are blocked, and returned."""
    rows, columns = cells // grid.shape[1], cells % grid.shape[1]
    row0, column0 = max(0, rows.min() - detour), max(0, columns.min() - detour)
    window = grid[row0 : rows.max() + detour + 1, column0 : columns.max() + detour + 1].copy()
    window[0], window[-1], window[:, 0], window[:, -1] = _BLOCKED, _BLOCKED, _BLOCKED, _BLOCKED
    stride, marks = window.shape[1], window.reshape(-1)
    queue, rim, nooks = np.empty(len(marks), dtype=np.int64), [], []
    for cell in (rows - row0) * stride + columns - column0:
        for step in (1, -1, stride, -stride):
            if marks[cell + step] == _FREE:
                marks[cell + step] |= 2
                rim.append(cell + step)
    start, wanted = -1, len(rim)
    for cell in rim:
        if marks[cell] & _FREE and not marks[cell] & 4:
            size, on_rim = _flood(marks, stride, queue, cell, 8, pocket, len(marks))
            for other in queue[:size]:
                marks[other] = _BLOCKED if size <= pocket else marks[other] & 3 | 4
                if size <= pocket:
                    grid[other // stride + row0, other % stride + column0] = _BLOCKED
                    nooks.append((other // stride + row0) * grid.shape[1] + other % stride + column0)
            start, wanted = (start, wanted - on_rim) if size <= pocket else (cell, wanted)
    whole = start >= 0 and _flood(marks, stride, queue, start, 8, np.inf, wanted)[1] >= wanted
    return whole, np.array(nooks, dtype=np.int64)
