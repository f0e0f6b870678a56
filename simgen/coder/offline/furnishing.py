"""Deciding which spaces a request's world has, and what goes into each."""

from collections import Counter
from dataclasses import dataclass, field

from simgen.coder.offline.reading import CLUTTERED, EMPTY, FURNISHED, Mention, Reading
from simgen.scene.room_kinds import Furnishing, RoomKind
from simgen.world.origin import Expectation

SEATS, TABLES = ("chair", "stool"), ("dining_table", "table", "desk")

_HOME = ("living_room", "kitchen", "bedroom", "bathroom")
_OPEN_AIR = {
    "park": {"tree": 8, "bench": 3, "bin": 2},
    "forest": {"tree": 25},
    "warehouse": {"crate": 14, "barrel": 6, "pillar": 4},
    "course": {"crate": 8, "barrel": 4, "partition": 2, "traffic_cone": 4},
}
_HALL_FROM = 6


@dataclass(eq=False)
class Space:
    """A room, or with no `kind` the open ground.

    `asked` is what the request wants there, and `unasked` the usual furniture that it has left alone.
    """

    kind: str | None
    usual: RoomKind
    mention: Mention
    scale: float
    fill: int
    asked: Counter[str] = field(default_factory=Counter)
    unasked: list[Furnishing] = field(default_factory=list)
    contents: list[Furnishing] = field(default_factory=list)


def plan_spaces(reading: Reading, room_kinds: dict[str, RoomKind], most_unasked: int | None = None) -> list[Space]:
    """The spaces, with the request's objects shared out among them and their usual furniture added."""
    spaces = _spaces(reading, room_kinds)
    for space in spaces:
        here = {mention.name for mention in reading.objects if space in _scope(mention, spaces)}
        # Whoever asks for four chairs would count an armchair as a fifth, wherever it stood.
        elsewhere = {mention.name for mention in reading.objects if mention.count} - here
        usual = list(space.usual.furniture if space.fill != EMPTY else ())[:most_unasked]
        if space.fill == CLUTTERED and space.kind not in ("bathroom", "hall"):
            crates = sum(item.count for item in usual if item.asset == "crate") + (2 if space.kind else 16)
            usual = [*(item for item in usual if item.asset != "crate"), Furnishing(asset="crate", count=crates)]
        space.unasked = [item for item in usual if not item.asset.endswith((*here, *(elsewhere - {item.asset})))]
    for mention in sorted(reading.objects, key=lambda mention: mention.name in SEATS):
        homes = _scope(mention, spaces) if mention.each else _homes(mention, _scope(mention, spaces))
        for index in range(mention.count * (len(homes) if mention.each else 1)):
            homes[index % len(homes)].asked[mention.name] += 1
    for space in spaces:
        space.contents = _contents(space)
    return spaces


def expectation(reading: Reading, spaces: list[Space]) -> Expectation:
    """The totals that the request gives in so many words."""
    unasked = {item.asset for space in spaces for item in space.unasked}
    totals = []
    for mentions in (reading.rooms, reading.objects):
        total: Counter[str] = Counter()
        for mention in mentions:
            total[mention.name] += mention.count * (len(_scope(mention, spaces)) if mention.each else 1)
        open_ended = unasked | {mention.name for mention in mentions if not mention.exact}
        totals.append({name: count for name, count in total.items() if name not in open_ended})
    return Expectation(*totals)


def _spaces(reading: Reading, room_kinds: dict[str, RoomKind]) -> list[Space]:
    whole, mentions, named = reading.whole, list(reading.rooms), {room.name for room in reading.rooms}
    fill = FURNISHED if whole.fill is None else whole.fill
    if whole.name == "home" and "room" not in named:
        mentions = [Mention("room", kind) for kind in _HOME if kind not in named] + mentions
    if sum(room.count for room in mentions) >= _HALL_FROM and not named & {"hall", "room"}:
        mentions.append(Mention("room", "hall"))
    rooms = [
        Space(
            room.name, room_kinds[room.name], room, room.scale * whole.scale, fill if room.fill is None else room.fill
        )
        for room in mentions
        for _ in range(room.count)
    ]
    usual = tuple(Furnishing(asset=name, count=count) for name, count in _OPEN_AIR.get(whole.name, {}).items())
    return rooms or [Space(None, RoomKind(furniture=usual), whole, whole.scale, fill)]


def _scope(mention: Mention, spaces: list[Space]) -> list[Space]:
    """The spaces that the request allows some objects to be in."""
    within = mention.within
    if within is None:
        return spaces
    return [s for s in spaces if s.mention is within or (within.refers and s.kind == within.name)] or spaces


def _homes(mention: Mention, spaces: list[Space]) -> list[Space]:
    """Those of the spaces in which some objects belong."""
    seat = mention.name in SEATS
    hosts = [space for space in spaces if mention.name in space.usual.hosts]
    # The kind that lists an object first is its most natural host.
    host = min(hosts, key=lambda space: space.usual.hosts.index(mention.name), default=None)
    return (
        [space for space in spaces if seat and any(space.asked[table] for table in TABLES)]
        or [space for space in spaces if seat and any(item.asset in TABLES for item in space.unasked)]
        or [space for space in spaces if any(usual.asset == mention.name for usual in space.usual.furniture)]
        or [space for space in hosts if host and space.kind == host.kind]
        or [space for space in spaces if space.kind not in ("bathroom", "hall")]
        or spaces
    )


def _contents(space: Space) -> list[Furnishing]:
    """What was asked for takes the place, and where it can the relation, of the usual thing of its kind."""
    counts = Counter({item.asset: item.count for item in space.unasked}) + space.asked
    contents: dict[str, Furnishing] = {}
    for usual in space.usual.furniture:
        count = counts.pop(usual.asset, 0)
        if count and (usual.relation is None or (usual.relation[1] in contents and count <= usual.count)):
            contents[usual.asset] = usual.model_copy(update={"count": count})
        elif count and (space.asked[usual.asset] or not usual.on_top_of):
            contents[usual.asset] = Furnishing(asset=usual.asset, count=count)
    return [*contents.values(), *(Furnishing(asset=asset, count=count) for asset, count in counts.items())]
