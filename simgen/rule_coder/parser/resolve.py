"""Sorting the mentions of a request into its reading, with "the table" and "the kitchen" resolved."""

from collections import Counter
from dataclasses import replace

from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.coreference import REST
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.tokenize import Amount, exactly
from simgen.scene.assets.catalogue import is_a
from simgen.scene.assets.tables import RoomKind

_MAIN_PARTS = {"restaurant": ("dining_room",), "cafe": ("dining_room",), "library": ("reading_room",)}
_BUSINESSES = ("cafe", "restaurant", "library", "gallery", "gym")
"""The size of one of these takes in its other rooms."""
_ALSO_CALLED = {"break_room": ("kitchen",), "open_office": ("office",), "study": ("office",), "restroom": ("bathroom",)}


def sum_up(reading: ParsedRequest, mentions: list[Mention], room_kinds: dict[str, RoomKind]) -> None:
    whole = reading.whole
    for mention in mentions:
        if mention.role == "setting" and (mention.name != whole.name or (mention is not whole and not mention.refers)):
            reading.drop(mention)
        elif mention is whole and mention.numbered and mention.count != 1:
            reading.ignore(f"the number of {mention.word}", about=mention.text)
        elif mention.within and mention.within.role == "setting" and mention.within.name != whole.name:
            reading.drop(mention)
        elif mention.role != "setting":
            lists = {"room": reading.rooms, "object": reading.objects, "place": reading.places, "knob": reading.knobs}
            lists[mention.role].append(mention)
    _resolve_main_room(reading)
    _resolve_rooms(reading)
    _resolve_doors(reading)
    _count_rooms_once(reading)
    _widen_denials(reading, room_kinds)
    for mention in reading.objects:
        if mention.within and mention.within.role == "knob":
            reading.ignore(f"in {mention.within.word}", about=mention.text)
        if mention.within and mention.within.role in ("setting", "knob"):
            mention.within, mention.each = None, False
        holder = mention.within or (mention.link.target.within if mention.link else None)
        kinds = [holder.name] if holder else [whole.name or room.name for room in reading.rooms]
        kinds = (
            [whole.name if whole.name not in known.HOMES else "yard"] if holder and holder.role == "place" else kinds
        )
        meant = {known.LOCAL_NAMES.get(kind, {}).get(mention.stem) for kind in kinds or [whole.name]}
        mention.name = meant.pop() or mention.name if len(meant) == 1 else mention.name
        if mention.stem == "box" and (reading.rooms or (mention.link and mention.link.relation == "on")):
            mention.name = "cardboard_box"
    _drop_doubles(reading)
    _resolve_objects(reading, room_kinds)
    _share_out(reading)


def _drop_doubles(reading: ParsedRequest) -> None:
    """In "a TV on a TV stand", the stand would be a second TV under the first."""
    for mention in list(reading.objects):
        target = mention.link.target if mention.link and mention.link.relation == "on" else None
        if target in reading.objects and known.STAND_INS.get(target.stem) == target.name == mention.name:
            reading.drop(target)
            reading.objects.remove(target)
            mention.link, mention.position = target.link, mention.position or target.position


def _merge(mention: Mention, into: Mention) -> None:
    """What is said of "the kitchen" is said of the kitchen that was named before."""
    into.scale, into.fill = into.scale * mention.scale, into.fill if mention.fill is None else mention.fill
    into.measure, into.shape = into.measure or mention.measure, into.shape or mention.shape
    into.mutual = into.mutual or mention.mutual
    into.position, into.link = into.position or mention.position, into.link or mention.link
    if into.within is None:
        into.within = mention.within


def _resolve_main_room(reading: ParsedRequest) -> None:
    """In a factory, "the hall" is its main room, and so is "the factory" if a door leads into it."""
    main = known.MAIN_ROOMS.get(reading.whole.name)
    has_hall = any(room.name == "hall" and not room.refers for room in reading.rooms)
    for room in reading.rooms if main and not has_hall else []:
        room.name = main if main and room.stem == "hall" else room.name
    inner = Mention("room", main or "", reading.whole.word, refers=True)
    doors = [(inner if a.role == "setting" else a, inner if b.role == "setting" else b) for a, b in reading.doors]
    reading.doors = [(a, b) for a, b in doors if a.name and b.name and a is not b]


