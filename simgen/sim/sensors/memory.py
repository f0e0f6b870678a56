"""The `memory` sensor: where the agent has been and what its lidar has hit, around it and in its own frame.

Each layer is a grid in the odometry frame, whose origin is the episode's start pose, so nothing about the
world's own axes leaks. The grids wrap around, and are wiped far ahead of the agent as it travels.
"""

import math
from typing import Any

import numpy as np

from simgen.core.kernel import Bytes, Floats, Floats32, Ints, kernel
from simgen.sim.odometry import believed_pose
from simgen.sim.state import EnvStates

CELLS = (0.5, 1.5, 0.5)
"""The side of a cell in each layer, in metres: near visits, far visits, and lidar hits."""
FULL = (8, 32, 1)
"""The count that reads as 1 in each layer."""
SIDE = 7
SIZE = len(CELLS) * SIDE * SIDE

_HITS = 2
GRID = 64
# Positions on a grid are fixed-point numbers of cells. The start is in the middle of a cell, and the extra
# few units keep a straight run, which lands exactly on the cells' borders, from flickering between them.
_FRACTION_BITS = 20
HALF = (1 << _FRACTION_BITS - 1) + 16


def blank_memory(slots: int) -> tuple[Bytes, Ints]:
    """The counts (slots, layers, x, y), and the cell (slots, layers, xy) that each agent was last in."""
    return np.zeros((slots, len(CELLS), GRID, GRID), np.uint8), np.zeros((slots, len(CELLS), 2), np.int64)


@kernel
def remember(
    slots: EnvStates,
    counts: Bytes,
    last: Ints,
    directions: Floats,
    reach: Any,
    ranges: Floats32,
    out: Floats32,
    env_ids: Ints,
) -> None:
    """Record this step, then fill `out` (slots, SIZE): layers, rows from back to front, columns from right to left."""
    for index in env_ids:
        slot = slots[index]
        if slot.steps == 0:
            counts[index] = 0
            last[index] = 0
        x, y, heading = believed_pose(slot)
        cos, sin = math.cos(heading), math.sin(heading)
        for layer in range(len(CELLS)):
            grid, u, v = counts[index, layer], fixed(x / CELLS[layer]) + HALF, fixed(y / CELLS[layer]) + HALF
            scroll(grid, last[index, layer], cell_of(u), cell_of(v))
            if layer == _HITS:
                _mark_hits(grid, u, v, cos, sin, directions, ranges[index], reach)
            else:
                grid[cell_of(u), cell_of(v)] = min(grid[cell_of(u), cell_of(v)] + 1, FULL[layer])
            _sample(grid, u, v, fixed(cos), fixed(sin), 1 / FULL[layer], out[index, layer * SIDE * SIDE :])


@kernel
def _mark_hits(
    grid: Bytes, u: int, v: int, cos: float, sin: float, directions: Floats, ranges: Floats32, reach: float
) -> None:
    furthest = min(reach, (GRID // 2 - 2) * CELLS[_HITS])
    cos, sin = cos / CELLS[_HITS], sin / CELLS[_HITS]
    for beam in range(len(directions)):
        if ranges[beam] < furthest:
            ahead, left = ranges[beam] * directions[beam, 0], ranges[beam] * directions[beam, 1]
            grid[cell_of(u + fixed(cos * ahead - sin * left)), cell_of(v + fixed(sin * ahead + cos * left))] = 1


@kernel
def _sample(grid: Bytes, u: int, v: int, cos: int, sin: int, unit: float, out: Floats32) -> None:
    for row in range(SIDE):
        for column in range(SIDE):
            ahead, left = row - SIDE // 2, column - SIDE // 2
            count = grid[cell_of(u + cos * ahead - sin * left), cell_of(v + sin * ahead + cos * left)]
            out[row * SIDE + column] = np.float32(count) * np.float32(unit)


@kernel
def fixed(cells: float) -> int:
    return int(cells * (1 << _FRACTION_BITS))


@kernel
def cell_of(position: int) -> Any:
    """The wrapped index of the cell that holds a fixed-point position."""
    return np.uint64((position >> _FRACTION_BITS) & (GRID - 1))


@kernel
def scroll(grid: Bytes, last: Ints, row: int, column: int) -> None:
    """On entering a new cell, wipe the line of cells that is now furthest away."""
    if row != last[0]:
        grid[(np.int64(row) + GRID // 2) % GRID, :] = 0
    if column != last[1]:
        grid[:, (np.int64(column) + GRID // 2) % GRID] = 0
    last[0], last[1] = row, column
