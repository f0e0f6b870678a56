"""The `memory` sensor: where the robot has been and what its lidar has hit, around it and in its own frame.

`memory.reshape(3, 7, 7)[layer, row, column]` has rows from behind to ahead and columns from right to left, with the
robot at [3, 3]. All values are in 0..1.

| Layer | Cell  | Value                                        |
|-------|-------|----------------------------------------------|
| 0     | 0.5 m | The steps spent in the cell, divided by 8    |
| 1     | 1.5 m | The steps spent in the cell, divided by 32   |
| 2     | 0.5 m | 1 if the lidar has hit something in the cell |

Each layer is sampled from a grid in the odometry frame. The grids wrap around, and forget what is over 32 cells away.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from simgen.core.kernel import Bytes, Floats, Floats32, Ints, kernel
from simgen.sim.context import SimContext
from simgen.sim.robot import Robot
from simgen.sim.scene_cache import size_of
from simgen.sim.sensors.base import Observations, Sensor
from simgen.sim.sensors.lidar import lidar_beams
from simgen.sim.sensors.odometry import odometry_pose
from simgen.sim.state import EnvStates

# For each layer: the side of a cell in metres, and the count that reads as 1.
_CELL_SIZES = (0.5, 1.5, 0.5)
_MAX_COUNTS = (8, 32, 1)
_LAYERS = len(_CELL_SIZES)
_HITS_LAYER = 2
_SIDE = 7

GRID = 64
"""The side of a wrapping grid, in cells."""

# Positions on a grid are fixed-point numbers of cells. The start is in the middle of a cell, and the extra
# few units keep a straight run, which lands exactly on the cells' borders, from flickering between them.
_FRACTION_BITS = 20
_START_OFFSET = (1 << (_FRACTION_BITS - 1)) + 16


class MemorySensor(Sensor):
    """Three egocentric maps of visits and lidar hits, which are cleared at each reset."""

    descriptions: ClassVar[Mapping[str, str]] = {
        "memory": "Three grids of 7 x 7 round the robot: near visits, far visits and lidar hits."
    }
    requires = ("lidar",)

    def __init__(self, context: SimContext, names: Sequence[str]) -> None:
        super().__init__(context, names)
        self._counts, self._last_cells = _new_grids(context.num_envs)
        self._directions = lidar_beams(context.robot.lidar).directions
        self._max_range = np.float32(context.robot.lidar.range)

    @staticmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        return spaces.Box(0.0, 1.0, (_LAYERS * _SIDE * _SIDE,), np.float32)

    @staticmethod
    def state_bytes(name: str, robot: Robot) -> int:
        return size_of(_new_grids(1))

    def read(self, env_ids: Ints, out: Observations) -> None:
        _update_and_read(
            self.context.states,
            self._counts,
            self._last_cells,
            self._directions,
            self._max_range,
            out["lidar"],
            out["memory"],
            env_ids,
        )


def _new_grids(num_envs: int) -> tuple[Bytes, Ints]:
    """Return the counts (environments, layers, x, y), and the cell that each robot was last in on each layer."""
    return np.zeros((num_envs, _LAYERS, GRID, GRID), np.uint8), np.zeros((num_envs, _LAYERS, 2), np.int64)


@kernel
def _update_and_read(
    states: EnvStates,
    counts: Bytes,
    last_cells: Ints,
    directions: Floats,
    max_range: Any,
    ranges: Floats32,
    out: Floats32,
    env_ids: Ints,
) -> None:
    for env_id in env_ids:
        state = states[env_id]
        if state.steps == 0:
            counts[env_id] = 0
            last_cells[env_id] = 0
        x, y, heading = odometry_pose(state)
        cos, sin = math.cos(heading), math.sin(heading)
        for layer in range(_LAYERS):
            grid = counts[env_id, layer]
            u, v = grid_position(x / _CELL_SIZES[layer]), grid_position(y / _CELL_SIZES[layer])
            row, column = wrapped_cell(u), wrapped_cell(v)
            scroll(grid, last_cells[env_id, layer], row, column)
            if layer == _HITS_LAYER:
                _mark_hits(grid, u, v, cos, sin, directions, ranges[env_id], max_range)
            else:
                grid[row, column] = min(grid[row, column] + 1, _MAX_COUNTS[layer])
            layer_out = out[env_id, layer * _SIDE * _SIDE :]
            _sample_window(grid, u, v, fixed_point(cos), fixed_point(sin), 1 / _MAX_COUNTS[layer], layer_out)


@kernel
def _mark_hits(
    grid: Bytes, u: int, v: int, cos: float, sin: float, directions: Floats, ranges: Floats32, max_range: float
) -> None:
    """Mark the cell of each beam's hit, for a robot at the grid position (u, v) with a heading of (cos, sin)."""
    cell_size = _CELL_SIZES[_HITS_LAYER]
    max_hit_distance = min(max_range, (GRID // 2 - 2) * cell_size)
    cos, sin = cos / cell_size, sin / cell_size
    for beam in range(len(directions)):
        if ranges[beam] < max_hit_distance:
            ahead, left = ranges[beam] * directions[beam, 0], ranges[beam] * directions[beam, 1]
            row = wrapped_cell(u + fixed_point(cos * ahead - sin * left))
            column = wrapped_cell(v + fixed_point(sin * ahead + cos * left))
            grid[row, column] = 1


@kernel
def _sample_window(grid: Bytes, u: int, v: int, cos: int, sin: int, scale: float, out: Floats32) -> None:
    """Fill `out` with the scaled counts around (u, v), rotated to a heading whose cosine and sine are fixed-point."""
    for row in range(_SIDE):
        for column in range(_SIDE):
            ahead, left = row - _SIDE // 2, column - _SIDE // 2
            count = grid[wrapped_cell(u + cos * ahead - sin * left), wrapped_cell(v + sin * ahead + cos * left)]
            out[row * _SIDE + column] = np.float32(count) * np.float32(scale)


@kernel
def fixed_point(cells: float) -> int:
    """Return a number of cells in fixed point."""
    return int(cells * (1 << _FRACTION_BITS))


@kernel
def grid_position(cells: float) -> int:
    """Return the fixed-point position on a grid of a coordinate that is `cells` cells from the start."""
    return fixed_point(cells) + _START_OFFSET


@kernel
def wrapped_cell(position: int) -> Any:
    """Return the wrapped index of the cell that holds a fixed-point position."""
    return np.uint64((position >> _FRACTION_BITS) & (GRID - 1))


@kernel
def scroll(grid: Bytes, last_cell: Ints, row: int, column: int) -> None:
    """On entering a new cell, clear the line of cells that is now furthest away."""
    if row != last_cell[0]:
        grid[(np.int64(row) + GRID // 2) % GRID, :] = 0
    if column != last_cell[1]:
        grid[:, (np.int64(column) + GRID // 2) % GRID] = 0
    last_cell[0] = row
    last_cell[1] = column
