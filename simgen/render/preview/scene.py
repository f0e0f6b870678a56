"""Moulds: triangles with normals, which any number of pieces share by stretching and turning them.

A world as the kernels read it: pieces, each a mould that is stretched, turned, moved and coloured.

Nothing is copied for each piece's triangles, so a city costs little more memory than its list of parts.
"""

import math
from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simgen.core.kernel import Bools, Floats, Floats32, Ints, kernel
from simgen.render.geometry import FlatSurface
from simgen.render.lighting import LINEAR, linear
from simgen.render.preview.projection import PreviewCamera
from simgen.render.vectors import cross, dot, minus, moved, unit, vector
from simgen.world.assets import UPRIGHT, Asset, AssetMesh, Part, Shape, Vec3, rotation_matrix
from simgen.world.materials import MATERIALS
from simgen.world.surfaces import circle, part_triangles
from simgen.world.world import SceneObject

ROUND = ("cylinder", "cone", "sphere")

# Faces that meet at less than this, in degrees, are shaded as one curved surface. A coarse cylinder's meet at 60.
_ROUND_CREASE, _MESH_CREASE = 65.0, 35.0
_FINE_SIDES = 40


class InstancedMesh(NamedTuple):
    """`corners` and their `normals`, both (N, 3, xyz), and each triangle's `tint`, a factor on a piece's colour."""

    corners: Floats
    normals: Floats32
    tints: Floats32


def faceted(corners: Floats) -> InstancedMesh:
    return _mould(corners, np.arange(3 * len(corners)), 0.0)


@lru_cache(maxsize=1024)
def part_mould(shape: Shape, points: tuple[Vec3, ...], detail: int) -> InstancedMesh:
    """A shape that fills the unit box around the origin. Detail -1 is for a round one that is seen from close by."""
    points = _fine_points(shape) if detail < 0 else points
    corners = part_triangles(
        Part("hull" if points else shape, (1.0, 1.0, 1.0), (0.0, 0.0, 0.0), "#ffffff", points=points), max(0, detail)
    )
    if shape not in ROUND:
        return faceted(corners)
    _, vertices = np.unique(corners.reshape(-1, 3).round(9) + 0.0, axis=0, return_inverse=True)
    return _mould(corners, vertices.ravel(), _ROUND_CREASE)


def _fine_points(shape: Shape) -> tuple[Vec3, ...]:
    profile = [(1.0, -1.0), (float(shape == "cylinder"), 1.0)]
    if shape == "sphere":
        profile = [(round(math.sin(a), 9), math.cos(a)) for a in np.linspace(0, math.pi, _FINE_SIDES // 2 + 1)]
    ring = circle(_FINE_SIDES).tolist()
    return tuple(sorted({(x * radius / 2, y * radius / 2, z / 2) for radius, z in profile for x, y in ring}))


@lru_cache(maxsize=32)
def mesh_mould(mesh: AssetMesh, detail: int) -> InstancedMesh:
    level = mesh.levels[detail]
    mould = _mould(level.vertices[level.faces].astype(np.float64), level.faces.ravel().astype(np.int64), _MESH_CREASE)
    return mould._replace(tints=LINEAR[level.colours].astype(np.float32))


def _mould(corners: Floats, vertices: Ints, crease: float) -> InstancedMesh:
    corners, normals = np.ascontiguousarray(corners), np.empty(corners.shape, np.float32)
    _smooth(corners, vertices, np.argsort(vertices, kind="stable"), math.cos(math.radians(crease + 0.01)), normals)
    return InstancedMesh(corners, normals, np.ones((len(corners), 3), np.float32))


@kernel
def _facing(corners: Floats, corner: int) -> tuple[Vec3, float]:
    """The normal of a corner's triangle, and the angle at that corner."""
    n, k = corner // 3, corner % 3
    a = unit(minus(vector(corners, n, (k + 1) % 3), vector(corners, n, k)))
    b = unit(minus(vector(corners, n, (k + 2) % 3), vector(corners, n, k)))
    return unit(cross(a, b)), math.acos(min(1.0, max(-1.0, dot(a, b))))


@kernel
def _smooth(corners: Floats, vertices: Ints, order: Ints, least: float, normals: Floats32) -> None:
    """Give each corner the mean normal of the faces at its vertex that lie nearly as its own does."""
    first = 0
    while first < len(order):
        last = first + 1
        # The bound keeps the work linear at the hub of a huge fan.
        while last < len(order) and vertices[order[last]] == vertices[order[first]] and last - first < 64:
            last += 1
        for at in range(first, last):
            own, _ = _facing(corners, order[at])
            total = moved((0.0, 0.0, 0.0), own, 1e-9)
            for other in range(first, last):
                normal, angle = _facing(corners, order[other])
                if dot(own, normal) >= least:
                    total = moved(total, normal, angle)
            n, k = order[at] // 3, order[at] % 3
            normals[n, k, 0], normals[n, k, 1], normals[n, k, 2] = unit(total)
        first = last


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
