"""Rooms, doors and windows that are added to a building which is already furnished."""

import math
from collections.abc import Iterator
from dataclasses import replace

import shapely

from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, load_room_kinds
from simgen.scene.floor_plan.building import Building, canonical_outline, refuse_overlaps
from simgen.scene.floor_plan.connectivity import DOOR_WIDTH, JAMB
from simgen.scene.floor_plan.openings import OpeningPlacer
from simgen.scene.floor_plan.sides import Side, intersect_sides, outline_sides, subtract_sides
from simgen.scene.geometry import Outline, rectangle_polygon
from simgen.scene.spec import OpeningSpec, RoomSpec, SceneSpec, UnsolvedError
from simgen.world.assets import Vec2
from simgen.world.hashing import round_canonical
from simgen.world.world import Door, Window

_MIN_ROOM_SIDE = 1.8
_DOOR_APPROACH = 0.9
_DOOR_STEP = 0.1


def extend_building(scene: SceneSpec, building: Building, seed: int) -> Building:
    """A kept building plus the rooms, doors and windows added since. The same object if nothing was added.

    Each new room gets a door and the default windows of its kind, unless the program specified them.
    """
    built = {door.id for door in building.doors} | {window.id for window in building.windows}
    rooms = [room for room in scene.rooms.values() if room.id not in building.rooms]
    doors = [door for door in scene.doors if door.rooms and door.id not in built]
    windows = [window for window in scene.windows if window.rooms and window.id not in built]
    if not (rooms or doors or windows):
        return building
    kinds = {room.id: load_room_kinds().get(room.kind, DEFAULT_ROOM_KIND) for room in scene.rooms.values()}
    furniture = shapely.STRtree([rectangle_polygon(spec.kept) for spec in scene.objects.values() if spec.kept])
    outlines = dict(building.rooms)
    for room in rooms:
        joined = [other for door in doors if room.id in door.rooms for other in door.rooms if other in outlines]
        # A new room should open off a hall or a living room, and not a bathroom.
        hosts = sorted(joined or outlines, key=lambda name: (kinds[name].private, -kinds[name].hub))
        outlines[room.id] = room.outline or _annex_outline(room, hosts, outlines, building, furniture)
        refuse_overlaps(scene, outlines)
        if not any(room.id in door.rooms for door in doors):
            doors.append(_annex_door(room, hosts, outlines))

    corners = [corner for room in rooms for corner in outlines[room.id]]
    width, depth = (max([building.ground[axis], *(corner[axis] for corner in corners)]) for axis in (0, 1))
    new_sides = [side for room in rooms for side in outline_sides(outlines[room.id])]
    old_windows = [window for window in building.windows if not intersect_sides([_side_of(window)], new_sides)]
    old_doorways = [_side_of(door) for door in building.doors]
    openings = OpeningPlacer(outlines, (width, depth), seed)
    openings.reserve([*old_doorways, *map(_side_of, old_windows)])
    for door in doors:
        if door.at is None and len(door.rooms) == 2:
            walls = subtract_sides(_shared_walls(outlines, *door.rooms), old_doorways)
            if positions := [each for wall in walls for each in _door_positions(wall, door.width, furniture)]:
                door = replace(door, at=min(positions)[1])
        openings.add_door(door)
    for window in windows:
        openings.add_window(window, scene.rooms[window.rooms[0]])
    for room in rooms:
        if room.outline is None and not any(room.id in window.rooms for window in windows):
            openings.add_default_windows(room, kinds[room.id])

    yard = shapely.Polygon(building.yard)
    is_yard_built_on = any(yard.intersection(shapely.Polygon(outlines[room.id])).area > 0 for room in rooms)
    return Building(
        ground=(width, depth),
        rooms=outlines,
        doors=building.doors + openings.doors,
        windows=old_windows + openings.windows,
        exits=building.exits,
        yard=None if is_yard_built_on else building.yard,
    )


def _annex_outline(
    room: RoomSpec, hosts: list[str], outlines: dict[str, Outline], building: Building, furniture: shapely.STRtree
) -> Outline:
    """A rectangle against an outer wall of one of the `hosts`: the first host at which no furniture is in the way.

    Coordinates cannot be negative, so without a garden that wall faces east or north.
    """
    built_over = shapely.union_all([shapely.Polygon(outline) for outline in (*outlines.values(), building.yard)])
    candidates = []
    for rank, host in enumerate(hosts):
        taken = [side for name, outline in outlines.items() if name != host for side in outline_sides(outline)]
        for wall in subtract_sides(outline_sides(outlines[host]), [*taken, *map(_side_of, building.doors)]):
            length = round(min(wall.length, 1.3 * math.sqrt(room.area)), 2)
            if length < _MIN_ROOM_SIDE:
                continue
            for low in (wall.low, wall.high - length):
                shared = wall._replace(low=round_canonical(low), high=round_canonical(low + length))
                floor = _rectangle_at(shared, outward=round(max(_MIN_ROOM_SIDE, room.area / length), 2))
                if min(floor.bounds) >= 0 and floor.intersection(built_over).area < 1e-6:
                    blocked_area, _ = min(_door_positions(shared, DOOR_WIDTH, furniture))
                    obstruction = blocked_area + len(furniture.query(floor, "intersects"))
                    candidates.append((obstruction > 0, rank, obstruction, canonical_outline(floor)))
    if not candidates:
        message = f"No outer wall has room for {room.id}. Give it size= and corner=, and a door()."
        raise UnsolvedError(message, room.line, (room.id,))
    return min(candidates)[-1]


def _annex_door(room: RoomSpec, hosts: list[str], outlines: dict[str, Outline]) -> OpeningSpec:
    """A door into a new room from the first host that shares enough wall with it, or else from the outside."""
    adjoining = [
        host for host in hosts if any(wall.length >= _MIN_ROOM_SIDE for wall in _shared_walls(outlines, host, room.id))
    ]
    return OpeningSpec(f"{room.id}.door", (*adjoining[:1], room.id), DOOR_WIDTH, at=None, line=room.line)


def _shared_walls(outlines: dict[str, Outline], first: str, second: str) -> list[Side]:
    return intersect_sides(outline_sides(outlines[first]), outline_sides(outlines[second]))


def _door_positions(wall: Side, width: float, furniture: shapely.STRtree) -> Iterator[tuple[float, Vec2]]:
    """For each position of a door along a wall, the floor area of the furniture in its way, and its centre."""
    for step in range(int((wall.length - width - 2 * JAMB) // _DOOR_STEP) + 1):
        along = wall.low + JAMB + width / 2 + step * _DOOR_STEP
        approach = _rectangle_at(wall.around(along, width), outward=_DOOR_APPROACH, inward=_DOOR_APPROACH)
        in_the_way = furniture.geometries[furniture.query(approach, "intersects")]
        yield float(shapely.area(in_the_way).sum()), wall.point(along)


def _side_of(opening: Door | Window) -> Side:
    """The stretch of wall that an opening takes."""
    axis = round(opening.yaw / 90) % 2
    along = opening.centre[axis]
    return Side(axis, opening.centre[1 - axis], along - opening.width / 2, along + opening.width / 2, outward=1)


def _rectangle_at(wall: Side, outward: float, inward: float = 0.0) -> shapely.Polygon:
    return shapely.MultiPoint([wall.point(wall.low, -inward), wall.point(wall.high, outward)]).envelope
