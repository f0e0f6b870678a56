"""The space of an imported map that a person would mean, in which its episodes are sampled.

That is the inside of a building, if the map shows one that stands on open ground and has little else. Otherwise it is
the largest connected space.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import shapely

from simgen.nav.free_space import MARGIN, FreeSpace
from simgen.world.assets import Vec2
from simgen.world.world import SceneObject

_OPENINGS = (1.5, 3.0, 6.0)
"""Gaps in an outer wall of up to these widths, in metres, are tried as its doors."""
_LEAST_WALLED = 0.7
"""The share of a building's outline that is wall."""
_WALL_HEIGHT = 1.8
"""A building's walls are sought first among what is this many metres high, so that a garden fence is none."""
# A building of under this many m² is a shed, unless it has this share of the open ground among the obstacles.
_SHED_AREA, _LEAST_SHARE = 25.0, 0.2
_INSIDE_WEIGHT = 2.0
"""A metre of contour within a building counts for this many outside it."""
_STRAY_PROPS = 2
"""So many things may stand outside a sealed, empty room that is no scenery."""
_THICKEST_WALL = 0.8
_LEAST_INSIDE = 4.0
"""In m² of the places where the body's centre can be."""
_NEARLY_ALL = 0.75
_TOLERANCE = 0.05


@dataclass(frozen=True)
class EpisodeSpace:
    """Where the ends of episodes may lie: an `area` within one connected `region` of the body's centre.

    It has an `outline` if it is the inside of a building, whose doors may lead to more of the region.
    """

    area: shapely.Polygon
    region: shapely.Polygon
    outline: shapely.Polygon | None = None


def choose_space(space: FreeSpace, open_ground: shapely.Polygon | None, start: Vec2 | None) -> EpisodeSpace:
    """The space that holds `start`, or with none the likeliest. `space` has a roomy region.

    `open_ground` is the ground less any border that was added to it. It is None if the map has no outdoors.
    """
    building = None if open_ground is None else _main_building(space, open_ground)
    if start is None:
        region = _outdoors_or_largest(space.regions_with_margin, open_ground)
        return building or EpisodeSpace(region, region)
    point = shapely.Point(start)
    region = min(space.regions_with_margin, key=point.distance)
    if building is not None and building.region is region and point.intersects(building.outline):
        return building
    return EpisodeSpace(region, region)


def _outdoors_or_largest(regions: list[shapely.Polygon], open_ground: shapely.Polygon | None) -> shapely.Polygon:
    """A sealed building that is scenery may still be larger than the ground around it."""
    largest, *others = regions
    if open_ground is not None:
        for region in others:
            if region.area >= _LEAST_SHARE * largest.area and shapely.Polygon(region.exterior).covers(largest):
                return region
    return largest


def describe_space(space: EpisodeSpace, free: FreeSpace) -> str:
    """Which space it is, with the area of the floor that the body covers there and the box that holds it."""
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


def _main_building(space: FreeSpace, open_ground: shapely.Polygon) -> EpisodeSpace | None:
    obstacles = open_ground.difference(space.floor).simplify(_TOLERANCE / 5)
    objects = [item for item in space.owners if isinstance(item, SceneObject)]
    is_tall = [item.position[2] + item.asset.size[2] >= _WALL_HEIGHT for item in objects]
    if any(is_tall) and not all(is_tall):
        tall = shapely.union_all(space.pieces[: len(is_tall)][is_tall]).intersection(open_ground)
        if (building := _building_of(space, tall.simplify(_TOLERANCE / 5), obstacles)) is not None:
            return building
    return _building_of(space, obstacles, obstacles)


def _building_of(space: FreeSpace, walls: shapely.Geometry, obstacles: shapely.Geometry) -> EpisodeSpace | None:
    """A wide opening is taken for a door only if that adds much. Otherwise a yard or a porch would count as indoors."""
    if walls.is_empty:
        return None
    found = []
    for opening in (None, *_OPENINGS):
        insides = [inside for inside in _insides(space, walls, opening) if _is_the_subject(inside, obstacles)]
        if insides:
            found.append(max(insides, key=lambda inside: inside.area.area))
            if _fills_its_walls(found[-1], space.radius):
                break
    largest = max((building.area.area for building in found), default=0.0)
    return next((building for building in found if building.area.area >= _NEARLY_ALL * largest), None)


def _fills_its_walls(inside: EpisodeSpace, radius: float) -> bool:
    """Whether a space runs along most of its building's outline. One room of a building with a wide door does not."""
    assert inside.outline is not None
    beside = inside.outline.exterior.intersection(inside.area.buffer(radius + _THICKEST_WALL, quad_segs=2))
    return bool(beside.length >= _LEAST_WALLED * inside.outline.length)


def _insides(space: FreeSpace, walls: shapely.Geometry, opening: float | None) -> Iterator[EpisodeSpace]:
    """The largest space within each building whose doors are up to `opening` wide, or with None that is sealed."""
    beside_walls = walls.buffer(3 * _TOLERANCE, quad_segs=2)
    for outline in _outlines(walls, space.radius + MARGIN if opening is None else opening / 2):
        if outline.area < 1 or outline.exterior.intersection(beside_walls).length < _LEAST_WALLED * outline.length:
            continue
        regions = [region for region in space.regions_with_margin if region.intersects(outline)]
        insides = [
            EpisodeSpace(part, region, outline)
            for region in regions
            if outline.covers(region) == (opening is None)
            for part in shapely.get_parts(region.intersection(outline))
            if part.area >= _LEAST_INSIDE
        ]
        if insides:
            yield max(insides, key=lambda inside: inside.area.area)


def _is_the_subject(inside: EpisodeSpace, obstacles: shapely.Geometry) -> bool:
    """Whether a building has more to navigate among than all that lies outside it, by the length of their contours."""
    assert inside.outline is not None
    if inside.area.area < min(_SHED_AREA, _LEAST_SHARE * obstacles.convex_hull.difference(inside.outline).area):
        return False
    outdoors = [part for part in shapely.get_parts(obstacles.difference(inside.outline)) if part.area > _TOLERANCE**2]
    shell = inside.area.convex_hull.length
    # Walls that run on from the building are part of its outline, and lie outside it all the same.
    outside = sum(part.exterior.length for part in outdoors) + max(0.0, inside.outline.length - 2 * shell)
    if not inside.outline.covers(inside.region):
        return bool(_INSIDE_WEIGHT * inside.area.length >= outside)
    # Scenery has a shell too, so that of a sealed building does not count.
    is_alone = len(outdoors) <= _STRAY_PROPS and outside < _NEARLY_ALL * shell
    return bool(is_alone or _INSIDE_WEIGHT * (inside.area.length - shell) >= outside)


def _outlines(obstacles: shapely.Geometry, radius: float) -> list[shapely.Polygon]:
    """The outlines of what a disc of this radius cannot enter from afar."""
    grown = shapely.get_parts(obstacles.buffer(radius + _TOLERANCE, quad_segs=8))
    filled = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(grown)))
    return [part for part in shapely.get_parts(filled.buffer(-radius, quad_segs=8)) if not part.is_empty]
