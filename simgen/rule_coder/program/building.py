"""A program for a building: its rooms and doors, what the request puts in them, and `furnish` for the rest."""

import math
from collections import Counter
from itertools import groupby, pairwise

from simgen.generation.family import load_family
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.program.arrange import ObjectArranger
from simgen.rule_coder.program.codegen import (
    RawCode,
    format_call,
    format_parameter,
    format_placements,
    format_program,
    new_variable,
    plural,
)
from simgen.rule_coder.program.ground import footprint
from simgen.rule_coder.program.source import ProgramSource
from simgen.rule_coder.program.spaces import LAST_RESORT, CallOptions, ProgramPlan, SpacePlan, garden_for, within
from simgen.rule_coder.vocabulary import HOMES, TABLES
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.spec import WALL_HEIGHT
from simgen.world.origin import ParameterValue

# A room needs one of each of these groups at most, unless the request says otherwise.
_ALTERNATIVES = (
    {"bed", "single_bed", "bunk_bed"},
    {"table", "dining_table", "round_table", "conference_table"},
    {"car", "van", "truck", "bus"},
)
_NOT_AT_WORK = {"shoe_rack", "suitcase"}
# The floor that an object needs, as a multiple of its footprint, so that there is still a way round it.
_FLOOR_NEEDED, _FLOOR_IN_ROWS = 3.2, 5.0
_FLOOR_ROUND_MIDDLE = 14.0
_ROUND_ROWS, _AUDITORIUM = 3.0, 42.0
_LONGEST_ROW = 4
_BENT = 1.18
"""How much larger than its floor is the rectangle round an L or a U."""


