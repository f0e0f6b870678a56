"""The public maps, against what their own files and authors say. Nothing here shares code with the importers."""

import re

import numpy as np
import pytest
import yaml
from PIL import Image

import simgen
from tests.maps import imported, is_free, real, refusal

pytestmark = pytest.mark.slow


def long_cases(*names):
    return [pytest.param(name, marks=pytest.mark.long) for name in names]


ROS = ["turtlebot3_world", "nav2_depot", *long_cases("turtlebot4_maze", "aws_warehouse", "willow_garage")]
GRIDS = [
    "room-32-32-4",
    *long_cases("maze-32-32-2", "random-32-32-20", "room-64-64-8", "warehouse-10-20-10-2-1", "Berlin_1_256"),
]


def header_of(name):
    return next(real(f"ros_maps/{name}").glob("*.yaml"))


@pytest.mark.parametrize("name", ROS)
def test_each_cell_of_a_ros_map_is_free_or_blocked_as_its_file_says(name):
    header = yaml.safe_load((file := header_of(name)).read_text())
    greys = np.asarray(Image.open(file.with_name(header["image"])).convert("RGB")).mean(axis=2)[::-1]
    y, x = (np.indices(greys.shape) + 0.5) * header["resolution"]
    world = imported(file)
    free = is_free(world, x + header["origin"][0], y + header["origin"][1])
    np.testing.assert_array_equal(free, ((255 - greys) / 255 < header["free_thresh"]) & (greys != 205))
    assert any("grey 205" in each.message for each in world.report.findings) == (name == "nav2_depot")


def test_the_two_that_are_no_place_to_drive_are_refused():
    assert "speed mask" in refusal(header_of("nav2_depot_speed_scale"))
    assert "too small for the body" in refusal(header_of("ros1_negate_rotated"))


@pytest.mark.parametrize("name", GRIDS)
def test_every_scenario_is_no_longer_than_published_and_is_finished(name):
    scenarios = real(f"movingai/{name}-random-1.scen")
    world = imported(real(f"movingai/{name}.map"), scenarios=scenarios)
    published = np.loadtxt(scenarios, skiprows=1, usecols=8)
    ratios = np.array([episode.length for episode in world.episodes]) / published
    assert ratios.max() <= 1.02
    assert ratios.min() > 0.6
    scores = simgen.evaluate("oracle", [world])
    assert scores.episodes == len(published)
    assert scores.success == 1


@pytest.mark.parametrize("number", [0, 282])
def test_barn_has_each_cylinder_once_and_its_reference_route_is_clear(number):
    file = real(f"barn/worlds/world_{number}.world")
    world = imported(file, start=(-2.25, 3, 90), goal=(-2.25, 13), body=simgen.load_robot("jackal").body)
    poses = re.findall(r"cylinder_\d+'>\s*<static>1</static>\s*<pose frame=''>(\S+) (\S+)", file.read_text())
    assert [item.position for item in world.objects] == [(float(x), float(y), 0) for x, y in poses]
    assert {item.asset.size for item in world.objects} == {(0.15, 0.15, 0.5)}
    route = np.load(real(f"barn/paths/path_{number}.npy")) * 0.15 + (-4.575, 5.075)
    assert is_free(world, *route.T).all()
