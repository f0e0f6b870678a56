"""A world as the cameras read it: instances of packed models, under a two-level hierarchy of bounding boxes.

An instance is an object or a ceiling. It has a model, which all instances of one asset share, and a box in the world
that the model is scaled to fill. `culling.py` describes blocks and boxes. A model is a contiguous run of floats. Every
model except the floor's is normalised to the cube from -1 to 1. There are two kinds:

- Solids: a block of boxes for each sixteen parts, with two more fields, a surface and a shape. A shape is an index of
  `SHAPES`, or else minus the offset of a hull's table. A block's stride is the number of its parts.
- Triangles: blocks of boxes, and after them the block of triangles that each box holds, with a surface as field ten.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.render.camera.culling import BOX_FIELDS
from simgen.render.camera.primitives import DECAL, ONE_SIDED, SHAPES, TWO_SIDED, hull_table
from simgen.render.camera.shading import lighting_constants, pack_surface
from simgen.render.camera.simd import LANES
from simgen.render.geometry import FlatSurface, apply_poses, ceiling_surfaces, floor_surfaces, object_poses, part_row
from simgen.world.assets import UNSCALED, Asset, AssetMesh, Vec3
from simgen.world.world import World

SOLIDS = -1
"""The kind of a model that is not made of triangles."""
SOLID_FIELDS = BOX_FIELDS + 2
TRIANGLE_FIELDS = 10

START, COUNT, KIND, LABEL, INSTANCE_COLUMNS = range(5)
"""The columns of `instances`. A model begins at `START` in `models`, or if negative at `~START` in the store."""

_SHAPE_IDS = {shape: index for index, shape in enumerate(SHAPES)}
# Column offsets in a table of parts. Size, centre and rotation make up a `part_row`.
_SIZE, _CENTRE, _ROTATION = range(0, 9, 3)
_SURFACE, _SHAPE, _PART_COLUMNS = range(15, 18)
_MIN_PART_SIZE = 1e-6
_MIN_HALF_SIZE = 1e-4
_NO_FLOATS = np.empty(0, np.float32)


@dataclass(frozen=True)
class PackedModel:
    """A run of `floats` with `count` solids or triangles. `box` maps the cube from -1 to 1 into their own frame.

    A model that is in a `MeshStore` has no floats here, and `stored_at` is its offset in the store.
    """

    floats: Floats32
    count: int
    kind: int
    box: Floats
    stored_at: int | None = None


class SceneConstants(NamedTuple):
    """The scalars of a `CameraScene`. `max_planes` is the most planes that any hull has."""

    decal_count: int
    ground_surface: int
    ground_label: int
    sky_label: int
    max_planes: int


class CameraScene(NamedTuple):
    """The arrays from which the cameras draw one world.

    Attributes:
        groups: Blocks of axis-aligned boxes, each of which holds one block of `boxes`.
        boxes: Blocks of the instances' boxes, in the world.
        instances: A row for each instance.
        models: The hulls' tables and the models, end to end.
        instance_of: The instance of each object.
        local_boxes: Each object's box in its asset's frame.
        decals: The model of the floors and regions, in the world's frame.
        constants: The `SceneConstants`, as an array.
        lighting: The `lighting_constants`.
    """

    groups: Floats32
    boxes: Floats32
    instances: Ints
    models: Floats32
    instance_of: Ints
    local_boxes: Floats32
    decals: Floats32
    constants: Ints
    lighting: Floats32


class MeshStore:
    """The models of imported meshes, kept once for all the worlds of a batch. A triangle takes 43 bytes.

    It accepts meshes up to `max_bytes`, and never evicts one. Each world keeps its own copy of a mesh that did not fit.
    """

    def __init__(self, max_bytes: float) -> None:
        self.floats = _NO_FLOATS
        self._capacity = int(max_bytes) // _NO_FLOATS.itemsize
        self._used = 0
        self._models: dict[str, PackedModel] = {}

    def model(self, mesh: AssetMesh) -> PackedModel:
        """Return a mesh's model, which is stored here if there is room."""
        if mesh.id in self._models:
            return self._models[mesh.id]
        model = _mesh_model(mesh)
        start, end = self._used, self._used + len(model.floats)
        if end > self._capacity:
            return model
        if end > len(self.floats):
            self.floats = np.pad(self.floats[:start], (0, min(2 * end, self._capacity) - start))
        self.floats[start:end] = model.floats
        self._used = end
        self._models[mesh.id] = replace(model, floats=_NO_FLOATS, stored_at=start)
        return self._models[mesh.id]