def _resolve_doors(reading: ParsedRequest) -> None:
    """In "all the rooms open off the hall", they are the rooms that have been named."""
    doors = []
    for first, second in reading.doors:
        named = [room for room in reading.rooms if room.name != second.name and room.count and not room.link]
        doors += [(room, second) for room in (named if first.refers and first.name == "room" else [first])]
    reading.doors = doors


def _resolve_rooms(reading: ParsedRequest) -> None:
    whole, rooms = reading.whole, reading.rooms
    taken: Counter[str] = Counter()
    for mention in [room for room in rooms if room.part]:
        group = next(room for room in rooms if room.name == mention.name)
        if group is mention:
            continue
        start = taken[mention.name] % max(1, group.count)
        taken[mention.name] = group.count if mention.part == REST else min(group.count, start + mention.part)
        mention.share = slice(start, taken[mention.name])
        rooms.remove(mention)
        reading.ignore(f"the size of one {mention.stem}" * bool(mention.measure), about=group.text)
        if mention.scale != 1 or mention.fill is not None or mention.shape:
            reading.ignore(f"what is said of one {mention.stem}", about=group.text)
    for mention in [room for room in rooms if room.refers]:
        others = [room for room in rooms if room is not mention]
        # In "every room" and "the corner of the room", the rooms are those that there are anyway.
        same = next((room for room in others if room.name == mention.name), None)
        if same is None and mention.name != "room":
            same = next((room for room in others if mention.name in _ALSO_CALLED.get(room.name, ())), None)
            mention.name = same.name if same else mention.name
        if same or (mention.name == "room" and (whole.name or others)):
            rooms.remove(mention)
            _merge(mention, same or (others[0] if len(others) == 1 and not whole.name else whole))
    is_venue = bool(rooms) and rooms[0].name in _BUSINESSES and not any(room.measure for room in rooms[1:])
    if not whole.name and ([room.count for room in rooms] == [1] or (is_venue and rooms[0].count == 1)):
        whole.measure, whole.shape = rooms[0].measure or whole.measure, rooms[0].shape or whole.shape
        rooms[0].measure, rooms[0].shape = None, None
    for place in (place for place in reading.places if place.measure):
        if rooms or whole.measure or whole.name:
            reading.ignore(place.measure.word if place.measure else "", about=place.text)
        else:
            whole.measure = place.measure
    for room in (room for room in rooms if room.shape):
        reading.ignore(f"{room.shape}-shaped {room.word}")


def _count_rooms_once(reading: ParsedRequest) -> None:
    """In "a flat of three rooms: a kitchen, a bedroom and a bathroom" there are three."""
    total, *named = reading.rooms or [reading.whole]
    listed = sum(room.count for room in named)
    is_split = any(room.name in (total.name, *_MAIN_PARTS.get(total.name, ())) for room in named)
    if (
        is_split
        and (total.name in _MAIN_PARTS or total.stem.startswith(("data", "museum")))
        and not _holds_anything(total, reading)
    ):
        # A restaurant with a dining room is no room itself.
        reading.rooms = named
    if total.name == "room" and total.numbered and 1 < listed <= total.count and not _holds_anything(total, reading):
        total.amount, reading.is_complete = exactly(total.count - listed), True
        reading.rooms = reading.rooms if total.count else named


def _holds_anything(room: Mention, reading: ParsedRequest) -> bool:
    return any(mention.within is room for mention in reading.objects)


def _widen_denials(reading: ParsedRequest, room_kinds: dict[str, RoomKind]) -> None:
    """ "No TV" is about the whole world if it comes last, after a comma or after a room that would have none anyway."""
    for mention in (m for m in reading.objects if not m.count and m.within and m.within.role == "room"):
        assert mention.within is not None
        kind = room_kinds.get(mention.within.name)
        entries = (*kind.furniture, *kind.extras) if kind else ()
        is_usual = any(is_a(asset, mention.name) for entry in entries for asset in entry.assets)
        is_wanted = any(other.count and is_a(other.name, mention.name) for other in reading.objects)
        if not is_wanted and (mention.is_aside or not is_usual) and mention.within.share is None:
            mention.within, mention.each = None, False


