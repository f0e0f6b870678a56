"""The results of checking a world: findings, the critic's verdict, and the report that holds them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

Severity = Literal["error", "warning"]
Status = Literal["passed", "partial", "failed", "not_run"]
Verdict = Literal["pass", "needs_improvement", "fail", "unreadable"]

CHECKS = ("code", "overlap", "support", "stability", "bounds", "navigation", "request", "critic")
"""The checks that every report lists, even if they did not run. A report gains any other check when that runs."""


@dataclass(frozen=True)
class Finding:
    """One problem that a check found, written as a repair instruction.

    Args:
        check: The name of the check, such as "overlap".
        message: What was measured, and what to do.
        objects: The ids of the objects, rooms or doors that it concerns.
        line: The line of the scene program that caused it.
        severity: An "error" fails the check, and a "warning" does not.
        at: The place (x, y) to look at, where the objects alone do not show it.
        fix: Scene code that would help.
        adds: Whether `fix` is added to the program. Otherwise it replaces the `line`.
        unmet: A short phrase for the part of the request that it shows to be missing.

    Example:
        >>> import simgen
        >>> print(simgen.Finding("overlap", "The sofa is inside a wall.", line=3))
        error (overlap, line 3): The sofa is inside a wall.
    """

    check: str
    message: str
    objects: tuple[str, ...] = ()
    line: int | None = None
    severity: Severity = "error"
    at: tuple[float, float] | None = None
    fix: str | None = None
    adds: bool = False
    unmet: str | None = None

    def __str__(self) -> str:
        where = "" if self.line is None else f", line {self.line}"
        fix = f" Try: {'; '.join(self.fix.splitlines())}" if self.fix else ""
        return f"{self.severity} ({self.check}{where}): {self.message}{fix}"


@dataclass(frozen=True)
class Critique:
    """A vision model's judgement of a world.

    Attributes:
        model: The model's name.
        verdict: "pass", "needs_improvement" or "fail", or "unreadable" if its reply could not be parsed.
        scores: From 0 to 10, by criterion.
        waived: Whether the world was kept without a pass, because the critic was advisory.

    Example:
        >>> import simgen
        >>> print(simgen.Critique("my-model", "pass", {"layout": 8}))
        The verdict of my-model: pass (layout 8).
    """

    model: str
    verdict: Verdict
    scores: dict[str, float] = field(default_factory=dict)
    waived: bool = False

    def __str__(self) -> str:
        text = f"The verdict of {self.model}: {self.verdict.replace('_', ' ')}"
        if self.scores:
            scores = ", ".join(f"{name.replace('_', ' ')} {score:g}" for name, score in self.scores.items())
            text += f" ({scores})"
        return f"{text}. It was only advice." if self.waived else f"{text}."


@dataclass(frozen=True)
class Report:
    """The outcome of all the checks of a world.

    Attributes:
        checks: The status of each check by name: "passed", "partial", "failed" or "not_run".
        findings: The errors and warnings of all the checks.
        critique: The critic's judgement, if there was a critic.
        unmet: What the request asked for and the world does not have. A world with any is at best `partial`.

    Example:
        >>> import simgen
        >>> report = simgen.Report().add("overlap", [simgen.Finding("overlap", "The sofa is inside a wall.")])
        >>> report.ok, report.checks["overlap"], len(report.errors)
        (False, 'failed', 1)
    """

    checks: dict[str, Status] = field(default_factory=lambda: dict.fromkeys(CHECKS, "not_run"))
    findings: tuple[Finding, ...] = ()
    critique: Critique | None = None
    unmet: tuple[str, ...] = ()

    @property
    def errors(self) -> tuple[Finding, ...]:
        """The findings that are errors."""
        return tuple(finding for finding in self.findings if finding.severity == "error")

    @property
    def ok(self) -> bool:
        """Whether at least one check passed, and none failed except an advisory critic."""
        waived = self.critique is not None and self.critique.waived
        statuses = [status for check, status in self.checks.items() if not (waived and check == "critic")]
        return "passed" in statuses and "failed" not in statuses

    def with_unmet_as_errors(self) -> "Report":
        """A copy in which whatever is unmet is an error, so that a `partial` request has failed."""
        findings = tuple(replace(each, severity="error") if each.unmet else each for each in self.findings)
        checks = self.checks.copy()
        if self.unmet:
            checks["request"] = "failed"
        return replace(self, checks=checks, findings=findings)

    def add(self, check: str, findings: Iterable[Finding] = (), complete: bool = True) -> "Report":
        """Return a copy with one more check's outcome.

        Args:
            check: The name of the check.
            findings: What it found.
            complete: Whether it measured everything. If not, it cannot pass.
        """
        found = tuple(findings)
        unmet = tuple(finding.unmet for finding in found if finding.unmet)
        status: Status
        if any(finding.severity == "error" for finding in found):
            status = "failed"
        elif unmet:
            status = "partial"
        elif complete:
            status = "passed"
        else:
            status = "not_run"
        return replace(
            self,
            checks={**self.checks, check: status},
            findings=self.findings + found,
            unmet=tuple(dict.fromkeys(self.unmet + unmet)),
        )
