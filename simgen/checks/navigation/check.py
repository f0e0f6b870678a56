"""The entry point of the `navigation` check, and its tests of episodes. Episodes are sampled if a world has none."""

import math
from dataclasses import replace

import shapely

from simgen.checks.context import CheckContext, CheckResult
from simgen.checks.navigation.barriers import barrier_between, obstacles_near
from simgen.checks.navigation.reachability import Reachability, large_area, main_region
from simgen.core.seeds import derive_seed
from simgen.nav.episodes import DEFAULT_LENGTHS, follower_finishes, indoor_part, oracle_finishes, sample_episodes
from simgen.nav.free_space import MARGIN, FreeSpace
from simgen.nav.nav_data import ShortestPaths
from simgen.world.findings import Finding
from simgen.world.hashing import round_canonical
from simgen.world.navigation import Episode
from simgen.world.origin import ProgramOrigin


def check_navigation(context: CheckContext) -> CheckResult:
    if context.has_too_many_contacts:
        return CheckResult(complete=False)
    space = context.space
    raised_ground = list(context.terrain.findings(sum(region.area for region in space.regions), large_area(space)))
    raised_ground_errors = [finding for finding in raised_ground if finding.severity == "error"]
    if not space.regions:
        return CheckResult(raised_ground_errors or [_nowhere_to_stand(space)])
    reachability = Reachability(context.world, space, context.terrain)
    findings = list(reachability.findings())
    # Each cause is reported once, by the most specific finding that names its objects.
    if context.world.episodes:
        failures = _measure_episodes(context)
        causes = {finding.objects for finding in failures}
        findings = [finding for finding in findings if finding.objects not in causes] + failures
    else:
        context.episodes = _sample_episodes(context, reachability.area)
        if len(context.episodes) != context.sampling.count and not raised_ground_errors:
            findings.append(_too_few_episodes(context))
    blamed = {name for finding in findings if finding.severity == "error" for name in finding.objects}
    return CheckResult([*findings, *(finding for finding in raised_ground if blamed.isdisjoint(finding.objects))])


def _nowhere_to_stand(space: FreeSpace) -> Finding:
    problem = f"The agent, {2 * space.radius:g} m wide, has nowhere to stand"
    if not space.hazards:
        return Finding("navigation", f"{problem}. Enlarge the ground or clear it.")
    largest = max(space.hazards, key=lambda hazard: hazard.area.area)
    message = f"{problem}: it cannot drive on {largest.id}. Lay a region of dry ground over it, on a later line."
    return Finding("navigation", message, (largest.id,), largest.line)


def _measure_episodes(context: CheckContext) -> list[Finding]:
    """Store the world's episodes in the context with their lengths, and return a finding for each unplayable one."""
    given = context.world.episodes
    episodes = []
    failures = []
    for episode in given:
        measured, failure = measure_episode(episode, context)
        episodes.append(measured)
        if failure is not None:
            failures.append(failure)
        context.progress("Checking episodes", len(episodes), len(given), "")
    context.episodes = tuple(episodes)
    if failures and context.space.hazards and all(episode.sampled for episode in given):
        # A stored world may have sampled episodes that cross water. No line of its program can move them.
        cause = failures[0].message.partition(". ")[0]
        message = (
            f"{len(failures)} of the {len(given)} stored episodes cannot be played, since water stops the robot. "
            f"{cause}. Build the world again from its scene.py, which samples new ones."
        )
        return [replace(failures[0], message=message)]
    return failures


def measure_episode(episode: Episode, context: CheckContext) -> tuple[Episode, Finding | None]:
    """An episode with its geodesic length if it has a route, and a finding if it cannot be played."""
    space = context.space
    start, goal = episode.start[:2], episode.goal
    for end, (x, y) in (("start", start), ("goal", goal)):
        if (problem := space.obstruction(x, y)) is not None:
            message = f"The episode's {end} ({x:g}, {y:g}) {problem}. Move it onto open floor."
            obstacles = obstacles_near(space, shapely.Point(x, y), space.radius)
            if slopes := [item for item in obstacles if context.terrain.includes(item)]:
                message += f" {context.terrain.explain_climb(slopes[0])}"
            names = tuple(item.id for item in obstacles)
            return episode, Finding("navigation", message, names, episode.line, at=(x, y))
    routes = ShortestPaths(context.nav_data, goal)
    length = routes.distance(*start)
    trip = f"from ({start[0]:g}, {start[1]:g}) to ({goal[0]:g}, {goal[1]:g})"
    if math.isinf(length):
        here, there = (min(space.regions, key=shapely.Point(end).distance) for end in (start, goal))
        barrier = barrier_between(space, context.terrain, here, there)
        if episode.line is not None:
            trip += f" (line {episode.line})"
        message = f"There is no way {trip} past {', '.join(barrier.names)}. {barrier.remedy(context.world.body)}"
        return episode, Finding("navigation", message, barrier.names, barrier.line or episode.line, at=barrier.at)
    episode = replace(episode, length=round_canonical(length))
    path = routes.path(*start)
    context.paths[episode] = path
    if not (follower_finishes(routes, path, episode) or oracle_finishes(routes, episode.start)):
        message = (
            f"The way {trip} is too tight to drive with the agent's coarse steps. "
            f"Leave a gap of {2 * (space.radius + MARGIN):g} m or more."
        )
        return episode, Finding("navigation", message, (), episode.line)
    return episode, None


def _sample_episodes(context: CheckContext, reachable: shapely.Geometry) -> tuple[Episode, ...]:
    """Sample episodes in the main region of the reachable floor, keeping a margin. It may find too few."""
    world = context.world
    regions = [
        region for region in context.space.regions_with_margin if reachable.contains(region.representative_point())
    ]
    if not regions:
        return ()
    seed = derive_seed(world.origin.seed if isinstance(world.origin, ProgramOrigin) else 0, "episodes")
    return sample_episodes(
        context.nav_data, indoor_part(world, main_region(world, regions)), context.sampling, seed
    ).episodes


def _too_few_episodes(context: CheckContext) -> Finding:
    shortest, longest = context.sampling.length or DEFAULT_LENGTHS[-1]
    message = (
        f"Only {len(context.episodes)} of {context.sampling.count} episodes with a path of {shortest:g} to "
        f"{longest:g} m and {MARGIN:g} m to spare were found. "
        "Enlarge the world, widen its gaps, or give episode() yourself."
    )
    return Finding("navigation", message)
