"""The `lidar` sensor: the range along each beam to the nearest obstacle within the body's height."""

import math
from collections.abc import Sequence

import numpy as np

from simgen.kernel import Floats, Floats32, Ints, kernel
from simgen.nav.chart import Chart
from simgen.sim.slots import Slots

BEAMS = 64
RANGE = 10.0

# In radians: more than the error of `_rough_angle`.
_ANGLE_SLACK = 0.006


def beam_directions(beams: int) -> Floats:
    """Unit vectors (beams, 2) in the agent's frame, counter-clockwise from straight ahead."""
    angles = np.arange(beams) * (2 * math.pi / beams)
    return np.column_stack([np.cos(angles), np.sin(angles)])


@kernel
def scan(
    charts: Sequence[Chart], slots: Slots, directions: Floats, reach: float, ranges: Floats32, which: Ints
) -> None:
    """Fill `ranges` (slots, beams). Each edge that faces the agent is projected onto the beams that it spans."""
    beams = len(directions)
    per_radian = beams / (2 * math.pi)
    for index in which:
        slot = slots[index]
        segments = charts[slot.chart].solid.segments
        cos, sin = math.cos(math.radians(slot.yaw)), math.sin(math.radians(slot.yaw))
        for beam in range(beams):
            ranges[index, beam] = reach
        for edge in range(len(segments)):
            px, py = segments[edge, 0] - slot.x, segments[edge, 1] - slot.y
            qx, qy = segments[edge, 2] - slot.x, segments[edge, 3] - slot.y
            facing = px * qy - py * qx
            if facing <= 0 or max(min(px, qx), -max(px, qx), min(py, qy), -max(py, qy)) > reach:
                continue
            ax, ay, bx, by = cos * px + sin * py, cos * py - sin * px, cos * qx + sin * qy, cos * qy - sin * qx
            start, end = _rough_angle(ax, ay), _rough_angle(bx, by)
            if end < start - 2 * _ANGLE_SLACK:
                end += 2 * math.pi
            first = math.ceil((start - _ANGLE_SLACK) * per_radian)
            for count in range(first, math.floor((end + _ANGLE_SLACK) * per_radian) + 1):
                beam = count + beams if count < 0 else count - beams if count >= beams else count
                side_a = ax * directions[beam, 1] - ay * directions[beam, 0]
                side_b = by * directions[beam, 0] - bx * directions[beam, 1]
                if side_a >= 0 and side_b >= 0:
                    ranges[index, beam] = min(ranges[index, beam], facing / (side_a + side_b))


@kernel
def _rough_angle(x: float, y: float) -> float:
    """atan2(y, x) to within 0.004 radians, at a fraction of its cost."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y))
    angle = ratio * (math.pi / 4 + 0.273 * (1 - ratio))
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)
