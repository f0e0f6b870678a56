"""The previews' camera. A pixel's x runs right and its y down, and the centre of the first is at (0.5, 0.5).

Depth buffers hold *nearness*, which is linear in screen space: inverse depth in perspective, else negative depth.
"""

import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, kernel
from simgen.render.vectors import add_scaled, as_vec3, dot, subtract
from simgen.world.assets import Vec3


class PreviewCamera(NamedTuple):
    """A pinhole or orthographic camera. Its position and axes are in the world's frame.

    `focal` is in pixels, or in pixels per metre without `perspective`. `centre` is the principal point.
    """

    eye: Vec3
    right: Vec3
    down: Vec3
    forward: Vec3
    focal: float
    centre: tuple[float, float]
    width: int
    height: int
    perspective: bool


def level_camera(eye: Vec3, yaw: float, width: int, height: int, fov: float, horizon: float = 0.5) -> PreviewCamera:
    """A level camera, `fov` degrees wide. The `horizon` is moved by a lens shift, so verticals stay vertical."""
    right, down, forward = map(as_vec3, _camera_axes(yaw, 0))
    focal = width / 2 / math.tan(math.radians(fov) / 2)
    centre = (width / 2, height * horizon)
    return PreviewCamera(as_vec3(eye), right, down, forward, focal, centre, width, height, perspective=True)


def fit_camera(
    points: Floats, yaw: float, pitch: float, width: int, height: int, *, distance: float = 0.0, fill: float = 1.0
) -> PreviewCamera:
    """A camera in whose picture the points (N, 3) just fit, taking the fraction `fill` of its width or height.

    The eye is `distance` diagonals from the centre of their bounding box. A `distance` of 0 makes it orthographic.
    """
    perspective = distance > 0
    axes = _camera_axes(yaw, pitch)
    low, high = points.min(axis=0), points.max(axis=0)
    eye = (low + high) / 2 - axes[2] * np.linalg.norm(high - low) * (distance if perspective else 1.0)
    in_camera = (points - eye) @ axes.T
    on_screen = in_camera[:, :2] / in_camera[:, 2:] if perspective else in_camera[:, :2]
    screen_min, screen_max = on_screen.min(axis=0), on_screen.max(axis=0)
    focal = fill * float(((width, height) / np.maximum(screen_max - screen_min, 1e-9)).min())
    x, y = ((np.array([width, height]) - focal * (screen_min + screen_max)) / 2).tolist()
    right, down, forward = map(as_vec3, axes)
    return PreviewCamera(as_vec3(eye), right, down, forward, focal, (x, y), width, height, perspective)


def _camera_axes(yaw: float, pitch: float) -> Floats:
    """Right, down and forward, for a camera that faces `yaw` and is tipped down by `pitch`, both in degrees."""
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    right = (math.sin(yaw), -math.cos(yaw), 0.0)
    forward = (math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), -math.sin(pitch))
    return np.array([right, np.cross(forward, right), forward])


@kernel
def rotate_to_camera(camera: PreviewCamera, direction: Vec3) -> Vec3:
    """A direction of the world in the camera's frame: right, down and forward."""
    return dot(direction, camera.right), dot(direction, camera.down), dot(direction, camera.forward)


@kernel
def to_screen(camera: PreviewCamera, point: Vec3) -> Vec3:
    """The x, y and nearness of a point in the camera's frame."""
    x, y = camera.centre
    if camera.perspective:
        nearness = 1.0 / point[2]
        return x + camera.focal * point[0] * nearness, y + camera.focal * point[1] * nearness, nearness
    return x + camera.focal * point[0], y + camera.focal * point[1], -point[2]


@kernel
def project(camera: PreviewCamera, point: Vec3) -> Vec3:
    """The x, y and nearness of a point of the world."""
    return to_screen(camera, rotate_to_camera(camera, subtract(point, camera.eye)))


@kernel
def unproject(camera: PreviewCamera, x: float, y: float, nearness: float) -> Vec3:
    """The inverse of `project`."""
    depth = 1.0 / nearness if camera.perspective else -nearness
    pixel = (depth if camera.perspective else 1.0) / camera.focal
    point = add_scaled(camera.eye, camera.forward, depth)
    point = add_scaled(point, camera.right, (x - camera.centre[0]) * pixel)
    return add_scaled(point, camera.down, (y - camera.centre[1]) * pixel)


@kernel
def view_ray(camera: PreviewCamera, point: Vec3) -> Vec3:
    """The direction in which the camera sees a point. In perspective, its length is the distance."""
    return subtract(point, camera.eye) if camera.perspective else camera.forward


@kernel
def pixel_size(camera: PreviewCamera, point: Vec3) -> float:
    """How many metres a pixel spans at a point."""
    return (dot(subtract(point, camera.eye), camera.forward) if camera.perspective else 1.0) / camera.focal
