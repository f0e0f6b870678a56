"""Rooms, doors and windows that are added to a building which is already furnished."""

import math
from collections.abc import Iterator
from dataclasses import replace

import shapely

from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, load_room_kinds
from simgen.scene.floor_plan.building import Building, canonical_outline, refuse_overlaps
from simgen.scene.floor_plan.connectivity import DOOR_WIDTH, JAMB
from simgen.scene.floor_plan.openings import Openings
from simgen.scene.floor_plan.sides import Side, intersect_sides, outline_sides, subtract_sides
from simgen.scene.spec import OpeningSpec, Outline, RoomSpec, SceneSpec, UnsolvedError
from simgen.world.hashing import round_canonical
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import Door, Window

_NARROWEST = 1.8
_APPROACH = 0.9
_STEP = 0.1


def extended(draft: SceneSpec, building: Building, seed: int) -> Building:
    """The building with what the draft has ordered since. Each new room gets a door, and its usual windows."""
    built = {door.id for door in building.doors} | {window.id for window in building.windows}
    rooms = [room for room in draft.rooms.values() if room.id not in building.rooms]
    doors, windows = ([o for o in some if o.rooms and o.id not in built] for some in (draft.doors, draft.windows))
    if not (rooms or doors or windows):
        return building
    outlines, kinds = dict(building.rooms), load_room_kinds()
    things = shapely.STRtree([shapely.polygons(bounding_rectangle(o.kept)) for o in draft.objects.values() if o.kept])
    for room in rooms:
        asked = [other for door in doors if room.id in door.rooms for other in door.rooms if other in outlines]
        hosts = sorted(asked or outlines, key=lambda name: _reluctance(draft.rooms[name]))
        outlines[room.id] = room.outline or _site(room, hosts, outlines, building, things)
        refuse_overlaps(draft, outlines)
        walls = {
            host: intersect_sides(outline_sides(outlines[host]), outline_sides(outlines[room.id])) for host in hosts
        }
        if not any(room.id in door.rooms for door in doors):
            host = [host for host in hosts if any(wall.length >= _NARROWEST for wall in walls[host])][:1]
            doors.append(OpeningSpec(f"{room.id}.door", (*host, room.id), DOOR_WIDTH, None, room.line))
    corners = [corner for room in rooms for corner in outlines[room.id]]
    width, depth = (max([building.ground[i], *(corner[i] for corner in corners)]) for i in (0, 1))
    covered = [side for room in rooms for side in outline_sides(outlines[room.id])]
    openings = Openings(outlines, (width, depth), seed)
    kept = [window for window in building.windows if not intersect_sides([_span(window)], covered)]
    openings.reserve([*map(_span, building.doors), *map(_span, kept)])
    for door in doors:
        shared = (
            intersect_sides(*(outline_sides(outlines[name]) for name in door.rooms)) if len(door.rooms) == 2 else []
        )
        spots = [
            spot for wall in subtract_sides(shared, map(_span, building.doors)) for spot in _spots(wall, door, things)
        ]
        openings.add_door(replace(door, at=min(spots)[1]) if spots and door.at is None else door)
    for window in windows:
        openings.add_window(window, draft.rooms[window.rooms[0]])
    for room in rooms:
        if room.outline is None and not any(room.id in window.rooms for window in windows):
            openings.add_usual_windows(room, kinds.get(room.kind, DEFAULT_ROOM_KIND))
    yard = shapely.Polygon(building.yard)
    is_built_on = any(yard.intersection(shapely.Polygon(outlines[room.id])).area > 0 for room in rooms)
    return Building(
        (width, depth),
        outlines,
        building.doors + openings.doors,
        kept + openings.windows,
        building.exits,
        None if is_built_on else building.yard,
    )


def _reluctance(room: RoomSpec) -> tuple[bool, float]:
    """A new room should open off a hall or a living room, and not a bathroom."""
    kind = load_room_kinds().get(room.kind, DEFAULT_ROOM_KIND)
    return kind.private, -kind.hub


def _span(opening: Door | Window) -> Side:
    axis = round(opening.yaw / 90) % 2
    along, half = opening.centre[axis], opening.width / 2
    return Side(axis, opening.centre[1 - axis], along - half, along + half, 1)


def _box(wall: Side, out: float, back: float = 0.0) -> shapely.Polygon:
    return shapely.MultiPoint([wall.point(wall.low, -back), wall.point(wall.high, out)]).envelope


def _spots(wall: Side, door: OpeningSpec, things: shapely.STRtree) -> Iterator[tuple[float, tuple[float, float]]]:
    """Each place for a door, after the floor area of the things that would stand in its way."""
    for step in range(int((wall.length - door.width - 2 * JAMB) // _STEP) + 1):
        along = wall.low + JAMB + door.width / 2 + step * _STEP
        way = _box(wall._replace(low=along - door.width / 2, high=along + door.width / 2), _APPROACH, _APPROACH)
        yield float(shapely.area(things.geometries[things.query(way, "intersects")]).sum()), wall.point(along)


def _site(
    room: RoomSpec, hosts: list[str], outlines: dict[str, Outline], building: Building, things: shapely.STRtree
) -> Outline:
    """Against an outer wall. Coordinates cannot be negative, so without a garden that faces east or north."""
    floors = shapely.union_all([shapely.Polygon(outline) for outline in (*outlines.values(), building.yard)])
    door, options = OpeningSpec("", (), DOOR_WIDTH, None, None), []
    for rank, host in enumerate(hosts):
        others = [side for name, outline in outlines.items() if name != host for side in outline_sides(outline)]
        for wall in subtract_sides(outline_sides(outlines[host]), [*others, *map(_span, building.doors)]):
            length = round(min(wall.length, 1.3 * math.sqrt(room.area)), 2)
            for low in (wall.low, wall.high - length) if length >= _NARROWEST else ():
                stretch = wall._replace(low=round_canonical(low), high=round_canonical(low + length))
                box = _box(stretch, round(max(_NARROWEST, room.area / length), 2))
                if min(box.bounds) >= 0 and box.intersection(floors).area < 1e-6:
                    in_the_way = min(_spots(stretch, door, things))[0] + len(things.query(box, "intersects"))
                    options.append((in_the_way > 0, rank, in_the_way, canonical_outline(box)))
    if not options:
        message = f"No outer wall has room for {room.id}. Give it size= and corner=, and a door()."
        raise UnsolvedError(message, room.line, (room.id,))
    return min(options)[-1]
