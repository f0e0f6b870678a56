"""The batch as a Stable-Baselines3 `VecEnv`. Importing this module imports torch."""

from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvObs, VecEnvStepReturn

from simgen.sim.atlas import Worlds
from simgen.sim.simulator import LevelControl, Simulator


class PointNavVecEnv(VecEnv, LevelControl):
    """It resets within the step, as SB3 expects, and that step's `info` is the finished episode's.

    SB3 keeps `info["episode"]` for a finished episode's return and length, so the index is `episode_index`.
    """

    render_mode = None

    def __init__(self, pack: Worlds | None, num_envs: int, options: dict[str, Any]) -> None:
        self._sim = Simulator(num_envs, pack, options)
        super().__init__(num_envs, self._sim.observation_space, self._sim.interface.action_space)
        self._actions: np.ndarray = np.zeros(0)

    def reset(self) -> VecEnvObs:
        self._sim.seed(self._seeds)
        chosen = [slot for slot, options in enumerate(self._options) if options]
        self.set_next_levels([self._options[slot] for slot in chosen], chosen)
        self._reset_seeds()
        self._reset_options()
        self._sim.reset(self._sim.everyone)
        self.reset_infos = self._infos()
        return self._sim.observe(self._sim.everyone)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        sim = self._sim
        sim.step(self._actions, sim.everyone)
        observations, infos = sim.observe(sim.everyone), self._infos()
        rewards, done = sim.slots["reward"].astype(np.float32), sim.slots["terminated"] | sim.slots["truncated"]
        if len(finished := np.flatnonzero(done)):
            ends = sim.slots[["success", "spl", "truncated", "total_reward", "steps", "serial"]][finished].tolist()
            lasts = sim.restart(finished, observations)
            for slot, end, last, info in zip(finished.tolist(), ends, lasts, self._infos(finished), strict=True):
                success, spl, truncated, total_reward, steps, serial = end
                infos[slot].update(is_success=success, spl=spl, serial=serial, terminal_observation=last)
                infos[slot].update({"TimeLimit.truncated": truncated, "episode": {"r": total_reward, "l": steps}})
                self.reset_infos[slot] = info
        return observations, rewards, done, infos

    def _infos(self, which: Any = slice(None)) -> list[dict[str, Any]]:
        columns = (rows[which] if rows.ndim > 1 else rows[which].tolist() for rows in self._sim.info().values())
        return [
            {"world": world, "episode_index": episode, "position": position, "geodesic_distance": left, "collided": hit}
            for world, episode, position, left, hit in zip(*columns, strict=True)
        ]

    def close(self) -> None:
        """There is nothing to release."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """Call a method once on the whole batch, and repeat its result for each index."""
        result = getattr(self, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def make_sb3_env(pack: Worlds | None = None, num_envs: int = 256, **options: Any) -> PointNavVecEnv:
    """PointNav as a Stable-Baselines3 `VecEnv`. It takes the options that `gymnasium.make` takes."""
    return PointNavVecEnv(pack, num_envs, options)
