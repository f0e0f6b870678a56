"""Converting traced rooms to a layout in metres, with doors that fit their walls and a way into every room.

A doorway is widened to 0.75 m where its wall allows. A room with no way in gets a door, and one with no wall long
enough for a door is left out.
"""

import itertools
import math
from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.affinity import translate

from simgen.core.kernel import Floats
from simgen.scene.floor_plan.building import canonical_outline
from simgen.scene.floor_plan.connectivity import DOOR_WIDTH, JAMB
from simgen.scene.floor_plan.sides import Side, intersect_sides, outline_sides, subtract_sides
from simgen.tracing.rectilinear import MIN_SIDE, RESOLUTION, WallLines, make_rectilinear, quantize
from simgen.tracing.rooms import TracedRooms
from simgen.world.assets import Vec2

# In metres.
_MIN_OPENING_WIDTH = 0.55
_USABLE_DOOR_WIDTH = 0.75
_MAX_WALL_DISTANCE = 0.3
_MAX_SLANTED_WALL_DISTANCE = 0.6


@dataclass(frozen=True)
class TracedOpening:
    """A door or a window. `rooms` holds the indices of its one or two rooms, and is empty if it is in a partition."""

    rooms: tuple[int, ...]
    at: Vec2
    width: float
    is_drawn: bool = True


@dataclass
class TracedLayout:
    """The rectilinear rooms of a plan, in metres.

    Attributes:
        origin: The pixel of the drawing that is at (0, 0).
        scale: Metres per pixel, along x and y.
        partitions: The ends of the walls that bound no room.
        dropped_rooms: The number of rooms that no door could be fitted to.
        step_error: How far the steps are from the slanted walls that they replace. It is 0 if there were none.
    """

    rooms: list[Polygon]
    origin: Floats
    scale: Vec2
    partitions: list[tuple[Vec2, Vec2]] = field(default_factory=list)
    doors: list[TracedOpening] = field(default_factory=list)
    windows: list[TracedOpening] = field(default_factory=list)
    dropped_rooms: int = 0
    step_error: float = 0.0

    def to_drawing(self, shape: shapely.Geometry) -> shapely.Geometry:
        """Return a shape in the drawing's pixels."""
        return shapely.transform(shape, lambda points: self.origin + points / self.scale)

    @property
    def size(self) -> Vec2:
        _, _, width, depth = shapely.total_bounds(self.rooms)
        return float(width), float(depth)

    @property
    def largest_room(self) -> int:
        return max(range(len(self.rooms)), key=lambda index: self.rooms[index].area)

    def neighbours(self, room: int) -> set[int]:
        """Return the rooms that a door joins to this one."""
        return {other for door in self.doors if room in door.rooms for other in door.rooms} - {room}


def make_layout(traced: TracedRooms, scale: Vec2) -> TracedLayout:
    """Return the layout of some traced rooms. `scale` is in metres per pixel, along x and y."""
    origin = shapely.total_bounds(traced.rooms)[:2]
    rooms = _to_metres(traced.rooms, origin, scale)
    lines = WallLines(rooms)
    rectilinear = make_rectilinear(rooms, _to_metres(traced.doors, origin, scale), lines)
    # The steps of a slanted outer wall may stop short of its far corner, so the origin moves to the new corner.
    corner = shapely.total_bounds(rectilinear.rooms)[:2]
    in_reading_order = sorted(rectilinear.rooms, key=lambda room: (-room.bounds[3], room.bounds[0]))
    floors = [Polygon(canonical_outline(translate(room, *-corner))) for room in in_reading_order]
    partitions = []
    for partition in _to_metres(traced.partitions, origin, scale):
        start, stop = (lines.snap_or_round(shapely.get_coordinates(partition)) - corner).round(2).tolist()
        if math.dist(start, stop) > MIN_SIDE:
            partitions.append(((start[0], start[1]), (stop[0], stop[1])))
    origin = origin + corner / scale

    doors = _to_metres(traced.doors, origin, scale)
    while True:
        layout = TracedLayout(floors, origin, scale, partitions, step_error=rectilinear.step_error)
        fitter = _OpeningFitter(layout)
        layout.doors = fitter.fit_all(doors, min_width=_USABLE_DOOR_WIDTH)
        reached = fitter.connect_rooms()
        if len(reached) == len(floors):
            break
        floors = [floors[index] for index in sorted(reached)]
    windows = fitter.fit_all(_to_metres(traced.windows, origin, scale), min_width=0)
    layout.windows = [window for window in windows if len(window.rooms) < 2]
    layout.dropped_rooms = len(rooms) - len(floors)
    return layout


def _to_metres(shapes: list[LineString] | list[Polygon], origin: Floats, scale: Vec2) -> list[shapely.Geometry]:
    return [shapely.transform(shape, lambda points: (points - origin) * scale) for shape in shapes]


