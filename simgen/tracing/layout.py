"""A traced plan in round metres, with doors that fit their walls and a way into every room."""

import itertools
import math
from dataclasses import dataclass, field

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.affinity import translate

from simgen.core.kernel import Floats
from simgen.scene.floor_plan.building import canonical_outline
from simgen.scene.floor_plan.connectivity import DOOR_WIDTH, JAMB
from simgen.scene.floor_plan.sides import Side, intersect_sides, outline_sides, subtract_sides
from simgen.tracing.rectilinear import GRID, SHORTEST_SIDE, Grid, on_grid, square_rooms
from simgen.tracing.rooms import TracedRooms
from simgen.world.assets import Vec2

# In metres.
_NARROWEST_DOOR, _USABLE_DOOR = 0.55, 0.75
_ON_A_WALL, _NEAR_A_SLANT = 0.3, 0.6


@dataclass(frozen=True)
class Opening:
    """A door or a window of one or two `rooms`, by their index. With none it is in one of the loose walls."""

    rooms: tuple[int, ...]
    at: Vec2
    width: float
    is_drawn: bool = True


@dataclass
class TracedLayout:
    """The rooms of a plan with walls along x and y, in metres. A pixel of the drawing is `origin + point / scale`.

    `walls` are those that bound no room. `lost` is the number of rooms that no door could be fitted to.
    Slanted walls became steps, which are up to `stray` from them. It is 0 if there were none.
    """

    rooms: list[Polygon]
    origin: Floats
    scale: Vec2
    walls: list[tuple[Vec2, Vec2]] = field(default_factory=list)
    doors: list[Opening] = field(default_factory=list)
    windows: list[Opening] = field(default_factory=list)
    lost: int = 0
    stray: float = 0.0

    def in_drawing(self, shape: shapely.Geometry) -> shapely.Geometry:
        return shapely.transform(shape, lambda points: self.origin + points / self.scale)

    @property
    def size(self) -> Vec2:
        _, _, width, depth = shapely.total_bounds(self.rooms)
        return float(width), float(depth)

    def neighbours(self, room: int) -> set[int]:
        return {other for door in self.doors if room in door.rooms for other in door.rooms} - {room}


def make_layout(outline: TracedRooms, scale: Vec2) -> TracedLayout:
    """`scale` is the metres to a pixel along x and y."""
    origin = shapely.total_bounds(outline.rooms)[:2]

    def scaled(shapes: list[LineString] | list[Polygon]) -> list[shapely.Geometry]:
        return [shapely.transform(shape, lambda points: (points - origin) * scale) for shape in shapes]

    rooms, doors = scaled(outline.rooms), scaled(outline.doors)
    grid = Grid(rooms)
    squared = square_rooms(rooms, doors, grid)
    # The steps of a slanted outer wall may stop short of its far corner.
    corner = shapely.total_bounds(squared.rooms)[:2]
    floors = list(squared.rooms)
    floors.sort(key=lambda floor: (-floor.bounds[3], floor.bounds[0]))
    ends = [(grid.near(shapely.get_coordinates(wall)) - corner).round(2).tolist() for wall in scaled(outline.walls)]
    walls = [((a[0], a[1]), (b[0], b[1])) for a, b in ends if math.dist(a, b) > SHORTEST_SIDE]
    floors = [Polygon(canonical_outline(translate(floor, *-corner))) for floor in floors]
    # From here on, `scaled` measures from that corner too.
    origin = origin + corner / scale
    while True:
        layout = TracedLayout(floors, origin, scale, walls, stray=squared.stray)
        layout.lost = len(rooms) - len(floors)
        fitter = _Fitter(layout)
        layout.doors = [door for line in scaled(outline.doors) if (door := fitter.fit(line, _USABLE_DOOR))]
        reached = fitter.connect()
        if len(reached) == len(floors):
            break
        floors = [floors[index] for index in sorted(reached)]
    windows = (fitter.fit(line, 0) for line in scaled(outline.windows))
    layout.windows = [window for window in windows if window and len(window.rooms) < 2]
    return layout


