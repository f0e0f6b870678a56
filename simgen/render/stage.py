"""A world as the kernels read it: pieces, each a mould that is stretched, turned, moved and coloured.

Nothing is copied for each piece's triangles, so a city costs little more memory than its list of parts.
"""

from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.kernel import Bools, Floats, Floats32, Ints
from simgen.render.camera import PreviewCamera
from simgen.render.colours import linear
from simgen.render.floors import FlatSurface
from simgen.render.moulds import ROUND, InstancedMesh, faceted, mesh_mould, part_mould
from simgen.world.assets import UPRIGHT, Asset, Part, rotation_matrix
from simgen.world.materials import MATERIALS
from simgen.world.world import SceneObject

FLAT = -1
"""The owner of a piece that is a floor or a ceiling."""

# A round part gets a finer mould from each of these widths, in pixels.
_WIDTHS = (5, 14, 70)
_MESH_TRIANGLES_PER_PIXEL = 1.0
_UNTURNED = (*rotation_matrix(UPRIGHT)[0], *rotation_matrix(UPRIGHT)[1], *rotation_matrix(UPRIGHT)[2])
_CODES = {name: code for code, name in enumerate(MATERIALS)}


class PreviewScene(NamedTuple):
    """The first three arrays hold every mould, end to end. The others but the last have a row for each piece.

    `frames` (4, xyz) are where a mould's axes and origin go, and `duals` (3, xyz) are the rows of the inverse.
    `spans` are a piece's first triangle in `corners`, how many it has, and the id of the first: ids number the
    triangles of all pieces, and `piece_of` leads back. `radii` bound the pieces about their origins.
    An `open` piece shows both sides. `owners` index the objects.
    """

    corners: Floats
    normals: Floats32
    tints: Floats32
    frames: Floats
    duals: Floats
    spans: Ints
    radii: Floats
    colours: Floats
    materials: Ints
    open: Bools
    owners: Ints
    piece_of: NDArray[np.int32]


def build_preview_scene(
    objects: Sequence[SceneObject], sheets: Sequence[FlatSurface], camera: PreviewCamera
) -> PreviewScene:
    """The sheets and then the objects, each as finely as it is large in a camera's picture."""
    moulds = [faceted(sheet.triangles()) for sheet in sheets]
    rows = [(1, 1, 1, 0, 0, 0, *_UNTURNED, *linear(s.finish.colour), _CODES[s.finish.material], 1) for s in sheets]
    tables, known = [np.array(rows, np.float64).reshape(-1, 20)], {}
    for item, scale in zip(objects, _pixels_per_metre(objects, camera), strict=True):
        if id(item.asset) not in known:
            known[id(item.asset)] = _table(item.asset)
        tables.append(known[id(item.asset)])
        moulds += _moulds(item.asset, scale)
    table = np.concatenate(tables)
    owners = np.repeat(np.arange(FLAT, len(objects)), [len(each) for each in tables])
    frames = _frames(table, np.array([*((*item.position, item.yaw) for item in objects), (0, 0, 0, 0)])[owners])

    distinct = {id(mould): mould for mould in moulds}
    numbers = {key: n for n, key in enumerate(distinct)}
    chosen = np.array([numbers[id(mould)] for mould in moulds])
    lengths = np.array([len(mould.corners) for mould in distinct.values()])
    reach = np.array([np.abs(mould.corners).max(axis=(0, 1), initial=0) for mould in distinct.values()])
    counts, axes = lengths[chosen], frames[:, :3]
    corners, normals, tints = (np.concatenate(arrays) for arrays in zip(*distinct.values(), strict=True))
    return PreviewScene(
        corners,
        normals,
        tints,
        frames,
        axes / np.square(axes).sum(axis=2, keepdims=True),
        np.column_stack([(lengths.cumsum() - lengths)[chosen], counts, counts.cumsum() - counts]),
        np.linalg.norm(reach[chosen] * table[:, :3], axis=1),
        table[:, 15:18].copy(),
        table[:, 18].astype(np.int64),
        table[:, 19] > 0,
        owners,
        np.repeat(np.arange(len(counts), dtype=np.int32), counts),
    )


def _table(asset: Asset) -> Floats:
    """A row for each piece: size (3), centre (3), rotation (9), colour (3), material, and whether it is open."""
    if asset.mesh is not None:
        return np.array([(*asset.mesh_scale, 0, 0, 0, *_UNTURNED, 1, 1, 1, _CODES["plain"], 1)], np.float64)
    return np.array([_row(part) for part in asset.parts], np.float64).reshape(-1, 20)


def _row(part: Part) -> tuple[float, ...]:
    a, b, c = rotation_matrix(part.turn)
    return (*part.size, *part.centre, *a, *b, *c, *linear(part.colour), _CODES[part.material], 0)


def _frames(table: Floats, poses: Floats) -> Floats:
    axes = table[:, 6:15].reshape(-1, 3, 3).transpose(0, 2, 1) * np.maximum(table[:, :3, None], 1e-6)
    x, y, z = np.concatenate([axes, table[:, None, 3:6]], axis=1).transpose(2, 0, 1)
    cos, sin = np.cos(np.radians(poses[:, 3:])), np.sin(np.radians(poses[:, 3:]))
    frames = np.stack([cos * x - sin * y, sin * x + cos * y, z], axis=2)
    frames[:, 3] += poses[:, :3]
    return np.ascontiguousarray(frames)


def _pixels_per_metre(objects: Sequence[SceneObject], camera: PreviewCamera) -> list[float]:
    places = np.array([item.position for item in objects]).reshape(-1, 3)
    distances = np.linalg.norm(places - camera.eye, axis=1) if camera.perspective else np.ones(len(places))
    return list((camera.focal / np.maximum(distances, 0.1)).tolist())


def _moulds(asset: Asset, scale: float) -> list[InstancedMesh]:
    if asset.mesh is not None:
        enough = _MESH_TRIANGLES_PER_PIXEL * (max(asset.size) * scale) ** 2
        too_fine = sum(len(level.faces) > enough for level in asset.mesh.levels[:-1])
        return [mesh_mould(asset.mesh, too_fine)]
    return [
        part_mould(part.shape, part.points, 2 - bisect(_WIDTHS, part.size[0] * scale) if part.shape in ROUND else 0)
        for part in asset.parts
    ]
