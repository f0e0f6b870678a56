"""A program for open ground, with what the request puts on it."""

import math

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.mentions import ParsedRequest
from simgen.rule_coder.program.arrange import ObjectArranger
from simgen.rule_coder.program.codegen import RawCode, format_call, format_parameter, format_placements, format_program
from simgen.rule_coder.program.spaces import ProgramPlan, SpacePlan, footprint, longest_side
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assets.catalogue import Catalogue
from simgen.world.origin import ParameterValue

SMALL_VERSIONS = {"park": {"tree": 6, "bush": 6, "bench": 3}, "forest": {"tree": 24, "bush": 8, "rock": 6}}
"""The objects per 100 m², at full clutter, in a park or forest that cannot use its family."""

_CLUTTER = {"crate": 12, "barrel": 6}
_PLACES = frozenset({"outside", "path", "road", "pavement", "plaza", "playground", "clearing"})
_GROUND_NEEDED = 5.0
"""The area that an object needs, as a multiple of its footprint, to leave a passage around it."""
_ROAD_WIDTH = 11.0
_LARGEST_SMALL_VERSION = 600.0
"""Above this area, in m², the densities of `SMALL_VERSIONS` are too high, so the clutter is halved."""


def write_ground(parsed: ParsedRequest, catalogue: Catalogue, roominess: float, is_bare: bool) -> ProgramPlan:
    """Write the program. `roominess` multiplies the area if the request gives no size. `is_bare` omits all clutter."""
    whole = parsed.whole
    places = {"outside", *(place.name for place in parsed.places if place.count)}
    places |= {each.target.name for each in parsed.objects if each.target and each.target.role == "place"}
    if whole.name in vocab.TOWNS:
        places.add("road")
    space = SpacePlan(None, whole, places=_PLACES & places)
    ObjectArranger(parsed, [space], catalogue).arrange()

    side = round(math.sqrt(parsed.area), 1) if parsed.area else _needed_side(space, catalogue, roominess)
    width, depth = parsed.size or (side, side)
    sides = {"width": width, "depth": depth}
    parameters = [format_parameter(name, size, size / 2, min(2 * size, MAX_EXTENT)) for name, size in sides.items()]
    scattered = [] if is_bare else _write_clutter(parsed, space)
    if scattered:
        # Ground of a given size cannot grow, so later rounds scatter less on it.
        thinning = roominess**4 if parsed.is_sized else 1
        if width * depth > _LARGEST_SMALL_VERSION:
            thinning *= 2
        fill = 0.5 if whole.fill is None else whole.fill
        parameters.append(format_parameter("clutter", round(fill / thinning, 2), 0, 1))
    # The requested objects are placed first, so that the clutter cannot take their space.
    program = format_program(parameters, _write_land(parsed, space), format_placements(space, {}, set()) + scattered)
    fixed: dict[str, ParameterValue] = dict(sides) if parsed.is_sized else {}
    return ProgramPlan(program, [space], fixed)


def _has_road(space: SpacePlan) -> bool:
    return "road" in space.places or "pavement" in space.places


def _needed_side(space: SpacePlan, catalogue: Catalogue, roominess: float) -> float:
    """The side of a square that holds a space's objects, in whole metres."""
    area = max(400.0 if len(space.places) > 1 else 100.0, _GROUND_NEEDED * footprint(space.calls, catalogue))
    longest = max((longest_side(call, catalogue) for call in space.calls), default=0)
    side = max(math.sqrt(area * space.mention.scale * roominess), 1.5 * longest)
    if _has_road(space):
        side += _ROAD_WIDTH
    if lining := [call for call in space.calls if call.options.get("along") in ("road", "path")]:
        kerb_length = sum(call.total * (longest_side(call, catalogue) + 1.5) for call in lining)
        side = max(side, (0.65 * kerb_length + 10) * roominess)
    return float(min(round(side), MAX_EXTENT))


def _write_clutter(parsed: ParsedRequest, space: SpacePlan) -> list[str]:
    """The calls that scatter a small park's or forest's usual things, or crates on ground that is to be cluttered."""
    densities = SMALL_VERSIONS.get(parsed.whole.name, _CLUTTER if parsed.whole.fill else {})
    where = {"within": "outside"} if space.places - {"outside", "path"} else {}
    lines = []
    for category, density in densities.items():
        asset = parsed.species if category == "tree" and parsed.species else category
        if asset not in space.banned:
            lines.append(format_call("place", asset, **where, density=RawCode(f"{density} * clutter")))
    return lines


def _write_land(parsed: ParsedRequest, space: SpacePlan) -> list[str]:
    whole = parsed.whole
    materials = [vocab.GROUNDS[each.stem] for each in (whole, *parsed.places) if each.stem in vocab.GROUNDS]
    if whole.name in SMALL_VERSIONS:
        materials = ["grass"]
    style = {"ground": materials[0], **parsed.style} if materials else parsed.style
    lines = ["ground(width, depth)", format_call("style", **style)]
    if _has_road(space):
        lines.append("road([(0, depth / 2), (width, depth / 2)])")
    for kind in sorted(space.places.intersection(vocab.AREAS)):
        lines.append(format_call("region", kind, radius=RawCode("min(width, depth) / 5")))
    if "path" in space.places and any(call.options.get("middle") for call in space.calls):
        kind = "clearing" if whole.name == "forest" else "plaza"
        lines.append(f'middle = region("{kind}", radius=min(width, depth) / 4, at=(width / 2, depth / 2))')
        lines.append("paths(through=[middle], entrances=3, loops=0, width=1.5)")
    elif "path" in space.places:
        lines.append("paths(entrances=2, loops=0, width=1.5)")
    return lines
