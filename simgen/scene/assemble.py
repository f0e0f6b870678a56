"""From a program's draft to an unchecked world."""

import time
from collections import defaultdict
from dataclasses import replace

from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.draft import Draft, ObjectOrder, SceneError
from simgen.scene.finishing import ambience_of, grounds_of, regions_of, rooms_of, wall_paint
from simgen.scene.plan.building import design_building
from simgen.scene.plan.walls import build_walls
from simgen.scene.room_kinds import load_room_kinds
from simgen.scene.solver import placement
from simgen.scene.solver.areas import survey
from simgen.scene.solver.layout import Layout, as_object
from simgen.scene.solver.placement import NoPlaceError, Solver
from simgen.world.body import Body
from simgen.world.origin import ProgramOrigin
from simgen.world.world import SceneObject, World

_FLOOR_PLANS = 5
_GROWTH = 1.12


def assemble(draft: Draft, origin: ProgramOrigin, body: Body) -> World:
    """Lay out the rooms, raise the walls and place the objects. Raises `SceneError` if that cannot be done.

    If a room that the solver laid out cannot be furnished, it draws another plan, with that room a little larger
    unless the program gave its area.
    """
    deadline = time.monotonic() + placement.MAX_SECONDS
    for attempt in range(_FLOOR_PLANS - 1):
        try:
            return _assemble(draft, origin, body, attempt, deadline)
        except NoPlaceError as error:
            if all(room.outline is not None for room in draft.rooms.values()):
                raise
            if (room := draft.rooms.get(str(error.room))) is not None and room.may_grow:
                draft = replace(draft, rooms={**draft.rooms, room.id: replace(room, area=room.area * _GROWTH)})
    return _assemble(draft, origin, body, _FLOOR_PLANS - 1, deadline)


def _assemble(draft: Draft, origin: ProgramOrigin, body: Body, attempt: int, deadline: float) -> World:
    seed = origin.seed
    building = design_building(draft, seed, attempt)
    if not all(0 < side <= MAX_EXTENT for side in building.ground):
        raise SceneError(f"The rooms must lie between 0 and {MAX_EXTENT:g} m in x and y. Move or shrink them.")
    walls, doors, windows = build_walls(draft, building, wall_paint(draft, seed))
    regions = draft.regions | grounds_of(draft, building, seed)
    objects = walls + [as_object(order, (*order.at, order.yaw or 0.0)) for order in draft.objects.values() if order.at]
    if any(order.at is None for order in draft.objects.values()):
        layout = Layout(building.ground, body)
        ends = [end for episode in draft.episodes for end in (episode.start[:2], episode.goal)]
        layout.start(objects, doors, windows, ends)
        ceilings = {room.id: room.height for room in draft.rooms.values()}
        land = survey(building.ground, building.rooms, ceilings, regions, walls)
        Solver(_with_homes(draft), layout, land, seed, deadline).solve()
        objects = layout.objects
    _refuse_shared_names(objects)
    return World(
        (0.0, 0.0, float(building.ground[0]), float(building.ground[1])),
        tuple(objects),
        origin,
        rooms_of(draft, building, seed),
        tuple(doors),
        tuple(draft.episodes),
        body,
        regions=regions_of(regions, building, objects),
        windows=tuple(windows),
        ambience=ambience_of(draft, seed),
    )


def _with_homes(draft: Draft) -> dict[str, ObjectOrder]:
    """Of the objects that were given no place, furniture suits its kind of room, and trees and cars the open air."""
    homes: dict[str, list[str]] = defaultdict(list)
    indoors = set()
    for name, kind in load_room_kinds().items():
        indoors |= {asset for entry in (*kind.furniture, *kind.extras) for asset in entry.assets}
        for asset in {asset for entry in kind.furniture for asset in entry.assets}:
            homes[asset] += [room.id for room in draft.rooms.values() if room.kind == name]

    def suits(order: ObjectOrder) -> tuple[str | None, ...]:
        if homes.get(order.category):
            return tuple(homes[order.category])
        if order.item.vehicle or (order.fixed and order.category not in indoors):
            return (None,)
        return tuple(draft.rooms) if order.item.against and order.category in indoors else ()

    return {name: replace(o, suits=suits(o)) if o.is_unplaced else o for name, o in draft.objects.items()}


def _refuse_shared_names(objects: list[SceneObject]) -> None:
    first: dict[str, SceneObject] = {}
    for item in objects:
        if first.setdefault(item.id, item) is not item:
            raise SceneError(f"Two objects are called {item.id!r}. Give another name=.", item.line, (item.id,))
