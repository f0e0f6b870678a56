"""Letting go of objects that were kept, as few as will do, so that a change has room."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import shapely

from simgen.scene.floor_plan.building import Building
from simgen.scene.solver.boxes import SOLID, owners_hit, transform_boxes
from simgen.scene.solver.layout import approach_of, parts_of
from simgen.scene.solver.nudging import offset_of, pose_of
from simgen.scene.spec import ObjectSpec
from simgen.world.findings import Finding
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import SceneObject

Orders = dict[str, ObjectSpec]

_FARTHER = (0.1, 2.5)
_ONE_BY_ONE = 10
_AT_ONCE = (3, 8, 24)


def followers(objects: Orders, leaders: Iterable[str], relations: tuple[str, ...] = ("on", "around")) -> list[str]:
    """What stands on some objects or round them, and so on. Each comes after its anchor."""
    found = list(leaders)
    count, seen = len(found), set(found)
    related = [order for order in objects.values() if order.relation in relations]
    for name in found:
        more = [order.id for order in related if order.anchor == name and order.id not in seen]
        found += more
        seen.update(more)
    return found[count:]


def let_go(objects: Orders, name: str, displaced: bool = False) -> None:
    """Have the solver place an object again, where it is or else as near as can be, with all that follows it."""
    before = {each: objects[each] for each in (name, *followers(objects, [name]))}
    for order in before.values():
        if (item := order.kept) is None:
            continue
        loose = replace(order, at=None, kept=None, yaw=None, displaced=pose_of(item) if displaced else None)
        anchor = before.get(str(order.anchor)) or objects.get(str(order.anchor))
        if anchor is not None and anchor.kept is not None:
            loose = replace(loose, offset=offset_of(item, anchor.kept), room=order.room if order.id == name else None)
        else:
            loose = replace(loose, home=pose_of(item), relation=None, anchor=None)
        # The solver takes them in turn, so whatever was asked for first has the first choice.
        del objects[order.id]
        objects[order.id] = loose


def clear_the_way(objects: Orders, newcomers: list[SceneObject]) -> None:
    """Let go of the kept objects that some others would cut into."""
    for newcomer in newcomers:
        solid = parts_of(newcomer)
        for name in list(objects):
            if (item := objects[name].kept) and len(owners_hit(parts_of(item), solid, SOLID, -1e-3)):
                let_go(objects, name, displaced=True)


def clear_the_building(objects: Orders, before: Building, after: Building) -> None:
    """Let go of what stands before a new door, or where a new room is."""
    if before is after:
        return
    ways = [
        transform_boxes(approach_of(door), *door.centre, 0.0, float(door.yaw))
        for door in after.doors[len(before.doors) :]
    ]
    floors = shapely.union_all([shapely.Polygon(o) for name, o in after.rooms.items() if name not in before.rooms])
    for name in list(objects):
        if (item := objects[name].kept) is None:
            continue
        blocks = any(len(owners_hit(parts_of(item), way, SOLID, -1e-3)) for way in ways)
        if blocks or (objects[name].room is None and floors.intersects(shapely.polygons(bounding_rectangle(item)))):
            let_go(objects, name, displaced=True)


def ways_to_make_room(objects: Orders, stuck: ObjectSpec) -> Iterator[Orders]:
    """The orders with ever more let go: nothing, the seats at its table, each neighbour, several, and its table."""
    yield objects
    if (eased := _eased(stuck)) is not None:
        alike = [o for o in objects.values() if o.kept is None and (o.line, o.category) == (stuck.line, stuck.category)]
        objects = objects | {order.id: replace(order, **eased) for order in alike}
        yield objects
    kept = [(order, order.kept) for order in objects.values() if order.kept is not None]
    mates = [(o, item) for o, item in kept if stuck.anchor and (o.anchor, o.relation) == (stuck.anchor, stuck.relation)]
    # Seats that follow a table which has just been moved or resized are no longer kept, and have an offset.
    seats = [o for o in objects.values() if (o.anchor, o.relation) == (stuck.anchor, "around") and (o.kept or o.offset)]
    if seats and stuck.relation == "around":
        reseated = dict(objects)
        for order in seats:
            let_go(reseated, order.id, displaced=True)
            reseated[order.id] = replace(reseated[order.id], offset=None, distance=stuck.distance)
        yield reseated
    leader = stuck
    while leader.at is None and leader.anchor in objects:
        leader = objects[leader.anchor]
    spot = leader.at or leader.home
    near = [(o, item) for o, item in kept if o.anchor is None and o is not leader and leader.room in (None, o.room)]

    def reluctance(item: SceneObject) -> float:
        return math.dist(spot[:2], item.position[:2]) if spot else item.asset.size[0] * item.asset.size[1]

    names = [
        item.id for item in sorted((item for _, item in (mates if stuck.relation == "on" else near)), key=reluctance)
    ]
    several = sorted({min(count, len(names)) for count in _AT_ONCE} - {0, 1})
    for chosen in (*([name] for name in names[:_ONE_BY_ONE]), *(names[:count] for count in several)):
        loosened = dict(objects)
        for name in chosen:
            let_go(loosened, name, displaced=True)
        yield loosened
    if stuck.relation == "around" and leader.kept is not None:
        loosened = dict(objects)
        let_go(loosened, leader.id, displaced=True)
        newcomers = [name for name in followers(objects, [leader.id]) if objects[name].kept is None]
        loosened |= {name: loosened.pop(name) for name in newcomers}
        yield loosened


def _eased(order: ObjectSpec) -> dict[str, Any] | None:
    """What the program left to the solver, and can give way."""
    if order.against == "corner" and order.by_habit:
        return {"against": "wall"}
    return {"distance": _FARTHER} if order.relation == "near" and order.distance is None else None


def displacements(orders: Orders, objects: list[SceneObject]) -> Iterator[Finding]:
    """A warning for each object that has in fact moved to make room."""
    for item in objects:
        if item.id in orders and (was := orders[item.id].displaced) is not None:
            distance = math.dist(was[:3], item.position)
            if distance > 1e-3 or abs((was[3] - item.yaw + 180) % 360 - 180) > 1e-2:
                message = f"{item.id} moved {distance:.2f} m to make room."
                yield Finding("code", message, (item.id,), item.line, "warning")
