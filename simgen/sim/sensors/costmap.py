"""The `route` sensor's costmap, and the A* planner that searches it.

The costmap is a square window of cells around the robot, in the odometry frame. A cell's value is its *closeness* to
the nearest lidar hit, in centimetres: the body's radius plus `_INFLATION`, minus the distance to the hit, and at least
0. So it is over `BLOCKED` within the radius. Unobserved cells are free. Cells are numbered x * SIDE + y.
"""

import heapq
import math
from typing import Any

import numpy as np

from simgen.core.kernel import Bytes, Floats32, Ints, kernel

CELL = 0.1
"""The side of a cell, in metres."""
SIDE = 640
"""The side of the window, in cells."""
BLOCKED = 26

_INFLATION = 0.25
# A hit's position is quantised to this many subcells per cell side.
_SUBCELLS = 5
# In metres: the furthest hit that is marked, and the furthest mark that is cleared.
_MARKING_RANGE = 10.0
_CLEARING_RANGE = 2.0
# How many cells the robot may be from the window's middle.
_MAX_OFF_CENTRE = 64

_MOVES = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))
# A heap entry is a priority, shifted left by this many bits, with the cell in the low bits.
_CELL_BITS = 19
_MAX_EXPANSIONS = 100_000
_CLOSED = -1
# The extra cost of a cell, by closeness. It rises steeply near `BLOCKED`, since a gap that tight may not be real.
_PENALTIES = np.array([30 * close**3 // BLOCKED**3 + 25 * max(0, close - 20) for close in range(BLOCKED + 1)])


def inflation_stamps(radius: float) -> Bytes:
    """Return the closeness of the cells around a hit in each subcell, indexed by (subcell x, subcell y, x, y)."""
    half = math.ceil((radius + _INFLATION) / CELL)
    offsets = (np.arange(-half, half + 1) + 0.5 - (np.arange(_SUBCELLS)[:, None] + 0.5) / _SUBCELLS) * CELL
    distances = np.hypot(offsets[:, None, :, None], offsets[None, :, None, :])
    return np.asarray(np.floor((radius + _INFLATION - distances) * 100 + 0.5).clip(0, 255), np.uint8)


@kernel
def recentre(grid: Bytes, corner: Ints, x: float, y: float) -> bool:
    """Move the window, whose first cell is `corner`, if the robot is far from its middle. Return whether it moved."""
    shift_x = math.floor(x / CELL) - corner[0] - SIDE // 2
    shift_y = math.floor(y / CELL) - corner[1] - SIDE // 2
    if max(abs(shift_x), abs(shift_y)) <= _MAX_OFF_CENTRE:
        return False
    before = grid.copy()
    grid[:] = 0
    for row in range(max(0, -shift_x), min(SIDE, SIDE - shift_x)):
        for column in range(max(0, -shift_y), min(SIDE, SIDE - shift_y)):
            grid[row, column] = before[row + shift_x, column + shift_y]
    corner[0] += shift_x
    corner[1] += shift_y
    return True


@kernel
def mark_scan(
    grid: Bytes, stamps: Bytes, x: float, y: float, angle_min: float, spacing: float, max_range: float, ranges: Floats32
) -> None:
    """Add a scan from (x, y), in metres from the window's corner. Its first beam is `angle_min` radians from +x."""
    last_subcell = (-1, -1)
    for beam in range(len(ranges)):
        if ranges[beam] < min(max_range, _MARKING_RANGE):
            angle = angle_min + beam * spacing
            u = math.floor((x + ranges[beam] * math.cos(angle)) * _SUBCELLS / CELL)
            v = math.floor((y + ranges[beam] * math.sin(angle)) * _SUBCELLS / CELL)
            if (u, v) != last_subcell:
                last_subcell = u, v
                _stamp(grid, stamps, u, v)


@kernel
def mark_point(grid: Bytes, stamps: Bytes, x: float, y: float) -> None:
    """Add one hit, if it is well within the window."""
    if min(x, y) > _MARKING_RANGE and max(x, y) < SIDE * CELL - _MARKING_RANGE:
        _stamp(grid, stamps, math.floor(x * _SUBCELLS / CELL), math.floor(y * _SUBCELLS / CELL))


@kernel
def _stamp(grid: Bytes, stamps: Bytes, u: int, v: int) -> None:
    """Raise the closeness around a hit at (u, v), in subcells."""
    size = stamps.shape[2]
    stamp = stamps[u % _SUBCELLS, v % _SUBCELLS]
    left, low = u // _SUBCELLS - size // 2, v // _SUBCELLS - size // 2
    for row in range(size):
        for column in range(size):
            cell = np.uint64(left + row), np.uint64(low + column)
            grid[cell] = max(grid[cell], stamp[row, column])


@kernel
def clear_seen_through(
    grid: Bytes, x: float, y: float, angle_min: float, spacing: float, ranges: Floats32
) -> list[tuple[int, int]]:
    """Clear the cells that a scan sees through, and return those that had been blocked.

    This removes obstacles that have moved, or that drift misplaced. It applies only where beams are under half a cell
    apart.
    """
    reach = min(CELL / 2 / spacing, _CLEARING_RANGE)
    beams = len(ranges)
    is_full_circle = beams * spacing > math.tau - 1e-6
    unblocked = [(0, 0) for _ in range(0)]
    for row in range(math.floor((x - reach) / CELL), math.floor((x + reach) / CELL) + 1):
        for column in range(math.floor((y - reach) / CELL), math.floor((y + reach) / CELL) + 1):
            dx, dy = (row + 0.5) * CELL - x, (column + 0.5) * CELL - y
            if not grid[row, column] or dx * dx + dy * dy >= reach * reach:
                continue
            beam = int((math.atan2(dy, dx) - angle_min) % math.tau / spacing)
            if is_full_circle or beam + 1 < beams:
                free_range = min(ranges[beam % beams], ranges[(beam + 1) % beams]) - CELL / 2
                if free_range > math.sqrt(dx * dx + dy * dy):
                    if grid[row, column] > BLOCKED:
                        unblocked.append((row, column))
                    grid[row, column] = 0
    return unblocked


def new_planner_scratch() -> tuple[Any, Any, Any]:
    """Return, for each cell, its cost so far and the move that led to it, and room to list the cells touched."""
    return np.zeros(SIDE * SIDE, np.int32), np.zeros(SIDE * SIDE, np.uint8), np.zeros(SIDE * SIDE, np.int32)


@kernel
def plan_path(grid: Bytes, start: int, goal_x: int, goal_y: int, tolerance: float, scratch: Any, path: Any) -> int:
    """Run weighted A* to within `tolerance` cells of the goal, or to the window's edge.

    A move costs 10, or 14 on the diagonal, and more close to an obstacle. A blocked cell is entered only from a cell of
    higher closeness. The path's first cells go into `path`, and their count is returned: 0 if there is none.
    """
    costs, moves, touched = scratch
    closeness = grid.reshape(-1)
    heap = [start]
    # A cost of 0 marks a cell that has not been reached.
    costs[start] = 1
    touched[0] = start
    num_touched = 1
    expansions = 0
    end = -1
    while heap and expansions < _MAX_EXPANSIONS:
        cell = heapq.heappop(heap) & ((1 << _CELL_BITS) - 1)
        cost = costs[cell]
        if cost == _CLOSED:
            continue
        costs[cell] = _CLOSED
        expansions += 1
        x, y = cell // SIDE, cell % SIDE
        at_edge = min(x, y) == 0 or max(x, y) == SIDE - 1
        if at_edge or (x - goal_x) ** 2 + (y - goal_y) ** 2 <= tolerance * tolerance:
            end = cell
            break
        for move in range(len(_MOVES)):
            dx, dy = _MOVES[move]
            neighbour = cell + dx * SIDE + dy
            other_closeness: Any = np.int64(closeness[neighbour])
            if other_closeness > BLOCKED and other_closeness >= closeness[cell]:
                continue
            total = cost + (14 if move > 3 else 10) + _PENALTIES[min(other_closeness, BLOCKED)]
            if costs[neighbour] == 0:
                touched[num_touched] = neighbour
                num_touched += 1
            elif total >= costs[neighbour]:
                continue
            costs[neighbour] = total
            moves[neighbour] = move
            across, up = abs(x + dx - goal_x), abs(y + dy - goal_y)
            # The octile distance (10 and 4), weighted up.
            priority = total + 11 * max(across, up) + 5 * min(across, up)
            heapq.heappush(heap, (priority << _CELL_BITS) | neighbour)
    for index in range(num_touched):
        costs[touched[index]] = 0
    return 0 if end < 0 else _trace_path(moves, start, end, touched, path)


@kernel
def _trace_path(moves: Bytes, start: int, end: int, backwards: Any, path: Any) -> int:
    """Fill `path` with as many cells from `start` towards `end` as fit, and return their count."""
    backwards[0] = end
    count = 1
    while end != start:
        dx, dy = _MOVES[moves[end]]
        end -= dx * SIDE + dy
        backwards[count] = end
        count += 1
    for index in range(min(count, len(path))):
        path[index] = backwards[count - 1 - index]
    return min(count, len(path))
