"""One frame: clear to the ground, draw the instances from front to back, shade, and resolve into the images.

Arrays are passed as raw pointers, because threads would contend for the reference count of a shared array.
"""

import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Bytes, Floats32, kernel
from simgen.render.camera import simd
from simgen.render.camera.culling import (
    BOX_FIELDS,
    PROJECTED_SIZE,
    cull_boxes,
    cull_triangles,
    projected_box,
    projected_near_bits,
    projected_rect,
    projected_vector,
)
from simgen.render.camera.framebuffer import (
    Framebuffer,
    fill_ray_tables,
    is_occluded,
    resolve,
    skip_occluded_rows,
    tile_index,
    tile_rows,
    tile_v,
)
from simgen.render.camera.primitives import (
    BOX,
    DECAL,
    draw_box,
    draw_hull,
    draw_quadric,
    draw_triangle,
    hull_scratch_size,
    invert_box,
)
from simgen.render.camera.scene import (
    COUNT,
    INSTANCE_COLUMNS,
    KIND,
    LABEL,
    SOLID_FIELDS,
    SOLIDS,
    START,
    TRIANGLE_FIELDS,
    CameraScene,
    SceneConstants,
)
from simgen.render.camera.shading import light_surface, shade_frame, sun_direction
from simgen.render.camera.simd import LANES, Pointer, Triple
from simgen.render.vectors import Transform, transform_direction

_HORIZON_DISTANCE = 1e6
_DEPTH_BINS = 64
_BOX_BLOCK_SIZE = BOX_FIELDS * LANES


class Intrinsics(NamedTuple):
    """A pinhole camera and its mounting.

    Attributes:
        rows, columns: The image size in pixels.
        pixel_size: The width of a pixel at a depth of 1, which is the inverse of the focal length.
        height: The camera's height above the ground, in metres.
        pitch: The camera's tilt upwards, in radians.
        max_depth: Where the depth image is cut off, in metres.
    """

    rows: int
    columns: int
    pixel_size: float
    height: float
    pitch: float
    max_depth: float


class ScenePointers(NamedTuple):
    """The arrays of a `CameraScene`, the floats of the `MeshStore` and the `texture_atlas`, as pointers."""

    groups: Pointer
    boxes: Pointer
    instances: Pointer
    instance_count: int
    models: Pointer
    stored_meshes: Pointer
    decals: Pointer
    constants: Pointer
    lighting: Pointer
    textures: Pointer


class ImagePointers(NamedTuple):
    """The images of a whole batch, and which of them are wanted."""

    rgb: Pointer
    depth: Pointer
    semantic: Pointer
    has_rgb: bool
    has_depth: bool
    has_semantic: bool


class _Scratch(NamedTuple):
    """Working memory for one frame.

    Attributes:
        instances: A projected block for each block of instances.
        outer, inner: A projected block for each level of a nested culling loop.
        planes: The records of the planes of the hull that is being drawn.
        heads: The first instance in each depth bin, or -1. A bin is a linked list.
        links: The next instance in each instance's bin, or -1.
    """

    instances: Pointer
    outer: Pointer
    inner: Pointer
    planes: Pointer
    heads: Pointer
    links: Pointer


@kernel
def scene_pointers(scene: CameraScene, stored_meshes: Floats32, textures: Bytes) -> ScenePointers:
    return ScenePointers(
        groups=simd.pointer(scene.groups),
        boxes=simd.pointer(scene.boxes),
        instances=simd.pointer(scene.instances),
        instance_count=len(scene.instances),
        models=simd.pointer(scene.models),
        stored_meshes=simd.pointer(stored_meshes),
        decals=simd.pointer(scene.decals),
        constants=simd.pointer(scene.constants),
        lighting=simd.pointer(scene.lighting),
        textures=simd.pointer(textures),
    )


