"""The inputs `memory` and `ways`, as the simulator makes them, on grids that wrap around."""

import math
from typing import Any

import numpy as np

Pose = tuple[float, float, float]

_GRID, _BITS = 64, 20
_HALF = (1 << _BITS - 1) + 16


def _fixed(cells: Any) -> Any:
    return np.trunc(np.multiply(cells, 1 << _BITS)).astype(np.int64)


class _Grid:
    """Counts in cells of some `side`, addressed by fixed-point offsets from the robot."""

    def __init__(self, side: float) -> None:
        self.side, self.counts = side, np.zeros((_GRID, _GRID), np.int64)
        self._here, self._last = (0, 0), (0, 0)

    def move(self, x: float, y: float) -> None:
        """On entering a new cell, the line of cells that is now furthest away is wiped."""
        self._here = _fixed(x / self.side) + _HALF, _fixed(y / self.side) + _HALF
        row, column = self.at(0, 0)
        if row != self._last[0]:
            self.counts[(row + _GRID // 2) % _GRID] = 0
        if column != self._last[1]:
            self.counts[:, (column + _GRID // 2) % _GRID] = 0
        self._last = row, column

    def at(self, du: Any, dv: Any) -> tuple[Any, Any]:
        return (self._here[0] + du >> _BITS) % _GRID, (self._here[1] + dv >> _BITS) % _GRID


class Memory:
    """Near visits, far visits and lidar hits, each 7 x 7, from back to front and from right to left."""

    def __init__(self, angles: Any, reach: float) -> None:
        self._angles, self._furthest = angles, min(reach, 15.0)
        self._grids = _Grid(0.5), _Grid(1.5), _Grid(0.5)

    def read(self, scan: Any, pose: Pose, goal: object) -> Any:
        x, y, heading = pose
        ahead, left = np.mgrid[-3:4, -3:4]
        cos, sin, layers = _fixed(math.cos(heading)), _fixed(math.sin(heading)), []
        for grid, full in zip(self._grids, (8, 32, 1), strict=True):
            grid.move(x, y)
            if grid is self._grids[-1]:
                hits = (scan * np.exp(1j * (self._angles + heading)) / grid.side)[scan < self._furthest]
                grid.counts[grid.at(_fixed(hits.real), _fixed(hits.imag))] = 1
            else:
                grid.counts[grid.at(0, 0)] = min(grid.counts[grid.at(0, 0)] + 1, full)
            layers.append(grid.counts[grid.at(cos * ahead - sin * left, sin * ahead + cos * left)] / full)
        return np.ravel(layers)


class Ways:
    """For 24 headings: how far the body could drive, and how worn the ground along that run is."""

    def __init__(self, angles: Any, radius: float) -> None:
        self._headings = np.arange(24) * math.tau / 24
        self._turns = np.exp(1j * (angles[:, None] - self._headings))
        self._longest = 6.0 * (self._turns.real.max(axis=0) > 0.99)
        self._radius, self._grid = radius, _Grid(0.5)

    def read(self, scan: Any, pose: Pose, goal: object) -> Any:
        hits, grid = scan[:, None] * self._turns, self._grid
        room = self._radius**2 - hits.imag**2
        touches = np.where((hits.real > 0) & (room > 0), (hits.real - np.sqrt(room.clip(0))).clip(0), np.inf)
        runs = np.minimum(self._longest, touches.min(axis=0))
        grid.move(*pose[:2])
        strides, points = np.exp(1j * (pose[2] + self._headings))[:, None], np.arange(1, 13)
        rows, columns = grid.at(points * _fixed(strides.real), points * _fixed(strides.imag))
        counts, free = grid.counts[rows, columns], points <= runs[:, None] / grid.side
        worn, near = counts / (counts + 30), free & (points <= 3)
        np.add.at(grid.counts, (rows[near], columns[near]), 1)
        fresh, least = (free & (counts == 0)).sum(axis=1), np.where(free, worn, 1).min(axis=1)
        return np.concatenate([runs / 6, ((1 - worn) * near).sum(axis=1) / 3, fresh / 12, 1 - least])
