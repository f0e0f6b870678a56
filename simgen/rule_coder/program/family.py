"""What a family does by itself: the rooms and places that it always has, and where it puts each kind of object.

A program that is a family's own, with its parameters set, less what the request counts and plus what it adds.
"""

import math
from collections import Counter
from dataclasses import replace

from simgen.core.errors import InputError
from simgen.generation.family import Family, load_family
from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.tokenize import Amount
from simgen.rule_coder.program.arrange import ObjectArranger
from simgen.rule_coder.program.codegen import format_placements
from simgen.rule_coder.program.source import ProgramSource, lines_of_chance
from simgen.rule_coder.program.spaces import CallOptions, ProgramPlan, SpacePlan
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.assets.tables import RoomKind
from simgen.scene.sandbox import run_program
from simgen.scene.spec import GROUND, OUTSIDE, ObjectSpec, SceneError, SceneSpec
from simgen.world.origin import ParameterValue

_SEEDS = 6
_STREET_FURNITURE = 3.5
"""Anything longer than this, in metres, has no place on a pavement."""


class Customs:
    """Learnt by running a program for a few seeds, without building its worlds. Raises `SceneError` if it fails."""

    def __init__(self, program: str) -> None:
        self.drafts = [run_program(program, seed, {}) for seed in range(_SEEDS)]
        self.rooms = [Counter(room.kind for room in draft.rooms.values()) for draft in self.drafts]
        self._kinds = set.intersection(*(set(_kinds(draft).values()) for draft in self.drafts))
        chancy, regions = lines_of_chance(program, self.drafts[0].parameters), self.drafts[0].regions.values()
        self._kinds -= {region.kind for region in regions} - {r.kind for r in regions if r.line not in chancy}
        drawn = {region.kind for region in regions if region.finish}
        self.places = frozenset(drawn & self._kinds | (set() if self.rooms[0] else {OUTSIDE}))
        self._orders = [(order, draft) for draft in self.drafts for order in draft.objects.values()]

    def always_has(self, category: str) -> bool:
        return all(any(o.category == category and not o.optional for o in d.objects.values()) for d in self.drafts)

    def buildings(self) -> set[str]:
        """What it fills its lots with."""
        return {order.category for order, _ in self._orders if order.at and order.within}

    def centrepieces(self, spot: CallOptions) -> set[str]:
        """What it may put in the middle of a place."""
        return {o.category for o, draft in self._orders if o.middle and self._spot(o, draft) == spot}

    def spots(self, catalogue: Catalogue) -> dict[str, CallOptions]:
        """For every category, the arguments of `place` that put it where the family would."""
        usual: dict[str, CallOptions] = {}
        for order, draft in self._orders:
            if order.category not in usual and (spot := self._spot(order, draft)):
                usual[order.category] = spot
        for name, design in catalogue.designs.items():
            by_road = "road" in self.places and (design.vehicle or max(design.size()[:2]) < _STREET_FURNITURE)
            usual.setdefault(name, {"along": "road"} if by_road and design.mount is None else self.anywhere())
        return usual

    def anywhere(self) -> CallOptions:
        if rooms := self.drafts[0].rooms.values():
            return {"room": max(rooms, key=lambda room: room.area).kind}
        # With no within=, things keep off the streets, and may stand in a plaza.
        return {"within": OUTSIDE} if self.drafts[0].regions and "road" not in self.places else {}

    def _spot(self, order: ObjectSpec, draft: SceneSpec) -> CallOptions | None:
        kinds, spaces = _kinds(draft), order.along or order.within
        if order.at or order.anchor or not spaces or (kind := kinds.get(spaces[0])) not in self._kinds:
            return None
        if order.room and kind != self.anywhere().get("room"):
            return None
        spot: CallOptions = {"along" if order.along else "within": kind}
        if order.pattern and order.pattern.kind == "rows":
            pattern = order.pattern
            spot |= {"rows": "double" if pattern.double else True, "aisle": pattern.aisle}
            spot |= {} if order.yaw is None else {"yaw": order.yaw}
        elif order.middle and list(kinds.values()).count(kind) <= 2:
            spot["middle"] = True
        elif order.against and order.against != order.item.against:
            spot["against"] = order.against
        return spot


def _kinds(draft: SceneSpec) -> dict[str, str]:
    kinds = {region.id: region.kind for region in draft.regions.values()} | {OUTSIDE: OUTSIDE, GROUND: GROUND}
    return kinds | {room.id: room.kind for room in draft.rooms.values()}


