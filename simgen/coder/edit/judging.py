"""The `request` check of an edit: the change was made, and nothing else was."""

import math
import re
from collections.abc import Iterator
from dataclasses import fields, replace

from simgen.coder.brief import OFFLINE
from simgen.coder.edit.difference import Difference, Pair, compare
from simgen.coder.edit.groups import EVERYTHING, Grouper
from simgen.coder.edit.reading import read_change
from simgen.coder.edit.wants import Intent, Want
from simgen.coder.offline.mentions import Reading
from simgen.errors import InputError
from simgen.scene.catalogue import is_a, load_catalogue
from simgen.scene.keeping import support_of
from simgen.verify.request.counts import miscounts
from simgen.verify.request.measures import mismeasures
from simgen.verify.request.placings import misplacings
from simgen.verify.request.survey import Survey
from simgen.world.expectation import Expectation, Placing
from simgen.world.findings import Finding, Severity
from simgen.world.origin import ProgramOrigin
from simgen.world.world import SceneObject, World

_NAMED = 4
_CLOSE = 0.05
_AT_TABLE = 2.0
_NEAR = 3.0
_DONE = {"add": "added", "remove": "removed", "move": "moved", "resize": "resized"}


def judged(base: World, change: str, world: World) -> World:
    """The edited world, with the findings on the change and an expectation that it bears out."""
    assert isinstance(world.origin, ProgramOrigin) and isinstance(base.origin, ProgramOrigin)
    difference, survey = compare(base, world), Survey(world)
    try:
        intent: Intent | None = read_change(change, base)
    except InputError:
        intent = None
    if intent and intent.ignored and world.origin.coder != OFFLINE:
        # A model may have made more of the words than the rules did.
        intent = None
    findings = []
    if intent is not None:
        findings += [each for want in intent.wants for each in _unmet(want, intent, difference, survey)]
        findings += _broken(survey, intent.expected)
        findings += _not_spared(intent, difference, survey)
    if world.hash == base.hash:
        message = "The program changes nothing. Make the change with place(), remove(), move(), resize() or the like."
        message = "The world is already as the change asks." if world.origin.coder == OFFLINE else message
        findings = findings or [Finding("request", message)]
    findings += _Collateral(base, change, intent, world, difference).findings()
    if intent is not None and world.origin.coder == OFFLINE:
        findings += [Finding("request", remark, severity="warning") for remark in intent.remarks]
    expected = _brought_up_to_date(base.origin.expectation or Expectation(), intent, difference, world)
    told = {finding.message for finding in base.report.findings if finding.check == "code"}
    own = tuple(finding for finding in world.report.findings if finding.check != "code" or finding.message not in told)
    report = replace(world.report, findings=own).add("request", findings, complete=intent is not None)
    return replace(world, origin=replace(world.origin, expectation=expected), report=report)


def _not_spared(intent: Intent, difference: Difference, survey: Survey) -> Iterator[Finding]:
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


def _broken(survey: Survey, expected: Expectation) -> list[Finding]:
    return [finding for part in (miscounts, misplacings, mismeasures) for finding in part(survey, expected)]


def _brought_up_to_date(old: Expectation, intent: Intent | None, difference: Difference, world: World) -> Expectation:
    """What still holds of the old one, with the numbers that the change has given."""
    survey, kept = Survey(world, old.kin), dict[str, object]()
    kept["advice"] = old.advice and _brought_up_to_date(old.advice, intent, difference, world)
    for name in (each.name for each in fields(old) if each.name not in ("parameters", "kin", "advice")):
        value = getattr(old, name)
        if isinstance(value, dict):
            found = survey.rooms if name == "rooms" else survey.objects
            kept[name] = {key: len(found(key)) for key in value}
        elif isinstance(value, tuple) and name not in ("size", "hours", "fog"):
            kept[name] = tuple(each for each in value if not _broken(survey, Expectation(**{name: (each,)})))  # type: ignore[arg-type]
        elif asked := intent and getattr(intent.expected, name):
            kept[name] = asked
        elif _broken(survey, Expectation(**{name: value})):
            kept[name] = None
    new = replace(old, **kept)  # type: ignore[arg-type]
    touched = (*difference.added, *difference.removed, *(new for _, new in (*difference.moved, *difference.resized)))
    counts = {item.category: len(survey.objects(item.category)) for item in touched if not item.is_wall}
    return replace(new, objects=new.objects | counts)


