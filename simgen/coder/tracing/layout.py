"""A traced plan in round metres, with doors that fit their walls and a way into every room."""

import itertools
import math
from dataclasses import dataclass, field

import numpy as np
import shapely
from shapely import LineString, Polygon

from simgen.coder.tracing.rooms import Outline
from simgen.kernel import Floats
from simgen.scene.plan.building import outline_of
from simgen.scene.plan.joining import DOOR_WIDTH, JAMB
from simgen.scene.plan.sides import Side, common, sides, without
from simgen.world.assets import Vec2

# In metres.
_GRID, _SHORTEST_SIDE = 0.05, 0.2
_NARROWEST_DOOR, _USABLE_DOOR = 0.55, 0.75
_ON_A_WALL = 0.3


@dataclass(frozen=True)
class Opening:
    """A door or a window of one or two `rooms`, by their index. With none it is in one of the loose walls."""

    rooms: tuple[int, ...]
    at: Vec2
    width: float
    is_drawn: bool = True


@dataclass
class Layout:
    """`walls` are those that bound no room. `lost` is the number of rooms that no door could be fitted to."""

    rooms: list[Polygon]
    walls: list[tuple[Vec2, Vec2]] = field(default_factory=list)
    doors: list[Opening] = field(default_factory=list)
    windows: list[Opening] = field(default_factory=list)
    lost: int = 0

    @property
    def size(self) -> Vec2:
        _, _, width, depth = shapely.total_bounds(self.rooms)
        return float(width), float(depth)

    def neighbours(self, room: int) -> set[int]:
        return {other for door in self.doors if room in door.rooms for other in door.rooms} - {room}


def lay_out(outline: Outline, scale: Vec2) -> Layout:
    """`scale` is the metres to a pixel along x and y."""
    origin = shapely.total_bounds(outline.rooms)[:2]

    def scaled(shapes: list[LineString] | list[Polygon]) -> list[shapely.Geometry]:
        return [shapely.transform(shape, lambda points: (points - origin) * scale) for shape in shapes]

    grid = _Grid(rooms := scaled(outline.rooms))
    floors = [shapely.make_valid(shapely.transform(room, grid.snap), method="structure") for room in rooms]
    floors = [max(shapely.get_parts(floor), key=lambda part: part.area) for floor in floors if floor.area > 0]
    floors.sort(key=lambda floor: (-floor.bounds[3], floor.bounds[0]))
    ends = [grid.near(shapely.get_coordinates(wall)).tolist() for wall in scaled(outline.walls)]
    walls = [((a[0], a[1]), (b[0], b[1])) for a, b in ends if math.dist(a, b) > _SHORTEST_SIDE]
    lost = 0
    while True:
        layout = Layout([Polygon(outline_of(floor)) for floor in floors], walls, lost=lost)
        fitter = _Fitter(layout)
        layout.doors = [door for line in scaled(outline.doors) if (door := fitter.fit(line, _USABLE_DOOR))]
        reached = fitter.connect()
        if len(reached) == len(floors):
            break
        floors, lost = [floors[index] for index in sorted(reached)], lost + len(floors) - len(reached)
    windows = (fitter.fit(line, 0) for line in scaled(outline.windows))
    layout.windows = [window for window in windows if window and len(window.rooms) < 2]
    return layout


def _round(value: float) -> float:
    return round(round(value / _GRID) * _GRID, 2) + 0.0


class _Grid:
    """The lines on which the rooms' walls lie. Lines closer than the shortest side of a room are one."""

    def __init__(self, rooms: list[Polygon]) -> None:
        self._lines = []
        for values in shapely.get_coordinates([room.simplify(1e-3) for room in rooms]).T:
            ordered = np.sort(values)
            groups = np.split(ordered, np.flatnonzero(np.diff(ordered) > _SHORTEST_SIDE - _GRID / 2) + 1)
            middles = [0.0, *(float(np.median(group)) for group in groups[1:-1]), float(ordered[-1])]
            self._lines.append(np.array([_round(middle) for middle in middles]))

    def snap(self, points: Floats) -> Floats:
        pairs = zip(self._lines, points.T, strict=True)
        return np.column_stack([lines[np.abs(values[:, None] - lines).argmin(axis=1)] for lines, values in pairs])

    def near(self, points: Floats) -> Floats:
        """On the lines where they are close, and otherwise only rounded."""
        snapped = self.snap(points)
        return np.where(np.abs(snapped - points) < _SHORTEST_SIDE, snapped, np.vectorize(_round)(points))


class _Fitter:
    """Puts openings into the walls of a layout, each clear of the corners and of the others."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        own = [sides(outline_of(room)) for room in layout.rooms]
        self._walls: list[tuple[tuple[int, ...], Side]] = [
            ((a, b), wall) for a, b in itertools.combinations(range(len(own)), 2) for wall in common(own[a], own[b])
        ]
        shared = [wall for _, wall in self._walls]
        self._walls += [((index,), wall) for index, each in enumerate(own) for wall in without(each, shared)]
        self._taken: list[Side] = []

    def fit(self, line: LineString, least: float) -> Opening | None:
        """The opening that a line spans, widened to `least` where its wall allows."""
        centre, spread = line.centroid.coords[0], np.ptp(shapely.get_coordinates(line), axis=0)
        if spread.min() > 0.1 * spread.max():
            return self._in_a_slant(line, least)
        axis = int(spread.argmax())
        for rooms, wall in sorted(self._walls, key=lambda each: abs(each[1].offset - centre[1 - axis])):
            is_there = abs(wall.offset - centre[1 - axis]) < _ON_A_WALL and wall.low <= centre[axis] <= wall.high
            if wall.axis == axis and is_there:
                return self._cut(rooms, wall, centre[axis], max(line.length, least))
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
        width = min(_round(width), round(_GRID * math.floor((wall.length - 2 * JAMB) / _GRID), 2))
        if width < _NARROWEST_DOOR:
            return None
        reach = width / 2 + 2 * _GRID
        along = _round(min(max(along, wall.low + reach), wall.high - reach))
        span = wall._replace(low=along - width / 2, high=along + width / 2)
        if common([span], self._taken):
            return None
        self._taken.append(span)
        return Opening(rooms, wall.point(along), width)

    def _in_a_slant(self, line: LineString, least: float) -> Opening | None:
        for wall in map(LineString, self._layout.walls):
            width = _round(min(max(line.length, least), wall.length - 2 * JAMB))
            if wall.distance(line.centroid) < _ON_A_WALL and width >= _NARROWEST_DOOR:
                x, y = wall.interpolate(wall.project(line.centroid)).coords[0]
                return Opening((), (round(x, 2), round(y, 2)), width)
        return None
