"""This body can get into every room and finish every episode. Episodes are sampled if there are none."""

import math
from dataclasses import replace

import numpy as np
import shapely

from simgen.nav.chart import Chart, Routes
from simgen.nav.episodes import DEFAULT_LENGTHS, oracle_finishes, sample_episodes
from simgen.nav.free_space import MARGIN, FreeSpace
from simgen.seeds import derive_seed
from simgen.verify.subject import Outcome, Subject
from simgen.world.canonical import rounded
from simgen.world.episodes import Episode
from simgen.world.findings import Finding
from simgen.world.origin import ProgramOrigin
from simgen.world.world import Room, SceneObject, World

_LEAST_SHARE = 0.5
_NOTABLE_ISLAND = 2.0


def check_navigation(subject: Subject) -> Outcome:
    if subject.is_a_heap:
        return Outcome(complete=False)
    world, space = subject.world, subject.space
    if not space.regions:
        message = f"The agent, {2 * space.radius:g} m wide, has nowhere to stand. Enlarge the ground or clear it."
        return Outcome([Finding("navigation", message)])
    main = _within_reach(world, space.regions)
    findings = [finding for room in world.rooms if (finding := _room_finding(room, world, space, main))]
    if not findings:
        findings += _islands(space, main)
    chart = subject.chart
    if world.episodes:
        measured = [_measure(episode, space, chart) for episode in world.episodes]
        subject.episodes = tuple(episode for episode, _ in measured)
        findings += [finding for _, finding in measured if finding]
    else:
        findings += _sample(subject, space, chart, main)
    return Outcome(findings)


def _main_region(world: World, regions: list[shapely.Polygon]) -> shapely.Polygon:
    """The largest of the regions that take in the most rooms."""
    floors = np.array([shapely.Polygon(room.outline) for room in world.rooms], dtype=object)
    if not len(floors):
        return regions[0]
    areas = shapely.area(shapely.intersection(np.array(regions)[:, None], floors))
    return regions[int(np.argmax((areas > _LEAST_SHARE * areas.sum(axis=0)).sum(axis=1)))]


def _within_reach(world: World, regions: list[shapely.Polygon]) -> shapely.Geometry:
    """Where the agent can get to: from the starts that the program gave, or else the main region."""
    starts = shapely.MultiPoint([episode.start[:2] for episode in world.episodes if not episode.sampled])
    entered = [region for region in regions if region.intersects(starts)]
    return shapely.MultiPolygon(entered) if entered else _main_region(world, regions)


def _in_the_way(space: FreeSpace, here: shapely.Geometry, there: shapely.Geometry) -> list[SceneObject]:
    """The obstacles at the narrowest divide between two regions, furniture before walls."""
    near = shapely.dwithin(space.pieces, shapely.shortest_line(here, there), space.radius)
    owners = {space.owners[index].id: space.owners[index] for index in np.flatnonzero(near)}
    return sorted(owners.values(), key=lambda item: (item.is_wall, -(item.line or 0)))[:4]


def _room_finding(room: Room, world: World, space: FreeSpace, main: shapely.Geometry) -> Finding | None:
    floor = shapely.Polygon(room.outline)
    areas = shapely.area(shapely.intersection(space.regions, floor))
    width = 2 * space.radius
    if areas.sum() == 0:
        message = f"{room.id} has no floor on which the agent, {width:g} m wide, can stand. Enlarge or clear it."
        return Finding("navigation", message, (room.id,), room.line)
    share = main.intersection(floor).area / areas.sum()
    if share >= _LEAST_SHARE:
        return None
    problem = f"The agent can reach only {share:.0%} of the free floor of {room.id}"
    doors = [door for door in world.doors if floor.exterior.distance(shapely.Point(door.centre)) < 0.1]
    if not doors:
        return Finding("navigation", f"{problem}: it has no door. Add one with door().", (room.id,), room.line)
    if (widest := max(doors, key=lambda door: door.width)).width < width:
        message = (
            f"{problem}: {widest.id} is {widest.width:g} m wide and the agent {width:g} m. "
            f"Give it a width= of {width + 2 * MARGIN:g} or more."
        )
        return Finding("navigation", message, (room.id, widest.id), widest.line)
    cut_off = max(
        (region.intersection(floor) for region in space.regions if not region.intersects(main)), key=lambda r: r.area
    )
    near_doors = shapely.dwithin(space.pieces, shapely.multipoints([door.centre for door in doors]), 0.5 + width)
    at_doors = [space.owners[index] for index in np.flatnonzero(near_doors)]
    culprits = [item for item in _in_the_way(space, main, cut_off) if not item.is_wall]
    culprits = culprits or list({item.id: item for item in at_doors if not item.is_wall}.values())[:4]
    if not culprits:
        return Finding("navigation", f"{problem}: no door leads to it from the rest. Add one.", (room.id,), room.line)
    names = [item.id for item in culprits]
    message = f"{problem}: the way is blocked by {', '.join(names)}. Leave a gap of {width + 2 * MARGIN:g} m or more."
    return Finding("navigation", message, (room.id, *names), culprits[0].line)


