"""Choosing the part of an imported map in which its episodes are sampled.

1. If the map shows a building on open ground, it is the space within its outer walls, even if a door of up to 6 m
   stands open. Three kinds of map have open ground: a Gazebo world, a scene mesh whose floor extends past its walls,
   and a grid with two free sides.
2. A building does not count if it is a shed in a wide map, or if far more obstacles lie outside it than inside. So
   sealed, empty buildings in a street are scenery.
3. Otherwise it is the largest connected space that is not inside such scenery.

With a start point, the space is that building if the point is inside, and otherwise the point's connected region.
Lengths are in metres, and areas in m².
"""

from collections.abc import Iterator
from dataclasses import dataclass

import shapely

from simgen.nav.free_space import MARGIN, FreeSpace
from simgen.world.assets import Vec2
from simgen.world.world import SceneObject

_DOOR_WIDTHS = (1.5, 3.0, 6.0)
"""Gaps in an outer wall of up to these widths are tried as its doors."""
_MIN_WALLED_FRACTION = 0.7
"""At least this fraction of a building's outline is wall."""
_MIN_WALL_HEIGHT = 1.8
"""A building's walls are looked for first among obstacles this high, which leaves out garden fences."""
_SHED_AREA = 25.0
_MIN_AREA_FRACTION = 0.2
"""A building smaller than `_SHED_AREA` is a shed, unless it is this fraction of the outdoor area among obstacles."""
_INDOOR_WEIGHT = 2.0
"""The weight of obstacle contours inside a building, relative to those outside it."""
_MAX_OUTDOOR_PROPS = 2
"""The number of obstacles that may stand outside a sealed, empty room without making it scenery."""
_MAX_WALL_THICKNESS = 0.8
_MIN_INDOOR_AREA = 4.0
"""Measured in configuration space, where the body is a point."""
_NEARLY_ALL = 0.75
_TOLERANCE = 0.05


@dataclass(frozen=True)
class EpisodeSpace:
    """The `area` in which starts and goals may lie, within one connected `region` of the free space.

    It has an `outline` if it is the inside of a building, whose doors may lead to more of the region.
    """

    area: shapely.Polygon
    region: shapely.Polygon
    outline: shapely.Polygon | None = None


def choose_space(free: FreeSpace, open_ground: shapely.Polygon | None, start: Vec2 | None) -> EpisodeSpace:
    """Return the space that contains `start`, or else the likeliest one. `free.regions_with_margin` must not be empty.

    `open_ground` is the ground less any border that was added to it. It is None if the map has no outdoors.
    """
    building = None if open_ground is None else _find_main_building(free, open_ground)
    if start is None:
        region = _outdoors_or_largest(free.regions_with_margin, open_ground)
        return building or EpisodeSpace(region, region)
    point = shapely.Point(start)
    region = min(free.regions_with_margin, key=point.distance)
    if building is not None and building.region is region and point.intersects(building.outline):
        return building
    return EpisodeSpace(region, region)


def describe_space(space: EpisodeSpace, free: FreeSpace) -> str:
    """Describe a space for the log: its kind, and the area and bounding box of the floor that the body can cover."""
    floor = space.area.buffer(free.radius + MARGIN, quad_segs=2).intersection(free.floor)
    if space.outline is not None:
        name = "the space within its outer walls"
        floor = floor.intersection(space.outline)
    elif space.region is free.regions_with_margin[0]:
        name = "the largest connected space"
    else:
        name = "one connected space"
    x0, y0, x1, y1 = floor.bounds
    return f"{name}: {floor.area:,.1f} m², from x {x0:.1f} to {x1:.1f} and y {y0:.1f} to {y1:.1f}"


def _outdoors_or_largest(regions: list[shapely.Polygon], open_ground: shapely.Polygon | None) -> shapely.Polygon:
    """Return the largest region, or the one around it: a sealed building may be larger than the ground outside."""
    largest, *others = regions
    if open_ground is not None:
        for region in others:
            if region.area >= _MIN_AREA_FRACTION * largest.area and shapely.Polygon(region.exterior).covers(largest):
                return region
    return largest


