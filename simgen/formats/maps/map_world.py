"""Building a checked world with episodes from the obstacles of a map."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

import numpy as np

from simgen.checks.context import CheckContext
from simgen.checks.navigation.check import measure_episode
from simgen.checks.runner import run_checks
from simgen.core.errors import InputError
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.seeds import derive_seed
from simgen.formats.maps.episode_space import EpisodeSpace, choose_space
from simgen.formats.maps.map_data import MapData, MapError, check_bounds
from simgen.formats.maps.scenarios import GivenEpisode
from simgen.nav.episodes import DEFAULT_LENGTHS, sample_episodes
from simgen.world.assets import Vec2
from simgen.world.findings import Finding, Report
from simgen.world.hashing import round_canonical
from simgen.world.navigation import Body, Episode, Sampling
from simgen.world.origin import ImportOrigin
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import Bounds, World

# In metres: the ground around the obstacles and around a start or a goal, and half the side of a world with neither.
_OBSTACLE_MARGIN = 1.0
_ENDPOINT_MARGIN = 2.0
_EMPTY_HALF_SIDE = 5.0
# Another connected space is reported if it has this fraction of the chosen one's area, or outdoors this many m².
_NOTABLE_FRACTION = 0.25
_NOTABLE_AREA = 20.0
_SCALE_REMEDY = "Check its scale, or give a smaller `body=`."


@dataclass(frozen=True)
class EpisodeOptions:
    """The options for sampling episodes when none are given. A `seed_point` picks the connected space for them."""

    body: Body
    sampling: Sampling
    seed: int
    seed_point: Vec2 | None


@dataclass(frozen=True)
class ImportedWorld:
    """A checked world with its navigation data, and the space that its episodes were sampled in, if they were."""

    context: CheckContext
    episode_space: EpisodeSpace | None


def build_world(
    data: MapData, path: Path, format_name: str, given: list[GivenEpisode], options: EpisodeOptions, progress: Progress
) -> ImportedWorld:
    """Return the world of the map at `path`, with the `given` episodes or else sampled ones. May warn in `data`."""
    endpoints = [point for each in given for point in (each.episode.start[:2], each.episode.goal)]
    if options.seed_point is not None:
        endpoints.append(options.seed_point)
    bounds = data.bounds or _fit_bounds(data, endpoints)
    check_bounds(bounds)
    with path.open("rb") as file:
        origin = ImportOrigin(path.name, format_name, hashlib.file_digest(file, "sha256").hexdigest(), cell=data.cell)
    context = CheckContext(World(bounds, tuple(data.objects), origin, body=options.body), options.sampling, Report())
    if not context.space.regions:
        raise MapError(f"is too small for the body: nowhere is it {2 * options.body.radius:g} m wide. {_SCALE_REMEDY}")

    space = None
    episodes = tuple(each.episode for each in given)
    if not given:
        space = _choose_episode_space(context, data, options.seed_point)
        episodes = _sample(context, space, data, options)
        if space.outline is not None and not space.outline.covers(space.region):
            corners = space.outline.simplify(0.01).exterior.coords[:-1]
            origin = replace(origin, building=tuple((round_canonical(x), round_canonical(y)) for x, y in corners))

    findings = [Finding("code", warning, severity="warning") for warning in data.warnings]
    report = Report().add("code", findings, complete=False)
    context.world = replace(context.world, origin=origin, episodes=episodes, report=report)
    context.progress = progress if len(given) > 1 else no_progress
    context.world = run_checks(context)
    if not context.world.report.ok:
        _raise_failed_check(context, given, path)
    return ImportedWorld(context, space)


def _fit_bounds(data: MapData, endpoints: list[Vec2]) -> Bounds:
    corners = [bounding_rectangle(item) + side * _OBSTACLE_MARGIN for item in data.objects for side in (-1, 1)]
    corners += [np.array([point]) + side * _ENDPOINT_MARGIN for point in endpoints for side in (-1, 1)]
    if not corners:
        return -_EMPTY_HALF_SIDE, -_EMPTY_HALF_SIDE, _EMPTY_HALF_SIDE, _EMPTY_HALF_SIDE
    points = np.concatenate(corners)
    x0, y0, x1, y1 = map(round_canonical, (*points.min(axis=0), *points.max(axis=0)))
    return x0, y0, x1, y1


def _choose_episode_space(context: CheckContext, data: MapData, seed_point: Vec2 | None) -> EpisodeSpace:
    free = context.space
    if seed_point is not None and (problem := free.obstruction(*seed_point)) is not None:
        raise MapError(f"has no room at `start=`, which {problem}. Move it onto open floor.")
    if not free.regions_with_margin:
        raise _too_small_error(context.world)
    space = choose_space(free, free.ground if data.bounds is None else data.open_ground, seed_point)
    others = [region for region in free.regions_with_margin if region is not space.region]
    if space.outline is not None:
        others = [region for region in others if space.outline.covers(region)]
    notable_area = _NOTABLE_FRACTION * space.area.area
    if data.bounds is None:
        notable_area = min(notable_area, _NOTABLE_AREA)
    if seed_point is None and others and others[0].area > notable_area:
        point = others[0].representative_point()
        data.warnings.append(
            "It has separate spaces, and the episodes are in one. "
            f"For another, give `start=({point.x:.2f}, {point.y:.2f})`."
        )
    return space


def _sample(context: CheckContext, space: EpisodeSpace, data: MapData, options: EpisodeOptions) -> tuple[Episode, ...]:
    """Sample episodes of the lengths that were asked for, or else shorter ones."""
    sampling = options.sampling
    seed = derive_seed(options.seed, "episodes")
    shortest, longest = sampling.length or DEFAULT_LENGTHS[0]
    for min_length in dict.fromkeys([shortest, min(shortest, DEFAULT_LENGTHS[-1][0])]):
        attempt = replace(sampling, length=(min_length, longest))
        episodes = sample_episodes(context.nav_data, space.area, attempt, seed).episodes
        if not episodes:
            continue
        if min_length < shortest or len(episodes) < sampling.count:
            data.warnings.append(
                f"It has little room, so it gets {len(episodes)} episodes of {min_length:g} m or more."
            )
        return episodes
    raise _too_small_error(context.world)


def _too_small_error(world: World) -> MapError:
    x0, y0, x1, y1 = world.bounds
    return MapError(
        f"is too small for the body: it measures {x1 - x0:.3g} x {y1 - y0:.3g} m, and has no path of "
        f"{DEFAULT_LENGTHS[-1][0]:g} m for a body {2 * world.body.radius:g} m wide. {_SCALE_REMEDY}"
    )


def _raise_failed_check(context: CheckContext, given: list[GivenEpisode], path: Path) -> NoReturn:
    """Episodes that the user gave are never dropped, so one that cannot be played stops the import."""
    for episode, source in given:
        finding = measure_episode(episode, context)[1]
        if finding is not None:
            cause = finding.message.partition(". ")[0]
            raise InputError(
                f"{source} cannot be played in {path.name}. {cause}. "
                "Check the map's scale, or give another start and goal, or a smaller `body=`."
            )
    raise MapError(f"fails a check: {context.world.report.errors[0]}")
