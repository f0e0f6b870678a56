"""The lines that remove, move and turn things."""

import math

from simgen.core.errors import InputError
from simgen.rule_coder.edit.clauses import STEP, Clause
from simgen.rule_coder.edit.context import EditContext, not_understood
from simgen.rule_coder.edit.destinations import places_for
from simgen.rule_coder.edit.groups import AWAY, NounGroup
from simgen.rule_coder.edit.selection import ObjectSelection
from simgen.rule_coder.program.codegen import format_call


def remove(work: EditContext, group: NounGroup, empties: bool = False) -> None:
    """To empty a shelf or clear a table is to remove what is on it."""
    choice = work.subjects(group)
    if empties and (on := work.stock.standing_on(choice.chosen)):
        choice = ObjectSelection(on, on)
    elif empties:
        raise InputError(f"There is nothing on {choice.chosen[0].name}. To take it out, say remove.")
    take_out(work, choice)


def take_out(work: EditContext, choice: ObjectSelection) -> None:
    carried, lines = work.stock.standing_on(choice.chosen), work.intent.lines
    for thing in carried:
        if thing.name in work.stock.spared:
            work.want("move", ObjectSelection([thing], [thing]), format_call("move", thing.name, against="nothing"))
    work.want("remove", choice, format_call("remove", work.stock.code(choice.chosen)))
    earlier = "".join(lines[:-1])
    if not any(thing.category in earlier or thing.name in earlier for thing in (*choice.chosen, *carried)):
        # It goes first, to leave room for whatever the change adds or moves.
        lines.insert(0, lines.pop())
    work.stock.things = [thing for thing in work.stock.things if thing not in choice.chosen]


def move(work: EditContext, group: NounGroup, clause: Clause) -> None:
    if group.links and (group.links[-1][0] == AWAY or (group.links[-1][0] == "near" and clause.length)):
        _step(work, group, clause)
        return
    if clause.length:
        raise InputError(f'"{clause.text[:200]}" gives a distance and no direction. Try "1 m north".')
    choice = work.subjects(group, destination=clause.point is None and not clause.steps)
    first, what = choice.chosen[0], work.stock.code(choice.chosen)
    if clause.point is not None:
        work.want("move", choice, format_call("move", what, at=clause.point), at=clause.point)
    elif clause.steps:
        if {"left", "right"} & set(clause.text.split()):
            work.stock.notes.append("Left and right are as on the top view: west and east.")
        by = clause.shift(first.item.yaw if first.item else 0.0)
        work.want("move", choice, format_call("move", what, by=by), by=by)
    else:
        everything, work.stock.things = (
            work.stock.things,
            [t for t in work.stock.things if t not in choice.chosen],
        )
        where, wanted = places_for(work, group, first.category, first.room)[0]
        work.stock.things, work.stock.latest = everything, choice.chosen
        if not where and group.position != "on_the_floor":
            raise InputError(
                f'"{clause.text[:200]}" does not say where to, in words that the offline coder knows. Try "into '
                'the kitchen", "next to the bed", "against the wall", "1 m north" or "to (3, 4)".'
            )
        work.want("move", choice, format_call("move", what, **(where or {"against": "nothing"})), **wanted)


def _step(work: EditContext, group: NounGroup, clause: Clause) -> None:
    """Straight towards something or away from it."""
    (relation, noun), length = group.links.pop(), clause.length or STEP
    choice = work.subjects(group)
    for thing in choice.chosen:
        other = work.stock.choose(noun, near=thing.room).chosen[0]
        if thing.item is None or other.item is None or thing.item.position[:2] == other.item.position[:2]:
            raise not_understood(clause.text)
        here, there = thing.item.position[:2], other.item.position[:2]
        share = length / math.dist(here, there) * (-1 if relation == AWAY else 1)
        by = tuple(round((b - a) * share, 3) + 0.0 for a, b in zip(here, there, strict=True))
        work.want("move", ObjectSelection([thing], [thing]), format_call("move", thing.name, by=by), by=by)


def turn(work: EditContext, group: NounGroup, clause: Clause) -> None:
    faced = [group.links.pop()[1]] if group.links and group.links[-1][0] == "facing" else []
    choice = work.subjects(group)
    if not faced:
        how = {"yaw": float(clause.steps[0][1])} if clause.steps else {"turn": clause.turn}
        work.want("move", choice, format_call("move", work.stock.code(choice.chosen), **how), turned=how.get("turn"))
    for thing in choice.chosen if faced else ():
        other = work.stock.choose(faced[0], near=thing.room).chosen[0]
        if thing.item is None or other.item is None:
            raise InputError("The offline coder cannot turn to what it has just added. Add it with facing.")
        if thing.room != other.room:
            work.stock.notes.append(f"{thing.name} is in another room than {other.name}, and was not turned.")
            continue
        x, y = (b - a for a, b in zip(thing.item.position[:2], other.item.position[:2], strict=True))
        line = format_call("move", work.stock.code([thing]), yaw=float(round(math.degrees(math.atan2(y, x)) % 360)))
        work.want("move", ObjectSelection([thing], choice.pool), line)
