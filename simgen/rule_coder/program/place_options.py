"""The arguments of `place` that give one batch the place, the relation and the size that were asked for."""

import math
from collections.abc import Callable

from simgen.rule_coder.parser.discourse import is_small
from simgen.rule_coder.parser.mentions import Mention, MentionLink, ParsedRequest
from simgen.rule_coder.program.spaces import CallOptions, PlaceCall, SpacePlan, within
from simgen.rule_coder.vocabulary import SEATS, TABLES, TREES
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assets.catalogue import Catalogue
from simgen.scene.assets.tables import FurnitureRule

_DESKS = ("desk", "cubicle")
_BARS = ("workbench", "counter")
_ELBOW, _LOG_SEAT, _WIDEST_RING = 0.6, 1.6, 1.9
_ROWS_FROM = 5
_ROUND_A_CLEARING = 2


def drop_the_impossible(
    mention: Mention, reading: ParsedRequest, spaces: list[SpacePlan], catalogue: Catalogue
) -> None:
    """Take from a mention what this world has no means for, such as a path in a flat."""
    if mention.within and not within(mention.within, spaces):
        reading.ignore(f"in {mention.within.word}", about=mention.text)
        mention.within, mention.each = None, False
    scope, link = within(mention.within, spaces), mention.link
    if link and link.target.role != "object" and not any(link.target.name in space.places for space in scope):
        mention.link = None
    hangs = catalogue.designs[mention.name].mount is not None
    if hangs and mention.count and not any(space.kind for space in scope):
        reading.drop(mention)
        reading.objects.remove(mention)
    # A family's paths and racks leave no middle that could be known beforehand, unless it has a plaza.
    lent = [space for space in scope if space.spots and "plaza" not in space.places]
    crowded = mention.position == "middle" and any("middle" not in space.spots[mention.name] for space in lent)
    is_alone = mention.position == "wall" and mention.count == 1
    can_face = not hangs and (
        is_alone
        or (
            mention.position == "rows"
            and mention.count > 2
            and link
            and catalogue.designs.get(link.target.name)
            and catalogue.designs[link.target.name].against
        )
    )
    is_related = link and mention.link and link.words and not (can_face and link.relation == "facing")
    if hangs and mention.position == "floor":
        reading.ignore("on the floor", about=mention.text)
    if is_related or crowded or (hangs and mention.position in ("middle", "rows", "floor")):
        mention.position = None
    if not _can_be_made(mention, catalogue):
        reading.ignore(mention.measure.word if mention.measure else "the size", about=mention.text)
        mention.measure, mention.scale = None, 1.0


def _can_be_made(mention: Mention, catalogue: Catalogue) -> bool:
    design, sizes = catalogue.designs[mention.name], sizes_for(mention, catalogue)
    if mention.measure and not (sizes and all(0.01 <= side <= MAX_EXTENT for side in mention.measure.sides)):
        return False
    usual = zip(("depth", "width", "height"), design.size(), strict=True)
    depth, width, height = (float(str(sizes.get(side, size))) for side, size in usual)
    try:
        made = design.make((width if design.width is None else depth, width, height), design.colours[0])
    except ValueError:
        return False
    # Some designs have parts of a fixed size, and so do not shrink all the way.
    got = dict(zip(("depth", "width", "height"), made.size, strict=True))
    return all(math.isclose(got[side], float(str(size)), rel_tol=0.09) for side, size in sizes.items())


def sizes_for(mention: Mention | None, catalogue: Catalogue) -> CallOptions:
    """One length is that of the longest side, or the height of something as tall as a tree."""
    if mention is None or not (mention.measure or mention.scale != 1):
        return {}
    design = catalogue.designs[mention.name]
    depth, width, height = design.size()
    names = ["width", "depth", "height"] if width >= depth else ["depth", "width", "height"]
    if mention.measure is None:
        name, size = ("height", height) if height > 2 * max(depth, width) else (names[0], max(depth, width))
        return {name: round(size * (mention.scale**2 if mention.scale < 1 else math.sqrt(mention.scale) * 1.1), 2)}
    sides = mention.measure.sides
    if len(sides) == 1 and (mention.measure.is_height or height > 2 * max(depth, width)):
        return {"height": sides[0]}
    if design.width is None and len(set(sides[:2])) > 1:
        return {}
    return dict(zip(names, (*sorted(sides[:2], reverse=True), *sides[2:]), strict=False))


