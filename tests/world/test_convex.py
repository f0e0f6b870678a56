import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation

from simgen.world.assets import Part
from simgen.world.outlines import slice_outline
from simgen.world.surfaces import part_triangles


@pytest.mark.parametrize("shape", ["box", "cylinder", "sphere"])
@pytest.mark.parametrize("thickness", [0, 2e-5, 0.8])
def test_a_slab_of_a_barely_tilted_solid_is_the_hull_that_shapely_finds(shape, thickness):
    upright = part_triangles(Part(shape, (0.1, 0.1, 1.6), (0, 0, 0), "#ffffff"))
    for number, turn in enumerate(np.random.default_rng(0).normal(size=(180, 3))):
        faces = upright @ Rotation.from_rotvec(turn * 10.0 ** -(number % 9)).as_matrix().T + (3, 5, 0)
        low, high = 0.01, 0.01 + thickness
        a, b = faces.reshape(-1, 3), np.roll(faces, 1, axis=1).reshape(-1, 3)
        points = [a[(low <= a[:, 2]) & (a[:, 2] <= high)]]
        for level in (low, high):
            p, q = (ends[(a[:, 2] < level) & (level < b[:, 2])] for ends in (a, b))
            points.append(p + (q - p) * (level - p[:, 2:]) / (q[:, 2:] - p[:, 2:]))
        expected = shapely.MultiPoint(np.concatenate(points)[:, :2]).convex_hull
        found = shapely.Polygon(slice_outline(faces, low, high))
        assert found.is_valid
        assert found.exterior.is_ccw
        assert shapely.hausdorff_distance(found, expected) < 1e-5
