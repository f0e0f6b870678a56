"""Plain boxes for the things that a request asks for and the catalogue lacks, and plain rooms for unknown places.

Whether the coder knows the kind of place that a request asks for.
"""

import re
from collections.abc import Container
from functools import cache
from itertools import pairwise

from simgen.core.errors import InputError
from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.chunk import ARTICLES, EACH, Phrase
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.tokenize import parse_amount, parse_measure
from simgen.rule_coder.program.codegen import plural
from simgen.rule_coder.program.spaces import ProgramPlan, SpacePlan
from simgen.scene.assets.catalogue import Catalogue, singular
from simgen.scene.assets.designs import AssetDesign
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, RoomKind

_SIZE, _SMALL = (0.6, 0.6, 0.7), (0.25, 0.25, 0.2)
_LARGE = (1.2, 1.6, 1.1)
_TALLEST = 2.4
"""Anything taller, in metres, is no piece of furniture."""
_MOST = 60
_BOX = {"shape": "box", "size": ["d", "w", "h"], "at": [0, 0, 0], "surface": True}
_NO_NAMES = (*ARTICLES, *EACH, *known.FILLS, *known.SCALES, *known.SHAPES, *known.NOT_ROOMS)
_COUNTED_AFTER = ("with", "and", ",", ".")


class StandInBox(AssetDesign):
    """A design that is written as `box(...)`."""


def unknown_things(phrases: list[Phrase]) -> dict[str, tuple[float, float, float]]:
    """The name and size of each unknown noun that is counted among a place's contents, as in "a yard with a kennel"."""
    found = {}
    for index, phrase in enumerate(phrases):
        amount, rest = parse_amount(phrase.said, True)
        words = [word for word in rest if word not in (*ARTICLES, *EACH, *known.SCALES) and not parse_measure(word)]
        last = phrase.joins[-1] if phrase.joins else ""
        is_listed = known.BREAKS.get(last) in _COUNTED_AFTER or last in (*known.RELATIONS, *known.POSITIONS)
        count = amount.count if amount else int(phrase.said[:1] in (["a"], ["an"]))
        if phrase.word or not (index and is_listed and 0 < count <= _MOST and 0 < len(words) < 4):
            continue
        noun = singular(words[-1]) if count > 1 else words[-1]
        if noun not in known.NOT_THINGS and re.fullmatch("[a-z]{3,30}", "".join(words)):
            after = [join for later in phrases[index + 1 : index + 2] for join in later.joins[:1]]
            is_on_top = any(known.RELATIONS.get(join) == "on" for join in after)
            found["_".join([*words[:-1], noun])] = _SMALL if is_on_top else _SIZE
    return found


def misfits(phrases: list[Phrase], catalogue: Catalogue) -> dict[str, tuple[float, float, float]]:
    """The name and size of each thing for which a building would stand in indoors, as a kiosk would for a booth."""
    is_indoors = any("room" in phrase.meanings for phrase in phrases[:1])
    stand_ins = (phrase for phrase in phrases if known.STAND_INS.get(phrase.stem, "") == phrase.meanings.get("object"))
    tall = [phrase for phrase in stand_ins if catalogue.designs[phrase.meanings["object"]].size()[2] > _TALLEST]
    return {phrase.stem: _LARGE for phrase in tall if is_indoors}


def unknown_rooms(phrases: list[Phrase], catalogue: Catalogue) -> dict[str, RoomKind]:
    """Unknown nouns that have indoor furniture, as in "a salon with three armchairs", and "a nap room" among others."""
    found = {}
    rooms = [phrase for phrase in phrases if "room" in phrase.meanings or "setting" in phrase.meanings]
    for phrase in (phrase for phrase in rooms if phrase.stem == "room" and phrase is not rooms[0]):
        words = parse_amount(phrase.said, True)[1]
        word, is_named = words[-1] if words else "", len(rooms) > 2 or not phrase.is_plural
        if is_named and re.fullmatch("[a-z]{3,30}", word) and word not in _NO_NAMES:
            found[f"{word}_room"] = DEFAULT_ROOM_KIND.model_copy(update={"synonyms": (word,)})
    nouns = (word for phrase in phrases if not phrase.word for word in phrase.said[-1:])
    found |= {
        word.removesuffix("s"): DEFAULT_ROOM_KIND
        for word in nouns
        if re.fullmatch("[a-z]{4,20}rooms?", word) and "mushroom" not in word
    }
    for phrase, after in pairwise(phrases):
        is_first, thing = phrase is phrases[0], after.meanings.get("object")
        has = known.BREAKS.get(next((join for join in after.joins if join not in (",", "each")), "")) == "with"
        if phrase.word or not (has and thing and phrase.said and re.fullmatch("[a-z]{3,30}", noun := phrase.said[-1])):
            continue
        amount, rest = parse_amount(phrase.said, True)
        is_counted = bool(amount and rest) or phrase.said[0] in ("a", "an")
        is_furniture = catalogue.designs[thing].against or (is_first and thing in (*known.SEATS, *known.TABLES))
        if is_furniture and (is_first or is_counted) and noun not in _NO_NAMES:
            found[singular(noun) if amount and amount.count > 1 else noun] = DEFAULT_ROOM_KIND
    return found


@cache
def _box(depth: float, width: float, height: float) -> StandInBox:
    return StandInBox.model_validate({"depth": depth, "width": width, "height": height, "mass": 1, "parts": [_BOX]})


def with_boxes(catalogue: Catalogue, sizes: dict[str, tuple[float, float, float]]) -> Catalogue:
    """The catalogue with a box for each name that it lacks, so that these are read and arranged like any other."""
    everyday = {name: size for name, size in known.BOXES.items() if name not in catalogue.names}
    boxes = {name: _box(*size) for name, size in (sizes | everyday).items() if name not in catalogue.designs}
    return Catalogue(catalogue.designs | boxes)


