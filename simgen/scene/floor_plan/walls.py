"""Building walls as fixed objects, from wall specs and room outlines, with their doors and windows cut out."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from simgen.scene.floor_plan.building import Building
from simgen.scene.floor_plan.openings import window_top
from simgen.scene.floor_plan.sides import Side, outline_sides
from simgen.scene.spec import WALL_THICKNESS, OpeningSpec, SceneError, SceneSpec, WallSpec
from simgen.world.assets import Asset, Part, Vec2
from simgen.world.hashing import round_canonical
from simgen.world.materials import Finish
from simgen.world.world import Door, SceneObject, Window

DOOR_HEIGHT = 2.05

# A door this wide is a gate, and is this high if its wall allows.
_GATE_WIDTH = 2.4
_GATE_HEIGHT = 3.2
_GLASS = Finish("glass", "#bcd9e6")
_DOOR_LEAF = Finish("wood", "#7a5436")
_WINDOW_FRAME = Finish("plain", "#f4f2ec")
_DENSITY = 800.0
# The name of a wall, by its side's axis and outward direction.
_COMPASS = {(0, -1): "south", (0, 1): "north", (1, -1): "west", (1, 1): "east"}


class _Hole(NamedTuple):
    """An opening from `low` to `high` along a wall, measured from its middle, and the pane or leaf that fills it."""

    low: float
    high: float
    bottom: float
    top: float
    filling: Finish | None


def build_walls(
    scene: SceneSpec, building: Building, paint: Finish
) -> tuple[list[SceneObject], list[Door], list[Window]]:
    """Every wall, door and window of a scene, including the openings that the program gave only by a point."""
    specs = [*scene.walls, *_room_walls(scene, building)]
    doors = list(building.doors)
    windows = list(building.windows)
    for door in scene.doors:
        if not door.rooms:
            centre, wall = _wall_at("door", door, specs)
            doors.append(Door(door.id, centre, _yaw(wall), door.width, (), door.line, door.closed))
    for window in scene.windows:
        if not window.rooms:
            centre, wall = _wall_at("window", window, specs)
            top = window_top(window.sill, wall.height)
            if top <= window.sill:
                message = f"window(): {wall.id} is only {wall.height:g} m high. Give a lower sill=."
                raise SceneError(message, window.line)
            windows.append(Window(window.id, centre, _yaw(wall), window.width, window.sill, top, None, window.line))
    walls = [_build_wall(spec, _holes_in(spec, [*doors, *windows]), spec.finish or paint) for spec in specs]
    return walls, doors, windows


def _room_walls(scene: SceneSpec, building: Building) -> list[WallSpec]:
    """One wall for each unbroken straight run of room sides, so that adjacent rooms share a wall."""
    by_line: dict[tuple[int, float], list[tuple[Side, str]]] = defaultdict(list)
    for room, outline in building.rooms.items():
        for side in outline_sides(outline):
            by_line[side.axis, side.offset].append((side, room))
    walls = []
    name_counts: Counter[str] = Counter()
    for _, sides in sorted(by_line.items()):
        for run, rooms in _merge_collinear(sides):
            name = f"{rooms[0]}.{_COMPASS[run.axis, run.outward]}_wall"
            name_counts[name] += 1
            if name_counts[name] > 1:
                name += f"_{name_counts[name]}"
            # Half a thickness more at each end fills the corners.
            start = run.point(run.low - WALL_THICKNESS / 2)
            end = run.point(run.high + WALL_THICKNESS / 2)
            height = max(scene.rooms[room].height for room in rooms)
            walls.append(WallSpec(name, start, end, height, WALL_THICKNESS, scene.rooms[rooms[0]].line))
    return walls


def _merge_collinear(sides: list[tuple[Side, str]]) -> list[tuple[Side, list[str]]]:
    """Merge collinear sides that touch or overlap. Takes (side, room) pairs, and returns (run, rooms) pairs."""
    runs: list[tuple[Side, list[str]]] = []
    for side, room in sorted(sides):
        if runs and side.low <= runs[-1][0].high + 1e-3:
            run, rooms = runs.pop()
            runs.append((run._replace(high=max(side.high, run.high)), [*rooms, room]))
        else:
            runs.append((side, [room]))
    return runs


def _yaw(wall: WallSpec) -> float:
    return round_canonical(math.degrees(math.atan2(wall.end[1] - wall.start[1], wall.end[0] - wall.start[0])) % 360)


def _offset_along(wall: WallSpec, point: Vec2) -> float | None:
    """How far along a wall, from its middle, a point lies. None if it is not on the wall."""
    length = math.dist(wall.start, wall.end)
    ux, uy = (wall.end[0] - wall.start[0]) / length, (wall.end[1] - wall.start[1]) / length
    x, y = point[0] - wall.start[0], point[1] - wall.start[1]
    along = x * ux + y * uy
    is_on_wall = abs(x * uy - y * ux) <= wall.thickness / 2 + 0.01 and 0 <= along <= length
    return along - length / 2 if is_on_wall else None


def _wall_at(call: str, opening: OpeningSpec, walls: list[WallSpec]) -> tuple[Vec2, WallSpec]:
    """An opening's centre, and the first wall that passes through it."""
    for wall in walls:
        if opening.at is not None and _offset_along(wall, opening.at) is not None:
            return opening.at, wall
    raise SceneError(f"{call}(): no wall passes through at={opening.at}. Give a point on a wall.", opening.line)


