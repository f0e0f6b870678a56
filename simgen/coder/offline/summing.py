"""Sorting the mentions of a request into its reading, with "the table" and "the kitchen" resolved."""

from dataclasses import replace

from simgen.coder.offline import vocabulary as known
from simgen.coder.offline.mentions import Mention, Reading
from simgen.coder.offline.words import Amount
from simgen.scene.catalogue import is_a
from simgen.scene.room_kinds import RoomKind


def sum_up(reading: Reading, mentions: list[Mention], room_kinds: dict[str, RoomKind]) -> None:
    whole = reading.whole
    for mention in mentions:
        if mention.role == "setting" and (mention.name != whole.name or (mention is not whole and not mention.refers)):
            reading.ignore(mention.word)
        elif mention is whole and mention.numbered and mention.count != 1:
            reading.ignore(f"{mention.count} {mention.word}")
        elif mention.within and mention.within.role == "setting" and mention.within.name != whole.name:
            reading.ignore(mention.word)
        elif mention.role != "setting":
            lists = {"room": reading.rooms, "object": reading.objects, "place": reading.places, "knob": reading.knobs}
            lists[mention.role].append(mention)
    _resolve_rooms(reading)
    for mention in reading.objects:
        if mention.within and mention.within.role in ("setting", "knob"):
            mention.within, mention.each = None, False
        kinds = [mention.within.name] if mention.within else [whole.name or room.name for room in reading.rooms]
        meant = {known.LOCAL_NAMES.get(kind, {}).get(mention.stem) for kind in kinds or [whole.name]}
        mention.name = meant.pop() or mention.name if len(meant) == 1 else mention.name
    _resolve_objects(reading, room_kinds)


def _merge(mention: Mention, into: Mention) -> None:
    """What is said of "the kitchen" is said of the kitchen that was named before."""
    into.scale, into.fill = into.scale * mention.scale, into.fill if mention.fill is None else mention.fill
    into.measure, into.shape = into.measure or mention.measure, into.shape or mention.shape
    into.position, into.link = into.position or mention.position, into.link or mention.link
    if into.within is None:
        into.within = mention.within


def _resolve_rooms(reading: Reading) -> None:
    whole, rooms = reading.whole, reading.rooms
    for mention in [room for room in rooms if room.refers]:
        others = [room for room in rooms if room is not mention]
        # In "every room" and "the corner of the room", the rooms are those that there are anyway.
        same = next((room for room in others if room.name == mention.name), None)
        if same or (mention.name == "room" and (whole.name or others)):
            rooms.remove(mention)
            _merge(mention, same or whole)
    if [room.count for room in rooms] == [1] and not whole.name:
        whole.measure, whole.shape, rooms[0].measure, rooms[0].shape = rooms[0].measure, rooms[0].shape, None, None
    for room in (room for room in rooms if room.shape):
        reading.ignore(f"{room.shape}-shaped {room.word}")


def _resolve_objects(reading: Reading, room_kinds: dict[str, RoomKind]) -> None:
    objects = reading.objects
    for mention in [mention for mention in objects if mention.refers]:
        others = [m for m in objects if m is not mention and m.count and not (m.link and m.link.target is mention)]
        here = [m for m in others if not (m.within and mention.within) or m.within.name == mention.within.name]
        same = [m for m in here if m.name == mention.name] or [m for m in here if is_a(m.name, mention.name)]
        if same:
            objects.remove(mention)
            _merge(mention, same[0])
            for other in objects:
                if other.link and other.link.target is mention:
                    other.link = replace(other.link, target=same[0])
        elif mention.name == "table":
            kinds = [mention.within] if mention.within else reading.rooms
            usual = [room_kinds[room.name] for room in kinds if room.name in room_kinds]
            entries = [entry.asset for kind in usual for entry in (*kind.furniture, *kind.extras)]
            mention.name = next((asset for asset in entries if is_a(asset, "table")), mention.name)
    for mention in objects:
        link = mention.link
        if link and link.target.role == "object" and not (link.target in objects and link.target.count):
            reading.ignore(link.words)
            mention.link = None
        elif link and link.target.role == "object" and link.target.within is None:
            link.target.within, link.target.each = mention.within, mention.each
        if link and link.words and not mention.numbered and mention.count:
            # "A picture above the sofa" does not say that the flat has no other.
            mention.amount = Amount(mention.count, mention.amount.least, None)
