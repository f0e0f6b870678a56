"""The options of an environment, and the part of them on which a trained policy depends."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

import numpy as np
from gymnasium import spaces

from simgen.errors import InputError, require_whole, unknown
from simgen.nav.oracle import SUCCESS_DISTANCE
from simgen.sim.sensors import SENSOR_SPACES
from simgen.sim.slots import Rules
from simgen.world.body import Body

_CHOICES = {"actions": ("discrete", "continuous"), "engine": ("fast",)}


@dataclass(frozen=True)
class Interface:
    """What a policy meets: the body that it drives, what it senses and what it can do."""

    body: Body
    sensors: tuple[str, ...]
    actions: str
    stop_action: bool
    task: Literal["PointNav"] = "PointNav"

    def __post_init__(self) -> None:
        Options(self.sensors, self.actions, self.stop_action)

    @property
    def action_space(self) -> spaces.Space[Any]:
        if self.actions == "continuous":
            return spaces.Box(-1.0, 1.0, (2,), np.float32)
        return spaces.Discrete(4 if self.stop_action else 3)


@dataclass(frozen=True)
class Options:
    """The keyword arguments that every form of the environment takes. docs/environments.md explains them."""

    sensors: tuple[str, ...] = ("lidar", "memory")
    actions: str = "discrete"
    stop_action: bool = False
    success_distance: float = SUCCESS_DISTANCE
    progress_reward: float = 1.0
    step_penalty: float = 0.01
    success_reward: float = 2.5
    max_steps: int | None = None
    engine: str = "fast"

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        names = [field.name for field in fields(cls)]
        for name in given:
            if name not in names:
                raise InputError(unknown("environment option", name, ["pack", *names]))
        sensors = given.get("sensors", cls.sensors) or ()
        return cls(**{**given, "sensors": tuple(sorted({sensors} if isinstance(sensors, str) else set(sensors)))})

    def __post_init__(self) -> None:
        for sensor in self.sensors:
            if sensor not in SENSOR_SPACES:
                raise InputError(unknown("sensor", sensor, SENSOR_SPACES))
        for name, valid in _CHOICES.items():
            if getattr(self, name) not in valid:
                raise InputError(unknown(f"value of {name}", getattr(self, name), valid))
        for name in ("success_distance", "progress_reward", "step_penalty", "success_reward"):
            if not isinstance(value := getattr(self, name), numbers.Real) or not math.isfinite(value):
                raise InputError(f"{name} must be a finite number, not {value!r}.")
        if self.success_distance <= 0:
            raise InputError(f"success_distance must be more than 0 m, not {self.success_distance}.")
        if self.max_steps is not None:
            require_whole("max_steps", self.max_steps, 1)
        if self.stop_action and self.actions == "continuous":
            raise InputError('stop_action=True needs actions="discrete".')

    @property
    def rules(self) -> Rules:
        rewards = float(self.progress_reward), float(self.step_penalty), float(self.success_reward)
        return Rules(float(self.success_distance), *rewards, int(self.max_steps or 0), bool(self.stop_action))
