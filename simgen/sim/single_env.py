"""`gymnasium.make("simgen/PointNav-v0")`: a batch of one."""

import math
from typing import Any, Self

import gymnasium
import numpy as np

from simgen.errors import InputError
from simgen.sim.atlas import Worlds
from simgen.sim.sensors import Observations
from simgen.sim.simulator import LevelControl, Simulator


class EpisodeIndex(int):
    """`info["episode"]`: an int that Stable-Baselines3's logger can also read.

    SB3 takes whatever is under that key, at any step, for a finished episode's statistics, and fails on
    a plain int. So this one answers `["r"]` and `["l"]` with the last finished episode's return and length.
    """

    _last: dict[str, float]

    def with_statistics(self, last: dict[str, float]) -> Self:
        self._last = last
        return self

    def __len__(self) -> int:
        return len(self._last)

    def __getitem__(self, key: str) -> float:
        return self._last[key]


class PointNavEnv(gymnasium.Env[Observations, Any], LevelControl):
    """One agent that must get to a point. docs/environments.md has the spaces and options."""

    metadata = {"render_modes": []}  # noqa: RUF012

    def __init__(self, pack: Worlds | None = None, render_mode: str | None = None, **options: Any) -> None:
        refuse_rendering(render_mode)
        self._sim = Simulator(1, pack, options)
        self.observation_space = self._sim.observation_space  # type: ignore[assignment]
        self.action_space = self._sim.interface.action_space
        self._last_episode = {"r": math.nan, "l": math.nan}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Start an episode. `options` may hold `world`, `episode`, `start` and `goal`."""
        super().reset(seed=seed)
        self._sim.rngs[0] = self.np_random
        if options:
            self.set_next_levels([options])
        self._sim.reset(self._sim.everyone)
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        self._sim.step(np.asarray(action)[None], self._sim.everyone)
        slot, info = self._sim.slots[0], self._info()
        terminated, truncated = bool(slot["terminated"]), bool(slot["truncated"])
        if terminated or truncated:
            info.update(is_success=bool(slot["success"]), spl=float(slot["spl"]))
            self._last_episode = {"r": float(slot["total_reward"]), "l": int(slot["steps"])}
        return self._observation(), float(slot["reward"]), terminated, truncated, info

    def _observation(self) -> Observations:
        return {key: rows[0] for key, rows in self._sim.observe(self._sim.everyone).items()}

    def _info(self) -> dict[str, Any]:
        info = {key: rows[0] if rows.ndim > 1 else rows.item() for key, rows in self._sim.info().items()}
        info["episode"] = EpisodeIndex(info["episode"]).with_statistics(self._last_episode)
        return info


def refuse_rendering(render_mode: str | None) -> None:
    if render_mode is not None:
        raise InputError(f"There is no render_mode {render_mode!r}. For a picture of a world, use render_preview().")
