"""The policies that need no training: `random`, `greedy` and `oracle`."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simgen.core.errors import InputError
from simgen.core.kernel import Bools, Floats, Floats32
from simgen.learn.policy import BatchActor, BuiltInPolicy, to_action_space
from simgen.nav.motion import FORWARD, LEFT, RIGHT, STEP, STOP, TURN
from simgen.nav.oracle import replay_actions
from simgen.sim.robot import Drive
from simgen.sim.sensors.base import Observations
from simgen.sim.sensors.lidar import lidar_beams
from simgen.sim.simulator import Simulator
from simgen.world.assets import Vec3

# In steps. Of limits from 2 to 40, this one gave greedy its best success on the built-in ladder.
_LONGEST_SIDESTEP = 16
# How far from its plan the oracle may be before it plans again.
_REPLAN_METRES = 0.02
_REPLAN_DEGREES = 2.0
# The most moves in a leg, which is a run of equal moves that the oracle drives as one continuous motion.
_LONGEST_LEG = 8


class RandomPolicy(BuiltInPolicy):
    """A policy that samples its actions uniformly."""

    def _make_actor(self, sim: Simulator, rng: np.random.Generator) -> BatchActor:
        num_envs = len(sim.states)
        if sim.policy_spec.actions == "continuous":
            return lambda _: rng.uniform(-1, 1, (num_envs, 2)).astype(np.float32)
        num_actions = 4 if sim.policy_spec.stop_action else 3
        return lambda _: rng.integers(0, num_actions, num_envs)


class GreedyPolicy(BuiltInPolicy):
    """A policy that turns to the goal and drives on.

    When it is blocked, it turns to the more open side and sidesteps for a random number of steps.
    """

    def _make_actor(self, sim: Simulator, rng: np.random.Generator) -> BatchActor:
        if "lidar" not in sim.policy_spec.sensors:
            raise InputError("The greedy policy needs the lidar sensor.")
        if not sim.task.has_point_goal:
            raise InputError("The greedy policy heads for a known point, so it plays only PointNav. Use random.")
        directions = lidar_beams(sim.policy_spec.robot.lidar).directions
        front_beams = directions[:, 0] > 1e-9
        left_beams = front_beams & (directions[:, 1] > 1e-9)
        right_beams = front_beams & (directions[:, 1] < -1e-9)
        throttle = _throttle(sim.policy_spec.robot.drive)
        # For each environment: the remaining steps of its sidestep, and the direction of that sidestep's turns.
        sidestep = np.zeros(len(sim.states), dtype=int)
        turn = np.full(len(sim.states), LEFT)

        def act(observations: Observations) -> NDArray[Any]:
            distance, cos, sin = observations["goal"].T
            ranges = observations["lidar"]
            faces_goal = cos >= math.cos(math.radians(0.6 * TURN))
            blocked = _is_blocked(ranges, directions, sim.policy_spec.body.radius)

            sidestep[sim.states["steps"] == 0] = 0
            begins = (sidestep == 0) & faces_goal & blocked
            near = np.minimum(ranges, 2.0)
            open_side = np.where(near[:, left_beams].sum(1) >= near[:, right_beams].sum(1), LEFT, RIGHT)
            turn[begins] = open_side[begins]
            sidestep[begins] = rng.integers(1, _LONGEST_SIDESTEP + 1, begins.sum())

            to_goal = np.where(faces_goal, FORWARD, np.where(sin > 0, LEFT, RIGHT))
            moves = np.where(sidestep > 0, np.where(blocked, turn, FORWARD), to_goal)
            sidestep[(sidestep > 0) & ~blocked] -= 1
            if sim.options.stop_action:
                moves[distance < sim.options.success_distance / 2] = STOP
            actions = to_action_space(moves, sim.policy_spec)
            return actions if sim.policy_spec.actions == "discrete" else actions * throttle

        return act


def _throttle(drive: Drive) -> Floats32:
    """The fractions of full linear and angular speed at which one step, with braking, stays within a discrete move."""
    seconds = drive.period + drive.latency
    shares = []
    for move, max_speed, acceleration in (
        (STEP, drive.speed, drive.acceleration),
        (TURN, drive.turn_speed, drive.turn_acceleration),
    ):
        # The root of speed * seconds + speed ** 2 / (2 * acceleration) = move.
        speed = 2 * move / (seconds + math.sqrt(seconds**2 + 2 * move / (acceleration or math.inf)))
        shares.append(min(1.0, speed / max_speed))
    return np.array(shares, np.float32)


def _is_blocked(ranges: Floats32, directions: Floats, radius: float) -> Bools:
    """For each environment, whether the lidar shows something within half a step of the body, straight ahead."""
    ahead = ranges * directions[:, 0]
    aside = ranges * directions[:, 1]
    in_the_way = (np.abs(aside) < radius + 0.005) & (ahead > 0.01)
    gap = ahead - np.sqrt(np.maximum(0, radius**2 - aside**2))
    return np.asarray((in_the_way & (gap < STEP / 2)).any(axis=1))


@dataclass
class _OraclePlan:
    """The remaining moves, the remaining actions of the current leg, and the pose in which that leg should end."""

    moves: deque[int] = field(default_factory=deque)
    actions: deque[Any] = field(default_factory=deque)
    expected_pose: Vec3 = (0.0, 0.0, 0.0)


class OraclePolicy(BuiltInPolicy):
    """A policy that knows the map and its true pose, and follows the task's plan. It replans if it is pushed off."""

    def _make_actor(self, sim: Simulator, rng: np.random.Generator) -> BatchActor:
        num_envs = len(sim.states)
        plans = [_OraclePlan() for _ in range(num_envs)]
        continuous = sim.policy_spec.actions == "continuous"

        def act(_: Observations) -> NDArray[Any]:
            actions = np.zeros((num_envs, 2), np.float32) if continuous else np.full(num_envs, LEFT)
            for env_id in np.flatnonzero(sim.states["steps"] == 0).tolist():
                plans[env_id] = _OraclePlan()
            for env_id in np.flatnonzero(~(sim.states["terminated"] | sim.states["truncated"])).tolist():
                if not plans[env_id].actions:
                    _begin_leg(sim, env_id, plans[env_id])
                actions[env_id] = plans[env_id].actions.popleft()
            return actions

        return act


