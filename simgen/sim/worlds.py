"""Resolving an environment's `pack` argument, and loading a world's geometry for a robot's body."""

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
"""What may be given as `pack`: a pack's path, a `Pack`, or worlds in memory."""

STARTER_PACK = BUILT_IN / "assets" / "packs" / "starter"


def resolve_worlds(source: WorldsLike | None) -> Sequence[World]:
    """Return the worlds that a `pack` argument stands for. None is the built-in pack."""
    if source is None:
        return Pack(STARTER_PACK)
    if isinstance(source, str | os.PathLike):
        return Pack(source)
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
    """Return the body that a pack, or the first of some worlds, was checked for."""
    return worlds.body if isinstance(worlds, Pack) else worlds[0].body


class LoadedWorld(WorldGeometry):
    """A world with the robot's body in place of its own, and its geometry for that body.

    It is large, and is kept only while the scene cache's buffers are filled from it.

    Attributes:
        episodes_checked: Whether the world's episodes are known to be playable. They are not if they were made for
            another body. Nor are they in a world with hazards, since a stored one may have episodes that cross water.
    """

    def __init__(self, world: World, body: Body) -> None:
        self.episodes_checked = world.body == body and not find_hazards(world)
        super().__init__(world if world.body == body else replace(world, body=body))

    def share(self) -> None:
        """Let simulators reuse this geometry in place of computing it again, for as long as the caller keeps it."""
        _SHARED[id(self.world)] = self


_SHARED: WeakValueDictionary[int, LoadedWorld] = WeakValueDictionary()


def load_world(world: World, body: Body) -> LoadedWorld:
    """Return a world's geometry for a body: the shared `LoadedWorld` if there is one, and otherwise a new one."""
    shared = _SHARED.get(id(world))
    if shared is not None and shared.world is world and world.body == body:
        return shared
    return LoadedWorld(world, body)
