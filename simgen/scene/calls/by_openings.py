"""Sending an object that has been built to a door or a window."""

import math
from dataclasses import replace

import shapely

from simgen.core.errors import InputError
from simgen.scene.floor_plan.building import Building
from simgen.scene.solver.boxes import bounding_boxes
from simgen.scene.spec import ObjectSpec
from simgen.world.world import Door, SceneObject, Window


def opening_for(building: Building, word: object, item: SceneObject, room: str | None) -> Door | Window | None:
    """The door or the window that a word means: the nearest, and if it can be, one of the object's own room."""
    kinds: dict[str, list[Door] | list[Window]] = {"door": building.doors, "window": building.windows}
    found = [each for kind, some in kinds.items() for each in some if word in (kind, each.id)]
    if not found and word in ("door", "window"):
        raise InputError(f"No room has a {word}. Name another place.")
    return min(found, key=lambda o: (room not in _rooms_of(o), math.dist(o.centre, item.position[:2])), default=None)


def by_opening(building: Building, order: ObjectSpec, opening: Door | Window, room: str | None) -> ObjectSpec:
    """With its back to the same wall. The solver slides it along until it blocks nothing."""
    room = room if room in _rooms_of(opening) else _rooms_of(opening)[0]
    floor, (x, y) = shapely.Polygon(building.rooms[str(room)]), opening.centre
    out = bounding_boxes(order.asset).back + (0.07 if order.item.mount is None else 0.051)

    def ahead(yaw: float, distance: float) -> tuple[float, float]:
        return x + distance * math.cos(math.radians(yaw)), y + distance * math.sin(math.radians(yaw))

    def off_the_floor(yaw: float) -> tuple[bool, float]:
        """From an opening that is centred on a corner, the way in runs along the floor's edge."""
        step = shapely.Point(ahead(yaw, 0.1))
        return not floor.contains(step), floor.distance(step)

    inward = min((opening.yaw + 90, opening.yaw + 270), key=off_the_floor)
    return replace(order, home=(*ahead(inward, out), order.item.mount or 0.0, inward), room=room, against="wall")


def _rooms_of(opening: Door | Window) -> tuple[str | None, ...]:
    return opening.rooms if isinstance(opening, Door) else (opening.room,)
