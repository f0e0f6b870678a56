"""The `ways` sensor: for each heading, how far the body could drive, and how much of that ground it has visited.

`ways.reshape(4, 24)[layer, heading]` has headings 15° apart, counter-clockwise from straight ahead. A heading's *run*
is the straight path that the body could drive along it. All values are in 0..1.

| Layer | Value                                           |
|-------|-------------------------------------------------|
| 0     | The run's length, divided by 6 m                |
| 1     | The mean freshness of the run's first 1.5 m     |
| 2     | The run's length with no wear, divided by 6 m   |
| 3     | The freshness of the run's least worn point     |

It is made from the lidar and odometry alone. Each step adds *wear*, a count of visits, to the ground within 1.5 m, on a
grid like those of `memory`. It does so only along runs, so wear never leaks through a wall. *Freshness* is 1 for no
wear, and falls towards 0 as wear grows. It is 0 beyond the end of a run.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.sim.context import SimContext
from simgen.sim.robot import Robot
from simgen.sim.scene_cache import size_of
from simgen.sim.sensors.base import Observations, Sensor
from simgen.sim.sensors.lidar import lidar_beams
from simgen.sim.sensors.memory import GRID, fixed_point, grid_position, scroll, wrapped_cell
from simgen.sim.sensors.odometry import odometry_pose
from simgen.sim.state import EnvStates

HEADINGS = 24
MAX_RANGE = 6.0
"""The longest run, in metres."""

_LAYERS = 4
# In metres: the side of a cell, which is also the spacing of points along a run, and how far out wear is added.
_CELL = 0.5
_WEAR_RADIUS = 1.5
# The count at which ground reads as half worn. Driving over it once gives about that.
_HALF_WORN = 30
_MAX_WEAR = 60_000


class WaysSensor(Sensor):
    """The free distance along each of 24 headings, and how much of it is unexplored."""

    descriptions: ClassVar[Mapping[str, str]] = {
        "ways": "For 24 headings: how far the body could drive, then three measures of how worn that ground is."
    }
    requires = ("lidar",)

    def __init__(self, context: SimContext, names: Sequence[str]) -> None:
        super().__init__(context, names)
        self._wear, self._last_cells = _new_grids(context.num_envs)
        self._projections = _beam_projections(lidar_beams(context.robot.lidar).directions)
        self._radius = np.float32(context.robot.body.radius)
        # Along a heading with no beam within 8° (a cosine of 0.99), nothing is known to be free.
        is_covered = self._projections[0].max(axis=0).astype(np.float64) > 0.99
        self._longest_runs = np.where(is_covered, MAX_RANGE, 0).astype(np.float32)

    @staticmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        return spaces.Box(0.0, 1.0, (_LAYERS * HEADINGS,), np.float32)

    @staticmethod
    def state_bytes(name: str, robot: Robot) -> int:
        return size_of(_new_grids(1))

    def read(self, env_ids: Ints, out: Observations) -> None:
        _update_and_read(
            self.context.states,
            self._wear,
            self._last_cells,
            self._projections,
            self._longest_runs,
            self._radius,
            out["lidar"],
            out["ways"],
            env_ids,
        )


def _new_grids(num_envs: int) -> tuple[Any, Ints]:
    """Return the wear (environments, x, y), and the cell that each robot was last in."""
    return np.zeros((num_envs, GRID, GRID), np.uint16), np.zeros((num_envs, 2), np.int64)


def _beam_projections(directions: Floats) -> Floats32:
    """Return (2, beams, headings): the cosine and sine of the angle from each heading to each beam."""
    angles = np.arctan2(directions[:, 1], directions[:, 0])[:, None] - np.arange(HEADINGS) * math.tau / HEADINGS
    return np.array([np.cos(angles), np.sin(angles)], np.float32)


@kernel
def _update_and_read(
    states: EnvStates,
    wear: Any,
    last_cells: Ints,
    projections: Floats32,
    longest_runs: Floats32,
    radius: Any,
    ranges: Floats32,
    out: Floats32,
    env_ids: Ints,
) -> None:
    runs = np.empty(HEADINGS, np.float32)
    strides = np.empty((HEADINGS, 2), np.int64)
    rotations = np.exp(1j * math.tau / HEADINGS * np.arange(HEADINGS))
    for env_id in env_ids:
        state = states[env_id]
        grid = wear[env_id]
        row = out[env_id]
        if state.steps == 0:
            grid[:] = 0
            last_cells[env_id] = 0
        x, y, yaw = odometry_pose(state)
        u, v = grid_position(x / _CELL), grid_position(y / _CELL)
        scroll(grid, last_cells[env_id], wrapped_cell(u), wrapped_cell(v))
        runs[:] = longest_runs
        _shorten_runs(projections, radius, ranges[env_id], runs)

        ahead = complex(math.cos(yaw), math.sin(yaw))
        for heading in range(HEADINGS):
            direction = ahead * rotations[heading]
            du, dv = fixed_point(direction.real), fixed_point(direction.imag)
            strides[heading, 0], strides[heading, 1] = du, dv
            near_freshness = unworn_points = 0.0
            least_worn = 1.0
            for point in range(1, int(runs[heading] / _CELL) + 1):
                count = grid[wrapped_cell(u + point * du), wrapped_cell(v + point * dv)]
                worn = count / (count + _HALF_WORN)
                unworn_points += count == 0
                least_worn = min(least_worn, worn)
                if point * _CELL <= _WEAR_RADIUS:
                    near_freshness += 1 - worn
            row[heading] = runs[heading] / MAX_RANGE
            row[HEADINGS + heading] = near_freshness * _CELL / _WEAR_RADIUS
            row[2 * HEADINGS + heading] = unworn_points * _CELL / MAX_RANGE
            row[3 * HEADINGS + heading] = 1 - least_worn

        # This step's wear is added only after every heading has been read.
        for heading in range(HEADINGS):
            du, dv = strides[heading, 0], strides[heading, 1]
            for point in range(1, int(min(runs[heading], _WEAR_RADIUS) / _CELL) + 1):
                cell = wrapped_cell(u + point * du), wrapped_cell(v + point * dv)
                grid[cell] = min(grid[cell] + 1, _MAX_WEAR)


@kernel
def _shorten_runs(projections: Floats32, radius: Any, ranges: Floats32, runs: Floats32) -> None:
    """Shorten the `runs` to where the body would touch a lidar hit. The inner loop compiles to SIMD."""
    zero = np.float32(0)
    far = np.float32(MAX_RANGE)
    for beam in range(len(ranges)):
        length = ranges[beam]
        if length < far + radius:
            cosines, sines = projections[0, beam], projections[1, beam]
            for heading in range(len(runs)):
                along, across = length * cosines[heading], length * sines[heading]
                half_chord_squared = radius * radius - across * across
                contact = max(along - np.sqrt(max(half_chord_squared, zero)), zero)
                runs[heading] = min(runs[heading], contact if min(along, half_chord_squared) > zero else far)
