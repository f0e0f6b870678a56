"""The entry of the `request` check, which runs only if a coder recorded what it took the request to ask for."""

from dataclasses import replace

from simgen.checks.context import CheckContext, CheckResult
from simgen.checks.request.counts import check_counts
from simgen.checks.request.geometry import WorldGeometry
from simgen.checks.request.measures import check_measures
from simgen.checks.request.placings import check_placings
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ProgramOrigin
from simgen.world.world import World


def check_request(context: CheckContext) -> CheckResult:
    return compare_with_request(context.world)


def compare_with_request(world: World) -> CheckResult:
    """An error for each requirement that a world misses, and a warning for whatever else of its request is unmet."""
    origin = world.origin
    if not isinstance(origin, ProgramOrigin) or origin.expectation is None:
        return CheckResult(complete=False)
    expected = origin.expectation
    omissions = [
        Finding("request", f"Not built as asked: {phrase}.", severity="warning", unmet=phrase)
        for phrase in expected.unmet
    ]
    # Whoever changes a parameter that the request had fixed is asking for something else.
    is_overridden = any(origin.parameters.get(name, value) != value for name, value in expected.parameters.items())
    if is_overridden or expected.is_empty:
        return CheckResult(omissions, complete=False)
    findings = find_mismatches(WorldGeometry(world, expected.kin), expected)
    if not findings:
        findings = _advice_warnings(world, expected.advice)
    return CheckResult([*findings, *omissions], expected.is_complete)


def find_mismatches(geometry: WorldGeometry, expected: Expectation) -> list[Finding]:
    """An error for each way in which a world differs from an expectation, leaving its advice aside."""
    return [*check_counts(geometry, expected), *check_placings(geometry, expected), *check_measures(geometry, expected)]


def _advice_warnings(world: World, advice: Expectation | None) -> list[Finding]:
    if advice is None:
        return []
    mismatches = find_mismatches(WorldGeometry(world, advice.kin), advice)
    return [replace(finding, severity="warning") for finding in mismatches] + _advice_warnings(world, advice.advice)
