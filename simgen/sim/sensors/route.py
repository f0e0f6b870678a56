"""Keeping the map and the plan up to date as the robot moves, and reading points off the plan."""

import math
from typing import Any, NamedTuple

import numpy as np

from simgen.core.kernel import Bytes, Floats32, Ints, kernel
from simgen.sim.odometry import believed_pose
from simgen.sim.sensors.costmap import (
    BLOCKED,
    CELL,
    SIDE,
    blank_scratch,
    follow,
    mark,
    mark_point,
    rub_out,
    search,
    stamps_for,
)
from simgen.sim.state import EnvStates

WAYPOINT_CELLS = (3, 6, 10, 16, 25, 40)
"""How many cells along the plan each point of a reading is."""
SIZE = 2 * len(WAYPOINT_CELLS) + 1
MOST = 100.0

# A scan is added once the robot has moved so many metres, turned so many radians, or waited so many steps.
_MOVED, _TURNED, _WAITED = 0.19, 0.24, 10
# After so many scans the map is tidied and the whole plan looked over. Between, only so many cells of it are.
_REVIEW, _NEAR = 4, 25
# The plan is dropped if a cell's closeness has risen by so much, or if the robot is so many metres off it.
_RISE, _ASTRAY = 8, 0.35
_LONGEST, _SKIP = 2048, 15
# A robot that gets nowhere for so many seconds has met something that its lidar misses. So many such snags are kept.
_STUCK_SECONDS, _SNAGS = 4.0, 4

_STATE = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "heading", "since_x", "since_y")),
        *((name, np.int64) for name in ("waited", "scans", "at", "length", "stuck", "snagged")),
        ("corner", np.int64, (2,)),
        ("snags", np.float64, (_SNAGS, 2)),
        ("path", np.int32, (_LONGEST,)),
        ("planned", np.uint8, (_LONGEST,)),
    ],
    align=True,
)
STATE_BYTES = SIDE * SIDE + _STATE.itemsize
"""The memory that each environment's map and plan take."""


class Guides(NamedTuple):
    """Each slot's map and state. The pose is that of its last scan, and it is `at` a cell of its `path`."""

    grids: Bytes
    states: Any
    stamps: Bytes
    scratch: Any
    within: float
    patience: int


def blank_guides(slots: int, radius: float, period: float) -> Guides:
    # No cell beyond a wall is so near to a goal at which the body can stand.
    within = max(1.5 * radius / CELL, 1.5)
    patience = max(40, round(_STUCK_SECONDS / period))
    grids = np.zeros((slots, SIDE, SIDE), np.uint8)
    return Guides(grids, np.zeros(slots, _STATE), stamps_for(radius), blank_scratch(), within, patience)


@kernel
def guide(
    slots: EnvStates,
    guides: Guides,
    first: float,
    spacing: float,
    reach: float,
    ranges: Floats32,
    out: Floats32,
    env_ids: Ints,
) -> None:
    """Record this step, and fill `out` (slots, SIZE): metres ahead and to the left of each point, then the length."""
    for index in env_ids:
        slot, grid, state = slots[index], guides.grids[index], guides.states[index]
        x, y, heading = believed_pose(slot)
        if slot.steps == 0:
            grid[:] = 0
            state.corner[:] = -SIDE // 2
            state.waited, state.scans, state.length = _WAITED, 0, 0
            state.since_x, state.since_y, state.stuck, state.snagged = x, y, 0, 0
        cos, sin = math.cos(math.radians(slot.start_yaw)), math.sin(math.radians(slot.start_yaw))
        dx, dy = slot.goal_x - slot.start_x, slot.goal_y - slot.start_y
        goal = cos * dx + sin * dy, cos * dy - sin * dx
        turned = abs((heading - state.heading + math.pi) % math.tau - math.pi)
        state.waited += 1
        off = _advance(state, x, y)
        _note_snag(guides, state, x, y)
        if state.waited >= _WAITED or turned > _TURNED or math.hypot(x - state.x, y - state.y) > _MOVED:
            state.x, state.y, state.heading, state.waited = x, y, heading, 0
            _update(guides, grid, state, goal, off > _ASTRAY, heading + first, spacing, reach, ranges[index])
        _read(state, x, y, heading, goal, out[index])


