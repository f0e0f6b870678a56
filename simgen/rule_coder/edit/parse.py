"""Parsing a change against the world that it is for, and choosing the action for each of its clauses."""

from dataclasses import replace

from simgen.coder.edit.intent import EditIntent
from simgen.core.errors import InputError
from simgen.rule_coder import vocabulary as vocab
from simgen.rule_coder.edit.add import add_objects, add_rooms, add_wall, replace_objects, set_count
from simgen.rule_coder.edit.alter import clear_tops, move_objects, remove_objects, resize_objects, turn_objects
from simgen.rule_coder.edit.clauses import CAPABILITIES, TO, Clause, not_understood, split_clauses
from simgen.rule_coder.edit.context import EditContext
from simgen.rule_coder.edit.groups import EVERYTHING, OPENINGS, NounGroup, ObjectPhrase, SpaceLink
from simgen.rule_coder.edit.selection import EditObject
from simgen.rule_coder.edit.sizes import scale_factors
from simgen.rule_coder.expectation import weather_ranges
from simgen.rule_coder.parser.chunk import Phrase
from simgen.rule_coder.program.codegen import format_call
from simgen.rule_coder.unmet import list_unmet
from simgen.world.world import World

_LONGEST_CHANGE = 2000


def parse_edit(change: str, world: World) -> EditIntent:
    """Parse a change into lines of scene code and their expected effects.

    Only descriptive words, such as adjectives, may be ignored, since any other could reverse the meaning.

    Raises:
        InputError: If a clause is not understood, or names what the world does not have.
    """
    if len(change) > _LONGEST_CHANGE:
        raise InputError(
            f"The offline coder reads changes of up to {_LONGEST_CHANGE} characters. Make it in several edits."
        )
    context = EditContext(world)
    clauses = split_clauses(context.chunker.mask_ids(change))
    # What is to be kept must be known before the other clauses select their objects.
    for clause in sorted(clauses, key=lambda clause: clause.action != "keep"):
        _apply_clause(context, clause)
    intent = context.intent
    if context.parsed.style:
        intent.lines.append(format_call("style", **context.parsed.style))
        hours, fog = weather_ranges(context.parsed)
        intent.expected = replace(intent.expected, hours=hours, fog=fog)
    if not intent.lines:
        raise InputError(f'The offline coder is rule-based, and found no change in "{change[:200]}". {CAPABILITIES}')
    intent.ignored = context.chunker.passed_over
    intent.notes = context.selector.notes
    intent.spared = context.selector.spared
    intent.unmet = list(list_unmet(context.omissions, intent.expected))
    return intent


def _apply_clause(context: EditContext, clause: Clause) -> None:
    """Apply a clause. Raise `InputError` if it has no effect, or has words that are not understood."""
    parsed = context.parsed
    line_count = len(context.intent.lines)
    style = dict(parsed.style)
    if clause.action == "keep":
        _spare(context, clause)
    elif clause.wall:
        add_wall(context, *clause.wall)
    else:
        _apply_action(context, clause)
        if len(context.intent.lines) == line_count and parsed.style == style:
            raise not_understood(clause.text)
    if "palette" in parsed.style:
        parsed.ignored.append(str(parsed.style["palette"]))
    if parsed.ignored:
        raise not_understood(clause.text, parsed.ignored)


def _spare(context: EditContext, clause: Clause) -> None:
    """Record the objects and rooms that a clause says to keep."""
    clause.take("touch", "move", "remove", "change", "delete", "alone", "unchanged", "untouched", "as", "where")
    if {"else", "rest", "other", "others", "anything", "layout"}.intersection(clause.words):
        # Everything else is kept anyway.
        return
    words = clause.words[:1] + [word for word in clause.words[1:] if word not in ("it", "they", "place", "same")]
    groups, spaces = context.chunker.parse_groups(words)
    selector = context.selector
    things = [thing for group in groups for thing in context.select_subjects(group).chosen]
    for phrase in spaces:
        if "room" not in phrase.senses:
            raise not_understood(clause.text)
        rooms = selector.select_rooms(phrase)
        selector.spared.update(rooms)
        things += [thing for thing in selector.objects if thing.room in rooms and thing.category != "wall"]
    selector.spared.update(thing.name for thing in things)


def _apply_action(context: EditContext, clause: Clause) -> None:
    style = dict(context.parsed.style)
    if clause.action == "replace":
        clause.words = ["with" if word in ("for", "by") else word for word in clause.words]
    elif clause.action == "remove" and clause.take("fog", "mist", "haze"):
        context.parsed.style["fog"] = "none"
    elif clause.action == "make":
        clause.take("time", "weather")
    groups, spaces = context.chunker.parse_groups(clause.words)
    if context.parsed.style != style and not clause.size_changes:
        # The "it" of "make it night" is not an object.
        groups = [group for group in groups if group.phrase.word not in vocab.PRONOUNS]
    _share_places(context, groups)
    for phrase in spaces:
        if groups and "room" in phrase.senses and clause.verb == "give":
            # As in "give the hall a mirror and a bench".
            groups[0].spaces.append(SpaceLink("", phrase))
            _share_places(context, groups[::-1])
        else:
            _apply_to_space(context, clause, phrase)
    if any(group.phrase.category in OPENINGS for group in groups):
        raise InputError("The offline coder cannot change doors or windows. Choose a language model with `model=`.")
    may_replace = bool(groups) and clause.action in ("replace", "make", "turn") and not clause.size_changes
    if may_replace and replace_objects(context, groups, clause.action):
        return
    added: dict[int, list[EditObject]] = {}
    for group in groups:
        if not group.is_joined:
            raise not_understood(clause.text)
        added[id(group)] = _apply_to_group(context, clause, group, carriers=added.get(id(group.carrier)))


