"""Edits of kept objects. Each changes the specs in place, and the solver then finds the new poses.

`item` is always the object as it was kept, and `line` is the line of the program that asks for the edit.
"""

import math
from dataclasses import replace

import shapely

from simgen.core.errors import InputError
from simgen.scene.floor_plan.building import Building
from simgen.scene.geometry import Pose, cos_sin, rectangle_polygon, relative_pose
from simgen.scene.incremental.displacement import dependants, release
from simgen.scene.solver.boxes import bounding_boxes
from simgen.scene.solver.relations import support_surfaces
from simgen.scene.spec import AssetSpec, ObjectSpec, ObjectSpecs
from simgen.world.assets import Asset, Vec2, Vec3
from simgen.world.world import Door, SceneObject, Window

# The distance from the middle of a room's wall to the back of an object that stands against it, or hangs on it.
_STANDING_OFFSET = 0.07
_HANGING_OFFSET = 0.051
_STANDING_MINUS_HANGING = 0.019
_REPLACEMENT_SPACING = 0.1


def pin_asset(spec: ObjectSpec, asset: Asset, scale: Vec3 = (1, 1, 1)) -> AssetSpec:
    """An asset spec that always gives `asset`, which is the spec's own asset at the given `scale`."""

    def rescale(_: ObjectSpec, extra_scale: Vec3) -> Asset:
        return spec.asset_spec.rescale(
            spec, (scale[0] * extra_scale[0], scale[1] * extra_scale[1], scale[2] * extra_scale[2])
        )

    return replace(spec.asset_spec, make=lambda _: asset, rescale=rescale)


def remove(objects: ObjectSpecs, ids: list[str]) -> list[str]:
    """Remove objects and whatever stands on them, and return all the removed ids. Seats around them stay."""
    removed = ids + dependants(objects, ids, relations=("on",))
    for name in removed:
        del objects[name]
    for spec in objects.values():
        if spec.anchor is not None and spec.anchor not in objects:
            objects[spec.id] = replace(spec, relation=None, anchor=None)
    return removed


def unconstrain(objects: ObjectSpecs, name: str, line: int | None) -> ObjectSpec:
    """Release an object and its dependants, and return a spec for it with no placement constraints."""
    release(objects, name)
    return ObjectSpec(name, objects[name].asset_spec, line, objects[name].fixed)


def move_to(objects: ObjectSpecs, item: SceneObject, at: tuple[float, ...], yaw: float, line: int | None) -> None:
    """Put an object exactly at (x, y, z). With no z it keeps its height, unless it leaves what it stood on."""
    x, y = at[:2]
    old = objects[item.id]
    support = objects[old.anchor].kept if old.relation == "on" and old.anchor else None
    if len(at) == 3:
        z = at[2]
    elif support is not None and not shapely.contains_xy(rectangle_polygon(support), x, y):
        z = 0.0
    else:
        z = item.position[2]
    objects[item.id] = replace(unconstrain(objects, item.id, line), at=(x, y, z), yaw=yaw)


def turn(objects: ObjectSpecs, item: SceneObject, yaw: float, line: int | None) -> None:
    """Turn an object to a yaw, as near as can be to where it stands."""
    if objects[item.id].is_hung:
        raise InputError(f"{item.id} hangs on a wall, so it cannot turn. Move it to another.")
    release(objects, item.id)
    spec = replace(objects[item.id], line=line, against=None)
    if spec.relation == "on" and spec.offset is not None:
        objects[item.id] = replace(spec, yaw=yaw, offset=(*spec.offset[:3], spec.offset[3] + yaw - item.yaw))
    else:
        objects[item.id] = replace(spec, target=(*item.position, yaw), relation=None, anchor=None, offset=None)


def find_opening(building: Building, word: object, item: SceneObject, room: str | None) -> Door | Window | None:
    """The door or window that an id, "door" or "window" means: the nearest, if possible in the object's room."""
    openings: list[Door | Window] = [door for door in building.doors if word in ("door", door.id)]
    openings += [window for window in building.windows if word in ("window", window.id)]
    if not openings and word in ("door", "window"):
        raise InputError(f"No room has a {word}. Name another place.")

    def remoteness(opening: Door | Window) -> tuple[bool, float]:
        return room not in _rooms_of(opening), math.dist(opening.centre, item.position[:2])

    return min(openings, key=remoteness, default=None)


