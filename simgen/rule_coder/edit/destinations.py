"""Where a clause says that something is to go, as arguments of scene code."""

from simgen.core.errors import InputError
from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.edit.clauses import TO
from simgen.rule_coder.edit.context import EditContext
from simgen.rule_coder.edit.groups import AWAY, OPENINGS, Noun, NounGroup
from simgen.rule_coder.parser.chunk import EACH, PRONOUNS
from simgen.rule_coder.parser.discourse import is_small
from simgen.rule_coder.program.spaces import CallOptions

_POSITIONS: dict[str, CallOptions] = {
    "wall": {"against": "wall"},
    "corner": {"against": "corner"},
    "middle": {"middle": True},
}


def places_for(
    work: EditContext, group: NounGroup, name: str, room: str | None
) -> list[tuple[CallOptions, dict[str, object]]]:
    """The `where` arguments for each place that a group names, with what they should lead to."""
    position = known.POSITIONS.get(group.position or "")
    where, wanted = dict(_POSITIONS.get(position or "", {})), dict[str, object]()
    wanted |= {"relation": position} if where else {}
    work.reading.ignore(str(group.position) * (position == "rows"))
    rooms = [phrase for _, phrase in group.ways if "room" in phrase.meanings]
    if group.links:
        (relation, noun), *others = group.links
        work.reading.ignore(*(f"{word} {other.phrase.word}" for word, other in others))
        work.reading.ignore(str(group.position) * (position in ("wall", "corner")))
        noun.room = noun.room or (rooms[0] if rooms else None)
        return _related(work, relation, noun, name, room, where if position == "middle" else {})
    for relation, phrase in group.ways:
        place = "road" if phrase.stem == "street" else phrase.meanings.get("place")
        if "room" in phrase.meanings or place is None:
            work.reading.ignore(f"{relation} {phrase.word}" * (relation not in ("", "on") and not rooms[1:]))
        elif place != "outside" and not any(region.kind == place for region in work.world.regions):
            raise InputError(f"There is no {phrase.word} in this world.")
        else:
            is_along = place in ("path", "road") or relation in ("along", "around", "beside", "near")
            where = {**({} if is_along else where), "along" if is_along and place != "outside" else "within": place}
    found = [each for phrase in rooms for each in work.stock.rooms(phrase, one=True)]
    return [({"room": each, **where}, {**wanted, "rooms": (each,)}) for each in found] or [(where, wanted)]


def _related(
    work: EditContext, relation: str, noun: Noun, name: str, room: str | None, where: CallOptions
) -> list[tuple[CallOptions, dict[str, object]]]:
    if relation == AWAY:
        raise InputError('The offline coder can move things "away from" others, and cannot add them so.')
    if (opening := noun.phrase.meanings.get("object")) in OPENINGS:
        named = [work.grouper.ids[word] for word in noun.phrase.said if word in work.grouper.ids]
        rooms = work.stock.rooms(noun.room) if noun.room else []
        there = [w.id for w in work.world.windows if not rooms or w.room in rooms] * (opening == "window")
        there += [d.id for d in work.world.doors if not rooms or set(d.rooms) & set(rooms)] * (opening == "door")
        if not there:
            raise InputError(f"There is no {opening} in {rooms[0] if rooms else 'this world'}.")
        return [({"near": named[0] if named else there[0] if rooms else opening}, {})]
    design = work.catalogue.designs.get(name)
    asked = relation
    if relation == "in":
        relation = "on" if design and is_small(name, work.catalogue) else "around" if name in known.SEATS else "beside"
    relation = "beside" if relation == "along" else relation
    if design and (design.mount is not None) != (relation == "above") and relation in ("on", "above"):
        relation = "on" if relation == "above" else "above"
    elif design and design.mount is not None and relation == "near":
        relation = "beside"
    # A seat "in" a table is at it, and what hangs "on" a thing is above it. Nothing goes inside another object.
    is_inside = asked == "in" and relation != "around" and TO not in noun.phrase.said
    if is_inside or (asked, relation) == ("above", "on"):
        work.grouper.omissions.ignore(f"{asked} the {noun.phrase.word}", about=name.replace("_", " "))
    is_each = bool(set(EACH) & set(noun.phrase.said)) or noun.phrase.is_plural
    choice = work.stock.choose(noun, near=room, seats=relation == "around", spares=is_each)
    anchors = choice.chosen if is_each else choice.chosen[:1]
    work.stock.latest = anchors if noun.phrase.word in PRONOUNS or "the" in noun.phrase.said else work.stock.latest
    extra = where if relation == "on" else {}
    rooms = sorted({thing.room for thing in choice.pool if thing.room}) if noun.room else []
    wanted: dict[str, object] = {"relation": relation, "rooms": tuple(rooms)}
    return [
        (
            {relation: work.stock.code([a]), **extra},
            {
                **wanted,
                "other": noun.phrase.meanings.get("object", a.category)
                if a.category.endswith(noun.phrase.stem)
                else a.category,
            },
        )
        for a in anchors
    ]
