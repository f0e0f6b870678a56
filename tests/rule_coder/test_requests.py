import random

import pytest
import shapely

import simgen
from simgen.rule_coder.request import RequestWriter
from tests.scenes import FLAT_REQUEST

HOME = {"living_room": 1, "kitchen": 1, "bedroom": 1, "bathroom": 1}
JUMBLE = (
    "a|the|two|3|no|without|with|and|in|each|,|.|flat|maze|park|room|kitchen|bedrooms|office|table|tables|chairs|"
    "stools|lamp|lamps|desks|bed|sofa|tv|nightstands|counter|sink|large|empty|cluttered|9x7|dozen|few|é|'|\\|"
    "on|next to|facing|around|above|near|it|in rows|in the corner|along the path|garden|house|en-suite|picture|"
    "warehouse|trees|at dusk|L-shaped|2 m|40 m²|opening onto|per room"
)


def built(request):
    return simgen.generate(request, "out", sampling=simgen.Sampling(2))[0]


@pytest.mark.parametrize(
    ("request_", "rooms", "objects"),
    [
        (FLAT_REQUEST, {**HOME, "bedroom": 2}, {"dining_table": 1, "chair": 4, "armchair": 0, "bed": 2}),
        ("A 3-bed apartment without a TV.", {**HOME, "bedroom": 3, "hall": 1}, {"tv": 0, "bed": 3}),
        ("a house with 2 bedrooms, each with a desk", {**HOME, "bedroom": 2}, {"desk": 2}),
        ("a flat with two bedrooms and a stool in each bedroom", {**HOME, "bedroom": 2}, {"stool": 2}),
        ("an empty flat", HOME, {"bed": 0, "sofa": 0}),
        ("an office with three desks and three chairs", {"office": 1}, {"desk": 3, "chair": 3}),
        ("an office with a kitchen and two offices", {"office": 2, "kitchen": 1}, {"desk": 2}),
        ("a dining room with 2 tables and 9 chairs", {"dining_room": 1}, {"table": 2, "chair": 9, "dining_table": 0}),
        ("a lounge with two couches and no bookshelves", {"living_room": 1}, {"sofa": 2, "bookshelf": 0}),
        ("a bedroom with a 2 m desk", {"bedroom": 1}, {"desk": 1}),
        ("a 2 bed 2 bath apartment", {**HOME, "bedroom": 2, "bathroom": 2, "hall": 1}, {"bed": 2, "toilet": 2}),
        ("a house with a plant in every room", HOME, {"plant": 4}),
        ("a house with a desk in every bedroom and two bedrooms", {**HOME, "bedroom": 2}, {"desk": 2}),
        ("an office with a desk, and a kitchen", {"office": 1, "kitchen": 1}, {"desk": 1}),
        ("three tables, each with four chairs", {}, {"table": 3, "chair": 12}),
        ("a flat without a tv and two desks in the bedroom", HOME, {"tv": 0, "desk": 2}),
        ("a flat without a sofa, tv or bed", HOME, {"sofa": 0, "tv": 0, "bed": 0}),
        ("a flat with no sink in the bathroom", HOME, {"sink": 0, "kitchen_sink": 1}),
        ("a bedroom without a wardrobe and a bedroom with a desk", {"bedroom": 2}, {"wardrobe": 1, "desk": 1}),
        ("an empty kitchen and a cluttered bedroom", {"kitchen": 1, "bedroom": 1}, {"stove": 0, "bed": 1}),
        ("a kitchen with two chairs and a dining room", {"kitchen": 1, "dining_room": 1}, {"dining_table": 1}),
        ("a room with a 6-seater dining table and a 55 inch tv", {"room": 1}, {"dining_table": 1, "tv": 1}),
        ("a 5 x 5 x 3 room", {"room": 1}, {}),
        ("a 2 by 1 m table in a room", {"room": 1}, {"table": 1}),
        ("a 4 by 5 m bedroom and a 3 by 3 m kitchen", {"bedroom": 1, "kitchen": 1}, {}),
        ("a flat field with five trees", {}, {"tree": 5}),
        ("a house with a garden with three trees", HOME, {"tree": 3, "birch": 0}),
        ("Two bedrooms. Every bedroom has a desk.", {"bedroom": 2}, {"desk": 2}),
        ("a diner with two tables. It has a kitchen.", {"restaurant": 1, "kitchen": 1}, {"table": 2, "round_table": 0}),
        ("a study with a desk and a globe, and a nice view", {"study": 1}, {"globe": 1, "nice_view": 0}),
        ("a yard with a crate, a window and three beehives", {}, {"crate": 1, "beehive": 3, "window": 0}),
        ("four rooms", {"room": 4}, {}),
        ("twenty-five barrels, a dozen boxes and a couple of benches", {}, {"barrel": 25, "crate": 12, "bench": 2}),
        ("a park with three dragons and a tree", {}, {"tree": 1}),
        ("a table and 4 chairs around the table", {}, {"table": 1, "chair": 4}),
    ],
)
def test_the_world_has_what_was_asked_for(request_, rooms, objects):
    world = built(request_)
    assert world.room_counts == rooms
    assert {name: world.object_counts.get(name, 0) for name in objects} == objects


