"""The `request` check of an edit: the change was made, and nothing else was."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from simgen.checks.request.check import compare_with_request, find_mismatches
from simgen.checks.request.geometry import WorldGeometry
from simgen.checks.request.placings import check_placings
from simgen.coder.edit.difference import Difference, Pair, compare
from simgen.coder.edit.intent import EditIntent, ObjectChange
from simgen.scene.assets.catalogue import is_a, load_catalogue
from simgen.scene.incremental.keep import find_support
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ExpectedPlacement, ProgramOrigin
from simgen.world.world import SceneObject, World

_NAMED = 4
_CLOSE = 0.05
_AT_TABLE = 2.0
_NEAR = 3.0
_DONE = {"add": "added", "remove": "removed", "move": "moved", "resize": "resized"}


def check_edit(base: World, intent: EditIntent, world: World) -> World:
    """The edited world, with the findings on the change, and an expectation that gives `verify` the same verdict."""
    assert isinstance(world.origin, ProgramOrigin)
    difference, survey = compare(base, world), WorldGeometry(world)
    findings = [each for want in intent.wants for each in _unmet(want, intent, difference, survey)]
    findings += find_mismatches(survey, intent.expected)
    findings += _not_spared(intent, difference, survey)
    if world.hash == base.hash and not findings:
        message = "The program changes nothing. Make the change with place(), remove(), move(), resize() or the like."
        findings.append(Finding("request", "The world is already as the change asks." if intent.lines else message))
    findings += _Collateral(base, intent, world, difference).findings()
    findings += [Finding("request", note, severity="warning") for note in intent.remarks]
    world = replace(world, origin=replace(world.origin, expectation=_expectation(base, intent, world, difference)))
    stored = compare_with_request(world)
    findings += [finding for finding in stored.findings if finding.severity == "warning"]
    told = {finding.message for finding in base.report.findings if finding.check == "code"}
    own = tuple(finding for finding in world.report.findings if finding.check != "code" or finding.message not in told)
    return replace(world, report=replace(world.report, findings=own).add("request", findings, stored.complete))


def _not_spared(intent: EditIntent, difference: Difference, survey: WorldGeometry) -> Iterator[Finding]:
    """What is to be kept may be moved only to get it off something that goes."""
    freed = {name for want in intent.wants if want.verb == "move" for name in want.pool}
    moved = [old for old, _ in (*difference.moved, *difference.resized) if old.id not in freed]
    if items := [item for item in (*difference.removed, *moved) if item.id in intent.spared]:
        message = f"The change says to keep {_listed(items)}, and the program does not. Leave more room, or keep less."
        yield Finding("request", message, tuple(item.id for item in items[:_NAMED]))
    newcomers = (*difference.added, *(new for old, new in difference.moved if old.id not in intent.spared))
    if items := [item for item in newcomers if survey.room_of(item) in intent.spared and not item.is_wall]:
        message = f"{_listed(items)} went into a room that the change says to leave alone. Name another room."
        yield Finding("request", message, tuple(item.id for item in items[:_NAMED]))


def _expectation(base: World, intent: EditIntent, world: World, difference: Difference) -> Expectation:
    """What is still asked of the base, with the numbers that the change has given and what it has left unmet."""
    assert isinstance(base.origin, ProgramOrigin)
    old = base.origin.expectation or Expectation(is_complete=base.origin.request is None)
    altered = [new for _, new in (*difference.moved, *difference.resized)]
    touched = {item.category for item in (*difference.added, *difference.removed, *altered)}
    kept = _still_asked(old, intent, base, world, touched)
    survey = WorldGeometry(world, old.kin)
    # The number of walls varies with the seed, so it is recorded only if there is nothing else.
    counted = touched - {"wall"} or (touched if kept.is_empty else set())
    return replace(
        kept,
        rooms=kept.rooms | {kind: len(survey.rooms(kind)) for kind in intent.expected.rooms},
        objects=kept.objects | {category: len(survey.objects(category)) for category in sorted(counted)},
        unmet=(*old.unmet, *(f"{word} (ignored)" for word in intent.ignored), *intent.unmet),
        is_complete=old.is_complete and intent.is_complete,
    )


def _still_asked(old: Expectation, intent: EditIntent, base: World, world: World, touched: set[str]) -> Expectation:
    """An expectation less the parts that an edit has overridden. A part that was unmet before stays unmet."""
    before, after = WorldGeometry(base, old.kin), WorldGeometry(world, old.kin)

    def stands(name: str | None, **part: Any) -> bool:
        if not find_mismatches(after, Expectation(**part)):
            return True
        is_touched = any(after.counts_as(category, name) for category in touched)
        return not is_touched and bool(find_mismatches(before, Expectation(**part)))

    kept: dict[str, Any] = {
        "rooms": {kind: len(after.rooms(kind)) for kind in old.rooms},
        "objects": {name: len(after.objects(name)) for name in old.objects},
        "advice": old.advice and _still_asked(old.advice, intent, base, world, touched),
    }
    for key in ("room_counts", "counts", "placings", "dimensions", "doors"):
        parts = getattr(old, key)
        kept[key] = tuple(part for part in parts if stands(getattr(part, "name", None), **{key: (part,)}))
    for key in ("size", "area", "shape", "hours", "fog"):
        value = getattr(old, key)
        kept[key] = getattr(intent.expected, key) or (value if stands(None, **{key: value}) else None)
    return replace(old, **kept)


def _is_added_for(want: ObjectChange, item: SceneObject) -> bool:
    if is_a(item.category, want.name) or is_a(want.name, item.category):
        return True
    synonym_of = load_catalogue().find(want.name)
    return synonym_of is not None and is_a(item.category, synonym_of)


def _unmet(want: ObjectChange, intent: EditIntent, difference: Difference, survey: WorldGeometry) -> Iterator[Finding]:
    """Several wants may share objects, so each is held to its least, and all of them together to their most."""
    alike = [
        other
        for other in intent.wants
        if other.verb == want.verb and (other.name == want.name or other.pool & want.pool)
    ]
    pairs: list[Pair]
    if want.verb == "add":
        pairs = [(item, item) for item in difference.added if _is_added_for(want, item)]
        alike = [
            other for other in intent.wants if other.verb == "add" and any(_is_added_for(other, i) for i, _ in pairs)
        ] or alike
    elif want.verb == "remove":
        pairs = [(item, item) for item in difference.removed if item.id in want.pool]
    else:
        pairs = [(old, new) for old, new in getattr(difference, _DONE[want.verb]) if old.id in want.pool]
    asked, items = f"The change asks to {want.verb} {want.least} of {want.name}", [new for _, new in pairs]
    most = sum(math.inf if other.most is None else other.most for other in alike)
    least = sum(other.least for other in alike if other.name == want.name) if want.verb == "add" else want.least
    line = items[-1].line if items and want.verb == "add" else None
    if len(pairs) < least or (len(pairs) > most and want.verb != "move"):
        if want is next((other for other in alike if other.name == want.name), want):
            asked = f"The change asks to {want.verb} {least} of {want.name}"
            remedy = f"Use {want.verb.replace('add', 'place')}()" + " with that count=" * (max(least, len(pairs)) > 1)
            message = f"{asked}, and the program {_DONE[want.verb]} {len(pairs)}. {remedy}."
            yield Finding("request", message, tuple(item.id for item in items[:_NAMED]), line)
        return
    if any(other.pool & want.pool for other in alike if other is not want and want.verb != "remove"):
        # One step of several on the same thing cannot be seen in the end.
        return
    faults = [fault for old, new in pairs if (fault := _fault(want, old, new, survey))]
    if len(pairs) - len(faults) < want.least:
        yield Finding("request", f"{asked}, and {faults[0]}.", tuple(item.id for item in items[:_NAMED]), line)
    elif want.relation and not (want.relation == "near" and _are_near(items, want, survey)):
        others = [item for item in survey.world.objects if is_a(item.category, want.other or "") and item not in items]
        scene = [
            *(item for item in survey.world.objects if item.is_wall),
            *(replace(i, category=want.name) for i in items),
        ]
        partner = want.other and want.other + " " * (want.other == want.name)
        scene += [replace(item, category=partner or "") for item in others]
        # Seats that join others need not make a ring of their own.
        placing = ExpectedPlacement(
            want.name, want.relation, partner, min(want.least, 2) if want.relation == "around" else want.least
        )
        found = check_placings(
            WorldGeometry(replace(survey.world, objects=tuple(scene))), Expectation(placings=(placing,))
        )
        yield from (replace(each, line=line) for each in found if "one side" not in each.message)


def _are_near(items: list[SceneObject], want: ObjectChange, survey: WorldGeometry) -> bool:
    """Large things, such as a gazebo and a pond, are near each other at a greater distance than small ones."""
    others = [other for other in survey.world.objects if is_a(other.category, want.other or "") and other not in items]

    def is_near(item: SceneObject, other: SceneObject) -> bool:
        reach = _NEAR + (max(item.asset.size[:2]) + max(other.asset.size[:2])) / 4
        is_together = survey.room_of(item) == survey.room_of(other)
        return is_together and bool(survey.base(item).distance(survey.base(other)) <= reach)

    return sum(any(is_near(item, other) for other in others) for item in items) >= want.least


def _fault(want: ObjectChange, old: SceneObject, new: SceneObject, survey: WorldGeometry) -> str | None:
    if want.rooms and want.verb != "remove" and survey.room_of(new) not in want.rooms:
        return f'{new.id} is not in {want.rooms[0]}. Give room="{want.rooms[0]}"'
    if want.at and math.dist(want.at, new.position[:2]) > _CLOSE:
        return f"{new.id} is not at {want.at}. Give at={want.at}"
    if want.by and math.dist(want.by, [b - a for a, b in zip(old.position[:2], new.position, strict=False)]) > _CLOSE:
        return f"{new.id} did not go that way. Give by={want.by}"
    if want.turned and min(abs((new.yaw - old.yaw - sign * want.turned + 180) % 360 - 180) for sign in (1, -1)) > 1:
        return f"{new.id} did not turn so far. Give turn={want.turned:g}"
    shares = [after / before for before, after in zip(old.asset.size, new.asset.size, strict=True)]
    for side, (least, most) in want.sizes.get(old.id, {}).items():
        if not least <= (math.prod(shares) if side < 0 else shares[side]) <= most:
            size = "{:.2f} x {:.2f} x {:.2f} m".format(*new.asset.size)
            return f"{new.id} came out {size}, which is not the size asked for. Give resize() that size"
    return None


class _Collateral:
    """The check for what changed that the intent does not name, and that did not merely follow something that it does.

    An intent that is not complete may have left such a thing unsaid, so then there are only warnings.
    """

    def __init__(self, base: World, intent: EditIntent, world: World, difference: Difference) -> None:
        self._base, self._intent, self._world, self._difference = base, intent, world, difference
        self._survey = WorldGeometry(base)

    def findings(self) -> Iterator[Finding]:
        difference, intent = self._difference, self._intent
        altered = list(
            {old.id: old for old, _ in (*difference.moved, *difference.resized, *difference.restyled)}.values()
        )
        may_go = {name for want in intent.wants if want.verb == "remove" for name in want.pool}
        may_alter = {name for want in intent.wants if want.verb != "remove" for name in want.pool}
        builds = intent.builds or not intent.is_complete
        leaders = [o for o in difference.removed if o.id in may_go] + [o for o in altered if o.id in may_alter]
        displaced = {name for each in self._world.report.findings if each.check == "code" for name in each.objects}
        for verb, items, allowed in (
            ("removed", difference.removed, may_go),
            ("moved or changed", altered, may_alter | displaced),
        ):
            strays = [
                i for i in items if i.id not in allowed and not (i.is_wall and builds) and not self._follows(i, leaders)
            ]
            if strays:
                yield self._finding(f"{verb} {_listed(strays)}", "Leave the rest as it is", strays)
        if not builds:
            wants = [want for want in intent.wants if want.verb == "add"]
            if extra := [item for item in difference.added if not any(_is_added_for(want, item) for want in wants)]:
                yield replace(self._finding(f"added {_listed(extra)}", "Leave that out", extra), line=extra[0].line)

    def _finding(self, did: str, remedy: str, items: list[SceneObject]) -> Finding:
        ids = tuple(item.id for item in items[:12])
        if self._intent.is_complete:
            return Finding("request", f"The program {did}, which the change does not ask for. {remedy}.", ids)
        message = f"The program {did}. Nothing has checked that the change asks for this."
        return Finding("request", message, ids, severity="warning")

    def _follows(self, item: SceneObject, leaders: list[SceneObject]) -> bool:
        """Whether it stood on one of some objects, perhaps by way of others, or was a seat round one."""
        under: SceneObject | None = item
        while under := under and find_support(under, list(self._base.objects)):
            if under in leaders or self._is_seat(under, leaders):
                return True
        return item not in self._difference.removed and self._is_seat(item, leaders)

    def _is_seat(self, item: SceneObject, leaders: list[SceneObject]) -> bool:
        """It faces the leader from close by."""
        for leader in leaders:
            x, y = (b - a for a, b in zip(item.position[:2], leader.position, strict=False))
            ahead = x * math.cos(math.radians(item.yaw)) + y * math.sin(math.radians(item.yaw))
            if ahead > 0 and self._survey.base(item).distance(self._survey.base(leader)) < _AT_TABLE:
                return True
        return False


def _listed(items: list[SceneObject]) -> str:
    return ", ".join(item.id for item in items[:_NAMED]) + f" and {len(items) - _NAMED} more" * (len(items) > _NAMED)
