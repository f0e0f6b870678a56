"""The batch as a Stable-Baselines3 `VecEnv`. Importing this module imports torch."""

from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvObs, VecEnvStepReturn

from simgen.core.errors import InputError
from simgen.core.kernel import Ints
from simgen.sim.envs import LevelControl
from simgen.sim.simulator import Simulator
from simgen.sim.worlds import WorldsLike


class SB3VecEnv(VecEnv, LevelControl):
    """It resets within the step, as SB3 expects, and that step's `info` is the finished episode's.

    SB3 keeps `info["episode"]` for a finished episode's return and length, so the index is `episode_index`.
    """

    render_mode = None

    def __init__(self, pack: WorldsLike | None, num_envs: int, step_info: bool, options: dict[str, Any]) -> None:
        self._step_info = step_info
        self._sim = Simulator(num_envs, pack, options)
        super().__init__(num_envs, self._sim.observation_format.space, self._sim.interface.action_space)
        self._actions: np.ndarray = np.zeros(0)

    def reset(self) -> VecEnvObs:
        self._sim.seed(self._seeds)
        chosen = [slot for slot, options in enumerate(self._options) if options]
        self.set_next_levels([self._options[slot] for slot in chosen], chosen)
        self._reset_seeds()
        self._reset_options()
        observations: VecEnvObs = self._sim.observation_format.batch(self._sim.reset())
        self.reset_infos = self._infos(self._sim.all_env_ids)
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        sim = self._sim
        observations, rewards = sim.step(self._actions, sim.all_env_ids), sim.states["reward"].astype(np.float32)
        done = sim.states["terminated"] | sim.states["truncated"]
        infos = self._infos(sim.all_env_ids) if self._step_info else [{} for _ in range(self.num_envs)]
        if len(finished := np.flatnonzero(done)):
            endings = self._endings(finished)
            for slot, ending, last in zip(finished.tolist(), endings, sim.restart(finished, observations), strict=True):
                infos[slot] = {**ending, "terminal_observation": last}
            fresh = self._infos(finished) if self._step_info else [{} for _ in finished]
            for slot, info in zip(finished.tolist(), fresh, strict=True):
                self.reset_infos[slot] = info
        return sim.observation_format.batch(observations), rewards, done, infos

    def _infos(self, env_ids: Ints) -> list[dict[str, Any]]:
        info = self._sim.info()
        del info["episode"]
        keys = list(info)
        columns = (rows[env_ids] if rows.ndim > 1 else rows[env_ids].tolist() for rows in info.values())
        return [dict(zip(keys, row, strict=False)) for row in zip(*columns, strict=True)]

    def _endings(self, env_ids: Ints) -> list[dict[str, Any]]:
        infos = self._infos(env_ids)
        for info, index in zip(infos, env_ids.tolist(), strict=True):
            slot = self._sim.states[index]
            info.update(is_success=bool(slot["success"]), spl=float(slot["spl"]), serial=int(slot["serial"]))
            info["episode"] = {"r": float(slot["total_reward"]), "l": int(slot["steps"])}
            info["TimeLimit.truncated"] = bool(slot["truncated"])
        return infos

    def close(self) -> None:
        self._sim.engine.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """Call a method once on the whole batch, and repeat its result for each index."""
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise InputError("The slots share one environment. Leave out indices; set_next_levels takes slots=.")
        result = getattr(self, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def make_sb3_env(
    pack: WorldsLike | None = None, num_envs: int = 256, *, step_info: bool = True, **options: Any
) -> SB3VecEnv:
    """The batch as a Stable-Baselines3 `VecEnv`. It takes the options of `gymnasium.make`, and `task`.

    With `step_info=False` a slot's `info` is empty until its episode ends, which is faster.
    """
    return SB3VecEnv(pack, num_envs, step_info, options)
