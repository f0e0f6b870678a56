"""A batch of agents, each in its own world. The Gymnasium and SB3 classes are adapters around it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils.seeding import np_random
from numpy.typing import ArrayLike

from simgen.core.errors import InputError, require_whole
from simgen.core.kernel import Ints
from simgen.sim.capacity import environment_bytes, require_memory
from simgen.sim.context import SimContext
from simgen.sim.drive import DifferentialDrive
from simgen.sim.engines.base import Engine
from simgen.sim.episode_key import index_key
from simgen.sim.levels import LevelSampler
from simgen.sim.noise import new_streams
from simgen.sim.odometry import integrate_odometry, stand_at_starts
from simgen.sim.options import EnvOptions
from simgen.sim.policy_spec import PolicySpec
from simgen.sim.registry import ENGINES, SENSORS, TASKS, part
from simgen.sim.rewards import Referee
from simgen.sim.robot import Noise
from simgen.sim.sensors.base import ObservationFormat, Observations, Sensor, ThreadedSensor
from simgen.sim.tasks.base import EpisodeSpec, Task
from simgen.sim.worlds import WorldsLike, checked_body, resolve_worlds

_SETUP = ["world", "serial", *EpisodeSpec._fields]
_NOBODY = np.empty(0, np.int64)


class Simulator:
    """Each slot has its own random generator, so it plays the same episodes in a batch of any size.

    A step goes from the wheels to the engine, odometry, the task, the referee and the sensors.
    """

    def __init__(self, size: int, pack: WorldsLike | None, options: Mapping[str, Any]) -> None:
        require_whole("num_envs", size, 1)
        self.options = chosen = EnvOptions.parse(options)
        worlds = resolve_worlds(pack)
        self.interface = PolicySpec.from_options(chosen, checked_body(worlds))
        require_memory(int(size), environment_bytes(self.interface, chosen))
        self.context = context = SimContext(size, worlds, chosen)
        self.scene_cache, self.states, robot = context.scene_cache, context.states, context.robot
        self.observation_format = ObservationFormat(self.interface.observation_space, chosen.flatten)
        self.task: Task = part(TASKS, chosen.task)(context)
        self.engine: Engine = part(ENGINES, chosen.engine)(context)
        self.level_sampler = LevelSampler(self.task)
        self.all_env_ids: Ints = np.arange(size)
        self.rngs = [np.random.default_rng() for _ in range(size)]
        self.episodes_started, self._ready, self.episode_key = 0, False, "episode"
        self.on_step: Callable[[], None] | None = None
        """Called after each step, while the slots whose episodes it ended still show how."""
        self.idle_envs = np.zeros(size, bool)
        """The slots whose episodes count for nothing, so that a costly policy need not think about them."""
        self._wheels = DifferentialDrive(context)
        self.step_limit_scale = self._wheels.slowness
        self._referee = Referee(context, self.step_limit_scale, self.task.goal_radius)
        self._sensors = make_sensors(context, chosen.sensors)
        self._threaded = next((each for each in self._sensors if isinstance(each, ThreadedSensor)), None)
        self._last_poses = np.zeros((size, 3))
        self._noisy = robot.noise != Noise()
        goal: Any = self.task.goal_space()
        self._goal_form = (size, *goal.shape), goal.dtype

    def seed(self, seeds: Sequence[int | None]) -> None:
        for slot, seed in enumerate(seeds):
            if seed is not None:
                require_whole("seed", seed, 0)
                self.rngs[slot] = np_random(int(seed))[0]

    def reset(self) -> Observations:
        """Start the next episode in every slot."""
        # A wrapper may later reset from within its own step, so the choice stays once it is made.
        if self.episode_key == "episode":
            self.episode_key = index_key()
        self._begin(self.all_env_ids)
        self._ready = True
        return self._observe(self.all_env_ids)

    def step(self, actions: ArrayLike, moving: Ints, resetting: Ints = _NOBODY) -> Observations:
        """Move some slots, and start the next episode in all the others. `actions` has a row for every slot."""
        if not self._ready:
            raise ResetNeeded("Call reset() before step().")
        motions = self._wheels.motions(actions, moving)
        self.engine.move(motions, moving)
        if len(resetting):
            self._begin(resetting)

        def judge() -> None:
            self._wheels.feel(moving)
            integrate_odometry(self.states, self._last_poses, motions, float(self.context.robot.noise.odometry), moving)
            self.task.measure(moving)
            self._referee.judge(moving)

        observations = self._observe(self.all_env_ids, first=judge)
        if len(moving):
            self._referee.consult(actions, observations, moving)
        if self.on_step:
            self.on_step()
        return observations

    def restart(self, env_ids: Ints, observations: Observations) -> list[Any]:
        """Reset finished slots within the same step. Their last observations are replaced, and returned as shown."""
        last = [self.observation_format.row(observations, slot) for slot in env_ids.tolist()]
        self._begin(env_ids)
        self._observe(env_ids, observations)
        return last

    def info(self) -> dict[str, Any]:
        """What every step's `info` holds, as new arrays over the slots."""
        states, position = self.states, np.empty((len(self.states), 2))
        position[:, 0], position[:, 1] = states["x"], states["y"]
        return {
            "world": states["world"].copy(),
            self.episode_key: states["episode"].copy(),
            "episode_index": states["episode"].copy(),
            "position": position,
            "geodesic_distance": states["distance"].copy(),
            "collided": states["collided"].copy(),
            **self.task.info(),
        }

    def _begin(self, env_ids: Ints) -> None:
        rows: list[tuple[Any, ...]] = []
        places, before = self.states["cache_index"], self.episodes_started
        try:
            for slot in env_ids.tolist():
                world, places[slot], errand = self.level_sampler.draw(slot, self.rngs[slot])
                rows.append((world, before + len(rows), *errand))
                if self._noisy:
                    self.states["streams"][slot] = new_streams(self.rngs[slot])
            self.states[_SETUP][env_ids] = rows
            stand_at_starts(self.states, self._last_poses, env_ids)
            self.task.begin(env_ids)
            if np.isinf(distances := self.states["distance"][env_ids]).any():
                world, _, episode = rows[int(distances.argmax())][:3]
                raise InputError(f"Episode {episode} of world {world} has no route. Run `simgen verify` on its pack.")
            self._wheels.begin(env_ids)
            self.engine.begin(env_ids)
            self._referee.begin(env_ids)
        except BaseException:
            # Some slots are between two worlds, where kernels must not find them.
            self._ready = False
            raise
        self.episodes_started += len(rows)

    def _observe(
        self, env_ids: Ints, into: Observations | None = None, first: Callable[[], None] = lambda: None
    ) -> Observations:
        """`first` is the rest of a step, which the cameras need not wait for."""
        out = into or {"goal": np.empty(*self._goal_form)}
        for sensor in () if into else self._sensors:
            out.update(sensor.allocate())

        def rest() -> None:
            first()
            self.task.goals(env_ids, out["goal"])
            for sensor in self._sensors:
                if sensor is not self._threaded:
                    sensor.read(env_ids, out)

        if self._threaded:
            self._threaded.read_during(rest, env_ids, out)
        else:
            rest()
        return out


def make_sensors(context: SimContext, names: Sequence[str]) -> list[Sensor]:
    served: dict[Any, list[str]] = {}
    for name in names:
        served.setdefault(part(SENSORS, name), []).append(name)
    return [kind(context, own) for kind, own in served.items()]
