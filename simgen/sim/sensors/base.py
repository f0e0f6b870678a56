"""The base class of sensors, the suite that reads them, and the format in which the caller gets their observations."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from simgen.core.kernel import Ints
from simgen.sim.context import SimContext
from simgen.sim.registry import sensor_class, with_required_sensors
from simgen.sim.robot import Robot
from simgen.sim.tasks.base import Task

Observations = dict[str, NDArray[Any]]
"""An array for each key of the observation, with a row for each environment."""


class Sensor(ABC):
    """A sensor for a batch of environments, which fills the observation's keys `names`.

    A subclass implements `space` and `read`, and sets the class attributes that apply to it. If it needs per-world
    data, it calls `context.scene_cache.add_buffer` in `__init__`. The PPO network scales only the built-in sensors, so
    a new one's readings should lie in about -1..1. To train with it, list it in a learner's `sensors`.

    Attributes:
        descriptions: What each of its keys holds, for an exported policy.
        requires: The sensors whose readings it takes from `out`. They are read first, whether observed or not.
        robot_part: The attribute of `Robot` on which its readings depend, such as "lidar". A policy that was trained
            with the sensor refuses a robot in which that part differs.
        needs_point_goal: Whether it works only in a task whose goal is a known point.
        spaces: The space of each key that this instance fills.
    """

    descriptions: ClassVar[Mapping[str, str]] = {}
    requires: ClassVar[tuple[str, ...]] = ()
    robot_part: ClassVar[str | None] = None
    needs_point_goal: ClassVar[bool] = False

    def __init__(self, context: SimContext, names: Sequence[str]) -> None:
        self.context = context
        self.spaces = {name: self.space(name, context.robot) for name in names}

    @staticmethod
    @abstractmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        """Return the space of one environment's reading, with finite bounds."""

    @staticmethod
    def state_bytes(name: str, robot: Robot) -> int:
        """Return the memory that it keeps for each environment, beside its readings."""
        return 0

    def allocate(self) -> Observations:
        """Return arrays for `read` to fill. An array that a caller may still hold is never reused."""
        num_envs = self.context.num_envs
        return {name: np.empty((num_envs, *box.shape), box.dtype) for name, box in self.spaces.items()}

    @abstractmethod
    def read(self, env_ids: Ints, out: Observations) -> None:
        """Fill the rows `env_ids` of its keys in `out`.

        It is called once after each reset and each step of an environment. After a reset, the state's `steps` is 0.
        """


class ThreadedSensor(Sensor):
    """A sensor that needs only the poses of robots and objects, so that it can work while a step is being scored."""

    def read(self, env_ids: Ints, out: Observations) -> None:
        self.read_during(lambda: None, env_ids, out)

    @abstractmethod
    def read_during(self, meanwhile: Callable[[], None], env_ids: Ints, out: Observations) -> None:
        """Read, and call `meanwhile` once in this thread. `meanwhile` must not change the sensor's inputs."""


def make_sensors(context: SimContext, names: Sequence[str]) -> list[Sensor]:
    """Return the sensors for `names` and their dependencies, in dependency order."""
    names_by_class: dict[type[Sensor], list[str]] = {}
    for name in with_required_sensors(names):
        names_by_class.setdefault(sensor_class(name), []).append(name)
    return [cls(context, served) for cls, served in names_by_class.items()]


class SensorSuite:
    """The sources of a batch's observations: the task, which gives `goal`, and the sensors `names`."""

    def __init__(self, context: SimContext, task: Task, names: Sequence[str]) -> None:
        self._task = task
        goal_space: Any = task.goal_space()
        self._goal_shape = (context.num_envs, *goal_space.shape)
        self._goal_dtype = goal_space.dtype
        self._sensors = make_sensors(context, names)

        # A reading that is required and not observed goes to an array that the caller never sees.
        self._unobserved: Observations = {}
        for sensor in self._sensors:
            if not set(sensor.spaces) <= set(names):
                self._unobserved |= {name: rows for name, rows in sensor.allocate().items() if name not in names}

        # One sensor may work in other threads, unless another has to wait for its readings.
        required = {name for sensor in self._sensors for name in sensor.requires}
        candidates = (each for each in self._sensors if isinstance(each, ThreadedSensor))
        self._threaded = next((each for each in candidates if required.isdisjoint(each.spaces)), None)
        self._sequential = [sensor for sensor in self._sensors if sensor is not self._threaded]

    def observe(
        self, env_ids: Ints, out: Observations | None = None, before_reading: Callable[[], None] | None = None
    ) -> Observations:
        """Fill some rows of `out`, or of new arrays, and return those observations.

        `before_reading` is called first, but a `ThreadedSensor` does not wait for it.
        """
        observations = self._allocate() if out is None else out
        readings = observations | self._unobserved if self._unobserved else observations

        def read_in_this_thread() -> None:
            if before_reading is not None:
                before_reading()
            self._task.observe_goal(env_ids, readings["goal"])
            for sensor in self._sequential:
                sensor.read(env_ids, readings)

        if self._threaded is None:
            read_in_this_thread()
        else:
            self._threaded.read_during(read_in_this_thread, env_ids, readings)
        return observations

    def _allocate(self) -> Observations:
        observations = {"goal": np.empty(self._goal_shape, self._goal_dtype)}
        for sensor in self._sensors:
            observations.update(sensor.allocate())
        for name in self._unobserved:
            del observations[name]
        return observations


class ObservationFormat:
    """The form in which the caller gets observations: a dict, or with `flatten=True` one vector.

    The flat layout is Gymnasium's own, so `gymnasium.spaces.unflatten` undoes it, but it is always in float32.
    """

    def __init__(self, dict_space: spaces.Dict, flatten: bool) -> None:
        self._dict_space = dict_space
        self._flatten = flatten
        self.space: spaces.Space[Any] = dict_space
        if flatten:
            flat: Any = spaces.flatten_space(dict_space)
            self.space = spaces.Box(flat.low.astype(np.float32), flat.high.astype(np.float32))

    def batch(self, observations: Observations) -> Any:
        """Return the observations of all environments."""
        if not self._flatten:
            return observations
        columns = []
        for name, space in self._dict_space.items():
            rows = observations[name]
            if isinstance(space, spaces.Discrete):
                columns.append(np.arange(space.n) == rows[:, None])
            else:
                columns.append(rows.reshape(len(rows), -1))
        return np.concatenate(columns, axis=1, dtype=np.float32, casting="unsafe")

    def row(self, observations: Observations, env_id: int) -> Any:
        """Return one environment's observation, which shares no memory with the batch."""
        if self._flatten:
            return self.batch({name: rows[env_id : env_id + 1] for name, rows in observations.items()})[0]
        return {name: rows[env_id].copy() for name, rows in observations.items()}
