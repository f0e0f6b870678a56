"""The `request` check. It runs only if a coder recorded what it took the request to ask for."""

from dataclasses import replace

from simgen.checks.context import CheckContext, CheckResult
from simgen.checks.request.counts import miscounts
from simgen.checks.request.geometry import WorldGeometry
from simgen.checks.request.measures import mismeasures
from simgen.checks.request.placings import check_placings
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ProgramOrigin
from simgen.world.world import World


def check_request(subject: CheckContext) -> CheckResult:
    return compare_with_request(subject.world)


def compare_with_request(world: World) -> CheckResult:
    """An error for each requirement that the world misses, and a warning for whatever else is unmet."""
    origin = world.origin
    if not isinstance(origin, ProgramOrigin) or (expected := origin.expectation) is None:
        return CheckResult(complete=False)
    omissions = [_omission(phrase) for phrase in expected.unmet]
    # Whoever turns a parameter that the request had fixed is asking for something else.
    turned = any(origin.parameters.get(name, value) != value for name, value in expected.parameters.items())
    if turned or expected.is_empty:
        return CheckResult(omissions, complete=False)
    errors = find_mismatches(WorldGeometry(world, expected.kin), expected)
    warnings = [] if errors else _missed_advice(world, expected.advice)
    return CheckResult([*errors, *warnings, *omissions], expected.is_complete)


def find_mismatches(survey: WorldGeometry, expected: Expectation) -> list[Finding]:
    """Where a world differs from what is expected, leaving its advice aside."""
    return [finding for part in (miscounts, check_placings, mismeasures) for finding in part(survey, expected)]


def _missed_advice(world: World, advice: Expectation | None) -> list[Finding]:
    if advice is None:
        return []
    missed = [
        replace(finding, severity="warning") for finding in find_mismatches(WorldGeometry(world, advice.kin), advice)
    ]
    return missed + _missed_advice(world, advice.advice)


def _omission(phrase: str) -> Finding:
    return Finding("request", f"Not built as asked: {phrase}.", severity="warning", unmet=phrase)
