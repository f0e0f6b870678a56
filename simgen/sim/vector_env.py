"""`gymnasium.make_vec`: the native batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from simgen.errors import InputError, require_whole, unknown
from simgen.kernel import Bools
from simgen.sim.control import LevelControl
from simgen.sim.frames import METADATA, FrameRenderer, checked_render_mode
from simgen.sim.simulator import Simulator
from simgen.sim.sources import WorldsLike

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