def standing(batch: PlaceCall, space: SpacePlan, catalogue: Catalogue) -> CallOptions:
    """Where a batch goes that is related to no other object."""
    mention, entry = batch.mention, space.entry(batch.asset)
    position, link, holder = (mention.position, mention.link, mention.within) if mention else (None, None, None)
    if link and link.target.role == "place":
        return {"along": "road" if link.target.name == "pavement" else link.target.name}
    usual = space.spots.get(batch.asset, {})
    where: CallOptions = {word: usual[word] for word in ("room", "within") if word in usual} or dict(space.where)
    if holder and holder.role == "place" and holder.name != "outside":
        where, usual = {"within": holder.name}, {}
    if position == "wall" and batch.asset in TREES:
        crown = catalogue.designs[batch.asset].size()[1]
        return {"along": "ground", "width": crown, "distance": (round(0.4 * crown, 1), round(0.47 * crown, 1))}
    if position in ("wall", "corner"):
        if space.kind or not (space.spots or space.where):
            return where | {"against": position}
        edge: CallOptions = space.where if "room" in space.where else {"along": "ground"}
        return edge | ({"against": position} if position == "corner" or "room" in edge else {})
    if position == "middle":
        is_central = space.spots and "plaza" in space.places and holder is None
        return ({"within": "plaza"} if is_central else where) | {"middle": True}
    if position == "rows" or (batch.asset in _DESKS and batch.count >= _ROWS_FROM and not (entry and entry.rows)):
        spacing = catalogue.designs[batch.asset].size()[1] + (0.6 if catalogue.designs[batch.asset].vehicle else 0.3)
        aisle = 1.8 if batch.asset in TABLES else 5 if catalogue.designs[batch.asset].vehicle else 1.2
        return usual if "rows" in usual else where | {"rows": True, "aisle": aisle, "spacing": round(spacing, 1)}
    if usual:
        taken = batch.count > 1 or any("middle" in other.options for other in space.calls)
        is_short = usual.get("along") == "clearing" and batch.count > _ROUND_A_CLEARING
        return dict(space.where) if is_short or (taken and "middle" in usual) else usual
    hangs = catalogue.designs[batch.asset].mount is not None
    if entry and not entry.relation and not hangs:
        options = usual_options(entry)
        where |= {word: value for word, value in options.items() if word != "middle" or batch.count == 1}
    elif batch.asset in TABLES and batch.count == 1 and any(e.middle and e.asset in TABLES for e in space.entries):
        where |= {} if catalogue.designs[batch.asset].against else {"middle": True}
    elif space.kind and batch.asset in SEATS:
        where["against"] = "wall"
    if where.get("against", catalogue.designs[batch.asset].against) == "corner" and batch.count > 2:
        where["against"] = "wall"
    return where


def usual_options(entry: FurnitureRule) -> CallOptions:
    words = ("against", "middle", "rows", "aisle", "run", "distance")
    return {word: getattr(entry, word) for word in words if getattr(entry, word)}


def is_usually_the_anchor(mention: Mention, link: MentionLink, scope: list[SpacePlan]) -> bool:
    """ "A sofa facing a TV" is better built as a TV that faces the sofa, since it is the TV that must find a wall."""
    target = link.target
    entries = (space.entry(target.name) for space in scope)
    usual = any(entry and entry.relation == (link.relation, mention.name) for entry in entries)
    alone = mention.count == target.count == 1 and not (target.link or target.position not in (None, "wall"))
    return usual and alone and link.relation in ("facing", "beside")


def relation_to(
    mention: Mention, link: MentionLink, anchors: list[PlaceCall], space: SpacePlan, catalogue: Catalogue
) -> str:
    """The argument of `place` that comes closest to a link, or none if the language has no way to say it."""
    relation, anchor, entry = link.relation, anchors[0], space.entry(mention.name)
    hangs = catalogue.designs[mention.name].mount is not None
    each = mention.count if link.each else math.ceil(mention.count / sum(batch.total for batch in anchors))
    if relation == "with" and entry and entry.relation and entry.relation[1] == anchor.asset:
        relation = entry.relation[0]
    elif relation == "with":
        small = is_small(mention.name, catalogue) and has_a_top(anchor.asset, catalogue)
        small |= anchor.asset == "pallet" and mention.name in ("crate", "cardboard_box", "barrel")
        relation = "around" if mention.name in SEATS else "on" if small else "above" if hangs else "near"
    if any(batch.relation == "on" for batch in anchors) and relation != "on":
        return ""
    if hangs:
        return {"near": "beside", "on": "", "around": ""}.get(relation, relation)
    if relation == "beside" and mention.name in SEATS and anchor.asset.endswith((*TABLES, *_BARS)):
        return "around"
    if relation == "facing" and each > 2 and catalogue.designs[anchor.asset].against and anchor.asset not in TABLES:
        return relation
    if (relation == "facing" and each > 1) or (
        relation == "near" and mention.name in (*SEATS, "armchair", "bench") and (each > 1 or space.kind)
    ):
        return "around"
    return "" if relation == "above" else "near" if relation == "beside" and each > 2 else relation


