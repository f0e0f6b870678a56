import math
import subprocess
import sys
from dataclasses import replace

import pytest

from simgen.core.errors import InputError
from simgen.physics import pybullet_world
from simgen.physics.mujoco_world import compile_world, settle
from simgen.physics.pybullet_world import settle_in_pybullet
from simgen.physics.solids import centre_of_mass
from simgen.world.assets import Asset, Part
from tests.solids import CUBE, GREY, block, thing, yard


def test_it_sees_what_falls_and_topples_and_what_does_not():
    world = yard(
        thing("base", (2, 2, 0), block(1, 1, 1)),
        thing("steady", (2.45, 2, 1), block(1, 1, 0.2)),
        thing("plinth", (6, 2, 0), block(1, 1, 1), fixed=True),
        thing("toppling", (6.55, 2, 1), block(1, 1, 0.2)),
        thing("floating", (2, 6, 0.03), block(1, 1, 1)),
        thing("hung", (6, 6, 1), block(1, 1, 1), fixed=True),
    )
    settling = settle_in_pybullet(world)
    assert (settling.moved > 0.02).tolist() == [False, False, False, True, True, False]
    assert settling.moved[4] == pytest.approx(0.03, abs=0.002)
    assert settling.tilted[3] > 30 > 1 > settling.tilted[1]


def test_a_fall_follows_the_law_of_gravity():
    fall = settle_in_pybullet(yard(thing("stone", (2, 2, 100), block(1, 1, 1)))).moved[0]
    assert fall == pytest.approx(9.81 * 2**2 / 2, rel=0.01)


@pytest.mark.parametrize(
    "part",
    [
        *(block(0.6, 0.6, 0.4, shape) for shape in ("box", "cylinder", "cone", "sphere", "wedge")),
        block(0.6, 0.6, 0.4, "hull", points=CUBE),
        Part("box", (0.2, 0.4, 0.6), (0, 0, 0.1), GREY, turn=(90, 90, 30)),
    ],
    ids=["box", "cylinder", "cone", "sphere", "wedge", "hull", "turned"],
)
def test_each_shape_drops_as_far_as_in_mujoco(part):
    world = yard(thing("a", (2, 2, 0.05 - part.bottom), part, yaw=40))
    assert settle_in_pybullet(world).moved == pytest.approx(settle(compile_world(world)).moved, abs=0.003)
    assert settle_in_pybullet(world).moved == pytest.approx([0.05], abs=0.003)


def test_a_body_keeps_every_one_of_many_parts():
    slabs = [Part("box", (0.5, 0.5, 0.02), (0, 0, 0.59 - 0.02 * n), GREY) for n in range(30)]
    assert settle_in_pybullet(yard(thing("pile", (2, 2, 0), *slabs))).moved[0] < 0.002


def test_centres_of_mass_are_those_of_the_textbook_and_of_mujoco():
    cone, wedge = block(1, 1, 2, "cone"), replace(block(3, 1, 0.6, "wedge"), turn=(0, 0, 90))
    assert centre_of_mass(Asset((cone,), 1)) == pytest.approx((0, 0, 0.5), abs=1e-9)
    assert centre_of_mass(Asset((wedge,), 1)) == pytest.approx((0, -0.5, 0.2), abs=1e-9)
    both = thing("both", (0, 0, 0), cone, wedge)
    assert math.dist(centre_of_mass(both.asset), compile_world(yard(both)).body_ipos[1]) < 1e-6


def test_it_prints_nothing():
    code = (
        "from simgen.physics.pybullet_world import settle_in_pybullet; from tests.solids import *; "
        "settle_in_pybullet(yard(thing('a', (2, 2, 0), block(1, 1, 1, 'cone'))))"
    )
    root = __file__.rsplit("tests", 1)[0]
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, cwd=root, check=False)
    assert done.returncode == 0
    assert done.stdout == b""
    assert done.stderr == b""


def test_without_it_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pybullet", None)
    pybullet_world.import_pybullet.cache_clear()
    with pytest.raises(InputError, match=r"pip install .*\[pybullet\]"):
        settle_in_pybullet(yard())
