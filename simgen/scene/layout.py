"""A scene being furnished: what stands where, and whether one more object would spoil it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from simgen.nav.free_space import MARGIN, rings
from simgen.scene.draft import ObjectOrder
from simgen.world.assets import Vec2
from simgen.world.body import Body
from simgen.world.shapes import outline, rectangle, silhouette, to_world
from simgen.world.world import Door, SceneObject

GAP = 0.02
"""The least space, in metres, that the solver leaves between two objects."""

_DOOR_APPROACH = 0.7
_MAX_POCKET = 0.4
_SPARE = 0.04
_PUSH_BACK = 0.35


@dataclass(frozen=True)
class Area:
    """A room, or with no `room` the ground outside the rooms, less its walls."""

    room: str | None
    floor: shapely.Geometry

    @cached_property
    def faces(self) -> list[tuple[Vec2, Vec2]]:
        """The straight stretches of its edge, each with the floor on its left."""
        edges = [zip(ring[:-1].tolist(), ring[1:].tolist(), strict=True) for ring in rings(self.floor)]
        return [((ax, ay), (bx, by)) for ring in edges for (ax, ay), (bx, by) in ring]


@dataclass(frozen=True)
class _Walkway:
    """Where the body's centre can go in one area, and the places that it must still be able to get to."""

    main: shapely.Geometry
    stops: tuple[shapely.Geometry, ...]


@dataclass(frozen=True)
class Layout:
    """Adding an object gives a new layout, so the solver backtracks by keeping the old one.

    `zones` are patches of floor to keep clear, each with the id of the object whose front it is, or None.
    """

    body: Body
    areas: tuple[Area, ...]
    objects: tuple[SceneObject, ...]
    footprints: tuple[shapely.Polygon, ...]
    zones: tuple[tuple[str | None, shapely.Polygon], ...]
    walkways: dict[str | None, _Walkway]

    def find(self, object_id: str | None) -> SceneObject:
        return next(item for item in reversed(self.objects) if item.id == object_id)

    def area_under(self, item: SceneObject) -> Area:
        point = shapely.Point(item.position[:2])
        return min(self.areas, key=lambda area: area.floor.distance(point))

    def add(self, item: SceneObject, order: ObjectOrder, area: Area) -> "Layout | str":
        """The layout with one more object, or else a few words on what rules that place out."""
        footprint = shapely.polygons(rectangle(item))
        if not area.floor.contains(footprint):
            return "it would not fit between the walls"
        if self._collides(item, footprint, order):
            return "other objects are in the way"
        grown = replace(self, objects=(*self.objects, item), footprints=(*self.footprints, footprint))
        if order.relation == "on":
            return grown
        may_enter = order.anchor if order.relation in ("around", "facing") else ""
        if shapely.intersects([zone for owner, zone in self.zones if owner != may_enter], footprint).any():
            return "it would block a door, an episode or the front of another object"
        if order.relation == "around" and not area.floor.contains(_strip(item, -_PUSH_BACK)):
            return "there would be no room to pull it out"
        walkway = self.walkways[area.room]
        if order.clearance:
            front = _strip(item, order.clearance)
            hits = np.flatnonzero(shapely.intersects(self.footprints, front))
            if not area.floor.contains(front) or any(_blocks_front(self.objects[hit], order) for hit in hits):
                return "its front would be blocked"
            grown = replace(grown, zones=(*self.zones, (item.id, front)))
            walkway = replace(walkway, stops=(*walkway.stops, front.buffer(_reach(self.body), quad_segs=2)))
        parts = shapely.get_parts(walkway.main.difference(_shadow([item], self.body)))
        sizes = shapely.area(parts)
        main = parts[sizes.argmax()] if len(parts) else shapely.Polygon()
        if sizes.sum() - main.area > _MAX_POCKET or not shapely.intersects(walkway.stops, main).all():
            return "it would cut off the way through"
        return replace(grown, walkways={**self.walkways, area.room: replace(walkway, main=main)})

    def _collides(self, item: SceneObject, footprint: shapely.Polygon, order: ObjectOrder) -> bool:
        """Objects keep out of each other's rectangles, unless one is tucked under or stood on the other."""
        for hit in np.flatnonzero(shapely.dwithin(self.footprints, footprint, GAP - 1e-3)):
            other = self.objects[hit]
            nested = order.relation == "on" or (order.relation == "around" and other.id == order.anchor)
            if not other.is_wall and (not nested or _parts_meet(item, other)):
                return True
        return False


