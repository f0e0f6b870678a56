"""The robot's wheels: from actions to the motions that they try to make, and the odometry that measures the result.

A *motion* is an arc, given as its signed length in metres and its turn in degrees, counter-clockwise.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simgen.core.errors import InputError
from simgen.core.kernel import Floats, Ints, kernel
from simgen.nav.motion import FORWARD, LEFT, RIGHT, STEP, STOP, TURN
from simgen.sim.context import SimContext
from simgen.sim.noise import ACTUATION, ODOMETRY, noisy_motion
from simgen.sim.robot import Drive
from simgen.sim.state import EnvStates


class DifferentialDrive:
    """The differential drives of a batch of robots.

    A discrete action is a whole move, from rest to rest, to which no limits or latency apply. A continuous one is a
    linear and an angular velocity. After the `Drive`'s latency, the wheels approach those velocities within its
    acceleration limits.

    Attributes:
        step_limit_scale: How many steps this robot needs where the default one needs one. It is at least 1.
    """

    def __init__(self, context: SimContext) -> None:
        drive = context.robot.drive
        self._states = context.states
        self._noise = context.robot.noise
        self._continuous = context.options.actions == "continuous"
        self._num_actions = 4 if context.options.stop_action else 3
        self._limits = _limits(drive)
        self._period = float(drive.period)
        # Each environment's commands, the latest first. The last two are in force during a step, the older of them for
        # `_latency_fraction` of it.
        latency_steps = round(drive.latency / drive.period, 9)
        self._commands = np.zeros((context.num_envs, int(latency_steps) + 2, 2))
        self._latency_fraction = latency_steps % 1
        self._motions = np.zeros((context.num_envs, 2))

        self.step_limit_scale = 1.0
        if self._continuous:
            steps_per_move = STEP / (drive.speed * drive.period)
            steps_per_turn = TURN / (drive.turn_speed * drive.period)
            self.step_limit_scale = max(1.0, steps_per_move, steps_per_turn)

    @staticmethod
    def state_bytes(drive: Drive) -> int:
        """Return the memory for one environment's commands that are yet to take effect."""
        return (math.ceil(drive.latency / drive.period) + 2) * 2 * np.dtype(np.float64).itemsize

    def reset(self, env_ids: Ints) -> None:
        """Clear the pending commands of `env_ids`."""
        if self._continuous:
            self._commands[env_ids] = 0

    def apply_actions(self, actions: ArrayLike, env_ids: Ints) -> Floats:
        """Return the motions of all environments. Only the rows `env_ids` are updated.

        `actions` has a row for every environment. If any is not valid, this raises `InputError` and changes nothing.
        """
        if self._continuous:
            self._apply_velocities(actions, env_ids)
        else:
            self._apply_moves(actions, env_ids)
        if self._noise.actuation:
            _add_actuation_noise(self._states, float(self._noise.actuation), self._motions, env_ids)
        return self._motions

    def after_move(self, env_ids: Ints) -> None:
        """After the engine's move, slow the robots that collided, and update odometry."""
        if self._continuous:
            _slow_after_contact(self._states, 1 / self._period, env_ids)
        _integrate_odometry(self._states, self._motions, float(self._noise.odometry), env_ids)

    def _apply_moves(self, actions: ArrayLike, env_ids: Ints) -> None:
        moves = _as_array(actions)
        is_valid = moves.shape == self._states.shape and moves.dtype.kind in "iu"
        if is_valid:
            is_valid = _discrete_motions(
                self._states, moves.astype(np.int64), self._num_actions, self._motions, env_ids
            )
        if not is_valid:
            raise self._invalid(actions, f"an integer from 0 to {self._num_actions - 1}")

    def _apply_velocities(self, actions: ArrayLike, env_ids: Ints) -> None:
        given = _as_array(actions)
        if given.shape != self._motions.shape or given.dtype.kind not in "fiu" or not np.isfinite(given).all():
            raise self._invalid(actions, "two finite numbers in -1..1")
        _continuous_motions(
            self._states,
            np.ascontiguousarray(given.clip(-1, 1), np.float64),
            self._commands,
            self._limits,
            self._period,
            self._latency_fraction,
            self._motions,
            env_ids,
        )

    def _invalid(self, actions: object, valid: str) -> InputError:
        return InputError(f"Each of the {len(self._states)} actions must be {valid}, not {actions!r}.")


def _as_array(actions: ArrayLike) -> NDArray[Any]:
    """Return actions as an array. Ragged ones become an empty array, which no environment accepts."""
    try:
        return np.asarray(actions)
    except ValueError:
        return np.empty(0)


def _limits(drive: Drive) -> tuple[float, ...]:
    reverse_speed = drive.speed if drive.reverse_speed is None else drive.reverse_speed
    acceleration = drive.acceleration or math.inf
    turn_acceleration = drive.turn_acceleration or math.inf
    return tuple(map(float, (drive.speed, reverse_speed, drive.turn_speed, acceleration, turn_acceleration)))