@pytest.mark.parametrize(
    ("request_", "size"),
    [
        ("a 12 x 8 m yard", (12, 8)),
        ("a building site, 14 m square: two crates", (14, 14)),
        ("an 18 by 15 m campsite with three tents around a campfire", (18, 15)),
        ("a maze 9 by 14 metres", (9, 14)),
        ("a 6.5m by 5m room with a sofa", (6.5, 5)),
        ("an 8 by 5 m flat", (8, 5)),
        ("a 30 by 40 ft yard", (9.144, 12.192)),
        ("a ten by twelve metre obstacle course", (10, 12)),
        ("a 26 by 24 m supermarket", (26, 24)),
        ("a 14 by 9 m warehouse", (14, 9)),
        ("a 6x6 flat", (6, 6)),
    ],
)
@pytest.mark.slow
def test_a_size_is_kept(request_, size):
    assert built(request_).bounds[2:] == size


@pytest.mark.parametrize(
    "request_",
    [
        "a barrel in the bedroom, and a kitchen with a crate",
        "a flat. In the kitchen there is a crate and in the bedroom there is a barrel",
    ],
)
def test_objects_go_to_the_room_that_is_named(request_):
    world = built(request_)
    floors = {room.kind: shapely.Polygon(room.outline) for room in world.rooms}
    places = {item.category: shapely.Point(item.position[:2]) for item in world.objects}
    assert floors["bedroom"].contains(places["barrel"])
    assert floors["kitchen"].contains(places["crate"])


@pytest.mark.parametrize(
    ("request_", "ignored"),
    [
        ("a house with a forest with three trees", "forest, trees"),
        ("a flat with a 4 by 5 m bedroom", "the proportions of 4x5m"),
        ("a room with a 3 seater sofa", "3, seater"),
        ("a bedroom with a suitcase under the bed", "under"),
        ("a flat with a bench along the path", "path, along path"),
        ("a kitchen with a fridge above the stove", "above stove"),
        ("a suburb with 12 houses", "the number of houses"),
        ("a crate or a barrel", "or"),
        ("a kitchen in the corner and a table", "in a corner"),
        ("a dense maze", "dense"),
        ("a park with three playgrounds", "the number of playgrounds"),
        ("a park with a mirror", "mirror"),
        ("an L-shaped park at dawn at dusk", "dusk, L-shaped"),
        ("a maze with a kitchen", "maze"),
    ],
)
def test_what_it_leaves_out_is_named(request_, ignored, caplog):
    RequestWriter(request_)
    assert f"these words: {ignored}." in caplog.text


def test_it_says_that_it_is_rule_based_and_names_what_it_ignored(caplog):
    program = simgen.write_family("a spooky kitchen with three dragons\nand a red chair").program
    assert "rule-based. It ignored these words: spooky, red." in caplog.text
    assert 'For "three dragons", a plain box stands in.' in caplog.text
    assert "# Words that it ignored: spooky, red." in program


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ("the smell of victory", "understood nothing"),
        ("  ", "empty"),
        ("a yard with 99999 crates", "Ask for fewer"),
        ("a 9000 by 9000 m yard", "sides must be"),
    ],
)
def test_what_it_cannot_do_is_refused(request_, words):
    with pytest.raises(simgen.InputError, match=words):
        simgen.write_family(request_)


def test_too_much_for_a_given_size_is_rejected_and_not_thinned_out():
    with pytest.raises(simgen.RejectedError, match="No place was found"):
        simgen.write_family("a 3 by 3 m yard with 9 sofas", rounds=1)


@pytest.mark.slow
def test_any_jumble_of_words_gives_a_program_that_runs():
    rng = random.Random(0)
    words = JUMBLE.split("|")
    written = 0
    for _ in range(150):
        request = " ".join(rng.choices(words, k=rng.randint(1, 12)))
        try:
            family = RequestWriter(request).write()
        except simgen.InputError:
            continue
        written += 1
        assert isinstance(family.parameters, dict), request
    assert written > 100
