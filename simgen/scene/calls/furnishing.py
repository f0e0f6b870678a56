"""The call that furnishes rooms by the rules for their kind in `assets/rooms.yaml`."""

import random
from dataclasses import replace
from typing import Any

import shapely

from simgen.core.errors import InputError
from simgen.scene import arguments as validate
from simgen.scene.assets.tables import FurnitureRule, RoomKind
from simgen.scene.calls.context import CallContext
from simgen.scene.calls.land import LandCalls
from simgen.scene.calls.objects import ObjectCalls
from simgen.scene.spec import ObjectSpec
from simgen.world.materials import Finish

_RUG_COLOURS = ("#b8a58a", "#8d9aa6", "#a8695a", "#7f8f78", "#d6cdb9", "#5f6f86")
# The fields of a rule that are arguments of place().
_PLACEMENT_FIELDS = ("against", "middle", "rows", "aisle", "run", "distance")


class FurnishingCalls:
    """The call `furnish`, which makes a `place()` call for each rule of a room's kind."""

    def __init__(self, context: CallContext, objects: ObjectCalls, land: LandCalls) -> None:
        self._context = context
        self._scene = context.scene
        self._object_calls = objects
        self._land_calls = land

    def furnish(self, room: object = None, *, clutter: object = 0.5, without: object = ()) -> list[str]:
        """Give rooms their usual furniture, after what you placed.

        `room` is one room or a list, and by default all the rooms so far of the known kinds. What you placed there
        before stands in for the usual thing of its kind. `clutter`, from 0 to 1, sets how many extras are tried.
        `without` lists assets to leave out.

        Example:
            place("desk", room=room("bedroom", area=16))
            furnish(clutter=0.2, without=["wardrobe"])
        """
        context = self._context
        clutter = validate.number("clutter", clutter, 0, 1)
        rooms = list(self._scene.rooms) if room is None else context.find_spaces("room", room)
        if any(name not in self._scene.rooms for name in rooms):
            raise InputError("Give it rooms that room() made, or nothing for all the rooms so far.")
        words = validate.one_or_more("without", without) if without else ()
        excluded = {context.find_design(validate.label("without", word))[0] for word in words}
        before = set(self._scene.objects)
        for name in rooms:
            kind = context.room_kinds.get(self._scene.rooms[name].kind)
            if kind is not None:
                self._furnish_room(name, kind, clutter, excluded)
            elif room is not None:
                known = ", ".join(context.room_kinds)
                raise InputError(f"Nothing is usual for {name}. Use place(), or one of these kinds of room: {known}.")
        return [name for name in self._scene.objects if name not in before]

    def _furnish_room(self, room: str, kind: RoomKind, clutter: float, excluded: set[str]) -> None:
        self._adopt_objects(room, kind)
        rules = (*kind.furniture, *kind.extras)
        present = [spec for spec in self._scene.objects.values() if spec.room == room]
        substitutes = [_substitutes_for(rule, present) for rule in rules]
        # The ids of the objects that satisfy each rule, by the rule's asset. Later rules use them as anchors.
        placed: dict[str, list[str]] = {}
        for index, rule in enumerate(rules):
            if substitutes[index]:
                placed.setdefault(rule.asset, substitutes[index])
                continue
            # Two things that face each other across a room need not come in the listed order, or both be there.
            for other, ids in zip(rules, substitutes, strict=True):
                if ids and other.facing == rule.asset and other.against:
                    placed[other.asset] = ids[:1]
                    rule = rule.model_copy(update={"facing": other.asset, "against": other.against})
            if rule.facing and rule.against and rule.facing not in placed:
                rule = rule.model_copy(update={"facing": None, "distance": None})
            assets = [name for name in rule.assets if name not in excluded]
            anchors = placed.get(rule.relation[1], []) if rule.relation else []
            if not assets or (rule.relation and not anchors):
                continue
            rng = self._context.stream(room, "furnish", str(index))
            if index >= len(kind.furniture):
                count = self._count_of_extra(rule, anchors, clutter, rng)
            elif rng.random() < rule.chance:
                count = (rule.count, rule.most or rule.count)
            else:
                continue
            if count[1] > 0:
                placed.setdefault(rule.asset, self._place(rule, rng.choice(assets), count, room, anchors, rng))

    def _count_of_extra(
        self, rule: FurnitureRule, anchors: list[str], clutter: float, rng: random.Random
    ) -> tuple[int, int]:
        """The count range of an extra. Its minimum is 0, unless it is a set that an optional anchor needs."""
        is_needed = rule.count > 1 and any(self._scene.objects[anchor].optional for anchor in anchors)
        least = rule.count if is_needed else 0
        chance = rule.chance * (2 * clutter)
        trials = (rule.most or rule.count) - least
        return least, least + sum(rng.random() < chance for _ in range(trials))

    def _adopt_objects(self, room: str, kind: RoomKind) -> None:
        """Assign to a room the objects that stand in it, and any unconstrained objects of a category that it lacks.

        Objects that are anchored to an adopted object are adopted too.
        """
        objects = self._scene.objects
        present = {spec.category for spec in objects.values() if spec.room == room}
        lacking = [
            rule
            for rule in kind.furniture
            if (rule.relation is None or rule.against) and present.isdisjoint(rule.assets)
        ]
        floor = shapely.Polygon(self._scene.rooms[room].outline)
        adopted = set()
        for spec in [spec for spec in objects.values() if spec.room is None and not spec.within]:
            rule = next((rule for rule in lacking if spec.category in rule.assets), None)
            if spec.at is not None:
                belongs = floor.contains(shapely.Point(spec.at[:2]))
            else:
                belongs = spec.anchor in adopted or (rule is not None and spec.is_unconstrained and not spec.pattern)
            if belongs:
                objects[spec.id] = replace(spec, room=room, within=(room,) if spec.is_unconstrained else ())
                adopted.add(spec.id)
                lacking = [other for other in lacking if other is not rule]

    def _place(
        self,
        rule: FurnitureRule,
        asset: str,
        count: tuple[int, int],
        room: str,
        anchors: list[str],
        rng: random.Random,
    ) -> list[str]:
        where: dict[str, Any] = {word: getattr(rule, word) for word in _PLACEMENT_FIELDS}
        relation = rule.relation[0] if rule.relation else None
        if relation is None:
            where["room"] = room
        elif relation in ("facing", "beside") and not rule.most:
            # A second sofa brings no second TV, and a second counter no second stove.
            where[relation] = anchors[:1]
        else:
            where[relation] = anchors
        if rule.width:
            where["width"] = round(rng.uniform(*rule.width), 1)
        if self._scene.has_base and relation != "around":
            # A room of an imported map cannot grow, so furniture that does not fit is left out.
            count = (0, count[1])
        ids = self._object_calls.place(asset, count=count, **where)
        assert isinstance(ids, list)
        if ids and rng.random() < rule.rug:
            style = self._scene.style
            colours = style.palette.floors.get("fabric", _RUG_COLOURS) if style else _RUG_COLOURS
            self._land_calls.add_under("rug", ids[0], Finish("carpet", rng.choice(colours)))
        return ids


def _substitutes_for(rule: FurnitureRule, present: list[ObjectSpec]) -> list[str]:
    """The ids of the program's own objects that already satisfy a rule.

    An object that stands on another gives its support's id, because a sofa faces the cabinet that a TV stands on.
    """
    return [str(spec.anchor) if spec.relation == "on" else spec.id for spec in present if spec.category in rule.assets]
