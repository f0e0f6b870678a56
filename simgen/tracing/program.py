"""Giving each room of a layout a kind, and writing the layout as a scene program.

A room's kind comes from the request, then from the plan's labels, and otherwise from its size and its doors.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment

from simgen.core.errors import InputError
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.program.building import excluded_furniture
from simgen.rule_coder.program.codegen import (
    RawCode,
    format_call,
    format_parameter,
    format_placements,
    format_program,
    new_variable,
)
from simgen.rule_coder.program.spaces import CallOptions, SpacePlan
from simgen.rule_coder.vocabulary import HOMES
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, RoomKind
from simgen.scene.floor_plan.building import canonical_outline
from simgen.scene.floor_plan.connectivity import DOOR_WIDTH
from simgen.scene.spec import WALL_HEIGHT
from simgen.tracing.layout import TracedLayout, TracedOpening


class _UsualRooms(NamedTuple):
    """The room kinds of a type of building: the `needed` ones in order of priority, and the `repeatable` ones."""

    needed: tuple[str, ...]
    repeatable: tuple[str, ...]


_STAFF_ROOMS = ("office", "restroom", "break_room")
_USUAL_ROOMS = {
    "home": _UsualRooms(
        ("living_room", "bedroom", "bathroom", "kitchen", "bedroom", "study", "dining_room", "childs_room", "bathroom"),
        ("bedroom", "storeroom", "study"),
    ),
    "office": _UsualRooms(
        ("open_office", "office", "meeting_room", "restroom", "break_room", "reception"),
        ("office", "meeting_room", "open_office", "storeroom"),
    ),
    "warehouse": _UsualRooms(("warehouse_floor", *_STAFF_ROOMS), ("storeroom", "office")),
    "supermarket": _UsualRooms(("shop_floor", "storeroom", *_STAFF_ROOMS), ("storeroom", "office")),
    "factory": _UsualRooms(("workshop", "storeroom", *_STAFF_ROOMS), ("workshop", "storeroom", "office")),
}
_OFFICE_ROOMS = {"office", "open_office", "meeting_room", "reception", "break_room", "server_room"}
_MAX_HOME_AREA = 260.0
_MAX_CORRIDOR_WIDTH = 2.3
# Costs of the assignment. The request comes before the labels, and the labels before any guess.
_REQUESTED_COST = -100.0
_LABELLED_COST = -50.0
_ONLY_IF_LABELLED_COST = 20.0


def check_room_count(layout: TracedLayout, parsed: ParsedRequest) -> None:
    """Raise `InputError` if a request names more rooms than the layout has."""
    requested = sum(mention.count for mention in parsed.rooms)
    if requested > len(layout.rooms):
        raise InputError(
            f"The request names {requested} rooms, and the picture shows {len(layout.rooms)}. Name fewer, or check "
            "that the walls between the rooms are drawn as heavily as the others."
        )


def assign_kinds(
    layout: TracedLayout, parsed: ParsedRequest, room_kinds: dict[str, RoomKind], labels: dict[int, str] | None = None
) -> list[SpacePlan]:
    """Return a space for each room, by a minimum-cost assignment. `labels` are the plan's own kinds, by room index."""
    check_room_count(layout, parsed)
    labels = labels or {}
    candidates = _candidate_kinds(layout, parsed, labels)
    costs_by_kind = {}
    for kind in {mention.name for mention, _ in candidates}:
        usual = room_kinds.get(kind, DEFAULT_ROOM_KIND)
        costs_by_kind[kind] = [_mismatch_cost(layout, room, kind, usual) for room in range(len(layout.rooms))]
    for room, kind in labels.items():
        if kind in costs_by_kind:
            costs_by_kind[kind][room] += _LABELLED_COST
    costs = np.array([np.add(costs_by_kind[mention.name], prior) for mention, prior in candidates])
    spaces = []
    for index in linear_sum_assignment(costs.T)[1]:
        mention = candidates[index][0]
        fill = parsed.whole.fill if mention.fill is None else mention.fill
        spaces.append(SpacePlan(mention.name, mention, room_kinds.get(mention.name, DEFAULT_ROOM_KIND), fill))
    return spaces


def _candidate_kinds(
    layout: TracedLayout, parsed: ParsedRequest, labels: dict[int, str]
) -> list[tuple[Mention, float]]:
    """Return each kind as many times as it may be used, with the cost of using it."""
    candidates = []
    for mention in parsed.rooms:
        if mention.name != "room":
            candidates += [(mention, _REQUESTED_COST)] * mention.count
    # The request has said how many there are of these, so no more are guessed.
    counted = {mention.name for mention in parsed.rooms if mention.is_capped or mention.count} - {"room"}
    if "bedroom" in counted:
        counted.add("childs_room")
    usual = _USUAL_ROOMS[_building_kind(layout, parsed, set(labels.values()))]
    repeatable = [*((kind, 0.4) for kind in usual.repeatable), ("hall", 0.0), ("room", 5.0)]
    guesses = [(kind, 0.25 * rank - 2) for rank, kind in enumerate(usual.needed)]
    guesses += repeatable * len(layout.rooms)
    guesses += [(kind, _ONLY_IF_LABELLED_COST) for kind in labels.values()]
    return candidates + [(Mention("room", kind), cost) for kind, cost in guesses if kind not in counted]