def build_camera_scene(
    world: World, store: MeshStore, label_of: Callable[[str], int], has_colour: bool = True
) -> CameraScene:
    """Pack a world for the cameras. Without `has_colour`, the decals and the lighting are left out.

    `label_of` gives the semantic label of a category, and of "floor", "ceiling" and "nothing".
    """
    objects = world.objects
    assets = {id(item.asset): item.asset for item in objects if item.asset.mesh is None}
    meshes = dict.fromkeys(item.asset.mesh for item in objects if item.asset.mesh is not None)
    hulls, solids = _solid_models(list(assets.values()))
    asset_models = dict(zip([*assets, *meshes], [*solids, *map(store.model, meshes)], strict=True))
    ceilings = [
        _ceiling_model(surface)
        for surface in ceiling_surfaces(world)
        if surface.finish.material != "glow" and surface.area.area > 0
    ]
    floats, starts = _concatenate_models(hulls, [*asset_models.values(), *ceilings])

    models = [asset_models[item.asset.mesh or id(item.asset)] for item in objects] + ceilings
    labels = [label_of(item.category) for item in objects] + [label_of("ceiling")] * len(ceilings)
    rows = [(starts[id(model)], model.count, model.kind, label) for model, label in zip(models, labels, strict=True)]
    stretches = [UNSCALED if item.asset.mesh is None else item.asset.mesh_scale for item in objects]
    local_boxes = np.reshape([model.box for model in models], (-1, 4, 3))
    local_boxes[: len(objects)] *= np.reshape(stretches, (-1, 1, 3))
    boxes = apply_poses(local_boxes, np.vstack([object_poses(objects), np.zeros((len(ceilings), 4))]))
    order = _morton_order(boxes[:, 3] * (1, 1, 0))
    blocks = _to_blocks(boxes[order])

    ground_surface, decals = _floor_model(world) if has_colour else (0, PackedModel(_NO_FLOATS, 0, DECAL, np.eye(4, 3)))
    constants = SceneConstants(
        decal_count=decals.count,
        ground_surface=ground_surface,
        ground_label=label_of("floor"),
        sky_label=label_of("nothing"),
        max_planes=max(int(hull[0]) for hull in hulls),
    )
    return CameraScene(
        groups=_bound_blocks(blocks, len(order)),
        boxes=blocks,
        instances=np.array(rows, np.int64).reshape(-1, INSTANCE_COLUMNS)[order],
        models=floats,
        instance_of=np.argsort(order)[: len(objects)],
        local_boxes=local_boxes[: len(objects)].astype(np.float32),
        decals=decals.floats,
        constants=np.array(constants, np.int64),
        lighting=lighting_constants(world.ambience, bool(world.rooms)) if has_colour else _NO_FLOATS,
    )


