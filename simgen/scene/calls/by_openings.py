"""Sending an object that has been built to a door or a window."""

import math
from dataclasses import replace

import shapely

from simgen.errors import InputError
from simgen.scene.draft import ObjectOrder, Pose
from simgen.scene.plan.building import Building
from simgen.scene.solver.blocks import bulk_of
from simgen.world.world import Door, SceneObject, Window


def opening_for(building: Building, word: object, item: SceneObject, room: str | None) -> Door | Window | None:
    """The door or the window that a word means: the nearest, and if it can be, one of the object's own room."""
    kinds: dict[str, list[Door] | list[Window]] = {"door": building.doors, "window": building.windows}
    found = [each for kind, some in kinds.items() for each in some if word in (kind, each.id)]
    if not found and word in ("door", "window"):
        raise InputError(f"No room has a {word}. Name another place.")
    return min(found, key=lambda o: (room not in _rooms_of(o), math.dist(o.centre, item.position[:2])), default=None)


def by_opening(building: Building, order: ObjectOrder, opening: Door | Window, room: str | None) -> ObjectOrder:
    """With its back to the same wall. The solver slides it along until it blocks nothing."""
    room = room if room in _rooms_of(opening) else _rooms_of(opening)[0]
    floor, (x, y) = shapely.Polygon(building.rooms[str(room)]), opening.centre
    out = bulk_of(order.asset).back + (0.07 if order.item.mount is None else 0.051)
    homes: list[Pose] = []
    for yaw in (opening.yaw + 90, opening.yaw + 270):
        cos, sin = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
        if shapely.contains_xy(floor, x + 0.1 * cos, y + 0.1 * sin):
            homes.append((x + out * cos, y + out * sin, order.item.mount or 0.0, yaw))
    return replace(order, home=homes[0], room=room, against="wall")


def _rooms_of(opening: Door | Window) -> tuple[str | None, ...]:
    return opening.rooms if isinstance(opening, Door) else (opening.room,)
