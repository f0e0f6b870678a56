"""A program for a building: its rooms and doors, what the request puts in them, and `furnish` for the rest."""

import math
from collections import Counter
from itertools import groupby, pairwise

from simgen.generation.family import load_family
from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.tokenize import Measurement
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
from simgen.rule_coder.program.source import ProgramSource
from simgen.rule_coder.program.spaces import (
    LAST_RESORT,
    CallOptions,
    ProgramPlan,
    SpacePlan,
    footprint,
    longest_side,
    plan_garden,
    spaces_of,
)
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.spec import WALL_HEIGHT
from simgen.world.origin import ParameterValue

_ALTERNATIVES = (
    {"bed", "single_bed", "bunk_bed"},
    {"table", "dining_table", "round_table", "conference_table"},
    {"car", "van", "truck", "bus"},
)
"""Groups of interchangeable assets. If the request puts one in a room, `furnish` adds no other from its group."""
_NOT_IN_OFFICES = {"shoe_rack", "suitcase"}
# The floor area that an object needs, as a multiple of its footprint, to leave a passage around it.
_FLOOR_NEEDED = 3.2
_FLOOR_NEEDED_IN_ROWS = 5.0
_FLOOR_NEEDED_IN_MIDDLE = 14.0
_MARGIN_AROUND_ROWS = 3.0
_AUDITORIUM_AREA = 42.0
_MAX_ROOMS_IN_LINE = 4
_BOUNDS_PER_FLOOR = 1.18
"""The area of an L- or U-shaped building's bounding box, divided by its floor area."""

_Door = tuple[SpacePlan, SpacePlan]


