"""The scene data that every renderer shares: floors and ceilings, and the transforms of parts and objects."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from simgen.core.kernel import Floats
from simgen.world.assets import Part, rotation_matrix
from simgen.world.ground import area_of, ground_layers
from simgen.world.materials import MATERIAL_IDS, Finish, parse_colour
from simgen.world.surfaces import ColouredTriangles, face_normals
from simgen.world.world import Region, Room, SceneObject, World

GROUND_COLOUR = "#cfd3c6"

_DEFAULT_GROUND = Finish("concrete", "#b2b6a8")
_DEFAULT_SURROUNDINGS = Finish("grass", "#7fa35a")
_DEFAULT_FLOOR = Finish("planks", "#dcc7a4")
_FLOORS = {
    "kitchen": Finish("tile", "#d9d6cd"),
    "bathroom": Finish("tile", "#c5d8dc"),
    "bedroom": Finish("carpet", "#d8c8b2"),
    "hall": Finish("planks", "#cdbfa9"),
    "study": Finish("carpet", "#c3c8cf"),
}
_CEILING = Finish("plain", "#f4f2ee")
_CEILING_TILES = Finish("tile", "#d9d8d4")
_SHED_ROOF = Finish("corrugated", "#aeb2b5")
_LIGHT_PANEL = Finish("glow", "#ffffff")
# In square metres and metres.
_LARGE_ROOM_AREA = 55.0
_SHED_HEIGHT = 4.6
_HORIZON_DISTANCE = 3000.0


class FlatSurface(NamedTuple):
    """A horizontal polygon at a height. Of two surfaces at the same height, the later is drawn on top.

    `owner` is the room or the region whose floor it is, if any.
    """

    area: shapely.Geometry
    height: float
    finish: Finish
    owner: Room | Region | None = None

    @property
    def name(self) -> str:
        """The name of a floor's object in an exported scene."""
        if self.owner is None:
            return "ground"
        return self.owner.id if isinstance(self.owner, Region) else f"{self.owner.id} (floor)"

    def triangles(self) -> Floats:
        """The surface's triangles (N, 3, xyz), facing up."""
        flat = triangulate(self.area)
        corners = np.dstack([flat, np.full(flat.shape[:2], self.height)])
        faces_down = face_normals(corners)[:, 2] < 0
        corners[faces_down] = corners[faces_down, ::-1]
        return corners

    def coloured_triangles(self) -> ColouredTriangles:
        """The triangles with their colour and material. They face up on the ground, and down above it."""
        corners = self.triangles()
        if self.height > 0:
            corners = corners[:, ::-1]
        colours = np.full((len(corners), 3), parse_colour(self.finish.colour), np.uint8)
        return ColouredTriangles(corners, colours, np.full(len(corners), MATERIAL_IDS[self.finish.material], np.uint8))


def triangulate(area: shapely.Geometry) -> Floats:
    """Triangles (N, 3 corners, xy) that cover an area exactly."""
    faces = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
    return np.asarray(shapely.get_coordinates(faces).reshape(-1, 4, 2)[:, :3])


def floor_colour(room_kind: str) -> str:
    """The colour of the floor of a room that has no finish of its own."""
    return _FLOORS.get(room_kind, _DEFAULT_FLOOR).colour


def indoor_area(world: World) -> shapely.Geometry:
    return shapely.union_all([area_of(room) for room in world.rooms])


def _surroundings(world: World) -> FlatSurface:
    """The land that extends to the horizon. It lies under the ground."""
    area = shapely.box(*world.bounds).buffer(_HORIZON_DISTANCE, join_style="mitre")
    return FlatSurface(area, 0.0, world.ambience.ground or _DEFAULT_SURROUNDINGS)


def floor_surfaces(world: World, endless: bool = False) -> Iterator[FlatSurface]:
    """The ground, the regions and the rooms' floors, from the bottom up. `endless` adds the land around first."""
    if endless:
        yield _surroundings(world)
    yield FlatSurface(shapely.box(*world.bounds), 0.0, world.ambience.ground or _DEFAULT_GROUND)
    for patch, area in ground_layers(world):
        if isinstance(patch, Region):
            yield FlatSurface(area, 0.0, patch.finish, patch)
        else:
            yield FlatSurface(area, 0.0, patch.floor or _FLOORS.get(patch.kind, _DEFAULT_FLOOR), patch)


def visible_floors(world: World, endless: bool = False) -> Iterator[FlatSurface]:
    """The `floor_surfaces`, with their covered parts cut out, since other programs cannot order coplanar faces."""
    surfaces = list(floor_surfaces(world, endless))
    tree = shapely.STRtree([surface.area for surface in surfaces])
    for index, surface in enumerate(surfaces):
        nearby = tree.query(surface.area)
        visible = surface.area.difference(shapely.union_all(tree.geometries[nearby[nearby > index]]))
        if visible.area > 0:
            yield surface._replace(area=visible)


def ceiling_surfaces(world: World) -> Iterator[FlatSurface]:
    for room in world.rooms:
        yield from room_ceiling(room)


def room_ceiling(room: Room) -> list[FlatSurface]:
    """A room's ceiling, then any light panels. Large rooms get panels and a pattern, or half a picture is blank."""
    area = area_of(room)
    if area.area < _LARGE_ROOM_AREA:
        return [FlatSurface(area, room.height, _CEILING)]
    x0, y0, x1, y1 = area.bounds
    spacing = max(2.4, room.height, (x1 - x0) / 60, (y1 - y0) / 60)
    x, y = np.meshgrid(_centred_steps(x0, x1, spacing), _centred_steps(y0, y1, spacing))
    panels = shapely.box(x - spacing / 5, y - 0.16, x + spacing / 5, y + 0.16).ravel()
    panels = panels[shapely.contains(area.buffer(-0.2), panels)]
    return [
        FlatSurface(area, room.height, _SHED_ROOF if room.height > _SHED_HEIGHT else _CEILING_TILES),
        FlatSurface(shapely.multipolygons(panels), room.height, _LIGHT_PANEL),
    ]


def _centred_steps(low: float, high: float, spacing: float) -> Floats:
    return np.arange(low + (high - low) % spacing / 2 + spacing / 2, high, spacing)


def roof_surfaces(world: World) -> list[FlatSurface]:
    """Surfaces that only cast shadows. A ceiling has no thickness, so the sun would leak in along the walls' tops."""
    return [
        FlatSurface(area_of(room).buffer(margin, join_style="mitre"), room.height + margin, _CEILING)
        for room in world.rooms
        for margin in (0.0, 0.2)
    ]


def part_row(part: Part) -> tuple[float, ...]:
    """A part's size (3), centre (3) and rotation matrix (9, row by row) as one row of a table."""
    first, second, third = rotation_matrix(part.turn)
    return (*part.size, *part.centre, *first, *second, *third)


def object_poses(objects: Sequence[SceneObject]) -> Floats:
    """The x, y, z and yaw in degrees of each object: (N, 4)."""
    return np.array([(*item.position, item.yaw) for item in objects], np.float64).reshape(-1, 4)


def apply_poses(transforms: Floats, poses: Floats) -> Floats:
    """Move `Transform`s (N, 4, xyz) from their objects' frames to the world's, given the `object_poses`."""
    x, y, z = transforms.transpose(2, 0, 1)
    cos, sin = np.cos(np.radians(poses[:, 3:])), np.sin(np.radians(poses[:, 3:]))
    posed = np.stack([cos * x - sin * y, sin * x + cos * y, z], axis=2)
    posed[:, 3] += poses[:, :3]
    return np.ascontiguousarray(posed)
