"""What every form of the environment offers beside its library's own calls.

`gymnasium.make`: a batch of one.

`gymnasium.make_vec`: the native batch.
"""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from simgen.core.errors import InputError, require_whole, unknown
from simgen.core.kernel import Bools, Bytes
from simgen.sim.episode_key import Info
from simgen.sim.frames import METADATA, FrameRenderer, checked_render_mode
from simgen.sim.levels import LevelLike, checked_index
from simgen.sim.robot import Robot
from simgen.sim.simulator import Simulator
from simgen.sim.worlds import WorldsLike, resolve_worlds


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


class NavEnv(gymnasium.Env[Any, Any], LevelControl):
    """One agent. docs/environments.md has the spaces and options."""

    metadata = METADATA

    def __init__(self, pack: WorldsLike | None = None, render_mode: str | None = None, **options: Any) -> None:
        self.render_mode, self._frames = checked_render_mode(render_mode), FrameRenderer()
        self._sim = Simulator(1, pack, options)
        if render_mode:
            self._sim.scene_cache.keep_worlds()
        self.observation_space = self._sim.observation_format.space
        self.action_space = self._sim.interface.action_space

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start an episode. `options` may hold `world`, `episode`, `start` and `goal`."""
        super().reset(seed=seed)
        self._sim.rngs[0] = self.np_random
        if options:
            self.set_next_levels([options])
        return self._sim.observation_format.row(self._sim.reset(), 0), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation = self._sim.observation_format.row(self._sim.step([action], self._sim.all_env_ids), 0)
        slot, info = self._sim.states[0], self._info()
        terminated, truncated = bool(slot["terminated"]), bool(slot["truncated"])
        if terminated or truncated:
            info.update(is_success=bool(slot["success"]), spl=float(slot["spl"]))
        return observation, float(slot["reward"]), terminated, truncated, info

    def render(self) -> Bytes | None:
        return self._frames.draw(self._sim)[0] if self.render_mode else None

    def close(self) -> None:
        self._sim.engine.close()

    def _info(self) -> Info:
        return Info({key: rows[0] if rows.ndim > 1 else rows.item() for key, rows in self._sim.info().items()})


_MODES = {
    **dict.fromkeys((AutoresetMode.NEXT_STEP, "NextStep", "next_step"), AutoresetMode.NEXT_STEP),
    **dict.fromkeys((AutoresetMode.SAME_STEP, "SameStep", "same_step"), AutoresetMode.SAME_STEP),
}


class NavVectorEnv(VectorEnv[Any, Any, NDArray[Any]], LevelControl):
    """Many agents, in different worlds, stepped in one call. It steps as `SyncVectorEnv` would."""

    def __init__(
        self,
        num_envs: int = 1,
        pack: WorldsLike | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        self.render_mode, self._frames = checked_render_mode(render_mode), FrameRenderer()
        if autoreset_mode not in _MODES:
            raise InputError(unknown("autoreset_mode", autoreset_mode, ("NextStep", "SameStep")))
        self._sim = Simulator(num_envs, pack, {"max_steps": max_episode_steps, **options})
        if render_mode:
            self._sim.scene_cache.keep_worlds()
        self.num_envs = num_envs
        self.metadata = {**METADATA, "autoreset_mode": _MODES[autoreset_mode]}
        self.single_observation_space = self._sim.observation_format.space
        self.single_action_space = self._sim.interface.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._finished = np.zeros(num_envs, dtype=bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode in every slot. Slot i is seeded with `seed` + i, and `options` apply to all."""
        if isinstance(seed, float):
            require_whole("seed", seed, 0)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        if seed is not None:
            if len(seed) != self.num_envs:
                raise InputError(f"Give one seed, or one for each of the {self.num_envs} slots.")
            self._sim.seed(seed)
        if options:
            self.set_next_levels([options] * self.num_envs)
        observations = self._sim.observation_format.batch(self._sim.reset())
        self._finished = np.zeros(self.num_envs, dtype=bool)
        return observations, _masked(self._sim.info(), ~self._finished)

    def step(self, actions: Any) -> tuple[Any, NDArray[Any], Bools, Bools, dict[str, Any]]:
        sim, everyone = self._sim, np.ones(self.num_envs, dtype=bool)
        observations = sim.step(actions, (~self._finished).nonzero()[0], self._finished.nonzero()[0])
        rewards, terminated, truncated = (sim.states[key].copy() for key in ("reward", "terminated", "truncated"))
        done = terminated | truncated
        if not done.any():
            self._finished = done
            return (
                sim.observation_format.batch(observations),
                rewards,
                terminated,
                truncated,
                _masked(sim.info(), everyone),
            )
        outcome = _masked({"is_success": sim.states["success"].copy(), "spl": sim.states["spl"].copy()}, done)
        if self.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP:
            self._finished = done
        else:
            final: dict[str, Any] = {"final_info": _masked(sim.info(), done) | outcome}
            final["final_obs"] = np.full(self.num_envs, None, dtype=object)
            for slot, last in zip(ended := np.flatnonzero(done), sim.restart(ended, observations), strict=True):
                final["final_obs"][slot] = last
            outcome = _masked(final, done)
        info = _masked(sim.info(), everyone) | outcome
        return sim.observation_format.batch(observations), rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        return tuple(self._frames.draw(self._sim)) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium also calls this on an environment whose arguments were refused.
        if hasattr(self, "_sim"):
            self._sim.engine.close()


def _masked(info: dict[str, Any], mask: Bools) -> dict[str, Any]:
    """Gymnasium's vector form: beside each key, `_key` says which slots have it."""
    return info | {f"_{key}": mask.copy() for key in info}