class BuildingWriter:
    """The writer of one building's program, room by room.

    `roominess` multiplies every area that the request does not give. With a fixed size, later rounds furnish less.
    """

    def __init__(
        self, parsed: ParsedRequest, rooms: list[SpacePlan], catalogue: Catalogue, roominess: float, round_number: int
    ) -> None:
        self._parsed = parsed
        self._rooms = rooms
        self._catalogue = catalogue
        self._roominess = roominess
        self._round = round_number
        self._garden = plan_garden(parsed, catalogue)
        self._shape = parsed.whole.shape or ("rectangle" if parsed.is_sized else "any")
        # The solver makes an L or a U only out of several rooms, so a single such room gets an explicit outline.
        self._is_bent_room = len(rooms) == 1 and self._shape in ("L", "U")
        self._parameters: list[str] = []
        self._fixed: dict[str, ParameterValue] = {}
        self._variables: set[str] = set()

    def write(self) -> ProgramPlan:
        spaces = [*self._rooms, self._garden] if self._garden else list(self._rooms)
        ObjectArranger(self._parsed, spaces, self._catalogue).arrange()
        shell = self._write_shell()
        inside = self._write_inside()
        outside = self._write_outside()
        if any("clutter" in line for line in (*inside, *outside)):
            fill = self._parsed.whole.fill
            self._parameters.append(format_parameter("clutter", 0.5 if fill is None else fill, 0, 1))
        return ProgramPlan(format_program(self._parameters, shell, inside, outside), spaces, self._fixed)

    def _declare_fixed(self, name: str, value: float, low: float) -> None:
        """Declare a parameter whose default the request gave."""
        self._parameters.append(format_parameter(name, value, low, 2 * value))
        self._fixed[name] = value

    def _write_shell(self) -> list[str]:
        """The calls of `ground`, `style` and `floor_plan`."""
        parsed = self._parsed
        options: CallOptions = {}
        border = ""
        if self._garden:
            longest = max((longest_side(call, self._catalogue) for call in self._garden.calls), default=0)
            depth = max(5 * self._garden.mention.scale**2, longest + 2) * self._roominess
            self._parameters.append(format_parameter("garden", min(15.0, round(depth, 1)), 3, 15))
            options["garden"] = RawCode("garden")
            border = " + 2 * garden"
        lines = []
        if parsed.size and not self._is_bent_room:
            for name, side in zip(("width", "depth"), parsed.size, strict=True):
                self._declare_fixed(name, side, low=side / 2)
            lines.append(f"ground(width{border}, depth{border})")
        elif parsed.area and not self._is_bent_room:
            self._declare_fixed("area", parsed.area, low=parsed.area / 2)
            area = "area" if self._shape == "rectangle" else f"{_BOUNDS_PER_FLOOR} * area"
            lines.append(f"width = round(math.sqrt({area} * random.uniform(1.1, 1.6)), 1)")
            lines.append(f"ground(width{border}, round({area} / width, 1){border})")
        shape = [] if self._shape == "any" or self._is_bent_room else [self._shape]
        return [*lines, format_call("style", **parsed.style), format_call("floor_plan", *shape, **options)]

    def _write_inside(self) -> list[str]:
        """The rooms with their contents, then the doors, then one `furnish` for as many rooms as can share it."""
        excluded = self._plan_furnishing()
        shared_kinds = self._kinds_furnished_together(excluded)
        doors = self._plan_doors()
        in_line = self._lay_out_in_line(doors)
        if in_line:
            doors = list(pairwise(self._rooms))
        with_doors = {room for door in doors for room in door}
        names: dict[SpacePlan, RawCode] = {}
        blocks = []
        for room in self._rooms:
            # Rooms that no door() refers to can reuse variable names, which lets identical ones fold into a loop.
            variables = self._variables if room in with_doors else set(self._variables)
            name = names[room] = new_variable(str(room.kind), variables)
            contents = format_placements(room, {"room": name}, set(variables))
            is_cluttered = (room.fill or 0) > 0.5 and room.kind not in ("bathroom", "restroom", "hall")
            if is_cluttered and "cardboard_box" not in room.banned:
                contents.append(format_call("place", "cardboard_box", room=name, count=(0, 3)))
            if room in excluded and room.kind not in shared_kinds:
                contents.append(self._format_furnish(room.fill, excluded[room], name))
            line = format_call("room", room.kind, **(in_line.get(room) or self._room_options(room)))
            if contents or room in with_doors:
                line = f"{name} = {line}"
            blocks.append((str(room.kind), [line, *contents]))
        lines = self._fold_into_loops(blocks)
        for first, second in doors:
            width = {} if first.usual.private or second.usual.private else {"width": 1.2}
            lines.append(format_call("door", names[first], names[second], **width))
        if shared_kinds:
            without = {asset for room, assets in excluded.items() if room.kind in shared_kinds for asset in assets}
            is_every_room = all(room.kind in shared_kinds for room in self._rooms if room.entries)
            lines.append(
                self._format_furnish(self._parsed.whole.fill, without, None if is_every_room else shared_kinds)
            )
        return lines

    def _plan_furnishing(self) -> dict[SpacePlan, set[str]]:
        """The rooms that `furnish` is called for, each with the assets that it must leave out."""
        max_pieces = max(0, 3 - self._round) if self._parsed.is_sized and self._round else None
        rooms = [room for room in self._rooms if room.entries and room.fill != 0]
        if self._round >= LAST_RESORT:
            rooms = [room for room in rooms if not room.calls]
        return {room: excluded_furniture(room, self._parsed.whole, max_pieces) for room in rooms}

    def _kinds_furnished_together(self, excluded: dict[SpacePlan, set[str]]) -> list[str]:
        """The room kinds that can share one `furnish` call, because merging their exclusions changes no room."""
        kinds: list[str] = []
        for kind in dict.fromkeys(str(room.kind) for room in excluded):
            rooms = [room for room in self._rooms if room.kind in (*kinds, kind)]
            if all(room in excluded and room.fill == self._parsed.whole.fill for room in rooms):
                without = {asset for room in rooms for asset in excluded[room]}
                if all(without & _furnish_could_add(room) == excluded[room] for room in rooms):
                    kinds.append(kind)
        return kinds

    def _format_furnish(self, fill: float | None, without: set[str], rooms: object) -> str:
        options: CallOptions = {"clutter": RawCode("clutter") if fill == self._parsed.whole.fill else fill}
        if without:
            options["without"] = sorted(without)
        return format_call("furnish", rooms, **options) if rooms else format_call("furnish", **options)

    def _plan_doors(self) -> list[_Door]:
        """The pairs of rooms to join. A requested door that adds no new pair is removed from the parsed request."""
        doors = [(room.en_suite_of, room) for room in self._rooms if room.en_suite_of]
        for first, second in list(self._parsed.doors):
            starts = [room for room in spaces_of(first, self._rooms) if not room.en_suite_of]
            ends = spaces_of(second, self._rooms)
            pairs = [(start, end) for start in starts for end in ends if start is not end]
            # Every bedroom opens off "the hall", but several bedrooms and several bathrooms get only one door.
            if len(ends) not in (1, len(pairs)):
                pairs = pairs[:1]
            new = [pair for pair in pairs if pair not in doors and pair[::-1] not in doors]
            doors += new
            if not new:
                self._parsed.doors.remove((first, second))
            if not pairs:
                self._parsed.ignore(f"{first.word} to {second.word}")
        return doors

    def _lay_out_in_line(self, doors: list[_Door]) -> dict[SpacePlan, CallOptions]:
        """The `room` options that put a few rooms in a row, or an empty dict if that does not suit the request.

        The solver keeps only a room's area, so this is the one way to keep the sides that the request gives.
        """
        rooms = self._rooms
        measures = {room: room.mention.measure for room in rooms if room.mention.measure}
        sizes = {room: measure.sides[:2] for room, measure in measures.items() if len(measure.sides) > 1}
        is_free = self._shape == "any" and not self._garden and self._parsed.whole.name in ("", "building")
        joins_neighbours = all(abs(rooms.index(first) - rooms.index(second)) == 1 for first, second in doors)
        fits = len(rooms) <= _MAX_ROOMS_IN_LINE and all(min(size) >= 1.5 for size in sizes.values())
        if not (sizes and is_free and joins_neighbours and fits):
            self._parsed.ignore(*(f"the proportions of {each.word}" for each in measures.values() if each.sides))
            return {}
        options: dict[SpacePlan, CallOptions] = {}
        x = 0.0
        for room in rooms:
            _, area = self._area_range(room)
            depth = round(math.sqrt(area), 1)
            size = sizes.get(room, (round(area / depth, 1), depth))
            options[room] = {"size": size, "corner": (x, 0), **self._height_option(room)}
            x = round(x + size[0], 3)
        return options

    def _room_options(self, room: SpacePlan) -> CallOptions:
        low, high = self._area_range(room)
        fills_the_ground = len(self._rooms) == 1 and self._parsed.whole.measure
        options: CallOptions = {}
        if room.mention.measure:
            options["area"] = high
        elif self._is_bent_room:
            options["outline"] = self._bent_outline(high)
        elif (low, high) != room.usual.area and not fills_the_ground:
            options["area"] = RawCode(format_call("random.uniform", low, high))
        return options | self._height_option(room)

    def _height_option(self, room: SpacePlan) -> CallOptions:
        """The height that the request gives, or one that clears the tallest object if the usual height does not."""
        measure = room.mention.measure or self._parsed.whole.measure
        assets = [*(entry.asset for entry in room.usual.furniture), *(call.asset for call in room.calls)]
        tallest = max((self._catalogue.designs[asset].size()[2] for asset in assets), default=0)
        if measure and len(measure.sides) == 3:
            height = measure.sides[2]
        elif tallest > WALL_HEIGHT:
            height = round(1.3 * tallest, 1)
        else:
            return {}
        return {"height": min(max(height, 2.1), 50.0)}

    def _area_range(self, room: SpacePlan) -> tuple[float, float]:
        """The minimum and maximum floor area for a room, in square metres."""
        if room.mention.measure:
            area = floor_area(room.mention.measure)
            return area, area
        extra = _extra_area(room, self._catalogue)
        scale = room.mention.scale * self._parsed.whole.scale * (1.0 if self._parsed.is_sized else self._roominess)
        low, high = (min(9000.0, round((area + extra) * scale, 1)) for area in room.usual.area)
        return low, high

    def _bent_outline(self, usual_area: float) -> list[tuple[float, float]]:
        """The corners of an L or a U: a rectangle with a sixth of it cut out."""
        area = self._parsed.area or 1.3 * usual_area
        side = math.sqrt(1.2 * area)
        width, depth = self._parsed.size or (1.15 * side, side / 1.15)
        notch = [(1, 0.6), (7 / 12, 0.6), (7 / 12, 1)]
        if self._shape == "U":
            notch = [(1, 1), (2 / 3, 1), (2 / 3, 0.5), (1 / 3, 0.5), (1 / 3, 1)]
        return [(round(x * width, 1), round(y * depth, 1)) for x, y in ((0, 0), (1, 0), *notch, (0, 1))]

    def _fold_into_loops(self, blocks: list[tuple[str, list[str]]]) -> list[str]:
        """The rooms' lines, with each run of identical blocks as one loop. Its count is a parameter where possible."""
        totals = Counter(kind for kind, _ in blocks)
        lines = []
        for (kind, block), same in groupby(blocks):
            count = len(list(same))
            if count == 1:
                lines += block
                continue
            times = str(count)
            if count == totals[kind] and kind.isidentifier():
                times = plural(kind)
                self._declare_fixed(times, count, low=1)
            lines += [f"for _ in range({times}):", *(f"    {line}" for line in block)]
        return lines

    def _write_outside(self) -> list[str]:
        """The outdoor placements: the requested ones, plus the house family's garden or the flat family's terrace."""
        whole = self._parsed.whole
        garden = self._garden
        if garden is None:
            has_terrace = whole.name in vocab.HOMES and self._shape != "rectangle" and whole.fill != 0
            banned = {asset for room in self._rooms for asset in room.banned}
            return self._family_placements("flat", {"clutter"}, banned) if has_terrace else []
        asked = format_placements(garden, {}, self._variables)
        if whole.fill == 0:
            return asked
        banned = garden.banned | {call.asset for call in garden.calls if call.count == 1}
        usual = self._family_placements("house", {"clutter", "garden"}, banned)
        # Earlier calls claim the edge of the ground first, and a requested fence should have no gaps.
        return asked + usual if any("along" in call.options for call in garden.calls) else usual + asked

    def _family_placements(self, family: str, variables: set[str], banned: set[str]) -> list[str]:
        source = ProgramSource(load_family(family).program)
        source.keep_only_placements(variables)
        source.remove_assets(lambda word: self._catalogue.names.get(word) in banned)
        return source.text().splitlines()


