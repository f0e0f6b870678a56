"""The worlds that a simulator can play in. Each is read and charted when it is first needed."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numba.typed import List

from simgen.errors import InputError
from simgen.files.library import BUILT_IN
from simgen.kernel import Ints, kernel
from simgen.nav.chart import Chart, build_chart
from simgen.nav.free_space import FreeSpace
from simgen.packs.pack import Pack
from simgen.world.body import Body
from simgen.world.episodes import Episode
from simgen.world.world import World

Worlds = str | os.PathLike[str] | World | Iterable[World]
"""A pack's path, a `Pack`, or worlds in memory."""

STARTER_PACK = BUILT_IN / "assets" / "packs" / "starter"

CHART_BUDGET = 1 << 30
"""The bytes of charts at which those of worlds that are not in play begin to be forgotten."""

_SPACES_KEPT = 16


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
        self._bytes, self._budget = 0, CHART_BUDGET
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
        """Kept only for the last few worlds in which a caller chose starts and goals."""
        self._spaces[index] = self._spaces.pop(index) if index in self._spaces else FreeSpace(self.world(index))
        if len(self._spaces) > _SPACES_KEPT:
            del self._spaces[next(iter(self._spaces))]
        return self._spaces[index]

    def trim(self, places: Ints) -> None:
        """If the charts are over budget, forget the oldest. Those at `places` are in play, and are renumbered."""
        if self._bytes <= self._budget:
            return
        charts, loaded, in_play = self._python_charts, self._loaded, set(places.tolist())
        excess, moved = self._bytes - 0.8 * CHART_BUDGET, np.zeros(len(charts), np.int64)
        self.charts, self._python_charts, self._loaded, self._bytes = (), [], {}, 0
        for index, (place, episodes) in loaded.items():
            if excess > 0 and place not in in_play:
                excess -= _size(charts[place])
            else:
                moved[place] = len(self._python_charts)
                self._loaded[index] = len(self._python_charts), episodes
                self._keep(charts[place])
        places[:] = moved[places]
        # The worlds in play may be over budget by themselves.
        self._budget = max(CHART_BUDGET, self._bytes * 5 // 4)

    def _keep(self, chart: Chart) -> None:
        self.charts = _extended(self.charts, chart) if self._python_charts else _begun(chart)
        self._python_charts.append(chart)
        self._bytes += _size(chart)
        self.most_nodes = max(self.most_nodes, len(chart.roadmap.nodes))

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "charts": ()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _python_charts=[], _bytes=0)
        for chart in state["_python_charts"]:
            self._keep(chart)


def _size(value: object) -> int:
    """The bytes in the arrays of nested tuples."""
    return sum(map(_size, value)) if isinstance(value, tuple) else getattr(value, "nbytes", 0)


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
