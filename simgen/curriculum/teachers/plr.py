"""Prioritised level replay (Jiang et al., arXiv 2010.03934 and 2110.02439).

With the probability `replay`, a level is sampled from a buffer of the highest scores, and otherwise from outside the
buffer. In the buffer, with c the count of episodes so far and c_i the count when level i was last played:

    P(i) = (1 - staleness) rank_i^(-1/temperature) / Z + staleness (c - c_i) / Z'

The learner trains on new levels too, as in the first PLR and unlike its robust variant, because steps are the budget.
"""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from simgen.core.kernel import Floats
from simgen.curriculum.course import Course
from simgen.curriculum.journal import Results
from simgen.curriculum.teachers.base import Teacher
from simgen.learn.monitor import Outcome

ScoreName = Literal["value_loss", "positive_value_loss", "regret"]


class _BufferEntry(NamedTuple):
    score: float
    last_played: int


class Plr(Teacher):
    """A teacher that orders random worlds, and replays levels by the rank of their score and by their staleness.

    A level is scored only by a finished episode, over all its steps, however many rounds those took.
    """

    class Settings(Teacher.Settings):
        """The settings of `plr`.

        Attributes:
            buffer: The number of levels in the buffer.
            replay: The probability of sampling from the buffer.
            temperature: The temperature of the rank distribution. Lower is greedier.
            score: `value_loss` is the mean absolute advantage, and `positive_value_loss` counts only positive ones.
                With a sparse reward both are highest in short successes, so use `regret`, which is 1 - SPL.
                A learner with no critic always gets `regret`.
            staleness: The share of replays that is sampled by how long ago a level was played.
        """

        buffer: PositiveInt = 4000
        replay: float = Field(0.5, ge=0, le=1)
        temperature: PositiveFloat = 0.1
        score: ScoreName = "value_loss"
        staleness: float = Field(0.3, ge=0, le=1)

    def __init__(self, course: Course, settings: Settings) -> None:
        super().__init__(course, settings)
        # Keyed by the level's row in the archive.
        self._buffer: dict[int, _BufferEntry] = {}
        self._episodes = 0

    def observe(self, results: Results) -> None:
        for outcome in results.played:
            self._episodes += 1
            row = self.archive.row(outcome.world, outcome.episode)
            self._buffer[row] = _BufferEntry(self.score(outcome), self._episodes)
        excess = len(self._buffer) - self.settings.buffer
        if excess > 0:
            for row in sorted(self._buffer, key=self._buffer.__getitem__)[:excess]:
                del self._buffer[row]

    def weights(self) -> Floats:
        unseen = self.archive.uniform_weights()
        unseen[list(self._buffer)] = 0
        if not self._buffer:
            return unseen
        if not unseen.any():
            return self.replay_distribution()
        replay = self.settings.replay
        return np.asarray((1 - replay) * unseen / unseen.sum() + replay * self.replay_distribution())

    def score(self, outcome: Outcome) -> float:
        """How much there is to learn from a level. Its regret is known, as the best possible SPL is 1."""
        loss = None if self.settings.score == "regret" else getattr(outcome, self.settings.score)
        return 1 - outcome.spl if loss is None else float(loss)

    def replay_distribution(self) -> Floats:
        """The probability of each level, given a replay. Levels with equal scores have the same rank."""
        distribution = np.zeros(len(self.archive.levels))
        if not self._buffer:
            return distribution
        scores, last_played = np.array(list(self._buffer.values())).T
        ranks = 1 + np.searchsorted(np.sort(-scores), -scores)
        priorities = (1 / ranks) ** (1 / self.settings.temperature)
        ages = self._episodes - last_played
        staleness = self.settings.staleness if ages.any() else 0.0
        by_score = (1 - staleness) * priorities / priorities.sum()
        by_age = staleness * ages / max(ages.sum(), 1)
        distribution[list(self._buffer)] = by_score + by_age
        return distribution