def _building_kind(layout: TracedLayout, parsed: ParsedRequest, labelled: set[str]) -> str:
    """Return the key in `_USUAL_ROOMS` that the request names, or else that the rooms suggest."""
    if parsed.whole.name in HOMES:
        return "home"
    if parsed.whole.name in _USUAL_ROOMS:
        return parsed.whole.name
    parsed.drop(parsed.whole)
    kinds = labelled | {mention.name for mention in parsed.rooms if mention.count}
    if kinds & {"bedroom", "living_room"}:
        return "home"
    return "office" if kinds & _OFFICE_ROOMS or sum(room.area for room in layout.rooms) > _MAX_HOME_AREA else "home"


def _mismatch_cost(layout: TracedLayout, index: int, kind: str, usual: RoomKind) -> float:
    """Return how badly a room suits a kind. It is worse to be too small than too large."""
    room = layout.rooms[index]
    neighbours = layout.neighbours(index)
    is_narrow = room.buffer(-_MAX_CORRIDOR_WIDTH / 2, join_style="mitre").area < 0.02 * room.area
    is_corridor = len(neighbours) >= 2 and (is_narrow or (len(neighbours) >= 3 and room.area < 11))
    if kind == "hall":
        if is_corridor:
            return -3.0
        return 1.0 if len(neighbours) >= 3 else 4.0
    min_area, max_area = usual.area
    cost = 2 * max(0.0, math.log(min_area / room.area)) + 1.2 * max(0.0, math.log(room.area / max_area))
    cost += 0.2 * abs(math.log(room.area / math.sqrt(min_area * max_area)))
    if usual.private and layout.largest_room in neighbours:
        cost += 0.3
    if is_corridor:
        cost += 2.0
    if usual.private:
        # A private room is not one that people pass through, nor the one with the front door.
        through_cost = 1.2 * min(2, max(0, len(neighbours) - 1))
        has_front_door = any(door.rooms == (index,) for door in layout.doors)
        cost += through_cost + 0.8 if has_front_door else through_cost
    return cost


def write_program(
    layout: TracedLayout,
    spaces: list[SpacePlan],
    furniture_limits: list[int],
    parsed: ParsedRequest,
    catalogue: Catalogue,
) -> str:
    """Return the program of a layout. `furniture_limits` caps the number of usual pieces in each room."""
    used_names = {"floor_plan", "furnish", "random", "math"}
    names = [new_variable(str(space.kind), used_names) for space in spaces]
    rooms = []
    placements = []
    for name, space, floor in zip(names, spaces, layout.rooms, strict=True):
        rooms.append(f"{name} = {_room_call(space, floor, catalogue)}")
        placements += format_placements(space, {"room": name}, used_names)
    structure = [format_call("wall", *ends) for ends in layout.partitions]
    structure += [_door_call(door, names) for door in layout.doors]
    for window in layout.windows:
        structure.append(format_call("window", *(names[i] for i in window.rooms), at=window.at, width=window.width))
    furnishing = _furnish_calls(names, spaces, furniture_limits, parsed.whole)

    header = []
    if any("=clutter" in line for line in furnishing):
        header.append(format_parameter("clutter", 0.5 if parsed.whole.fill is None else parsed.whole.fill, 0, 1))
    header.append(format_call("style", **parsed.style))
    if not layout.windows:
        comment = "# The drawing shows no windows, so this adds some."
        header.append(f"{format_call('floor_plan', entrance=False)}  {comment}")
    return format_program(header, rooms, structure, placements + furnishing)


def _room_call(space: SpacePlan, floor: shapely.Polygon, catalogue: Catalogue) -> str:
    corners = canonical_outline(floor)
    west, south, east, north = floor.bounds
    options: CallOptions = {"outline": list(corners)}
    if len(corners) == 4:
        options = {"size": (round(east - west, 2), round(north - south, 2)), "corner": corners[0]}
    assets = [*(rule.asset for rule in space.usual.furniture), *(call.asset for call in space.calls)]
    tallest = max((catalogue.designs[asset].size()[2] for asset in assets), default=0)
    if tallest > WALL_HEIGHT:
        options["height"] = round(1.3 * tallest, 1)
    return format_call("room", space.kind, **options)


def _door_call(door: TracedOpening, names: list[RawCode]) -> str:
    options: CallOptions = {"at": door.at}
    if door.width != DOOR_WIDTH:
        options["width"] = door.width
    if len(door.rooms) == 1:
        # The ground ends at the outer walls, so a way out leads nowhere.
        options["closed"] = True
    line = format_call("door", *(names[index] for index in door.rooms), **options)
    return line if door.is_drawn else f"{line}  # Not in the drawing."


def _furnish_calls(names: list[RawCode], spaces: list[SpacePlan], limits: list[int], whole: Mention) -> list[str]:
    """Return one `furnish` call for each group of rooms with the same clutter and the same furniture left out."""
    groups: dict[tuple[float | None, tuple[str, ...]], list[RawCode]] = {}
    for name, space, limit in zip(names, spaces, limits, strict=True):
        if space.entries and space.fill != 0:
            excluded = tuple(sorted(excluded_furniture(space, whole, limit)))
            groups.setdefault((space.fill, excluded), []).append(name)
    calls = []
    for (fill, excluded), group in groups.items():
        options: CallOptions = {"clutter": RawCode("clutter") if fill == whole.fill else fill}
        if excluded:
            options["without"] = list(excluded)
        if len(group) == len(names):
            calls.append(format_call("furnish", **options))
        else:
            calls.append(format_call("furnish", group[0] if len(group) == 1 else group, **options))
    return calls
