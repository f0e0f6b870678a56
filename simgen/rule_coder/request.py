"""The offline coder as the loop sees it."""

import logging
import math
from dataclasses import replace

from simgen.coder.config import OFFLINE
from simgen.coder.protocol import CodingTask
from simgen.core.errors import InputError
from simgen.generation.family import Family
from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.expectation import build_expectation, expectation_of_setting
from simgen.rule_coder.parser.chunk import Phraser
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.normalize import plainly
from simgen.rule_coder.parser.parse import parse_request
from simgen.rule_coder.program.building import BuildingWriter
from simgen.rule_coder.program.codegen import format_comments
from simgen.rule_coder.program.family import FamilyWriter, family_of
from simgen.rule_coder.program.ground import SMALL_VERSIONS, plan_ground
from simgen.rule_coder.program.spaces import LAST_RESORT, ProgramPlan, is_outdoor, rooms_for
from simgen.rule_coder.stand_ins import (
    KNOWN_PLACES,
    StandInBox,
    misfits,
    report_plain_places,
    require_known_place,
    unknown_rooms,
    unknown_things,
    with_boxes,
)
from simgen.rule_coder.unmet import list_unmet, stand_in_notes
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds
from simgen.scene.calls.building import MAX_ROOMS
from simgen.scene.spec import MAX_OBJECTS

_TOO_MANY = f"A world holds under {MAX_ROOMS} rooms and up to {MAX_OBJECTS} objects. Ask for fewer."
_MORE_ROOM = 1.35
_BACK_ROOMS = {
    "warehouse": ("office", "break_room", "workshop", "storeroom"),
    "supermarket": ("storeroom", "break_room"),
}
_PUZZLES = ("maze", "obstacle_field")
_SQUEEZE = 0.9
"""A family is used down to this share of the least size that it declares."""
_log = logging.getLogger(__name__)


class OfflineCoder:
    """It reads one request by rule. It repairs by making more room, or in a given size by furnishing less."""

    def __init__(self, request: str) -> None:
        self._request, kinds, catalogue = request, load_room_kinds(), with_boxes(load_catalogue(), {})
        text = plainly(request, ParsedRequest())
        self._phrases = Phraser(catalogue, kinds, ParsedRequest()).phrases(text)
        self._unknown_rooms = unknown_rooms(self._phrases, catalogue)
        self._kinds = self._unknown_rooms | kinds
        phrases = Phraser(catalogue, self._kinds, ParsedRequest()).phrases(text)
        self._catalogue = with_boxes(catalogue, unknown_things(phrases) | misfits(phrases, catalogue))
        self._first, reading = self._compose(request, 0)
        for note in stand_in_notes(reading):
            _log.warning("%s", note)
        if reading.ignored:
            _log.warning("The offline coder is rule-based. It ignored these words: %s.", ", ".join(reading.ignored))
        else:
            _log.info("The offline coder is rule-based: it reads places, rooms, objects, counts, sizes and relations.")

    def write(self, task: CodingTask) -> Family:
        return self._compose(self._request, len(task.attempts))[0] if task.attempts else self._first

    def _compose(self, request: str, round_number: int) -> tuple[Family, ParsedRequest]:
        """Planning takes out of the reading whatever it cannot do, so each round reads afresh."""
        reading = parse_request(request, self._catalogue, self._kinds)
        _refuse_the_unreasonable(request, reading)
        plan = self._plan(reading, round_number)
        if sum(batch.total for space in plan.spaces for batch in space.calls) > MAX_OBJECTS:
            raise InputError(_TOO_MANY)
        report_plain_places(reading, plan, self._unknown_rooms)
        require_known_place(self._phrases, reading, plan, self._catalogue)
        for mention in reading.objects:
            if mention.count and isinstance(self._catalogue.designs[mention.name], StandInBox):
                reading.stand_ins[mention.text] = "a plain box"
        for place in reading.places:
            if bool(place.count) != any(place.name in space.places for space in plan.spaces):
                reading.drop(place)
        expected = build_expectation(reading, plan, self._catalogue)
        if expected.is_empty:
            # It is only advice, since a parameter may be turned until no tree or obstacle is left.
            expected = replace(expected, advice=expectation_of_setting(reading.whole))
        expected = replace(expected, unmet=list_unmet(reading, expected))
        notes = [f"Request: {request}", "Written by simgen's rule-based offline coder."]
        if reading.ignored:
            notes.append(f"Words that it ignored: {', '.join(reading.ignored)}.")
        notes += stand_in_notes(reading)
        program = f"{format_comments(*notes)}\n{plan.program}"
        return Family(program, "The offline coder's program", request, OFFLINE, expected), reading

    def _plan(self, reading: ParsedRequest, round_number: int) -> ProgramPlan:
        whole, roominess = reading.whole, _MORE_ROOM**round_number
        if _suits_a_family(reading, round_number):
            _forget_the_floor_plan(reading)
            return FamilyWriter(reading, self._catalogue, self._kinds).plan(roominess)
        for knob in reading.knobs:
            reading.drop(knob)
        if (main := known.MAIN_ROOMS.get(whole.name)) is not None:
            named = [room for room in reading.rooms if room.name == main]
            reading.rooms = [
                *(named or [Mention("room", main)]),
                *(room for room in reading.rooms if room not in named),
            ]
        elif not (whole.name or reading.rooms or reading.places) and self._needs_walls(reading):
            reading.rooms.append(Mention("room", "room"))
        if whole.name == "studio" and not any(mention.name.endswith("bed") for mention in reading.objects):
            reading.objects += [Mention("object", "bed", within=Mention("room", "living_room", refers=True))] * (
                whole.fill != 0
            )
        if rooms := rooms_for(reading, self._kinds):
            if len(rooms) > MAX_ROOMS:
                raise InputError(_TOO_MANY)
            return BuildingWriter(reading, rooms, self._catalogue).plan(roominess, round_number)
        _forget_the_floor_plan(reading)
        return plan_ground(reading, self._catalogue, roominess, round_number >= LAST_RESORT and bool(reading.objects))

    def _needs_walls(self, reading: ParsedRequest) -> bool:
        """Whether things that were given no place belong indoors, as those do that hang on a wall or back on to one."""
        designs = [self._catalogue.designs[mention.name] for mention in reading.objects if mention.count]
        return any(design.mount or design.against for design in designs) and not any(
            is_outdoor(mention.name, self._catalogue) for mention in reading.objects if mention.count
        )


