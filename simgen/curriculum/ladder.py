"""The mastery ladder: a teacher that moves up one level each time the learner masters the last."""

from collections.abc import Iterable, Sequence

import numpy as np

from simgen.kernel import Floats

Outcome = tuple[int, int, bool | None]
"""An episode's place in the order of starting, its world, and its success. That is None while it still runs."""


class Ladder:
    """Outcomes go in and world weights come out. It knows nothing of the learner or the coder.

    Successes end sooner than failures, so the latest episodes to finish always flatter a new level.
    Episodes are therefore judged in cohorts of `window` by when they *started*, and one that is still
    running counts as a failure until it ends.
    """

    def __init__(self, thresholds: Sequence[float], window: int, replay: float) -> None:
        self._thresholds, self._window, self._replay = thresholds, window, replay
        self._worlds: list[range] = []
        self._outcomes: dict[int, bool | None] = {}
        self._mastered = False

    @property
    def level(self) -> int:
        """The highest level that has worlds."""
        return len(self._worlds) - 1

    @property
    def wants_next_level(self) -> bool:
        return (self._mastered or not self._worlds) and len(self._worlds) < len(self._thresholds)

    def promote(self, worlds: range) -> None:
        """Move up to the next level, which has these worlds."""
        self._worlds.append(worlds)
        self._outcomes, self._mastered = {}, False

    def observe(self, outcomes: Iterable[Outcome]) -> None:
        """Take in every episode that has ended since the last call, and every one that is running now."""
        self._outcomes.update({serial: won for serial, world, won in outcomes if world in self._worlds[-1]})
        order = sorted(self._outcomes)
        for first in range(0, len(order) - self._window + 1, self._window):
            cohort = order[first : first + self._window]
            results = [self._outcomes[serial] for serial in cohort]
            self._mastered |= results.count(True) / self._window >= self._thresholds[self.level]
            if None not in results:
                for serial in cohort:
                    del self._outcomes[serial]

    def weights(self) -> Floats:
        """The earlier levels share `replay` evenly. Once the top is mastered, all levels are equally likely."""
        shares = np.ones(len(self._worlds))
        if self.level > 0 and not self._mastered:
            shares[:-1], shares[-1] = self._replay / self.level, 1 - self._replay
        sizes = [len(worlds) for worlds in self._worlds]
        return np.repeat(shares / shares.sum() / sizes, sizes)
