"""Each kind of finding fires on a program that is wrong, and not on one that is right. All places are given by hand."""

from dataclasses import replace

import pytest

import simgen
from simgen.world.origin import Expectation, ExpectedCount, ExpectedDimension, ExpectedPlacement
from tests.scenes import family

# A study from x = 0 to 6, and a kitchen from 6 to 11. Both are 6 m deep. The next line is line 3.
ROOMS = 'a, b = room("study", size=(6, 6)), room("kitchen", size=(5, 6), corner=(6, 0))\ndoor(a, b, at=(6, 5))\n'
TABLE = 'place("table", at=(3, 3))\n'
YARD = "ground(12, 8)\n"
PATH = YARD + "path([(0, 4), (12, 4)])\n"
BENT = 'room("hall", outline=[(0, 0), (8, 0), (8, 4), (4, 4), (4, 8), (0, 8)])\n'


def outcome(code, expected, **parameters):
    trial = replace(family(code), expectation=expected).attempt(0, parameters, sampling=simgen.Sampling(1))
    assert trial.world is not None, trial.report.errors
    return trial.report.checks["request"], [finding for finding in trial.report.errors if finding.check == "request"]


def placing(*arguments):
    return Expectation(placings=(ExpectedPlacement(*arguments),))


def count(*arguments):
    return Expectation(counts=(ExpectedCount(*arguments),))


def at(asset, *places):
    return "".join(f"place({asset!r}, at={place[:2]}, yaw={(*place, 0)[2]})\n" for place in places)


