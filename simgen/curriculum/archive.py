"""Measures of an episode's shortest route, from which its difficulty can be told before it is played.

The worlds of a run so far, with their lineage, and the levels in them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simgen.core.kernel import Floats, Ints
from simgen.curriculum.orders import Order
from simgen.nav.metrics import max_retreat
from simgen.nav.nav_data import NavData, ShortestPaths
from simgen.world.navigation import Episode

MEASURES = ("length", "detour", "retreat", "turning", "heading")
"""The route's metres; those less the straight line's; its `retreat`; the radians through which it turns; and those
between the start's heading and its first leg."""


def route_measures(nav_data: NavData, episode: Episode) -> Floats:
    corners = ShortestPaths(nav_data, episode.goal).path(*episode.start[:2])
    legs = np.diff(corners, axis=0)
    lengths = np.hypot(*legs.T)
    bearings = np.arctan2(legs[lengths > 1e-5, 1], legs[lengths > 1e-5, 0])
    turns = np.abs((np.diff(bearings, prepend=math.radians(episode.start[2])) + math.pi) % math.tau - math.pi)
    detour = max(0.0, lengths.sum() - math.dist(corners[0], corners[-1]))
    return np.array([lengths.sum(), detour, max_retreat(corners), turns[1:].sum(), turns[:1].sum()])


@dataclass(frozen=True)
class Entry:
    """A world that passed the checks: the `order` that made it, and the `round` and `steps` at which it entered."""

    order: Order
    round: int
    steps: int


class Archive:
    """A level is a world and one of its episodes. `worlds` has an entry for each world, by index.

    `levels` has a row (world, episode) for each level, and `measures` one for its shortest route: `length`,
    `detour`, `retreat`, `turning` and `heading`. Rows are only ever added. In ObjectNav the measures are 0.
    """

    def __init__(self) -> None:
        self.worlds: list[Entry] = []
        self.levels: Ints = np.empty((0, 2), np.int64)
        self.measures: Floats = np.empty((0, len(MEASURES)))
        self._rows: dict[tuple[int, int], int] = {}

    def add(self, entry: Entry, episodes: Sequence[int], measures: Floats) -> None:
        levels = [(len(self.worlds), episode) for episode in episodes]
        self._rows |= {level: row for row, level in enumerate(levels, len(self.levels))}
        self.levels = np.concatenate([self.levels, np.array(levels, np.int64).reshape(-1, 2)])
        self.measures = np.concatenate([self.measures, measures])
        self.worlds.append(entry)

    def row(self, world: int, episode: int) -> int:
        """Where a level is in `levels`."""
        return self._rows[world, episode]

    def spread(self, weights: Sequence[float] | Floats) -> Floats:
        """A weight for each world as weights of levels: each world's is shared evenly among its episodes."""
        worlds = self.levels[:, 0]
        return np.asarray(np.asarray(weights, dtype=np.float64)[worlds] / np.bincount(worlds)[worlds])
