"""The triangles of parts and assets, for renderers and exports."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Bytes, Floats
from simgen.world.assets import UPRIGHT, Asset, Part, Shape, Vec3, rotation_matrix
from simgen.world.materials import GLASS, MATERIAL_IDS, parse_colour

SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])

# The number of sides of a round part, at each level of detail.
_SIDES = (16, 8, 6)


class ColouredTriangles(NamedTuple):
    """A triangle soup: `corners` (N, 3, xyz), and each triangle's sRGB `colours` and index into `MATERIALS`."""

    corners: Floats
    colours: Bytes
    materials: Bytes

    def opaque_colours(self) -> Bytes:
        """The `opaque_colour` of each triangle."""
        is_glass = self.materials == MATERIAL_IDS["glass"]
        colours = self.colours.copy()
        colours[is_glass] = (colours[is_glass] + np.array(GLASS.reflection)) // 2
        return colours


def circle(sides: int) -> Floats:
    """The corners (sides, 2) of a regular polygon inscribed in the unit circle."""
    angles = (np.arange(sides) + 0.5) * (2 * math.pi / sides)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def face_normals(faces: Floats) -> Floats:
    """The normal of each triangle (N, 3, xyz). Its length is twice the area."""
    return np.asarray(np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]), dtype=np.float64)


def part_triangles(part: Part, detail: int = 0) -> Floats:
    """A part's surface as (N, 3 corners, xyz), wound counter-clockwise seen from outside. Detail 0 is the finest."""
    if part.points:
        unit = _hull_triangles(part.points)
    else:
        unit = _unit_triangles(part.shape, _SIDES[min(detail, len(_SIDES) - 1)])
    corners = unit * part.size
    if part.turn != UPRIGHT:
        corners = corners @ np.transpose(rotation_matrix(part.turn))
    return np.asarray(corners + part.centre)


@lru_cache(maxsize=1024)
def asset_triangles(asset: Asset, detail: int = 0) -> ColouredTriangles:
    """An asset's visible surface in its own frame: its mesh if it has one, else its parts."""
    if asset.mesh is not None:
        level = asset.mesh.levels[min(detail, len(asset.mesh.levels) - 1)]
        corners = level.vertices[level.faces].astype(np.float64) * asset.mesh_scale
        return ColouredTriangles(corners, level.colours, np.zeros(len(corners), np.uint8))
    faces = [part_triangles(part, detail) for part in asset.parts]
    per_part = [(*parse_colour(part.colour), MATERIAL_IDS[part.material]) for part in asset.parts]
    per_face = np.repeat(np.array(per_part, np.uint8), [len(each) for each in faces], axis=0)
    return ColouredTriangles(np.concatenate(faces), per_face[:, :3], per_face[:, 3])


@lru_cache
def _unit_triangles(shape: Shape, sides: int) -> Floats:
    """A shape that fills the unit cube, made by sweeping a ring along a profile of (scale, z)."""
    ring = SQUARE if shape in ("box", "wedge") else circle(sides) / 2
    if shape == "sphere":
        profile = [(math.sin(angle), -math.cos(angle) / 2) for angle in np.linspace(0, math.pi, sides // 2 + 1)]
    else:
        profile = [(0.0, -0.5), (1.0, -0.5), (0.0 if shape == "cone" else 1.0, 0.5), (0.0, 0.5)]
    rings = np.array([np.column_stack([ring * scale, np.full(len(ring), z)]) for scale, z in profile])
    if shape == "wedge":
        rings[2:, :, 2] = -rings[2:, :, 0]
    if len(ring) == 4:
        vertices = np.unique(rings[1:3].reshape(-1, 3), axis=0)
        return _hull_triangles(tuple(map(tuple, vertices.tolist())))
    lower, upper = rings[:-1], rings[1:]
    next_lower, next_upper = np.roll(lower, -1, axis=1), np.roll(upper, -1, axis=1)
    halves = [np.stack([lower, next_lower, next_upper], axis=2), np.stack([lower, next_upper, upper], axis=2)]
    faces = np.concatenate(halves).reshape(-1, 3, 3)
    return np.asarray(faces[np.linalg.norm(face_normals(faces), axis=1) > 1e-9], dtype=np.float64)


@lru_cache(maxsize=4096)
def _hull_triangles(points: tuple[Vec3, ...]) -> Floats:
    # SciPy takes half a second to import, and most worlds can be played without it.
    from scipy.spatial import ConvexHull

    # Qhull's option QJ perturbs the input, so that coplanar points have a hull too.
    hull = ConvexHull(points, qhull_options="QJ")
    faces = np.array(points)[hull.simplices]
    inward = np.einsum("ij,ij->i", face_normals(faces), hull.equations[:, :3]) < 0
    faces[inward] = faces[inward, ::-1]
    return np.asarray(faces, dtype=np.float64)
