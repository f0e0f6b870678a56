"""The `odometry` and `velocity` sensors, and the odometry frame, in which other sensors keep their maps.

The odometry frame has its origin at the episode's start pose, with x straight ahead of it and y to its left. So nothing
about the world's own axes leaks into an observation.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from simgen.core.kernel import Floats32, Ints, kernel
from simgen.nav.motion import STEP, TURN
from simgen.sim.context import SimContext
from simgen.sim.robot import Robot
from simgen.sim.sensors.base import Observations, Sensor
from simgen.sim.state import EnvStates

_MAX_METRES = 10_000.0
_MAX_VELOCITY = 2


class OdometrySensor(Sensor):
    """The robot's pose in the odometry frame."""

    descriptions: ClassVar[Mapping[str, str]] = {
        "odometry": "Metres ahead of and to the left of the start pose, and the cosine and sine of the turn from it."
    }

    @staticmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        high = np.array([_MAX_METRES, _MAX_METRES, 1, 1], np.float32)
        return spaces.Box(-high, high)

    def read(self, env_ids: Ints, out: Observations) -> None:
        _read_poses(self.context.states, out["odometry"], env_ids)


class VelocitySensor(Sensor):
    """The last step's distance and turn as odometry measured them, in the units of a continuous action."""

    descriptions: ClassVar[Mapping[str, str]] = {
        "velocity": "The last step's distance and turn, as shares of the most that a step can make."
    }

    def __init__(self, context: SimContext, names: Sequence[str]) -> None:
        super().__init__(context, names)
        drive = context.robot.drive
        self._full_step = (STEP, TURN)
        if context.options.actions == "continuous":
            self._full_step = (drive.speed * drive.period, drive.turn_speed * drive.period)

    @staticmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        return spaces.Box(-_MAX_VELOCITY, _MAX_VELOCITY, (2,), np.float32)

    def read(self, env_ids: Ints, out: Observations) -> None:
        states = self.context.states
        measured = np.column_stack([states["odom_advance"][env_ids], states["odom_turn"][env_ids]])
        out["velocity"][env_ids] = (measured / self._full_step).clip(-_MAX_VELOCITY, _MAX_VELOCITY)


@kernel
def to_odometry_frame(state: Any, x: float, y: float) -> tuple[float, float]:
    """Return a point of the world's frame in an environment's odometry frame."""
    cos, sin = math.cos(math.radians(state.start_yaw)), math.sin(math.radians(state.start_yaw))
    dx, dy = x - state.start_x, y - state.start_y
    return cos * dx + sin * dy, cos * dy - sin * dx


@kernel
def odometry_pose(state: Any) -> tuple[float, float, float]:
    """Return the robot's x and y in the odometry frame, and its heading there in radians."""
    x, y = to_odometry_frame(state, state.odom_x, state.odom_y)
    return x, y, math.radians(state.odom_yaw - state.start_yaw)


@kernel
def _read_poses(states: EnvStates, out: Floats32, env_ids: Ints) -> None:
    for env_id in env_ids:
        x, y, heading = odometry_pose(states[env_id])
        out[env_id, 0] = min(max(x, -_MAX_METRES), _MAX_METRES)
        out[env_id, 1] = min(max(y, -_MAX_METRES), _MAX_METRES)
        out[env_id, 2] = math.cos(heading)
        out[env_id, 3] = math.sin(heading)
