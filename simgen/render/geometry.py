"""The flat things of a world: its ground, regions, floors and ceilings."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from simgen.core.kernel import Floats
from simgen.world.ground import area_of, ground_layers
from simgen.world.materials import Finish
from simgen.world.world import Region, World

GROUND_COLOUR = "#cfd3c6"

_BARE, _MEADOW = Finish("concrete", "#b2b6a8"), Finish("grass", "#7fa35a")
_CEILING = Finish("plain", "#f4f2ee")
_CEILING_TILES, _SHED_ROOF, _PANEL = (
    Finish("tile", "#d9d8d4"),
    Finish("corrugated", "#aeb2b5"),
    Finish("glow", "#ffffff"),
)
_LARGE_ROOM, _HALL_HEIGHT = 55.0, 4.6
_BOARDS = Finish("planks", "#dcc7a4")
_FLOORS = {
    "kitchen": Finish("tile", "#d9d6cd"),
    "bathroom": Finish("tile", "#c5d8dc"),
    "bedroom": Finish("carpet", "#d8c8b2"),
    "hall": Finish("planks", "#cdbfa9"),
    "study": Finish("carpet", "#c3c8cf"),
}
_HORIZON = 3000.0


class FlatSurface(NamedTuple):
    """A level polygon at a height. Of two at one height, the later shows."""

    area: shapely.Geometry
    height: float
    finish: Finish

    def triangles(self) -> Floats:
        corners = triangulate(self.area)
        return np.dstack([corners, np.full(corners.shape[:2], self.height)])


def triangulate(area: shapely.Geometry) -> Floats:
    """(N, 3 corners, xy), which cover an area exactly."""
    faces = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
    return np.asarray(shapely.get_coordinates(faces).reshape(-1, 4, 2)[:, :3])


def floor_colour(room_kind: str) -> str:
    return _FLOORS.get(room_kind, _BOARDS).colour


def indoors(world: World) -> shapely.Geometry:
    return shapely.union_all([area_of(room) for room in world.rooms])


def floor_surfaces(world: World, endless: bool = False) -> Iterator[FlatSurface]:
    """What is underfoot, from the bottom up. An `endless` ground runs on to the horizon."""
    ground, finish = shapely.box(*world.bounds), world.ambience.ground
    if endless:
        yield FlatSurface(ground.buffer(_HORIZON, join_style="mitre"), 0.0, finish or _MEADOW)
    yield FlatSurface(ground, 0.0, finish or _BARE)
    for patch, area in ground_layers(world):
        if isinstance(patch, Region):
            yield FlatSurface(area, 0.0, patch.finish)
        else:
            yield FlatSurface(area, 0.0, patch.floor or _FLOORS.get(patch.kind, _BOARDS))


def ceiling_surfaces(world: World) -> Iterator[FlatSurface]:
    """A large room's ceiling has a pattern and rows of lights, or half of its picture would be blank."""
    for room in world.rooms:
        area = area_of(room)
        if area.area < _LARGE_ROOM:
            yield FlatSurface(area, room.height, _CEILING)
            continue
        yield FlatSurface(area, room.height, _SHED_ROOF if room.height > _HALL_HEIGHT else _CEILING_TILES)
        x0, y0, x1, y1 = area.bounds
        spacing = max(2.4, room.height, (x1 - x0) / 60, (y1 - y0) / 60)
        x, y = np.meshgrid(
            *(np.arange((a + (b - a) % spacing / 2 + spacing / 2), b, spacing) for a, b in ((x0, x1), (y0, y1)))
        )
        panels = shapely.box(x - spacing / 5, y - 0.16, x + spacing / 5, y + 0.16).ravel()
        yield FlatSurface(
            shapely.multipolygons(panels[shapely.contains(area.buffer(-0.2), panels)]), room.height, _PANEL
        )


def roofs(world: World) -> list[FlatSurface]:
    """Never drawn. A ceiling has no thickness, so without these the sun would leak in along the tops of the walls."""
    return [
        FlatSurface(area_of(room).buffer(margin, join_style="mitre"), room.height + margin, _CEILING)
        for room in world.rooms
        for margin in (0.0, 0.2)
    ]
