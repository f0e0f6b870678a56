"""A world seen from above: what covers which ground, and in which room."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
import shapely

from simgen.checks.context import underside
from simgen.world.findings import Finding
from simgen.world.outlines import bounding_rectangle, silhouette
from simgen.world.world import Room, SceneObject, World

_BASE = 1.7
"""A tree stands where its trunk does, so only this much of an object's height counts, in metres."""
_NAMED = 12


class WorldGeometry:
    def __init__(self, world: World, kin: Mapping[str, Sequence[str]] | None = None) -> None:
        self.world, self._kin = world, kin or {}
        self.ground = shapely.box(*world.bounds)
        self.floors = {room.id: shapely.Polygon(room.outline) for room in world.rooms}
        self._bases: dict[str, shapely.Polygon] = {}
        self._rooms: dict[str, str | None] = {}

    def objects(self, category: str | None) -> list[SceneObject]:
        return [item for item in self.world.objects if self.counts_as(item.category, category)]

    def rooms(self, kind: str | None) -> list[Room]:
        return [room for room in self.world.rooms if self.counts_as(room.kind, kind)]

    def counts_as(self, own: str, name: str | None) -> bool:
        return own == name or any(fnmatchcase(own, pattern) for pattern in self._kin.get(name or "", ()))

    def regions(self, kind: str | None) -> list[shapely.Polygon]:
        return [shapely.Polygon(each.outline, each.holes) for each in self.world.regions if each.kind == kind]

    def base(self, item: SceneObject) -> shapely.Polygon:
        if item.id not in self._bases:
            corners = np.concatenate(silhouette(item, high=underside(item) + _BASE))
            self._bases[item.id] = shapely.convex_hull(shapely.multipoints(corners))
        return self._bases[item.id]

    def room_of(self, item: SceneObject) -> str | None:
        if item.id not in self._rooms:
            middle = self.base(item).centroid
            self._rooms[item.id] = next((room for room, floor in self.floors.items() if floor.covers(middle)), None)
        return self._rooms[item.id]

    def space_of(self, item: SceneObject) -> shapely.Polygon:
        """The floor of an object's room, or else the ground."""
        return self.floors.get(self.room_of(item) or "", self.ground)

    @cached_property
    def walls(self) -> shapely.Geometry:
        """Outdoors, the edge of the ground stands for a wall."""
        built = [shapely.polygons(bounding_rectangle(item)) for item in self.world.objects if item.is_wall]
        return shapely.GeometryCollection([*built, self.ground.exterior])


def complaint(
    asked: str, found: str, remedy: str, blamed: Sequence[SceneObject | Room] = (), fix: str | None = None
) -> Finding:
    """The line is that of the last of the `blamed`."""
    message = f"The request asks for {asked}, and {found}. {remedy}."
    named = tuple(each.id for each in blamed[-_NAMED:])
    line = blamed[-1].line if blamed else None
    return Finding("request", message, named, line, fix=fix, unmet=f"{asked} ({found})")
