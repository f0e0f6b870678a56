"""Rooms of any shape as rooms with walls along x and y, which are all that the scene language has. In metres."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import LineString, Polygon

from simgen.core.kernel import Floats

GRID = 0.05
SHORTEST_SIDE = 0.2

_HIGHEST_STEP = 0.7
_BESIDE_A_DOOR = 0.3
_TOLERANCE = 2e-3


def on_grid(value: float) -> float:
    return round(round(value / GRID) * GRID, 2) + 0.0


class Grid:
    """The lines on which the rooms' walls lie. Lines closer than the shortest side of a room are one."""

    def __init__(self, rooms: list[Polygon]) -> None:
        sides = _sides(rooms)
        self._lines: list[list[float]] = []
        for axis in (0, 1):
            offsets = np.sort([ends[0, axis] for ends in sides if np.ptp(ends[:, axis]) < _TOLERANCE])
            groups = np.split(offsets, np.flatnonzero(np.diff(offsets) > SHORTEST_SIDE - GRID / 2) + 1)
            extent = max(room.bounds[2 + axis] for room in rooms)
            self._lines.append([_line_of_group(group, extent) for group in groups if group.size])

    def line(self, axis: int, value: float) -> float:
        """The line that a coordinate belongs to. It is added if none is near."""
        nearest = min(self._lines[axis], key=lambda line: abs(line - value), default=math.inf)
        if abs(nearest - value) < SHORTEST_SIDE:
            return nearest
        self._lines[axis].append(on_grid(value))
        return on_grid(value)

    def snap(self, points: Floats) -> Floats:
        return np.array([(self.line(0, x), self.line(1, y)) for x, y in points])

    def near(self, points: Floats) -> Floats:
        """On the lines where they are close, and otherwise only rounded."""
        pairs = zip(map(np.array, self._lines), points.T, strict=True)
        snapped = np.column_stack([lines[np.abs(values[:, None] - lines).argmin(axis=1)] for lines, values in pairs])
        return np.where(np.abs(snapped - points) < SHORTEST_SIDE, snapped, np.vectorize(on_grid)(points))


@dataclass(frozen=True)
class SquaredRooms:
    """Rooms on a grid. Slanted walls became steps, which are up to `stray` from them. It is 0 if there were none."""

    rooms: list[Polygon]
    stray: float


def square_rooms(rooms: list[Polygon], doors: list[LineString], grid: Grid) -> SquaredRooms:
    """Each slanted wall becomes steps that give and take equal areas, with a step long enough for each of its doors."""
    walls, strays = [], []
    for ends in _sides(rooms):
        wall = LineString(ends)
        if np.ptp(ends, axis=0).min() < _TOLERANCE:
            walls.append(LineString(_without_diagonals(grid.snap(ends))))
            continue
        corners = grid.snap(_steps(ends, [door for door in doors if wall.distance(door.centroid) < GRID]))
        walls.append(LineString(corners))
        if np.ptp(ends, axis=0).min() > 1.5 * SHORTEST_SIDE:
            strays.append(float(shapely.distance(wall, shapely.points(corners)).max()))

    floor = shapely.union_all(rooms)
    parts: list[list[Polygon]] = [[] for _ in rooms]
    for face in shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(walls)))):
        overlaps = shapely.area(shapely.intersection(face, rooms))
        if overlaps.max() > face.difference(floor).area:
            parts[int(overlaps.argmax())].append(face)
    largest = [max(shapely.get_parts(shapely.union_all(own)), key=shapely.area) for own in parts if own]
    return SquaredRooms(largest, max(strays, default=0.0))


def _line_of_group(offsets: Floats, extent: float) -> float:
    """The outermost lines stay where they are, so that the plan keeps its size."""
    if offsets[0] < _TOLERANCE:
        return 0.0
    return on_grid(extent if offsets[-1] > extent - _TOLERANCE else float(np.median(offsets)))


def _sides(rooms: list[Polygon]) -> list[Floats]:
    """The ends of each straight wall between two junctions. One that two rooms share is there once."""
    noded = shapely.union_all([room.boundary for room in rooms], grid_size=_TOLERANCE / 4)
    chains = shapely.get_parts(shapely.line_merge(noded))
    corners = [shapely.get_coordinates(chain.simplify(_TOLERANCE)) for chain in chains]
    return [np.array(ends) for chain in corners for ends in itertools.pairwise(chain)]


def _without_diagonals(ends: Floats) -> Floats:
    """The ends of a wall that is all but square may fall on two lines of the grid."""
    return np.array([ends[0], (ends[1, 0], ends[0, 1]), ends[1]])


def _steps(ends: Floats, doors: list[LineString]) -> Floats:
    """The corners of a staircase from one end of a slanted wall to the other."""
    run = ends[1] - ends[0]
    axis = int(np.abs(run).argmax())
    wall = LineString(ends)
    # Shares of the wall's length: first the stretches that hold a door, and then those between them.
    cuts = [0.0]
    for door in sorted(doors, key=lambda door: wall.project(door.centroid)):
        middle = wall.project(door.centroid, normalized=True)
        half = (door.length / 2 + _BESIDE_A_DOOR) / abs(run[axis])
        cuts += _even_cuts(cuts[-1], min(middle - half, 1 - 2 * half), run[1 - axis])
        cuts.append(min(1.0, max(middle + half, cuts[-1] + 2 * half)))
    cuts += _even_cuts(cuts[-1], 1.0, run[1 - axis])

    corners = [ends[0]]
    for start, stop in itertools.pairwise(cuts):
        tread = ends[0] + np.outer((start, stop), run)
        tread[:, 1 - axis] = tread[:, 1 - axis].mean()
        corners += list(tread)
    return np.array([*corners, ends[1]])


def _even_cuts(start: float, stop: float, rise: float) -> list[float]:
    if stop <= start:
        return []
    count = math.ceil((stop - start) * abs(rise) / _HIGHEST_STEP)
    return list(np.linspace(start, stop, count + 1)[1:])
