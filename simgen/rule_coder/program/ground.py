"""A program for open ground, with what the request puts on it."""

import math

from simgen.rule_coder.parser.mentions import ParsedRequest
from simgen.rule_coder.program.arrange import ObjectArranger
from simgen.rule_coder.program.codegen import RawCode, format_call, format_parameter, format_placements, format_program
from simgen.rule_coder.program.spaces import ProgramPlan, SpacePlan
from simgen.rule_coder.vocabulary import DISTRICTS, GROUNDS
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assets.catalogue import Catalogue
from simgen.world.origin import ParameterValue

SMALL_VERSIONS = {"park": {"tree": 6, "bush": 6, "bench": 3}, "forest": {"tree": 24, "bush": 8, "rock": 6}}
"""What stands on 100 m², at full clutter, of a setting that is too small for its family."""

_CLUTTER = {"crate": 12, "barrel": 6}
_PLACES = frozenset({"outside", "path", "road", "pavement", "plaza", "playground", "clearing"})
# The ground that an object needs, as a multiple of its footprint, so that there is still a way round it.
_GROUND_NEEDED = 5.0
_ROAD = 11.0
_SMALL = 600.0
"""On more ground than this, in m², the small version of a setting would be a thicket."""


def footprint(space: SpacePlan, catalogue: Catalogue) -> float:
    """The floor that a space's batches cover, in m²."""
    total = 0.0
    for batch in space.calls:
        design = catalogue.designs[batch.asset]
        usual = zip(("depth", "width"), design.size(), strict=False)
        depth, width = (float(str(batch.options.get(side, size))) for side, size in usual)
        standing = batch.relation != "on" and design.mount is None
        total += standing * max(width if design.width is None else depth, 0.3) * width * batch.total
    return total


def plan_ground(reading: ParsedRequest, catalogue: Catalogue, roominess: float, is_bare: bool) -> ProgramPlan:
    whole, places = reading.whole, list(dict.fromkeys(place.name for place in reading.places if place.count))
    places += [m.link.target.name for m in reading.objects if m.link and m.link.target.role == "place"]
    places += ["road"] * (whole.name in ("city", *DISTRICTS))
    space = SpacePlan(None, whole, places=_PLACES & {"outside", *places})
    ObjectArranger(reading, [space], catalogue).arrange()
    has_road = bool({"road", "pavement"} & space.places)
    area = max(400.0 if len(space.places) > 1 else 100.0, _GROUND_NEEDED * footprint(space, catalogue))
    longest = max((max(catalogue.designs[batch.asset].size()[:2]) for batch in space.calls), default=0)
    side = max(math.sqrt(area * whole.scale * roominess), 1.5 * longest) + _ROAD * has_road
    lining = [batch for batch in space.calls if batch.options.get("along") in ("road", "path")]
    kerb = sum(batch.total * (max(catalogue.designs[batch.asset].size()[:2]) + 1.5) for batch in lining)
    side = max(side, (0.65 * kerb + 10) * roominess if lining else 0)
    side = round(math.sqrt(reading.area), 1) if reading.area else float(min(round(side), MAX_EXTENT))
    sides: dict[str, ParameterValue] = dict(zip(("width", "depth"), reading.size or (side, side), strict=True))
    knobs = [
        format_parameter(name, size, size / 2, min(2 * size, MAX_EXTENT))
        for name in sides
        if (size := float(sides[name]))
    ]
    usual = SMALL_VERSIONS.get(whole.name, _CLUTTER if whole.fill else {})
    usual = {reading.species or name if name == "tree" else name: density for name, density in usual.items()}
    # What has a space of its own is placed first, and what was asked for should be.
    aside = {"within": "outside"} if space.places - {"outside", "path"} else {}
    scattered = [
        format_call("place", name, **aside, density=RawCode(f"{density} * clutter"))
        for name, density in usual.items()
        if name not in space.banned and not is_bare
    ]
    if scattered:
        # Ground of a given size cannot grow, so later rounds scatter less on it.
        thinning = roominess**4 if reading.size or reading.area else 1
        thinning *= 2 if math.prod(map(float, sides.values())) > _SMALL else 1
        knobs.append(
            format_parameter("clutter", round((0.5 if whole.fill is None else whole.fill) / thinning, 2), 0, 1)
        )
    material = (
        "grass"
        if whole.name in SMALL_VERSIONS
        else next((GROUNDS[m.stem] for m in (whole, *reading.places) if m.stem in GROUNDS), None)
    )
    land = ["ground(width, depth)", format_call("style", **({"ground": material} if material else {}) | reading.style)]
    land += ["road([(0, depth / 2), (width, depth / 2)])"] * has_road
    for kind in sorted(space.places - {"outside", "path", "road", "pavement"}):
        land.append(format_call("region", kind, radius=RawCode("min(width, depth) / 5")))
    if "path" in space.places and any(batch.options.get("middle") for batch in space.calls):
        middle = {"radius": RawCode("min(width, depth) / 4"), "at": RawCode("(width / 2, depth / 2)")}
        land.append(f"middle = {format_call('region', 'clearing' if whole.name == 'forest' else 'plaza', **middle)}")
        land.append("paths(through=[middle], entrances=3, loops=0, width=1.5)")
    elif "path" in space.places:
        land.append("paths(entrances=2, loops=0, width=1.5)")
    text = format_program(knobs, land, [*format_placements(space, {}, set()), *scattered])
    return ProgramPlan(text, [space], sides if reading.size or reading.area else {})
