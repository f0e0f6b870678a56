"""The base class of learners, and making the one that a preset describes."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from simgen.core.errors import InputError
from simgen.core.files.plugins import import_subclass
from simgen.learn.policy import Policy
from simgen.learn.presets import CustomPreset, LearnerPreset, PpoPreset, RulePreset

if TYPE_CHECKING:
    from simgen.sim.sb3_env import SB3VecEnv

RandomState = tuple[Any, Any, Any]
"""The states of the global generators of Python, NumPy and torch."""


class Learner(ABC):
    """The base class of RL algorithms. A learner steps its environment for a round at a time, and learns from that.

    To train your own with any teacher, subclass this and pass `learner="module:Class"` to `train` or `coevolve`.

    Args:
        env: A Stable-Baselines3 `VecEnv` that has not been reset. It chooses each episode and reports it to the teacher
            by itself, so a learner only has to step it.
        settings: The `settings` of the preset, as a dict.
        seed: The seed for the learner's own random numbers.

    Example:
        >>> import simgen
        >>> class RandomWalk(simgen.Learner):
        ...     def train_round(self, spent):
        ...         self.env.reset()
        ...         for _ in range(10):
        ...             self.env.step([self.env.action_space.sample() for _ in range(self.env.num_envs)])
        ...     def policy(self):
        ...         return simgen.load_policy("random")
        ...     def dump(self, whole):
        ...         return b""
        ...     def load(self, file):
        ...         pass
        >>> env = simgen.make_sb3_env([simgen.Family("ground(6, 6)").build()], num_envs=2)
        >>> RandomWalk(env, settings={}, seed=0).train_round(spent=0.0)
    """

    def __init__(self, env: Any, settings: Any, seed: int) -> None:
        self.env = env
        self.settings = settings
        self.seed = seed

    @abstractmethod
    def train_round(self, spent: float) -> ArrayLike | None:
        """Take some steps and learn from them.

        Args:
            spent: The share of the budget that was used before this round, in 0..1.

        Returns:
            None, or the advantages, with the shape (steps of this round, environments). The teachers `plr` and `accel`
            score levels by them.
        """

    @abstractmethod
    def policy(self) -> Policy:
        """Return the current policy. It may change as training continues.

        Between rounds it is evaluated in another environment, whose batch may be smaller than that of `env`.
        """

    @abstractmethod
    def dump(self, whole: bool) -> bytes:
        """Return the learner's state.

        Args:
            whole: Whether to include the state that resuming needs, such as the optimiser's, as well as the policy's.
        """

    @abstractmethod
    def load(self, file: Path) -> None:
        """Restore a state.

        Args:
            file: A file that holds what `dump` returned.
        """

    @property
    def figures(self) -> Mapping[str, float]:
        """Metrics of the last round, by name. Each gets a column in the CSV log and a curve in TensorBoard."""
        return {}

    @property
    def is_ruined(self) -> bool:
        """Whether training has diverged, so that the current state must not replace a checkpoint."""
        return False


def require_learner(preset: LearnerPreset) -> None:
    """Raise early if `make_learner` would fail, because a class cannot be imported or a model is not named."""
    if isinstance(preset, CustomPreset):
        import_subclass(Learner, preset.code)  # type: ignore[type-abstract]
    elif isinstance(preset, RulePreset) and preset.model is None:
        raise InputError(
            "This learner needs a model to navigate. Name one with `learner_model=PROVIDER:NAME`, "
            "or as `model` in a copy of its preset."
        )


def make_learner(env: "SB3VecEnv", preset: LearnerPreset, seed: int) -> Learner:
    """The learner that a preset describes. Only its own module is imported."""
    if isinstance(preset, PpoPreset):
        from simgen.learn.ppo import PpoLearner

        return PpoLearner(env, preset, seed)
    if isinstance(preset, RulePreset):
        from simgen.learn.rule_learner import RuleLearner

        return RuleLearner(env, preset, seed)
    learner_class = import_subclass(Learner, preset.code)  # type: ignore[type-abstract]
    return learner_class(env, dict(preset.settings), seed)


def get_global_random_state() -> RandomState:
    import torch

    return random.getstate(), np.random.get_state(), torch.get_rng_state()


def set_global_random_state(state: RandomState) -> None:
    import torch

    python_state, numpy_state, torch_state = state
    random.setstate(python_state)
    np.random.set_state(numpy_state)
    torch.set_rng_state(torch_state)


@contextmanager
def preserve_random_state() -> Iterator[None]:
    """Leave the global generators as they were, whatever the block samples from them."""
    state = get_global_random_state()
    try:
        yield
    finally:
        set_global_random_state(state)
