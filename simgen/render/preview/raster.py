"""A scanline rasteriser that fills a visibility buffer: which triangle each sample sees. Shading comes later.

With S samples per pixel, a buffer has S rows for each row of pixels, and each of them is shifted sideways by its own
offset. This is the N-rooks pattern: no two samples share a row or a column, so an edge near either axis gets S shades.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.render.preview.projection import PreviewCamera, rotate_to_camera, to_screen
from simgen.render.preview.scene import PreviewScene
from simgen.render.vectors import get_vec3, lerp, subtract, transform_point
from simgen.world.assets import Vec3

Ids = NDArray[np.int32]

NOTHING = -1
"""The id of a sample that sees no triangle."""

_SAMPLE_COLUMNS = {1: (0,), 4: (1, 3, 0, 2), 8: (7, 2, 4, 0, 5, 1, 3, 6)}
_NEAR_PLANE = 0.05
# Relative, and a few ULPs of a float32. A later triangle may lie this far behind an earlier one and still be drawn.
_DEPTH_BIAS = 4e-7


class VisibilityBuffer(NamedTuple):
    """The `nearness` and the triangle `ids` of each sample, and the x `offsets` of the samples within a pixel."""

    nearness: Floats32
    ids: Ids
    offsets: Floats


def rasterise(
    scene: PreviewScene,
    instances: Ints,
    camera: PreviewCamera,
    samples: int = 1,
    in_front_of: VisibilityBuffer | None = None,
) -> VisibilityBuffer:
    """Rasterise some instances. With `in_front_of`, only samples that are nearer than that buffer's get an id."""
    shape = (camera.height * samples, camera.width)
    nearness = np.full(shape, -np.inf, np.float32) if in_front_of is None else in_front_of.nearness.copy()
    ids = np.full(shape, NOTHING, np.int32)
    offsets = (np.array(_SAMPLE_COLUMNS[samples]) + 0.5) / samples
    _draw_instances(scene, instances, camera, nearness, ids, offsets)
    return VisibilityBuffer(nearness, ids, offsets)


def rasterise_depth(scene: PreviewScene, instances: Ints, camera: PreviewCamera) -> Floats32:
    """Find the nearness alone, at the centre of each pixel."""
    nearness = np.full((camera.height, camera.width), -np.inf, np.float32)
    _draw_instances(scene, instances, camera, nearness, np.empty((0, 0), np.int32), np.array([0.5]))
    return nearness


@kernel
def _draw_instances(
    scene: PreviewScene, instances: Ints, camera: PreviewCamera, nearness: Floats32, ids: Ids, offsets: Floats
) -> None:
    corners, transforms = scene.corners, scene.transforms
    for instance in instances:
        origin = rotate_to_camera(camera, subtract(get_vec3(transforms, instance, 3), camera.eye))
        if _outside_frustum(camera, origin, scene.radii[instance]):
            continue
        to_camera = (
            rotate_to_camera(camera, get_vec3(transforms, instance, 0)),
            rotate_to_camera(camera, get_vec3(transforms, instance, 1)),
            rotate_to_camera(camera, get_vec3(transforms, instance, 2)),
            origin,
        )
        start = scene.mesh_starts[instance]
        first_id = scene.first_ids[instance]
        two_sided = scene.two_sided[instance]
        for n in range(scene.triangle_counts[instance]):
            a = transform_point(to_camera, get_vec3(corners, start + n, 0))
            b = transform_point(to_camera, get_vec3(corners, start + n, 1))
            c = transform_point(to_camera, get_vec3(corners, start + n, 2))
            d = c
            fan_size = 1
            if camera.perspective and min(a[2], b[2], c[2]) < _NEAR_PLANE:
                fan_size, a, b, c, d = _clip_to_near_plane(a, b, c)
            for _ in range(fan_size):
                p = to_screen(camera, a)
                q = to_screen(camera, b)
                r = to_screen(camera, c)
                area = (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])
                if area < -1e-9 or (two_sided and area > 1e-9):
                    _fill_triangle(p, q, r, area, first_id + n, nearness, ids, offsets)
                b, c = c, d


