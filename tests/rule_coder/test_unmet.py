"""What the offline coder does not build is in `unmet`, or the request is refused. The cases are model-labelled."""

import re
from dataclasses import replace

import pytest

import simgen
from simgen.rule_coder.base_map import BaseMapWriter
from simgen.rule_coder.parser.parse import parse_request
from simgen.rule_coder.request import RequestWriter
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds
from tests.rule_coder.test_requests import built


def written(request):
    return RequestWriter(request).write()


def test_a_world_with_a_stand_in_and_an_ignored_word_is_partial():
    report = built("a yard with two red crates and a beehive").report
    assert report.checks["request"] == "partial"
    assert report.unmet == ('"a beehive" (a plain box stands in)', '"red" in "two red crates" (ignored)')


@pytest.mark.parametrize(
    "request_",
    [
        "A vineyard on a slope with a farm track and a barn that can be entered",
        "a restaurant",
        "a 10 by 8 m classroom at night",
        "an orchard",
        "a harbour with boats",
        "a beach with four chairs",
        "three barrels in a vineyard",
        "a vineyard full of barrels",
        "a farm with a house and a barn",
        "a flat desert with rocks",
        "an engine room with two turbines",
        "a lunar base with airlocks and a kitchen",
    ],
)
def test_an_unknown_kind_of_place_is_refused_with_what_would_work(request_):
    with pytest.raises(simgen.InputError, match=r'as in "an? [a-z ]+ with.*`model=`') as refusal:
        written(request_)
    assert "warehouse, supermarket" in str(refusal.value)


@pytest.mark.parametrize("request_", ["a restaurant", "an orchard", "a playground", "a gym", "a vineyard with a shed"])
def test_the_example_in_a_refusal_is_accepted(request_):
    with pytest.raises(simgen.InputError) as refusal:
        written(request_)
    example = re.search(r'as in "([^"]+)"', str(refusal.value))[1]
    expected = written(example).expectation
    assert [*expected.objects.values(), *(count.least for count in expected.counts)] == [6]


@pytest.mark.parametrize(
    "request_",
    [
        "three tables and a plant",
        "a room with a sofa",
        "four rooms",
        "a field",
        "an empty restaurant",
        "a restaurant with six tables",
        "an orchard with 20 trees",
        "a lounge with a couch, a telly and no bookcase",
        "a study with a picture hanging above the desk",
        "a yard with three crates stacked on a pallet",
        "a dark pine forest",
        "a yard with crates in rows on a sunny morning",
        "three offices, each with two desks, each with a chair",
    ],
)
def test_what_is_built_as_asked_has_nothing_unmet(request_):
    assert written(request_).expectation.unmet == ()