def start_layout(
    floors: dict[str | None, shapely.Geometry],
    given: list[SceneObject],
    doors: list[Door],
    ends: list[Vec2],
    body: Body,
) -> Layout:
    """A layout of the walls and the objects placed by hand. `ends` are the starts and goals of episodes."""
    walls = shapely.union_all([shapely.polygons(rectangle(item)) for item in given if item.is_wall])
    areas = [Area(room, shapely.simplify(floor.difference(walls), 1e-6)) for room, floor in floors.items()]
    shapely.prepare([area.floor for area in areas])
    zones = [
        *(_approach(door) for door in doors),
        *(shapely.Point(end).buffer(_reach(body), 2) for end in ends),
    ]
    stops = [
        *(shapely.Point(door.centre).buffer(0.01, 1) for door in doors),
        *(shapely.Point(end) for end in ends),
    ]
    ground = shapely.union_all(list(floors.values()))
    free = ground.buffer(-_reach(body), join_style="mitre").difference(_shadow(given, body))
    walkways = {}
    for room, floor in floors.items():
        main = max(shapely.get_parts(free.intersection(floor)), key=lambda part: part.area, default=shapely.Polygon())
        walkways[room] = _Walkway(main, tuple(stop for stop in stops if stop.intersects(main)))
    footprints = tuple(shapely.polygons(rectangle(item)) for item in given)
    return Layout(body, tuple(areas), tuple(given), footprints, tuple((None, zone) for zone in zones), walkways)


def _reach(body: Body) -> float:
    return body.radius + MARGIN + _SPARE


def _shadow(items: list[SceneObject], body: Body) -> shapely.Geometry:
    """Where the body's centre cannot comfortably be because of some objects."""
    pieces = [shapely.polygons(ring) for item in items for ring in silhouette(item, body.clearance, body.height)]
    return shapely.union_all(shapely.buffer(pieces, _reach(body), quad_segs=2))


def _strip(item: SceneObject, depth: float) -> shapely.Polygon:
    """The floor in front of an object, or behind it for a negative depth."""
    near, half = math.copysign(item.asset.size[0] / 2, depth), item.asset.size[1] * 0.4
    corners = np.array([(near, -half), (near + depth, -half), (near + depth, half), (near, half)])
    return shapely.polygons(to_world(item, corners))


def _blocks_front(other: SceneObject, order: ObjectOrder) -> bool:
    return not other.is_wall and other.id != order.anchor and other.position[2] < 0.01


def _approach(door: Door) -> shapely.Polygon:
    dx, dy = (
        math.cos(math.radians(door.yaw)) * door.width / 2,
        math.sin(math.radians(door.yaw)) * door.width / 2,
    )
    x, y = door.centre
    return shapely.LineString([(x - dx, y - dy), (x + dx, y + dy)]).buffer(_DOOR_APPROACH, cap_style="flat")


def _parts_meet(a: SceneObject, b: SceneObject) -> bool:
    for part in a.asset.parts:
        low, high = a.position[2] + part.bottom + 1e-3, a.position[2] + part.top - 1e-3
        ring, others = outline(part), [shapely.polygons(ring) for ring in silhouette(b, low, high)]
        if ring is not None and shapely.dwithin(others, shapely.polygons(to_world(a, ring)), GAP / 2).any():
            return True
    return False
