"""What can hold a fixed object, and what a floating one is told."""

import re
from dataclasses import replace

import pytest

from simgen.checks.runner import check_world
from simgen.checks.support import stands_upright
from simgen.scene.assets.catalogue import built_in_catalogue
from simgen.world.origin import ImportOrigin
from tests.scenes import attempt, only_error

GROUND = "ground(8, 8)\n"
# Turned by 30 degrees, it spans 1.8 sin 30 + 0.32 cos 30 = 1.177 m along x.
SHELF = "asset('shelf', [part('box', (0.32, 0.9, 1.8), turn=(0, 30, 0))], fixed=True)\n"
LEAF = """a = room("restaurant", size=(4, 4), corner=(0, 0)); b = room("kitchen", size=(4, 4), corner=(4, 0))
door(a, b, at=(4, 2), width=1.8)
box("door_leaf", (.8, .04, 1.5), at={}, yaw=0, fixed=True)
"""


def placed(parts):
    return GROUND + f"place(asset('thing', [{parts}]), at=(4, 4), fixed=True)"


@pytest.mark.parametrize(
    "code",
    [
        placed("part('box', (0.32, 0.9, 1.8), turn=(0, 55, 0))"),
        placed("part('box', (0.32, 0.9, 1.8), turn=(0, 10.08, 0))"),
        placed("part('box', (0.32, 0.9, 1.8), turn=(20, 0, 0))"),
        placed("part('cylinder', (0.05, 0.05, 2), turn=(0, 12, 0))"),
        placed("part('cylinder', (0.6, 0.6, 0.9), turn=(15, 15, 0))"),
        placed("part('hull', (1, 1, 1), points=[(-.5, -.5, -.5), (-.5, .5, -.5), (.5, .5, .5), (.4, -.5, .5)])"),
        GROUND + SHELF + "box('stand', (2, 2, 0.6), (4, 4), fixed=True)\nplace('shelf', at=(4, 4, 0.6))",
        GROUND + SHELF + "place('shelf', at=(4, 4))\nbox('cane', (0.05, 0.05, 1.7), (4.614, 4))",
    ],
    ids=["shelf", "on its edge", "sideways", "pole", "drum", "hull", "on a stand", "on a loose cane"],
)
def test_a_tilted_object_that_leans_on_nothing_fails(code):
    assert "leans on nothing" in only_error(code, "support").message


@pytest.mark.parametrize(
    "code",
    [
        GROUND + SHELF + "place('shelf', at=(4, 4))\nwall((4.639, 2), (4.639, 6))",
        GROUND + SHELF + "place('shelf', at=(4, 4))\nplace('shelf', at=(5.177, 4), yaw=180)",
        placed("part('box', (0.1, 0.1, 3)), part('box', (2, 0.3, 0.3), at=(1, 0, 2.7))"),
        placed("part('cylinder', (0.4, 0.4, 2), turn=(90, 0, 0))"),
        placed("part('sphere', (1, 1, 1))"),
        placed("part('box', (0.05, 1, 1), at=(0.25, 0, 0), turn=(0, -30, 0), mirror='x')"),
        placed(
            "part('cylinder', (0.2, 0.2, 3), turn=(0, 8, 0)), "
            "part('sphere', (2, 2, 1), (0.2, 0, 2.8), material='leaves')"
        ),
        GROUND + "box('cabinet', (1, 1, 2), (4, 4))\nbox('sign', (0.02, 0.3, 0.2), (4.51, 4, 1.5), fixed=True)",
        GROUND
        + "for x in (3, 5): box('post', (0.2, 0.2, 1), (x, 4))\nbox('beam', (2.2, 0.5, 0.4), (4, 4, 1), fixed=True)",
    ],
    ids=["on a wall", "on its twin", "gallows", "log", "ball", "easel", "palm", "sign on a cabinet", "lintel"],
)
def test_what_is_held_passes(code):
    assert attempt(code).report.findings == ()


@pytest.mark.parametrize(
    "code",
    [
        "box('stool', (0.3, 0.3, 1), (4, 4))\nbox('cabinet', (1, 1, 0.5), (4.65, 4, 0.9), fixed=True)",
        "box('stool', (0.3, 0.3, 1), (4, 4))\nbox('beam', (3, 0.3, 0.3), (5.4, 4, 1), fixed=True)",
        "box('stool', (0.3, 0.3, 1), (4, 4))\nbox('beam', (3, 0.3, 0.3), (5.655, 4, 1), fixed=True)",
        "place(asset('shrub', [part('box', (1, 1, 2), material='leaves')], fixed=True), at=(4, 4))\n"
        "box('cabinet', (1, 1, 0.5), (5, 4, 1.2), fixed=True)",
    ],
    ids=["side of a light thing", "end on a light thing", "past its edge", "leaves"],
)
def test_what_is_too_weak_holds_nothing(code):
    finding = only_error(GROUND + code, "support")
    assert finding.line == 3
    assert "is fixed only to" in finding.message


def test_every_built_in_asset_stands_upright():
    for name, design in built_in_catalogue().designs.items():
        for variation in range(4 if design.assorted else 1):
            asset = design.make(design.size(), "#888888", variation)
            assert design.mount is not None or stands_upright(asset), name


def test_an_imported_object_may_lean():
    leaning = attempt(GROUND + SHELF + "place('shelf', at=(4, 4))").world
    assert check_world(replace(leaning, origin=ImportOrigin("a.sdf", "sdf", ""))).report.findings == ()


@pytest.mark.parametrize(
    ("code", "at", "words"),
    [
        (LEAF, (4.45, 1.17, 0.4), "0.050 m from kitchen_1.west_wall"),
        (
            "room('den', size=(5, 5))\nbox('lamp', (0.3, 0.3, 0.4), at={}, fixed=True)",
            (2, 2, 2),
            "0.100 m from the ceil",
        ),
        (
            GROUND + "box('mast', (0.2, 0.2, 2), (4, 4), fixed=True)\nbox('sign', (0.2, 0.2, 0.2), at={}, fixed=True)",
            (4.23, 4.24, 1.5),
            "0.050 m from mast_1",
        ),
    ],
    ids=["jamb", "ceiling", "corner"],
)
def test_a_floating_object_is_told_the_nearest_support_and_the_remedy_works(code, at, words):
    message = only_error(code.format(at), "support").message
    assert words in message
    assert attempt(code.format(re.search(r"At (\(.*?\))", message)[1])).report.ok


def test_the_drop_onto_a_slope_is_measured_under_the_object():
    ramp = "place(asset('chute', [part('wedge', (2, 1, 1))], fixed=True), at=(4, 4))\n"
    # The box's upper edge is over the middle of the wedge, which is 0.5 m high.
    finding = only_error(GROUND + ramp + "box('parcel', (0.2, 0.2, 0.2), (4.1, 4, 0.6))", "support")
    assert "floats 0.100 m above chute_1" in finding.message