class BuildingWriter:
    """`roominess` multiplies every area that the request left open. In a given size, later rounds furnish less."""

    def __init__(self, reading: ParsedRequest, rooms: list[SpacePlan], catalogue: Catalogue) -> None:
        self._reading, self._rooms, self._catalogue = reading, rooms, catalogue
        self._gardens = garden_for(reading, catalogue)
        self._shape = reading.whole.shape or ("rectangle" if reading.size or reading.area else "any")
        self._knobs: list[str] = []
        self._fixed: dict[str, ParameterValue] = {}

    def plan(self, roominess: float, round_number: int) -> ProgramPlan:
        reading, rooms = self._reading, self._rooms
        ObjectArranger(reading, [*rooms, *self._gardens], self._catalogue).arrange()
        is_sized = bool(reading.size or reading.area)
        most = max(0, 3 - round_number) if is_sized and round_number else None
        # As a last resort, a room holds only what was asked for, if anything was.
        bare = [space for space in rooms if space.calls and round_number >= LAST_RESORT]
        furnished = [space for space in rooms if space.entries and space.fill != 0 and space not in bare]
        without = {space: excluded_furniture(space, reading.whole, most) for space in furnished}
        together, everywhere = self._furnished_together(without)
        shell, doors = self._shell(roominess), self._doors()
        row = self._in_a_row(doors, roominess)
        doors = list(pairwise(rooms)) if row else doors
        joined, taken, names = {space for pair in doors for space in pair}, set[str](), dict[SpacePlan, RawCode]()
        blocks = []
        for space in rooms:
            # Rooms that no door() names again may share their names, and so a loop.
            scope = taken if space in joined else set(taken)
            name = names[space] = new_variable(str(space.kind), scope)
            lines = format_placements(space, {"room": name}, set(scope))
            if (space.fill or 0) > 0.5 and space.kind not in ("bathroom", "restroom", "hall"):
                boxes = format_call("place", "cardboard_box", room=name, count=(0, 3))
                lines += [boxes] * ("cardboard_box" not in space.banned)
            lines += (
                [self._furnish(space.fill, without[space], name)]
                if space in without and space.kind not in together
                else []
            )
            made = format_call(
                "room", space.kind, **(row.get(space) or self._dimensions(space, 1.0 if is_sized else roominess))
            )
            blocks.append((space.kind, [f"{name} = {made}" if lines or space in joined else made, *lines]))
        body = self._looped(blocks)
        body += [
            format_call("door", names[a], names[b], **({} if a.usual.private or b.usual.private else {"width": 1.2}))
            for a, b in doors
        ]
        if together:
            is_all = all(space.kind in together for space in rooms if space.entries)
            body.append(self._furnish(reading.whole.fill, everywhere, *[together] * (not is_all)))
        outside = self._outside(taken)
        if any("clutter" in line for line in (*body, *outside)):
            self._knobs.append(
                format_parameter("clutter", 0.5 if reading.whole.fill is None else reading.whole.fill, 0, 1)
            )
        return ProgramPlan(format_program(self._knobs, shell, body, outside), [*rooms, *self._gardens], self._fixed)

    def _shell(self, roominess: float) -> list[str]:
        reading, lines = self._reading, []
        plan: CallOptions = {}
        border = " + 2 * garden" * bool(self._gardens)
        if self._gardens:
            sides = (max(self._catalogue.designs[batch.asset].size()[:2]) for batch in self._gardens[0].calls)
            wide = max(5 * self._gardens[0].mention.scale ** 2, max(sides, default=0) + 2) * roominess
            self._knobs.append(format_parameter("garden", min(15.0, round(wide, 1)), 3, 15))
            plan["garden"] = RawCode("garden")
        shape = self._shape
        if self._is_bent_room():
            shape = "any"
        elif reading.size:
            for name, side in zip(("width", "depth"), reading.size, strict=True):
                self._declare(name, side, side / 2, 2 * side)
            lines.append(f"ground(width{border}, depth{border})")
        elif reading.area:
            self._declare("area", reading.area, reading.area / 2, 2 * reading.area)
            area = "area" if shape == "rectangle" else f"{_BENT} * area"
            lines.append(f"width = round(math.sqrt({area} * random.uniform(1.1, 1.6)), 1)")
            lines.append(f"ground(width{border}, round({area} / width, 1){border})")
        return [
            *lines,
            format_call("style", **reading.style),
            format_call("floor_plan", *[shape] * (shape != "any"), **plan),
        ]

    def _is_bent_room(self) -> bool:
        return len(self._rooms) == 1 and self._reading.whole.shape in ("L", "U")

    def _declare(self, name: str, value: float, low: float, high: float) -> None:
        self._knobs.append(format_parameter(name, value, low, high))
        self._fixed[name] = value

    def _doors(self) -> list[tuple[SpacePlan, SpacePlan]]:
        pairs = [(space.off, space) for space in self._rooms if space.off]
        for first, second in list(self._reading.doors):
            others = within(second, self._rooms)
            found = [(a, b) for a in within(first, self._rooms) for b in others if a is not b and not a.off]
            # Every bedroom opens off "the hall", but one door will do between some bedrooms and some bathrooms.
            found = found if len(others) == 1 or len(found) == len(others) else found[:1]
            if new := [pair for pair in found if pair not in pairs and pair[::-1] not in pairs]:
                pairs += new
            else:
                self._reading.doors.remove((first, second))
                self._reading.ignore(f"{first.word} to {second.word}" * (not found))
        return pairs

    def _in_a_row(self, doors: list[tuple[SpacePlan, SpacePlan]], roominess: float) -> dict[SpacePlan, CallOptions]:
        """The solver keeps only a room's area. So a few rooms, of which some have given sides, are laid end to end."""
        reading, rooms = self._reading, self._rooms
        given = {room: own for room in rooms if (own := room.mention.measure) and len(own.sides) > 1}
        in_line = all(abs(rooms.index(a) - rooms.index(b)) == 1 for a, b in doors)
        is_free = self._shape == "any" and not self._gardens and reading.whole.name in ("", "building")
        if not (
            given
            and in_line
            and is_free
            and len(rooms) <= _LONGEST_ROW
            and all(min(own.sides[:2]) >= 1.5 for own in given.values())
        ):
            measures = (room.mention.measure for room in rooms)
            reading.ignore(*(f"the proportions of {own.word}" for own in measures if own and own.sides))
            return {}
        row, x = dict[SpacePlan, CallOptions](), 0.0
        for room in rooms:
            options = self._dimensions(room, roominess)
            options.pop("area", None)
            area = self._areas(room, roominess)[1]
            depth = round(math.sqrt(area), 1)
            size = given[room].sides[:2] if room in given else (round(area / depth, 1), depth)
            row[room], x = {"size": size, "corner": (x, 0)} | options, round(x + size[0], 3)
        return row

    def _dimensions(self, space: SpacePlan, roominess: float) -> CallOptions:
        whole, own = self._reading.whole, space.mention.measure
        sides = measure.sides if (measure := own or whole.measure) else ()
        assets = [*(entry.asset for entry in space.usual.furniture), *(batch.asset for batch in space.calls)]
        tallest = max((self._catalogue.designs[asset].size()[2] for asset in assets), default=0)
        ceiling = sides[2] if len(sides) == 3 else round(1.3 * tallest, 1) * (tallest > WALL_HEIGHT)
        height: CallOptions = {"height": min(max(ceiling, 2.1), 50.0)} if ceiling else {}
        if own:
            return {"area": area_of(own.area, own.sides)} | height
        low, high = self._areas(space, roominess)
        if self._is_bent_room():
            return {"outline": self._bent_outline(high)} | height
        is_usual = (low, high) == space.usual.area or (len(self._rooms) == 1 and whole.measure)
        return ({} if is_usual else {"area": RawCode(format_call("random.uniform", low, high))}) | height

    def _areas(self, space: SpacePlan, roominess: float) -> tuple[float, float]:
        """The least and the most floor to give a room, for what it is to hold."""
        whole, own = self._reading.whole, space.mention.measure
        if own:
            return (area_of(own.area, own.sides),) * 2
        usual = [self._catalogue.designs[entry.asset].size() for entry in space.usual.furniture]
        added = [batch for batch in space.calls if batch.mention]
        rate = _FLOOR_IN_ROWS if any(batch.is_pattern for batch in added) else _FLOOR_NEEDED
        needed = footprint(SpacePlan(None, whole, calls=added), self._catalogue)
        replaced = sum(
            depth * width * (entry.count if entry.rows is None else 10)
            for entry, (depth, width, _) in zip(space.usual.furniture, usual, strict=True)
            if space.fill == 0 or entry.asset in space.banned or space.holding(*entry.assets)
        )
        extra = rate * (needed - replaced) - (0 if usual else space.usual.area[0] / 2)
        for batch in (batch for batch in added if "spacing" in batch.options):
            row = self._catalogue.designs[batch.asset].size()[0] + float(str(batch.options["aisle"]))
            side = math.sqrt(batch.count * row * float(str(batch.options["spacing"]))) + _ROUND_ROWS
            extra = max(extra, side**2 - space.usual.area[0])
        if any(batch.relation == "facing" and batch.count > 2 for batch in added):
            extra = max(extra, _AUDITORIUM - space.usual.area[0])
        central = [batch for batch in added if batch.mention and batch.mention.position == "middle"]
        if sum(batch.count for batch in central) > 1:
            central += [batch for batch in space.calls if batch.anchor in central]
            crowd = footprint(SpacePlan(None, whole, calls=central), self._catalogue)
            extra = max(extra, _FLOOR_ROUND_MIDDLE * crowd - space.usual.area[0])
        scale = space.mention.scale * whole.scale * roominess
        low, high = (min(9000.0, round((area + extra * (extra > 1.5)) * scale, 1)) for area in space.usual.area)
        return low, high

    def _bent_outline(self, usual_area: float) -> list[tuple[float, float]]:
        """The solver bends only buildings of several rooms. A sixth of the rectangle is cut out of this one."""
        side = math.sqrt(1.2 * (self._reading.area or 1.3 * usual_area))
        width, depth = self._reading.size or (1.15 * side, side / 1.15)
        notch = [(1, 0.6), (7 / 12, 0.6), (7 / 12, 1)]
        if self._reading.whole.shape == "U":
            notch = [(1, 1), (2 / 3, 1), (2 / 3, 0.5), (1 / 3, 0.5), (1 / 3, 1)]
        return [(round(x * width, 1), round(y * depth, 1)) for x, y in ((0, 0), (1, 0), *notch, (0, 1))]

    def _furnished_together(self, without: dict[SpacePlan, set[str]]) -> tuple[list[str], set[str]]:
        """The kinds of room for which one call will do, and what it leaves out."""
        kinds: list[str] = []
        for kind in dict.fromkeys(str(space.kind) for space in without):
            spaces = [space for space in self._rooms if space.kind in (*kinds, kind)]
            if all(space in without and space.fill == self._reading.whole.fill for space in spaces):
                unwanted = {name for space in spaces for name in without[space]}
                kinds += [kind] * all(unwanted & _would_add(space) == without[space] for space in spaces)
        return kinds, {name for space, names in without.items() if space.kind in kinds for name in names}

    def _furnish(self, fill: float | None, without: set[str], *room: object) -> str:
        clutter = RawCode("clutter") if fill == self._reading.whole.fill else fill
        return format_call("furnish", *room, clutter=clutter, **({"without": sorted(without)} if without else {}))

    def _looped(self, blocks: list[tuple[str | None, list[str]]]) -> list[str]:
        """Rooms that are alike share a loop, and their number is a parameter."""
        lines, kinds = [], Counter(kind for kind, _ in blocks)
        for (kind, block), same in groupby(blocks):
            if (count := len(list(same))) == 1:
                lines += block
                continue
            times = plural(str(kind)) if count == kinds[kind] and str(kind).isidentifier() else str(count)
            if not times.isdigit():
                self._declare(times, count, 1, 2 * count)
            lines += [f"for _ in range({times}):", *(f"    {line}" for line in block)]
        return lines

    def _outside(self, taken: set[str]) -> list[str]:
        """What the request puts in the garden, and then what the family has there, or on the terrace of a flat."""
        whole, garden = self._reading.whole, next(iter(self._gardens), None)
        own = format_placements(garden, {}, taken) if garden else []
        if whole.fill == 0 or not (garden or (whole.name in HOMES and self._shape != "rectangle")):
            return own
        unwanted = set(garden.banned) if garden else set().union(*(space.banned for space in self._rooms))
        unwanted |= {batch.asset for batch in (garden.calls if garden else ()) if batch.count == 1}
        usual = ProgramSource(load_family("house" if garden else "flat").program)
        usual.keep_placings({"clutter", "garden"} if garden else {"clutter"})
        usual.leave_out(lambda word: self._catalogue.names.get(word) in unwanted)
        # Whatever comes first takes the edge of the ground, and a fence should have no gaps.
        wants_the_edge = garden and any("along" in batch.options for batch in garden.calls)
        return [*own, *usual.text().splitlines()] if wants_the_edge else [*usual.text().splitlines(), *own]


