"""The actions that add objects, walls and rooms, replace objects, or change how many there are."""

import math
from dataclasses import replace

from simgen.coder.edit.intent import ObjectChange
from simgen.core.errors import InputError
from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.edit.alter import remove_objects
from simgen.rule_coder.edit.clauses import FROM, TO
from simgen.rule_coder.edit.context import Destination, EditContext
from simgen.rule_coder.edit.groups import OPENINGS, NounGroup, ObjectPhrase, SpaceLink
from simgen.rule_coder.edit.selection import EditObject, ObjectSelection
from simgen.rule_coder.parser.chunk import Phrase
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest, spaced
from simgen.rule_coder.parser.senses import make_mention
from simgen.rule_coder.parser.tokenize import parse_amount
from simgen.rule_coder.program.codegen import RawCode, format_call
from simgen.rule_coder.program.place_options import size_options
from simgen.rule_coder.program.spaces import CallOptions
from simgen.rule_coder.unmet import with_article
from simgen.scene.assets.tables import load_room_kinds
from simgen.world.assets import Vec2

_NOT_MODIFIERS = ("more", "extra", "additional", "new", FROM, TO)
_MAX_NEW_ROOMS = 100


def add_objects(
    context: EditContext, group: NounGroup, point: Vec2 | None = None, carriers: list[EditObject] | None = None
) -> list[EditObject]:
    """Add a group's objects where it says, at a `point`, or with the `carriers` that were just added. Return them."""
    selector = context.selector
    if group.subject.room:
        context.chunker.pass_over([group.subject.room.word], group.phrase)
    rooms = selector.rooms_of(group)
    colour = next((word for word in group.phrase.modifiers if word in vocab.COLOURS), "")
    mention = _new_mention(context, group.phrase.without([colour]), rooms[0] if rooms else None)
    is_small = vocab.is_small(mention.name, context.catalogue)

    destinations = context.find_destinations(group, mention.name, current_room=None)
    if carriers and not group.links:
        relation = "around" if mention.name in vocab.SEATS else "near"
        destinations = [Destination({"on" if is_small else relation: RawCode(each.name)}) for each in carriers]
    elif point is not None:
        context.parsed.ignore(group.position or "", *(link.relation for link in group.links))
        destinations = [Destination({"at": point}, {"at": point, "rooms": tuple(rooms)})]

    amount = mention.amount
    if group.position == "in_each_corner" and amount.count < 4:
        amount = amount.times(4)
    if amount.count == 1 and any("either_side" in link.target.phrase.joins for link in group.links):
        amount = amount.times(2)
    added = []
    for destination, count in zip(destinations, _counts(group, amount.count, len(destinations)), strict=True):
        if not count:
            continue
        options = destination.options
        if is_small and not group.position:
            options = _on_a_table(context, options)
        options = options or _usual_rooms(context, mention.name)
        thing = context.new_object(mention.name, next(iter(destination.expected.get("rooms", ())), None))
        added.append(thing)
        context.intent.lines.append(f"{thing.name} = {_format_addition(context, mention, count, colour, options)}")
        least = amount.least if count == amount.count else count
        most = amount.most if count == amount.count or amount.most is None else count
        context.intent.wants.append(ObjectChange("add", mention.name, least, most, **destination.expected))
    selector.objects += added
    if not (group.links and is_small):
        selector.latest = added
    return added


def _counts(group: NounGroup, count: int, destinations: int) -> list[int]:
    """The count for each destination. "Four vases on the tables" is divided among them, and "on each" is repeated."""
    if group.links and (target := group.links[0].target.phrase).is_plural and not target.has_each:
        return [len(range(index, count, destinations)) for index in range(destinations)]
    return [count] * destinations


def _on_a_table(context: EditContext, options: CallOptions) -> CallOptions:
    """Replace `options` that give at most a room with options that put a small object on a table, if there is one."""
    if options.keys() <= {"room"}:
        for thing in context.selector.objects:
            if thing.category in vocab.TABLES and options.get("room") in (None, thing.room):
                return {"on": context.selector.to_code([thing])}
    return options


def _usual_rooms(context: EditContext, category: str) -> CallOptions:
    """The `within` option for the rooms that list a category as an extra. The solver handles standard furniture."""
    kinds = load_room_kinds()
    rooms = {room.id: kinds[room.kind] for room in context.world.rooms if room.kind in kinds}
    design = context.catalogue.designs.get(category)
    is_usual = any(category in entry.assets for kind in rooms.values() for entry in kind.furniture)
    found = [room for room, kind in rooms.items() if any(category in entry.assets for entry in kind.extras)]
    return {"within": found} if found and design and design.against and not is_usual else {}


