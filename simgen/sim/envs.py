"""The Gymnasium environments: `NavEnv` for `gymnasium.make`, and `NavVectorEnv` for `gymnasium.make_vec`.

Both are adapters around a `Simulator`, and take the fields of `EnvOptions` as keyword arguments. Every step's `info`
has the keys of `Simulator.info`, and an episode's last step adds `is_success` and `spl`.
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
from simgen.sim.frames import FrameRenderer
from simgen.sim.levels import LevelLike, require_index
from simgen.sim.robot import Robot
from simgen.sim.sensors.base import Observations
from simgen.sim.simulator import NO_ENVS, Simulator
from simgen.sim.worlds import WorldsLike, resolve_worlds

_METADATA = {"render_modes": ["rgb_array"], "render_fps": 10}

_AUTORESET_MODES = {
    AutoresetMode.NEXT_STEP: AutoresetMode.NEXT_STEP,
    "NextStep": AutoresetMode.NEXT_STEP,
    "next_step": AutoresetMode.NEXT_STEP,
    AutoresetMode.SAME_STEP: AutoresetMode.SAME_STEP,
    "SameStep": AutoresetMode.SAME_STEP,
    "same_step": AutoresetMode.SAME_STEP,
}


class LevelControl:
    """The methods that every form of the environment has, with which any training loop can drive a curriculum."""

    _sim: Simulator

    @property
    def robot(self) -> Robot:
        """The robot, with the options' overrides applied."""
        return self._sim.context.robot

    @property
    def num_worlds(self) -> int:
        """The number of worlds that can be played in."""
        return len(self._sim.scene_cache)

    def episodes(self, world: int) -> list[int]:
        """Return the indices of the episodes of a world that this robot can play in this task."""
        return self._sim.task.episodes(require_index("world", world, self.num_worlds))

    def set_next_levels(self, levels: Sequence[LevelLike], slots: ArrayLike | None = None) -> None:
        """Choose what each environment plays at its next reset or autoreset. The choice holds once.

        Args:
            levels: For each environment, a world's index, a (world, episode) pair, a `Level`, or None for any.
            slots: The indices of the environments that `levels` are for, or a mask over them. None is all.
        """
        self._sim.level_sampler.set_next_levels(levels, slots)

    def set_world_weights(self, weights: ArrayLike | None) -> None:
        """Sample worlds in proportion to `weights` from now on, where no level is set. None is uniform."""
        self._sim.level_sampler.set_world_weights(weights)

    def add_worlds(self, worlds: WorldsLike) -> range:
        """Add a pack or some worlds, and return their indices. Under existing weights, they have a weight of 0."""
        return self._sim.scene_cache.add(resolve_worlds(worlds))

    def swap_worlds(self, indices: ArrayLike, worlds: WorldsLike) -> None:
        """Put a pack or some worlds in place of those at `indices`.

        Episodes under way finish in the old worlds, and levels that were set in them are dropped.
        """
        checked = [require_index("world", index, self.num_worlds) for index in np.atleast_1d(indices).tolist()]
        self._sim.scene_cache.swap(checked, resolve_worlds(worlds))
        self._sim.level_sampler.drop_levels_in(checked)


def get_simulator(env: Any) -> Simulator:
    """Return the simulator inside any form of the environment, wrapped or not."""
    inner = getattr(env, "unwrapped", None)
    if not isinstance(inner, LevelControl):
        raise InputError("This needs a simgen environment, from gymnasium.make, gymnasium.make_vec or make_sb3_env.")
    return inner._sim


