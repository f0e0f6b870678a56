"""Which kind each traced room is: as the request and the labels say, and otherwise by its size and its doors."""

import math

import numpy as np
from scipy.optimize import linear_sum_assignment

from simgen.core.errors import InputError
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.program.spaces import SpacePlan
from simgen.rule_coder.vocabulary import HOMES
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, RoomKind
from simgen.tracing.layout import TracedLayout

# What each kind of building has: the most needed first, and then what it may have any number of.
_BEHIND = ("office", "restroom", "break_room"), ("storeroom", "office")
_USUAL = {
    "home": (
        ("living_room", "bedroom", "bathroom", "kitchen", "bedroom", "study", "dining_room", "childs_room", "bathroom"),
        ("bedroom", "storeroom", "study"),
    ),
    "office": (
        ("open_office", "office", "meeting_room", "restroom", "break_room", "reception"),
        ("office", "meeting_room", "open_office", "storeroom"),
    ),
    "warehouse": (("warehouse_floor", *_BEHIND[0]), _BEHIND[1]),
    "supermarket": (("shop_floor", "storeroom", *_BEHIND[0]), _BEHIND[1]),
    "factory": (("workshop", "storeroom", *_BEHIND[0]), ("workshop", *_BEHIND[1])),
}
_AT_WORK = {"office", "open_office", "meeting_room", "reception", "break_room", "server_room"}
_LARGEST_HOME = 260.0
_WIDEST_CORRIDOR = 2.3
# Costs. The request comes before the labels, and the labels before any guess.
_ASKED_FOR, _LABELLED, _ONLY_AS_LABELLED = -100.0, -50.0, 20.0


def assign_kinds(
    layout: TracedLayout, reading: ParsedRequest, room_kinds: dict[str, RoomKind], labels: dict[int, str] | None = None
) -> list[SpacePlan]:
    """A space for each room of the layout, in its order. `labels` are the kinds that the plan gives, by index."""
    labels = labels or {}
    count = len(layout.rooms)
    require_enough_rooms(layout, reading)
    named = [mention for mention in reading.rooms if mention.name != "room" for _ in range(mention.count)]
    counted = {mention.name for mention in reading.rooms if mention.is_capped or mention.count}
    counted |= {"childs_room"} if "bedroom" in counted else set()
    needed, spare = _USUAL[_building(layout, reading, set(labels.values()))]
    options = [(mention, _ASKED_FOR) for mention in named]
    usual = [(kind, 0.25 * rank - 2) for rank, kind in enumerate(needed)]
    usual += [(kind, cost) for kind, cost in (*((kind, 0.4) for kind in spare), ("hall", 0), ("room", 5))] * count
    usual += [(kind, _ONLY_AS_LABELLED) for kind in labels.values()]
    options += [(Mention("room", kind), cost) for kind, cost in usual if kind not in counted - {"room"}]
    names = {mention.name for mention, _ in options}
    misfits = {
        kind: [_misfit(layout, i, kind, room_kinds.get(kind, DEFAULT_ROOM_KIND)) for i in range(count)]
        for kind in names
    }
    for index, kind in labels.items():
        if kind in misfits:
            misfits[kind][index] += _LABELLED
    _, chosen = linear_sum_assignment(np.array([np.add(misfits[each.name], cost) for each, cost in options]).T)
    fill = reading.whole.fill
    return [
        SpacePlan(
            each.name, each, room_kinds.get(each.name, DEFAULT_ROOM_KIND), fill if each.fill is None else each.fill
        )
        for each in (options[index][0] for index in chosen)
    ]


def require_enough_rooms(layout: TracedLayout, reading: ParsedRequest) -> None:
    if (wanted := sum(mention.count for mention in reading.rooms)) > len(layout.rooms):
        raise InputError(
            f"The request names {wanted} rooms, and the picture shows {len(layout.rooms)}. Name fewer, or check that "
            "the walls between the rooms are drawn as heavily as the others."
        )


def _building(layout: TracedLayout, reading: ParsedRequest, labelled: set[str]) -> str:
    setting = reading.whole.name
    kinds = labelled | {mention.name for mention in reading.rooms if mention.count}
    if setting in (*HOMES, *_USUAL):
        return "home" if setting in HOMES else setting
    reading.drop(reading.whole)
    if kinds & {"bedroom", "living_room"}:
        return "home"
    return "office" if kinds & _AT_WORK or sum(room.area for room in layout.rooms) > _LARGEST_HOME else "home"


def _misfit(layout: TracedLayout, index: int, kind: str, usual: RoomKind) -> float:
    """How badly a room suits a kind. It is worse to be too small than too large."""
    room, doors = layout.rooms[index], len(layout.neighbours(index))
    is_narrow = room.buffer(-_WIDEST_CORRIDOR / 2, join_style="mitre").area < 0.02 * room.area
    is_corridor = doors >= 2 and (is_narrow or (doors >= 3 and room.area < 11))
    if kind == "hall":
        return -3.0 if is_corridor else 1.0 if doors >= 3 else 4.0
    low, high = usual.area
    size = 2 * max(0.0, math.log(low / room.area)) + 1.2 * max(0.0, math.log(room.area / high))
    size += 0.2 * abs(math.log(room.area / math.sqrt(low * high)))
    has_the_front_door = any(door.rooms == (index,) for door in layout.doors)
    largest = max(range(len(layout.rooms)), key=lambda other: layout.rooms[other].area)
    size += 0.3 * (usual.private and largest in layout.neighbours(index))
    return size + 2.0 * is_corridor + usual.private * (1.2 * min(2, max(0, doors - 1)) + 0.8 * has_the_front_door)
