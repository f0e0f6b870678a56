"""Reading a change by rule, against the world that it is for."""

from dataclasses import replace

from simgen.coder.edit.intent import EditIntent
from simgen.core.errors import InputError
from simgen.rule_coder.edit.add import add, add_wall, recount, replace_with
from simgen.rule_coder.edit.alter import move, remove, turn
from simgen.rule_coder.edit.clauses import TO, Clause, clauses
from simgen.rule_coder.edit.context import ABLE, EditContext, not_understood
from simgen.rule_coder.edit.groups import EVERYTHING, OPENINGS, NounGroup
from simgen.rule_coder.edit.resize import resize
from simgen.rule_coder.edit.rooms import change_space
from simgen.rule_coder.edit.selection import EditObject
from simgen.rule_coder.expectation import build_expectation
from simgen.rule_coder.parser.chunk import EACH, PRONOUNS
from simgen.rule_coder.parser.discourse import is_small
from simgen.rule_coder.parser.mentions import ParsedRequest
from simgen.rule_coder.program.codegen import format_call
from simgen.rule_coder.program.spaces import ProgramPlan
from simgen.rule_coder.unmet import list_unmet
from simgen.scene.assets.catalogue import load_catalogue
from simgen.world.world import World

_LONGEST = 2000


def parse_edit(change: str, world: World) -> EditIntent:
    """Raises `InputError` if a clause is not understood, or names what the world does not have.

    Only a word that describes a thing may be passed over. Any other could turn the meaning round.
    """
    if len(change) > _LONGEST:
        raise InputError(f"The offline coder reads changes of up to {_LONGEST} characters. Make it in several edits.")
    work = EditContext(world)
    intent, style, ignored = work.intent, work.reading.style, work.reading.ignored
    for clause in sorted(clauses(work.grouper.without_ids(change)), key=lambda clause: clause.verb != "keep"):
        before = len(intent.lines), dict(style)
        if clause.verb == "keep":
            _spare(work, clause)
        elif not _follow(work, clause) or before == (len(intent.lines), style):
            raise not_understood(clause.text)
        if "palette" in style:
            ignored.append(str(style["palette"]))
        if ignored:
            raise not_understood(clause.text, ignored)
    if style:
        intent.lines.append(format_call("style", **style))
        weather = build_expectation(ParsedRequest(style=style), ProgramPlan("", []), work.catalogue)
        intent.expected = replace(intent.expected, hours=weather.hours, fog=weather.fog)
    if not intent.lines:
        raise InputError(f'The offline coder is rule-based, and found no change in "{change[:200]}". {ABLE}')
    intent.ignored, intent.notes, intent.spared = work.grouper.passed_over, work.stock.notes, work.stock.spared
    intent.unmet = list(list_unmet(work.grouper.omissions, intent.expected))
    return intent


def _spare(work: EditContext, clause: Clause) -> None:
    """What is to be kept is left out of whatever the other clauses choose."""
    clause.take("touch", "move", "remove", "change", "delete", "alone", "unchanged", "untouched", "as", "where")
    if {"else", "rest", "other", "others", "anything", "layout"} & set(clause.words):
        return
    clause.words = clause.words[:1] + [word for word in clause.words[1:] if word not in ("it", "they", "place", "same")]
    groups, loose = work.grouper.groups(clause.words)
    spared = [thing for group in groups for thing in work.subjects(group).chosen]
    for _, phrase in loose:
        if "room" not in phrase.meanings:
            raise not_understood(clause.text)
        work.stock.spared.update(rooms := work.stock.rooms(phrase))
        spared += [thing for thing in work.stock.things if thing.room in rooms and thing.category != "wall"]
    work.stock.spared |= {thing.name for thing in spared}


