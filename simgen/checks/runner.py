"""The checks of a built world, in the order in which they run."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from simgen.checks.bounds import check_bounds
from simgen.checks.context import CheckContext, CheckResult
from simgen.checks.navigation.check import check_navigation
from simgen.checks.overlap import check_overlap
from simgen.checks.request import check_request
from simgen.checks.stability import check_stability
from simgen.checks.support import check_support
from simgen.nav.difficulty import measure_difficulty
from simgen.world.findings import Finding, Report
from simgen.world.navigation import DEFAULT_SAMPLING, Difficulty, Sampling
from simgen.world.world import World

WORLD_CHECKS: dict[str, Callable[[CheckContext], CheckResult]] = {
    "overlap": check_overlap,
    "support": check_support,
    "stability": check_stability,
    "bounds": check_bounds,
    "navigation": check_navigation,
    "request": check_request,
}


def check_world(world: World, sampling: Sampling = DEFAULT_SAMPLING) -> World:
    """The world with a fresh report and difficulty, and with episodes sampled if it had none.

    The `code` and `critic` checks look at other things than the built world, so their outcomes are kept.
    """
    return run_checks(CheckContext(world, sampling, world.report))


def run_checks(subject: CheckContext) -> World:
    """The same for a world that has been surveyed already."""
    world = subject.world
    subject.episodes = world.episodes
    subject.report = Report(
        {name: "not_run" if name in WORLD_CHECKS else status for name, status in world.report.checks.items()},
        tuple(finding for finding in world.report.findings if finding.check not in WORLD_CHECKS),
        world.report.critique,
    )
    for name, check in WORLD_CHECKS.items():
        outcome = check(subject)
        findings = outcome.findings if name == "navigation" else _excused(outcome.findings, world)
        subject.report = subject.report.add(name, findings, outcome.complete)
    return replace(world, episodes=subject.episodes, report=subject.report, difficulty=_difficulty(subject))


def _excused(findings: Sequence[Finding], world: World) -> list[Finding]:
    """An imported map is as it is. What is wrong among its own objects is only warned of, and once for each check."""
    names = {item.id for item in world.imported} if findings else set()
    inherent = [finding for finding in findings if finding.objects and names.issuperset(finding.objects)]
    if not inherent:
        return list(findings)
    more = f", and {len(inherent) - 1} more like it" * (len(inherent) > 1)
    message = f"In the imported map, {inherent[0].message.partition('. ')[0]}{more}."
    others = (finding for finding in findings if not (finding.objects and names.issuperset(finding.objects)))
    return [replace(inherent[0], message=message, severity="warning"), *others]


def _difficulty(subject: CheckContext) -> Difficulty | None:
    """The measures rest on episodes that are known to have routes."""
    if subject.report.checks["navigation"] != "passed":
        return None
    return measure_difficulty(subject.space, subject.nav_data, subject.episodes, subject.paths)
