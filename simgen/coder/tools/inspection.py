"""The tool that tells where the solver put things.

The tool that draws a world.
"""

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
from simgen.render.preview.viewpoints import room_at
from simgen.rule_coder.program.codegen import plural
from simgen.scene.assets.catalogue import load_catalogue, normalize_name
from simgen.world.assets import Vec3
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import Region, Room, SceneObject, World

_PAGE, _NEIGHBOURS, _NEAR = 30, 3, 1.0


class _Inspecting(ToolArguments):
    id: str = Field("", description="An object's id, or a part of it.")
    category: str = ""
    room: str = Field("", description='A room\'s id or kind, or "outside".')
    skip: int = Field(0, ge=0, description="How many to pass over, for the next page.")
    run: RunNumber = None
    seed: Seed = None


def inspect_objects(context: ToolContext, given: _Inspecting) -> ToolResult:
    """List a run's objects: pose, size, room, line, what each stands on, and its neighbours.

    With no filter it also gives the rooms, doors and regions.
    """
    title, world = context.world(given.run, given.seed)
    chosen = _chosen(world, given)
    page, rest = chosen[given.skip : given.skip + _PAGE], len(chosen) - given.skip - _PAGE
    lines = [f"{title}: {len(chosen)} found. Positions are (x, y, underside), and sizes depth x width x height."]
    if not (given.id or given.category or given.room or given.skip):
        lines += _layout(world)
    footprints = shapely.STRtree([shapely.Polygon(bounding_rectangle(item)) for item in world.objects])
    lines += [_describe(item, world, footprints) for item in page]
    if rest > 0:
        lines.append(f"There are {rest} more. Give skip={given.skip + _PAGE}, or a filter.")
    return ToolResult("\n".join(lines))


def _chosen(world: World, given: _Inspecting) -> list[SceneObject]:
    """Walls are many and dull, so they come only when they are asked for."""
    items = [item for item in world.objects if given.id or given.category or not item.is_wall]
    if given.id:
        items = [item for item in items if item.id == given.id] or [item for item in items if given.id in item.id]
        if not items:
            raise InputError(unknown("object", given.id, [item.id for item in world.objects]))
    if given.category:
        names = {
            given.category,
            normalize_name(given.category),
            load_catalogue().names.get(normalize_name(given.category)),
        }
        names |= {name for name in world.object_counts if plural(name) == normalize_name(given.category)}
        if names.isdisjoint(world.object_counts):
            raise InputError(unknown("category in this world", given.category, world.object_counts))
        items = [item for item in items if item.category in names]
    if given.room:
        rooms = rooms_named(given.room, world)
        items = [item for item in items if room_around(item.position, world) in rooms]
    return items


def rooms_named(name: str, world: World) -> set[str]:
    """The ids of the rooms with an id or a kind, or "outside"."""
    found = {room.id for room in world.rooms if normalize_name(name) in (room.id, room.kind)}
    if not found and name != "outside":
        raise InputError(unknown("room", name, ["outside", *(room.id for room in world.rooms)]))
    return found or {"outside"}


def room_around(point: Sequence[float], world: World) -> str:
    index = room_at(world, *point[:2])
    return "outside" if index is None else world.rooms[index].id


def _layout(world: World) -> list[str]:
    doors = [
        f"{door.id}: at {_point(door.centre)}, {door.width:g} m wide"
        + f", joins {' and '.join((*door.rooms, 'outside')[:2])}" * bool(door.rooms)
        + ", closed" * door.closed
        for door in world.doors
    ]
    regions = [_space(region) for region in world.regions if region.kind != "marking"]
    lines = []
    for kind, found in (("rooms", [_space(room) for room in world.rooms]), ("doors", doors), ("regions", regions)):
        lines += found[:_PAGE] + [f"There are {len(found) - _PAGE} more {kind}."] * (len(found) > _PAGE)
    return lines


def _space(space: Room | Region) -> str:
    shape = shapely.Polygon(space.outline, space.holes if isinstance(space, Region) else ())
    return f"{space.id}: from {_point(shape.bounds[:2])} to {_point(shape.bounds[2:])}, {shape.area:.1f} m²"


