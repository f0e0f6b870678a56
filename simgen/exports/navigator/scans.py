"""Any laser scan as the beams that a policy was trained with."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

# In radians: how far off a valid beam may be to stand in for one that is not, and how much the scan may fall short.
_BRIDGED, _SHORTFALL = math.radians(3), math.radians(10)
# In metres, beyond the least range.
_CLOSE = 0.15


def resampled(
    ranges: Sequence[float],
    first: float,
    increment: float,
    limits: tuple[float, float],
    mount: Sequence[float],
    angles: Any,
    reach: float,
) -> Any:
    """The range from the robot's centre at each of some `angles`, up to `reach`. None if no beam is valid.

    As in ROS, infinity or a range past the limits is no return, and minus infinity or one under them is too close.
    NaN and 0 are no measurement. `increment` is negative for a scan that runs clockwise.
    """
    metres = np.asarray(ranges, np.float64)
    if metres.ndim != 1 or not len(metres) or not np.isfinite([first, increment]).all():
        raise ValueError("A scan is a flat list of ranges, with a finite first angle and increment in radians.")
    if abs(increment) * (len(metres) - 1) > 1.1 * math.tau:
        raise ValueError("The scan spans more than a full turn. Give its angles in radians.")
    bearings = mount[2] + first + increment * np.arange(len(metres))
    if _neighbours(bearings, angles)[1].min(axis=0).max() > _SHORTFALL + abs(increment):
        raise ValueError("The scan covers less than the policy's lidar. Check its angles, or train for this lidar.")
    metres = np.where(metres == -math.inf, max(limits[0], 1e-3), metres)
    if not (valid := metres > 0).any():
        return None
    metres = np.where(metres < limits[1], np.minimum(metres, 2 * reach), 2 * reach)[valid]
    bearings = bearings[valid]
    if mount[0] or mount[1]:
        points = complex(*mount[:2]) + metres * np.exp(1j * bearings)
        metres, bearings = np.abs(points), np.angle(points)
    pairs, offsets = _neighbours(bearings, angles)
    beams, offsets = np.where(offsets[0] <= offsets[1], *pairs), offsets.min(axis=0)
    # Things close to a lidar that is off the centre spread over a wider angle, seen from the centre.
    bridged = _BRIDGED + abs(increment) * (1 + math.hypot(*mount[:2]) / np.maximum(metres[beams], 0.05))
    # Many lidars give nothing for what is too close. A gap between two close beams is more of the same thing.
    known = (offsets <= bridged) | (metres[pairs] < limits[0] + _CLOSE).all(axis=0)
    return np.where(known, np.minimum(metres[beams], reach), reach).astype(np.float32)


def _neighbours(bearings: Any, angles: Any) -> tuple[Any, Any]:
    """For each angle, the indices of the bearings on either side, and how far off they are."""
    order = np.argsort(bearings % math.tau)
    after = np.searchsorted(bearings[order] % math.tau, angles % math.tau)
    pairs = order[np.stack([after - 1, after % len(order)])]
    return pairs, np.abs((bearings[pairs] - angles + math.pi) % math.tau - math.pi)
