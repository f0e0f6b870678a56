"""The call that gives a use to the rooms of an imported map, and what a program on such a base may not do."""

import math
from collections.abc import Sequence

from simgen.core.errors import InputError
from simgen.scene import arguments as check
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND
from simgen.scene.calls.context import Script
from simgen.scene.spec import RoomSpec

ALLOWED = ("name_rooms", "furnish", "place", "box", "group", "asset", "part", "param", "episode", "style")

# How far a room's area may be from what is usual for a kind, as a logarithm, before that kind becomes unlikely.
_SPREAD = 0.4


class BaseCalls:
    """`areas` are those of the base's rooms, or None with no base. Until they are named, they are plain rooms."""

    def __init__(self, script: Script, areas: Sequence[float] | None) -> None:
        self._script, self._areas, self._is_named = script, areas, False
        self._add(["room"] * len(areas or ()))

    def name_rooms(self, kinds: object) -> list[str]:
        """Give each room that was found in an imported map one of some kinds, and return them.

        Each takes one of the `kinds` that suits its area, and every kind is used if there are rooms enough. The largest
        comes first in the list. It is for programs that are built with a base.

        Example:
            rooms = name_rooms(["office", "meeting_room"])
            place("plant", room=rooms[0])
        """
        script = self._script
        if self._areas is None:
            raise InputError(
                "It names the rooms of an imported map. Build with --base PACK, or make rooms with room()."
            )
        if self._is_named or any(order.room or order.within for order in script.draft.objects.values()):
            raise InputError("Call it once, before anything is put in a room.")
        names = [script.room_kind(check.label("kinds", kind)) for kind in check.one_or_more("kinds", kinds)]
        usual = {name: math.log(sum(script.room_kinds.get(name, DEFAULT_ROOM_KIND).area) / 2) for name in names}
        rng, chosen = script.stream("name_rooms"), dict[int, str]()

        def misfit(room: int, name: str) -> float:
            return abs(math.log((self._areas or ())[room]) - usual[name]) + _SPREAD * rng.expovariate(1)

        for name in list(usual)[: len(self._areas)]:
            chosen[min((n for n in range(len(self._areas)) if n not in chosen), key=lambda n: misfit(n, name))] = name
        self._add([chosen.get(n) or min(names, key=lambda name: misfit(n, name)) for n in range(len(self._areas))])
        self._is_named = True
        return sorted(script.draft.rooms, key=lambda room: -script.draft.rooms[room].area)

    def _add(self, kinds: list[str]) -> None:
        script, rooms = self._script, self._script.draft.rooms
        script.release(reversed(rooms))
        rooms.clear()
        for kind, area in zip(kinds, self._areas or (), strict=True):
            name = script.next_id(kind)
            rooms[name] = RoomSpec(name, kind, area, None, script.line)
