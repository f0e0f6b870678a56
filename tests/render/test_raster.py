import math

import mujoco
import numpy as np
import pytest
import shapely

from simgen.physics.mujoco_world import compile_world
from simgen.render.geometry import FlatSurface, floor_surfaces
from simgen.render.preview.pipeline import PreviewView, render_view
from simgen.render.preview.projection import PreviewCamera, level_camera, project, unproject
from simgen.render.preview.raster import NOTHING, rasterise
from simgen.render.preview.scene import build_preview_scene
from simgen.world.materials import Finish
from simgen.world.world import Region
from tests.sets import GREY, set_of, thing

# Straight down from 10 m at a pixel to the metre, so that pixel (x, y) is the point (x, 30 - y).
PLAN = PreviewCamera(
    (0.0, 30.0, 10.0), (1.0, 0.0, 0.0), (0.0, -1.0, 0.0), (0.0, 0.0, -1.0), 1.0, (0.0, 0.0), 40, 30, False
)


def instances_seen(scene, camera, samples=1):
    seen = rasterise(scene, np.arange(len(scene.owners)), camera, samples)
    return np.where(seen.ids == NOTHING, -1, scene.instance_of[seen.ids]), seen.nearness


def test_a_point_lands_where_a_pinhole_puts_it():
    # Facing north with a field of 90 degrees, the focal length is half the width: 100 pixels.
    camera = level_camera((1, 2, 1.5), 90, 200, 100, 90)
    assert project(camera, (3.0, 6.0, 2.5)) == pytest.approx((100 + 100 * 2 / 4, 50 - 100 * 1 / 4, 1 / 4))
    assert unproject(camera, 150.0, 25.0, 0.25) == pytest.approx((3, 6, 2.5))


def test_triangles_cover_the_pixels_that_shapely_says_and_the_nearest_wins():
    areas = shapely.polygons(np.random.default_rng(0).uniform(-10, 50, (6, 3, 2)))
    heights = [3, 1, 5, 0, 4, 2]
    scene = build_preview_scene([], [FlatSurface(area, z, GREY) for area, z in zip(areas, heights, strict=True)], PLAN)
    expected, (y, x) = np.full((30, 40), -1), np.mgrid[:30, :40] + 0.5
    for index in np.argsort(heights):
        expected[shapely.contains_xy(areas[index], x, 30 - y)] = index
    assert len(np.unique(expected)) > 4
    np.testing.assert_array_equal(instances_seen(scene, PLAN)[0], expected)


@pytest.mark.parametrize("samples", [4, 8])
@pytest.mark.parametrize("corners", [[(0, 0), (40, 0), (40, 12), (0, 10)], [(0, 0), (18, 0), (20, 30), (0, 30)]])
def test_a_pixel_on_an_edge_is_shaded_by_the_area_that_is_covered(samples, corners):
    patch = Region("patch", "marking", tuple(corners), Finish("plain", "#ffffff"))
    world = set_of(size=(40, 30), ground=Finish("plain", "#000000"), regions=(patch,))
    levels = np.array(render_view(PreviewView(world, (), PLAN), samples))[..., 1].astype(float)
    y, x = np.mgrid[:30, :40]
    exact = shapely.area(shapely.intersection(shapely.box(x, 29 - y, x + 1, 30 - y), shapely.Polygon(corners)))
    error = np.abs(levels / levels.max() - exact)
    # The edges are nearly level or upright, where a square grid of samples would be off by twice as much.
    assert error.max() < 0.6 / samples + 0.01
    assert len(np.unique(levels)) == samples + 1


@pytest.mark.parametrize("yaw", [20, 75])
def test_depths_and_objects_are_those_that_mujoco_rays_hit(yaw):
    tetrahedron = ((-0.5, -0.5, -0.5), (0.5, -0.5, -0.5), (0, 0.5, -0.5), (0, 0, 0.5))
    world = set_of(
        thing("box", (1, 2, 1), (4, 2), yaw=30),
        thing("tipped", (1.5, 0.6, 0.4), (4, 4, 1), yaw=70, turn=(20.0, 35.0, 10.0)),
        thing("wedge", (2, 1, 1.5), (2, 5), shape="wedge", yaw=200),
        thing("hull", (1, 1, 2), (6, 6), shape="hull", points=tetrahedron),
        thing("drum", (1, 1, 1.2), (3, 3), shape="cylinder"),
        thing("ball", (1, 1, 0.7), (2.6, 1.3, 1), shape="sphere"),
        # It runs past the eye, so its triangles must be clipped.
        thing("wall", (0.1, 12, 3), (0.5, 3)),
    )
    camera = level_camera((1, 1, 1.5), yaw, 600, 450, 90)
    scene = build_preview_scene(world.objects, list(floor_surfaces(world, endless=True)), camera)
    instances, nearness = instances_seen(scene, camera)
    model = compile_world(world)
    data, geom = mujoco.MjData(model), np.zeros(1, np.int32)
    mujoco.mj_kinematics(model, data)
    cos, sin, errors, wrong = math.cos(math.radians(yaw)), math.sin(math.radians(yaw)), {}, []
    for line in range(4, 450, 9):
        for column in range(4, 600, 9):
            right, up = (column + 0.5 - 300) / 300, (225 - line - 0.5) / 300
            ray = np.array([cos + right * sin, sin - right * cos, up])
            depth = mujoco.mj_ray(model, data, np.array([1, 1, 1.5]), ray, None, 1, -1, geom)
            hit = None if depth < 0 else model.geom_bodyid[geom[0]] - 1
            wrong.append(hit != (None if instances[line, column] < 0 else scene.owners[instances[line, column]]))
            if hit is not None and not wrong[-1]:
                errors.setdefault(hit, []).append(abs(1 / nearness[line, column] - depth) / depth)
    assert np.mean(wrong) < 0.003
    assert len(errors) >= 6
    for hit, each in errors.items():
        # Round parts are drawn with flat facets.
        assert np.median(each) < 3e-3 if hit in (4, 5) else max(each) < 1e-4