def _begin_leg(sim: Simulator, env_id: int, plan: _OraclePlan) -> None:
    """Fill `plan.actions` for its next move, or with a drive for its next run of equal moves."""
    state = sim.states[env_id]
    if sim.options.stop_action and state["steps"] and state["arrived"]:
        plan.actions.append(STOP)
        return
    x, y, yaw = plan.expected_pose
    metres_off = math.hypot(state["x"] - x, state["y"] - y)
    degrees_off = abs((state["yaw"] - yaw + 180) % 360 - 180)
    if not plan.moves or metres_off > _REPLAN_METRES or degrees_off > _REPLAN_DEGREES:
        plan.moves = deque(sim.task.plan(env_id) or [LEFT])
        x, y = state["anchor_x"], state["anchor_y"]
        yaw = state["yaw"]

    drive = sim.policy_spec.robot.drive
    continuous = sim.policy_spec.actions == "continuous"
    leg = [plan.moves.popleft()]
    if continuous and drive != Drive():
        while len(leg) < _LONGEST_LEG and plan.moves and plan.moves[0] == leg[0]:
            leg.append(plan.moves.popleft())
    nav_data = sim.scene_cache.nav_buffer[state["cache_index"]]
    plan.expected_pose = replay_actions(nav_data.obstacles, nav_data.radius, x, y, yaw, np.array(leg))
    plan.actions.extend(_velocity_commands(leg, drive) if continuous else leg)


def _velocity_commands(leg: list[int], drive: Drive) -> list[tuple[float, float]]:
    """A constant command and then zeros. Braking covers the distance lost in accelerating, so the total is exact."""
    if leg[0] == FORWARD:
        amount = STEP * len(leg)
        max_speed = drive.speed
        acceleration = drive.acceleration or math.inf
    else:
        amount = TURN * len(leg)
        max_speed = drive.turn_speed
        acceleration = drive.turn_acceleration or math.inf
    moving_steps = math.ceil(max(amount / max_speed, math.sqrt(amount / acceleration)) / drive.period - 1e-9)
    speed = amount / (moving_steps * drive.period)
    resting_steps = math.ceil((speed / acceleration + drive.latency) / drive.period - 1e-9)
    share = speed / max_speed
    commands = {FORWARD: (share, 0.0), LEFT: (0.0, share), RIGHT: (0.0, -share)}
    return [commands[leg[0]]] * moving_steps + [(0.0, 0.0)] * resting_steps
