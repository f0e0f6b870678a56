"""Furnishing an imported map, by filling in the default base program with a request's use, rooms and objects."""

import re
from dataclasses import replace

from simgen.coder.config import OFFLINE
from simgen.coder.request import FURNISH_REQUEST
from simgen.core.errors import InputError, printable
from simgen.generation.family import Family, base_family
from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.expectation import room_totals, weather_ranges
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.parse import parse_request
from simgen.rule_coder.parser.tokenize import Amount, exactly
from simgen.rule_coder.program.codegen import format_call, format_value
from simgen.rule_coder.program.spaces import CallOptions
from simgen.rule_coder.unmet import list_unmet, log_omissions
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds
from simgen.world.origin import Expectation, ExpectedCount

_USES = {
    **dict.fromkeys(vocab.HOMES, "home"),
    **dict.fromkeys(("warehouse", "factory"), "warehouse"),
    **dict.fromkeys(("supermarket", "shop"), "shop"),
    "office": "office",
    "obstacle_field": "clutter",
}
"""The value of the program's `use` parameter for each setting."""


class BaseMapWriter:
    """The writer of the program that furnishes an imported map as a request asks.

    Raises:
        InputError: If the request names no use, room or object that the rules know.
    """

    def __init__(self, request: str) -> None:
        program = base_family().program
        expected = None
        if request != FURNISH_REQUEST:
            parsed = parse_request(request, load_catalogue(), load_room_kinds())
            _report_what_maps_lack(parsed)
            program = _fill_in_program(program, request, parsed)
            expected = _build_expectation(parsed)
            log_omissions(parsed)
        self._family = Family(program, "The offline coder's program", request, OFFLINE, expected)

    def write(self, round_number: int = 0) -> Family:
        """The program, which is the same in every round."""
        return self._family


def _report_what_maps_lack(parsed: ParsedRequest) -> None:
    """Report the parts of a request that cannot apply to a map, whose walls are fixed.

    Objects are only scattered, and `list_unmet` reports their lost relations.
    """
    whole = parsed.whole
    if whole.name not in _USES:
        parsed.drop(whole)
    elif whole.stem in vocab.TYPICAL_CONTENTS:
        parsed.stand_ins[whole.text] = f"a plain {whole.name}"
    for mention in (*parsed.places, *parsed.parameters, *(each for each in parsed.objects if each.refers)):
        parsed.drop(mention)
    parsed.ignore(*(f"{first.word} to {second.word}" for first, second in parsed.doors))
    for mention in (whole, *parsed.rooms, *parsed.objects):
        if mention.is_sized:
            parsed.ignore("the size", about=mention.text)
        if mention.shape:
            parsed.ignore("the shape", about=mention.text)
    for room in parsed.rooms:
        if room.fill is not None or room.link:
            parsed.ignore(f"what is said of the {room.word}", about=room.text)
        if room.count and room.name not in load_room_kinds() and not parsed.objects:
            parsed.stand_ins[room.text] = "a plain room"
    for mention in parsed.objects:
        if (mention.within and mention.within.share) or (mention.link and mention.link.each):
            parsed.ignore_count(mention)


def _new_objects(parsed: ParsedRequest) -> list[Mention]:
    return [mention for mention in parsed.objects if not mention.refers]


def _room_of(mention: Mention) -> str | None:
    return mention.within.name if mention.within and mention.within.role == "room" else None


def _object_totals(parsed: ParsedRequest) -> dict[str, Amount]:
    """How many of each category are asked for. The number of rooms is not known, so "in each" sets no upper limit."""
    totals: dict[str, Amount] = {}
    for mention in _new_objects(parsed):
        amount = replace(mention.amount, most=None) if mention.each else mention.amount
        totals[mention.name] = totals.get(mention.name, exactly(0)).plus(amount)
    return totals


def _fill_in_program(program: str, request: str, parsed: ParsedRequest) -> str:
    whole = parsed.whole
    objects = _new_objects(parsed)
    rooms = list(dict.fromkeys([*(room.name for room in parsed.rooms), *filter(None, map(_room_of, objects))]))
    has_use = whole.name in _USES
    has_furniture = bool(objects) or any(room in load_room_kinds() for room in rooms)
    if not (has_use or has_furniture or whole.fill is not None or "clutter" in request.lower()):
        raise InputError(
            f"The offline coder is rule-based, and understood nothing of {request[:200]!r} that it could furnish a "
            "base with. Name a use (office, home, warehouse, shop), rooms (kitchen, bedroom) or objects, or leave the "
            "request out."
        )
    use = _USES.get(whole.name, "office" if rooms else "clutter")
    program = program.replace("style()", format_call("style", **parsed.style))
    program = program.replace('param("use", "any"', f'param("use", "{use}"')
    has_only_objects = bool(objects) and not (has_use or parsed.rooms)
    if whole.fill is not None or has_only_objects:
        program = program.replace('param("clutter", 0.5', f'param("clutter", {float(whole.fill or 0)}')

    kinds = [format_value(rooms)] if rooms else []
    if has_use or not rooms:
        kinds.append("kinds")
    lines = [f"name_rooms({' + '.join(kinds)})"]
    for mention in (mention for mention in objects if mention.count):
        where: CallOptions = {}
        if room := _room_of(mention):
            where["room" if mention.each else "within"] = room
        lines.append(format_call("place", mention.name, count=mention.count, **where))
    if capped := sorted(name for name, amount in _object_totals(parsed).items() if amount.most is not None):
        lines.append(f'things = [thing for thing in things if thing not in {format_value(capped)}] or ["bin"]')
        program = program.replace("furnish(clutter=clutter)", f"furnish(clutter=clutter, without={capped})")
    program = program.replace("name_rooms(kinds)", "\n".join(lines))
    return re.sub(r'\A""".*"""', lambda _: f"# Request: {printable(request)}", program)


def _build_expectation(parsed: ParsedRequest) -> Expectation:
    """Object counts are required. Room counts are only advice, since the map may not have enough rooms."""
    counts = tuple(ExpectedCount(name, amount.least, amount.most) for name, amount in _object_totals(parsed).items())
    rooms = []
    for kind, amount in room_totals(parsed).items():
        # All the map's rooms get a kind, so "a bedroom" may be one of several.
        is_numbered = any(room.numbered for room in parsed.rooms if room.name == kind)
        most = amount.most if is_numbered or not amount.count else None
        if kind != "room" or most is not None:
            rooms.append(ExpectedCount(kind, amount.least, most))
    hours, fog = weather_ranges(parsed)
    advice = Expectation(room_counts=tuple(rooms)) if rooms else None
    expected = Expectation(counts=counts, hours=hours, fog=fog, advice=advice)
    return replace(expected, unmet=list_unmet(parsed, expected))
