"""Lines of sight in three dimensions, among the convex parts of a world's objects. Glass is as solid as the rest."""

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
"""In place of an object and its part: nothing is in the way."""
SWELL = 4e-4
"""Metres by which every part is made larger, so that no line slips between two that touch."""

_CELL = 1.5


class Occluders(NamedTuple):
    """The first four arrays have a row for each of the world's objects, and the next two for each part.

    A frame (3, 4) takes an asset's points to the world. `extents` (2, xyz) bound it in its own frame, and `boxes`
    in the world's. A row of `objects` is its category's id, the first and the end of its parts, and 1 if it is fixed.
    A row of `parts` (3, 4) takes the asset's points to where the part fills the cube from -0.5 to 0.5.
    There its shape is the rows of `planes` from `forms[part, 0]` up to `forms[part, 1]`: first a point within it,
    and then the outward normal and the offset of each face.

    Cell c = row * columns + column of the grid holds the objects `members[first[c]:first[c + 1]]`.
    One more cell, the last, holds those that have moved and so may be anywhere.
    """

    frames: Floats
    extents: Floats
    boxes: Floats
    objects: Ints
    parts: Floats32
    forms: NDArray[np.int32]
    planes: Floats32
    first: NDArray[np.int32]
    members: NDArray[np.int32]
    grid: tuple[float, float, int, int]


def build_occluders(world: World, categories: list[int]) -> Occluders:
    """`categories` has an id for each of the world's objects."""
    parts: list[Part] = []
    spans: dict[int, tuple[int, int]] = {}
    for item in world.objects:
        if id(item.asset) not in spans:
            spans[id(item.asset)] = len(parts), len(parts) + len(item.asset.parts)
            parts += item.asset.parts
    rows = [(kind, *spans[id(item.asset)], item.fixed) for kind, item in zip(categories, world.objects, strict=True)]
    objects = np.array(rows, np.int64).reshape(-1, 4)
    frames = _frames([(0.0, 0.0, item.yaw) for item in world.objects], [item.position for item in world.objects])
    placed = _frames([part.turn for part in parts], [part.centre for part in parts])
    sizes = np.array([part.size for part in parts], np.float64).reshape(-1, 3) + SWELL
    inverse = placed[:, :, :3].transpose(0, 2, 1) / sizes[:, :, None]
    to_cubes = np.concatenate([inverse, -inverse @ placed[:, :, 3:]], axis=2).astype(np.float32, order="C")
    extents = _extents(_boxes(placed, np.stack([-sizes / 2, sizes / 2], axis=1)), objects)
    boxes = _boxes(frames, extents)
    x0, y0, x1, y1 = map(float, world.bounds)
    grid = x0, y0, int((x1 - x0) / _CELL) + 1, int((y1 - y0) / _CELL) + 1
    cell, member = _cells_covered(boxes, grid).T
    first, order = group_by_key(cell, grid[2] * grid[3] + 1)
    index = first.astype(np.int32), member[order].astype(np.int32)
    return Occluders(frames, extents, boxes, objects, to_cubes, *_forms(parts), *index, grid)


def with_moved_objects(occluders: Occluders, objects: Ints, frames: Floats) -> Occluders:
    """The solids of an unchanged world, with some objects in other frames."""
    moved, boxes, first = occluders.frames.copy(), occluders.boxes.copy(), occluders.first.copy()
    moved[objects] = frames
    boxes[objects] = _boxes(moved[objects], occluders.extents[objects])
    first[-1] += len(objects)
    members = np.concatenate([occluders.members, objects], dtype=np.int32)
    return occluders._replace(frames=moved, boxes=boxes, first=first, members=members)


def _frames(turns: list[Vec3], origins: list[Vec3]) -> Floats:
    frames = np.empty((len(turns), 3, 4))
    frames[:, :, :3], frames[:, :, 3] = np.eye(3), np.reshape(origins, (-1, 3))
    for index, turn in enumerate(turns):
        if turn != UPRIGHT:
            frames[index, :, :3] = rotation_matrix(turn)
    return frames


