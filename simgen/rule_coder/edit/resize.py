"""The lines that resize things."""

import math

from simgen.core.errors import InputError
from simgen.rule_coder.edit.clauses import Clause, Sizing
from simgen.rule_coder.edit.context import EditContext
from simgen.rule_coder.edit.groups import NounGroup
from simgen.rule_coder.edit.selection import EditObject, ObjectSelection
from simgen.rule_coder.program.codegen import format_call
from simgen.rule_coder.program.spaces import CallOptions
from simgen.world.assets import Vec2, Vec3

_SLACK = 0.1


def resize(work: EditContext, group: NounGroup, clause: Clause) -> None:
    choice, sizings = work.subjects(group), clause.sizings
    if not all(thing.item for thing in choice.chosen):
        raise InputError('The offline coder sizes what it adds as it adds it, as in "add a 2 m long table".')
    is_off_the_floor = any(thing.item and thing.item.position[2] for thing in choice.chosen)
    if is_off_the_floor and {"raise", "lower", "higher"} & set(clause.text.split()):
        raise InputError('The offline coder cannot hang things higher or lower. To resize one, say "make it taller".')
    sizes: dict[str, dict[int, Vec2]] = {}
    calls: dict[tuple[float, ...], list[EditObject]] = {}
    for thing in choice.pool:
        factors = factors_of(sizings, thing.item.asset.size) if thing.item else (1.0, 1.0, 1.0)
        if all(not each.side and each.is_vague for each in sizings) and _keeps_its_height(thing):
            factors = (*factors[:2], 1.0)
        if any(each.is_vague for each in sizings):
            sizes[thing.name] = {-1: (1.02, math.inf) if math.prod(factors) > 1 else (0.0, 0.98)}
        else:
            sizes[thing.name] = {i: (f * (1 - _SLACK), f * (1 + _SLACK)) for i, f in enumerate(factors) if f != 1}
        if thing in choice.chosen:
            calls.setdefault(factors, []).append(thing)
    for factors, things in calls.items():
        if min(factors) <= 0:
            raise InputError(f"That would leave nothing of {things[0].name}. To take it out, say remove.")
        how: CallOptions = {"scale": factors[0] if len(set(factors)) == 1 else factors}
        if all(each.metres and each.side in ("length", "depth", "height") for each in sizings):
            how = {each.side: each.metres for each in sizings}
        line = format_call("resize", work.stock.code(things), **how)
        work.want("resize", ObjectSelection(things, choice.pool), line, sizes=sizes)


def _keeps_its_height(thing: EditObject) -> bool:
    """A bigger table or bed is no higher."""
    return (
        thing.item is not None
        and any(part.surface for part in thing.item.asset.parts)
        and thing.item.asset.size[2] < 1.1
    ) or thing.category.endswith(("bed", "sofa", "bench"))


def factors_of(sizings: list[Sizing], size: Vec3, wide: bool = False) -> tuple[float, ...]:
    """How many times as long each side becomes. With `wide`, the size is the ground's, whose width is along x."""
    longer = int(size[1] >= size[0])
    index = {"length": longer, "breadth": 1 - longer, "depth": 0, "width": 1, "height": 2}
    index["short"] = 2 if size[2] > size[longer] else longer
    if wide:
        index |= {"width": 0, "depth": 1}
        index |= {"length": 0, "breadth": 1} if len(sizings) > 1 and size[0] >= size[1] else {}
    elif any(each.side == "length" for each in sizings):
        index["width"] = 1 - longer
    factors = [1.0, 1.0, 1.0]
    for each in sizings:
        for i in [index[each.side]] if each.side else range(3):
            factors[i] = round((each.metres or size[i] * each.factor + each.more) / size[i], 4)
    return tuple(factors)
