"""Cutting the polygons of OBJ and PLY files into triangles."""

import numpy as np
import shapely

from simgen.core.kernel import Floats, Ints


def triangulate(points: Floats, counts: Ints) -> tuple[Ints, Ints]:
    """Triangles (N, 3) as indices into `points`, and the polygon that each came from.

    `points` holds the corners of every polygon in turn, and `counts` says how many each has.
    """
    starts = np.cumsum(counts) - counts
    triangles, owners = [np.empty((0, 3), np.int64)], [np.empty(0, np.int64)]
    for count in np.unique(counts[counts >= 3]).tolist():
        polygons = np.flatnonzero(counts == count)
        rings = starts[polygons, None] + np.arange(count)
        fan = np.array([(0, n, n + 1) for n in range(1, count - 1)])
        corners = points[rings[:, fan]]
        normals = np.cross(corners[:, :, 1] - corners[:, :, 0], corners[:, :, 2] - corners[:, :, 0])
        overall = normals.sum(axis=1)
        # A fan covers a polygon exactly unless one of its triangles faces the other way.
        folded = (np.einsum("pti,pi->pt", normals, overall) < -1e-9 * (overall**2).sum(axis=1)[:, None]).any(axis=1)
        triangles.append(rings[~folded][:, fan].reshape(-1, 3))
        owners.append(np.repeat(polygons[~folded], len(fan)))
        for ring, normal, polygon in zip(rings[folded], overall[folded], polygons[folded], strict=True):
            triangles.append(ring[_concave(points[ring], normal)])
            owners.append(np.full(len(triangles[-1]), polygon))
    return np.concatenate(triangles), np.concatenate(owners)


def _concave(ring: Floats, normal: Floats) -> Ints:
    flat = np.delete(ring, np.abs(normal).argmax(), axis=1)
    # A polygon with a hole is written with a slit, which makes it invalid to shapely.
    area = shapely.make_valid(shapely.polygons(flat), method="structure", keep_collapsed=False)
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(area)).reshape(-1, 4, 2)[:, :3]
    found = np.array([np.abs(flat - corner).sum(axis=1).argmin() for corner in corners.reshape(-1, 2)], np.int64)
    found = found.reshape(-1, 3)
    a, b, c = ring[found].transpose(1, 0, 2)
    return np.where((np.cross(b - a, c - a) @ normal < 0)[:, None], found[:, ::-1], found)
