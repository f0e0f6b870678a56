"""The areas of floor on which each object may stand."""

import itertools
import math
import random
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely

from simgen.core.kernel import Floats
from simgen.scene.geometry import Outline, polygons_of, rings_of
from simgen.scene.spec import GROUND, OUTSIDE, ObjectSpec, RegionSpec
from simgen.world.assets import Vec2
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import SceneObject

WAY_KINDS = ("road", "path")
"""The kinds of region that are travelled on. Objects `along` them stand beside them."""

Edge = tuple[Vec2, Vec2]
"""A straight piece of the boundary of an area, with the floor on its left."""

# Kinds of region that are only drawn, and take no floor from what they lie on.
_DECAL_KINDS = ("marking", "rug")
# Kinds of region that count as part of OUTSIDE.
_OPEN_KINDS = ("lawn", "meadow", "lot", "yard")
_MIN_HANGING_WALL_HEIGHT = 2.0
_PATH_CLEARANCE = 1.0
"""Objects within a region keep this many metres from a path that was laid over it or up to it."""
_MAX_POLYGON_POINTS = 12
"""An outline with more points than this is followed as one curve, and not edge by edge."""


@dataclass(frozen=True, eq=False)
class FloorArea:
    """A part of the floor of a room, or of the ground outside.

    Attributes:
        room: The room's id, or None outside.
        walls: The footprints of the walls that are high enough to hang things on.
        ceiling: The height that a hung object must stay under.
        parent: The whole floor of that room or of the outside, if this area is only a part of it.
        drivable: False in a hazard, which holds only what a program puts within it.
    """

    room: str | None
    floor: shapely.Geometry
    walls: shapely.Geometry
    ceiling: float
    parent: "FloorArea | None" = None
    drivable: bool = True
    _long_edges: dict[tuple[float, bool], tuple[list[Edge], list[float]]] = field(default_factory=dict, repr=False)

    @property
    def whole(self) -> "FloorArea":
        """All the floor of its room, or of the outside."""
        return self.parent or self

    def subarea(self, floor: shapely.Geometry) -> "FloorArea":
        return FloorArea(self.room, floor, self.walls, self.ceiling, self.whole, self.drivable)

    @cached_property
    def size(self) -> float:
        """In m²."""
        return float(self.floor.area)

    @cached_property
    def edges(self) -> list[Edge]:
        return _edges_of(self.floor)

    @cached_property
    def edge_array(self) -> Floats:
        """The edges as rows x0, y0, x1, y1."""
        return np.array(self.edges, dtype=np.float64).reshape(-1, 4)

    @cached_property
    def wall_edges(self) -> list[Edge]:
        """The edges on which something can be hung."""
        has_wall = shapely.covers(self.walls, shapely.linestrings(self.edge_array.reshape(-1, 2, 2)))
        return list(itertools.compress(self.edges, has_wall))

    def sample_edge(self, min_length: float, walls_only: bool, rng: random.Random) -> Edge | None:
        """Sample an edge of at least `min_length`, with probability proportional to length. None if there is none."""
        key = (min_length, walls_only)
        if key not in self._long_edges:
            edges = [edge for edge in (self.wall_edges if walls_only else self.edges) if math.dist(*edge) >= min_length]
            self._long_edges[key] = edges, list(itertools.accumulate(math.dist(*edge) for edge in edges))
        edges, cumulative_lengths = self._long_edges[key]
        return rng.choices(edges, cum_weights=cumulative_lengths)[0] if edges else None

    def sample_point(self, rng: random.Random) -> Vec2:
        """A uniformly random point."""
        triangles, cumulative_areas = self._triangulation
        a, b, c = rng.choices(triangles, cum_weights=cumulative_areas)[0]
        u, v = sorted((rng.random(), rng.random()))
        return u * a[0] + (v - u) * b[0] + (1 - v) * c[0], u * a[1] + (v - u) * b[1] + (1 - v) * c[1]

    @cached_property
    def _triangulation(self) -> tuple[list[list[list[float]]], list[float]]:
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(polygons_of(self.floor)))
        corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]
        return corners.tolist(), np.cumsum(shapely.area(triangles)).tolist()


def _edges_of(shape: shapely.Geometry) -> list[Edge]:
    return [edge for ring in rings_of(shape) for edge in itertools.pairwise(ring)]


