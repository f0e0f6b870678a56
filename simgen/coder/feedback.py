"""Telling a model what was wrong with its program."""

from dataclasses import replace

from simgen.coder.protocol import Attempt
from simgen.coder.triage import Triage
from simgen.world.findings import Finding

_FINDINGS_SHOWN, _REASONS_SHOWN = 8, 2
_AGAIN = "Reply with the whole program, corrected."
_DRAFT = (
    "Here are its lines that worked, and then lines for what was missing. "
    "Reply with all of them, and change one only if it does not do as the request asks."
)


def feedback(
    attempt: Attempt, triage: Triage | None = None, most: int = _FINDINGS_SHOWN, with_fixes: bool = True
) -> str:
    """The findings, each with the text of its line, since models count lines badly."""
    program = attempt.family.program
    if not program.strip():
        return "That reply held no program. Reply with one whole program in a ```python block."
    source, lines = program.split("\n"), ["That program was rejected:"]
    for finding in _distinct([*attempt.best.report.errors, *(triage.findings if triage else ())])[:most]:
        lines.append(f"- {finding if with_fixes else replace(finding, fix=None)}")
        if finding.line is not None and 0 < finding.line <= len(source):
            lines.append(f"  The line is: {source[finding.line - 1].strip()[:200]}")
    return "\n".join([*lines, _AGAIN])


def feedback_with_draft(attempt: Attempt, triage: Triage) -> str:
    """Why the last program failed, and the part of it that works with the lines that it lacks.

    The findings' remedies are left out, since a small model takes any name that it reads for a thing to use.
    """
    reasons = _distinct([*attempt.best.report.errors, *triage.findings])[:_REASONS_SHOWN]
    opening = "Your last program was rejected:" if attempt.family.program.strip() else "Your reply held no program:"
    lines = [opening, *(f"- {finding.message.split('. ')[0].rstrip('.')}." for finding in reasons)]
    draft = triage.sound + "\n".join(triage.fixes)
    return "\n".join([*lines, "", _DRAFT, "", f"```python\n{draft}\n```"])


def _distinct(findings: list[Finding]) -> list[Finding]:
    """The first finding about each line, and each message once."""
    kept: list[Finding] = []
    for finding in findings:
        if not any(finding.message == each.message or (finding.line and finding.line == each.line) for each in kept):
            kept.append(finding)
    return kept
