"""The flat layers of a world, and the parts of them on which the robot cannot drive."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import shapely

from simgen.world.materials import Finish
from simgen.world.outlines import part_outline, to_world
from simgen.world.world import Region, Room, World

# In metres. Wheels roll over a strip that is narrower than this, such as the crack between two planks.
_NARROWEST_HAZARD = 0.02
_PRECISION = 1e-4
# A region lies on the rooms' floors if this share of it is indoors, and otherwise under them.
_INDOOR_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Hazard:
    """An area on which the robot cannot drive: open water, or a region that is marked so, such as a pit.

    `id` and `line` are those of the region, room or object that makes it. Bridges are cut out of its `area`.
    """

    id: str
    area: shapely.Geometry
    is_water: bool
    line: int | None = None


def area_of(patch: Room | Region) -> shapely.Geometry:
    """The polygon of a room or a region, repaired if its outline crosses itself."""
    if len(patch.outline) < 3:
        return shapely.Polygon()
    area = shapely.Polygon(patch.outline, patch.holes if isinstance(patch, Region) else ())
    return area if area.is_valid else shapely.make_valid(area, method="structure", keep_collapsed=False)


def ground_layers(world: World) -> Iterator[tuple[Room | Region, shapely.Geometry]]:
    """The regions and the rooms' floors with their areas, from the bottom up.

    A rug lies on a floor, but a lawn that a house stands on lies under it.
    """
    floors = [(room, area_of(room)) for room in world.rooms]
    indoors = shapely.union_all([area for _, area in floors])
    on_floors = []
    for region in world.regions:
        area = area_of(region)
        if floors and shapely.intersection(area, indoors).area > _INDOOR_SHARE * area.area:
            on_floors.append((region, area))
        else:
            yield region, area
    yield from floors
    yield from on_floors


def is_water(finish: Finish | None) -> bool:
    return finish is not None and finish.material == "water"


def is_drivable(finish: Finish | None, marked: bool | None) -> bool:
    """Whether the robot can drive on a layer: as it is `marked`, or else unless it is water."""
    return not is_water(finish) if marked is None else marked


def find_hazards(world: World) -> list[Hazard]:
    """Find where the topmost layer is not drivable. Low parts, such as bridge decks, lie on top of all layers."""
    hazards = [*_uncovered_layers(world), *_shallow_water(world)]
    if not hazards:
        return []
    decks = _decks(world)
    ground = shapely.box(*world.bounds)
    found = []
    for hazard in hazards:
        area = _without_cracks(hazard.area.intersection(ground).difference(decks))
        if not area.is_empty:
            found.append(Hazard(hazard.id, area, hazard.is_water, hazard.line))
    return found


def _finish_of(patch: Room | Region) -> Finish | None:
    return patch.finish if isinstance(patch, Region) else patch.floor


def _can_drive_on(patch: Room | Region) -> bool:
    return is_drivable(_finish_of(patch), patch.drivable if isinstance(patch, Region) else None)


def _uncovered_layers(world: World) -> Iterator[Hazard]:
    """The part of each undrivable layer that no drivable layer covers."""
    ground_is_water = is_water(world.ambience.ground)
    if not ground_is_water and all(map(_can_drive_on, world.regions)) and all(map(_can_drive_on, world.rooms)):
        return
    stack = list(ground_layers(world))
    if ground_is_water:
        yield Hazard("the water", _uncovered(shapely.box(*world.bounds), stack), is_water=True)
    for index, (patch, area) in enumerate(stack):
        if not _can_drive_on(patch):
            yield Hazard(patch.id, _uncovered(area, stack[index + 1 :]), is_water(_finish_of(patch)), patch.line)


def _uncovered(area: shapely.Geometry, above: Sequence[tuple[Room | Region, shapely.Geometry]]) -> shapely.Geometry:
    covers = [cover for patch, cover in above if _can_drive_on(patch) and cover.intersects(area)]
    return area.difference(shapely.union_all(covers))


def _shallow_water(world: World) -> Iterator[Hazard]:
    """Parts of objects that are made of water, and are too low to stop the body as solids."""
    for item in world.objects:
        max_top = world.body.clearance - item.position[2]
        if max_top < 0:
            continue
        rings = [
            part_outline(part) for part in item.asset.parts if part.material == "water" and part.top <= max_top + 1e-6
        ]
        pools = [shapely.polygons(to_world(item, ring)) for ring in rings if ring is not None]
        if pools:
            yield Hazard(item.id, shapely.union_all(pools), is_water=True, line=item.line)


def _decks(world: World) -> shapely.Geometry:
    """Parts of objects that are low enough to drive on. Objects that hold water, such as basins, are left out."""
    decks = []
    for item in world.objects:
        if any(part.material == "water" for part in item.asset.parts):
            continue
        max_top = world.body.clearance - item.position[2]
        rings = [part_outline(part) for part in item.asset.parts if part.top <= max_top + 1e-6]
        decks += [shapely.polygons(to_world(item, ring)) for ring in rings if ring is not None]
    return shapely.union_all(decks)


def _without_cracks(area: shapely.Geometry) -> shapely.Geometry:
    """The morphological opening of an area, which removes the strips that wheels roll over."""
    half = _NARROWEST_HAZARD / 2
    opened = area.buffer(-half, join_style="mitre").buffer(half, join_style="mitre")
    # The second call keeps the rounded corners, and lets later operations work at full precision.
    return shapely.set_precision(shapely.set_precision(opened, _PRECISION), 0)
