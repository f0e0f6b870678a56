"""The rewards, which are the same for every task."""

import math

import numpy as np

from simgen.core.errors import InputError
from simgen.core.kernel import Bools, Ints, kernel
from simgen.sim.context import SimContext
from simgen.sim.options import EnvOptions
from simgen.sim.state import EnvStates
from simgen.sim.transition import Transition, call_user_function

# Novelty is counted in squares of 1 m, on a grid of this side that wraps around. The start is in the middle of one.
_NOVELTY_GRID = 128


class Rewards:
    """The reward of each step: progress towards the goal, penalties, and bonuses for success and novelty."""

    def __init__(self, context: SimContext) -> None:
        options = context.options
        self._states = context.states
        self._progress_reward = float(options.progress_reward)
        self._step_penalty = float(options.step_penalty)
        self._collision_penalty = float(options.collision_penalty)
        self._success_reward = float(options.success_reward)
        self._novelty_reward = float(options.novelty_reward)
        self._user_function = options.reward if callable(options.reward) else None
        grids = context.num_envs if options.novelty_reward else 0
        self._visited = np.zeros((grids, _NOVELTY_GRID, _NOVELTY_GRID), bool)

    @staticmethod
    def state_bytes(options: EnvOptions) -> int:
        """Return the memory that each environment's record of visited squares takes."""
        return _NOVELTY_GRID**2 if options.novelty_reward else 0

    def reset(self, env_ids: Ints) -> None:
        """Clear the visited squares of `env_ids`."""
        if self._novelty_reward:
            self._visited[env_ids] = False
            self._visited[env_ids, 0, 0] = True

    def update(self, env_ids: Ints) -> None:
        """Set `reward` for a step whose `success` is known, and add it to `total_reward`."""
        _update(
            self._states,
            self._progress_reward,
            self._step_penalty,
            self._collision_penalty,
            self._success_reward,
            env_ids,
        )
        if self._novelty_reward:
            _add_novelty(self._states, self._visited, self._novelty_reward, env_ids)

    def apply_user_function(self, transition: Transition, env_ids: Ints) -> None:
        """Replace the built-in rewards with the results of the `reward` option, if that is a function."""
        if self._user_function is None:
            return
        rewards = call_user_function("reward", self._user_function, transition, dtype_kinds="biuf", each="number")
        rewards = rewards[env_ids]
        if not np.isfinite(rewards).all():
            env_id = env_ids[np.isfinite(rewards).argmin()]
            raise InputError(f"The reward function gave environment {env_id} a reward that is not finite.")
        self._states["total_reward"][env_ids] += rewards - self._states["reward"][env_ids]
        self._states["reward"][env_ids] = rewards


@kernel
def _update(
    states: EnvStates,
    progress_reward: float,
    step_penalty: float,
    collision_penalty: float,
    success_reward: float,
    env_ids: Ints,
) -> None:
    for env_id in env_ids:
        state = states[env_id]
        state.reward = progress_reward * (state.previous_distance - state.distance) - step_penalty
        if state.collided:
            state.reward -= collision_penalty
        if state.success:
            state.reward += success_reward
        state.total_reward += state.reward


@kernel
def _add_novelty(states: EnvStates, visited: Bools, reward: float, env_ids: Ints) -> None:
    for env_id in env_ids:
        state = states[env_id]
        column = math.floor(state.x - state.start_x + 0.5) % _NOVELTY_GRID
        row = math.floor(state.y - state.start_y + 0.5) % _NOVELTY_GRID
        if not visited[env_id, column, row]:
            visited[env_id, column, row] = True
            state.reward += reward
            state.total_reward += reward