def _extra_area(room: SpacePlan, catalogue: Catalogue) -> float:
    """The floor area that a room's requested objects need beyond its usual area, in square metres."""
    usual_area = room.usual.area[0]
    asked = [call for call in room.calls if call.mention]
    freed = 0.0
    for entry in room.usual.furniture:
        if room.fill == 0 or entry.asset in room.banned or room.calls_for(*entry.assets):
            depth, width, _ = catalogue.designs[entry.asset].size()
            freed += depth * width * (entry.count if entry.rows is None else 10)
    area_per_footprint = _FLOOR_NEEDED_IN_ROWS if any(call.is_pattern for call in asked) else _FLOOR_NEEDED
    extra = area_per_footprint * (footprint(asked, catalogue) - freed)
    if not room.usual.furniture:
        extra -= usual_area / 2
    for call in asked:
        if "spacing" in call.options:
            row_depth = catalogue.designs[call.asset].size()[0] + call.number("aisle")
            side = math.sqrt(call.count * row_depth * call.number("spacing")) + _MARGIN_AROUND_ROWS
            extra = max(extra, side**2 - usual_area)
        if call.relation == "facing" and call.count > 2:
            extra = max(extra, _AUDITORIUM_AREA - usual_area)
    central = [call for call in asked if call.mention and call.mention.position == "middle"]
    if sum(call.count for call in central) > 1:
        central += [call for call in room.calls if call.anchor in central]
        extra = max(extra, _FLOOR_NEEDED_IN_MIDDLE * footprint(central, catalogue) - usual_area)
    return extra if extra > 1.5 else 0.0