def _format_addition(context: EditContext, mention: Mention, count: int, colour: str, where: CallOptions) -> str:
    if "at" in where and count > 1:
        raise InputError(f"One point takes one object, and the change has {count}. Give each its own.")
    options: CallOptions = {"count": count} if count > 1 else {}
    if colour:
        options["colour"] = vocab.COLOURS[colour]
    neighbour = str(where.get("near"))
    if "at" in where or any(neighbour.endswith(word) or f"{word}_" in neighbour for word in OPENINGS):
        # Only `move` can push other objects away from a point, or place an object near a door or a window.
        return format_call("move", RawCode(_format_creation(context, mention, options)), **where)
    return _format_creation(context, mention, where | options)


def _format_creation(context: EditContext, mention: Mention, options: CallOptions) -> str:
    """The call that adds a catalogue asset, or a copy of one of the world's custom objects."""
    if mention.name in context.catalogue.designs:
        return format_call("place", mention.name, **size_options(mention, context.catalogue), **options)
    existing = next((item for item in context.world.objects if item.category == mention.name), None)
    if existing is None or existing.is_wall:
        raise InputError(f"The offline coder cannot add a {mention.word}. Choose a language model with `model=`.")
    if len(existing.asset.parts) > 1:
        return format_call("place", mention.name, **options)
    return format_call(
        "box", mention.name, size=existing.asset.size, **{"colour": existing.asset.parts[0].colour, **options}
    )


def _new_mention(context: EditContext, phrase: Phrase, room: str | None) -> Mention:
    """The mention for objects that are to be added to a room. Unsupported details are reported."""
    category = _local_category(context, phrase, room)
    is_asset = category in context.catalogue.designs
    if not is_asset and not any(thing.category == category for thing in context.selector.objects):
        raise InputError(
            f'The offline coder cannot add "{phrase.word}". Name an asset: `simgen assets list` shows them.'
        )
    log = ParsedRequest()
    plain = phrase.without((*_NOT_MODIFIERS, *context.chunker.ids))
    mention = make_mention(replace(plain, senses={"object": category}), log)
    context.chunker.pass_over(log.ignored, phrase)
    if vocab.STAND_INS.get(phrase.stem) == category:
        context.omissions.stand_ins[phrase.text] = with_article(category)
    if mention.position:
        context.omissions.ignore("rows", about=phrase.text)
    if mention.is_sized and not (is_asset and size_options(mention, context.catalogue)):
        context.omissions.ignore("the size", about=phrase.text)
    return mention


def _local_category(context: EditContext, phrase: Phrase, room: str | None) -> str:
    """The asset that a noun means in a room's kind. Outdoors, the park variant is used if the world has one already."""
    world = context.world
    kind = next((each.kind for each in world.rooms if each.id == room), "") if world.rooms else "park"
    local = vocab.LOCAL_NAMES.get(kind, {}).get(phrase.stem)
    return local if local and (room or local in world.object_counts) else phrase.category


def replace_objects(context: EditContext, groups: list[NounGroup], action: str) -> bool:
    """Apply "replace the sofa with a bed" or "turn the sofa into a bed". Return False for any other form."""
    old, *others = groups
    if not others and old.links and old.links[-1].relation == "in" and TO in old.links[-1].target.phrase.modifiers:
        others = [NounGroup(old.links.pop().target)]
    elif not others or (action != "replace" and others[0].phrase.joins):
        return False
    new, *extras = others
    if new.spaces and not old.spaces:
        old.spaces, new.spaces = new.spaces, []
    if "the" in new.phrase.modifiers or (action == "replace" and new.carrier is None):
        raise InputError(
            'The offline coder replaces one kind of thing with a new one, as in "swap the sofa for a bed".'
        )
    selection = context.select_subjects(old)
    mention = _new_mention(context, new.phrase, selection.chosen[0].room)
    if mention.measure:
        context.parsed.ignore(mention.measure.word)
    context.chunker.passed_over += [word for word in new.phrase.modifiers if word in vocab.SCALES]
    replacement = _write_replacement(context, selection, mention)
    for group in extras:
        add_objects(context, group, carriers=[replacement])
    return True


