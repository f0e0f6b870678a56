"""What the offline coder takes a request to ask for, written out by hand, and that its worlds then have it."""

import pytest

import simgen
from simgen.curriculum.spec import load_curriculum
from simgen.rule_coder.request import RequestWriter
from simgen.world.origin import ExpectedCount, ExpectedDimension, ExpectedPlacement
from tests.rule_coder.test_requests import built


@pytest.mark.parametrize(
    ("request_", "placings"),
    [
        ("a study with a laptop and a mug on the desk", [("laptop", "on", "desk"), ("mug", "on", "desk")]),
        ("a bed and a lamp on a nightstand", [("lamp", "on", "nightstand")]),
        ("a lounge with a plant next to the couch", [("plant", "beside", "sofa")]),
        ("a living room with a sofa facing the fireplace", [("sofa", "facing", "fireplace")]),
        ("a living room with a tv opposite the sofa", [("tv", "facing", "sofa")]),
        ("a living room with two sofas facing each other", [("sofa", "facing", "sofa")]),
        ("a living room with a tv on a cabinet", [("tv", "on", "cabinet")]),
        ("a dining room with a table and six chairs around it", [("chair", "around", "table", 6)]),
        ("a kitchen with three stools at the table", [("stool", "around", "round_table", 3)]),
        ("a round table surrounded by five stools", [("stool", "around", "round_table", 5)]),
        ("three desks with a monitor on each of them", [("monitor", "on", "desk", 1, True)]),
        ("two desks with a lamp on every one, and no bin", [("lamp", "on", "desk", 1, True)]),
        ("two tables, three stools at each, and a crate", [("stool", "around", "table", 3, True)]),
        ("a yard where four stools surround a barrel", [("stool", "around", "barrel", 4)]),
        ("a laundry with two washing machines side by side", [("washing_machine", "beside", "washing_machine")]),
        ("a two-bedroom flat with a picture above every bed", [("picture", "above", "bed", 2)]),
        ("a bedroom with a nightstand on either side of the bed", [("nightstand", "beside", "bed", 2)]),
        ("a yard with two barrels near a skip", [("barrel", "near", "skip", 2)]),
        ("a room with two crates against the wall", [("crate", "wall", None, 2)]),
        ("a yard. In the corner there is a barrel", [("barrel", "corner")]),
        ("a table in the middle of the bedroom", [("table", "middle")]),
        ("a room with six desks in rows", [("desk", "rows", None, 6)]),
        ("a yard with benches and bins along the path", [("bench", "along", "path"), ("bin", "along", "path")]),
    ],
)
def test_relations(request_, placings):
    world = built(request_)
    assert world.origin.expectation.placings == tuple(ExpectedPlacement(*each) for each in placings)
    assert world.report.checks["request"] == "passed"


@pytest.mark.parametrize(
    ("request_", "field", "value"),
    [
        ("a yard with a few crates", "counts", (ExpectedCount("crate", 2),)),
        ("a yard with 3 to 5 crates", "counts", (ExpectedCount("crate", 3, 5),)),
        ("a yard with at most two crates", "counts", (ExpectedCount("crate", 0, 2),)),
        ("a yard that does not have any crates", "objects", {"crate": 0}),
        ("a yard with a barrel in each corner", "objects", {"barrel": 4}),
        ("a kitchen with a sink", "counts", (ExpectedCount("kitchen_sink", 1, 1, "kitchen"),)),
        ("a two-bedroom flat with two plants per bedroom", "counts", (ExpectedCount("plant", 2, 2, "bedroom", 2),)),
        (
            "two stools in the kitchen and one in the study",
            "counts",
            (ExpectedCount("stool", 2, 2, "kitchen"), ExpectedCount("stool", 1, 1, "study")),
        ),
        ("an 80 m² two-bedroom flat", "area", 80),
        ("a 500 sq ft studio", "area", 46.5),
        ("a flat with a 30 square metre lounge", "dimensions", (ExpectedDimension("living_room", "area", 30),)),
        ("a room with a 180 cm table", "dimensions", (ExpectedDimension("table", "length", 1.8),)),
        ("a field with a 3 m tree", "dimensions", (ExpectedDimension("tree", "height", 3),)),
        ("an L-shaped two-bedroom flat", "shape", "L"),
        ("a U-shaped living room", "shape", "U"),
        ("two bedrooms, each with an en-suite, and a hall", "doors", (("bedroom", "bathroom"),) * 2),
        ("a kitchen opening onto the dining room", "doors", (("kitchen", "dining_room"),)),
        ("an open-plan flat", "doors", (("kitchen", "living_room"),)),
        ("a yard at dusk", "hours", (17, 21)),
        ("a yard at 11:45 pm", "hours", (23.25, 0.25)),
        ("a yard on a foggy day", "fog", (0.3, 1)),
    ],
)
@pytest.mark.slow
def test_counts_sizes_doors_and_weather(request_, field, value, caplog):
    world = built(request_)
    assert getattr(world.origin.expectation, field) == value
    assert world.report.checks["request"] == "passed"
    assert "ignored" not in caplog.text


def test_a_palette_word_sets_the_palette():
    assert 'style(palette="nordic")' in simgen.write_family("a Scandinavian bedroom").program


def test_density_words_order_the_same_rooms():
    words = ("empty", "sparse", "cluttered")
    families = [simgen.write_family(f"a {word} two-bedroom flat") for word in words]
    empty, sparse, cluttered = (sum(not o.is_wall for o in family.build(0).objects) for family in families)
    assert 0 == empty < sparse < cluttered


def test_what_is_counted_stands_in_for_the_usual_furniture_and_brings_no_copies_of_it():
    found = built("a kitchen with three counters, and a lounge with two sofas").object_counts
    assert [found[name] for name in ("counter", "stove", "fridge", "sofa", "tv")] == [3, 1, 1, 2, 1]


def test_the_first_level_of_the_ladder_is_plain_ground_with_two_crates():
    request = load_curriculum("ladder").levels[0].request
    family = RequestWriter(request).write()
    for seed in range(5):
        world = family.build(seed, sampling=simgen.Sampling(1))
        assert world.bounds == (0, 0, 10, 10)
        assert world.object_counts == {"crate": 2}
        assert world.regions == ()


@pytest.mark.parametrize(
    "request_",
    [
        "a study, and a hall where two crates stand",
        "A study and a hall. The hall holds two crates.",
        "A study and a hall. At the hall there are two crates.",
    ],
)
def test_a_clause_says_which_room(request_):
    assert [item.id.split(".")[0] for item in built(request_).objects if item.category == "crate"] == ["hall_1"] * 2


def test_a_room_that_has_a_door_into_another():
    world = built("A flat with a study. The study has a door into the kitchen.")
    assert ("kitchen_1", "study_1") in [tuple(sorted(door.rooms)) for door in world.doors]


def test_a_lawn_is_grass():
    assert built("a lawn with a crate").ambience.ground.material == "grass"


def test_the_middle_of_a_park_is_the_middle_of_its_ground():
    world = built("a 36 by 32 m park with a boulder in the middle")
    (boulder,) = (item for item in world.objects if item.category == "boulder")
    assert boulder.position[:2] == pytest.approx((18, 16), abs=1)