@kernel
def render_frame(
    groups: Pointer,
    boxes: Pointer,
    scene: ScenePointers,
    pose: Triple,
    camera: Intrinsics,
    memory: Pointer,
    out: ImagePointers,
    image_index: int,
) -> None:
    """Draw a scene from a pose (x, y, yaw in degrees) into one image of each kind.

    `groups` and `boxes` are the scene's own, or those from `move_objects`. `memory` has `memory_needed` floats.
    """
    to_camera = _world_to_camera(pose, camera)
    east, north, up, _ = to_camera
    constants = _scene_constants(scene)
    start = simd.align(memory)
    layer_size = _layer_size(camera)
    far = _HORIZON_DISTANCE if out.has_rgb or out.has_semantic else camera.max_depth
    sun = transform_direction(to_camera, sun_direction(scene.lighting)) if out.has_rgb else up
    frame = Framebuffer(
        inv_depth=start,
        surfaces=simd.as_int32(simd.offset(start, layer_size)),
        labels=simd.as_int32(simd.offset(start, 2 * layer_size)),
        us=simd.offset(start, 3 * layer_size),
        vs=simd.offset(start, 3 * layer_size + LANES * _tile_columns(camera)),
        has_colour=out.has_rgb,
        has_labels=out.has_semantic,
        rows=camera.rows,
        columns=camera.columns,
        tile_columns=_tile_columns(camera),
        pixel_size=np.float32(camera.pixel_size),  # type: ignore[arg-type]
        far=far,
        east=east,
        up=up,
        sun=sun,
        ground=_to_float32((0.0, -up[1] / camera.height, -up[2] / camera.height)),
    )
    scratch = _split_scratch(simd.offset(start, _framebuffer_size(camera)), scene.instance_count // LANES + 1)
    fill_ray_tables(frame)
    _clear_to_ground(frame, constants)
    _bin_instances(frame, groups, boxes, scene.instance_count, to_camera, scratch)
    _draw_instances(frame, scene.instances, scene.models, scene.stored_meshes, scratch)

    first_pixel = image_index * camera.rows * camera.columns
    spare = scratch.outer
    depths = simd.offset(out.depth, first_pixel) if out.has_depth else start
    if out.has_rgb:
        colours = simd.offset(out.rgb, 3 * first_pixel)
        eye = (pose[0], pose[1], camera.height)
        _draw_triangles(frame, to_camera, scene.decals, constants.decal_count, DECAL, constants.ground_label, scratch)
        shade_frame(frame, eye, north, scene.lighting, scene.textures, scratch.planes, (colours, depths))
        resolve(frame, frame.surfaces, None, colours, 3, simd.as_uint8(spare))
    if out.has_depth:
        resolve(frame, frame.inv_depth, camera.max_depth, depths, 1, spare)
    if out.has_semantic:
        resolve(frame, frame.labels, None, simd.offset(out.semantic, first_pixel), 1, simd.as_int32(spare))


@kernel
def memory_needed(camera: Intrinsics, scene: ScenePointers) -> int:
    """The number of floats that `render_frame` works in: some for alignment, the framebuffer and the scratch."""
    blocks = scene.instance_count // LANES + 1
    # Shading uses the planes' memory for its two rows of tiles.
    planes = max(hull_scratch_size(_scene_constants(scene).max_planes), 2 * LANES * _tile_columns(camera))
    return LANES + _framebuffer_size(camera) + PROJECTED_SIZE * (blocks + 2) + _DEPTH_BINS + LANES * blocks + planes


@kernel
def _scene_constants(scene: ScenePointers) -> SceneConstants:
    values = scene.constants
    return SceneConstants(values[0], values[1], values[2], values[3], values[4])


@kernel
def _tile_columns(camera: Intrinsics) -> int:
    """The number of tiles in a row. It is a multiple of four, as images are resolved four tiles at a time."""
    return 4 * ((camera.columns + LANES - 1) // LANES)


@kernel
def _layer_size(camera: Intrinsics) -> int:
    """The size of a layer, with a gap so that the layers do not compete for the same cache sets."""
    return LANES * (_tile_columns(camera) * ((camera.rows + 3) // 4) + 21)


@kernel
def _framebuffer_size(camera: Intrinsics) -> int:
    return 3 * _layer_size(camera) + LANES * (_tile_columns(camera) + (camera.rows + 3) // 4)


@kernel
def _split_scratch(memory: Pointer, blocks: int) -> _Scratch:
    outer = simd.offset(memory, blocks * PROJECTED_SIZE)
    heads = simd.as_int32(simd.offset(outer, 2 * PROJECTED_SIZE))
    return _Scratch(
        instances=memory,
        outer=outer,
        inner=simd.offset(outer, PROJECTED_SIZE),
        planes=simd.offset(outer, 2 * PROJECTED_SIZE + _DEPTH_BINS + LANES * blocks),
        heads=heads,
        links=simd.offset(heads, _DEPTH_BINS),
    )


@kernel
def _to_float32(a: Triple) -> Triple:
    return np.float32(a[0]), np.float32(a[1]), np.float32(a[2])


@kernel
def _world_to_camera(pose: Triple, camera: Intrinsics) -> Transform:
    cos_yaw, sin_yaw = math.cos(math.radians(pose[2])), math.sin(math.radians(pose[2]))
    cos_pitch, sin_pitch = math.cos(camera.pitch), math.sin(camera.pitch)
    east = (sin_yaw, sin_pitch * cos_yaw, cos_pitch * cos_yaw)
    north = (-cos_yaw, sin_pitch * sin_yaw, cos_pitch * sin_yaw)
    up = (0.0, -cos_pitch, sin_pitch)
    origin = transform_direction((east, north, up, (0.0, 0.0, 0.0)), (-pose[0], -pose[1], -camera.height))
    return _to_float32(east), _to_float32(north), _to_float32(up), _to_float32(origin)


@kernel
def _clear_to_ground(frame: Framebuffer, constants: SceneConstants) -> None:
    """Fill every layer with the ground plane below the horizon, and the sky above it."""
    ground = light_surface(frame, constants.ground_surface, frame.up) if frame.has_colour else 0
    for row in range(tile_rows(frame)):
        inv_depth = frame.ground[1] * tile_v(frame, row) + frame.ground[2]
        is_ground = inv_depth > 0.0
        inv_depth = simd.max(inv_depth, 0.999 / frame.far)
        label = simd.where(is_ground, constants.ground_label, constants.sky_label)
        surface = simd.where(is_ground, ground, 0)
        for column in range(frame.tile_columns):
            index = tile_index(frame, row, column)
            simd.store(frame.inv_depth, index, inv_depth)
            if frame.has_colour:
                simd.store(frame.surfaces, index, surface)
            if frame.has_labels:
                simd.store(frame.labels, index, label)


@kernel
def _bin_instances(
    frame: Framebuffer, groups: Pointer, boxes: Pointer, count: int, to_camera: Transform, scratch: _Scratch
) -> None:
    """Cull the instances, and put the visible ones into the depth bins."""
    for first in range(0, _DEPTH_BINS, LANES):
        simd.store(scratch.heads, first, -1)
    blocks = (count + LANES - 1) >> 4
    for first in range(0, blocks, LANES):
        group = simd.offset(groups, first * BOX_FIELDS)
        visible_blocks = cull_boxes(frame, group, LANES, blocks - first, to_camera, scratch.outer)
        while visible_blocks:
            block = first + simd.lowest_bit(visible_blocks)
            visible_blocks &= visible_blocks - 1
            projected = simd.offset(scratch.instances, block * PROJECTED_SIZE)
            block_boxes = simd.offset(boxes, block * _BOX_BLOCK_SIZE)
            visible = cull_boxes(frame, block_boxes, LANES, count - block * LANES, to_camera, projected)
            while visible:
                lane = simd.lowest_bit(visible)
                visible &= visible - 1
                # The exponent and top two mantissa bits give four bins per doubling. Exponent 125 is 0.25 m.
                depth_bin = min(max((projected_near_bits(projected, lane) >> 21) - 4 * 125, 0), _DEPTH_BINS - 1)
                scratch.links[block * LANES + lane] = scratch.heads[depth_bin]
                scratch.heads[depth_bin] = block * LANES + lane


@kernel
def _draw_instances(
    frame: Framebuffer, instances: Pointer, models: Pointer, stored_meshes: Pointer, scratch: _Scratch
) -> None:
    """Draw the binned instances from front to back, so that most hidden geometry is culled."""
    for depth_bin in range(_DEPTH_BINS):
        instance = scratch.heads[depth_bin]
        while instance >= 0:
            projected = simd.offset(scratch.instances, (instance >> 4) * PROJECTED_SIZE)
            lane = instance & 15
            row = simd.offset(instances, INSTANCE_COLUMNS * instance)
            instance = scratch.links[instance]
            if is_occluded(frame, projected_rect(projected, lane)):
                continue
            to_camera = projected_box(projected, lane)
            model = simd.offset(models, row[START]) if row[START] >= 0 else simd.offset(stored_meshes, ~row[START])
            if row[KIND] == SOLIDS:
                _draw_solids(frame, to_camera, model, row[COUNT], row[LABEL], models, scratch)
            else:
                _draw_triangles(frame, to_camera, model, row[COUNT], row[KIND], row[LABEL], scratch)


@kernel
def _draw_solids(
    frame: Framebuffer, to_camera: Transform, model: Pointer, count: int, label: int, models: Pointer, scratch: _Scratch
) -> None:
    for first in range(0, count, LANES):
        block = simd.offset(model, first * SOLID_FIELDS)
        stride = min(LANES, count - first)
        visible = cull_boxes(frame, block, stride, stride, to_camera, scratch.inner)
        while visible:
            lane = simd.lowest_bit(visible)
            visible &= visible - 1
            rect = skip_occluded_rows(frame, projected_rect(scratch.inner, lane))
            if rect.top > rect.bottom:
                continue
            surface = simd.as_int32(block)[BOX_FIELDS * stride + lane]
            shape = simd.as_int32(block)[(BOX_FIELDS + 1) * stride + lane]
            inverse = invert_box(projected_box(scratch.inner, lane))
            if shape == BOX:
                draw_box(frame, rect, inverse, surface, label)
            elif shape > BOX:
                draw_quadric(frame, rect, inverse, shape, surface, label)
            else:
                draw_hull(frame, rect, inverse, simd.offset(models, -shape), surface, label, scratch.planes)


@kernel
def _draw_triangles(
    frame: Framebuffer, to_camera: Transform, model: Pointer, count: int, kind: int, label: int, scratch: _Scratch
) -> None:
    blocks = (count + LANES - 1) >> 4
    triangles = simd.offset(model, ((blocks + LANES - 1) >> 4) * _BOX_BLOCK_SIZE)
    projected = scratch.inner
    for first in range(0, blocks, LANES):
        boxes = simd.offset(model, first * BOX_FIELDS)
        visible_blocks = cull_boxes(frame, boxes, LANES, blocks - first, to_camera, scratch.outer)
        while visible_blocks:
            box = simd.lowest_bit(visible_blocks)
            visible_blocks &= visible_blocks - 1
            if is_occluded(frame, projected_rect(scratch.outer, box)):
                continue
            block = simd.offset(triangles, (first + box) * TRIANGLE_FIELDS * LANES)
            visible = cull_triangles(frame, block, count - (first + box) * LANES, to_camera, projected)
            while visible:
                lane = simd.lowest_bit(visible)
                visible &= visible - 1
                rect = skip_occluded_rows(frame, projected_rect(projected, lane))
                if rect.top > rect.bottom:
                    continue
                corners = (
                    projected_vector(projected, lane, 0),
                    projected_vector(projected, lane, 1),
                    projected_vector(projected, lane, 2),
                )
                draw_triangle(frame, rect, corners, kind, simd.as_int32(block)[9 * LANES + lane], label)
