"""The feedback that tells a model what was wrong with its program.

Python stops at a program's first mistake, which would cost a round for each. So `triage` takes out each statement that
a finding blames and builds again, with no model call, and the model is told of them all at once.

Many findings suggest a line of code. If any do, the next prompt is `feedback_with_draft`, and otherwise `feedback`.
A suggestion is never applied for the model: a world is always built from a program that the model wrote.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from simgen.coder.protocol import Attempt, Triage
from simgen.generation.family import Trial
from simgen.scene.syntax import parse_code
from simgen.world.findings import Finding

_FINDINGS_SHOWN = 8
_REASONS_SHOWN = 2
_LONGEST_QUOTE = 200
_WHOLE_PROGRAM_AGAIN = "Reply with the whole program, corrected."
_DRAFT_INTRODUCTION = (
    "Here are its lines that worked, and then lines for what was missing. "
    "Reply with all of them, and change one only if it does not do as the request asks."
)

_MAX_LINES = 40
_MAX_RUNS = 30
_MAX_WORLDS = 6
_SINGLE_CALLS = ("ground", "style", "floor_plan", "furnish")
"""A fix that is one of these calls replaces the program's existing call."""
_CALL_ORDER = ("ground", "style", "floor_plan", "paths", "room", "door", "place", "furnish")
_DEFAULT_GROUND = "ground(20, 16)"


def feedback(
    attempt: Attempt, triage: Triage | None = None, most: int = _FINDINGS_SHOWN, with_fixes: bool = True
) -> str:
    """The attempt's first `most` errors, each with the text of its line, since models count lines badly."""
    program = attempt.family.program
    if not program.strip():
        return "That reply held no program. Reply with one whole program in a ```python block."
    lines = ["That program was rejected:"]
    for finding in _distinct_errors(attempt, triage)[:most]:
        shown = finding if with_fixes else replace(finding, fix=None)
        lines.append(f"- {shown}")
        if (source := blamed_line(finding, program)) is not None:
            lines.append(f"  The line is: {source}")
    return "\n".join([*lines, _WHOLE_PROGRAM_AGAIN])


def feedback_with_draft(attempt: Attempt, triage: Triage) -> str:
    """Why the attempt failed, and a draft program made of its working lines and the suggested fixes.

    The findings' remedies are left out, since a small model tends to use any name that it reads.
    """
    lines = ["Your last program was rejected:" if attempt.family.program.strip() else "Your reply held no program:"]
    for finding in _distinct_errors(attempt, triage)[:_REASONS_SHOWN]:
        first_sentence = finding.message.split(". ")[0].rstrip(".")
        lines.append(f"- {first_sentence}.")
    draft = triage.sound + "\n".join(triage.fixes)
    return "\n".join([*lines, "", _DRAFT_INTRODUCTION, "", f"```python\n{draft}\n```"])


def blamed_line(finding: Finding, program: str) -> str | None:
    """The text of the line that a finding points at, or None if the program has no such line."""
    lines = program.split("\n")
    if finding.line is None or not 0 < finding.line <= len(lines):
        return None
    return lines[finding.line - 1].strip()[:_LONGEST_QUOTE]


def _distinct_errors(attempt: Attempt, triage: Triage | None) -> list[Finding]:
    """The first finding about each line, and each message once."""
    kept: list[Finding] = []
    for finding in (*attempt.errors, *(triage.findings if triage else ())):
        if not any(finding.message == each.message or (finding.line and finding.line == each.line) for each in kept):
            kept.append(finding)
    return kept


def triage(program: str, build: Callable[[str], Trial]) -> Triage | None:
    """Take out each statement that a finding blames and build again, until no line is blamed. None if that fails.

    It handles only short programs that define no function or class.
    Lines are blanked and not removed, so that the findings keep the original line numbers.
    """
    lines = program.rstrip("\n").split("\n")
    if len(lines) > _MAX_LINES or re.search(r"^(def|class) ", program, re.MULTILINE):
        return None
    blamed: list[Finding] = []
    single_fixes: dict[str, str] = {}
    worlds_built = 0
    for _ in range(_MAX_RUNS):
        ground = [] if _has_ground(lines) else [_DEFAULT_GROUND]
        trial = build("\n".join([*lines, *ground, ""]))
        if not trial.crashed:
            worlds_built += 1
        errors = trial.report.errors
        fixes = [fix for finding in errors for fix in (finding.fix or "").splitlines()]
        single_fixes = {_call_name(fix): fix for fix in fixes if _call_name(fix) in _SINGLE_CALLS} | single_fixes
        blaming = [finding for finding in errors if finding.line and finding.line <= len(lines) and not finding.adds]
        wrong = {finding.line for finding in blaming if finding.line}
        wrong |= {number for number, line in enumerate(lines, 1) if _call_name(line) in single_fixes}
        if not wrong and trial.world is not None:
            if not any(_call_name(fix) in ("room", "ground") for fix in fixes):
                fixes += ground
            other_fixes = [fix for fix in fixes if _call_name(fix) not in single_fixes]
            return _diagnosis(blamed, lines, [*single_fixes.values(), *other_fixes])
        if not wrong or worlds_built == _MAX_WORLDS:
            return None
        blamed += [finding for finding in blaming if not _is_caused_by_blanking(finding, program)]
        lines = _blank_statements(lines, wrong)
    return None


def _diagnosis(blamed: list[Finding], lines: list[str], fixes: list[str]) -> Triage:
    # furnish() fills in around whatever is placed before it, so it moves after the fixes.
    last = [line for line in lines if fixes and _call_name(line) == "furnish" and line.rstrip().endswith(")")]
    sound = "".join(f"{line}\n" for line in lines if line.strip() and line not in last)
    return Triage(tuple(blamed), sound, _in_program_order([*fixes, *last]))


def _has_ground(lines: list[str]) -> bool:
    code = "\n".join(line.partition("#")[0] for line in lines)
    return re.search(r"\b(ground|room)\(", code) is not None


def _call_name(line: str) -> str:
    return line.partition("(")[0]


def _is_caused_by_blanking(finding: Finding, program: str) -> bool:
    """Whether the finding is about an undefined name that the whole program does assign."""
    name = re.match(r"The name '(\w+)' is not defined", finding.message)
    return name is not None and re.search(rf"\b{name[1]}\b[\w, ]* = ", program) is not None


def _blank_statements(lines: list[str], wrong: set[int]) -> list[str]:
    """Blank each top-level statement that includes one of the `wrong` line numbers."""
    try:
        spans = [range(node.lineno, (node.end_lineno or 0) + 1) for node in parse_code("\n".join(lines)).body]
    except SyntaxError:
        spans = []
    blanked = wrong.union(*(span for span in spans if wrong.intersection(span)))
    return ["" if number in blanked else line for number, line in enumerate(lines, 1)]


def _in_program_order(fixes: Iterable[str]) -> tuple[str, ...]:
    """The fixes as they would come in a program, with each object placed before those that refer to it."""
    waiting = sorted(dict.fromkeys(fixes), key=lambda fix: _CALL_ORDER.index(_call_name(fix)))
    ordered = []
    while waiting:
        ready = [fix for fix in waiting if not any(_refers_to(fix, other) for other in waiting if other != fix)]
        chosen = ready[0] if ready else waiting[0]
        ordered.append(chosen)
        waiting.remove(chosen)
    return tuple(ordered)


def _refers_to(fix: str, other: str) -> bool:
    """Whether an argument of `fix` names the object that `other` places."""
    placed = re.match(r'place\(("\w+")', other)
    return placed is not None and f"={placed[1]}" in fix
