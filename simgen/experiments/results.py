"""What an experiment stores, and reading it back. docs/formats.md describes it."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from simgen.experiments.spec import slug
from simgen.files.reading import read_versioned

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