@pytest.mark.parametrize(
    ("request_", "entry"),
    [
        # Words that a rewrite swallows.
        ("a yard with a stack of crates", '"stack" in "a stack of crates"'),
        ("a study with a desk against the north wall", '"north" in "against the north wall"'),
        ("a room with 12 desks in 3 rows", '"3" in "in 3 rows"'),
        ("a dining room for eight people", '"for eight people"'),
        ("a kitchen with a swing door to the dining room", '"swing" in'),
        ("a bedroom with a bench at the foot of the bed", '"foot" in'),
        # Words that ask for nothing in other places.
        ("a yard with a well", '"a well"'),
        ("a yard with five stacked crates", '"stacked" in "five stacked crates"'),
        ("a study with a bicycle hung on the wall", '"hung" for "a bicycle"'),
        ("a room 3 m high with a sofa", '"3 m high"'),
        # Things for which something else stands in.
        ("a garden with a pool", '"a pool" (a pond stands in)'),
        ("a park with two booths", '"two booths" (a kiosk stands in)'),
        ("a basement with a sofa", '"a basement" (a storeroom stands in)'),
        ("a bakery", '"a bakery" (a plain shop stands in)'),
        ("a salon with three armchairs", '"a salon" (a plain room stands in)'),
        ("a kitchen and a gym", '"a gym" (a plain room stands in)'),
        # Counts and relations that are lost after they are read.
        ("a suburb with 12 houses", '"the number of houses" for "12 houses"'),
        ("six two-bedroom flats", '"the number of flats" for "six two bedroom flats"'),
        ("a park with two mirrors", '"two mirrors"'),
        ("a room with two desks, each accompanied by a chair", '"the number of chair" for "a chair"'),
        ("a kitchen with a fridge above the stove", '"above stove" for "a fridge"'),
        ("a bedroom with a suitcase under the bed", '"under the bed" for "a suitcase"'),
        ("a room with a bed in the corner. The bed is in the middle", '"in the middle" for "the bed"'),
        ("a room with 9 desks, each with a chair, facing a tv", '"the number of chair" for "a chair"'),
        ("three bedrooms, one of them large", '"what is said of one bedroom" for "three bedrooms"'),
        ("a yard on a dark morning", '"dark"'),
        ("a warehouse with crates in the aisles", '"in the aisles" for "crates"'),
    ],
)
def test_what_is_not_built_is_named(request_, entry):
    assert any(each.startswith(entry) for each in written(request_).expectation.unmet)


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ("a treeless park", "treeless"),
        ("a flat in the shape of an L", "shape"),
        ("a house shaped like a U", "shaped"),
        ("an office with a kitchen, laid out in an L", '"an l"'),
        ("a horseshoe-shaped house", "horseshoe"),
        ("a kitchen and a study with a door connecting them", "door connecting"),
        ("a kitchen. A door connects it to the study", "door connects"),
        ("a kitchen next door to a study", "next door"),
        ("a factory with an office opening onto the main floor", "main floor"),
        ("a kitchen, a study and a hall linking them", "linking"),
        ("two offices connected by a hall", "connected"),
        ("a room, the walls lined with bookshelves", "walls"),
        ("a house with a shed out back", "back"),
        ("a house with a van out front", "front"),
        ("a room with four chairs tucked into the table", "into"),
        ("two desks pushed together", "together"),
        ("three benches end to end", "end to end"),
    ],
)
def test_a_wording_that_the_grammar_lacks_is_named(request_, words):
    assert words in " ".join(written(request_).expectation.unmet)


@pytest.mark.parametrize(
    ("request_", "rooms", "objects", "named"),
    [
        ("six two-bed patient rooms", {"room": 6}, {}, "two bed patient"),
        ("six two bed patient rooms", {"room": 6}, {}, "two bed patient"),
        ("a two-car garage", {"garage": 1}, {}, "two car"),
        ("a two car garage", {"garage": 1}, {}, "two car"),
        ("a room with two four-seater sofas", {"room": 1}, {"sofa": 2}, "four seater"),
        ("a room with three single crates", {"room": 1}, {"crate": 3}, "single"),
        ("a corridor with swing doors", {"hall": 1}, {}, "swing doors"),
        ("a garden with garden gnomes and a bench", {}, {"bench": 1}, "garden gnomes"),
        ("a room with three picture frames", {"room": 1}, {"picture_frame": 3}, "three picture frames"),
        ("a room with a plant stand", {"room": 1}, {"plant_stand": 1}, "a plant stand"),
        ("a restaurant with five booths", {"restaurant": 1}, {"booth": 5}, "five booths"),
        ("a lounge with a tv on a tv stand", {"living_room": 1}, {"tv": 1}, "a tv stand"),
    ],
)
def test_a_modifier_is_neither_a_count_nor_an_object(request_, rooms, objects, named):
    expected = written(request_).expectation
    assert expected.rooms == rooms
    assert {count.name: count.least for count in expected.counts} | expected.objects == objects
    assert named in " ".join(expected.unmet)


def test_a_request_for_only_a_setting_is_checked_against_that_setting():
    family = written("a small warehouse")
    sampling = simgen.Sampling(2)
    assert family.attempt(0, sampling=sampling).report.checks["request"] == "passed"
    report = replace(family, program="ground(10, 10)").attempt(0, sampling=sampling).report
    assert report.checks["request"] == "partial"
    assert "warehouse" in report.unmet[0]


def test_a_plural_that_the_catalogue_lists_as_a_name_is_still_several():
    assert built("a room with lockers").object_counts["locker"] > 1


