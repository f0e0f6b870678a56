"""The archive: the worlds of a run so far, with their lineage, and the levels in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simgen.core.kernel import Floats, Ints
from simgen.curriculum.orders import Order
from simgen.nav.metrics import ROUTE_FEATURES


@dataclass(frozen=True)
class Entry:
    """A world of the archive. It has passed the checks.

    Attributes:
        order: The order that made it.
        round: The number of rounds that had been played when it entered.
        steps: The number of steps that had been taken then.

    Example:
        >>> import simgen
        >>> entry = simgen.Entry(simgen.Order(source=0, seed=7, parent=2), round=12, steps=98_304)
        >>> entry.order.parent
        2
    """

    order: Order
    round: int
    steps: int


class Archive:
    """The worlds of a co-evolution run so far, and their levels. A level is a world and one of its episodes.

    A teacher has it as `self.archive`. Rows are only ever added, so a row's number stays valid.

    Attributes:
        worlds: An `Entry` for each world, by index.
        levels: An array with a row (world, episode) for each level.
        measures: An array with a row for each level's shortest route. Column 0 is its `length`, 1 its `detour` over the
            straight line and 2 its `retreat` from the goal, in metres. Column 3 is its `turning` and 4 the `heading`
            error at the start, in radians. In ObjectNav all are 0.

    Example:
        >>> import simgen
        >>> archive = simgen.Archive()
        >>> archive.add(simgen.Entry(simgen.Order(0, seed=1), 0, 0), episodes=[0, 2], measures=[[5, 0, 0, 0, 0]] * 2)
        >>> archive.levels.tolist(), archive.row(world=0, episode=2)
        ([[0, 0], [0, 2]], 1)
        >>> archive.spread([1.0]).tolist()
        [0.5, 0.5]
    """

    def __init__(self) -> None:
        self.worlds: list[Entry] = []
        self.levels: Ints = np.empty((0, 2), np.int64)
        self.measures: Floats = np.empty((0, len(ROUTE_FEATURES)))
        self._rows: dict[tuple[int, int], int] = {}

    @property
    def sources(self) -> Ints:
        """The index of each world's source."""
        return np.array([entry.order.source for entry in self.worlds], np.int64)

    def add(self, entry: Entry, episodes: Sequence[int], measures: Floats) -> None:
        """Add a world. The loop calls this, and a teacher never does.

        Args:
            entry: The world's entry.
            episodes: The indices of the episodes that can be played in it.
            measures: A row of route features for each of those episodes.
        """
        levels = [(len(self.worlds), episode) for episode in episodes]
        self._rows |= {level: row for row, level in enumerate(levels, len(self.levels))}
        self.levels = np.concatenate([self.levels, np.array(levels, np.int64).reshape(-1, 2)])
        self.measures = np.concatenate([self.measures, measures])
        self.worlds.append(entry)

    def row(self, world: int, episode: int) -> int:
        """Return the row of a level in `levels`.

        Args:
            world: The index of its world.
            episode: The index of its episode.
        """
        return self._rows[world, episode]

    def spread(self, weights: Sequence[float] | Floats) -> Floats:
        """Return a weight for each level, by sharing each world's weight evenly among its episodes.

        Args:
            weights: A weight for each world.
        """
        worlds = self.levels[:, 0]
        episode_counts = np.bincount(worlds)
        return np.asarray(np.asarray(weights, dtype=np.float64)[worlds] / episode_counts[worlds])

    def uniform_weights(self) -> Floats:
        """Return level weights that make every world equally likely."""
        return self.spread(np.ones(len(self.worlds)))
