"""Deciding which spaces a request's world has, and what goes into each."""

from collections import Counter
from dataclasses import dataclass, field

from simgen.coder.offline.reading import Mention, Reading
from simgen.errors import InputError
from simgen.scene.language import MAX_OBJECTS, MAX_ROOMS
from simgen.scene.room_kinds import Furnishing, RoomKind

SEATS, TABLES = ("chair", "stool"), ("dining_table", "table", "desk")

_HOME = ("living_room", "kitchen", "bedroom", "bathroom")
_OPEN_AIR = {
    "park": {"tree": 8, "bench": 3, "bin": 2},
    "forest": {"tree": 25},
    "warehouse": {"crate": 14, "barrel": 6, "pillar": 4},
    "course": {"crate": 8, "barrel": 4, "partition": 2, "traffic_cone": 4},
}
_HALL_FROM = 6


@dataclass
class Space:
    """A room, or with no `kind` the open ground. `asked` is what the request wants there."""

    kind: str | None
    usual: RoomKind
    scale: float = 1.0
    asked: Counter[str] = field(default_factory=Counter)
    contents: list[Furnishing] = field(default_factory=list)


def plan_spaces(reading: Reading, room_kinds: dict[str, RoomKind]) -> list[Space]:
    """The spaces, with the request's objects shared out among them and their usual furniture added."""
    if sum(room.count for room in reading.rooms) >= MAX_ROOMS or sum(o.count for o in reading.objects) > MAX_OBJECTS:
        raise InputError(f"A world holds under {MAX_ROOMS} rooms and up to {MAX_OBJECTS} objects. Ask for fewer.")
    spaces = _rooms(reading, room_kinds)
    if not spaces:
        usual = [
            Furnishing(asset=name, count=count) for name, count in _OPEN_AIR.get(reading.setting or "", {}).items()
        ]
        spaces = [Space(None, RoomKind(furniture=tuple(usual)), reading.scale)]
    named = {mention.name for mention in reading.objects}
    for mention in sorted(reading.objects, key=lambda mention: mention.name in SEATS):
        homes = _homes(mention, spaces, named if reading.fill else None)
        for index in range(mention.count * (len(homes) if mention.each else 1)):
            homes[index % len(homes)].asked[mention.name] += 1
    for space in spaces:
        space.contents = _contents(space, named, reading.fill)
    return spaces


def _rooms(reading: Reading, room_kinds: dict[str, RoomKind]) -> list[Space]:
    mentions, named = list(reading.rooms), {room.name for room in reading.rooms}
    if reading.setting == "home" and "room" not in named:
        mentions = [Mention(kind, 1, False) for kind in _HOME if kind not in named] + mentions
    if sum(room.count for room in mentions) >= _HALL_FROM and not named & {"hall", "room"}:
        mentions.append(Mention("hall", 1, False))
    return [Space(m.name, room_kinds[m.name], m.scale * reading.scale) for m in mentions for _ in range(m.count)]


def _displaced(asset: str, named: set[str]) -> bool:
    """Whoever asks for four chairs would count an armchair as a fifth."""
    return asset.endswith(tuple(named))


def _homes(mention: Mention, spaces: list[Space], named: set[str] | None) -> list[Space]:
    """The spaces that share some objects. `named` is None if there will be no usual furniture."""

    def has_table(space: Space) -> bool:
        usual = [] if named is None else [f.asset for f in space.usual.furniture if not _displaced(f.asset, named)]
        return any(asset in TABLES for asset in (*usual, *space.asked))

    hosts = [space for space in spaces if mention.name in space.usual.hosts]
    # The kind that lists an object first is its most natural host.
    host = min(hosts, key=lambda space: space.usual.hosts.index(mention.name), default=None)
    return (
        [space for space in spaces if mention.room and space.kind == mention.room]
        or [space for space in spaces if mention.name in SEATS and set(space.asked) & set(TABLES)]
        or [space for space in spaces if mention.name in SEATS and has_table(space)]
        or [space for space in spaces if any(usual.asset == mention.name for usual in space.usual.furniture)]
        or [space for space in hosts if host and space.kind == host.kind]
        or [space for space in spaces if space.kind not in ("bathroom", "hall")]
        or spaces
    )


def _contents(space: Space, named: set[str], fill: int) -> list[Furnishing]:
    contents: dict[str, Furnishing] = {}
    for usual in space.usual.furniture:
        count = space.asked[usual.asset] if _displaced(usual.asset, named) or not fill else usual.count
        anchored = usual.relation is None or (usual.relation[1] in contents and count <= usual.count)
        if count and anchored:
            contents[usual.asset] = usual.model_copy(update={"count": count})
        elif count and (space.asked[usual.asset] or usual.beside):
            contents[usual.asset] = Furnishing(asset=usual.asset, count=count)
    for asset, count in space.asked.items():
        contents.setdefault(asset, Furnishing(asset=asset, count=count))
    if fill == 2 and not _displaced("crate", named) and space.kind not in ("bathroom", "hall"):
        more = contents["crate"].count if "crate" in contents else 0
        contents["crate"] = Furnishing(asset="crate", count=more + (2 if space.kind else 16))
    return list(contents.values())
