"""Distributing a request's objects among the spaces as `place` calls, each with its anchor if it has one."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, cycle, groupby, islice

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.mentions import Mention, MentionLink, ParsedRequest
from simgen.rule_coder.program.place_options import (
    DESKS,
    SIDES,
    choose_relation,
    drop_impossible,
    has_top,
    position_options,
    relation_options,
    rule_options,
    size_options,
    widen_anchor,
)
from simgen.rule_coder.program.spaces import CallOptions, PlaceCall, SpacePlan, ban_counted, spaces_of
from simgen.rule_coder.stand_ins import StandInBox
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.assets.tables import FurnitureRule

_MAIN_ROOMS = (*vocab.VENUES.values(), "warehouse_floor", "shop_floor", "workshop", "garage")
"""If the first room is of one of these kinds, it takes the objects for which the request names no room."""
_FIXTURES = ("toilet", "sink", "shower", "bathtub", "stove")
_NOT_FOR_STORAGE = ("bathroom", "restroom", "hall", None)


class ObjectArranger:
    """The step that fills the `calls` of some spaces. It removes unsupported details from the parsed request."""

    def __init__(self, parsed: ParsedRequest, spaces: list[SpacePlan], catalogue: Catalogue) -> None:
        self._parsed = parsed
        self._spaces = spaces
        self._catalogue = catalogue
        self._visited: set[Mention] = set()
        self._space_of: dict[PlaceCall, SpacePlan] = {}

    def arrange(self) -> None:
        for mention in list(self._parsed.objects):
            drop_impossible(mention, self._parsed, self._spaces, self._catalogue)
        ban_counted(self._parsed, self._spaces, self._catalogue)
        for mention in sorted(self._parsed.objects, key=self._placing_order):
            self._place(mention)
        for space in self._spaces:
            self._add_chairs(space)
            for call in space.calls:
                widen_anchor(call, space, self._catalogue)

    def _placing_order(self, mention: Mention) -> int:
        """A sort key: likely anchors first, then objects that usually have an anchor, then seats and small objects."""
        if mention.name in vocab.SEATS or self._is_small(mention.name):
            return 2
        entries = (space.entry(mention.name) for space in self._spaces)
        return 1 if any(entry and entry.relation for entry in entries) else 0

    def _is_small(self, asset: str) -> bool:
        return vocab.is_small(asset, self._catalogue)

    def _place(self, mention: Mention) -> None:
        """Add the calls for a mention, after those for its target."""
        if mention in self._visited or not mention.count:
            return
        self._visited.add(mention)
        scope = spaces_of(mention.within, self._spaces)
        if mention.link and mention.link.relation == "beside" and self._is_on_top(mention.link.target):
            # A mug beside a laptop is on the laptop's desk.
            mention.link = mention.link.target.link
        link = mention.link
        if link and link.target.role == "object":
            if _is_better_reversed(mention, link, scope):
                link.target.link = MentionLink(link.relation, mention, link.words, is_reversed=True)
                mention.link = None
            elif self._place_at_target(mention, link, scope):
                return
            else:
                mention.link = None
        self._place_in_spaces(mention, scope)

    def _is_on_top(self, mention: Mention) -> bool:
        return mention.link is not None and mention.link.relation in ("on", "with") and self._is_small(mention.name)

    def _place_at_target(self, mention: Mention, link: MentionLink, scope: list[SpacePlan]) -> bool:
        """Distribute a mention's objects among its target's objects. Return False if the relation cannot be built."""
        self._place(link.target)
        anchors = [call for space in scope for call in space.calls if call.mention is link.target]
        if not anchors:
            return False
        space = self._space_of[anchors[0]]
        relation = choose_relation(mention, link, anchors, space, self._catalogue)
        if not relation:
            return False
        count = mention.count
        if link.each:
            count *= sum(anchor.total for anchor in anchors)
        elif mention.each:
            count *= len(scope)
        options = relation_options(mention, link, relation, space, self._catalogue)
        if unplaced := self._deal(PlaceCall(mention.name, count, options, mention, relation), anchors):
            self._append(space, PlaceCall(mention.name, unplaced, mention=mention))
        return True

    def _place_in_spaces(self, mention: Mention, scope: list[SpacePlan]) -> None:
        """Distribute objects round-robin over the suitable spaces. Any that has them in rows takes the surplus."""
        spaces = scope if mention.each else self._suitable_spaces(mention.name, scope)
        is_target_of_each = any(link.each for _, link in self._parsed.links_to(mention))
        count = mention.count
        if mention.each or (is_target_of_each and mention.refers):
            count *= len(spaces)
        with_rows = [space for space in spaces if (entry := space.entry(mention.name)) and entry.rows]
        if mention.each:
            with_rows = []
        others = [space for space in spaces if space not in with_rows]
        round_robin = chain(with_rows, others, cycle(with_rows or spaces))
        for space, number in Counter(islice(round_robin, count)).items():
            self._add(space, mention.name, number, mention)

    def _suitable_spaces(self, asset: str, spaces: list[SpacePlan]) -> list[SpacePlan]:
        """The spaces in which an asset belongs: the first non-empty list of candidates, in order of preference."""
        hosts = [space for space in spaces if asset in space.usual.hosts]
        # The kind that lists an object first is its most natural host.
        host = min(hosts, key=lambda space: space.usual.hosts.index(asset), default=None)
        main = spaces[:1] if spaces[0].kind in _MAIN_ROOMS and asset not in _FIXTURES else []
        candidates = (
            [space for space in main or spaces if asset in vocab.SEATS and space.calls_for(*vocab.TABLES)],
            [space for space in spaces if space.spots],
            [space for space in spaces if space.kind is None and vocab.is_outdoor(asset, self._catalogue)],
            main,
            [space for space in spaces if any(entry.asset == asset for entry in space.usual.furniture)],
            [space for space in hosts if host and space.kind == host.kind],
            [space for space in spaces if space.entry(asset)],
            [space for space in spaces if space.kind not in _NOT_FOR_STORAGE],
        )
        return next(filter(None, candidates), spaces)

    def _add(self, space: SpacePlan, asset: str, count: int, mention: Mention | None) -> None:
        """Add objects to a space. If the request gives no placement, they get the usual one for that room."""
        is_free = mention is None or not (
            mention.position or mention.link or mention.mutual or mention.within in self._parsed.places
        )
        if is_free:
            count = self._deal_to_usual_anchors(space, asset, count, mention)
        if is_free and self._is_small(asset):
            count = self._deal_to_tops(space, asset, count, mention)
        if count:
            self._append(space, PlaceCall(asset, count, mention=mention))

    def _deal_to_usual_anchors(self, space: SpacePlan, asset: str, count: int, mention: Mention | None) -> int:
        """Put seats around tables, and other objects by their usual neighbour. Return the number left unplaced."""
        if asset in vocab.SEATS and (tables := space.calls_for(*vocab.TABLES)):
            return self._deal(PlaceCall(asset, count, {}, mention, "around"), tables, _seats_at)
        entry = space.entry(asset)
        if entry is None or entry.relation is None or self._has_other_neighbours(mention, asset, entry, space):
            return count
        relation, neighbour = entry.relation
        call = PlaceCall(asset, count, rule_options(entry), mention, relation)
        anchors = self._usual_anchors(space, neighbour)
        if asset in vocab.SEATS:
            return self._deal(call, anchors, _seats_at)
        return self._deal(call, anchors, lambda _: entry.most or entry.count)

    def _has_other_neighbours(
        self, mention: Mention | None, asset: str, entry: FurnitureRule, space: SpacePlan
    ) -> bool:
        """Whether the request puts things by an object that leave no room for its usual neighbour."""
        links = self._parsed.links_to(mention)
        # Something unusual may stand opposite a sofa, where it would have had its TV.
        usually_facing = {other.asset for other in space.entries if other.facing and not other.against}
        is_faced = any(link.relation == "facing" and other.name not in usually_facing for other, link in links)
        crowd = sum(other.count for other, link in links if link.words and link.relation in ("beside", "around"))
        return bool(entry.facing and entry.against and is_faced) or (crowd > 1 and not self._is_small(asset))

    def _deal_to_tops(self, space: SpacePlan, asset: str, count: int, mention: Mention | None) -> int:
        """Put small objects on the furniture, up to four on each piece. Return the number left unplaced."""

        def area(name: str) -> float:
            return math.prod(self._catalogue.designs[name].size()[:2])

        def capacity(anchor: PlaceCall) -> float:
            return max(1, min(4, int(area(anchor.asset) / area(asset) / 5)))

        furniture = [call.asset for call in space.calls] + [entry.asset for entry in space.entries]
        for top in dict.fromkeys(furniture):
            if count and has_top(top, self._catalogue):
                used = [call.anchor for call in space.calls_for(asset)]
                anchors = [call for call in self._usual_anchors(space, top) if call not in used]
                count = self._deal(PlaceCall(asset, count, {}, mention, "on"), anchors, capacity)
        return count

    def _usual_anchors(self, space: SpacePlan, asset: str) -> list[PlaceCall]:
        """The calls for a usual piece of furniture. If there is none yet, one is placed ahead of `furnish`."""
        entry = space.entry(asset)
        assets = (asset, *(entry.others if entry else ()))
        if not space.calls_for(*assets) and asset not in space.banned and space.fill != 0:
            self._add(space, asset, 1, None)
        return [call for call in space.calls_for(*assets) if call.relation != "on"]

    def _deal(
        self, call: PlaceCall, anchors: list[PlaceCall], capacity: Callable[[PlaceCall], float] = lambda _: math.inf
    ) -> int:
        """Distribute a call's objects round-robin over the anchors' objects, up to each one's `capacity`.

        An anchor that is a pattern takes one object for each of its copies, or none. Return the number left unplaced.
        """
        receivers = [(anchor, index) for anchor in anchors for index in range(1 if anchor.is_pattern else anchor.total)]
        dealt: Counter[tuple[PlaceCall, int]] = Counter()
        remaining = call.count
        remaining_before = None
        while remaining != remaining_before:
            remaining_before = remaining
            for anchor, index in receivers:
                cost = anchor.total if anchor.is_pattern else 1
                if cost <= remaining and dealt[anchor, index] < capacity(anchor):
                    dealt[anchor, index] += 1
                    remaining -= cost
        # Consecutive receivers with the same count share one call.
        for (anchor, count), same in groupby(dealt, key=lambda receiver: (receiver[0], dealt[receiver])):
            indices = [index for _, index in same]
            span = range(anchor.total) if anchor.is_pattern else range(indices[0], indices[-1] + 1)
            share = replace(call, count=count, options=dict(call.options), anchor=anchor, span=span)
            self._append(self._space_of[anchor], share)
        return remaining

    def _append(self, space: SpacePlan, call: PlaceCall) -> None:
        """Complete a call's options, and add it to a space."""
        position = {} if call.anchor else position_options(call, space, self._catalogue)
        call.options = {**position, **call.options, **size_options(call.mention, self._catalogue)}
        design = self._catalogue.designs[call.asset]
        if isinstance(design, StandInBox):
            usual = zip(SIDES, design.size(), strict=True)
            call.options["size"] = tuple(call.options.pop(side, size) for side, size in usual)
        for each in _split_mutual(call):
            space.calls.append(each)
            self._space_of[each] = space

    def _add_chairs(self, space: SpacePlan) -> None:
        """Add chairs to each requested table, if the room is furnished and no other call or rule supplies seats."""
        if not space.usual.furniture or space.fill == 0 or space.calls_for(*vocab.SEATS) or "chair" in space.banned:
            return
        with_seats = [space.entry(entry.around) for entry in space.entries if entry.around]
        for table in space.calls_for(*vocab.TABLES):
            if space.entry(table.asset) not in with_seats and table.asset != "kitchen_island":
                count = min(4, _seats_at(table))
                chairs = PlaceCall(
                    "chair", count, relation="around", anchor=table, span=range(table.total), optional=True
                )
                self._append(space, chairs)


