"""The calls that add objects, alone or as a group that can be used again."""

import math
from collections.abc import Callable
from dataclasses import replace

from simgen.core.errors import InputError
from simgen.scene import arguments as check
from simgen.scene.calls.assets import Items
from simgen.scene.calls.choosing import choose
from simgen.scene.calls.context import Script, resolve
from simgen.scene.calls.placement_args import RELATIONS, Where, counted, located, pattern_of, refuse_clashes
from simgen.scene.incremental.displacement import let_go
from simgen.scene.spec import AssetSpec, ObjectSpec

_SIZES = ("depth", "width", "height")
_LOT_MARGIN = 0.5

_Maker = Callable[[Where], AssetSpec]
"""Gives the item for some of depth, width and height."""


class ObjectCalls:
    def __init__(self, script: Script, items: Items) -> None:
        self._script, self._items, self._objects = script, items, script.draft.objects
        self._groups: dict[str, list[ObjectSpec]] = {}

    def box(self, category: object, size: object, at: object = None, yaw: object = None, **where: object) -> object:
        """Add a plain box, for anything that is not an asset.

        It has a `category` of your choice and a `size` of (x, y, z). `at`, `yaw` and the `where` arguments place it.

        Example:
            ground(8, 6)
            box("kennel", size=(1.0, 0.8, 0.9))
        """
        name = check.label("category", category)
        item = self._items.plain_box(name, size, where.get("colour"))
        return self._add([(name, lambda _: item)], {**where, "at": at, "yaw": yaw})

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
            depth, width, height = check.lengths("size", size, "depth, width, height")
        given = {**where, "at": at, "yaw": yaw, "width": width, "depth": depth, "height": height}
        names = [check.label("asset", name) for name in check.one_or_more("asset", asset)[:100]]
        return self._add([(name, self._maker(name, given)) for name in names], given)

    def group(self, name: object, leader: object) -> str:
        """Make an object and all that are related to it into a group.

        It takes the `leader` and the others out of the world. Placing the `name` then puts in a copy of the whole.

        Example:
            ground(10, 8)
            desk = place("desk")
            place("chair", around=desk)
            place(group("station", desk), count=2)
        """
        label, first = check.label("name", name), self._anchor("group", leader, None)
        if first.anchor is not None or first.pattern is not None:
            raise InputError(f"A group is led by one object that the others refer to, and {first.id} is not such.")
        members = {first.id: first}
        for order in self._objects.values():
            if order.anchor in members:
                members[order.id] = order
        if any(region.under in members for region in self._script.draft.regions.values()):
            raise InputError("A region cannot be part of a group. Lay it under each copy that you place.")
        for member in members:
            del self._objects[member]
        # Members that have been kept would otherwise stay where they were built, in every copy.
        loose = dict(members)
        let_go(loose, first.id)
        self._groups[label] = [loose[member] for member in members]
        self._script.release(reversed(members))
        return label

    def _maker(self, name: str, given: Where) -> _Maker:
        if name not in self._groups:
            self._items.design(name)
            return lambda sizes: self._items.designed(name, sizes, given.get("colour"))
        if any(given.get(word) is not None for word in (*_SIZES, "colour", "fill")):
            raise InputError(f"The group {name!r} has its own sizes and colours. Give them where it is made.")
        return lambda _: self._groups[name][0].item

    def _add(self, makers: list[tuple[str, _Maker]], given: Where) -> str | list[str]:
        """Add an object or several, and give scene code the id or the list of ids."""
        where = {
            word: value
            for word, value in given.items()
            if value is not None and (value is not False or word == "fixed")
        }
        if where.get("along") == "wall" and "spacing" not in where and not self._script.has_space("wall"):
            where["against"] = where.pop("along")
        refuse_clashes(where)
        if len(rooms := self._script.each_room(where.get("room"))) != 1:
            made = [self._add(makers, {**where, "room": room}) for room in rooms]
            return [name for each in made for name in ([each] if isinstance(each, str) else each)]
        where |= {"room": rooms[0]} if "room" in where else {}
        pattern, (least, most) = pattern_of(where), counted(where)
        if "fill" in where:
            lots = self._script.spaces("fill", where["fill"])
            ids = [self._fill(lot, makers, where) for lot in lots]
            return ids[0] if lots == (where["fill"],) else ids
        orders = [(name, self._order(maker(where), name, where)) for name, maker in makers]
        if pattern is not None:
            members = [self._register(name, order, None) for name, order in orders]
            for member in members:
                self._objects[member] = replace(self._objects[member], pattern=replace(pattern, members=tuple(members)))
            return members
        relation = next((word for word in RELATIONS if word in where), None)
        related = self._each_of_a_kind(where.get(relation or ""), orders[0][1].room)
        anchors = related if isinstance(related, list | tuple) else [related]
        self._script.make_room_for(most * len(anchors))
        ids = []
        for anchor, index in ((anchor, index) for anchor in anchors for index in range(most)):
            name, order = self._pick(orders)
            order = replace(self.related(order, relation, anchor) if relation else order, optional=index >= least)
            ids.append(self._register(name, order, where.get("name")))
        return ids if "count" in where or anchors is related else ids[0]

    def _each_of_a_kind(self, reference: object, room: str | None) -> object:
        """The name of a category of which there are several stands for the list of them."""
        if not isinstance(reference, str) or reference in self._objects:
            return reference
        names = reference, self._items.usual_name(reference[:80])
        ids = [o.id for o in self._objects.values() if o.category in names and (room is None or o.room in (None, room))]
        return ids if len(ids) > 1 else reference

    def _pick(self, options: list[tuple[str, ObjectSpec]]) -> tuple[str, ObjectSpec]:
        key = "/".join([str(options[0][1].room), *(name for name, _ in options)])
        return options[0] if len(options) == 1 else self._script.stream(self._script.next_id(key)).choice(options)

    def _order(self, item: AssetSpec, name: str, where: Where) -> ObjectSpec:
        fixed = self._groups[name][0].fixed if name in self._groups else item.fixed
        order = located(ObjectSpec("", item, self._script.line, fixed), where, self._script)
        if any(word in where for word in _SIZES):
            item.make(order)
        if item.vehicle and set(where) <= {*_SIZES, "count", "name", "fixed", "colour"}:
            regions = self._script.draft.regions.values()
            return replace(order, along=tuple(region.id for region in regions if region.kind == "road"))
        return order

    def _register(self, asset: str, order: ObjectSpec, name: object) -> str:
        """Numbers run within a room and a category, so an edit renames as little as it can."""
        script = self._script
        script.make_room_for(max(1, len(self._groups.get(asset, ()))))
        chosen = script.next_id(_stem(order)) if name is None else check.label("name", name)
        if name is not None and (chosen in self._objects or any(wall.id == chosen for wall in script.draft.walls)):
            raise InputError(f"The name {chosen!r} is already taken.")
        self._objects[chosen] = replace(order, id=chosen)
        first, *others = self._groups.get(asset, [order])
        renamed: dict[str | None, str] = {first.id: chosen}
        for member in others:
            moved = replace(member, room=order.room, within=(), anchor=renamed[member.anchor])
            renamed[member.id] = script.next_id(_stem(moved))
            self._objects[renamed[member.id]] = replace(moved, id=renamed[member.id])
        return chosen

    def related(self, order: ObjectSpec, relation: str, reference: object) -> ObjectSpec:
        anchor = self._anchor(relation, reference, order.room)
        if order.room is not None and anchor.room not in (None, order.room):
            raise InputError(f"{anchor.id} is in {anchor.room}, not {order.room}. Leave out room=.")
        hung = anchor.item.mount is not None
        aloft = anchor.relation == "on" or hung or (anchor.at is not None and anchor.at[2] > 0)
        if relation not in ("on", "above") and aloft and not hung:
            raise InputError(f"{relation}= is for things on the floor, and {anchor.id} is not. Use on=.")
        return replace(order, relation=relation, anchor=anchor.id, room=order.room or anchor.room)

    def _anchor(self, word: str, anchor: object, room: str | None) -> ObjectSpec:
        if isinstance(anchor, str) and anchor in self._objects:
            return self._objects[anchor]
        if self._script.draft.building is not None:
            return self._objects[choose(self._script, self._items.usual_name, anchor, room)[0]]
        self._script.refuse_wrong_sort(anchor, "object")
        categories = {o.id: o.category for o in self._objects.values() if room is None or o.room in (None, room)}
        found = resolve(f"object for {word}=", "place() or box()", anchor, categories, self._items.usual_name)
        return self._objects[found]

    def _fill(self, space: str, makers: list[tuple[str, _Maker]], where: Where) -> str:
        """An object as large as a lot allows, at the front of it and facing the street."""
        lot = self._script.draft.regions.get(space)
        if lot is None or not lot.shape.area or not math.isclose(lot.shape.area, lot.shape.envelope.area):
            raise InputError(f"fill= takes a rectangular region, such as lots() returns, and {space} is not one.")
        margin = check.number("margin", where.get("margin", _LOT_MARGIN), 0, check.MAX_EXTENT)
        (x0, y0, x1, y1), yaw = lot.shape.bounds, (*lot.fronts, 270)[0]
        deep, wide = (x1 - x0, y1 - y0)[:: 1 if yaw % 180 == 0 else -1]
        if min(deep, wide) - 2 * margin < 1:
            raise InputError(f"{space} is {wide:g} x {deep:g} m, which leaves no room within the margin. Narrow that.")
        depth, width = (
            math.floor(10 * min(side - 2 * margin, check.length(word, where.get(word, side))) + 1e-6) / 10
            for word, side in (("depth", deep), ("width", wide))
        )
        name, maker = self._script.stream(space, "fill").choice(makers)
        if name not in self._groups and self._items.is_square(name):
            depth = width = min(depth, width)
        order = self._order(maker({**where, "depth": depth, "width": width}), name, where)
        ahead = (deep - depth) / 2 - margin
        x, y = (x0 + x1) / 2 + ahead * math.cos(math.radians(yaw)), (y0 + y1) / 2 + ahead * math.sin(math.radians(yaw))
        order = replace(order, at=(x, y, 0.0), yaw=yaw, within=(space,), along=(), against=None)
        size = order.item.make(order).size
        if size[0] > depth + 2 * margin + 1e-3 or size[1] > wide + 1e-3:
            raise InputError(
                f"A {order.category} cannot be fitted to {space}, which is {wide:g} x {deep:g} m. Use within=."
            )
        return self._register(name, order, where.get("name"))


def _stem(order: ObjectSpec) -> str:
    return f"{order.room}.{order.category}" if order.room else order.category
