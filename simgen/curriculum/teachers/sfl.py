"""Sampling for learnability (Rutherford et al., arXiv 2408.15099)."""

import random
from collections import defaultdict
from statistics import fmean

import numpy as np
from pydantic import Field, PositiveInt

from simgen.core.kernel import Floats
from simgen.curriculum.course import Course
from simgen.curriculum.journal import Results
from simgen.curriculum.teachers.base import Teacher


class Sfl(Teacher):
    """`phases` times in a run it plays some random levels a few times each, and keeps those of the highest p(1 - p).

    A level that is always or never solved is not kept. The empty places of the buffer go to random levels.
    """

    class Settings(Teacher.Settings):
        phases: PositiveInt = 5
        candidates: PositiveInt = 200
        repeats: int = Field(3, ge=2)
        buffer: PositiveInt = 50
        replay: float = Field(0.5, ge=0, le=1)

    def __init__(self, course: Course, settings: Settings) -> None:
        super().__init__(course, settings)
        self._buffer: list[int] = []
        self._phase, self._scores_next = 0, False

    def probes(self, rng: random.Random) -> list[int]:
        if not self._scores_next:
            return []
        count = len(self.archive.levels)
        rows = rng.sample(range(count), min(count, self.settings.candidates))
        return rows * int(self.settings.repeats)

    def observe(self, results: Results) -> None:
        # An untrained learner would fail every level, so the phases lie evenly between the start and the end.
        phase = min(int(self.course.spent * (self.settings.phases + 1)), self.settings.phases)
        self._phase, self._scores_next = phase, phase > self._phase
        if results.scored:
            plays = defaultdict(list)
            for outcome in results.scored:
                plays[self.archive.row(outcome.world, outcome.episode)].append(outcome.success)
            learnability = {row: fmean(won) * (1 - fmean(won)) for row, won in plays.items()}
            best = sorted(learnability, key=lambda row: -round(learnability[row], 12))[: self.settings.buffer]
            self._buffer = [row for row in best if learnability[row] > 0]

    def weights(self) -> Floats:
        weights = self.archive.spread(np.ones(len(self.archive.worlds)))
        weights /= weights.sum()
        share = self.settings.replay / self.settings.buffer
        weights *= 1 - share * len(self._buffer)
        weights[self._buffer] += share
        return weights
