"""The `ways` sensor: for each heading, how far the body could drive, and how much of that ground it has been near.

It is made from the lidar and odometry alone. The ground's wear is kept on a grid like those of `memory`, but only
along free runs, so it never leaks through a wall.
"""

import math
from typing import Any

import numpy as np

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.sim.odometry import believed_pose
from simgen.sim.sensors.memory import GRID, HALF, cell_of, fixed, scroll
from simgen.sim.state import EnvStates

HEADINGS, LAYERS, MAX_RANGE = 24, 4, 6.0
SIZE = LAYERS * HEADINGS

# In metres: the side of a cell, which is also the spacing of points along a run, and how far wear is spread.
_CELL, _NEAR = 0.5, 1.5
# The count at which ground reads as half worn. Driving over it once gives about that.
_HALF_WORN = 30
_MOST_WEAR = 60_000


def blank_wear(slots: int) -> tuple[Any, Ints]:
    """The counts (slots, x, y), and the cell (slots, xy) that each agent was last in."""
    return np.zeros((slots, GRID, GRID), np.uint16), np.zeros((slots, 2), np.int64)


def beam_shares(directions: Floats) -> Floats32:
    """How much of each beam (2, beams, headings) lies along each heading, and how much across it."""
    angles = np.arctan2(directions[:, 1], directions[:, 0])[:, None] - np.arange(HEADINGS) * math.tau / HEADINGS
    return np.array([np.cos(angles), np.sin(angles)], np.float32)


@kernel
def survey(
    slots: EnvStates,
    wear: Any,
    last: Ints,
    shares: Floats32,
    radius: Any,
    ranges: Floats32,
    out: Floats32,
    env_ids: Ints,
) -> None:
    """Record this step, and fill `out` (slots, SIZE): layers, each counter-clockwise from straight ahead."""
    runs, strides = np.empty(HEADINGS, np.float32), np.empty((HEADINGS, 2), np.int64)
    turns, longest = np.exp(1j * math.tau / HEADINGS * np.arange(HEADINGS)), np.zeros(HEADINGS, np.float32)
    # Along a heading that no beam covers, nothing is known to be free.
    for way in range(HEADINGS):
        longest[way] = MAX_RANGE * (shares[0, :, way].max() > 0.99)
    for index in env_ids:
        slot, grid, row = slots[index], wear[index], out[index]
        if slot.steps == 0:
            grid[:] = 0
            last[index] = 0
        x, y, heading = believed_pose(slot)
        u, v = fixed(x / _CELL) + HALF, fixed(y / _CELL) + HALF
        scroll(grid, last[index], cell_of(u), cell_of(v))
        runs[:], ahead = longest, complex(math.cos(heading), math.sin(heading))
        _free_runs(shares, radius, ranges[index], runs)
        for way in range(HEADINGS):
            du, dv = fixed((ahead * turns[way]).real), fixed((ahead * turns[way]).imag)
            strides[way, 0], strides[way, 1] = du, dv
            points, near, fresh, least = int(runs[way] / _CELL), 0.0, 0.0, 1.0
            for point in range(1, points + 1):
                count = grid[cell_of(u + point * du), cell_of(v + point * dv)]
                worn = count / (count + _HALF_WORN)
                fresh, least = fresh + (count == 0), min(least, worn)
                if point * _CELL <= _NEAR:
                    near += 1 - worn
            row[way] = runs[way] / MAX_RANGE
            row[HEADINGS + way] = near * _CELL / _NEAR
            row[2 * HEADINGS + way] = fresh * _CELL / MAX_RANGE
            row[3 * HEADINGS + way] = 1 - least
        for way in range(HEADINGS):
            du, dv = strides[way, 0], strides[way, 1]
            for point in range(1, int(min(runs[way], _NEAR) / _CELL) + 1):
                at = cell_of(u + point * du), cell_of(v + point * dv)
                grid[at] = min(grid[at] + 1, _MOST_WEAR)


@kernel
def _free_runs(shares: Floats32, radius: Any, ranges: Floats32, runs: Floats32) -> None:
    """Shorten the `runs` to where the body would touch what a beam hit. The inner loop compiles to SIMD."""
    zero, far = np.float32(0), np.float32(MAX_RANGE)
    for beam in range(len(ranges)):
        length = ranges[beam]
        if length < far + radius:
            alongs, acrosses = shares[0, beam], shares[1, beam]
            for way in range(len(runs)):
                along, across = length * alongs[way], length * acrosses[way]
                room = radius * radius - across * across
                touch = max(along - np.sqrt(max(room, zero)), zero)
                runs[way] = min(runs[way], touch if min(along, room) > zero else far)
