"""Models: the shapes of assets, ceilings and floors, each as one run of floats. `culling.py` describes blocks.

But for the floor's, a model fills the cube from -1 to 1. There are two kinds:

- Solids: a block of boxes for each sixteen parts, with two more fields, a look and a shape. A shape is an index of
  `SHAPES`, or else minus the place of a hull's table. A block's stride is the number of its parts.
- Triangles: blocks of boxes, and after them the block of triangles that each box holds, with a look as a tenth field.

The models of users' meshes, kept once for all the worlds of a batch. One takes up to a megabyte.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.render.camera.culling import BOX_FIELDS, in_blocks, neighbourly_order, upright_boxes
from simgen.render.camera.primitives import ONE_SIDED, PAINT, SHAPES, TWO_SIDED, hull_table
from simgen.render.camera.shading import look_of
from simgen.render.camera.simd import LANES
from simgen.render.geometry import FlatSurface, floor_surfaces
from simgen.world.assets import Asset, AssetMesh, Vec3, rotation_matrix
from simgen.world.world import World

SOLIDS = -1
"""The kind of a model that is not of triangles."""
SOLID_FIELDS, TRIANGLE_FIELDS = BOX_FIELDS + 2, 10

_SHAPES = {shape: code for code, shape in enumerate(SHAPES)}
_THINNEST = 1e-6


@dataclass(frozen=True)
class PackedModel:
    """`floats` hold `count` solids or triangles, and `box` is where the cube from -1 to 1 is in their own frame.

    A model that is in a `MeshStore` has no floats here, and says where it is `stored_at`.
    """

    floats: Floats32
    count: int
    kind: int
    box: Floats
    stored_at: int | None = None


def solid_models(assets: Sequence[Asset]) -> tuple[list[Floats32], list[PackedModel]]:
    """The tables of hulls, with which the world's floats must begin, and each asset's model."""
    # The first table is a stand-in, since a shape of 0 is a box.
    hulls, rows = [np.zeros(1, np.float32)], []
    places: dict[tuple[Vec3, ...], int] = {}
    for asset in assets:
        for part in asset.parts:
            shape = _SHAPES.get(part.shape)
            if shape is None and (shape := places.get(part.points)) is None:
                shape = places[part.points] = -sum(map(len, hulls))
                hulls.append(hull_table(part.shape, part.points))
            a, b, c = rotation_matrix(part.turn)
            rows.append((*part.size, *part.centre, *a, *b, *c, look_of(part.colour, part.material), shape))
    counts = [len(asset.parts) for asset in assets]
    ends = np.cumsum([0, *counts])
    floats, boxes = np.empty(SOLID_FIELDS * len(rows), np.float32), np.zeros((len(assets), 4, 3))
    _pack_solids(np.array(rows, np.float64).reshape(-1, 17), ends, floats, floats.view(np.int32), boxes)
    runs = np.split(floats, SOLID_FIELDS * ends[1:-1])
    return hulls, [PackedModel(run, count, SOLIDS, box) for run, count, box in zip(runs, counts, boxes, strict=False)]


@kernel
def _pack_solids(rows: Floats, ends: Ints, floats: Floats32, ints: NDArray[np.int32], boxes: Floats) -> None:
    """A row is a part's size (3), centre (3), rotation (9), look and shape."""
    for asset in range(len(boxes)):
        first, last = ends[asset], ends[asset + 1]
        for axis in range(3):
            low, high = (math.inf, -math.inf) if last > first else (0.0, 0.0)
            for part in range(first, last):
                reach = 0.0
                for own in range(3):
                    reach += abs(rows[part, 6 + 3 * axis + own]) * max(rows[part, own], _THINNEST) / 2
                low, high = min(low, rows[part, 3 + axis] - reach), max(high, rows[part, 3 + axis] + reach)
            boxes[asset, axis, axis], boxes[asset, 3, axis] = (high - low) / 2, (high + low) / 2
        for part in range(first, last):
            lane = (part - first) % LANES
            at, stride = SOLID_FIELDS * (part - lane) + lane, min(LANES, last - (part - lane))
            for axis in range(3):
                half = boxes[asset, axis, axis]
                for own in range(3):
                    length = max(rows[part, own], _THINNEST) / 2
                    floats[at + stride * (3 * own + axis)] = rows[part, 6 + 3 * axis + own] * length / half
                floats[at + stride * (9 + axis)] = (rows[part, 3 + axis] - boxes[asset, 3, axis]) / half
            ints[at + stride * BOX_FIELDS], ints[at + stride * (BOX_FIELDS + 1)] = rows[part, 15], rows[part, 16]


