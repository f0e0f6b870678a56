"""The `request` check of an edit: the change was made, and nothing else was."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from simgen.checks.request.check import compare_with_request, find_mismatches
from simgen.checks.request.placings import check_placings
from simgen.checks.request.top_down import TopDownView
from simgen.coder.edit.difference import Difference, ObjectPair, compare, size_text
from simgen.coder.edit.intent import EditIntent, ObjectChange
from simgen.core.text import join_limited
from simgen.scene.assets.catalogue import is_a, load_catalogue
from simgen.scene.geometry import vector_between
from simgen.scene.incremental.keep import find_support
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ExpectedPlacement, ProgramOrigin
from simgen.world.world import SceneObject, World

_IDS_NAMED = 4
_MAX_STRAY_IDS = 12
_POSITION_TOLERANCE = 0.05
_SEAT_DISTANCE = 2.0
_NEAR_DISTANCE = 3.0
_PAST_TENSE = {"add": "added", "remove": "removed", "move": "moved", "resize": "resized"}
_NO_CHANGE = "The program changes nothing. Make the change with place(), remove(), move(), resize() or the like."


def check_edit(base: World, intent: EditIntent, world: World) -> World:
    """The edited world, with the findings on the edit, and an expectation that gives `verify` the same verdict."""
    assert isinstance(world.origin, ProgramOrigin)
    difference = compare(base, world)
    view = TopDownView(world)
    findings = [each for want in intent.wants for each in _check_change(want, intent, difference, view)]
    findings += find_mismatches(view, intent.expected)
    findings += _check_spared(intent, difference, view)
    if world.hash == base.hash and not findings:
        findings.append(Finding("request", "The world is already as the change asks." if intent.lines else _NO_CHANGE))
    findings += _SideEffects(base, intent, world, difference).findings()
    findings += [Finding("request", remark, severity="warning") for remark in intent.remarks]

    expectation = _expectation_after(base, intent, world, difference)
    world = replace(world, origin=replace(world.origin, expectation=expectation))
    outcome = compare_with_request(world)
    findings += [finding for finding in outcome.findings if finding.severity == "warning"]

    # The base's program runs again as a part of the edited one, so the findings that it repeats are dropped.
    old_remarks = {finding.message for finding in base.report.findings if finding.check == "code"}
    others = tuple(each for each in world.report.findings if each.check != "code" or each.message not in old_remarks)
    report = replace(world.report, findings=others).add("request", findings, outcome.complete)
    return replace(world, report=report)


def _check_change(
    want: ObjectChange, intent: EditIntent, difference: Difference, view: TopDownView
) -> Iterator[Finding]:
    """Check one change. Changes may share objects, so each must reach its `least`, and their `most` are summed."""
    pairs = _changed_for(want, difference)
    items = [new for _, new in pairs]
    related = _related_changes(want, intent, items)
    same_name = [other for other in related if other.name == want.name]
    least = sum(other.least for other in same_name) if want.verb == "add" else want.least
    most = sum(math.inf if other.most is None else other.most for other in related)
    line = items[-1].line if items and want.verb == "add" else None

    if len(pairs) < least or (len(pairs) > most and want.verb != "move"):
        # Changes with the same name share a count, so only the first of them reports it.
        if not same_name or want is same_name[0]:
            yield Finding("request", _wrong_count_message(want, least, len(pairs)), _first_ids(items), line)
        return
    if want.verb != "remove" and any(other.pool & want.pool for other in related if other is not want):
        # If several changes apply to one object, its final state does not show each of them.
        return
    faults = [fault for old, new in pairs if (fault := _object_fault(want, old, new, view))]
    if len(pairs) - len(faults) < want.least:
        message = f"The change asks to {want.verb} {want.least} of {want.name}, and {faults[0]}."
        yield Finding("request", message, _first_ids(items), line)
    else:
        yield from (replace(finding, line=line) for finding in _check_relation(want, items, view))


def _changed_for(want: ObjectChange, difference: Difference) -> list[ObjectPair]:
    """The (before, after) pairs that count towards `want`. An added or removed object is paired with itself."""
    if want.verb == "add":
        return [(item, item) for item in difference.added if _is_added_for(want, item)]
    if want.verb == "remove":
        return [(item, item) for item in difference.removed if item.id in want.pool]
    pairs = difference.moved if want.verb == "move" else difference.resized
    return [(old, new) for old, new in pairs if old.id in want.pool]


def _related_changes(want: ObjectChange, intent: EditIntent, items: list[SceneObject]) -> list[ObjectChange]:
    """The changes with the same verb that may be about the same objects, including `want` itself."""
    same_verb = [other for other in intent.wants if other.verb == want.verb]
    if want.verb == "add" and items:
        return [other for other in same_verb if any(_is_added_for(other, item) for item in items)]
    return [other for other in same_verb if other.name == want.name or other.pool & want.pool]


def _is_added_for(want: ObjectChange, item: SceneObject) -> bool:
    if is_a(item.category, want.name) or is_a(want.name, item.category):
        return True
    synonym_of = load_catalogue().find(want.name)
    return synonym_of is not None and is_a(item.category, synonym_of)


def _wrong_count_message(want: ObjectChange, asked: int, done: int) -> str:
    remedy = "Use place()" if want.verb == "add" else f"Use {want.verb}()"
    if max(asked, done) > 1:
        remedy += " with that count="
    did = f"{_PAST_TENSE[want.verb]} {done}"
    return f"The change asks to {want.verb} {asked} of {want.name}, and the program {did}. {remedy}."


def _object_fault(want: ObjectChange, old: SceneObject, new: SceneObject, view: TopDownView) -> str | None:
    """A message with a remedy if the object's final room, pose or size is wrong, or else None."""
    if want.rooms and want.verb != "remove" and view.room_of(new) not in want.rooms:
        return f'{new.id} is not in {want.rooms[0]}. Give room="{want.rooms[0]}"'
    if want.at and math.dist(want.at, new.position[:2]) > _POSITION_TOLERANCE:
        return f"{new.id} is not at {want.at}. Give at={want.at}"
    if want.by and math.dist(want.by, vector_between(old, new)) > _POSITION_TOLERANCE:
        return f"{new.id} did not go that way. Give by={want.by}"
    if want.turned and min(abs((new.yaw - old.yaw - sign * want.turned + 180) % 360 - 180) for sign in (1, -1)) > 1:
        return f"{new.id} did not turn so far. Give turn={want.turned:g}"
    ratios = [after / before for before, after in zip(old.asset.size, new.asset.size, strict=True)]
    for axis, (least, most) in want.sizes.get(old.id, {}).items():
        ratio = math.prod(ratios) if axis < 0 else ratios[axis]
        if not least <= ratio <= most:
            return f"{new.id} came out {size_text(new)} m, which is not the size asked for. Give resize() that size"
    return None


