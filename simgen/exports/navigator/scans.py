"""A laser scan, read as REP 117 and sensor_msgs/LaserScan define it, and the safety checks that rest on it."""

import cmath
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

# In radians: the greatest angle to a valid beam that replaces an invalid one, and the coverage that a scan may lack.
_MAX_BEAM_GAP = math.radians(3)
_MAX_SHORTFALL = math.radians(10)
# In metres. No lidar measures less than this, whatever `range_min` says.
_MIN_RANGE = 0.02
# In metres. A beam that reads less than `range_min` plus this is close.
_CLOSE_MARGIN = 0.15
# The fractions of beams that must be valid, and valid and not 0. Where 0 is no return, a covered lidar reads like an
# empty hall, so zeros alone are not enough.
_MIN_VALID, _MIN_NONZERO = 0.5, 0.2

# Around the direction of travel, the lidar must see all of the inner sector and most of the outer one, so that
# beams which are masked for a post on the robot do not hold it still.
_INNER_SECTOR = math.radians(30)
_OUTER_SECTOR = np.radians(np.arange(-60, 61))
_MIN_OUTER_SEEN = 0.75
# Nothing may be too close to measure within this angle. Beyond this angle, the body only passes by it.
_TOO_CLOSE_SECTOR = math.radians(80)


class Scan:
    """One scan, with its beams sorted into valid ones, those that are too close, and those to discard.

    `+inf`, or a range past `range_max`, is valid: there is no return. `-inf` is something too close to measure.
    NaN and a range under `range_min` are discarded. `increment` is negative for a scan that runs clockwise.
    `mount` is the lidar's (x, y, yaw) on the robot. Bearings are radians to the left of the robot's heading.
    """

    def __init__(
        self,
        ranges: Sequence[float],
        angle_min: float,
        increment: float,
        *,
        range_min: float = 0.0,
        range_max: float = math.inf,
        mount: Sequence[float] = (0.0, 0.0, 0.0),
        zero_is_no_return: bool = False,
    ) -> None:
        metres = np.asarray(ranges, np.float64)
        if metres.ndim != 1 or not len(metres) or not np.isfinite([angle_min, increment]).all():
            raise ValueError("A scan is a flat list of ranges, with a finite first angle and increment in radians.")
        if abs(increment) * (len(metres) - 1) > 1.1 * math.tau:
            raise ValueError("The scan spans more than a full turn. Give its angles in radians.")
        if not 0 <= range_min < range_max:
            raise ValueError(f"range_min must be 0 or more, and under range_max, not {range_min} and {range_max}.")
        self._spacing = abs(increment)
        self._origin = complex(mount[0], mount[1])
        self._range_min = max(range_min, _MIN_RANGE)
        self._bearings = mount[2] + angle_min + increment * np.arange(len(metres))
        self._valid = metres >= self._range_min
        self._too_close = metres == -math.inf
        self._zeros = (metres == 0) & zero_is_no_return
        self._metres = np.where(metres < range_max, metres, math.inf)
        self._metres[self._too_close] = self._range_min
        self._located = self._valid | self._too_close

    @property
    def is_usable(self) -> bool:
        """Whether enough of its beams are valid to drive by. The other methods assume that it is true."""
        return bool((self._valid | self._zeros).mean() > _MIN_VALID and self._valid.mean() >= _MIN_NONZERO)

    @property
    def hits(self) -> Any:
        """Where beams met something, as complex numbers: metres ahead of and to the left of the robot's centre."""
        hit = self._located & np.isfinite(self._metres)
        return self._origin + self._metres[hit] * np.exp(1j * self._bearings[hit])

    @property
    def too_close_bearings(self) -> Any:
        return self._bearings[self._too_close]

    def require_coverage(self, bearings: Any) -> None:
        """Refuse a scan unless it has a beam near each of the `bearings`."""
        if _neighbours(self._bearings, bearings)[1].min(axis=0).max() > _MAX_SHORTFALL + self._spacing:
            raise ValueError("The scan covers less than the policy's lidar. Check its angles, or train for this lidar.")

    def sees(self, bearings: Any) -> Any:
        """For each of the `bearings`, whether a valid beam is at it or near it."""
        offsets = _neighbours(self._bearings[self._valid | self._zeros], bearings)[1].min(axis=0)
        # A lidar that gives 0 for no return gives it for what is too close as well.
        pairs, gaps = _neighbours(self._bearings[self._located], bearings)
        in_blind_zone = (gaps.min(axis=0) > _MAX_BEAM_GAP + self._spacing) & self._both_close(
            self._metres[self._located][pairs]
        )
        return (offsets <= _MAX_BEAM_GAP + self._spacing) & ~in_blind_zone

    def resample(self, bearings: Any, max_range: float) -> Any:
        """The range from the robot's centre at each bearing, capped at `max_range`, which also stands for unknown."""
        metres = np.minimum(self._metres[self._located], 2 * max_range)
        known_bearings = self._bearings[self._located]
        if self._origin:
            points = self._origin + metres * np.exp(1j * known_bearings)
            metres = np.abs(points)
            known_bearings = np.angle(points)
        pairs, offsets = _neighbours(known_bearings, bearings)
        nearest = metres[np.where(offsets[0] <= offsets[1], *pairs)]
        # Things close to a lidar that is off the centre spread over a wider angle, seen from the centre.
        max_gap = _MAX_BEAM_GAP + self._spacing * (1 + abs(self._origin) / np.maximum(nearest, 0.05))
        # Many lidars give nothing for what is too close. A gap between two close beams is more of the same thing.
        known = (offsets.min(axis=0) <= max_gap) | self._both_close(metres[pairs])
        return np.where(known, np.minimum(nearest, max_range), max_range).astype(np.float32)

    def _both_close(self, pairs_of_metres: Any) -> Any:
        return (pairs_of_metres < self._range_min + _CLOSE_MARGIN).all(axis=0)


