"""The calls that change what the earlier lines of a program have built.

Unlike the other calls, each of these first runs the solver, by way of `keep()`. They validate their arguments and
choose the objects here, and `incremental/edits.py` changes the specs.
"""

import math
import time
from dataclasses import replace

from simgen.core.errors import InputError
from simgen.scene import arguments as validate
from simgen.scene.calls.assets import SIZE_KEYWORDS
from simgen.scene.calls.context import CallContext
from simgen.scene.calls.objects import ObjectCalls
from simgen.scene.calls.placement_args import (
    RELATIONS,
    PlacementArgs,
    refuse_conflicts,
    relation_in,
    with_placement,
    with_relation,
)
from simgen.scene.incremental import edits
from simgen.scene.incremental.displacement import dependants, release_overlapped
from simgen.scene.incremental.keep import SolverSettings, carry_over, solve_and_keep
from simgen.scene.solver.layout import objects_with_poses
from simgen.scene.spec import MAX_OBJECTS, SceneError
from simgen.world.assets import Vec3
from simgen.world.world import SceneObject

_MAX_EARLIER_PROGRAMS = 12
_MOVE_KEYWORDS = ("room", "within", "along", "against", "middle", "distance", *RELATIONS)


class StopBeforeSolving(Exception):  # noqa: N818
    """The signal that ends a run with no solver at its first `keep()`, after which no parameter can be declared."""


