"""The parser's last stage: sorting the mentions by role, and merging "the table" with the table named before."""

from collections import Counter
from dataclasses import replace

from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.parser.mentions import REST, Mention, ParsedRequest
from simgen.rule_coder.parser.tokenize import Amount, exactly
from simgen.scene.assets.catalogue import is_a
from simgen.scene.assets.tables import RoomKind

_MAIN_ROOM_OF_VENUE = {"restaurant": "dining_room", "cafe": "dining_room", "library": "reading_room"}
_BUSINESSES = ("cafe", "restaurant", "library", "gallery", "gym")
"""The size given for one of these covers the whole building, including its other rooms."""
_ALSO_CALLED = {"break_room": "kitchen", "open_office": "office", "study": "office", "restroom": "bathroom"}


def resolve_mentions(parsed: ParsedRequest, mentions: list[Mention], room_kinds: dict[str, RoomKind]) -> None:
    """Fill the lists of `parsed`, with one mention for each thing that the request asks for."""
    _sort_by_role(parsed, mentions)
    _resolve_main_room(parsed)
    _resolve_room_parts(parsed)
    _resolve_definite_rooms(parsed)
    _move_sizes_to_whole(parsed)
    _resolve_doors(parsed)
    _count_rooms_once(parsed)
    _widen_denials(parsed, room_kinds)
    for mention in parsed.objects:
        _choose_local_name(mention, parsed)
    _drop_doubled_stand_ins(parsed)
    _resolve_definite_objects(parsed, room_kinds)
    _resolve_links(parsed)
    _distribute_over_owners(parsed)


def _sort_by_role(parsed: ParsedRequest, mentions: list[Mention]) -> None:
    """Add each mention to the list for its role. A second setting is dropped, with its contents."""
    whole = parsed.whole
    lists = {"room": parsed.rooms, "object": parsed.objects, "place": parsed.places, "parameter": parsed.parameters}
    for mention in mentions:
        holder = mention.within
        if mention.role == "setting" and (mention.name != whole.name or (mention is not whole and not mention.refers)):
            parsed.drop(mention)
        elif mention is whole and mention.numbered and mention.count != 1:
            parsed.ignore_count(mention)
        elif holder and holder.role == "setting" and holder.name != whole.name:
            parsed.drop(mention)
        elif mention.role != "setting":
            lists[mention.role].append(mention)


def _merge(mention: Mention, into: Mention) -> None:
    """Copy the attributes of a definite reference, such as "the kitchen", into its antecedent."""
    into.scale *= mention.scale
    if mention.fill is not None:
        into.fill = mention.fill
    into.measure = into.measure or mention.measure
    into.shape = into.shape or mention.shape
    into.mutual = into.mutual or mention.mutual
    into.position = into.position or mention.position
    into.link = into.link or mention.link
    into.within = into.within or mention.within


def _resolve_main_room(parsed: ParsedRequest) -> None:
    """Map "the hall" of a factory or the like to its main room. Do the same for a door into "the factory"."""
    main_kind = vocab.MAIN_ROOMS.get(parsed.whole.name, "")
    if main_kind and not any(room.name == "hall" and not room.refers for room in parsed.rooms):
        for room in parsed.rooms:
            if room.stem == "hall":
                room.name = main_kind
    main_room = Mention("room", main_kind, parsed.whole.word, refers=True)
    doors = [[main_room if side.role == "setting" else side for side in door] for door in parsed.doors]
    parsed.doors = [(first, second) for first, second in doors if first.name and second.name and first is not second]


def _resolve_room_parts(parsed: ParsedRequest) -> None:
    """Give "one bedroom" and "the other" their `share` of the bedrooms that were counted."""
    taken: Counter[str] = Counter()
    for mention in [room for room in parsed.rooms if room.part]:
        group = next(room for room in parsed.rooms if room.name == mention.name)
        if group is mention:
            continue
        start = taken[mention.name] % max(1, group.count)
        stop = group.count if mention.part == REST else min(group.count, start + mention.part)
        taken[mention.name] = stop
        mention.share = slice(start, stop)
        parsed.rooms.remove(mention)
        if mention.measure:
            parsed.ignore(f"the size of one {mention.stem}", about=group.text)
        if mention.scale != 1 or mention.fill is not None or mention.shape:
            parsed.ignore(f"what is said of one {mention.stem}", about=group.text)


def _resolve_definite_rooms(parsed: ParsedRequest) -> None:
    whole = parsed.whole
    for mention in [room for room in parsed.rooms if room.refers]:
        others = [room for room in parsed.rooms if room is not mention]
        same = [room for room in others if room.name == mention.name]
        same = same or [room for room in others if _ALSO_CALLED.get(room.name) == mention.name]
        if same:
            mention.name = same[0].name
            antecedent = same[0]
        elif mention.name == "room" and (whole.name or others):
            # In "every room" and "the corner of the room", no new room is meant.
            antecedent = others[0] if len(others) == 1 and not whole.name else whole
        else:
            continue
        parsed.rooms.remove(mention)
        _merge(mention, antecedent)


