"""The environments of a co-evolution run, which grow by a world at a time."""

import math
from typing import TYPE_CHECKING, Any

from simgen.core.kernel import Floats, Ints
from simgen.curriculum.resolved_config import ResolvedCoevolveConfig
from simgen.learn.envs import make_training_env, training_options
from simgen.learn.failures import classify_failure, open_doors
from simgen.learn.monitor import FailureClassifier, Outcome, play_levels
from simgen.learn.policy import Policy
from simgen.sim.envs import NavVectorEnv, get_simulator
from simgen.sim.tasks.base import Task
from simgen.sim.worlds import LoadedWorld
from simgen.world.world import Door, World

if TYPE_CHECKING:
    from simgen.sim.sb3_env import SB3VecEnv

# Idle environments are still stepped until the last episode ends, so a larger batch is no faster.
_MAX_EVAL_ENVS = 128


class CurriculumEnvs:
    """The training and evaluation environments of a co-evolution run. Both are created with the first world.

    `eval_env` is for playing a fixed policy, so that the episodes in `train_env` run on undisturbed.
    With `for_training=False` there is no `train_env`.
    """

    train_env: "SB3VecEnv"
    eval_env: NavVectorEnv

    def __init__(self, config: ResolvedCoevolveConfig, *, for_training: bool = True) -> None:
        self._config = config
        self._for_training = for_training
        self._open_doors: list[tuple[Door, ...]] = []
        self._envs: list[SB3VecEnv | NavVectorEnv] = []

    @property
    def task(self) -> Task:
        return get_simulator(self.eval_env).task

    @property
    def episodes_started(self) -> int:
        """The number of training episodes that have begun in this process."""
        return get_simulator(self.train_env).episodes_started

    @property
    def running_episodes(self) -> list[tuple[int, int]]:
        """A pair (serial, world) for each training episode that is under way."""
        return sorted(get_simulator(self.train_env).states[["serial", "world"]].tolist())

    def add_world(self, loaded: LoadedWorld) -> list[int]:
        """Add a world, and return the indices of the episodes that can be played in it."""
        loaded.share()
        index = len(self._open_doors)
        self._open_doors.append(open_doors(loaded.world))
        if index == 0:
            self._create([loaded.world])
        else:
            for env in self._envs:
                env.add_worlds([loaded.world])
        # Loading it now uses the geometry that `loaded` shares, which would otherwise be computed again.
        for env in self._envs:
            get_simulator(env).scene_cache.load(index)
        return self._envs[0].episodes(index)

    def set_level_weights(self, levels: Ints, weights: Floats) -> None:
        """Set how likely each (world, episode) is to be sampled when a training episode begins."""
        get_simulator(self.train_env).level_sampler.set_level_weights(levels, weights)

    def play(self, policy: Policy, levels: Ints, seed: int, max_steps: float = math.inf) -> tuple[list[Outcome], int]:
        """Play each (world, episode) once with no learning, and return the outcomes and the steps that they took."""
        pairs = [(world, episode) for world, episode in levels.tolist()]
        classifier = self.failure_classifier(self.eval_env)
        return play_levels(self.eval_env, policy, pairs, seed, max_steps=max_steps, classify_failure=classifier)

    def failure_classifier(self, env: Any) -> FailureClassifier:
        """A classifier for the failed episodes of `env`, which is `train_env` or `eval_env`."""
        sim = get_simulator(env)

        def classify(env_id: int, trail: Floats) -> str:
            return classify_failure(sim, env_id, trail, self._open_doors[sim.states["world"][env_id]])

        return classify

    def close(self) -> None:
        for env in self._envs:
            env.close()

    def _create(self, worlds: list[World]) -> None:
        preset = self._config.preset
        if self._for_training:
            self.train_env = make_training_env(worlds, preset, **self._config.env_options)
            self._envs.append(self.train_env)
        options = training_options(preset, worlds, self._config.env_options)
        self.eval_env = NavVectorEnv(min(preset.num_envs, _MAX_EVAL_ENVS), worlds, **options)
        self._envs.append(self.eval_env)
