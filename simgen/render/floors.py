"""The flat things of a world: its ground, regions, floors and ceilings."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from simgen.kernel import Floats
from simgen.world.materials import Finish
from simgen.world.world import Region, Room, World

GROUND_COLOUR = "#cfd3c6"

_CEILING = Finish("plain", "#f4f2ee")
_BOARDS = Finish("planks", "#dcc7a4")
_FLOORS = {
    "kitchen": Finish("tile", "#d9d6cd"),
    "bathroom": Finish("tile", "#c5d8dc"),
    "bedroom": Finish("carpet", "#d8c8b2"),
    "hall": Finish("planks", "#cdbfa9"),
    "study": Finish("carpet", "#c3c8cf"),
}
_HORIZON = 3000.0


class Sheet(NamedTuple):
    """A level polygon at a height. Of two at one height, the later shows."""

    area: shapely.Geometry
    height: float
    finish: Finish

    def triangles(self) -> Floats:
        faces = shapely.get_parts(shapely.constrained_delaunay_triangles(self.area))
        corners = shapely.get_coordinates(faces).reshape(-1, 4, 2)[:, :3]
        return np.dstack([corners, np.full(corners.shape[:2], self.height)])


def floor_colour(room_kind: str) -> str:
    return _FLOORS.get(room_kind, _BOARDS).colour


def ground_finish(world: World) -> Finish:
    return world.ambience.ground or Finish("concrete", GROUND_COLOUR)


def area_of(patch: Room | Region) -> shapely.Geometry:
    if len(patch.outline) < 3:
        return shapely.Polygon()
    area = shapely.Polygon(patch.outline, patch.holes if isinstance(patch, Region) else ())
    return area if area.is_valid else shapely.make_valid(area, method="structure", keep_collapsed=False)


def indoors(world: World) -> shapely.Geometry:
    return shapely.union_all([area_of(room) for room in world.rooms])


def floors(world: World, endless: bool = False) -> Iterator[Sheet]:
    """What is underfoot, from the bottom up. An `endless` ground runs on to the horizon."""
    ground = shapely.box(*world.bounds)
    yield Sheet(ground.buffer(_HORIZON, join_style="mitre") if endless else ground, 0.0, ground_finish(world))
    rooms, inside = indoors(world), []
    for region in world.regions:
        sheet = Sheet(area_of(region), 0.0, region.finish)
        # A rug lies on a floor, but a lawn that a house stands on lies under it.
        if world.rooms and shapely.intersection(sheet.area, rooms).area > 0.9 * sheet.area.area:
            inside.append(sheet)
        else:
            yield sheet
    for room in world.rooms:
        yield Sheet(area_of(room), 0.0, room.floor or _FLOORS.get(room.kind, _BOARDS))
    yield from inside


def ceilings(world: World) -> list[Sheet]:
    return [Sheet(area_of(room), room.height, _CEILING) for room in world.rooms]
