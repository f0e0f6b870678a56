"""Sampling for learnability (Rutherford et al., arXiv 2408.15099).

Scoring comes out of the budget of steps, which is why the defaults are far below the paper's.
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from pydantic import Field, PositiveInt

from simgen.core.kernel import Floats
from simgen.curriculum.course import Course
from simgen.curriculum.journal import Results
from simgen.curriculum.teachers.base import Teacher
from simgen.learn.monitor import Outcome


class Sfl(Teacher):
    """A teacher that periodically scores random levels, and favours the highest p(1 - p), with p the success rate.

    A level that is always or never solved is not kept, and its place in the buffer goes to random levels.
    """

    class Settings(Teacher.Settings):
        """The settings of `sfl`.

        Attributes:
            phases: How many times in a run levels are scored, at even intervals.
            candidates: The number of random levels that are scored each time.
            repeats: How many times each is played.
            buffer: The number of levels that are kept.
            replay: The share of training episodes that a full buffer gets.
        """

        phases: PositiveInt = 5
        candidates: PositiveInt = 200
        repeats: int = Field(3, ge=2)
        buffer: PositiveInt = 50
        replay: float = Field(0.5, ge=0, le=1)

    def __init__(self, course: Course, settings: Settings) -> None:
        super().__init__(course, settings)
        self._buffer: list[int] = []
        self._phase = 0
        self._is_scoring_due = False

    def probes(self, rng: random.Random) -> list[int]:
        if not self._is_scoring_due:
            return []
        count = len(self.archive.levels)
        rows = rng.sample(range(count), min(count, self.settings.candidates))
        return rows * int(self.settings.repeats)

    def observe(self, results: Results) -> None:
        # An untrained learner would fail every level, so the phases lie evenly between the start and the end.
        phase = min(int(self.course.spent * (self.settings.phases + 1)), self.settings.phases)
        self._is_scoring_due = phase > self._phase
        self._phase = phase
        if results.scored:
            self._buffer = self._most_learnable(results.scored)

    def weights(self) -> Floats:
        share_per_level = self.settings.replay / self.settings.buffer
        weights = self.archive.uniform_weights()
        weights /= weights.sum()
        weights *= 1 - share_per_level * len(self._buffer)
        weights[self._buffer] += share_per_level
        return weights

    def _most_learnable(self, scored: Iterable[Outcome]) -> list[int]:
        successes = defaultdict(list)
        for outcome in scored:
            successes[self.archive.row(outcome.world, outcome.episode)].append(outcome.success)
        learnability = {row: fmean(each) * (1 - fmean(each)) for row, each in successes.items()}
        # Rounding makes p and 1 - p tie.
        ranked = sorted(learnability, key=lambda row: -round(learnability[row], 12))
        return [row for row in ranked[: self.settings.buffer] if learnability[row] > 0]
