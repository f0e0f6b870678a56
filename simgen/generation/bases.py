"""The imported worlds that programs are built on."""

import os
from dataclasses import dataclass, field, replace
from functools import lru_cache

from simgen.errors import InputError
from simgen.nav.free_space import FreeSpace
from simgen.packs.pack import Pack
from simgen.scene.premises.survey import Premises, premises_of, widened
from simgen.verify.doors import blocked_doors
from simgen.world.body import Body
from simgen.world.canonical import digest
from simgen.world.origin import ImportOrigin
from simgen.world.world import World

BaseLike = Pack | str | os.PathLike[str]


@dataclass(frozen=True)
class Bases:
    """A pack of them, known by the digest of their hashes. It is small, so it can go to a worker with each task."""

    pack: Pack = field(compare=False, repr=False)
    id: str

    def world(self, number: int) -> World:
        """They take turns."""
        return _read(self, number % len(self.pack))


def load_bases(base: BaseLike) -> Bases:
    pack = base if isinstance(base, Pack) else Pack(base)
    bases = Bases(pack, digest([info.hash for info in pack.info])[:16])
    if not isinstance(bases.world(0).origin, ImportOrigin):
        raise InputError(
            f"A base is a pack from `simgen import`, and {pack.source} was generated. To change it, use `simgen edit`."
        )
    return bases


@lru_cache(maxsize=8)
def _read(bases: Bases, index: int) -> World:
    return bases.pack[index]


@lru_cache(maxsize=8)
def surveyed(world: World, body: Body) -> Premises:
    """Its doors are the necks that have room to spare while the map is bare."""
    premises = premises_of(world, body)
    bare = replace(world, body=widened(body), doors=premises.necks)
    shut = {door.id for door in blocked_doors(bare, FreeSpace(bare))}
    return replace(premises, doors=tuple(door for door in premises.necks if door.id not in shut))
