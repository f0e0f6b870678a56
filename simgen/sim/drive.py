"""From actions to the motions that the wheels try to make."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgen.core.errors import InputError
from simgen.core.kernel import Floats, Ints, kernel
from simgen.nav.motion import FORWARD, LEFT, RIGHT, STEP, STOP, TURN
from simgen.sim.context import SimContext
from simgen.sim.noise import ACTUATION, disturbed
from simgen.sim.robot import Drive
from simgen.sim.state import EnvStates


class DifferentialDrive:
    """A discrete action is a whole move, from rest to rest. A continuous one is a velocity for the robot's `Drive`."""

    def __init__(self, context: SimContext) -> None:
        self._slots, drive = context.states, context.robot.drive
        self._moves = 0 if context.options.actions == "continuous" else 4 if context.options.stop_action else 3
        self._noise = float(context.robot.noise.actuation)
        self._limits, self._period = _limits(drive), float(drive.period)
        late = round(drive.latency / drive.period, 9)
        self._late_share = late % 1
        # The latest command first. The last two are in force during a step, the older for `_late_share` of it.
        self._commands = np.zeros((len(context.states), int(late) + 2, 2))
        self._motions = np.zeros((len(context.states), 2))
        lags = STEP / (drive.speed * drive.period), TURN / (drive.turn_speed * drive.period)
        self.slowness = 1.0 if self._moves else max(1.0, *lags)

    @staticmethod
    def state_bytes(drive: Drive) -> int:
        """The memory for one environment's commands that are yet to take effect."""
        return (math.ceil(drive.latency / drive.period) + 2) * 2 * np.dtype(np.float64).itemsize

    def begin(self, env_ids: Ints) -> None:
        if not self._moves:
            self._commands[env_ids] = 0

    def feel(self, env_ids: Ints) -> None:
        """After a move: a robot that slid or pushed keeps only the speed at which it did."""
        if not self._moves:
            _brake(self._slots, 1 / self._period, env_ids)

    def motions(self, actions: ArrayLike, env_ids: Ints) -> Floats:
        """A row of metres and degrees for each slot. `actions` has a row for each too, and all must be valid."""
        states, size = self._slots, len(self._slots)
        try:
            given = np.asarray(actions)
        except ValueError:
            given = np.empty(0)
        if self._moves:
            whole = given.shape == (size,) and given.dtype.kind in "iu"
            if not (whole and _take_moves(states, given.astype(np.int64), self._moves, self._motions, env_ids)):
                raise InputError(_refusal(actions, size, f"an integer from 0 to {self._moves - 1}"))
        else:
            if given.shape != (size, 2) or given.dtype.kind not in "fiu" or not np.isfinite(given).all():
                raise InputError(_refusal(actions, size, "two finite numbers in -1..1"))
            wishes = np.ascontiguousarray(given.clip(-1, 1), np.float64)
            _drive(states, wishes, self._commands, self._limits, self._period, self._late_share, self._motions, env_ids)
        if self._noise:
            _slip(states, self._noise, self._motions, env_ids)
        return self._motions


def _refusal(actions: object, size: int, valid: str) -> str:
    return f"Each of the {size} actions must be {valid}, not {actions!r}."


def _limits(drive: Drive) -> tuple[float, ...]:
    reverse = drive.speed if drive.reverse_speed is None else drive.reverse_speed
    rates = drive.acceleration or math.inf, drive.turn_acceleration or math.inf
    return tuple(map(float, (drive.speed, reverse, drive.turn_speed, *rates)))


@kernel
def _take_moves(states: EnvStates, moves: Ints, count: int, motions: Floats, env_ids: Ints) -> bool:
    """False, with nothing changed, if any move is not among the first `count`."""
    if moves.min() < 0 or moves.max() >= count:
        return False
    for index in env_ids:
        move = moves[index]
        motions[index, 0] = STEP if move == FORWARD else 0.0
        motions[index, 1] = TURN if move == LEFT else -TURN if move == RIGHT else 0.0
        states[index].stopped = move == STOP
    return True


@kernel
def _drive(
    states: EnvStates,
    wishes: Floats,
    commands: Floats,
    limits: Any,
    period: float,
    late_share: float,
    motions: Floats,
    env_ids: Ints,
) -> None:
    speed, reverse_speed, turn_speed, acceleration, turn_acceleration = limits
    for index in env_ids:
        slot, queue = states[index], commands[index]
        for age in range(len(queue) - 1, 0, -1):
            queue[age, 0], queue[age, 1] = queue[age - 1, 0], queue[age - 1, 1]
        queue[0, 0] = wishes[index, 0] * (speed if wishes[index, 0] >= 0 else reverse_speed)
        queue[0, 1] = wishes[index, 1] * turn_speed
        length = turn = 0.0
        for age, seconds in ((len(queue) - 1, late_share * period), (len(queue) - 2, (1 - late_share) * period)):
            if seconds > 0:
                slot.speed, gone = _ramp(slot.speed, queue[age, 0], acceleration, seconds)
                slot.turn_speed, turned = _ramp(slot.turn_speed, queue[age, 1], turn_acceleration, seconds)
                length, turn = length + gone, turn + turned
        motions[index, 0], motions[index, 1] = length, turn


@kernel
def _ramp(speed: float, wish: float, acceleration: float, seconds: float) -> tuple[float, float]:
    """The speed after heading for `wish` for some seconds, and the distance covered meanwhile."""
    needed = abs(wish - speed) / acceleration
    if needed <= seconds:
        return wish, wish * seconds - (wish - speed) * needed / 2
    reached = speed + math.copysign(acceleration * seconds, wish - speed)
    return reached, (speed + reached) / 2 * seconds


@kernel
def _brake(states: EnvStates, speed_per_metre: float, env_ids: Ints) -> None:
    for index in env_ids:
        slot = states[index]
        if slot.collided:
            slot.speed = math.copysign(min(abs(slot.speed), slot.covered * speed_per_metre), slot.speed)


@kernel
def _slip(states: EnvStates, share: float, motions: Floats, env_ids: Ints) -> None:
    for index in env_ids:
        length, turn = motions[index]
        motions[index, 0], motions[index, 1] = disturbed(states[index], ACTUATION, length, turn, share)
