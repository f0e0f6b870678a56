"""From a program's draft to an unchecked world on some premises."""

import time
from dataclasses import replace
from functools import lru_cache

import numpy as np
import shapely

from simgen.scene.assemble import refuse_shared_names, with_homes
from simgen.scene.draft import WALL_HEIGHT, SceneSpec
from simgen.scene.finishing import ambience_of, rooms_of
from simgen.scene.plan.building import canonical_outline
from simgen.scene.premises.survey import BaseMap, SolverFrame
from simgen.scene.solver import placement
from simgen.scene.solver.areas import Area, Land
from simgen.scene.solver.layout import ObjectLayout, as_given
from simgen.scene.solver.placement import PlacementSolver
from simgen.world.body import Body
from simgen.world.canonical import round_canonical
from simgen.world.findings import Report
from simgen.world.origin import ProgramOrigin
from simgen.world.world import Door, Room, SceneObject, World


def assemble_on_base(draft: SceneSpec, origin: ProgramOrigin, body: Body, premises: BaseMap) -> World:
    """The base's objects come first, exactly as they are."""
    frame, base = premises.frame, premises.world
    given = as_given(draft.objects.values())
    layout = _bare_layout(premises, body).copy()
    ends = [frame.inward(np.array(end)).tolist() for each in draft.episodes for end in (each.start[:2], each.goal)]
    layout.start([_moved(item, frame, out=False) for item in given], [], [], ends)
    before, nothing = len(layout.objects), shapely.Polygon()
    floors = {
        name: Area(name, floor, nothing, WALL_HEIGHT) for name, floor in zip(draft.rooms, premises.rooms, strict=True)
    }
    land = Land(
        premises.size, dict([*floors.items(), (None, Area(None, premises.rest, nothing, 0.0))]), {}, is_given=True
    )
    orders = {
        name: order if order.yaw is None else replace(order, yaw=order.yaw - frame.yaw)
        for name, order in with_homes(draft).items()
    }
    PlacementSolver(orders, layout, land, origin.seed, time.monotonic() + placement.MAX_SECONDS).solve()
    objects = [*base.objects, *given, *(_moved(item, frame, out=True) for item in layout.objects[before:])]
    refuse_shared_names(objects)
    outlines = {name: canonical_outline(shapely.transform(area.floor, frame.outward)) for name, area in floors.items()}
    return World(
        base.bounds,
        tuple(objects),
        replace(origin, base=premises.base),
        tuple(_raised(room, objects[len(base.objects) :]) for room in rooms_of(draft, outlines, origin.seed)),
        premises.doors,
        tuple(draft.episodes),
        body,
        Report().add("code", draft.warnings),
        ambience=ambience_of(draft, origin.seed),
    )


@lru_cache(maxsize=8)
def _bare_layout(premises: BaseMap, body: Body) -> ObjectLayout:
    layout, frame, doors = ObjectLayout(premises.size, body), premises.frame, []
    for door in premises.passages:
        x, y, _, yaw = frame.pose((*door.centre, 0.0, door.yaw), out=False)
        doors.append(Door(door.id, (x, y), yaw, door.width))
    layout.start([_moved(item, frame, out=False) for item in premises.world.objects], doors, [], [], rough=True)
    return layout


def _raised(room: Room, objects: list[SceneObject]) -> Room:
    """A map gives no heights, so a ceiling is as high as what stands under it needs."""
    floor = shapely.Polygon(room.outline)
    tops = [item.position[2] + item.asset.size[2] for item in objects if shapely.contains_xy(floor, *item.position[:2])]
    return replace(room, height=round_canonical(max([room.height, *tops])))


def _moved(item: SceneObject, frame: SolverFrame, *, out: bool) -> SceneObject:
    x, y, z, yaw = frame.pose((*item.position, item.yaw), out=out)
    return replace(item, position=(x, y, z), yaw=yaw)
