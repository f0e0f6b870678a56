"""Cutting a world open, so that its rooms can be seen into from above.

The ways of looking at a world: the overview, the top view, eye level, and close up.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import shapely

from simgen.core.kernel import Floats
from simgen.render.geometry import indoors
from simgen.render.preview.pipeline import PreviewView
from simgen.render.preview.projection import framing, level_camera
from simgen.world.assets import UPRIGHT, Asset, Part, Vec2, Vec3
from simgen.world.outlines import bounding_rectangle, bounding_rectangles
from simgen.world.world import SceneObject, World

CUT = 1.0
# An imported map has thousands of slivers of wall, whose shadows would hide the floor.
_MAP_CUT = 0.5

_CAP, _CAP_COLOUR = 0.012, "#57534e"
_TOUCHING = 0.08


def cut_away(world: World, hidden_per_metre: Vec2 | None) -> tuple[SceneObject, ...]:
    """The objects, with the walls that are in the way cut off at `CUT`, and without what hung on those or overhead.

    A wall hides the ground behind it, as far as `hidden_per_metre` (x, y) for each metre of its height. One that hides
    no room stays whole, with its windows and pictures. With None, every wall of a room is cut.
    """
    rooms, walls = indoors(world), [item for item in world.objects[len(world.imported) :] if item.is_wall]
    inner = rooms.buffer(-0.2)
    # Where little but walls stands in the open, it is a maze. Elsewhere a wall in the open is scenery.
    maze = 3 * len(walls) >= len(world.objects)
    shown = {item.id: _lowered(item, _MAP_CUT, True) for item in world.imported if item.is_wall}
    whole, lowered = list[shapely.Geometry](), list[shapely.Geometry]()
    for wall in walls:
        corners = bounding_rectangle(wall)
        footprint, height = shapely.Polygon(corners), wall.position[2] + wall.asset.size[2]
        of_room = bool(shapely.dwithin(rooms, footprint, _TOUCHING))
        cut = of_room or maze
        if of_room and hidden_per_metre is not None:
            behind = shapely.multipoints(np.concatenate([corners, corners + np.multiply(hidden_per_metre, height)]))
            cut = shapely.intersection(behind.convex_hull, inner).area > 0.3 * height
        (lowered if cut else whole).append(footprint)
        shown[wall.id] = (
            _lowered(wall, CUT if cut else math.inf, of_room) if cut or of_room or hidden_per_metre is None else wall
        )
    gone = _hanging(world, shapely.union_all([rooms, *lowered]), whole)
    return tuple(shown.get(item.id, item) for item in world.objects if item.id not in gone)


@lru_cache(maxsize=1 << 14)
def _lowered(wall: SceneObject, height: float, capped: bool) -> SceneObject:
    """What a wall has below a height. A dark cap along its top shows the floor plan."""
    level = min(height - wall.position[2], wall.asset.size[2])
    parts, caps = [], []
    for part in wall.asset.parts:
        if part.top < level - 1e-3 or (part.bottom < level and (part.shape != "box" or part.turn != UPRIGHT)):
            parts.append(part)
        elif part.bottom < level - 1e-3:
            (x, y, _), (length, thickness, _) = part.centre, part.size
            size, centre = (length, thickness, level - part.bottom), (x, y, (level + part.bottom) / 2)
            parts.append(replace(part, size=size, centre=centre))
            if part.material != "glass" and (capped or part.material == "plain"):
                caps.append(Part("box", (length, thickness, _CAP), (x, y, level - _CAP / 2), _CAP_COLOUR))
    return replace(wall, asset=Asset((*parts, *caps), wall.asset.mass)) if parts else wall


def _hanging(world: World, opened: shapely.Geometry, whole: Sequence[shapely.Geometry]) -> set[str]:
    """What would be left in mid-air. Whatever is low enough for the agent to hit stays in the picture."""
    things = sorted((item for item in world.objects if not item.is_wall), key=lambda item: item.position[2])
    aloft = [n for n, item in enumerate(things) if item.position[2] >= world.body.height]
    if opened.is_empty or not aloft:
        return set()
    footprints = shapely.polygons(bounding_rectangles(things))
    tree, walls, gone = shapely.STRtree(footprints), shapely.STRtree(whole), set()
    for n in aloft:
        item = things[n]
        under = [
            other
            for other in (things[k] for k in tree.query(footprints[n], "intersects") if k < n)
            if other.position[2] < item.position[2] <= other.position[2] + other.asset.size[2] + 0.02
        ]
        if under:
            hidden = all(other.id in gone for other in under)
        else:
            held = len(walls.query(footprints[n], "dwithin", _TOUCHING)) > 0
            hidden = item.fixed and not held and shapely.dwithin(opened, footprints[n], _TOUCHING)
        if hidden:
            gone.add(item.id)
    return gone


EYE_HEIGHT = 1.5

_YAW, _YAW_IF_DEEP, _DEEP = 112.0, 158.0, 1.4
_PITCH_OVER_WALLS, _PITCH_IN_THE_OPEN = 50.0, 42.0
_BACK = 1.9
_FIELD_OF_VIEW = 76.0
_HORIZON_INDOORS, _HORIZON_OUTDOORS = 0.41, 0.57
_BASE_COLOUR = "#8a8378"


def overview(world: World, width: int, height: int) -> PreviewView:
    """From between south and east, nearly facing the longer side, with the world on a base like a model."""
    pitch = _PITCH_OVER_WALLS if any(item.is_wall for item in world.objects) else _PITCH_IN_THE_OPEN
    x0, y0, x1, y1 = world.bounds
    yaw = _YAW_IF_DEEP if y1 - y0 > _DEEP * (x1 - x0) else _YAW
    away = 1 / math.tan(math.radians(pitch))
    hidden = (away * math.cos(math.radians(yaw)), away * math.sin(math.radians(yaw)))
    objects = (*cut_away(world, hidden), _base(world))
    return PreviewView(world, objects, framing(_extremes(objects), yaw, pitch, width, height, back=_BACK, fill=0.96))


def top_view(world: World, width: int, height: int) -> PreviewView:
    """Straight down and to scale, with north at the top."""
    objects = (*cut_away(world, None), _base(world))
    return PreviewView(world, objects, framing(_extremes(objects), 90.0, 90.0, width, height, fill=0.96))


def eye_level(world: World, pose: Vec3, width: int, height: int, indoors: bool) -> PreviewView:
    """From (x, y, yaw). Indoors the picture takes in more of the floor, and outdoors more of the sky."""
    horizon = _HORIZON_INDOORS if indoors else _HORIZON_OUTDOORS
    camera = level_camera((pose[0], pose[1], EYE_HEIGHT), pose[2], width, height, _FIELD_OF_VIEW, horizon)
    return PreviewView(world, world.objects, camera, inside=True)


def portrait(world: World, width: int, height: int) -> PreviewView:
    """Its objects fill the picture, seen from in front of one that faces +x."""
    return PreviewView(
        world, world.objects, framing(_extremes(world.objects), 150.0, 24.0, width, height, back=3.0, fill=0.85)
    )


def _base(world: World) -> SceneObject:
    x0, y0, x1, y1 = world.bounds
    depth = 0.012 * math.hypot(x1 - x0, y1 - y0)
    slab = Part("box", (x1 - x0, y1 - y0, depth), (0.0, 0.0, depth / 2), _BASE_COLOUR)
    return SceneObject("", "base", Asset((slab,), 1.0), ((x0 + x1) / 2, (y0 + y1) / 2, -1.01 * depth), fixed=True)


def _extremes(objects: tuple[SceneObject, ...]) -> Floats:
    """The corners of every object's box."""
    flat = bounding_rectangles(objects).reshape(-1, 2)
    levels = np.repeat([(item.position[2], item.position[2] + item.asset.size[2]) for item in objects], 4, axis=0)
    return np.concatenate([np.column_stack([flat, level]) for level in levels.T])
