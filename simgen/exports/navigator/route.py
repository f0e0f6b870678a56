"""The input `route`: points along the way to the goal, on a map that is made as the robot drives."""

import cmath
import math
from typing import Any

import numpy as np

from .memory import Pose
from .sketch import BLOCKED, CELL, FURTHEST, Sketch

_AHEAD = np.array([3, 6, 10, 16, 25, 40])
_MOVED, _TURNED, _WAITED = 0.19, 0.24, 10


class Route:
    """It keeps its plan until the map shows something in the way, or the robot leaves it."""

    def __init__(self, angles: Any, spacing: float, reach: float, radius: float, period: float) -> None:
        self._angles, self._spacing, self._reach, self._sketch = angles, spacing, min(reach, FURTHEST), Sketch(radius)
        self._within, self._patience = max(1.5 * radius / CELL, 1.5), max(40, round(4.0 / period))
        self._path = self._planned = np.empty(0, int)
        self._scanned, self._since, self._heading = 0j, 0j, 0.0
        self._waited, self._scans, self._stuck = _WAITED, 0, 0
        self._snags: list[complex] = []

    def read(self, scan: Any, pose: Pose, goal: tuple[float, float]) -> Any:
        robot, heading, aim = complex(*pose[:2]), pose[2], complex(*goal)
        astray = False
        if len(self._path):
            squares = np.abs(self._sketch.centre_of(self._path[:15]) - robot) ** 2
            at = int(np.argmax(squares < squares.min() + 1e-9))
            self._path, self._planned, astray = self._path[at:], self._planned[at:], squares[at] > 0.35**2
        self._note_snag(robot)
        self._waited += 1
        turned = abs(math.remainder(heading - self._heading, math.tau))
        if self._waited >= _WAITED or turned > _TURNED or abs(robot - self._scanned) > _MOVED:
            self._scanned, self._heading, self._waited = robot, heading, 0
            self._update(scan, aim, astray)
        points, straight = self._sketch.centre_of(self._path), aim - robot
        offsets = straight * np.minimum(1, _AHEAD * CELL / max(abs(straight), 1e-9))
        on_plan = _AHEAD[len(points) > _AHEAD]
        offsets[: len(on_plan)] = points[on_plan] - robot
        length = (len(points) - 1) * CELL + abs(aim - points[-1]) if len(points) else abs(straight)
        return np.append((offsets * cmath.exp(-1j * heading)).view(float), min(length, 100))

    def _note_snag(self, robot: complex) -> None:
        """A robot that gets nowhere has met something that its lidar misses."""
        self._stuck += 1
        if abs(robot - self._since) > _MOVED:
            self._since, self._stuck = robot, 0
        elif self._stuck >= self._patience and math.ceil(self._within) < len(self._path):
            self._snags = [*self._snags[-3:], self._sketch.centre_of(self._path[math.ceil(self._within)])]
            self._stuck = 0

    def _update(self, scan: Any, goal: complex, astray: bool) -> None:
        sketch, robot, angles = self._sketch, self._scanned, self._angles + self._heading
        stale, review = sketch.follow(robot) or astray, self._scans % 4 == 0
        cleared = sketch.rub_out(robot, angles[0], self._spacing, scan) if review else np.empty(0, int)
        hits = (robot + scan * np.exp(1j * angles))[scan < self._reach]
        sketch.mark(np.append(hits, self._snags))
        self._scans, closeness, some = self._scans + 1, sketch.grid.reshape(-1), slice(None if review else 25)
        now, then = closeness[self._path[some]], self._planned[some]
        is_worse = ((now > then + 8) | ((then <= BLOCKED) & (now > BLOCKED))).any()
        if stale or is_worse or not closeness[cleared].all() or (review and not len(self._path)):
            self._path = sketch.search(robot, goal, self._within)
            if not len(self._path):
                # A map that leaves no way is wrong somewhere, so it is begun again.
                sketch.grid[:], self._snags = 0, []
                sketch.mark(hits)
                self._path = sketch.search(robot, goal, self._within)
            self._planned = closeness[self._path].astype(int)
