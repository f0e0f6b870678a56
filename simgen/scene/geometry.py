"""Plane geometry that the scene calls, the solver and the checks share. Angles are in degrees."""

import math

import shapely

from simgen.nav.free_space import boundary_rings
from simgen.world.assets import Vec2
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import SceneObject

Outline = tuple[Vec2, ...]
Pose = tuple[float, float, float, float]
"""x, y, the height of the underside, and yaw."""


def cos_sin(degrees: float) -> Vec2:
    radians = math.radians(degrees)
    return math.cos(radians), math.sin(radians)


def pose_of(item: SceneObject) -> Pose:
    return *item.position, float(item.yaw)


def relative_pose(anchor: SceneObject, ahead: float, left: float, yaw: float, z: float = 0.0) -> Pose:
    """A pose in an object's frame, converted to the world's. `z` is already above the ground."""
    cos, sin = cos_sin(anchor.yaw)
    x = anchor.position[0] + cos * ahead - sin * left
    y = anchor.position[1] + sin * ahead + cos * left
    return x, y, z, float(anchor.yaw + yaw)


def offset_of(item: SceneObject, anchor: SceneObject) -> Pose:
    """An object's pose in the frame of another."""
    x, y, z = (own - other for own, other in zip(item.position, anchor.position, strict=True))
    cos, sin = cos_sin(anchor.yaw)
    return cos * x + sin * y, cos * y - sin * x, z, item.yaw - anchor.yaw


def vector_between(start: SceneObject, end: SceneObject) -> Vec2:
    """The vector (x, y) from one object's position to another's, in the world's frame."""
    return end.position[0] - start.position[0], end.position[1] - start.position[1]


def top_of(item: SceneObject) -> float:
    """The height of an object's top above the ground."""
    return item.position[2] + item.asset.size[2]


def rectangle_polygon(item: SceneObject) -> shapely.Polygon:
    """An object's oriented bounding rectangle, as seen from above."""
    return shapely.polygons(bounding_rectangle(item))


def polygons_of(shape: shapely.Geometry) -> list[shapely.Polygon]:
    """The polygons in a shape, without its lines, points and slivers."""
    return [part for part in shapely.get_parts(shape) if isinstance(part, shapely.Polygon) and part.area > 1e-6]


def rings_of(shape: shapely.Geometry) -> list[Outline]:
    """The closed boundaries of a shape, each with the shape on its left."""
    return [
        tuple((x, y) for x, y in ring.tolist()) for ring in boundary_rings(shapely.MultiPolygon(polygons_of(shape)))
    ]


def is_axis_aligned_rectangle(shape: shapely.Geometry) -> bool:
    return math.isclose(shape.area, shape.envelope.area)