def _write_replacement(context: EditContext, selection: ObjectSelection, mention: Mention) -> EditObject:
    """Write the lines that replace the selected objects with a mention's objects. Return the new `EditObject`."""
    selector = context.selector
    old = selection.chosen
    is_one_for_one = mention.is_bare_plural and (len(old) > 1 or mention.count == 1)
    total = len(old) if is_one_for_one else mention.count
    per_old_object, remainder = divmod(total, len(old))
    replaced = old if per_old_object else old[:remainder]
    if len(replaced) < len(old):
        context.intent.lines.append(format_call("remove", selector.to_code(old[remainder:])))
    new = context.new_object(mention.name, old[0].room)
    options = {"count": per_old_object} if per_old_object > 1 else {}
    line = format_call("replace", selector.to_code(replaced), mention.name, **options)
    context.add_line("remove", selection, f"{new.name} = {line}")
    if per_old_object and remainder:
        near = {"near": RawCode(f"{new.name}[0]"), "count": remainder}
        context.intent.lines.append(_format_creation(context, mention, near))
    context.intent.wants.append(ObjectChange("add", mention.name, total, total, rooms=selection.rooms))
    selector.remove(old)
    selector.objects.append(new)
    selector.latest = [new]
    return new


def set_count(context: EditContext, group: NounGroup, verb: str) -> None:
    """Add or remove objects to reach the stated number, or to double or halve the current number."""
    phrase = group.phrase
    amount, rest = parse_amount(phrase.modifiers)
    adjectives = [word for word in rest if word not in vocab.ARTICLES]
    every = ObjectPhrase(replace(phrase, modifiers=["all", *adjectives]), group.subject.room)
    present = []
    if context.selector.has(every.phrase, context.selector.rooms_of(group)):
        present = context.select_subjects(NounGroup(every, list(group.links), list(group.spaces))).chosen
    count = len(present)
    wanted = amount.count if amount else {"double": 2 * count, "halve": count // 2}.get(verb, count)
    if wanted < count:
        remove_objects(context, ObjectSelection(present[wanted:], present))
    elif wanted > count and verb not in ("trim", "reduce"):
        rooms = {thing.room for thing in present}
        if len(rooms) == 1 and (room := rooms.pop()) and not (group.spaces or group.links):
            group.spaces = [SpaceLink("", context.chunker.room_phrase(room))]
        more = replace(phrase, modifiers=[str(wanted - count), *adjectives])
        add_objects(context, replace(group, subject=ObjectPhrase(more)))
    else:
        raise InputError(f"There are {count} of {spaced(phrase.stem)} now, so that changes nothing.")


def add_wall(context: EditContext, start: Vec2, end: Vec2) -> None:
    middle = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
    context.intent.lines.append(format_call("wall", start, end))
    context.intent.wants.append(ObjectChange("add", "wall", 1, 1, at=middle))


def add_rooms(context: EditContext, phrase: Phrase) -> None:
    """Add rooms, with their usual furniture unless they are to be empty."""
    kind = phrase.senses["room"]
    mention = make_mention(replace(phrase.without(_NOT_MODIFIERS), senses={"room": kind}), context.parsed)
    measure = mention.measure
    sides = measure.sides[:2] if measure else ()
    area = measure.area if measure else None
    if len(sides) == 2:
        area = math.prod(sides)
    if mention.scale != 1 or mention.shape or mention.fill or (measure and not area):
        context.omissions.ignore(f"what is said of the {phrase.word}", about=phrase.text)
    elif sides:
        context.omissions.ignore("the proportions", about=phrase.text)
    has_furniture = kind in load_room_kinds()
    if not has_furniture and mention.fill != 0:
        context.omissions.stand_ins[phrase.text] = "a plain room"
    elif vocab.STAND_INS.get(phrase.stem) == kind:
        context.omissions.stand_ins[phrase.text] = with_article(kind)

    line = format_call("room", kind, area=float(area)) if area else format_call("room", kind)
    if has_furniture and mention.fill != 0:
        line = f"furnish({line})"
    intent = context.intent
    intent.lines += [line] * min(mention.count, _MAX_NEW_ROOMS)
    before = intent.expected.rooms.get(kind, context.world.room_counts.get(kind, 0))
    intent.expected = replace(intent.expected, rooms=intent.expected.rooms | {kind: before + mention.count})
    intent.builds = True
