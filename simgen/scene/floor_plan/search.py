"""A random search for a floor plan in which every room has a usable shape and every requested door has a wall."""

import math
import random
from collections import Counter

from simgen.scene.floor_plan.connectivity import (
    CandidatePlan,
    PlanRequirements,
    connect_rooms,
    has_wall_for,
    outer_sides,
)
from simgen.scene.floor_plan.partition import (
    YARD,
    Cell,
    CorridorSlicer,
    Partition,
    Suite,
    carve_corner,
    extent,
    lay_out_wings,
    min_room_side,
    mirror_x,
    slice_box,
    total_area,
)
from simgen.scene.spec import OpeningSpec, RoomSpec, UnsolvedError
from simgen.world.assets import Vec2
from simgen.world.world import Bounds

AREA_TOLERANCE = 0.15
"""The share by which a room may differ from its `area=` without a warning."""

_SAMPLES = 4000
# The number of samples over which `slack` would rise from 0 to 1.
_SLACK_RAMP = 500
# The search accepts a minor flaw, and later any flaw, once candidates times rooms reaches these numbers.
_MINOR_FLAW_PATIENCE = 80
_ANY_FLAW_PATIENCE = 1200
_MAX_CORRIDOR_AREA = 30.0
_MAX_ASPECT = 2.1
_MIN_AREA_SHARE = 0.85