def _is_added_for(want: Want, item: SceneObject) -> bool:
    return is_a(item.category, want.name) or is_a(want.name, item.category)


def _unmet(want: Want, intent: Intent, difference: Difference, survey: Survey) -> Iterator[Finding]:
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
        placing = Placing(
            want.name, want.relation, partner, min(want.least, 2) if want.relation == "around" else want.least
        )
        found = misplacings(Survey(replace(survey.world, objects=tuple(scene))), Expectation(placings=(placing,)))
        yield from (replace(each, line=line) for each in found if "one side" not in each.message)


def _are_near(items: list[SceneObject], want: Want, survey: Survey) -> bool:
    """Large things, such as a gazebo and a pond, are near each other at a greater distance than small ones."""
    others = [other for other in survey.world.objects if is_a(other.category, want.other or "") and other not in items]

    def is_near(item: SceneObject, other: SceneObject) -> bool:
        reach = _NEAR + (max(item.asset.size[:2]) + max(other.asset.size[:2])) / 4
        is_together = survey.room_of(item) == survey.room_of(other)
        return is_together and bool(survey.base(item).distance(survey.base(other)) <= reach)

    return sum(any(is_near(item, other) for other in others) for item in items) >= want.least


def _fault(want: Want, old: SceneObject, new: SceneObject, survey: Survey) -> str | None:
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
    """What changed that the change did not name, and that did not merely follow something that it did."""

    def __init__(self, base: World, change: str, intent: Intent | None, world: World, difference: Difference) -> None:
        self._base, self._intent, self._world, self._difference = base, intent, world, difference
        self._survey, self._change = Survey(base), change

    def findings(self) -> Iterator[Finding]:
        difference, intent = self._difference, self._intent
        altered = list(
            {old.id: old for old, _ in (*difference.moved, *difference.resized, *difference.restyled)}.values()
        )
        may_go, may_alter, severity = self._named()
        builds = intent is None or intent.builds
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
                yield self._finding(f"{verb} {_listed(strays)}", "Leave the rest as it is", strays, severity)
        if intent is not None and not intent.builds:
            wants = [want for want in intent.wants if want.verb == "add"]
            if extra := [item for item in difference.added if not any(_is_added_for(want, item) for want in wants)]:
                yield replace(
                    self._finding(f"added {_listed(extra)}", "Leave that out", extra, "error"), line=extra[0].line
                )

    def _finding(self, did: str, remedy: str, items: list[SceneObject], severity: Severity) -> Finding:
        message = f"The program {did}, which the change does not ask for. {remedy}."
        return Finding("request", message, tuple(item.id for item in items[:12]), severity=severity)

    def _named(self) -> tuple[set[str], set[str], Severity]:
        """The ids that may go and that may change. A change of nothing in particular may touch any, with a warning."""
        if self._intent is not None:
            gone = {name for want in self._intent.wants if want.verb == "remove" for name in want.pool}
            return gone, {name for want in self._intent.wants if want.verb != "remove" for name in want.pool}, "error"
        phrases = Grouper(self._base, load_catalogue(), Reading()).phrases(self._change)
        words = {word for p in phrases if "object" in p.meanings for word in (p.stem, p.meanings["object"])}
        words |= set(re.findall(r"[\w.]*\w", self._change))
        named = {o.id for o in self._base.objects if o.id in words or any(is_a(o.category, word) for word in words)}
        adds = re.match(
            r"\W*(please )?(add|put|place|insert)\b(?!.*\b(remov|replac|mov|instead|tak))", self._change.lower()
        )
        is_particular = (bool(named) or bool(adds)) and EVERYTHING not in words
        return named, named, "error" if is_particular else "warning"

    def _follows(self, item: SceneObject, leaders: list[SceneObject]) -> bool:
        """Whether it stood on one of some objects, perhaps by way of others, or was a seat round one."""
        under: SceneObject | None = item
        while under := under and support_of(under, list(self._base.objects)):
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
