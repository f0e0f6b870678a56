"""The actions that remove, move, turn and resize existing objects."""

import math

from simgen.core.errors import InputError
from simgen.rule_coder.edit.clauses import DEFAULT_STEP, Clause, not_understood
from simgen.rule_coder.edit.context import EditContext
from simgen.rule_coder.edit.groups import AWAY_FROM, NounGroup
from simgen.rule_coder.edit.selection import EditObject, ObjectSelection
from simgen.rule_coder.edit.sizes import SizeChange, scale_factors
from simgen.rule_coder.program.codegen import format_call
from simgen.rule_coder.program.spaces import CallOptions
from simgen.scene.geometry import vector_between
from simgen.world.assets import Vec2
from simgen.world.world import SceneObject

_SIZE_TOLERANCE = 0.1


def clear_tops(context: EditContext, group: NounGroup) -> None:
    """Remove everything that stands on some objects, as in "clear the table"."""
    supports = context.select_subjects(group).chosen
    on_top = context.selector.standing_on(supports)
    if not on_top:
        raise InputError(f"There is nothing on {supports[0].name}. To take it out, say remove.")
    remove_objects(context, ObjectSelection.of(*on_top))


def remove_objects(context: EditContext, selection: ObjectSelection) -> None:
    """Remove objects and everything on them. Items that the change says to keep are moved to the floor first."""
    selector = context.selector
    carried = selector.standing_on(selection.chosen)
    for thing in carried:
        if thing.name in selector.spared:
            context.add_line("move", ObjectSelection.of(thing), format_call("move", thing.name, against="nothing"))
    lines = context.intent.lines
    earlier_code = "".join(lines)
    context.add_line("remove", selection, format_call("remove", selector.to_code(selection.chosen)))
    if not any(thing.category in earlier_code or thing.name in earlier_code for thing in (*selection.chosen, *carried)):
        # Do the removal first, to free space for the objects that the change adds or moves.
        lines.insert(0, lines.pop())
    selector.remove(selection.chosen)


def move_objects(context: EditContext, group: NounGroup, clause: Clause) -> None:
    """Move objects to a point, by some steps, towards or away from another object, or to a destination."""
    relation = group.links[-1].relation if group.links else ""
    if relation == AWAY_FROM or (relation == "near" and clause.distance):
        _move_along_line(context, group, clause)
        return
    if clause.distance:
        raise InputError(f'"{clause.text[:200]}" gives a distance and no direction. Try "1 m north".')
    selection = context.select_subjects(group, has_destination=clause.point is None and not clause.steps)
    subjects = context.selector.to_code(selection.chosen)
    first = selection.chosen[0]
    if clause.point is not None:
        context.add_line("move", selection, format_call("move", subjects, at=clause.point), at=clause.point)
    elif clause.steps:
        _move_by_steps(context, selection, clause)
    else:
        # An object cannot be its own destination.
        all_objects = context.selector.objects
        context.selector.remove(selection.chosen)
        destination = context.find_destinations(group, first.category, first.room)[0]
        context.selector.objects = all_objects
        context.selector.latest = selection.chosen
        if not destination.options and group.position != "on_the_floor":
            raise InputError(
                f'"{clause.text[:200]}" does not say where to, in words that the offline coder knows. Try "into '
                'the kitchen", "next to the bed", "against the wall", "1 m north" or "to (3, 4)".'
            )
        line = format_call("move", subjects, **(destination.options or {"against": "nothing"}))
        context.add_line("move", selection, line, **destination.expected)


def _move_by_steps(context: EditContext, selection: ObjectSelection, clause: Clause) -> None:
    """Move objects by distances in given directions, as in "1 m north and 2 m back"."""
    if {"left", "right"}.intersection(clause.text.split()):
        context.selector.notes.append("Left and right are as on the top view: west and east.")
    groups = [selection]
    if len(selection.chosen) > 1 and any(step.is_relative for step in clause.steps):
        # Forwards and backwards depend on the way that each object faces.
        groups = [ObjectSelection.of(thing) for thing in selection.chosen]
    for group in groups:
        item = group.chosen[0].item
        offset = clause.displacement(item.yaw if item else 0.0)
        line = format_call("move", context.selector.to_code(group.chosen), by=offset)
        context.add_line("move", group, line, by=offset)


