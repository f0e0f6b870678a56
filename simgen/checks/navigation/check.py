"""This body can get everywhere that matters and finish every episode. Episodes are sampled if there are none."""

import math
from dataclasses import replace

import numpy as np
import shapely

from simgen.checks.context import CheckContext, CheckResult
from simgen.checks.navigation.barriers import barrier_between
from simgen.checks.navigation.reachability import Reach, large_area, main_region
from simgen.core.seeds import derive_seed
from simgen.nav.episodes import DEFAULT_LENGTHS, follower_finishes, indoor_part, oracle_finishes, sample_episodes
from simgen.nav.free_space import MARGIN, FreeSpace
from simgen.nav.nav_data import NavData, ShortestPaths
from simgen.world.findings import Finding
from simgen.world.hashing import round_canonical
from simgen.world.navigation import Episode
from simgen.world.origin import ProgramOrigin


def check_navigation(subject: CheckContext) -> CheckResult:
    if subject.is_a_heap:
        return CheckResult(complete=False)
    world, space = subject.world, subject.space
    raised = list(subject.terrain.findings(sum(region.area for region in space.regions), large_area(space)))
    if not space.regions:
        return CheckResult([finding for finding in raised if finding.severity == "error"] or [_nowhere_to_stand(space)])
    reach = Reach(world, space, subject.terrain)
    findings = list(reach.findings())
    nav_data = subject.nav_data
    if world.episodes:
        measured = []
        for episode in world.episodes:
            measured.append(measure_episode(episode, subject))
            subject.progress("Checking episodes", len(measured), len(world.episodes), "")
        subject.episodes = tuple(episode for episode, _ in measured)
        failures = [finding for _, finding in measured if finding]
        if failures and space.hazards and all(episode.sampled for episode in world.episodes):
            failures = [_sampled_across_water(failures, len(measured))]
        named = {finding.objects for finding in failures}
        findings = [finding for finding in findings if finding.objects not in named] + failures
    else:
        too_few = _sample(subject, space, nav_data, reach.area)
        if not any(finding.severity == "error" for finding in raised):
            findings += too_few
    blamed = {name for finding in findings if finding.severity == "error" for name in finding.objects}
    return CheckResult([*findings, *(finding for finding in raised if blamed.isdisjoint(finding.objects))])


def _sampled_across_water(failures: list[Finding], count: int) -> Finding:
    """A stored world may have such episodes. No line of its program gave them, so no line can move them."""
    cause = failures[0].message.partition(". ")[0]
    message = (
        f"{len(failures)} of the {count} stored episodes cannot be played, since water stops the robot. {cause}. "
        "Build the world again from its scene.py, which samples new ones."
    )
    return replace(failures[0], message=message)


def _nowhere_to_stand(space: FreeSpace) -> Finding:
    problem = f"The agent, {2 * space.radius:g} m wide, has nowhere to stand"
    if not space.hazards:
        return Finding("navigation", f"{problem}. Enlarge the ground or clear it.")
    largest = max(space.hazards, key=lambda hazard: hazard.area.area)
    message = f"{problem}: it cannot drive on {largest.id}. Lay a region of dry ground over it, on a later line."
    return Finding("navigation", message, (largest.id,), largest.line)


def measure_episode(episode: Episode, subject: CheckContext) -> tuple[Episode, Finding | None]:
    """The episode with its length, or else why it cannot be played."""
    body, space, nav_data = subject.world.body, subject.space, subject.nav_data
    start, goal = episode.start[:2], episode.goal
    for end, (x, y) in (("start", start), ("goal", goal)):
        if (problem := space.obstruction(x, y)) is not None:
            message = f"The episode's {end} ({x:g}, {y:g}) {problem}. Move it onto open floor."
            near = np.flatnonzero(shapely.dwithin(space.pieces, shapely.Point(x, y), space.radius))
            names = tuple(dict.fromkeys(space.owners[index].id for index in near))
            if slopes := [space.owners[index] for index in near if subject.terrain.includes(space.owners[index])]:
                message += f" {subject.terrain.why_not_over(slopes[0])}"
            return episode, Finding("navigation", message, names, episode.line, at=(x, y))
    routes = ShortestPaths(nav_data, goal)
    length = routes.distance(*start)
    trip = f"from ({start[0]:g}, {start[1]:g}) to ({goal[0]:g}, {goal[1]:g})"
    if math.isinf(length):
        here, there = (min(space.regions, key=shapely.Point(end).distance) for end in (start, goal))
        barrier = barrier_between(space, subject.terrain, here, there)
        asked = "" if episode.line is None else f" (line {episode.line})"
        message = f"There is no way {trip}{asked} past {', '.join(barrier.names)}. {barrier.remedy(body)}"
        return episode, Finding("navigation", message, barrier.names, barrier.line or episode.line, at=barrier.at)
    episode = replace(episode, length=round_canonical(length))
    path = subject.paths[episode] = routes.path(*start)
    if not (follower_finishes(routes, path, episode) or oracle_finishes(routes, episode.start)):
        message = (
            f"The way {trip} is too tight to drive with the agent's coarse steps. "
            f"Leave a gap of {2 * (space.radius + MARGIN):g} m or more."
        )
        return episode, Finding("navigation", message, (), episode.line)
    return episode, None


def _sample(subject: CheckContext, space: FreeSpace, nav_data: NavData, main: shapely.Geometry) -> list[Finding]:
    world, sampling = subject.world, subject.sampling
    roomy = [region for region in space.regions_with_margin if main.contains(region.representative_point())]
    if roomy:
        seed = derive_seed(world.origin.seed if isinstance(world.origin, ProgramOrigin) else 0, "episodes")
        subject.episodes = sample_episodes(
            nav_data, indoor_part(world, main_region(world, roomy)), sampling, seed
        ).episodes
    if len(subject.episodes) == sampling.count:
        return []
    shortest, longest = sampling.length or DEFAULT_LENGTHS[-1]
    message = (
        f"Only {len(subject.episodes)} of {sampling.count} episodes with a path of {shortest:g} to {longest:g} m "
        f"and {MARGIN:g} m to spare were found. Enlarge the world, widen its gaps, or give episode() yourself."
    )
    return [Finding("navigation", message)]
