"""What a world looks like where the program did not say: floors, paint, the garden's paths, and rugs."""

from dataclasses import replace

import numpy as np
import shapely

from simgen.core.seeds import random_stream
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, finish_of, load_room_kinds
from simgen.scene.floor_plan.building import Building
from simgen.scene.solver.areas import polygons_of, rings_of
from simgen.scene.spec import TERRACE, Outline, RegionSpec, SceneSpec
from simgen.world.hashing import round_canonical
from simgen.world.materials import Ambience, Finish
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import Region, Room, SceneObject

_PLASTER = "#e3ded3"
_RUG_BORDER = 0.45
_PATH_WIDTH = 1.3


def wall_paint(draft: SceneSpec, seed: int) -> Finish:
    return Finish("plain", random_stream(seed, "walls").choice(draft.style.palette.walls) if draft.style else _PLASTER)


def rooms_of(draft: SceneSpec, outlines: dict[str, Outline], seed: int) -> tuple[Room, ...]:
    """Rooms of a kind share a material, and rooms of a material share its colour."""
    kinds, rooms = load_room_kinds(), []
    for order in draft.rooms.values():
        material = random_stream(seed, order.kind, "floor").choice(kinds.get(order.kind, DEFAULT_ROOM_KIND).floors)
        floor = order.floor or finish_of(material, draft.style, random_stream(seed, material))
        rooms.append(Room(order.id, order.kind, outlines[order.id], order.line, order.height, floor))
    return tuple(rooms)


def ambience_of(draft: SceneSpec, seed: int) -> Ambience:
    if draft.ambience is not None:
        return draft.ambience
    ambience = draft.style.ambience if draft.style else Ambience()
    if ambience.ground is None and draft.plan is not None and draft.plan.garden:
        return replace(ambience, ground=finish_of("grass", draft.style, random_stream(seed, "grass")))
    return ambience


def grounds_of(draft: SceneSpec, building: Building, seed: int) -> dict[str, RegionSpec]:
    """The paving of a yard, and in a garden a path from each door to the edge of the ground."""
    if draft.plan is None:
        return {}
    paving, line, found = finish_of("paving", draft.style, random_stream(seed, "paving")), draft.plan.line, []
    if building.yard is not None:
        found.append(RegionSpec(TERRACE, TERRACE, shapely.Polygon(building.yard), paving, line))
    house = shapely.union_all([shapely.Polygon(outline) for outline in (*building.rooms.values(), building.yard)])
    for door, wall in building.exits if draft.plan.garden else ():
        far = wall.point(door.centre[wall.axis], max(building.ground))
        strip = shapely.LineString([door.centre, far]).buffer(max(_PATH_WIDTH, door.width) / 2, cap_style="flat")
        for piece in polygons_of(strip.difference(house)):
            if piece.distance(shapely.Point(door.centre)) < 0.01:
                found.append(RegionSpec(f"{door.id}.path", "path", piece, paving, door.line))
    return {region.id: region for region in found}


def regions_of(orders: dict[str, RegionSpec], building: Building, objects: list[SceneObject]) -> tuple[Region, ...]:
    """The regions that are drawn, cut to the ground. One that falls into pieces gives a region for each."""
    ground, regions = shapely.box(0, 0, *building.ground), []
    for order in orders.values():
        if order.finish is None:
            continue
        shape = shape_of(order, building, objects)
        pieces = polygons_of(shape if ground.covers(shape) else shape.intersection(ground))
        for index, piece in enumerate(pieces):
            outline, *holes = (_rounded(ring) for ring in rings_of(piece))
            name = f"{order.id}.{index + 1}" if index else order.id
            regions.append(Region(name, order.kind, outline, order.finish, tuple(holes), order.line, order.drivable))
    return tuple(regions)


def shape_of(order: RegionSpec, building: Building, objects: list[SceneObject]) -> shapely.Geometry:
    if order.under is None:
        return order.shape
    copies = [item for item in objects if order.under in (item.id, item.id.rpartition(".")[0])]
    return shapely.union_all([_under(item, building) for item in copies])


def _rounded(ring: Outline) -> Outline:
    return tuple((round_canonical(x), round_canonical(y)) for x, y in ring[:-1])


def _under(item: SceneObject, building: Building) -> shapely.Geometry:
    shape = shapely.polygons(np.round(bounding_rectangle(item), 4)).buffer(_RUG_BORDER, join_style="mitre")
    for floor in map(shapely.Polygon, building.rooms.values()):
        if floor.contains(shapely.Point(item.position[:2])):
            return shape.intersection(floor.buffer(-0.15, join_style="mitre"))
    return shape
