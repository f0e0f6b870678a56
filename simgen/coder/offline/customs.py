"""What a family does by itself: the rooms and places that it always has, and where it puts each kind of object."""

from collections import Counter

from simgen.coder.offline.editing import lines_of_chance
from simgen.coder.offline.spaces import CallOptions
from simgen.scene.catalogue import Catalogue
from simgen.scene.draft import GROUND, OUTSIDE, ObjectSpec, SceneSpec
from simgen.scene.sandbox import run_program

_SEEDS = 6
_STREET_FURNITURE = 3.5
"""Anything longer than this, in metres, has no place on a pavement."""


class Customs:
    """Learnt by running a program for a few seeds, without building its worlds. Raises `SceneError` if it fails."""

    def __init__(self, program: str) -> None:
        self.drafts = [run_program(program, seed, {}) for seed in range(_SEEDS)]
        self.rooms = [Counter(room.kind for room in draft.rooms.values()) for draft in self.drafts]
        self._kinds = set.intersection(*(set(_kinds(draft).values()) for draft in self.drafts))
        chancy, regions = lines_of_chance(program, self.drafts[0].parameters), self.drafts[0].regions.values()
        self._kinds -= {region.kind for region in regions} - {r.kind for r in regions if r.line not in chancy}
        drawn = {region.kind for region in regions if region.finish}
        self.places = frozenset(drawn & self._kinds | (set() if self.rooms[0] else {OUTSIDE}))
        self._orders = [(order, draft) for draft in self.drafts for order in draft.objects.values()]

    def always_has(self, category: str) -> bool:
        return all(any(o.category == category and not o.optional for o in d.objects.values()) for d in self.drafts)

    def buildings(self) -> set[str]:
        """What it fills its lots with."""
        return {order.category for order, _ in self._orders if order.at and order.within}

    def centrepieces(self, spot: CallOptions) -> set[str]:
        """What it may put in the middle of a place."""
        return {o.category for o, draft in self._orders if o.middle and self._spot(o, draft) == spot}

    def spots(self, catalogue: Catalogue) -> dict[str, CallOptions]:
        """For every category, the arguments of `place` that put it where the family would."""
        usual: dict[str, CallOptions] = {}
        for order, draft in self._orders:
            if order.category not in usual and (spot := self._spot(order, draft)):
                usual[order.category] = spot
        for name, design in catalogue.designs.items():
            by_road = "road" in self.places and (design.vehicle or max(design.size()[:2]) < _STREET_FURNITURE)
            usual.setdefault(name, {"along": "road"} if by_road and design.mount is None else self.anywhere())
        return usual

    def anywhere(self) -> CallOptions:
        if rooms := self.drafts[0].rooms.values():
            return {"room": max(rooms, key=lambda room: room.area).kind}
        # With no within=, things keep off the streets, and may stand in a plaza.
        return {"within": OUTSIDE} if self.drafts[0].regions and "road" not in self.places else {}

    def _spot(self, order: ObjectSpec, draft: SceneSpec) -> CallOptions | None:
        kinds, spaces = _kinds(draft), order.along or order.within
        if order.at or order.anchor or not spaces or (kind := kinds.get(spaces[0])) not in self._kinds:
            return None
        if order.room and kind != self.anywhere().get("room"):
            return None
        spot: CallOptions = {"along" if order.along else "within": kind}
        if order.pattern and order.pattern.kind == "rows":
            pattern = order.pattern
            spot |= {"rows": "double" if pattern.double else True, "aisle": pattern.aisle}
            spot |= {} if order.yaw is None else {"yaw": order.yaw}
        elif order.middle and list(kinds.values()).count(kind) <= 2:
            spot["middle"] = True
        elif order.against and order.against != order.item.against:
            spot["against"] = order.against
        return spot


def _kinds(draft: SceneSpec) -> dict[str, str]:
    kinds = {region.id: region.kind for region in draft.regions.values()} | {OUTSIDE: OUTSIDE, GROUND: GROUND}
    return kinds | {room.id: room.kind for room in draft.rooms.values()}