def _forget_the_floor_plan(reading: ParsedRequest) -> None:
    shape, doors = reading.whole.shape, (f"{a.word} to {b.word}" for a, b in reading.doors)
    reading.ignore(f"{shape}-shaped" * (shape in ("L", "U")), *doors)
    reading.whole.shape, reading.doors = None, []


def _suits_a_family(reading: ParsedRequest, round_number: int) -> bool:
    """A home or an office is written room by room as soon as the request says anything of its layout or contents."""
    whole = reading.whole
    if whole.name in ("", "yard", "building", "studio", "factory", "shop") or (
        round_number >= LAST_RESORT and reading.objects and whole.name not in _PUZZLES
    ):
        return False
    if (whole.stem == "garden" and reading.objects) or (
        whole.name in SMALL_VERSIONS and any(not place.count for place in reading.places)
    ):
        return False
    if whole.name in (*known.HOMES, "office"):
        gardens = [place for place in reading.places if whole.name != "house" or not place.count or place.scale != 1]
        said = (reading.rooms, reading.objects, reading.doors, gardens, whole.measure, whole.shape, whole.fill == 0)
        return not any(said)
    if whole.name == "forest" and any(m.position == "middle" and not m.within for m in reading.objects):
        # The family's clearings may lie anywhere.
        return False
    if whole.name in known.MAIN_ROOMS and _needs_its_own_plan(reading):
        return False
    is_town = whole.name in ("city", *known.DISTRICTS)
    if (
        is_town
        and whole.stem == "street"
        and any(m.numbered and m.count and m.name in known.BUILDINGS for m in reading.objects)
    ):
        return False
    side = min(reading.size) if reading.size else math.sqrt(reading.area or math.inf)
    if (is_town or whole.name in (*SMALL_VERSIONS, *known.MAIN_ROOMS)) and (
        size := family_of(reading).parameters.get("size")
    ):
        return side >= _SQUEEZE * (size.low or 0)
    return True


def _needs_its_own_plan(reading: ParsedRequest) -> bool:
    """Whether a request asks more of a warehouse or a supermarket than its family's fixed layout can give."""
    whole, rooms = reading.whole, [room for room in reading.rooms if room.name != known.MAIN_ROOMS[reading.whole.name]]
    is_a_shop = whole.name == "supermarket" and whole.stem not in ("supermarket", "hypermarket")
    return (
        (is_a_shop and bool(rooms or reading.objects))
        or any(room.name not in _BACK_ROOMS[whole.name] or room.count != 1 or room.measure for room in rooms)
        or any(mention.position in ("middle", "corner") for mention in reading.objects)
        or bool(reading.doors or whole.shape in ("L", "U"))
        or any(place.name == "outside" for place in reading.places)
    )


def _refuse_the_unreasonable(request: str, reading: ParsedRequest) -> None:
    if not (reading.whole.name or reading.rooms or reading.objects):
        raise InputError(
            f"The offline coder is rule-based, and understood nothing of {request[:200]!r}. Name a place "
            f"({KNOWN_PLACES}), rooms (kitchen, bedroom) or objects (table, crate), or choose a language model with "
            "--model."
        )
    sides = reading.size or (math.sqrt(reading.area or 4),)
    if not all(2 <= side <= MAX_EXTENT for side in sides):
        raise InputError(f"A world's sides must be 2 to {MAX_EXTENT:g} m long. Ask for another size.")
    rooms, objects = (sum(mention.count for mention in mentions) for mentions in (reading.rooms, reading.objects))
    if rooms >= MAX_ROOMS or objects > MAX_OBJECTS:
        raise InputError(_TOO_MANY)
