"""The call that fills a room with what is usual for its kind."""

import random
from dataclasses import replace
from typing import Any

import shapely

from simgen.core.errors import InputError
from simgen.scene import arguments as check
from simgen.scene.assets.tables import FurnitureRule
from simgen.scene.calls.assets import Items
from simgen.scene.calls.context import Script
from simgen.scene.calls.land import LandCalls
from simgen.scene.calls.objects import ObjectCalls
from simgen.scene.spec import ObjectSpec
from simgen.world.materials import Finish

_RUGS = ("#b8a58a", "#8d9aa6", "#a8695a", "#7f8f78", "#d6cdb9", "#5f6f86")
_PASSED_ON = ("against", "middle", "rows", "aisle", "run", "distance")


class FurnishingCalls:
    def __init__(self, script: Script, items: Items, objects: ObjectCalls, land: LandCalls) -> None:
        self._script, self._items, self._objects, self._land = script, items, objects, land

    def furnish(self, room: object = None, *, clutter: object = 0.5, without: object = ()) -> list[str]:
        """Give rooms their usual furniture, after what you placed.

        `room` is one room or a list, and by default all the rooms so far of the known kinds. What you placed there
        before stands in for the usual thing of its kind. `clutter`, from 0 to 1, sets how many extras are tried.
        `without` lists assets to leave out.

        Example:
            place("desk", room=room("bedroom", area=16))
            furnish(clutter=0.2, without=["wardrobe"])
        """
        script, share = self._script, check.number("clutter", clutter, 0, 1)
        rooms = list(script.draft.rooms) if room is None else script.spaces("room", room)
        if any(name not in script.draft.rooms for name in rooms):
            raise InputError("Give it rooms that room() made, or nothing for all the rooms so far.")
        words = check.one_or_more("without", without) if without else ()
        unwanted = {self._items.design(check.label("without", word))[0] for word in words}
        before = set(script.draft.objects)
        for name in rooms:
            if (kind := script.room_kinds.get(script.draft.rooms[name].kind)) is None and room is not None:
                usual = ", ".join(script.room_kinds)
                raise InputError(f"Nothing is usual for {name}. Use place(), or one of these kinds of room: {usual}.")
            if kind is not None:
                self._furnish(name, kind.furniture, kind.extras, share, unwanted)
        return [name for name in script.draft.objects if name not in before]

    def _furnish(
        self,
        room: str,
        furniture: tuple[FurnitureRule, ...],
        extras: tuple[FurnitureRule, ...],
        clutter: float,
        unwanted: set[str],
    ) -> None:
        given = self._contents(room, furniture)
        placed: dict[str, list[str]] = {}
        entries = (*furniture, *extras)
        # A sofa faces the cabinet that a TV stands on.
        stands = [(order.category, str(order.anchor if order.relation == "on" else order.id)) for order in given]
        own = [[name for category, name in stands if category in each.assets] for each in entries]
        for index, entry in enumerate(entries):
            rng, is_extra = self._script.stream(room, "furnish", str(index)), index >= len(furniture)
            options = [name for name in entry.assets if name not in unwanted]
            if own[index]:
                placed.setdefault(entry.asset, own[index])
                continue
            # Two things that face each other across a room need not come in the listed order, or both be there.
            for other, ids in zip(entries, own, strict=True):
                if ids and other.facing == entry.asset and other.against:
                    placed[other.asset] = ids[:1]
                    entry = entry.model_copy(update={"facing": other.asset, "against": other.against})
            if entry.facing and entry.against and entry.facing not in placed:
                entry = entry.model_copy(update={"facing": None, "distance": None})
            if not options or (entry.relation and not placed.get(entry.relation[1])):
                continue
            chance = entry.chance * (2 * clutter if is_extra else 1)
            least, most = entry.count, entry.most or entry.count
            if not is_extra:
                most *= rng.random() < chance
            else:
                anchors = placed[entry.relation[1]] if entry.relation else []
                is_needed = least > 1 and any(self._script.draft.objects[anchor].optional for anchor in anchors)
                least *= is_needed
                most = least + sum(rng.random() < chance for _ in range(most - least))
            if most:
                # A room that was found cannot grow, so it does without what has no place in it.
                least *= not self._script.draft.has_base or bool(entry.relation and entry.relation[0] == "around")
                made = self._place(entry, rng.choice(options), (least, most), room, placed, rng)
                placed.setdefault(entry.asset, made)

    def _contents(self, room: str, furniture: tuple[FurnitureRule, ...]) -> list[ObjectSpec]:
        """What the program put in a room. Usual furniture that it gave no place is moved in, with all related to it."""
        objects, outline = self._script.draft.objects, self._script.draft.rooms[room].outline
        lacking = [set(entry.assets) for entry in furniture if entry.relation is None or entry.against]
        lacking = [
            names for names in lacking if not any(o.room == room and o.category in names for o in objects.values())
        ]
        floor, moved = shapely.Polygon(outline), set()
        for order in (order for order in list(objects.values()) if order.room is None):
            names = next((names for names in lacking if order.category in names), None)
            if order.at is not None:
                belongs = floor.contains(shapely.Point(order.at[:2]))
            else:
                belongs = order.anchor in moved or (names is not None and order.is_unplaced and not order.pattern)
            if belongs and not order.within:
                objects[order.id] = replace(order, room=room, within=(room,) * order.is_unplaced)
                moved.add(order.id)
                lacking = [other for other in lacking if other is not names]
        return [order for order in objects.values() if order.room == room]

    def _place(
        self,
        entry: FurnitureRule,
        asset: str,
        count: tuple[int, int],
        room: str,
        placed: dict[str, list[str]],
        rng: random.Random,
    ) -> list[str]:
        where: dict[str, Any] = {word: getattr(entry, word) for word in _PASSED_ON}
        if entry.relation:
            word, anchor = entry.relation
            # A second sofa brings no second TV, and a second counter no second stove.
            where[word] = placed[anchor][: 1 if word in ("facing", "beside") and not entry.most else None]
        else:
            where["room"] = room
        if entry.width:
            where["width"] = round(rng.uniform(*entry.width), 1)
        made = self._objects.place(asset, count=count, **where)
        assert isinstance(made, list)
        if made and rng.random() < entry.rug:
            style = self._script.draft.style
            self._land.lay_under(
                "rug",
                made[0],
                Finish("carpet", rng.choice(style.palette.floors.get("fabric", _RUGS) if style else _RUGS)),
            )
        return made
