"""The map: a window of cells round the robot, in its odometry's frame, each with how close it is to a lidar hit.

Closeness is in centimetres. It is 0 from `_COMFORT` beyond the body's radius on, and over `BLOCKED` within it.

The cheapest way across the map, on which ground that has not been seen is open.
"""

import heapq
import math
from typing import Any

import numpy as np

from simgen.core.kernel import Bytes, Floats32, Ints, kernel

CELL, SIDE, BLOCKED = 0.1, 640, 26

_COMFORT = 0.25
# A hit is placed to a fifth of a cell.
_PARTS = 5
# In metres: the furthest hit that is marked, and the furthest mark that is rubbed out.
_FURTHEST, _FURTHEST_RUBBED = 10.0, 2.0
# In cells: how far the robot may be from the window's middle.
_LEEWAY = 64


def stamps_for(radius: float) -> Bytes:
    """The closeness of the cells round a hit, (parts, parts, x, y) for each place of the hit in its cell."""
    half = math.ceil((radius + _COMFORT) / CELL)
    offsets = (np.arange(-half, half + 1) + 0.5 - (np.arange(_PARTS)[:, None] + 0.5) / _PARTS) * CELL
    distances = np.hypot(offsets[:, None, :, None], offsets[None, :, None, :])
    return np.asarray(np.floor((radius + _COMFORT - distances) * 100 + 0.5).clip(0, 255), np.uint8)


@kernel
def follow(grid: Bytes, corner: Ints, x: float, y: float) -> bool:
    """Move the window, whose first cell is `corner`, if the robot has strayed from its middle. True if it moved."""
    across, up = math.floor(x / CELL) - corner[0] - SIDE // 2, math.floor(y / CELL) - corner[1] - SIDE // 2
    if max(abs(across), abs(up)) <= _LEEWAY:
        return False
    before = grid.copy()
    grid[:] = 0
    for row in range(max(0, -across), min(SIDE, SIDE - across)):
        for column in range(max(0, -up), min(SIDE, SIDE - up)):
            grid[row, column] = before[row + across, column + up]
    corner[0], corner[1] = corner[0] + across, corner[1] + up
    return True


@kernel
def mark(
    grid: Bytes, stamps: Bytes, x: float, y: float, first: float, spacing: float, reach: float, ranges: Floats32
) -> None:
    """Add a scan from (x, y), in metres from the window's corner. Its first beam points `first` radians from +x."""
    last = (-1, -1)
    for beam in range(len(ranges)):
        if ranges[beam] < min(reach, _FURTHEST):
            angle = first + beam * spacing
            u = math.floor((x + ranges[beam] * math.cos(angle)) * _PARTS / CELL)
            v = math.floor((y + ranges[beam] * math.sin(angle)) * _PARTS / CELL)
            if (u, v) != last:
                last = u, v
                _stamp(grid, stamps, u, v)


@kernel
def mark_point(grid: Bytes, stamps: Bytes, x: float, y: float) -> None:
    """Add one hit, if it is well within the window."""
    if min(x, y) > _FURTHEST and max(x, y) < SIDE * CELL - _FURTHEST:
        _stamp(grid, stamps, math.floor(x * _PARTS / CELL), math.floor(y * _PARTS / CELL))


@kernel
def _stamp(grid: Bytes, stamps: Bytes, u: int, v: int) -> None:
    size, stamp = stamps.shape[2], stamps[u % _PARTS, v % _PARTS]
    left, low = u // _PARTS - size // 2, v // _PARTS - size // 2
    for row in range(size):
        for column in range(size):
            at = np.uint64(left + row), np.uint64(low + column)
            grid[at] = max(grid[at], stamp[row, column])


