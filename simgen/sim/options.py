"""The options of an environment."""

import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from numpy.typing import ArrayLike

from simgen.core.errors import InputError, require_whole, unknown
from simgen.nav.oracle import SUCCESS_DISTANCE
from simgen.sim.registry import ENGINES, SENSORS, TASKS, sensor_class, task_class, with_required_sensors
from simgen.sim.robot import Noise, Robot, load_robot
from simgen.sim.transition import Transition
from simgen.world.navigation import Body

_CHOICES = {"task": TASKS, "actions": ("discrete", "continuous"), "engine": ENGINES}
_SPARSE_DEFAULTS = {"progress_reward": 0.0, "step_penalty": 0.0}
# The options that override a field of the robot's camera.
_CAMERA_FIELDS = {"resolution": "resolution", "fov": "fov", "camera_height": "height", "camera_pitch": "pitch"}


@dataclass(frozen=True)
class EnvOptions:
    """The keyword arguments that every form of the environment takes. docs/environments.md explains them."""

    sensors: tuple[str, ...] = ("lidar", "memory")
    actions: str = "discrete"
    stop_action: bool = False
    task: str = "PointNav"
    engine: str = "fast"

    success_distance: float = SUCCESS_DISTANCE
    auto_stop: bool = False
    max_steps: int | None = None
    sliding: bool = False
    end_on_collision: bool = False
    terminate: Callable[[Transition], ArrayLike] | None = None

    reward: str | Callable[[Transition], ArrayLike] = "dense"
    progress_reward: float = 1.0
    step_penalty: float = 0.01
    success_reward: float = 2.5
    collision_penalty: float = 0.0
    novelty_reward: float = 0.0

    robot: Robot | None = None
    # These override the robot's settings.
    resolution: tuple[int, int] | None = None
    fov: float | None = None
    camera_height: float | None = None
    camera_pitch: float | None = None
    lidar_height: float | None = None
    noise: Noise | None = None

    flatten: bool = False
    threads: int | None = None
    cache_mb: float = 1024

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Return the options from a caller's keywords, which may name a robot, one sensor, or noise as a dict."""
        names = [field.name for field in fields(cls)]
        for name in given:
            if name not in names:
                raise InputError(unknown("environment option", name, ["pack", *names]))
        values = dict(given)
        if given.get("reward") == "sparse":
            values = _SPARSE_DEFAULTS | values
        values["sensors"] = _parse_sensors(given.get("sensors", cls.sensors))
        if given.get("robot") is not None:
            values["robot"] = load_robot(given["robot"])
        if isinstance(given.get("noise"), Mapping):
            values["noise"] = _parse_noise(given["noise"])
        return cls(**values)

    def __post_init__(self) -> None:
        self._validate_each()
        self._validate_combination()

    def robot_for(self, body: Body) -> Robot:
        """Return the robot that plays in worlds which were checked for `body`."""
        robot = self.robot or Robot(body)
        camera = {field: getattr(self, name) for name, field in _CAMERA_FIELDS.items()}
        camera = {field: value for field, value in camera.items() if value is not None}
        lidar = robot.lidar if self.lidar_height is None else replace(robot.lidar, height=self.lidar_height)
        return replace(robot, camera=replace(robot.camera, **camera), lidar=lidar, noise=self.noise or robot.noise)

    def _validate_each(self) -> None:
        for sensor in self.sensors:
            if sensor not in SENSORS:
                raise InputError(unknown("sensor", sensor, SENSORS))
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name in _CHOICES and value not in tuple(_CHOICES[field.name]):
                raise InputError(unknown(f"value of {field.name}", value, _CHOICES[field.name]))
            if field.type is float and not (isinstance(value, numbers.Real) and math.isfinite(value)):
                raise InputError(f"{field.name} must be a finite number, not {value!r}.")
            if field.type is bool and value not in (True, False):
                raise InputError(f"{field.name} must be True or False, not {value!r}.")
        for name in ("success_distance", "cache_mb"):
            if getattr(self, name) <= 0:
                raise InputError(f"{name} must be more than 0, not {getattr(self, name)}.")
        for name in ("max_steps", "threads"):
            if getattr(self, name) is not None:
                require_whole(name, getattr(self, name), 1)
        if not callable(self.reward) and self.reward not in ("dense", "sparse"):
            raise InputError(f'reward must be "dense", "sparse" or a function of a Transition, not {self.reward!r}.')
        if self.terminate is not None and not callable(self.terminate):
            raise InputError(f"terminate must be a function of a Transition, not {self.terminate!r}.")
        if self.noise is not None and not isinstance(self.noise, Noise):
            raise InputError(f'noise must be a simgen.Noise or a dict such as {{"lidar": 0.01}}, not {self.noise!r}.')

    def _validate_combination(self) -> None:
        has_point_goal = task_class(self.task).has_point_goal
        if not has_point_goal:
            for name in with_required_sensors(self.sensors):
                if sensor_class(name).needs_point_goal:
                    raise InputError(
                        f"The sensor {name} leads to a known point, and {self.task} has none. Use ways or memory."
                    )
        if self.stop_action and self.actions == "continuous":
            raise InputError('stop_action=True needs actions="discrete".')
        if self.auto_stop and (self.stop_action or not has_point_goal):
            raise InputError("auto_stop=True is for a PointNav agent that has no stop_action. Leave it out.")


def _parse_sensors(sensors: Any) -> tuple[str, ...]:
    if not sensors:
        return ()
    if isinstance(sensors, str) or not isinstance(sensors, Iterable):
        return (str(sensors),)
    return tuple(sorted(set(map(str, sensors))))


def _parse_noise(amounts: Mapping[str, float]) -> Noise:
    kinds = [field.name for field in fields(Noise)]
    for name in amounts:
        if name not in kinds:
            raise InputError(unknown("kind of noise", name, kinds))
    return Noise(**amounts)
