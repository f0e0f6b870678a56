"""The pieces of floor on which an object may stand."""

import itertools
import math
import random
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely

from simgen.core.kernel import Floats
from simgen.nav.free_space import boundary_rings
from simgen.scene.spec import GROUND, OUTSIDE, ObjectSpec, Outline, RegionSpec
from simgen.world.assets import Vec2
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import SceneObject

WAYS = ("road", "path")
"""Kinds of region that are for getting about on. Things along them stand beside them."""
DECALS = ("marking", "rug")
"""Kinds of region that are only drawn, and take no floor from what they lie on."""

Face = tuple[Vec2, Vec2]
_OPEN_LAND = ("lawn", "meadow", "lot", "yard")
_LEAST_HANGING_HEIGHT = 2.0
_MOUTH = 1.0
"""Things within a region keep this far from a path that was laid over it or up to it."""
_CURVE = 12
"""An outline with more corners than this is followed as one curve, and not side by side."""


def polygons_of(shape: shapely.Geometry) -> list[shapely.Polygon]:
    return [part for part in shapely.get_parts(shape) if isinstance(part, shapely.Polygon) and part.area > 1e-6]


def rings_of(shape: shapely.Geometry) -> list[Outline]:
    """The closed edges of a shape, each with the shape on its left."""
    return [
        tuple((x, y) for x, y in ring.tolist()) for ring in boundary_rings(shapely.MultiPolygon(polygons_of(shape)))
    ]


@dataclass(frozen=True, eq=False)
class Area:
    """Some of the floor of a `room`, or of the ground outside. `whole` is all of that floor, if this is less.

    An area that is not `drivable` lies in a hazard, and holds only what a program puts within that.
    """

    room: str | None
    floor: shapely.Geometry
    walls: shapely.Geometry
    ceiling: float
    whole: "Area | None" = None
    drivable: bool = True
    _long: dict[tuple[float, bool], tuple[list[Face], list[float]]] = field(default_factory=dict, repr=False)

    @cached_property
    def size(self) -> float:
        return float(self.floor.area)

    @cached_property
    def faces(self) -> list[Face]:
        """The straight stretches of its edge, each with the floor on its left."""
        return [face for ring in rings_of(self.floor) for face in itertools.pairwise(ring)]

    def faces_from(self, least: float, walled: bool) -> tuple[list[Face], list[float]]:
        """The faces of at least some length, and the running sum of their lengths."""
        if (least, walled) not in self._long:
            faces = [face for face in (self.wall_faces if walled else self.faces) if math.dist(*face) >= least]
            self._long[least, walled] = faces, list(itertools.accumulate(math.dist(*face) for face in faces))
        return self._long[least, walled]

    @cached_property
    def edges(self) -> Floats:
        return np.array(self.faces, dtype=np.float64).reshape(-1, 4)

    @cached_property
    def wall_faces(self) -> list[Face]:
        """Those faces on which something can be hung."""
        backed = shapely.covers(self.walls, shapely.linestrings(self.edges.reshape(-1, 2, 2)))
        return list(itertools.compress(self.faces, backed))

    @cached_property
    def _triangles(self) -> tuple[list[list[list[float]]], list[float]]:
        pieces = shapely.get_parts(shapely.constrained_delaunay_triangles(polygons_of(self.floor)))
        corners = shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3]
        return corners.tolist(), np.cumsum(shapely.area(pieces)).tolist()

    def point(self, rng: random.Random) -> Vec2:
        """Any point of it, each as likely as any other."""
        corners, areas = self._triangles
        a, b, c = rng.choices(corners, cum_weights=areas)[0]
        u, v = sorted((rng.random(), rng.random()))
        return u * a[0] + (v - u) * b[0] + (1 - v) * c[0], u * a[1] + (v - u) * b[1] + (1 - v) * c[1]

    def part(self, floor: shapely.Geometry) -> "Area":
        return Area(self.room, floor, self.walls, self.ceiling, self.whole or self, self.drivable)


