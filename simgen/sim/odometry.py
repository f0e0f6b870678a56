"""Where the robot believes it is, and the `odometry` and `velocity` sensors that tell of it."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.nav.motion import STEP, TURN
from simgen.sim.noise import ODOMETRY, disturbed
from simgen.sim.robot import Robot
from simgen.sim.sensors.base import Observations, Sensor
from simgen.sim.state import EnvStates

_FURTHEST = 10_000.0


class MotionSensors(Sensor):
    descriptions: ClassVar[Mapping[str, str]] = {
        "velocity": "The last step's distance and turn, as shares of the most that a step can make.",
        "odometry": "Metres ahead of and to the left of the start pose, and the cosine and sine of the turn from it.",
    }

    @staticmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        most = np.array([_FURTHEST, _FURTHEST, 1, 1] if name == "odometry" else [2, 2], np.float32)
        return spaces.Box(-most, most)

    def read(self, env_ids: Ints, out: Observations) -> None:
        states, drive = self.context.states, self.context.robot.drive
        if "odometry" in self.spaces:
            _poses(states, out["odometry"], env_ids)
        if "velocity" in self.spaces:
            continuous = self.context.options.actions == "continuous"
            full = (drive.speed * drive.period, drive.turn_speed * drive.period) if continuous else (STEP, TURN)
            measured = np.column_stack([states["advanced"][env_ids], states["turned"][env_ids]])
            out["velocity"][env_ids] = (measured / full).clip(-2, 2)


@kernel
def stand_at_starts(states: EnvStates, last: Floats, env_ids: Ints) -> None:
    """`last` has a row for each slot, with its true pose after the latest step."""
    for index in env_ids:
        slot = states[index]
        slot.x = slot.believed_x = slot.anchor_x = last[index, 0] = slot.start_x
        slot.y = slot.believed_y = slot.anchor_y = last[index, 1] = slot.start_y
        slot.yaw = slot.believed_yaw = last[index, 2] = slot.start_yaw
        slot.advanced = slot.turned = slot.speed = slot.turn_speed = 0.0


@kernel
def integrate_odometry(states: EnvStates, last: Floats, motions: Floats, noise: float, env_ids: Ints) -> None:
    """Add the motion that each robot has truly made, as its odometry measures it, to the pose that it believes in."""
    for index in env_ids:
        slot = states[index]
        dx, dy, yaw = slot.x - last[index, 0], slot.y - last[index, 1], last[index, 2]
        last[index, 0], last[index, 1], last[index, 2] = slot.x, slot.y, slot.yaw
        # Whole revolutions do not show in the yaw, so the turn is the one nearest to what was asked for.
        turn = motions[index, 1] + (slot.yaw - yaw - motions[index, 1] + 180) % 360 - 180
        slot.advanced, slot.turned = math.copysign(slot.covered, motions[index, 0]), turn
        if noise == 0:
            slot.believed_x, slot.believed_y, slot.believed_yaw = slot.x, slot.y, slot.yaw
            continue
        advanced, slot.turned = disturbed(slot, ODOMETRY, slot.advanced, turn, noise)
        scale, slot.advanced = advanced / slot.advanced if slot.advanced else 0.0, advanced
        error = math.radians(slot.believed_yaw - yaw + (slot.turned - turn) / 2)
        slot.believed_x += scale * (dx * math.cos(error) - dy * math.sin(error))
        slot.believed_y += scale * (dx * math.sin(error) + dy * math.cos(error))
        slot.believed_yaw = (slot.believed_yaw + slot.turned) % 360


@kernel
def believed_pose(slot: Any) -> tuple[float, float, float]:
    """Metres ahead of and to the left of the start pose, and radians of turn from it."""
    cos, sin = math.cos(math.radians(slot.start_yaw)), math.sin(math.radians(slot.start_yaw))
    dx, dy = slot.believed_x - slot.start_x, slot.believed_y - slot.start_y
    return cos * dx + sin * dy, cos * dy - sin * dx, math.radians(slot.believed_yaw - slot.start_yaw)


@kernel
def _poses(states: EnvStates, out: Floats32, env_ids: Ints) -> None:
    for index in env_ids:
        x, y, heading = believed_pose(states[index])
        out[index, 0], out[index, 1] = min(max(x, -_FURTHEST), _FURTHEST), min(max(y, -_FURTHEST), _FURTHEST)
        out[index, 2], out[index, 3] = math.cos(heading), math.sin(heading)
