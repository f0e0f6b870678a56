"""The calls of the scene language. Each checks its arguments and adds an order to the draft."""

import inspect
import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from simgen.errors import InputError, unknown
from simgen.scene import arguments as check
from simgen.scene.catalogue import as_name, load_catalogue
from simgen.scene.draft import (
    WALL_HEIGHT,
    WALL_THICKNESS,
    DoorOrder,
    Draft,
    ObjectOrder,
    RoomOrder,
    WallOrder,
)
from simgen.scene.parameters import declare
from simgen.scene.room_kinds import RoomKind, load_room_kinds
from simgen.seeds import stream
from simgen.world.assets import Asset, Part
from simgen.world.episodes import Episode
from simgen.world.origin import ParameterValue

CALLS = ("ground", "wall", "room", "door", "box", "place", "param", "episode")
RELATIONS = ("on", "around", "beside", "facing")
MAX_OBJECTS, MAX_ROOMS, MAX_EPISODES, MAX_PARAMETERS = 5000, 60, 1000, 100

_WHERE = ("at", "yaw", "room", "against", *RELATIONS, "count", "name", "fixed", "colour")
_BOX_DENSITY = 120.0
_BOX_COLOURS = ("#b98a55", "#7f9bb3", "#a3a86f", "#b5766a", "#8f86ad", "#6fa39a")


class SettingError(InputError):
    """A user's value for a parameter is not one that the program allows. The program is not to blame."""


