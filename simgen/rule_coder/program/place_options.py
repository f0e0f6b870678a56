"""The arguments of `place` that give some objects the size, the position and the relation that were asked for."""

import math

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.mentions import Mention, MentionLink, ParsedRequest
from simgen.rule_coder.program.spaces import CallOptions, PlaceCall, SpacePlan, spaces_of
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.assets.tables import FurnitureRule

SIDES = ("depth", "width", "height")
DESKS = ("desk", "cubicle")
_COUNTERS = ("workbench", "counter")
# Lengths in metres.
_WIDTH_PER_SEAT = 0.6
_LOG_SEAT_LENGTH = 1.6
_WIDEST_RING = 1.9
_MIN_DESKS_FOR_ROWS = 5
_MAX_ALONG_A_CLEARING = 2


def drop_impossible(mention: Mention, parsed: ParsedRequest, spaces: list[SpacePlan], catalogue: Catalogue) -> None:
    """Remove from a mention the details that this world cannot support, such as "along the path" in a flat."""
    if mention.within and not spaces_of(mention.within, spaces):
        parsed.ignore(f"in {mention.within.word}", about=mention.text)
        mention.within = None
        mention.each = False
    scope = spaces_of(mention.within, spaces)
    target = mention.target
    if target and target.role != "object" and not any(target.name in space.places for space in scope):
        mention.link = None
    if vocab.is_mounted(mention.name, catalogue):
        if mention.count and not any(space.kind for space in scope):
            parsed.drop(mention)
            parsed.objects.remove(mention)
        if mention.position == "floor":
            parsed.ignore("on the floor", about=mention.text)
    if not _can_keep_position(mention, scope, catalogue):
        mention.position = None
    if not _can_have_size(mention, catalogue):
        parsed.ignore(mention.measure.word if mention.measure else "the size", about=mention.text)
        mention.measure = None
        mention.scale = 1.0


def _can_keep_position(mention: Mention, scope: list[SpacePlan], catalogue: Catalogue) -> bool:
    is_mounted = vocab.is_mounted(mention.name, catalogue)
    if is_mounted and mention.position in ("middle", "rows", "floor"):
        return False
    if mention.position == "middle":
        # A family's paths and racks may cover the middle of the world, unless it has a plaza there.
        families = [space for space in scope if space.spots and "plaza" not in space.places]
        if any("middle" not in space.spots[mention.name] for space in families):
            return False
    link = mention.stated_link
    if link is None:
        return True
    # A relation overrides a position, except that one object by a wall, or rows of objects, can also face something.
    if is_mounted or link.relation != "facing":
        return False
    if mention.position == "rows":
        faced = catalogue.designs.get(link.target.name)
        return mention.count > 2 and bool(faced and faced.against)
    return mention.position == "wall" and mention.count == 1


def _can_have_size(mention: Mention, catalogue: Catalogue) -> bool:
    design = catalogue.designs[mention.name]
    sizes = size_options(mention, catalogue)
    if mention.measure and not (sizes and all(0.01 <= side <= MAX_EXTENT for side in mention.measure.sides)):
        return False
    depth, width, height = (sizes.get(side, usual) for side, usual in zip(SIDES, design.size(), strict=True))
    try:
        made = design.make((width if design.width is None else depth, width, height), design.colours[0])
    except ValueError:
        return False
    # Some designs have parts of a fixed size, and so do not shrink all the way.
    return all(math.isclose(made.size[SIDES.index(side)], size, rel_tol=0.09) for side, size in sizes.items())


def size_options(mention: Mention | None, catalogue: Catalogue) -> dict[str, float]:
    """The sides that a mention asks for, in metres. One length is the longest side, or the height of a tall thing."""
    if mention is None or not mention.is_sized:
        return {}
    design = catalogue.designs[mention.name]
    depth, width, height = design.size()
    names = ["width", "depth", "height"] if width >= depth else ["depth", "width", "height"]
    is_tall = height > 2 * max(depth, width)
    if mention.measure is None:
        factor = mention.scale**2 if mention.scale < 1 else math.sqrt(mention.scale) * 1.1
        return {"height": round(height * factor, 2)} if is_tall else {names[0]: round(max(depth, width) * factor, 2)}
    sides = mention.measure.sides
    if len(sides) == 1 and (mention.measure.is_height or is_tall):
        return {"height": sides[0]}
    if design.width is None and len(set(sides[:2])) > 1:
        # A round thing cannot have two lengths.
        return {}
    return dict(zip(names, (*sorted(sides[:2], reverse=True), *sides[2:]), strict=False))


