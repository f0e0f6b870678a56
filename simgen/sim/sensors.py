"""The observation: its spaces, and the sensors that fill it."""

import math
from collections.abc import Sequence

import numpy as np
from gymnasium import spaces

from simgen.kernel import Floats32, Ints, kernel
from simgen.nav.chart import Chart
from simgen.sim import lidar, memory
from simgen.sim.slots import Slots

Observations = dict[str, Floats32]

MAX_GOAL_DISTANCE = 10_000.0

SENSOR_SPACES = {"lidar": (lidar.RANGE, lidar.BEAMS), "memory": (1.0, memory.SIZE)}
"""The largest value and the number of values of each sensor."""


def observation_space(sensors: Sequence[str]) -> spaces.Dict:
    low, high = np.array([[0, -1, -1], [MAX_GOAL_DISTANCE, 1, 1]], dtype=np.float32)
    boxes: dict[str, spaces.Space[Floats32]] = {"goal": spaces.Box(low, high)}
    for name in sensors:
        most, size = SENSOR_SPACES[name]
        boxes[name] = spaces.Box(0.0, most, (size,), np.float32)
    return spaces.Dict(boxes)


class Sensors:
    """The sensors of a batch of agents."""

    def __init__(self, names: Sequence[str], slots: int) -> None:
        self._names, self._slots = names, slots
        self._shapes = {"goal": (slots, 3), **{name: (slots, SENSOR_SPACES[name][1]) for name in names}}
        self._directions = lidar.beam_directions(lidar.BEAMS)
        self._memory = memory.blank_memory(slots if "memory" in names else 0)

    def blank(self) -> Observations:
        """New arrays to fill. Those handed out earlier are never written again."""
        return {name: np.empty(shape, np.float32) for name, shape in self._shapes.items()}

    def read(self, charts: Sequence[Chart], slots: Slots, which: Ints, out: Observations) -> None:
        """Fill the rows of some slots. Call it once for each step, since the memory counts the calls."""
        _point_goal(slots, out["goal"], which)
        if self._names:
            ranges = out["lidar"] if "lidar" in out else np.empty((self._slots, lidar.BEAMS), np.float32)
            lidar.scan(charts, slots, self._directions, lidar.RANGE, ranges, which)
            if "memory" in out:
                memory.remember(slots, *self._memory, self._directions, lidar.RANGE, ranges, out["memory"], which)


@kernel
def _point_goal(slots: Slots, out: Floats32, which: Ints) -> None:
    for index in which:
        slot = slots[index]
        dx, dy = slot.goal_x - slot.x, slot.goal_y - slot.y
        bearing = math.atan2(dy, dx) - math.radians(slot.yaw)
        out[index, 0] = min(math.sqrt(dx * dx + dy * dy), MAX_GOAL_DISTANCE)
        out[index, 1], out[index, 2] = math.cos(bearing), math.sin(bearing)
