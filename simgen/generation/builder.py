"""The world builder: trying the seeds of a family until enough worlds are valid, and `build`, which packs them.

A `Recipe` turns a candidate's number into a `Trial`. `until_valid` is the one loop over trials, which generation jobs
and the curriculum use too. Trials are taken in order, so the result is the same for any number of workers.
"""

import logging
import os
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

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
"""A further check, such as a critic. It returns a trial unchanged if that has already failed a check."""
AnyTrial = TypeVar("AnyTrial", bound=Trial)

BUILDING = "Building worlds"
"""The name under which progress is reported."""
HOPELESS_AFTER = 12
"""A program is abandoned once this many seeds have failed without any valid world."""

_CANDIDATES_PER_WORLD = 4
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PreviewedTrial(Trial):
    """A trial with a PNG `preview`, which is empty unless it is valid, and the values of any `varied` parameters."""

    preview: bytes = b""
    varied: Mapping[str, object] = field(default_factory=dict)


def with_preview(trial: Trial) -> PreviewedTrial:
    preview = preview_png(trial.world) if trial.world is not None and trial.report.ok else b""
    return PreviewedTrial(trial.seed, trial.report, trial.world, trial.crashed, preview)


def no_review(trial: Trial) -> Trial:
    return trial


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a sequence of candidate worlds. Candidate n has a seed derived from `seed` and n."""

    family: Family
    seed: int = 0
    parameters: Mapping[str, object] = field(default_factory=dict)
    body: Body = DEFAULT_BODY
    sampling: Sampling = DEFAULT_SAMPLING
    bases: BaseMaps | None = None

    def seed_of(self, candidate: int) -> int:
        # Counting up from the seed would make packs with neighbouring seeds share nearly all their worlds.
        return derive_seed(self.seed, "world", candidate) if candidate else self.seed

    def base_of(self, candidate: int) -> World | None:
        """Return the imported map that a candidate furnishes, or None if the recipe has no base maps."""
        return self.bases.world(candidate) if self.bases else None

    def attempt(self, candidate: int) -> Trial:
        """Build and check one candidate."""
        seed = self.seed_of(candidate)
        base = self.base_of(candidate)
        return self.family.attempt(seed, self.parameters, body=self.body, sampling=self.sampling, base=base)

    def attempt_with_preview(self, candidate: int) -> PreviewedTrial:
        return with_preview(self.attempt(candidate))


def until_valid(trials: Iterable[AnyTrial], count: int = 1, *, stop_on_crash: bool = True) -> Iterator[AnyTrial]:
    """Yield trials, valid or not, until `count` of them have been valid. No further trial is built.

    With `stop_on_crash`, it also stops at a crash that comes before any valid trial, since the program is then broken.
    """
    valid = 0
    for trial in trials:
        yield trial
        if trial.ok:
            valid += 1
        if valid == count or (stop_on_crash and trial.crashed and valid == 0):
            return


def first_valid(trials: Iterable[AnyTrial], *, stop_on_crash: bool = True) -> AnyTrial:
    """Return the first valid trial, or else the most promising failure."""
    return min(until_valid(trials, stop_on_crash=stop_on_crash), key=lambda trial: trial.badness)


def max_candidates(count: int) -> int:
    """Return the maximum number of candidates to try for `count` valid worlds."""
    return HOPELESS_AFTER + _CANDIDATES_PER_WORLD * count


class FindingLog:
    """A log of the warnings and crashes that would pass unseen in a job that succeeds. Each kind is logged once."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._logged: set[tuple[str, int | None]] = set()

    def add(self, trial: Trial) -> None:
        if not trial.report.ok and not trial.crashed:
            return
        skipped = " was skipped" if trial.crashed else ""
        for finding in trial.report.findings:
            kind = finding.check, finding.line
            # Unmet parts of the request are skipped here, since the pack lists them in full.
            if finding.unmet is None and kind not in self._logged:
                self._logged.add(kind)
                _log.warning("%sSeed %d%s: %s", self._prefix, trial.seed, skipped, finding)


def warn_of_repeats(hashes: Sequence[str]) -> None:
    """Warn if some worlds of a pack are the same."""
    if len(set(hashes)) < len(hashes):
        _log.warning(
            "Only %d of the %d worlds differ. Use random, or leave out at=, to vary them with the seed.",
            len(set(hashes)),
            len(hashes),
        )


def sample_valid_worlds(
    recipe: Recipe,
    count: int,
    pool: Pool,
    progress: Progress = no_progress,
    kept: Sequence[str] = (),
    first: int = 0,
) -> Iterator[tuple[World, bytes]]:
    """Yield the first `count` valid worlds of a recipe, each with its preview, or raise `RejectedError`.

    To resume, pass the hashes of the worlds that were `kept`, and the number of the `first` candidate still to try.
    """
    require_whole("count", count, 1)
    hashes = list(kept)
    rejected = first - len(kept)
    best_failure: Trial | None = None
    findings = FindingLog()
    candidates = range(first, max_candidates(count))
    with closing(_build_candidates(recipe, candidates, pool if count > 1 else Pool())) as trials:
        for trial in until_valid(trials, count - len(kept), stop_on_crash=not kept):
            # A crash before the first world is raised, and so is not logged as well.
            if hashes or not trial.crashed:
                findings.add(trial)
            if trial.world is not None and trial.report.ok:
                hashes.append(trial.world.hash)
                yield trial.world, trial.preview
            else:
                rejected += 1
                ignores_seed = best_failure is not None and _same_world(best_failure, trial)
                if best_failure is None or trial.badness < best_failure.badness:
                    best_failure = trial
                if not hashes and (ignores_seed or rejected == HOPELESS_AFTER):
                    break
            progress(BUILDING, len(hashes), count, f"{rejected} rejected" if rejected else "")
    if len(hashes) == count:
        warn_of_repeats(hashes)
        return
    assert best_failure is not None
    summary = f"{recipe.family.name} was rejected."
    if hashes:
        summary = f"Only {len(hashes)} of {len(hashes) + rejected} seeds gave a valid world, and {count} are needed."
    raise RejectedError(f"{summary} Seed {best_failure.seed} has:", recipe.family.program, best_failure.report)


