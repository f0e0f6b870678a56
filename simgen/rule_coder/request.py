"""From a request to a program and its expectation. The program is a family, a building or open ground."""

import logging
import math
from dataclasses import replace

from simgen.coder.config import OFFLINE
from simgen.core.errors import InputError
from simgen.generation.family import Family
from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.expectation import build_expectation, setting_expectation
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.parse import chunk_request, parse_request
from simgen.rule_coder.program.building import BuildingWriter
from simgen.rule_coder.program.codegen import format_comments
from simgen.rule_coder.program.family import FamilyWriter, family_of
from simgen.rule_coder.program.ground import SMALL_VERSIONS, write_ground
from simgen.rule_coder.program.spaces import LAST_RESORT, ProgramPlan, plan_rooms
from simgen.rule_coder.stand_ins import (
    KNOWN_PLACES,
    StandInBox,
    find_unknown_objects,
    find_unknown_rooms,
    report_plain_places,
    require_known_place,
    with_boxes,
)
from simgen.rule_coder.unmet import list_unmet, log_omissions, stand_in_notes
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds
from simgen.scene.calls.building import MAX_ROOMS
from simgen.scene.spec import MAX_OBJECTS

_TOO_MANY = f"A world holds under {MAX_ROOMS} rooms and up to {MAX_OBJECTS} objects. Ask for fewer."
_GROWTH_PER_ROUND = 1.35
_WITHOUT_FAMILY = ("", "yard", "building", "studio", "factory", "shop")
_BACK_ROOMS = {
    "warehouse": ("office", "break_room", "workshop", "storeroom"),
    "supermarket": ("storeroom", "break_room"),
}
_MIN_FAMILY_SIZE_RATIO = 0.9
"""A family is used down to this fraction of its declared minimum size."""
_log = logging.getLogger(__name__)


class RequestWriter:
    """The writer of one request's programs. Each round enlarges the world, or furnishes less if the size is fixed.

    Raises:
        InputError: If the request names no place that the rules know, or asks for more than a world can hold.
    """

    def __init__(self, request: str) -> None:
        self._request = request
        # Unknown nouns are added to the vocabulary, first as rooms and then as boxes, and then parsed like any others.
        catalogue = with_boxes(load_catalogue(), {})
        known_kinds = load_room_kinds()
        self._known_phrases = chunk_request(request, catalogue, known_kinds, ParsedRequest())
        self._unknown_rooms = find_unknown_rooms(self._known_phrases, catalogue)
        self._room_kinds = self._unknown_rooms | known_kinds
        phrases = chunk_request(request, catalogue, self._room_kinds, ParsedRequest())
        self._catalogue = with_boxes(catalogue, find_unknown_objects(phrases, catalogue))
        self._first_family, parsed = self._write_round(0)
        log_omissions(parsed)
        if not parsed.ignored:
            _log.info("The offline coder is rule-based: it reads places, rooms, objects, counts, sizes and relations.")

    def write(self, round_number: int = 0) -> Family:
        """The program for a round of the repair loop, counted from 0."""
        return self._write_round(round_number)[0] if round_number else self._first_family

    def _write_round(self, round_number: int) -> tuple[Family, ParsedRequest]:
        # The writers remove unsupported parts from the parsed request, so each round parses it again.
        parsed = parse_request(self._request, self._catalogue, self._room_kinds)
        _require_within_limits(self._request, parsed)
        plan = self._write_program(parsed, round_number)
        if sum(call.total for space in plan.spaces for call in space.calls) > MAX_OBJECTS:
            raise InputError(_TOO_MANY)
        report_plain_places(parsed, plan, self._unknown_rooms)
        require_known_place(self._known_phrases, parsed, plan, self._catalogue)
        for mention in parsed.objects:
            if mention.count and isinstance(self._catalogue.designs[mention.name], StandInBox):
                parsed.stand_ins[mention.text] = "a plain box"
        for place in parsed.places:
            if bool(place.count) != any(place.name in space.places for space in plan.spaces):
                parsed.drop(place)

        expected = build_expectation(parsed, plan, self._catalogue)
        if expected.is_empty:
            # This is only advice, since a parameter can be set so that no tree or obstacle is left.
            expected = replace(expected, advice=setting_expectation(parsed.whole.name))
        expected = replace(expected, unmet=list_unmet(parsed, expected))
        notes = [f"Request: {self._request}", "Written by simgen's rule-based offline coder."]
        if parsed.ignored:
            notes.append(f"Words that it ignored: {', '.join(parsed.ignored)}.")
        program = f"{format_comments(*notes, *stand_in_notes(parsed))}\n{plan.program}"
        return Family(program, "The offline coder's program", self._request, OFFLINE, expected), parsed

    def _write_program(self, parsed: ParsedRequest, round_number: int) -> ProgramPlan:
        roominess = _GROWTH_PER_ROUND**round_number
        is_last_resort = round_number >= LAST_RESORT and bool(parsed.objects)
        if _suits_family(parsed, is_last_resort):
            _drop_floor_plan(parsed)
            return FamilyWriter(parsed, self._catalogue, self._room_kinds, roominess).write()
        for parameter in parsed.parameters:
            parsed.drop(parameter)
        self._add_implied_mentions(parsed)
        rooms = plan_rooms(parsed, self._room_kinds)
        if len(rooms) > MAX_ROOMS:
            raise InputError(_TOO_MANY)
        if rooms:
            return BuildingWriter(parsed, rooms, self._catalogue, roominess, round_number).write()
        _drop_floor_plan(parsed)
        return write_ground(parsed, self._catalogue, roominess, is_bare=is_last_resort)

    def _add_implied_mentions(self, parsed: ParsedRequest) -> None:
        """Add a warehouse's main room, a room for furniture that was given no place, and a studio's bed."""
        whole = parsed.whole
        if whole.name in vocab.MAIN_ROOMS:
            kind = vocab.MAIN_ROOMS[whole.name]
            main = [room for room in parsed.rooms if room.name == kind] or [Mention("room", kind)]
            parsed.rooms = main + [room for room in parsed.rooms if room.name != kind]
        elif not (whole.name or parsed.rooms or parsed.places) and self._needs_walls(parsed):
            parsed.rooms.append(Mention("room", "room"))
        if whole.name == "studio" and whole.fill != 0 and not any(each.name.endswith("bed") for each in parsed.objects):
            parsed.objects.append(Mention("object", "bed", within=Mention("room", "living_room", refers=True)))

    def _needs_walls(self, parsed: ParsedRequest) -> bool:
        """Whether the objects imply a room: some hang on a wall or stand against one, and none belongs outdoors."""
        names = [mention.name for mention in parsed.objects if mention.count]
        designs = [self._catalogue.designs[name] for name in names]
        has_outdoor = any(vocab.is_outdoor(name, self._catalogue) for name in names)
        return not has_outdoor and any(design.mount or design.against for design in designs)


