"""A world seen from above: what covers which ground, and in which room."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
import shapely

from simgen.checks.context import underside
from simgen.scene.geometry import rectangle_polygon
from simgen.world.outlines import silhouette
from simgen.world.world import Room, SceneObject, World

_BASE_HEIGHT = 1.7
"""A tree stands where its trunk does, so only the lowest part of an object counts. This is its height in metres."""


class TopDownView:
    """A world's objects, rooms and regions as plane shapes, looked up by category or kind.

    `kin` gives, for a name, the glob patterns of the other categories that also match that name.
    """

    def __init__(self, world: World, kin: Mapping[str, Sequence[str]] | None = None) -> None:
        self.world = world
        self.ground = shapely.box(*world.bounds)
        self.floors = {room.id: shapely.Polygon(room.outline) for room in world.rooms}
        self._kin = kin or {}
        self._base_by_id: dict[str, shapely.Polygon] = {}
        self._room_by_id: dict[str, str | None] = {}

    def objects(self, category: str | None) -> list[SceneObject]:
        return [item for item in self.world.objects if self.counts_as(item.category, category)]

    def rooms(self, kind: str | None) -> list[Room]:
        return [room for room in self.world.rooms if self.counts_as(room.kind, kind)]

    def regions(self, kind: str | None) -> list[shapely.Polygon]:
        return [shapely.Polygon(each.outline, each.holes) for each in self.world.regions if each.kind == kind]

    def counts_as(self, category: str, name: str | None) -> bool:
        return category == name or any(fnmatchcase(category, pattern) for pattern in self._kin.get(name or "", ()))

    def base(self, item: SceneObject) -> shapely.Polygon:
        """The convex hull of an object's lower part."""
        if item.id not in self._base_by_id:
            corners = np.concatenate(silhouette(item, high=underside(item) + _BASE_HEIGHT))
            self._base_by_id[item.id] = shapely.convex_hull(shapely.multipoints(corners))
        return self._base_by_id[item.id]

    def room_of(self, item: SceneObject) -> str | None:
        """The id of the room that an object is in. None if it is outside."""
        if item.id not in self._room_by_id:
            middle = self.base(item).centroid
            rooms = (room for room, floor in self.floors.items() if floor.covers(middle))
            self._room_by_id[item.id] = next(rooms, None)
        return self._room_by_id[item.id]

    def space_of(self, item: SceneObject) -> shapely.Polygon:
        """The floor of an object's room, or else the ground."""
        room = self.room_of(item)
        return self.ground if room is None else self.floors[room]

    @cached_property
    def walls(self) -> shapely.Geometry:
        """The walls, and the edge of the ground, which stands for a wall outdoors."""
        built = [rectangle_polygon(item) for item in self.world.objects if item.is_wall]
        return shapely.GeometryCollection([*built, self.ground.exterior])
