"""Joining the rooms of a partition by doors, and scoring the floor plan that results."""

import itertools
import random
from collections import Counter
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from simgen.scene.assets.tables import RoomKind
from simgen.scene.floor_plan.partition import YARD, Partition, extent, total_area
from simgen.scene.spec import FloorPlanSpec, OpeningSpec, RoomSpec
from simgen.world.assets import Vec2
from simgen.world.world import Bounds

DOOR_WIDTH = 0.9
JAMB = 0.2
"""The length of wall, in metres, that a door or a window needs on each side."""

_EPSILON = 1e-3
_MIN_WALL_FOR_WIDE_DOOR = 2.6
_MIN_WALL_FOR_WINDOW = 1.8


@dataclass(frozen=True)
class PlanRequirements:
    """The rooms and doors that a floor plan must have. With no `size`, it is as large as its rooms need.

    `kinds` has the defaults of each room's kind, by the room's id.
    """

    rooms: list[RoomSpec]
    kinds: dict[str, RoomKind]
    doors: list[OpeningSpec]
    plan: FloorPlanSpec
    size: Vec2 | None

    def has_door(self, first: str, second: str) -> bool:
        return any(set(door.rooms) == {first, second} for door in self.doors)


@dataclass(frozen=True)
class CandidatePlan:
    """A partition with doors that connect all its rooms. The search minimises the `penalty`."""

    partition: Partition
    doors: list[OpeningSpec]
    penalty: float


def outer_sides(box: Bounds, size: Vec2) -> list[bool]:
    """Whether the west, south, east and north sides of a box lie on the outline of a building of some size."""
    return [box[0] < _EPSILON, box[1] < _EPSILON, box[2] > size[0] - _EPSILON, box[3] > size[1] - _EPSILON]


def _shared_wall(partition: Partition, first: str, second: str) -> float:
    """The length of the longest wall that two rooms have in common."""
    longest = 0.0
    for a, b in itertools.product(partition[first], partition[second]):
        dx = min(a[2], b[2]) - max(a[0], b[0])
        dy = min(a[3], b[3]) - max(a[1], b[1])
        if abs(dx) < _EPSILON or abs(dy) < _EPSILON:
            longest = max(longest, dx, dy)
    return longest + 1e-9


def _outer_wall(partition: Partition, size: Vec2, room: str) -> float:
    """The length of a room's longest exterior wall, counting walls on the yard."""
    lengths = [
        extent(box, 1 - side % 2)
        for box in partition[room]
        for side, is_outer in enumerate(outer_sides(box, size))
        if is_outer
    ]
    lengths.append(_shared_wall(partition, room, YARD) if YARD in partition else 0.0)
    return max(lengths) + 1e-9


def has_wall_for(door: OpeningSpec, partition: Partition, size: Vec2) -> bool:
    if len(door.rooms) == 2:
        return _shared_wall(partition, *door.rooms) >= door.width + 2 * JAMB
    return _outer_wall(partition, size, door.rooms[0]) >= door.width + 2 * JAMB


def connect_rooms(
    required: PlanRequirements, size: Vec2, partition: Partition, rng: random.Random
) -> CandidatePlan | None:
    """Add doors until every room is connected, and some spare doors between public rooms. None if impossible.

    This is Kruskal's algorithm, in which a door costs more for a private room and less for a hub.
    """
    kinds = required.kinds
    components = DisjointSet(kinds)
    for door in required.doors:
        components.merge(door.rooms[0], door.rooms[-1])
    walls = [
        (a, b, length)
        for a, b in itertools.combinations(required.rooms, 2)
        if (length := _shared_wall(partition, a.id, b.id) - 2 * JAMB) >= DOOR_WIDTH
    ]
    costs = {room: int(kind.private) - kind.hub for room, kind in kinds.items()}
    walls.sort(key=lambda wall: costs[wall[0].id] + costs[wall[1].id] + 0.2 * rng.random())
    added = []
    for a, b, length in walls:
        is_public = not (kinds[a.id].private or kinds[b.id].private)
        is_needed = components.merge(a.id, b.id)
        if is_needed or (is_public and not required.has_door(a.id, b.id) and rng.random() < required.plan.loops):
            may_be_wide = is_public and length >= _MIN_WALL_FOR_WIDE_DOOR
            width = rng.choice((DOOR_WIDTH, 1.2, 1.6)) if may_be_wide else DOOR_WIDTH
            added.append(OpeningSpec(f"door_{a.id}_{b.id}", (a.id, b.id), width, at=None, line=b.line))
    if components.n_subsets > 1:
        return None
    return CandidatePlan(partition, [*required.doors, *added], _penalty(required, size, partition, added))


def _penalty(required: PlanRequirements, size: Vec2, partition: Partition, added: list[OpeningSpec]) -> float:
    """1 for each serious flaw, such as a private room that people must walk through, and less for each minor one."""
    kinds = required.kinds
    areas = {room.id: room.area for room in required.rooms}
    door_counts = Counter(room for door in added for room in door.rooms)
    penalty: float = sum(max(0, door_counts[room] - 1) for room, kind in kinds.items() if kind.private)
    # The smaller of two private rooms that the program joined is en suite, and should have no other door.
    for door in required.doors:
        if len(door.rooms) == 2 and all(kinds[room].private for room in door.rooms):
            penalty += door_counts[min(door.rooms, key=areas.__getitem__)]
    # A private room should open off a hub.
    for door in added:
        hubs = [kinds[room].hub for room in door.rooms]
        if any(kinds[room].private for room in door.rooms) and max(hubs) <= 0:
            penalty += 1 if min(hubs) < 0 else 0.2
    outer = {room: _outer_wall(partition, size, room) for room in kinds}
    penalty += sum(
        0.1 for room, kind in kinds.items() if kind.windows == "large" and outer[room] < _MIN_WALL_FOR_WINDOW
    )
    if required.size is None:
        for room in required.rooms:
            built = total_area(partition[room.id])
            if room.kind != "hall" and built > 1.4 * room.area + 1.5:
                penalty += 0.1 * (built / room.area) ** 2 / 2
    # The front door and the door to the yard should be in public rooms.
    public = [room for room, kind in kinds.items() if not kind.private]
    doorway = DOOR_WIDTH + 2 * JAMB
    if required.plan.entrance and not any(outer[room] >= doorway for room in public):
        penalty += 1
    if YARD in partition and not any(_shared_wall(partition, room, YARD) >= doorway for room in public):
        penalty += 0.3
    return penalty
