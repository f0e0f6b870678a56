"""The map behind the input `route`, and the search across it, as the simulator has them."""

import heapq
import math
from typing import Any

import numpy as np

CELL, SIDE, BLOCKED = 0.1, 640, 26
FURTHEST = 10.0

_PARTS = 5
_MOVES = ((1, 0, 10), (0, 1, 10), (-1, 0, 10), (0, -1, 10), (1, 1, 14), (-1, 1, 14), (-1, -1, 14), (1, -1, 14))
_TOLLS = [30 * close**3 // BLOCKED**3 + 25 * max(0, close - 20) for close in np.arange(256).clip(0, BLOCKED).tolist()]
_MOST_VISITS = 100_000


class Sketch:
    """Cells round the robot, each with its closeness to a hit in centimetres. Points are complex numbers."""

    def __init__(self, radius: float) -> None:
        self.grid, self.corner = np.zeros((SIDE, SIDE), np.uint8), np.full(2, -SIDE // 2)
        half = math.ceil((radius + 0.25) / CELL)
        self._around = np.arange(-half, half + 1)
        offsets = (self._around + 0.5 - (np.arange(_PARTS)[:, None] + 0.5) / _PARTS) * CELL
        distances = np.hypot(offsets[:, None, :, None], offsets[None, :, None, :])
        self._stamps = np.floor((radius + 0.25 - distances) * 100 + 0.5).clip(0, 255).astype(np.uint8)

    def cell_of(self, point: complex) -> Any:
        return np.floor([point.real / CELL, point.imag / CELL]).astype(int) - self.corner

    def centre_of(self, cells: Any) -> Any:
        return (cells // SIDE + self.corner[0] + 0.5) * CELL + 1j * (cells % SIDE + self.corner[1] + 0.5) * CELL

    def follow(self, robot: complex) -> bool:
        """Move the window if the robot has strayed from its middle."""
        shift = self.cell_of(robot) - SIDE // 2
        if np.abs(shift).max() <= 64:
            return False
        x, y = shift.clip(-SIDE, SIDE) + SIDE
        self.grid, self.corner = np.pad(self.grid, SIDE)[x : x + SIDE, y : y + SIDE].copy(), self.corner + shift
        return True

    def mark(self, hits: Any) -> None:
        within = np.column_stack([hits.real, hits.imag]) - self.corner * CELL
        within = within[((within > FURTHEST) & (within < SIDE * CELL - FURTHEST)).all(axis=1)]
        u, v = np.unique(np.floor(within * _PARTS / CELL).astype(int), axis=0).T
        rows, columns = (u // _PARTS)[:, None] + self._around, (v // _PARTS)[:, None] + self._around
        cells = rows[:, :, None] * SIDE + columns[:, None]
        np.maximum.at(self.grid.reshape(-1), cells.ravel(), self._stamps[u % _PARTS, v % _PARTS].ravel())

    def rub_out(self, robot: complex, first: float, spacing: float, scan: Any) -> Any:
        """Clear the cells that a scan sees right through, and give those that were blocked."""
        x, y = self.cell_of(robot)[:, None] + np.arange(-21, 22)
        cells = (x[:, None] * SIDE + y).ravel()
        offsets, closeness = self.centre_of(cells) - robot, self.grid.reshape(-1)
        beams = ((np.angle(offsets) - first) % math.tau / spacing).astype(int)
        covered = (beams + 1 < len(scan)) | (len(scan) * spacing > math.tau - 1e-6)
        seen = np.minimum(scan[beams % len(scan)], scan[(beams + 1) % len(scan)]).astype(float) - CELL / 2
        cells = cells[covered & (np.abs(offsets) < np.minimum(seen, min(CELL / 2 / spacing, 2.0)))]
        blocked = cells[closeness[cells] > BLOCKED]
        closeness[cells] = 0
        return blocked

    def search(self, robot: complex, goal: complex, within: float) -> Any:
        """Weighted A* to `within` so many cells of the goal, or to the window's edge. No cells if there is no way."""
        start, (goal_x, goal_y) = int(self.cell_of(robot) @ (SIDE, 1)), self.cell_of(goal).tolist()
        closeness, heap, costs, before, visits = self.grid.tobytes(), [(0, start)], {start: 1}, {start: start}, 0
        while heap and visits < _MOST_VISITS:
            cell = heapq.heappop(heap)[1]
            if (cost := costs[cell]) < 0:
                continue
            costs[cell], visits, (x, y) = -1, visits + 1, divmod(cell, SIDE)
            if (x - goal_x) ** 2 + (y - goal_y) ** 2 <= within * within or min(x, y) == 0 or max(x, y) == SIDE - 1:
                path = [cell]
                while path[-1] != start:
                    path.append(before[path[-1]])
                return np.array(path[::-1][:2048])
            for dx, dy, length in _MOVES:
                close = closeness[other := cell + dx * SIDE + dy]
                if (close <= BLOCKED or close < closeness[cell]) and (
                    total := cost + length + _TOLLS[close]
                ) < costs.get(other, math.inf):
                    costs[other], before[other] = total, cell
                    across, up = abs(x + dx - goal_x), abs(y + dy - goal_y)
                    heapq.heappush(
                        heap, (total + (11 * across + 5 * up if across > up else 11 * up + 5 * across), other)
                    )
        return np.empty(0, int)
