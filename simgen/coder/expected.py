"""What a model's world is held to. A model may read a request better than the rules do, so this allows for that."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from simgen.coder.offline import vocabulary as known
from simgen.coder.offline.expecting import dimensions, least_expected, looks, room_totals
from simgen.coder.offline.mentions import Mention, Reading
from simgen.coder.offline.reading import read
from simgen.scene.catalogue import Catalogue, is_a, load_catalogue
from simgen.scene.room_kinds import load_room_kinds
from simgen.world.expectation import Count, Expectation, Placing

_ANY_ROOM = "room"
_OUTDOORS = ("yard", "park", "forest", "city", *known.DISTRICTS)
_HOMES = ("flat", "apartment", "house")
"""A model may make one room of such a name, which is no answer."""
_MAIN_ROOMS = {"warehouse": "warehouse_floor", "supermarket": "shop_floor"}
_ROOM_KIN = {
    _ANY_ROOM: ("*",),
    "bedroom": ("childs_room", "guest_room"),
    "office": ("study",),
    "shop_floor": ("*shop", "store", "*_store", "*market*"),
    "storeroom": ("*storage*", "stock*"),
    "warehouse_floor": ("*warehouse*", "depot"),
}
_NO_KIN = ("bed", "sink", "desk")


@dataclass(frozen=True)
class Expected:
    """A model is asked to meet `full`, which is all that the rules read.

    In the end it is held only to `lenient`, which has the least numbers, and the rest as advice.
    """

    full: Expectation | None = None
    lenient: Expectation | None = None


def expected_of(request: str) -> Expected:
    catalogue = load_catalogue()
    reading = read(request, catalogue, load_room_kinds())
    rooms = list(_room_counts(reading))
    counts = _summed(_counts(reading))
    hours, fog = looks(reading)
    has_garden = bool(reading.rooms) and any(count.within == "outside" for count in counts)
    full = Expectation(
        room_counts=tuple(rooms),
        counts=counts,
        placings=tuple(placing for mention in reading.objects for placing in _placings(mention, reading)),
        dimensions=tuple(dimensions(reading, catalogue)),
        doors=tuple((a.name, b.name) for a, b in reading.doors),
        size=None if has_garden or reading.whole.name == "house" else reading.size,
        area=reading.area,
        shape=reading.whole.shape if len(reading.rooms) > 1 else None,
        hours=hours,
        fog=fog,
    )
    if full == Expectation():
        return Expected()
    kin = {room.name: (f"*_{room.name}", *_ROOM_KIN.get(room.name, ())) for room in rooms}
    kin |= {mention.name: _kin_of(mention, catalogue) for mention in reading.objects}
    kin = {name: others for name, others in kin.items() if others}
    full, least = replace(full, kin=kin), least_expected(reading, catalogue) or Expectation()
    return Expected(full, replace(least, kin=kin, advice=full))


def _kin_of(mention: Mention, catalogue: Catalogue) -> tuple[str, ...]:
    """A word such as "shelf" is answered by any asset that ends in it, whichever one the rules chose."""
    names = {mention.name} if mention.stem in _NO_KIN else {mention.name, mention.stem}
    kin = [category for category in catalogue.designs if any(is_a(category, name) for name in names)]
    # An armchair is neither one of "four chairs", nor a fifth.
    return tuple(category for category in kin if category not in (mention.name, "armchair"))


def _room_counts(reading: Reading) -> Iterator[Count]:
    totals, setting = room_totals(reading), reading.whole.name
    if setting in _OUTDOORS and not totals:
        yield Count(_ANY_ROOM, 0, 0)
    if setting in _HOMES and totals:
        yield from (Count(kind, 0, 0) for kind in _HOMES if kind not in totals)
    if (main := _MAIN_ROOMS.get(setting)) and main not in totals:
        yield Count(main, 1)
    for kind, amount in totals.items():
        yield Count(kind, amount.least, None if kind == _ANY_ROOM else amount.most)


def _times(mention: Mention, reading: Reading) -> int:
    """How many rooms, or other objects, are each to have a mention's amount."""
    if (link := mention.link) and link.each:
        return max(1, link.target.amount.least) * _times(replace(link.target, link=None), reading)
    if mention.each and mention.within:
        return sum(room.amount.least for room in reading.rooms if room.name == mention.within.name) or 1
    return 1


def _where(mention: Mention, reading: Reading) -> str | None:
    if (holder := mention.within) is None:
        main = _MAIN_ROOMS.get(reading.whole.name)
        is_alone = not reading.whole.name and [room.count for room in reading.rooms] == [1]
        return main or (reading.rooms[0].name if is_alone else None)
    return holder.name if holder.role == "room" or holder.name == "outside" else None


def _counts(reading: Reading) -> Iterator[Count]:
    """ "A plant" may be joined by others. So may a number, if the request speaks of more of them elsewhere."""
    mentioned = Counter(mention.name for mention in reading.objects)
    for mention in reading.objects:
        amount, times, where = mention.amount, _times(mention, reading), _where(mention, reading)
        is_open = amount.most == 1 or (mentioned[mention.name] > 1 and mention.within is None)
        most = None if is_open else amount.most
        if most == 0:
            yield Count(mention.name, 0, 0, where if mention.within else None)
        elif mention.each and where and not (mention.link and mention.link.each):
            yield Count(mention.name, amount.least, most, where, times)
        elif amount.least or most is not None:
            yield Count(mention.name, amount.least * times, most and most * times, where)


def _summed(counts: Iterator[Count]) -> tuple[Count, ...]:
    """In "a lamp by the bed and two lamps on the desk", there are three."""
    totals: dict[tuple[str, str | None, int], Count] = {}
    for count in counts:
        if (earlier := totals.get(key := (count.name, count.within, count.rooms))) is not None:
            count = replace(count, least=earlier.least + count.least, most=None)
        totals[key] = count
    return tuple(totals.values())


def _placings(mention: Mention, reading: Reading) -> Iterator[Placing]:
    link, count = mention.link, mention.amount.least * _times(mention, reading)
    if count and mention.position not in (None, "floor") and (mention.position != "rows" or count > 1):
        yield Placing(mention.name, str(mention.position), count=count)
    elif count > 1 and mention.mutual:
        yield Placing(mention.name, mention.mutual, mention.name, count=count // 2)
    elif count and link and (link.words or link.each):
        relation = "around" if link.relation == "with" and mention.name in known.SEATS else link.measured
        if relation != "with":
            yield Placing(
                mention.name, relation, link.target.name, mention.amount.least if link.each else count, link.each
            )