def _share_out(reading: ParsedRequest) -> None:
    """ "Desks with monitors" and "three desks with a monitor" both give one to each."""
    for mention in (mention for mention in reading.objects if mention.count):
        link, is_bare = mention.link, mention.word != mention.stem and not mention.numbered
        owner = link.target if link else mention.within
        if owner is None or owner.role == "place" or owner.count < 2 or (owner.refers and not link):
            continue
        if link and link.is_to_some:
            continue
        is_owned = link is None or link.relation in ("with", "on") or mention.name in known.SEATS
        if is_owned and (is_bare or (mention.count == 1 and (link is None or not link.words) and not mention.refers)):
            seats = 4 if is_bare and mention.name in known.SEATS and owner.name.endswith("table") else 1
            mention.amount = Amount(seats, 1, None) if is_bare else mention.amount
            mention.link, mention.each = link and replace(link, each=True), mention.each or link is None


def _take_part(mention: Mention, group: Mention, reading: ParsedRequest) -> bool:
    """Whether some of a group, as in "two of them by the wall", stay a mention of their own."""
    if not group.numbered and mention.part > group.count:
        group.amount, group.numbered = exactly(mention.part), True
    number = group.count if mention.part == REST else min(mention.part, group.count)
    for other in reading.objects:
        if other.link and other.link.target is mention and mention.part != REST:
            other.amount, other.link = other.amount.times(number), replace(other.link, each=False, is_to_some=True)
            other.numbered = True
        elif other.link and other.link.target is mention:
            reading.ignore(f"the number of {other.word}", about=other.text)
    if not (mention.link or mention.position or mention.within not in (None, group.within)):
        return False
    is_all = number == group.count or mention.each != group.each or bool(mention.link and mention.link.each)
    mention.amount, mention.numbered, mention.refers = exactly(number), True, False
    mention.within = mention.within or group.within
    group.amount = exactly(group.count - number)
    if is_all:
        reading.objects.remove(group)
        _redirect(group, mention, reading)
    return True


def _redirect(old: Mention, new: Mention, reading: ParsedRequest) -> None:
    for other in reading.objects:
        if other.link and other.link.target is old:
            other.link = replace(other.link, target=new) if other is not new else None


def _may_share_a_room(first: Mention, second: Mention) -> bool:
    """ "The room" may be any room."""
    if first.within is None or second.within is None:
        return True
    is_any_room = any(room.refers and room.name == "room" for room in (first.within, second.within))
    return is_any_room or first.within.name == second.within.name


def _resolve_objects(reading: ParsedRequest, room_kinds: dict[str, RoomKind]) -> None:
    objects = reading.objects
    for mention in [mention for mention in objects if mention.refers]:
        if mention not in objects:
            continue
        others = [m for m in objects if m is not mention and m.count and not (m.link and m.link.target is mention)]
        here = [m for m in others if _may_share_a_room(m, mention)]
        same = [m for m in here if m.name == mention.name] or [m for m in here if is_a(m.name, mention.name)]
        same = same or [m for m in here if m.stem.endswith(mention.stem) or m.name.startswith(mention.stem)]
        if same and mention.part and _take_part(mention, same[0], reading):
            continue
        if same:
            objects.remove(mention)
            mention.name = same[0].name
            _merge(mention, same[0])
            _redirect(mention, same[0], reading)
        elif mention.name == "table":
            kinds = [mention.within] if mention.within else reading.rooms
            usual = [room_kinds[room.name] for room in kinds if room.name in room_kinds]
            entries = [entry.asset for kind in usual for entry in (*kind.furniture, *kind.extras)]
            mention.name = next((asset for asset in entries if is_a(asset, "table")), mention.name)
    is_only_rooms = bool(reading.rooms) and not reading.whole.name
    for mention in objects:
        link = mention.link
        if link and link.target.role == "object" and not (link.target in objects and link.target.count):
            mention.link = None
        elif link and link.target.role == "object" and link.target.within is None:
            link.target.within, link.target.each = mention.within, mention.each
        if link and link.words and not mention.numbered and mention.count and not is_only_rooms:
            # "A picture above the sofa" does not say that the flat has no other.
            mention.amount = Amount(mention.count, mention.amount.least, None)