def _move_sizes_to_whole(parsed: ParsedRequest) -> None:
    """With no setting, the size and the shape of the only room or place are those of the world."""
    whole = parsed.whole
    rooms = parsed.rooms
    if rooms and not whole.name and rooms[0].count == 1:
        first, *others = rooms
        if not others or (first.name in _BUSINESSES and not any(room.measure for room in others)):
            whole.measure = first.measure or whole.measure
            whole.shape = first.shape or whole.shape
            first.measure = first.shape = None
    for place in parsed.places:
        if place.measure and (rooms or whole.measure or whole.name):
            parsed.ignore(place.measure.word, about=place.text)
        elif place.measure:
            whole.measure = place.measure
    parsed.ignore(*(f"{room.shape}-shaped {room.word}" for room in rooms if room.shape))


def _resolve_doors(parsed: ParsedRequest) -> None:
    """Expand "all the rooms open off the hall" into one door for each named room."""
    doors = []
    for first, second in parsed.doors:
        rooms = [first]
        if first.is_any_room:
            rooms = [room for room in parsed.rooms if room.name != second.name and room.count and not room.link]
        doors += [(room, second) for room in rooms]
    parsed.doors = doors


def _count_rooms_once(parsed: ParsedRequest) -> None:
    """Leave out a first room that only sums up the others, as in "three rooms: a kitchen, a bedroom and a study"."""
    if not parsed.rooms:
        return
    total, *named = parsed.rooms
    if any(mention.within is total for mention in parsed.objects):
        return
    is_divided = any(room.name in (total.name, _MAIN_ROOM_OF_VENUE.get(total.name)) for room in named)
    if is_divided and (total.name in _MAIN_ROOM_OF_VENUE or total.stem.startswith(("data", "museum"))):
        # A restaurant that has a dining room is the building, not another room.
        parsed.rooms = named
    listed = sum(room.count for room in named)
    if total.name == "room" and total.numbered and 1 < listed <= total.count:
        total.amount = exactly(total.count - listed)
        parsed.is_complete = True
        if not total.count:
            parsed.rooms = named


def _usual_entries(kind: RoomKind | None) -> list[tuple[str, ...]]:
    """The alternatives for each piece of a room's usual furniture, with the usual choice first."""
    return [entry.assets for entry in (*kind.furniture, *kind.extras)] if kind else []


def _widen_denials(parsed: ParsedRequest, room_kinds: dict[str, RoomKind]) -> None:
    """Apply "no TV" to the whole world if it follows a comma, or a room that usually has no TV anyway."""
    for mention in parsed.objects:
        room = mention.within
        if mention.count or room is None or room.role != "room" or room.share is not None:
            continue
        entries = _usual_entries(room_kinds.get(room.name))
        is_usual = any(is_a(asset, mention.name) for assets in entries for asset in assets)
        is_wanted = any(other.count and is_a(other.name, mention.name) for other in parsed.objects)
        if not is_wanted and (mention.is_aside or not is_usual):
            mention.within = None
            mention.each = False


def _choose_local_name(mention: Mention, parsed: ParsedRequest) -> None:
    """Choose the asset that a noun means in its room or setting: a sink in a kitchen is a `kitchen_sink`."""
    if mention.within and mention.within.role in ("setting", "parameter"):
        if mention.within.role == "parameter":
            parsed.ignore(f"in {mention.within.word}", about=mention.text)
        mention.within = None
        mention.each = False
    setting = parsed.whole.name
    holder = mention.within or (mention.target.within if mention.target else None)
    if holder is None:
        kinds = [setting or room.name for room in parsed.rooms] or [setting]
    elif holder.role == "place":
        kinds = ["yard" if setting in vocab.HOMES else setting]
    else:
        kinds = [holder.name]
    names = {vocab.LOCAL_NAMES.get(kind, {}).get(mention.stem) for kind in kinds}
    if len(names) == 1:
        mention.name = names.pop() or mention.name
    if mention.stem == "box" and (parsed.rooms or (mention.link and mention.link.relation == "on")):
        mention.name = "cardboard_box"


def _drop_doubled_stand_ins(parsed: ParsedRequest) -> None:
    """Drop a support whose stand-in is the object on it. "A TV on a TV stand" would otherwise stack two TVs."""
    for mention in list(parsed.objects):
        support = mention.target if mention.link and mention.link.relation == "on" else None
        if support in parsed.objects and vocab.STAND_INS.get(support.stem) == support.name == mention.name:
            parsed.drop(support)
            parsed.objects.remove(support)
            mention.link = support.link
            mention.position = mention.position or support.position


