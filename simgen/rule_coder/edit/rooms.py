"""The lines for a clause about a room, or about the ground itself."""

import math
from dataclasses import replace

from simgen.core.errors import InputError
from simgen.rule_coder import vocabulary as known
from simgen.rule_coder.edit.alter import remove
from simgen.rule_coder.edit.clauses import Clause
from simgen.rule_coder.edit.context import UNSAID, EditContext
from simgen.rule_coder.edit.groups import EVERYTHING, Noun, NounGroup
from simgen.rule_coder.edit.resize import factors_of
from simgen.rule_coder.parser.chunk import Phrase
from simgen.rule_coder.parser.senses import mention_of
from simgen.rule_coder.program.codegen import format_call
from simgen.rule_coder.unmet import with_article
from simgen.scene.assets.tables import load_room_kinds


def change_space(work: EditContext, clause: Clause, phrase: Phrase) -> bool:
    """Whether the clause was understood."""
    intent, kind = work.intent, phrase.meanings.get("room")
    if kind and clause.word.startswith(("empty", "clear")):
        everything = Phrase([], [], EVERYTHING, EVERYTHING, {"object": EVERYTHING})
        remove(work, NounGroup(Noun(everything, phrase)))
    elif kind and clause.verb == "add" and "the" not in phrase.said:
        said = [word for word in phrase.said if word not in UNSAID]
        mention = mention_of(replace(phrase, said=said, meanings={"room": kind}), work.reading)
        sides = mention.measure.sides[:2] if mention.measure else ()
        area = math.prod(sides) if len(sides) == 2 else mention.measure and mention.measure.area
        line = format_call("room", kind, **({"area": float(area)} if area else {}))
        if mention.scale != 1 or mention.shape or mention.fill or (mention.measure and not area):
            work.grouper.omissions.ignore(f"what is said of the {phrase.word}", about=phrase.text)
        elif sides:
            work.grouper.omissions.ignore("the proportions", about=phrase.text)
        if kind not in load_room_kinds() and mention.fill != 0:
            work.grouper.omissions.stand_ins[phrase.text] = "a plain room"
        elif known.STAND_INS.get(phrase.stem) == kind:
            work.grouper.omissions.stand_ins[phrase.text] = with_article(kind)
        is_furnished = mention.fill != 0 and kind in load_room_kinds()
        intent.lines += [f"furnish({line})" if is_furnished else line] * min(mention.count, 100)
        rooms = {kind: intent.expected.rooms.get(kind, work.world.room_counts.get(kind, 0)) + mention.count}
        intent.expected, intent.builds = replace(intent.expected, rooms=intent.expected.rooms | rooms), True
    elif clause.sizings and (phrase.stem == "ground" or ("setting" in phrase.meanings and not work.world.rooms)):
        size = (work.world.bounds[2], work.world.bounds[3], 1.0)
        factors = factors_of(clause.sizings, size, wide=True)
        width, depth = (round(side * factor, 2) for side, factor in zip(size[:2], factors, strict=False))
        intent.lines.append(format_call("ground", width, depth))
        intent.expected = replace(intent.expected, size=(width, depth))
    elif (
        kind
        and clause.verb in ("remove", "move", "make", "replace", "turn")
        and clause.words
        and not (work.reading.style and not clause.sizings and clause.verb == "make")
    ):
        work.stock.rooms(phrase)
        raise InputError(
            f'The offline coder cannot do "{clause.text[:200]}", since that would lay all the rooms out anew. '
            "It can add a room, or empty one. For more, choose a language model with --model."
        )
    else:
        work.grouper.pass_over(phrase.said, phrase)
        if kind and kind != "room" and len(work.world.rooms) > 1:
            work.grouper.omissions.ignore(f"only the {phrase.word}", about=clause.text)
        return not clause.sizings and (clause.verb in ("make", "") or "setting" in phrase.meanings)
    return True