def test_outside_a_thing_is_no_garden():
    family = written("a bedroom with a toy box and two mugs outside the toy box")
    assert "garden" not in family.program
    assert family.expectation.unmet == ('"outside of the toy box" for "two mugs" (ignored)',)


def test_no_rewrite_takes_a_word_out_of_the_name_of_an_asset():
    catalogue = load_catalogue()
    kinds = load_room_kinds()
    misread = []
    for name in (name for name in catalogue.names if "_" in name):
        reading = parse_request(f"a kitchen with a mug next to a {name.replace('_', ' ')}", catalogue, kinds)
        if name not in [mention.word for mention in (*reading.objects, reading.whole)] and not reading.ignored:
            misread.append(name)
    assert misread == []


def test_what_describes_one_thing_does_not_change_the_whole_world():
    assert written("a room with a dark table").expectation.hours is None
    assert written("a park with a 3 m wide path").expectation.size is None


def test_the_place_of_an_unknown_thing_is_not_given_to_the_thing_before_it():
    expected = written("a room with a table and a rug in the middle").expectation
    assert expected.placings == ()
    assert expected.unmet == ('"a rug" (ignored)',)


@pytest.mark.parametrize(
    ("request_", "counts"),
    [
        ("a room with two nightstands, one holding a lamp", {"nightstand": 2, "lamp": 1}),
        ("a lounge with a sofa. The sofa is in the corner of the room", {"sofa": 1}),
        ("a room with two armchairs and a floor lamp near an armchair", {"armchair": 2, "floor_lamp": 1}),
    ],
)
def test_one_of_several_things_is_not_counted_again(request_, counts):
    found = built(request_).object_counts
    assert {name: found[name] for name in counts} == counts


@pytest.mark.parametrize(
    "request_",
    [
        "a bedroom with two tall wardrobes against the back wall and a pile of suitcases on the left of the bed",
        "a cafe for twenty guests with six tables in two rows and a cluster of stools at the back",
        "a meadow with a watering can, a model boat and four barrels evenly spaced, leaning against the east wall",
        "a kitchen with a sliding door to the lounge, dark oak cabinets and two three-legged stools",
    ],
)
def test_every_content_word_changes_the_program_or_is_reported(request_):
    def code(family):
        return [line for line in family.program.splitlines() if not line.startswith("#")]

    family = written(request_)
    words = request_.replace(",", " ,").split()
    reported = " ".join(family.expectation.unmet)
    silent = []
    for index, word in enumerate(words):
        if word in ("a", "the", "with", "and", "of", "on", "in", "at", "to", "for", "spaced", ","):
            continue
        if not re.search(rf"\b{word.replace('-', ' ')}\b", reported):
            shorter = " ".join(words[:index] + words[index + 1 :])
            if code(written(shorter)) == code(family):
                silent.append(word)
    assert silent == []


@pytest.mark.parametrize(
    ("request_", "entry"),
    [
        ("an office with three red desks", '"red" in "three red desks"'),
        ("an office with a plant in the corner", '"in a corner" for "a plant"'),
        ("three tables, each with four chairs", '"the number of chairs" for "four chairs"'),
        ("a 20 by 30 m warehouse", '"the size" for'),
        ("a warehouse with two booths", '"two booths" (a kiosk stands in)'),
    ],
)
def test_what_a_base_is_not_furnished_with_is_named(request_, entry):
    assert any(each.startswith(entry) for each in BaseMapWriter(request_).write().expectation.unmet)


def test_a_base_gets_the_time_of_day_that_is_asked_for():
    family = BaseMapWriter("an office at night").write()
    assert 'style(time="night")' in family.program
    assert family.expectation.hours == (20, 5)


def test_a_base_is_not_furnished_as_an_unknown_place():
    with pytest.raises(simgen.InputError, match="Name a use"):
        BaseMapWriter("a restaurant")


@pytest.mark.parametrize(
    ("request_text", "word"),
    [
        ("a maze with no dead ends", "dead ends"),
        ("a city with no buildings", "buildings"),
        ("an empty warehouse", "empty"),
    ],
)
def test_what_a_family_keeps_against_the_request_is_unmet(request_text, word):
    assert word in " ".join(RequestWriter(request_text).write().expectation.unmet)
