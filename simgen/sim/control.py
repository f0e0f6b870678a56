"""What every form of the environment offers beside its library's own calls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgen.errors import InputError
from simgen.sim.levels import LevelLike, checked_index
from simgen.sim.robot import Robot
from simgen.sim.simulator import Simulator
from simgen.sim.sources import WorldsLike, resolve_worlds


class LevelControl:
    """The calls with which any training loop can drive a curriculum."""

    _sim: Simulator

    @property
    def robot(self) -> Robot:
        """The robot that plays, with the options that change it applied."""
        return self._sim.context.robot

    @property
    def num_worlds(self) -> int:
        return len(self._sim.scene_cache)

    def episodes(self, world: int) -> list[int]:
        """The indices of the episodes of a world that this robot can play in this task."""
        return self._sim.task.episodes(checked_index("world", world, self.num_worlds))

    def set_next_levels(self, levels: Sequence[LevelLike], slots: ArrayLike | None = None) -> None:
        """Choose what each slot, or each of `slots`, plays at its next reset or autoreset. It holds once."""
        self._sim.level_sampler.set_next(levels, slots)

    def set_world_weights(self, weights: ArrayLike | None) -> None:
        """Draw worlds in proportion to `weights` from now on, in slots with no level set. None is uniform."""
        self._sim.level_sampler.set_weights(weights)

    def add_worlds(self, worlds: WorldsLike) -> range:
        """Add a pack or some worlds, and give their indices. If weights are set, theirs are 0 until set again."""
        return self._sim.scene_cache.add(resolve_worlds(worlds))

    def swap_worlds(self, indices: ArrayLike, worlds: WorldsLike) -> None:
        """Put a pack or some worlds in place of those at `indices`. Episodes under way finish in the old ones."""
        chosen = [checked_index("world", index, self.num_worlds) for index in np.atleast_1d(indices).tolist()]
        self._sim.scene_cache.swap(chosen, resolve_worlds(worlds))
        self._sim.level_sampler.forget(chosen)


def get_simulator(env: Any) -> Simulator:
    """The simulator inside any form of the environment, wrapped or not."""
    inner = getattr(env, "unwrapped", None)
    if not isinstance(inner, LevelControl):
        raise InputError("This needs a simgen environment, from gymnasium.make, gymnasium.make_vec or make_sb3_env.")
    return inner._sim
