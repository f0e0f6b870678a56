"""The lines that add things, or put them in the place of others."""

from dataclasses import replace

from simgen.coder.edit.intent import ObjectChange
from simgen.core.errors import InputError
from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.edit.alter import take_out
from simgen.rule_coder.edit.clauses import TO
from simgen.rule_coder.edit.context import UNSAID, EditContext
from simgen.rule_coder.edit.destinations import places_for
from simgen.rule_coder.edit.groups import OPENINGS, Noun, NounGroup
from simgen.rule_coder.edit.selection import EditObject, ObjectSelection
from simgen.rule_coder.parser.chunk import ARTICLES, EACH, Phrase
from simgen.rule_coder.parser.discourse import is_small
from simgen.rule_coder.parser.mentions import Mention, ParsedRequest
from simgen.rule_coder.parser.senses import mention_of
from simgen.rule_coder.parser.tokenize import parse_amount
from simgen.rule_coder.program.codegen import RawCode, format_call, new_variable
from simgen.rule_coder.program.place_options import sizes_for
from simgen.rule_coder.program.spaces import CallOptions
from simgen.rule_coder.unmet import with_article
from simgen.scene.assets.tables import load_room_kinds
from simgen.world.assets import Vec2

_COLOURS = {"red": "#b03a30", "green": "#3f7d4a", "blue": "#3a5fa0", "yellow": "#e0c040", "orange": "#d9822b"}
_COLOURS |= {"white": "#f0f0ec", "black": "#222222", "grey": "#8a8a8a", "gray": "#8a8a8a", "brown": "#7a5230"}
_COLOURS |= {"pink": "#e09ab0", "purple": "#70488f"}


def add(work: EditContext, group: NounGroup, point: Vec2 | None, carriers: list[EditObject] | None) -> list[EditObject]:
    phrase, stock = group.subject.phrase, work.stock
    if group.subject.room:
        work.grouper.pass_over([group.subject.room.word], phrase)
    rooms = [room for _, way in group.ways if "room" in way.meanings for room in stock.rooms(way)]
    colours = [word for word in phrase.said if word in _COLOURS][:1]
    look = {"colour": _COLOURS[colours[0]]} if colours else {}
    phrase = replace(phrase, said=[word for word in phrase.said if word not in colours])
    mention = _mention(work, phrase, rooms[0] if rooms else None)
    name, corners = mention.name, 4 if group.position == "in_each_corner" else 1
    is_small_thing = name in work.catalogue.designs and is_small(name, work.catalogue)
    places = places_for(work, group, name, None)
    if carriers and not group.links:
        relation = "on" if is_small_thing else "around" if name in known.SEATS else "near"
        places = [({relation: RawCode(thing.name)}, {}) for thing in carriers]
    elif point is not None:
        work.reading.ignore(group.position or "", *(relation for relation, _ in group.links))
        places = [({"at": point}, {"at": point, "rooms": tuple(rooms)})]
    amount, made = mention.amount.times(corners if mention.count < 4 else 1), []
    if any("either_side" in noun.phrase.joins for _, noun in group.links) and amount.count == 1:
        amount = amount.times(2)
    shares = [amount.count] * len(places)
    if group.links and (target := group.links[0][1].phrase).is_plural and not set(EACH) & set(target.said):
        shares = [len(range(index, amount.count, len(places))) for index in range(len(places))]
    for (where, wanted), count in zip(places, shares, strict=True):
        if not count:
            continue
        if is_small_thing and set(where) <= {"room"} and not group.position:
            tops = [t for t in stock.things if t.category in known.TABLES and where.get("room") in (None, t.room)]
            where = {"on": stock.code(tops[:1])} if tops else where
        where = where or _usual_room(work, name)
        number = {"count": count} if count > 1 else {}
        is_moved = "at" in where or any(
            str(where.get("near")).endswith(word) or f"{word}_" in str(where.get("near")) for word in OPENINGS
        )
        if "at" in where and count > 1:
            raise InputError(f"One point takes one object, and the change has {count}. Give each its own.")
        line = (
            format_call("move", RawCode(_maker(work, mention, **number, **look)), **where)
            if is_moved
            else _maker(work, mention, **where, **number, **look)
        )
        room = next(iter(wanted.get("rooms") or ()), None)  # type: ignore[call-overload]
        made.append(EditObject(new_variable(f"new_{name}", work.variables), name, room))
        work.intent.lines.append(f"{made[-1].name} = {line}")
        least, most = (amount.least, amount.most) if count == amount.count else (count, amount.most and count)
        work.intent.wants.append(replace(ObjectChange("add", name, least, most), **wanted))  # type: ignore[arg-type]
    stock.things += made
    stock.latest = stock.latest if group.links and is_small_thing else made
    return made


