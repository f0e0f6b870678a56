"""The `oracle` policy: the task's own plan, carried out with whatever drive the robot has."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simgen.learn.policy import BatchActor, BuiltInPolicy
from simgen.nav.motion import FORWARD, LEFT, STEP, STOP, TURN
from simgen.nav.oracle import replay_actions
from simgen.sim.robot import Drive
from simgen.sim.sensor import Observations
from simgen.sim.simulator import Simulator
from simgen.world.assets import Vec3

# How far from its plan the agent may be, in metres and degrees, before it plans again.
_ASTRAY = (0.02, 2.0)
_LONGEST_LEG = 8


@dataclass
class _Course:
    """The moves that are left, the actions left of the leg under way, and the pose in which that leg should end."""

    moves: deque[int] = field(default_factory=deque)
    actions: deque[Any] = field(default_factory=deque)
    expected: Vec3 = (0.0, 0.0, 0.0)


class OraclePolicy(BuiltInPolicy):
    """It knows the map and where it is, and plans the whole episode. It plans again if it ends up off that plan."""

    def _driver(self, sim: Simulator, rng: np.random.Generator) -> BatchActor:
        courses = [_Course() for _ in sim.states]
        continuous = sim.interface.actions == "continuous"

        def drive(_: Observations) -> NDArray[Any]:
            actions = np.zeros((len(courses), 2), np.float32) if continuous else np.full(len(courses), LEFT)
            for index in np.flatnonzero(sim.states["steps"] == 0).tolist():
                courses[index] = _Course()
            for index in np.flatnonzero(~(sim.states["terminated"] | sim.states["truncated"])).tolist():
                if not courses[index].actions:
                    _begin_leg(sim, index, courses[index])
                actions[index] = courses[index].actions.popleft()
            return actions

        return drive


def _begin_leg(sim: Simulator, index: int, course: _Course) -> None:
    slot, drive, continuous = sim.states[index], sim.interface.robot.drive, sim.interface.actions == "continuous"
    if sim.options.stop_action and slot["steps"] and slot["arrived"]:
        course.actions.append(STOP)
        return
    x, y, yaw = course.expected
    off = math.hypot(slot["x"] - x, slot["y"] - y), abs((slot["yaw"] - yaw + 180) % 360 - 180)
    if not course.moves or off[0] > _ASTRAY[0] or off[1] > _ASTRAY[1]:
        course.moves = deque(sim.task.plan(index) or [LEFT])
        x, y, yaw = slot["anchor_x"], slot["anchor_y"], slot["yaw"]
    leg = [course.moves.popleft()]
    while continuous and drive != Drive() and len(leg) < _LONGEST_LEG and course.moves and course.moves[0] == leg[0]:
        leg.append(course.moves.popleft())
    nav_data = sim.scene_cache.nav_buffer[slot["place"]]
    course.expected = replay_actions(nav_data.obstacles, nav_data.radius, x, y, yaw, np.array(leg))
    course.actions.extend(_velocities(leg, drive) if continuous else leg)


def _velocities(leg: list[int], drive: Drive) -> list[tuple[float, float]]:
    """One steady command and then rest. Braking gives back just what speeding up lost, so the distance is exact."""
    if leg[0] == FORWARD:
        amount, fastest, rate = STEP * len(leg), drive.speed, drive.acceleration or math.inf
    else:
        amount, fastest, rate = TURN * len(leg), drive.turn_speed, drive.turn_acceleration or math.inf
    steps = math.ceil(max(amount / fastest, math.sqrt(amount / rate)) / drive.period - 1e-9)
    speed = amount / (steps * drive.period)
    resting = math.ceil((speed / rate + drive.latency) / drive.period - 1e-9)
    share = speed / fastest
    command = (share, 0.0) if leg[0] == FORWARD else (0.0, share if leg[0] == LEFT else -share)
    return [command] * steps + [(0.0, 0.0)] * resting