def _check_relation(want: ObjectChange, items: list[SceneObject], view: TopDownView) -> list[Finding]:
    """Check the changed objects' relation, in a world that holds only them, their partners and the walls."""
    if not want.relation:
        return []
    partners = [item for item in view.world.objects if is_a(item.category, want.other or "") and item not in items]
    if want.relation == "near":
        near = sum(any(_is_near(item, partner, view) for partner in partners) for item in items)
        if near >= want.least:
            return []
    # A trailing space distinguishes the partners from changed objects of the same category.
    partner_name = f"{want.other} " if want.other == want.name else want.other
    objects = [item for item in view.world.objects if item.is_wall]
    objects += [replace(item, category=want.name) for item in items]
    objects += [replace(item, category=partner_name or "") for item in partners]
    # New seats may join existing ones, so they need not surround the partner by themselves.
    count = min(want.least, 2) if want.relation == "around" else want.least
    expectation = Expectation(placings=(ExpectedPlacement(want.name, want.relation, partner_name, count),))
    findings = check_placings(TopDownView(replace(view.world, objects=tuple(objects))), expectation)
    return [finding for finding in findings if "one side" not in finding.message]


def _is_near(item: SceneObject, other: SceneObject, view: TopDownView) -> bool:
    """Large things, such as a gazebo and a pond, are near each other at a greater distance than small ones."""
    if view.room_of(item) != view.room_of(other):
        return False
    reach = _NEAR_DISTANCE + (max(item.asset.size[:2]) + max(other.asset.size[:2])) / 4
    return bool(view.base(item).distance(view.base(other)) <= reach)


def _check_spared(intent: EditIntent, difference: Difference, view: TopDownView) -> Iterator[Finding]:
    """Check that the objects and rooms in `intent.spared` are left alone, apart from moves that the intent names."""
    may_move = {name for want in intent.wants if want.verb == "move" for name in want.pool}
    altered = [old for old, _ in (*difference.moved, *difference.resized) if old.id not in may_move]
    if lost := [item for item in (*difference.removed, *altered) if item.id in intent.spared]:
        message = f"The change says to keep {_list_ids(lost)}, and the program does not. Leave more room, or keep less."
        yield Finding("request", message, _first_ids(lost))
    arrivals = (*difference.added, *(new for old, new in difference.moved if old.id not in intent.spared))
    if intruders := [item for item in arrivals if view.room_of(item) in intent.spared and not item.is_wall]:
        message = f"{_list_ids(intruders)} went into a room that the change says to leave alone. Name another room."
        yield Finding("request", message, _first_ids(intruders))


