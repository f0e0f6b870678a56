"""The ways of looking at a world: the overview, the top view, eye level and close up.

Views from above show a cutaway, in which the walls are lowered so that the rooms can be seen into.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import shapely

from simgen.core.kernel import Floats
from simgen.render.geometry import indoor_area
from simgen.render.preview.projection import PreviewCamera, fit_camera, level_camera
from simgen.world.assets import UPRIGHT, Asset, Part, Vec2, Vec3
from simgen.world.ground import area_of
from simgen.world.outlines import bounding_rectangle, bounding_rectangles
from simgen.world.world import SceneObject, World

EYE_HEIGHT = 1.5

# The overview's angles, in degrees. A world is deep if it is `_DEEP_RATIO` times as long in y as in x.
_YAW, _YAW_IF_DEEP = 112.0, 158.0
_DEEP_RATIO = 1.4
_PITCH_OVER_WALLS, _PITCH_IN_THE_OPEN = 50.0, 42.0
_FIELD_OF_VIEW = 76.0
# As fractions of the picture's height, from the top.
_HORIZON_INDOORS, _HORIZON_OUTDOORS = 0.41, 0.57
_PLINTH_COLOUR = "#8a8378"

_CUT_HEIGHT = 1.0
# An imported map has thousands of slivers of wall, whose shadows would hide the floor.
_IMPORTED_CUT_HEIGHT = 0.5
_CAP_THICKNESS = 0.012
_CAP_COLOUR = "#57534e"
_TOUCHING = 0.08


@dataclass(frozen=True)
class PreviewView:
    """A camera and the `objects` to draw. A view from `inside` the world also has ceilings, the sky and a horizon."""

    world: World
    objects: tuple[SceneObject, ...]
    camera: PreviewCamera
    inside: bool = False


def overview(world: World, width: int, height: int) -> PreviewView:
    """The view from between south and east, nearly facing the longer side, with the world on a plinth."""
    pitch = _PITCH_OVER_WALLS if any(item.is_wall for item in world.objects) else _PITCH_IN_THE_OPEN
    x0, y0, x1, y1 = world.bounds
    yaw = _YAW_IF_DEEP if y1 - y0 > _DEEP_RATIO * (x1 - x0) else _YAW
    hidden_length = 1 / math.tan(math.radians(pitch))
    hidden_per_metre = (hidden_length * math.cos(math.radians(yaw)), hidden_length * math.sin(math.radians(yaw)))
    objects = (*cut_away(world, hidden_per_metre), _plinth(world))
    camera = fit_camera(_box_corners(objects), yaw, pitch, width, height, distance=1.9, fill=0.96)
    return PreviewView(world, objects, camera)


def top_view(world: World, width: int, height: int) -> PreviewView:
    """The orthographic view from straight above, with north at the top."""
    objects = (*cut_away(world), _plinth(world))
    return PreviewView(world, objects, fit_camera(_box_corners(objects), 90.0, 90.0, width, height, fill=0.96))


def eye_level(world: World, pose: Vec3, width: int, height: int) -> PreviewView:
    """The view from a pose (x, y, yaw in degrees)."""
    indoors = room_at(world, pose[0], pose[1]) is not None
    return PreviewView(world, world.objects, eye_level_camera(pose, width, height, indoors), inside=True)


def eye_level_camera(pose: Vec3, width: int, height: int, indoors: bool) -> PreviewCamera:
    """A camera at a pose. Indoors it shows more of the floor, and outdoors more of the sky."""
    x, y, yaw = pose
    horizon = _HORIZON_INDOORS if indoors else _HORIZON_OUTDOORS
    return level_camera((x, y, EYE_HEIGHT), yaw, width, height, _FIELD_OF_VIEW, horizon)


def close_up(world: World, width: int, height: int) -> PreviewView:
    """A view that the world's objects just fill. It shows the front of an object that faces +x."""
    camera = fit_camera(_box_corners(world.objects), 150.0, 24.0, width, height, distance=3.0, fill=0.85)
    return PreviewView(world, world.objects, camera)


def room_at(world: World, x: float, y: float) -> int | None:
    """The index of the room that holds a point, if any."""
    return next((n for n, room in enumerate(world.rooms) if shapely.intersects_xy(area_of(room), x, y)), None)


def _plinth(world: World) -> SceneObject:
    x0, y0, x1, y1 = world.bounds
    depth = 0.012 * math.hypot(x1 - x0, y1 - y0)
    slab = Part("box", (x1 - x0, y1 - y0, depth), (0.0, 0.0, depth / 2), _PLINTH_COLOUR)
    return SceneObject("", "base", Asset((slab,), 1.0), ((x0 + x1) / 2, (y0 + y1) / 2, -1.01 * depth), fixed=True)