@dataclass
class Land:
    """The floor of each room and of the outside, less the walls and the `hazards`, and the regions that lie on them.

    Land that `is_given` cannot be enlarged, so a density on it is met as far as there is room.
    """

    ground: Vec2
    floors: dict[str | None, Area]
    regions: dict[str, RegionSpec]
    is_given: bool = False
    hazards: list[Area] = field(default_factory=list)
    _edges: dict[str, list[Outline]] = field(default_factory=dict)
    _known: dict[object, list[Area]] = field(default_factory=dict)

    def areas_for(self, order: ObjectSpec) -> list[Area]:
        """Where an object may go. Unless it is told to, nothing stands on a road, a path, a pavement or water."""
        if order.within:
            return [area for space in order.within for area in self._within(space)]
        if order.along and ((order.item.vehicle and self.is_road(order.along[0])) or not self.is_way(order.along[0])):
            return [area for space in order.along for area in self._within(space)]
        return self._clear_of((*WAYS, *self._waters, *(() if order.along else ("pavement",))))

    def suited(self, order: ObjectSpec, areas: list[Area]) -> list[Area]:
        return [area for area in areas if area.room in order.suits] or areas

    @cached_property
    def _waters(self) -> list[str]:
        return sorted({each.kind for each in self.regions.values() if each.finish and each.finish.material == "water"})

    def area_at(self, x: float, y: float, areas: list[Area] | None = None) -> Area:
        """The one of some areas that is nearest to a point. By default, the floor there."""
        if areas is not None and len(areas) == 1:
            return areas[0]
        choices = areas or [*self._clear_of(WAYS), *self.floors.values(), *self.hazards]
        return choices[int(np.argmin(shapely.distance([area.floor for area in choices], shapely.Point(x, y))))]

    def is_way(self, space: str) -> bool:
        """Whether things along a space stand beside it and face it, as they do by a path or on the bank of a river."""
        return self.is_hazard(space) or (space in self.regions and self.regions[space].kind in WAYS)

    def is_hazard(self, space: str) -> bool:
        return space in self.regions and self.regions[space].is_hazard

    def is_road(self, space: str) -> bool:
        return space in self.regions and self.regions[space].kind == "road"

    def lines_along(self, space: str, hung: bool) -> list[Outline]:
        if hung:
            return [face for area in self._within(space) for face in area.wall_faces]
        if self.is_way(space):
            return self._kerbs(self.regions[space])
        if space == GROUND:
            return [face for ring in rings_of(shapely.box(0, 0, *self.ground)) for face in itertools.pairwise(ring)]
        areas = self._within(space)
        if space in self.regions and any(len(ring) > _CURVE for ring in self.regions[space].edges):
            return list(self.regions[space].edges)
        return [face for area in areas for face in (area.whole or area if space not in self.regions else area).faces]

    def _kerbs(self, way: RegionSpec) -> list[Outline]:
        """The edges of a way, less what is off the ground or where other ways cross it."""
        if way.id not in self._edges:
            ways = [other.shape for other in self.regions.values() if other.kind in WAYS and other is not way]
            crossing = shapely.union_all([shape for shape in ways if shape.intersects(way.shape)]).buffer(-0.01)
            clear = shapely.box(0, 0, *self.ground).difference(crossing)
            lines = [shapely.LineString(edge).intersection(clear) for edge in way.edges]
            parts = [part for line in lines for part in shapely.get_parts(line) if part.length > 0]
            self._edges[way.id] = [tuple(part.coords) for part in parts]
        return self._edges[way.id]

    def _within(self, space: str) -> list[Area]:
        if space == OUTSIDE:
            drawn = {region.kind for region in self.regions.values() if region.finish}
            return [area for area in self._clear_of(tuple(sorted(drawn - {*DECALS, *_OPEN_LAND}))) if area.room is None]
        if space == GROUND:
            return self._clear_of(WAYS)
        if space not in self.regions:
            return [area for area in self._clear_of(WAYS) if area.room == space]
        if space not in self._known:
            region, (ids, tree) = self.regions[space], self._covers
            later = [tree.geometries[i] for i in tree.query(region.shape) if i > ids.get(space, len(ids))]
            shape = region.shape.difference(shapely.union_all(later))
            floors = self.hazards if region.is_hazard else self.floors.values()
            parts = [area.part(shapely.simplify(area.floor.intersection(shape), 1e-6)) for area in floors]
            self._known[space] = [area for area in parts if area.size > 1e-6]
        return self._known[space]

    @cached_property
    def _covers(self) -> tuple[dict[str, int], shapely.STRtree]:
        covers = [region for region in self.regions.values() if region.kind not in DECALS and region.finish]
        order = {region.id: index for index, region in enumerate(covers)}
        passed = -1
        for region in self.regions.values():
            passed = order.setdefault(region.id, passed)
        return order, shapely.STRtree([r.shape.buffer(_MOUTH, 2) if r.kind == "path" else r.shape for r in covers])

    def _clear_of(self, kinds: tuple[str, ...]) -> list[Area]:
        if kinds not in self._known:
            ways = shapely.union_all([region.shape for region in self.regions.values() if region.kind in kinds])
            areas = [a.part(a.floor.difference(ways)) if ways.intersects(a.floor) else a for a in self.floors.values()]
            self._known[kinds] = [area for area in areas if area.size > 1e-6]
        return self._known[kinds]


def survey(
    ground: Vec2,
    rooms: dict[str, Outline],
    ceilings: dict[str, float],
    regions: dict[str, RegionSpec],
    walls: list[SceneObject],
    hazards: shapely.Geometry,
) -> Land:
    floors: dict[str | None, shapely.Geometry] = {room: shapely.Polygon(outline) for room, outline in rooms.items()}
    outside = shapely.box(0, 0, *ground).difference(shapely.union_all(list(floors.values())))
    if outside.area > 1e-6:
        floors[None] = outside
    shapes = [shapely.polygons(bounding_rectangle(wall).round(6)) for wall in walls]
    high = [shape for shape, wall in zip(shapes, walls, strict=True) if wall.asset.size[2] >= _LEAST_HANGING_HEIGHT]
    solid, backing = shapely.union_all(shapes), shapely.union_all(high).buffer(1e-3, join_style="mitre")
    lowest = min((wall.asset.size[2] for wall in walls if wall.asset.size[2] >= _LEAST_HANGING_HEIGHT), default=0.0)
    areas = {
        room: Area(room, shapely.simplify(floor.difference(solid), 1e-5), backing, ceilings[room] if room else lowest)
        for room, floor in floors.items()
    }
    if hazards.is_empty:
        return Land(ground, areas, regions)
    dry = [_cut_to(area, area.floor.difference(hazards), drivable=True) for area in areas.values()]
    wet = [_cut_to(area, area.floor.intersection(hazards), drivable=False) for area in areas.values()]
    return Land(
        ground, {area.room: area for area in dry if area.size}, regions, hazards=[area for area in wet if area.size]
    )


def _cut_to(area: Area, floor: shapely.Geometry, drivable: bool) -> Area:
    return Area(area.room, shapely.MultiPolygon(polygons_of(floor)), area.walls, area.ceiling, drivable=drivable)
