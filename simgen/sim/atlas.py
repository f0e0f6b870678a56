"""The worlds that a simulator can play in. Each is read and charted when it is first needed."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from numba.typed import List

from simgen.errors import InputError
from simgen.files.library import BUILT_IN
from simgen.kernel import kernel
from simgen.nav.chart import Chart, build_chart
from simgen.nav.free_space import FreeSpace
from simgen.packs.pack import Pack
from simgen.world.body import Body
from simgen.world.episodes import Episode
from simgen.world.world import World

Worlds = str | os.PathLike[str] | World | Iterable[World]
"""A pack's path, a `Pack`, or worlds in memory."""

STARTER_PACK = BUILT_IN / "assets" / "packs" / "starter"


def as_worlds(source: Worlds | None) -> Sequence[World]:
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


def episode_counts(worlds: Sequence[World]) -> list[int]:
    if isinstance(worlds, Pack):
        return [info.episodes for info in worlds.info]
    return [len(world.episodes) for world in worlds]


class Atlas:
    """Worlds are numbered in the order in which they were added. `charts` is what the kernels take."""

    def __init__(self, source: Worlds | None) -> None:
        worlds = as_worlds(source)
        self.body: Body = worlds.body if isinstance(worlds, Pack) else worlds[0].body
        self.episode_counts: list[int] = []
        self.charts: Sequence[Chart] = ()
        self.most_nodes = 0
        self._sources: list[tuple[Sequence[World], int]] = []
        self._loaded: dict[int, tuple[int, tuple[Episode, ...]]] = {}
        self._spaces: dict[int, FreeSpace] = {}
        self._python_charts: list[Chart] = []
        self.add(worlds)

    def __len__(self) -> int:
        return len(self._sources)

    def add(self, source: Worlds) -> range:
        worlds = as_worlds(source)
        for body in [worlds.body] if isinstance(worlds, Pack) else [world.body for world in worlds]:
            if body != self.body:
                raise InputError(f"These worlds were checked for {body}, and the environment's agent is {self.body}.")
        self.episode_counts += episode_counts(worlds)
        self._sources += [(worlds, index) for index in range(len(worlds))]
        return range(len(self) - len(worlds), len(self))

    def world(self, index: int) -> World:
        worlds, position = self._sources[index]
        return worlds[position]

    def load(self, index: int) -> tuple[int, tuple[Episode, ...]]:
        """The place of a world's chart in `charts`, and its episodes."""
        if index not in self._loaded:
            world = self.world(index)
            self._loaded[index] = len(self._python_charts), world.episodes
            self._keep(build_chart(FreeSpace(world)))
        return self._loaded[index]

    def chart(self, index: int) -> Chart:
        return self._python_charts[self.load(index)[0]]

    def free_space(self, index: int) -> FreeSpace:
        """Kept only for the worlds in which a caller chooses starts and goals."""
        if index not in self._spaces:
            self._spaces[index] = FreeSpace(self.world(index))
        return self._spaces[index]

    def _keep(self, chart: Chart) -> None:
        self.charts = _extended(self.charts, chart) if self._python_charts else _begun(chart)
        self._python_charts.append(chart)
        self.most_nodes = max(self.most_nodes, len(chart.roadmap.nodes))

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "charts": ()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _python_charts=[])
        for chart in state["_python_charts"]:
            self._keep(chart)


# A typed list's own Python methods are compiled anew in every process. These two are cached.
@kernel
def _begun(chart: Chart) -> Any:
    charts = List()
    charts.append(chart)
    return charts


@kernel
def _extended(charts: Any, chart: Chart) -> Any:
    charts.append(chart)
    return charts
