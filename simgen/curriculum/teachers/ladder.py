"""The mastery ladder: the learner moves up one stage each time it masters the current one."""

import random
from dataclasses import replace
from statistics import fmean

import numpy as np
from pydantic import Field, PositiveInt

from simgen.core.errors import InputError
from simgen.core.kernel import Floats
from simgen.curriculum.course import Course
from simgen.curriculum.journal import Results
from simgen.curriculum.orders import Order
from simgen.curriculum.teachers.base import Teacher


class Ladder(Teacher):
    """A teacher that moves up a stage when the success in evaluations on the current one reaches its threshold.

    The stages share the budget of worlds evenly. Once the top one is mastered, all are played equally.
    """

    order_reason = "The learner had climbed to the level {name}."

    class Settings(Teacher.Settings):
        """The settings of `ladder`.

        Attributes:
            opening: How many of a stage's worlds come with the promotion. The others come one a round.
            window: The fewest episodes that decide a promotion. If an evaluation has fewer on the stage, the latest of
                earlier evaluations make up the number.
            replay: The share of training episodes that the earlier stages get.
        """

        opening: PositiveInt = 4
        window: PositiveInt = 200
        replay: float = Field(0.5, ge=0, lt=1)

    level: int

    def __init__(self, course: Course, settings: Settings) -> None:
        super().__init__(course, settings)
        self.level = 0
        self._worlds_per_stage = course.budget // len(course.levels)
        if self._worlds_per_stage == 0:
            raise InputError(f"The ladder needs a world for each level. Raise worlds to {len(course.levels)} or more.")
        self._successes: list[bool] = []
        self._mastered_top = False

    def orders(self, rng: random.Random) -> list[Order]:
        earlier_worlds = self.level * self._worlds_per_stage
        is_top = self.level == self.course.levels[-1]
        stage_worlds = self.course.budget - earlier_worlds if is_top else self._worlds_per_stage
        return [
            replace(self.course.draw(number, self.level), delay=max(0, number + 1 - self.settings.opening))
            for number in range(self.course.ordered - earlier_worlds, stage_worlds)
        ]

    def observe(self, results: Results) -> None:
        sources = self.archive.sources.tolist()
        # The journal of a run without evaluations shows its promotions only in the worlds that arrived.
        self.level = max([self.level, *sources])
        evaluated = (*results.evaluated, *results.level_evaluated)
        latest = [outcome.success for outcome in evaluated if sources[outcome.world] == self.level]
        if not latest:
            return
        self._successes = [*self._successes, *latest][-max(self.settings.window, len(latest)) :]
        if len(self._successes) < self.settings.window or fmean(self._successes) < self.course.thresholds[self.level]:
            return
        if self.level == self.course.levels[-1]:
            self._mastered_top = True
        else:
            self.level += 1
            self._successes = []

    def weights(self) -> Floats:
        sources = self.archive.sources
        stage_shares = np.ones(self.level + 1)
        if self.level > 0 and not self._mastered_top and sources.max() == self.level:
            stage_shares[:-1] = self.settings.replay / self.level
            stage_shares[-1] = 1 - self.settings.replay
        return self.archive.spread(stage_shares[sources] / np.bincount(sources)[sources])