def _boxes(frames: Floats, extents: Floats) -> Floats:
    middles = frames[:, :, :3] @ extents.mean(axis=1)[:, :, None] + frames[:, :, 3:]
    halves = np.abs(frames[:, :, :3]) @ (extents[:, 1] - extents[:, 0])[:, :, None] / 2
    return np.stack([middles - halves, middles + halves], axis=1).reshape(-1, 2, 3)


@kernel
def _extents(part_boxes: Floats, objects: Ints) -> Floats:
    extents = np.zeros((len(objects), 2, 3))
    for item in range(len(objects)):
        for axis in range(3):
            low, high = math.inf, -math.inf
            for part in range(objects[item, 1], objects[item, 2]):
                low, high = min(low, part_boxes[part, 0, axis]), max(high, part_boxes[part, 1, axis])
            extents[item, 0, axis], extents[item, 1, axis] = low, high
    return extents


def _forms(parts: list[Part]) -> tuple[NDArray[np.int32], Floats32]:
    numbers: dict[tuple[Shape, tuple[Vec3, ...]], int] = {}
    chosen = [numbers.setdefault((part.shape, part.points), len(numbers)) for part in parts]
    planes = [np.empty((0, 4), np.float32), *(_form(*key) for key in numbers)]
    ends = np.cumsum([len(each) for each in planes], dtype=np.int32)
    return np.column_stack([ends[:-1], ends[1:]])[np.array(chosen, np.int64)], np.concatenate(planes)


@lru_cache(maxsize=4096)
def _form(shape: Shape, points: tuple[Vec3, ...]) -> Floats32:
    return _planes(part_triangles(Part(shape, UNSCALED, (0.0, 0.0, 0.0), "", points=points)).reshape(-1, 3))


