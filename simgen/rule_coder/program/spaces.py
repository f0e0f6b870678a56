"""The plan of a world before it is written as code: its spaces, and the `place` calls that go into each."""

from dataclasses import dataclass, field

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.scene.assets.catalogue import Catalogue, is_a
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, FurnitureRule, RoomKind
from simgen.world.origin import ParameterValue

CallOptions = dict[str, object]
"""Keyword arguments of a scene call."""

LAST_RESORT = 2
"""From this repair round on, requested objects are placed without a family's layout or the usual furniture."""

_HOME_ROOMS = ("living_room", "kitchen", "bedroom", "bathroom")
_OFFICE_ROOMS = ("reception", "open_office", "office", "office", "meeting_room", "break_room", "restroom")
_SERVES_AS = {"kitchen": "break_room", "break_room": "kitchen", "bathroom": "restroom"}
_MIN_ROOMS_FOR_HALL = 6
"""A building with at least this many rooms gets a hall."""
_GENERIC_WORDS = {
    "shelf": ("bookshelf",),
    "box": ("crate",),
    "plant": ("planter",),
    "desk": ("cubicle",),
    "rack": ("storage_shelf",),
    "bin": (),
    "fridge": (),
}
"""Generic nouns. Each covers every asset whose name ends in it, plus the assets listed here."""


@dataclass(eq=False)
class PlaceCall:
    """One call of `place`.

    The `anchor` is an earlier call. With one, `count` objects are put in a `relation` to each of the anchor's objects
    whose index is in `span`.
    """

    asset: str
    count: int
    options: CallOptions = field(default_factory=dict)
    mention: Mention | None = None
    relation: str = ""
    anchor: "PlaceCall | None" = None
    span: range = range(1)
    optional: bool = False

    @property
    def total(self) -> int:
        return self.count * len(self.span)

    @property
    def is_pattern(self) -> bool:
        """Whether the solver replicates the objects in rows, so that anything related to one copy is related to all."""
        return "rows" in self.options or (self.anchor is not None and self.anchor.is_pattern)

    def number(self, option: str, default: float = 0.0) -> float:
        """The value of a numeric option."""
        return float(str(self.options.get(option, default)))


@dataclass(eq=False)
class SpacePlan:
    """A room, or the open ground if `kind` is None, and the objects to place in it.

    Attributes:
        usual: The area and the furniture that its kind of room usually has.
        fill: How full it is, from 0 to 1, if the request says.
        en_suite_of: The bedroom that a bathroom opens off.
        where: The arguments of `place` that put an object in it.
        spots: In a family's world, the `place` arguments for each category's usual location.
        places: The kinds of region that it has.
        banned: The categories that the usual furniture must not add.
    """

    kind: str | None
    mention: Mention
    usual: RoomKind = DEFAULT_ROOM_KIND
    fill: float | None = None
    en_suite_of: "SpacePlan | None" = None
    where: CallOptions = field(default_factory=dict)
    spots: dict[str, CallOptions] = field(default_factory=dict)
    places: frozenset[str] = frozenset()
    calls: list[PlaceCall] = field(default_factory=list)
    banned: set[str] = field(default_factory=set)

    @property
    def entries(self) -> tuple[FurnitureRule, ...]:
        """The rules for its usual furniture and its extras."""
        return (*self.usual.furniture, *self.usual.extras)

    def entry(self, asset: str) -> FurnitureRule | None:
        """The furniture rule for an asset in this room, if any. A seat may use the rule of any other seat."""
        found = [entry for entry in self.entries if entry.asset == asset]
        found += [entry for entry in self.entries if asset in entry.others]
        if asset in vocab.SEATS:
            found += [entry for entry in self.entries if entry.asset in vocab.SEATS]
        return found[0] if found else None

    def calls_for(self, *assets: str) -> list[PlaceCall]:
        return [call for call in self.calls if call.asset in assets]


@dataclass(frozen=True)
class ProgramPlan:
    """A written program, its spaces, and the parameters whose defaults the request has `fixed`."""

    program: str
    spaces: list[SpacePlan]
    fixed: dict[str, ParameterValue] = field(default_factory=dict)


def plan_rooms(parsed: ParsedRequest, room_kinds: dict[str, RoomKind]) -> list[SpacePlan]:
    """The rooms that the request names, plus those that its kind of building implies."""

    def plan_room(mention: Mention) -> SpacePlan:
        fill = parsed.whole.fill if mention.fill is None else mention.fill
        return SpacePlan(mention.name, mention, room_kinds.get(mention.name, DEFAULT_ROOM_KIND), fill)

    named = [room for room in parsed.rooms if not room.link]
    named_kinds = {room.name for room in named}
    mentions = [Mention("room", kind) for kind in _implied_rooms(parsed, named_kinds)] + named
    spaces = [plan_room(mention) for mention in mentions for _ in range(mention.count)]
    # In "two bathrooms, one en-suite", the en-suite is one of the two.
    spare_bathrooms = sum(room.count - 1 for room in mentions if room.name == "bathroom" and room.count > 1)
    for en_suite in (room for room in parsed.rooms if room.link):
        taken = [space.en_suite_of for space in spaces]
        bedrooms = [space for space in spaces_of(en_suite.target, spaces) if space not in taken]
        if len(bedrooms) < en_suite.count:
            parsed.drop(en_suite)
        for bedroom in bedrooms[: en_suite.count]:
            if spare_bathrooms > 0:
                spare_bathrooms -= 1
                bathroom = next(space for space in spaces if space.kind == "bathroom" and space.en_suite_of is None)
            else:
                bathroom = plan_room(en_suite)
                spaces.insert(spaces.index(bedroom) + 1, bathroom)
            bathroom.en_suite_of = bedroom
    if len(spaces) >= _MIN_ROOMS_FOR_HALL and not (named_kinds & {"hall", "room"} or parsed.is_complete):
        spaces.append(plan_room(Mention("room", "hall")))
    return spaces