def _move_along_line(context: EditContext, group: NounGroup, clause: Clause) -> None:
    """Move objects straight towards another, or away from it."""
    link = group.links.pop()
    distance = clause.distance or DEFAULT_STEP
    if link.relation == AWAY_FROM:
        distance = -distance
    for thing in context.select_subjects(group).chosen:
        other = context.selector.select(link.target, prefer_room=thing.room).chosen[0]
        if thing.item is None or other.item is None or thing.item.position[:2] == other.item.position[:2]:
            raise not_understood(clause.text)
        x, y = vector_between(thing.item, other.item)
        scale = distance / math.hypot(x, y)
        # Adding zero turns -0.0 into 0.0.
        offset = (round(x * scale, 3) + 0.0, round(y * scale, 3) + 0.0)
        context.add_line("move", ObjectSelection.of(thing), format_call("move", thing.name, by=offset), by=offset)


def turn_objects(context: EditContext, group: NounGroup, clause: Clause) -> None:
    """Turn objects by an angle, to a compass direction, or to face another object."""
    selector = context.selector
    faced = group.links.pop().target if group.links and group.links[-1].relation == "facing" else None
    selection = context.select_subjects(group)
    if faced is None:
        if any(step.is_relative for step in clause.steps):
            raise InputError(f'"{clause.text[:200]}" does not say which way. Try "180 degrees" or "to face north".')
        options = {"yaw": float(clause.steps[0].angle)} if clause.steps else {"turn": clause.turn}
        line = format_call("move", selector.to_code(selection.chosen), **options)
        context.add_line("move", selection, line, turned=options.get("turn"))
        return
    for thing in selection.chosen:
        other = selector.select(faced, prefer_room=thing.room).chosen[0]
        if thing.item is None or other.item is None:
            raise InputError("The offline coder cannot turn to what it has just added. Add it with facing.")
        if thing.room != other.room:
            selector.notes.append(f"{thing.name} is in another room than {other.name}, and was not turned.")
            continue
        x, y = vector_between(thing.item, other.item)
        yaw = float(round(math.degrees(math.atan2(y, x)) % 360))
        line = format_call("move", selector.to_code([thing]), yaw=yaw)
        context.add_line("move", ObjectSelection([thing], selection.pool), line)


def resize_objects(context: EditContext, group: NounGroup, clause: Clause) -> None:
    """Resize objects, with one line for all that get the same factors."""
    selection = context.select_subjects(group)
    changes = clause.size_changes
    if not all(thing.item for thing in selection.chosen):
        raise InputError('The offline coder sizes what it adds as it adds it, as in "add a 2 m long table".')
    is_off_the_floor = any(thing.item and thing.item.position[2] for thing in selection.chosen)
    if is_off_the_floor and {"raise", "lower", "higher"}.intersection(clause.text.split()):
        raise InputError('The offline coder cannot hang things higher or lower. To resize one, say "make it taller".')
    allowed: dict[str, dict[int, Vec2]] = {}
    by_factors: dict[tuple[float, ...], list[EditObject]] = {}
    for thing in selection.pool:
        factors = _factors_for(thing.item, changes) if thing.item else (1.0, 1.0, 1.0)
        allowed[thing.name] = _allowed_factors(factors, is_vague=any(change.is_vague for change in changes))
        if thing in selection.chosen:
            by_factors.setdefault(factors, []).append(thing)
    for factors, things in by_factors.items():
        if min(factors) <= 0:
            raise InputError(f"That would leave nothing of {things[0].name}. To take it out, say remove.")
        options: CallOptions = {"scale": factors[0] if len(set(factors)) == 1 else factors}
        if all(change.metres and change.side in ("length", "depth", "height") for change in changes):
            options = {change.side: change.metres for change in changes}
        line = format_call("resize", context.selector.to_code(things), **options)
        context.add_line("resize", ObjectSelection(things, selection.pool), line, sizes=allowed)


def _factors_for(item: SceneObject, changes: list[SizeChange]) -> tuple[float, ...]:
    """The scale factors for an object. A table, bed, sofa or bench that is only made "bigger" keeps its height."""
    factors = scale_factors(changes, item.asset.size)
    is_table = item.asset.size[2] < 1.1 and any(part.surface for part in item.asset.parts)
    keeps_height = is_table or item.category.endswith(("bed", "sofa", "bench"))
    if keeps_height and all(change.is_vague and not change.side for change in changes):
        return *factors[:2], 1.0
    return factors


def _allowed_factors(factors: tuple[float, ...], is_vague: bool) -> dict[int, Vec2]:
    """The range that the check allows for the factor on each axis that changes. Axis -1 is the volume."""
    if is_vague:
        return {-1: (1.02, math.inf) if math.prod(factors) > 1 else (0.0, 0.98)}
    changed = {axis: factor for axis, factor in enumerate(factors) if factor != 1}
    return {axis: (factor * (1 - _SIZE_TOLERANCE), factor * (1 + _SIZE_TOLERANCE)) for axis, factor in changed.items()}