def _find_main_building(free: FreeSpace, open_ground: shapely.Polygon) -> EpisodeSpace | None:
    obstacles = open_ground.difference(free.floor).simplify(_TOLERANCE / 5)
    objects = [item for item in free.owners if isinstance(item, SceneObject)]
    is_tall = [item.position[2] + item.asset.size[2] >= _MIN_WALL_HEIGHT for item in objects]
    if any(is_tall) and not all(is_tall):
        tall = shapely.union_all(free.pieces[: len(is_tall)][is_tall]).intersection(open_ground)
        building = _find_building(free, tall.simplify(_TOLERANCE / 5), obstacles)
        if building is not None:
            return building
    return _find_building(free, obstacles, obstacles)


def _find_building(free: FreeSpace, walls: shapely.Geometry, obstacles: shapely.Geometry) -> EpisodeSpace | None:
    """Return the inside of the building that `walls` form, or None if no building dominates the map."""
    if walls.is_empty:
        return None
    candidates = []
    for door_width in (None, *_DOOR_WIDTHS):
        interiors = [each for each in _interiors(free, walls, door_width) if _dominates_map(each, obstacles)]
        if interiors:
            candidates.append(max(interiors, key=lambda each: each.area.area))
            if _fills_its_outline(candidates[-1], free.radius):
                break
    # A wide opening is taken for a door only if that adds much area, or a yard or a porch would count as indoors.
    largest = max((each.area.area for each in candidates), default=0.0)
    return next((each for each in candidates if each.area.area >= _NEARLY_ALL * largest), None)


def _fills_its_outline(interior: EpisodeSpace, radius: float) -> bool:
    """Whether a space runs along most of its building's outline. One room of a building with a wide door does not."""
    assert interior.outline is not None
    reach = interior.area.buffer(radius + _MAX_WALL_THICKNESS, quad_segs=2)
    return bool(interior.outline.exterior.intersection(reach).length >= _MIN_WALLED_FRACTION * interior.outline.length)


def _interiors(free: FreeSpace, walls: shapely.Geometry, door_width: float | None) -> Iterator[EpisodeSpace]:
    """Yield the largest space in each building with doors up to `door_width` wide. None selects sealed buildings."""
    is_sealed = door_width is None
    near_walls = walls.buffer(3 * _TOLERANCE, quad_segs=2)
    for outline in _closed_outlines(walls, free.radius + MARGIN if door_width is None else door_width / 2):
        if outline.area < 1 or outline.exterior.intersection(near_walls).length < _MIN_WALLED_FRACTION * outline.length:
            continue
        interiors = []
        for region in free.regions_with_margin:
            if region.intersects(outline) and outline.covers(region) == is_sealed:
                parts = shapely.get_parts(region.intersection(outline))
                interiors += [EpisodeSpace(part, region, outline) for part in parts if part.area >= _MIN_INDOOR_AREA]
        if interiors:
            yield max(interiors, key=lambda each: each.area.area)


def _dominates_map(interior: EpisodeSpace, obstacles: shapely.Geometry) -> bool:
    """Whether a building's interior outweighs the obstacles outside it, by the weighted length of their contours."""
    outline = interior.outline
    assert outline is not None
    if interior.area.area < min(_SHED_AREA, _MIN_AREA_FRACTION * obstacles.convex_hull.difference(outline).area):
        return False
    outdoors = [part for part in shapely.get_parts(obstacles.difference(outline)) if part.area > _TOLERANCE**2]
    shell_length = interior.area.convex_hull.length
    # Walls that extend out from the building lengthen its outline. That excess counts as outdoors.
    outdoor_length = sum(part.exterior.length for part in outdoors) + max(0.0, outline.length - 2 * shell_length)
    if not outline.covers(interior.region):
        return bool(_INDOOR_WEIGHT * interior.area.length >= outdoor_length)
    # Scenery has outer walls too, so those of a sealed building do not count in its favour.
    is_alone = len(outdoors) <= _MAX_OUTDOOR_PROPS and outdoor_length < _NEARLY_ALL * shell_length
    return bool(is_alone or _INDOOR_WEIGHT * (interior.area.length - shell_length) >= outdoor_length)


def _closed_outlines(obstacles: shapely.Geometry, radius: float) -> list[shapely.Polygon]:
    """Return the areas that a disc of this radius cannot enter from outside: a morphological closing, holes filled."""
    dilated = shapely.get_parts(obstacles.buffer(radius + _TOLERANCE, quad_segs=8))
    filled = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(dilated)))
    return [part for part in shapely.get_parts(filled.buffer(-radius, quad_segs=8)) if not part.is_empty]
