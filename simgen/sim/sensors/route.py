"""The `route` sensor: waypoints on the way to the goal, planned on a costmap that is made from the lidar and odometry.

A reading has metres ahead and to the left for the points `WAYPOINT_CELLS` along the plan, and then the plan's length,
up to 100 m. The planner treats unobserved cells as free, keeps away from hits, and replans when a scan shows an
obstacle on the path. If the robot is stuck for 40 steps and 4 s, the spot ahead is marked as an obstacle. If no path is
left, the costmap is cleared. The sensor takes 0.4 MB for each environment, and makes a step several times as long.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium import spaces

from simgen.core.kernel import Bytes, Floats32, Ints, kernel
from simgen.sim.context import SimContext
from simgen.sim.robot import Robot
from simgen.sim.sensors.base import Observations, Sensor
from simgen.sim.sensors.costmap import (
    BLOCKED,
    CELL,
    SIDE,
    clear_seen_through,
    inflation_stamps,
    mark_point,
    mark_scan,
    new_planner_scratch,
    plan_path,
    recentre,
)
from simgen.sim.sensors.lidar import lidar_beams
from simgen.sim.sensors.odometry import odometry_pose, to_odometry_frame
from simgen.sim.state import EnvStates
from simgen.world.assets import Vec2

WAYPOINT_CELLS = (3, 6, 10, 16, 25, 40)
"""How many cells along the plan each point of a reading is."""

_MAX_METRES = 100.0
_MAX_PATH_CELLS = 2048

# A scan is added once the robot has moved this many metres, turned this many radians, or waited this many steps.
_SCAN_DISTANCE = 0.19
_SCAN_TURN = 0.24
_SCAN_STEPS = 10
# Every few scans, a review clears seen-through cells and checks the whole plan. Other scans check only its next cells.
_SCANS_PER_REVIEW = 4
_CELLS_CHECKED = 25
# The plan is dropped if a cell's closeness has risen by this much, or if the robot is this many metres off it.
_MAX_CLOSENESS_RISE = 8
_MAX_OFF_PATH = 0.35
# The robot's place on the plan is sought among this many cells from its last place.
_CELLS_SEARCHED = 15
# A robot that is stuck for this long has met an obstacle that its lidar misses. The latest few are remembered.
_STUCK_SECONDS = 4.0
_MIN_STUCK_STEPS = 40
_HIDDEN_OBSTACLES = 4

# One environment's plan. Positions are in the odometry frame.
_PLAN = np.dtype(
    [
        ("corner", np.int64, (2,)),  # the costmap's first cell
        ("scan_x", np.float64),  # the pose of the last scan that was added
        ("scan_y", np.float64),
        ("scan_heading", np.float64),
        ("steps_since_scan", np.int64),
        ("scans", np.int64),
        ("stuck_x", np.float64),  # where the robot last made progress
        ("stuck_y", np.float64),
        ("stuck_steps", np.int64),
        ("num_hidden", np.int64),
        ("hidden_obstacles", np.float64, (_HIDDEN_OBSTACLES, 2)),
        ("position", np.int64),  # the index in `path` of the robot's cell
        ("length", np.int64),  # the number of cells in `path`
        ("path", np.int32, (_MAX_PATH_CELLS,)),
        ("planned_closeness", np.uint8, (_MAX_PATH_CELLS,)),  # of each cell of `path`, when it was planned
    ],
    align=True,
)


class _Planner(NamedTuple):
    """The data that all environments share: lidar beams, costmap stamps, and the planner's settings and scratch."""

    first_beam: float
    beam_spacing: float
    max_range: float
    stamps: Bytes
    scratch: Any
    goal_tolerance: float
    stuck_steps: int


