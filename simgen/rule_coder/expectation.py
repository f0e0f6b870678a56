"""The expectation that the `request` check measures. It is built from the parsed request, not from the program."""

from collections.abc import Iterator
from functools import reduce

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.tokenize import Amount, exactly
from simgen.rule_coder.program.building import floor_area
from simgen.rule_coder.program.place_options import size_options
from simgen.rule_coder.program.spaces import ProgramPlan, SpacePlan, spaces_of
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
    **dict.fromkeys(vocab.TOWNS, ("building", (*vocab.BUILDINGS, "factory"))),
    **dict.fromkeys(("park", "forest"), ("tree", vocab.TREES)),
    "maze": ("wall", ()),
    "obstacle_field": ("obstacle", ("*",)),
}
"""For each outdoor setting, a feature that it must contain, and the categories that count as that feature."""

_Range = tuple[float, float]


def build_expectation(parsed: ParsedRequest, plan: ProgramPlan, catalogue: Catalogue) -> Expectation:
    """The counts, placements, sizes, doors and weather that a request asks for and its plan has kept."""
    spaces = plan.spaces
    rooms = [ExpectedCount(kind, amount.least, amount.most) for kind, amount in room_totals(parsed).items()]
    counts = list(_object_counts(parsed, spaces))
    doors = [(first.name, second.name) for first, second in parsed.doors]
    doors += [("bedroom", "bathroom") for space in spaces if space.en_suite_of]
    hours, fog = weather_ranges(parsed)
    size = parsed.size
    area = parsed.area
    if size and spaces[0].kind and spaces[-1].kind is None:
        # With a garden the world is larger than the house, so check the floor area instead of the world's size.
        area = None if parsed.whole.shape in ("L", "U") else size[0] * size[1]
        size = None
    return Expectation(
        rooms={count.name: count.least for count in rooms if _is_exact_total(count)},
        objects={count.name: count.least for count in counts if _is_exact_total(count)},
        room_counts=tuple(count for count in rooms if not _is_exact_total(count)),
        counts=tuple(count for count in counts if not _is_exact_total(count)),
        placings=tuple(placement for mention in parsed.objects for placement in _placements(mention, spaces)),
        dimensions=tuple(_dimensions(parsed, catalogue)),
        doors=tuple(doors),
        size=size,
        area=area,
        shape=parsed.whole.shape,
        hours=hours,
        fog=fog,
        parameters=plan.fixed,
    )


def setting_expectation(setting: str) -> Expectation | None:
    """The minimal expectation for a setting, such as one tree for a park. It is for requests with no other details."""
    if setting in vocab.MAIN_ROOMS:
        return Expectation(room_counts=(ExpectedCount(vocab.MAIN_ROOMS[setting], 1),))
    if setting in vocab.HOMES:
        return Expectation(room_counts=(ExpectedCount("bedroom", 1), ExpectedCount("bathroom", 1)))
    if setting == "office":
        return Expectation(room_counts=(ExpectedCount("office", 1),), kin={"office": ("open_office",)})
    if setting == "yard":
        return Expectation(room_counts=(ExpectedCount("room", 0, 0),), kin={"room": ("*",)})
    if setting in _FEATURES:
        name, categories = _FEATURES[setting]
        return Expectation(counts=(ExpectedCount(name, 1),), kin={name: categories})
    return None


def weather_ranges(parsed: ParsedRequest) -> tuple[_Range | None, _Range | None]:
    """The ranges of the hour and of the fog, where the request gives them."""
    time = parsed.style.get("time", "")
    hours = HOUR_RANGES.get(time) if isinstance(time, str) else ((time - 0.5) % 24, (time + 0.5) % 24)
    return hours, FOG_RANGES.get(str(parsed.style.get("fog")))


def room_totals(parsed: ParsedRequest) -> dict[str, Amount]:
    """How many rooms of each kind are asked for. An en-suite may be one of the counted bathrooms, or one more."""
    totals: dict[str, Amount] = {}
    for room in parsed.rooms:
        amount = Amount(0, 0, None) if room.link else room.amount
        totals[room.name] = totals.get(room.name, exactly(0)).plus(amount)
    return {kind: amount for kind, amount in totals.items() if amount.least or amount.most is not None}


