"""The cheapest way across the map, on which ground that has not been seen is open."""

import heapq
from typing import Any

import numpy as np

from simgen.kernel import Bytes, kernel
from simgen.sim.route.sketch import BLOCKED, SIDE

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
