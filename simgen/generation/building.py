"""A pack from a scene program: the function that users call."""

import os
from collections.abc import Mapping
from pathlib import Path

from simgen.errors import require_whole
from simgen.files.reading import to_data
from simgen.files.resuming import Resumable, Steps
from simgen.generation.bases import BaseLike, load_bases
from simgen.generation.family import Family, load_family
from simgen.generation.harvest import Recipe, harvest, most_tries
from simgen.jobs.cluster import pool_for
from simgen.jobs.progress import Progress, silent
from simgen.packs import format as stored
from simgen.packs.pack import Pack
from simgen.packs.tools import require_apart
from simgen.packs.writer import drop_unfinished, write_manifest, write_world
from simgen.scene.catalogue import library_digest
from simgen.version import __version__
from simgen.world.body import DEFAULT_BODY, Body
from simgen.world.canonical import digest
from simgen.world.episodes import DEFAULT_SAMPLING, Sampling
from simgen.world.origin import ProgramOrigin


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
    progress: Progress = silent,
) -> Pack:
    """Write a pack of `count` valid worlds from a family, a family's name or a scene program's path.

    With a `base`, a pack of imported maps, the program furnishes each of those in turn. `ray` is the address of a
    cluster to build on. The pack appears only once it is whole. If this is interrupted, `resume` makes the rest.
    """
    require_whole("count", count, 1)
    family, folder = scene if isinstance(scene, Family) else load_family(scene), Path(out)
    if (bases := None if base is None else load_bases(base)) is not None:
        require_apart([bases.pack], folder)
    recipe = Recipe(family, seed, dict(parameters or {}), body, sampling, bases)
    job = Resumable(folder, stored.KIND, stored.MANIFEST, _inputs(recipe, count), force, resume)
    if not job.is_finished():
        with job.steps(stored.WorldInfo) as steps:
            _fill(steps, recipe, count, workers, ray, progress)
    return Pack(folder)


def _fill(
    steps: Steps[stored.WorldInfo], recipe: Recipe, count: int, workers: int, ray: str | None, progress: Progress
) -> None:
    first = 0
    for info in steps.done:
        origin = stored.read_world(steps.folder, info, recipe.body).origin
        assert isinstance(origin, ProgramOrigin)
        first = 1 + next(n for n in range(first, most_tries(count)) if recipe.seed_of(n) == origin.seed)
    drop_unfinished(steps.folder, len(steps.done))
    if len(steps.done) < count:
        with pool_for(workers, ray) as pool:
            kept = [info.hash for info in steps.done]
            for world, preview in harvest(recipe, count, pool, progress, kept=kept, first=first):
                steps.record(write_world(steps.folder, f"{len(steps.done):04d}", world, preview))
    write_manifest(steps.folder, recipe.body, steps.done)


def _inputs(recipe: Recipe, count: int) -> str:
    settings = sorted((name, str(value)) for name, value in recipe.parameters.items())
    parts = to_data(recipe.family, exclude={"name"}), repr((recipe.body, recipe.sampling)), settings
    return digest(
        [__version__, library_digest(), *parts, str(recipe.seed), int(count), recipe.bases and recipe.bases.id]
    )
