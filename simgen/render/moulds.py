"""Moulds: triangles with normals, which any number of pieces share by stretching and turning them."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simgen.kernel import Floats, Floats32, Ints, kernel
from simgen.render.colours import LINEAR
from simgen.render.vectors import cross, dot, minus, moved, unit, vector
from simgen.world.assets import Part, Shape, Vec3
from simgen.world.meshes import AssetMesh
from simgen.world.surfaces import circle, part_triangles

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