def position_options(call: PlaceCall, space: SpacePlan, catalogue: Catalogue) -> CallOptions:
    """The `place` options that position a call which has no anchor."""
    mention = call.mention or Mention("object", call.asset)
    design = catalogue.designs[call.asset]
    if mention.target and mention.target.role == "place":
        return {"along": "road" if mention.target.name == "pavement" else mention.target.name}
    spot = space.spots.get(call.asset, {})
    where = {name: value for name, value in spot.items() if name in ("room", "within")} or dict(space.where)
    if mention.within and mention.within.role == "place" and mention.within.name != "outside":
        where = {"within": mention.within.name}
        spot = {}

    if mention.position == "wall" and call.asset in vocab.TREES:
        crown = design.size()[1]
        return {"along": "ground", "width": crown, "distance": (round(0.4 * crown, 1), round(0.47 * crown, 1))}
    if mention.position in ("wall", "corner"):
        return _edge_options(mention.position, space, where)
    if mention.position == "middle":
        if space.spots and "plaza" in space.places and mention.within is None:
            where = {"within": "plaza"}
        return where | {"middle": True}
    entry = space.entry(call.asset)
    are_many_desks = call.asset in DESKS and call.count >= _MIN_DESKS_FOR_ROWS and not (entry and entry.rows)
    if mention.position == "rows" or are_many_desks:
        return spot if "rows" in spot else where | _row_options(call.asset, catalogue)
    if spot:
        is_middle_taken = call.count > 1 or any("middle" in other.options for other in space.calls)
        is_too_short = spot.get("along") == "clearing" and call.count > _MAX_ALONG_A_CLEARING
        return dict(space.where) if is_too_short or (is_middle_taken and "middle" in spot) else spot
    return where | _usual_position(call, space, catalogue)


def _edge_options(position: str, space: SpacePlan, where: CallOptions) -> CallOptions:
    """Options for "against the wall" or "in the corner". Out of doors, the edge of the ground is the wall."""
    if space.kind or not (space.spots or space.where):
        return where | {"against": position}
    if "room" in space.where:
        return space.where | {"against": position}
    return {"along": "ground", "against": "corner"} if position == "corner" else {"along": "ground"}


def _row_options(asset: str, catalogue: Catalogue) -> CallOptions:
    design = catalogue.designs[asset]
    gap, aisle = (0.6, 5) if design.vehicle else (0.3, 1.2)
    return {"rows": True, "aisle": 1.8 if asset in vocab.TABLES else aisle, "spacing": round(design.size()[1] + gap, 1)}


def _usual_position(call: PlaceCall, space: SpacePlan, catalogue: Catalogue) -> CallOptions:
    """The usual position options for a call's asset in this kind of room, for when the request gives none."""
    design = catalogue.designs[call.asset]
    entry = space.entry(call.asset)
    has_central_table = any(other.middle and other.asset in vocab.TABLES for other in space.entries)
    options: CallOptions = {}
    if entry and not entry.relation and design.mount is None:
        options = rule_options(entry)
        if call.count != 1:
            options.pop("middle", None)
    elif call.asset in vocab.TABLES and call.count == 1 and has_central_table and not design.against:
        options["middle"] = True
    elif space.kind and call.asset in vocab.SEATS:
        options["against"] = "wall"
    if options.get("against", design.against) == "corner" and call.count > 2:
        options["against"] = "wall"
    return options


def rule_options(entry: FurnitureRule) -> CallOptions:
    """The arguments of `place` in a rule of `rooms.yaml`."""
    names = ("against", "middle", "rows", "aisle", "run", "distance")
    return {name: getattr(entry, name) for name in names if getattr(entry, name)}


def choose_relation(
    mention: Mention, link: MentionLink, anchors: list[PlaceCall], space: SpacePlan, catalogue: Catalogue
) -> str:
    """The relation of `place` that comes closest to a link, or an empty string if the language has none."""
    anchor = anchors[0].asset
    relation = _implied_relation(mention.name, anchor, space, catalogue) if link.relation == "with" else link.relation
    if relation != "on" and any(call.relation == "on" for call in anchors):
        return ""
    if vocab.is_mounted(mention.name, catalogue):
        return {"near": "beside", "on": "", "around": ""}.get(relation, relation)
    per_anchor = mention.count if link.each else math.ceil(mention.count / sum(call.total for call in anchors))
    if relation == "beside" and mention.name in vocab.SEATS and anchor.endswith((*vocab.TABLES, *_COUNTERS)):
        return "around"
    if relation == "beside" and per_anchor > 2:
        return "near"
    if relation == "facing" and per_anchor > 1:
        is_audience = per_anchor > 2 and catalogue.designs[anchor].against and anchor not in vocab.TABLES
        return "facing" if is_audience else "around"
    if relation == "near" and mention.name in (*vocab.SEATS, "armchair", "bench") and (per_anchor > 1 or space.kind):
        return "around"
    return "" if relation == "above" else relation