def _seats_at(table: PlaceCall) -> int:
    return 1 if table.asset in DESKS else 12


def _is_better_reversed(mention: Mention, link: MentionLink, scope: list[SpacePlan]) -> bool:
    """Whether to swap a link's subject and target, because the target is usually placed relative to the subject.

    For "a sofa facing a TV", the sofa is placed first, and the TV then finds a wall that faces it.
    """
    target = link.target
    entries = (space.entry(target.name) for space in scope)
    is_usual = any(entry and entry.relation == (link.relation, mention.name) for entry in entries)
    is_free = mention.count == target.count == 1 and target.link is None and target.position in (None, "wall")
    return is_usual and is_free and link.relation in ("facing", "beside")


def _split_mutual(call: PlaceCall) -> list[PlaceCall]:
    """Split a call with a mutual relation into one call per object: each beside the last, or facing in pairs."""
    relation = call.mention.mutual if call.mention else None
    if relation is None or call.anchor or call.is_pattern:
        return [call]
    options: CallOptions = {"distance": (1.4, 2.0) if relation == "facing" else (0, 0.3)}
    options |= {name: value for name, value in call.options.items() if name in (*SIDES, "size")}
    calls: list[PlaceCall] = []
    for index in range(call.count):
        if index == 0 or (relation == "facing" and index % 2 == 0):
            calls.append(replace(call, count=1, options=dict(call.options)))
        else:
            calls.append(PlaceCall(call.asset, 1, dict(options), call.mention, relation, anchor=calls[-1]))
    return calls
