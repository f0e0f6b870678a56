"""What an experiment stores in `experiment.json`, and its results aggregated over the seeds."""

import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from simgen.core.errors import InputError, unknown
from simgen.core.files.readers import read_versioned
from simgen.core.statistics import DIFFERENCES, Estimate, interquartile_mean, plain_mean

KIND = "experiment"
VERSION = 1
HEAD = "experiment.json"
UNTRAINED = "untrained"
"""The name under which each seed's untrained policy is reported, as if it were an arm."""


@dataclass(frozen=True)
class SuiteScore:
    """A policy's scores on the suite after `steps` training steps.

    By group, `solved` has a 1 or a 0 for each episode, and `spl` has the mean SPL. `failures` are counted by kind.
    """

    steps: int
    solved: dict[str, str]
    spl: dict[str, float]
    failures: dict[str, int]

    def episodes(self, group: str | None = None) -> int:
        """The number of episodes in one group, or else in all."""
        if group is None:
            return sum(map(len, self.solved.values()))
        return len(self.solved[group])

    def success(self, group: str | None = None) -> float:
        """The success rate in one group, or else its mean over the groups."""
        if group is None:
            return fmean(map(self.success, self.solved))
        return self.solved[group].count("1") / len(self.solved[group])


@dataclass(frozen=True)
class TrainingInterval:
    """The part of a run that ends with the evaluation at `steps`, and that evaluation's `success` on training worlds.

    `length` and `detour` are the mean metres of the shortest routes, weighted as the teacher weighted their levels.
    """

    steps: int
    success: float
    length: float
    detour: float


@dataclass(frozen=True)
class TrialResult:
    """The result of one arm with one seed. `scores` are at the checkpoints, the last being the trained policy's.

    Of the worlds that were `ordered`, `worlds` entered training, and `children` of those have a parent.

    `evaluated` is False for a stored run that had no evaluations while it trained. Its `training` has means over the
    episodes that ended in each interval, and its SPL is measured to the goal point and not to the goal region.
    Such a run is `rescored` when the experiment trains further runs.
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

    @property
    def has_untrained_score(self) -> bool:
        """Whether its first score is the untrained policy's. One arm has that for each seed."""
        return self.scores[0].steps == 0


@dataclass(frozen=True)
class ExperimentRecord:
    """The content of `experiment.json`. `arms` and `suite` hold digests, by which resuming detects changes."""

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


def slug(arm: str) -> str:
    """The folder name for an arm."""
    return "-".join(re.findall(r"\w+", arm.lower()))


def arm_folder(experiment: Path, arm: str) -> Path:
    return experiment / "runs" / slug(arm)


def run_folder(experiment: Path, arm: str, seed: int) -> Path:
    return arm_folder(experiment, arm) / str(seed)