def _implied_relation(asset: str, anchor: str, space: SpacePlan, catalogue: Catalogue) -> str:
    """The relation of `place` that "with" implies, such as "on" in "a desk with a lamp"."""
    entry = space.entry(asset)
    if entry and entry.relation and entry.relation[1] == anchor:
        return entry.relation[0]
    if asset in vocab.SEATS:
        return "around"
    is_freight = anchor == "pallet" and asset in ("crate", "cardboard_box", "barrel")
    if is_freight or (vocab.is_small(asset, catalogue) and has_top(anchor, catalogue)):
        return "on"
    return "above" if vocab.is_mounted(asset, catalogue) else "near"


def relation_options(
    mention: Mention, link: MentionLink, relation: str, space: SpacePlan, catalogue: Catalogue
) -> CallOptions:
    """The arguments, such as `distance`, that go with the `relation` that was chosen for a link."""
    design = catalogue.designs[mention.name]
    target = link.target.name
    entry = space.entry(mention.name)
    if relation == "facing" and mention.position == "wall":
        return {"against": "wall"}
    is_audience = (mention.count > 2 or vocab.is_mounted(target, catalogue)) and not link.each
    if relation == "facing" and is_audience and design.mount is None:
        return {"against": "nothing"} if design.against else {}
    if entry and entry.relation == (relation, target):
        return rule_options(entry)
    if link.relation == "facing" and target.endswith("sofa"):
        # This leaves room for a coffee table between them.
        return {"distance": (1.7, 2.3)}
    if relation == "around":
        is_at_table = mention.name in vocab.SEATS and target.endswith((*vocab.TABLES, *_COUNTERS))
        return {} if is_at_table else _ring_options(mention, link, space, catalogue)
    if relation == "facing" and design.mount is None and mention.name not in vocab.SEATS:
        return {"distance": (1.2, 2.2)}
    if link.relation == "beside" and relation == "near":
        return {"distance": (0, 0.3)}
    return {"distance": (0, 0.6)} if "beside" in (relation, link.relation) else {}


def _ring_options(mention: Mention, link: MentionLink, space: SpacePlan, catalogue: Catalogue) -> CallOptions:
    """The distance options for objects around a target. Around a circular one, the ring grows to fit them all."""
    min_distance, max_distance = (0.4, 0.9) if space.kind and link.relation == "around" else (0.8, 1.5)
    centre = catalogue.designs[link.target.name]
    if centre.width is not None or link.each or mention.count < 3:
        return {"distance": (min_distance, max_distance)}
    # Logs that serve as seats are short.
    sizes = {"width": _LOG_SEAT_LENGTH} if mention.name == "log" else {}
    pitch = 1.15 * sizes.get("width", catalogue.designs[mention.name].size()[1]) + 0.12
    gap = pitch / 2 / math.tan(math.pi / mention.count) - 0.4 * centre.size()[0]
    min_distance = min(max(min_distance, round(gap, 1)), _WIDEST_RING)
    return {"distance": (min_distance, max(min_distance, max_distance)), **sizes}


def has_top(asset: str, catalogue: Catalogue) -> bool:
    """Whether small things can be put on an asset."""
    design = catalogue.designs[asset]
    parts = design.make(design.size(), design.colours[0]).parts
    return design.mount is None and "shelf" not in asset and any(part.surface and part.top > 0.3 for part in parts)


def widen_anchor(anchor: PlaceCall, space: SpacePlan, catalogue: Catalogue) -> None:
    """Widen a table for its chairs, and anything for what stands on it, unless the request gave its size."""
    if anchor.options.keys() & {"width", "depth", "size"}:
        return
    design = catalogue.designs[anchor.asset]
    depth, width, _ = design.size()
    related = [call for call in space.calls if call.anchor is anchor and call.span.start == 0]
    on_top = {call: catalogue.designs[call.asset].size()[1] for call in related if call.relation == "on"}
    in_a_row = sum((size + 0.1) * call.count for call, size in on_top.items() if call.mention)
    needed = [min(in_a_row, 1.6 * width), *(size + 0.1 for size in on_top.values())]
    bulky = [
        size for call, size in on_top.items() if not vocab.is_small(call.asset, catalogue) for _ in range(call.count)
    ]
    if len(bulky) > 1:
        needed.append(sum(1.7 * size for size in bulky))
    if on_top and design.assorted and design.width and anchor.asset.endswith("table"):
        # The design already has goods on its top, so enlarge it.
        anchor.options |= {"depth": round(1.7 * depth, 1), "width": round(1.5 * width, 1)}
    seats = sum(call.count for call in related if call.relation == "around")
    if anchor.asset in vocab.TABLES and seats > 4 and not design.against:
        seats_across = seats / math.pi if design.width is None else math.ceil(seats / 2)
        needed.append(_WIDTH_PER_SEAT * seats_across + 0.2)
    elif design.against and seats > 2 and anchor.asset.endswith((*DESKS, *_COUNTERS)):
        needed.append(_WIDTH_PER_SEAT * seats + 0.2)
    if max(needed) > width:
        anchor.options["width"] = round(max(needed), 1)
