"""Lines of sight in three dimensions, among the convex parts of a world's objects. Glass occludes like anything else.

A *frame* is an affine transform (3, 4), which takes a point p to `frame[:, :3] @ p + frame[:, 3]`.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.nav.edges import group_by_key
from simgen.world.assets import UNSCALED, UPRIGHT, Part, Shape, Vec3, rotation_matrix
from simgen.world.surfaces import part_triangles
from simgen.world.world import World

CLEAR = (-1, -1)
"""A sentinel (object, part): nothing is in the way."""
PART_PADDING = 4e-4
"""Metres by which every part is made larger, so that no line slips between two that touch."""

CATEGORY, FIRST_PART, END_PART, IS_FIXED = range(4)
"""The columns of `Occluders.objects`."""

_CELL = 1.5

_Grid = tuple[float, float, int, int]


class Occluders(NamedTuple):
    """The objects of a world as convex solids, with a uniform grid for finding those near a line.

    Attributes:
        frames: For each object, the frame that takes its asset's points to the world.
        extents: For each object, its bounding box (2, xyz) in its own frame.
        boxes: For each object, its bounding box in the world's frame.
        objects: For each object, its category's id, the half-open index range of its parts, and 1 if it is fixed.
        parts: For each part, the frame from its asset's points to its unit cube, from -0.5 to 0.5, which it fills.
        plane_ranges: For each part, the half-open range of the rows of `planes` that give its shape in that cube.
        planes: For each shape, a point within it, and then the outward normal and the offset of each face.
        offsets: Cell c = row * columns + column holds the objects `object_ids[offsets[c]:offsets[c + 1]]`.
            One more cell, the last, holds those that have moved and so may be anywhere.
        object_ids: Object indices, grouped by cell.
        grid: The x and y of the grid's corner, and its numbers of columns and rows.
    """

    frames: Floats
    extents: Floats
    boxes: Floats
    objects: Ints
    parts: Floats32
    plane_ranges: NDArray[np.int32]
    planes: Floats32
    offsets: NDArray[np.int32]
    object_ids: NDArray[np.int32]
    grid: _Grid


def build_occluders(world: World, categories: list[int]) -> Occluders:
    """Return the occluders of a world. `categories` has an id for each of its objects."""
    parts: list[Part] = []
    part_ranges: dict[int, tuple[int, int]] = {}
    rows = []
    for category, item in zip(categories, world.objects, strict=True):
        if id(item.asset) not in part_ranges:
            part_ranges[id(item.asset)] = len(parts), len(parts) + len(item.asset.parts)
            parts += item.asset.parts
        rows.append((category, *part_ranges[id(item.asset)], item.fixed))
    objects = np.array(rows, np.int64).reshape(-1, 4)

    part_frames = _frames([part.turn for part in parts], [part.centre for part in parts])
    sizes = np.array([part.size for part in parts], np.float64).reshape(-1, 3) + PART_PADDING
    inverse = part_frames[:, :, :3].transpose(0, 2, 1) / sizes[:, :, None]
    to_cubes = np.concatenate([inverse, -inverse @ part_frames[:, :, 3:]], axis=2).astype(np.float32, order="C")
    plane_ranges, planes = _part_planes(parts)

    frames = _frames([(0.0, 0.0, item.yaw) for item in world.objects], [item.position for item in world.objects])
    part_boxes = _transform_boxes(part_frames, np.stack([-sizes / 2, sizes / 2], axis=1))
    extents = _object_extents(part_boxes, objects)
    boxes = _transform_boxes(frames, extents)

    x0, y0, x1, y1 = map(float, world.bounds)
    columns = int((x1 - x0) / _CELL) + 1
    grid_rows = int((y1 - y0) / _CELL) + 1
    grid = x0, y0, columns, grid_rows
    cells, object_ids = _touched_cells(boxes, grid).T
    offsets, order = group_by_key(cells, columns * grid_rows + 1)
    return Occluders(
        frames=frames,
        extents=extents,
        boxes=boxes,
        objects=objects,
        parts=to_cubes,
        plane_ranges=plane_ranges,
        planes=planes,
        offsets=offsets.astype(np.int32),
        object_ids=object_ids[order].astype(np.int32),
        grid=grid,
    )


def with_moved_objects(occluders: Occluders, objects: Ints, frames: Floats) -> Occluders:
    """Return the occluders of an unchanged world, with some of its objects in other frames."""
    all_frames = occluders.frames.copy()
    all_frames[objects] = frames
    boxes = occluders.boxes.copy()
    boxes[objects] = _transform_boxes(all_frames[objects], occluders.extents[objects])
    offsets = occluders.offsets.copy()
    offsets[-1] += len(objects)
    object_ids = np.concatenate([occluders.object_ids, objects], dtype=np.int32)
    return occluders._replace(frames=all_frames, boxes=boxes, offsets=offsets, object_ids=object_ids)


@kernel
def find_occluder(occluders: Occluders, ignored_category: int, eye: Vec3, point: Vec3) -> tuple[int, int]:
    """Return an object and a part of it that lie between two points, or `CLEAR`."""
    frames, _, boxes, objects, parts, plane_ranges, planes, offsets, object_ids, grid = occluders
    lower = min(eye[0], point[0]), min(eye[1], point[1]), min(eye[2], point[2])
    upper = max(eye[0], point[0]), max(eye[1], point[1]), max(eye[2], point[2])
    left, low = _cell_of(grid, lower[0], lower[1])
    right, high = _cell_of(grid, upper[0], upper[1])
    # One more pass than there are rows, for the last cell, `offsets[-2]:offsets[-1]`, of the moved objects.
    for row in range(low, high + 2):
        start, end = (row * grid[2] + left, row * grid[2] + right + 1) if row <= high else (-2, -1)
        for entry in range(offsets[start], offsets[end]):
            item = object_ids[entry]
            near = objects[item, CATEGORY] != ignored_category
            for axis in range(3):
                near &= (boxes[item, 0, axis] <= upper[axis]) & (boxes[item, 1, axis] >= lower[axis])
            if near:
                a, b = _to_asset_frame(frames, item, eye), _to_asset_frame(frames, item, point)
                for part in range(objects[item, FIRST_PART], objects[item, END_PART]):
                    cube_a, cube_b = transform_point(parts, part, a), transform_point(parts, part, b)
                    if _intersects(planes, plane_ranges[part, 0], plane_ranges[part, 1], cube_a, cube_b):
                        return int(item), part
    return CLEAR


@kernel
def occludes(occluders: Occluders, item: int, part: int, eye: Vec3, point: Vec3) -> bool:
    """Return whether one part of an object lies on the line between two points."""
    a = transform_point(occluders.parts, part, _to_asset_frame(occluders.frames, item, eye))
    b = transform_point(occluders.parts, part, _to_asset_frame(occluders.frames, item, point))
    return _intersects(occluders.planes, occluders.plane_ranges[part, 0], occluders.plane_ranges[part, 1], a, b)


@kernel
def transform_point(frames: NDArray[np.floating], index: int, point: Vec3) -> Vec3:
    """Return a point transformed by `frames[index]`."""
    x, y, z = point
    return (
        frames[index, 0, 0] * x + frames[index, 0, 1] * y + frames[index, 0, 2] * z + frames[index, 0, 3],
        frames[index, 1, 0] * x + frames[index, 1, 1] * y + frames[index, 1, 2] * z + frames[index, 1, 3],
        frames[index, 2, 0] * x + frames[index, 2, 1] * y + frames[index, 2, 2] * z + frames[index, 2, 3],
    )


@kernel
def _to_asset_frame(frames: Floats, item: int, point: Vec3) -> Vec3:
    x = point[0] - frames[item, 0, 3]
    y = point[1] - frames[item, 1, 3]
    z = point[2] - frames[item, 2, 3]
    return (
        frames[item, 0, 0] * x + frames[item, 1, 0] * y + frames[item, 2, 0] * z,
        frames[item, 0, 1] * x + frames[item, 1, 1] * y + frames[item, 2, 1] * z,
        frames[item, 0, 2] * x + frames[item, 1, 2] * y + frames[item, 2, 2] * z,
    )


@kernel
def _intersects(planes: Floats32, first: int, end: int, a: Vec3, b: Vec3) -> bool:
    """Return whether some of the segment from a to b lies within the shape `planes[first:end]`."""
    # Clip the segment's parameter range against each plane. A t_exit of -1 or a t_enter of 2 empties it: a miss.
    t_enter, t_exit = 0.0, 1.0
    for axis in range(3):
        if min(a[axis], b[axis]) > 0.5 or max(a[axis], b[axis]) < -0.5:
            t_exit = -1.0
    plane = first + 1
    while plane < end and t_enter <= t_exit:
        nx = planes[plane, 0]
        ny = planes[plane, 1]
        nz = planes[plane, 2]
        offset = planes[plane, 3]
        distance_a = nx * a[0] + ny * a[1] + nz * a[2] - offset
        distance_b = nx * b[0] + ny * b[1] + nz * b[2] - offset
        if distance_a > 0:
            t_enter = max(t_enter, 2.0 if distance_b > 0 else distance_a / (distance_a - distance_b))
        elif distance_b > 0:
            t_exit = min(t_exit, distance_a / (distance_a - distance_b))
        plane += 1
    return t_enter <= t_exit


def _frames(rotations: list[Vec3], origins: list[Vec3]) -> Floats:
    frames = np.empty((len(rotations), 3, 4))
    frames[:, :, :3] = np.eye(3)
    frames[:, :, 3] = np.reshape(origins, (-1, 3))
    for index, rotation in enumerate(rotations):
        if rotation != UPRIGHT:
            frames[index, :, :3] = rotation_matrix(rotation)
    return frames


def _transform_boxes(frames: Floats, boxes: Floats) -> Floats:
    """Return the axis-aligned box (2, xyz) that holds each of `boxes` in its frame."""
    middles = frames[:, :, :3] @ boxes.mean(axis=1)[:, :, None] + frames[:, :, 3:]
    halves = np.abs(frames[:, :, :3]) @ (boxes[:, 1] - boxes[:, 0])[:, :, None] / 2
    return np.stack([middles - halves, middles + halves], axis=1).reshape(-1, 2, 3)


@kernel
def _object_extents(part_boxes: Floats, objects: Ints) -> Floats:
    extents = np.zeros((len(objects), 2, 3))
    for item in range(len(objects)):
        for axis in range(3):
            low, high = math.inf, -math.inf
            for part in range(objects[item, FIRST_PART], objects[item, END_PART]):
                low = min(low, part_boxes[part, 0, axis])
                high = max(high, part_boxes[part, 1, axis])
            extents[item, 0, axis] = low
            extents[item, 1, axis] = high
    return extents


def _part_planes(parts: list[Part]) -> tuple[NDArray[np.int32], Floats32]:
    """Return `Occluders.plane_ranges` and `Occluders.planes`. Parts of one shape share their planes."""
    shape_ids: dict[tuple[Shape, tuple[Vec3, ...]], int] = {}
    shape_of_part = [shape_ids.setdefault((part.shape, part.points), len(shape_ids)) for part in parts]
    planes = [np.empty((0, 4), np.float32), *(_shape_planes(shape, points) for shape, points in shape_ids)]
    ends = np.cumsum([len(rows) for rows in planes], dtype=np.int32)
    ranges = np.column_stack([ends[:-1], ends[1:]])
    return ranges[np.array(shape_of_part, np.int64)], np.concatenate(planes)


@lru_cache(maxsize=4096)
def _shape_planes(shape: Shape, points: tuple[Vec3, ...]) -> Floats32:
    unit_part = Part(shape, UNSCALED, (0.0, 0.0, 0.0), "", points=points)
    return _face_planes(part_triangles(unit_part).reshape(-1, 3))


@kernel
def _face_planes(corners: Floats) -> Floats32:
    """Return a point within a convex solid, and then its faces, each once. Every three `corners` are a triangle."""
    planes = np.zeros((len(corners) // 3 + 1, 4), np.float32)
    count = 1
    for corner in range(len(corners)):
        for axis in range(3):
            planes[0, axis] += corners[corner, axis] / len(corners)
    for first in range(0, len(corners), 3):
        ux, uy, uz = _side(corners, first, first + 1)
        vx, vy, vz = _side(corners, first, first + 2)
        nx = uy * vz - uz * vy
        ny = uz * vx - ux * vz
        nz = ux * vy - uy * vx
        length = math.sqrt(nx * nx + ny * ny + nz * nz)
        nx /= length
        ny /= length
        nz /= length
        is_new = length > 1e-9
        for other in range(1, count):
            is_new &= nx * planes[other, 0] + ny * planes[other, 1] + nz * planes[other, 2] < 1 - 1e-6
        if is_new:
            offset = -math.inf
            for corner in range(len(corners)):
                offset = max(offset, nx * corners[corner, 0] + ny * corners[corner, 1] + nz * corners[corner, 2])
            planes[count] = nx, ny, nz, offset
            count += 1
    return planes[:count].copy()


@kernel
def _side(corners: Floats, start: int, end: int) -> Vec3:
    return corners[end, 0] - corners[start, 0], corners[end, 1] - corners[start, 1], corners[end, 2] - corners[start, 2]


@kernel
def _cell_of(grid: _Grid, x: float, y: float) -> tuple[int, int]:
    x0, y0, columns, rows = grid
    return min(max(int((x - x0) / _CELL), 0), columns - 1), min(max(int((y - y0) / _CELL), 0), rows - 1)


@kernel
def _touched_cells(boxes: Floats, grid: _Grid) -> Ints:
    """Return a row (cell, object) for each cell that an object's box touches."""
    found = []
    for item in range(len(boxes)):
        left, low = _cell_of(grid, boxes[item, 0, 0], boxes[item, 0, 1])
        right, high = _cell_of(grid, boxes[item, 1, 0], boxes[item, 1, 1])
        for row in range(low, high + 1):
            for column in range(left, right + 1):
                found.append(row * grid[2] + column)
                found.append(item)
    return np.array(found, dtype=np.int64).reshape(-1, 2)
