"""Where things stand, as the facts measure it. These rules share nothing with the `request` check, which they judge."""

import math
from collections.abc import Callable, Sequence

import shapely

from simgen.benchmark.names import rooms_named
from simgen.world.shapes import bounding_rectangle
from simgen.world.world import Room, SceneObject, World

# Gaps in metres.
_BESIDE, _NEAR, _SIGHT, _AT_WALL, _IN_CORNER, _IN_LINE, _UNMOVED = 0.6, 3.0, 6.0, 0.25, 0.5, 0.1, 0.05
# A share of a space's shorter side.
_MIDDLE = 0.25
_GLANCE = math.radians(15)


def plan(item: SceneObject) -> shapely.Polygon:
    return shapely.Polygon(bounding_rectangle(item))


def floor(world: World, kinds: str = "any") -> shapely.Geometry:
    """The floor of the rooms of some kinds, or for `outside` the ground where there is no room."""
    if kinds == "outside":
        return shapely.box(*world.bounds) - floor(world)
    return shapely.union_all([shapely.Polygon(room.outline) for room in rooms_named(world, kinds)])


def stands_in(item: SceneObject, space: shapely.Geometry) -> bool:
    return bool(space.contains(plan(item).centroid))


def sides(shape: shapely.Geometry) -> tuple[float, float]:
    """Along x and along y."""
    x0, y0, x1, y1 = shape.bounds
    return x1 - x0, y1 - y0


def letter_of(building: shapely.Geometry) -> str | None:
    """L for a rectangle that lacks a corner, and U for one with a bite out of a side."""
    frame = building.envelope
    gaps = [gap for gap in shapely.get_parts(frame - building) if gap.area > 0.05 * frame.area]
    if len(gaps) != 1:
        return None
    return "L" if gaps[0].intersects(shapely.MultiPoint(frame.exterior.coords)) else "U"


def room_at(world: World, spot: str) -> Room | None:
    """The room at `X/Y`, which are percentages of the building's sides from its corner of least x and y."""
    if not world.rooms:
        return None
    across, up = (float(part) / 100 for part in spot.split("/"))
    x0, y0, x1, y1 = floor(world).bounds
    point = shapely.Point(x0 + across * (x1 - x0), y0 + up * (y1 - y0))
    return next((room for room in world.rooms if shapely.Polygon(room.outline).contains(point)), None)


def doorways(world: World) -> list[set[Room]]:
    """The two rooms of each open inner door, found on either side of it."""
    found = []
    for door in world.doors:
        (x, y), yaw = door.centre, math.radians(door.yaw)
        steps = [shapely.Point(x - step * math.sin(yaw), y + step * math.cos(yaw)) for step in (-0.3, 0.3)]
        found.append({room for room in world.rooms if shapely.contains(shapely.Polygon(room.outline), steps).any()})
    return [rooms for rooms, door in zip(found, world.doors, strict=True) if len(rooms) == 2 and not door.closed]


def _faces(item: SceneObject, other: SceneObject) -> bool:
    (x, y, _), yaw = item.position, math.radians(item.yaw)
    ends = [(x + _SIGHT * math.cos(yaw + turn), y + _SIGHT * math.sin(yaw + turn)) for turn in (-_GLANCE, _GLANCE)]
    sight = shapely.Polygon([(x, y), *ends])
    return bool(sight.intersects(plan(other)))


RELATIONS: dict[str, Callable[[SceneObject, SceneObject], bool]] = {
    "on": lambda a, b: a.position[2] > 0.1 and stands_in(a, plan(b)),
    "above": lambda a, b: a.position[2] > b.asset.size[2] and plan(a).distance(plan(b)) < 0.3,
    "beside": lambda a, b: plan(a).distance(plan(b)) < _BESIDE,
    "near": lambda a, b: plan(a).distance(plan(b)) < _NEAR,
    "facing": _faces,
}


def is_placed(world: World, item: SceneObject, how: str, fellows: Sequence[SceneObject]) -> bool:
    """`how` is wall, corner, middle or rows. `fellows` are the objects that it may form a row with."""
    spaces = [shapely.Polygon(room.outline) for room in world.rooms] or [shapely.box(*world.bounds)]
    if how == "wall":
        return any(space.exterior.distance(plan(item)) < _AT_WALL for space in spaces)
    if how == "corner":
        return any(shapely.MultiPoint(space.exterior.coords).distance(plan(item)) < _IN_CORNER for space in spaces)
    if how == "middle":
        return any(space.centroid.distance(plan(item).centroid) < _MIDDLE * min(sides(space)) for space in spaces)
    others = [other for other in fellows if other is not item and (other.yaw - item.yaw) % 180 == 0]
    return any(abs(other.position[axis] - item.position[axis]) < _IN_LINE for other in others for axis in (0, 1))


def all_remain(items: Sequence[SceneObject], among: Sequence[SceneObject]) -> bool:
    """Whether each item has its like at the same place, size and turn. Ids may differ."""

    def same(a: SceneObject, b: SceneObject) -> bool:
        return (
            a.category == b.category
            and math.dist(a.position, b.position) < _UNMOVED
            and math.dist(a.asset.size, b.asset.size) < _UNMOVED
            and abs((a.yaw - b.yaw + 180) % 360 - 180) < 2
        )

    return all(any(same(item, other) for other in among) for item in items)
