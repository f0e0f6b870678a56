"""The mastery ladder: up one level each time the learner masters the last."""

import random
from dataclasses import replace

import numpy as np
from pydantic import Field, PositiveInt

from simgen.curriculum.course import Course
from simgen.curriculum.journal import Results
from simgen.curriculum.orders import Order
from simgen.curriculum.teachers.teacher import Teacher
from simgen.errors import InputError
from simgen.kernel import Floats


class Ladder(Teacher):
    """The levels share the worlds evenly. `opening` of them come with the promotion, and then one a round.

    Successes end sooner than failures, so the latest episodes to finish always flatter a new level.
    Episodes are therefore judged in cohorts of `window` by when they *started*, and one that is still
    running counts as a failure until it ends.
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
        self._outcomes: dict[int, bool | None] = {}
        self._at_the_top = False

    def orders(self, rng: random.Random) -> list[Order]:
        before = self.level * self._share
        share = self.course.budget - before if self.level == self.course.levels[-1] else self._share
        numbers = range(self.course.ordered - before, share)
        return [replace(self.course.draw(n, self.level), delay=max(0, n + 1 - self.settings.opening)) for n in numbers]

    def observe(self, results: Results) -> None:
        worlds, window, mastered = self.archive.worlds, self.settings.window, False
        news: list[tuple[int, int, bool | None]] = [(each.serial, each.world, each.success) for each in results.played]
        news += [(serial, world, None) for serial, world in results.running]
        self._outcomes.update({serial: won for serial, world, won in news if worlds[world].order.source == self.level})
        # Those that were under way when a run stopped will never end, and are no sign of mastery.
        current = {serial for serial, _, _ in news}
        self._outcomes.update({s: False for s, won in self._outcomes.items() if won is None and s not in current})
        order = sorted(self._outcomes)
        for first in range(0, len(order) - window + 1, window):
            cohort = [self._outcomes[serial] for serial in order[first : first + window]]
            mastered |= cohort.count(True) / window >= self.course.thresholds[self.level]
            if None not in cohort:
                for serial in order[first : first + window]:
                    del self._outcomes[serial]
        if mastered and self.level == self.course.levels[-1]:
            self._at_the_top = True
        elif mastered:
            self.level, self._outcomes = self.level + 1, {}

    def weights(self) -> Floats:
        """The earlier levels share `replay` evenly. Once the top is mastered, all levels are equally likely."""
        sources = np.array([entry.order.source for entry in self.archive.worlds])
        shares = np.ones(self.level + 1)
        if self.level > 0 and not self._at_the_top and sources.max() == self.level:
            shares[:-1], shares[-1] = self.settings.replay / self.level, 1 - self.settings.replay
        return self.archive.spread(shares[sources] / np.bincount(sources)[sources])
