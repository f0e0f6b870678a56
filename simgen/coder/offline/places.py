"""Whether the coder knows the kind of place that a request asks for."""

from collections.abc import Container

from simgen.coder.offline import vocabulary as known
from simgen.coder.offline.lines import plural
from simgen.coder.offline.mentions import Mention, ParsedRequest
from simgen.coder.offline.phrases import ARTICLES, Phrase
from simgen.coder.offline.plan import ProgramPlan
from simgen.coder.offline.spaces import SpacePlan
from simgen.coder.offline.standing_in import StandInBox
from simgen.errors import InputError
from simgen.scene.catalogue import Catalogue
from simgen.scene.plurals import singular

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