_FILLED = ("clutter", "traffic", "traps", "trees")
_SIZED = ("size", "width", "depth", "bedrooms", "offices")
_KNOB_OF = {"tree": "trees", "car": "traffic", "dead_end": "traps"}
_DISTRICT_OF = {"tower": "downtown", "cottage": "residential", "townhouse": "residential", "factory": "industrial"}
_WITH_FIXTURES = ("warehouse", "supermarket")
_MOST_STAFF_ROOMS = 4


def family_of(reading: ParsedRequest) -> Family:
    return load_family("city" if reading.whole.name in known.DISTRICTS else reading.whole.name)


class FamilyWriter:
    def __init__(self, reading: ParsedRequest, catalogue: Catalogue, room_kinds: dict[str, RoomKind]) -> None:
        self._reading, self._catalogue, self._room_kinds = reading, catalogue, room_kinds
        self._family = family_of(reading)
        self._source, self._parameters = ProgramSource(self._family.program), self._family.parameters
        self._fixed: dict[str, ParameterValue] = {}
        self._unwanted: set[str] = set()

    def plan(self, roominess: float) -> ProgramPlan:
        reading, source = self._reading, self._source
        source.set_options("style", **reading.style)
        self._set_knobs(roominess)
        try:
            self._set_size(roominess)
            customs = self._choose_rooms()
        except SceneError as error:
            raise InputError(f"The {self._family.name} family cannot be made that size. {error}") from None
        main = SpacePlan(None, reading.whole, where=customs.anywhere(), places=customs.places)
        main.spots = customs.spots(self._catalogue)
        rooms = [SpacePlan(room.name, room, where={"within": room.name}) for room in reading.rooms if room.count]
        supplied = [mention for mention in list(reading.objects) if self._is_supplied(mention, customs)]
        reading.objects = [mention for mention in reading.objects if mention not in supplied]
        ObjectArranger(reading, [main, *rooms], self._catalogue).arrange()
        reading.objects += [mention for mention in supplied if mention.count]
        self._unwanted |= {name for space in (main, *rooms) for name in space.banned}
        for batch in (batch for batch in main.calls if "middle" in batch.options):
            self._unwanted |= customs.centrepieces(batch.options)
            if batch.mention and batch.mention.position == "middle" and not batch.mention.within:
                source.centre("plaza")
        if reading.species and reading.species not in source.words:
            reading.ignore(reading.species)
        elif reading.species:
            self._unwanted |= set(known.TREES) - {reading.species, "dead_tree"}
        self._report_what_stays()
        source.leave_out(lambda word: self._catalogue.names.get(word) in self._unwanted)
        kinds = [kind for name, kind in self._room_kinds.items() if name in source.words - {main.where.get("room")}]
        entries = (entry for kind in kinds for entry in (*kind.furniture, *kind.extras))
        if without := sorted(self._unwanted & {name for entry in entries for name in entry.assets}):
            source.set_options("furnish", without=without)
        taken = source.names
        added = [line for space in (main, *rooms) for line in format_placements(space, {}, taken)]
        return ProgramPlan(source.text(added), [main, *rooms], self._fixed)

    def _report_what_stays(self) -> None:
        """Some things make the family what it is, and stay although the request denies them."""
        reading = self._reading
        if reading.whole.fill == 0 and self._family.name in _WITH_FIXTURES:
            reading.stand_ins["empty"] = "one with its shelves and fixtures"
        for mention in reading.objects:
            is_layout = mention.name == "dead_end" and "traps" not in self._parameters
            if not mention.count and (is_layout or mention.stem == "building"):
                reading.drop(mention)

    def _set_knobs(self, roominess: float) -> None:
        reading, fill = self._reading, self._reading.whole.fill
        levels = {} if fill is None else {name: max(fill, 0.15 * (name == "trees")) for name in _FILLED}
        if fill is None and roominess > 1 and (reading.size or reading.area):
            levels["clutter"] = 0.15
        for knob in reading.knobs:
            if (parameter := self._parameters.get(knob.name)) is None:
                reading.drop(knob)
            elif knob.measure and knob.measure.sides and parameter.high != 1:
                self._source.set_default(knob.name, knob.measure.sides[0])
            else:
                reading.ignore(knob.measure.word if knob.measure else "", about=knob.text)
                levels[knob.name] = 0.5 if knob.fill is None else knob.fill
        for name, level in levels.items():
            if parameter := self._parameters.get(name):
                low, usual, high = parameter.low or 0, float(parameter.default), parameter.high or 1
                # A share is the level itself. A length, such as an aisle's, moves from what is usual.
                length = usual + (level - 0.5) * (2 * (usual - low) if level < 0.5 else high - usual)
                self._source.set_default(name, level if (low, high) == (0, 1) else round(length, 1))
        districts = (_DISTRICT_OF.get(mention.name) for mention in reading.objects if mention.count)
        if (
            district := reading.whole.name
            if reading.whole.name in known.DISTRICTS
            else next(filter(None, districts), "")
        ):
            self._source.set_default("district", district)

    def _set_size(self, roominess: float) -> None:
        reading, source, scale = self._reading, self._source, self._reading.whole.scale
        sides = reading.size or (reading.area and (round(math.sqrt(reading.area), 1),) * 2)
        if not sides:
            factor = (scale if scale >= 1 else scale**2.5) * math.sqrt(roominess)
            for parameter in (self._parameters[name] for name in _SIZED if name in self._parameters and factor != 1):
                size = min(
                    max(round(float(parameter.default) * factor), parameter.low or 0), parameter.high or math.inf
                )
                source.set_default(parameter.name, type(parameter.default)(size))
            return
        given = {"width": sides[0], "depth": sides[1], "size": float(round(math.sqrt(math.prod(sides))))}
        for name in (name for name in given if name in self._parameters):
            source.set_default(name, given[name])
            self._fixed[name] = given[name]
        if "width" not in self._parameters:
            # Rooms at the back may come on top of the sides that the program works with, so try those first.
            trial = ProgramSource(source.text())
            trial.set_sides(*sides)
            corners = [at for room in run_program(trial.text(), 0, {}).rooms.values() for at in room.outline or ()]
            found = [max((corner[axis] for corner in corners), default=sides[axis]) for axis in (0, 1)]
            source.set_sides(*(round(2 * asked - got, 2) for asked, got in zip(sides, found, strict=True)))

    def _choose_rooms(self) -> Customs:
        """Rooms can be had only where the family draws them from a list. Any others are ignored."""
        reading, customs = self._reading, Customs(self._source.text())

        def has(room: Mention) -> bool:
            most = math.inf if room.amount.most is None else room.amount.most
            return all(room.amount.least <= counts[room.name] <= most for counts in customs.rooms)

        if not all(map(has, reading.rooms)):
            named, main = {room.name for room in reading.rooms}, customs.anywhere().get("room")
            usual = [kind for kind in customs.rooms[0] if kind not in (*named, main)]
            asked = [room.name for room in reading.rooms for _ in range(room.count)]
            chosen = [*asked, *usual][: min(_MOST_STAFF_ROOMS, max(2, len(asked)))]
            self._source.choose(lambda kind: kind in self._room_kinds, chosen)
            customs = Customs(self._source.text())
        for room in reading.rooms:
            reading.ignore(room.word * (not has(room)), room.measure.word if room.measure else "", about=room.text)
            reading.ignore(f"what is said of the {room.word}" * (room.scale != 1 or room.fill is not None))
        reading.rooms = [replace(room, measure=None) if room.measure else room for room in reading.rooms if has(room)]
        return customs

    def _is_supplied(self, mention: Mention, customs: Customs) -> bool:
        """Whether the family sees to a mention by itself. It does to "with racks", but not to "with nine racks"."""
        if mention.count and mention.name in customs.buildings():
            if mention.numbered:
                self._reading.ignore(f"the number of {mention.word}", about=mention.text)
            if mention.measure or mention.scale != 1:
                self._reading.ignore("the size", about=mention.text)
            mention.amount, mention.link, mention.position, mention.measure = Amount(1, 1, None), None, None, None
            return True
        targets = [other.link.target for other in self._reading.objects if other.link]
        if mention.is_capped or mention.link or mention.position or mention.within or mention in targets:
            return False
        if mention.measure or mention.scale != 1 or (mention.numbered and mention.count == mention.amount.least):
            return False
        knob = _KNOB_OF.get(mention.name)
        if knob in self._parameters and (mention.fill is not None or mention.numbered):
            self._source.set_default(str(knob), 0.9 if mention.count > 4 else 0.15)
            mention.amount = mention.amount.times(0)
            return True
        return not mention.numbered and mention.fill is None and customs.always_has(mention.name)
