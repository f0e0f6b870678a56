"""simgen's own teacher: it trains where the learner can learn most, and breeds worlds from how the learner fails."""

import random
from collections import Counter, defaultdict, deque
from dataclasses import replace
from statistics import fmean

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from simgen.curriculum.course import Course
from simgen.curriculum.estimation import StartOrderBuffer, SuccessModel
from simgen.curriculum.evidence import easier_request, harder_request
from simgen.curriculum.journal import Results
from simgen.curriculum.orders import Order
from simgen.curriculum.teachers.teacher import Teacher
from simgen.kernel import Floats
from simgen.learn.watching import Outcome

_EPISODES_AS_EVIDENCE = 60
# Success must rise by this much, from one stretch of `patience` episodes to the next, to count as progress.
_PROGRESS = 0.02
_EASY_AIM = 0.8


class Frontier(Teacher):
    """A teacher that favours the levels whose chance of success is near an aim.

    A model of the episodes so far tells the levels apart, and the run's latest evaluation calibrates it.
    """

    class Settings(Teacher.Settings):
        aim: float = Field(0.5, gt=0, lt=1)
        sharpness: PositiveFloat = 2.0
        replay: float = Field(0.1, ge=0, le=1)
        balance: float = Field(1.0, ge=0, le=1)
        fresh: float = Field(0.5, ge=0, le=1)
        floor: float = Field(0.2, ge=0, le=1)
        patience: PositiveInt = 300

    def __init__(self, course: Course, settings: Settings) -> None:
        super().__init__(course, settings)
        self.model = SuccessModel(self.archive, len(course.names))
        self._settling = StartOrderBuffer()
        self._recent: deque[bool] = deque(maxlen=2 * settings.patience)
        self._evidence: defaultdict[int, deque[Outcome]] = defaultdict(lambda: deque(maxlen=_EPISODES_AS_EVIDENCE))

    @property
    def is_stalled(self) -> bool:
        """Whether success in evaluations is below the `floor`, and no longer rising."""
        if len(recent := list(self._recent)) < 2 * self.settings.patience:
            return False
        before, now = fmean(recent[: self.settings.patience]), fmean(recent[self.settings.patience :])
        return bool(now < self.settings.floor and now < before + _PROGRESS)

    def observe(self, results: Results) -> None:
        settled = self._settling.release(results)
        self.model.learn([*settled, *results.evaluated])
        for outcome in settled:
            self._evidence[outcome.world].append(outcome)
        if results.evaluated:
            self.model.calibrate(results.evaluated)
            self._recent.extend(outcome.success for outcome in results.evaluated)

    def learnability(self) -> Floats:
        """Of each level: (p^2a (1 - p)^2(1 - a))^sharpness, which is highest where success p is the aim a."""
        aim, chance = _EASY_AIM if self.is_stalled else self.settings.aim, self.model.chances()
        logarithms = 2 * self.settings.sharpness * (aim * np.log(chance) + (1 - aim) * np.log1p(-chance))
        return np.asarray(np.exp(logarithms - logarithms.max()))

    def weights(self) -> Floats:
        """Learnability, evened out between the sources by `balance`, with a share of `replay` for all worlds alike."""
        even, promise = self.archive.spread(np.ones(len(self.archive.worlds))), self._balanced(self.learnability())
        return np.asarray(
            (1 - self.settings.replay) * promise / promise.sum() + self.settings.replay * even / even.sum()
        )

    def order(self, number: int, rng: random.Random) -> Order:
        """A parent is drawn by its levels' learnability, from the worlds in which the learner has been seen."""
        if not self._evidence or rng.random() < self.settings.fresh:
            return self.course.draw(number)
        worlds, seen = self.archive.levels[:, 0], sorted(self._evidence)
        promise = np.bincount(worlds, self._balanced(self.learnability()), len(self.archive.worlds))[seen]
        (parent,) = rng.choices(seen, (promise + 1e-12).tolist())
        played = self._evidence[parent]
        if self.is_stalled or self.model.chances()[worlds == parent].mean() < self.settings.floor:
            return replace(self.course.easier(parent, rng), request=easier_request(played))
        failures = Counter(each.failure for each in played if each.failure)
        return replace(self.course.mutant(parent, rng, failures), request=harder_request(played))

    def _balanced(self, scores: Floats) -> Floats:
        """A source with many worlds breeds more of them, and would soon be all that is played."""
        sources = np.array([entry.order.source for entry in self.archive.worlds])[self.archive.levels[:, 0]]
        return np.asarray(scores / np.maximum(np.bincount(sources, scores), 1e-300)[sources] ** self.settings.balance)
