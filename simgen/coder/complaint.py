"""Telling a model what was wrong with its program."""

from dataclasses import replace

from simgen.coder.attempt import Attempt
from simgen.coder.triage import Triage
from simgen.world.findings import Finding

_FINDINGS_SHOWN = 8
_AGAIN = "Reply with the whole program, corrected."


def complaint(attempt: Attempt, triage: Triage | None = None, most: int = _FINDINGS_SHOWN) -> str:
    """The findings, and with a `triage` the part of the program that works and the lines that it lacks."""
    program = attempt.family.program
    if not program.strip():
        return "That reply held no program. Reply with one whole program in a ```python block."
    if triage is None or not triage.fixes:
        findings = [*attempt.best.report.errors, *(triage.findings if triage else ())]
        return "\n".join(["That program was rejected:", *_listed(findings, program, most, with_fixes=True), _AGAIN])
    unplaced = [finding for finding in attempt.best.report.errors if finding.check != "request"]
    lines = ["That program was rejected:", *_listed([*unplaced, *triage.findings], program, most, with_fixes=False)]
    if triage.sound:
        lines += ["", "Keep these lines, which work:", triage.sound.rstrip()]
    lines += ["", "Add these lines, or others that do as the request asks:", *triage.fixes, "", _AGAIN]
    return "\n".join(lines)


def _listed(findings: list[Finding], program: str, most: int, with_fixes: bool) -> list[str]:
    """One finding for each line, with the text of that line, since models count lines badly."""
    source, lines = program.split("\n"), []
    distinct = {finding.line or finding.message: finding for finding in reversed(findings)}
    for finding in [each for each in dict.fromkeys(findings) if each in distinct.values()][:most]:
        lines.append(f"- {finding if with_fixes else replace(finding, fix=None)}")
        if finding.line is not None and 0 < finding.line <= len(source):
            lines.append(f"  The line is: {source[finding.line - 1].strip()[:200]}")
    return lines
