"""Carrying over, from the world of an earlier program, whatever a new program asks for in the same way."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

import shapely

from simgen.scene.floor_plan.building import Building, design_building
from simgen.scene.incremental.displacement import clear_the_way
from simgen.scene.solver.layout import as_given
from simgen.scene.solver.nudging import pose_of
from simgen.scene.spec import ObjectSpec, SceneSpec

_COPY = re.compile(r"(.*?)((?:\.\d+)*)", re.DOTALL)


def carry_over(draft: SceneSpec, earlier: SceneSpec, seed: int) -> None:
    """`earlier` has been kept. Nothing carries over if the solver must draw another floor plan."""
    assert earlier.building is not None
    if _plan_of(draft) == _plan_of(earlier):
        draft.building = earlier.building
    elif all(room.outline is not None for room in draft.rooms.values()):
        draft.building = design_building(draft, seed)
    else:
        return
    built: dict[str, dict[str, ObjectSpec]] = defaultdict(dict)
    for order in earlier.objects.values():
        copy = None if order.id in earlier.first_orders else _COPY.fullmatch(order.id)
        built[copy[1] if copy else order.id][copy[2] if copy else ""] = order
    lost = {
        name
        for name, copies in built.items()
        if not all(_has_its_floor(order, earlier.building, draft.building) for order in copies.values())
    }
    # What the earlier program asked for outright and then took out is asked for anew.
    lost |= {name for name, order in earlier.first_orders.items() if _is_needed(order, earlier) and not built[name]}
    same, resized = _matches(draft.objects, {k: o for k, o in earlier.first_orders.items() if k not in lost})
    given, suffixes = list(draft.objects.values()), dict[str | None, list[str]]()
    names = {old.id: new + end for new, name in same.items() for end, old in built[name].items()}
    draft.objects.clear()
    for order in given:
        draft.first_orders[order.id] = order
        if order.id in same:
            suffixes[order.id] = list(built[same[order.id]])
            for old in built[same[order.id]].values():
                assert old.kept is not None
                name, anchor = names[old.id], names.get(str(old.anchor))
                again = replace(old, id=name, line=order.line, anchor=anchor, relation=anchor and old.relation)
                draft.objects[name] = replace(again, kept=replace(old.kept, id=name, line=order.line))
        elif order.anchor in suffixes:
            suffixes[order.id] = suffixes[order.anchor]
            for end in suffixes[order.id]:
                draft.objects[order.id + end] = replace(order, id=order.id + end, anchor=f"{order.anchor}{end}")
        elif (was := built[resized.get(order.id, "")].get("")) and was.kept and order.at is None:
            draft.objects[order.id] = replace(order, home=pose_of(was.kept), room=was.room, within=(), along=())
        else:
            draft.objects[order.id] = order
    by_hand = [order for order in draft.objects.values() if order.kept is None]
    clear_the_way(draft.objects, as_given(by_hand))


def _plan_of(draft: SceneSpec) -> object:
    openings = [order for order in (*draft.doors, *draft.windows) if order.rooms]
    rooms = [(room.id, room.area, room.outline) for room in draft.rooms.values()]
    return draft.ground, draft.plan and replace(draft.plan, line=None), rooms, [replace(o, line=None) for o in openings]


def _is_needed(order: ObjectSpec, draft: SceneSpec) -> bool:
    while not order.optional and order.anchor in draft.first_orders:
        order = draft.first_orders[order.anchor]
    return not order.optional and order.pattern is None


def _has_its_floor(order: ObjectSpec, before: Building, after: Building) -> bool:
    """Whether an object's place is still in its room, or still on open ground."""
    if before is after or order.at is None:
        return True
    spot = shapely.Point(order.at[:2])
    room = next((room for room, outline in after.rooms.items() if shapely.Polygon(outline).covers(spot)), None)
    return room == order.room and shapely.box(0, 0, *after.ground).covers(spot)


def _matches(new: dict[str, ObjectSpec], old: dict[str, ObjectSpec]) -> tuple[dict[str, str], dict[str, str]]:
    """For new orders, the old one that means the same, or else the one that differs in size or colour alone."""
    free: dict[Hashable, list[ObjectSpec]] = defaultdict(list)
    for order in old.values():
        free[_meaning(order, order.anchor, old)].append(order)
    same: dict[str, str] = {}
    for order in new.values():
        options = free[_meaning(order, order.anchor and same.get(order.anchor, ""), new)]
        alike = [other for other in options if other.item.look == order.item.look]
        if alike:
            options.remove(found := next((other for other in alike if other.id == order.id), alike[0]))
            same[order.id] = found.id
    resized = {}
    for order in new.values():
        if order.id not in same and not (order.anchor or order.pattern) and (left := free[_meaning(order, None, new)]):
            resized[order.id] = left.pop(0).id
    return same, resized


def _meaning(order: ObjectSpec, anchor: str | None, orders: dict[str, ObjectSpec]) -> Hashable:
    pattern = order.pattern
    if pattern is not None:
        members = [orders[name].item if name in orders else None for name in pattern.members]
        pattern = replace(pattern, members=tuple(repr(item and (item.category, item.look)) for item in members))
    where = order.at, order.yaw, order.within, order.along, order.against, order.middle
    return order.category, order.fixed, where, order.relation, anchor, order.distance, pattern
