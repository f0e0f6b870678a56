"""Making rooms of any shape rectilinear, since the scene language has only walls along x and y.

Lengths are in metres.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import LineString, Polygon

from simgen.core.kernel import Floats

RESOLUTION = 0.05
MIN_SIDE = 0.2

_MAX_STEP = 0.7
_DOOR_MARGIN = 0.3
_TOLERANCE = 2e-3


def quantize(value: float) -> float:
    """Round to a multiple of `RESOLUTION`, and never to -0.0."""
    return round(round(value / RESOLUTION) * RESOLUTION, 2) + 0.0


class WallLines:
    """The x and y coordinates on which the rooms' walls lie. Coordinates closer than `MIN_SIDE` are merged."""

    def __init__(self, rooms: list[Polygon]) -> None:
        walls = _straight_walls(rooms)
        self._lines: list[list[float]] = []
        for axis in (0, 1):
            offsets = np.sort([ends[0, axis] for ends in walls if np.ptp(ends[:, axis]) < _TOLERANCE])
            clusters = np.split(offsets, np.flatnonzero(np.diff(offsets) > MIN_SIDE - RESOLUTION / 2) + 1)
            extent = max(room.bounds[2 + axis] for room in rooms)
            self._lines.append([_cluster_position(cluster, extent) for cluster in clusters if cluster.size])

    def snap_or_add(self, points: Floats) -> Floats:
        """Move points onto the lines, adding a line where none is near."""
        return np.array([(self._find_or_add(0, x), self._find_or_add(1, y)) for x, y in points])

    def snap_or_round(self, points: Floats) -> Floats:
        """Move points onto the lines. A coordinate with no line near it is only rounded."""
        nearest = np.empty_like(points)
        for axis in (0, 1):
            lines = np.array(self._lines[axis])
            nearest[:, axis] = lines[np.abs(points[:, axis, None] - lines).argmin(axis=1)]
        return np.where(np.abs(nearest - points) < MIN_SIDE, nearest, np.vectorize(quantize)(points))

    def _find_or_add(self, axis: int, value: float) -> float:
        nearest = min(self._lines[axis], key=lambda line: abs(line - value), default=math.inf)
        if abs(nearest - value) < MIN_SIDE:
            return nearest
        self._lines[axis].append(quantize(value))
        return quantize(value)


@dataclass(frozen=True)
class RectilinearRooms:
    """Rooms whose slanted walls became steps. `step_error` is the steps' largest distance from those walls, or 0."""

    rooms: list[Polygon]
    step_error: float


def make_rectilinear(rooms: list[Polygon], doors: list[LineString], lines: WallLines) -> RectilinearRooms:
    """Turn each slanted wall into steps that keep the rooms' areas, with a step long enough for each of its doors."""
    walls = []
    step_error = 0.0
    for ends in _straight_walls(rooms):
        rise = np.ptp(ends, axis=0).min()
        if rise < _TOLERANCE:
            # The ends of a nearly axis-aligned wall may snap to different lines, so it gets a corner.
            start, stop = lines.snap_or_add(ends)
            walls.append(LineString([start, (stop[0], start[1]), stop]))
            continue
        wall = LineString(ends)
        own_doors = [door for door in doors if wall.distance(door.centroid) < RESOLUTION]
        corners = lines.snap_or_add(_staircase(ends, own_doors))
        walls.append(LineString(corners))
        if rise > 1.5 * MIN_SIDE:
            step_error = max(step_error, float(shapely.distance(wall, shapely.points(corners)).max()))

    # Each new face goes to the room that covers most of it, unless more of it is outdoors.
    floor = shapely.union_all(rooms)
    faces_by_room: list[list[Polygon]] = [[] for _ in rooms]
    for face in shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.union_all(walls)))):
        overlaps = shapely.area(shapely.intersection(face, rooms))
        if overlaps.max() > face.difference(floor).area:
            faces_by_room[int(overlaps.argmax())].append(face)
    largest = [max(shapely.get_parts(shapely.union_all(faces)), key=shapely.area) for faces in faces_by_room if faces]
    return RectilinearRooms(largest, step_error)


def _cluster_position(offsets: Floats, extent: float) -> float:
    """Return the median of a cluster of wall coordinates. The outermost walls stay put, so the plan keeps its size."""
    if offsets[0] < _TOLERANCE:
        return 0.0
    return quantize(extent if offsets[-1] > extent - _TOLERANCE else float(np.median(offsets)))


def _straight_walls(rooms: list[Polygon]) -> list[Floats]:
    """Return the ends of each straight wall between two junctions. A wall that two rooms share is listed once."""
    noded = shapely.union_all([room.boundary for room in rooms], grid_size=_TOLERANCE / 4)
    chains = shapely.get_parts(shapely.line_merge(noded))
    corners = [shapely.get_coordinates(chain.simplify(_TOLERANCE)) for chain in chains]
    return [np.array(ends) for chain in corners for ends in itertools.pairwise(chain)]


def _staircase(ends: Floats, doors: list[LineString]) -> Floats:
    """Return the corners of a staircase from one end of a slanted wall to the other."""
    delta = ends[1] - ends[0]
    axis = int(np.abs(delta).argmax())
    rise = delta[1 - axis]
    wall = LineString(ends)
    # The risers, as fractions of the wall's length. The tread that holds a door has none.
    risers = [0.0]
    for door in sorted(doors, key=lambda door: wall.project(door.centroid)):
        middle = wall.project(door.centroid, normalized=True)
        half_tread = (door.length / 2 + _DOOR_MARGIN) / abs(delta[axis])
        risers += _even_risers(risers[-1], min(middle - half_tread, 1 - 2 * half_tread), rise)
        risers.append(min(1.0, max(middle + half_tread, risers[-1] + 2 * half_tread)))
    risers += _even_risers(risers[-1], 1.0, rise)

    corners = [ends[0]]
    for start, stop in itertools.pairwise(risers):
        tread = ends[0] + np.outer((start, stop), delta)
        tread[:, 1 - axis] = tread[:, 1 - axis].mean()
        corners += list(tread)
    return np.array([*corners, ends[1]])


def _even_risers(start: float, stop: float, rise: float) -> list[float]:
    if stop <= start:
        return []
    count = math.ceil((stop - start) * abs(rise) / _MAX_STEP)
    return list(np.linspace(start, stop, count + 1)[1:])
