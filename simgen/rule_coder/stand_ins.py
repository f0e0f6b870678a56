"""Unknown nouns: plain boxes for unknown things, plain rooms for unknown rooms, and refusals of unknown places."""

import re
from collections.abc import Container
from functools import cache
from itertools import pairwise

from simgen.core.errors import InputError
from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.chunk import Phrase
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest, spaced
from simgen.rule_coder.parser.tokenize import parse_amount, parse_measure
from simgen.rule_coder.program.codegen import plural
from simgen.rule_coder.program.spaces import ProgramPlan, SpacePlan
from simgen.scene.assets.catalogue import Catalogue, singular
from simgen.scene.assets.designs import AssetDesign
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, RoomKind

KNOWN_PLACES = "flat, house, office, warehouse, supermarket, city, park, forest, maze, obstacle course, yard"

BoxSizes = dict[str, tuple[float, ...]]
"""The depth, width and height of a box, in metres, for each name."""

_SMALL_BOX = (0.25, 0.25, 0.2)
_MEDIUM_BOX = (0.6, 0.6, 0.7)
_LARGE_BOX = (1.2, 1.6, 1.1)
_TALLEST_FURNITURE = 2.4
_MAX_BOXES = 60
_NAME = re.compile("[a-z]{3,30}")
_NOT_ROOM_NAMES = {*vocab.ARTICLES, *vocab.EACH, *vocab.FILLS, *vocab.SCALES, *vocab.SHAPES, *vocab.NOT_ROOMS}
_NOT_PLACE_NAMES = {*vocab.ARTICLES, *vocab.GENERAL_PLACES, *vocab.ADJECTIVES}


class StandInBox(AssetDesign):
    """The design of an object that the catalogue lacks. The program creates it with `box(...)`."""


def with_boxes(catalogue: Catalogue, sizes: BoxSizes) -> Catalogue:
    """The catalogue plus a `StandInBox` for each name that it lacks, to be parsed and arranged like any asset."""
    everyday = {name: size for name, size in vocab.BOXES.items() if name not in catalogue.names}
    boxes = {name: _box(*size) for name, size in (sizes | everyday).items() if name not in catalogue.designs}
    return Catalogue(catalogue.designs | boxes)


@cache
def _box(depth: float, width: float, height: float) -> StandInBox:
    part = {"shape": "box", "size": ["d", "w", "h"], "at": [0, 0, 0], "surface": True}
    return StandInBox.model_validate({"depth": depth, "width": width, "height": height, "mass": 1, "parts": [part]})


def find_unknown_objects(phrases: list[Phrase], catalogue: Catalogue) -> BoxSizes:
    """A box for each unknown noun that is counted among a place's contents, as in "a yard with a beehive".

    Indoors, a box also replaces a stand-in that is too tall for a room, such as the kiosk that stands in for a booth.
    """
    sizes: BoxSizes = {}
    for phrase, following in pairwise([*phrases[1:], Phrase()]):
        if name := _unknown_object_name(phrase):
            is_on_top = vocab.RELATIONS.get(following.first_join) == "on"
            sizes[name] = _SMALL_BOX if is_on_top else _MEDIUM_BOX
    if "room" in phrases[0].senses:
        for phrase in phrases:
            is_stand_in = vocab.STAND_INS.get(phrase.stem) == phrase.category
            if is_stand_in and catalogue.designs[phrase.category].size()[2] > _TALLEST_FURNITURE:
                sizes[phrase.stem] = _LARGE_BOX
    return sizes


def _unknown_object_name(phrase: Phrase) -> str | None:
    join = phrase.last_join
    is_listed = vocab.CONNECTIVES.get(join) in ("with", "and", ",", ".")
    if phrase.word or not (is_listed or join in vocab.RELATIONS or join in vocab.POSITIONS):
        return None
    amount, rest = parse_amount(phrase.modifiers)
    count = amount.count if amount else int(phrase.is_indefinite)
    words = [word for word in rest if word not in (*vocab.ARTICLES, *vocab.EACH, *vocab.SCALES)]
    words = [word for word in words if not parse_measure(word)]
    if not (0 < count <= _MAX_BOXES and len(words) <= 3 and _NAME.fullmatch("".join(words))):
        return None
    noun = singular(words[-1]) if count > 1 else words[-1]
    return None if noun in vocab.NOT_THINGS else "_".join([*words[:-1], noun])


