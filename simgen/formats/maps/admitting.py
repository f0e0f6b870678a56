"""From what a reader found to a checked world with episodes."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from simgen.checks.context import CheckContext
from simgen.checks.navigation.check import measure_episode
from simgen.checks.runner import run_checks
from simgen.core.errors import InputError
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.seeds import derive_seed
from simgen.formats.maps.map_data import Found, MapError, require_near
from simgen.formats.maps.scenarios import Given
from simgen.formats.maps.spaces import EpisodeSpace, choose_space
from simgen.nav.episodes import DEFAULT_LENGTHS, sample_episodes
from simgen.world.assets import Vec2
from simgen.world.findings import Finding, Report
from simgen.world.hashing import round_canonical
from simgen.world.navigation import Body, Episode, Sampling
from simgen.world.origin import ImportOrigin
from simgen.world.outlines import bounding_rectangle
from simgen.world.world import Bounds, World

# In metres: the ground round the obstacles, round a start or a goal, and each way in a world that has neither.
_MARGIN, _END_MARGIN, _EMPTY = 1.0, 2.0, 5.0
_NOTABLE_AREA = 20.0
"""A sealed building of this many m² is worth a word, however wide the ground around it is."""
_NOTABLE = 0.25
"""Another space is worth a word if it has this share of the area of the chosen one."""


@dataclass(frozen=True)
class Wishes:
    """How a world gets its episodes if none are given. They are sampled round the point `within`, if there is one."""

    body: Body
    sampling: Sampling
    seed: int
    within: Vec2 | None


@dataclass(frozen=True)
class Admitted:
    """A checked world with its survey, and the `space` in which its episodes were sampled, unless they were given."""

    subject: CheckContext
    space: EpisodeSpace | None


def admit(found: Found, path: Path, kind: str, given: Given, wishes: Wishes, progress: Progress) -> Admitted:
    ends = [end for episode, _ in given for end in (episode.start[:2], episode.goal)]
    bounds = found.bounds or _fitted(found, [*ends, *filter(None, [wishes.within])])
    require_near(bounds)
    with path.open("rb") as file:
        origin = ImportOrigin(path.name, kind, hashlib.file_digest(file, "sha256").hexdigest(), cell=found.cell)
    subject = CheckContext(World(bounds, tuple(found.objects), origin, body=wishes.body), wishes.sampling, Report())
    if not subject.space.regions:
        raise MapError(f"is too small for the body: nowhere is it {2 * wishes.body.radius:g} m wide. {_SCALE}")
    space = None if given else _episode_space(subject, found, wishes)
    episodes = tuple(episode for episode, _ in given) if space is None else _sampled(subject, space, found, wishes)
    notes = [Finding("code", warning, severity="warning") for warning in found.warnings]
    if space is not None and space.outline is not None and not space.outline.covers(space.region):
        corners = space.outline.simplify(0.01).exterior.coords[:-1]
        origin = replace(origin, building=tuple((round_canonical(x), round_canonical(y)) for x, y in corners))
    report = Report().add("code", notes, complete=False)
    subject.world = replace(subject.world, origin=origin, episodes=episodes, report=report)
    subject.progress = progress if len(given) > 1 else no_progress
    subject.world = run_checks(subject)
    if not subject.world.report.ok:
        _explain(subject, given)
    return Admitted(subject, space)


_SCALE = "Check its scale, or give a smaller --robot."


def _fitted(found: Found, ends: list[Vec2]) -> Bounds:
    corners = [bounding_rectangle(item) + side * _MARGIN for item in found.objects for side in (-1, 1)]
    corners += [np.array([end]) + side * _END_MARGIN for end in ends for side in (-1, 1)]
    points = np.concatenate(corners) if corners else np.array([(-_EMPTY,) * 2, (_EMPTY,) * 2])
    x0, y0, x1, y1 = map(round_canonical, (*points.min(axis=0), *points.max(axis=0)))
    return x0, y0, x1, y1


def _episode_space(subject: CheckContext, found: Found, wishes: Wishes) -> EpisodeSpace:
    free = subject.space
    if wishes.within is not None and (problem := free.obstruction(*wishes.within)) is not None:
        raise MapError(f"has no room at --start, which {problem}. Move it onto open floor.")
    if not free.regions_with_margin:
        raise _too_small(subject.world)
    space = choose_space(free, free.ground if found.bounds is None else found.open_ground, wishes.within)
    others = [region for region in free.regions_with_margin if region is not space.region]
    if space.outline is not None:
        others = [region for region in others if space.outline.covers(region)]
    notable = _NOTABLE * space.area.area
    if found.bounds is None:
        notable = min(notable, _NOTABLE_AREA)
    if wishes.within is None and others and others[0].area > notable:
        spot = others[0].representative_point()
        found.warnings.append(
            f"It has separate spaces, and the episodes are in one. For another, give --start {spot.x:.2f},{spot.y:.2f}."
        )
    return space


def _sampled(subject: CheckContext, space: EpisodeSpace, found: Found, wishes: Wishes) -> tuple[Episode, ...]:
    sampling = wishes.sampling
    seed = derive_seed(wishes.seed, "episodes")
    shortest, longest = sampling.length or DEFAULT_LENGTHS[0]
    for least in dict.fromkeys([shortest, min(shortest, DEFAULT_LENGTHS[-1][0])]):
        lengths = replace(sampling, length=(least, longest))
        if episodes := sample_episodes(subject.nav_data, space.area, lengths, seed).episodes:
            if least < shortest or len(episodes) < sampling.count:
                found.warnings.append(
                    f"It has little room, so it gets {len(episodes)} episodes of {least:g} m or more."
                )
            return episodes
    raise _too_small(subject.world)


def _too_small(world: World) -> MapError:
    x0, y0, x1, y1 = world.bounds
    return MapError(
        f"is too small for the body: it measures {x1 - x0:.3g} x {y1 - y0:.3g} m, and has no path of "
        f"{DEFAULT_LENGTHS[-1][0]:g} m for a body {2 * world.body.radius:g} m wide. {_SCALE}"
    )


def _explain(subject: CheckContext, given: Given) -> None:
    """Episodes that were written down are never dropped, so one that cannot be played stops the import."""
    for episode, source in given:
        if (finding := measure_episode(episode, subject)[1]) is not None:
            cause = finding.message.partition(". ")[0]
            raise InputError(
                f"{source} cannot be played in {subject.world.origin.file}. {cause}. "  # type: ignore[union-attr]
                "Check the map's scale, or give another start and goal, or a smaller --robot."
            )
    raise MapError(f"fails a check: {subject.world.report.errors[0]}")
