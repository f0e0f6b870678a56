"""A pack from a scene program: the function that users call."""

import logging
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from simgen.errors import InputError, require_whole
from simgen.files.checksums import sealed
from simgen.files.lines import append_lines, cut_to_whole_lines, read_lines
from simgen.files.reading import to_data, validate
from simgen.files.staging import is_unfinished, staged_folder, staging_area
from simgen.files.writing import require_one_way
from simgen.generation.bases import BaseLike, load_bases
from simgen.generation.family import Family, load_family
from simgen.generation.harvest import Recipe, harvest, most_tries
from simgen.jobs.cluster import pool_for
from simgen.jobs.progress import Progress, silent
from simgen.packs import format as stored
from simgen.packs.pack import Pack
from simgen.packs.tools import require_apart
from simgen.packs.writer import write_manifest, write_world
from simgen.scene.catalogue import library_digest
from simgen.version import __version__
from simgen.world.body import DEFAULT_BODY, Body
from simgen.world.canonical import digest
from simgen.world.episodes import DEFAULT_SAMPLING, Sampling
from simgen.world.origin import ProgramOrigin

_MADE = "made.jsonl"
_log = logging.getLogger(__name__)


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
    require_one_way(force, resume)
    require_whole("count", count, 1)
    family, folder = scene if isinstance(scene, Family) else load_family(scene), Path(out)
    if (bases := None if base is None else load_bases(base)) is not None:
        require_apart([bases.pack], folder)
    recipe = Recipe(family, seed, dict(parameters or {}), body, sampling, bases)
    if resume and not is_unfinished(folder) and _is_finished(folder, recipe, count):
        return Pack(folder)
    job, is_ours = _job(recipe, count), False
    try:
        with staged_folder(folder, stored.KIND, stored.MANIFEST, force, job, resume) as staging:
            is_ours = True
            _fill(staging, recipe, count, workers, ray, progress)
    finally:
        if is_ours and (staging_area(folder) / _MADE).exists():
            _log.warning("The worlds so far are kept. To carry on, run it again with --resume.")
    return Pack(folder)


def _fill(staging: Path, recipe: Recipe, count: int, workers: int, ray: str | None, progress: Progress) -> None:
    cut_to_whole_lines(made := staging.parent / _MADE)
    infos, first = [validate(data, stored.WorldInfo, made) for data, _ in read_lines(made)], 0
    for info in infos:
        origin = stored.read_world(staging, info, recipe.body).origin
        assert isinstance(origin, ProgramOrigin)
        first = 1 + next(n for n in range(first, most_tries(count)) if recipe.seed_of(n) == origin.seed)
    shutil.rmtree(stored.world_folder(staging, f"{len(infos):04d}"), ignore_errors=True)
    if len(infos) < count:
        with pool_for(workers, ray) as pool:
            kept = [info.hash for info in infos]
            for world, preview in harvest(recipe, count, pool, progress, kept=kept, first=first):
                infos.append(write_world(staging, f"{len(infos):04d}", world, preview))
                append_lines(made, [sealed(to_data(infos[-1]))])
    write_manifest(staging, recipe.body, infos)


def _job(recipe: Recipe, count: int) -> str:
    settings = {name: str(value) for name, value in recipe.parameters.items()}
    parts = to_data(recipe.family, exclude={"name"}), repr((recipe.body, recipe.sampling)), settings
    return digest(
        [__version__, library_digest(), *parts, str(recipe.seed), int(count), recipe.bases and recipe.bases.id]
    )


def _is_finished(out: Path, recipe: Recipe, count: int) -> bool:
    """Whether a pack is what this job makes, as far as its size and its first world tell."""
    with suppress(InputError):
        if (len(pack := Pack(out)), pack.body) == (count, recipe.body):
            trials = map(recipe.attempt, range(most_tries(1)))
            return next((trial.world for trial in trials if trial.report.ok), None) == pack[0]
    return False
