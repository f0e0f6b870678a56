"""What a world looks like where its program did not say: wall paint, floors, the garden's paths, and rugs."""

from dataclasses import replace

import numpy as np
import shapely

from simgen.core.seeds import random_stream
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, choose_finish, load_room_kinds
from simgen.scene.floor_plan.building import Building
from simgen.scene.geometry import Outline, polygons_of, rings_of
from simgen.scene.spec import TERRACE, RegionSpec, SceneSpec
from simgen.world.hashing import round_canonical
from simgen.world.materials import Ambience, Finish
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import Region, Room, SceneObject

_DEFAULT_WALL_COLOUR = "#e3ded3"
_RUG_BORDER = 0.45
_RUG_GAP_TO_WALL = 0.15
_PATH_WIDTH = 1.3


def choose_wall_finish(scene: SceneSpec, seed: int) -> Finish:
    if scene.style is None:
        return Finish("plain", _DEFAULT_WALL_COLOUR)
    return Finish("plain", random_stream(seed, "walls").choice(scene.style.palette.walls))


def choose_ambience(scene: SceneSpec, seed: int) -> Ambience:
    """The time, the fog and the ground's finish. A garden is grass unless the program said otherwise."""
    if scene.ambience is not None:
        return scene.ambience
    ambience = scene.style.ambience if scene.style else Ambience()
    if ambience.ground is None and scene.plan is not None and scene.plan.garden:
        return replace(ambience, ground=choose_finish("grass", scene.style, random_stream(seed, "grass")))
    return ambience


def build_rooms(scene: SceneSpec, outlines: dict[str, Outline], seed: int) -> tuple[Room, ...]:
    """The world's rooms. Rooms of one kind share a floor material, and floors of one material share a colour."""
    kinds = load_room_kinds()
    rooms = []
    for spec in scene.rooms.values():
        material = random_stream(seed, spec.kind, "floor").choice(kinds.get(spec.kind, DEFAULT_ROOM_KIND).floors)
        floor = spec.floor or choose_finish(material, scene.style, random_stream(seed, material))
        rooms.append(Room(spec.id, spec.kind, outlines[spec.id], spec.line, spec.height, floor))
    return tuple(rooms)


def garden_regions(scene: SceneSpec, building: Building, seed: int) -> dict[str, RegionSpec]:
    """The paving of a yard, and in a garden a path from each door to the edge of the ground."""
    if scene.plan is None:
        return {}
    paving = choose_finish("paving", scene.style, random_stream(seed, "paving"))
    regions = {}
    if building.yard is not None:
        regions[TERRACE] = RegionSpec(TERRACE, TERRACE, shapely.Polygon(building.yard), paving, scene.plan.line)
    if not scene.plan.garden:
        return regions
    house = shapely.union_all([shapely.Polygon(outline) for outline in (*building.rooms.values(), building.yard)])
    for door, wall in building.exits:
        far_end = wall.point(door.centre[wall.axis], max(building.ground))
        strip = shapely.LineString([door.centre, far_end]).buffer(max(_PATH_WIDTH, door.width) / 2, cap_style="flat")
        name = f"{door.id}.path"
        for piece in polygons_of(strip.difference(house)):
            if piece.distance(shapely.Point(door.centre)) < 0.01:
                regions[name] = RegionSpec(name, "path", piece, paving, door.line)
    return regions


def build_regions(specs: dict[str, RegionSpec], building: Building, objects: list[SceneObject]) -> tuple[Region, ...]:
    """The visible regions, clipped to the ground. A shape that falls into pieces gives one region for each piece."""
    ground = shapely.box(0, 0, *building.ground)
    regions = []
    for spec in specs.values():
        if spec.finish is None:
            continue
        shape = region_shape(spec, building, objects)
        if not ground.covers(shape):
            shape = shape.intersection(ground)
        for index, piece in enumerate(polygons_of(shape)):
            outline, *holes = (
                tuple((round_canonical(x), round_canonical(y)) for x, y in ring[:-1]) for ring in rings_of(piece)
            )
            name = f"{spec.id}.{index + 1}" if index else spec.id
            regions.append(Region(name, spec.kind, outline, spec.finish, tuple(holes), spec.line, spec.drivable))
    return tuple(regions)


def region_shape(spec: RegionSpec, building: Building, objects: list[SceneObject]) -> shapely.Geometry:
    """A region's own shape or, for a region `under` an object, a rug under that object and each of its copies."""
    if spec.under is None:
        return spec.shape
    copies = [item for item in objects if spec.under in (item.id, item.id.rpartition(".")[0])]
    return shapely.union_all([_rug_under(item, building) for item in copies])


def _rug_under(item: SceneObject, building: Building) -> shapely.Geometry:
    rug = shapely.polygons(np.round(bounding_rectangle(item), 4)).buffer(_RUG_BORDER, join_style="mitre")
    for floor in building.floors.values():
        if floor.contains(shapely.Point(item.position[:2])):
            return rug.intersection(floor.buffer(-_RUG_GAP_TO_WALL, join_style="mitre"))
    return rug
