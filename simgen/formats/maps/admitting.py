"""From what a reader found to a checked world with episodes."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import shapely

from simgen.errors import InputError
from simgen.formats.maps.found import Found, MapError, require_near
from simgen.formats.maps.scenarios import Given
from simgen.nav.episodes import DEFAULT_LENGTHS, sample_episodes
from simgen.seeds import derive_seed
from simgen.verify.checks import examined
from simgen.verify.navigation import measure_episode
from simgen.verify.subject import Subject
from simgen.world.assets import Vec2
from simgen.world.body import Body
from simgen.world.canonical import rounded
from simgen.world.episodes import Episode, Sampling
from simgen.world.findings import Finding, Report
from simgen.world.origin import ImportOrigin
from simgen.world.shapes import rectangle
from simgen.world.world import Bounds, World

# In metres: the ground round the obstacles, round a start or a goal, and each way in a world that has neither.
_MARGIN, _END_MARGIN, _EMPTY = 1.0, 2.0, 5.0
# Shares: of the open ground among the obstacles that a building must have, and of the chosen space that another must.
_LEAST_INDOORS, _NOTABLE = 0.2, 0.25


@dataclass(frozen=True)
class Wishes:
    """How a world gets its episodes if none are given. They are sampled round the point `within`, if there is one."""

    body: Body
    sampling: Sampling
    seed: int
    within: Vec2 | None


def admit(found: Found, path: Path, kind: str, given: Given, wishes: Wishes) -> Subject:
    """The checked world, with its survey."""
    ends = [end for episode, _ in given for end in (episode.start[:2], episode.goal)]
    bounds = found.bounds or _fitted(found, [*ends, *filter(None, [wishes.within])])
    require_near(bounds)
    with path.open("rb") as file:
        origin = ImportOrigin(path.name, kind, hashlib.file_digest(file, "sha256").hexdigest(), cell=found.cell)
    subject = Subject(World(bounds, tuple(found.objects), origin, body=wishes.body), wishes.sampling, Report())
    if not subject.space.regions:
        raise MapError(f"is too small for the body: nowhere is it {2 * wishes.body.radius:g} m wide. {_SCALE}")
    episodes = tuple(episode for episode, _ in given) or _sampled(subject, found, wishes)
    notes = [Finding("code", warning, severity="warning") for warning in found.warnings]
    subject.world = replace(subject.world, episodes=episodes, report=Report().add("code", notes, complete=False))
    subject.world = examined(subject)
    if not subject.world.report.ok:
        _explain(subject, given)
    return subject


_SCALE = "Check its scale, or give a smaller --robot."


def _fitted(found: Found, ends: list[Vec2]) -> Bounds:
    corners = [rectangle(item) + side * _MARGIN for item in found.objects for side in (-1, 1)]
    corners += [np.array([end]) + side * _END_MARGIN for end in ends for side in (-1, 1)]
    points = np.concatenate(corners) if corners else np.array([(-_EMPTY,) * 2, (_EMPTY,) * 2])
    x0, y0, x1, y1 = map(rounded, (*points.min(axis=0), *points.max(axis=0)))
    return x0, y0, x1, y1


def _sampled(subject: Subject, found: Found, wishes: Wishes) -> tuple[Episode, ...]:
    regions, sampling = subject.space.roomy_regions, wishes.sampling
    if wishes.within is None:
        regions = _likeliest_first(regions, subject.world, found)
    else:
        if (problem := subject.space.obstruction(*wishes.within)) is not None:
            raise MapError(f"has no room at --start, which {problem}. Move it onto open floor.")
        regions = sorted(regions, key=shapely.Point(wishes.within).distance)
    seed, (shortest, longest) = derive_seed(wishes.seed, "episodes"), sampling.length or DEFAULT_LENGTHS[0]
    for least in dict.fromkeys([shortest, min(shortest, DEFAULT_LENGTHS[-1][0])]) if regions else ():
        lengths = replace(sampling, length=(least, longest))
        if episodes := sample_episodes(subject.chart, regions[0], lengths, seed).episodes:
            if least < shortest or len(episodes) < sampling.count:
                found.warnings.append(
                    f"It has little room, so it gets {len(episodes)} episodes of {least:g} m or more."
                )
            return episodes
    x0, y0, x1, y1 = subject.world.bounds
    raise MapError(
        f"is too small for the body: it measures {x1 - x0:.3g} x {y1 - y0:.3g} m, and has no path of "
        f"{DEFAULT_LENGTHS[-1][0]:g} m for a body {2 * wishes.body.radius:g} m wide. {_SCALE}"
    )


def _likeliest_first(regions: list[shapely.Polygon], world: World, found: Found) -> list[shapely.Polygon]:
    """The largest, but the ground that was fitted round a building is not what its file is about."""
    if found.bounds is None and len(regions) > 1:
        core = shapely.box(*world.bounds).buffer(-_MARGIN, join_style="mitre")
        indoors = [region for region in regions if core.covers(region)]
        outdoors = sum(region.intersection(core).area for region in regions if not core.covers(region))
        regions = indoors if indoors and indoors[0].area >= max(1, _LEAST_INDOORS * outdoors) else regions
    if len(regions) > 1 and regions[1].area > _NOTABLE * regions[0].area:
        spot = regions[1].representative_point()
        found.warnings.append(
            f"It has separate spaces, and the episodes are in the largest. "
            f"For the next, give --start {spot.x:.2f},{spot.y:.2f}."
        )
    return regions


def _explain(subject: Subject, given: Given) -> None:
    """Episodes that were written down are never dropped, so one that cannot be played stops the import."""
    for episode, source in given:
        if (finding := measure_episode(episode, subject)[1]) is not None:
            cause = finding.message.partition(". ")[0]
            raise InputError(
                f"{source} cannot be played in {subject.world.origin.file}. {cause}. "  # type: ignore[union-attr]
                "Check the map's scale, or give another start and goal, or a smaller --robot."
            )
    raise MapError(f"fails a check: {subject.world.report.errors[0]}")