def replace_with(work: EditContext, groups: list[NounGroup], verb: str) -> bool:
    """As in "replace the sofa with a bed" and "turn the sofa into a bed"."""
    old, *new = groups
    if not new and old.links and TO in old.links[-1][1].phrase.said and old.links[-1][0] == "in":
        new = [NounGroup(old.links.pop()[1])]
    elif not new or (verb != "replace" and new[0].subject.phrase.joins):
        return False
    if new[0].ways and not old.ways:
        old.ways, new[0].ways = new[0].ways, []
    if "the" in new[0].subject.phrase.said or (verb == "replace" and new[0].carrier is None):
        raise InputError(
            'The offline coder replaces one kind of thing with a new one, as in "swap the sofa for a bed".'
        )
    choice = work.subjects(old)
    mention, count = _mention(work, new[0].subject.phrase, choice.chosen[0].room), len(choice.chosen)
    is_each = not mention.numbered and (count > 1 or mention.count == 1)
    each, spare = (
        (1, 0) if (is_each and mention.word != mention.stem) or count == mention.count else divmod(mention.count, count)
    )
    replaced, gone = (choice.chosen, []) if each else (choice.chosen[:spare], choice.chosen[spare:])
    if gone:
        work.intent.lines.append(format_call("remove", work.stock.code(gone)))
    work.reading.ignore(*[mention.measure.word] if mention.measure else [])
    work.grouper.passed_over += [word for word in new[0].subject.phrase.said if word in known.SCALES]
    line = format_call("replace", work.stock.code(replaced), mention.name, **({"count": each} if each > 1 else {}))
    made = EditObject(new_variable(f"new_{mention.name}", work.variables), mention.name, choice.chosen[0].room)
    work.want("remove", choice, line)
    work.intent.lines[-1] = f"{made.name} = {line}"
    total = each * count + spare
    if each and spare:
        work.intent.lines.append(_maker(work, mention, near=RawCode(f"{made.name}[0]"), count=spare))
    rooms = tuple(sorted({thing.room for thing in choice.pool if thing.room}))
    work.intent.wants.append(ObjectChange("add", mention.name, total, total, rooms=rooms))
    work.stock.things = [*(thing for thing in work.stock.things if thing not in choice.chosen), made]
    work.stock.latest = [made]
    for group in new[1:]:
        add(work, group, None, [made])
    return True


def recount(work: EditContext, group: NounGroup, word: str) -> None:
    """Add or remove things until there are as many as is said, or "double" or "half" as many as there were."""
    phrase = group.subject.phrase
    amount, rest = parse_amount(phrase.said, True)
    every = replace(phrase, said=["all", *(each for each in rest if each not in ARTICLES)])
    there = []
    if work.stock.has(every):
        there = work.subjects(NounGroup(Noun(every, group.subject.room), list(group.links), list(group.ways))).chosen
    wanted = amount.count if amount else {"double": 2 * len(there), "halve": len(there) // 2}.get(word, len(there))
    if wanted < len(there):
        take_out(work, ObjectSelection(there[wanted:], there))
    elif wanted > len(there) and word not in ("trim", "reduce"):
        rooms = {thing.room for thing in there}
        more = replace(phrase, said=[str(wanted - len(there)), *every.said[1:]])
        if len(rooms) == 1 and (room := rooms.pop()) and not (group.ways or group.links):
            group.ways = [("", work.grouper.room_phrase(room))]
        add(work, replace(group, subject=Noun(more)), None, None)
    else:
        raise InputError(f"There are {len(there)} of {phrase.stem.replace('_', ' ')} now, so that changes nothing.")


def add_wall(work: EditContext, ends: tuple[Vec2, Vec2]) -> None:
    (x0, y0), (x1, y1) = ends
    work.intent.lines.append(format_call("wall", *ends))
    work.intent.wants.append(ObjectChange("add", "wall", 1, 1, at=((x0 + x1) / 2, (y0 + y1) / 2)))


def _usual_room(work: EditContext, name: str) -> CallOptions:
    """The solver finds the room for usual furniture, and not for what a room only sometimes has."""
    kinds = load_room_kinds()
    rooms = [(room.id, kinds[room.kind]) for room in work.world.rooms if room.kind in kinds]
    design = work.catalogue.designs.get(name)
    if not (design and design.against) or any(name in entry.assets for _, kind in rooms for entry in kind.furniture):
        return {}
    found = [room for room, kind in rooms if any(name in entry.assets for entry in kind.extras)]
    return {"within": found} if found else {}


def _mention(work: EditContext, phrase: Phrase, room: str | None) -> Mention:
    name = phrase.meanings.get("object", "")
    kinds = [each.kind for each in work.world.rooms if each.id == room] or ["park"] * (not work.world.rooms)
    local = known.LOCAL_NAMES.get(kinds[0], {}).get(phrase.stem) if kinds else None
    name = local if local and (room or local in work.world.object_counts) else name
    if name not in work.catalogue.designs and not any(thing.category == name for thing in work.stock.things):
        raise InputError(
            f'The offline coder cannot add "{phrase.word}". Name an asset: `simgen assets list` shows them.'
        )
    said = [word for word in phrase.said if word not in (*UNSAID, *work.grouper.ids)]
    own = ParsedRequest()
    mention = mention_of(replace(phrase, said=said, meanings={"object": name}), own)
    work.grouper.pass_over(own.ignored, phrase)
    omissions = work.grouper.omissions
    if known.STAND_INS.get(phrase.stem) == name:
        omissions.stand_ins[phrase.text] = with_article(name)
    if mention.position:
        omissions.ignore("rows", about=phrase.text)
    is_sized = name in work.catalogue.designs and bool(sizes_for(mention, work.catalogue))
    if (mention.measure or mention.scale != 1) and not is_sized:
        omissions.ignore("the size", about=phrase.text)
    return mention


def _maker(work: EditContext, mention: Mention, **where: object) -> str:
    """The call that adds an asset, or a box like one that the world has."""
    if mention.name in work.catalogue.designs:
        return format_call("place", mention.name, **sizes_for(mention, work.catalogue), **where)
    model = next((item for item in work.world.objects if item.category == mention.name), None)
    if model is None or model.is_wall:
        raise InputError(f"The offline coder cannot add a {mention.word}. Choose a language model with --model.")
    if len(model.asset.parts) > 1:
        return format_call("place", mention.name, **where)
    return format_call("box", mention.name, size=model.asset.size, **{"colour": model.asset.parts[0].colour, **where})
