"""simgen's own teacher: it trains where the learner can learn most, and mutates worlds by how the learner fails.

It spends no steps on scoring. `SuccessModel` estimates the success p of every level, played or not. With a the `aim`,
a level's learnability is

    L = (p^(2a) (1 - p)^(2 - 2a))^sharpness

which for a = 0.5 is a power of p(1 - p). A level's weight is L / S^balance, with S the sum of L over its source.

A new world is the child of a parent that is sampled by the same weights. It is made harder in the way in which the
learner has failed there, or easier if the parent's success is below the `floor`. While the learner is stalled, the aim
is 0.8 and every child is made easier.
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

_EPISODES_KEPT_PER_WORLD = 60
# Success must rise by this much, from one window of `patience` episodes to the next, to count as progress.
_MIN_PROGRESS = 0.02
_STALLED_AIM = 0.8

# In episodes. The learner changes, so an outcome's weight in the model halves with every this many newer outcomes.
_HALF_LIFE = 1000
_EPISODES_IN_MODEL = 3000
# The precisions of the normal priors on the model's coefficients, and on each world's own term.
_PRIOR = 1.0
_WORLD_PRIOR = 2.0
_NEWTON_STEPS = 3
_MIN_PROBABILITY = 1e-6

# For each kind of failure, what a model is asked to add more of.
_PRACTICE = {
    DEAD_END: "dead ends that it has to back out of",
    DOOR: "doorways that are easy to pass by",
    GAP: "narrow gaps",
    OSCILLATING: "long walls that it has to follow to their end",
    COLLIDED: "obstacles close to its way",
    LOST: "long ways round",
}


class Frontier(Teacher):
    """A teacher that favours the levels whose estimated probability of success is near an aim."""

    order_reason = "A fresh random {name}, to widen what there is to breed from."

    class Settings(Teacher.Settings):
        """The settings of `frontier`.

        Attributes:
            aim: The probability of success that weighs most.
            sharpness: How strongly the weights favour it.
            replay: The share of training episodes that is sampled uniformly over the worlds, against forgetting.
            balance: At 1 every source gets the same share. At 0 the hardest source has the most children and soon
                takes all the episodes, so success elsewhere falls.
            fresh: The share of new worlds that are random, and have no parent.
            floor: The success below which a child is made easier, and the learner may count as stalled.
            patience: The number of evaluation episodes over which it is judged whether the learner is stalled.
        """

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
        self._start_order = StartOrderBuffer()
        self._evaluated_successes: deque[bool] = deque(maxlen=2 * settings.patience)
        self._played_in: defaultdict[int, deque[Outcome]] = defaultdict(lambda: deque(maxlen=_EPISODES_KEPT_PER_WORLD))

    def observe(self, results: Results) -> None:
        played = self._start_order.release(results)
        self.model.update([*played, *results.evaluated])
        for outcome in played:
            self._played_in[outcome.world].append(outcome)
        if results.evaluated:
            self.model.calibrate(results.evaluated)
            self._evaluated_successes.extend(outcome.success for outcome in results.evaluated)

    def weights(self) -> Floats:
        uniform = self.archive.uniform_weights()
        learnability = self._balanced_learnability()
        replay = self.settings.replay
        return np.asarray((1 - replay) * learnability / learnability.sum() + replay * uniform / uniform.sum())

    def order(self, number: int, rng: random.Random) -> Order:
        if not self._played_in or rng.random() < self.settings.fresh:
            return self.course.draw(number)
        level_worlds = self.archive.levels[:, 0]
        world_weights = np.bincount(level_worlds, self._balanced_learnability(), len(self.archive.worlds))
        candidates = sorted(self._played_in)
        (parent,) = rng.choices(candidates, (world_weights[candidates] + 1e-12).tolist())
        played = self._played_in[parent]
        if self.is_stalled or self.model.predict()[level_worlds == parent].mean() < self.settings.floor:
            return replace(self.course.easier(parent, rng), request=_easier_request(played))
        return replace(self.course.mutant(parent, rng, _count_failures(played)), request=_harder_request(played))

    @property
    def is_stalled(self) -> bool:
        """Whether success in evaluations is below the `floor`, and no longer rising."""
        patience = self.settings.patience
        successes = list(self._evaluated_successes)
        if len(successes) < 2 * patience:
            return False
        before, now = fmean(successes[:patience]), fmean(successes[patience:])
        return bool(now < self.settings.floor and now < before + _MIN_PROGRESS)

    def _balanced_learnability(self) -> Floats:
        """Each level's learnability, normalised within its source to the degree that `balance` sets."""
        aim = _STALLED_AIM if self.is_stalled else self.settings.aim
        success = self.model.predict()
        log_learnability = 2 * self.settings.sharpness * (aim * np.log(success) + (1 - aim) * np.log1p(-success))
        learnability = np.exp(log_learnability - log_learnability.max())
        level_sources = self.archive.sources[self.archive.levels[:, 0]]
        source_sums = np.maximum(np.bincount(level_sources, learnability), 1e-300)
        return np.asarray(learnability / source_sums[level_sources] ** self.settings.balance)


class StartOrderBuffer:
    """A buffer that releases episodes in start order. The order in which they end is biased towards successes."""

    def __init__(self) -> None:
        self._held: list[Outcome] = []
        self._running: set[int] = set()

    def release(self, results: Results) -> list[Outcome]:
        """Add a round's episodes, and return those that started before every running episode, in start order."""
        running = {serial for serial, _ in results.running}
        # Resuming a run cuts off the episodes under way. The held episodes alone would be a biased sample.
        cut_off = self._running - running - {outcome.serial for outcome in results.played}
        if cut_off:
            self._held = []
        self._running = running
        first_running = min(running, default=results.started)
        waiting = sorted([*self._held, *results.played], key=lambda outcome: outcome.serial)
        self._held = [outcome for outcome in waiting if outcome.serial >= first_running]
        return [outcome for outcome in waiting if outcome.serial < first_running]


