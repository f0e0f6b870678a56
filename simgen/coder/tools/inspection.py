"""The tools that examine a run's world: `inspect_objects` lists where things went, and `look` renders it."""

from collections.abc import Sequence
from typing import Literal

import shapely
from PIL import Image
from pydantic import Field

from simgen.checks.context import TOLERANCE, underside
from simgen.coder.tools.context import RunNumber, Seed, ToolArguments, ToolContext, ToolResult
from simgen.core.errors import InputError, unknown
from simgen.render import pictures
from simgen.render.images import encode_image
from simgen.render.preview.views import room_at
from simgen.rule_coder.program.codegen import plural
from simgen.scene.assets.catalogue import load_catalogue, normalize_name
from simgen.world.assets import Vec3
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import Door, Region, Room, SceneObject, World

_PAGE_SIZE = 30
_NEIGHBOURS_SHOWN = 3
_NEIGHBOUR_DISTANCE = 1.0
_SIZE = (800, 600)
_TILE_SIZE = (448, 336)
# Some clients refuse a result of over a megabyte, and Base64 adds a third.
_MAX_PNG_BYTES = 700_000


class _InspectArguments(ToolArguments):
    id: str = Field("", description="An object's id, or a part of it.")
    category: str = ""
    room: str = Field("", description='A room\'s id or kind, or "outside".')
    skip: int = Field(0, ge=0, description="How many to pass over, for the next page.")
    run: RunNumber = None
    seed: Seed = None


def inspect_objects(context: ToolContext, given: _InspectArguments) -> ToolResult:
    """List a run's objects: pose, size, room, line, what each stands on, and its neighbours.

    With no filter it also gives the rooms, doors and regions.
    """
    title, world = context.world(given.run, given.seed)
    chosen = _filter_objects(world, given)
    lines = [f"{title}: {len(chosen)} found. Positions are (x, y, underside), and sizes depth x width x height."]
    if not (given.id or given.category or given.room or given.skip):
        lines += _describe_layout(world)
    footprints = shapely.STRtree([shapely.Polygon(bounding_rectangle(item)) for item in world.objects])
    page_end = given.skip + _PAGE_SIZE
    lines += [_describe_object(item, world, footprints) for item in chosen[given.skip : page_end]]
    if len(chosen) > page_end:
        lines.append(f"There are {len(chosen) - page_end} more. Give skip={page_end}, or a filter.")
    return ToolResult("\n".join(lines))


def _filter_objects(world: World, given: _InspectArguments) -> list[SceneObject]:
    """The objects that pass the filters. Walls are numerous, so they are listed only on request."""
    items = [item for item in world.objects if given.id or given.category or not item.is_wall]
    if given.id:
        items = [item for item in items if item.id == given.id] or [item for item in items if given.id in item.id]
        if not items:
            raise InputError(unknown("object", given.id, [item.id for item in world.objects]))
    if given.category:
        category = normalize_name(given.category)
        names = {given.category, category, load_catalogue().names.get(category)}
        names |= {name for name in world.object_counts if plural(name) == category}
        if names.isdisjoint(world.object_counts):
            raise InputError(unknown("category in this world", given.category, world.object_counts))
        items = [item for item in items if item.category in names]
    if given.room:
        rooms = _room_ids(given.room, world)
        items = [item for item in items if _room_id_at(item.position, world) in rooms]
    return items


def _room_ids(name: str, world: World) -> set[str]:
    """The ids of the rooms whose id or kind is `name`, or else {"outside"} if that is the name."""
    found = {room.id for room in world.rooms if normalize_name(name) in (room.id, room.kind)}
    if not found and name != "outside":
        raise InputError(unknown("room", name, ["outside", *(room.id for room in world.rooms)]))
    return found or {"outside"}


def _room_id_at(point: Sequence[float], world: World) -> str:
    index = room_at(world, *point[:2])
    return "outside" if index is None else world.rooms[index].id


def _describe_layout(world: World) -> list[str]:
    described = {
        "rooms": [_describe_space(room) for room in world.rooms],
        "doors": [_describe_door(door) for door in world.doors],
        "regions": [_describe_space(region) for region in world.regions if region.kind != "marking"],
    }
    lines = []
    for kind, found in described.items():
        lines += found[:_PAGE_SIZE]
        if len(found) > _PAGE_SIZE:
            lines.append(f"There are {len(found) - _PAGE_SIZE} more {kind}.")
    return lines


def _describe_door(door: Door) -> str:
    text = f"{door.id}: at {_format_point(door.centre)}, {door.width:g} m wide"
    if door.rooms:
        text += f", joins {' and '.join((*door.rooms, 'outside')[:2])}"
    if door.closed:
        text += ", closed"
    return text


def _describe_space(space: Room | Region) -> str:
    shape = shapely.Polygon(space.outline, space.holes if isinstance(space, Region) else ())
    extent = f"from {_format_point(shape.bounds[:2])} to {_format_point(shape.bounds[2:])}"
    return f"{space.id}: {extent}, {shape.area:.1f} m²"