def _would_add(space: SpacePlan) -> set[str]:
    """What `furnish` could bring to a room, given what stands there already."""
    open_entries = (entry for entry in space.entries if not space.holding(*entry.assets))
    return {name for entry in open_entries for name in entry.assets}


def excluded_furniture(space: SpacePlan, whole: Mention, most: int | None) -> set[str]:
    """What `furnish` must do without in a room that is to have the first `most` pieces of its usual furniture."""
    unwanted = space.banned | (_NOT_AT_WORK if whole.name == "office" else set())
    unwanted |= {name for group in _ALTERNATIVES if space.holding(*group) for name in group}
    if most is not None:
        unwanted |= {name for entry in space.usual.furniture[most:] for name in entry.assets}
    # A sofa that has been given something else to look at cannot also face the TV.
    turned = [batch for batch in space.calls if batch.mention and batch.relation in ("facing", "around")]
    pairs = [{b.asset, b.anchor.asset} for b in turned if b.anchor and b.anchor.asset not in TABLES]
    busy = {name for pair in pairs if "coffee_table" not in pair for name in pair}
    for usual in ({*entry.assets, entry.facing} for entry in space.entries if entry.facing and entry.against):
        unwanted |= usual if usual & busy else set()
    return unwanted & _would_add(space)


def area_of(area: float | None, sides: tuple[float, ...]) -> float:
    """The floor of a room, within what `room` takes. One side is that of a square."""
    return min(max(area or round(sides[0] * sides[min(1, len(sides) - 1)], 1), 2.0), 10_000.0)
