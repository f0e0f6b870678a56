"""Blocked doors, cut-off regions, and who is blamed for them."""

from dataclasses import replace

import pytest

from simgen.checks.runner import check_world
from simgen.world.assets import Asset, Part
from simgen.world.origin import ImportOrigin
from simgen.world.world import Door, Room, SceneObject
from tests.scenes import attempt, only_error

RING = """a, b = room("hall", size=(4, 8)), room("study", size=(4, 4), corner=(4, 0))
c = room("den", size=(4, 4), corner=(4, 4)); door(a, b, at=(4, 2)); door(b, c, at=(6, 4)); door(a, c, at=(4, 6))
"""
ROW = """a, b, c = [room(kind, size=(3, 4), corner=(3 * n, 0)) for n, kind in enumerate(["den", "hall", "study"])]
door(a, b, at=(3, 2)); door(b, c, at=(6, 2)); episode((1, 1), (2, 3))
"""
HOUSE = """ground(14, 10)
house = room("hall", size=(5, 4), corner=(0, 3)); door(house, at=(5, 5))
"""


def findings(world):
    return check_world(replace(world, episodes=())).report.findings


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("box('x', (0.5, 1.2, 1), (4.35, 2))", "Leave a gap"),
        ("box('x', (0.5, 2.0, 1), (4.6, 2))", "Leave a gap"),
        ("box('x', (0.1, 0.55, 1), (4, 1.825))", "The widest gap is 0.350 m"),
        ("box('x', (0.1, 1.4, 0.1), (4.1, 2, 0.85), fixed=True)", "hangs 0.85 m above the ground"),
    ],
    ids=["flush", "a step away", "gap of 0.35", "beam"],
)
def test_a_blocked_door_is_an_error_though_there_is_another_way_round(code, words):
    finding = only_error(RING + code + "\nbox('bystander', (0.3, 0.3, 1), (3.7, 2.8))", "navigation")
    assert finding.objects == ("door_1", "x_1")
    assert finding.line == 3
    assert finding.at == (4, 2)
    assert words in finding.message


@pytest.mark.parametrize(
    "code",
    [
        "box('x', (0.5, 2.0, 1), (4.8, 2))",
        "box('x', (0.1, 0.52, 1), (4, 1.81))",
        "box('x', (0.1, 1.4, 0.1), (4.1, 2, 0.91), fixed=True)",
        "box('x', (1, 2, 0.015), (4.6, 2))",
    ],
    ids=["room to turn aside", "gap of 0.38", "high beam", "mat"],
)
def test_a_door_that_can_be_passed_is_no_error(code):
    assert attempt(RING + code).report.findings == ()


def test_two_objects_that_each_block_a_door_are_both_named():
    finding = only_error(RING + "box('x', (0.2, 1.2, 1), (4.2, 2))\nbox('y', (0.2, 1.2, 1), (3.8, 2))", "navigation")
    assert set(finding.objects) == {"door_1", "x_1", "y_1"}


def test_rooms_behind_one_blocked_door_share_one_finding():
    finding = only_error(ROW + "box('x', (0.4, 1.2, 1), (3.3, 2))\nbox('y', (0.4, 0.4, 1), (6.3, 3))", "navigation")
    assert finding.objects == ("hall_1", "study_1", "x_1")
    assert finding.line == 3


def test_a_beam_across_a_room_is_blamed_for_the_room_beyond():
    code = ROW + "box('x', (0.1, 3.9, 0.1), (4.7, 2, 0.6), fixed=True)\nbox('y', (0.4, 0.4, 1), (5.6, 3.6))"
    finding = only_error(code, "navigation")
    assert finding.objects == ("study_1", "x_1")
    assert finding.line == 3


def test_a_large_region_behind_a_gap_is_an_error_that_measures_the_gap():
    code = "ground(12, 8)\nbox('x', (0.5, 1.65, 1), (8, 7.175))\nwall((8, 0), (8, 6))\nbox('y', (1, 1, 1), (7.4, 2))"
    finding = only_error(code, "navigation")
    assert finding.objects == ("x_1",)
    assert finding.line == 2
    assert "The widest gap is 0.350 m" in finding.message
    assert finding.at == pytest.approx((8, 6.175), abs=0.1)


