"""The offline coder, for an imported map that is to be furnished."""

import logging
import re
from dataclasses import replace

from simgen.coder.config import OFFLINE
from simgen.coder.protocol import CodingTask
from simgen.coder.request import FURNISH_REQUEST
from simgen.core.errors import InputError, printable
from simgen.generation.family import Family, base_family
from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.expectation import looks, room_totals
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.parse import parse_request
from simgen.rule_coder.program.codegen import format_call
from simgen.rule_coder.unmet import list_unmet, stand_in_notes
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds
from simgen.world.origin import Expectation, ExpectedCount

_USES = {
    **dict.fromkeys(known.HOMES, "home"),
    **dict.fromkeys(("warehouse", "factory"), "warehouse"),
    **dict.fromkeys(("supermarket", "shop"), "shop"),
    "office": "office",
    "obstacle_field": "clutter",
}
_log = logging.getLogger(__name__)


def _expectation(reading: ParsedRequest) -> Expectation:
    """The numbers of objects must hold. The map may not have the rooms that are asked for, so those are advice."""
    counts = tuple(ExpectedCount(name, least, most) for name, (least, most) in _totals(reading).items())
    rooms = []
    for kind, amount in room_totals(reading).items():
        # All the map's rooms get a kind, so "a bedroom" may be one of several.
        is_numbered = any(room.numbered for room in reading.rooms if room.name == kind)
        rooms.append(ExpectedCount(kind, amount.least, amount.most if is_numbered or not amount.count else None))
    wanted = [room for room in rooms if room.name != "room" or room.most is not None]
    hours, fog = looks(reading)
    advice = Expectation(room_counts=tuple(wanted)) if wanted else None
    expected = Expectation(counts=counts, hours=hours, fog=fog, advice=advice)
    return replace(expected, unmet=list_unmet(reading, expected))


def _ignore_what_a_map_cannot_have(reading: ParsedRequest) -> None:
    """Its walls are fixed, and objects are only scattered. `unmet_of` finds the relations that are lost."""
    whole, kinds = reading.whole, load_room_kinds()
    if whole.name not in _USES:
        reading.drop(whole)
    elif whole.stem in known.TYPICAL_CONTENTS:
        reading.stand_ins[whole.text] = f"a plain {whole.name}"
    for mention in (*reading.places, *reading.knobs, *(each for each in reading.objects if each.refers)):
        reading.drop(mention)
    reading.ignore(*(f"{first.word} to {second.word}" for first, second in reading.doors))
    for mention in (whole, *reading.rooms, *reading.objects):
        if mention.measure or mention.scale != 1:
            reading.ignore("the size", about=mention.text)
        if mention.shape:
            reading.ignore("the shape", about=mention.text)
    for room in reading.rooms:
        if room.fill is not None or room.link:
            reading.ignore(f"what is said of the {room.word}", about=room.text)
        if room.count and room.name not in kinds and not reading.objects:
            reading.stand_ins[room.text] = "a plain room"
    for mention in reading.objects:
        is_for_some = mention.within and mention.within.share
        if is_for_some or (mention.link and mention.link.each):
            reading.ignore(f"the number of {mention.word}", about=mention.text)


def _totals(reading: ParsedRequest) -> dict[str, tuple[int, int | None]]:
    totals: dict[str, tuple[int, int | None]] = {}
    for mention in _wanted(reading):
        least, most = totals.get(mention.name, (0, 0))
        is_capped = most is not None and mention.is_capped and not mention.each
        totals[mention.name] = (
            least + mention.amount.least,
            (most or 0) + (mention.amount.most or 0) if is_capped else None,
        )
    return totals


def _wanted(reading: ParsedRequest) -> list[Mention]:
    return [mention for mention in reading.objects if not mention.refers]


class BaseMapCoder:
    """It takes a use, kinds of room, how full they are and numbers of objects, and sets the usual program to them."""

    def __init__(self, request: str) -> None:
        program = base_family().program
        reading = ParsedRequest()
        expected = None
        if request != FURNISH_REQUEST:
            reading = parse_request(request, load_catalogue(), load_room_kinds())
            _ignore_what_a_map_cannot_have(reading)
            program = _written(program, request, reading)
            expected = _expectation(reading)
        for note in stand_in_notes(reading):
            _log.warning("%s", note)
        if reading.ignored:
            _log.warning("The offline coder is rule-based. It ignored these words: %s.", ", ".join(reading.ignored))
        self._family = Family(program, "The offline coder's program", request, OFFLINE, expected)

    def write(self, task: CodingTask) -> Family:
        return self._family


def _written(program: str, request: str, reading: ParsedRequest) -> str:
    whole, objects = reading.whole, _wanted(reading)
    rooms = list(
        dict.fromkeys(room.name for room in (*reading.rooms, *filter(_is_room, (m.within for m in objects))) if room)
    )
    has_usual_furniture = not set(rooms).isdisjoint(load_room_kinds())
    if not (
        whole.name in _USES or has_usual_furniture or objects or whole.fill is not None or "clutter" in request.lower()
    ):
        raise InputError(
            f"The offline coder is rule-based, and understood nothing of {request[:200]!r} that it could furnish a "
            "base with. Name a use (office, home, warehouse, shop), rooms (kitchen, bedroom) or objects, or leave the "
            "request out."
        )
    program = program.replace("style()", format_call("style", **reading.style))
    use = _USES.get(whole.name, "office" if rooms else "clutter")
    is_bare = whole.name not in _USES and bool(objects) and not reading.rooms
    program = program.replace('param("use", "any"', f'param("use", "{use}"')
    if whole.fill is not None or is_bare:
        program = program.replace('param("clutter", 0.5', f'param("clutter", {float(whole.fill or 0)}')
    capped = sorted(name for name, (_, most) in _totals(reading).items() if most is not None)
    lines = [f"name_rooms({rooms}{' + kinds' * (whole.name in _USES)})" if rooms else "name_rooms(kinds)"]
    for mention in (mention for mention in objects if mention.count):
        where = (
            f", {'room' if mention.each else 'within'}={mention.within.name!r}"
            if mention.within and _is_room(mention.within)
            else ""
        )
        lines.append(f"place({mention.name!r}, count={mention.count}{where})")
    if capped:
        lines.append(f'things = [thing for thing in things if thing not in {capped}] or ["bin"]')
        program = program.replace("furnish(clutter=clutter)", f"furnish(clutter=clutter, without={capped})")
    program = program.replace("name_rooms(kinds)", "\n".join(lines).replace("'", '"'))
    return re.sub(r'\A""".*"""', lambda _: f"# Request: {printable(request)}", program)


def _is_room(mention: Mention | None) -> bool:
    return mention is not None and mention.role == "room"
