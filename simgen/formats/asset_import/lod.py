"""Levels of detail: the same shape and colours in fewer and fewer triangles."""

import fast_simplification
import numpy as np
from scipy.spatial import KDTree

from simgen.core.kernel import Floats, Ints
from simgen.formats.meshes.colours import refined, triangle_colours
from simgen.formats.meshes.model import MeshPiece
from simgen.formats.textures import to_srgb
from simgen.formats.triangles import sample_surface, triangle_areas, weld_vertices
from simgen.world.assets import AssetMesh, MeshLod, make_mesh

# For each level: the triangles to aim for, and how far it may stray from the file, as a share of the diagonal.
LEVELS = ((20_000, 0.01), (2_000, 0.02), (200, 0.04))

_FOR_COLOUR = 6_000
_DENSE, _SPARSE = 60_000, 4_000


def build_lod_mesh(pieces: list[MeshPiece]) -> AssetMesh:
    """A level that would stray too far gets more triangles, and is left out if it then saves little."""
    corners = np.concatenate([piece.corners for piece in pieces])
    vertices, faces = weld_vertices(corners)
    # Some files hold each face twice, once for each side. Pictures show both sides of one.
    if len(once := _distinct(faces)) < len(faces):
        kept = np.split(np.isin(np.arange(len(faces)), once), np.cumsum([len(each.corners) for each in pieces])[:-1])
        pieces = [piece.only(chosen) for piece, chosen in zip(pieces, kept, strict=True) if chosen.any()]
        corners, faces = corners[once], faces[once]
    if len(faces) < LEVELS[0][0]:
        pieces = refined(pieces, min(_FOR_COLOUR, LEVELS[0][0] - len(faces)))
        corners = np.concatenate([piece.corners for piece in pieces])
    paint = triangle_colours(pieces)
    original = _Original(corners, paint)
    levels = [_detail(*weld_vertices(corners), paint)] if len(corners) <= LEVELS[0][0] else []
    for aim, tolerance in LEVELS:
        if not levels or len(levels[-1].faces) > aim:
            vertices, faces = original.simplified(vertices, faces, aim, tolerance)
            if not levels or len(faces) <= 0.7 * len(levels[-1].faces):
                levels.append(_detail(vertices, faces, original.colours(vertices[faces])))
    return make_mesh(levels)


def _distinct(faces: Ints) -> Ints:
    ordered = np.sort(faces, axis=1)
    order = np.lexsort(ordered.T)
    return np.sort(order[np.r_[True, np.diff(ordered[order], axis=0).any(axis=1)]])


def _detail(vertices: Floats, faces: Ints, paint: Floats) -> MeshLod:
    return MeshLod(vertices.astype(np.float32), faces.astype(np.int32), to_srgb(paint))


class _Original:
    """The file's surface as a cloud of coloured points."""

    def __init__(self, corners: Floats, paint: Floats) -> None:
        self._points, owners = sample_surface(corners, _DENSE)
        self._paint, self._tree = paint[owners], KDTree(self._points)
        self._low, self._high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        self._diagonal = float(np.linalg.norm(self._high - self._low))
        # The clouds of two equal surfaces are about this far apart at worst.
        self._spacing = 1.5 * float(np.sqrt(triangle_areas(corners).sum() / _DENSE))

    def simplified(self, vertices: Floats, faces: Ints, aim: int, tolerance: float) -> tuple[Floats, Ints]:
        while aim < len(faces):
            # A sheet shrinks unless its rim is kept, and a mesh that is all rims then keeps too much.
            for rims in (False, True):
                # The library's thresholds are absolute, and suit things about a metre across.
                points, fewer = fast_simplification.simplify(
                    vertices / self._diagonal, faces, target_count=aim, preserve_border=rims
                )
                points = np.clip(points * self._diagonal, self._low, self._high)
                if np.isfinite(points).all() and self._strays(points[fewer]) <= tolerance * self._diagonal:
                    return points, fewer
            aim *= 2
        return vertices, faces

    def colours(self, corners: Floats) -> Floats:
        probes = (np.vstack([np.eye(3) * 3 + 1, np.full(3, 2)]) / 6) @ corners
        return np.asarray(self._paint[self._tree.query(probes)[1]].mean(axis=1))

    def _strays(self, corners: Floats) -> float:
        """How far either surface gets from the other."""
        if not triangle_areas(corners).sum():
            return np.inf
        points, step = sample_surface(corners, _DENSE)[0], _DENSE // _SPARSE
        added, lost = self._tree.query(points[::step])[0], KDTree(points).query(self._points[::step])[0]
        return float(np.sqrt(max(0.0, max(added.max(), lost.max()) ** 2 - self._spacing**2)))
