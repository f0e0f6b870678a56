"""The spaces of a request's world, and the batches of objects that go into them.

A written program, with what is needed to say what it should give.
"""

from dataclasses import dataclass, field

from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.scene.assets.catalogue import Catalogue, is_a
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, FurnitureRule, RoomKind
from simgen.world.origin import ParameterValue

CallOptions = dict[str, object]
"""Arguments of `place`."""

_HOME = ("living_room", "kitchen", "bedroom", "bathroom")
_OFFICES = ("reception", "open_office", "office", "office", "meeting_room", "break_room", "restroom")
_SERVES_AS = {"kitchen": ("break_room",), "break_room": ("kitchen",), "bathroom": ("restroom",)}
_HALL_FROM = 6
_LOOSE = {
    "shelf": ("bookshelf",),
    "box": ("crate",),
    "plant": ("planter",),
    "desk": ("cubicle",),
    "rack": ("storage_shelf",),
    "bin": (),
    "fridge": (),
}
"""Words that also take in the assets that end in them, and some others."""
_OUTDOOR = (*known.TREES, "bush", "hedge", "fence", "flower_bed", "pond", "fountain", "swing", "slide", "picnic_table")
_OUTDOOR += ("shed", "tent", "campfire", "trampoline", "sandpit", "greenhouse", "barbecue", "kennel", "dog_kennel")


@dataclass(eq=False)
class PlaceCall:
    """One `place` call. With an `anchor`, it puts `count` in a `relation` to each in a `span` of that batch."""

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
        """Whether the solver makes the copies, so that what is related to one is related to all."""
        return "rows" in self.options or (self.anchor is not None and self.anchor.is_pattern)


@dataclass(eq=False)
class SpacePlan:
    """A room, or with no `kind` the open ground. A bathroom may open `off` a bedroom.

    Objects go `where` it says, unless they have one of the `spots`. It has the kinds of region in `places`.
    """

    kind: str | None
    mention: Mention
    usual: RoomKind = DEFAULT_ROOM_KIND
    fill: float | None = None
    off: "SpacePlan | None" = None
    where: CallOptions = field(default_factory=dict)
    spots: dict[str, CallOptions] = field(default_factory=dict)
    places: frozenset[str] = frozenset()
    calls: list[PlaceCall] = field(default_factory=list)
    banned: set[str] = field(default_factory=set)

    @property
    def entries(self) -> tuple[FurnitureRule, ...]:
        return (*self.usual.furniture, *self.usual.extras)

    def entry(self, asset: str) -> FurnitureRule | None:
        """How the room usually has an asset. One seat is placed like another."""
        seats = (entry for entry in self.entries if asset in known.SEATS and entry.asset in known.SEATS)
        own = (entry for entry in self.entries if entry.asset == asset)
        return next(own, None) or next((entry for entry in self.entries if asset in entry.others), next(seats, None))

    def holding(self, *assets: str) -> list[PlaceCall]:
        return [batch for batch in self.calls if batch.asset in assets]


def rooms_for(reading: ParsedRequest, room_kinds: dict[str, RoomKind]) -> list[SpacePlan]:
    """The rooms that the request names, and those that its kind of building has anyway."""
    whole = reading.whole
    mentions = [room for room in reading.rooms if not room.link]
    named = {room.name for room in mentions}
    mentions = [Mention("room", kind) for kind in _usual_rooms(reading, named)] + mentions
    # In "two bathrooms, one en-suite", the en-suite is one of the two.
    spare = sum(room.count - 1 for room in mentions if room.name == "bathroom" and room.count > 1)
    spaces = [_room(mention, whole, room_kinds) for mention in mentions for _ in range(mention.count)]
    for mention in (room for room in reading.rooms if room.link):
        assert mention.link is not None
        taken = [space.off for space in spaces]
        bedrooms = [space for space in within(mention.link.target, spaces) if space not in taken]
        if len(bedrooms) < mention.count:
            reading.drop(mention)
        for bedroom in bedrooms[: mention.count]:
            if (spare := spare - 1) < 0:
                spaces.insert(spaces.index(bedroom) + 1, bathroom := _room(mention, whole, room_kinds))
            else:
                bathroom = next(space for space in spaces if space.kind == "bathroom" and space.off is None)
            bathroom.off = bedroom
    if len(spaces) >= _HALL_FROM and not (named & {"hall", "room"} or reading.is_complete):
        spaces.append(_room(Mention("room", "hall"), whole, room_kinds))
    return spaces