def _furnish_could_add(room: SpacePlan) -> set[str]:
    """The assets that `furnish` could add to a room, given the objects that are placed there already."""
    return {asset for entry in room.entries if not room.calls_for(*entry.assets) for asset in entry.assets}


def excluded_furniture(room: SpacePlan, whole: Mention, most: int | None) -> set[str]:
    """The assets that `furnish` must leave out of a room. If `most` is given, only that many usual pieces stay."""
    unwanted = set(room.banned)
    if whole.name == "office":
        unwanted |= _NOT_IN_OFFICES
    unwanted.update(*(group for group in _ALTERNATIVES if room.calls_for(*group)))
    if most is not None:
        unwanted.update(*(entry.assets for entry in room.usual.furniture[most:]))
    # A sofa that the request makes face something else cannot also face the TV.
    occupied: set[str] = set()
    for call in room.calls:
        if call.mention and call.anchor and call.relation in ("facing", "around"):
            pair = {call.asset, call.anchor.asset}
            if call.anchor.asset not in vocab.TABLES and "coffee_table" not in pair:
                occupied |= pair
    for entry in room.entries:
        if entry.facing and entry.against and occupied.intersection((*entry.assets, entry.facing)):
            unwanted |= {*entry.assets, entry.facing}
    return unwanted & _furnish_could_add(room)


def floor_area(measure: Measurement) -> float:
    """A measured room's area, clamped to the range that `room` accepts. A single length means a square."""
    sides = measure.sides
    area = measure.area or round(sides[0] * sides[min(1, len(sides) - 1)], 1)
    return min(max(area, 2.0), 10_000.0)