class RouteSensor(Sensor):
    """A mapper and a global planner for each environment."""

    descriptions: ClassVar[Mapping[str, str]] = {
        "route": f"Metres ahead and to the left of the points {WAYPOINT_CELLS} cells along the mapped way, "
        "then its length."
    }
    requires = ("lidar",)
    needs_point_goal = True

    def __init__(self, context: SimContext, names: Sequence[str]) -> None:
        super().__init__(context, names)
        robot = context.robot
        beams = lidar_beams(robot.lidar)
        self._grids = np.zeros((context.num_envs, SIDE, SIDE), np.uint8)
        self._plans = np.zeros(context.num_envs, _PLAN)
        self._planner = _Planner(
            first_beam=beams.first,
            beam_spacing=beams.spacing,
            max_range=float(robot.lidar.range),
            stamps=inflation_stamps(robot.body.radius),
            scratch=new_planner_scratch(),
            # In cells. It is too small to reach through a wall from a goal at which the body can stand.
            goal_tolerance=max(1.5 * robot.body.radius / CELL, 1.5),
            stuck_steps=max(_MIN_STUCK_STEPS, round(_STUCK_SECONDS / robot.drive.period)),
        )

    @staticmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        return spaces.Box(-_MAX_METRES, _MAX_METRES, (2 * len(WAYPOINT_CELLS) + 1,), np.float32)

    @staticmethod
    def state_bytes(name: str, robot: Robot) -> int:
        return SIDE * SIDE + _PLAN.itemsize

    def read(self, env_ids: Ints, out: Observations) -> None:
        states = self.context.states
        _update_and_read(states, self._planner, self._grids, self._plans, out["lidar"], out["route"], env_ids)


@kernel
def _update_and_read(
    states: EnvStates, planner: _Planner, grids: Bytes, plans: Any, ranges: Floats32, out: Floats32, env_ids: Ints
) -> None:
    for env_id in env_ids:
        state = states[env_id]
        grid = grids[env_id]
        plan = plans[env_id]
        x, y, heading = odometry_pose(state)
        goal = to_odometry_frame(state, state.goal_x, state.goal_y)
        if state.steps == 0:
            grid[:] = 0
            plan.corner[:] = -SIDE // 2
            plan.steps_since_scan = _SCAN_STEPS
            plan.scans = plan.length = plan.stuck_steps = plan.num_hidden = 0
            plan.stuck_x, plan.stuck_y = x, y
        plan.steps_since_scan += 1
        off_path = _advance_along_path(plan, x, y)
        _detect_hidden_obstacle(planner, plan, x, y)

        turned = abs((heading - plan.scan_heading + math.pi) % math.tau - math.pi)
        moved = math.hypot(x - plan.scan_x, y - plan.scan_y)
        if plan.steps_since_scan >= _SCAN_STEPS or turned > _SCAN_TURN or moved > _SCAN_DISTANCE:
            plan.scan_x, plan.scan_y = x, y
            plan.scan_heading = heading
            plan.steps_since_scan = 0
            needs_plan = _add_scan(planner, grid, plan, ranges[env_id])
            if needs_plan or off_path > _MAX_OFF_PATH:
                _replan(planner, grid, plan, goal, ranges[env_id])
        _read_waypoints(plan, x, y, heading, goal, out[env_id])


@kernel
def _add_scan(planner: _Planner, grid: Bytes, plan: Any, ranges: Floats32) -> bool:
    """Add the scan from the plan's scan pose to the costmap. Return whether to replan."""
    is_stale = recentre(grid, plan.corner, plan.scan_x, plan.scan_y)
    is_review = plan.scans % _SCANS_PER_REVIEW == 0
    plan.scans += 1
    x, y = _to_window(plan, plan.scan_x, plan.scan_y)
    angle_min = plan.scan_heading + planner.first_beam
    unblocked = [(0, 0) for _ in range(0)]
    if is_review:
        unblocked = clear_seen_through(grid, x, y, angle_min, planner.beam_spacing, ranges)
    mark_scan(grid, planner.stamps, x, y, angle_min, planner.beam_spacing, planner.max_range, ranges)
    for obstacle in plan.hidden_obstacles[: plan.num_hidden]:
        mark_point(grid, planner.stamps, *_to_window(plan, obstacle[0], obstacle[1]))

    # A cell that has opened may offer a shorter way, and one on the path may have come too close to a hit.
    for cell in unblocked:
        is_stale |= grid[cell] == 0
    closeness = grid.reshape(-1)
    end = plan.length if is_review else min(plan.length, plan.position + _CELLS_CHECKED)
    for index in range(plan.position, end):
        now = closeness[plan.path[index]]
        planned = plan.planned_closeness[index]
        is_stale |= now > planned + _MAX_CLOSENESS_RISE or planned <= BLOCKED < now
    return is_stale or (is_review and plan.length == 0)