@kernel
def move_objects(scene: CameraScene, objects: Ints, matrices: Floats) -> tuple[Floats32, Floats32]:
    """Return new `groups` and `boxes`, given a matrix (3, 4) from asset to world for each of some objects."""
    boxes = scene.boxes.copy()
    for n in range(len(objects)):
        instance = scene.instance_of[objects[n]]
        local_box = scene.local_boxes[objects[n]]
        for vector in range(4):
            for axis in range(3):
                value = matrices[n, axis, 3] if vector == 3 else 0.0
                for k in range(3):
                    value += matrices[n, axis, k] * local_box[vector, k]
                boxes[instance // LANES, 3 * vector + axis, instance % LANES] = value
    return _bound_blocks(boxes, len(scene.instances)), boxes


def _concatenate_models(hulls: list[Floats32], models: list[PackedModel]) -> tuple[Floats32, dict[int, int]]:
    """Return the hulls' and the models' floats as one array, and the `START` of each model, keyed by `id(model)`."""
    offsets = accumulate((len(model.floats) for model in models), initial=sum(map(len, hulls)))
    starts = {
        id(model): offset if model.stored_at is None else ~model.stored_at
        for model, offset in zip(models, offsets, strict=False)
    }
    # A load reads sixteen floats, however few are wanted.
    padding = np.zeros(LANES, np.float32)
    return np.concatenate([*hulls, *(model.floats for model in models), padding]), starts


def _solid_models(assets: Sequence[Asset]) -> tuple[list[Floats32], list[PackedModel]]:
    """The tables of the hulls, with which a scene's `models` must begin, and each asset's model."""
    # The first table is a placeholder, since a shape of 0 is a box.
    hulls = [np.zeros(1, np.float32)]
    hull_shapes: dict[tuple[Vec3, ...], int] = {}
    rows = []
    for asset in assets:
        for part in asset.parts:
            shape = _SHAPE_IDS.get(part.shape)
            if shape is None:
                shape = hull_shapes.get(part.points)
            if shape is None:
                shape = hull_shapes[part.points] = -sum(map(len, hulls))
                hulls.append(hull_table(part.shape, part.points))
            rows.append((*part_row(part), pack_surface(part.colour, part.material), shape))
    counts = [len(asset.parts) for asset in assets]
    offsets = np.cumsum([0, *counts])
    floats = np.empty(SOLID_FIELDS * len(rows), np.float32)
    boxes = np.zeros((len(assets), 4, 3))
    _pack_solids(np.array(rows, np.float64).reshape(-1, _PART_COLUMNS), offsets, floats, floats.view(np.int32), boxes)
    runs = np.split(floats, SOLID_FIELDS * offsets[1:-1])
    return hulls, [PackedModel(run, count, SOLIDS, box) for run, count, box in zip(runs, counts, boxes, strict=False)]


@kernel
def _pack_solids(parts: Floats, offsets: Ints, floats: Floats32, ints: NDArray[np.int32], boxes: Floats) -> None:
    """Fit each asset's box, and write its parts relative to that. `ints` is a view of `floats`."""
    for asset in range(len(boxes)):
        first, end = offsets[asset], offsets[asset + 1]
        for axis in range(3):
            low, high = (math.inf, -math.inf) if end > first else (0.0, 0.0)
            for part in range(first, end):
                radius = 0.0
                for k in range(3):
                    radius += (
                        abs(parts[part, _ROTATION + 3 * axis + k]) * max(parts[part, _SIZE + k], _MIN_PART_SIZE) / 2
                    )
                low = min(low, parts[part, _CENTRE + axis] - radius)
                high = max(high, parts[part, _CENTRE + axis] + radius)
            boxes[asset, axis, axis] = (high - low) / 2
            boxes[asset, 3, axis] = (high + low) / 2
        for part in range(first, end):
            lane = (part - first) % LANES
            at = SOLID_FIELDS * (part - lane) + lane
            stride = min(LANES, end - (part - lane))
            for axis in range(3):
                half = boxes[asset, axis, axis]
                for k in range(3):
                    length = max(parts[part, _SIZE + k], _MIN_PART_SIZE) / 2
                    floats[at + stride * (3 * k + axis)] = parts[part, _ROTATION + 3 * axis + k] * length / half
                floats[at + stride * (9 + axis)] = (parts[part, _CENTRE + axis] - boxes[asset, 3, axis]) / half
            ints[at + stride * BOX_FIELDS] = parts[part, _SURFACE]
            ints[at + stride * (BOX_FIELDS + 1)] = parts[part, _SHAPE]


@lru_cache(maxsize=8)
def _mesh_model(mesh: AssetMesh) -> PackedModel:
    """Pack the finest level: coarser levels are off by centimetres, and culling makes distant meshes cheap."""
    level = mesh.levels[0]
    corners = level.vertices[level.faces].astype(np.float64)
    order = _morton_order(corners.mean(axis=1))
    return _triangle_model(corners[order], level.colours[order] @ np.array([1, 1 << 8, 1 << 16]), TWO_SIDED)


def _ceiling_model(ceiling: FlatSurface) -> PackedModel:
    facing_down = ceiling.triangles()[:, ::-1]
    return _triangle_model(facing_down, np.full(len(facing_down), _surface_of(ceiling)), ONE_SIDED)


def _floor_model(world: World) -> tuple[int, PackedModel]:
    """The surface of the ground plane, and the decals on it, in the world's frame."""
    plane, *layers = floor_surfaces(world, endless=True)
    if layers[0].finish == plane.finish:
        del layers[0]
    faces = [layer.triangles() for layer in layers]
    surfaces = np.repeat([_surface_of(layer) for layer in layers], [len(each) for each in faces])
    floats = _pack_triangles(np.concatenate([np.empty((0, 3, 3)), *faces]), surfaces.astype(np.int64))
    return _surface_of(plane), PackedModel(floats, len(surfaces), DECAL, np.eye(4, 3))


def _surface_of(flat: FlatSurface) -> int:
    return pack_surface(flat.finish.colour, flat.finish.material)


def _triangle_model(corners: Floats, surfaces: Ints, kind: int) -> PackedModel:
    (box,) = _aligned_boxes(corners.min(axis=(0, 1))[None], corners.max(axis=(0, 1))[None])
    return PackedModel(_pack_triangles((corners - box[3]) / box.diagonal(), surfaces), len(corners), kind, box)


def _pack_triangles(corners: Floats, surfaces: Ints) -> Floats32:
    rows = np.empty((len(corners), TRIANGLE_FIELDS), np.float32)
    rows[:, :9] = corners.reshape(-1, 9)
    rows.view(np.int32)[:, 9] = surfaces
    blocks = _to_blocks(rows)
    points = blocks[:, :9].reshape(-1, 3, 3, LANES).astype(np.float64)
    boxes = _aligned_boxes(points.min(axis=(1, 3)), points.max(axis=(1, 3)))
    return np.concatenate([_to_blocks(boxes).ravel(), blocks.ravel()])


def _morton_order(points: Floats) -> Ints:
    """The order of points (N, xyz) along a Z curve, in which each run of sixteen lies close together."""
    if not len(points):
        return np.empty(0, np.int64)
    cells = ((points - points.min(axis=0)) * (1023 / max(np.ptp(points, axis=0).max(), 1e-9))).astype(np.int64)
    for shift, mask in ((16, 0x030000FF), (8, 0x0300F00F), (4, 0x030C30C3), (2, 0x09249249)):
        cells = (cells | cells << shift) & mask
    return np.argsort(cells @ (1, 2, 4), kind="stable")


def _aligned_boxes(low: Floats, high: Floats) -> Floats:
    """The axis-aligned boxes (N, 4, xyz) between corners (N, xyz)."""
    boxes = np.zeros((len(low), 4, 3))
    boxes[:, range(3), range(3)] = np.maximum((high - low) / 2, _MIN_HALF_SIZE)
    boxes[:, 3] = (low + high) / 2
    return boxes


def _to_blocks(rows: Floats | Floats32) -> Floats32:
    """Transpose rows (N, ...) into blocks (N / 16, fields, 16). The last row is repeated as padding."""
    rows = rows.reshape(len(rows), int(np.prod(rows.shape[1:])))
    padded = rows[np.minimum(np.arange(len(rows) + -len(rows) % LANES), len(rows) - 1)]
    return np.ascontiguousarray(padded.reshape(-1, LANES, rows.shape[1]).transpose(0, 2, 1), np.float32)


@kernel
def _bound_blocks(blocks: Floats32, count: int) -> Floats32:
    """Blocks of axis-aligned boxes, each of which holds one block of the first `count` boxes."""
    groups = np.zeros(((len(blocks) + LANES - 1) // LANES, BOX_FIELDS, LANES), np.float32)
    for block in range(len(blocks)):
        for axis in range(3):
            low, high = np.inf, -np.inf
            for lane in range(min(LANES, count - block * LANES)):
                radius = abs(blocks[block, axis, lane]) + abs(blocks[block, 3 + axis, lane])
                radius += abs(blocks[block, 6 + axis, lane])
                low = min(low, blocks[block, 9 + axis, lane] - radius)
                high = max(high, blocks[block, 9 + axis, lane] + radius)
            groups[block // LANES, 4 * axis, block % LANES] = (high - low) / 2
            groups[block // LANES, 9 + axis, block % LANES] = (high + low) / 2
    return groups
