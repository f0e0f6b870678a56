"""The search for a layout in which every room has a usable shape, and every door that was asked for a wall."""

import math
import random
from collections import Counter

from simgen.scene.floor_plan.connectivity import CandidatePlan, PlanRequirements, has_wall, join, outer_sides
from simgen.scene.floor_plan.room_areas import TOLERANCE, worst_miss
from simgen.scene.floor_plan.slicing import YARD, Cell, Corridors, Plan, carve, mirrored, slice_up
from simgen.scene.floor_plan.wings import Suite, lay_out_wings
from simgen.scene.spec import OpeningSpec, RoomSpec, UnsolvedError
from simgen.world.assets import Vec2
from simgen.world.world import Bounds

_TRIES, _RAMP = 4000, 500
_LARGEST_CORRIDOR = 30.0
_PATIENCE = 80
"""The search settles for a blemish once the plans that it has found have this many rooms between them."""
_MAX_ASPECT, _LEAST_SHARE = 2.1, 0.85


def search(brief: PlanRequirements, rng: random.Random, keep_areas: bool = False) -> CandidatePlan:
    """The best of many random layouts: the one that least makes people walk through private rooms.

    With `keep_areas`, only those count in which every area that the program gave is met.
    """
    rooms, found = brief.rooms, []
    unmet: Counter[OpeningSpec] = Counter()
    # A hall that is larger than every other room is no corridor.
    largest = max((room.area for room in rooms if room.kind != "hall"), default=math.inf)
    halls = (room for room in rooms if room.kind == "hall" and room.area <= max(largest, _LARGEST_CORRIDOR))
    hall = next(halls, None) if len(rooms) > 3 else None
    wings_first = rng.random() < (len(rooms) - 6) / 8
    for attempt in range(_TRIES):
        # A small room among large ones comes out as a sliver, so later tries let it grow and be longer.
        slack = min(1.0, 0.15 + attempt % (_TRIES // 4) / _RAMP)
        winged = brief.size is None and (wings_first if attempt < _RAMP // 2 else attempt % 2 == 0)
        size, plan = _draw(brief, hall if attempt < _TRIES * 3 // 4 else None, winged, slack, rng)
        shrink = min(1.0, size[0] * size[1] / sum(room.area for room in rooms))
        if plan is None or not _has_shape(plan, size, brief.order.shape):
            continue
        if len(plan) > 1 and not all(_is_usable(room, plan[room.id], shrink, slack) for room in rooms):
            continue
        if keep_areas and worst_miss(rooms, plan) > TOLERANCE:
            continue
        if missing := [door for door in brief.doors if not has_wall(plan, size, door)]:
            unmet[missing[0]] += 1
        elif (layout := join(brief, size, plan, rng)) is not None:
            found.append(layout)
            if layout.faults == 0 or (len(found) * len(rooms) >= _PATIENCE and min(each.faults for each in found) < 1):
                break
            if len(found) * len(rooms) >= 15 * _PATIENCE:
                break
    if found:
        return min(found, key=lambda layout: layout.faults)
    if unmet:
        door = unmet.most_common(1)[0][0]
        need = f"{' and '.join(door.rooms)} share a wall" if door.rooms[1:] else f"{door.rooms[0]} has an outer wall"
        raise UnsolvedError(
            f"No floor plan was found in which {need} as well as all the other doors. "
            "Ask for fewer doors: the solver adds those that are needed.",
            door.line,
            door.rooms,
        )
    on = " on {:g} x {:g} m".format(*brief.size) if brief.size else ""
    remedy = "Enlarge the ground, or leave out ground(), or ask for fewer rooms" if brief.size else "Even out the areas"
    if hall is None and len(rooms) > 3:
        remedy += ', or add room("hall")'
    if brief.order.shape != "rectangle":
        remedy += f", or choose another shape than {brief.order.shape!r}"
    raise UnsolvedError(f"No floor plan gives every room a usable shape{on}. {remedy}.", rooms[-1].line)


def _draw(
    brief: PlanRequirements, hall: RoomSpec | None, winged: bool, slack: float, rng: random.Random
) -> tuple[Vec2, Plan | None]:
    rooms = [room for room in brief.rooms if room is not hall]
    mean = sum(room.area for room in rooms) / len(rooms)
    areas = {
        room.id: room.area + slack * rng.random() * max(0.0, min(mean, 2 * room.area) - room.area) for room in rooms
    }
    nested = _nested(brief, rooms, rng)
    for small, host in nested.items():
        areas[host.id] += small.area
        del areas[small.id]
    cells = rng.sample([Cell(name, area, _least_side(area)) for name, area in areas.items()], len(areas))
    width = 1.5 if sum(areas.values()) < 190 else 1.8
    built = lay_out_wings(_suites(cells, brief), hall.id, width, brief.order.shape, rng) if hall and winged else None
    size, plan = built or _cut_up(brief, cells, hall, width, slack, rng)
    for small, host in nested.items():
        if (pieces := carve(plan[host.id][0], small.area, rng)) is None:
            return size, None
        plan[small.id], plan[host.id] = [pieces[0]], pieces[1]
    return size, plan


def _cut_up(
    brief: PlanRequirements, cells: list[Cell], hall: RoomSpec | None, width: float, slack: float, rng: random.Random
) -> tuple[Vec2, Plan]:
    area = sum(cell.area for cell in cells)
    if brief.order.shape != "rectangle":
        yard = max(7.0, area * min(2.2 / len(cells), rng.uniform(0.1, 0.25)))
        # Slicing puts the first and the last piece in corners.
        place = rng.choice((0, len(cells))) if brief.order.shape == "L" else rng.randint(0, len(cells))
        cells.insert(place, Cell(YARD, yard, _least_side(yard)))
        area += yard
    area += max(hall.area, rng.uniform(0.12, 0.15 + 0.15 * slack) * area) if hall else 0
    aspect = rng.uniform(1.0, 2.0 + 0.05 * len(cells) if hall else 1.6 + slack**2)
    size = brief.size or (round(math.sqrt(area * aspect), 1), round(math.sqrt(area / aspect), 1))
    box = (0.0, 0.0, *size)
    plan = Corridors(hall.id, width, rng).lay_out(cells, box) if hall else slice_up(cells, box, rng)
    return size, mirrored(plan, size[0]) if YARD in plan and rng.random() < 0.5 else plan


def _suites(cells: list[Cell], brief: PlanRequirements) -> list[Suite]:
    suites: list[Suite] = []
    joined = [set(door.rooms) for door in brief.doors]
    for cell in cells:
        if (suite := next((suite for suite in suites if {suite[-1].id, cell.id} in joined), None)) is None:
            suites.append(suite := [])
        suite.append(cell)
    return suites


def _nested(brief: PlanRequirements, rooms: list[RoomSpec], rng: random.Random) -> dict[RoomSpec, RoomSpec]:
    """Small rooms, each with the large one out of whose corner it is to be cut."""
    nested: dict[RoomSpec, RoomSpec] = {}
    joined = [set(door.rooms) for door in brief.doors]
    share = rng.choice((0.3, 0.5, 1.0))
    for host in (room for room in rooms if room.area >= 16 and rng.random() < share):
        taken = {room.id for pair in nested.items() for room in pair}
        small = [room for room in rooms if room.area < 0.4 * host.area and not {room.id, host.id} & taken]
        wanted = [room for room in small if {room.id, host.id} in joined]
        if fitting := wanted or [room for room in small if not brief.kinds[host.id].private and rng.random() < 0.5]:
            nested[rng.choice(fitting)] = host
    return nested


def _has_shape(plan: Plan, size: Vec2, shape: str) -> bool:
    if shape == "rectangle":
        return True
    x0, y0, x1, y1 = plan[YARD][0]
    return min(x1 - x0, y1 - y0) >= 2.2 and sum(outer_sides(plan[YARD][0], size)) == (2 if shape == "L" else 1)


def _least_side(area: float) -> float:
    return max(1.3, min(3.0, 0.78 * math.sqrt(area)), 0.65 * math.sqrt(area))


def _is_usable(room: RoomSpec, boxes: list[Bounds], shrink: float, slack: float) -> bool:
    sides = [(x1 - x0, y1 - y0) for x0, y0, x1, y1 in boxes]
    if room.kind == "hall":
        return all(min(pair) >= 1.3 for pair in sides)
    if sum(width * depth for width, depth in sides) < _LEAST_SHARE * room.area * shrink:
        return False
    short, long = sorted(sides[0] if len(sides) == 1 else (sides[0][0] + sides[1][0], sides[0][1]))
    return short >= _least_side(room.area * shrink) and long <= (_MAX_ASPECT + slack**2) * short