class _SideEffects:
    """The check for changes that are neither in the intent nor a consequence of an intended change.

    An incomplete intent may have omitted such a change, so the findings are then only warnings.
    """

    def __init__(self, base: World, intent: EditIntent, world: World, difference: Difference) -> None:
        self._base = base
        self._intent = intent
        self._world = world
        self._difference = difference
        self._base_view = TopDownView(base)

    def findings(self) -> Iterator[Finding]:
        difference = self._difference
        wants = self._intent.wants
        pairs = (*difference.moved, *difference.resized, *difference.restyled)
        altered = list({old.id: old for old, _ in pairs}.values())
        may_remove = {name for want in wants if want.verb == "remove" for name in want.pool}
        may_alter = {name for want in wants if want.verb != "remove" for name in want.pool}
        may_build = self._intent.builds or not self._intent.is_complete
        intended = [item for item in difference.removed if item.id in may_remove]
        intended += [item for item in altered if item.id in may_alter]
        # The solver reports the objects that it moved to make room.
        displaced = {name for each in self._world.report.findings if each.check == "code" for name in each.objects}
        for verb, items, allowed in (
            ("removed", difference.removed, may_remove),
            ("moved or changed", altered, may_alter | displaced),
        ):
            strays = [
                item
                for item in items
                if item.id not in allowed and not (item.is_wall and may_build) and not self._follows(item, intended)
            ]
            if strays:
                yield self._finding(f"{verb} {_list_ids(strays)}", "Leave the rest as it is", strays)
        if may_build:
            return
        additions = [want for want in wants if want.verb == "add"]
        if extra := [item for item in difference.added if not any(_is_added_for(want, item) for want in additions)]:
            yield replace(self._finding(f"added {_list_ids(extra)}", "Leave that out", extra), line=extra[0].line)

    def _finding(self, did: str, remedy: str, items: list[SceneObject]) -> Finding:
        ids = tuple(item.id for item in items[:_MAX_STRAY_IDS])
        if self._intent.is_complete:
            return Finding("request", f"The program {did}, which the change does not ask for. {remedy}.", ids)
        message = f"The program {did}. Nothing has checked that the change asks for this."
        return Finding("request", message, ids, severity="warning")

    def _follows(self, item: SceneObject, intended: list[SceneObject]) -> bool:
        """Whether the item stood on one of the `intended` objects, directly or not, or was a seat at one."""
        objects = list(self._base.objects)
        support = find_support(item, objects)
        while support is not None:
            if support in intended or self._is_seat_at(support, intended):
                return True
            support = find_support(support, objects)
        return item not in self._difference.removed and self._is_seat_at(item, intended)

    def _is_seat_at(self, item: SceneObject, others: list[SceneObject]) -> bool:
        """Whether the item faces one of the others from close by."""
        heading = math.radians(item.yaw)
        for other in others:
            dx, dy = vector_between(item, other)
            is_ahead = dx * math.cos(heading) + dy * math.sin(heading) > 0
            if is_ahead and self._base_view.base(item).distance(self._base_view.base(other)) < _SEAT_DISTANCE:
                return True
        return False


def _expectation_after(base: World, intent: EditIntent, world: World, difference: Difference) -> Expectation:
    """The edited world's expectation: the base's parts that still apply, the new counts and the unmet phrases."""
    assert isinstance(base.origin, ProgramOrigin)
    old = base.origin.expectation or Expectation(is_complete=base.origin.request is None)
    altered = [new for _, new in (*difference.moved, *difference.resized)]
    touched = {item.category for item in (*difference.added, *difference.removed, *altered)}
    kept = _without_overridden(old, intent, base, world, touched)
    view = TopDownView(world, old.kin)
    counted = touched - {"wall"}
    if not counted and kept.is_empty:
        # The number of walls varies with the seed, so it is recorded only if there is nothing else.
        counted = touched
    return replace(
        kept,
        rooms=kept.rooms | {kind: len(view.rooms(kind)) for kind in intent.expected.rooms},
        objects=kept.objects | {category: len(view.objects(category)) for category in sorted(counted)},
        unmet=(*old.unmet, *(f"{word} (ignored)" for word in intent.ignored), *intent.unmet),
        is_complete=old.is_complete and intent.is_complete,
    )


def _without_overridden(
    old: Expectation, intent: EditIntent, base: World, world: World, touched: set[str]
) -> Expectation:
    """The expectation without the parts that an edit has overridden. A part that was unmet before stays unmet."""
    before = TopDownView(base, old.kin)
    after = TopDownView(world, old.kin)

    def still_applies(name: str | None, **part: Any) -> bool:
        if not find_mismatches(after, Expectation(**part)):
            return True
        is_touched = any(after.counts_as(category, name) for category in touched)
        return not is_touched and bool(find_mismatches(before, Expectation(**part)))

    kept: dict[str, Any] = {
        "rooms": {kind: len(after.rooms(kind)) for kind in old.rooms},
        "objects": {name: len(after.objects(name)) for name in old.objects},
    }
    if old.advice is not None:
        kept["advice"] = _without_overridden(old.advice, intent, base, world, touched)
    for key in ("room_counts", "counts", "placings", "dimensions", "doors"):
        parts = getattr(old, key)
        kept[key] = tuple(part for part in parts if still_applies(getattr(part, "name", None), **{key: (part,)}))
    for key in ("size", "area", "shape", "hours", "fog"):
        if new_value := getattr(intent.expected, key):
            kept[key] = new_value
        elif not still_applies(None, **{key: getattr(old, key)}):
            kept[key] = None
    return replace(old, **kept)


def _first_ids(items: list[SceneObject]) -> tuple[str, ...]:
    return tuple(item.id for item in items[:_IDS_NAMED])


def _list_ids(items: list[SceneObject]) -> str:
    return join_limited([item.id for item in items], _IDS_NAMED)
