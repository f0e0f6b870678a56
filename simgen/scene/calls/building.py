"""The calls that make the ground, walls, rooms and their openings."""

import itertools
import math
from dataclasses import replace

import shapely

from simgen.core.errors import InputError
from simgen.scene import arguments as check
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND
from simgen.scene.calls.context import Script
from simgen.scene.floor_plan.building import canonical_outline
from simgen.scene.spec import WALL_HEIGHT, WALL_THICKNESS, FloorPlanSpec, OpeningSpec, Outline, RoomSpec, WallSpec

MAX_ROOMS = 60


class BuildingCalls:
    def __init__(self, script: Script) -> None:
        self._script, self._draft = script, script.draft

    def ground(self, width: object, depth: object) -> None:
        """Make open ground, for a world with no rooms.

        It covers x from 0 to `width` and y from 0 to `depth`, and its edge stops the agent. With rooms it is optional,
        and rooms that the solver lays out fill it.

        Example:
            ground(12, 8)
        """
        if self._draft.ground is not None and self._draft.building is None:
            raise InputError("The ground is already set. Call ground() once.")
        self._draft.ground = (check.length("width", width, 0.1), check.length("depth", depth, 0.1))
        if self._draft.building is not None:
            self._draft.building = replace(self._draft.building, ground=self._draft.ground)

    def wall(
        self,
        start: object,
        end: object,
        height: object = WALL_HEIGHT,
        thickness: object = WALL_THICKNESS,
        *,
        material: object = None,
        colour: object = None,
    ) -> str:
        """Add a fixed wall between two points (x, y).

        It runs from `start` to `end`, with a `height` and a `thickness`, and perhaps a `material` and a `colour`.

        Example:
            ground(12, 8)
            wall((6, 0), (6, 5))
        """
        script, ends = self._script, (check.point("start", start), check.point("end", end))
        if not 0.01 <= math.dist(*ends) <= 2 * check.MAX_EXTENT:
            raise InputError(f"start and end must be between 0.01 and {2 * check.MAX_EXTENT:g} m apart.")
        size = check.length("height", height), check.length("thickness", thickness)
        script.make_room_for(1)
        finish = script.finish(material, colour)
        self._draft.walls.append(WallSpec(script.next_id("wall"), *ends, *size, script.line, finish))
        return self._draft.walls[-1].id

    def room(
        self,
        kind: object,
        *,
        count: object = None,
        area: object = None,
        size: object = None,
        corner: object = None,
        outline: object = None,
        height: object = WALL_HEIGHT,
        material: object = None,
        colour: object = None,
    ) -> str | list[str]:
        """Add a room, whose place, walls and doors the solver finds.

        Any name serves as a `kind`. `area` is a target in m², and defaults to what is usual for the kind. A room
        that comes out over 15% from the area that you gave, to fill the plan, gets a warning. `size=(w, d)`
        with `corner=(x, y)`, or `outline=[(x, y), ...]`, puts the room exactly there, with walls along x and y. Either
        all rooms are placed so or none is. `height` is that of its walls, and `material` and `colour` are for its
        floor. With `count` it adds that many, and returns a list.

        Example:
            room("kitchen", area=14)
            room("living_room")
        """
        if count is None:
            return self._room(kind, area, size, corner, outline, height, material, colour)
        if (number := check.whole("count", count, 0, MAX_ROOMS)) > 1 and (size, outline) != (None, None):
            raise InputError("count= is for rooms that the solver lays out. Give area=, not size= or outline=.")
        return [self._room(kind, area, size, corner, outline, height, material, colour) for _ in range(number)]

    def _room(
        self,
        kind: object,
        area: object,
        size: object,
        corner: object,
        outline: object,
        height: object,
        material: object,
        colour: object,
    ) -> str:
        script = self._script
        name = script.room_kind(check.label("kind", kind))
        if len(self._draft.rooms) == MAX_ROOMS:
            raise InputError(f"A world may have at most {MAX_ROOMS} rooms.")
        if (size is None and corner is not None) or sum(value is not None for value in (area, size, outline)) > 1:
            raise InputError("Give area= and let the solver lay the room out, or give size= and corner=, or outline=.")
        room_id, corners = script.next_id(name), None
        if size is not None or outline is not None:
            corners = (
                _square_outline(outline) if size is None else canonical_outline(check.rectangle(size, corner, 0.5))
            )
            floor = shapely.Polygon(corners).area
        elif area is not None:
            floor = check.number("area", area, 2, 10_000)
        else:
            floor = script.stream(room_id).uniform(*script.room_kinds.get(name, DEFAULT_ROOM_KIND).area)
        look = check.number("height", height, 0.2, 50), script.finish(material, colour)
        self._draft.rooms[room_id] = RoomSpec(room_id, name, floor, corners, script.line, *look, area is None)
        return room_id

    def door(
        self, a: object = None, b: object = None, *, width: object = 0.9, at: object = None, closed: object = False
    ) -> str:
        """Ask for a door between two rooms.

        It joins the rooms `a` and `b`, and is `width` wide. With one room it leads outside, and with only `at=(x, y)`
        it is cut into the wall at that point. A `closed` door is part of the wall.

        Example:
            door(room("kitchen"), room("dining_room"), width=1.4)
        """
        script = self._script
        rooms = tuple(script.room_id(room) for room in (a, b) if room is not None)
        if (not rooms and at is None) or len(set(rooms)) < len(rooms):
            raise InputError("Give two different rooms, one room for a door to the outside, or at=(x, y) on a wall.")
        centre, shut = None if at is None else check.point("at", at), check.flag("closed", closed)
        script.make_room_for(1)
        order = OpeningSpec(script.next_id("door"), rooms, check.length("width", width), centre, script.line, shut)
        self._draft.doors.append(order)
        return order.id

    def window(self, room: object = None, *, width: object = 1.4, sill: object = 0.9, at: object = None) -> str:
        """Add a window.

        It is in an outer wall of a `room`, or `at` a point of any wall. It is `width` wide, and starts at the height
        `sill`.

        Example:
            window(room("study", size=(4, 3)), width=2)
        """
        script = self._script
        if room is None and at is None:
            raise InputError("Give a room, for a window in one of its outer walls, or at=(x, y) on a wall.")
        rooms, centre = () if room is None else (script.room_id(room),), None if at is None else check.point("at", at)
        ceiling = self._draft.rooms[rooms[0]].height if rooms else check.MAX_EXTENT
        height = check.number("sill", sill, 0, max(0.0, ceiling - 0.2))
        script.make_room_for(1)
        name = script.next_id("window")
        self._draft.windows.append(
            OpeningSpec(name, rooms, check.length("width", width), centre, script.line, sill=height)
        )
        return name

    def floor_plan(
        self,
        shape: object = "any",
        *,
        garden: object = 0,
        loops: object = 0.3,
        entrance: object = True,
        windows: object = True,
    ) -> None:
        """Shape the building as a whole.

        `shape` and `garden` are for rooms that the solver lays out. `shape` is "rectangle", "L", "U" or "any", and what
        an L or a U leaves open is the "terrace". `garden` is the width of the ground all round. `loops` is the chance
        of a spare door between two shared rooms. `entrance` adds a front door if you gave none, and `windows` adds
        windows.

        Example:
            floor_plan("L", garden=3)
            room("living_room"), room("kitchen"), room("bedroom")
        """
        if self._draft.building is not None:
            raise InputError("The rooms have been kept as they are. Call it before keep().")
        if self._draft.plan is not None:
            raise InputError("The floor plan is already described. Call floor_plan() once.")
        self._draft.plan = FloorPlanSpec(
            check.choice("shape", shape, ("any", "rectangle", "L", "U")),
            check.number("garden", garden, 0, 100),
            check.number("loops", loops, 0, 1),
            check.flag("entrance", entrance),
            check.flag("windows", windows),
            self._script.line,
        )


def _square_outline(value: object) -> Outline:
    corners = canonical_outline(check.polygon("outline", value))
    for a, b in itertools.pairwise((*corners, corners[0])):
        if (a[0] != b[0] and a[1] != b[1]) or math.dist(a, b) < 0.1:
            raise InputError(
                f"Each wall of a room runs along x or y for 0.1 m or more, and the one from {a} to {b} does not. "
                "Use wall() for others."
            )
    return corners