def _holes_in(wall: WallSpec, openings: list[Door | Window]) -> list[_Hole]:
    half_length = math.dist(wall.start, wall.end) / 2
    yaw = _yaw(wall)
    holes = []
    for opening in openings:
        is_parallel = abs(math.sin(math.radians(opening.yaw - yaw))) < 0.02
        offset = _offset_along(wall, opening.centre) if is_parallel else None
        if offset is None:
            continue
        low = max(-half_length, offset - opening.width / 2)
        high = min(half_length, offset + opening.width / 2)
        if isinstance(opening, Window):
            holes.append(_Hole(low, high, opening.sill, opening.top, _GLASS))
        else:
            top = _GATE_HEIGHT if opening.width >= _GATE_WIDTH and wall.height > _GATE_HEIGHT else DOOR_HEIGHT
            holes.append(_Hole(low, high, 0.0, min(top, wall.height), _DOOR_LEAF if opening.closed else None))
    return sorted(holes, key=lambda hole: hole[:4])


def _build_wall(spec: WallSpec, holes: list[_Hole], finish: Finish) -> SceneObject:
    """A wall whose parts are the boxes between, under, over and in its holes. Its x axis runs along it."""
    length = math.dist(spec.start, spec.end)
    parts = []

    def add_box(
        low: float, high: float, bottom: float, top: float, box_finish: Finish = finish, thickness_share: float = 1.0
    ) -> None:
        if high - low >= 1e-3 and top - bottom >= 1e-3:
            thickness = max(0.001, thickness_share * spec.thickness)
            size = (round_canonical(high - low), round_canonical(thickness), round_canonical(top - bottom))
            centre = (round_canonical((low + high) / 2), 0.0, round((top + bottom) / 2, 5))
            parts.append(Part("box", size, centre, box_finish.colour, material=box_finish.material))

    built_to = -length / 2
    for hole in holes:
        low = max(hole.low, built_to)
        add_box(built_to, low, 0.0, spec.height)
        add_box(low, hole.high, 0.0, hole.bottom)
        add_box(low, hole.high, hole.top, spec.height)
        if hole.filling is not None:
            add_box(low, hole.high, hole.bottom, hole.top, hole.filling, thickness_share=0.4)
        if hole.filling is _GLASS and hole.high - low > 1:
            middle = (low + hole.high) / 2
            add_box(middle - 0.025, middle + 0.025, hole.bottom, hole.top, _WINDOW_FRAME, thickness_share=0.7)
        built_to = max(built_to, hole.high)
    add_box(built_to, length / 2, 0.0, spec.height)
    if not any(part.bottom < 1e-3 for part in parts):
        raise SceneError(f"Its doors leave nothing of {spec.id}. Make them narrower.", spec.line, (spec.id,))
    mass = max(0.01, round(_DENSITY * length * spec.thickness * spec.height, 2))
    x, y = (round_canonical((a + b) / 2) for a, b in zip(spec.start, spec.end, strict=True))
    return SceneObject(spec.id, "wall", Asset(tuple(parts), mass), (x, y, 0.0), _yaw(spec), fixed=True, line=spec.line)
