"""Gathering a number of valid worlds from a family, with the same result for any number of workers."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from simgen.errors import require_whole
from simgen.generation.bases import BaseMaps
from simgen.generation.family import Family, RejectedError, Trial
from simgen.jobs.pool import Pool
from simgen.jobs.progress import Progress, no_progress
from simgen.render.preview import preview_png
from simgen.seeds import derive_seed
from simgen.world.body import DEFAULT_BODY, Body
from simgen.world.episodes import DEFAULT_SAMPLING, Sampling
from simgen.world.world import World

Review = Callable[[Trial], Trial]
"""A further check, such as a critic. It leaves alone a trial that has failed the others."""

_HOPELESS_AFTER = 12
_TRIES_PER_WORLD = 4
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recipe:
    """All that decides the worlds of a pack. Candidate n is built from a seed derived from `seed` and n."""

    family: Family
    seed: int = 0
    parameters: Mapping[str, object] = field(default_factory=dict)
    body: Body = DEFAULT_BODY
    sampling: Sampling = DEFAULT_SAMPLING
    bases: BaseMaps | None = None

    def seed_of(self, candidate: int) -> int:
        # Counting up from the seed would make packs with neighbouring seeds share nearly all their worlds.
        return derive_seed(self.seed, "world", candidate) if candidate else self.seed

    def attempt(self, candidate: int) -> Trial:
        seed, base = self.seed_of(candidate), self.bases.world(candidate) if self.bases else None
        return self.family.attempt(seed, self.parameters, body=self.body, sampling=self.sampling, base=base)

    def attempt_with_preview(self, candidate: int) -> tuple[Trial, bytes]:
        return with_preview(self.attempt(candidate))


def no_review(trial: Trial) -> Trial:
    return trial


def with_preview(trial: Trial) -> tuple[Trial, bytes]:
    return trial, preview_png(trial.world) if trial.world is not None and trial.report.ok else b""


def sample_valid_worlds(
    recipe: Recipe,
    count: int,
    pool: Pool,
    progress: Progress = no_progress,
    kept: Sequence[str] = (),
    first: int = 0,
) -> Iterator[tuple[World, bytes]]:
    """The first `count` candidates that are valid, each with its preview.

    To carry on, give the hashes of the worlds that were `kept`, and the `first` candidate after them.
    """
    require_whole("count", count, 1)

    def trials() -> Iterator[tuple[Trial, bytes]]:
        # The first is built here, so that mistakes show at once and the workers find the kernels compiled.
        yield recipe.attempt_with_preview(first)
        candidates = range(first + 1, max_candidates(count))
        with closing((pool if count > 1 else Pool()).map(recipe.attempt_with_preview, candidates)) as results:
            yield from results

    hashes = list(kept)
    told: set[tuple[str, int | None]] = set()
    rejected, best = first - len(kept), None
    for trial, preview in trials():
        if hashes or not trial.crashed:
            tell_once(trial, told)
        if trial.world is not None and trial.report.ok:
            hashes.append(trial.world.hash)
            yield trial.world, preview
        else:
            rejected += 1
            repeated = best is not None and _same(best, trial)
            best = min(best or trial, trial, key=lambda each: each.badness)
            if not hashes and (trial.crashed or repeated or rejected == _HOPELESS_AFTER):
                break
        progress("Building worlds", len(hashes), count, f"{rejected} rejected" if rejected else "")
        if len(hashes) == count:
            warn_of_repeats(hashes)
            return
    assert best is not None
    summary = f"{recipe.family.name} was rejected."
    if hashes:
        summary = f"Only {len(hashes)} of {len(hashes) + rejected} seeds gave a valid world, and {count} are needed."
    raise RejectedError(f"{summary} Seed {best.seed} has:", recipe.family.program, best.report)


def max_candidates(count: int) -> int:
    return _HOPELESS_AFTER + _TRIES_PER_WORLD * count


def tell_once(trial: Trial, told: set[tuple[str, int | None]], label: str = "") -> None:
    """Warnings and crashes would otherwise pass unseen in a job that succeeds. One of each kind is enough."""
    if trial.report.ok or trial.crashed:
        for finding in trial.report.findings:
            # What is unmet is listed in full with the pack.
            if finding.unmet is None and (finding.check, finding.line) not in told:
                told.add((finding.check, finding.line))
                _log.warning("%sSeed %d%s: %s", label, trial.seed, " was skipped" * trial.crashed, finding)


def warn_of_repeats(hashes: Sequence[str]) -> None:
    if len(set(hashes)) < len(hashes):
        _log.warning(
            "Only %d of the %d worlds differ. Use random, or leave out at=, to vary them with the seed.",
            len(set(hashes)),
            len(hashes),
        )


def _same(a: Trial, b: Trial) -> bool:
    """Whether two seeds gave one world, as they do when a program leaves nothing to chance."""
    return a.world is not None and b.world is not None and a.world.hash == b.world.hash