@kernel
def _outside_frustum(camera: PreviewCamera, centre: Vec3, radius: float) -> bool:
    """Whether a sphere, given in the camera's frame, is certainly outside the picture."""
    depth = centre[2] + radius if camera.perspective else 1.0
    half_width = max(abs(camera.centre[0]), abs(camera.width - camera.centre[0])) * depth / camera.focal
    half_height = max(abs(camera.centre[1]), abs(camera.height - camera.centre[1])) * depth / camera.focal
    return depth < 0 or abs(centre[0]) - radius > half_width or abs(centre[1]) - radius > half_height


@kernel
def _clip_to_near_plane(a: Vec3, b: Vec3, c: Vec3) -> tuple[int, Vec3, Vec3, Vec3, Vec3]:
    """Clip a triangle that has a corner behind the near plane. Returns a fan: its triangle count and four corners."""
    if max(a[2], b[2], c[2]) < _NEAR_PLANE:
        return 0, a, b, c, c
    corners = (a, b, c)
    # Rotate the corners until the first is ahead and the last is behind.
    while corners[0][2] < _NEAR_PLANE or corners[2][2] >= _NEAR_PLANE:
        corners = (corners[1], corners[2], corners[0])
    a, b, c = corners
    if b[2] < _NEAR_PLANE:
        return 1, a, _near_plane_crossing(a, b), _near_plane_crossing(a, c), c
    return 2, a, b, _near_plane_crossing(b, c), _near_plane_crossing(a, c)


@kernel
def _near_plane_crossing(ahead: Vec3, behind: Vec3) -> Vec3:
    return lerp(ahead, behind, (ahead[2] - _NEAR_PLANE) / (ahead[2] - behind[2]))


@kernel
def _fill_triangle(
    a: Vec3, b: Vec3, c: Vec3, area: float, triangle_id: int, nearness: Floats32, ids: Ids, offsets: Floats
) -> None:
    """Depth-test and write a triangle in screen space. With empty `ids`, only the nearness is written."""
    rows, columns = nearness.shape
    samples = len(offsets)
    ab, ac = subtract(b, a), subtract(c, a)
    slope_x = (ab[2] * ac[1] - ac[2] * ab[1]) / area
    slope_y = (ac[2] * ab[0] - ab[2] * ac[0]) / area
    # Sort by y. Both triangles along an edge then step down it from its upper end, so they leave no crack.
    a, b = (a, b) if a[1] <= b[1] else (b, a)
    b, c = (b, c) if b[1] <= c[1] else (c, b)
    a, b = (a, b) if a[1] <= b[1] else (b, a)
    long_slope = (c[0] - a[0]) / (c[1] - a[1])
    upper_slope = (b[0] - a[0]) / (b[1] - a[1])
    lower_slope = (c[0] - b[0]) / (c[1] - b[1])
    for row in range(max(0, math.ceil(a[1] * samples - 0.5)), min(rows, math.ceil(c[1] * samples - 0.5))):
        y = (row + 0.5) / samples
        offset = offsets[row & (samples - 1)]
        long_x = a[0] + (y - a[1]) * long_slope
        short_x = a[0] + (y - a[1]) * upper_slope if y < b[1] else b[0] + (y - b[1]) * lower_slope
        left = max(0, math.ceil(min(long_x, short_x) - offset))
        right = min(columns, math.ceil(max(long_x, short_x) - offset))
        start = a[2] + slope_x * (offset - a[0]) + slope_y * (y - a[1])
        # Unsigned indices need no check for negative values, which lets these loops use vector instructions.
        if len(ids):
            for column in range(left, right):
                at = np.uint64(column)
                near = start + slope_x * column
                if near + abs(near) * _DEPTH_BIAS > nearness[row, at]:
                    nearness[row, at] = near
                    ids[row, at] = triangle_id
        else:
            for column in range(left, right):
                at = np.uint64(column)
                nearness[row, at] = max(nearness[row, at], np.float32(start + slope_x * column))
