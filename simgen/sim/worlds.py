"""What may be given as `pack`.

A world as one body meets it.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from weakref import WeakValueDictionary

from simgen.core.errors import InputError
from simgen.core.files.library import BUILT_IN
from simgen.nav.nav_data import WorldGeometry
from simgen.packs.pack import Pack
from simgen.world.ground import find_hazards
from simgen.world.navigation import Body
from simgen.world.world import World

WorldsLike = str | os.PathLike[str] | World | Iterable[World]
"""A pack's path, a `Pack`, or worlds in memory."""

STARTER_PACK = BUILT_IN / "assets" / "packs" / "starter"


def resolve_worlds(source: WorldsLike | None) -> Sequence[World]:
    if source is None or isinstance(source, str | os.PathLike):
        return Pack(STARTER_PACK if source is None else source)
    if isinstance(source, Pack):
        return source
    worlds = list(source) if isinstance(source, Iterable) else [source]
    if not worlds or not all(isinstance(world, World) for world in worlds):
        raise InputError("pack must be a pack's path, a Pack, or a list of one or more Worlds.")
    for index, world in enumerate(worlds):
        if not world.report.ok or not world.episodes:
            raise InputError(f"World {index} has not passed the checks. Use one from Family.build() or a pack.")
    return worlds


def checked_body(worlds: Sequence[World]) -> Body:
    """The body that a pack, or the first of some worlds, was checked for."""
    return worlds.body if isinstance(worlds, Pack) else worlds[0].body


class LoadedWorld(WorldGeometry):
    """`world` has the agent's body. Its episodes are known to be playable only if `checked`.

    They are not if they were made for another body. Nor are they in a world with hazards, since a stored one may have
    episodes that cross its water.

    A site is large, and is kept only while shelves are filled from it.
    """

    def __init__(self, world: World, body: Body) -> None:
        self.checked = world.body == body and not find_hazards(world)
        super().__init__(world if world.body == body else replace(world, body=body))

    def share(self) -> None:
        """For as long as the caller keeps this site, simulators take it in place of surveying its world again."""
        _OFFERED[id(self.world)] = self


_OFFERED: WeakValueDictionary[int, LoadedWorld] = WeakValueDictionary()


def load_world(world: World, body: Body) -> LoadedWorld:
    offered = _OFFERED.get(id(world))
    return (
        offered if offered is not None and offered.world is world and world.body == body else LoadedWorld(world, body)
    )
