"""Shadow maps for the sun, and screen-space ambient occlusion.

The occlusion has two terms. Nearby surfaces in the picture darken creases, and whatever a height map shows overhead
darkens the floor under tables and trees. The pixels of a tile sample different directions, and a blur pools them.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.render.preview.fragments import Fragments, face_forward, normal_to_world
from simgen.render.preview.projection import PreviewCamera, fit_camera, pixel_size, project, unproject
from simgen.render.preview.raster import NOTHING, VisibilityBuffer, rasterise_depth
from simgen.render.preview.scene import PreviewScene
from simgen.render.vectors import add_scaled, cross, dot, get_row, get_vec3, saturate, scale, subtract
from simgen.world.assets import Vec3

_TILE = 4
_BAYER_ORDER = (0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5)
_CREASE_STRENGTH, _OVERHEAD_STRENGTH = 1.7, 0.8
_FAR_AWAY = 1e6
# Channel offsets in the G-buffer. A pixel's size is in metres, and 0 if it shows nothing.
_POINT = 0
_NORMAL = 3
_PIXEL_SIZE = 6


class DepthMap(NamedTuple):
    """The depth buffer of an orthographic camera."""

    camera: PreviewCamera
    nearness: Floats32


def render_depth_map(direction: Vec3, scene: PreviewScene, instances: Ints, box: Floats, size: int) -> DepthMap:
    """Render some instances orthographically from `direction`, into a square map that covers `box` (two corners)."""
    yaw = math.degrees(math.atan2(-direction[1], -direction[0]))
    pitch = math.degrees(math.asin(direction[2]))
    corners = np.array(list(itertools.product(*box.T)))
    camera = fit_camera(corners, yaw, pitch, size, size, fill=0.98)
    return DepthMap(camera, rasterise_depth(scene, instances, camera))


@kernel
def apply_shadow_map(shadow_map: DepthMap, count: int, out: Fragments) -> None:
    """Set the `sunlight` of the fragments that a map covers, by percentage-closer filtering over 3 x 3 texels."""
    camera, nearness = shadow_map
    texel = 1 / camera.focal
    for n in range(count):
        face = get_row(out.face_normals, n)
        # A curved surface is shaded as if it lay beyond its facets, so it needs a larger normal offset.
        offset = texel * (0.4 if face == get_row(out.normals, n) else 2.0)
        x, y, near = project(camera, add_scaled(get_row(out.points, n), face, offset))
        if not (1 <= x < camera.width - 1 and 1 <= y < camera.height - 1):
            continue
        # Each texel is compared with the surface's own plane there, so a slanting surface does not shade itself.
        slope = texel / min(dot(face, camera.forward), -0.03)
        per_column, per_row = slope * dot(face, camera.right), slope * dot(face, camera.down)
        column, row = int(x), int(y)
        near += per_column * (column + 0.5 - x) + per_row * (row + 0.5 - y)
        weights = _spline_weights(x - column)
        upper = dot(weights, _compare_texels(nearness, row - 1, column, near - per_row, per_column))
        middle = dot(weights, _compare_texels(nearness, row, column, near, per_column))
        lower = dot(weights, _compare_texels(nearness, row + 1, column, near + per_row, per_column))
        out.sunlight[n] = dot(_spline_weights(y - row), (upper, middle, lower))


@kernel
def _compare_texels(nearness: Floats32, row: int, column: int, near: float, slope: float) -> Vec3:
    """For three texels side by side: 1 if the surface is lit there, else 0."""
    i = np.uint64(row)
    return (
        1.0 if near - slope >= nearness[i, np.uint64(column - 1)] else 0.0,
        1.0 if near >= nearness[i, np.uint64(column)] else 0.0,
        1.0 if near + slope >= nearness[i, np.uint64(column + 1)] else 0.0,
    )


@kernel
def _spline_weights(fraction: float) -> Vec3:
    """A quadratic B-spline over three texels, which hides their corners."""
    return (1 - fraction) ** 2 / 2, 0.5 + fraction - fraction * fraction, fraction * fraction / 2


def ambient_visibility(
    scene: PreviewScene, buffer: VisibilityBuffer, camera: PreviewCamera, heights: DepthMap, radius: float, taps: int
) -> Floats32:
    """How much ambient light reaches each pixel, 0 to 1, from `taps` samples within `radius` metres."""
    # A border half a tile wide spares the loops from testing for the picture's edge.
    border = _TILE // 2
    shape = (camera.height + 2 * border, camera.width + 2 * border)
    gbuffer = np.zeros((_PIXEL_SIZE + 1, *shape), np.float32)
    gbuffer[_POINT + 2] = _FAR_AWAY
    _fill_gbuffer(scene, buffer, camera, gbuffer)
    visibility, half_blurred = np.ones((2, *shape), np.float32)
    _sample_occlusion(gbuffer, camera, heights, radius, _spiral_taps(taps), visibility)
    sums = np.empty((2, camera.width), np.float32)
    _bilateral_blur(gbuffer, visibility, 0, 1, sums, half_blurred)
    _bilateral_blur(gbuffer, half_blurred, 1, 0, sums, visibility)
    return visibility[border:-border, border:-border].copy()


def _spiral_taps(taps: int) -> Floats:
    """Points (x, y, 1 / radius) on a golden spiral, distributed so that each pixel of a tile gets near and far ones."""
    order = np.array(_BAYER_ORDER)[:, None] + _TILE**2 * np.arange(taps)
    radii = (order + 4) / (order.size + 4)
    angles = order * math.pi * (3 - math.sqrt(5)) + 1.7 * np.arange(taps)
    return np.stack([radii * np.cos(angles), radii * np.sin(angles), 1 / (radii + 0.1)], axis=2)


@kernel
def _fill_gbuffer(scene: PreviewScene, buffer: VisibilityBuffer, camera: PreviewCamera, gbuffer: Floats32) -> None:
    """Write each pixel's point, normal and size, from its middle sample."""
    corners = scene.corners
    samples = len(buffer.offsets)
    sample = samples // 2
    last_id = NOTHING
    face = (0.0, 0.0, 0.0)
    for row in range(camera.height):
        for column in range(camera.width):
            triangle_id = buffer.ids[row * samples + sample, column]
            if triangle_id == NOTHING:
                continue
            near = 1.0 * buffer.nearness[row * samples + sample, column]
            point = unproject(camera, column + buffer.offsets[sample], row + (sample + 0.5) / samples, near)
            if triangle_id != last_id:
                last_id = triangle_id
                instance = scene.instance_of[triangle_id]
                triangle = scene.mesh_starts[instance] + triangle_id - scene.first_ids[instance]
                a = get_vec3(corners, triangle, 0)
                normal = cross(subtract(get_vec3(corners, triangle, 1), a), subtract(get_vec3(corners, triangle, 2), a))
                face = face_forward(camera, point, normal_to_world(scene.inverses, instance, normal))
            i, j = row + _TILE // 2, column + _TILE // 2
            gbuffer[_POINT, i, j], gbuffer[_POINT + 1, i, j], gbuffer[_POINT + 2, i, j] = point
            gbuffer[_NORMAL, i, j], gbuffer[_NORMAL + 1, i, j], gbuffer[_NORMAL + 2, i, j] = face
            gbuffer[_PIXEL_SIZE, i, j] = pixel_size(camera, point)