def _box_corners(objects: tuple[SceneObject, ...]) -> Floats:
    """The corners (N, xyz) of every object's bounding box."""
    flat = bounding_rectangles(objects).reshape(-1, 2)
    heights = np.repeat([(item.position[2], item.position[2] + item.asset.size[2]) for item in objects], 4, axis=0)
    return np.concatenate([np.column_stack([flat, z]) for z in heights.T])


def cut_away(world: World, hidden_per_metre: Vec2 | None = None) -> tuple[SceneObject, ...]:
    """Return the objects with occluding walls lowered, and without the objects on those walls or on ceilings.

    A wall hides the ground behind it, as far as `hidden_per_metre` (x, y) for each metre of its height. A wall that
    hides no room stays whole, with its windows and pictures. None means a top view, in which every room's wall is cut.
    """
    rooms = indoor_area(world)
    interior = rooms.buffer(-0.2)
    walls = [item for item in world.objects[len(world.imported) :] if item.is_wall]
    # A world whose objects are at least a third walls counts as a maze. Elsewhere, free-standing walls are not cut.
    is_maze = 3 * len(walls) >= len(world.objects)
    shown = {item.id: _cut_wall(item, _IMPORTED_CUT_HEIGHT, cap_all=True) for item in world.imported if item.is_wall}
    whole_footprints = []
    cut_footprints = []
    for wall in walls:
        corners = bounding_rectangle(wall)
        footprint = shapely.Polygon(corners)
        bounds_room = bool(shapely.dwithin(rooms, footprint, _TOUCHING))
        is_cut = bounds_room or is_maze
        if bounds_room and hidden_per_metre is not None:
            height = wall.position[2] + wall.asset.size[2]
            hidden = shapely.multipoints(np.concatenate([corners, corners + np.multiply(hidden_per_metre, height)]))
            is_cut = shapely.intersection(hidden.convex_hull, interior).area > 0.3 * height
        if is_cut:
            cut_footprints.append(footprint)
            shown[wall.id] = _cut_wall(wall, _CUT_HEIGHT, cap_all=bounds_room)
        else:
            whole_footprints.append(footprint)
            if bounds_room or hidden_per_metre is None:
                shown[wall.id] = _cut_wall(wall, math.inf, cap_all=bounds_room)
    removed = _unsupported_objects(world, shapely.union_all([rooms, *cut_footprints]), whole_footprints)
    return tuple(shown.get(item.id, item) for item in world.objects if item.id not in removed)


@lru_cache(maxsize=1 << 14)
def _cut_wall(wall: SceneObject, height: float, cap_all: bool) -> SceneObject:
    """Cut a wall off at a height. Dark caps show the floor plan: on plain parts, or with `cap_all` on all but glass."""
    cut_z = min(height - wall.position[2], wall.asset.size[2])
    parts = []
    caps = []
    for part in wall.asset.parts:
        can_be_cut = part.shape == "box" and part.turn == UPRIGHT
        if part.top < cut_z - 1e-3 or (part.bottom < cut_z and not can_be_cut):
            parts.append(part)
        elif part.bottom < cut_z - 1e-3:
            x, y, _ = part.centre
            length, thickness, _ = part.size
            size = (length, thickness, cut_z - part.bottom)
            parts.append(replace(part, size=size, centre=(x, y, (cut_z + part.bottom) / 2)))
            if part.material != "glass" and (cap_all or part.material == "plain"):
                cap_centre = (x, y, cut_z - _CAP_THICKNESS / 2)
                caps.append(Part("box", (length, thickness, _CAP_THICKNESS), cap_centre, _CAP_COLOUR))
    return replace(wall, asset=Asset((*parts, *caps), wall.asset.mass)) if parts else wall


def _unsupported_objects(world: World, opened: shapely.Geometry, whole_walls: Sequence[shapely.Geometry]) -> set[str]:
    """The ids of the objects that the cutaway would leave in mid-air, except any low enough for the agent to hit."""
    objects = sorted((item for item in world.objects if not item.is_wall), key=lambda item: item.position[2])
    raised = [n for n, item in enumerate(objects) if item.position[2] >= world.body.height]
    if opened.is_empty or not raised:
        return set()
    footprints = shapely.polygons(bounding_rectangles(objects))
    object_tree = shapely.STRtree(footprints)
    wall_tree = shapely.STRtree(whole_walls)
    removed = set()
    for n in raised:
        item = objects[n]
        supports = [
            other
            for other in (objects[k] for k in object_tree.query(footprints[n], "intersects") if k < n)
            if other.position[2] < item.position[2] <= other.position[2] + other.asset.size[2] + 0.02
        ]
        if supports:
            is_unsupported = all(other.id in removed for other in supports)
        else:
            on_whole_wall = len(wall_tree.query(footprints[n], "dwithin", _TOUCHING)) > 0
            is_unsupported = item.fixed and not on_whole_wall and shapely.dwithin(opened, footprints[n], _TOUCHING)
        if is_unsupported:
            removed.add(item.id)
    return removed
