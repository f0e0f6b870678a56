"""The calls that make the ground, walls, rooms, doors and windows, and that name the rooms of an imported map."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import shapely

from simgen.core.errors import InputError
from simgen.scene import arguments as validate
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND
from simgen.scene.calls.context import CallContext
from simgen.scene.floor_plan.building import canonical_outline
from simgen.scene.geometry import Outline
from simgen.scene.spec import WALL_HEIGHT, WALL_THICKNESS, FloorPlanSpec, OpeningSpec, RoomSpec, WallSpec

MAX_ROOMS = 60
CALLS_ON_A_BASE = ("name_rooms", "furnish", "place", "box", "group", "asset", "part", "param", "episode", "style")

# The mean of the noise that is added to the log-ratio of a room's area to a kind's, when rooms are matched to kinds.
_AREA_NOISE = 0.4


class BuildingCalls:
    """The calls `ground`, `wall`, `room`, `door`, `window` and `floor_plan`."""

    def __init__(self, context: CallContext) -> None:
        self._context = context
        self._scene = context.scene

    def ground(self, width: object, depth: object) -> None:
        """Make open ground, for a world with no rooms.

        It covers x from 0 to `width` and y from 0 to `depth`, and its edge stops the agent. With rooms it is optional,
        and rooms that the solver lays out fill it.

        Example:
            ground(12, 8)
        """
        scene = self._scene
        if scene.ground is not None and scene.building is None:
            raise InputError("The ground is already set. Call ground() once.")
        scene.ground = (validate.length("width", width, 0.1), validate.length("depth", depth, 0.1))
        if scene.building is not None:
            scene.building = replace(scene.building, ground=scene.ground)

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
        context = self._context
        start = validate.point("start", start)
        end = validate.point("end", end)
        if not 0.01 <= math.dist(start, end) <= 2 * validate.MAX_EXTENT:
            raise InputError(f"start and end must be between 0.01 and {2 * validate.MAX_EXTENT:g} m apart.")
        height = validate.length("height", height)
        thickness = validate.length("thickness", thickness)
        context.require_capacity(1)
        finish = context.finish(material, colour)
        wall = WallSpec(context.next_id("wall"), start, end, height, thickness, context.line, finish)
        self._scene.walls.append(wall)
        return wall.id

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
        context = self._context

        def add_room() -> str:
            name = context.room_kind_of(validate.label("kind", kind))
            if len(self._scene.rooms) == MAX_ROOMS:
                raise InputError(f"A world may have at most {MAX_ROOMS} rooms.")
            room_id = context.next_id(name)
            corners = _room_outline(area, size, corner, outline)
            if corners is not None:
                floor_area = shapely.Polygon(corners).area
            elif area is not None:
                floor_area = validate.number("area", area, 2, 10_000)
            else:
                floor_area = context.stream(room_id).uniform(*context.room_kinds.get(name, DEFAULT_ROOM_KIND).area)
            self._scene.rooms[room_id] = RoomSpec(
                id=room_id,
                kind=name,
                area=floor_area,
                outline=corners,
                line=context.line,
                height=validate.number("height", height, 0.2, 50),
                floor=context.finish(material, colour),
                may_grow=area is None,
            )
            return room_id

        if count is None:
            return add_room()
        count = validate.integer("count", count, 0, MAX_ROOMS)
        if count > 1 and (size is not None or outline is not None):
            raise InputError("count= is for rooms that the solver lays out. Give area=, not size= or outline=.")
        return [add_room() for _ in range(count)]

    def door(
        self, a: object = None, b: object = None, *, width: object = 0.9, at: object = None, closed: object = False
    ) -> str:
        """Ask for a door between two rooms.

        It joins the rooms `a` and `b`, and is `width` wide. With one room it leads outside, and with only `at=(x, y)`
        it is cut into the wall at that point. A `closed` door is part of the wall.

        Example:
            door(room("kitchen"), room("dining_room"), width=1.4)
        """
        context = self._context
        rooms = tuple(context.find_room(room) for room in (a, b) if room is not None)
        if (not rooms and at is None) or len(set(rooms)) < len(rooms):
            raise InputError("Give two different rooms, one room for a door to the outside, or at=(x, y) on a wall.")
        centre = None if at is None else validate.point("at", at)
        closed = validate.flag("closed", closed)
        context.require_capacity(1)
        door = OpeningSpec(
            context.next_id("door"), rooms, validate.length("width", width), centre, context.line, closed
        )
        self._scene.doors.append(door)
        return door.id

    def window(self, room: object = None, *, width: object = 1.4, sill: object = 0.9, at: object = None) -> str:
        """Add a window.

        It is in an outer wall of a `room`, or `at` a point of any wall. It is `width` wide, and starts at the height
        `sill`.

        Example:
            window(room("study", size=(4, 3)), width=2)
        """
        context = self._context
        if room is None and at is None:
            raise InputError("Give a room, for a window in one of its outer walls, or at=(x, y) on a wall.")
        rooms = () if room is None else (context.find_room(room),)
        centre = None if at is None else validate.point("at", at)
        ceiling = self._scene.rooms[rooms[0]].height if rooms else validate.MAX_EXTENT
        sill = validate.number("sill", sill, 0, max(0.0, ceiling - 0.2))
        context.require_capacity(1)
        width = validate.length("width", width)
        window = OpeningSpec(context.next_id("window"), rooms, width, centre, context.line, sill=sill)
        self._scene.windows.append(window)
        return window.id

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
        if self._scene.building is not None:
            raise InputError("The rooms have been kept as they are. Call it before keep().")
        if self._scene.plan is not None:
            raise InputError("The floor plan is already described. Call floor_plan() once.")
        self._scene.plan = FloorPlanSpec(
            shape=validate.choice("shape", shape, ("any", "rectangle", "L", "U")),
            garden=validate.number("garden", garden, 0, 100),
            loops=validate.number("loops", loops, 0, 1),
            entrance=validate.flag("entrance", entrance),
            windows=validate.flag("windows", windows),
            line=self._context.line,
        )


def _room_outline(area: object, size: object, corner: object, outline: object) -> Outline | None:
    """The outline that the arguments of `room()` give. None if the solver is to lay the room out."""
    if (size is None and corner is not None) or sum(value is not None for value in (area, size, outline)) > 1:
        raise InputError("Give area= and let the solver lay the room out, or give size= and corner=, or outline=.")
    if size is not None:
        return canonical_outline(validate.rectangle(size, corner, min_side=0.5))
    if outline is None:
        return None
    corners = canonical_outline(validate.polygon("outline", outline))
    for a, b in itertools.pairwise((*corners, corners[0])):
        if (a[0] != b[0] and a[1] != b[1]) or math.dist(a, b) < 0.1:
            raise InputError(
                f"Each wall of a room runs along x or y for 0.1 m or more, and the one from {a} to {b} does not. "
                "Use wall() for others."
            )
    return corners


class BaseMapCalls:
    """The call `name_rooms`. `areas` are the areas of the base's rooms, whose kind is "room" until they are named."""

    def __init__(self, context: CallContext, areas: Sequence[float] | None) -> None:
        self._context = context
        self._scene = context.scene
        self._areas = areas or ()
        self._is_named = False
        self._set_kinds(["room"] * len(self._areas))

    def name_rooms(self, kinds: object) -> list[str]:
        """Give each room that was found in an imported map one of some kinds, and return them.

        Each takes one of the `kinds` that suits its area, and every kind is used if there are rooms enough. The largest
        comes first in the list. It is for programs that are built with a base.

        Example:
            rooms = name_rooms(["office", "meeting_room"])
            place("plant", room=rooms[0])
        """
        context = self._context
        if not self._scene.has_base:
            raise InputError(
                "It names the rooms of an imported map. Build with `base=PACK`, or make rooms with room()."
            )
        if self._is_named or any(spec.room or spec.within for spec in self._scene.objects.values()):
            raise InputError("Call it once, before anything is put in a room.")
        names = [context.room_kind_of(validate.label("kinds", kind)) for kind in validate.one_or_more("kinds", kinds)]
        self._set_kinds(self._match_kinds(names))
        self._is_named = True
        return sorted(self._scene.rooms, key=lambda room: -self._scene.rooms[room].area)

    def _match_kinds(self, kinds: list[str]) -> list[str]:
        """A kind for each room. Each kind first takes its best room, and then each other room gets its best kind."""
        rng = self._context.stream("name_rooms")
        rooms = range(len(self._areas))

        def mismatch(room: int, kind: str) -> float:
            usual_area = sum(self._context.room_kinds.get(kind, DEFAULT_ROOM_KIND).area) / 2
            return abs(math.log(self._areas[room]) - math.log(usual_area)) + _AREA_NOISE * rng.expovariate(1)

        chosen: dict[int, str] = {}
        for kind in list(dict.fromkeys(kinds))[: len(rooms)]:
            unassigned = [room for room in rooms if room not in chosen]
            chosen[min(unassigned, key=partial(mismatch, kind=kind))] = kind
        return [chosen[room] if room in chosen else min(kinds, key=partial(mismatch, room)) for room in rooms]

    def _set_kinds(self, kinds: list[str]) -> None:
        self._context.release_ids(reversed(self._scene.rooms))
        self._scene.rooms.clear()
        for kind, area in zip(kinds, self._areas, strict=True):
            name = self._context.next_id(kind)
            self._scene.rooms[name] = RoomSpec(name, kind, area, outline=None, line=self._context.line)
