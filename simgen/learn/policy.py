"""What every policy is: something that can be attached to an environment, and then picks its actions."""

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
"""Takes the latest observations of a batch, and gives an action for each slot."""

_AS_VELOCITIES = {FORWARD: (1, 0), LEFT: (0, 1), RIGHT: (0, -1), STOP: (0, 0)}


class Policy(ABC):
    """Picks actions. To have `evaluate` run your own on whole batches, subclass this and write `attach`.

    `interface` is the task, robot, sensors and actions that it was trained with, or None if any will do.
    `trained_with` holds the other environment options of its training, such as `sliding`, which `evaluate` keeps.
    """

    interface: PolicySpec | None = None
    trained_with: Mapping[str, Any] = MappingProxyType({})

    @property
    def options(self) -> dict[str, Any]:
        """The environment options that it was trained with and needs. Empty if any environment will do."""
        return self.interface.options if self.interface else {}

    @abstractmethod
    def attach(self, env: Any, seed: int = 0) -> Callable[[Observations], Any]:
        """A function from `env`'s latest observation to its next action. `env` may be single or a batch."""


class BuiltInPolicy(Policy):
    """A policy that is written for the batch, and may look inside the simulator."""

    def attach(self, env: Any, seed: int = 0) -> Callable[[Observations], Any]:
        require_whole("seed", seed, 0)
        sim = get_simulator(env)
        if self.interface:
            self.interface.require_compatible(sim.interface)
        driver, single = self._driver(sim, np.random.default_rng(seed)), len(sim.task.goal_space().shape or ())

        def act(observation: Observations) -> Any:
            if not isinstance(observation, dict):
                raise InputError("This policy takes the environment's own dict observation, not a flattened one.")
            if np.ndim(observation["goal"]) > single:
                return driver(observation)
            return driver({key: np.asarray(value)[None] for key, value in observation.items()})[0]

        return act

    @abstractmethod
    def _driver(self, sim: Simulator, rng: np.random.Generator) -> BatchActor: ...


def in_action_space(moves: NDArray[Any], interface: PolicySpec) -> NDArray[Any]:
    """Discrete moves as the actions that the environment takes."""
    if interface.actions == "discrete":
        return moves
    return np.array([_AS_VELOCITIES[move] for move in moves.tolist()], dtype=np.float32)
