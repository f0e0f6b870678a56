"""Reading a request that goes with a drawn plan, in which the drawing has the last word on the shape."""

import re

from simgen.rule_coder.parser.mentions import ParsedRequest
from simgen.rule_coder.parser.parse import parse_request
from simgen.rule_coder.parser.tokenize import Measurement, parse_measure, tokenize
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.assets.tables import RoomKind

_ABOUT_THE_PICTURE = re.compile(
    r"\b(?:(?:as |like )?(?:shown |drawn )?(?:in |from |on |like |of )?(?:this|these|my|our|the attached|the)\s+)?"
    r"(?:(?<!open.)(?:floor[\s-]?)?plans?|layout|sketch|blueprint|drawing|image|scan)\b"
    r"|\b(?:as |like )?(?:in |from )(?:this|the) (?:picture|photo)\b|\bthis (?:picture|photo)\b"
    r"|\b(?:trace|furnish|turn|convert|into|laid out|as drawn|as shown)\b(?: it\b)?"
    r"|\b(?:(?:an?|the|this) )?(?<!office )building\b|\b(?:from )?(?:left to right|top to bottom)\b",
    re.IGNORECASE,
)
_TALLEST = 5.5
"""Anything taller, in metres, is a tree or a building, and has no place in a room."""
_OF_NO_WEIGHT = {
    "this",
    "my",
    "our",
    "it",
    "as",
    "like",
    "wide",
    "width",
    "deep",
    "depth",
    "long",
    "across",
    "building",
}


def parse_plan_request(
    request: str, catalogue: Catalogue, room_kinds: dict[str, RoomKind]
) -> tuple[ParsedRequest, Measurement | None]:
    """The reading, without what only the drawing can say, and the measure of the whole plan if it gives one."""
    text, measure, said = _ABOUT_THE_PICTURE.sub(" ", request), None, []
    # In "two bedrooms and a study, 12 m wide" the width is not the study's.
    for clause in re.split(r"[;:]|[,.](?!\d)|\bwith\b", text):
        alone, found = (
            parse_request(clause, catalogue, room_kinds),
            list(filter(None, map(parse_measure, tokenize(clause)))),
        )
        if found and measure is None and not (alone.rooms or alone.objects):
            sides = tuple(side for each in found for side in each.sides)
            measure = found[0] if len(sides) != 2 else Measurement(found[0].word, sides)
            text = text if alone.whole.name else text.replace(clause, " ", 1)
            said = [each.word for each in found]
    reading = parse_request(text, catalogue, room_kinds)
    whole = reading.whole
    reading.ignored = [word for word in reading.ignored if word not in _OF_NO_WEIGHT and word not in said]
    measure, whole.measure, whole.shape = measure or whole.measure, None, None
    for mention in (*reading.knobs, *reading.places):
        if mention.count:
            reading.drop(mention)
    for mention in [each for each in reading.objects if catalogue.designs[each.name].size()[2] > _TALLEST]:
        reading.drop(mention)
        reading.objects.remove(mention)
    for mention in reading.objects:
        mention.link = None if mention.link and mention.link.target not in reading.objects else mention.link
    for room in reading.rooms:
        reading.ignore(room.measure.word if room.measure else "", "en-suite" if room.link else "", about=room.text)
        room.measure = room.link = None
    return reading, measure
