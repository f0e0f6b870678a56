"""Each form of fact, true and false, on worlds whose geometry is given by hand."""

from functools import cache

import pytest

from simgen.benchmark.cases import SAMPLING, is_valid
from simgen.benchmark.facts import holds
from simgen.core.errors import InputError
from simgen.generation.family import Family
from simgen.world.origin import Expectation

# An L of 9 by 7 m, and 51 m² of floor.
HOME = """
style(time="night", fog="light")
room("living_room", size=(6, 4))
room("master_bedroom", size=(3, 4), corner=(6, 0))
room("kitchen", size=(5, 3), corner=(0, 4))
door(at=(6, 2)), door(at=(4, 4))
box("coffee_table", size=(1.2, 0.8, 0.5), at=(3, 2))
box("vase", size=(0.1, 0.1, 0.2), at=(3, 2, 0.5))
box("chair", size=(0.4, 0.4, 0.8), at=(2, 2), yaw=0)
box("chair", size=(0.4, 0.4, 0.8), at=(4, 2), yaw=0)
box("couch", size=(0.8, 0.8, 0.8), at=(0.5, 0.5))
box("picture", size=(0.04, 0.5, 0.4), at=(0.07, 0.5, 1.4), fixed=True)
box("crate", size=(0.5, 0.5, 0.5), at=(7.5, 0.4))
"""
PARK = """
ground(12, 8)
style(ground="grass")
path([(0, 1), (12, 1)], curved=False)
box("bench", size=(0.5, 1, 0.5), at=(3, 3))
box("bench", size=(0.5, 1, 0.5), at=(9, 6))
box("rock", size=(0.5, 0.5, 0.5), at=(6, 6))
"""


@cache
def built(program):
    return Family(program).attempt(sampling=SAMPLING).world


@pytest.mark.parametrize(
    ("program", "true", "false"),
    [
        (HOME, "chairs = 2", "chairs = 1"),
        (HOME, "chairs >= 1", "chairs >= 3"),
        (HOME, "objects = 7", "objects = 8"),
        (HOME, "sofa|crate = 2", "sofa|barrel = 2"),
        (HOME, "crate in bedrooms = 1", "crate in living_room = 1"),
        (HOME, "vase on tables 1", "vase on chairs 1"),
        (HOME, "picture above sofa 1", "picture above tables 1"),
        (HOME, "chairs beside tables 2", "crate beside tables 1"),
        (HOME, "chairs near chairs 2", "crate near crate 1"),
        (HOME, "sofa near tables 1", "crate near tables 1"),
        (HOME, "chairs facing tables 1", "chairs facing tables 2"),
        (HOME, "crate wall 1", "chairs wall 1"),
        (HOME, "sofa corner 1", "crate corner 1"),
        (HOME, "tables middle 1", "crate middle 1"),
        (HOME, "chairs rows 2", "sofa|vase rows 1"),
        (HOME, "long tables 1.2", "long tables 0.8"),
        (HOME, "every tables has 2 chairs beside", "every chairs|crate has 1 tables beside"),
        (HOME, "every living_room has 2 chairs in", "every any has 1 chairs in"),
        (HOME, "every tables has 1 vase on", "every desk has 1 vase on"),
        (HOME, "rooms bedrooms = 1", "rooms any >= 4"),
        (HOME, "floor 51", "floor 63"),
        (HOME, "area kitchen 15", "area kitchen 24"),
        (HOME, "spans bedrooms 4 3", "spans bedrooms 5 3"),
        (HOME, "building 9 7", "building 7 9"),
        (HOME, "shape L", "shape U"),
        (HOME, "doors = 2", "doors = 3"),
        (HOME, "door kitchen living_room", "door kitchen bedrooms"),
        (HOME, "joined 30/20 90/20", "joined 30/80 90/20"),
        (HOME, "apart 30/80 90/20", "apart 30/20 90/20"),
        (HOME, "apart 30/80 90/20", "apart 30/80 90/80"),
        (HOME, "hour 0 5 or hour 20 24", "hour 0 5 or hour 6 12"),
        (HOME, "fog 0.1 0.5", "fog 0.5 1"),
        (PARK, "size 12 8", "size 8 12"),
        (PARK, "ground soil|grass", "ground paving"),
        (PARK, "region path", "region road"),
        (PARK, "bench along path 1", "bench along path 2"),
        (PARK, "bench in outside = 2", "bench in any >= 1"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_each_form_of_fact_can_hold_and_can_fail(program, true, false):
    assert holds(true, built(program))
    assert not holds(false, built(program))


@pytest.mark.parametrize("fact", ["bent", "shape L", "building 9 7", "floor 51", "joined 30/20 90/20", "area any 9"])
def test_facts_about_rooms_fail_where_there_are_none(fact):
    assert not holds(fact, built(PARK))


@pytest.mark.parametrize(
    ("edited", "kept", "only"),
    [
        (PARK + 'box("bench", size=(0.5, 1, 0.5), at=(1, 6))', True, True),
        (PARK.replace("(9, 6)", "(9, 5.8)"), False, True),
        (PARK.replace("(6, 6)", "(6, 5.8)"), True, False),
        (PARK.replace("(0.5, 0.5, 0.5)", "(0.7, 0.5, 0.5)"), True, False),
        (PARK + 'box("log", size=(0.5, 1, 0.5), at=(1, 6))', True, False),
        (PARK.replace("(12, 8)", "(13, 8)"), True, False),
    ],
    ids=["added", "moved", "other moved", "other resized", "other added", "ground grown"],
)
def test_facts_about_an_edit_see_what_was_disturbed(edited, kept, only):
    assert holds("bench kept", built(edited), built(PARK)) == kept
    assert holds("only bench changed", built(edited), built(PARK)) == only


def test_an_unknown_form_is_an_error_even_beside_a_true_one():
    with pytest.raises(InputError, match="under"):
        holds("bench = 2 or bench under rock 1", built(PARK))


def test_a_world_is_valid_by_its_physics_whatever_the_request_check_says():
    objected = Family(PARK + 'place("barrel")', expectation=Expectation(objects={"barrel": 2})).attempt(
        sampling=SAMPLING
    )
    assert objected.report.checks["request"] == "failed"
    assert is_valid(objected.world)
    assert not is_valid(built(PARK + 'box("log", size=(1, 1, 1), at=(6, 6))'))
    assert not is_valid(None)