def _build_candidates(recipe: Recipe, candidates: range, pool: Pool) -> Generator[PreviewedTrial, None, None]:
    # The first candidate is built in this process, so that errors show at once and workers find the kernels compiled.
    yield recipe.attempt_with_preview(candidates.start)
    yield from pool.map(recipe.attempt_with_preview, candidates[1:])


def _same_world(first: Trial, second: Trial) -> bool:
    return first.world is not None and second.world is not None and first.world.hash == second.world.hash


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
    """Write a pack of valid worlds from a scene program. The pack appears only once it is complete.

    Args:
        scene: A family, the name of one, or the path of a scene program.
        out: The folder to write.
        count: The number of valid worlds. Seeds that fail a check are skipped.
        seed: The seed of the first world, from which the others' seeds are derived.
        parameters: Values for the program's parameters, by name.
        body: The agent that the worlds are checked for.
        sampling: How each world's episodes are sampled.
        base: A pack of imported maps, which the program furnishes in turn.
        workers: The number of processes that build worlds. It does not change the result.
        ray: The address of a Ray cluster to build on.
        force: Whether to replace a pack that is in `out`. A user's own files there are kept.
        resume: Whether to finish a build that was interrupted, or to rebuild the damaged worlds of a finished one.
        progress: A function that is called with `(task, done, total, note)`.

    Returns:
        The pack.

    Raises:
        RejectedError: If too few seeds give a valid world.

    Example:
        >>> import simgen
        >>> pack = simgen.build("maze", "mazes", count=2, sampling=simgen.Sampling(2))
        >>> len(pack)
        2
    """
    require_whole("count", count, 1)
    family = scene if isinstance(scene, Family) else load_family(scene)
    bases = None
    if base is not None:
        bases = load_base_maps(base)
        require_separate([bases.pack], Path(out))
    recipe = Recipe(family, seed, dict(parameters or {}), body, sampling, bases)
    inputs = () if isinstance(scene, Family) else (Path(scene),)
    output = OutputFolder(Path(out), stored.KIND, force=force, resume=resume, inputs=inputs)
    job = ResumableJob(output, _settings_digest(recipe, count))
    if not job.is_finished():
        with job.steps(stored.WorldInfo) as steps:
            drop_unfinished(steps.folder, len(steps.done))
            if len(steps.done) < count:
                with make_pool(workers, ray) as pool:
                    _write_missing_worlds(steps, recipe, count, pool, progress)
            write_manifest(steps.folder, body, steps.done)
    elif damaged := damaged_worlds(Pack(out)):
        replace_worlds(job, _rebuild(Pack(out), damaged, recipe, progress))
    return Pack(out)


def _settings_digest(recipe: Recipe, count: int) -> str:
    return content_digest(
        [
            __version__,
            library_digest(),
            to_data(recipe.family, exclude={"name"}),
            repr((recipe.body, recipe.sampling)),
            sorted((name, str(value)) for name, value in recipe.parameters.items()),
            str(recipe.seed),
            int(count),
            recipe.bases.id if recipe.bases else None,
        ]
    )


def _write_missing_worlds(
    steps: StagedSteps[stored.WorldInfo], recipe: Recipe, count: int, pool: Pool, progress: Progress
) -> None:
    first = 0
    for info in steps.done:
        world = stored.read_world(steps.folder, info, recipe.body)
        first = 1 + _find_candidate(world, recipe, range(first, max_candidates(count)))
    kept = [info.hash for info in steps.done]
    for world, preview in sample_valid_worlds(recipe, count, pool, progress, kept=kept, first=first):
        steps.record(write_world(steps.folder, f"{len(steps.done):04d}", world, preview))


def _rebuild(
    pack: Pack, damaged: Collection[int], recipe: Recipe, progress: Progress
) -> dict[int, tuple[World, bytes]]:
    """Rebuild damaged worlds. Each came from the first valid candidate after the previous world's candidate."""
    candidates = range(max_candidates(len(pack)))
    rebuilt: dict[int, tuple[World, bytes]] = {}
    for index in sorted(damaged):
        first_candidate = 0
        if index > 0:
            previous = rebuilt[index - 1][0] if index - 1 in rebuilt else pack[index - 1]
            first_candidate = 1 + _find_candidate(previous, recipe, candidates)
        trial = first_valid(map(recipe.attempt_with_preview, candidates[first_candidate:]), stop_on_crash=False)
        if trial.world is None or not trial.report.ok:
            raise InputError(f"No seed gives world {pack.info[index].id} again. Build the pack anew with `force=True`.")
        rebuilt[index] = trial.world, trial.preview
        progress("Remaking damaged worlds", len(rebuilt), len(damaged), "")
    return rebuilt


def _find_candidate(world: World, recipe: Recipe, candidates: range) -> int:
    """Return the number of the candidate that a world was built from."""
    assert isinstance(world.origin, ProgramOrigin)
    return next(number for number in candidates if recipe.seed_of(number) == world.origin.seed)