class _Fitter:
    """Puts openings into the walls of a layout, each clear of the corners and of the others."""

    def __init__(self, layout: TracedLayout) -> None:
        self._layout = layout
        own = [outline_sides(canonical_outline(room)) for room in layout.rooms]
        self._walls: list[tuple[tuple[int, ...], Side]] = [
            ((a, b), wall)
            for a, b in itertools.combinations(range(len(own)), 2)
            for wall in intersect_sides(own[a], own[b])
        ]
        shared = [wall for _, wall in self._walls]
        self._walls += [((index,), wall) for index, each in enumerate(own) for wall in subtract_sides(each, shared)]
        self._taken: list[Side] = []

    def fit(self, line: LineString, least: float) -> Opening | None:
        """The opening that a line spans, widened to `least` where its wall allows."""
        centre, spread = line.centroid.coords[0], np.ptp(shapely.get_coordinates(line), axis=0)
        axis = int(spread.argmax())
        is_slanted = spread.min() > 0.02 * spread.max()
        if is_slanted and (opening := self._in_a_loose_wall(line, least)):
            return opening
        reach = _NEAR_A_SLANT if is_slanted else _ON_A_WALL
        for rooms, wall in sorted(self._walls, key=lambda each: abs(each[1].offset - centre[1 - each[1].axis])):
            along, across = centre[wall.axis], centre[1 - wall.axis]
            is_there = abs(wall.offset - across) < reach and wall.low <= along <= wall.high
            # A slant of about 45° may have its steps either way.
            is_along = wall.axis == axis or spread.min() > 0.8 * spread.max()
            if is_there and is_along and (opening := self._cut(rooms, wall, along, max(line.length, least))):
                return opening
        return None

    def connect(self) -> set[int]:
        """Add doors until the largest room leads to all that it can, and give those rooms."""
        layout = self._layout
        reached = {max(range(len(layout.rooms)), key=lambda index: layout.rooms[index].area)}
        while True:
            if more := set().union(*map(layout.neighbours, reached)) - reached:
                reached |= more
                continue
            ways = [(rooms, wall) for rooms, wall in self._walls if len(rooms) == 2 and len(reached & set(rooms)) == 1]
            # A door is best off a room that has many already, such as a corridor.
            ways.sort(key=lambda way: (-sum(len(layout.neighbours(room)) for room in way[0]), -way[1].length))
            roomy_first = sorted(ways, key=lambda way: way[1].length < DOOR_WIDTH + 2 * JAMB)
            cuts = (self._cut(rooms, wall, wall.low, DOOR_WIDTH) for rooms, wall in roomy_first)
            if (door := next(filter(None, cuts), None)) is None:
                return reached
            layout.doors.append(Opening(door.rooms, door.at, door.width, is_drawn=False))

    def _cut(self, rooms: tuple[int, ...], wall: Side, along: float, width: float) -> Opening | None:
        width = min(on_grid(width), round(GRID * math.floor((wall.length - 2 * JAMB) / GRID), 2))
        if width < _NARROWEST_DOOR:
            return None
        reach = width / 2 + 2 * GRID
        along = on_grid(min(max(along, wall.low + reach), wall.high - reach))
        span = wall._replace(low=along - width / 2, high=along + width / 2)
        if intersect_sides([span], self._taken):
            return None
        self._taken.append(span)
        return Opening(rooms, wall.point(along), width)

    def _in_a_loose_wall(self, line: LineString, least: float) -> Opening | None:
        for wall in map(LineString, self._layout.walls):
            width = on_grid(min(max(line.length, least), wall.length - 2 * JAMB))
            if wall.distance(line.centroid) < _ON_A_WALL and width >= _NARROWEST_DOOR:
                x, y = wall.interpolate(wall.project(line.centroid)).coords[0]
                return Opening((), (round(x, 2), round(y, 2)), width)
        return None