def find_unknown_rooms(phrases: list[Phrase], catalogue: Catalogue) -> dict[str, RoomKind]:
    """A plain room kind for each unknown room, such as "a nap room", "a playroom" or "a salon with armchairs"."""
    kinds = {}
    rooms = [phrase for phrase in phrases if "room" in phrase.senses or "setting" in phrase.senses]
    for phrase in rooms[1:]:
        _, words = parse_amount(phrase.modifiers)
        if phrase.stem == "room" and words and _is_room_name(words[-1]) and (len(rooms) > 2 or not phrase.is_plural):
            kinds[f"{words[-1]}_room"] = DEFAULT_ROOM_KIND.model_copy(update={"synonyms": (words[-1],)})
    unknown = [pair for pair in pairwise([*phrases, Phrase()]) if pair[0].modifiers and not pair[0].word]
    for phrase, following in unknown:
        noun = phrase.modifiers[-1]
        if re.fullmatch("[a-z]{4,20}rooms?", noun) and "mushroom" not in noun:
            kinds[noun.removesuffix("s")] = DEFAULT_ROOM_KIND
        if _is_room_name(noun) and _has_furniture(phrase, following, catalogue, is_first=phrase is phrases[0]):
            kinds[singular(noun) if phrase.count > 1 else noun] = DEFAULT_ROOM_KIND
    return kinds


def _is_room_name(word: str) -> bool:
    return bool(_NAME.fullmatch(word)) and word not in _NOT_ROOM_NAMES


def _has_furniture(phrase: Phrase, following: Phrase, catalogue: Catalogue, is_first: bool) -> bool:
    """Whether an unknown noun is followed by "with" and a piece of indoor furniture."""
    join = next((word for word in following.joins if word not in (",", "each")), "")
    if vocab.CONNECTIVES.get(join) != "with" or not following.category:
        return False
    needs_wall = bool(catalogue.designs[following.category].against)
    if is_first:
        return needs_wall or following.category in (*vocab.SEATS, *vocab.TABLES)
    amount, rest = parse_amount(phrase.modifiers)
    return needs_wall and (bool(amount and rest) or phrase.is_indefinite)


def report_plain_places(parsed: ParsedRequest, plan: ProgramPlan, unknown_rooms: Container[str]) -> None:
    """Report each setting or room that is built in name only, without its typical contents."""
    whole = parsed.whole
    if whole.fill != 0 and _lacks_typical_contents(whole.stem, plan.spaces, parsed):
        parsed.stand_ins[whole.text] = f"a plain {whole.name}"
    for room in parsed.rooms:
        if not room.count or room.name == "room":
            continue
        spaces = [space for space in plan.spaces if space.mention is room]
        needs_contents = bool(spaces) and not (spaces[0].entries or plan.spaces[0].spots) and spaces[0].fill != 0
        is_bare = not any(space.calls for space in spaces) or _lacks_typical_contents(room.name, spaces, parsed)
        if room.name in unknown_rooms or (needs_contents and is_bare):
            parsed.stand_ins[room.text] = "a plain room"


def _lacks_typical_contents(place: str, spaces: list[SpacePlan], parsed: ParsedRequest) -> bool:
    typical = vocab.TYPICAL_CONTENTS.get(place)
    if typical is None:
        return False
    is_denied = any(mention.name in typical and not mention.count for mention in parsed.objects)
    return not (is_denied or any(space.calls_for(*typical) for space in spaces))


