"""From a program's draft to an unchecked world."""

import shapely

from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.draft import Draft, SceneError
from simgen.scene.floor_plan import FloorPlan, solve_floor_plan
from simgen.scene.layout import start_layout
from simgen.scene.placement import Solver, as_object
from simgen.scene.walls import build_walls
from simgen.world.body import Body
from simgen.world.origin import ProgramOrigin
from simgen.world.world import Room, World


def assemble(draft: Draft, origin: ProgramOrigin, body: Body) -> World:
    """Lay out the rooms, raise the walls and place the objects. Raises `SceneError` if that cannot be done."""
    plan = solve_floor_plan(draft, origin.seed)
    if not all(0 < side <= MAX_EXTENT for side in plan.ground):
        raise SceneError(f"The rooms must lie between 0 and {MAX_EXTENT:g} m in x and y. Move or shrink them.")
    objects, doors = build_walls(draft, plan)
    objects += [as_object(order, (*order.at, order.yaw or 0.0)) for order in draft.objects.values() if order.at]
    if any(order.at is None for order in draft.objects.values()):
        ends = [end for episode in draft.episodes for end in (episode.start[:2], episode.goal)]
        layout = start_layout(_floors(plan), objects, doors, ends, body)
        objects = list(Solver(draft.objects, origin.seed).solve(layout).objects)
    rooms = []
    for order in draft.rooms.values():
        x0, y0, x1, y1 = (float(value) for value in plan.rooms[order.id])
        rooms.append(Room(order.id, order.kind, ((x0, y0), (x1, y0), (x1, y1), (x0, y1)), order.line))
    bounds = (0.0, 0.0, float(plan.ground[0]), float(plan.ground[1]))
    return World(bounds, tuple(objects), origin, tuple(rooms), tuple(doors), tuple(draft.episodes), body)


def _floors(plan: FloorPlan) -> dict[str | None, shapely.Geometry]:
    floors: dict[str | None, shapely.Geometry] = {room: shapely.box(*box) for room, box in plan.rooms.items()}
    outside = shapely.box(0, 0, *plan.ground).difference(shapely.union_all(list(floors.values())))
    return floors if outside.area < 1e-6 else {**floors, None: outside}
