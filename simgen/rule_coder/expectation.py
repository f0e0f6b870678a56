"""What the `request` check is to hold a world to. It comes from the reading, and not from the program."""

from collections.abc import Iterator
from functools import reduce

from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.tokenize import Amount
from simgen.rule_coder.program.building import area_of
from simgen.rule_coder.program.place_options import sizes_for
from simgen.rule_coder.program.spaces import ProgramPlan, SpacePlan, within
from simgen.scene.assets.catalogue import Catalogue
from simgen.world.origin import (
    FOG_RANGES,
    HOUR_RANGES,
    Expectation,
    ExpectedCount,
    ExpectedDimension,
    ExpectedPlacement,
)

_FEATURES = {
    **dict.fromkeys(("city", *known.DISTRICTS), ("building", (*known.BUILDINGS, "factory"))),
    **dict.fromkeys(("park", "forest"), ("tree", known.TREES)),
    "maze": ("wall", ()),
    "obstacle_field": ("obstacle", ("*",)),
}
"""What each outdoor setting has at least one of, and the categories that count as that."""


def build_expectation(reading: ParsedRequest, plan: ProgramPlan, catalogue: Catalogue) -> Expectation:
    spaces, (hours, fog) = plan.spaces, looks(reading)
    rooms = [ExpectedCount(kind, each.least, each.most) for kind, each in room_totals(reading).items()]
    counts = list(_counts(reading, spaces))
    doors = [(a.name, b.name) for a, b in reading.doors] + [("bedroom", "bathroom") for s in spaces if s.off]
    size, area = reading.size, reading.area
    if size and spaces[0].kind and spaces[-1].kind is None:
        # The size of a house is not that of its garden.
        area = None if reading.whole.shape in ("L", "U") else size[0] * size[1]
        size = None
    return Expectation(
        rooms={count.name: count.least for count in rooms if _is_plain(count)},
        objects={count.name: count.least for count in counts if _is_plain(count)},
        room_counts=tuple(count for count in rooms if not _is_plain(count)),
        counts=tuple(count for count in counts if not _is_plain(count)),
        placings=tuple(placing for mention in reading.objects for placing in _placings(mention, spaces)),
        dimensions=tuple(dimensions(reading, catalogue)),
        doors=tuple(doors),
        size=size,
        area=area,
        shape=reading.whole.shape,
        hours=hours,
        fog=fog,
        parameters=plan.fixed,
    )


def expectation_of_setting(whole: Mention) -> Expectation | None:
    """What makes a world the kind of place that was asked for, for a request that says nothing more."""
    if whole.name in known.MAIN_ROOMS:
        return Expectation(room_counts=(ExpectedCount(known.MAIN_ROOMS[whole.name], 1),))
    if whole.name in known.HOMES:
        return Expectation(room_counts=(ExpectedCount("bedroom", 1), ExpectedCount("bathroom", 1)))
    if whole.name == "office":
        return Expectation(room_counts=(ExpectedCount("office", 1),), kin={"office": ("open_office",)})
    if whole.name == "yard":
        return Expectation(room_counts=(ExpectedCount("room", 0, 0),), kin={"room": ("*",)})
    if whole.name in _FEATURES:
        name, kin = _FEATURES[whole.name]
        return Expectation(counts=(ExpectedCount(name, 1),), kin={name: kin})
    return None


def looks(reading: ParsedRequest) -> tuple[tuple[float, float] | None, tuple[float, float] | None]:
    """The ranges of the hour and of the fog."""
    time = reading.style.get("time")
    hours = ((time - 0.5) % 24, (time + 0.5) % 24) if isinstance(time, float) else HOUR_RANGES.get(time or "")
    return hours, FOG_RANGES.get(str(reading.style.get("fog")))


def _is_plain(count: ExpectedCount) -> bool:
    return count.least == count.most and count.within is None


