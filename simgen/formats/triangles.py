"""Measuring triangles (N, 3, xyz): their areas, their shared vertices, and points spread over them."""

import numpy as np

from simgen.core.kernel import Floats, Ints


def area_normals(corners: Floats) -> Floats:
    """Each is as long as its triangle's area."""
    return np.asarray(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2, np.float64)


def triangle_areas(corners: Floats) -> Floats:
    return np.asarray(np.linalg.norm(area_normals(corners), axis=1))


def weld_vertices(corners: Floats) -> tuple[Floats, Ints]:
    """Vertices and faces, with corners joined that are within about a millionth of the whole's size."""
    points = corners.reshape(-1, 3)
    low = points.min(axis=0)
    cells = np.rint((points - low) * (2**20 / (points.max(axis=0) - low).max())).astype(np.int64)
    _, first, faces = np.unique(cells @ (1 << 42, 1 << 21, 1), return_index=True, return_inverse=True)
    return points[first], faces.reshape(-1, 3)


def sample_surface(corners: Floats, count: int) -> tuple[Floats, Ints]:
    """Points spread evenly over the surface, always the same ones, and the triangle of each."""
    running, steps = np.cumsum(triangle_areas(corners)), np.arange(count) + 0.5
    owners = np.searchsorted(running, steps * (running[-1] / count))
    u, v = np.sqrt(steps * 0.7548776662 % 1), steps * 0.5698402910 % 1
    return np.einsum("nc,nci->ni", np.column_stack([1 - u, u * (1 - v), u * v]), corners[owners]), owners