def require_known_place(phrases: list[Phrase], parsed: ParsedRequest, plan: ProgramPlan, catalogue: Catalogue) -> None:
    """Raise `InputError` if the world would be nothing like the place that the request names.

    `phrases` must be chunked with the original vocabulary, before unknown nouns are added as rooms or boxes.
    """
    assets = [call.asset for space in plan.spaces for call in space.calls]
    has_known_things = any(not isinstance(catalogue.designs[asset], StandInBox) for asset in assets)
    is_furnished = any(space.entries or space.spots for space in plan.spaces)
    unknown = _find_unknown_place([phrase for phrase in phrases if phrase.modifiers or phrase.word])
    if unknown is not None:
        # A building can be made of the rooms and the furniture that the request lists.
        noun = singular(unknown.modifiers[-1])
        lists_rooms = sum(room.count for room in parsed.rooms) > 1
        is_indoors = lists_rooms or noun in vocab.INDOOR_PLACES or noun.endswith("room")
        if not (is_indoors and parsed.rooms and not parsed.whole.name and (is_furnished or has_known_things)):
            raise _unknown_place_error(unknown.text)
    elif len(plan.spaces) == 1 and not is_furnished:
        place = plan.spaces[0].mention
        if place.text in parsed.stand_ins and not assets:
            raise _bare_place_error(place)
        if place.name == "room" and place.text in parsed.ignored_in and place.fill != 0 and not has_known_things:
            raise _unknown_place_error(place.text)


def _find_unknown_place(phrases: list[Phrase]) -> Phrase | None:
    """The phrase that names the place of the request, if its noun is unknown."""
    if not phrases:
        return None
    first = phrases[0]
    has_article = bool(first.modifiers) and first.modifiers[0] in vocab.ARTICLES
    places = [phrase for phrase in phrases if "setting" in phrase.senses or "room" in phrase.senses]
    first_known = next((index for index, phrase in enumerate(phrases) if phrase.senses), len(phrases))
    joins = [word for phrase in phrases[1 : first_known + 1] for word in phrase.joins]
    has_contents = any(vocab.CONNECTIVES.get(word) in ("with", "without") or word == "surrounded_by" for word in joins)
    if places:
        # "A robot with a lidar in a maze" and "navigation test: a maze" do name a known place.
        is_outer = has_contents and has_article and places[0].last_join != "in"
        return first if is_outer and _could_be_place(first) else None
    if _could_be_place(first) and (has_contents or "." in joins or first.joins == ["in"]):
        return first
    if has_article and "many" in first.modifiers[2:]:
        # This is how "a vineyard full of barrels" is chunked.
        words = first.modifiers[: first.modifiers.index("many")]
        return None if words[-1] in _NOT_PLACE_NAMES else Phrase(modifiers=words, written=words)
    for phrase in phrases:
        is_location = phrase.last_join == "in" and phrase.is_indefinite
        if is_location and _could_be_place(phrase) and phrase.modifiers[-1] not in vocab.NOT_THINGS:
            return phrase
    return None


def _could_be_place(phrase: Phrase) -> bool:
    return not phrase.word and phrase.modifiers[-1].isalpha() and phrase.modifiers[-1] not in _NOT_PLACE_NAMES


def _unknown_place_error(text: str) -> InputError:
    return InputError(
        f'The offline coder is rule-based, and does not know what kind of place "{text[:200]}" is. Name one that it '
        f'knows ({KNOWN_PLACES}), or say what is in it, as in "a room with six tables" or "a yard with ten trees and '
        'a shed". For any other place, choose a language model with `model=`.'
    )


def _bare_place_error(place: Mention) -> InputError:
    name = spaced(place.word)
    typical = vocab.TYPICAL_CONTENTS.get(place.stem) or vocab.TYPICAL_CONTENTS.get(place.name) or ("crate",)
    article = "an" if name[0] in "aeiou" else "a"
    return InputError(
        f'The offline coder is rule-based, and does not know what belongs in "{place.text[:200]}", so the world would '
        f'be bare. Say what is in it, as in "{article} {name} with six {spaced(plural(typical[0]))}", or '
        f"name a place that it knows ({KNOWN_PLACES}). For any other, choose a language model with `model=`."
    )
