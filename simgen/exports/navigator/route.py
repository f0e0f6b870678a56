"""The input `route`, as the simulator makes it: waypoints of an A* path on a costmap that is built while driving.

Points are complex numbers, x + iy in metres. A cell is its index in the flattened grid.
"""

import cmath
import heapq
import math
from typing import Any

import numpy as np

from .memory import Pose

_CELL_SIZE = 0.1
_GRID_SIDE = 640
_MAX_HIT_DISTANCE = 10.0
# A cell's cost is how many centimetres it lies within the body's radius plus `_INFLATION` metres of a hit.
_INFLATION = 0.25
_LETHAL_COST = 26
# A hit's position is quantised to this many subcells per cell side.
_SUBCELLS = 5
_RECENTRE_CELLS = 64

# Each move's dx, dy and length, and the extra length of entering a cell of each cost.
_MOVES = ((1, 0, 10), (0, 1, 10), (-1, 0, 10), (0, -1, 10), (1, 1, 14), (-1, 1, 14), (-1, -1, 14), (1, -1, 14))
_PENALTIES = [
    30 * cost**3 // _LETHAL_COST**3 + 25 * max(0, cost - 20) for cost in np.arange(256).clip(0, _LETHAL_COST).tolist()
]
_MAX_EXPANSIONS = 100_000
_MAX_PATH_CELLS = 2048
_CLOSED = -1

_WAYPOINT_CELLS = np.array([3, 6, 10, 16, 25, 40])
# The map is updated after this many metres, radians or steps.
_UPDATE_DISTANCE = 0.19
_UPDATE_ANGLE = 0.24
_UPDATE_STEPS = 10
_OFF_PATH_DISTANCE = 0.35


class RouteInput:
    """The input `route`. It keeps its path until the map shows something in the way, or the robot leaves it."""

    def __init__(self, angles: Any, spacing: float, max_range: float, radius: float, period: float) -> None:
        self._angles = angles
        self._spacing = spacing
        self._max_hit_distance = min(max_range, _MAX_HIT_DISTANCE)
        self._map = _Costmap(radius)
        self._goal_cells = max(1.5 * radius / _CELL_SIZE, 1.5)
        self._path = np.empty(0, int)
        self._planned_costs = np.empty(0, int)
        # The pose at the last update of the map.
        self._update_position = 0j
        self._update_heading = 0.0
        self._steps_since_update = _UPDATE_STEPS
        self._updates = 0
        self._stuck_position = 0j
        self._stuck_steps = 0
        self._max_stuck_steps = max(40, round(4.0 / period))
        self._unseen_obstacles: list[complex] = []

    def read(self, scan: Any, pose: Pose, goal: tuple[float, float]) -> Any:
        x, y, heading = pose
        robot, target = complex(x, y), complex(*goal)
        off_path = self._advance(robot)
        self._detect_stuck(robot)
        self._steps_since_update += 1
        turned = abs(math.remainder(heading - self._update_heading, math.tau))
        moved = abs(robot - self._update_position)
        if self._steps_since_update >= _UPDATE_STEPS or turned > _UPDATE_ANGLE or moved > _UPDATE_DISTANCE:
            self._update_position = robot
            self._update_heading = heading
            self._steps_since_update = 0
            self._update(scan, target, off_path)

        # Waypoints beyond the end of the path lie on the straight line to the goal.
        straight = target - robot
        offsets = straight * np.minimum(1, _WAYPOINT_CELLS * _CELL_SIZE / max(abs(straight), 1e-9))
        points = self._map.centre_of(self._path)
        on_path = _WAYPOINT_CELLS[len(points) > _WAYPOINT_CELLS]
        offsets[: len(on_path)] = points[on_path] - robot
        length = (len(points) - 1) * _CELL_SIZE + abs(target - points[-1]) if len(points) else abs(straight)
        return np.append((offsets * cmath.exp(-1j * heading)).view(float), min(length, 100))

    def _advance(self, robot: complex) -> bool:
        """Drop the cells of the path that the robot has passed. Returns whether it has left the path."""
        if not len(self._path):
            return False
        squared_distances = np.abs(self._map.centre_of(self._path[:15]) - robot) ** 2
        nearest = int(np.argmax(squared_distances < squared_distances.min() + 1e-9))
        self._path = self._path[nearest:]
        self._planned_costs = self._planned_costs[nearest:]
        return bool(squared_distances[nearest] > _OFF_PATH_DISTANCE**2)

    def _detect_stuck(self, robot: complex) -> None:
        """If the robot is stuck, record an obstacle on the path ahead: it has met something that its lidar misses."""
        self._stuck_steps += 1
        ahead = math.ceil(self._goal_cells)
        if abs(robot - self._stuck_position) > _UPDATE_DISTANCE:
            self._stuck_position = robot
            self._stuck_steps = 0
        elif self._stuck_steps >= self._max_stuck_steps and ahead < len(self._path):
            self._unseen_obstacles = [*self._unseen_obstacles[-3:], self._map.centre_of(self._path[ahead])]
            self._stuck_steps = 0

    def _update(self, scan: Any, goal: complex, off_path: bool) -> None:
        """Add a scan to the map, and plan again if need be. Every fourth update also clears cells."""
        robot = self._update_position
        angles = self._angles + self._update_heading
        is_full_update = self._updates % 4 == 0
        self._updates += 1
        recentred = self._map.recentre(robot)
        cleared = self._map.clear(robot, angles[0], self._spacing, scan) if is_full_update else np.empty(0, int)
        hits = (robot + scan * np.exp(1j * angles))[scan < self._max_hit_distance]
        self._map.mark(np.append(hits, self._unseen_obstacles))

        costs = self._map.grid.reshape(-1)
        checked = slice(None if is_full_update else 25)
        now, planned = costs[self._path[checked]], self._planned_costs[checked]
        path_is_worse = ((now > planned + 8) | ((planned <= _LETHAL_COST) & (now > _LETHAL_COST))).any()
        way_has_opened = not costs[cleared].all()
        if recentred or off_path or path_is_worse or way_has_opened or (is_full_update and not len(self._path)):
            self._path = self._map.search(robot, goal, self._goal_cells)
            if not len(self._path):
                # A map with no path is wrong somewhere, so it is rebuilt from this scan.
                self._map.grid[:] = 0
                self._unseen_obstacles = []
                self._map.mark(hits)
                self._path = self._map.search(robot, goal, self._goal_cells)
            self._planned_costs = costs[self._path].astype(int)