def _describe_object(item: SceneObject, world: World, footprints: shapely.STRtree) -> str:
    nearby = _nearby_objects(item, world, footprints)
    support = next((other for gap, other in nearby if gap == 0 and _rests_on(item, other)), None)
    room = _room_id_at(item.position, world)
    neighbours = [
        f"{other.id} {gap:.2f} m"
        for gap, other in nearby
        if other is not support
        and not _rests_on(other, item)
        and (other.is_wall or _room_id_at(other.position, world) == room)
    ]
    facts = [
        f"{item.id}: {item.category} at {_format_point(item.position)}, yaw {item.yaw:.0f}",
        " x ".join(f"{side:.3g}" for side in item.asset.size),
    ]
    if world.rooms:
        facts.append(room)
    if item.line:
        facts.append(f"line {item.line}")
    if underside(item) <= TOLERANCE:
        facts.append("on the ground")
    elif support is not None:
        facts.append(f"on {support.id}")
    else:
        facts.append("hung" if item.fixed else "in the air")
    if neighbours:
        facts.append(f"near {', '.join(neighbours[:_NEIGHBOURS_SHOWN])}")
    return "; ".join(facts)


def _nearby_objects(item: SceneObject, world: World, footprints: shapely.STRtree) -> list[tuple[float, SceneObject]]:
    """The objects close to `item`, nearest first, each with the gap between their footprints in metres."""
    footprint = shapely.Polygon(bounding_rectangle(item))
    nearby = [
        (round(footprint.distance(footprints.geometries[index]), 3), world.objects[index])
        for index in footprints.query(footprint, "dwithin", _NEIGHBOUR_DISTANCE)
        if world.objects[index] is not item
    ]
    return sorted(nearby, key=lambda pair: (pair[0], pair[1].id))


def _rests_on(item: SceneObject, other: SceneObject) -> bool:
    """Whether the item is off the ground, and level with the top of one of the other's parts."""
    bottom = underside(item)
    if bottom <= TOLERANCE:
        return False
    return any(abs(other.position[2] + part.top - bottom) <= TOLERANCE for part in other.asset.parts)


def _format_point(values: Sequence[float]) -> str:
    # Adding 0 turns -0.0 into 0.0.
    return f"({', '.join(f'{round(value, 2) + 0:g}' for value in values)})"


class _LookArguments(ToolArguments):
    view: Literal["all", "overview", "top", "eye", "findings"] | None = Field(
        None, description="all, the default, is six views on one sheet. findings marks them on the top view."
    )
    pose: list[float] | None = Field(None, min_length=3, max_length=3, description="x, y and yaw, for the eye view.")
    room: str = Field("", description="For the eye view, in place of a pose: a room's id or kind.")
    run: RunNumber = None
    seed: Seed = None


def look(context: ToolContext, given: _LookArguments) -> ToolResult:
    """See pictures of the world that a run built, even if it was rejected."""
    has_viewpoint = given.pose is not None or bool(given.room)
    view = given.view or ("eye" if has_viewpoint else "all")
    if has_viewpoint and view != "eye":
        raise InputError(f"A pose or a room is for the eye view, not for {view}. Leave out one of the two.")
    if view == "findings" and not context.checks:
        raise InputError("There are no findings to show here. Choose another view.")
    title, world = context.world(given.run, given.seed)
    x0, y0, x1, y1 = world.bounds
    axes = f"x runs to the right from {x0:g} to {x1:g}, and y upwards from {y0:g} to {y1:g}"
    match view:
        case "all":
            picture = pictures.render_tour(world, *_TILE_SIZE)
            note = f"six views. In the top view, {axes}"
        case "overview":
            picture = pictures.render_preview(world, *_SIZE)
            note = "from above and to one side, with near walls cut off"
        case "top":
            picture = pictures.render_top(world, *_SIZE)
            note = f"from above. {axes}"
        case "findings":
            picture = pictures.render_findings(world, *_SIZE)
            note = f"its findings, numbered. {axes}"
        case "eye":
            x, y, yaw = given.pose or _viewpoint(world, given.room)
            picture = pictures.render_eye_level(world, *_SIZE, pose=(x, y, yaw))
            note = f"at eye level from ({x:g}, {y:g}), with yaw {yaw:g}"
    return ToolResult(f"{title}: {note}.", (_small_png(picture),))


def _viewpoint(world: World, room: str) -> Vec3:
    if not room:
        return pictures.viewpoints(world, 1)[0]
    rooms = _room_ids(room, world)
    for pose in pictures.viewpoints(world, len(world.rooms) + 2):
        if _room_id_at(pose, world) in rooms:
            return pose
    raise InputError(f"No good viewpoint was found in {room}. Give a pose; inspect_objects tells where the room is.")


def _small_png(picture: Image.Image) -> bytes:
    png = encode_image(picture, ".png")
    return png if len(png) <= _MAX_PNG_BYTES else encode_image(picture.convert("RGB").quantize(), ".png")