def _require_within_limits(request: str, parsed: ParsedRequest) -> None:
    if not (parsed.whole.name or parsed.rooms or parsed.objects):
        raise InputError(
            f"The offline coder is rule-based, and understood nothing of {request[:200]!r}. Name a place "
            f"({KNOWN_PLACES}), rooms (kitchen, bedroom) or objects (table, crate), or choose a language model with "
            "`model=`."
        )
    if not all(2 <= side <= MAX_EXTENT for side in _given_sides(parsed)):
        raise InputError(f"A world's sides must be 2 to {MAX_EXTENT:g} m long. Ask for another size.")
    if (
        sum(room.count for room in parsed.rooms) >= MAX_ROOMS
        or sum(each.count for each in parsed.objects) > MAX_OBJECTS
    ):
        raise InputError(_TOO_MANY)


def _given_sides(parsed: ParsedRequest) -> tuple[float, ...]:
    """The sides of the world, in metres, if the request gives them or an area."""
    return (math.sqrt(parsed.area),) if parsed.area else parsed.size or ()


def _drop_floor_plan(parsed: ParsedRequest) -> None:
    """Remove and report the requested shape and doors, which only `BuildingWriter` supports."""
    if parsed.whole.shape in ("L", "U"):
        parsed.ignore(f"{parsed.whole.shape}-shaped")
    parsed.ignore(*(f"{first.word} to {second.word}" for first, second in parsed.doors))
    parsed.whole.shape = None
    parsed.doors = []


def _suits_family(parsed: ParsedRequest, is_last_resort: bool) -> bool:
    """Whether the setting has a family whose layout allows all that the request asks."""
    whole = parsed.whole
    if whole.name in _WITHOUT_FAMILY:
        return False
    if whole.name in ("maze", "obstacle_field"):
        return True
    if is_last_resort:
        return False
    if whole.name in (*vocab.HOMES, "office"):
        # These are written room by room as soon as the request says anything of their layout or contents.
        has_other_garden = any(whole.name != "house" or not place.count or place.scale != 1 for place in parsed.places)
        details = (parsed.rooms, parsed.objects, parsed.doors, whole.measure, whole.shape, whole.fill == 0)
        return not (has_other_garden or any(details))
    if _needs_own_layout(parsed):
        return False
    size = family_of(parsed).parameters.get("size")
    min_side = _MIN_FAMILY_SIZE_RATIO * size.low if size and size.low else 0
    return all(side >= min_side for side in _given_sides(parsed))


def _needs_own_layout(parsed: ParsedRequest) -> bool:
    """Whether a request asks more of a town, park, forest, warehouse or supermarket than its family can give."""
    whole = parsed.whole
    objects = parsed.objects
    if whole.name in vocab.TOWNS:
        return whole.stem == "street" and any(
            each.numbered and each.count and each.name in vocab.BUILDINGS for each in objects
        )
    if whole.name in SMALL_VERSIONS:
        # A forest's clearings may lie anywhere, so it has no middle.
        needs_middle = whole.name == "forest" and any(each.position == "middle" and not each.within for each in objects)
        excludes_place = any(not place.count for place in parsed.places)
        return needs_middle or excludes_place or (whole.stem == "garden" and bool(objects))
    back_rooms = [room for room in parsed.rooms if room.name != vocab.MAIN_ROOMS[whole.name]]
    is_small_shop = whole.name == "supermarket" and whole.stem not in ("supermarket", "hypermarket")
    return (
        (is_small_shop and bool(back_rooms or objects))
        or any(room.name not in _BACK_ROOMS[whole.name] or room.count != 1 or room.measure for room in back_rooms)
        or any(mention.position in ("middle", "corner") for mention in objects)
        or bool(parsed.doors)
        or whole.shape in ("L", "U")
        or any(place.name == "outside" for place in parsed.places)
    )