def _resolve_definite_objects(parsed: ParsedRequest, room_kinds: dict[str, RoomKind]) -> None:
    for mention in [mention for mention in parsed.objects if mention.refers]:
        if mention not in parsed.objects:
            continue
        antecedent = _find_same_objects(mention, parsed.objects)
        if antecedent is None:
            if mention.name == "table":
                mention.name = _usual_table([mention.within] if mention.within else parsed.rooms, room_kinds)
        elif not (mention.part and _split_group(mention, antecedent, parsed)):
            parsed.objects.remove(mention)
            mention.name = antecedent.name
            _merge(mention, antecedent)
            _redirect_links(mention, antecedent, parsed)


def _find_same_objects(mention: Mention, objects: list[Mention]) -> Mention | None:
    """The antecedent of "the table": a mention of the same category, else of a subcategory, else of a similar name."""
    others = [
        other
        for other in objects
        if other is not mention and other.count and other.target is not mention and _may_share_room(other, mention)
    ]
    same = [other for other in others if other.name == mention.name]
    same += [other for other in others if is_a(other.name, mention.name)]
    same += [other for other in others if other.stem.endswith(mention.stem) or other.name.startswith(mention.stem)]
    return same[0] if same else None


def _may_share_room(first: Mention, second: Mention) -> bool:
    if first.within is None or second.within is None:
        return True
    return first.within.is_any_room or second.within.is_any_room or first.within.name == second.within.name


def _usual_table(rooms: list[Mention], room_kinds: dict[str, RoomKind]) -> str:
    assets = [entry[0] for room in rooms for entry in _usual_entries(room_kinds.get(room.name))]
    return next((asset for asset in assets if is_a(asset, "table")), "table")


def _split_group(part: Mention, group: Mention, parsed: ParsedRequest) -> bool:
    """Split a `part`, such as "two of them by the wall", off its `group`. Return False if it has no own placement."""
    if not group.numbered and part.part > group.count:
        group.amount = exactly(part.part)
        group.numbered = True
    number = group.count if part.part == REST else min(part.part, group.count)
    for other, link in parsed.links_to(part):
        if part.part == REST:
            parsed.ignore_count(other)
        else:
            other.amount = other.amount.times(number)
            other.numbered = True
            other.link = replace(link, each=False, is_to_some=True)
    if not (part.link or part.position or part.within not in (None, group.within)):
        return False
    is_all = number == group.count or part.each != group.each or bool(part.link and part.link.each)
    part.amount = exactly(number)
    part.numbered = True
    part.refers = False
    part.within = part.within or group.within
    group.amount = exactly(group.count - number)
    if is_all:
        parsed.objects.remove(group)
        _redirect_links(group, part, parsed)
    return True


def _redirect_links(old: Mention, new: Mention, parsed: ParsedRequest) -> None:
    for other, link in parsed.links_to(old):
        other.link = None if other is new else replace(link, target=new)


def _resolve_links(parsed: ParsedRequest) -> None:
    """Drop links to objects that are not built. Put each target that has no room in the room of its subject."""
    has_only_rooms = bool(parsed.rooms) and not parsed.whole.name
    for mention in parsed.objects:
        if mention.stated_link and mention.count and not mention.numbered and not has_only_rooms:
            # "A picture above the sofa" does not say that the flat has no other.
            mention.amount = replace(mention.amount, most=None)
        target = mention.target
        if target is None or target.role != "object":
            continue
        if target not in parsed.objects or not target.count:
            mention.link = None
        elif target.within is None:
            target.within = mention.within
            target.each = mention.each


def _distribute_over_owners(parsed: ParsedRequest) -> None:
    """Make the amount per owner in "desks with monitors" and "three desks with a monitor", as if "each" were said."""
    for mention in parsed.objects:
        link = mention.link
        owner = link.target if link else mention.within
        if not mention.count or owner is None or owner.role == "place" or owner.count < 2:
            continue
        if link is None:
            is_owned = not owner.refers
        else:
            is_owned = not link.is_to_some and (link.relation in ("with", "on") or mention.name in vocab.SEATS)
        is_single = mention.count == 1 and not mention.stated_link and not mention.refers
        if not (is_owned and (mention.is_bare_plural or is_single)):
            continue
        if mention.is_bare_plural:
            are_table_seats = mention.name in vocab.SEATS and owner.name.endswith("table")
            mention.amount = Amount(4 if are_table_seats else 1, 1, None)
        if link:
            mention.link = replace(link, each=True)
        else:
            mention.each = True