def test_a_large_region_is_only_a_warning_if_it_is_walled_in_or_the_map_imported():
    trial = attempt("ground(12, 8)\nwall((8, 0), (8, 7.65))")
    assert [(f.severity, f.objects, f.line) for f in trial.report.findings] == [("error", ("wall_1",), 2)]
    imported = replace(trial.world, origin=ImportOrigin("a.map", "movingai", ""))
    for found in (attempt("ground(12, 8)\nwall((8, 0), (8, 8))").report.findings, findings(imported)):
        assert [finding.severity for finding in found] == ["warning"]


def test_a_pocket_behind_furniture_is_no_finding():
    assert attempt(RING + "box('x', (2.2, 0.2, 1), (6.95, 1.05), 45)\nbox('y', (1, 0.2, 1), (0.6, 1))").report.ok
    assert attempt("ground(9, 9)\nbox('x', (1.9, 0.2, 1), (0.85, 0.85), -45)").report.findings == ()


def test_the_inside_of_one_object_is_no_finding():
    sides = [((4, 0.1, 1), (0, y, 0.5)) for y in (-2, 2)] + [((0.1, 4, 1), (x, 0, 0.5)) for x in (-2, 2)]
    skip = Asset(tuple(Part("box", size, centre, "#888888") for size, centre in sides), 500)
    yard = attempt("ground(10, 10)").world
    assert findings(replace(yard, objects=(SceneObject("skip", "skip", skip, (5, 5, 0)),))) == ()


def test_a_large_pen_that_is_one_object_gets_a_warning():
    (finding,) = attempt("""
        ground(20, 20)
        ends = part("box", (0.1, 12, 1), at=(6, 0, 0), mirror="x")
        asset("pen", [ends, part("box", (12, 0.1, 1), at=(0, 6, 0), mirror="y")], fixed=True)
        place("pen", at=(10, 10))
    """).report.findings
    assert finding.severity == "warning"
    assert finding.objects == ("pen_1",)
    assert f"{(12 - 0.1 - 0.36) ** 2:.0f} m²" in finding.message


def test_a_fence_round_a_tree_cuts_off_the_ground_under_its_crown():
    fenced = """
        ground(14, 14)
        place("oak", at=(7, 7), height=14)
        for side in (-2, 2):
            box("fence", (4.1, 0.1, 0.8), at=(7, 7 + side), fixed=True)
            box("fence", (0.1, 3.9, 0.8), at=(7 + side, 7), fixed=True)
    """
    assert "cut off from the rest by fence" in only_error(fenced, "navigation").message


def test_a_house_opens_onto_its_garden_unless_something_stands_in_the_way():
    assert attempt(HOUSE).report.findings == ()
    finding = only_error(HOUSE + "box('x', (0.4, 1.2, 1), (5.3, 5))", "navigation")
    assert finding.objects == ("door_1", "x_1")
    assert finding.line == 3


def test_a_closed_door_is_not_blocked_and_what_lies_beyond_it_is_not_cut_off():
    sealed = attempt(HOUSE.replace("; door(house, at=(5, 5))", "")).world
    assert [finding.severity for finding in findings(sealed)] == ["warning"]
    front = Door("front", (5, 5), 90, 0.9, ("hall_1",), 2, closed=True)
    assert findings(replace(sealed, doors=(front,))) == ()
    assert [f.objects for f in findings(replace(sealed, doors=(replace(front, closed=False),)))] == [("front",)]


def test_an_l_shaped_room_does_not_own_the_room_in_its_notch():
    walls = "ground(8, 8)\nwall((4, 4), (8, 4))\nwall((4, 4), (4, 8))\n"
    rooms = (
        Room("l", "hall", ((0, 0), (8, 0), (8, 4), (4, 4), (4, 8), (0, 8)), 8),
        Room("notch", "study", ((4, 4), (8, 4), (8, 8), (4, 8)), 9),
    )
    assert [(f.objects, f.line) for f in findings(replace(attempt(walls).world, rooms=rooms))] == [(("notch",), 9)]
    assert findings(replace(attempt(walls + "door(at=(6, 4))").world, rooms=rooms)) == ()
