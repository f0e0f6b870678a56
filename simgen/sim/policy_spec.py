"""The part of an environment on which a trained policy depends."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from gymnasium import spaces

from simgen.core.errors import InputError
from simgen.sim.options import EnvOptions
from simgen.sim.registry import CAMERA_SENSORS, RANGE_SENSORS, SENSORS, TASKS, part
from simgen.sim.robot import Robot
from simgen.world.navigation import Body


@dataclass(frozen=True)
class PolicySpec:
    """What a policy meets: its task, the robot that it drives, what it senses and what it can do.

    The robot's body is `body`. A stored run that names no robot has the default one, with that body.
    """

    body: Body
    sensors: tuple[str, ...]
    actions: str
    stop_action: bool
    task: str = "PointNav"
    robot: Robot = field(default_factory=Robot)

    def __post_init__(self) -> None:
        EnvOptions(self.sensors, self.actions, self.stop_action, self.task)
        object.__setattr__(self, "robot", replace(self.robot, body=self.body))

    @classmethod
    def from_options(cls, options: EnvOptions, body: Body) -> "PolicySpec":
        """That of an environment with `options`, in worlds that were checked for `body`."""
        robot = options.robot_for(body)
        return cls(robot.body, options.sensors, options.actions, options.stop_action, options.task, robot)

    @property
    def action_space(self) -> spaces.Space[Any]:
        if self.actions == "continuous":
            return spaces.Box(-1.0, 1.0, (2,), np.float32)
        return spaces.Discrete(4 if self.stop_action else 3)

    @property
    def observation_space(self) -> spaces.Dict:
        sensed = {name: part(SENSORS, name).space(name, self.robot) for name in self.sensors}
        return spaces.Dict({"goal": part(TASKS, self.task).goal_space(), **sensed})

    @property
    def options(self) -> dict[str, Any]:
        """The options that give an environment this interface."""
        return {name: getattr(self, name) for name in ("task", "sensors", "actions", "stop_action", "robot")}

    def require_compatible(self, given: "PolicySpec") -> None:
        """Refuse an environment that differs in anything that a policy can feel. Noise and mass may differ."""
        for (name, trained), other in zip(self._felt().items(), given._felt().values(), strict=False):
            if trained != other:
                raise InputError(
                    f"This policy was trained with {name}={trained!r}, and the environment has {other!r}. "
                    "Make the environment with **policy.options, or train a policy on this one."
                )

    def _felt(self) -> dict[str, object]:
        felt = {name: getattr(self, name) for name in ("task", "body", "sensors", "actions", "stop_action")}
        if self.actions == "continuous":
            felt["drive"] = self.robot.drive
        if set(RANGE_SENSORS) & set(self.sensors):
            felt["lidar"] = self.robot.lidar
        if set(CAMERA_SENSORS) & set(self.sensors):
            felt["camera"] = self.robot.camera
        return felt
