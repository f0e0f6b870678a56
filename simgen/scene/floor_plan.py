"""Laying rooms out as rectangles, and deciding where their doors go."""

import itertools
import math
import random
from dataclasses import dataclass, replace

from simgen.scene.draft import DoorOrder, Draft, RoomOrder, SceneError, UnsolvedError
from simgen.seeds import stream
from simgen.world.assets import Vec2
from simgen.world.canonical import rounded
from simgen.world.world import Bounds, Door

Plan = dict[str, Bounds]
Segment = tuple[Vec2, Vec2]

_TRIES = 3000
_ENOUGH_PLANS = 60
_DOOR_WIDTH = 0.9
_JAMB = 0.2
_HALL_WIDTH = 1.5
_MAX_ASPECT = 2.2


@dataclass(frozen=True)
class FloorPlan:
    ground: Vec2
    rooms: Plan
    doors: tuple[Door, ...]


def solve_floor_plan(draft: Draft, seed: int) -> FloorPlan:
    """Rooms where the program put them, or else a layout that has every door that it asked for."""
    rooms = list(draft.rooms.values())
    orders = [order for order in draft.doors if order.rooms]
    plan = {room.id: room.rectangle for room in rooms if room.rectangle is not None}
    if not rooms and draft.ground is None:
        raise SceneError("The program makes no ground. Start with ground(width, depth), or call room().")
    if len(plan) == len(rooms):
        _refuse_overlaps(draft, plan)
    elif plan:
        raise SceneError(
            "Some rooms have a size= and others do not. Give area= or nothing for every room, and the solver "
            "lays them out. Or give size= and corner= for every room.",
            next(room.line for room in rooms if room.rectangle is not None),
        )
    else:
        plan, orders = _search(rooms, orders, draft.ground, stream(seed, "floor plan"))
    ground = draft.ground or (max(box[2] for box in plan.values()), max(box[3] for box in plan.values()))
    return FloorPlan(ground, plan, tuple(_hang(order, plan, ground, seed) for order in orders))


def sides(box: Bounds) -> list[Segment]:
    """The four sides of a rectangle, each running towards +x or +y."""
    x0, y0, x1, y1 = box
    return [((x0, y0), (x1, y0)), ((x0, y1), (x1, y1)), ((x0, y0), (x0, y1)), ((x1, y0), (x1, y1))]


def _refuse_overlaps(draft: Draft, plan: Plan) -> None:
    for (first, a), (second, b) in itertools.combinations(plan.items(), 2):
        if min(a[2], b[2]) - max(a[0], b[0]) > 1e-3 and min(a[3], b[3]) - max(a[1], b[1]) > 1e-3:
            raise SceneError(
                f"The rooms {first} and {second} overlap. Give each its own corner=, "
                "or give every room area= in place of size= and the solver lays them out.",
                draft.rooms[second].line,
                (first, second),
            )


