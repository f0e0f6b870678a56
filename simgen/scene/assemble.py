"""From a program's draft to an unchecked world."""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace

import shapely

from simgen.scene.appearance import ambience_of, grounds_of, regions_of, rooms_of, wall_paint
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assets.tables import load_room_kinds
from simgen.scene.floor_plan.building import Building, design_building
from simgen.scene.floor_plan.room_areas import missed_areas
from simgen.scene.floor_plan.walls import build_walls
from simgen.scene.incremental.annexes import extended
from simgen.scene.incremental.displacement import clear_the_building, displacements, ways_to_make_room
from simgen.scene.solver import placement
from simgen.scene.solver.areas import survey
from simgen.scene.solver.layout import ObjectLayout, as_given
from simgen.scene.solver.placement import NoPlaceError, PlacementSolver
from simgen.scene.spec import ObjectSpec, RegionSpec, SceneError, SceneSpec, UnsolvedError
from simgen.world.findings import Report
from simgen.world.ground import find_hazards, is_water
from simgen.world.navigation import Body
from simgen.world.origin import ProgramOrigin
from simgen.world.world import Door, SceneObject, Window, World

_FLOOR_PLANS = 5
_GROWTH = (1.12, 1.12, 1.12, 1.12, 1.5, 1.5)


@dataclass(frozen=True)
class Solution:
    """Where everything went. `orders` are those from which the `objects` were made, by id. Walls have none."""

    building: Building
    objects: list[SceneObject]
    orders: dict[str, ObjectSpec]
    doors: list[Door]
    windows: list[Window]
    regions: dict[str, RegionSpec]


def assemble(draft: SceneSpec, origin: ProgramOrigin, body: Body) -> World:
    """Lay out the rooms, raise the walls and place the objects. Raises `SceneError` if that cannot be done."""
    solved = solve(draft, origin.seed, body, time.monotonic() + placement.MAX_SECONDS)
    return _world_of(draft, solved, origin, body)


def _world_of(draft: SceneSpec, solved: Solution, origin: ProgramOrigin, body: Body) -> World:
    seed, building = origin.seed, solved.building
    warnings = [*draft.warnings, *displacements(solved.orders, solved.objects), *missed_areas(draft, building.rooms)]
    return World(
        (0.0, 0.0, float(building.ground[0]), float(building.ground[1])),
        tuple(solved.objects),
        origin,
        rooms_of(draft, building.rooms, seed),
        tuple(solved.doors),
        tuple(draft.episodes),
        body,
        Report().add("code", warnings),
        regions=regions_of(solved.regions, building, solved.objects),
        windows=tuple(solved.windows),
        ambience=ambience_of(draft, seed),
    )


def solve(draft: SceneSpec, seed: int, body: Body, deadline: float) -> Solution:
    """If a room that the solver laid out cannot be furnished, it draws another plan, with that room a little larger
    unless the program gave its area. Such a room gets a few more plans, in which it grows faster.
    """
    if draft.building is not None:
        building, objects = extended(draft, draft.building, seed), dict(draft.objects)
        clear_the_building(objects, draft.building, building)
        return _solve_changes(replace(draft, objects=objects), building, seed, body, deadline)
    for attempt, growth in enumerate(_GROWTH):
        try:
            return _solve(draft, design_building(draft, seed, attempt), seed, body, deadline)
        except NoPlaceError as error:
            if all(room.outline is not None for room in draft.rooms.values()):
                raise
            is_sole = len(draft.rooms) == 1 and error.order.is_unplaced and draft.ground is None
            room = next(iter(draft.rooms.values())) if is_sole else draft.rooms.get(str(error.room))
            if room is not None and room.may_grow:
                draft = replace(draft, rooms={**draft.rooms, room.id: replace(room, area=room.area * growth)})
            if attempt + 1 >= _FLOOR_PLANS and not (room and room.may_grow and draft.ground is None):
                raise
    return _solve(draft, design_building(draft, seed, len(_GROWTH)), seed, body, deadline)


