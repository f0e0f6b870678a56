"""The triangles of parts and assets, for whatever draws or exports them."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Bytes, Floats
from simgen.world.assets import UPRIGHT, Asset, Part, Shape, Vec3, rotation_matrix
from simgen.world.materials import MATERIALS

SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])

_SIDES = (16, 8, 6)


class ColouredTriangles(NamedTuple):
    """`corners` (N, 3, xyz) in the asset's frame, with each triangle's RGB `colours` and index into `MATERIALS`."""

    corners: Floats
    colours: Bytes
    materials: Bytes


def circle(sides: int) -> Floats:
    angles = (np.arange(sides) + 0.5) * (2 * math.pi / sides)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def part_triangles(part: Part, detail: int = 0) -> Floats:
    """A part's surface as (N, 3 corners, xyz), wound counter-clockwise seen from outside. Detail 0 is the finest."""
    unit = _hull(part.points) if part.points else _solid(part.shape, _SIDES[min(detail, len(_SIDES) - 1)])
    sized = unit * part.size
    return np.asarray(
        (sized if part.turn == UPRIGHT else sized @ np.transpose(rotation_matrix(part.turn))) + part.centre
    )


@lru_cache(maxsize=1024)
def asset_triangles(asset: Asset, detail: int = 0) -> ColouredTriangles:
    """What an asset looks like: its mesh if it has one, else its parts."""
    if asset.mesh is not None:
        level = asset.mesh.levels[min(detail, len(asset.mesh.levels) - 1)]
        corners = level.vertices[level.faces].astype(np.float64) * asset.mesh_scale
        return ColouredTriangles(corners, level.colours, np.zeros(len(corners), np.uint8))
    faces = [part_triangles(part, detail) for part in asset.parts]
    looks = [(*bytes.fromhex(part.colour[1:]), MATERIALS.index(part.material)) for part in asset.parts]
    spread = np.repeat(np.array(looks, np.uint8), [len(each) for each in faces], axis=0)
    return ColouredTriangles(np.concatenate(faces), spread[:, :3], spread[:, 3])


@lru_cache
def _solid(shape: Shape, sides: int) -> Floats:
    ring = SQUARE if shape in ("box", "wedge") else circle(sides) / 2
    if shape == "sphere":
        profile = [(math.sin(angle), -math.cos(angle) / 2) for angle in np.linspace(0, math.pi, sides // 2 + 1)]
    else:
        profile = [(0.0, -0.5), (1.0, -0.5), (0.0 if shape == "cone" else 1.0, 0.5), (0.0, 0.5)]
    rings = np.array([np.column_stack([ring * scale, np.full(len(ring), z)]) for scale, z in profile])
    if shape == "wedge":
        rings[2:, :, 2] = -rings[2:, :, 0]
    if len(ring) == 4:
        return _hull(tuple(map(tuple, np.unique(rings[1:3].reshape(-1, 3), axis=0).tolist())))
    a, d = rings[:-1], rings[1:]
    b, c = np.roll(a, -1, axis=1), np.roll(d, -1, axis=1)
    faces = np.concatenate([np.stack([a, b, c], axis=2), np.stack([a, c, d], axis=2)]).reshape(-1, 3, 3)
    return np.asarray(faces[np.linalg.norm(face_normals(faces), axis=1) > 1e-9], dtype=np.float64)


@lru_cache(maxsize=4096)
def _hull(points: tuple[Vec3, ...]) -> Floats:
    # SciPy takes half a second to import, and most worlds can be played without it.
    from scipy.spatial import ConvexHull

    # Joggling gives points that lie in one plane a hull too.
    hull = ConvexHull(points, qhull_options="QJ")
    faces = np.array(points)[hull.simplices]
    inward = np.einsum("ij,ij->i", face_normals(faces), hull.equations[:, :3]) < 0
    faces[inward] = faces[inward, ::-1]
    return np.asarray(faces, dtype=np.float64)


def face_normals(faces: Floats) -> Floats:
    """The normal of each triangle (N, 3, xyz). Its length is twice the area."""
    return np.asarray(np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]), dtype=np.float64)