class Language:
    """One run of one program. The sandbox routes each call that scene code makes to `call`."""

    def __init__(self, seed: int, settings: Mapping[str, object]) -> None:
        self.draft = Draft()
        self._seed = seed
        self._settings = settings
        self._catalogue = load_catalogue()
        self._room_kinds = load_room_kinds()
        self._numbers: Counter[str] = Counter()
        self._line: int | None = None

    def call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], line: int | None) -> object:
        signature, keywords = _signature(name)
        for keyword in kwargs:
            if keyword not in keywords:
                raise InputError(unknown("argument", keyword, keywords))
        try:
            signature.bind(self, *args, **kwargs)
        except TypeError as error:
            raise InputError(f"{str(error).capitalize()}. The arguments are: {', '.join(keywords)}.") from None
        self._line = line
        return getattr(self, name)(*args, **kwargs)

    def ground(self, width: object, depth: object) -> None:
        if self.draft.ground is not None:
            raise InputError("The ground is already set. Call ground() once.")
        self.draft.ground = (check.length("width", width, 0.1), check.length("depth", depth, 0.1))

    def wall(self, start: object, end: object, height: object = WALL_HEIGHT, thickness: object = WALL_THICKNESS) -> str:
        (ax, ay), (bx, by) = check.numbers("start", start, "x, y"), check.numbers("end", end, "x, y")
        if not 0.01 <= math.dist((ax, ay), (bx, by)) <= 2 * check.MAX_EXTENT:
            raise InputError(f"start and end must be between 0.01 and {2 * check.MAX_EXTENT:g} m apart.")
        size = check.length("height", height), check.length("thickness", thickness)
        self._make_room_for(1)
        self.draft.walls.append(WallOrder(self._next_id("wall"), (ax, ay), (bx, by), *size, self._line))
        return self.draft.walls[-1].id

    def room(self, kind: object, *, area: object = None, size: object = None, corner: object = None) -> str:
        name = self._room_kind(check.label("kind", kind))
        usual = self._room_kinds.get(name, RoomKind())
        if len(self.draft.rooms) == MAX_ROOMS:
            raise InputError(f"A world may have at most {MAX_ROOMS} rooms.")
        if (size is None and corner is not None) or (size is not None and area is not None):
            raise InputError("Give area= and let the solver lay the room out, or give size= and corner=.")
        room_id, rectangle = self._next_id(name), None
        if size is not None:
            width, depth = check.lengths("size", size, "width, depth", 0.5)
            x, y = check.numbers("corner", (0, 0) if corner is None else corner, "x, y")
            rectangle, floor = (x, y, round(x + width, 4), round(y + depth, 4)), width * depth
        elif area is not None:
            floor = check.number("area", area, 2, 10_000)
        else:
            floor = stream(self._seed, room_id).uniform(*usual.area)
        self.draft.rooms[room_id] = RoomOrder(room_id, name, floor, usual.private, rectangle, self._line)
        return room_id

    def door(self, a: object = None, b: object = None, *, width: object = 0.9, at: object = None) -> str:
        rooms = tuple(self._room_id(room) for room in (a, b) if room is not None)
        if (not rooms and at is None) or len(set(rooms)) < len(rooms):
            raise InputError("Give two different rooms, one room for a door to the outside, or at=(x, y) on a wall.")
        point = None if at is None else check.numbers("at", at, "x, y")
        centre = None if point is None else (point[0], point[1])
        self._make_room_for(1)
        self.draft.doors.append(
            DoorOrder(self._next_id("door"), rooms, check.length("width", width), centre, self._line)
        )
        return self.draft.doors[-1].id

    def box(self, category: object, size: object, at: object = None, yaw: object = None, **where: object) -> object:
        name = check.label("category", category)
        depth, width, height = check.lengths("size", size, "x, y, z")
        colour = where.get("colour")
        paint = stream(0, name).choice(_BOX_COLOURS) if colour is None else check.colour(colour)
        part = Part("box", (depth, width, height), (0.0, 0.0, height / 2), paint)
        asset = Asset((part,), max(0.01, round(_BOX_DENSITY * depth * width * height, 2)))
        return self._order(ObjectOrder("", name, asset, False, self._line), lambda _: asset, at, yaw, where)

    def place(
        self,
        asset: object,
        at: object = None,
        yaw: object = None,
        *,
        width: object = None,
        depth: object = None,
        height: object = None,
        **where: object,
    ) -> object:
        category = self._catalogue.category(check.label("asset", asset))
        design = self._catalogue.designs[category]
        if design.width is None:
            width = depth = depth if width is None else width
        given = {"depth": depth, "width": width, "height": height}
        asked = [None if value is None else check.length(word, value) for word, value in given.items()]
        colour = None if where.get("colour") is None else check.colour(where["colour"])

        def make(object_id: str) -> Asset:
            # Objects placed by hand keep the usual size, so that coordinates which fit once always fit.
            drawn = design.size(stream(self._seed, object_id, "size") if at is None else None)
            x, y, z = (usual if size is None else size for size, usual in zip(asked, drawn, strict=True))
            try:
                return design.make((x, y, z), colour or stream(self._seed, category).choice(design.colours))
            except ValueError:
                usual = "depth={:g}, width={:g}, height={:g}".format(*design.size())
                raise InputError(f"A {category} cannot be made so small. Its usual size is {usual}.") from None

        order = ObjectOrder("", category, make(""), design.fixed, self._line, clearance=design.clearance)
        unrelated = at is None and all(where.get(word) is None for word in RELATIONS)
        return self._order(replace(order, against=design.against if unrelated else None), make, at, yaw, where)

    def param(
        self, name: object, default: object, low: object = None, high: object = None, *, choices: object = ()
    ) -> ParameterValue:
        parameter = declare(name, default, low, high, choices)
        if self.draft.parameters.setdefault(parameter.name, parameter) != parameter:
            raise InputError(f"The parameter {parameter.name!r} is already declared with other values.")
        if len(self.draft.parameters) > MAX_PARAMETERS:
            raise InputError(f"A program may declare at most {MAX_PARAMETERS} parameters.")
        try:
            self.draft.values[parameter.name] = parameter.accept(self._settings.get(parameter.name, parameter.default))
        except InputError as error:
            raise SettingError(str(error)) from None
        return self.draft.values[parameter.name]

    def episode(self, start: object, goal: object) -> None:
        x, y, *yaw = check.numbers("start", start, "x, y", "x, y, yaw")
        goal_x, goal_y = check.numbers("goal", goal, "x, y")
        if len(self.draft.episodes) == MAX_EPISODES:
            raise InputError(f"A program may give at most {MAX_EPISODES} episodes.")
        self.draft.episodes.append(Episode((x, y, yaw[0] % 360 if yaw else 0.0), (goal_x, goal_y), line=self._line))

    def _order(
        self,
        order: ObjectOrder,
        make: Callable[[str], Asset],
        at: object,
        yaw: object,
        where: dict[str, object],
    ) -> str | list[str]:
        """Add an object, or `count` of them, and give scene code the id or the list of ids."""
        where = {word: value for word, value in where.items() if value is not None}
        order = self._located(order, at, where)
        if yaw is not None:
            if order.relation not in (None, "on") or "against" in where:
                raise InputError("The relation decides which way the object faces, so leave out yaw=.")
            order = replace(order, yaw=check.number("yaw", yaw) % 360, against=None)
        if "fixed" in where:
            order = replace(order, fixed=check.flag("fixed", where["fixed"]))
        count = check.whole("count", where.get("count", 1), 0, MAX_OBJECTS)
        if count > 1 and (at is not None or "name" in where):
            raise InputError("count= makes several objects, so it cannot go with at= or name=.")
        self._make_room_for(count)
        ids = []
        for _ in range(count):
            ids.append(self._object_id(order, where.get("name")))
            self.draft.objects[ids[-1]] = replace(order, id=ids[-1], asset=make(ids[-1]))
        return ids if "count" in where else ids[0]

    def _located(self, order: ObjectOrder, at: object, where: dict[str, object]) -> ObjectOrder:
        relations = [word for word in RELATIONS if word in where]
        if at is not None:
            if others := [word for word in ("room", "against", *relations) if word in where]:
                raise InputError(f"at= is an exact place on the ground, so it cannot go with {others[0]}=. Keep one.")
            x, y, *z = check.numbers("at", at, "x, y", "x, y, z")
            return replace(order, at=(x, y, z[0] if z else 0.0))
        if len(relations) > 1:
            raise InputError(f"Give one relation, not both {relations[0]}= and {relations[1]}=.")
        if "room" in where:
            order = replace(order, room=self._room_id(where["room"]))
        if "against" in where:
            if relations not in ([], ["facing"]):
                raise InputError(f"against= cannot go with {relations[0]}=. Keep one.")
            against = check.choice("against", where["against"], ("wall", "corner", "nothing"))
            order = replace(order, against=None if against == "nothing" else against)
        if relations:
            anchor = self._anchor(relations[0], where[relations[0]], order.room)
            if order.room is not None and anchor.room not in (None, order.room):
                raise InputError(f"{anchor.id} is in {anchor.room}, not {order.room}. Leave out room=.")
            if relations != ["on"] and (anchor.relation == "on" or (anchor.at is not None and anchor.at[2] > 0)):
                raise InputError(f"{relations[0]}= is for things on the floor, and {anchor.id} is not. Use on=.")
            order = replace(order, relation=relations[0], anchor=anchor.id, room=order.room or anchor.room)
        return order

    def _room_kind(self, word: str) -> str:
        name = as_name(word)
        return next((known for known, usual in self._room_kinds.items() if name in usual.synonyms), name)

    def _category(self, word: str) -> str:
        return self._catalogue.names.get(as_name(word), word)

    def _room_id(self, room: object) -> str:
        kinds = {known.id: known.kind for known in self.draft.rooms.values()}
        return _resolve("room", "room()", room, kinds, self._room_kind)

    def _anchor(self, relation: str, anchor: object, room: str | None) -> ObjectOrder:
        if isinstance(anchor, list) and len(anchor) == 1:
            anchor = anchor[0]
        if isinstance(anchor, str) and anchor in self.draft.objects:
            return self.draft.objects[anchor]
        categories = {o.id: o.category for o in self.draft.objects.values() if room is None or o.room in (None, room)}
        return self.draft.objects[
            _resolve(f"object for {relation}=", "place() or box()", anchor, categories, self._category)
        ]

    def _object_id(self, order: ObjectOrder, name: object) -> str:
        """Numbers run within a room and a category, so an edit renames as little as it can."""
        if name is None:
            return self._next_id(f"{order.room}.{order.category}" if order.room else order.category)
        chosen = check.label("name", name)
        if chosen in self.draft.objects or any(wall.id == chosen for wall in self.draft.walls):
            raise InputError(f"The name {chosen!r} is already taken.")
        return chosen

    def _next_id(self, stem: str) -> str:
        while True:
            self._numbers[stem] += 1
            if (candidate := f"{stem}_{self._numbers[stem]}") not in self.draft.objects:
                return candidate

    def _make_room_for(self, count: int) -> None:
        if len(self.draft.objects) + len(self.draft.walls) + len(self.draft.doors) + count > MAX_OBJECTS:
            raise InputError(f"A world may hold at most {MAX_OBJECTS} objects. Look for a loop that does not end.")


def _resolve(what: str, maker: str, reference: object, kinds: dict[str, str], usual_name: Callable[[str], str]) -> str:
    """The id that scene code means: one that a call returned, or a kind of which there is just one."""
    if not isinstance(reference, str):
        raise InputError(f"The {what} must be one value that {maker} returned, not {check.shown(reference)}.")
    if reference in kinds:
        return reference
    matches = [known for known, kind in kinds.items() if kind in (reference, usual_name(reference[:80]))]
    if len(matches) == 1:
        return matches[0]
    raise InputError(f"{unknown(what, reference, matches or kinds)} Pass the value that {maker} returned.")


@cache
def _signature(name: str) -> tuple[inspect.Signature, tuple[str, ...]]:
    signature = inspect.signature(getattr(Language, name))
    keywords = [word for word in signature.parameters if word not in ("self", "where")]
    return signature, tuple(dict.fromkeys([*keywords, *(_WHERE if "where" in signature.parameters else ())]))
