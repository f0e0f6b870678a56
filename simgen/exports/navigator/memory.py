"""The inputs `memory` and `ways`, as the simulator makes them, on grids that wrap around."""

import math
from typing import Any

import numpy as np

Pose = tuple[float, float, float]

_GRID_SIDE = 64
# Offsets are fixed-point numbers of cells, so that they round exactly as the simulator's do.
_FRACTION_BITS = 20
_HALF_CELL = (1 << (_FRACTION_BITS - 1)) + 16

_MAX_HIT_DISTANCE = 15.0
_HEADINGS = 24
_MAX_RUN = 6.0
_POINTS_PER_RUN = 12
_NEAR_POINTS = 3


def _fixed_point(cells: Any) -> Any:
    return np.trunc(np.multiply(cells, 1 << _FRACTION_BITS)).astype(np.int64)


class _CountGrid:
    """A grid of counts with cells `cell_size` metres wide, addressed by fixed-point offsets from the robot."""

    def __init__(self, cell_size: float) -> None:
        self.cell_size = cell_size
        self.counts = np.zeros((_GRID_SIDE, _GRID_SIDE), np.int64)
        self._position = (0, 0)
        self._last_cell = (0, 0)

    def move_to(self, x: float, y: float) -> None:
        """Follow the robot. On entering a new cell, the line of cells that is now furthest away is cleared."""
        self._position = _fixed_point(x / self.cell_size) + _HALF_CELL, _fixed_point(y / self.cell_size) + _HALF_CELL
        row, column = self.index(0, 0)
        if row != self._last_cell[0]:
            self.counts[(row + _GRID_SIDE // 2) % _GRID_SIDE] = 0
        if column != self._last_cell[1]:
            self.counts[:, (column + _GRID_SIDE // 2) % _GRID_SIDE] = 0
        self._last_cell = row, column

    def index(self, dx: Any, dy: Any) -> tuple[Any, Any]:
        """The row and column at some fixed-point offsets from the robot."""
        x, y = self._position
        return ((x + dx) >> _FRACTION_BITS) % _GRID_SIDE, ((y + dy) >> _FRACTION_BITS) % _GRID_SIDE


class MemoryInput:
    """The input `memory`: near visits, far visits and lidar hits, each 7 x 7, back to front and right to left."""

    def __init__(self, angles: Any, max_range: float) -> None:
        self._angles = angles
        self._max_hit_distance = min(max_range, _MAX_HIT_DISTANCE)
        # Each grid of visits, and the count at which a cell is full.
        self._visits = ((_CountGrid(0.5), 8), (_CountGrid(1.5), 32))
        self._hits = _CountGrid(0.5)

    def read(self, scan: Any, pose: Pose, goal: object) -> Any:
        x, y, heading = pose
        ahead, left = np.mgrid[-3:4, -3:4]
        cos, sin = _fixed_point(math.cos(heading)), _fixed_point(math.sin(heading))
        window = (cos * ahead - sin * left, sin * ahead + cos * left)
        layers = []
        for grid, full in self._visits:
            grid.move_to(x, y)
            grid.counts[grid.index(0, 0)] = min(grid.counts[grid.index(0, 0)] + 1, full)
            layers.append(grid.counts[grid.index(*window)] / full)
        grid = self._hits
        grid.move_to(x, y)
        hits = (scan * np.exp(1j * (self._angles + heading)) / grid.cell_size)[scan < self._max_hit_distance]
        grid.counts[grid.index(_fixed_point(hits.real), _fixed_point(hits.imag))] = 1
        layers.append(grid.counts[grid.index(*window)])
        return np.ravel(layers)


class WaysInput:
    """The input `ways`: for 24 headings, how far the body could drive, and how much that ground has been visited."""

    def __init__(self, angles: Any, radius: float) -> None:
        self._headings = np.arange(_HEADINGS) * math.tau / _HEADINGS
        # Each beam's direction in the frame of each heading.
        self._beam_directions = np.exp(1j * (angles[:, None] - self._headings))
        # Along a heading with no beam within 8° (a cosine of 0.99), nothing is known to be free.
        lidar_sees = self._beam_directions.real.max(axis=0) > 0.99
        self._max_runs = np.where(lidar_sees, _MAX_RUN, 0.0)
        self._radius = radius
        self._grid = _CountGrid(0.5)

    def read(self, scan: Any, pose: Pose, goal: object) -> Any:
        x, y, heading = pose
        runs = self._free_runs(scan)
        grid = self._grid
        grid.move_to(x, y)
        directions = np.exp(1j * (heading + self._headings))[:, None]
        points = np.arange(1, _POINTS_PER_RUN + 1)
        rows, columns = grid.index(points * _fixed_point(directions.real), points * _fixed_point(directions.imag))
        counts = grid.counts[rows, columns]
        is_free = points <= runs[:, None] / grid.cell_size
        is_near = is_free & (points <= _NEAR_POINTS)
        np.add.at(grid.counts, (rows[is_near], columns[is_near]), 1)
        # Driving over the ground once gives a count of about 30.
        familiarity = counts / (counts + 30)
        near_novelty = np.where(is_near, 1 - familiarity, 0).sum(axis=1) / _NEAR_POINTS
        unvisited = (is_free & (counts == 0)).sum(axis=1) / _POINTS_PER_RUN
        best_novelty = 1 - np.where(is_free, familiarity, 1).min(axis=1)
        return np.concatenate([runs / _MAX_RUN, near_novelty, unvisited, best_novelty])

    def _free_runs(self, scan: Any) -> Any:
        """The metres that the body can drive along each heading before it touches a hit."""
        hits = scan[:, None] * self._beam_directions
        half_chord_squared = self._radius**2 - hits.imag**2
        in_the_way = (hits.real > 0) & (half_chord_squared > 0)
        contacts = np.where(in_the_way, (hits.real - np.sqrt(half_chord_squared.clip(0))).clip(0), np.inf)
        return np.minimum(self._max_runs, contacts.min(axis=0))