def _share_places(context: EditContext, groups: list[NounGroup]) -> None:
    """Give a group with no location the next group's location, as in "a table and two chairs in the kitchen"."""
    for earlier, later in zip(groups[-2::-1], groups[::-1], strict=False):
        if earlier.spaces or earlier.links or earlier.position:
            continue
        earlier.spaces = list(later.spaces)
        # In "a cup and a book on the desk", both go on the desk.
        is_alike = ("the" in earlier.phrase.modifiers) == ("the" in later.phrase.modifiers)
        if is_alike and not later.carrier and later.links and later.links[0].relation == "on":
            target = later.links[0].target.phrase
            is_other = target.word not in vocab.PRONOUNS and target.stem != earlier.phrase.stem
            if is_other and vocab.is_small(earlier.phrase.category, context.catalogue):
                earlier.links = list(later.links)


def _apply_to_group(
    context: EditContext, clause: Clause, group: NounGroup, carriers: list[EditObject] | None
) -> list[EditObject]:
    """Apply a clause's action to one of its groups. Return any objects that were added."""
    action = clause.action
    phrase = group.phrase
    is_definite = phrase.word in vocab.PRONOUNS or phrase.has_each or "the" in phrase.modifiers
    destination_links = [link for link in group.links if TO in link.target.phrase.modifiers]
    has_destination = bool(destination_links) or any(TO in space.phrase.modifiers for space in group.spaces)
    for link in destination_links:
        # "To" and "into" share the TO marker, but nothing can be put inside an object.
        if link.relation == "in" and "into" in clause.text.split():
            context.omissions.ignore(f"into the {link.target.phrase.word}", about=phrase.text)

    if (action == "remove" and not has_destination) or (action == "" and "no" in phrase.modifiers):
        phrase.modifiers = [word for word in phrase.modifiers if word != "no"]
        is_one_piece = not phrase.is_plural and phrase.category != EVERYTHING
        if clause.verb == "empty" or (clause.verb == "clear" and is_one_piece):
            clear_tops(context, group)
        else:
            remove_objects(context, context.select_subjects(group))
    elif action == "move" or clause.verb == "take" or (action == "add" and is_definite and clause.verb != "add"):
        # "Take the lamp to the study" and "put the lamp on the desk" are moves too.
        move_objects(context, group, clause)
    elif action == "turn":
        turn_objects(context, group, clause)
    elif action == "count":
        set_count(context, group, clause.verb.split()[0])
    elif action == "make" and clause.size_changes:
        resize_objects(context, group, clause)
    elif action == "add" or (action == "" and {"more", "another"}.intersection(phrase.modifiers)):
        added = add_objects(context, group, clause.point, carriers)
        can_hang = vocab.is_mounted(phrase.category, context.catalogue)
        if (clause.verb == "stack" and not group.links) or (clause.verb == "hang" and not can_hang):
            context.omissions.ignore(clause.verb, about=phrase.text)
        return added
    else:
        raise not_understood(clause.text)
    return []


def _apply_to_space(context: EditContext, clause: Clause, phrase: Phrase) -> None:
    """Apply a clause whose subject is a room, a place or the ground."""
    kind = phrase.senses.get("room")
    is_ground = phrase.stem == "ground" or ("setting" in phrase.senses and not context.world.rooms)
    sets_style = clause.action == "make" and bool(context.parsed.style) and not clause.size_changes
    if kind and clause.verb.startswith(("empty", "clear")):
        everything = Phrase(word=EVERYTHING, stem=EVERYTHING, senses={"object": EVERYTHING})
        remove_objects(context, context.select_subjects(NounGroup(ObjectPhrase(everything, phrase))))
    elif kind and clause.action == "add" and "the" not in phrase.modifiers:
        add_rooms(context, phrase)
    elif is_ground and clause.size_changes:
        _resize_ground(context, clause)
    elif kind and clause.action in ("remove", "move", "make", "replace", "turn") and not sets_style:
        # If the room does not exist, this raises a more useful error.
        context.selector.select_rooms(phrase)
        raise InputError(
            f'The offline coder cannot do "{clause.text[:200]}", since that would lay all the rooms out anew. '
            "It can add a room, or empty one. For more, choose a language model with `model=`."
        )
    elif clause.size_changes or not (clause.action in ("make", "") or "setting" in phrase.senses):
        raise not_understood(clause.text)
    else:
        # As in "make the flat dark": the style is set already, and holds for the whole world.
        context.chunker.pass_over(phrase.modifiers, phrase)
        if kind and kind != "room" and len(context.world.rooms) > 1:
            context.omissions.ignore(f"only the {phrase.word}", about=clause.text)


def _resize_ground(context: EditContext, clause: Clause) -> None:
    _, _, width, depth = context.world.bounds
    factors = scale_factors(clause.size_changes, (width, depth, 1.0), is_ground=True)
    size = (round(width * factors[0], 2), round(depth * factors[1], 2))
    context.intent.lines.append(format_call("ground", *size))
    context.intent.expected = replace(context.intent.expected, size=size)