def options_for(
    mention: Mention, link: MentionLink, relation: str, space: SpacePlan, catalogue: Catalogue
) -> CallOptions:
    entry, target = space.entry(mention.name), link.target.name
    if relation == "facing" and mention.position == "wall":
        return {"against": "wall"}
    if (
        relation == "facing"
        and (mention.count > 2 or catalogue.designs[target].mount)
        and not link.each
        and not catalogue.designs[mention.name].mount
    ):
        return {"against": "nothing"} if catalogue.designs[mention.name].against else {}
    if entry and entry.relation == (relation, target):
        return usual_options(entry)
    if link.relation == "facing" and target.endswith("sofa"):
        # This leaves room for a coffee table between them.
        return {"distance": (1.7, 2.3)}
    if relation == "around" and not (mention.name in SEATS and target.endswith((*TABLES, *_BARS))):
        least, most = (0.8, 1.5) if space.kind is None or link.relation != "around" else (0.4, 0.9)
        if catalogue.designs[target].width is not None or link.each or mention.count < 3:
            return {"distance": (least, most)}
        # A ring must be wide enough for them all, and logs that serve as seats are short.
        sizes: CallOptions = {"width": _LOG_SEAT} if mention.name == "log" else {}
        pitch = 1.15 * (_LOG_SEAT if sizes else catalogue.designs[mention.name].size()[1]) + 0.12
        ring = pitch / 2 / math.tan(math.pi / mention.count) - 0.4 * catalogue.designs[target].size()[0]
        least = min(max(least, round(ring, 1)), _WIDEST_RING)
        return {"distance": (least, max(least, most))} | sizes
    if relation == "facing" and catalogue.designs[mention.name].mount is None and mention.name not in SEATS:
        return {"distance": (1.2, 2.2)}
    if (link.relation, relation) == ("beside", "near"):
        return {"distance": (0, 0.3)}
    return {"distance": (0, 0.6)} if "beside" in (relation, link.relation) and relation != "around" else {}


def seats_at(table: PlaceCall) -> float:
    return 1 if table.asset in _DESKS else 12


def has_a_top(asset: str, catalogue: Catalogue) -> bool:
    design = catalogue.designs[asset]
    parts = design.make(design.size(), design.colours[0]).parts
    return design.mount is None and "shelf" not in asset and any(part.surface and part.top > 0.3 for part in parts)


def room_on(asset: str, catalogue: Catalogue) -> Callable[[PlaceCall], float]:
    """How many of a small thing look at home on a piece of furniture."""

    def cover(name: str) -> float:
        return math.prod(catalogue.designs[name].size()[:2])

    return lambda anchor: max(1, min(4, int(cover(anchor.asset) / cover(asset) / 5)))


def make_room_at_anchors(space: SpacePlan, catalogue: Catalogue) -> None:
    """Widen a table for its chairs, and anything for what stands on it, unless the request gave its size."""
    for anchor in space.calls:
        design, related = catalogue.designs[anchor.asset], [b for b in space.calls if b.anchor is anchor]
        seats = sum(batch.count for batch in related if batch.relation == "around" and batch.span.start == 0)
        is_sized = bool({"width", "depth", "size"} & set(anchor.options))
        tops = [batch for batch in related if batch.relation == "on" and batch.span.start == 0]
        needs = [catalogue.designs[batch.asset].size()[1] + 0.1 for batch in tops]
        needs.append(
            min(
                sum(need * batch.count for need, batch in zip(needs, tops, strict=True) if batch.mention),
                1.6 * design.size()[1],
            )
        )
        if bulky := [batch for batch in tops if not is_small(batch.asset, catalogue)]:
            sizes = [catalogue.designs[batch.asset].size() for batch in bulky for _ in range(batch.count)]
            needs.append(sum(1.7 * width for _, width, _ in sizes) * (len(sizes) > 1))
        if tops and design.assorted and design.width and anchor.asset.endswith("table") and not is_sized:
            # It comes with goods on it.
            anchor.options |= {"depth": round(1.7 * design.size()[0], 1), "width": round(1.5 * design.size()[1], 1)}
        if anchor.asset in TABLES and seats > 4 and not design.against:
            needs.append(_ELBOW * (seats / math.pi if design.width is None else math.ceil(seats / 2)) + 0.2)
        elif design.against and seats > 2 and anchor.asset.endswith((*_DESKS, *_BARS)):
            needs.append(_ELBOW * seats + 0.2)
        if max(needs) > design.size()[1] and not is_sized:
            anchor.options["width"] = round(max(needs), 1)
