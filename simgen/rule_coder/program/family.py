"""Adapting a family's program: setting its parameters, and replacing or adding the requested objects."""

import math
from collections import Counter
from dataclasses import replace

from simgen.core.errors import InputError
from simgen.generation.family import Family, load_family
from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.tokenize import Amount
from simgen.rule_coder.program.arrange import ObjectArranger
from simgen.rule_coder.program.codegen import format_placements
from simgen.rule_coder.program.source import ProgramSource, random_lines
from simgen.rule_coder.program.spaces import CallOptions, ProgramPlan, SpacePlan
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.assets.tables import RoomKind
from simgen.scene.sandbox import run_program
from simgen.scene.spec import GROUND, OUTSIDE, ObjectSpec, SceneError, SceneSpec
from simgen.world.origin import ParameterValue

_PROFILE_SEEDS = 6
_LONGEST_STREET_FURNITURE = 3.5
"""Objects longer than this, in metres, are not placed on a pavement."""
_FILL_PARAMETERS = ("clutter", "traffic", "traps", "trees")
_SIZE_PARAMETERS = ("size", "width", "depth", "bedrooms", "offices")
_PARAMETER_OF = {"tree": "trees", "car": "traffic", "dead_end": "traps"}
_DISTRICT_OF = {"tower": "downtown", "cottage": "residential", "townhouse": "residential", "factory": "industrial"}
_SPARSE, _DENSE = 0.15, 0.9
_MAX_STAFF_ROOMS = 4


def family_of(parsed: ParsedRequest) -> Family:
    return load_family("city" if parsed.whole.name in vocab.DISTRICTS else parsed.whole.name)


class FamilyProfile:
    """A summary of what a family's program does by itself, from running it for a few seeds without solving.

    Attributes:
        room_counts: For each seed, how many rooms there are of each kind.
        places: The kinds of region that it always has.
        anywhere: The arguments of `place` for an object that has no usual location.

    Raises:
        SceneError: If the program fails.
    """

    def __init__(self, program: str) -> None:
        self._specs = [run_program(program, seed, {}) for seed in range(_PROFILE_SEEDS)]
        self._objects = [(item, spec) for spec in self._specs for item in spec.objects.values()]
        self.room_counts = [Counter(room.kind for room in spec.rooms.values()) for spec in self._specs]
        first = self._specs[0]
        regions = first.regions.values()
        # A random region may happen to appear in all of the few seeds, so also check the source.
        by_chance = random_lines(program, first.parameters)
        uncertain = {each.kind for each in regions} - {each.kind for each in regions if each.line not in by_chance}
        self._certain_kinds = set.intersection(*(set(_kinds_by_id(spec).values()) for spec in self._specs)) - uncertain
        self.places = frozenset(region.kind for region in regions if region.finish) & self._certain_kinds
        self.anywhere: CallOptions = {}
        if first.rooms:
            self.anywhere["room"] = max(first.rooms.values(), key=lambda room: room.area).kind
        else:
            self.places |= {OUTSIDE}
            # With no within=, objects avoid the streets, and may stand in a plaza.
            if regions and "road" not in self.places:
                self.anywhere["within"] = OUTSIDE

    def always_has(self, category: str) -> bool:
        required = ([item.category for item in spec.objects.values() if not item.optional] for spec in self._specs)
        return all(category in categories for categories in required)

    def buildings(self) -> set[str]:
        """The categories that it fills its lots with."""
        return {item.category for item, _ in self._objects if item.at and item.within}

    def centrepieces(self, spot: CallOptions) -> set[str]:
        """The categories that it may put in the middle of a place."""
        return {item.category for item, spec in self._objects if item.middle and self._spot(item, spec) == spot}

    def spots(self, catalogue: Catalogue) -> dict[str, CallOptions]:
        """For every category, the arguments of `place` that put it where the family would."""
        spots: dict[str, CallOptions] = {}
        for item, spec in self._objects:
            if item.category not in spots and (spot := self._spot(item, spec)):
                spots[item.category] = spot
        for name, design in catalogue.designs.items():
            fits_roadside = design.vehicle or max(design.size()[:2]) < _LONGEST_STREET_FURNITURE
            is_by_road = "road" in self.places and fits_roadside and design.mount is None
            spots.setdefault(name, {"along": "road"} if is_by_road else dict(self.anywhere))
        return spots

    def _spot(self, item: ObjectSpec, spec: SceneSpec) -> CallOptions | None:
        """The arguments that place another object like this one, or None if they would not hold for every seed."""
        spaces = item.along or item.within
        if item.at or item.anchor or not spaces:
            return None
        kinds = _kinds_by_id(spec)
        kind = kinds.get(spaces[0])
        if kind not in self._certain_kinds or (item.room and kind != self.anywhere.get("room")):
            return None
        spot: CallOptions = {"along" if item.along else "within": kind}
        if item.pattern and item.pattern.kind == "rows":
            spot |= {"rows": "double" if item.pattern.double else True, "aisle": item.pattern.aisle}
            if item.yaw is not None:
                spot["yaw"] = item.yaw
        elif item.middle and list(kinds.values()).count(kind) <= 2:
            spot["middle"] = True
        elif item.against and item.against != item.asset_spec.against:
            spot["against"] = item.against
        return spot


