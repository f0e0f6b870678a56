"""The calls that change what the lines before them have built."""

import math
import time
from dataclasses import replace

import shapely

from simgen.core.errors import InputError
from simgen.scene import arguments as check
from simgen.scene.calls.assets import Items
from simgen.scene.calls.by_openings import by_opening, opening_for
from simgen.scene.calls.choosing import choose
from simgen.scene.calls.context import Script
from simgen.scene.calls.objects import ObjectCalls
from simgen.scene.calls.placement_args import RELATIONS, Where, located, refuse_clashes
from simgen.scene.calls.resizing import rescale
from simgen.scene.incremental.displacement import clear_the_way, followers, let_go
from simgen.scene.incremental.keep import Solving, keep_all
from simgen.scene.revising import carry_over
from simgen.scene.solver.boxes import bounding_boxes
from simgen.scene.solver.layout import as_given
from simgen.scene.solver.relations import relative
from simgen.scene.spec import MAX_OBJECTS, ObjectSpec, SceneError
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import SceneObject

_MOST_EARLIER = 12
_DESTINATIONS = ("room", "within", "along", "against", "middle", "distance", *RELATIONS)


class DeclaredAll(Exception):  # noqa: N818
    """Ends a run that only wants the parameters, at the point after which there can be no more."""


