"""The options of an environment."""

import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from numpy.typing import ArrayLike

from simgen.core.errors import InputError, require_whole, unknown
from simgen.nav.oracle import SUCCESS_DISTANCE
from simgen.sim.registry import ENGINES, SENSORS, TASKS
from simgen.sim.robot import Noise, Robot, load_robot
from simgen.sim.transition import Transition
from simgen.world.navigation import Body

_CHOICES = {"task": TASKS, "actions": ("discrete", "continuous"), "engine": ENGINES}
_REWARDS = ("progress_reward", "step_penalty", "success_reward", "collision_penalty", "novelty_reward")
_NUMBERS = ("success_distance", *_REWARDS, "cache_mb")
_SWITCHES = ("stop_action", "auto_stop", "sliding", "end_on_collision", "flatten")
_SPARSE = {"progress_reward": 0.0, "step_penalty": 0.0}
_CAMERA = {"resolution": "resolution", "fov": "fov", "camera_height": "height", "camera_pitch": "pitch"}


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
    # These take the place of the robot's own.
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
        names = [field.name for field in fields(cls)]
        for name in given:
            if name not in names:
                raise InputError(unknown("environment option", name, ["pack", *names]))
        values = {**(_SPARSE if given.get("reward") == "sparse" else {}), **given}
        sensors = given.get("sensors", cls.sensors) or ()
        several = isinstance(sensors, Iterable) and not isinstance(sensors, str)
        values["sensors"] = tuple(sorted(set(map(str, sensors if several else [sensors]))))
        if given.get("robot") is not None:
            values["robot"] = load_robot(given["robot"])
        if isinstance(noise := given.get("noise"), Mapping):
            for name in noise:
                if name not in vars(Noise()):
                    raise InputError(unknown("kind of noise", name, vars(Noise())))
            values["noise"] = Noise(**noise)
        return cls(**values)

    def __post_init__(self) -> None:
        for sensor in self.sensors:
            if sensor not in SENSORS:
                raise InputError(unknown("sensor", sensor, SENSORS))
        for name, valid in _CHOICES.items():
            if getattr(self, name) not in tuple(valid):
                raise InputError(unknown(f"value of {name}", getattr(self, name), valid))
        for name in _NUMBERS:
            if not isinstance(value := getattr(self, name), numbers.Real) or not math.isfinite(value):
                raise InputError(f"{name} must be a finite number, not {value!r}.")
        for name in _SWITCHES:
            if getattr(self, name) not in (True, False):
                raise InputError(f"{name} must be True or False, not {getattr(self, name)!r}.")
        for name in ("success_distance", "cache_mb"):
            if getattr(self, name) <= 0:
                raise InputError(f"{name} must be more than 0, not {getattr(self, name)}.")
        for name in ("max_steps", "threads"):
            if getattr(self, name) is not None:
                require_whole(name, getattr(self, name), 1)
        if "route" in self.sensors and self.task != "PointNav":
            raise InputError(f"The sensor route leads to a known point, and {self.task} has none. Use ways or memory.")
        if self.stop_action and self.actions == "continuous":
            raise InputError('stop_action=True needs actions="discrete".')
        if self.auto_stop and (self.stop_action or self.task != "PointNav"):
            raise InputError("auto_stop=True is for a PointNav agent that has no stop_action. Leave it out.")
        if not callable(self.reward) and self.reward not in ("dense", "sparse"):
            raise InputError(f'reward must be "dense", "sparse" or a function of a Transition, not {self.reward!r}.')
        if self.terminate is not None and not callable(self.terminate):
            raise InputError(f"terminate must be a function of a Transition, not {self.terminate!r}.")
        if self.noise is not None and not isinstance(self.noise, Noise):
            raise InputError(f'noise must be a simgen.Noise or a dict such as {{"lidar": 0.01}}, not {self.noise!r}.')

    def robot_for(self, body: Body) -> Robot:
        """The robot that plays in worlds which were checked for `body`."""
        robot = self.robot or Robot(body)
        camera = {field: value for name, field in _CAMERA.items() if (value := getattr(self, name)) is not None}
        lidar = robot.lidar if self.lidar_height is None else replace(robot.lidar, height=self.lidar_height)
        return replace(robot, camera=replace(robot.camera, **camera), lidar=lidar, noise=self.noise or robot.noise)