def _solve_changes(draft: SceneSpec, building: Building, seed: int, body: Body, deadline: float) -> Solution:
    """What was kept stays where it is, unless there is no other way."""
    try:
        return _solve(draft, building, seed, body, deadline)
    except NoPlaceError as error:
        for objects in ways_to_make_room(draft.objects, error.order):
            with suppress(UnsolvedError):
                return _solve(replace(draft, objects=objects), building, seed, body, deadline, roomy=False)
        raise


def _solve(
    draft: SceneSpec, building: Building, seed: int, body: Body, deadline: float, roomy: bool = True
) -> Solution:
    """Unless it is to be `roomy`, things may stand before the fronts of those that were kept."""
    if not all(0 < side <= MAX_EXTENT for side in building.ground):
        raise SceneError(f"The rooms must lie between 0 and {MAX_EXTENT:g} m in x and y. Move or shrink them.")
    walls, doors, windows = build_walls(draft, building, wall_paint(draft, seed))
    regions = draft.regions | grounds_of(draft, building, seed)
    orders = {order.id: order for order in draft.objects.values() if order.at}
    objects = walls + as_given(orders.values())
    if len(orders) < len(draft.objects):
        hazards = _hazards(draft, Solution(building, objects, orders, doors, windows, regions), seed, body)
        layout = ObjectLayout(building.ground, body)
        layout.keep_out_of(hazards)
        ends = [end for episode in draft.episodes for end in (episode.start[:2], episode.goal)]
        layout.start(objects, doors, windows, ends)
        for order in orders.values() if roomy else ():
            layout.keep_front_clear(order)
        ceilings = {room.id: room.height for room in draft.rooms.values()}
        land = survey(building.ground, building.rooms, ceilings, regions, walls, hazards)
        PlacementSolver(with_homes(draft), layout, land, seed, deadline).solve()
        objects = layout.objects
        orders |= {item.id: layout.orders[item.id] for item in objects if item.id in layout.orders}
    refuse_shared_names(objects)
    return Solution(building, objects, orders, doors, windows, regions)


def _hazards(draft: SceneSpec, given: Solution, seed: int, body: Body) -> shapely.Geometry:
    """Where the robot cannot drive, before the solver has placed anything."""
    finishes = [ambience_of(draft, seed).ground, *(room.floor for room in draft.rooms.values())]
    if not any(map(is_water, finishes)) and not any(region.is_hazard for region in given.regions.values()):
        return shapely.Polygon()
    world = _world_of(draft, given, ProgramOrigin("", seed), body)
    return shapely.union_all([hazard.area for hazard in find_hazards(world)])


def with_homes(draft: SceneSpec) -> dict[str, ObjectSpec]:
    """Of the objects that were given no place, furniture suits its kind of room, and trees and cars the open air."""
    homes: dict[str, list[str]] = defaultdict(list)
    indoors = set()
    for name, kind in load_room_kinds().items():
        indoors |= {asset for entry in (*kind.furniture, *kind.extras) for asset in entry.assets}
        for asset in {asset for entry in kind.furniture for asset in entry.assets}:
            homes[asset] += [room.id for room in draft.rooms.values() if room.kind == name]

    def suits(order: ObjectSpec) -> tuple[str | None, ...]:
        if homes.get(order.category):
            return tuple(homes[order.category])
        if order.item.vehicle or (order.fixed and order.category not in indoors):
            return (None,)
        return tuple(draft.rooms) if order.item.against and order.category in indoors else ()

    return {name: replace(o, suits=suits(o)) if o.is_unplaced else o for name, o in draft.objects.items()}


def refuse_shared_names(objects: list[SceneObject]) -> None:
    first: dict[str, SceneObject] = {}
    for item in objects:
        if first.setdefault(item.id, item) is not item:
            raise SceneError(f"Two objects are called {item.id!r}. Give another name=.", item.line, (item.id,))
