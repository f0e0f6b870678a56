"""The mastery ladder: up one level each time the learner masters the last."""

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
    """A teacher that moves up a level when an evaluation on the current one reaches its threshold.

    If an evaluation has fewer than `window` episodes of the level, those of earlier ones make up the number.
    The levels share the worlds evenly. `opening` of them come with the promotion, and then one a round.
    """

    class Settings(Teacher.Settings):
        opening: PositiveInt = 4
        window: PositiveInt = 200
        replay: float = Field(0.5, ge=0, lt=1)

    level: int

    def __init__(self, course: Course, settings: Settings) -> None:
        super().__init__(course, settings)
        self.level, self._share = 0, course.budget // len(course.levels)
        if not self._share:
            raise InputError(f"The ladder needs a world for each level. Raise worlds to {len(course.levels)} or more.")
        self._successes: list[bool] = []
        self._at_the_top = False

    def orders(self, rng: random.Random) -> list[Order]:
        before = self.level * self._share
        share = self.course.budget - before if self.level == self.course.levels[-1] else self._share
        numbers = range(self.course.ordered - before, share)
        return [replace(self.course.draw(n, self.level), delay=max(0, n + 1 - self.settings.opening)) for n in numbers]

    def observe(self, results: Results) -> None:
        worlds = self.archive.worlds
        # The journal of a run without evaluations shows its promotions only in the worlds that arrived.
        self.level = max([self.level, *(entry.order.source for entry in worlds)])
        evaluated = (*results.evaluated, *results.level_evaluated)
        latest = [each.success for each in evaluated if worlds[each.world].order.source == self.level]
        if not latest:
            return
        self._successes = [*self._successes, *latest][-max(self.settings.window, len(latest)) :]
        if len(self._successes) < self.settings.window or fmean(self._successes) < self.course.thresholds[self.level]:
            return
        if self.level == self.course.levels[-1]:
            self._at_the_top = True
        else:
            self.level += 1
            self._successes = []

    def weights(self) -> Floats:
        """The earlier levels share `replay` evenly. Once the top is mastered, all levels are equally likely."""
        sources = np.array([entry.order.source for entry in self.archive.worlds])
        shares = np.ones(self.level + 1)
        if self.level > 0 and not self._at_the_top and sources.max() == self.level:
            shares[:-1], shares[-1] = self.settings.replay / self.level, 1 - self.settings.replay
        return self.archive.spread(shares[sources] / np.bincount(sources)[sources])