def beside_opening(building: Building, spec: ObjectSpec, opening: Door | Window, room: str | None) -> ObjectSpec:
    """A spec that puts an object's back to the wall at an opening. The solver slides it until it blocks nothing."""
    if room not in _rooms_of(opening):
        room = _rooms_of(opening)[0]
    floor = building.floors[str(room)]

    def from_opening(yaw: float, distance: float) -> Vec2:
        cos, sin = cos_sin(yaw)
        return opening.centre[0] + distance * cos, opening.centre[1] + distance * sin

    def leaves_the_floor(yaw: float) -> tuple[bool, float]:
        # From an opening that is centred on a corner, the way in runs along the floor's edge.
        step = shapely.Point(from_opening(yaw, 0.1))
        return not floor.contains(step), floor.distance(step)

    inward = min((opening.yaw + 90, opening.yaw + 270), key=leaves_the_floor)
    distance = bounding_boxes(spec.asset).back + (_HANGING_OFFSET if spec.is_hung else _STANDING_OFFSET)
    return replace(spec, target=(*from_opening(inward, distance), spec.mount_height, inward), room=room, against="wall")


def _rooms_of(opening: Door | Window) -> tuple[str | None, ...]:
    return opening.rooms if isinstance(opening, Door) else (opening.room,)


def rescale(objects: ObjectSpecs, item: SceneObject, scale: Vec3, line: int | None) -> None:
    """Scale an object where it stands. Its back stays at its wall, and its dependants keep their places if they can."""
    old = objects[item.id]
    asset = old.asset_spec.rescale(old, scale)
    release(objects, item.id)
    new = replace(objects[item.id], asset_spec=pin_asset(old, asset, scale), line=line)
    if new.target is not None and new.against:
        ahead = bounding_boxes(asset).back - bounding_boxes(item.asset).back
        new = replace(new, target=relative_pose(item, ahead, 0, 0, item.position[2]))
    elif new.relation == "on" and max(scale[:2]) > 1:
        # It may no longer lie wholly on the surface there.
        new = replace(new, offset=None)
    objects[item.id] = new
    for other in objects.values():
        if other.anchor != item.id or other.offset is None:
            continue
        if other.relation == "around":
            objects[other.id] = replace(other, offset=_seat_offset(other.offset, item, asset))
        else:
            objects[other.id] = replace(other, offset=_surface_offset(other.offset, item, asset))


def _seat_offset(offset: Pose, table: SceneObject, new_asset: Asset) -> Pose:
    """The offset of a seat once its table has a new size, at the same gap from the table's edge."""
    x, y, z, yaw = offset
    old_depth, old_width, _ = table.asset.size
    new_depth, new_width, _ = new_asset.size
    radius = math.hypot(x, y)
    if bounding_boxes(table.asset).is_round and radius:
        growth = 1 + (new_depth - old_depth) / 2 / radius
        return x * growth, y * growth, z, yaw
    is_left_or_right = abs(math.cos(math.radians(yaw))) < 0.7
    if is_left_or_right:
        return x * min(1, new_depth / old_depth), y + math.copysign(1, y) * (new_width - old_width) / 2, z, yaw
    return x + math.copysign(1, x) * (new_depth - old_depth) / 2, y * min(1, new_width / old_width), z, yaw


def _surface_offset(offset: Pose, support: SceneObject, new_asset: Asset) -> Pose | None:
    """The offset of an object once its support has a new size. None if the solver must find it a new place."""
    x, y, z, yaw = offset
    old_depth, old_width, old_height = support.asset.size
    new_depth, new_width, new_height = new_asset.size
    heights = [part.top for part in support_surfaces(new_asset)]
    if not heights or new_depth < old_depth or new_width < old_width:
        return None
    return x, y, min(heights, key=lambda height: abs(height - z * new_height / old_height)), yaw


def substitute(objects: ObjectSpecs, item: SceneObject, new_ids: list[str]) -> None:
    """Put new objects side by side in an object's place. Its dependants move to the first new object, if they fit."""
    old = objects[item.id]
    orphans = [name for name in dependants(objects, [item.id]) if objects[name].anchor == item.id]
    release(objects, item.id)
    old_offset = objects[item.id].offset
    for index, name in enumerate(new_ids):
        new = objects[name]
        column = index - (len(new_ids) - 1) / 2
        if old.relation and not new.is_hung:
            offset = old_offset if column == 0 and old.relation == "around" else None
            new = replace(new, relation=old.relation, anchor=old.anchor, offset=offset, against=None, within=())
        elif old.against or not new.is_hung:
            new = replace(new, target=_replacement_pose(new, old, item, column), against=old.against)
        objects[name] = new
    for name in orphans:
        objects[name] = replace(objects[name], anchor=new_ids[0], offset=None, optional=True)
    del objects[item.id]


def _replacement_pose(new: ObjectSpec, old: ObjectSpec, item: SceneObject, column: float) -> Pose:
    """The pose of a replacement that is `column` widths to the left of the old object, with its back at any wall."""
    boxes = bounding_boxes(new.asset)
    ahead = boxes.back - bounding_boxes(item.asset).back if old.against else 0.0
    if old.is_hung != new.is_hung:
        ahead += _STANDING_MINUS_HANGING if old.is_hung else -_STANDING_MINUS_HANGING
    return relative_pose(item, ahead, column * (boxes.width + _REPLACEMENT_SPACING), 0.0, new.mount_height)