@kernel
def _planes(corners: Floats) -> Floats32:
    """A point within a convex solid, and then its faces, each once. Every three `corners` are a triangle."""
    planes, count = np.zeros((len(corners) // 3 + 1, 4), np.float32), 1
    for corner in range(len(corners)):
        for axis in range(3):
            planes[0, axis] += corners[corner, axis] / len(corners)
    for at in range(0, len(corners), 3):
        a = corners[at, 0], corners[at, 1], corners[at, 2]
        ux, uy, uz = corners[at + 1, 0] - a[0], corners[at + 1, 1] - a[1], corners[at + 1, 2] - a[2]
        vx, vy, vz = corners[at + 2, 0] - a[0], corners[at + 2, 1] - a[1], corners[at + 2, 2] - a[2]
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        length = math.sqrt(x * x + y * y + z * z)
        x, y, z, new = x / length, y / length, z / length, length > 1e-9
        for other in range(1, count):
            new &= x * planes[other, 0] + y * planes[other, 1] + z * planes[other, 2] < 1 - 1e-6
        if new:
            offset = -math.inf
            for corner in range(len(corners)):
                offset = max(offset, x * corners[corner, 0] + y * corners[corner, 1] + z * corners[corner, 2])
            planes[count, 0], planes[count, 1], planes[count, 2], planes[count, 3] = x, y, z, offset
            count += 1
    return planes[:count].copy()


@kernel
def _cell(grid: tuple[float, float, int, int], x: float, y: float) -> tuple[int, int]:
    x0, y0, columns, rows = grid
    return min(max(int((x - x0) / _CELL), 0), columns - 1), min(max(int((y - y0) / _CELL), 0), rows - 1)


@kernel
def _cells_covered(boxes: Floats, grid: tuple[float, float, int, int]) -> Ints:
    """A row (cell, object) for each cell that an object's box touches."""
    found = []
    for item in range(len(boxes)):
        left, low = _cell(grid, boxes[item, 0, 0], boxes[item, 0, 1])
        right, high = _cell(grid, boxes[item, 1, 0], boxes[item, 1, 1])
        for row in range(low, high + 1):
            for column in range(left, right + 1):
                found.append(row * grid[2] + column)
                found.append(item)
    return np.array(found, dtype=np.int64).reshape(-1, 2)


@kernel
def transform_point(frames: NDArray[np.floating], index: int, point: Vec3) -> Vec3:
    """Where one of some frames (3, 4) takes a point."""
    x, y, z = point
    return (
        frames[index, 0, 0] * x + frames[index, 0, 1] * y + frames[index, 0, 2] * z + frames[index, 0, 3],
        frames[index, 1, 0] * x + frames[index, 1, 1] * y + frames[index, 1, 2] * z + frames[index, 1, 3],
        frames[index, 2, 0] * x + frames[index, 2, 1] * y + frames[index, 2, 2] * z + frames[index, 2, 3],
    )


@kernel
def _in_asset(frames: Floats, item: int, point: Vec3) -> Vec3:
    x, y, z = point[0] - frames[item, 0, 3], point[1] - frames[item, 1, 3], point[2] - frames[item, 2, 3]
    return (
        frames[item, 0, 0] * x + frames[item, 1, 0] * y + frames[item, 2, 0] * z,
        frames[item, 0, 1] * x + frames[item, 1, 1] * y + frames[item, 2, 1] * z,
        frames[item, 0, 2] * x + frames[item, 1, 2] * y + frames[item, 2, 2] * z,
    )


@kernel
def _cuts(planes: Floats32, first: int, end: int, a: Vec3, b: Vec3) -> bool:
    """Whether some of the line from a to b lies within a form."""
    enters, leaves = 0.0, 1.0
    for axis in range(3):
        if min(a[axis], b[axis]) > 0.5 or max(a[axis], b[axis]) < -0.5:
            leaves = -1.0
    plane = first + 1
    while plane < end and enters <= leaves:
        x, y, z, offset = planes[plane, 0], planes[plane, 1], planes[plane, 2], planes[plane, 3]
        from_a, from_b = x * a[0] + y * a[1] + z * a[2] - offset, x * b[0] + y * b[1] + z * b[2] - offset
        if from_a > 0:
            enters = max(enters, 2.0 if from_b > 0 else from_a / (from_a - from_b))
        elif from_b > 0:
            leaves = min(leaves, from_a / (from_a - from_b))
        plane += 1
    return enters <= leaves


@kernel
def occludes(occluders: Occluders, item: int, part: int, eye: Vec3, point: Vec3) -> bool:
    """Whether one part of an object lies on the line between two points."""
    a = transform_point(occluders.parts, part, _in_asset(occluders.frames, item, eye))
    b = transform_point(occluders.parts, part, _in_asset(occluders.frames, item, point))
    return _cuts(occluders.planes, occluders.forms[part, 0], occluders.forms[part, 1], a, b)


@kernel
def find_occluder(occluders: Occluders, ignored: int, eye: Vec3, point: Vec3) -> tuple[int, int]:
    """An object and a part of it that lie between two points, or `CLEAR`. One category of objects is `ignored`."""
    frames, _, boxes, objects, parts, forms, planes, first, members, grid = occluders
    least = min(eye[0], point[0]), min(eye[1], point[1]), min(eye[2], point[2])
    most = max(eye[0], point[0]), max(eye[1], point[1]), max(eye[2], point[2])
    (left, low), (right, high) = _cell(grid, least[0], least[1]), _cell(grid, most[0], most[1])
    for row in range(low, high + 2):
        start, end = (row * grid[2] + left, row * grid[2] + right + 1) if row <= high else (-2, -1)
        for slot in range(first[start], first[end]):
            item = members[slot]
            near = objects[item, 0] != ignored
            for axis in range(3):
                near &= (boxes[item, 0, axis] <= most[axis]) & (boxes[item, 1, axis] >= least[axis])
            if near:
                a, b = _in_asset(frames, item, eye), _in_asset(frames, item, point)
                for part in range(objects[item, 1], objects[item, 2]):
                    if _cuts(
                        planes,
                        forms[part, 0],
                        forms[part, 1],
                        transform_point(parts, part, a),
                        transform_point(parts, part, b),
                    ):
                        return int(item), part
    return CLEAR