def search_floor_plan(required: PlanRequirements, rng: random.Random, keep_areas: bool = False) -> CandidatePlan:
    """The random floor plan with the lowest penalty. Raises `UnsolvedError` if none is usable.

    With `keep_areas`, a plan counts only if it meets every area that the program gave.
    """
    rooms = required.rooms
    hall = _corridor_room(rooms)
    wings_first = rng.random() < (len(rooms) - 6) / 8
    candidates: list[CandidatePlan] = []
    impossible_doors: Counter[OpeningSpec] = Counter()
    for sample in range(_SAMPLES):
        # A small room among large ones comes out as a sliver, so later samples let it grow and be longer.
        slack = min(1.0, 0.15 + sample % (_SAMPLES // 4) / _SLACK_RAMP)
        use_wings = required.size is None and (wings_first if sample < _SLACK_RAMP // 2 else sample % 2 == 0)
        corridor = hall if sample < _SAMPLES * 3 // 4 else None
        size, partition = _sample_partition(required, corridor, use_wings, slack, rng)
        if partition is None or not _is_usable(required, size, partition, slack):
            continue
        if keep_areas and worst_area_error(rooms, partition) > AREA_TOLERANCE:
            continue
        if missing := [door for door in required.doors if not has_wall_for(door, partition, size)]:
            impossible_doors[missing[0]] += 1
        elif (candidate := connect_rooms(required, size, partition, rng)) is not None:
            candidates.append(candidate)
            if _is_good_enough(candidates, len(rooms)):
                break
    if candidates:
        return min(candidates, key=lambda candidate: candidate.penalty)
    if impossible_doors:
        raise _door_error(impossible_doors.most_common(1)[0][0])
    raise _shape_error(required, has_corridor=hall is not None)


def worst_area_error(rooms: list[RoomSpec], partition: Partition) -> float:
    """The largest relative error of a room's area, among the rooms whose area the program gave."""
    errors = (abs(total_area(partition[room.id]) / room.area - 1) for room in rooms if not room.may_grow)
    return max(errors, default=0.0)


def _is_good_enough(candidates: list[CandidatePlan], room_count: int) -> bool:
    best = min(candidate.penalty for candidate in candidates)
    effort = len(candidates) * room_count
    return best == 0 or (best < 1 and effort >= _MINOR_FLAW_PATIENCE) or effort >= _ANY_FLAW_PATIENCE


def _corridor_room(rooms: list[RoomSpec]) -> RoomSpec | None:
    """The hall that becomes a corridor. None for up to three rooms, or if there is no hall of moderate size."""
    if len(rooms) <= 3:
        return None
    largest_other = max((room.area for room in rooms if room.kind != "hall"), default=math.inf)
    max_area = max(largest_other, _MAX_CORRIDOR_AREA)
    return next((room for room in rooms if room.kind == "hall" and room.area <= max_area), None)


def _sample_partition(
    required: PlanRequirements, hall: RoomSpec | None, use_wings: bool, slack: float, rng: random.Random
) -> tuple[Vec2, Partition | None]:
    """A building's size and a random partition of it. With more `slack`, from 0 to 1, small rooms grow more."""
    rooms = [room for room in required.rooms if room is not hall]
    mean = sum(room.area for room in rooms) / len(rooms)
    areas = {
        room.id: room.area + slack * rng.random() * max(0.0, min(mean, 2 * room.area) - room.area) for room in rooms
    }
    nested = _nest_rooms(required, rooms, rng)
    for small, host in nested:
        areas[host.id] += small.area
        del areas[small.id]
    cells = rng.sample([Cell(name, area) for name, area in areas.items()], len(areas))
    corridor_width = 1.5 if sum(areas.values()) < 190 else 1.8
    winged = None
    if hall is not None and use_wings:
        winged = lay_out_wings(_group_into_suites(cells, required), hall.id, corridor_width, required.plan.shape, rng)
    size, partition = winged or _slice_rectangle(required, cells, hall, corridor_width, slack, rng)
    for small, host in nested:
        pieces = carve_corner(partition[host.id][0], small.area, rng)
        if pieces is None:
            return size, None
        corner, partition[host.id] = pieces
        partition[small.id] = [corner]
    return size, partition


def _slice_rectangle(
    required: PlanRequirements,
    cells: list[Cell],
    hall: RoomSpec | None,
    corridor_width: float,
    slack: float,
    rng: random.Random,
) -> tuple[Vec2, Partition]:
    """Choose a rectangle that holds the rooms, the corridor and any yard, and slice it."""
    shape = required.plan.shape
    area = sum(cell.area for cell in cells)
    if shape != "rectangle":
        yard_area = max(7.0, area * min(2.2 / len(cells), rng.uniform(0.1, 0.25)))
        # Slicing puts the first and the last piece in corners.
        index = rng.choice((0, len(cells))) if shape == "L" else rng.randint(0, len(cells))
        cells.insert(index, Cell(YARD, yard_area))
        area += yard_area
    if hall is None:
        max_aspect = 1.6 + slack**2
    else:
        area += max(hall.area, rng.uniform(0.12, 0.15 + 0.15 * slack) * area)
        max_aspect = 2.0 + 0.05 * len(cells)
    aspect = rng.uniform(1.0, max_aspect)
    size = required.size or (round(math.sqrt(area * aspect), 1), round(math.sqrt(area / aspect), 1))
    box = (0.0, 0.0, *size)
    if hall is None:
        partition = slice_box(cells, box, rng)
    else:
        partition = CorridorSlicer(hall.id, corridor_width, rng).lay_out(cells, box)
    if YARD in partition and rng.random() < 0.5:
        partition = mirror_x(partition, size[0])
    return size, partition


def _group_into_suites(cells: list[Cell], required: PlanRequirements) -> list[Suite]:
    """Chains of rooms in which the program joined each to the next by a door."""
    suites: list[Suite] = []
    for cell in cells:
        suite = next((suite for suite in suites if required.has_door(suite[-1].id, cell.id)), None)
        if suite is None:
            suites.append([cell])
        else:
            suite.append(cell)
    return suites


def _nest_rooms(
    required: PlanRequirements, rooms: list[RoomSpec], rng: random.Random
) -> list[tuple[RoomSpec, RoomSpec]]:
    """Sample pairs (small room, host), where the small room is to be cut from a corner of the host."""
    nested = []
    taken: set[str] = set()
    chance = rng.choice((0.3, 0.5, 1.0))
    for host in rooms:
        if host.area < 16 or rng.random() >= chance or host.id in taken:
            continue
        small = [room for room in rooms if room.area < 0.4 * host.area and room.id not in taken]
        guests = [room for room in small if required.has_door(room.id, host.id)]
        if not guests and not required.kinds[host.id].private:
            guests = [room for room in small if rng.random() < 0.5]
        if guests:
            guest = rng.choice(guests)
            nested.append((guest, host))
            taken |= {guest.id, host.id}
    return nested


def _is_usable(required: PlanRequirements, size: Vec2, partition: Partition, slack: float) -> bool:
    """Whether the building has the requested shape, and every room has a usable shape."""
    shape = required.plan.shape
    if shape != "rectangle":
        yard = partition[YARD][0]
        open_sides = 2 if shape == "L" else 1
        if min(extent(yard, 0), extent(yard, 1)) < 2.2 or sum(outer_sides(yard, size)) != open_sides:
            return False
    if len(partition) == 1:
        return True
    # On a ground that is too small, all rooms shrink alike.
    shrink = min(1.0, size[0] * size[1] / sum(room.area for room in required.rooms))
    return all(_is_usable_room(room, partition[room.id], shrink, slack) for room in required.rooms)


def _is_usable_room(room: RoomSpec, boxes: list[Bounds], shrink: float, slack: float) -> bool:
    if room.kind == "hall":
        return all(min(extent(box, 0), extent(box, 1)) >= 1.3 for box in boxes)
    if total_area(boxes) < _MIN_AREA_SHARE * room.area * shrink:
        return False
    # An L-shaped room is judged by its bounding box: its two boxes lie side by side along x, the full one first.
    short, long = sorted((sum(extent(box, 0) for box in boxes), extent(boxes[0], 1)))
    return short >= min_room_side(room.area * shrink) and long <= (_MAX_ASPECT + slack**2) * short


def _door_error(door: OpeningSpec) -> UnsolvedError:
    need = f"{' and '.join(door.rooms)} share a wall" if len(door.rooms) == 2 else f"{door.rooms[0]} has an outer wall"
    return UnsolvedError(
        f"No floor plan was found in which {need} as well as all the other doors. "
        "Ask for fewer doors: the solver adds those that are needed.",
        door.line,
        door.rooms,
    )


def _shape_error(required: PlanRequirements, has_corridor: bool) -> UnsolvedError:
    problem = "No floor plan gives every room a usable shape"
    remedy = "Even out the areas"
    if required.size:
        problem += " on {:g} x {:g} m".format(*required.size)
        remedy = "Enlarge the ground, or leave out ground(), or ask for fewer rooms"
    if not has_corridor and len(required.rooms) > 3:
        remedy += ', or add room("hall")'
    if required.plan.shape != "rectangle":
        remedy += f", or choose another shape than {required.plan.shape!r}"
    return UnsolvedError(f"{problem}. {remedy}.", required.rooms[-1].line)
