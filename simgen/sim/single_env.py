"""`gymnasium.make`: a batch of one."""

from typing import Any

import gymnasium

from simgen.kernel import Bytes
from simgen.sim.control import LevelControl
from simgen.sim.episode_key import Info
from simgen.sim.frames import METADATA, FrameRenderer, checked_render_mode
from simgen.sim.simulator import Simulator
from simgen.sim.sources import WorldsLike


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
