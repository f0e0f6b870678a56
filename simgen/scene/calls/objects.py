"""The calls that add objects, alone or as a group that can be placed again."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from simgen.core.errors import InputError
from simgen.scene import arguments as validate
from simgen.scene.calls.assets import SIZE_KEYWORDS, box_spec, design_spec
from simgen.scene.calls.context import CallContext
from simgen.scene.calls.placement_args import (
    PlacementArgs,
    count_range,
    pattern_in,
    refuse_conflicts,
    relation_in,
    with_placement,
    with_relation,
)
from simgen.scene.geometry import cos_sin, is_axis_aligned_rectangle
from simgen.scene.incremental.displacement import release
from simgen.scene.spec import AssetSpec, ObjectSpec, PatternSpec

_LOT_MARGIN = 0.5
_MAX_CHOICES = 100


class _Choice(NamedTuple):
    """An asset or a group that a call may place. `asset_spec` builds its spec from the call's arguments."""

    name: str
    asset_spec: Callable[[PlacementArgs], AssetSpec]


class ObjectCalls:
    """The calls `box`, `place` and `group`."""

    def __init__(self, context: CallContext) -> None:
        self._context = context
        self._scene = context.scene
        self._objects = context.scene.objects
        self._groups: dict[str, list[ObjectSpec]] = {}

    def box(self, category: object, size: object, at: object = None, yaw: object = None, **where: object) -> object:
        """Add a plain box, for anything that is not an asset.

        It has a `category` of your choice and a `size` of (x, y, z). `at`, `yaw` and the `where` arguments place it.

        Example:
            ground(8, 6)
            box("kennel", size=(1.0, 0.8, 0.9))
        """
        name = validate.label("category", category)
        asset_spec = box_spec(name, size, where.get("colour"))
        return self._add([_Choice(name, lambda _: asset_spec)], {**where, "at": at, "yaw": yaw})

    def place(
        self,
        asset: object,
        at: object = None,
        yaw: object = None,
        *,
        width: object = None,
        depth: object = None,
        height: object = None,
        size: object = None,
        **where: object,
    ) -> object:
        """Add an object and return it, or a list of them with count=.

        `asset` is an asset, a group, or a list from which one is drawn for each object. `size` gives `depth`, `width`
        and `height` at once. Sizes left out vary with the seed, or are the usual ones when `at` is given. `at`, `yaw`
        and the `where` arguments place it.

        Example:
            table = place("dining_table", room=room("dining_room", area=18), middle=True)
            place("chair", around=table, count=4)
        """
        if size is not None:
            if any(side is not None for side in (depth, width, height)):
                raise InputError("size= is (depth, width, height), so give it or those, not both.")
            depth, width, height = validate.size("size", size, "depth, width, height")
        given = {**where, "at": at, "yaw": yaw, "width": width, "depth": depth, "height": height}
        names = [validate.label("asset", name) for name in validate.one_or_more("asset", asset, _MAX_CHOICES)]
        return self._add([self._choice(name, given) for name in names], given)

    def group(self, name: object, leader: object) -> str:
        """Make an object and all that are related to it into a group.

        It takes the `leader` and the others out of the world. Placing the `name` then puts in a copy of the whole.

        Example:
            ground(10, 8)
            desk = place("desk")
            place("chair", around=desk)
            place(group("station", desk), count=2)
        """
        name = validate.label("name", name)
        leader_spec = self._context.find_anchor("group", leader, room=None)
        if leader_spec.anchor is not None or leader_spec.pattern is not None:
            raise InputError(
                f"A group is led by one object that the others refer to, and {leader_spec.id} is not such."
            )
        members = {leader_spec.id: leader_spec}
        for spec in self._objects.values():
            if spec.anchor in members:
                members[spec.id] = spec
        if any(region.under in members for region in self._scene.regions.values()):
            raise InputError("A region cannot be part of a group. Lay it under each copy that you place.")
        ids = list(members)
        for member in ids:
            del self._objects[member]
        # Members that have been kept would otherwise stay where they were built, in every copy.
        release(members, leader_spec.id)
        self._groups[name] = [members[member] for member in ids]
        self._context.release_ids(reversed(ids))
        return name

    def _choice(self, name: str, given: PlacementArgs) -> _Choice:
        if name not in self._groups:
            # An unknown asset is an error even if it is never sampled from the list.
            self._context.find_design(name)
            return _Choice(name, partial(design_spec, self._context, name))
        if any(given.get(word) is not None for word in (*SIZE_KEYWORDS, "colour", "fill")):
            raise InputError(f"The group {name!r} has its own sizes and colours. Give them where it is made.")
        return _Choice(name, lambda _: self._groups[name][0].asset_spec)

    def _add(self, choices: list[_Choice], given: PlacementArgs) -> str | list[str]:
        """Add the objects of one call, and return the id or the list of ids that the program gets."""
        where = self._normalize(given)
        refuse_conflicts(where)
        if "room" in where:
            rooms = self._context.expand_rooms(where["room"])
            if len(rooms) > 1:
                added = [self._add(choices, {**where, "room": room}) for room in rooms]
                return [name for each in added for name in ([each] if isinstance(each, str) else each)]
            where["room"] = rooms[0]
        pattern = pattern_in(where)
        count = count_range(where)
        if "fill" in where:
            lots = self._context.find_spaces("fill", where["fill"])
            ids = [self._fill_lot(lot, choices, where) for lot in lots]
            return ids[0] if lots == (where["fill"],) else ids
        options = [(choice.name, self._new_spec(choice, where)) for choice in choices]
        if pattern is not None:
            return self._add_pattern(options, pattern)
        return self._add_copies(options, count, where)

    def _normalize(self, given: PlacementArgs) -> PlacementArgs:
        """Drop the arguments that are None or False (except `fixed`), and turn `along="wall"` into `against="wall"`."""
        where = {
            word: value
            for word, value in given.items()
            if value is not None and (value is not False or word == "fixed")
        }
        is_along_a_wall = where.get("along") == "wall" and "spacing" not in where
        if is_along_a_wall and "wall" not in self._context.space_kinds().values():
            where["against"] = where.pop("along")
        return where

    def _add_pattern(self, options: list[tuple[str, ObjectSpec]], pattern: PatternSpec) -> list[str]:
        """Add one template for each asset. The solver makes the copies."""
        ids = [self._register(name, spec) for name, spec in options]
        pattern = replace(pattern, members=tuple(ids))
        for member in ids:
            self._objects[member] = replace(self._objects[member], pattern=pattern)
        return ids

    def _add_copies(
        self, options: list[tuple[str, ObjectSpec]], count: tuple[int, int], where: PlacementArgs
    ) -> str | list[str]:
        """Add the maximum of `count` for each anchor. The objects beyond the minimum are optional."""
        context = self._context
        min_count, max_count = count
        room = options[0][1].room
        relation = relation_in(where)
        reference = context.expand_category(where[relation], room) if relation else None
        anchors = reference if isinstance(reference, list | tuple) else [reference]
        context.require_capacity(max_count * len(anchors))
        choice_key = "/".join([str(room), *(name for name, _ in options)])
        ids = []
        for anchor in anchors:
            for index in range(max_count):
                name, spec = context.stream(context.next_id(choice_key)).choice(options) if options[1:] else options[0]
                if relation:
                    spec = with_relation(spec, relation, anchor, context)
                ids.append(self._register(name, replace(spec, optional=index >= min_count), where.get("name")))
        return ids if "count" in where or isinstance(reference, list | tuple) else ids[0]

    def _new_spec(self, choice: _Choice, where: PlacementArgs) -> ObjectSpec:
        """A spec that has no id or relation yet."""
        asset_spec = choice.asset_spec(where)
        fixed = self._groups[choice.name][0].fixed if choice.name in self._groups else asset_spec.fixed
        spec = with_placement(ObjectSpec("", asset_spec, self._context.line, fixed), where, self._context)
        if any(word in where for word in SIZE_KEYWORDS):
            # A trial build reports an impossible size at this call.
            asset_spec.make(spec)
        if asset_spec.vehicle and set(where) <= {*SIZE_KEYWORDS, "count", "name", "fixed", "colour"}:
            roads = tuple(region.id for region in self._scene.regions.values() if region.kind == "road")
            return replace(spec, along=roads)
        return spec

    def _register(self, asset: str, spec: ObjectSpec, given_id: object = None) -> str:
        """Give a spec its id and add it to the scene, with the other members if `asset` is a group."""
        leader, *members = self._groups.get(asset, [spec])
        self._context.require_capacity(1 + len(members))
        if given_id is None:
            name = self._next_id(spec)
        else:
            name = validate.label("name", given_id)
            if name in self._objects or any(wall.id == name for wall in self._scene.walls):
                raise InputError(f"The name {name!r} is already taken.")
        self._objects[name] = replace(spec, id=name)
        new_ids: dict[str | None, str] = {leader.id: name}
        for member in members:
            copy = replace(member, room=spec.room, within=(), anchor=new_ids[member.anchor])
            copy = replace(copy, id=self._next_id(copy))
            new_ids[member.id] = copy.id
            self._objects[copy.id] = copy
        return name

    def _next_id(self, spec: ObjectSpec) -> str:
        """The next id. Ids are numbered per room and category, so that an edit renames as few objects as possible."""
        return self._context.next_id(f"{spec.room}.{spec.category}" if spec.room else spec.category)

    def _fill_lot(self, space: str, choices: list[_Choice], where: PlacementArgs) -> str:
        """Add an object as large as a lot allows, at the front of the lot and facing the street."""
        lot = self._scene.regions.get(space)
        if lot is None or not lot.shape.area or not is_axis_aligned_rectangle(lot.shape):
            raise InputError(f"fill= takes a rectangular region, such as lots() returns, and {space} is not one.")
        margin = validate.number("margin", where.get("margin", _LOT_MARGIN), 0, validate.MAX_EXTENT)
        x0, y0, x1, y1 = lot.shape.bounds
        yaw = lot.fronts[0] if lot.fronts else 270
        lot_depth, lot_width = (x1 - x0, y1 - y0) if yaw % 180 == 0 else (y1 - y0, x1 - x0)
        lot_size = f"{lot_width:g} x {lot_depth:g} m"
        if min(lot_depth, lot_width) - 2 * margin < 1:
            raise InputError(f"{space} is {lot_size}, which leaves no room within the margin. Narrow that.")

        def fit(keyword: str, lot_side: float) -> float:
            side = min(lot_side - 2 * margin, validate.length(keyword, where.get(keyword, lot_side)))
            return math.floor(10 * side + 1e-6) / 10

        depth = fit("depth", lot_depth)
        width = fit("width", lot_width)
        choice = self._context.stream(space, "fill").choice(choices)
        if self._is_square(choice.name):
            depth = width = min(depth, width)
        sized = choice.asset_spec({**where, "depth": depth, "width": width})
        spec = self._new_spec(_Choice(choice.name, lambda _: sized), where)
        ahead = (lot_depth - depth) / 2 - margin
        cos, sin = cos_sin(yaw)
        position = ((x0 + x1) / 2 + ahead * cos, (y0 + y1) / 2 + ahead * sin, 0.0)
        spec = replace(spec, at=position, yaw=yaw, within=(space,), along=(), against=None)
        built_depth, built_width, _ = sized.make(spec).size
        if built_depth > depth + 2 * margin + 1e-3 or built_width > lot_width + 1e-3:
            raise InputError(f"A {spec.category} cannot be fitted to {space}, which is {lot_size}. Use within=.")
        return self._register(choice.name, spec, where.get("name"))

    def _is_square(self, name: str) -> bool:
        """Whether a name means a design of the catalogue that is always as wide as it is deep."""
        category = self._context.category_of(name)
        if name in self._groups or category in self._context.own_designs:
            return False
        design = self._context.catalogue.designs.get(category)
        return design is not None and design.width is None