def _follow(work: EditContext, clause: Clause) -> bool:
    """Write the lines for a clause, and tell whether it was within the rules."""
    verb, style = clause.verb, dict(work.reading.style)
    if clause.wall:
        add_wall(work, clause.wall)
        return True
    if verb == "replace":
        clause.words = [{"for": "with", "by": "with"}.get(word, word) for word in clause.words]
    if verb == "remove" and clause.take("fog", "mist", "haze"):
        work.reading.style["fog"] = "none"
    clause.take(*("time", "weather") * (verb == "make"))
    groups, loose = work.grouper.groups(clause.words)
    if work.reading.style != style and not clause.sizings:
        groups = [group for group in groups if group.subject.phrase.word not in PRONOUNS]
    _share(groups)
    if not groups:
        return all(change_space(work, clause, phrase) for _, phrase in loose)
    for _, phrase in loose:
        if "room" in phrase.meanings and clause.word == "give":
            groups[0].ways.append(("", phrase))
            _share(groups[::-1])
        elif not change_space(work, clause, phrase):
            return False
    if any(group.subject.phrase.meanings.get("object") in OPENINGS for group in groups):
        raise InputError("The offline coder cannot change doors or windows. Choose a language model with --model.")
    if verb in ("replace", "make", "turn") and not clause.sizings and replace_with(work, groups, verb):
        return True
    added: dict[int, list[EditObject]] = {}
    return all(group.is_joined and _act(work, clause, group, added) for group in groups)


def _act(work: EditContext, clause: Clause, group: NounGroup, added: dict[int, list[EditObject]]) -> bool:
    verb, phrase = clause.verb, group.subject.phrase
    is_there = phrase.word in PRONOUNS or bool({"the", *EACH} & set(phrase.said))
    # As in "take the lamp to the study".
    is_sent = any(TO in each.said for each in (*(p for _, p in group.ways), *(n.phrase for _, n in group.links)))
    for relation, target in group.links:
        # The clause has one mark for "to" and "into", and only "to" can be done.
        if relation == "in" and TO in target.phrase.said and "into" in clause.text.split():
            work.grouper.omissions.ignore(f"into the {target.phrase.word}", about=phrase.text)
    if (verb == "remove" and not is_sent) or (verb == "" and "no" in phrase.said):
        phrase.said = [word for word in phrase.said if word != "no"]
        is_furniture = not phrase.is_plural and phrase.meanings.get("object") != EVERYTHING
        remove(work, group, empties=clause.word == "empty" or (clause.word == "clear" and is_furniture))
    elif verb == "move" or clause.word == "take" or (verb == "add" and is_there and clause.word != "add"):
        move(work, group, clause)
    elif verb == "turn":
        turn(work, group, clause)
    elif verb == "count":
        recount(work, group, clause.word.split()[0])
    elif verb == "make" and clause.sizings:
        resize(work, group, clause)
    elif verb == "add" or (verb == "" and {"more", "another"} & set(phrase.said)):
        added[id(group)] = add(work, group, clause.point, added.get(id(group.carrier)))
        design = work.catalogue.designs.get(phrase.meanings.get("object", ""))
        hangs = design is not None and design.mount is not None
        if (clause.word == "stack" and not group.links) or (clause.word == "hang" and not hangs):
            work.grouper.omissions.ignore(clause.word, about=phrase.text)
    else:
        return False
    return True


def _share(groups: list[NounGroup]) -> None:
    """In "a table and two chairs in the kitchen", the kitchen is for both."""
    for earlier, later in zip(groups[-2::-1], groups[::-1], strict=False):
        if not (earlier.ways or earlier.links or earlier.position):
            earlier.ways = list(later.ways)
            is_alike = ("the" in earlier.subject.phrase.said) == ("the" in later.subject.phrase.said)
            if is_alike and not later.carrier and later.links and later.links[0][0] == "on":
                target = later.links[0][1].phrase
                is_other = target.word not in PRONOUNS and target.stem != earlier.subject.phrase.stem
                name, catalogue = earlier.subject.phrase.meanings.get("object", ""), load_catalogue()
                if is_other and name in catalogue.designs and is_small(name, catalogue):
                    earlier.links = list(later.links)
