"""A batch of environments, each with one robot in its own world. `envs.py` and `sb3_env.py` are adapters around it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils.seeding import np_random
from numpy.lib.stride_tricks import as_strided
from numpy.typing import ArrayLike, NDArray

from simgen.core.errors import InputError, require_whole
from simgen.core.kernel import Ints
from simgen.sim.capacity import environment_bytes, require_memory
from simgen.sim.context import SimContext
from simgen.sim.drive import DifferentialDrive
from simgen.sim.levels import LevelSampler
from simgen.sim.noise import new_streams
from simgen.sim.options import EnvOptions
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.registry import engine_class, task_class
from simgen.sim.rewards import Rewards
from simgen.sim.robot import Noise
from simgen.sim.sensors.base import ObservationFormat, Observations, SensorSuite
from simgen.sim.state import reset_states
from simgen.sim.tasks.base import EpisodeSpec
from simgen.sim.terminations import Terminations
from simgen.sim.transition import make_transition
from simgen.sim.worlds import WorldsLike, checked_body, resolve_worlds

_EPISODE_FIELDS = ["world", "serial", *EpisodeSpec._fields]
NO_ENVS = np.empty(0, np.int64)


class Simulator:
    """A batch of environments that are stepped together.

    Each has its own random generator, so it plays the same episodes in a batch of any size.

    Args:
        num_envs: The size of the batch.
        pack: The worlds to play in. None is the built-in pack.
        options: The fields of `EnvOptions`.

    Attributes:
        policy_spec: The `PolicySpec`, which has the observation and action spaces.
        states: A record of `ENV_STATE` for each environment.
        step_limit_scale: How many steps this robot needs where the default one needs one.
        episodes_started: How many episodes have been started, over all environments.
        on_step: A function to call after each step, before the environments that ended in it are reset.
        idle_envs: A mask of the environments whose results are ignored, so that a costly policy may skip them.
    """

    def __init__(self, num_envs: int, pack: WorldsLike | None, options: Mapping[str, Any]) -> None:
        require_whole("num_envs", num_envs, 1)
        self.options = EnvOptions.parse(options)
        worlds = resolve_worlds(pack)
        self.policy_spec = PolicySpec.from_options(self.options, checked_body(worlds))
        require_memory(int(num_envs), environment_bytes(self.policy_spec, self.options))

        self.context = context = SimContext(num_envs, worlds, self.options)
        self.states = context.states
        self.scene_cache = context.scene_cache

        self.task = task_class(self.options.task)(context)
        self.engine = engine_class(self.options.engine)(context)
        self._drive = DifferentialDrive(context)
        self.step_limit_scale = self._drive.step_limit_scale
        self._terminations = Terminations(context, self.task.goal_radius, self.step_limit_scale)
        self._rewards = Rewards(context)
        self._sensors = SensorSuite(context, self.task, self.options.sensors)
        self.level_sampler = LevelSampler(self.task)
        self.observation_format = ObservationFormat(self.policy_spec.observation_space, self.options.flatten)

        self.all_env_ids: Ints = np.arange(num_envs)
        self.rngs = [np.random.default_rng() for _ in range(num_envs)]
        self.episodes_started = 0
        self.on_step: Callable[[], None] | None = None
        self.idle_envs = np.zeros(num_envs, bool)
        self._has_noise = context.robot.noise != Noise()
        self._has_user_functions = callable(self.options.reward) or self.options.terminate is not None
        self._needs_reset = True

    def seed(self, seeds: Sequence[int | None]) -> None:
        """Seed each environment's generator, unless its seed is None."""
        for env_id, seed in enumerate(seeds):
            if seed is not None:
                require_whole("seed", seed, 0)
                self.rngs[env_id], _ = np_random(int(seed))

    def reset(self) -> Observations:
        """Start the next episode in every environment."""
        self._reset_envs(self.all_env_ids)
        self._needs_reset = False
        return self._sensors.observe(self.all_env_ids)

    def step(self, actions: ArrayLike, stepping: Ints, resetting: Ints = NO_ENVS) -> Observations:
        """Step the environments `stepping`, and reset all the others, `resetting`. The results are left in `states`.

        `actions` has a row for every environment.
        """
        if self._needs_reset:
            raise ResetNeeded("Call reset() before step().")
        motions = self._drive.apply_actions(actions, stepping)
        self.engine.move(motions, stepping)
        if len(resetting):
            self._reset_envs(resetting)

        def score_step() -> None:
            self._drive.after_move(stepping)
            self.task.update(stepping)
            self._terminations.update(stepping)
            self._rewards.update(stepping)

        # Cameras need only the poses, so their threads draw while the step is scored. The other sensors come after.
        observations = self._sensors.observe(self.all_env_ids, before_reading=score_step)

        if self._has_user_functions and len(stepping):
            transition = make_transition(self.states, actions, observations, stepping)
            self._rewards.apply_user_function(transition, stepping)
            self._terminations.apply_user_function(transition, stepping)
        if self.on_step:
            self.on_step()
        return observations

    def autoreset(self, env_ids: Ints, observations: Observations) -> list[Any]:
        """Reset finished environments within the same step, and return their final observations.

        Their rows of `observations` are replaced by the first observations of their new episodes.
        """
        final = [self.observation_format.row(observations, env_id) for env_id in env_ids.tolist()]
        self._reset_envs(env_ids)
        self._sensors.observe(env_ids, out=observations)
        return final

    def info(self) -> dict[str, NDArray[Any]]:
        """Return the entries of every step's `info`, as new arrays over the environments.

        `collided_with` is 0 for nothing and 1 for any object, hazard or edge of the ground.
        """
        info = {key: view.copy() for key, view in self._info_views.items()}
        info["collided_with"] = info["collided"].astype(np.int64)
        info.update(self.task.info())
        return info

    def env_info(self, env_id: int) -> dict[str, Any]:
        """Return one environment's row of `info`, with Python's own scalars."""
        info = {key: _row(view, env_id) for key, view in self._info_views.items()}
        info["collided_with"] = int(info["collided"])
        for key, rows in self.task.info().items():
            info[key] = _row(rows, env_id)
        return info

    @cached_property
    def _info_views(self) -> dict[str, NDArray[Any]]:
        """The fields of `states` that go into `info`. They are kept, as making a view costs more than copying it."""
        states = self.states
        return {
            "world": states["world"],
            "episode_index": states["episode"],
            "position": _point_view(states["x"]),
            "yaw": states["yaw"],
            "goal_position": _point_view(states["goal_x"]),
            "geodesic_distance": states["distance"],
            "collided": states["collided"],
        }

    def __getstate__(self) -> dict[str, Any]:
        # A pickled view would come back as a copy.
        return {name: value for name, value in vars(self).items() if name != "_info_views"}

    def _reset_envs(self, env_ids: Ints) -> None:
        try:
            self._sample_episodes(env_ids)
            reset_states(self.states, env_ids)
            self.task.reset(env_ids)
            self._require_routes(env_ids)
            self._drive.reset(env_ids)
            self.engine.reset(env_ids)
            self._terminations.reset(env_ids)
            self._rewards.reset(env_ids)
        except BaseException:
            # Some environments are only partly reset, so kernels must not run on their states.
            self._needs_reset = True
            raise
        self.episodes_started += len(env_ids)

    def _sample_episodes(self, env_ids: Ints) -> None:
        """Choose the next episode of some environments, and write it to their states."""
        cache_indices = self.states["cache_index"]
        rows = []
        for serial, env_id in enumerate(env_ids.tolist(), start=self.episodes_started):
            rng = self.rngs[env_id]
            world, cache_index, episode = self.level_sampler.sample(env_id, rng)
            # Set at once, so that loading the next environment's world cannot evict this one.
            cache_indices[env_id] = cache_index
            rows.append((world, serial, *episode))
            if self._has_noise:
                self.states["streams"][env_id] = new_streams(rng)
        self.states[_EPISODE_FIELDS][env_ids] = rows

    def _require_routes(self, env_ids: Ints) -> None:
        distances = self.states["distance"][env_ids]
        if np.isinf(distances).any():
            state = self.states[env_ids[distances.argmax()]]
            raise InputError(
                f"Episode {state['episode']} of world {state['world']} has no route. Run `simgen verify` on its pack."
            )


def _row(rows: NDArray[Any], env_id: int) -> Any:
    return rows.item(env_id) if rows.ndim == 1 else rows[env_id].copy()


def _point_view(x: NDArray[Any]) -> NDArray[Any]:
    """Return a view (N, 2) of a field of the states and of the field after it, which is its y."""
    return as_strided(x, shape=(len(x), 2), strides=(x.strides[0], x.itemsize))