def room_totals(reading: ParsedRequest) -> dict[str, Amount]:
    """An en-suite may be one of the bathrooms that the request counts, or one more."""
    totals: dict[str, Amount] = {}
    for room in reading.rooms:
        amount = Amount(0, 0, None) if room.link else room.amount
        totals[room.name] = totals.get(room.name, Amount(0, 0, 0)).plus(amount)
    return {kind: amount for kind, amount in totals.items() if amount.least or amount.most is not None}


def _repeats(mention: Mention, spaces: list[SpacePlan]) -> int:
    """How many times over the request asks for a mention's amount: once in each room, or once at each table."""
    if (link := mention.link) and link.each:
        return sum(batch.total for space in spaces for batch in space.calls if batch.mention is link.target)
    return len(within(mention.within, spaces)) if mention.each else 1


def _counts(reading: ParsedRequest, spaces: list[SpacePlan]) -> Iterator[ExpectedCount]:
    for name in dict.fromkeys(mention.name for mention in reading.objects):
        same = [mention for mention in reading.objects if mention.name == name]
        if any(mention.within is None for mention in same):
            total = reduce(Amount.plus, (mention.amount.times(_repeats(mention, spaces)) for mention in same))
            yield ExpectedCount(name, total.least, total.most)
        for mention in (mention for mention in same if mention.within):
            scope = within(mention.within, spaces)
            shared = any(set(scope) & set(within(other.within, spaces)) for other in same if other is not mention)
            amount = mention.amount.times(_repeats(mention, spaces))
            kinds = dict.fromkeys(space.kind for space in scope)
            if len(kinds) > 1 and not mention.each:
                yield ExpectedCount(name, amount.least)
            for kind in kinds:
                rooms = sum(space.kind == kind for space in scope)
                is_all = rooms == sum(space.kind == kind for space in spaces)
                where = kind or (mention.within.name if mention.within else None)
                if kind and (mention.each or (rooms == 1 == len(scope) and not is_all)):
                    each = mention.amount if mention.each else amount
                    yield ExpectedCount(name, each.least, None if shared or mention.link else each.most, where, rooms)
                elif rooms == len(scope):
                    yield ExpectedCount(name, amount.least, amount.most if is_all and not shared else None, where)


def _placings(mention: Mention, spaces: list[SpacePlan]) -> Iterator[ExpectedPlacement]:
    link, count = mention.link, mention.amount.least * _repeats(mention, spaces)
    # A bare plural asks for one at least, but it takes two to make a row or a pair.
    are_several = count > 1 or (count == 1 and mention.count > 1)
    if mention.position == "rows" and are_several:
        yield ExpectedPlacement(mention.name, "rows", count=max(count, 2))
    elif count and mention.position not in (None, "floor", "rows"):
        yield ExpectedPlacement(mention.name, str(mention.position), count=count)
    if are_several and mention.mutual and not link and mention.position != "rows":
        yield ExpectedPlacement(mention.name, mention.mutual, mention.name, count=max(count // 2, 1))
    if count and link and link.words:
        name, other = (link.target.name, mention.name) if link.turned else (mention.name, link.target.name)
        each = link.each and not link.target.refers and link.target.is_capped and link.target.within is None
        yield ExpectedPlacement(
            name,
            "near" if link.relation == "beside" and mention.count > 2 * link.target.count else link.measured,
            other,
            mention.amount.least if each else count,
            each,
        )


def dimensions(reading: ParsedRequest, catalogue: Catalogue) -> Iterator[ExpectedDimension]:
    for room in reading.rooms:
        if room.measure and room.count:
            yield ExpectedDimension(room.name, "area", area_of(room.measure.area, room.measure.sides), room.count)
    for mention in reading.objects:
        if mention.measure and mention.count:
            sizes = {side: float(str(size)) for side, size in sizes_for(mention, catalogue).items()}
            if height := sizes.pop("height", None):
                yield ExpectedDimension(mention.name, "height", height, mention.amount.least)
            for index, size in enumerate(sizes.values()):
                yield ExpectedDimension(mention.name, "breadth" if index else "length", size, mention.amount.least)