class _Costmap:
    """A square window of costs around the robot, indexed by x and then y. `corner` is its first cell in the world."""

    def __init__(self, radius: float) -> None:
        self.grid = np.zeros((_GRID_SIDE, _GRID_SIDE), np.uint8)
        self.corner = np.full(2, -_GRID_SIDE // 2)
        half = math.ceil((radius + _INFLATION) / _CELL_SIZE)
        self._stamp_offsets = np.arange(-half, half + 1)
        # A stamp is the costs around a hit. There is one for each subcell that the hit may be in.
        offsets = (self._stamp_offsets + 0.5 - (np.arange(_SUBCELLS)[:, None] + 0.5) / _SUBCELLS) * _CELL_SIZE
        distances = np.hypot(offsets[:, None, :, None], offsets[None, :, None, :])
        self._stamps = np.floor((radius + _INFLATION - distances) * 100 + 0.5).clip(0, 255).astype(np.uint8)

    def index_of(self, point: complex) -> Any:
        """The x and y of a point in the grid."""
        return np.floor([point.real / _CELL_SIZE, point.imag / _CELL_SIZE]).astype(int) - self.corner

    def centre_of(self, cells: Any) -> Any:
        x, y = np.divmod(cells, _GRID_SIDE)
        return (x + self.corner[0] + 0.5) * _CELL_SIZE + 1j * (y + self.corner[1] + 0.5) * _CELL_SIZE

    def recentre(self, robot: complex) -> bool:
        """Move the window if the robot has strayed from its middle. Returns whether it moved."""
        shift = self.index_of(robot) - _GRID_SIDE // 2
        if np.abs(shift).max() <= _RECENTRE_CELLS:
            return False
        x, y = shift.clip(-_GRID_SIDE, _GRID_SIDE) + _GRID_SIDE
        self.grid = np.pad(self.grid, _GRID_SIDE)[x : x + _GRID_SIDE, y : y + _GRID_SIDE].copy()
        self.corner = self.corner + shift
        return True

    def mark(self, hits: Any) -> None:
        """Raise the costs around some hits. Those near the window's edge are ignored."""
        local = np.column_stack([hits.real, hits.imag]) - self.corner * _CELL_SIZE
        local = local[((local > _MAX_HIT_DISTANCE) & (local < _GRID_SIDE * _CELL_SIZE - _MAX_HIT_DISTANCE)).all(axis=1)]
        x, y = np.unique(np.floor(local * _SUBCELLS / _CELL_SIZE).astype(int), axis=0).T
        rows = (x // _SUBCELLS)[:, None] + self._stamp_offsets
        columns = (y // _SUBCELLS)[:, None] + self._stamp_offsets
        cells = rows[:, :, None] * _GRID_SIDE + columns[:, None]
        np.maximum.at(self.grid.reshape(-1), cells.ravel(), self._stamps[x % _SUBCELLS, y % _SUBCELLS].ravel())

    def clear(self, robot: complex, first_angle: float, spacing: float, scan: Any) -> Any:
        """Clear the nearby cells that a scan sees right through. Returns those of them that were lethal."""
        # 21 cells to each side cover the greatest `dense_range`, 2 m.
        x, y = self.index_of(robot)[:, None] + np.arange(-21, 22)
        cells = (x[:, None] * _GRID_SIDE + y).ravel()
        offsets = self.centre_of(cells) - robot
        beams = ((np.angle(offsets) - first_angle) % math.tau / spacing).astype(int)
        in_arc = (beams + 1 < len(scan)) | (len(scan) * spacing > math.tau - 1e-6)
        free_range = np.minimum(scan[beams % len(scan)], scan[(beams + 1) % len(scan)]).astype(float) - _CELL_SIZE / 2
        # Further out, an obstacle could hide between two beams.
        dense_range = min(_CELL_SIZE / 2 / spacing, 2.0)
        cells = cells[in_arc & (np.abs(offsets) < np.minimum(free_range, dense_range))]
        costs = self.grid.reshape(-1)
        were_lethal = cells[costs[cells] > _LETHAL_COST]
        costs[cells] = 0
        return were_lethal

    def search(self, robot: complex, goal: complex, goal_cells: float) -> Any:
        """Run weighted A* to within `goal_cells` of the goal, or to the window's edge. Return the path, or no cells."""
        start = int(self.index_of(robot) @ (_GRID_SIDE, 1))
        goal_x, goal_y = self.index_of(goal).tolist()
        costs = self.grid.tobytes()
        heap = [(0, start)]
        distances = {start: 1}
        parents = {start: start}
        expansions = 0
        while heap and expansions < _MAX_EXPANSIONS:
            _, cell = heapq.heappop(heap)
            distance = distances[cell]
            if distance == _CLOSED:
                continue
            distances[cell] = _CLOSED
            expansions += 1
            x, y = divmod(cell, _GRID_SIDE)
            at_goal = (x - goal_x) ** 2 + (y - goal_y) ** 2 <= goal_cells * goal_cells
            if at_goal or min(x, y) == 0 or max(x, y) == _GRID_SIDE - 1:
                path = [cell]
                while path[-1] != start:
                    path.append(parents[path[-1]])
                return np.array(path[::-1][:_MAX_PATH_CELLS])
            for dx, dy, length in _MOVES:
                neighbour = cell + dx * _GRID_SIDE + dy
                cost = costs[neighbour]
                # A lethal cell may be entered only from a cell of higher cost.
                if cost > _LETHAL_COST and cost >= costs[cell]:
                    continue
                total = distance + length + _PENALTIES[cost]
                if total < distances.get(neighbour, math.inf):
                    distances[neighbour] = total
                    parents[neighbour] = cell
                    across, up = abs(x + dx - goal_x), abs(y + dy - goal_y)
                    # The octile distance (10 and 4), weighted up.
                    heuristic = 11 * across + 5 * up if across > up else 11 * up + 5 * across
                    heapq.heappush(heap, (total + heuristic, neighbour))
        return np.empty(0, int)