@lru_cache(maxsize=8)
def mesh_model(mesh: AssetMesh) -> PackedModel:
    """Always the finest level: a coarser one strays by centimetres, and culling leaves little of a far mesh to draw."""
    level = mesh.levels[0]
    corners = level.vertices[level.faces].astype(np.float64)
    order = neighbourly_order(corners.mean(axis=1))
    return _fitted(corners[order], level.colours[order] @ np.array([1, 1 << 8, 1 << 16]), TWO_SIDED)


def ceiling_model(sheet: FlatSurface) -> PackedModel:
    corners = _facing_up(sheet)[:, ::-1]
    return _fitted(corners, np.full(len(corners), look_of(sheet.finish.colour, sheet.finish.material)), ONE_SIDED)


def floor_model(world: World) -> tuple[int, PackedModel]:
    """The look of the bare ground, and what is painted on it, in the world's frame."""
    endless, *sheets = floor_surfaces(world, endless=True)
    if sheets[0].finish == endless.finish:
        del sheets[0]
    faces = [_facing_up(sheet) for sheet in sheets]
    looks = np.repeat([look_of(s.finish.colour, s.finish.material) for s in sheets], [len(each) for each in faces])
    floats = _triangle_floats(np.concatenate([np.empty((0, 3, 3)), *faces]), looks.astype(np.int64))
    return look_of(endless.finish.colour, endless.finish.material), PackedModel(floats, len(looks), PAINT, np.eye(4, 3))


def _facing_up(sheet: FlatSurface) -> Floats:
    corners = sheet.triangles()
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return np.where((a[:, 0] * b[:, 1] < a[:, 1] * b[:, 0])[:, None, None], corners[:, ::-1], corners)


def _fitted(corners: Floats, looks: Ints, kind: int) -> PackedModel:
    box = upright_boxes(corners.min(axis=(0, 1))[None], corners.max(axis=(0, 1))[None])[0]
    return PackedModel(_triangle_floats((corners - box[3]) / box.diagonal(), looks), len(corners), kind, box)


def _triangle_floats(corners: Floats, looks: Ints) -> Floats32:
    rows = np.empty((len(corners), TRIANGLE_FIELDS), np.float32)
    rows[:, :9], rows.view(np.int32)[:, 9] = corners.reshape(-1, 9), looks
    blocks = in_blocks(rows)
    points = blocks[:, :9].reshape(-1, 3, 3, LANES).astype(np.float64)
    boxes = upright_boxes(points.min(axis=(1, 3)), points.max(axis=(1, 3)))
    return np.concatenate([in_blocks(boxes).ravel(), blocks.ravel()])


_NO_FLOATS = np.empty(0, np.float32)


class MeshStore:
    """It takes meshes until it holds `cap` bytes, and never drops one. Worlds keep their own copies of any more."""

    def __init__(self, cap: float) -> None:
        self.floats = _NO_FLOATS
        self._room, self._used = int(cap) // _NO_FLOATS.itemsize, 0
        self._kept: dict[str, PackedModel] = {}

    def model(self, mesh: AssetMesh) -> PackedModel:
        if mesh.id in self._kept:
            return self._kept[mesh.id]
        model, start = mesh_model(mesh), self._used
        if (end := start + len(model.floats)) > self._room:
            return model
        if end > len(self.floats):
            self.floats = np.pad(self.floats[:start], (0, min(2 * end, self._room) - start))
        self.floats[start:end], self._used = model.floats, end
        self._kept[mesh.id] = replace(model, floats=_NO_FLOATS, stored_at=start)
        return self._kept[mesh.id]