class Experiment:
    """An experiment on disk, with the runs that have finished. `run_experiment` and `load_experiment` return one.

    Rates are from 0 to 1. A run's success is the mean over the suite's groups. The intervals are Student's, in Yuen's
    form for a trimmed mean, and do not cover the choice of the suite's worlds.

    Args:
        path: The experiment's folder.

    Attributes:
        path: The folder, as an absolute path.
        title: The experiment's title.
        arms: The names of the arms, after `untrained`.
        groups: The names of the suite's groups.
        compare: The arm that the report sets against the others.

    Example:
        >>> import simgen
        >>> from pathlib import Path
        >>> _ = Path("yard.py").write_text("ground(6, 6)")
        >>> _ = Path("yards.yaml").write_text("{levels: [{family: yard.py}], worlds: 1, environment: {max_steps: 2}}")
        >>> _ = Path("suite.yaml").write_text("{seed: 0, worlds: 1, episodes: 4, groups: [{family: yard.py}]}")
        >>> arms = "{random: {teacher: random}}"
        >>> _ = Path("study.yaml").write_text(
        ...     f"{{curriculum: yards.yaml, suite: suite.yaml, arms: {arms}, seeds: [1], steps: 1, checkpoints: 1}}"
        ... )
        >>> experiment = simgen.run_experiment("study.yaml", "study")
        >>> experiment.by_seed("random")
        {1: 0.0}
        >>> experiment.difference("random", "untrained")
        Estimate(value=0.0, low=None, high=None)
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._record = record = read_record(Path(path))
        final_scores: dict[str, dict[int, SuiteScore]] = {arm: {} for arm in (UNTRAINED, *record.arms)}
        for result in sorted(record.results, key=lambda result: result.seed):
            final_scores[result.arm][result.seed] = result.scores[-1]
            if result.has_untrained_score:
                final_scores[UNTRAINED][result.seed] = result.scores[0]
        self._final_scores = {arm: by_seed for arm, by_seed in final_scores.items() if by_seed}
        self.title: str = record.title
        self.arms: tuple[str, ...] = tuple(self._final_scores)
        self.groups: tuple[str, ...] = tuple(record.results[0].scores[0].solved) if record.results else ()
        self.compare: str | None = record.compare
        if self.compare is None and self.arms:
            self.compare = self.arms[-1]

    def by_seed(self, arm: str, group: str | None = None) -> dict[int, float]:
        """Return an arm's final success with each seed.

        Args:
            arm: One of `arms`.
            group: One of `groups`. By default, the mean over the groups.
        """
        if group is not None and group not in self.groups:
            raise InputError(unknown("group", group, self.groups))
        return {seed: score.success(group) for seed, score in self._scores_of(arm).items()}

    def success(self, arm: str, group: str | None = None) -> Estimate:
        """Return the interquartile mean of an arm's final success over the seeds, with its 95% interval.

        Args:
            arm: One of `arms`.
            group: One of `groups`. By default, the mean over the groups.
        """
        rates = list(self.by_seed(arm, group).values())
        return interquartile_mean(rates, self._episodes(group))

    def spl(self, arm: str) -> Estimate:
        """Return the interquartile mean of an arm's final SPL over the seeds, with its 95% interval.

        Args:
            arm: One of `arms`.
        """
        means = [fmean(score.spl.values()) for score in self._scores_of(arm).values()]
        return interquartile_mean(means, self._episodes())

    def difference(self, arm: str, other: str, *, mean: bool = False) -> Estimate:
        """Return by how much one arm's success is above another's, paired by seed. The interval lies within -1..1.

        Args:
            arm: One of `arms`.
            other: The arm whose success is subtracted.
            mean: Whether to take the plain mean over the seeds, in place of the interquartile mean.
        """
        first, second = self.by_seed(arm), self.by_seed(other)
        differences = [first[seed] - second[seed] for seed in first if seed in second]
        if not differences:
            raise InputError(f"{arm!r} and {other!r} have not yet finished with the same seed. Resume the experiment.")
        estimate = plain_mean if mean else interquartile_mean
        return estimate(differences, self._episodes(), DIFFERENCES)

    def as_dict(self) -> dict[str, Any]:
        """Return each arm's figures, and the differences between `compare` and the others, as JSON data."""
        arms = {}
        differences = {}
        for arm in self.arms:
            arms[arm] = {"success": asdict(self.success(arm)), "spl": asdict(self.spl(arm)), "seeds": self.by_seed(arm)}
            if self.compare is not None and self.compare != arm:
                differences[arm] = {
                    "iqm": asdict(self.difference(self.compare, arm)),
                    "mean": asdict(self.difference(self.compare, arm, mean=True)),
                }
        return {"title": self.title, "arms": arms, "compare": self.compare, "differences": differences}

    def _episodes(self, group: str | None = None) -> int:
        return self._record.results[0].scores[0].episodes(group)

    def _scores_of(self, arm: str) -> dict[int, SuiteScore]:
        if arm not in self._final_scores:
            raise InputError(unknown("arm", arm, self.arms))
        return self._final_scores[arm]

    def __repr__(self) -> str:
        return f"<Experiment {self.path}: {len(self._record.results)} runs>"


def load_experiment(path: str | os.PathLike[str]) -> Experiment:
    """Open an experiment's folder. All that it needs is the `experiment.json` there.

    Args:
        path: A folder that `run_experiment` wrote.

    Returns:
        The experiment, with the runs that have finished.

    Raises:
        InputError: If the folder is no experiment, is damaged, or has a newer format.

    Example:
        >>> import simgen
        >>> from pathlib import Path
        >>> _ = Path("yard.py").write_text("ground(6, 6)")
        >>> _ = Path("yards.yaml").write_text("{levels: [{family: yard.py}], worlds: 1, environment: {max_steps: 2}}")
        >>> _ = Path("suite.yaml").write_text("{seed: 0, worlds: 1, episodes: 4, groups: [{family: yard.py}]}")
        >>> arms = "{random: {teacher: random}}"
        >>> _ = Path("study.yaml").write_text(
        ...     f"{{curriculum: yards.yaml, suite: suite.yaml, arms: {arms}, seeds: [1], steps: 1, checkpoints: 1}}"
        ... )
        >>> _ = simgen.run_experiment("study.yaml", "study")
        >>> simgen.load_experiment("study").groups
        ('yard',)
    """
    return Experiment(path)