def preferred_areas(spec: ObjectSpec, areas: list[FloorArea]) -> list[FloorArea]:
    """The `areas` that are in an object's preferred rooms, or all the `areas` if none is."""
    return [area for area in areas if area.room in spec.preferred_rooms] or areas


@dataclass
class FloorMap:
    """All the floor of a scene, and the part of it that each space (a room, a region, `OUTSIDE` or `GROUND`) covers.

    Attributes:
        floors: The floor of each room and, under None, of the outside, minus the walls and the hazards.
        is_imported: Whether the floor belongs to an imported map, which cannot be enlarged to hold more.
        hazards: The parts of each floor that are water or pits.
    """

    ground: Vec2
    floors: dict[str | None, FloorArea]
    regions: dict[str, RegionSpec]
    is_imported: bool = False
    hazards: list[FloorArea] = field(default_factory=list)
    _kerbs_by_way: dict[str, list[Outline]] = field(default_factory=dict)
    _areas_by_region: dict[str, list[FloorArea]] = field(default_factory=dict)
    _areas_by_excluded_kinds: dict[tuple[str, ...], list[FloorArea]] = field(default_factory=dict)

    def areas_for(self, spec: ObjectSpec) -> list[FloorArea]:
        """Where an object may go. Unless it is told to, nothing stands on a road, a path, a pavement or water."""
        if spec.within:
            return [area for space in spec.within for area in self._areas_of(space)]
        if not spec.along:
            return self._areas_without((*WAY_KINDS, *self._water_kinds, "pavement"))
        is_parked = spec.asset_spec.vehicle and self.is_road(spec.along[0])
        if self.is_lined_outside(spec.along[0]) and not is_parked:
            return self._areas_without((*WAY_KINDS, *self._water_kinds))
        return [area for space in spec.along for area in self._areas_of(space)]

    def area_at(self, x: float, y: float, areas: list[FloorArea] | None = None) -> FloorArea:
        """The area nearest to a point, among `areas` or by default among all the floor."""
        if areas is not None and len(areas) == 1:
            return areas[0]
        choices = areas or [*self._areas_without(WAY_KINDS), *self.floors.values(), *self.hazards]
        return choices[int(np.argmin(shapely.distance([area.floor for area in choices], shapely.Point(x, y))))]

    def is_lined_outside(self, space: str) -> bool:
        """Whether objects along a space stand beside it and face it, as by a path or on the bank of a river."""
        return self.is_hazard(space) or (space in self.regions and self.regions[space].kind in WAY_KINDS)

    def is_hazard(self, space: str) -> bool:
        return space in self.regions and self.regions[space].is_hazard

    def is_road(self, space: str) -> bool:
        return space in self.regions and self.regions[space].kind == "road"

    def lines_along(self, space: str, walls_only: bool) -> list[Outline]:
        """The lines that objects along a space follow. They stand on the left of each."""
        if walls_only:
            return [edge for area in self._areas_of(space) for edge in area.wall_edges]
        if self.is_lined_outside(space):
            return self._kerbs(self.regions[space])
        if space == GROUND:
            return list(_edges_of(shapely.box(0, 0, *self.ground)))
        if space not in self.regions:
            return [edge for area in self._areas_of(space) for edge in area.whole.edges]
        if any(len(ring) > _MAX_POLYGON_POINTS for ring in self.regions[space].edges):
            return list(self.regions[space].edges)
        return [edge for area in self._areas_of(space) for edge in area.edges]

    def _kerbs(self, way: RegionSpec) -> list[Outline]:
        """The edges of a road, a path or a hazard, minus the parts off the ground or crossed by roads and paths."""
        if way.id not in self._kerbs_by_way:
            others = [other.shape for other in self.regions.values() if other.kind in WAY_KINDS and other is not way]
            crossings = shapely.union_all([shape for shape in others if shape.intersects(way.shape)]).buffer(-0.01)
            clear = shapely.box(0, 0, *self.ground).difference(crossings)
            lines = [shapely.LineString(edge).intersection(clear) for edge in way.edges]
            parts = [part for line in lines for part in shapely.get_parts(line) if part.length > 0]
            self._kerbs_by_way[way.id] = [tuple(part.coords) for part in parts]
        return self._kerbs_by_way[way.id]

    def _areas_of(self, space: str) -> list[FloorArea]:
        if space == OUTSIDE:
            drawn = {region.kind for region in self.regions.values() if region.finish}
            built = tuple(sorted(drawn - {*_DECAL_KINDS, *_OPEN_KINDS}))
            return [area for area in self._areas_without(built) if area.room is None]
        if space == GROUND:
            return self._areas_without(WAY_KINDS)
        if space not in self.regions:
            return [area for area in self._areas_without(WAY_KINDS) if area.room == space]
        if space not in self._areas_by_region:
            self._areas_by_region[space] = self._uncovered_areas(self.regions[space])
        return self._areas_by_region[space]

    def _uncovered_areas(self, region: RegionSpec) -> list[FloorArea]:
        """The floor of a region, minus the visible regions that were laid over it."""
        covers, first_later = self._covers
        later = [covers.geometries[index] for index in covers.query(region.shape) if index >= first_later[region.id]]
        shape = region.shape.difference(shapely.union_all(later))
        floors = self.hazards if region.is_hazard else self.floors.values()
        areas = [area.subarea(shapely.simplify(area.floor.intersection(shape), 1e-6)) for area in floors]
        return [area for area in areas if area.size > 1e-6]

    @cached_property
    def _covers(self) -> tuple[shapely.STRtree, dict[str, int]]:
        """The shapes that take floor from earlier regions, and for each region the index of the first later shape."""
        shapes = []
        first_later = {}
        for region in self.regions.values():
            if region.finish and region.kind not in _DECAL_KINDS:
                shapes.append(region.shape.buffer(_PATH_CLEARANCE, 2) if region.kind == "path" else region.shape)
            first_later[region.id] = len(shapes)
        return shapely.STRtree(shapes), first_later

    def _areas_without(self, kinds: tuple[str, ...]) -> list[FloorArea]:
        """All the floor, minus the regions of the given kinds."""
        if kinds not in self._areas_by_excluded_kinds:
            excluded = shapely.union_all([region.shape for region in self.regions.values() if region.kind in kinds])
            areas = [
                area.subarea(area.floor.difference(excluded)) if excluded.intersects(area.floor) else area
                for area in self.floors.values()
            ]
            self._areas_by_excluded_kinds[kinds] = [area for area in areas if area.size > 1e-6]
        return self._areas_by_excluded_kinds[kinds]

    @cached_property
    def _water_kinds(self) -> list[str]:
        return sorted({each.kind for each in self.regions.values() if each.finish and each.finish.material == "water"})