@kernel
def rub_out(grid: Bytes, x: float, y: float, first: float, spacing: float, ranges: Floats32) -> list[tuple[int, int]]:
    """Clear the cells that a scan sees right through, where its beams are under half a cell apart.

    So what has moved away, or was misplaced by drift, does not stay on the map. Gives those that were blocked.
    """
    furthest, beams = min(CELL / 2 / spacing, _FURTHEST_RUBBED), len(ranges)
    is_circle, cleared = beams * spacing > math.tau - 1e-6, [(0, 0) for _ in range(0)]
    for row in range(math.floor((x - furthest) / CELL), math.floor((x + furthest) / CELL) + 1):
        for column in range(math.floor((y - furthest) / CELL), math.floor((y + furthest) / CELL) + 1):
            dx, dy = (row + 0.5) * CELL - x, (column + 0.5) * CELL - y
            if grid[row, column] and dx * dx + dy * dy < furthest * furthest:
                beam = int((math.atan2(dy, dx) - first) % math.tau / spacing)
                if is_circle or beam + 1 < beams:
                    seen = min(ranges[beam % beams], ranges[(beam + 1) % beams]) - CELL / 2
                    if seen > math.sqrt(dx * dx + dy * dy):
                        if grid[row, column] > BLOCKED:
                            cleared.append((row, column))
                        grid[row, column] = 0
    return cleared


_MOVES = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))
_CELL_BITS = 19
_MOST_VISITS = 100_000
_DONE = -1
# By closeness. The last few centimetres cost much, since a gap that tight may not be there at all.
_TOLLS = np.array([30 * close**3 // BLOCKED**3 + 25 * max(0, close - 20) for close in range(BLOCKED + 1)])


def blank_scratch() -> tuple[Any, Any, Any]:
    """For each cell, its cost so far and the move that led to it, and room to list the cells that were touched."""
    return np.zeros(SIDE * SIDE, np.int32), np.zeros(SIDE * SIDE, np.uint8), np.zeros(SIDE * SIDE, np.int32)


@kernel
def search(grid: Bytes, start: int, goal_x: int, goal_y: int, within: float, scratch: Any, path: Any) -> int:
    """Weighted A* to `within` so many cells of the goal, or to the window's edge. Cells are numbered x * SIDE + y.

    A move costs 10, or 14 on the diagonal, and more close to an obstacle. A blocked cell is entered only on
    the way out of one that is worse. The first cells go into `path`, and their count comes back: 0 if there is no way.
    """
    costs, moves, touched = scratch
    closeness, heap, end = grid.reshape(-1), [start], -1
    costs[start], touched[0], count, visits = 1, start, 1, 0
    while heap and visits < _MOST_VISITS:
        cell = heapq.heappop(heap) & (1 << _CELL_BITS) - 1
        cost, x, y = costs[cell], cell // SIDE, cell % SIDE
        if cost == _DONE:
            continue
        costs[cell], visits = _DONE, visits + 1
        if (x - goal_x) ** 2 + (y - goal_y) ** 2 <= within * within or min(x, y) == 0 or max(x, y) == SIDE - 1:
            end = cell
            break
        for move in range(len(_MOVES)):
            dx, dy = _MOVES[move]
            other = cell + dx * SIDE + dy
            close: Any = np.int64(closeness[other])
            if close > BLOCKED and close >= closeness[cell]:
                continue
            total = cost + (14 if move > 3 else 10) + _TOLLS[min(close, BLOCKED)]
            if costs[other] == 0:
                touched[count], count = other, count + 1
            elif total >= costs[other]:
                continue
            across, up = abs(x + dx - goal_x), abs(y + dy - goal_y)
            costs[other], moves[other] = total, move
            heapq.heappush(heap, total + 11 * max(across, up) + 5 * min(across, up) << _CELL_BITS | other)
    for at in range(count):
        costs[touched[at]] = 0
    return 0 if end < 0 else _trace(moves, start, end, touched, path)


@kernel
def _trace(moves: Bytes, start: int, end: int, backwards: Any, path: Any) -> int:
    backwards[0], count = end, 1
    while end != start:
        dx, dy = _MOVES[moves[end]]
        end -= dx * SIDE + dy
        backwards[count], count = end, count + 1
    for at in range(min(count, len(path))):
        path[at] = backwards[count - 1 - at]
    return min(count, len(path))
