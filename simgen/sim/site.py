"""A world as one body meets it."""

from dataclasses import replace
from weakref import WeakValueDictionary

from simgen.nav.chart import WorldGeometry
from simgen.world.body import Body
from simgen.world.ground import find_hazards
from simgen.world.world import World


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