def build_floor_map(
    ground: Vec2,
    rooms: dict[str, Outline],
    ceilings: dict[str, float],
    regions: dict[str, RegionSpec],
    walls: list[SceneObject],
    hazards: shapely.Geometry,
) -> FloorMap:
    floors: dict[str | None, shapely.Geometry] = {room: shapely.Polygon(outline) for room, outline in rooms.items()}
    outside = shapely.box(0, 0, *ground).difference(shapely.union_all(list(floors.values())))
    if outside.area > 1e-6:
        floors[None] = outside
    footprints = [shapely.polygons(bounding_rectangle(wall).round(6)) for wall in walls]
    heights = [wall.asset.size[2] for wall in walls]
    is_high = [height >= _MIN_HANGING_WALL_HEIGHT for height in heights]
    all_walls = shapely.union_all(footprints)
    high_walls = shapely.union_all(list(itertools.compress(footprints, is_high))).buffer(1e-3, join_style="mitre")
    outside_ceiling = min(itertools.compress(heights, is_high), default=0.0)
    areas = {}
    for room, floor in floors.items():
        ceiling = outside_ceiling if room is None else ceilings[room]
        areas[room] = FloorArea(room, shapely.simplify(floor.difference(all_walls), 1e-5), high_walls, ceiling)
    if hazards.is_empty:
        return FloorMap(ground, areas, regions)
    dry = [_with_floor(area, area.floor.difference(hazards), drivable=True) for area in areas.values()]
    wet = [_with_floor(area, area.floor.intersection(hazards), drivable=False) for area in areas.values()]
    return FloorMap(
        ground, {area.room: area for area in dry if area.size}, regions, hazards=[area for area in wet if area.size]
    )


def _with_floor(area: FloorArea, floor: shapely.Geometry, drivable: bool) -> FloorArea:
    return FloorArea(area.room, shapely.MultiPolygon(polygons_of(floor)), area.walls, area.ceiling, drivable=drivable)