def _islands(space: FreeSpace, main: shapely.Geometry) -> list[Finding]:
    island = next((region for region in space.regions if not region.intersects(main)), None)
    if island is None or island.area < _NOTABLE_ISLAND:
        return []
    spot, culprits = island.representative_point(), _in_the_way(space, main, island)
    message = (
        f"{island.area:.0f} m² of floor around ({spot.x:.1f}, {spot.y:.1f}) is cut off from the rest, "
        "so the agent never goes there. Open a gap if it should."
    )
    line = culprits[0].line if culprits else None
    return [Finding("navigation", message, tuple(item.id for item in culprits), line, "warning")]


def _measure(episode: Episode, space: FreeSpace, chart: Chart) -> tuple[Episode, Finding | None]:
    start, goal = episode.start[:2], episode.goal
    for end, (x, y) in (("start", start), ("goal", goal)):
        if (problem := space.obstruction(x, y)) is not None:
            message = f"The episode's {end} ({x:g}, {y:g}) {problem}. Move it onto open floor."
            near = np.flatnonzero(shapely.dwithin(space.pieces, shapely.Point(x, y), space.radius))
            names = tuple(dict.fromkeys(space.owners[index].id for index in near))
            return episode, Finding("navigation", message, names, episode.line)
    routes = Routes(chart, goal)
    length = routes.distance(*start)
    trip = f"from ({start[0]:g}, {start[1]:g}) to ({goal[0]:g}, {goal[1]:g})"
    remedy = f"Leave a gap of {2 * (space.radius + MARGIN):g} m or more."
    if math.isinf(length):
        here, there = (min(space.regions, key=shapely.Point(end).distance) for end in (start, goal))
        names = tuple(item.id for item in _in_the_way(space, here, there))
        message = f"There is no way {trip} for an agent {2 * space.radius:g} m wide, past {', '.join(names)}. {remedy}"
        return episode, Finding("navigation", message, names, episode.line)
    episode = replace(episode, length=rounded(length))
    if not oracle_finishes(routes, episode.start):
        message = f"The way {trip} is too tight to drive with the agent's coarse steps. {remedy}"
        return episode, Finding("navigation", message, (), episode.line)
    return episode, None


def _sample(subject: Subject, space: FreeSpace, chart: Chart, main: shapely.Geometry) -> list[Finding]:
    world, sampling = subject.world, subject.sampling
    roomy = [region for region in space.roomy_regions if main.contains(region.representative_point())]
    if roomy:
        seed = derive_seed(world.origin.seed if isinstance(world.origin, ProgramOrigin) else 0, "episodes")
        subject.episodes = sample_episodes(chart, _main_region(world, roomy), sampling, seed).episodes
    if len(subject.episodes) == sampling.count:
        return []
    shortest, longest = sampling.length or DEFAULT_LENGTHS[-1]
    message = (
        f"Only {len(subject.episodes)} of {sampling.count} episodes with a path of {shortest:g} to {longest:g} m "
        f"and {MARGIN:g} m to spare were found. Enlarge the world, widen its gaps, or give episode() yourself."
    )
    return [Finding("navigation", message)]
