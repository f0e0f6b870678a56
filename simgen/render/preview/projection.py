"""Cameras. A pixel's x runs right and its y down, and the middle of the first is at (0.5, 0.5).

Depth buffers hold *nearness*, which is linear across a triangle's picture: 1 / depth in perspective, else -depth.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simgen.core.kernel import Floats, kernel
from simgen.render.vectors import dot, minus, moved
from simgen.world.assets import Vec3


class PreviewCamera(NamedTuple):
    """`focal` is in pixels, or in pixels a metre without `perspective`. `forward` passes through `centre`."""

    eye: Vec3
    right: Vec3
    down: Vec3
    forward: Vec3
    focal: float
    centre: tuple[float, float]
    width: int
    height: int
    perspective: bool


def triple(values: ArrayLike) -> Vec3:
    x, y, z = np.asarray(values, dtype=np.float64).tolist()
    return x, y, z


def _axes(yaw: float, pitch: float) -> Floats:
    """Right, down and forward, for a camera that faces `yaw` and is tipped down by `pitch`, both in degrees."""
    a, b = math.radians(yaw), math.radians(pitch)
    right = (math.sin(a), -math.cos(a), 0.0)
    forward = (math.cos(a) * math.cos(b), math.sin(a) * math.cos(b), -math.sin(b))
    return np.array([right, np.cross(forward, right), forward])


def level_camera(eye: Vec3, yaw: float, width: int, height: int, fov: float, horizon: float = 0.5) -> PreviewCamera:
    """A level camera, `fov` degrees wide. Moving the `horizon` up or down the picture leaves uprights upright."""
    right, down, forward = map(triple, _axes(yaw, 0))
    focal = width / 2 / math.tan(math.radians(fov) / 2)
    return PreviewCamera(triple(eye), right, down, forward, focal, (width / 2, height * horizon), width, height, True)


def framing(
    points: Floats, yaw: float, pitch: float, width: int, height: int, *, back: float = 0.0, fill: float = 1.0
) -> PreviewCamera:
    """A camera in whose picture the points (N, 3) just fit, taking the share `fill` of its width or height.

    It stands `back` times their span away from their middle. With 0 it has no perspective.
    """
    axes = _axes(yaw, pitch)
    low, high = points.min(axis=0), points.max(axis=0)
    eye = (low + high) / 2 - axes[2] * np.linalg.norm(high - low) * (back or 1.0)
    seen = (points - eye) @ axes.T
    flat = seen[:, :2] / seen[:, 2:] if back else seen[:, :2]
    least, most = flat.min(axis=0), flat.max(axis=0)
    focal = fill * float(((width, height) / np.maximum(most - least, 1e-9)).min())
    x, y = (np.array([width, height]) - focal * (least + most)).tolist()
    right, down, forward = map(triple, axes)
    return PreviewCamera(triple(eye), right, down, forward, focal, (x / 2, y / 2), width, height, bool(back))


@kernel
def turned(camera: PreviewCamera, direction: Vec3) -> Vec3:
    """A direction of the world, as right, down and forward."""
    return dot(direction, camera.right), dot(direction, camera.down), dot(direction, camera.forward)


@kernel
def flattened(camera: PreviewCamera, seen: Vec3) -> Vec3:
    """The x, y and nearness of a point that is so far right, down and forward of the eye."""
    if camera.perspective:
        near = 1.0 / seen[2]
        return camera.centre[0] + camera.focal * seen[0] * near, camera.centre[1] + camera.focal * seen[1] * near, near
    return camera.centre[0] + camera.focal * seen[0], camera.centre[1] + camera.focal * seen[1], -seen[2]


@kernel
def project(camera: PreviewCamera, point: Vec3) -> Vec3:
    """The x, y and nearness of a point of the world."""
    return flattened(camera, turned(camera, minus(point, camera.eye)))


@kernel
def unproject(camera: PreviewCamera, x: float, y: float, nearness: float) -> Vec3:
    """The point of the world that `project` takes to these."""
    depth = 1.0 / nearness if camera.perspective else -nearness
    pixel = (depth if camera.perspective else 1.0) / camera.focal
    ahead = moved(camera.eye, camera.forward, depth)
    return moved(
        moved(ahead, camera.right, (x - camera.centre[0]) * pixel), camera.down, (y - camera.centre[1]) * pixel
    )


@kernel
def pixel_size(camera: PreviewCamera, point: Vec3) -> float:
    """How many metres a pixel spans at a point."""
    return (dot(minus(point, camera.eye), camera.forward) if camera.perspective else 1.0) / camera.focal
