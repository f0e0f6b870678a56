"""The cache of built worlds, which the user knows as the `pool`. Runs and processes may share one.

A `WorldSpec` holds everything that determines a world, and its digest is the world's key. Building may run in a worker.
"""

import shutil
import uuid
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from simgen.core.errors import InputError
from simgen.core.files.ownership import PACK, is_edited_code, list_files, remove_files, set_aside, warn_set_aside
from simgen.core.files.publish import link_or_copy
from simgen.core.files.readers import read_json, to_data, validate
from simgen.core.files.writers import move_into_place, sync_tree, write_json
from simgen.core.kernel import Floats
from simgen.core.seeds import derive_seed
from simgen.generation.builder import first_valid
from simgen.generation.family import BaseMaps, Family, Trial
from simgen.llm.cache import digest
from simgen.nav.metrics import ROUTE_FEATURES
from simgen.packs.format import SHARED, WorldInfo, read_world, world_folder, world_info
from simgen.packs.writer import write_world
from simgen.scene.assets.catalogue import library_digest
from simgen.sim.tasks.point_nav import PointNav
from simgen.sim.worlds import LoadedWorld
from simgen.version import __version__
from simgen.world.navigation import Body, Sampling
from simgen.world.origin import ParameterValue
from simgen.world.world import World

_SEEDS_TRIED = 8
_INFO = "info.json"


@dataclass(frozen=True)
class WorldSpec:
    """Everything that determines a world. `keep_hardest` is the number of episodes to keep, by longest detour."""

    family: Family
    seed: int
    parameters: dict[str, ParameterValue]
    body: Body
    sampling: Sampling
    keep_hardest: int | None = None
    bases: BaseMaps | None = None

    @cached_property
    def content_digest(self) -> str:
        """A digest that ignores the family's name and path. Experiments store it, so its parts must not change."""
        parts = {
            "family": to_data(self.family, exclude={"name"}),
            "seed": self.seed,
            "parameters": self.parameters,
            "body": to_data(self.body),
            "sampling": to_data(self.sampling),
            "keep": self.keep_hardest,
        }
        if self.bases:
            parts["bases"] = self.bases.id
        return digest(parts)

    @cached_property
    def key(self) -> str:
        """The world's name in a cache. It also depends on simgen's version and on the asset library."""
        return digest([__version__, library_digest(), self.content_digest])[:24]

    def trials(self) -> Iterator[Trial]:
        """Yield a `Trial` for the spec's own seed, and then one for each fallback seed."""
        for number in range(_SEEDS_TRIED):
            seed = derive_seed(self.seed, "again", number) if number else self.seed
            base = self.bases.world(seed) if self.bases else None
            yield self.family.attempt(seed, self.parameters, body=self.body, sampling=self.sampling, base=base)


@dataclass(frozen=True)
class BuiltWorld:
    """A valid world with its geometry, and a row of `ROUTE_FEATURES` for each of its stored episodes.

    Both are slow to compute, so the worker that builds the world does that too.
    """

    loaded: LoadedWorld
    route_features: Floats

    @classmethod
    def from_world(cls, world: World) -> Self:
        loaded = LoadedWorld(world, world.body)
        return cls(loaded, PointNav.route_features(loaded, range(len(world.episodes))))

    @property
    def world(self) -> World:
        return self.loaded.world

    def keep_hardest(self, count: int) -> "BuiltWorld":
        """Drop all episodes but those with the longest detours. The geometry is shared, so use only the result."""
        detours = self.route_features[:, ROUTE_FEATURES.index("detour")].round(4)
        kept = np.sort(np.argsort(-detours, kind="stable")[:count])
        self.loaded.world = replace(self.world, episodes=tuple(self.world.episodes[index] for index in kept))
        return BuiltWorld(self.loaded, self.route_features[kept])


@dataclass(frozen=True)
class WorldCache:
    """A `folder` of built worlds by key. `memory` may hold some of them too, for later runs in this process."""

    folder: Path
    memory: MutableMapping[str, BuiltWorld] | None = None

    def __contains__(self, spec: WorldSpec) -> bool:
        return (world_folder(self.folder, spec.key) / _INFO).is_file()

    def get_or_build(self, spec: WorldSpec) -> BuiltWorld | Trial:
        """Load the world, or build and store it. If no seed is valid, return the best failed `Trial`."""
        # A world that is missing or damaged is built.
        with suppress(InputError):
            file = world_folder(self.folder, spec.key) / _INFO
            info = validate(read_json(file), WorldInfo, file)
            return BuiltWorld.from_world(read_world(self.folder, info, spec.body))
        trial = first_valid(spec.trials())
        if trial.world is None or not trial.ok:
            return replace(trial, world=None)
        built = BuiltWorld.from_world(trial.world)
        if spec.keep_hardest is not None:
            built = built.keep_hardest(spec.keep_hardest)
        self.put(spec.key, built.world)
        return built

    def put(self, key: str, world: World) -> None:
        """Store a world. Several processes may do this at once, and what they write is the same."""
        temporary_name = f".{uuid.uuid4().hex}"
        temporary = world_folder(self.folder, temporary_name)
        target = world_folder(self.folder, key)
        write_world(self.folder, temporary_name, world, None)
        write_json(temporary / _INFO, to_data(world_info(world, key)))
        try:
            move_into_place(temporary, target)
        except OSError:
            # Either another process was first, or what is there is damaged.
            _set_aside_edited_code(target)
            for file in temporary.glob("*.*"):
                file.replace(target / file.name)
            shutil.rmtree(temporary)

    def copy_to_pack(self, key: str, pack: Path, world_id: str) -> None:
        """Put a world into a pack's folder, with the files that worlds share. Files are linked if they can be."""
        source = world_folder(self.folder, key)
        target = world_folder(pack, world_id)
        # A world that entered after the last checkpoint may be there, or a damaged one.
        _set_aside_edited_code(target)
        remove_files(target, _world_files(target))
        for name in _world_files(source):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            _link_file(str(source / name), str(target / name))
        hidden = shutil.ignore_patterns(".*")
        for name in SHARED:
            if (self.folder / name).is_dir():
                shutil.copytree(
                    self.folder / name, pack / name, copy_function=_link_file, ignore=hidden, dirs_exist_ok=True
                )
        sync_tree(target)


def make_cache_folder(path: Path) -> Path:
    """Create the folder that a user has named as the pool, and return its absolute path."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {path} as the pool: {error.strerror}. Choose another folder.") from None
    return path.absolute()


def _world_files(folder: Path) -> list[str]:
    """The files in a world's folder that are simgen's."""
    return [name for name in list_files(folder) if PACK.includes(f"worlds/0000/{name}")]


def _set_aside_edited_code(folder: Path) -> None:
    """Keep a world's program and skills under other names if a user has edited them."""
    for path in (*folder.glob("scene.py"), *folder.glob("skills/*.py")):
        if is_edited_code(path):
            warn_set_aside(path, set_aside(path))


def _link_file(source: str, target: str) -> None:
    if Path(target).exists():
        return
    # A user may edit a program in place, which must not change it in the cache and in other runs.
    if source.endswith(".py"):
        shutil.copy(source, target)
    else:
        link_or_copy(source, target)
