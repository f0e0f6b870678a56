"""What an experiment stores, and reading it back. docs/formats.md describes it.

An experiment's results, summed up over its seeds.
"""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from simgen.core.errors import InputError, unknown
from simgen.core.files.readers import read_versioned
from simgen.core.statistics import DIFFERENCES, Estimate, interquartile_mean, plain_mean
from simgen.experiments.spec import UNTRAINED, slug

KIND, VERSION = "experiment", 1
HEAD = "experiment.json"


@dataclass(frozen=True)
class SuiteScore:
    """The suite as a policy played it after so many `steps`.

    By group, `solved` has a 1 or a 0 for each episode, and `spl` their mean. `failures` are counted by kind.
    """

    steps: int
    solved: dict[str, str]
    spl: dict[str, float]
    failures: dict[str, int]

    def episodes(self, group: str | None = None) -> int:
        """How many were played in one group, or else in all."""
        if group is None:
            return sum(map(len, self.solved.values()))
        return len(self.solved[group])

    def success(self, group: str | None = None) -> float:
        """In one group, or else the mean over the groups."""
        if group is None:
            return fmean(map(self.success, self.solved))
        return self.solved[group].count("1") / len(self.solved[group])


@dataclass(frozen=True)
class TrainingInterval:
    """The part of a run that ends with the evaluation at `steps`, and the `success` on the training worlds in that.

    `length` and `detour` are the mean metres of the shortest routes, weighted as the teacher weighted their levels.
    """

    steps: int
    success: float
    length: float
    detour: float


@dataclass(frozen=True)
class TrialResult:
    """One arm with one seed. `scores` are at the checkpoints, the last being the trained policy's.

    Of the worlds that were `ordered`, `worlds` entered training, and `children` of those have a parent.
    Unless the run was `evaluated` while it trained, `training` has means over the episodes that ended in each part,
    and its SPL is to the goal itself and not to the goal region, until it has been `rescored`.
    """

    arm: str
    seed: int
    ordered: int
    worlds: int
    children: int
    scores: tuple[SuiteScore, ...]
    training: tuple[TrainingInterval, ...]
    evaluated: bool = False
    rescored: bool = False

    @property
    def has_region_spl(self) -> bool:
        return self.evaluated or self.rescored


@dataclass(frozen=True)
class ExperimentRecord:
    """The content of `experiment.json`. `arms` and `suite` have digests of what they are, to resume with."""

    format: str
    version: int
    simgen: str
    title: str
    suite: str
    arms: dict[str, str]
    seeds: tuple[int, ...]
    compare: str | None
    results: tuple[TrialResult, ...] = ()


def read_record(folder: Path) -> ExperimentRecord:
    return read_versioned(folder / HEAD, KIND, VERSION, ExperimentRecord)


def run_folder(experiment: Path, arm: str, seed: int) -> Path:
    return experiment / "runs" / slug(arm) / str(seed)


class Experiment:
    """An experiment on disk, with the runs that have finished. Rates are from 0 to 1.

    `arms` are their names, after `untrained`. `groups` are the suite's. `compare` is the arm that the report sets
    against the others.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._record = record = read_record(Path(path))
        scores: dict[str, dict[int, SuiteScore]] = {arm: {} for arm in (UNTRAINED, *record.arms)}
        for result in sorted(record.results, key=lambda result: result.seed):
            scores[result.arm][result.seed] = result.scores[-1]
            if not result.scores[0].steps:
                scores[UNTRAINED][result.seed] = result.scores[0]
        self._scores = {arm: by_seed for arm, by_seed in scores.items() if by_seed}
        self.title: str = record.title
        self.arms: tuple[str, ...] = tuple(self._scores)
        self.groups: tuple[str, ...] = tuple(record.results[0].scores[0].solved) if record.results else ()
        self.compare: str | None = record.compare or (self.arms[-1] if self.arms else None)

    def by_seed(self, arm: str, group: str | None = None) -> dict[int, float]:
        """An arm's final success with each seed: in one group, or else the mean over the groups."""
        if group is not None and group not in self.groups:
            raise InputError(unknown("group", group, self.groups))
        return {seed: score.success(group) for seed, score in self._of(arm).items()}

    def success(self, arm: str, group: str | None = None) -> Estimate:
        """The interquartile mean over the seeds, with its 95% interval."""
        rates = list(self.by_seed(arm, group).values())
        return interquartile_mean(rates, self._episodes(group))

    def spl(self, arm: str) -> Estimate:
        """The same for SPL."""
        return interquartile_mean([fmean(score.spl.values()) for score in self._of(arm).values()], self._episodes())

    def difference(self, arm: str, other: str, *, mean: bool = False) -> Estimate:
        """By how much `arm`'s success is above `other`'s with the same seed, as the interquartile mean over the seeds.

        With `mean` it is the plain mean. Either interval lies within -1..1.
        """
        mine, theirs = self.by_seed(arm), self.by_seed(other)
        if not (differences := [mine[seed] - theirs[seed] for seed in mine if seed in theirs]):
            raise InputError(f"{arm!r} and {other!r} have not yet finished with the same seed. Resume the experiment.")
        estimate = plain_mean if mean else interquartile_mean
        return estimate(differences, self._episodes(), DIFFERENCES)

    def as_dict(self) -> dict[str, Any]:
        """What `simgen experiment --json` prints."""
        arms = {
            arm: {"success": asdict(self.success(arm)), "spl": asdict(self.spl(arm)), "seeds": self.by_seed(arm)}
            for arm in self.arms
        }
        differences = {
            arm: {"iqm": asdict(self.difference(ours, arm)), "mean": asdict(self.difference(ours, arm, mean=True))}
            for arm in self.arms
            if (ours := self.compare) is not None and ours != arm
        }
        return {"title": self.title, "arms": arms, "compare": self.compare, "differences": differences}

    def _episodes(self, group: str | None = None) -> int:
        return self._record.results[0].scores[0].episodes(group)

    def _of(self, arm: str) -> dict[int, SuiteScore]:
        if arm not in self._scores:
            raise InputError(unknown("arm", arm, self.arms))
        return self._scores[arm]

    def __repr__(self) -> str:
        return f"<Experiment {self.path}: {len(self._record.results)} runs>"


def load_experiment(path: str | os.PathLike[str]) -> Experiment:
    """Open an experiment's folder. All that it needs is the `experiment.json` there."""
    return Experiment(path)