CASES = {
    "too many": (
        Expectation(objects={"crate": 1}),
        YARD + at("crate", (2, 2)),
        YARD + at("crate", (2, 2), (4, 4)),
        ("asks for 1 of crate, and the world has 2. Remove 1.", ("crate_1", "crate_2"), 3),
    ),
    "at least": (
        count("crate", 2),
        YARD + at("crate", (2, 2), (4, 4), (6, 6)),
        YARD + at("crate", (2, 2)),
        ("asks for at least 2 of crate, and the world has 1. Add 1.", ("crate_1",), 2),
    ),
    "rooms": (
        Expectation(room_counts=(ExpectedCount("kitchen", 1),)),
        ROOMS,
        BENT,
        ("at least 1 of kitchen, and the world has 0. Add 1.", (), None),
    ),
    "in a room": (
        count("crate", 1, 1, "kitchen"),
        ROOMS + at("crate", (8, 2), (2, 2)),
        ROOMS + at("crate", (2, 2)),
        ("1 of crate in the kitchen, and that has 0. Move 1 there", ("crate_1",), 3),
    ),
    "in each room": (
        count("crate", 1, 1, "study", 2),
        ROOMS.replace("kitchen", "study") + at("crate", (8, 2), (2, 2)),
        ROOMS.replace("kitchen", "study") + at("crate", (2, 2)),
        ("1 of crate in each study, and study_2 has 0. Add 1.", ("study_2",), 1),
    ),
    "outside": (
        count("crate", 1, 1, "outside"),
        "ground(14, 6)\n" + ROOMS + at("crate", (13, 2)),
        "ground(14, 6)\n" + ROOMS + at("crate", (8, 2)),
        ("1 of crate outside, and that has 0", ("crate_1",), 4),
    ),
    "on": (
        placing("mug", "on", "table"),
        ROOMS + TABLE + 'place("mug", at=(3, 3, 0.75))',
        ROOMS + TABLE + at("mug", (3, 3)),
        ("mug_1 is 0.75 m from the top of table_1. Place it with on=.", ("table_1", "mug_1"), 4),
    ),
    "on each": (
        placing("mug", "on", "table", 1, True),
        ROOMS + TABLE + at("table", (1, 3)) + 'place("mug", at=(3, 3, 0.75))\nplace("mug", at=(1, 3, 0.75))',
        ROOMS + TABLE + at("table", (1, 3)) + 'place("mug", at=(3, 3, 0.75))\nplace("mug", at=(3, 3.3, 0.75))',
        ("1 of mug on each table, and table_2 has 0", ("table_2", "mug_1"), 5),
    ),
    "beside": (
        placing("barrel", "beside", "table"),
        ROOMS + TABLE + at("barrel", (3, 4)),
        ROOMS + TABLE + at("barrel", (3, 5.39)),
        ("barrel_1 is 1.50 m from table_1. Place it with beside=.", ("table_1", "barrel_1"), 4),
    ),
    "near, but through a wall": (
        placing("barrel", "near", "table"),
        ROOMS + at("table", (5, 2)) + at("barrel", (2.5, 2)),
        ROOMS + at("table", (5, 2)) + at("barrel", (6.5, 2)),
        ("barrel_1 has none in sight. Place it with near=.", ("table_1", "barrel_1"), 4),
    ),
    "facing": (
        placing("sofa", "facing", "tv"),
        ROOMS + 'box("tv", (0.4, 1, 1), at=(4, 3))\n' + at("sofa", (1, 3, 10)),
        ROOMS + 'box("tv", (0.4, 1, 1), at=(4, 3))\n' + at("sofa", (1, 3, 180)),
        ("sofa_1 is turned 170 degrees from tv_1. Place it with facing=.", ("tv_1", "sofa_1"), 4),
    ),
    "around": (
        placing("stool", "around", "table", 3),
        ROOMS + TABLE + at("stool", (2, 3), (4, 3), (3, 4)),
        ROOMS + TABLE + at("stool", (2, 2.5), (2, 3), (2, 3.5)),
        ("all 3 stand to one side of table_1", ("table_1", "stool_1", "stool_2", "stool_3"), 6),
    ),
    "above": (
        placing("picture", "above", "sofa"),
        ROOMS + at("sofa", (0.52, 2)) + at("picture", (0.071, 2)),
        ROOMS + at("sofa", (0.52, 2)) + at("picture", (0.071, 5)),
        ("m from the space over sofa_1. Place it with above=.", ("sofa_1", "picture_1"), 4),
    ),
    "against a wall": (
        placing("barrel", "wall"),
        ROOMS + at("barrel", (5.6, 2)),
        ROOMS + at("barrel", (3, 1.34)),
        ('barrel_1 is 1.00 m from the nearest. Place it with against="wall".', ("barrel_1",), 3),
    ),
    "in a corner, and not at one that juts out": (
        placing("barrel", "corner"),
        BENT + at("barrel", (0.4, 0.4)),
        BENT + at("barrel", (3.6, 4.3)),
        ('Place it with against="corner".', ("barrel_1",), 2),
    ),
    "in the middle": (
        placing("table", "middle"),
        ROOMS + at("table", (3.4, 3)),
        ROOMS + at("table", (0.6, 3)),
        ("table_1 is off it by 40% of the width of its space", ("table_1",), 3),
    ),
    "in rows": (
        placing("crate", "rows", None, 3),
        YARD + at("crate", (2, 2), (4, 2), (2, 5)),
        YARD + at("crate", (2, 2), (4, 2), (7, 3)),
        ("the world has 2: crate_3 is 1.00 m out of line with", ("crate_2", "crate_3"), 4),
    ),
    "along": (
        placing("barrel", "along", "path"),
        PATH + at("barrel", (6, 5.6)),
        PATH + at("barrel", (6, 7.59)),
        ("barrel_1 is 2.30 m from the nearest. Place it with along=.", ("barrel_1",), 3),
    ),
    "nothing to relate": (
        placing("mug", "on", "table"),
        ROOMS + TABLE + 'place("mug", on="table")',
        ROOMS + TABLE,
        ("1 of mug on the table, and the world has 0. Add 1 with on=.", ("table_1",), 3),
    ),
    "an object's size": (
        Expectation(dimensions=(ExpectedDimension("table", "length", 2.0),)),
        ROOMS + 'place("table", at=(3, 3), depth=2)',
        ROOMS + TABLE,
        ("table of length 2 m, and that of table_1 is 1.20 m", ("table_1",), 3),
    ),
    "a room's size": (
        Expectation(dimensions=(ExpectedDimension("kitchen", "area", 30),)),
        ROOMS,
        ROOMS.replace("(5, 6)", "(3, 6)"),
        ("kitchen of area 30 m², and that of kitchen_1 is 18.00 m²", ("kitchen_1",), 1),
    ),
    "the world's size": (
        Expectation(size=(8, 12)),
        YARD,
        "ground(12, 9)",
        ("8 by 12 m, and the world is 12 by 9 m. Call ground(8, 12).", (), None),
    ),
    "floor area": (
        Expectation(area=48),
        BENT,
        ROOMS,
        ("48 m², and the world has 66.0 m². Make each side 0.85 times", ("study_1", "kitchen_1"), 1),
    ),
    "shape": (
        Expectation(shape="L"),
        BENT,
        ROOMS,
        ("an L-shaped building, and the world has a rectangular building", ("study_1", "kitchen_1"), 1),
    ),
    "a door": (
        Expectation(doors=(("study", "kitchen"),)),
        ROOMS,
        ROOMS.replace("at=(6, 5)", "at=(6, 5), closed=True"),
        ("1 door between kitchen and study, and the world has 0", ("kitchen_1", "study_1"), 1),
    ),
    "night runs past midnight": (
        Expectation(hours=(20, 5)),
        YARD + "style(time=2)",
        YARD + 'style(time="noon")',
        ("an hour from 20 to 5, and the world's is 12.5", (), None),
    ),
    "fog": (
        Expectation(fog=(0.3, 1)),
        YARD + 'style(fog="thick")',
        YARD,
        ("fog of 0.3 to 1, and the world's is 0", (), None),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_wrong_program_is_told_what_is_wrong_and_a_right_one_passes(case):
    expected, right, wrong, (words, objects, line) = CASES[case]
    assert outcome(right, expected) == ("passed", [])
    status, (finding,) = outcome(wrong, expected)
    assert words in finding.message
    assert status == "failed"
    assert finding.objects == objects
    assert finding.line == line


def test_it_does_not_run_with_nothing_to_compare_or_once_a_fixed_parameter_is_turned():
    code = 'ground(param("width", 12.0), 8)\nplace("crate", count=param("crates", 1))'
    expected = Expectation(size=(12, 8), parameters={"width": 12.0})
    assert outcome(code, Expectation())[0] == "not_run"
    assert outcome(code, expected, crates=2)[0] == "passed"
    assert outcome(code, expected, width=20)[0] == "not_run"


def test_a_pack_keeps_all_of_an_expectation():
    expected = Expectation(
        counts=(ExpectedCount("barrel", 1, None, "study"),),
        placings=(ExpectedPlacement("barrel", "wall"),),
        dimensions=(ExpectedDimension("kitchen", "area", 30.0),),
        doors=(("study", "kitchen"),),
        size=(11.0, 6.0),
        hours=(12.0, 14.0),
    )
    world = replace(family(ROOMS + at("barrel", (5.6, 2))), expectation=expected).build(sampling=simgen.Sampling(1))
    simgen.write_pack([world], "pack")
    assert simgen.load_pack("pack")[0].origin.expectation == expected