def _search(
    rooms: list[RoomOrder], asked: list[DoorOrder], ground: Vec2 | None, rng: random.Random
) -> tuple[Plan, list[DoorOrder]]:
    """The best of many random layouts: the one that least makes people walk through private rooms."""
    found: list[tuple[int, Plan, list[DoorOrder]]] = []
    unmet: DoorOrder | None = None
    hall = next((room for room in rooms if room.kind == "hall"), None) if len(rooms) > 3 else None
    mean = sum(room.area for room in rooms) / len(rooms)
    for attempt in range(_TRIES):
        # A small room among large ones comes out as a sliver, so later tries let it grow and be longer.
        slack = attempt % (_TRIES // 2) / (_TRIES // 2)
        shuffled = [
            replace(room, area=room.area + slack * rng.random() * max(0.0, mean - room.area))
            for room in rng.sample(rooms, len(rooms))
        ]
        area = sum(room.area for room in shuffled)
        aspect = rng.uniform(1.0, 2.0 if hall else 1.6)
        width, depth = ground or (round(math.sqrt(area * aspect), 1), round(math.sqrt(area / aspect), 1))
        if hall and attempt < _TRIES // 2:
            plan = _along_hall(hall, [room for room in shuffled if room.id != hall.id], (0, 0, width, depth), rng)
        else:
            plan = _slice(shuffled, (0, 0, width, depth), rng)
        shrink = min(1.0, width * depth / area)
        if len(rooms) > 1 and not all(_is_usable(room, plan[room.id], shrink, _MAX_ASPECT + slack) for room in rooms):
            continue
        if missing := [o for o in asked if len(o.rooms) == 2 and not _shared_wall(plan, *o.rooms, width=o.width)]:
            unmet = missing[0]
        elif (joined := _join(rooms, plan, asked, rng)) is not None:
            found.append((joined[0], plan, joined[1]))
            if joined[0] == 0 or len(found) == _ENOUGH_PLANS:
                break
    if found:
        return min(found, key=lambda option: option[0])[1:]
    if unmet is not None:
        raise UnsolvedError(
            f"No floor plan was found in which {' and '.join(unmet.rooms)} share a wall as well as all the other "
            "doors. Ask for fewer doors: the solver adds those that are needed.",
            unmet.line,
            unmet.rooms,
        )
    remedy = "Enlarge the ground, or ask for fewer rooms" if ground else 'Add room("hall"), or even out the areas'
    raise UnsolvedError(f"No floor plan gives all {len(rooms)} rooms a usable shape. {remedy}.", rooms[-1].line)


def _cut(box: Bounds, share: float, across_x: bool) -> tuple[Bounds, Bounds]:
    x0, y0, x1, y1 = box
    if across_x:
        x = round(x0 + (x1 - x0) * share, 1)
        return (x0, y0, x, y1), (x, y0, x1, y1)
    y = round(y0 + (y1 - y0) * share, 1)
    return (x0, y0, x1, y), (x0, y, x1, y1)


def _share(some: list[RoomOrder], rooms: list[RoomOrder]) -> float:
    return sum(room.area for room in some) / sum(room.area for room in rooms)


def _slice(rooms: list[RoomOrder], box: Bounds, rng: random.Random, across_x: bool | None = None) -> Plan:
    """Cut a rectangle in two, and each half again, until there is a piece for each room."""
    if len(rooms) == 1:
        return {rooms[0].id: box}
    split = round(rng.triangular(1, len(rooms) - 1))
    direction = (box[2] - box[0]) * rng.uniform(0.8, 1.25) > box[3] - box[1] if across_x is None else across_x
    first, second = _cut(box, _share(rooms[:split], rooms), direction)
    return _slice(rooms[:split], first, rng, across_x) | _slice(rooms[split:], second, rng, across_x)


def _along_hall(hall: RoomOrder, rooms: list[RoomOrder], box: Bounds, rng: random.Random) -> Plan:
    """A corridor along the longer side, a row of rooms on each side of it, and perhaps one at its end."""
    plan: Plan = {}
    along_x = box[2] - box[0] >= box[3] - box[1]
    if rng.random() < 0.5:
        share = _share(rooms[:1], [hall, *rooms])
        if rng.random() < 0.5:
            plan[rooms[0].id], box = _cut(box, share, along_x)
        else:
            box, plan[rooms[0].id] = _cut(box, 1 - share, along_x)
        rooms = rooms[1:]
    split = round(rng.triangular(1, len(rooms) - 1))
    breadth = box[3] - box[1] if along_x else box[2] - box[0]
    row = max(0.0, breadth - _HALL_WIDTH) * _share(rooms[:split], rooms)
    first, rest = _cut(box, row / breadth, not along_x)
    plan[hall.id], second = _cut(rest, min(1.0, _HALL_WIDTH / (breadth - row)), not along_x)
    return plan | _slice(rooms[:split], first, rng, along_x) | _slice(rooms[split:], second, rng, along_x)


def _is_usable(room: RoomOrder, box: Bounds, shrink: float, max_aspect: float) -> bool:
    short, long = sorted((box[2] - box[0], box[3] - box[1]))
    if room.kind == "hall":
        return short >= 1.3
    return short >= max(1.3, min(3.0, 0.75 * math.sqrt(room.area * shrink))) and long <= max_aspect * short


def _shared_wall(plan: Plan, *rooms: str, width: float) -> Segment | None:
    """The stretch of wall that two rooms have in common, if it is long enough for a door."""
    a, b = plan[rooms[0]], plan[rooms[1]]
    x0, y0, x1, y1 = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    thin, long = sorted((x1 - x0, y1 - y0))
    return ((x0, y0), (x1, y1)) if abs(thin) < 1e-3 and long >= width + 2 * _JAMB - 1e-9 else None


def _join(
    rooms: list[RoomOrder], plan: Plan, asked: list[DoorOrder], rng: random.Random
) -> tuple[int, list[DoorOrder]] | None:
    """Add the fewest doors that connect every room, and count the private rooms that became passages."""
    group = {room.id: room.id for room in rooms}
    doors = list(asked)

    def merge(a: str, b: str) -> None:
        old, new = group[a], group[b]
        group.update({room: new for room, label in group.items() if label == old})

    for order in asked:
        merge(order.rooms[0], order.rooms[-1])
    pairs = [(a, b) for a, b in itertools.combinations(rooms, 2) if _shared_wall(plan, a.id, b.id, width=_DOOR_WIDTH)]
    hubs = {"hall": -0.6, "living_room": -0.3}
    pairs.sort(key=lambda pair: sum(hubs.get(room.kind, room.private) for room in pair) + 0.2 * rng.random())
    for a, b in pairs:
        if group[a.id] != group[b.id]:
            merge(a.id, b.id)
            doors.append(DoorOrder(f"door_{a.id}_{b.id}", (a.id, b.id), _DOOR_WIDTH, None, b.line))
    if len(set(group.values())) > 1:
        return None
    added = doors[len(asked) :]
    return sum(max(0, sum(room.id in door.rooms for door in added) - 1) for room in rooms if room.private), doors


def _hang(order: DoorOrder, plan: Plan, ground: Vec2, seed: int) -> Door:
    """A door at the place that the program gave, or anywhere along a wall that suits it."""
    rng = stream(seed, order.id)
    if len(order.rooms) == 2:
        shared = _shared_wall(plan, *order.rooms, width=order.width)
        walls = [shared] if shared else []
        lack = f"{' and '.join(order.rooms)} share no wall of {order.width + 2 * _JAMB:g} m or more. Move one."
    else:
        walls = _outer_walls(order, plan, ground)
        lack = f"{order.rooms[0]} has no free outer wall for a door. Give door() two rooms."
    if not walls:
        raise SceneError(f"door(): {lack}", order.line, order.rooms)
    if order.at is None:
        start, end = rng.choice(walls)
        margin = (order.width / 2 + _JAMB) / math.dist(start, end)
        share = rng.uniform(margin, 1 - margin)
        centre = (
            rounded(start[0] + (end[0] - start[0]) * share),
            rounded(start[1] + (end[1] - start[1]) * share),
        )
    else:
        centre = order.at
        on = [(a, b) for a, b in walls if math.dist(a, centre) + math.dist(centre, b) < math.dist(a, b) + 1e-4]
        if not on:
            raise SceneError(f"door(): at={centre} is not on the wall from {walls[0][0]} to {walls[0][1]}.", order.line)
        start, end = on[0]
    return Door(
        order.id,
        centre,
        0.0 if end[0] - start[0] > end[1] - start[1] else 90.0,
        order.width,
        order.rooms,
        order.line,
    )


def _outer_walls(order: DoorOrder, plan: Plan, ground: Vec2) -> list[Segment]:
    """The sides of a room that no other room touches. Those with ground beyond them come alone, if any do."""
    others = {name: box for name, box in plan.items() if name != order.rooms[0]}
    free = [
        (a, b)
        for a, b in sides(plan[order.rooms[0]])
        if math.dist(a, b) >= order.width + 2 * _JAMB
        and not any(_shared_wall({"": (*a, *b), name: box}, "", name, width=-_JAMB) for name, box in others.items())
    ]
    open_air = [(a, b) for a, b in free if all(1e-3 < (a[i] + b[i]) / 2 < ground[i] - 1e-3 for i in (0, 1))]
    return free if order.at is not None else open_air or free
