"""The paraphrases of assets/words/grammar.yaml. The examples are model-labelled."""

import pytest

from simgen.rule_coder.edit.clauses import split_clauses
from simgen.rule_coder.parser.mentions import ParsedRequest
from simgen.rule_coder.parser.normalize import normalize_request, rewrite
from simgen.rule_coder.parser.tokenize import tokenize


def plain_form(request):
    """The tokens of a request, and the words that were reported on the way."""
    log = ParsedRequest()
    return " ".join(tokenize(normalize_request(request, log), log)), log.ignored


@pytest.mark.parametrize(
    ("request_text", "tokens"),
    [
        ("a flat:\n- two bedrooms\n- a study", "a flat with two bedrooms , a study"),
        ("there shouldn't be any plants", "there no plants"),
        ("a flat that cannot have a tv", "a flat that without tv"),
        ("keep the coffee table out", "without coffee table"),
        ("neither bedroom has a wardrobe", "the bedroom without a wardrobe"),
        ("a bedroom with nothing but a bed", "a bedroom with nothing_else a bed"),
        ("a car-free town", "a no car , town"),
        ("no coffee table at all", "; no coffee table"),
        ("bushes, not trees", "bushes , no trees"),
        ("a flat consisting of a kitchen", "a flat with a kitchen"),
        ("give each bedroom a desk", "each bedroom has a desk"),
        ("each with its own bathroom", "each with an ensuite"),
        ("five tables for four", "five tables each with four chairs"),
        ("a garage that houses two cars", "a garage that has two cars"),
        ("a pallet loaded with two crates", "a pallet with two crates on top"),
        ("a 30m-long, 20m-wide yard", "a 30mx20m yard"),
        ("a yard ten metres on each side", "a yard 10x10metres"),
        ("an 80 sqm flat", "an 80m2 flat"),
        ("between 3 and 5 crates", "3 to 5 crates"),
        ("at seven o'clock in the evening", "at 7hpm"),
        ("in the middle of the night", "in the nighttime"),
        ("a bit of fog", "a mist"),
        ("a door leads from the kitchen into the study", "; the kitchen opens into the study"),
        ("a kitchen and a study sharing a door", "a kitchen opens into a study"),
        ("chairs lined up against the wall", "chairs against_a_wall"),
        ("in the corners of the room", "in_a_corner in the room"),
        ("two sofas face to face", "two sofas facing each_other"),
    ],
)
def test_a_paraphrase_gets_its_plain_form(request_text, tokens):
    assert plain_form(request_text) == (tokens, [])


@pytest.mark.parametrize(
    "request_text",
    [
        "a street with houses and trees",
        "a room with one floor lamp",
        "a kitchen with a watering can",
        "a plant next to a wall cabinet",
        "a park in the outside",
    ],
)
def test_words_that_only_look_like_a_paraphrase_stay(request_text):
    assert plain_form(request_text) == (request_text, [])


def test_a_decimal_side_is_kept_whole():
    assert tokenize("a 2.5 m square room") == ["a", "2.5x2.5m", "room"]


def test_the_longest_phrase_wins():
    assert rewrite("against the desk, against the wall", "expression") == "beside the desk, against_a_wall"


def test_a_slot_that_the_plain_form_does_not_use_is_reported():
    assert plain_form("a pile of crates in the far corner") == ("crates in_a_corner", ["pile", "far"])


@pytest.mark.parametrize(
    ("change", "command"),
    [
        ("put a bench instead of the sofa", "replace the sofa with a bench"),
        ("remove all the chairs except two", "trim the number of two chairs"),
        ("increase the number of lockers to 5", "set the number of 5 lockers"),
        ("double the lockers", "double the number of lockers"),
        ("there should be no chairs", "remove all chairs"),
        ("the bin needs to be in the study", "move the bin in the study"),
        ("the sofa should be 2.5 m long", "make the sofa 2.5 m long"),
        ("the desk is too high", "make the desk lower"),
        ("take the sofa away", "remove the sofa"),
        ("remove three quarters of the chairs", "remove 75% of the chairs"),
    ],
)
def test_a_wish_becomes_a_command(change, command):
    assert [clause.text for clause in split_clauses(change)] == [command]