class ChangeCalls:
    """`seconds` is the time that the solver has taken, which does not count against the program."""

    def __init__(self, script: Script, items: Items, objects: ObjectCalls, solving: Solving | None) -> None:
        self._script, self._items, self._calls, self._solving = script, items, objects, solving
        self._draft, self._objects = script.draft, script.draft.objects
        self.seconds = 0.0

    def keep(self, *, earlier: object = None) -> None:
        """Build what the program has said so far, and keep it as it is.

        Later lines add to that world, or change it with the calls below, and move nothing else unless they must.
        `earlier` is the text of a program that this one revises: what both ask for in the same way stays where that
        one put it.

        Example:
            furnish(room("bedroom", area=16))
            keep()
            place("plant", near="bed")
        """
        if (solving := self._solving) is None:
            raise DeclaredAll
        start, seed = time.monotonic(), self._script.seed
        if earlier is not None:
            if not isinstance(earlier, str) or self._draft.building is not None:
                raise InputError("earlier= is the text of a program, and only the first keep() can take it.")
            if solving.depth == _MOST_EARLIER or start > solving.deadline:
                raise InputError("Too many programs each revise the last. Leave out earlier=.")
            try:
                before = solving.rerun(earlier, replace(solving, depth=solving.depth + 1))
                keep_all(before, seed, solving)
            except SceneError as error:
                raise InputError(f"The earlier program gives no world. {error}") from None
            self._draft.skills += [skill for skill in before.skills if skill not in self._draft.skills]
            carry_over(self._draft, before, seed)
        keep_all(self._draft, seed, solving)
        self.seconds += time.monotonic() - start

    def find(self, what: object = None, room: object = None, *, count: object = None) -> list[str]:
        """Return the ids of objects that have been built.

        `what` is an id, an asset's name, which means all of that kind, or a list of those. With `room`, it looks only
        there, and `count` takes the first so many. It is an error if there are too few.

        Example:
            furnish(room("living_room", area=24))
            place("lamp", near=find("sofa", count=1))
        """
        self.keep()
        found = choose(self._script, self._items.usual_name, what, room)
        wanted = len(found) if count is None else check.whole("count", count, 1, MAX_OBJECTS)
        if wanted > len(found):
            raise InputError(f"count= is {wanted}, and there are only {len(found)}. Lower it.")
        return found[:wanted]

    def remove(self, what: object = None, room: object = None, *, count: object = None) -> list[str]:
        """Take objects out, with whatever stands on them.

        `what`, `room` and `count` choose them as for find(). `what` may also be a wall that wall() made. It returns
        their ids.

        Example:
            furnish(room("dining_room", area=20))
            remove("chair", count=2)
        """
        if what is None and room is None:
            raise InputError('Say what to remove, as in remove("sofa"), or give room= to empty a room.')
        self.keep()
        named = what if isinstance(what, list | tuple) else [what]
        walls = [wall.id for wall in self._draft.walls if room is None and (wall.id in named or "wall" in named)]
        if walls:
            what = [name for name in named if name not in (*walls, "wall")]
            walls = walls if count is None else walls[: check.whole("count", count, 1, MAX_OBJECTS)]
            self._draft.walls[:] = [wall for wall in self._draft.walls if wall.id not in walls]
            if not what:
                return walls
        gone = self.find(what, room, count=count)
        gone += followers(self._objects, gone, ("on",))
        self._take_out(gone)
        return walls + gone

    def move(
        self,
        what: object,
        at: object = None,
        yaw: object = None,
        *,
        by: object = None,
        turn: object = None,
        **where: object,
    ) -> list[str]:
        """Move or turn objects, with what stands on them and the seats round them.

        `what` chooses them as for find(). They go exactly to `at`, or `by` (x, y) metres, and push aside what is in the
        way. Or they go where the `where` arguments say, and there `near` and `beside` also take a door or a window.
        `yaw` is the way to face, and `turn` is degrees counter-clockwise. It returns their ids.

        Example:
            furnish(room("bedroom", area=20))
            move("bed", against="corner")
        """
        where = {word: value for word, value in where.items() if value is not None and value is not False}
        chosen = self.find(what, count=where.pop("count", None))
        for word in (word for word in where if word not in _DESTINATIONS):
            raise InputError(f"{word}= is for place(). To move, give at=, by= or one of {'=, '.join(_DESTINATIONS)}=.")
        if sum((at is not None, by is not None, bool(where))) > 1 or (yaw is not None and turn is not None):
            raise InputError("Give one of at=, by= and the words for a place, and one of yaw= and turn=.")
        if not where and all(value is None for value in (at, by, yaw, turn)):
            raise InputError("Say where to, as with room=, beside=, at=(x, y) or by=(x, y), or give turn=.")
        carried = set(followers(self._objects, chosen))
        chosen = [name for name in chosen if name not in carried]
        if at is not None and len(chosen) > 1:
            raise InputError(f"at= is one place, and these are {len(chosen)} objects. Give an id, such as {chosen[0]}.")
        items = [self._item(name) for name in chosen]
        for item in items:
            facing = None if yaw is None else check.number("yaw", yaw) % 360
            facing = facing if turn is None else (item.yaw + check.number("turn", turn)) % 360
            if where:
                self._send(item, where if facing is None else {**where, "yaw": facing}, chosen)
            elif at is None and by is None:
                self._turn(item, facing or 0.0)
            else:
                self._shift(item, at, by, item.yaw if facing is None else facing)
        clear_the_way(self._objects, as_given(self._objects[name] for name in chosen))
        return chosen

    def resize(
        self,
        what: object,
        scale: object = None,
        *,
        length: object = None,
        width: object = None,
        depth: object = None,
        height: object = None,
        room: object = None,
    ) -> list[str]:
        """Make objects larger or smaller where they stand.

        `what` and `room` choose them as for find(). `scale` is a factor, or one each for (depth, width, height). Or
        give `depth`, `width`, `height`, or `length` for the longer side, in metres. It returns their ids.

        Example:
            place("dining_table", room=room("dining_room", area=24), middle=True)
            resize("dining_table", length=2.4)
        """
        given = {"length": length, "depth": depth, "width": width, "height": height}
        sides = {side: check.length(side, value) for side, value in given.items() if value is not None}
        if (scale is None) == (not sides):
            raise InputError("Give scale=, or else some of length=, width=, depth= and height=.")
        chosen = self.find(what, room)
        for name in chosen:
            self.keep()
            order, size = self._objects[name], self._item(name).asset.size
            if scale is None:
                wanted = {"depth" if size[0] > size[1] else "width": sides.get("length"), **sides}
                x, y, z = (
                    (wanted.get(side) or size[i]) / size[i] for i, side in enumerate(("depth", "width", "height"))
                )
            else:
                factors = scale if isinstance(scale, list | tuple) else (scale,) * 3
                x, y, z = (check.number("scale", f, 0.01, 100) for f in check.numbers("scale", factors, "x, y, z"))
            rescale(self._objects, order, (x, y, z), self._script.line)
        return chosen

    def replace(self, what: object, asset: object, *, count: object = 1, room: object = None) -> list[str]:
        """Put other objects where some objects are.

        `what` and `room` choose them as for find(). Each gives way to `count` of the `asset`, side by side. What stood
        on it goes on the first of those, if it fits. It returns the new ids.

        Example:
            furnish(room("living_room", area=24))
            replace("sofa", "armchair", count=2)
        """
        number, made = check.whole("count", count, 1, MAX_OBJECTS), []
        chosen = self.find(what, room)
        carried = set(followers(self._objects, chosen, ("on",)))
        for name in (name for name in chosen if name not in carried):
            self.keep()
            item, old = self._item(name), self._objects[name]
            new = self._calls.place(asset, count=number, room=old.room)
            assert isinstance(new, list)
            seats = [each for each in followers(self._objects, [name]) if self._objects[each].anchor == name]
            let_go(self._objects, name)
            for index, each in enumerate(new):
                self._objects[each] = self._in_place_of(self._objects[each], old, item, index - (number - 1) / 2)
            for each in seats:
                self._objects[each] = replace(self._objects[each], anchor=new[0], offset=None, optional=True)
            del self._objects[name]
            made += new
        return made

    def _in_place_of(self, order: ObjectSpec, old: ObjectSpec, item: SceneObject, place: float) -> ObjectSpec:
        own = bounding_boxes(order.asset)
        if old.relation and order.item.mount is None:
            offset = self._objects[old.id].offset if place == 0 and old.relation == "around" else None
            return replace(order, relation=old.relation, anchor=old.anchor, offset=offset, against=None, within=())
        if order.item.mount is not None and not old.against:
            return order
        ahead = own.back - bounding_boxes(item.asset).back if old.against else 0.0
        ahead += 0.019 * ((old.item.mount is not None) - (order.item.mount is not None))
        home = relative(item, ahead, place * (own.width + 0.1), 0.0, order.item.mount or 0.0)
        return replace(order, home=home, against=old.against)

    def _item(self, name: str) -> SceneObject:
        item = self._objects[name].kept
        assert item is not None
        return item

    def _take_out(self, names: list[str]) -> None:
        for name in names:
            del self._objects[name]
        for order in self._objects.values():
            if order.anchor is not None and order.anchor not in self._objects:
                self._objects[order.id] = replace(order, relation=None, anchor=None)

    def _freed(self, name: str) -> ObjectSpec:
        """An object's order with nothing left of where it was."""
        let_go(self._objects, name)
        order = self._objects[name]
        return ObjectSpec(name, order.item, self._script.line, order.fixed)

    def _shift(self, item: SceneObject, at: object, by: object, yaw: float) -> None:
        if at is None:
            step = check.point("by", by)
            at = item.position[0] + step[0], item.position[1] + step[1]
        x, y, *z = check.numbers("at", at, "x, y", "x, y, z")
        old = self._objects[item.id]
        under = self._objects[old.anchor].kept if old.relation == "on" and old.anchor else None
        falls = under is not None and not shapely.contains_xy(shapely.polygons(bounding_rectangle(under)), x, y)
        height = z[0] if z else 0.0 if falls else item.position[2]
        self._objects[item.id] = replace(self._freed(item.id), at=(x, y, height), yaw=yaw)

    def _turn(self, item: SceneObject, yaw: float) -> None:
        if self._objects[item.id].item.mount is not None:
            raise InputError(f"{item.id} hangs on a wall, so it cannot turn. Move it to another.")
        let_go(self._objects, item.id)
        order = replace(self._objects[item.id], line=self._script.line, against=None)
        if order.relation == "on" and order.offset is not None:
            order = replace(order, yaw=yaw, offset=(*order.offset[:3], order.offset[3] + yaw - item.yaw))
        else:
            order = replace(order, home=(*item.position, yaw), relation=None, anchor=None, offset=None)
        self._objects[item.id] = order

    def _send(self, item: SceneObject, where: Where, moving: list[str]) -> None:
        refuse_clashes(where)
        room, relation = self._objects[item.id].room, next((word for word in RELATIONS if word in where), None)
        building = self._draft.building
        assert building is not None
        opening = opening_for(building, where[relation], item, room) if relation in ("near", "beside") else None
        if room is not None and not (relation or {"room", "within", "along"} & set(where)):
            where = {**where, "room": room}
        order = self._freed(item.id)
        if opening is not None:
            self._objects[item.id] = by_opening(building, order, opening, room)
            return
        order = located(order, where, self._script)
        if relation is not None:
            apart = {*moving, *followers(self._objects, moving)}
            options = choose(self._script, self._items.usual_name, where[relation], order.room)
            if not (options := [name for name in options if name not in apart]):
                raise InputError(f"{item.id} cannot go {relation} what moves with it. Name something else.")
            nearest = min(options, key=lambda name: (self._objects[name].room != room, self._distance(name, item)))
            order = self._calls.related(order, relation, nearest)
        self._objects[item.id] = order

    def _distance(self, name: str, item: SceneObject) -> float:
        return math.dist((self._objects[name].at or item.position)[:2], item.position[:2])
