"""Gathering a number of valid worlds from a family, with the same result for any number of workers.

A pack from a scene program: the function that users call.
"""

import logging
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from simgen.core.errors import InputError, require_whole
from simgen.core.files.journal import ResumableJob, StagedSteps
from simgen.core.files.output import OutputFolder
from simgen.core.files.readers import to_data
from simgen.core.parallel.cluster import make_pool
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.seeds import derive_seed
from simgen.generation.family import BaseLike, BaseMaps, Family, RejectedError, Trial, load_base_maps, load_family
from simgen.packs import format as stored
from simgen.packs.operations import require_separate
from simgen.packs.pack import Pack, damaged_worlds
from simgen.packs.writer import drop_unfinished, replace_worlds, write_manifest, write_world
from simgen.render.pictures import preview_png
from simgen.scene.assets.catalogue import library_digest
from simgen.version import __version__
from simgen.world.hashing import content_digest
from simgen.world.navigation import DEFAULT_BODY, DEFAULT_SAMPLING, Body, Sampling
from simgen.world.origin import ProgramOrigin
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


def build(
    scene: Family | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    count: int = 1,
    seed: int = 0,
    parameters: Mapping[str, object] | None = None,
    body: Body = DEFAULT_BODY,
    sampling: Sampling = DEFAULT_SAMPLING,
    base: BaseLike | None = None,
    workers: int = 1,
    ray: str | None = None,
    force: bool = False,
    resume: bool = False,
    progress: Progress = no_progress,
) -> Pack:
    """Write a pack of `count` valid worlds from a family, a family's name or a scene program's path.

    With a `base`, a pack of imported maps, the program furnishes each of those in turn. `ray` is the address of a
    cluster to build on. The pack appears only once it is whole. If this is interrupted, `resume` makes the rest.
    It also remakes the damaged worlds of a finished pack.
    """
    require_whole("count", count, 1)
    family, folder = scene if isinstance(scene, Family) else load_family(scene), Path(out)
    if (bases := None if base is None else load_base_maps(base)) is not None:
        require_separate([bases.pack], folder)
    recipe = Recipe(family, seed, dict(parameters or {}), body, sampling, bases)
    inputs = () if isinstance(scene, Family) else (Path(scene),)
    job = ResumableJob(OutputFolder(folder, stored.KIND, force, resume, inputs), _inputs(recipe, count))
    if not job.is_finished():
        with job.steps(stored.WorldInfo) as steps:
            _fill(steps, recipe, count, workers, ray, progress)
    elif damaged := damaged_worlds(Pack(folder)):
        replace_worlds(job, _remade(Pack(folder), damaged, recipe, progress))
    return Pack(folder)


def _remade(pack: Pack, damaged: Collection[int], recipe: Recipe, progress: Progress) -> dict[int, tuple[World, bytes]]:
    """Each world came from the first valid candidate after that of the world before it."""
    remade: dict[int, tuple[World, bytes]] = {}
    for index in sorted(damaged):
        first = 0
        if index > 0:
            before = remade[index - 1][0] if index - 1 in remade else pack[index - 1]
            first = 1 + _candidate_of(before, recipe, range(max_candidates(len(pack))))
        trials = map(recipe.attempt_with_preview, range(first, max_candidates(len(pack))))
        found = next(((trial.world, preview) for trial, preview in trials if trial.world and trial.report.ok), None)
        if found is None:
            raise InputError(f"No seed gives world {pack.info[index].id} again. Build the pack anew with --force.")
        remade[index] = found
        progress("Remaking damaged worlds", len(remade), len(damaged), "")
    return remade


def _candidate_of(world: World, recipe: Recipe, candidates: range) -> int:
    assert isinstance(world.origin, ProgramOrigin)
    return next(number for number in candidates if recipe.seed_of(number) == world.origin.seed)


def _fill(
    steps: StagedSteps[stored.WorldInfo], recipe: Recipe, count: int, workers: int, ray: str | None, progress: Progress
) -> None:
    first = 0
    for info in steps.done:
        world = stored.read_world(steps.folder, info, recipe.body)
        first = 1 + _candidate_of(world, recipe, range(first, max_candidates(count)))
    drop_unfinished(steps.folder, len(steps.done))
    if len(steps.done) < count:
        with make_pool(workers, ray) as pool:
            kept = [info.hash for info in steps.done]
            for world, preview in sample_valid_worlds(recipe, count, pool, progress, kept=kept, first=first):
                steps.record(write_world(steps.folder, f"{len(steps.done):04d}", world, preview))
    write_manifest(steps.folder, recipe.body, steps.done)


def _inputs(recipe: Recipe, count: int) -> str:
    settings = sorted((name, str(value)) for name, value in recipe.parameters.items())
    parts = to_data(recipe.family, exclude={"name"}), repr((recipe.body, recipe.sampling)), settings
    return content_digest(
        [__version__, library_digest(), *parts, str(recipe.seed), int(count), recipe.bases and recipe.bases.id]
    )