def may_drive(scan: Scan, forwards: bool, arc: float) -> bool:
    """Whether the scan has valid coverage in the direction of travel. The policy's own lidar spans `arc` radians."""
    direction = 0.0 if forwards else math.pi
    if (_angle_between(scan.too_close_bearings, direction) < _TOO_CLOSE_SECTOR).any():
        return False
    bearings = direction + _OUTER_SECTOR
    policy_sees = _angle_between(bearings, 0.0) <= arc / 2 + 1e-9
    seen = scan.sees(bearings)
    # A policy whose lidar is narrower than the sector was still trained to drive forwards.
    seen = (seen | ~policy_sees) if forwards else (seen & policy_sees)
    return bool(seen[np.abs(_OUTER_SECTOR) <= _INNER_SECTOR].all() and seen.mean() >= _MIN_OUTER_SEEN)


def is_clear_to(scan: Scan, point: complex, radius: float) -> bool:
    """Whether the scan shows no wall, and no gap too narrow for the body, on the way to a point in its frame."""
    distance, bearing = cmath.polar(point)
    if distance > radius and not scan.sees(np.array([bearing]))[0]:
        return False
    if scan.resample(np.array([bearing]), distance + 1)[0] < distance:
        return False
    hits = scan.hits * cmath.exp(-1j * bearing)
    sideways = hits.imag[(hits.real > 0) & (hits.real < distance)]
    room_left = sideways[sideways >= 0].min(initial=math.inf)
    room_right = (-sideways[sideways < 0]).min(initial=math.inf)
    return bool(room_left + room_right >= 2 * radius)


def _angle_between(first: Any, second: Any) -> Any:
    """The angle between bearings, in radians from 0 to pi."""
    return np.abs((first - second + math.pi) % math.tau - math.pi)


def _neighbours(bearings: Any, angles: Any) -> tuple[Any, Any]:
    """For each angle, the indices of the bearings on either side, and how far off they are."""
    order = np.argsort(bearings % math.tau)
    after = np.searchsorted(bearings[order] % math.tau, angles % math.tau)
    pairs = order[np.stack([after - 1, after % len(order)])]
    return pairs, _angle_between(bearings[pairs], angles)
