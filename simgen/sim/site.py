"""A world as one body meets it."""

from dataclasses import replace
from weakref import WeakValueDictionary

from simgen.nav.chart import Survey
from simgen.world.body import Body
from simgen.world.world import World


class Site(Survey):
    """`world` has the agent's body. Its episodes were checked for that body only if `checked`.

    A site is large, and is kept only while shelves are filled from it.
    """

    def __init__(self, world: World, body: Body) -> None:
        self.checked = world.body == body
        super().__init__(world if self.checked else replace(world, body=body))

    def offer(self) -> None:
        """For as long as the caller keeps this site, simulators take it in place of surveying its world again."""
        _OFFERED[id(self.world)] = self


_OFFERED: WeakValueDictionary[int, Site] = WeakValueDictionary()


def site_of(world: World, body: Body) -> Site:
    offered = _OFFERED.get(id(world))
    return offered if offered is not None and offered.checked and world.body == body else Site(world, body)
