"""Finding all that is wrong with a short program in one round, though it stops at its first mistake."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from simgen.generation.family import Trial
from simgen.scene.syntax import parse_code
from simgen.world.findings import Finding

_MOST_LINES, _MOST_RUNS, _MOST_WORLDS = 40, 30, 6
_ONCE = ("ground", "style", "floor_plan", "furnish")
_ORDER = ("ground", "style", "floor_plan", "paths", "room", "door", "place", "furnish")
_SOME_GROUND = "ground(20, 16)"


@dataclass(frozen=True)
class Triage:
    """The `findings` that blame lines, the `sound` program left without those, and the `fixes` that it needs."""

    findings: tuple[Finding, ...]
    sound: str
    fixes: tuple[str, ...]


def triage(program: str, build: Callable[[str], Trial]) -> Triage | None:
    """Take out each statement that a finding blames, and build again. None if that leads nowhere.

    Lines are blanked and not removed, so that every finding has the line number of the whole program.
    """
    lines = program.rstrip("\n").split("\n")
    if len(lines) > _MOST_LINES or re.search(r"^(def|class) ", program, re.MULTILINE):
        return None
    blamed: list[Finding] = []
    once: dict[str, str] = {}
    worlds = 0
    for _ in range(_MOST_RUNS):
        is_bare = not re.search(r"\b(ground|room)\(", "\n".join(line.partition("#")[0] for line in lines))
        trial = build("\n".join([*lines, *[_SOME_GROUND] * is_bare, ""]))
        errors, worlds = trial.report.errors, worlds + (not trial.crashed)
        fixes = [fix for finding in errors for fix in (finding.fix or "").splitlines()]
        once = {_call(fix): fix for fix in fixes if _call(fix) in _ONCE} | once
        blaming = [finding for finding in errors if finding.line and finding.line <= len(lines) and not finding.adds]
        wrong = {finding.line or 0 for finding in blaming}
        wrong |= {number for number, line in enumerate(lines, 1) if _call(line) in once}
        if not wrong and trial.world is not None:
            fixes += [_SOME_GROUND] * (is_bare and not {"room", "ground"} & set(map(_call, fixes)))
            needed = [*once.values(), *(fix for fix in fixes if _call(fix) not in once)]
            # furnish() works round whatever comes before it, so it stays last.
            last = [line for line in lines if needed and _call(line) == "furnish" and line.rstrip().endswith(")")]
            sound = "".join(f"{line}\n" for line in lines if line.strip() and line not in last)
            return Triage(tuple(blamed), sound, _in_order([*needed, *last]))
        if not wrong or worlds == _MOST_WORLDS:
            return None
        blamed += [finding for finding in blaming if not _follows_a_cut(finding, program)]
        lines = _without(lines, wrong)
    return None


def _call(line: str) -> str:
    return line.partition("(")[0]


def _follows_a_cut(finding: Finding, program: str) -> bool:
    """Whether it is about a name that the whole program does assign."""
    name = re.match(r"The name '(\w+)' is not defined", finding.message)
    return name is not None and re.search(rf"\b{name[1]}\b[\w, ]* = ", program) is not None


def _without(lines: list[str], wrong: set[int]) -> list[str]:
    """A loop goes whole, and so does a call that is spread over several lines."""
    try:
        spans = [range(node.lineno, (node.end_lineno or 0) + 1) for node in parse_code("\n".join(lines)).body]
    except SyntaxError:
        spans = []
    cut = wrong.union(*(span for span in spans if wrong.intersection(span)))
    return ["" if number in cut else line for number, line in enumerate(lines, 1)]


def _in_order(fixes: Iterable[str]) -> tuple[str, ...]:
    """As they would come in a program, with each object before those that refer to it."""
    waiting, ordered = sorted(dict.fromkeys(fixes), key=lambda fix: _ORDER.index(_call(fix))), []
    while waiting:
        subjects = [(fix, re.findall(r'^place\(("\w+")', fix)) for fix in waiting]
        free = (a for a in waiting if not any(f"={name}" in a for b, names in subjects for name in names if b != a))
        ordered.append(next(free, waiting[0]))
        waiting.remove(ordered[-1])
    return tuple(ordered)