def _room(mention: Mention, whole: Mention, room_kinds: dict[str, RoomKind]) -> SpacePlan:
    usual = room_kinds.get(mention.name, DEFAULT_ROOM_KIND)
    return SpacePlan(mention.name, mention, usual, whole.fill if mention.fill is None else mention.fill)


def _usual_rooms(reading: ParsedRequest, named: set[str]) -> list[str]:
    setting, size = reading.whole.name, reading.size
    if reading.is_complete:
        return []
    named = named | {other for kind in named for other in _SERVES_AS.get(kind, ())}
    if setting == "office":
        has_desks = named & {"office", "open_office"}
        if len(reading.rooms) > 1 or (reading.whole.stem == "office" and has_desks):
            return [] if has_desks else ["open_office"]
        return [kind for kind in _OFFICES if kind not in named]
    if setting not in known.HOMES or "room" in named:
        return []
    area = reading.area or (size[0] * size[1] if size else 0)
    bedrooms = 0 if setting == "studio" else min(6, max(1, round((area - 45) / 22)))
    has_a_car = setting == "house" and any(m.name == "car" and m.count and not m.within for m in reading.objects)
    kinds = [*_HOME, "garage"] if has_a_car else _HOME
    return [kind for kind in kinds if kind not in named for _ in range(bedrooms if kind == "bedroom" else 1)]


def garden_for(reading: ParsedRequest, catalogue: Catalogue) -> list[SpacePlan]:
    """A building has one if the request names it, and a home if it is to have such things as trees."""
    named = next((place for place in reading.places if place.name == "outside"), None)
    needed = reading.whole.name in known.HOMES and any(
        mention.count and not mention.within and is_outdoor(mention.name, catalogue) for mention in reading.objects
    )
    if not (named.count if named else needed):
        return []
    mention = named or Mention("place", "outside")
    return [
        SpacePlan(None, mention, fill=reading.whole.fill, where={"within": "outside"}, places=frozenset({"outside"}))
    ]


def is_outdoor(category: str, catalogue: Catalogue) -> bool:
    design = catalogue.designs[category]
    return category in _OUTDOOR or design.size()[2] > 2.5 or (design.vehicle and category != "car")


def within(holder: Mention | None, spaces: list[SpacePlan]) -> list[SpacePlan]:
    """The spaces that a mention of rooms or of a place stands for. No mention stands for them all."""
    if holder is None:
        return spaces
    if holder.role == "place":
        return [space for space in spaces if holder.name in space.places]
    if holder.refers and holder.name == "room":
        return [space for space in spaces if space.kind]
    if holder.share:
        return [space for space in spaces if space.kind == holder.name][holder.share]
    own = [space for space in spaces if space.mention is holder and not holder.refers]
    if holder.link and not own:
        return [space for space in spaces if space.off]
    return own or [space for space in spaces if space.kind == holder.name]


def ban(reading: ParsedRequest, spaces: list[SpacePlan], catalogue: Catalogue) -> None:
    """Keep out of each space whatever could be counted among the things that the request has counted."""
    for mention in (mention for mention in reading.objects if mention.is_capped):
        names = {mention.name, mention.stem} if mention.stem in _LOOSE else {mention.name}
        kin = {category for category in catalogue.designs if any(is_a(category, name) for name in names)}
        kin |= set(_LOOSE.get(mention.stem, ()))
        if mention.name == "car" and not mention.count:
            kin |= {"van", "truck", "bus"}
        is_whole = mention.within is not None and mention.within.name in known.VENUES.values()
        for space in within(None if is_whole else mention.within, spaces):
            space.banned |= kin
        # Other spaces keep what they need, but get no extras that would blur the count.
        is_counted = mention.count > 1 or (mention.count == 1 and not reading.whole.name)
        for space in spaces if is_counted else ():
            needed = {entry.asset for entry in space.usual.furniture}
            space.banned |= kin - needed


LAST_RESORT = 2
"""From this round on, what was asked for has its place to itself, with no family or usual furniture around it."""


@dataclass(frozen=True)
class ProgramPlan:
    """`fixed` are the parameters whose defaults the request gave."""

    program: str
    spaces: list[SpacePlan]
    fixed: dict[str, ParameterValue] = field(default_factory=dict)