@kernel
def _update(
    guides: Guides,
    grid: Bytes,
    state: Any,
    goal: tuple[float, float],
    astray: bool,
    first: float,
    spacing: float,
    reach: float,
    ranges: Floats32,
) -> None:
    stale, review = follow(grid, state.corner, state.x, state.y) or astray, state.scans % _REVIEW == 0
    x, y = state.x - state.corner[0] * CELL, state.y - state.corner[1] * CELL
    cleared = rub_out(grid, x, y, first, spacing, ranges) if review else [(0, 0) for _ in range(0)]
    mark(grid, guides.stamps, x, y, first, spacing, reach, ranges)
    for snag in state.snags[: state.snagged]:
        mark_point(grid, guides.stamps, snag[0] - state.corner[0] * CELL, snag[1] - state.corner[1] * CELL)
    state.scans, closeness = state.scans + 1, grid.reshape(-1)
    for cell in cleared:
        stale |= grid[cell] == 0
    for at in range(state.at, state.length if review else min(state.length, state.at + _NEAR)):
        now, then = closeness[state.path[at]], state.planned[at]
        stale |= now > then + _RISE or then <= BLOCKED < now
    if not (stale or (review and not state.length)):
        return
    start = math.floor(x / CELL) * SIDE + math.floor(y / CELL)
    goal_x, goal_y = math.floor(goal[0] / CELL) - state.corner[0], math.floor(goal[1] / CELL) - state.corner[1]
    state.at, state.length = 0, search(grid, start, goal_x, goal_y, guides.within, guides.scratch, state.path)
    if not state.length:
        # A map that leaves no way is wrong somewhere, so it is begun again.
        grid[:], state.snagged = 0, 0
        mark(grid, guides.stamps, x, y, first, spacing, reach, ranges)
        state.length = search(grid, start, goal_x, goal_y, guides.within, guides.scratch, state.path)
    for at in range(state.length):
        state.planned[at] = closeness[state.path[at]]


@kernel
def _note_snag(guides: Guides, state: Any, x: float, y: float) -> None:
    """It is put on the plan, just ahead of the body."""
    state.stuck, at = state.stuck + 1, state.at + math.ceil(guides.within)
    if math.hypot(x - state.since_x, y - state.since_y) > _MOVED:
        state.since_x, state.since_y, state.stuck = x, y, 0
    elif state.stuck >= guides.patience and at < state.length:
        state.snags[state.snagged % _SNAGS] = _point(state, at)
        state.snagged, state.stuck = state.snagged + 1, 0


@kernel
def _point(state: Any, at: int) -> tuple[float, float]:
    cell = state.path[at]
    return (cell // SIDE + state.corner[0] + 0.5) * CELL, (cell % SIDE + state.corner[1] + 0.5) * CELL


@kernel
def _advance(state: Any, x: float, y: float) -> float:
    """Go on to the nearest of the plan's next cells, and give the distance to it."""
    least = math.inf
    for at in range(state.at, min(state.length, state.at + _SKIP)):
        px, py = _point(state, at)
        squared = (px - x) ** 2 + (py - y) ** 2
        if squared < least - 1e-9:
            least, state.at = squared, at
    return math.sqrt(least) if state.length else 0.0


@kernel
def _read(state: Any, x: float, y: float, heading: float, goal: tuple[float, float], out: Floats32) -> None:
    """A point beyond the plan's end lies towards the goal, and no further off than it would on a plan."""
    cos, sin = math.cos(heading), math.sin(heading)
    for number in range(len(WAYPOINT_CELLS)):
        at = state.at + WAYPOINT_CELLS[number]
        px, py = _point(state, at) if at < state.length else goal
        dx, dy = px - x, py - y
        scale = 1.0 if at < state.length else min(1.0, WAYPOINT_CELLS[number] * CELL / max(math.hypot(dx, dy), 1e-9))
        out[2 * number], out[2 * number + 1] = scale * (cos * dx + sin * dy), scale * (cos * dy - sin * dx)
    px, py = _point(state, state.length - 1) if state.length else (x, y)
    out[-1] = min(max(state.length - 1 - state.at, 0) * CELL + math.hypot(goal[0] - px, goal[1] - py), MOST)
