"""Plain boxes for the things that a request asks for and the catalogue lacks, and plain rooms for unknown places."""

import re
from functools import cache
from itertools import pairwise

from simgen.coder.offline import vocabulary as known
from simgen.coder.offline.phrases import ARTICLES, EACH, Phrase
from simgen.coder.offline.words import parse_amount, parse_measure
from simgen.scene.catalogue import Catalogue
from simgen.scene.designs import AssetDesign
from simgen.scene.plurals import singular
from simgen.scene.room_kinds import DEFAULT_ROOM_KIND, RoomKind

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
