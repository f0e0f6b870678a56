"""Sharing a request's objects out among the spaces, and saying what each stands by."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from simgen.rule_coder.parser.discourse import is_small
from simgen.rule_coder.parser.mentions import Mention, MentionLink, ParsedRequest
from simgen.rule_coder.program import place_options
from simgen.rule_coder.program.spaces import CallOptions, PlaceCall, SpacePlan, ban, is_outdoor, within
from simgen.rule_coder.stand_ins import StandInBox
from simgen.rule_coder.vocabulary import SEATS, TABLES, VENUES
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.assets.tables import FurnitureRule

_Capacity = Callable[[PlaceCall], float]
_MAIN = (*VENUES.values(), "warehouse_floor", "shop_floor", "workshop", "garage")
"""A first room of these kinds takes what the request gives no room to."""
_FIXTURES = ("toilet", "sink", "shower", "bathtub", "stove")
_NOT_FOR_STORAGE = ("bathroom", "restroom", "hall", None)


class ObjectArranger:
    """Fills the spaces' batches. What cannot be done as asked is taken out of the reading."""

    def __init__(self, reading: ParsedRequest, spaces: list[SpacePlan], catalogue: Catalogue) -> None:
        self._reading, self._spaces, self._catalogue = reading, spaces, catalogue
        self._begun: set[Mention] = set()
        self._space_of: dict[PlaceCall, SpacePlan] = {}

    def arrange(self) -> None:
        for mention in list(self._reading.objects):
            place_options.drop_the_impossible(mention, self._reading, self._spaces, self._catalogue)
        ban(self._reading, self._spaces, self._catalogue)
        for mention in sorted(self._reading.objects, key=self._dependence):
            self._share(mention)
        for space in self._spaces:
            self._add_seats(space)
            place_options.make_room_at_anchors(space, self._catalogue)

    def _dependence(self, mention: Mention) -> int:
        """Things that others usually stand by go first."""
        if mention.name in SEATS or is_small(mention.name, self._catalogue):
            return 2
        return any((entry := space.entry(mention.name)) and entry.relation for space in self._spaces)

    def _share(self, mention: Mention) -> None:
        if mention in self._begun or not mention.count:
            return
        self._begun.add(mention)
        scope, link = within(mention.within, self._spaces), mention.link
        if link and link.relation == "beside" and self._is_on_top(link.target):
            # A mug beside a laptop is on the laptop's desk.
            link = mention.link = link.target.link
        if link and link.target.role == "object":
            if place_options.is_usually_the_anchor(mention, link, scope):
                link.target.link, mention.link = MentionLink(link.relation, mention, link.words, turned=True), None
            elif self._share_among_targets(mention, link, scope):
                return
        homes = scope if mention.each else self._homes(mention.name, scope)
        every = mention.each or any(m.link and m.link.each and m.link.target is mention for m in self._reading.objects)
        count = mention.count * (len(homes) if mention.each or (every and mention.refers) else 1)
        halls = [space for space in homes if (entry := space.entry(mention.name)) and entry.rows and not mention.each]
        turns = [*halls, *(space for space in homes if space not in halls), *(halls or homes) * count]
        for space, number in Counter(turns[:count]).items():
            self._add(space, mention.name, number, mention)

    def _is_on_top(self, mention: Mention) -> bool:
        link = mention.link
        return link is not None and link.relation in ("on", "with") and is_small(mention.name, self._catalogue)

    def _share_among_targets(self, mention: Mention, link: MentionLink, scope: list[SpacePlan]) -> bool:
        self._share(link.target)
        anchors = [batch for space in scope for batch in space.calls if batch.mention is link.target]
        relation = anchors and place_options.relation_to(
            mention, link, anchors, self._space_of[anchors[0]], self._catalogue
        )
        if not relation:
            mention.link = None
            return False
        each = sum(anchor.total for anchor in anchors) if link.each else len(scope) if mention.each else 1
        options = place_options.options_for(mention, link, relation, self._space_of[anchors[0]], self._catalogue)
        if left := self._deal(PlaceCall(mention.name, mention.count * each, options, mention, relation), anchors):
            self._put(self._space_of[anchors[0]], PlaceCall(mention.name, left, mention=mention))
        return True

    def _homes(self, asset: str, spaces: list[SpacePlan]) -> list[SpacePlan]:
        """Those of the spaces in which some objects belong."""
        hosts = [space for space in spaces if asset in space.usual.hosts]
        # The kind that lists an object first is its most natural host.
        host = min(hosts, key=lambda space: space.usual.hosts.index(asset), default=None)
        lent = [space for space in spaces if space.spots]
        main = spaces[:1] if spaces[0].kind in _MAIN and asset not in _FIXTURES else []
        return (
            [space for space in spaces if asset in SEATS and space.holding(*TABLES) and space in (main or spaces)]
            or lent
            or [space for space in spaces if space.kind is None and is_outdoor(asset, self._catalogue)]
            or main
            or [space for space in spaces if any(usual.asset == asset for usual in space.usual.furniture)]
            or [space for space in hosts if host and space.kind == host.kind]
            or [space for space in spaces if space.entry(asset)]
            or [space for space in spaces if space.kind not in _NOT_FOR_STORAGE]
            or spaces
        )

    def _add(self, space: SpacePlan, asset: str, count: int, mention: Mention | None) -> None:
        """Where the request does not say how things stand, they stand as is usual in that room."""
        entry, small = space.entry(asset), is_small(asset, self._catalogue)
        free = mention is None or not (
            mention.position or mention.link or mention.mutual or mention.within in self._reading.places
        )
        if entry and entry.facing and entry.against and self._is_faced(mention, space):
            entry = None
        if entry and entry.relation and not small and self._is_surrounded(mention):
            entry = None
        if free and asset in SEATS and (tables := space.holding(*TABLES)):
            count = self._deal(PlaceCall(asset, count, {}, mention, "around"), tables, place_options.seats_at)
        elif free and entry and entry.relation and (anchors := self._anchors(space, entry.relation[1])):
            relation, options = entry.relation[0], place_options.usual_options(entry)
            capacity: _Capacity = place_options.seats_at if asset in SEATS else lambda _: entry.most or entry.count
            count = self._deal(PlaceCall(asset, count, options, mention, relation), anchors, capacity)
        there = [batch.asset for batch in space.calls] + [usual.asset for usual in space.entries]
        for top in dict.fromkeys(there if free and small else ()):
            if count and place_options.has_a_top(top, self._catalogue):
                used = [batch.anchor for batch in space.holding(asset)]
                anchors = [batch for batch in self._anchors(space, top) if batch not in used]
                room = place_options.room_on(asset, self._catalogue)
                count = self._deal(PlaceCall(asset, count, {}, mention, "on"), anchors, room)
        if count:
            self._put(space, PlaceCall(asset, count, mention=mention))

    def _is_faced(self, mention: Mention | None, space: SpacePlan) -> bool:
        """Whether something unusual is to stand opposite it, where a sofa would have had its TV."""
        usual = {entry.asset for entry in space.entries if entry.facing and not entry.against}
        links = (other.link for other in self._reading.objects if other.name not in usual)
        return any(link and link.relation == "facing" and link.target is mention for link in links)

    def _is_surrounded(self, mention: Mention | None) -> bool:
        """Whether so many are to stand by it that it cannot also have its usual neighbour."""
        others = (other for other in self._reading.objects if other.link and other.link.target is mention)
        return sum(o.count for o in others if o.link and o.link.words and o.link.relation in ("beside", "around")) > 1

    def _anchors(self, space: SpacePlan, asset: str) -> list[PlaceCall]:
        """The batches of a usual piece of furniture. If there is none yet, one is placed ahead of `furnish`."""
        entry = space.entry(asset)
        assets = (asset, *(entry.others if entry else ()))
        if not space.holding(*assets) and asset not in space.banned and space.fill != 0:
            self._add(space, asset, 1, None)
        return [batch for batch in space.holding(*assets) if batch.relation != "on"]

    def _deal(self, batch: PlaceCall, anchors: list[PlaceCall], capacity: _Capacity = lambda _: math.inf) -> int:
        """Deal a batch out to some anchors in turn, for as long as any has room, and say how many are left."""
        hands = [(anchor, index) for anchor in anchors for index in range(1 if anchor.is_pattern else anchor.total)]
        dealt: Counter[tuple[PlaceCall, int]] = Counter()
        left, before = batch.count, -1
        while left != before:
            before = left
            for hand in hands:
                if (cost := hand[0].total if hand[0].is_pattern else 1) <= left and dealt[hand] < capacity(hand[0]):
                    dealt[hand], left = dealt[hand] + 1, left - cost
        for (anchor, count), same in groupby(dealt, key=lambda hand: (hand[0], dealt[hand])):
            indices = [index for _, index in same]
            span = range(anchor.total) if anchor.is_pattern else range(indices[0], indices[-1] + 1)
            share = PlaceCall(batch.asset, count, dict(batch.options), batch.mention, batch.relation, anchor, span)
            self._put(self._space_of[anchor], share)
        return left

    def _put(self, space: SpacePlan, batch: PlaceCall) -> None:
        where: CallOptions = {} if batch.anchor else place_options.standing(batch, space, self._catalogue)
        batch.options = where | batch.options | place_options.sizes_for(batch.mention, self._catalogue)
        if isinstance(design := self._catalogue.designs[batch.asset], StandInBox):
            usual = zip(("depth", "width", "height"), design.size(), strict=True)
            batch.options["size"] = tuple(batch.options.pop(side, size) for side, size in usual)
        for each in self._chained(batch):
            space.calls.append(each)
            self._space_of[each] = space

    def _chained(self, batch: PlaceCall) -> list[PlaceCall]:
        """Things that are side by side each stand beside the last, and those that face each other do so in pairs."""
        relation = batch.mention.mutual if batch.mention and not (batch.anchor or batch.is_pattern) else None
        if relation is None:
            return [batch]
        chain: list[PlaceCall] = []
        sizes = {word: value for word, value in batch.options.items() if word in ("depth", "width", "height", "size")}
        reach = (1.4, 2.0) if relation == "facing" else (0, 0.3)
        for index in range(batch.count):
            if index == 0 or (relation == "facing" and index % 2 == 0):
                chain.append(replace(batch, count=1, options=dict(batch.options)))
            else:
                chain.append(PlaceCall(batch.asset, 1, {"distance": reach} | sizes, batch.mention, relation, chain[-1]))
        return chain

    def _add_seats(self, space: SpacePlan) -> None:
        """A table that was asked for gets chairs, if the room is furnished and nothing else brings them."""
        if not space.usual.furniture or space.fill == 0 or space.holding(*SEATS) or "chair" in space.banned:
            return
        seated: list[FurnitureRule | None] = [space.entry(e.around) for e in space.entries if e.around]
        for table in space.holding(*TABLES):
            if space.entry(table.asset) not in seated and table.asset != "kitchen_island":
                count = min(4, int(place_options.seats_at(table)))
                self._put(
                    space, PlaceCall("chair", count, {}, None, "around", table, range(table.total), optional=True)
                )
