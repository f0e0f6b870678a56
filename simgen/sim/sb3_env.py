"""The batch as a Stable-Baselines3 `VecEnv`. Importing this module imports torch."""

from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvObs, VecEnvStepReturn

from simgen.core.errors import InputError
from simgen.core.kernel import Ints
from simgen.sim.envs import LevelControl
from simgen.sim.sensors.base import Observations
from simgen.sim.simulator import Simulator
from simgen.sim.worlds import WorldsLike


class SB3VecEnv(VecEnv, LevelControl):
    """A batch of environments for Stable-Baselines3. `make_sb3_env` describes it."""

    render_mode = None

    def __init__(self, pack: WorldsLike | None, num_envs: int, step_info: bool, options: dict[str, Any]) -> None:
        self._step_info = step_info
        self._sim = Simulator(num_envs, pack, options)
        super().__init__(num_envs, self._sim.observation_format.space, self._sim.policy_spec.action_space)
        self._actions: np.ndarray = np.zeros(0)

    def reset(self) -> VecEnvObs:
        sim = self._sim
        sim.seed(self._seeds)
        with_options = [env_id for env_id, options in enumerate(self._options) if options]
        self.set_next_levels([self._options[env_id] for env_id in with_options], with_options)
        self._reset_seeds()
        self._reset_options()
        observations: VecEnvObs = sim.observation_format.batch(sim.reset())
        self.reset_infos = self._infos(sim.all_env_ids)
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        sim = self._sim
        observations = sim.step(self._actions, sim.all_env_ids)
        rewards = sim.states["reward"].astype(np.float32)
        done = sim.states["terminated"] | sim.states["truncated"]
        infos = self._step_infos(sim.all_env_ids)
        finished = np.flatnonzero(done)
        if len(finished):
            self._autoreset(finished, observations, infos)
        return sim.observation_format.batch(observations), rewards, done, infos

    def close(self) -> None:
        self._sim.engine.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """Call a method once on the whole batch, and repeat its result for each index."""
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise InputError("The environments share one simulator. Leave out indices; set_next_levels takes slots=.")
        result = getattr(self, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _autoreset(self, env_ids: Ints, observations: Observations, infos: list[dict[str, Any]]) -> None:
        """Reset the finished environments, and put how their episodes ended in `infos`."""
        final_infos = self._final_infos(env_ids)
        final_observations = self._sim.autoreset(env_ids, observations)
        reset_infos = self._step_infos(env_ids)
        for row, env_id in enumerate(env_ids.tolist()):
            infos[env_id] = {**final_infos[row], "terminal_observation": final_observations[row]}
            self.reset_infos[env_id] = reset_infos[row]

    def _step_infos(self, env_ids: Ints) -> list[dict[str, Any]]:
        return self._infos(env_ids) if self._step_info else [{} for _ in range(len(env_ids))]

    def _infos(self, env_ids: Ints) -> list[dict[str, Any]]:
        infos: list[dict[str, Any]] = [{} for _ in range(len(env_ids))]
        for key, rows in self._sim.info().items():
            values = rows[env_ids] if rows.ndim > 1 else rows[env_ids].tolist()
            for info, value in zip(infos, values, strict=False):
                info[key] = value
        return infos

    def _final_infos(self, env_ids: Ints) -> list[dict[str, Any]]:
        infos = self._infos(env_ids)
        for info, env_id in zip(infos, env_ids.tolist(), strict=True):
            state = self._sim.states[env_id]
            info.update(is_success=bool(state["success"]), spl=float(state["spl"]), serial=int(state["serial"]))
            info["episode"] = {"r": float(state["total_reward"]), "l": int(state["steps"])}
            info["TimeLimit.truncated"] = bool(state["truncated"])
        return infos


def make_sb3_env(
    pack: WorldsLike | None = None, num_envs: int = 256, *, step_info: bool = True, **options: Any
) -> SB3VecEnv:
    """Make a batch of environments as a Stable-Baselines3 `VecEnv`.

    It resets within the step, as SB3 expects, and that step's `info` is the finished episode's. That `info` also has
    `episode`, with the return and length that SB3 logs, and `serial`, the episode's place in the order of starting.

    Args:
        pack: A pack's path, a `Pack`, or a list of worlds. None is the four built-in flats.
        num_envs: The number of environments.
        step_info: If False, an environment's `info` is empty until its episode ends, which is faster.
        **options: `task`, which is "PointNav" or "ObjectNav", and the environment options of `gymnasium.make`. For the
            robot: `robot`, `sensors`, `actions`, `stop_action`, `resolution`, `fov`, `camera_height`, `camera_pitch`,
            `lidar_height`, `noise` and `flatten`. For the episode: `engine`, `sliding`, `success_distance`,
            `auto_stop`, `max_steps`, `end_on_collision` and `terminate`. For the reward: `reward`, `progress_reward`,
            `step_penalty`, `success_reward`, `collision_penalty` and `novelty_reward`. For the machine: `threads` and
            `cache_mb`.

    Returns:
        The `VecEnv`. It also has `set_next_levels`, `set_world_weights`, `add_worlds` and `swap_worlds`.

    Raises:
        InputError: If an option is not valid, or the batch would not fit in memory.

    Example:
        >>> import simgen
        >>> envs = simgen.make_sb3_env(num_envs=4, sensors=("lidar",))
        >>> envs.reset()["lidar"].shape
        (4, 64)
    """
    return SB3VecEnv(pack, num_envs, step_info, options)
