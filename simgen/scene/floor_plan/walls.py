"""Turning wall orders and room outlines into fixed objects, with their doors and windows."""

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

_GATE_WIDTH, _GATE_HEIGHT = 2.4, 3.2
_GLASS, _LEAF, _FRAME = Finish("glass", "#bcd9e6"), Finish("wood", "#7a5436"), Finish("plain", "#f4f2ec")
_DENSITY = 800.0
_COMPASS = {(0, -1): "south", (0, 1): "north", (1, -1): "west", (1, 1): "east"}


class _Hole(NamedTuple):
    low: float
    high: float
    bottom: float
    top: float
    filling: Finish | None


def build_walls(
    draft: SceneSpec, building: Building, paint: Finish
) -> tuple[list[SceneObject], list[Door], list[Window]]:
    """Every wall of a scene, and every door and window in them."""
    orders = [*draft.walls, *_room_walls(draft, building)]
    doors, windows = list(building.doors), list(building.windows)
    for order in (order for order in draft.doors if not order.rooms):
        centre, wall = _wall_at("door", order, orders)
        doors.append(Door(order.id, centre, _yaw(wall), order.width, (), order.line, order.closed))
    for order in (order for order in draft.windows if not order.rooms):
        centre, wall = _wall_at("window", order, orders)
        top = window_top(order.sill, wall.height)
        if top <= order.sill:
            raise SceneError(f"window(): {wall.id} is only {wall.height:g} m high. Give a lower sill=.", order.line)
        windows.append(Window(order.id, centre, _yaw(wall), order.width, order.sill, top, None, order.line))
    return [_wall(order, _holes(order, doors, windows), order.finish or paint) for order in orders], doors, windows


def _room_walls(draft: SceneSpec, building: Building) -> list[WallSpec]:
    """One wall for each unbroken straight run of room sides, so that neighbours share theirs."""
    lines: dict[tuple[int, float], list[tuple[Side, str]]] = defaultdict(list)
    for room, outline in building.rooms.items():
        for side in outline_sides(outline):
            lines[side.axis, side.offset].append((side, room))
    walls: list[WallSpec] = []
    names: Counter[str] = Counter()
    for _, spans in sorted(lines.items()):
        runs: list[tuple[Side, list[str]]] = []
        for side, room in sorted(spans):
            if runs and side.low <= runs[-1][0].high + 1e-3:
                runs[-1] = (runs[-1][0]._replace(high=max(side.high, runs[-1][0].high)), [*runs[-1][1], room])
            else:
                runs.append((side, [room]))
        for run, rooms in runs:
            # Half a thickness more at each end fills the corners.
            start, end = run.point(run.low - WALL_THICKNESS / 2), run.point(run.high + WALL_THICKNESS / 2)
            name = f"{rooms[0]}.{_COMPASS[run.axis, run.outward]}_wall"
            names[name] += 1
            name += f"_{names[name]}" if names[name] > 1 else ""
            height = max(draft.rooms[room].height for room in rooms)
            walls.append(WallSpec(name, start, end, height, WALL_THICKNESS, draft.rooms[rooms[0]].line))
    return walls


def _yaw(wall: WallSpec) -> float:
    return round_canonical(math.degrees(math.atan2(wall.end[1] - wall.start[1], wall.end[0] - wall.start[0])) % 360)


def _offset(wall: WallSpec, point: Vec2) -> float | None:
    """How far along a wall, from its middle, a point lies. None if it is not on the wall."""
    length = math.dist(wall.start, wall.end)
    ux, uy = (wall.end[0] - wall.start[0]) / length, (wall.end[1] - wall.start[1]) / length
    x, y = point[0] - wall.start[0], point[1] - wall.start[1]
    on_wall = abs(x * uy - y * ux) <= wall.thickness / 2 + 0.01 and 0 <= x * ux + y * uy <= length
    return x * ux + y * uy - length / 2 if on_wall else None


def _wall_at(call: str, order: OpeningSpec, walls: list[WallSpec]) -> tuple[Vec2, WallSpec]:
    for wall in walls:
        if order.at is not None and _offset(wall, order.at) is not None:
            return order.at, wall
    raise SceneError(f"{call}(): no wall passes through at={order.at}. Give a point on a wall.", order.line)


def _holes(wall: WallSpec, doors: list[Door], windows: list[Window]) -> list[_Hole]:
    half, yaw, holes = math.dist(wall.start, wall.end) / 2, _yaw(wall), []
    openings: list[Door | Window] = [*doors, *windows]
    for each in openings:
        if abs(math.sin(math.radians(each.yaw - yaw))) >= 0.02 or (offset := _offset(wall, each.centre)) is None:
            continue
        low, high = max(-half, offset - each.width / 2), min(half, offset + each.width / 2)
        if isinstance(each, Window):
            holes.append(_Hole(low, high, each.sill, each.top, _GLASS))
        else:
            top = _GATE_HEIGHT if each.width >= _GATE_WIDTH and wall.height > _GATE_HEIGHT else DOOR_HEIGHT
            holes.append(_Hole(low, high, 0.0, min(top, wall.height), _LEAF if each.closed else None))
    return sorted(holes, key=lambda hole: hole[:4])


def _wall(order: WallSpec, holes: list[_Hole], finish: Finish) -> SceneObject:
    length, parts = math.dist(order.start, order.end), []

    def block(low: float, high: float, bottom: float, top: float, thickness: float, look: Finish) -> None:
        if high - low >= 1e-3 and top - bottom >= 1e-3:
            size = (round_canonical(high - low), round_canonical(thickness), round_canonical(top - bottom))
            centre = (round_canonical((low + high) / 2), 0.0, round((top + bottom) / 2, 5))
            parts.append(Part("box", size, centre, look.colour, material=look.material))

    cursor = -length / 2
    for hole in holes:
        low = max(hole.low, cursor)
        block(cursor, low, 0.0, order.height, order.thickness, finish)
        block(low, hole.high, 0.0, hole.bottom, order.thickness, finish)
        block(low, hole.high, hole.top, order.height, order.thickness, finish)
        if hole.filling is not None:
            block(low, hole.high, hole.bottom, hole.top, max(0.001, 0.4 * order.thickness), hole.filling)
        if hole.filling is _GLASS and hole.high - low > 1:
            middle = (low + hole.high) / 2
            block(middle - 0.025, middle + 0.025, hole.bottom, hole.top, max(0.001, 0.7 * order.thickness), _FRAME)
        cursor = max(cursor, hole.high)
    block(cursor, length / 2, 0.0, order.height, order.thickness, finish)
    if not any(part.bottom < 1e-3 for part in parts):
        raise SceneError(f"Its doors leave nothing of {order.id}. Make them narrower.", order.line, (order.id,))
    mass = round(_DENSITY * length * order.thickness * order.height, 2)
    x, y = (round_canonical((a + b) / 2) for a, b in zip(order.start, order.end, strict=True))
    asset = Asset(tuple(parts), max(0.01, mass))
    return SceneObject(order.id, "wall", asset, (x, y, 0.0), _yaw(order), True, order.line)
