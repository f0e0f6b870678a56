"""The base classes of policies. A policy is attached to an environment, and then chooses its actions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simgen.core.errors import InputError, require_whole
from simgen.nav.motion import FORWARD, LEFT, RIGHT, STOP
from simgen.sim.envs import get_simulator
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.sensors.base import Observations
from simgen.sim.simulator import Simulator

BatchActor = Callable[[Observations], NDArray[Any]]
"""A function from the latest observations of a batch to an action for each environment."""

_AS_VELOCITIES = {FORWARD: (1, 0), LEFT: (0, 1), RIGHT: (0, -1), STOP: (0, 0)}


class Policy(ABC):
    """The base class of policies. To have `evaluate` run your own on whole batches, subclass it and write `attach`.

    Attributes:
        interface: The task, robot, sensors and actions that it was trained with, or None if any will do.
        trained_with: The other environment options of its training, such as `sliding`. `evaluate` keeps them.

    Example:
        >>> import simgen
        >>> class Forward(simgen.Policy):
        ...     def attach(self, env, seed=0):
        ...         return lambda observations: [0] * env.num_envs
        >>> world = simgen.Family("ground(12, 4); episode((1, 2, 0), (5, 2))").build()
        >>> simgen.evaluate(Forward(), [world]).success
        1.0
    """

    interface: PolicySpec | None = None
    trained_with: Mapping[str, Any] = MappingProxyType({})

    @property
    def options(self) -> dict[str, Any]:
        """The environment options that it was trained with and needs. Empty if any environment will do."""
        return self.interface.options if self.interface else {}

    @abstractmethod
    def attach(self, env: Any, seed: int = 0) -> Callable[[Observations], Any]:
        """Prepare to act in an environment.

        Args:
            env: A single environment or a batch.
            seed: The seed of a stochastic policy.

        Returns:
            A function from the environment's latest observation to its next action.
        """


class BuiltInPolicy(Policy):
    """A policy that is written for a batch, and may read the simulator's state."""

    def attach(self, env: Any, seed: int = 0) -> Callable[[Observations], Any]:
        require_whole("seed", seed, 0)
        sim = get_simulator(env)
        if self.interface:
            self.interface.require_compatible(sim.policy_spec)
        actor = self._make_actor(sim, np.random.default_rng(seed))
        single_ndim = goal_ndim(sim)

        def act(observation: Observations) -> Any:
            if not isinstance(observation, dict):
                raise InputError("This policy takes the environment's own dict observation, not a flattened one.")
            if np.ndim(observation["goal"]) > single_ndim:
                return actor(observation)
            batch_of_one = {key: np.asarray(value)[None] for key, value in observation.items()}
            return actor(batch_of_one)[0]

        return act

    @abstractmethod
    def _make_actor(self, sim: Simulator, rng: np.random.Generator) -> BatchActor:
        """Return the function that acts in one simulator. It holds any state that the policy needs for it."""


def goal_ndim(sim: Simulator) -> int:
    """The number of axes of one environment's `goal`. A batch has one more."""
    return len(sim.task.goal_space().shape or ())


def to_action_space(moves: NDArray[Any], interface: PolicySpec) -> NDArray[Any]:
    """Discrete moves as the actions that the environment takes."""
    if interface.actions == "discrete":
        return moves
    return np.array([_AS_VELOCITIES[move] for move in moves.tolist()], dtype=np.float32)