@kernel
def _replan(planner: _Planner, grid: Bytes, plan: Any, goal: Vec2, ranges: Floats32) -> None:
    """Plan a path from the plan's scan pose to the goal."""
    x, y = _to_window(plan, plan.scan_x, plan.scan_y)
    start = math.floor(x / CELL) * SIDE + math.floor(y / CELL)
    goal_x = math.floor(goal[0] / CELL) - plan.corner[0]
    goal_y = math.floor(goal[1] / CELL) - plan.corner[1]
    plan.position = 0
    plan.length = plan_path(grid, start, goal_x, goal_y, planner.goal_tolerance, planner.scratch, plan.path)
    if not plan.length:
        # A costmap with no path is wrong somewhere, so it is rebuilt from this scan.
        grid[:] = 0
        plan.num_hidden = 0
        angle_min = plan.scan_heading + planner.first_beam
        mark_scan(grid, planner.stamps, x, y, angle_min, planner.beam_spacing, planner.max_range, ranges)
        plan.length = plan_path(grid, start, goal_x, goal_y, planner.goal_tolerance, planner.scratch, plan.path)
    closeness = grid.reshape(-1)
    for index in range(plan.length):
        plan.planned_closeness[index] = closeness[plan.path[index]]


@kernel
def _detect_hidden_obstacle(planner: _Planner, plan: Any, x: float, y: float) -> None:
    """If the robot is stuck, record an obstacle on its path, just ahead of the body."""
    plan.stuck_steps += 1
    ahead = plan.position + math.ceil(planner.goal_tolerance)
    if math.hypot(x - plan.stuck_x, y - plan.stuck_y) > _SCAN_DISTANCE:
        plan.stuck_x, plan.stuck_y = x, y
        plan.stuck_steps = 0
    elif plan.stuck_steps >= planner.stuck_steps and ahead < plan.length:
        plan.hidden_obstacles[plan.num_hidden % _HIDDEN_OBSTACLES] = _path_point(plan, ahead)
        plan.num_hidden += 1
        plan.stuck_steps = 0


@kernel
def _advance_along_path(plan: Any, x: float, y: float) -> float:
    """Set the plan's `position` to the nearest of its next cells, and return the distance to that cell."""
    min_squared = math.inf
    for index in range(plan.position, min(plan.length, plan.position + _CELLS_SEARCHED)):
        px, py = _path_point(plan, index)
        squared = (px - x) ** 2 + (py - y) ** 2
        if squared < min_squared - 1e-9:
            min_squared = squared
            plan.position = index
    return math.sqrt(min_squared) if plan.length else 0.0


@kernel
def _read_waypoints(plan: Any, x: float, y: float, heading: float, goal: Vec2, out: Floats32) -> None:
    """Fill a reading. A waypoint beyond the plan's end lies towards the goal, no further than it would on a plan."""
    cos, sin = math.cos(heading), math.sin(heading)
    for waypoint in range(len(WAYPOINT_CELLS)):
        index = plan.position + WAYPOINT_CELLS[waypoint]
        is_on_path = index < plan.length
        px, py = _path_point(plan, index) if is_on_path else goal
        dx, dy = px - x, py - y
        scale = 1.0 if is_on_path else min(1.0, WAYPOINT_CELLS[waypoint] * CELL / max(math.hypot(dx, dy), 1e-9))
        out[2 * waypoint] = scale * (cos * dx + sin * dy)
        out[2 * waypoint + 1] = scale * (cos * dy - sin * dx)
    end_x, end_y = _path_point(plan, plan.length - 1) if plan.length else (x, y)
    cells_left = max(plan.length - 1 - plan.position, 0)
    out[-1] = min(cells_left * CELL + math.hypot(goal[0] - end_x, goal[1] - end_y), _MAX_METRES)


@kernel
def _to_window(plan: Any, x: float, y: float) -> Vec2:
    """Return a point of the odometry frame in metres from the costmap's corner."""
    return x - plan.corner[0] * CELL, y - plan.corner[1] * CELL


@kernel
def _path_point(plan: Any, index: int) -> Vec2:
    """Return the middle of a cell of the path, in the odometry frame."""
    cell = plan.path[index]
    return (cell // SIDE + plan.corner[0] + 0.5) * CELL, (cell % SIDE + plan.corner[1] + 0.5) * CELL
