"""Parsing the request that goes with a drawn plan, and finding the plan's scale.

The drawing decides the shape. The request may name the building, rooms and objects, and give the size: "12 m wide",
"9 m deep", "12 by 9 m" or "80 m²". Without one, the scale comes from the doorways, or else from the rooms.
"""

import math
import re
from dataclasses import dataclass

import shapely

from simgen.core.errors import InputError
from simgen.rule_coder.parser.mentions import ParsedRequest
from simgen.rule_coder.parser.parse import parse_request
from simgen.rule_coder.parser.tokenize import Measurement, parse_measure, tokenize
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.assets.tables import RoomKind
from simgen.tracing.rooms import USUAL_DOOR_METRES, USUAL_ROOM_AREA, TracedRooms
from simgen.world.assets import Vec2

_ABOUT_THE_PICTURE = re.compile(
    r"\b(?:(?:as |like )?(?:shown |drawn )?(?:in |from |on |like |of )?(?:this|these|my|our|the attached|the)\s+)?"
    r"(?:(?<!open.)(?:floor[\s-]?)?plans?|layout|sketch|blueprint|drawing|image|scan)\b"
    r"|\b(?:as |like )?(?:in |from )(?:this|the) (?:picture|photo)\b|\bthis (?:picture|photo)\b"
    r"|\b(?:trace|furnish|turn|convert|into|laid out|as drawn|as shown)\b(?: it\b)?"
    r"|\b(?:(?:an?|the|this) )?(?<!office )building\b|\b(?:from )?(?:left to right|top to bottom)\b",
    re.IGNORECASE,
)
_CLAUSE_BREAK = re.compile(r"[;:]|[,.](?!\d)|\bwith\b")
_STOP_WORDS = {"this", "my", "our", "it", "as", "like", "wide", "width", "deep", "depth", "long", "across", "building"}
_MAX_OBJECT_HEIGHT = 5.5
"""Anything taller, in metres, is a tree or a building, and cannot go in a room."""
_MIN_MEAN_ROOM_AREA = 7.0
_MIN_PLAN_SIDE = 2.0
_NOTABLE_STRETCH = 1.15


@dataclass(frozen=True)
class PlanScale:
    """A plan's scale in `metres` per pixel along x and y, and a description of its `source` for messages."""

    metres: Vec2
    source: str

    @property
    def stretch(self) -> float | None:
        """The ratio of the larger scale to the smaller, or None if they are nearly equal."""
        ratio = max(self.metres) / min(self.metres)
        return ratio if ratio > _NOTABLE_STRETCH else None


def parse_plan_request(
    request: str, catalogue: Catalogue, room_kinds: dict[str, RoomKind]
) -> tuple[ParsedRequest, Measurement | None]:
    """Return the parsed request, less the parts that the drawing decides, and the plan's size if it gives one."""
    text = _ABOUT_THE_PICTURE.sub(" ", request)
    size = None
    size_words = []
    # The size is in the first clause that names nothing else: in "a study, 12 m wide" it is not the study's.
    for clause in _CLAUSE_BREAK.split(text):
        measures = [measure for measure in map(parse_measure, tokenize(clause)) if measure]
        if not measures:
            continue
        parsed_clause = parse_request(clause, catalogue, room_kinds)
        if parsed_clause.rooms or parsed_clause.objects:
            continue
        sides = tuple(side for measure in measures for side in measure.sides)
        size = Measurement(measures[0].word, sides) if len(sides) == 2 else measures[0]
        size_words = [measure.word for measure in measures]
        if not parsed_clause.whole.name:
            text = text.replace(clause, " ", 1)
        break
    parsed = parse_request(text, catalogue, room_kinds)
    parsed.ignored = [word for word in parsed.ignored if word not in _STOP_WORDS and word not in size_words]
    size = size or parsed.whole.measure
    _drop_what_the_drawing_decides(parsed, catalogue)
    return parsed, size


def _drop_what_the_drawing_decides(parsed: ParsedRequest, catalogue: Catalogue) -> None:
    """Remove shapes, sizes, en-suite links and outdoor things from the parsed request."""
    parsed.whole.measure = None
    if parsed.whole.shape:
        parsed.ignore("rectangular" if parsed.whole.shape == "rectangle" else f"{parsed.whole.shape}-shaped")
    parsed.whole.shape = None
    for mention in (*parsed.parameters, *parsed.places):
        if mention.count:
            parsed.drop(mention)
    for mention in list(parsed.objects):
        if catalogue.designs[mention.name].size()[2] > _MAX_OBJECT_HEIGHT:
            parsed.drop(mention)
            parsed.objects.remove(mention)
    for mention in parsed.objects:
        if mention.link and mention.link.target not in parsed.objects:
            mention.link = None
    for room in parsed.rooms:
        if room.measure:
            parsed.ignore(room.measure.word, about=room.text)
        if room.link:
            parsed.ignore("en-suite", about=room.text)
        room.measure = None
        room.link = None


def estimate_scale(traced: TracedRooms) -> PlanScale:
    """Return the scale at which the doorways, or else the rooms, have their usual size."""
    by_rooms = math.sqrt(USUAL_ROOM_AREA * len(traced.rooms) / sum(room.area for room in traced.rooms))
    if traced.door_width:
        by_doors = USUAL_DOOR_METRES / traced.door_width
        # Doors in a sketch are often drawn far too wide.
        if by_doors >= by_rooms * math.sqrt(_MIN_MEAN_ROOM_AREA / USUAL_ROOM_AREA):
            return PlanScale((by_doors, by_doors), f"its doorways, taken to be {USUAL_DOOR_METRES:g} m wide")
    return PlanScale((by_rooms, by_rooms), f"its rooms, taken to average {USUAL_ROOM_AREA:g} m²")


def find_scale(traced: TracedRooms, size: Measurement | None, request: str) -> PlanScale:
    """Return the scale at which a plan has the requested `size`, or an estimate if `size` is None."""
    if size is None:
        return estimate_scale(traced)
    west, south, east, north = shapely.total_bounds(traced.rooms).tolist()
    width, depth = east - west, north - south
    if size.area:
        scale_x = scale_y = math.sqrt(size.area / sum(room.area for room in traced.rooms))
    elif len(size.sides) > 1:
        # The larger number goes with the drawing's longer side.
        along_x, along_y = sorted(size.sides[:2], reverse=width >= depth)
        scale_x, scale_y = along_x / width, along_y / depth
    elif size.is_height or re.search(r"\b(deep|depth|bottom)\b", request, re.IGNORECASE):
        scale_x = scale_y = size.sides[0] / depth
    elif re.search(r"\b(wide|width|across|left)\b", request, re.IGNORECASE):
        scale_x = scale_y = size.sides[0] / width
    else:
        scale_x = scale_y = size.sides[0] / max(width, depth)
    sides = scale_x * width, scale_y * depth
    if not all(_MIN_PLAN_SIDE <= side <= MAX_EXTENT for side in sides):
        raise InputError(
            f"At that size the plan would be {sides[0]:.3g} by {sides[1]:.3g} m, and a world's sides must be "
            f"{_MIN_PLAN_SIDE:g} to {MAX_EXTENT:g} m long. Ask for another size."
        )
    return PlanScale((float(scale_x), float(scale_y)), "the request")
