"""Operations on triangle soups: arrays of `corners` (N, 3, xyz)."""

import numpy as np
import shapely

from simgen.core.kernel import Floats, Ints
from simgen.world.surfaces import face_normals

R2_STEPS = (0.7548776662, 0.5698402910)
"""The increments of the R2 low-discrepancy sequence, which covers the unit square evenly."""


def triangle_areas(corners: Floats) -> Floats:
    """Return the area of each triangle."""
    return np.asarray(np.linalg.norm(face_normals(corners), axis=1) / 2)


def weld_vertices(corners: Floats) -> tuple[Floats, Ints]:
    """Return vertices and faces, merging the corners that are within about a millionth of the mesh's size."""
    points = corners.reshape(-1, 3)
    low = points.min(axis=0)
    cells = np.rint((points - low) * (2**20 / (points.max(axis=0) - low).max())).astype(np.int64)
    keys = cells @ (1 << 42, 1 << 21, 1)
    _, first, faces = np.unique(keys, return_index=True, return_inverse=True)
    return points[first], faces.reshape(-1, 3)


def sample_surface(corners: Floats, count: int) -> tuple[Floats, Ints]:
    """Return `count` points that cover the surface evenly, and the triangle that each is on. It is deterministic."""
    cumulative_area = np.cumsum(triangle_areas(corners))
    steps = np.arange(count) + 0.5
    triangles = np.searchsorted(cumulative_area, steps * (cumulative_area[-1] / count))
    u = np.sqrt(steps * R2_STEPS[0] % 1)
    v = steps * R2_STEPS[1] % 1
    barycentric = np.column_stack([1 - u, u * (1 - v), u * v])
    return np.einsum("nc,nci->ni", barycentric, corners[triangles]), triangles


def triangulate(points: Floats, counts: Ints) -> tuple[Ints, Ints]:
    """Cut polygons, which may be concave, into triangles.

    `points` holds the concatenated corners of the polygons, and `counts` says how many each has. Returns the triangles
    (N, 3) as indices into `points`, and the polygon that each came from.
    """
    starts = np.cumsum(counts) - counts
    triangles = [np.empty((0, 3), np.int64)]
    sources = [np.empty(0, np.int64)]
    for count in np.unique(counts[counts >= 3]).tolist():
        polygons = np.flatnonzero(counts == count)
        rings = starts[polygons, None] + np.arange(count)
        fan = np.array([(0, n, n + 1) for n in range(1, count - 1)])
        corners = points[rings[:, fan]]
        fan_normals = np.cross(corners[:, :, 1] - corners[:, :, 0], corners[:, :, 2] - corners[:, :, 0])
        normals = fan_normals.sum(axis=1)
        # A fan covers a polygon exactly unless one of its triangles faces the other way.
        alignment = np.einsum("pti,pi->pt", fan_normals, normals)
        is_concave = (alignment < -1e-9 * (normals**2).sum(axis=1)[:, None]).any(axis=1)
        triangles.append(rings[~is_concave][:, fan].reshape(-1, 3))
        sources.append(np.repeat(polygons[~is_concave], len(fan)))
        for index in np.flatnonzero(is_concave):
            ring = rings[index]
            triangles.append(ring[_triangulate_concave(points[ring], normals[index])])
            sources.append(np.full(len(triangles[-1]), polygons[index]))
    return np.concatenate(triangles), np.concatenate(sources)


def _triangulate_concave(ring: Floats, normal: Floats) -> Ints:
    """Return the triangles of one polygon as indices into its `ring`, facing the way of its `normal`."""
    projected = np.delete(ring, np.abs(normal).argmax(), axis=1)
    # A polygon with a hole is written with a slit, which makes it invalid to shapely.
    polygon = shapely.make_valid(shapely.polygons(projected), method="structure", keep_collapsed=False)
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(polygon)).reshape(-1, 4, 2)[:, :3]
    nearest = [np.abs(projected - corner).sum(axis=1).argmin() for corner in corners.reshape(-1, 2)]
    triangles = np.array(nearest, np.int64).reshape(-1, 3)
    is_flipped = face_normals(ring[triangles]) @ normal < 0
    return np.where(is_flipped[:, None], triangles[:, ::-1], triangles)