def _kinds_by_id(spec: SceneSpec) -> dict[str, str]:
    kinds = {region.id: region.kind for region in spec.regions.values()} | {OUTSIDE: OUTSIDE, GROUND: GROUND}
    return kinds | {room.id: room.kind for room in spec.rooms.values()}


class FamilyWriter:
    """The writer of a program that adapts a family's. `roominess` multiplies the area if the request gives no size."""

    def __init__(
        self, parsed: ParsedRequest, catalogue: Catalogue, room_kinds: dict[str, RoomKind], roominess: float
    ) -> None:
        self._parsed = parsed
        self._catalogue = catalogue
        self._room_kinds = room_kinds
        self._roominess = roominess
        self._family = family_of(parsed)
        self._parameters = self._family.parameters
        self._source = ProgramSource(self._family.program)
        self._fixed: dict[str, ParameterValue] = {}

    def write(self) -> ProgramPlan:
        parsed = self._parsed
        self._source.set_options("style", **parsed.style)
        self._set_levels()
        self._set_district()
        try:
            self._set_size()
            profile = self._choose_rooms()
        except SceneError as error:
            raise InputError(f"The {self._family.name} family cannot be made that size. {error}") from None
        spots = profile.spots(self._catalogue)
        spaces = [SpacePlan(None, parsed.whole, where=profile.anywhere, spots=spots, places=profile.places)]
        spaces += [SpacePlan(room.name, room, where={"within": room.name}) for room in parsed.rooms if room.count]

        supplied = [mention for mention in parsed.objects if self._leave_to_family(mention, profile)]
        parsed.objects = [mention for mention in parsed.objects if mention not in supplied]
        ObjectArranger(parsed, spaces, self._catalogue).arrange()
        parsed.objects += [mention for mention in supplied if mention.count]

        unwanted = {asset for space in spaces for asset in space.banned}
        unwanted |= self._clear_middles(spaces[0], profile)
        unwanted |= self._other_species()
        self._report_what_stays()
        self._remove_assets(unwanted, profile)
        variables = self._source.names
        added = [line for space in spaces for line in format_placements(space, {}, variables)]
        return ProgramPlan(self._source.text(added), spaces, self._fixed)

    def _set_levels(self) -> None:
        """Set the parameters that phrases such as "dense" and "narrow aisles" describe."""
        parsed = self._parsed
        intensities: dict[str, float] = {}
        if parsed.whole.fill is not None:
            intensities = dict.fromkeys(_FILL_PARAMETERS, parsed.whole.fill)
            intensities["trees"] = max(parsed.whole.fill, _SPARSE)
        elif self._roominess > 1 and parsed.is_sized:
            intensities["clutter"] = _SPARSE
        for mention in parsed.parameters:
            if mention.name not in self._parameters:
                parsed.drop(mention)
            elif mention.measure and mention.measure.sides and self._parameters[mention.name].high != 1:
                self._source.set_default(mention.name, mention.measure.sides[0])
            else:
                if mention.measure:
                    parsed.ignore(mention.measure.word, about=mention.text)
                intensities[mention.name] = 0.5 if mention.fill is None else mention.fill
        for name, intensity in intensities.items():
            if name in self._parameters:
                self._source.set_default(name, self._value_at(name, intensity))

    def _value_at(self, name: str, intensity: float) -> float:
        """A parameter's value for an `intensity` from 0 to 1.

        A parameter with the range 0 to 1 takes the intensity itself. Any other takes its default at 0.5, its minimum
        at 0, and the midpoint of its default and its maximum at 1.
        """
        parameter = self._parameters[name]
        low, high = parameter.low or 0, parameter.high or 1
        if (low, high) == (0, 1):
            return intensity
        usual = float(parameter.default)
        slope = 2 * (usual - low) if intensity < 0.5 else high - usual
        return round(usual + (intensity - 0.5) * slope, 1)

    def _set_district(self) -> None:
        setting = self._parsed.whole.name
        districts = [setting] if setting in vocab.DISTRICTS else []
        districts += [
            _DISTRICT_OF[each.name] for each in self._parsed.objects if each.count and each.name in _DISTRICT_OF
        ]
        if districts:
            self._source.set_default("district", districts[0])

    def _set_size(self) -> None:
        if self._parsed.size:
            self._set_sides(*self._parsed.size)
        elif self._parsed.area:
            side = round(math.sqrt(self._parsed.area), 1)
            self._set_sides(side, side)
        else:
            scale = self._parsed.whole.scale
            self._scale_size((scale if scale >= 1 else scale**2.5) * math.sqrt(self._roominess))

    def _scale_size(self, factor: float) -> None:
        for name in _SIZE_PARAMETERS:
            if factor != 1 and (parameter := self._parameters.get(name)):
                size = round(float(parameter.default) * factor)
                within_range = min(max(size, parameter.low or 0), parameter.high or math.inf)
                self._source.set_default(name, type(parameter.default)(within_range))

    def _set_sides(self, width: float, depth: float) -> None:
        values = {"width": width, "depth": depth, "size": float(round(math.sqrt(width * depth)))}
        for name, value in values.items():
            if name in self._parameters:
                self._source.set_default(name, value)
                self._fixed[name] = value
        if "width" in self._parameters:
            return
        # Back rooms may extend beyond the program's nominal sides, so run it once and subtract the excess.
        probe = ProgramSource(self._source.text())
        probe.set_sides(width, depth)
        corners = [corner for room in run_program(probe.text(), 0, {}).rooms.values() for corner in room.outline or ()]
        actual_width = max((x for x, _ in corners), default=width)
        actual_depth = max((y for _, y in corners), default=depth)
        self._source.set_sides(round(2 * width - actual_width, 2), round(2 * depth - actual_depth, 2))

    def _choose_rooms(self) -> FamilyProfile:
        """Substitute the requested rooms where the family samples rooms from a list, and report any that it lacks."""
        parsed = self._parsed
        profile = FamilyProfile(self._source.text())
        if not all(_always_has_rooms(profile, room) for room in parsed.rooms):
            named = {room.name for room in parsed.rooms}
            asked = [room.name for room in parsed.rooms for _ in range(room.count)]
            usual = [kind for kind in profile.room_counts[0] if kind not in (*named, profile.anywhere.get("room"))]
            count = min(_MAX_STAFF_ROOMS, max(2, len(asked)))
            self._source.fix_sample(self._room_kinds, (asked + usual)[:count])
            profile = FamilyProfile(self._source.text())
        kept = []
        for room in parsed.rooms:
            if _always_has_rooms(profile, room):
                kept.append(replace(room, measure=None) if room.measure else room)
            else:
                parsed.drop(room)
            if room.measure:
                parsed.ignore(room.measure.word, about=room.text)
            if room.scale != 1 or room.fill is not None:
                parsed.ignore(f"what is said of the {room.word}")
        parsed.rooms = kept
        return profile

    def _leave_to_family(self, mention: Mention, profile: FamilyProfile) -> bool:
        """Let the family supply a mention's objects, as for "racks" but not "nine racks". Return whether it does."""
        if mention.count and mention.name in profile.buildings():
            if mention.numbered:
                self._parsed.ignore_count(mention)
            if mention.is_sized:
                self._parsed.ignore("the size", about=mention.text)
            mention.amount = Amount(1, 1, None)
            mention.link = mention.position = mention.measure = None
            return True
        is_placed = mention.link or mention.position or mention.within or self._parsed.links_to(mention)
        is_counted = mention.is_capped or (mention.numbered and mention.count == mention.amount.least)
        if is_placed or is_counted or mention.is_sized:
            return False
        if mention.fill is None and not mention.numbered:
            return profile.always_has(mention.name)
        parameter = _PARAMETER_OF.get(mention.name, "")
        if parameter not in self._parameters:
            return False
        self._source.set_default(parameter, _DENSE if mention.count > 4 else _SPARSE)
        mention.amount = mention.amount.times(0)
        return True

    def _clear_middles(self, ground: SpacePlan, profile: FamilyProfile) -> set[str]:
        """Return the family's centrepieces that compete with requested objects. Centre the plaza if one needs it."""
        centrepieces = set()
        for call in ground.calls:
            if "middle" in call.options:
                centrepieces |= profile.centrepieces(call.options)
                if call.mention and call.mention.position == "middle" and not call.mention.within:
                    self._source.centre_regions("plaza")
        return centrepieces

    def _other_species(self) -> set[str]:
        """The trees that "a pine forest" must not have. A species that the family never plants is reported."""
        species = self._parsed.species
        if species in self._source.constants - {None}:
            return set(vocab.TREES) - {species, "dead_tree"}
        self._parsed.ignore(species or "")
        return set()

    def _report_what_stays(self) -> None:
        """Report the features that the request excludes but the family needs, such as a town's buildings."""
        parsed = self._parsed
        if parsed.whole.fill == 0 and self._family.name in ("warehouse", "supermarket"):
            parsed.stand_ins["empty"] = "one with its shelves and fixtures"
        for mention in parsed.objects:
            is_layout = mention.name == "dead_end" and "traps" not in self._parameters
            if not mention.count and (is_layout or mention.stem == "building"):
                parsed.drop(mention)

    def _remove_assets(self, unwanted: set[str], profile: FamilyProfile) -> None:
        """Take some assets out of the family's own calls, and out of the usual furniture of its smaller rooms."""
        self._source.remove_assets(lambda word: self._catalogue.names.get(word) in unwanted)
        named = self._source.constants - {profile.anywhere.get("room")}
        kinds = [kind for name, kind in self._room_kinds.items() if name in named]
        usual = {asset for kind in kinds for entry in (*kind.furniture, *kind.extras) for asset in entry.assets}
        if unwanted & usual:
            self._source.set_options("furnish", without=sorted(unwanted & usual))


def _always_has_rooms(profile: FamilyProfile, room: Mention) -> bool:
    most = math.inf if room.amount.most is None else room.amount.most
    return all(room.amount.least <= counts[room.name] <= most for counts in profile.room_counts)
