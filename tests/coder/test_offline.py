import random

import pytest
import shapely

import simgen
from simgen.coder.offline.coder import OfflineCoder
from tests.scenes import FLAT_REQUEST

HOME = {"living_room": 1, "kitchen": 1, "bedroom": 1, "bathroom": 1}


def built(request):
    return simgen.generate(request, "out", sampling=simgen.Sampling(2))[0]


@pytest.mark.parametrize(
    ("request_", "rooms", "objects"),
    [
        (FLAT_REQUEST, {**HOME, "bedroom": 2}, {"dining_table": 1, "chair": 4, "armchair": 0, "bed": 2}),
        ("A 3-bed apartment without a TV.", {**HOME, "bedroom": 3, "hall": 1}, {"tv": 0, "bed": 3}),
        ("a house with 2 bedrooms, each with a desk", {**HOME, "bedroom": 2}, {"desk": 2}),
        ("a flat with two bedrooms and a plant in each bedroom", {**HOME, "bedroom": 2}, {"plant": 2}),
        ("an empty flat", HOME, {"bed": 0, "sofa": 0}),
        ("an office with three desks and three chairs", {"office": 1}, {"desk": 3, "chair": 3}),
        ("an office with a kitchen and two offices", {"office": 2, "kitchen": 1}, {"desk": 2}),
        ("a dining room with 2 tables and 9 chairs", {"dining_room": 1}, {"table": 2, "chair": 9, "dining_table": 0}),
        ("a lounge with two couches and no bookshelves", {"living_room": 1}, {"sofa": 2, "bookshelf": 0}),
        ("a bedroom with a 2 m desk", {"bedroom": 1}, {"desk": 1}),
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
    [("a 12 x 8 m yard", (12, 8)), ("a maze 9 by 14 metres", (9, 14)), ("a 6.5m by 5m room with a sofa", (6.5, 5))],
)
def test_a_size_is_kept(request_, size):
    assert built(request_).bounds[2:] == size


def test_objects_go_to_the_room_that_is_named():
    world = built("a barrel in the bedroom, and a kitchen with a crate")
    floors = {room.kind: shapely.Polygon(room.outline) for room in world.rooms}
    places = {item.category: shapely.Point(item.position[:2]) for item in world.objects}
    assert floors["bedroom"].contains(places["barrel"])
    assert floors["kitchen"].contains(places["crate"])


def test_it_says_that_it_is_rule_based_and_names_what_it_ignored(caplog):
    program = simgen.write_family("a spooky kitchen with three dragons\nand a red chair").program
    assert "rule-based. It ignored these words: spooky, three, dragons, red." in caplog.text
    assert "# Words that it ignored: spooky, three, dragons, red." in program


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


def test_any_jumble_of_words_gives_a_program_that_runs():
    rng = random.Random(0)
    words = [
        "a",
        "the",
        "two",
        "3",
        "no",
        "without",
        "with",
        "and",
        "in",
        "each",
        ",",
        ".",
        "flat",
        "maze",
        "park",
        "room",
        "kitchen",
        "bedrooms",
        "office",
        "table",
        "tables",
        "chairs",
        "stools",
        "lamp",
        "lamps",
        "desks",
        "bed",
        "sofa",
        "tv",
        "nightstands",
        "counter",
        "sink",
        "large",
        "empty",
        "cluttered",
        "9x7",
        "dozen",
        "few",
        "é",
        "'",
        "\\",
    ]
    written = 0
    for _ in range(150):
        request = " ".join(rng.choices(words, k=rng.randint(1, 12)))
        try:
            family = OfflineCoder(request).write(request, None, 0)
        except simgen.InputError:
            continue
        written += 1
        assert isinstance(family.parameters, dict), request
    assert written > 100