class ChangeCalls:
    """The calls `keep`, `find`, `remove`, `move`, `resize` and `replace`."""

    def __init__(self, context: CallContext, objects: ObjectCalls, solver: SolverSettings | None) -> None:
        self._context = context
        self._scene = context.scene
        self._objects = context.scene.objects
        self._object_calls = objects
        self._solver = solver
        self.solver_seconds = 0.0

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
        if self._solver is None:
            raise StopBeforeSolving
        start = time.monotonic()
        if earlier is not None:
            self._carry_over_from(earlier, self._solver)
        solve_and_keep(self._scene, self._context.seed, self._solver)
        self.solver_seconds += time.monotonic() - start

    def _carry_over_from(self, program: object, solver: SolverSettings) -> None:
        if not isinstance(program, str) or self._scene.building is not None:
            raise InputError("earlier= is the text of a program, and only the first keep() can take it.")
        if solver.depth == _MAX_EARLIER_PROGRAMS or time.monotonic() > solver.deadline:
            raise InputError("Too many programs each revise the last. Leave out earlier=.")
        try:
            earlier = solver.run_earlier(program, replace(solver, depth=solver.depth + 1))
            solve_and_keep(earlier, self._context.seed, solver)
        except SceneError as error:
            raise InputError(f"The earlier program gives no world. {error}") from None
        self._scene.skills += [skill for skill in earlier.skills if skill not in self._scene.skills]
        carry_over(self._scene, earlier, self._context.seed)

    def find(self, what: object = None, room: object = None, *, count: object = None) -> list[str]:
        """Return the ids of objects that have been built.

        `what` is an id, an asset's name, which means all of that kind, or a list of those. With `room`, it looks only
        there, and `count` takes the first so many. It is an error if there are too few.

        Example:
            furnish(room("living_room", area=24))
            place("lamp", near=find("sofa", count=1))
        """
        self.keep()
        ids = self._context.select_objects(what, room)
        if count is None:
            return ids
        count = validate.integer("count", count, 1, MAX_OBJECTS)
        if count > len(ids):
            raise InputError(f"count= is {count}, and there are only {len(ids)}. Lower it.")
        return ids[:count]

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
        names = what if isinstance(what, list | tuple) else [what]
        walls = [wall.id for wall in self._scene.walls if room is None and (wall.id in names or "wall" in names)]
        if walls:
            what = [name for name in names if name not in (*walls, "wall")]
            if count is not None:
                walls = walls[: validate.integer("count", count, 1, MAX_OBJECTS)]
            self._scene.walls[:] = [wall for wall in self._scene.walls if wall.id not in walls]
            if not what:
                return walls
        return walls + edits.remove(self._objects, self.find(what, room, count=count))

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
        ids = self.find(what, count=where.pop("count", None))
        for word in where:
            if word not in _MOVE_KEYWORDS:
                valid = ", ".join(f"{keyword}=" for keyword in _MOVE_KEYWORDS)
                raise InputError(f"{word}= is for place(). To move, give at=, by= or one of {valid}.")
        destinations = sum((at is not None, by is not None, bool(where)))
        if destinations > 1 or (yaw is not None and turn is not None):
            raise InputError("Give one of at=, by= and the words for a place, and one of yaw= and turn=.")
        if not destinations and yaw is None and turn is None:
            raise InputError("Say where to, as with room=, beside=, at=(x, y) or by=(x, y), or give turn=.")
        carried = set(dependants(self._objects, ids))
        ids = [name for name in ids if name not in carried]
        if at is not None and len(ids) > 1:
            raise InputError(f"at= is one place, and these are {len(ids)} objects. Give an id, such as {ids[0]}.")
        line = self._context.line
        for item in [self._kept_object(name) for name in ids]:
            new_yaw = item.yaw
            if yaw is not None:
                new_yaw = validate.number("yaw", yaw) % 360
            elif turn is not None:
                new_yaw = (item.yaw + validate.number("turn", turn)) % 360
            if where:
                is_turned = yaw is not None or turn is not None
                self._relocate(item, {**where, "yaw": new_yaw} if is_turned else where, ids)
            elif destinations:
                edits.move_to(self._objects, item, _destination(item, at, by), new_yaw, line)
            else:
                edits.turn(self._objects, item, new_yaw, line)
        release_overlapped(self._objects, objects_with_poses(self._objects[name] for name in ids))
        return ids

    def _relocate(self, item: SceneObject, where: PlacementArgs, moving: list[str]) -> None:
        """Have the solver place an object again. The object stays in its room unless `where` says otherwise."""
        refuse_conflicts(where)
        building = self._scene.building
        assert building is not None
        room = self._objects[item.id].room
        relation = relation_in(where)
        opening = None
        if relation in ("near", "beside"):
            opening = edits.find_opening(building, where[relation], item, room)
        spec = edits.unconstrain(self._objects, item.id, self._context.line)
        if opening is not None:
            self._objects[item.id] = edits.beside_opening(building, spec, opening, room)
            return
        if room is not None and relation is None and where.keys().isdisjoint(("room", "within", "along")):
            where = {**where, "room": room}
        spec = with_placement(spec, where, self._context)
        if relation is not None:
            excluded = {*moving, *dependants(self._objects, moving)}
            anchors = [
                name for name in self._context.select_objects(where[relation], spec.room) if name not in excluded
            ]
            if not anchors:
                raise InputError(f"{item.id} cannot go {relation} what moves with it. Name something else.")

            def remoteness(name: str) -> tuple[bool, float]:
                anchor = self._objects[name]
                return anchor.room != room, math.dist((anchor.at or item.position)[:2], item.position[:2])

            spec = with_relation(spec, relation, min(anchors, key=remoteness), self._context)
        self._objects[item.id] = spec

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
        sides = {side: validate.length(side, value) for side, value in given.items() if value is not None}
        if (scale is not None) == bool(sides):
            raise InputError("Give scale=, or else some of length=, width=, depth= and height=.")
        ids = self.find(what, room)
        for name in ids:
            # Resizing the previous object may have released this one.
            self.keep()
            item = self._kept_object(name)
            factors = _scale_to_sides(item.asset.size, sides) if scale is None else _scale_factors(scale)
            edits.rescale(self._objects, item, factors, self._context.line)
        return ids

    def replace(self, what: object, asset: object, *, count: object = 1, room: object = None) -> list[str]:
        """Put other objects where some objects are.

        `what` and `room` choose them as for find(). Each gives way to `count` of the `asset`, side by side. What stood
        on it goes on the first of those, if it fits. It returns the new ids.

        Example:
            furnish(room("living_room", area=24))
            replace("sofa", "armchair", count=2)
        """
        count = validate.integer("count", count, 1, MAX_OBJECTS)
        ids = self.find(what, room)
        carried = set(dependants(self._objects, ids, relations=("on",)))
        added = []
        for name in ids:
            if name in carried:
                continue
            self.keep()
            if name not in self._objects:
                # It was a seat at an object that has just been replaced, and found no place at the new one.
                continue
            new_ids = self._object_calls.place(asset, count=count, room=self._objects[name].room)
            assert isinstance(new_ids, list)
            edits.substitute(self._objects, self._kept_object(name), new_ids)
            added += new_ids
        return added

    def _kept_object(self, name: str) -> SceneObject:
        item = self._objects[name].kept
        assert item is not None
        return item


def _destination(item: SceneObject, at: object, by: object) -> tuple[float, ...]:
    """(x, y) or (x, y, z), from whichever of the arguments `at` and `by` was given."""
    if at is None:
        dx, dy = validate.point("by", by)
        at = item.position[0] + dx, item.position[1] + dy
    return validate.numbers("at", at, "x, y", "x, y, z")


def _scale_factors(scale: object) -> Vec3:
    factors = validate.numbers("scale", scale if isinstance(scale, list | tuple) else (scale,) * 3, "x, y, z")
    x, y, z = (validate.number("scale", factor, 0.01, 100) for factor in factors)
    return x, y, z


def _scale_to_sides(size: Vec3, sides: dict[str, float]) -> Vec3:
    """The scale factors that give `sides` their requested lengths. "length" is the longer of depth and width."""
    if "length" in sides:
        longer = "depth" if size[0] > size[1] else "width"
        sides = {longer: sides["length"], **sides}
    x, y, z = (sides.get(side, old) / old for side, old in zip(SIZE_KEYWORDS, size, strict=True))
    return x, y, z
