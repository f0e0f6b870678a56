"""A pack from a scene program: the function that users call."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from simgen.errors import InputError, require_whole
from simgen.files.output import OutputFolder
from simgen.files.reading import to_data
from simgen.files.resuming import ResumableJob, StagedSteps
from simgen.generation.bases import BaseLike, load_base_maps
from simgen.generation.family import Family, load_family
from simgen.generation.harvest import Recipe, max_candidates, sample_valid_worlds
from simgen.jobs.cluster import make_pool
from simgen.jobs.progress import Progress, no_progress
from simgen.packs import format as stored
from simgen.packs.damage import damaged_worlds
from simgen.packs.pack import Pack
from simgen.packs.tools import require_separate
from simgen.packs.writer import drop_unfinished, replace_worlds, write_manifest, write_world
from simgen.scene.catalogue import library_digest
from simgen.version import __version__
from simgen.world.body import DEFAULT_BODY, Body
from simgen.world.canonical import content_digest
from simgen.world.episodes import DEFAULT_SAMPLING, Sampling
from simgen.world.origin import ProgramOrigin
from simgen.world.world import World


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
