"""Levels of detail: the same shape and colours in fewer and fewer triangles.

Each triangle has one colour, and is opaque and double-sided. A textured mesh is subdivided where its colour
changes, enough to show a logo but not small print. A small mesh has fewer levels.
"""

import fast_simplification
import numpy as np
from scipy.spatial import KDTree

from simgen.core.kernel import Floats, Ints
from simgen.formats.meshes.colours import masks_by_piece, subdivide_by_colour, triangle_colours
from simgen.formats.meshes.model import MeshPiece
from simgen.formats.textures import to_srgb
from simgen.formats.triangles import sample_surface, triangle_areas, weld_vertices
from simgen.world.assets import AssetMesh, MeshLod, make_mesh

LEVELS = ((20_000, 0.01), (2_000, 0.02), (200, 0.04))
"""For each level: the target number of triangles, and the error that is allowed, as a fraction of the diagonal."""

_COLOUR_BUDGET = 6_000
"""The number of triangles that may be added where a texture changes colour."""
_SURFACE_SAMPLES = 60_000
_QUERY_SAMPLES = 4_000


def build_lod_mesh(pieces: list[MeshPiece]) -> AssetMesh:
    """Return the levels of detail. A level with too much error gets more triangles, and is dropped if it saves few."""
    max_triangles = LEVELS[0][0]
    vertices, faces = weld_vertices(np.concatenate([piece.corners for piece in pieces]))
    # Some files hold each face twice, once for each side. One copy is enough: faces are drawn double-sided.
    unique = _unique_faces(faces)
    if len(unique) < len(faces):
        masks = masks_by_piece(pieces, unique)
        pieces = [piece.select(mask) for piece, mask in zip(pieces, masks, strict=True) if mask.any()]
        faces = faces[unique]
    if len(faces) < max_triangles:
        pieces = subdivide_by_colour(pieces, min(_COLOUR_BUDGET, max_triangles - len(faces)))
    corners = np.concatenate([piece.corners for piece in pieces])
    colours = triangle_colours(pieces)
    reference = _ReferenceSurface(corners, colours)
    levels = []
    if len(corners) <= max_triangles:
        levels.append(_make_level(*weld_vertices(corners), colours))
    for target, tolerance in LEVELS:
        if levels and len(levels[-1].faces) <= target:
            continue
        vertices, faces = reference.simplify(vertices, faces, target, tolerance)
        if not levels or len(faces) <= 0.7 * len(levels[-1].faces):
            levels.append(_make_level(vertices, faces, reference.colours_at(vertices[faces])))
    return make_mesh(levels)


def _unique_faces(faces: Ints) -> Ints:
    """Return the index of the first face on each set of vertices."""
    ordered = np.sort(faces, axis=1)
    order = np.lexsort(ordered.T)
    is_first = np.r_[True, np.diff(ordered[order], axis=0).any(axis=1)]
    return np.sort(order[is_first])


def _make_level(vertices: Floats, faces: Ints, colours: Floats) -> MeshLod:
    return MeshLod(vertices.astype(np.float32), faces.astype(np.int32), to_srgb(colours))


class _ReferenceSurface:
    """The file's surface as a coloured point cloud, against which simplified meshes are measured and coloured."""

    def __init__(self, corners: Floats, colours: Floats) -> None:
        self._points, triangles = sample_surface(corners, _SURFACE_SAMPLES)
        self._colours = colours[triangles]
        self._tree = KDTree(self._points)
        self._low = corners.min(axis=(0, 1))
        self._high = corners.max(axis=(0, 1))
        self._diagonal = float(np.linalg.norm(self._high - self._low))
        # Two samplings of the same surface are at most about this far apart.
        self._spacing = 1.5 * float(np.sqrt(triangle_areas(corners).sum() / _SURFACE_SAMPLES))

    def simplify(self, vertices: Floats, faces: Ints, target: int, tolerance: float) -> tuple[Floats, Ints]:
        """Decimate to `target` triangles, doubling that until the error is within `tolerance` of the diagonal."""
        while target < len(faces):
            # A sheet shrinks unless its border is preserved, but then a mesh that is all borders hardly simplifies.
            for preserve_border in (False, True):
                # The library's thresholds are absolute, and suit things about a metre across.
                new_vertices, new_faces = fast_simplification.simplify(
                    vertices / self._diagonal, faces, target_count=target, preserve_border=preserve_border
                )
                new_vertices = np.clip(new_vertices * self._diagonal, self._low, self._high)
                if not np.isfinite(new_vertices).all():
                    continue
                if self._hausdorff_distance(new_vertices[new_faces]) <= tolerance * self._diagonal:
                    return new_vertices, new_faces
            target *= 2
        return vertices, faces

    def colours_at(self, corners: Floats) -> Floats:
        """Return a colour for each triangle: the mean of the surface nearest to four points within it."""
        barycentric = np.vstack([np.eye(3) * 3 + 1, np.full(3, 2)]) / 6
        nearest = self._tree.query(barycentric @ corners)[1]
        return np.asarray(self._colours[nearest].mean(axis=1))

    def _hausdorff_distance(self, corners: Floats) -> float:
        """Estimate the symmetric Hausdorff distance to the reference, corrected for the spacing of the samples."""
        if not triangle_areas(corners).sum():
            return np.inf
        points = sample_surface(corners, _SURFACE_SAMPLES)[0]
        step = _SURFACE_SAMPLES // _QUERY_SAMPLES
        to_reference = self._tree.query(points[::step])[0].max()
        from_reference = KDTree(points).query(self._points[::step])[0].max()
        return float(np.sqrt(max(0.0, max(to_reference, from_reference) ** 2 - self._spacing**2)))
