"""Building one checked world, with no preview, or taking it from a pool on disk. This may run in a worker."""

import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from simgen.core.errors import InputError
from simgen.core.files.ownership import PACK, is_edited_code, list_files, remove_files, set_aside, warn_set_aside
from simgen.core.files.publish import link_or_copy
from simgen.core.files.readers import read_json, to_data, validate
from simgen.core.files.writers import move_into_place, sync_tree, write_json
from simgen.core.kernel import Floats
from simgen.core.seeds import derive_seed
from simgen.curriculum.archive import MEASURES, route_measures
from simgen.generation.family import BaseMaps, Family, Trial
from simgen.llm.cache import digest
from simgen.packs.format import SHARED, WorldInfo, read_world, world_folder, world_info
from simgen.packs.writer import write_world
from simgen.scene.assets.catalogue import library_digest
from simgen.sim.worlds import LoadedWorld
from simgen.version import __version__
from simgen.world.navigation import Body, Sampling
from simgen.world.origin import ParameterValue
from simgen.world.world import World

SEEDS_TRIED = 8
_INFO, _HIDDEN = "info.json", shutil.ignore_patterns(".*")


@dataclass(frozen=True)
class WorldSpec:
    """All that decides a world. If its seed fails, others are tried. With `keep`, only so many episodes stay."""

    family: Family
    seed: int
    parameters: dict[str, ParameterValue]
    body: Body
    sampling: Sampling
    keep: int | None = None
    bases: BaseMaps | None = None

    @cached_property
    def content(self) -> str:
        """A digest of it, wherever its family's file lies."""
        parts = {"family": to_data(self.family, exclude={"name"}), "seed": self.seed, "parameters": self.parameters}
        parts |= {"body": to_data(self.body), "sampling": to_data(self.sampling), "keep": self.keep}
        return digest(parts | ({"bases": self.bases.id} if self.bases else {}))

    @cached_property
    def key(self) -> str:
        return digest([__version__, library_digest(), self.content])[:24]

    def is_in(self, pool: Path) -> bool:
        return (world_folder(pool, self.key) / _INFO).is_file()

    def trials(self) -> Iterator[Trial]:
        for number in range(SEEDS_TRIED):
            seed = derive_seed(self.seed, "again", number) if number else self.seed
            base = self.bases.world(seed) if self.bases else None
            yield self.family.attempt(seed, self.parameters, body=self.body, sampling=self.sampling, base=base)


@dataclass(frozen=True)
class BuiltWorld:
    """A surveyed world, with a row of `measures` for each of its episodes."""

    site: LoadedWorld
    measures: Floats

    @classmethod
    def of(cls, world: World) -> "BuiltWorld":
        site = LoadedWorld(world, world.body)
        rows = [route_measures(site.nav_data, episode) for episode in world.episodes]
        return cls(site, np.array(rows).reshape(-1, len(MEASURES)))

    def hardest(self, count: int) -> "BuiltWorld":
        """With only the episodes that have the longest detours."""
        kept = np.sort(np.argsort(-self.measures[:, MEASURES.index("detour")].round(4), kind="stable")[:count])
        self.site.world = replace(self.site.world, episodes=tuple(self.site.world.episodes[at] for at in kept))
        return BuiltWorld(self.site, self.measures[kept])


def first_valid(blueprint: WorldSpec, review: Callable[[Trial], Trial] = lambda trial: trial) -> Trial:
    """The first trial that passes, or else the most promising."""
    failed = []
    for trial in map(review, blueprint.trials()):
        if trial.report.ok:
            return trial
        failed.append(trial)
        if trial.crashed:
            break
    return min(failed, key=lambda trial: trial.badness)


def build(blueprint: WorldSpec, pool: Path) -> BuiltWorld | Trial:
    """The world, which then lies in the `pool` under its key, or the best of the trials that failed."""
    with suppress(InputError):
        file = world_folder(pool, blueprint.key) / _INFO
        return BuiltWorld.of(read_world(pool, validate(read_json(file), WorldInfo, file), blueprint.body))
    if (trial := first_valid(blueprint)).world is None or not trial.report.ok:
        return replace(trial, world=None)
    built = BuiltWorld.of(trial.world) if blueprint.keep is None else BuiltWorld.of(trial.world).hardest(blueprint.keep)
    deposit(built.site.world, pool, blueprint.key)
    return built


def deposit(world: World, pool: Path, key: str) -> None:
    """Several processes may do this at once. What they write is the same."""
    partial, folder = f".{uuid.uuid4().hex}", world_folder(pool, key)
    write_world(pool, partial, world, None)
    write_json(world_folder(pool, partial) / _INFO, to_data(world_info(world, key)))
    try:
        move_into_place(world_folder(pool, partial), folder)
    except OSError:
        # Either another process was first, or what is there is damaged.
        _keep_users_code(folder)
        for file in world_folder(pool, partial).glob("*.*"):
            file.replace(folder / file.name)
        shutil.rmtree(world_folder(pool, partial))


def withdraw(pool: Path, key: str, pack: Path, world_id: str) -> None:
    """Put a world of the pool into a pack's folder, with all that its worlds share. Files are linked if they can be."""
    # A world that entered after the last checkpoint may be there, or a damaged one.
    _clear_world(world_folder(pack, world_id))
    source, target = world_folder(pool, key), world_folder(pack, world_id)
    for name in _world_files(source):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        _link(str(source / name), str(target / name))
    for shared in (name for name in SHARED if (pool / name).is_dir()):
        shutil.copytree(pool / shared, pack / shared, copy_function=_link, ignore=_HIDDEN, dirs_exist_ok=True)
    sync_tree(target)


def _world_files(folder: Path) -> list[str]:
    return [name for name in list_files(folder) if PACK.includes(f"worlds/0000/{name}")]


def _clear_world(folder: Path) -> None:
    _keep_users_code(folder)
    remove_files(folder, _world_files(folder))


def _keep_users_code(folder: Path) -> None:
    """Set aside a world's program and skills if a user has edited them."""
    for path in (*folder.glob("scene.py"), *folder.glob("skills/*.py")):
        if is_edited_code(path):
            warn_set_aside(path, set_aside(path))


def _link(source: str, target: str) -> None:
    if Path(target).exists():
        return
    # A user may edit a program in place, which must not change it in the pool and in other runs.
    if source.endswith(".py"):
        shutil.copy(source, target)
    else:
        link_or_copy(source, target)
