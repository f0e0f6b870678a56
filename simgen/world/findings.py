"""What the checks say of a world."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Severity = Literal["error", "warning"]
Status = Literal["passed", "failed", "not_run"]

CHECKS = ("code", "overlap", "support", "stability", "bounds", "navigation", "request", "critic")


@dataclass(frozen=True)
class Finding:
    """A repair instruction: what was measured, on which objects, from which line, and what to do.

    `at` is the place (x, y) to look at, where the objects alone do not show it.
    """

    check: str
    message: str
    objects: tuple[str, ...] = ()
    line: int | None = None
    severity: Severity = "error"
    at: tuple[float, float] | None = None

    def __str__(self) -> str:
        where = "" if self.line is None else f", line {self.line}"
        return f"{self.severity} ({self.check}{where}): {self.message}"


@dataclass(frozen=True)
class Report:
    """The status of every check, and their findings."""

    checks: dict[str, Status] = field(default_factory=lambda: dict.fromkeys(CHECKS, "not_run"))
    findings: tuple[Finding, ...] = ()

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")

    @property
    def ok(self) -> bool:
        """Whether any check ran, and none failed."""
        return "passed" in self.checks.values() and "failed" not in self.checks.values()

    def add(self, check: str, findings: Iterable[Finding] = (), complete: bool = True) -> "Report":
        """This report with one more check's outcome. A check that was not `complete` cannot pass."""
        found = tuple(findings)
        failed = any(finding.severity == "error" for finding in found)
        status: Status = "failed" if failed else "passed" if complete else "not_run"
        return Report({**self.checks, check: status}, self.findings + found)
