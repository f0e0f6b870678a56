"""The reward for new ground.

The rules that every task shares: what a step earns, and when an episode ends.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simgen.core.errors import InputError
from simgen.core.kernel import Ints, kernel
from simgen.nav.metrics import path_efficiency
from simgen.nav.motion import step_limit
from simgen.sim.context import SimContext
from simgen.sim.sensors.base import Observations
from simgen.sim.state import EnvStates
from simgen.sim.transition import Transition

# Squares of 1 m, on a grid that wraps around. The start is in the middle of the first.
_SQUARES = 128


class Novelty:
    STATE_BYTES = _SQUARES * _SQUARES

    def __init__(self, slots: EnvStates, reward: float) -> None:
        self._slots, self._reward = slots, float(reward)
        self._visited = np.zeros((len(slots), _SQUARES, _SQUARES), bool)

    def begin(self, env_ids: Ints) -> None:
        self._visited[env_ids] = False
        self._visited[env_ids, 0, 0] = True

    def award(self, env_ids: Ints) -> None:
        _award(self._slots, self._visited, self._reward, env_ids)


@kernel
def _award(slots: EnvStates, visited: Any, reward: float, env_ids: Ints) -> None:
    for index in env_ids:
        slot = slots[index]
        column = math.floor(slot.x - slot.start_x + 0.5) % _SQUARES
        row = math.floor(slot.y - slot.start_y + 0.5) % _SQUARES
        if not visited[index, column, row]:
            visited[index, column, row] = True
            slot.reward += reward
            slot.total_reward += reward


class _Rules(NamedTuple):
    progress_reward: float
    step_penalty: float
    success_reward: float
    collision_penalty: float
    goal_radius: float
    stop_action: bool
    auto_stop: bool
    end_on_collision: bool


class Referee:
    """`slowness` is how many steps this robot needs where the default one needs one. `goal_radius` is the task's."""

    def __init__(self, context: SimContext, slowness: float, goal_radius: float) -> None:
        self._slots, self._options, self._slowness = context.states, context.options, slowness
        amounts = (float(getattr(context.options, name)) for name in _Rules._fields[:4])
        switches = (bool(getattr(context.options, name)) for name in ("stop_action", "auto_stop", "end_on_collision"))
        # Numba takes a plain tuple several times faster than a named one.
        self._rules = (*amounts, goal_radius, *switches)
        self._novelty = Novelty(context.states, reward) if (reward := context.options.novelty_reward) else None

    def begin(self, env_ids: Ints) -> None:
        _begin(self._slots, int(self._options.max_steps or 0), self._slowness, env_ids)
        if self._novelty:
            self._novelty.begin(env_ids)

    def judge(self, env_ids: Ints) -> None:
        _judge(self._slots, self._rules, env_ids)
        if self._novelty:
            self._novelty.award(env_ids)

    def consult(self, actions: ArrayLike, observations: Observations, env_ids: Ints) -> None:
        """Let the user's functions have their say on a step that has been judged."""
        states, reward, terminate = self._slots, self._options.reward, self._options.terminate
        if not callable(reward) and terminate is None:
            return
        step = _transition(states, actions, observations, env_ids)
        if callable(reward):
            rewards = _ask("reward", reward, step, "biuf", "number")[env_ids]
            if not np.isfinite(rewards).all():
                slot = env_ids[np.isfinite(rewards).argmin()]
                raise InputError(f"The reward function gave slot {slot} a reward that is not finite.")
            states["total_reward"][env_ids] += rewards - states["reward"][env_ids]
            states["reward"][env_ids] = rewards
        if terminate is not None:
            ended = env_ids[_ask("terminate", terminate, step, "b", "boolean")[env_ids]]
            states["terminated"][ended], states["truncated"][ended] = True, False


def _transition(states: EnvStates, actions: ArrayLike, observations: Observations, env_ids: Ints) -> Transition:
    stepped = np.zeros(len(states), bool)
    stepped[env_ids] = True
    views = {name: rows.view() for name, rows in observations.items()}
    for view in views.values():
        view.flags.writeable = False
    copied = ("world", "steps", "yaw", "distance", "collided", "success", "reward")
    return Transition(
        observation=views,
        action=np.array(actions),
        stepped=stepped,
        position=np.column_stack([states["x"], states["y"]]),
        progress=states["before"] - states["distance"],
        moved=states["covered"].copy(),
        **{name: states[name].copy() for name in copied},
    )


def _ask(
    name: str, function: Callable[[Transition], ArrayLike], step: Transition, kinds: str, what: str
) -> NDArray[Any]:
    answer = np.asarray(function(step))
    if answer.shape != step.stepped.shape or answer.dtype.kind not in kinds:
        raise InputError(
            f"The {name} function must give one {what} for each slot, an array of shape {step.stepped.shape}. "
            f"It gave {answer.dtype} of shape {answer.shape}."
        )
    return answer


@kernel
def _begin(states: EnvStates, max_steps: int, slowness: float, env_ids: Ints) -> None:
    for index in env_ids:
        slot = states[index]
        slot.shortest = slot.before = slot.distance
        slot.limit = max_steps if max_steps else math.ceil(step_limit(min(slot.distance, 1e9)) * slowness)
        slot.steps = 0
        slot.walked = slot.covered = slot.reward = slot.total_reward = slot.spl = 0.0
        slot.collided = slot.stopped = slot.success = slot.terminated = slot.truncated = False


@kernel
def _judge(states: EnvStates, values: Any, env_ids: Ints) -> None:
    rules = _Rules(*values)
    for index in env_ids:
        slot = states[index]
        slot.walked += slot.covered
        slot.steps += 1
        crashed = slot.collided and rules.end_on_collision
        if rules.auto_stop:
            sensed_distance = math.hypot(slot.goal_x - slot.believed_x, slot.goal_y - slot.believed_y)
            slot.stopped = sensed_distance < rules.goal_radius
        must_stop = rules.stop_action or rules.auto_stop
        slot.success = slot.arrived and (slot.stopped or not must_stop) and not crashed
        slot.terminated = slot.success or slot.stopped or crashed
        slot.truncated = slot.steps >= slot.limit and not slot.terminated
        slot.reward = rules.progress_reward * (slot.before - slot.distance) - rules.step_penalty
        if slot.collided:
            slot.reward -= rules.collision_penalty
        if slot.success:
            slot.reward += rules.success_reward
            slot.spl = path_efficiency(max(0.0, slot.shortest - rules.goal_radius), slot.walked)
        slot.total_reward += slot.reward
