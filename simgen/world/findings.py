"""What the checks say of a world."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

Severity = Literal["error", "warning"]
Status = Literal["passed", "failed", "not_run"]
Verdict = Literal["pass", "needs_improvement", "fail", "unreadable"]

CHECKS = ("code", "overlap", "support", "stability", "bounds", "navigation", "request", "critic")


@dataclass(frozen=True)
class Finding:
    """A repair instruction: what was measured, on which objects, from which line, and what to do.

    `at` is the place (x, y) to look at, where the objects alone do not show it. `fix` is scene code
    that would help, in place of the `line` unless it only `adds` to the program.
    """

    check: str
    message: str
    objects: tuple[str, ...] = ()
    line: int | None = None
    severity: Severity = "error"
    at: tuple[float, float] | None = None
    fix: str | None = None
    adds: bool = False

    def __str__(self) -> str:
        where = "" if self.line is None else f", line {self.line}"
        fix = f" Try: {'; '.join(self.fix.splitlines())}" if self.fix else ""
        return f"{self.severity} ({self.check}{where}): {self.message}{fix}"


@dataclass(frozen=True)
class Critique:
    """What a vision `model` made of a world, with the `scores` from 0 to 10 that it gave, by criterion.

    A verdict is `waived` if it is no pass, and the world was kept because the critic was advisory.
    """

    model: str
    verdict: Verdict
    scores: dict[str, float] = field(default_factory=dict)
    waived: bool = False

    def __str__(self) -> str:
        scores = ", ".join(f"{name.replace('_', ' ')} {score:g}" for name, score in self.scores.items())
        said = f"The verdict of {self.model}: {self.verdict.replace('_', ' ')}{f' ({scores})' * bool(scores)}."
        return said + " It was only advice." * self.waived


@dataclass(frozen=True)
class Report:
    """The status of every check, their findings, and the `critique` if there was a critic."""

    checks: dict[str, Status] = field(default_factory=lambda: dict.fromkeys(CHECKS, "not_run"))
    findings: tuple[Finding, ...] = ()
    critique: Critique | None = None

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")

    @property
    def ok(self) -> bool:
        """Whether any check ran, and none failed but an advisory critic."""
        waived = self.critique is not None and self.critique.waived
        statuses = [status for check, status in self.checks.items() if not (waived and check == "critic")]
        return "passed" in statuses and "failed" not in statuses

    def add(self, check: str, findings: Iterable[Finding] = (), complete: bool = True) -> "Report":
        """This report with one more check's outcome. A check that was not `complete` cannot pass."""
        found = tuple(findings)
        failed = any(finding.severity == "error" for finding in found)
        status: Status = "failed" if failed else "passed" if complete else "not_run"
        return replace(self, checks={**self.checks, check: status}, findings=self.findings + found)