def _is_exact_total(count: ExpectedCount) -> bool:
    return count.least == count.most and count.within is None


def _total_amount(mention: Mention, spaces: list[SpacePlan]) -> Amount:
    """A mention's total amount. "Two chairs at each table" is multiplied by the number of tables."""
    if mention.link and mention.link.each:
        targets = [call for space in spaces for call in space.calls if call.mention is mention.target]
        return mention.amount.times(sum(call.total for call in targets))
    if mention.each:
        return mention.amount.times(len(spaces_of(mention.within, spaces)))
    return mention.amount


def _object_counts(parsed: ParsedRequest, spaces: list[SpacePlan]) -> Iterator[ExpectedCount]:
    for name in dict.fromkeys(mention.name for mention in parsed.objects):
        same = [mention for mention in parsed.objects if mention.name == name]
        if any(mention.within is None for mention in same):
            total = reduce(Amount.plus, (_total_amount(mention, spaces) for mention in same))
            yield ExpectedCount(name, total.least, total.most)
        for mention in same:
            yield from _counts_within(mention, [other for other in same if other is not mention], spaces)


def _counts_within(mention: Mention, others: list[Mention], spaces: list[SpacePlan]) -> Iterator[ExpectedCount]:
    """The expected counts of objects in specific rooms or a place.

    A count has no upper limit if `others`, the other mentions of the same category, may add to it.
    """
    if mention.within is None:
        return
    scope = spaces_of(mention.within, spaces)
    is_shared = any(space in scope for other in others for space in spaces_of(other.within, spaces))
    total = _total_amount(mention, spaces)
    kinds = dict.fromkeys(space.kind for space in scope)
    if len(kinds) > 1 and not mention.each:
        yield ExpectedCount(mention.name, total.least)
    for kind in kinds:
        rooms = sum(space.kind == kind for space in scope)
        is_every_room = rooms == sum(space.kind == kind for space in spaces)
        if kind and (mention.each or (len(scope) == 1 and not is_every_room)):
            amount = mention.amount if mention.each else total
            most = None if is_shared or mention.link else amount.most
            yield ExpectedCount(mention.name, amount.least, most, kind, rooms)
        elif rooms == len(scope):
            most = total.most if is_every_room and not is_shared else None
            yield ExpectedCount(mention.name, total.least, most, kind or mention.within.name)


def _placements(mention: Mention, spaces: list[SpacePlan]) -> Iterator[ExpectedPlacement]:
    count = _total_amount(mention, spaces).least
    if not count:
        return
    # A bare plural asks for one at least, but it takes two to make a row or a pair.
    are_several = count > 1 or mention.count > 1
    if mention.position == "rows" and are_several:
        yield ExpectedPlacement(mention.name, "rows", count=max(count, 2))
    elif mention.position and mention.position not in ("floor", "rows"):
        yield ExpectedPlacement(mention.name, mention.position, count=count)
    if are_several and mention.mutual and not mention.link and mention.position != "rows":
        yield ExpectedPlacement(mention.name, mention.mutual, mention.name, count=max(count // 2, 1))
    if link := mention.stated_link:
        target = link.target
        name, other = (target.name, mention.name) if link.is_reversed else (mention.name, target.name)
        are_too_many = link.relation == "beside" and mention.count > 2 * target.count
        relation = "near" if are_too_many else link.checked_relation
        each = link.each and not target.refers and target.is_capped and target.within is None
        yield ExpectedPlacement(name, relation, other, mention.amount.least if each else count, each)


def _dimensions(parsed: ParsedRequest, catalogue: Catalogue) -> Iterator[ExpectedDimension]:
    for room in parsed.rooms:
        if room.measure and room.count:
            yield ExpectedDimension(room.name, "area", floor_area(room.measure), room.count)
    for mention in parsed.objects:
        if mention.measure and mention.count:
            sizes = size_options(mention, catalogue)
            if height := sizes.pop("height", None):
                yield ExpectedDimension(mention.name, "height", height, mention.amount.least)
            for index, size in enumerate(sizes.values()):
                yield ExpectedDimension(mention.name, "breadth" if index else "length", size, mention.amount.least)
