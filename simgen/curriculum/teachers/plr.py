"""Prioritised level replay (Jiang et al., arXiv 2010.03934 and 2110.02439)."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from simgen.core.kernel import Floats
from simgen.curriculum.course import Course
from simgen.curriculum.journal import Results
from simgen.curriculum.teachers.base import Teacher
from simgen.learn.monitor import Outcome

Score = Literal["value_loss", "positive_value_loss", "regret"]


class Plr(Teacher):
    """It replays the levels in a buffer by the rank of their score, mixed with how long ago they were played.

    A level is scored only by a finished episode, over all its steps, however many rounds those took.
    """

    class Settings(Teacher.Settings):
        buffer: PositiveInt = 4000
        replay: float = Field(0.5, ge=0, le=1)
        temperature: PositiveFloat = 0.1
        score: Score = "value_loss"
        staleness: float = Field(0.3, ge=0, le=1)

    def __init__(self, course: Course, settings: Settings) -> None:
        super().__init__(course, settings)
        # By row of the archive: the level's score, and the count of episodes at which it last ended.
        self._buffer: dict[int, tuple[float, int]] = {}
        self._episodes = 0

    def score(self, outcome: Outcome) -> float:
        """Regret is known, as the best possible SPL is 1. It also serves a learner that has no critic."""
        loss = None if self.settings.score == "regret" else getattr(outcome, self.settings.score)
        return 1 - outcome.spl if loss is None else float(loss)

    def observe(self, results: Results) -> None:
        for outcome in results.played:
            self._episodes += 1
            self._buffer[self.archive.row(outcome.world, outcome.episode)] = self.score(outcome), self._episodes
        if (extra := len(self._buffer) - self.settings.buffer) > 0:
            for row in sorted(self._buffer, key=self._buffer.__getitem__)[:extra]:
                del self._buffer[row]

    def replays(self) -> Floats:
        """The chance of each level, given a replay. Levels with equal scores have the same rank."""
        chances = np.zeros(len(self.archive.levels))
        if self._buffer:
            scores, last = np.array(list(self._buffer.values())).T
            ranks = 1 + np.searchsorted(np.sort(-scores), -scores)
            by_score, by_age = (1 / ranks) ** (1 / self.settings.temperature), self._episodes - last
            mix = self.settings.staleness if by_age.any() else 0.0
            chances[list(self._buffer)] = (1 - mix) * by_score / by_score.sum() + mix * by_age / max(by_age.sum(), 1)
        return chances

    def weights(self) -> Floats:
        fresh = self.archive.spread(np.ones(len(self.archive.worlds)))
        fresh[list(self._buffer)] = 0
        if not (self._buffer and fresh.any()):
            return fresh + self.replays()
        return np.asarray((1 - self.settings.replay) * fresh / fresh.sum() + self.settings.replay * self.replays())
