"""Stable-Baselines3's PPO, trained a round at a time so that a teacher can act in between."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv, VecTransposeImage

from simgen.errors import SimgenError
from simgen.kernel import Floats
from simgen.learn.learner import Learner
from simgen.learn.network import network_space, policy_class_and_kwargs, torch_threads
from simgen.learn.policy import Policy
from simgen.learn.preset import PpoPreset
from simgen.learn.random_state import global_random_state, restoring_random_state, set_global_random_state
from simgen.learn.trained import TrainedPolicy
from simgen.learn.weights import dump_weights, load_weights
from simgen.sim.control import get_simulator


class PpoLearner(Learner):
    """Its learning rate falls to nothing as the budget is spent."""

    def __init__(self, env: VecEnv, preset: PpoPreset, seed: int) -> None:
        super().__init__(env, preset, seed)
        self._preset, self._spent = preset, 0.0
        self._interface = interface = get_simulator(env).interface
        network, arguments = policy_class_and_kwargs(interface, preset)
        # SB3 would put a colour picture's channels first, unless it finds this wrapper there already.
        shown = VecTransposeImage(env, skip=True)
        shown.observation_space = network_space(interface)
        self._random_state = global_random_state()
        with self._isolated():
            self._ppo = _algorithm(preset)(
                network,
                shown,
                learning_rate=lambda _: preset.learning_rate * max(0.0, 1 - self._spent),
                n_steps=preset.rollout_steps,
                batch_size=preset.batch_size,
                n_epochs=preset.epochs,
                gamma=preset.gamma,
                gae_lambda=preset.gae_lambda,
                ent_coef=preset.entropy,
                policy_kwargs=arguments,
                seed=seed % 2**32,
                device="cpu",
            )
        if interface.actions == "continuous":
            self.network.action_net.bias.data[0] = preset.ahead
        # Left alone, SB3 makes a log folder for every call to learn().
        self._ppo.set_logger(Logger(None, []))

    @property
    def network(self) -> Any:
        return self._ppo.policy

    @property
    def is_ruined(self) -> bool:
        return not all(parameter.isfinite().all() for parameter in self.network.parameters())

    @property
    def figures(self) -> dict[str, float]:
        return {name.removeprefix("train/"): value for name, value in self._ppo.logger.name_to_value.items()}

    def train_round(self, spent: float) -> Floats:
        """One rollout and one update."""
        self._spent, steps = spent, self._preset.steps_per_round
        try:
            with self._isolated():
                self._ppo.learn(steps, log_interval=10**9, reset_num_timesteps=False)
        except ValueError:
            if not self.is_ruined:
                raise
        if self.is_ruined:
            raise SimgenError("Training diverged. Lower the preset's learning_rate.")
        # For its update, SB3 has laid each slot's steps end to end.
        return np.asarray(self._ppo.rollout_buffer.advantages).reshape(self._preset.num_envs, -1).T

    def policy(self) -> Policy:
        return TrainedPolicy(self.network, self._preset, self._interface)

    def dump(self, whole: bool) -> bytes:
        return dump_weights(self.network, optimiser=whole)

    def load(self, file: Path) -> None:
        load_weights(self.network, file)

    @contextmanager
    def _isolated(self) -> Iterator[None]:
        """SB3 seeds and draws from the global generators. Lend it ones of its own, and hand the caller's back."""
        with restoring_random_state(), torch_threads(self._preset.threads):
            set_global_random_state(self._random_state)
            try:
                yield
            finally:
                self._random_state = global_random_state()


def _algorithm(preset: PpoPreset) -> Any:
    if not preset.lstm:
        return PPO
    from sb3_contrib import RecurrentPPO

    return RecurrentPPO
