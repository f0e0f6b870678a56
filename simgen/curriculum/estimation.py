"""Estimating the learner's chance of success on every level, most of which it has never played."""

from collections import deque
from collections.abc import Iterable

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from simgen.curriculum.archive import Archive
from simgen.curriculum.journal import Results
from simgen.kernel import Floats
from simgen.learn.watching import Outcome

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