class NavEnv(gymnasium.Env[Any, Any], LevelControl):
    """A single environment, which is a batch of one."""

    metadata = _METADATA

    def __init__(self, pack: WorldsLike | None = None, render_mode: str | None = None, **options: Any) -> None:
        _require_render_mode(render_mode)
        self._sim = Simulator(1, pack, options)
        self.observation_space = self._sim.observation_format.space
        self.action_space = self._sim.policy_spec.action_space
        self.render_mode = render_mode
        self._renderer = FrameRenderer()
        if render_mode:
            self._sim.scene_cache.keep_worlds()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start an episode. `options` may hold the fields of a `Level`: `world`, `episode`, `start` and `goal`."""
        super().reset(seed=seed)
        self._sim.rngs[0] = self.np_random
        if options:
            self.set_next_levels([options])
        observations = self._sim.reset()
        return self._sim.observation_format.row(observations, 0), self._sim.env_info(0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        sim = self._sim
        observations = sim.step([action], sim.all_env_ids)
        state = sim.states[0]
        terminated = bool(state["terminated"])
        truncated = bool(state["truncated"])
        info = sim.env_info(0)
        if terminated or truncated:
            info.update(is_success=bool(state["success"]), spl=float(state["spl"]))
        return sim.observation_format.row(observations, 0), float(state["reward"]), terminated, truncated, info

    def render(self) -> Bytes | None:
        return self._renderer.draw(self._sim)[0] if self.render_mode else None

    def close(self) -> None:
        self._sim.engine.close()


class NavVectorEnv(VectorEnv[Any, Any, NDArray[Any]], LevelControl):
    """A batch of environments, stepped in one call. It behaves like a `SyncVectorEnv` of `NavEnv`s."""

    def __init__(
        self,
        num_envs: int = 1,
        pack: WorldsLike | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        _require_render_mode(render_mode)
        if autoreset_mode not in _AUTORESET_MODES:
            raise InputError(unknown("autoreset_mode", autoreset_mode, ("NextStep", "SameStep")))
        self._sim = Simulator(num_envs, pack, {"max_steps": max_episode_steps, **options})
        self.num_envs = num_envs
        self.metadata = {**_METADATA, "autoreset_mode": _AUTORESET_MODES[autoreset_mode]}
        self.single_observation_space = self._sim.observation_format.space
        self.single_action_space = self._sim.policy_spec.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.render_mode = render_mode
        self._renderer = FrameRenderer()
        if render_mode:
            self._sim.scene_cache.keep_worlds()
        self._all_true = np.ones(num_envs, dtype=bool)
        # The environments that the next call of `step` moves, and those that it resets instead.
        self._stepping = self._sim.all_env_ids
        self._resetting = NO_ENVS

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode in every environment. Environment i gets the seed `seed` + i. `options` apply to all."""
        if isinstance(seed, float):
            require_whole("seed", seed, 0)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        if seed is not None:
            if len(seed) != self.num_envs:
                raise InputError(f"Give one seed, or one for each of the {self.num_envs} environments.")
            self._sim.seed(seed)
        if options:
            self.set_next_levels([options] * self.num_envs)
        observations = self._sim.reset()
        self._stepping = self._sim.all_env_ids
        self._resetting = NO_ENVS
        return self._sim.observation_format.batch(observations), _with_masks(self._sim.info(), self._all_true)

    def step(self, actions: Any) -> tuple[Any, NDArray[Any], Bools, Bools, dict[str, Any]]:
        sim = self._sim
        observations = sim.step(actions, self._stepping, self._resetting)
        rewards = sim.states["reward"].copy()
        terminated = sim.states["terminated"].copy()
        truncated = sim.states["truncated"].copy()
        done = terminated | truncated
        (finished,) = done.nonzero()

        self._stepping = sim.all_env_ids
        self._resetting = NO_ENVS
        if not len(finished):
            ending_info = {}
        elif self.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP:
            ending_info = self._outcomes(done)
            (self._stepping,) = (~done).nonzero()
            self._resetting = finished
        else:
            ending_info = self._autoreset(done, observations)
        info = _with_masks(sim.info(), self._all_true)
        info.update(ending_info)
        return sim.observation_format.batch(observations), rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        return tuple(self._renderer.draw(self._sim)) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium also calls this on an environment whose arguments were refused.
        if hasattr(self, "_sim"):
            self._sim.engine.close()

    def _outcomes(self, done: Bools) -> dict[str, Any]:
        states = self._sim.states
        return _with_masks({"is_success": states["success"].copy(), "spl": states["spl"].copy()}, done)

    def _autoreset(self, done: Bools, observations: Observations) -> dict[str, Any]:
        """Reset the finished environments within this step, and return their `final_info` and `final_obs`."""
        final_info = _with_masks(self._sim.info(), done) | self._outcomes(done)
        final_obs = np.full(self.num_envs, None, dtype=object)
        env_ids = np.flatnonzero(done)
        for env_id, observation in zip(env_ids, self._sim.autoreset(env_ids, observations), strict=True):
            final_obs[env_id] = observation
        return _with_masks({"final_info": final_info, "final_obs": final_obs}, done)


def _require_render_mode(render_mode: str | None) -> None:
    if render_mode not in (None, "rgb_array"):
        raise InputError(unknown("render_mode", render_mode, ["rgb_array"]))


def _with_masks(info: dict[str, Any], mask: Bools) -> dict[str, Any]:
    """Add Gymnasium's masks to a vector `info`, in place: beside each key, `_key` says which environments have it."""
    for key in list(info):
        info["_" + key] = mask.copy()
    return info
