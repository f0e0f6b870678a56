"""Writing furnished spaces out as a scene program that a person can read and edit."""

import math
import re
from collections import Counter
from itertools import groupby

from simgen.coder.offline.furnishing import SEATS, TABLES, Space
from simgen.coder.offline.reading import Reading
from simgen.generation.family import load_family
from simgen.scene.catalogue import Catalogue
from simgen.scene.room_kinds import Furnishing

_MOST_AT_A_TABLE = 12
_SURFACES = (*TABLES, "nightstand", "cabinet")
# The floor that an object needs, as a multiple of its footprint, so that there is still a way round it.
_FLOOR_INDOORS, _FLOOR_OUTDOORS = 3.2, 5.0


def write_program(reading: Reading, spaces: list[Space], catalogue: Catalogue, roominess: float) -> str:
    """`roominess` multiplies every area that the request did not fix."""
    if spaces[0].kind is None:
        paragraphs = [_ground(reading, spaces[0], catalogue, roominess), _Furnisher(spaces[0], None).lines()]
    else:
        paragraphs = [] if reading.size is None else [["ground({:g}, {:g})".format(*reading.size)]]
        for lines, same in groupby(_room(space, catalogue, roominess) for space in spaces):
            paragraphs.append(lines if (n := len(list(same))) == 1 else [f"for _ in range({n}):", *_indented(lines)])
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _footprint(contents: list[Furnishing] | tuple[Furnishing, ...], catalogue: Catalogue) -> float:
    sizes = [(catalogue.designs[item.asset].size(), item.count) for item in contents]
    return sum(max(depth, 0.3) * width * count for (depth, width, _), count in sizes)


def _ground(reading: Reading, space: Space, catalogue: Catalogue, roominess: float) -> list[str]:
    area = max(100.0, _FLOOR_OUTDOORS * _footprint(space.contents, catalogue)) * space.scale * roominess
    side = float(round(math.sqrt(area)))
    width, depth = reading.size or (side, side)
    if reading.whole.name == "maze":
        program = load_family("maze").program.partition("\n\n")[2]
        for name, value in (("width", width), ("depth", depth)):
            program = re.sub(rf'(param\("{name}", )[\d.]+', rf"\g<1>{value}", program)
        return program.splitlines()
    sides = {"width": width, "depth": depth}
    knobs = [f'{name} = param("{name}", {size}, low={size / 2:g}, high={size * 2:g})' for name, size in sides.items()]
    return [*knobs, "ground(width, depth)"]


def _room(space: Space, catalogue: Catalogue, roominess: float) -> list[str]:
    needed = _footprint(space.contents, catalogue)
    extra = _FLOOR_INDOORS * max(0.0, needed - _footprint(space.usual.furniture, catalogue))
    if not space.usual.furniture:
        extra = max(0.0, extra - space.usual.area[0] / 2)
    low, high = (round((area + extra) * space.scale * roominess, 1) for area in space.usual.area)
    area = "" if (low, high) == space.usual.area else f", area=random.uniform({low:g}, {high:g})"
    name = "space" if space.kind == "room" else _variable(str(space.kind))
    lines = _Furnisher(space, name).lines()
    return [f'{f"{name} = " if lines else ""}room("{space.kind}"{area})', *lines]


def _variable(name: str) -> str:
    plain = re.sub(r"\W", "_", name)
    return plain if plain.isidentifier() else f"the_{plain}"


class _Furnisher:
    """Writes the `place` calls of one space. Seats go round its tables, and lamps onto them."""

    def __init__(self, space: Space, room: str | None) -> None:
        self._room = room
        self._contents = {item.asset: item for item in space.contents}
        self._companions: dict[tuple[str, int], list[tuple[str, str, int]]] = {}
        self._left = Counter({item.asset: item.count for item in space.contents})
        for item in space.contents:
            if item.asset in SEATS:
                self._share(item.asset, "around", TABLES)
            elif item.relation is not None:
                self._attach(item.asset, item.relation[0], (item.relation[1], 0), item.count)
            elif item.asset == "lamp":
                self._share(item.asset, "on", _SURFACES)

    def lines(self) -> list[str]:
        lines = []
        for asset, item in self._contents.items():
            where = [f"room={self._room}"] if self._room else []
            if item.against or (self._room and asset in SEATS):
                where.append(f'against="{item.against or "wall"}"')
            lines += self._place(asset, self._left[asset], where, own=True)
        return lines

    def _share(self, asset: str, relation: str, hosts: tuple[str, ...]) -> None:
        """Deal objects out to the hosts in turn, for as long as any has room."""
        places = [
            (host, index) for host in hosts if host in self._contents for index in range(self._contents[host].count)
        ]
        dealt: Counter[tuple[str, int]] = Counter()
        for turn in range(_MOST_AT_A_TABLE if relation == "around" else 1):
            for place in places:
                if dealt.total() < self._left[asset] and (turn == 0 or place[0] != "desk"):
                    dealt[place] += 1
        for place, count in dealt.items():
            self._attach(asset, relation, place, count)

    def _attach(self, asset: str, relation: str, place: tuple[str, int], count: int) -> None:
        self._companions.setdefault(place, []).append((asset, relation, count))
        self._left[asset] -= count

    def _place(self, asset: str, count: int, where: list[str], own: bool) -> list[str]:
        """Calls for `count` of an asset. Those that have the same companions share one call."""
        lines = []
        first = 0 if not own else self._contents[asset].count - count
        for companions, same in groupby(self._companions.get((asset, first + index), []) for index in range(count)):
            arguments, number, name = [f'"{asset}"', *where], len(list(same)), _variable(asset)
            seats = sum(n for _, relation, n in companions if relation == "around")
            if asset != "desk" and seats > 4:
                arguments.append(f"width={0.6 * math.ceil(seats / 2) + 0.2:.1f}")
            call = f"place({', '.join(arguments)}{f', count={number}' if number > 1 else ''})"
            body = []
            for other, relation, n in companions:
                against = self._contents[other].against
                beside = [f"{relation}={name}", *([f'against="{against}"'] if against else [])]
                body += self._place(other, n, beside, own=False)
            if not body:
                lines.append(call)
            else:
                lines += [f"{name} = {call}", *body] if number == 1 else [f"for {name} in {call}:", *_indented(body)]
        return lines
