import math

import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation

from simgen.world.assets import Asset, Part
from simgen.world.outlines import ROUND_TOLERANCE, bounding_rectangle, bounding_rectangles, part_outline, silhouette
from simgen.world.surfaces import part_triangles
from simgen.world.world import SceneObject


@pytest.mark.parametrize(
    ("shape", "volume", "tolerance"),
    [
        ("box", 12, 1e-9),
        ("wedge", 6, 1e-9),
        ("cylinder", math.pi * 3, 0.03),
        ("cone", math.pi, 0.03),
        ("sphere", 2 * math.pi, 0.07),
    ],
)
def test_surfaces_are_closed_face_outwards_and_hold_the_textbook_volume(shape, volume, tolerance):
    a, b, c = part_triangles(Part(shape, (2, 2, 3), (5, -1, 2), "#000000")).transpose(1, 0, 2)
    assert np.einsum("ij,ij", a, np.cross(b, c)) / 6 == pytest.approx(volume, rel=tolerance)


@pytest.mark.parametrize(
    ("shape", "low", "high", "radius"),
    [("cylinder", 0, 1, 1), ("cone", 1, 9, 0.5), ("sphere", 0, 0.4, 0.8), ("sphere", 0.5, 1.5, 1)],
)
def test_round_outlines_just_hold_the_widest_section(shape, low, high, radius):
    ring = part_outline(Part(shape, (2, 2, 2), (0, 0, 1), "#000000"), low, high)
    assert shapely.LinearRing(ring).distance(shapely.Point(0, 0)) == pytest.approx(radius)
    assert np.linalg.norm(ring, axis=1).max() <= radius + ROUND_TOLERANCE


def test_a_wedge_narrows_towards_its_high_end_and_has_nothing_above_it():
    wedge = Part("wedge", (4, 2, 2), (0, 0, 1), "#000000")
    assert shapely.Polygon(part_outline(wedge, 1.5)).bounds == (-2, -1, -1, 1)
    assert part_outline(wedge, 2, 3) is None


@pytest.mark.parametrize("shape", ["box", "wedge", "cylinder", "cone", "sphere", "hull"])
def test_a_turned_part_reaches_as_far_as_scipy_turns_its_corners(shape):
    points = ((-0.5, -0.5, -0.5), (0.5, -0.5, -0.5), (0, 0.5, -0.5), (0.1, 0, 0.5)) if shape == "hull" else ()
    upright, turned = (
        Part(shape, (2, 2, 3), (0, 0, 0), "#000000", turn, points) for turn in ((0, 0, 0), (20, -50, 110))
    )
    corners = Rotation.from_euler("xyz", turned.turn, degrees=True).apply(part_triangles(upright).reshape(-1, 3))
    assert part_triangles(turned).reshape(-1, 3) == pytest.approx(corners)
    assert np.array(turned.extent) == pytest.approx(np.array([corners.min(axis=0), corners.max(axis=0)]), abs=0.04)


def test_a_leaning_pole_blocks_only_where_it_is_low():
    pole = Part("box", (0.01, 0.2, 4 * math.sqrt(2)), (0, 0, 2), "#000000", (0, 45, 0))
    assert shapely.Polygon(part_outline(pole, 0, 1)).bounds == pytest.approx((-2, -0.1, -1, 0.1), abs=0.01)


@pytest.mark.parametrize("turn", [(0, 0, 30), (90, 0, 0), (0, 90, 180), (20, -50, 110)])
@pytest.mark.parametrize("shape", ["box", "wedge", "cylinder", "cone", "sphere"])
def test_a_turned_outline_is_shapelys_hull_and_has_only_true_corners(shape, turn):
    part = Part(shape, (0.3, 0.3, 0.7), (0.017, 0.1, 1), "#000000", turn)
    hull = shapely.multipoints(part_triangles(part).reshape(-1, 3)[:, :2]).convex_hull
    ring = shapely.LinearRing(part_outline(part))
    assert ring.is_ccw
    assert ring.hausdorff_distance(hull.exterior) < 1e-9
    assert len(ring.coords) == len(hull.simplify(1e-7).exterior.coords)


def test_a_silhouette_leaves_out_only_what_is_covered():
    sizes = [((1, 1, 1), 0), ((1, 1, 1), 0), ((0.5, 1, 1), 0.25), ((0.5, 0.5, 1), 0.3)]
    asset = Asset(tuple(Part("box", size, (x, 0, 0.5), "#000000") for size, x in sizes), 1)
    item = SceneObject("thing", "thing", asset, (2, 3, 0), 90)
    bounds = [shapely.Polygon(ring).bounds for ring in silhouette(item)]
    assert np.array(bounds) == pytest.approx(np.array([(1.5, 2.5, 2.5, 3.5), (1.75, 3.05, 2.25, 3.55)]))
    assert silhouette(item, 1.5, 2) == []


def test_the_rectangles_of_many_objects_are_each_ones_own():
    asset = Asset((Part("box", (2, 1, 1), (0, 0, 0.5), "#000000"),), 1.0)
    objects = [SceneObject(f"box_{yaw}", "box", asset, (3, -yaw / 10, 1), yaw) for yaw in (0, 30, 90, 215)]
    assert bounding_rectangles(objects) == pytest.approx(np.array([bounding_rectangle(item) for item in objects]))
    assert bounding_rectangles([]).shape == (0, 4, 2)
