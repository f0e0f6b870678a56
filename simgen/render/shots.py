"""The ways of looking at a world: the overview, the top view, eye level, and close up."""

import math

import numpy as np

from simgen.kernel import Floats
from simgen.render.camera import framing, level_camera
from simgen.render.cutaway import cut_away
from simgen.render.picture import PreviewView
from simgen.world.assets import Asset, Part, Vec3
from simgen.world.shapes import bounding_rectangles
from simgen.world.world import SceneObject, World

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
