"""The part of an environment on which a trained policy depends."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from simgen.core.errors import InputError
from simgen.sim.options import EnvOptions
from simgen.sim.registry import robot_parts_used, sensor_class, task_class
from simgen.sim.robot import Robot
from simgen.world.navigation import Body


@dataclass(frozen=True)
class PolicySpec:
    """A policy's task, the robot that it drives, what it senses and what it can do. A run stores these fields.

    The robot's body is `body`. A stored run that names no robot has the default one, with that body.
    """

    body: Body
    sensors: tuple[str, ...]
    actions: str
    stop_action: bool
    task: str = "PointNav"
    robot: Robot = field(default_factory=Robot)

    def __post_init__(self) -> None:
        # Making the options validates the fields, which may come from a file.
        EnvOptions(sensors=self.sensors, actions=self.actions, stop_action=self.stop_action, task=self.task)
        object.__setattr__(self, "robot", replace(self.robot, body=self.body))

    @classmethod
    def from_options(cls, options: EnvOptions, body: Body) -> Self:
        """Return the spec of an environment with `options`, in worlds that were checked for `body`."""
        robot = options.robot_for(body)
        return cls(robot.body, options.sensors, options.actions, options.stop_action, options.task, robot)

    @property
    def action_space(self) -> spaces.Space[Any]:
        if self.actions == "continuous":
            return spaces.Box(-1.0, 1.0, (2,), np.float32)
        return spaces.Discrete(4 if self.stop_action else 3)

    @property
    def observation_space(self) -> spaces.Dict:
        sensed = {name: sensor_class(name).space(name, self.robot) for name in self.sensors}
        return spaces.Dict({"goal": task_class(self.task).goal_space(), **sensed})

    @property
    def options(self) -> dict[str, Any]:
        """The options that give an environment this spec."""
        return {name: getattr(self, name) for name in ("task", "sensors", "actions", "stop_action", "robot")}

    def require_compatible(self, given: "PolicySpec") -> None:
        """Refuse an environment that differs in anything that the policy depends on. Noise and mass may differ."""
        env_settings = given._dependencies()
        for name, trained in self._dependencies().items():
            if trained != env_settings[name]:
                raise InputError(
                    f"This policy was trained with {name}={trained!r}, and the environment has {env_settings[name]!r}. "
                    "Make the environment with **policy.options, or train a policy on this one."
                )

    def _dependencies(self) -> dict[str, object]:
        """Return the settings that the policy depends on.

        They include the drive for continuous actions, and the robot parts that the sensors use.
        """
        settings = {name: getattr(self, name) for name in ("task", "body", "sensors", "actions", "stop_action")}
        if self.actions == "continuous":
            settings["drive"] = self.robot.drive
        for part in sorted(robot_parts_used(self.sensors)):
            settings[part] = getattr(self.robot, part)
        return settings