@kernel
def _discrete_motions(states: EnvStates, moves: Ints, num_actions: int, motions: Floats, env_ids: Ints) -> bool:
    """Fill `motions`. Return False, with nothing changed, if any move is out of range."""
    if moves.min() < 0 or moves.max() >= num_actions:
        return False
    for env_id in env_ids:
        move = moves[env_id]
        length = turn = 0.0
        if move == FORWARD:
            length = STEP
        elif move == LEFT:
            turn = TURN
        elif move == RIGHT:
            turn = -TURN
        motions[env_id, 0] = length
        motions[env_id, 1] = turn
        states[env_id].stopped = move == STOP
    return True


@kernel
def _continuous_motions(
    states: EnvStates,
    actions: Floats,
    commands: Floats,
    limits: Any,
    period: float,
    latency_fraction: float,
    motions: Floats,
    env_ids: Ints,
) -> None:
    """Queue the `actions` as commands, and fill `motions` from the commands that are now in force."""
    speed, reverse_speed, turn_speed, acceleration, turn_acceleration = limits
    for env_id in env_ids:
        state = states[env_id]
        queue = commands[env_id]
        oldest = len(queue) - 1
        for age in range(oldest, 0, -1):
            queue[age, 0] = queue[age - 1, 0]
            queue[age, 1] = queue[age - 1, 1]
        queue[0, 0] = actions[env_id, 0] * (speed if actions[env_id, 0] >= 0 else reverse_speed)
        queue[0, 1] = actions[env_id, 1] * turn_speed
        length = turn = 0.0
        for age, seconds in ((oldest, latency_fraction * period), (oldest - 1, (1 - latency_fraction) * period)):
            if seconds > 0:
                state.speed, driven = _accelerate(state.speed, queue[age, 0], acceleration, seconds)
                state.turn_speed, turned = _accelerate(state.turn_speed, queue[age, 1], turn_acceleration, seconds)
                length += driven
                turn += turned
        motions[env_id, 0] = length
        motions[env_id, 1] = turn


@kernel
def _accelerate(speed: float, target: float, acceleration: float, seconds: float) -> tuple[float, float]:
    """Accelerate towards a `target` speed for `seconds`. Return the new speed and the distance covered."""
    ramp_seconds = abs(target - speed) / acceleration
    if ramp_seconds <= seconds:
        return target, target * seconds - (target - speed) * ramp_seconds / 2
    reached = speed + math.copysign(acceleration * seconds, target - speed)
    return reached, (speed + reached) / 2 * seconds


@kernel
def _add_actuation_noise(states: EnvStates, std: float, motions: Floats, env_ids: Ints) -> None:
    for env_id in env_ids:
        length, turn = motions[env_id]
        motions[env_id, 0], motions[env_id, 1] = noisy_motion(states[env_id], ACTUATION, length, turn, std)


@kernel
def _slow_after_contact(states: EnvStates, steps_per_second: float, env_ids: Ints) -> None:
    """Cap the speed of each robot that collided at the speed that it achieved in this step."""
    for env_id in env_ids:
        state = states[env_id]
        if state.collided:
            state.speed = math.copysign(min(abs(state.speed), state.covered * steps_per_second), state.speed)


@kernel
def _integrate_odometry(states: EnvStates, motions: Floats, std: float, env_ids: Ints) -> None:
    """Add each robot's actual motion, with measurement noise, to its odometry pose."""
    for env_id in env_ids:
        state = states[env_id]
        dx, dy = state.x - state.previous_x, state.y - state.previous_y
        yaw_before = state.previous_yaw
        state.previous_x, state.previous_y = state.x, state.y
        state.previous_yaw = state.yaw
        advance = math.copysign(state.covered, motions[env_id, 0])
        # The yaw wraps, so take the equivalent turn that is nearest to the commanded one.
        turn = motions[env_id, 1] + (state.yaw - yaw_before - motions[env_id, 1] + 180) % 360 - 180
        if std == 0:
            state.odom_advance = advance
            state.odom_turn = turn
            state.odom_x, state.odom_y = state.x, state.y
            state.odom_yaw = state.yaw
            continue
        state.odom_advance, state.odom_turn = noisy_motion(state, ODOMETRY, advance, turn, std)
        scale = state.odom_advance / advance if advance else 0.0
        heading_error = math.radians(state.odom_yaw - yaw_before + (state.odom_turn - turn) / 2)
        state.odom_x += scale * (dx * math.cos(heading_error) - dy * math.sin(heading_error))
        state.odom_y += scale * (dx * math.sin(heading_error) + dy * math.cos(heading_error))
        state.odom_yaw = (state.odom_yaw + state.odom_turn) % 360