def _describe(item: SceneObject, world: World, footprints: shapely.STRtree) -> str:
    own = shapely.Polygon(bounding_rectangle(item))
    near = footprints.query(own, "dwithin", _NEAR)
    gaps = [(round(own.distance(footprints.geometries[index]), 3), world.objects[index]) for index in near]
    others = sorted(((gap, other) for gap, other in gaps if other is not item), key=lambda pair: (pair[0], pair[1].id))
    holder = next((other for gap, other in others if gap == 0 and _rests_on(item, other)), None)
    room = room_around(item.position, world)
    beside = [
        f"{other.id} {gap:.2f} m"
        for gap, other in others
        if other is not holder
        and not _rests_on(other, item)
        and (other.is_wall or room_around(other.position, world) == room)
    ][:_NEIGHBOURS]
    if underside(item) <= TOLERANCE:
        support = "on the ground"
    else:
        support = f"on {holder.id}" if holder else "hung" if item.fixed else "in the air"
    facts = [
        f"{item.id}: {item.category} at {_point(item.position)}, yaw {item.yaw:.0f}",
        " x ".join(f"{side:.3g}" for side in item.asset.size),
        room if world.rooms else "",
        f"line {item.line}" if item.line else "",
        support,
        f"near {', '.join(beside)}" if beside else "",
    ]
    return "; ".join(filter(None, facts))


def _rests_on(item: SceneObject, other: SceneObject) -> bool:
    """Whether it is aloft, and level with the top of one of the other's parts."""
    bottom = underside(item)
    return bottom > TOLERANCE and any(
        abs(other.position[2] + part.top - bottom) <= TOLERANCE for part in other.asset.parts
    )


def _point(values: Sequence[float]) -> str:
    return f"({', '.join(f'{round(value, 2) + 0:g}' for value in values)})"


_SIZE, _TILE = (800, 600), (448, 336)
# Some clients refuse a result of over a megabyte, and Base64 adds a third.
_LARGEST = 700_000


class _Looking(ToolArguments):
    view: Literal["all", "overview", "top", "eye", "findings"] | None = Field(
        None, description="all, the default, is six views on one sheet. findings marks them on the top view."
    )
    pose: list[float] | None = Field(None, min_length=3, max_length=3, description="x, y and yaw, for the eye view.")
    room: str = Field("", description="For the eye view, in place of a pose: a room's id or kind.")
    run: RunNumber = None
    seed: Seed = None


def look(context: ToolContext, given: _Looking) -> ToolResult:
    """See pictures of the world that a run built, even if it was rejected."""
    is_placed = given.pose is not None or bool(given.room)
    view = given.view or ("eye" if is_placed else "all")
    if is_placed and view != "eye":
        raise InputError(f"A pose or a room is for the eye view, not for {view}. Leave out one of the two.")
    if view == "findings" and not context.checks:
        raise InputError("There are no findings to show here. Choose another view.")
    title, world = context.world(given.run, given.seed)
    x0, y0, x1, y1 = world.bounds
    axes = f"x runs to the right from {x0:g} to {x1:g}, and y upwards from {y0:g} to {y1:g}"
    match view:
        case "all":
            picture, note = pictures.render_tour(world, *_TILE), f"six views. In the top view, {axes}"
        case "overview":
            picture, note = (
                pictures.render_preview(world, *_SIZE),
                "from above and to one side, with near walls cut off",
            )
        case "top":
            picture, note = pictures.render_top(world, *_SIZE), f"from above. {axes}"
        case "findings":
            picture, note = pictures.render_findings(world, *_SIZE), f"its findings, numbered. {axes}"
        case "eye":
            x, y, yaw = given.pose or _viewpoint(world, given.room)
            picture = pictures.render_eye_level(world, *_SIZE, pose=(x, y, yaw))
            note = f"at eye level from ({x:g}, {y:g}), with yaw {yaw:g}"
    return ToolResult(f"{title}: {note}.", (_png(picture),))


def _viewpoint(world: World, room: str) -> Vec3:
    if not room:
        return pictures.viewpoints(world, 1)[0]
    rooms = rooms_named(room, world)
    for pose in pictures.viewpoints(world, len(world.rooms) + 2):
        if room_around(pose, world) in rooms:
            return pose
    raise InputError(f"No good viewpoint was found in {room}. Give a pose; inspect_objects tells where the room is.")


def _png(picture: Image.Image) -> bytes:
    whole = encode_image(picture, ".png")
    return whole if len(whole) <= _LARGEST else encode_image(picture.convert("RGB").quantize(), ".png")