@kernel
def _read_gbuffer(gbuffer: Floats32, first: int, row: int, column: int) -> Vec3:
    i, j = np.uint64(row), np.uint64(column)
    return 1.0 * gbuffer[first, i, j], 1.0 * gbuffer[first + 1, i, j], 1.0 * gbuffer[first + 2, i, j]


@kernel
def _sample_occlusion(
    gbuffer: Floats32, camera: PreviewCamera, heights: DepthMap, radius: float, taps: Floats, out: Floats32
) -> None:
    top_camera, tops = heights
    rows, columns = out.shape
    tap_weight = 1 / taps.shape[1]
    inv_radius = 1 / radius
    for row in range(rows):
        for column in range(columns):
            if gbuffer[_PIXEL_SIZE, row, column] == 0:
                continue
            point = _read_gbuffer(gbuffer, _POINT, row, column)
            normal = _read_gbuffer(gbuffer, _NORMAL, row, column)
            screen_radius = min(radius / gbuffer[_PIXEL_SIZE, row, column], camera.width / 9)
            map_x, map_y, surface_nearness = project(
                top_camera, add_scaled(point, normal, 0.55 * radius * (1 - abs(normal[2])))
            )
            map_radius = radius * top_camera.focal * (0.5 + 0.5 * abs(normal[2]))
            place_in_tile = row % _TILE * _TILE + column % _TILE
            crease = overhead = 0.0
            for tap in range(taps.shape[1]):
                x, y, closeness = get_vec3(taps, place_in_tile, tap)
                i = min(max(int(row + 0.5 + y * screen_radius), 0), rows - 1)
                j = min(max(int(column + 0.5 + x * screen_radius), 0), columns - 1)
                offset = scale(subtract(_read_gbuffer(gbuffer, _POINT, i, j), point), inv_radius)
                distance_sq = dot(offset, offset) + 1e-6
                crease += max(0.0, dot(offset, normal) / math.sqrt(distance_sq) - 0.15) * max(0.0, 1 - distance_sq / 4)
                i, j = int(map_y + y * map_radius), int(map_x + x * map_radius)
                if 0 <= i < top_camera.height and 0 <= j < top_camera.width:
                    overhead += saturate((tops[i, j] - surface_nearness) * inv_radius * closeness - 0.25)
            upward = saturate(0.6 + 0.6 * normal[2])
            crease_factor = max(-0.3, 1 - _CREASE_STRENGTH * tap_weight * crease)
            out[row, column] = crease_factor * (1 - _OVERHEAD_STRENGTH * upward * tap_weight * overhead)


@kernel
def _bilateral_blur(
    gbuffer: Floats32, values: Floats32, row_step: int, column_step: int, sums: Floats32, out: Floats32
) -> None:
    """Average over a tile's length, along one axis, among the pixels that are on the same surface."""
    half = _TILE // 2
    columns = sums.shape[1]
    for row in range(half, len(values) - half):
        sums[:] = 0
        for step in range(-half, half + 1):
            i = row + step * row_step
            full_weight = np.float32(0.5 if abs(step) == half else 1.0)
            for column in range(columns):
                at = np.uint64(column + half)
                j = np.uint64(column + half + step * column_step)
                off_plane = alignment = np.float32(0)
                for axis in range(3):
                    normal = gbuffer[_NORMAL + axis, row, at]
                    off_plane += (gbuffer[_POINT + axis, i, j] - gbuffer[_POINT + axis, row, at]) * normal
                    alignment += gbuffer[_NORMAL + axis, i, j] * normal
                # `&` has no branch, so the loop can use vector instructions.
                same_surface = (abs(off_plane) < gbuffer[_PIXEL_SIZE, row, at]) & (alignment > np.float32(0.6))
                weight = full_weight if same_surface else np.float32(0.03)
                sums[0, column] += weight * values[i, j]
                sums[1, column] += weight
        for column in range(columns):
            out[row, np.uint64(column + half)] = max(np.float32(0), sums[0, column] / sums[1, column])
