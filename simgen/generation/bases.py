"""The imported worlds that programs are built on."""

import os
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from simgen.files.parcels import RemoteFile
from simgen.nav.free_space import FreeSpace
from simgen.packs.labels import read_all_metadata
from simgen.packs.pack import WORLD_FILES, Pack
from simgen.scene.premises.survey import BaseMap, analyse_base_map, inflate_body, require_import_origin
from simgen.verify.doors import blocked_doors
from simgen.world.body import Body
from simgen.world.canonical import content_digest
from simgen.world.world import World

BaseLike = Pack | str | os.PathLike[str]


@dataclass(frozen=True)
class BaseMaps:
    """A pack of them, known by the digest of their hashes. It is small, so it can go to a worker with each task."""

    pack: Pack = field(compare=False, repr=False)
    id: str

    def world(self, number: int) -> World:
        """They take turns."""
        return _read(self, number % len(self.pack))

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (RemoteFile(self.pack.path, WORLD_FILES), self.id)


@lru_cache(maxsize=8)
def _arrived(path: str, digested: str) -> BaseMaps:
    return BaseMaps(Pack(path), digested)


def load_base_maps(base: BaseLike) -> BaseMaps:
    pack = base if isinstance(base, Pack) else Pack(base)
    for label in read_all_metadata(pack):
        require_import_origin(label.origin)
    return BaseMaps(pack, content_digest([info.hash for info in pack.info])[:16])


@lru_cache(maxsize=8)
def _read(bases: BaseMaps, index: int) -> World:
    return bases.pack[index]


@lru_cache(maxsize=8)
def base_map_with_doors(world: World, body: Body) -> BaseMap:
    """Its doors are the necks that have room to spare while the map is bare."""
    premises = analyse_base_map(world, body)
    bare = replace(world, body=inflate_body(body), doors=premises.passages)
    shut = {door.id for door in blocked_doors(bare, FreeSpace(bare))}
    return replace(premises, doors=tuple(door for door in premises.passages if door.id not in shut))