def _implied_rooms(parsed: ParsedRequest, named: set[str]) -> list[str]:
    """The kinds of room that a home or an office gets without being asked."""
    setting = parsed.whole.name
    if parsed.is_complete:
        return []
    named = named | {_SERVES_AS[kind] for kind in named if kind in _SERVES_AS}
    if setting == "office":
        has_desks = "office" in named or "open_office" in named
        if len(parsed.rooms) > 1 or (parsed.whole.stem == "office" and has_desks):
            return [] if has_desks else ["open_office"]
        return [kind for kind in _OFFICE_ROOMS if kind not in named]
    if setting not in vocab.HOMES or "room" in named:
        return []
    area = parsed.area or (parsed.size[0] * parsed.size[1] if parsed.size else 0)
    counts = dict.fromkeys(_HOME_ROOMS, 1)
    counts["bedroom"] = 0 if setting == "studio" else min(6, max(1, round((area - 45) / 22)))
    if setting == "house" and any(each.name == "car" and each.count and not each.within for each in parsed.objects):
        counts["garage"] = 1
    return [kind for kind, count in counts.items() if kind not in named for _ in range(count)]


def plan_garden(parsed: ParsedRequest, catalogue: Catalogue) -> SpacePlan | None:
    """A building's garden, if the request names one or gives a home outdoor objects such as trees."""
    mention = next((place for place in parsed.places if place.name == "outside"), None)
    if mention is None and parsed.whole.name in vocab.HOMES:
        unplaced = (each for each in parsed.objects if each.count and not each.within)
        if any(vocab.is_outdoor(each.name, catalogue) for each in unplaced):
            mention = Mention("place", "outside")
    if mention is None or not mention.count:
        return None
    return SpacePlan(None, mention, fill=parsed.whole.fill, where={"within": "outside"}, places=frozenset({"outside"}))


def spaces_of(holder: Mention | None, spaces: list[SpacePlan]) -> list[SpacePlan]:
    """The spaces that a mention of rooms or of a place refers to, or all spaces if `holder` is None."""
    if holder is None:
        return spaces
    if holder.role == "place":
        return [space for space in spaces if holder.name in space.places]
    if holder.is_any_room:
        return [space for space in spaces if space.kind]
    of_kind = [space for space in spaces if space.kind == holder.name]
    if holder.share:
        return of_kind[holder.share]
    own = [space for space in spaces if space.mention is holder and not holder.refers]
    if holder.link and not own:
        return [space for space in spaces if space.en_suite_of]
    return own or of_kind


def ban_counted(parsed: ParsedRequest, spaces: list[SpacePlan], catalogue: Catalogue) -> None:
    """Ban from the usual furniture any category that could push a requested count over its upper limit."""
    for mention in parsed.objects:
        if not mention.is_capped:
            continue
        names = {mention.name, mention.stem} if mention.stem in _GENERIC_WORDS else {mention.name}
        alike = {category for category in catalogue.designs if any(is_a(category, name) for name in names)}
        alike.update(_GENERIC_WORDS.get(mention.stem, ()))
        if mention.name == "car" and not mention.count:
            alike |= {"van", "truck", "bus"}
        is_in_venue = mention.within is not None and mention.within.name in vocab.VENUES.values()
        for space in spaces if is_in_venue else spaces_of(mention.within, spaces):
            space.banned |= alike
        if mention.count > 1 or (mention.count == 1 and not parsed.whole.name):
            # Other spaces keep their standard furniture, but get no extras of these categories.
            for space in spaces:
                space.banned |= alike - {entry.asset for entry in space.usual.furniture}


def footprint(calls: list[PlaceCall], catalogue: Catalogue) -> float:
    """The floor area that the objects of some calls cover, in square metres."""
    total = 0.0
    for call in calls:
        design = catalogue.designs[call.asset]
        if call.relation != "on" and design.mount is None:
            width = call.number("width", design.size()[1])
            # A design with no width of its own is round.
            depth = width if design.width is None else call.number("depth", design.size()[0])
            total += max(depth, 0.3) * width * call.total
    return total


def longest_side(call: PlaceCall, catalogue: Catalogue) -> float:
    """The longer of the usual depth and width of a call's asset, in metres."""
    return max(catalogue.designs[call.asset].size()[:2])