class _OpeningFitter:
    """The walls of a layout, into which it cuts openings that are clear of the corners and of each other."""

    def __init__(self, layout: TracedLayout) -> None:
        self._layout = layout
        self._cut_spans: list[Side] = []
        # Pairs of the indices of one or two rooms, and a wall that bounds them.
        self._walls: list[tuple[tuple[int, ...], Side]] = []
        sides = [outline_sides(canonical_outline(room)) for room in layout.rooms]
        for a, b in itertools.combinations(range(len(sides)), 2):
            self._walls += [((a, b), wall) for wall in intersect_sides(sides[a], sides[b])]
        inner_walls = [wall for _, wall in self._walls]
        for room, own_sides in enumerate(sides):
            self._walls += [((room,), wall) for wall in subtract_sides(own_sides, inner_walls)]

    def fit_all(self, lines: list[LineString], min_width: float) -> list[TracedOpening]:
        """Return an opening for each line, widened to `min_width`. Lines that fit no wall are skipped."""
        openings = [self._fit(line, max(line.length, min_width)) for line in lines]
        return [opening for opening in openings if opening is not None]

    def connect_rooms(self) -> set[int]:
        """Add doors to connect as many rooms as possible to the largest room. Return the connected rooms' indices."""
        layout = self._layout
        reached = {layout.largest_room}
        while True:
            frontier = {neighbour for room in reached for neighbour in layout.neighbours(room)} - reached
            if frontier:
                reached |= frontier
            elif (door := self._cut_door_out_of(reached)) is not None:
                layout.doors.append(replace(door, is_drawn=False))
            else:
                return reached

    def _cut_door_out_of(self, reached: set[int]) -> TracedOpening | None:
        def preference(entry: tuple[tuple[int, ...], Side]) -> tuple[bool, int, float]:
            # Prefer a wall that is long enough, and then rooms that have many doors already, such as a corridor.
            rooms, wall = entry
            door_count = sum(len(self._layout.neighbours(room)) for room in rooms)
            return wall.length < DOOR_WIDTH + 2 * JAMB, -door_count, -wall.length

        border = [(rooms, wall) for rooms, wall in self._walls if len(rooms) == 2 and len(reached & set(rooms)) == 1]
        for rooms, wall in sorted(border, key=preference):
            if (door := self._cut(rooms, wall, wall.low, DOOR_WIDTH)) is not None:
                return door
        return None

    def _fit(self, line: LineString, width: float) -> TracedOpening | None:
        centre = line.centroid.coords[0]
        extent = np.ptp(shapely.get_coordinates(line), axis=0)
        is_slanted = extent.min() > 0.02 * extent.max()
        if is_slanted and (opening := self._fit_in_partition(line, width)) is not None:
            return opening
        max_distance = _MAX_SLANTED_WALL_DISTANCE if is_slanted else _MAX_WALL_DISTANCE

        def distance(wall: Side) -> float:
            return float(abs(wall.offset - centre[1 - wall.axis]))

        for rooms, wall in sorted(self._walls, key=lambda entry: distance(entry[1])):
            along = centre[wall.axis]
            is_near = distance(wall) < max_distance and wall.low <= along <= wall.high
            # A door that is slanted at about 45° may go in a step along either axis.
            is_parallel = wall.axis == extent.argmax() or extent.min() > 0.8 * extent.max()
            if is_near and is_parallel and (opening := self._cut(rooms, wall, along, width)) is not None:
                return opening
        return None

    def _cut(self, rooms: tuple[int, ...], wall: Side, along: float, width: float) -> TracedOpening | None:
        """Cut an opening as close to `along` and `width` as the wall allows. Return None if there is no space."""
        max_width = round(RESOLUTION * math.floor((wall.length - 2 * JAMB) / RESOLUTION), 2)
        width = min(quantize(width), max_width)
        if width < _MIN_OPENING_WIDTH:
            return None
        margin = width / 2 + 2 * RESOLUTION
        along = quantize(min(max(along, wall.low + margin), wall.high - margin))
        span = wall._replace(low=along - width / 2, high=along + width / 2)
        if intersect_sides([span], self._cut_spans):
            return None
        self._cut_spans.append(span)
        return TracedOpening(rooms, wall.point(along), width)

    def _fit_in_partition(self, line: LineString, width: float) -> TracedOpening | None:
        for partition in map(LineString, self._layout.partitions):
            fitted_width = quantize(min(width, partition.length - 2 * JAMB))
            if partition.distance(line.centroid) < _MAX_WALL_DISTANCE and fitted_width >= _MIN_OPENING_WIDTH:
                x, y = partition.interpolate(partition.project(line.centroid)).coords[0]
                return TracedOpening((), (round(x, 2), round(y, 2)), fitted_width)
        return None
