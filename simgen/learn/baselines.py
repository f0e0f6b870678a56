"""The policies that need no training: `greedy` and `random`. The oracle has a file of its own.

The `oracle` policy: the task's own plan, carried out with whatever drive the robot has.
"""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simgen.core.errors import InputError
from simgen.core.kernel import Bools, Floats, Floats32
from simgen.learn.policy import BatchActor, BuiltInPolicy, in_action_space
from simgen.nav.motion import FORWARD, LEFT, RIGHT, STEP, STOP, TURN
from simgen.nav.oracle import replay_actions
from simgen.sim.robot import Drive
from simgen.sim.sensors.base import Observations
from simgen.sim.sensors.lidar import lidar_beams
from simgen.sim.simulator import Simulator
from simgen.world.assets import Vec3

# In steps. Of limits from 2 to 40, this one gave greedy its best success on the built-in ladder.
_LONGEST_SIDESTEP = 16


class GreedyPolicy(BuiltInPolicy):
    """It turns to the goal and goes. When blocked it turns to the more open side, and sidesteps a random way."""

    def _driver(self, sim: Simulator, rng: np.random.Generator) -> BatchActor:
        if "lidar" not in sim.interface.sensors:
            raise InputError("The greedy policy needs the lidar sensor.")
        if sim.interface.task != "PointNav":
            raise InputError("The greedy policy heads for a known point, so it plays only PointNav. Use random.")
        directions = lidar_beams(sim.interface.robot.lidar).directions
        ahead = directions[:, 0] > 1e-9
        left, right = ahead & (directions[:, 1] > 1e-9), ahead & (directions[:, 1] < -1e-9)
        sidestep, turn = np.zeros(len(sim.states), dtype=int), np.full(len(sim.states), LEFT)
        throttle = _throttle(sim.interface.robot.drive)

        def drive(observations: Observations) -> NDArray[Any]:
            distance, cos, sin = observations["goal"].T
            ranges, aimed = observations["lidar"], cos >= math.cos(math.radians(0.6 * TURN))
            blocked = _blocked(ranges, directions, sim.interface.body.radius)
            sidestep[sim.states["steps"] == 0] = 0
            begins = (sidestep == 0) & aimed & blocked
            near = np.minimum(ranges, 2.0)
            turn[begins] = np.where(near[:, left].sum(1) >= near[:, right].sum(1), LEFT, RIGHT)[begins]
            sidestep[begins] = rng.integers(1, _LONGEST_SIDESTEP + 1, begins.sum())
            to_goal = np.where(aimed, FORWARD, np.where(sin > 0, LEFT, RIGHT))
            moves = np.where(sidestep > 0, np.where(blocked, turn, FORWARD), to_goal)
            sidestep[(sidestep > 0) & ~blocked] -= 1
            if sim.options.stop_action:
                moves[distance < sim.options.success_distance / 2] = STOP
            actions = in_action_space(moves, sim.interface)
            return actions if sim.interface.actions == "discrete" else actions * throttle

        return drive


def _throttle(drive: Drive) -> Floats32:
    """The shares of full speed and turn at which a step and the braking after it are no more than a discrete move."""
    shares = []
    for move, fastest, acceleration in (
        (STEP, drive.speed, drive.acceleration),
        (TURN, drive.turn_speed, drive.turn_acceleration),
    ):
        seconds = drive.period + drive.latency
        # The root of speed * seconds + speed ** 2 / (2 * acceleration) = move.
        speed = 2 * move / (seconds + math.sqrt(seconds**2 + 2 * move / (acceleration or math.inf)))
        shares.append(min(1.0, speed / fastest))
    return np.array(shares, np.float32)


def _blocked(ranges: Floats32, directions: Floats, radius: float) -> Bools:
    """Whether the lidar shows something within half a step of the body, straight ahead."""
    ahead, aside = (ranges * axis for axis in directions.T)
    touches_after = ahead - np.sqrt(np.maximum(0, radius**2 - aside**2))
    return np.asarray(((np.abs(aside) < radius + 0.005) & (ahead > 0.01) & (touches_after < STEP / 2)).any(axis=1))


class RandomPolicy(BuiltInPolicy):
    """Every action is equally likely."""

    def _driver(self, sim: Simulator, rng: np.random.Generator) -> BatchActor:
        if sim.interface.actions == "continuous":
            return lambda _: rng.uniform(-1, 1, (len(sim.states), 2)).astype(np.float32)
        return lambda _: rng.integers(0, 3 + sim.interface.stop_action, len(sim.states))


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
    nav_data = sim.scene_cache.nav_buffer[slot["cache_index"]]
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