KNOWN_PLACES = "flat, house, office, warehouse, supermarket, city, park, forest, maze, obstacle course, yard"

_NO_KIND_OF_PLACE = (*ARTICLES, *known.GENERAL_PLACES, *known.FILLS, *known.SCALES, *known.SHAPES, *known.GROUNDS)


def report_plain_places(reading: ParsedRequest, plan: ProgramPlan, unknown_rooms: Container[str]) -> None:
    """Record each setting or room that gets its name, and nothing that would make it such a place."""
    whole = reading.whole
    if whole.fill != 0 and _lacks_its_contents(whole.stem, plan.spaces, reading):
        reading.stand_ins[whole.text] = f"a plain {whole.name}"
    for room in (room for room in reading.rooms if room.count and room.name != "room"):
        spaces = [space for space in plan.spaces if space.mention is room]
        is_unfurnished = bool(spaces) and not (spaces[0].entries or plan.spaces[0].spots)
        is_bare = not any(space.calls for space in spaces) or _lacks_its_contents(room.name, spaces, reading)
        if room.name in unknown_rooms or (is_unfurnished and is_bare and spaces[0].fill != 0):
            reading.stand_ins[room.text] = "a plain room"


def _lacks_its_contents(place: str, spaces: list[SpacePlan], reading: ParsedRequest) -> bool:
    typical = known.TYPICAL_CONTENTS.get(place)
    if typical is None:
        return False
    is_denied = any(mention.name in typical and not mention.count for mention in reading.objects)
    return not (is_denied or any(space.holding(*typical) for space in spaces))


def require_known_place(phrases: list[Phrase], reading: ParsedRequest, plan: ProgramPlan, catalogue: Catalogue) -> None:
    """Raise `InputError` if the world would be nothing like the place that the request names.

    `phrases` are the request's, cut before any unknown noun was taken for a room or a box.
    """
    assets = [batch.asset for space in plan.spaces for batch in space.calls]
    has_known_things = any(not isinstance(catalogue.designs[asset], StandInBox) for asset in assets)
    is_furnished = any(space.entries or space.spots for space in plan.spaces)
    if (unknown := _unknown_place(phrases)) is not None:
        # A building can be made of the rooms and the furniture that the request lists.
        noun = singular(unknown.said[-1])
        lists_rooms = sum(room.count for room in reading.rooms) > 1
        is_indoors = lists_rooms or noun in known.INDOOR_PLACES or noun.endswith("room")
        if not (is_indoors and reading.rooms and not reading.whole.name and (is_furnished or has_known_things)):
            raise _unknown(unknown.text)
    elif len(plan.spaces) == 1 and not is_furnished:
        place = plan.spaces[0].mention
        if place.text in reading.stand_ins and not assets:
            raise _unfurnished(place)
        if place.name == "room" and place.text in reading.ignored_in and place.fill != 0 and not has_known_things:
            raise _unknown(place.text)


def _unknown_place(phrases: list[Phrase]) -> Phrase | None:
    """The phrase that names the place of the request, if its noun is unknown."""
    phrases = [phrase for phrase in phrases if phrase.said or phrase.word]
    places = [phrase for phrase in phrases if {"setting", "room"} & phrase.meanings.keys()]
    if phrases and _is_unknown_noun(phrases[0]):
        first = phrases[0]
        last = next((index for index, phrase in enumerate(phrases) if phrase.meanings), len(phrases))
        joins = [word for phrase in phrases[1 : last + 1] for word in phrase.joins]
        has_contents = any(known.BREAKS.get(word) in ("with", "without") or word == "surrounded_by" for word in joins)
        if not places and (has_contents or "." in joins or first.joins == ["in"]):
            return first
        # "A robot with a lidar in a maze" and "navigation test: a maze" do name a known place.
        if places and has_contents and first.said[0] in ARTICLES and places[0].joins[-1:] != ["in"]:
            return first
    if phrases and not places and "many" in phrases[0].said[2:] and phrases[0].said[0] in ARTICLES:
        # This is how "a vineyard full of barrels" is read.
        place = phrases[0].said[: phrases[0].said.index("many")]
        return Phrase([], place, written=place) if place[-1] not in _NO_KIND_OF_PLACE else None
    if not places:
        located = (phrase for phrase in phrases if phrase.joins[-1:] == ["in"] and phrase.said[:1] in (["a"], ["an"]))
        return next(
            (each for each in located if _is_unknown_noun(each) and each.said[-1] not in known.NOT_THINGS), None
        )
    return None


def _is_unknown_noun(phrase: Phrase) -> bool:
    return not phrase.word and phrase.said[-1].isalpha() and phrase.said[-1] not in _NO_KIND_OF_PLACE


def _unknown(text: str) -> InputError:
    return InputError(
        f'The offline coder is rule-based, and does not know what kind of place "{text[:200]}" is. Name one that it '
        f'knows ({KNOWN_PLACES}), or say what is in it, as in "a room with six tables" or "a yard with ten trees and '
        'a shed". For any other place, choose a language model with --model.'
    )


def _unfurnished(place: Mention) -> InputError:
    name = place.word.replace("_", " ")
    typical = known.TYPICAL_CONTENTS.get(place.stem) or known.TYPICAL_CONTENTS.get(place.name) or ("crate",)
    article = "an" if name[0] in "aeiou" else "a"
    return InputError(
        f'The offline coder is rule-based, and does not know what belongs in "{place.text[:200]}", so the world would '
        f'be bare. Say what is in it, as in "{article} {name} with six {plural(typical[0]).replace("_", " ")}", or '
        f"name a place that it knows ({KNOWN_PLACES}). For any other, choose a language model with --model."
    )
