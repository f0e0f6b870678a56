"""What may be given as `pack`."""

import os
from collections.abc import Iterable, Sequence

from simgen.errors import InputError
from simgen.files.library import BUILT_IN
from simgen.packs.pack import Pack
from simgen.world.body import Body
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
