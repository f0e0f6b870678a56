"""Estimating the learner's chance of success on every level, most of which it has never played.

Putting what the learner did in a world into words, as a request for a child of that world.

simgen's own teacher: it trains where the learner can learn most, and breeds worlds from how the learner fails.
"""

import random
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable
from dataclasses import replace
from statistics import fmean

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.optimize import brentq
from scipy.special import expit

from simgen.core.kernel import Floats
from simgen.curriculum.archive import Archive
from simgen.curriculum.course import Course
from simgen.curriculum.journal import Results
from simgen.curriculum.orders import Order
from simgen.curriculum.teachers.base import Teacher
from simgen.learn.failures import COLLIDED, DEAD_END, DOOR, GAP, LOST, OSCILLATING
from simgen.learn.monitor import Outcome

# In episodes. The learner changes, so an outcome counts half after so many more.
_HALF_LIFE, _KEPT = 1000, 3000
# The precisions of the normal priors on the coefficients, and on each world's own term.
_PRIOR, _WORLD_PRIOR = 1.0, 2.0
_SURE = 1e-6


class StartOrderBuffer:
    """It holds back an episode until all that started before it have ended, as the first to end are the successes."""

    def __init__(self) -> None:
        self._held: list[Outcome] = []
        self._running: set[int] = set()

    def release(self, results: Results) -> list[Outcome]:
        """In the order in which they started. Those that started after one which was cut off are never released."""
        running = {serial for serial, _ in results.running}
        if self._running - running - {each.serial for each in results.played}:
            self._held = []
        first = min(running, default=results.started)
        waiting = sorted([*self._held, *results.played], key=lambda each: each.serial)
        self._held, self._running = [each for each in waiting if each.serial >= first], running
        return [each for each in waiting if each.serial < first]


class SuccessModel:
    """A logistic regression on the measures of a level's route and on its source, with a term for each world.

    It learns mostly from training episodes, which lag behind the policy by a time limit. So all its logits are
    shifted by the amount that makes it agree with the latest evaluation.
    """

    def __init__(self, archive: Archive, sources: int) -> None:
        self._archive, self._sources = archive, sources
        self._outcomes: deque[tuple[int, bool]] = deque(maxlen=_KEPT)
        self._features = np.empty((0, _features(archive.measures).shape[1] + sources))
        self._coefficients, self._terms = np.zeros(self._features.shape[1]), np.zeros(0)
        self._evaluated: list[Outcome] = []

    def calibrate(self, evaluated: Iterable[Outcome]) -> None:
        """Take the episodes of an evaluation in place of those of the one before."""
        self._evaluated = list(evaluated)

    def learn(self, outcomes: Iterable[Outcome]) -> None:
        """Take in some outcomes, and a few steps of Newton's method towards the most probable model."""
        news = [(self._archive.row(each.world, each.episode), each.success) for each in outcomes]
        if not news:
            return
        self._outcomes.extend(news)
        self._catch_up()
        rows, won = np.array(self._outcomes).T
        features, worlds = self._features[rows], self._archive.levels[rows, 0]
        trust, beta, terms = 0.5 ** (np.arange(len(rows))[::-1] / _HALF_LIFE), self._coefficients, self._terms
        for _ in range(3):
            chance = expit(features @ beta + terms[worlds])
            curvature = (features.T * (trust * chance * (1 - chance))) @ features + _PRIOR * np.eye(len(beta))
            beta += _bounded(np.linalg.solve(curvature, features.T @ (trust * (won - chance)) - _PRIOR * beta))
            chance = expit(features @ beta + terms[worlds])
            slope = np.bincount(worlds, trust * (won - chance), len(terms)) - _WORLD_PRIOR * terms
            terms += (slope / (np.bincount(worlds, trust * chance * (1 - chance), len(terms)) + _WORLD_PRIOR)).clip(
                -1, 1
            )

    def chances(self) -> Floats:
        """For each level of the archive. Before any outcome, all are a half."""
        self._catch_up()
        logits = self._features @ self._coefficients + self._terms[self._archive.levels[:, 0]]
        return np.asarray(expit(logits + self._shift(logits)).clip(_SURE, 1 - _SURE))

    def _shift(self, logits: Floats) -> float:
        """The most probable shift. Its prior keeps it finite when the evaluation has one kind of outcome only."""
        if not self._evaluated:
            return 0.0
        predicted = logits[[self._archive.row(each.world, each.episode) for each in self._evaluated]]
        successes = sum(each.success for each in self._evaluated)
        bound = len(predicted) / _PRIOR
        return float(brentq(lambda shift: expit(predicted + shift).sum() + _PRIOR * shift - successes, -bound, bound))

    def _catch_up(self) -> None:
        archive, known = self._archive, len(self._features)
        if known < len(archive.levels):
            sources = [archive.worlds[world].order.source for world in archive.levels[known:, 0].tolist()]
            rows = np.hstack([_features(archive.measures[known:]), np.eye(self._sources)[sources]])
            self._features = np.concatenate([self._features, rows])
        self._terms = np.pad(self._terms, (0, len(archive.worlds) - len(self._terms)))


def _features(measures: Floats) -> Floats:
    """Each is near 0 for a usual route."""
    length, detour, retreat, turning, heading = measures.T
    logarithms = [np.log1p(length) - 2.5, np.log1p(detour) - 1, np.log1p(retreat), np.log1p(turning) - 1]
    return np.column_stack([np.ones(len(measures)), *logarithms, retreat / 5, heading / np.pi - 0.5])


def _bounded(step: Floats) -> Floats:
    """Far from the answer, a whole step of Newton's can overshoot it without end."""
    return step / max(1.0, float(np.abs(step).max()))


_PRACTICE = {
    DEAD_END: "dead ends that it has to back out of",
    DOOR: "doorways that are easy to pass by",
    GAP: "narrow gaps",
    OSCILLATING: "long walls that it has to follow to their end",
    COLLIDED: "obstacles close to its way",
    LOST: "long ways round",
}


def harder_request(played: Collection[Outcome]) -> str:
    kinds = _kinds(played)
    if not kinds:
        return f"{_account(played)} Make the world harder to get about in."
    wanted = " and ".join(_PRACTICE[kind] for kind, _ in kinds[:2])
    return f"{_account(played)} Make the world a little harder, with more {wanted}."


def easier_request(played: Collection[Outcome]) -> str:
    kinds = _kinds(played)
    wanted = f", with fewer {_PRACTICE[kinds[0][0]]}" if kinds else ""
    return f"{_account(played)} It is not learning. Make the world easier{wanted}."


def _kinds(played: Collection[Outcome]) -> list[tuple[str, int]]:
    return Counter(each.failure for each in played if each.failure).most_common()


def _account(played: Collection[Outcome]) -> str:
    arrived = (
        f"The robot reached its goal in {sum(each.success for each in played)} of its last {len(played)} episodes."
    )
    kinds = ", ".join(f"{count} {kind}" for kind, count in _kinds(played))
    return f"{arrived} Its failures: {kinds}." if kinds else arrived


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
