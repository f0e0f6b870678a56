"""The tool that tells where the solver put things."""

from collections.abc import Sequence

import shapely
from pydantic import Field

from simgen.coder.offline.lines import plural
from simgen.coder.tools.tool import RunNumber, Seed, ToolArguments, ToolResult
from simgen.coder.tools.workbench import ToolContext
from simgen.errors import InputError, unknown
from simgen.render.viewpoints import room_at
from simgen.scene.catalogue import load_catalogue, normalize_name
from simgen.verify.subject import TOLERANCE, underside
from simgen.world.shapes import bounding_rectangle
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
