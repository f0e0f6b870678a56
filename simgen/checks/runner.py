"""The registry of checks, and running them on a world."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from simgen.checks.bounds import check_bounds
from simgen.checks.context import CheckContext, CheckResult
from simgen.checks.navigation.check import check_navigation
from simgen.checks.overlap import check_overlap
from simgen.checks.request.check import check_request
from simgen.checks.stability import check_stability
from simgen.checks.support import check_support
from simgen.nav.difficulty import measure_difficulty
from simgen.world.findings import Finding, Report
from simgen.world.navigation import DEFAULT_SAMPLING, Sampling
from simgen.world.world import World

WORLD_CHECKS: dict[str, Callable[[CheckContext], CheckResult]] = {
    "overlap": check_overlap,
    "support": check_support,
    "stability": check_stability,
    "bounds": check_bounds,
    "navigation": check_navigation,
    "request": check_request,
}
"""The checks in the order in which they run, keyed by the name that findings and reports use."""


def check_world(world: World, sampling: Sampling = DEFAULT_SAMPLING) -> World:
    """A world with a fresh report and difficulty, and with episodes sampled if it had none.

    The `code` and `critic` checks cannot be rerun from the built world alone, so their results are kept.
    """
    return run_checks(CheckContext(world, sampling, world.report))


def run_checks(context: CheckContext) -> World:
    """Like `check_world`, for a caller that has a context whose geometry is already computed."""
    world = context.world
    context.episodes = world.episodes
    context.report = Report(
        checks=world.report.checks | dict.fromkeys(WORLD_CHECKS, "not_run"),
        findings=tuple(finding for finding in world.report.findings if finding.check not in WORLD_CHECKS),
        critique=world.report.critique,
    )
    for name, check in WORLD_CHECKS.items():
        result = check(context)
        # An episode that cannot be played is an error even if only an imported map is to blame.
        findings = result.findings if name == "navigation" else _excuse_imported(result.findings, world)
        context.report = context.report.add(name, findings, result.complete)
    difficulty = None
    # The measures of difficulty need episodes that are known to have routes.
    if context.report.checks["navigation"] == "passed":
        difficulty = measure_difficulty(context.space, context.nav_data, context.episodes, context.paths)
    return replace(world, episodes=context.episodes, report=context.report, difficulty=difficulty)


def _excuse_imported(findings: Sequence[Finding], world: World) -> list[Finding]:
    """Turn the findings that concern only an imported map's objects, which no program can fix, into one warning."""
    if not findings:
        return []
    imported = {item.id for item in world.imported}
    excused = []
    others = []
    for finding in findings:
        if finding.objects and imported.issuperset(finding.objects):
            excused.append(finding)
        else:
            others.append(finding)
    if not excused:
        return others
    problem = excused[0].message.partition(". ")[0]
    if len(excused) > 1:
        problem += f", and {len(excused) - 1} more like it"
    return [replace(excused[0], message=f"In the imported map, {problem}.", severity="warning"), *others]
