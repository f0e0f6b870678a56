"""Turning wall orders and room outlines into fixed objects, with openings for the doors."""

import math
from collections import defaultdict

from simgen.scene.draft import WALL_HEIGHT, WALL_THICKNESS, DoorOrder, Draft, SceneError, WallOrder
from simgen.scene.floor_plan import FloorPlan, sides
from simgen.world.assets import Asset, Part, Vec2
from simgen.world.canonical import rounded
from simgen.world.world import Door, SceneObject

DOOR_HEIGHT = 2.05

_COLOUR = "#e3ded3"
_DENSITY = 800.0


def build_walls(draft: Draft, plan: FloorPlan) -> tuple[list[SceneObject], list[Door]]:
    """Every wall of a scene, and every door in them."""
    orders = [*draft.walls, *_room_walls(draft, plan)]
    doors = [*plan.doors, *(_loose_door(order, orders) for order in draft.doors if not order.rooms)]
    return [_wall(order, doors) for order in orders], doors


def _room_walls(draft: Draft, plan: FloorPlan) -> list[WallOrder]:
    """One wall for each unbroken straight run of room sides, so that neighbours share theirs."""
    lines: dict[tuple[int, float], list[tuple[float, float, str]]] = defaultdict(list)
    for room, box in plan.rooms.items():
        for start, end in sides(box):
            axis = int(start[0] == end[0])
            lines[axis, start[1 - axis]].append((start[axis], end[axis], room))
    walls: list[WallOrder] = []
    for (axis, offset), spans in sorted(lines.items()):
        runs: list[tuple[float, float, str]] = []
        for low, high, room in sorted(spans):
            if runs and low <= runs[-1][1] + 1e-3:
                runs[-1] = (runs[-1][0], max(high, runs[-1][1]), runs[-1][2])
            else:
                runs.append((low, high, room))
        for low, high, room in runs:
            # Half a thickness more at each end fills the corners.
            a, b = low - WALL_THICKNESS / 2, high + WALL_THICKNESS / 2
            start, end = ((offset, a), (offset, b)) if axis else ((a, offset), (b, offset))
            name = f"{room}.{'west' if axis else 'south'}_wall"
            if offset != plan.rooms[room][1 - axis]:
                name = f"{room}.{'east' if axis else 'north'}_wall"
            walls.append(WallOrder(name, start, end, WALL_HEIGHT, WALL_THICKNESS, draft.rooms[room].line))
    return walls


def _yaw(wall: WallOrder) -> float:
    return rounded(math.degrees(math.atan2(wall.end[1] - wall.start[1], wall.end[0] - wall.start[0])) % 360)


def _offset(wall: WallOrder, point: Vec2) -> float | None:
    """How far along a wall, from its middle, a point lies. None if it is not on the wall."""
    length = math.dist(wall.start, wall.end)
    ux, uy = (wall.end[0] - wall.start[0]) / length, (wall.end[1] - wall.start[1]) / length
    x, y = point[0] - wall.start[0], point[1] - wall.start[1]
    on_wall = abs(x * uy - y * ux) <= wall.thickness / 2 + 0.01 and 0 <= x * ux + y * uy <= length
    return x * ux + y * uy - length / 2 if on_wall else None


def _loose_door(order: DoorOrder, walls: list[WallOrder]) -> Door:
    for wall in walls:
        if order.at is not None and _offset(wall, order.at) is not None:
            return Door(order.id, order.at, _yaw(wall), order.width, (), order.line)
    raise SceneError(f"door(): no wall passes through at={order.at}. Give a point on a wall.", order.line)


def _wall(order: WallOrder, doors: list[Door]) -> SceneObject:
    length, yaw = math.dist(order.start, order.end), _yaw(order)
    openings = sorted(
        (max(-length / 2, offset - door.width / 2), min(length / 2, offset + door.width / 2))
        for door in doors
        if abs(math.sin(math.radians(door.yaw - yaw))) < 0.02 and (offset := _offset(order, door.centre)) is not None
    )
    blocks, cursor = [], -length / 2
    for low, high in openings:
        blocks += [(cursor, low, 0.0), (max(low, cursor), high, DOOR_HEIGHT)]
        cursor = max(cursor, high)
    parts = tuple(
        Part(
            "box",
            (rounded(high - low), order.thickness, rounded(order.height - bottom)),
            (rounded((low + high) / 2), 0.0, round((order.height + bottom) / 2, 5)),
            _COLOUR,
        )
        for low, high, bottom in [*blocks, (cursor, length / 2, 0.0)]
        if high - low >= 1e-3 and order.height - bottom >= 1e-3
    )
    if not any(part.bottom < 1e-3 for part in parts):
        raise SceneError(f"Its doors leave nothing of {order.id}. Make them narrower.", order.line, (order.id,))
    mass = round(_DENSITY * length * order.thickness * order.height, 2)
    x, y = (rounded((a + b) / 2) for a, b in zip(order.start, order.end, strict=True))
    return SceneObject(order.id, "wall", Asset(parts, max(0.01, mass)), (x, y, 0.0), yaw, True, order.line)