class SuccessModel:
    """A logistic regression of success on a level's route features and its source, with a term for each world.

    It learns mostly from training episodes, which lag behind the policy by up to an episode's time limit. So all its
    logits are shifted by the amount that makes it agree with the latest evaluation.
    """

    def __init__(self, archive: Archive, num_sources: int) -> None:
        self._archive = archive
        self._num_sources = num_sources
        self._outcomes: deque[tuple[int, bool]] = deque(maxlen=_EPISODES_IN_MODEL)
        self._evaluated: list[Outcome] = []
        num_features = _scale_route_features(archive.measures).shape[1] + num_sources
        self._features = np.empty((0, num_features))
        self._coefficients = np.zeros(num_features)
        self._world_terms = np.zeros(0)

    def update(self, outcomes: Iterable[Outcome]) -> None:
        """Add outcomes, and take a few Newton steps towards the MAP estimate of the coefficients and world terms."""
        new_outcomes = [(self._archive.row(each.world, each.episode), each.success) for each in outcomes]
        if not new_outcomes:
            return
        self._outcomes.extend(new_outcomes)
        self._add_new_levels()
        rows, successes = np.array(self._outcomes).T
        features = self._features[rows]
        worlds = self._archive.levels[rows, 0]
        ages = np.arange(len(rows))[::-1]
        weights = 0.5 ** (ages / _HALF_LIFE)
        beta, terms = self._coefficients, self._world_terms
        for _ in range(_NEWTON_STEPS):
            # Far from the optimum a full Newton step can diverge, so each step is clipped.
            p = expit(features @ beta + terms[worlds])
            gradient = features.T @ (weights * (successes - p)) - _PRIOR * beta
            hessian = (features.T * (weights * p * (1 - p))) @ features + _PRIOR * np.eye(len(beta))
            step = np.linalg.solve(hessian, gradient)
            beta += step / max(1.0, float(np.abs(step).max()))

            p = expit(features @ beta + terms[worlds])
            gradient = np.bincount(worlds, weights * (successes - p), len(terms)) - _WORLD_PRIOR * terms
            curvature = np.bincount(worlds, weights * p * (1 - p), len(terms)) + _WORLD_PRIOR
            terms += (gradient / curvature).clip(-1, 1)

    def calibrate(self, evaluated: Iterable[Outcome]) -> None:
        """Calibrate later predictions to this evaluation's episodes, in place of the previous evaluation's."""
        self._evaluated = list(evaluated)

    def predict(self) -> Floats:
        """The probability of success on each level of the archive. Before any outcome, all are 0.5."""
        self._add_new_levels()
        logits = self._features @ self._coefficients + self._world_terms[self._archive.levels[:, 0]]
        return np.asarray(expit(logits + self._calibration_shift(logits)).clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY))

    def _calibration_shift(self, logits: Floats) -> float:
        """The MAP shift of the logits. Its prior keeps it finite when all evaluated episodes succeed or all fail."""
        if not self._evaluated:
            return 0.0
        predicted = logits[[self._archive.row(each.world, each.episode) for each in self._evaluated]]
        successes = sum(each.success for each in self._evaluated)
        bound = len(predicted) / _PRIOR
        return float(brentq(lambda shift: expit(predicted + shift).sum() + _PRIOR * shift - successes, -bound, bound))

    def _add_new_levels(self) -> None:
        archive = self._archive
        known = len(self._features)
        if known < len(archive.levels):
            one_hot_sources = np.eye(self._num_sources)[archive.sources[archive.levels[known:, 0]]]
            rows = np.hstack([_scale_route_features(archive.measures[known:]), one_hot_sources])
            self._features = np.concatenate([self._features, rows])
        self._world_terms = np.pad(self._world_terms, (0, len(archive.worlds) - len(self._world_terms)))


def _scale_route_features(measures: Floats) -> Floats:
    """A constant column, and the features scaled so that each is near 0 for a usual route."""
    length, detour, retreat, turning, heading = measures.T
    logarithms = [np.log1p(length) - 2.5, np.log1p(detour) - 1, np.log1p(retreat), np.log1p(turning) - 1]
    return np.column_stack([np.ones(len(measures)), *logarithms, retreat / 5, heading / np.pi - 0.5])


def _count_failures(played: Collection[Outcome]) -> Counter[str]:
    return Counter(outcome.failure for outcome in played if outcome.failure)


def _harder_request(played: Collection[Outcome]) -> str:
    """The request for a model to make a world harder, given the episodes that were played in it."""
    commonest = _count_failures(played).most_common(2)
    if not commonest:
        return f"{_describe_episodes(played)} Make the world harder to get about in."
    wanted = " and ".join(_PRACTICE[kind] for kind, _ in commonest)
    return f"{_describe_episodes(played)} Make the world a little harder, with more {wanted}."


def _easier_request(played: Collection[Outcome]) -> str:
    commonest = _count_failures(played).most_common(1)
    wanted = f", with fewer {_PRACTICE[commonest[0][0]]}" if commonest else ""
    return f"{_describe_episodes(played)} It is not learning. Make the world easier{wanted}."


def _describe_episodes(played: Collection[Outcome]) -> str:
    successes = sum(outcome.success for outcome in played)
    text = f"The robot reached its goal in {successes} of its last {len(played)} episodes."
    failures = ", ".join(f"{count} {kind}" for kind, count in _count_failures(played).most_common())
    return f"{text} Its failures: {failures}." if failures else text
