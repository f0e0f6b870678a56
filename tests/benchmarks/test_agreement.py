"""The reference ray casters against distances worked out by hand, and simgen's sensors against them."""

import math
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks import agreement
from benchmarks.peers.reference import Reference, mujoco_caster, open3d_caster
from benchmarks.peers.views import wander
from simgen.world.assets import Asset, Part
from simgen.world.world import Room, SceneObject

pytestmark = pytest.mark.slow


@pytest.fixture(params=[mujoco_caster, pytest.param(open3d_caster, marks=pytest.mark.slow)])
def caster(request):
    if request.param is open3d_caster:
        pytest.importorskip("open3d", exc_type=ImportError)
    return request.param


def with_one(world, shape, yaw=0.0, turn=(0.0, 0.0, 0.0)):
    """A shape that fills a cube of 2 m, which stands on (6, 4)."""
    asset = Asset((Part(shape, (2, 2, 2), (0, 0, 1), "#808080", turn),), 1.0)
    return replace(world, objects=(SceneObject("it", "crate", asset, (6, 4, 0), yaw),))


@pytest.mark.parametrize(
    ("shape", "pose", "reach"),
    [
        ("box", {}, 1),
        ("box", {"yaw": 45}, math.sqrt(2) - 0.1),
        ("cylinder", {}, math.sqrt(1 - 0.1**2)),
        ("cylinder", {"turn": (90, 0, 0)}, math.sqrt(1 - 0.5**2)),
        ("sphere", {}, math.sqrt(1 - 0.1**2 - 0.5**2)),
        ("cone", {}, math.sqrt(0.75**2 - 0.1**2)),
        ("wedge", {"yaw": 180}, 0.5),
    ],
)
def test_a_beam_meets_each_shape_where_it_should(divided, caster, shape, pose, reach):
    ranges = Reference(with_one(divided, shape, **pose), caster).scan(np.array([1, 4.1, 0.5]), -90, 4)
    np.testing.assert_allclose(ranges, [np.inf, 5 - reach, np.inf, np.inf], atol=0.002)


def test_a_picture_has_the_sky_above_the_floor_below_and_the_left_on_the_left(divided, caster):
    porch = Room("porch", "hall", ((0, 0), (9, 0), (9, 1), (0, 1)), height=3)
    reference = Reference(replace(with_one(divided, "box"), rooms=(porch,)), caster)
    depths, owners = reference.picture(np.array([2, 2.5, 1]), 0, (3, 3), 90, 0)
    assert np.array(reference.names)[owners].tolist() == [
        ["nothing", "nothing", "ceiling"],
        ["crate", "nothing", "nothing"],
        ["floor"] * 3,
    ]
    np.testing.assert_allclose(depths[np.isfinite(depths)], [3, 3, 1.5, 1.5, 1.5], atol=1e-4)
    assert reference.picture(np.array([2, 2.5, 1]), 70, (1, 1), 90, -30)[0] == pytest.approx(2)


def test_the_reference_imports_nothing_of_simgen():
    code = "import sys, benchmarks.peers.reference; sys.exit('simgen' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2]).returncode == 0


def test_the_sensors_agree_with_the_reference_and_not_with_one_that_is_out_by_2_cm(varied):
    world, walk = varied[0], wander(varied[0], agents=4, steps=8, sampled=6)
    moved = [replace(item, position=tuple(np.add(item.position, (0.02, 0.02, 0)))) for item in world.objects]
    references = [Reference(each, mujoco_caster) for each in (world, replace(world, objects=tuple(moved)))]
    right, wrong = agreement.camera_shares(walk, agreement.VIEWS[2], references)
    assert min(right) > agreement.TARGET > max(wrong[:2])
    (right,), (wrong,) = agreement.lidar_shares(walk, agreement.LIDAR_HEIGHTS[0], references)
    assert right > agreement.TARGET > wrong


@pytest.mark.long
def test_the_target_is_met_among_trees_and_meshes(capsys):
    assert agreement.main(["--worlds", "forest", agreement.MESHES, "--frames", "8"])
    assert capsys.readouterr().out.count(": met") == 3
