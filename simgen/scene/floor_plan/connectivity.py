"""Joining the rooms of a layout by doors, and judging the result."""

import itertools
import random
from collections import Counter
from dataclasses import dataclass

from simgen.scene.assets.tables import RoomKind
from simgen.scene.floor_plan.slicing import YARD, Plan
from simgen.scene.spec import FloorPlanSpec, OpeningSpec, RoomSpec
from simgen.world.assets import Vec2
from simgen.world.world import Bounds

DOOR_WIDTH, JAMB = 0.9, 0.2

_EPSILON = 1e-3


@dataclass(frozen=True)
class PlanRequirements:
    """What a layout must hold. With no `size`, the building is as large as its rooms need."""

    rooms: list[RoomSpec]
    kinds: dict[str, RoomKind]
    doors: list[OpeningSpec]
    order: FloorPlanSpec
    size: Vec2 | None


@dataclass(frozen=True)
class CandidatePlan:
    size: Vec2
    plan: Plan
    doors: list[OpeningSpec]
    faults: float


def outer_sides(box: Bounds, size: Vec2) -> list[bool]:
    return [box[0] < _EPSILON, box[1] < _EPSILON, box[2] > size[0] - _EPSILON, box[3] > size[1] - _EPSILON]


def _shared(plan: Plan, first: str, second: str) -> float:
    """The longest stretch of wall that two rooms have in common."""
    longest = 0.0
    for a, b in itertools.product(plan[first], plan[second]):
        dx, dy = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
        if abs(dx) < _EPSILON or abs(dy) < _EPSILON:
            longest = max(longest, dx, dy)
    return longest + 1e-9


def _outer(plan: Plan, size: Vec2, room: str) -> float:
    """The longest stretch of a room's wall that has the open air beyond it."""
    lengths = [
        box[3 - side % 2] - box[1 - side % 2]
        for box in plan[room]
        for side, outer in enumerate(outer_sides(box, size))
        if outer
    ]
    return max([*lengths, _shared(plan, room, YARD) if YARD in plan else 0.0]) + 1e-9


def has_wall(plan: Plan, size: Vec2, door: OpeningSpec) -> bool:
    length = _shared(plan, *door.rooms) if len(door.rooms) == 2 else _outer(plan, size, door.rooms[0])
    return length >= door.width + 2 * JAMB


def join(brief: PlanRequirements, size: Vec2, plan: Plan, rng: random.Random) -> CandidatePlan | None:
    """Add the fewest doors that connect every room, and count what an architect would object to."""
    rooms, kinds = brief.rooms, brief.kinds
    group = {room.id: room.id for room in rooms}
    added: list[OpeningSpec] = []

    def merge(a: str, b: str) -> None:
        old, new = group[a], group[b]
        group.update({room: new for room, label in group.items() if label == old})

    for order in brief.doors:
        merge(order.rooms[0], order.rooms[-1])
    lengths = {(a, b): _shared(plan, a.id, b.id) - 2 * JAMB for a, b in itertools.combinations(rooms, 2)}
    pairs = [pair for pair, length in lengths.items() if length >= DOOR_WIDTH]
    pairs.sort(key=lambda pair: sum(kinds[r.id].private - kinds[r.id].hub for r in pair) + 0.2 * rng.random())
    asked = [set(order.rooms) for order in brief.doors]
    for a, b in pairs:
        public = not (kinds[a.id].private or kinds[b.id].private)
        if group[a.id] != group[b.id] or (public and {a.id, b.id} not in asked and rng.random() < brief.order.loops):
            merge(a.id, b.id)
            width = rng.choice((DOOR_WIDTH, 1.2, 1.6)) if public and lengths[a, b] >= 2.6 else DOOR_WIDTH
            added.append(OpeningSpec(f"door_{a.id}_{b.id}", (a.id, b.id), width, None, b.line))
    if len(set(group.values())) > 1:
        return None
    return CandidatePlan(size, plan, [*brief.doors, *added], _faults(brief, size, plan, added))


def _faults(brief: PlanRequirements, size: Vec2, plan: Plan, added: list[OpeningSpec]) -> float:
    """One for each private room that became a passage, and less for smaller blemishes."""
    kinds, areas = brief.kinds, {room.id: room.area for room in brief.rooms}
    doors = Counter(room for door in added for room in door.rooms)
    faults: float = sum(max(0, doors[room] - 1) for room, kind in kinds.items() if kind.private)
    for door in brief.doors:
        if len(door.rooms) == 2 and all(kinds[room].private for room in door.rooms):
            faults += doors[min(door.rooms, key=areas.__getitem__)]
    for door in added:
        hubs = [kinds[room].hub for room in door.rooms]
        if any(kinds[room].private for room in door.rooms) and max(hubs) <= 0:
            faults += 1 if min(hubs) < 0 else 0.2
    outer = {room: _outer(plan, size, room) for room in kinds}
    faults += sum(0.1 for room, kind in kinds.items() if kind.windows == "large" and outer[room] < 1.8)
    halls = {room.id for room in brief.rooms if room.kind == "hall"}
    for room, area in areas.items() if brief.size is None else ():
        built = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in plan[room])
        if room not in halls and built > 1.4 * area + 1.5:
            faults += 0.1 * (built / area) ** 2 / 2
    public = [room for room, kind in kinds.items() if not kind.private]
    if brief.order.entrance and not any(outer[room] >= DOOR_WIDTH + 2 * JAMB for room in public):
        faults += 1
    if YARD in plan and not any(_shared(plan, room, YARD) >= DOOR_WIDTH + 2 * JAMB for room in public):
        faults += 0.3
    return faults
