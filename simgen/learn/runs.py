"""Run folders: what a training run stores, and reading it back."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

from simgen.core.errors import InputError, SimgenError
from simgen.core.files.output import InPlaceWriter
from simgen.core.files.readers import read_versioned
from simgen.learn.policy import Policy
from simgen.learn.presets import CustomPreset, LearnerPreset, RulePreset
from simgen.sim.policy_spec import PolicySpec

KIND = "run"
VERSION = 3
HEAD = "run.json"
ARCHIVE = "archive"
STORED_FUNCTION = "function"
"""What `run.json` holds in place of a `reward` or `terminate` function."""


def policy_file(run: Path, suffix: str) -> Path:
    return run / f"policy{suffix}"


def snapshot_file(run: Path, steps: int, suffix: str) -> Path:
    return run / "snapshots" / f"{steps}{suffix}"


def checkpoint_file(run: Path, steps: int, suffix: str) -> Path:
    return run / "checkpoints" / f"{steps}{suffix}"


def policy_file_at(run: Path, steps: int, latest_steps: int, suffix: str) -> Path:
    """The file of the policy as it was after `steps`: the latest one, or a snapshot."""
    return policy_file(run, suffix) if steps == latest_steps else snapshot_file(run, steps, suffix)


@contextmanager
def reporting_save_errors(folder: Path) -> Iterator[None]:
    """Turn an `OSError`, such as a full disk, into a message that names the run."""
    try:
        yield
    except OSError as error:
        raise SimgenError(f"Could not save the run in {folder}: {error.strerror}.") from error


@dataclass(frozen=True)
class RunEvaluation:
    """An evaluation of a run's policy on the worlds that the run trains on. `str()` gives it as a sentence.

    Attributes:
        steps: The training steps that the policy had taken.
        episodes: The number of episodes that it played to their ends.
        worlds: The number of worlds that those were in.
        training_worlds: The number of worlds that the run trains on.
        success: The success rate.
        success_low: The lower end of a 95% interval for the success rate on the training worlds.
        success_high: The upper end of that interval.
        spl: The mean success weighted by path length.
        reward: The mean return, or None if the reward is a user's function.
        length: The mean number of steps in an episode.

    Example:
        >>> import simgen
        >>> run = simgen.train([simgen.Family("ground(6, 6)").build()], "run", steps=1, max_steps=2)
        >>> run.evaluation.steps, run.evaluation.training_worlds, run.evaluation.length
        (8192, 1, 2.0)
    """

    steps: int
    episodes: int
    worlds: int
    training_worlds: int
    success: float
    success_low: float
    success_high: float
    spl: float
    reward: float | None
    length: float

    def __str__(self) -> str:
        if self.training_worlds == 1:
            worlds = "the world"
        elif self.worlds == self.training_worlds:
            worlds = f"the {self.worlds:,} worlds"
        else:
            worlds = f"{self.worlds:,} of the {self.training_worlds:,} worlds"
        return (
            f"Success {self.success:.1%} (95% interval {self.success_low:.1%} to {self.success_high:.1%}) and "
            f"SPL {self.spl:.3f} at step {self.steps:,}, in {self.episodes:,} episodes of {worlds} that it trained on."
        )


@dataclass(frozen=True)
class TrainingRound:
    """One round of training: the steps and seconds so far, and the evaluation that followed it.

    `success` and `spl` are means over the evaluation's `episodes`. After a round with no evaluation they are None, and
    `episodes` is 0. `level` is the curriculum's stage during the round, if there is one.
    """

    steps: int
    seconds: float
    episodes: int
    success: float | None
    spl: float | None
    level: int | None = None


def evaluated_rounds(rounds: Iterable[TrainingRound]) -> list[TrainingRound]:
    """The rounds that have a success rate.

    A run stored without evaluations credits each episode to the round in which it started. After the first round
    whose episodes have not all ended, only rounds with no time-out have a rate. That is biased, so all later rounds are
    left out.
    """
    with_episodes = (each for each in rounds if each.episodes)
    return list(takewhile(lambda each: each.success is not None, with_episodes))


def rounds_to_resume(rounds: Iterable[TrainingRound]) -> list[TrainingRound]:
    """The history of a run that is resumed. Its unfinished episodes will never end, so no round waits for them."""
    rounds = list(rounds)
    evaluated = set(evaluated_rounds(rounds))
    return [
        each if each in evaluated else TrainingRound(each.steps, each.seconds, 0, None, None, each.level)
        for each in rounds
    ]


@dataclass(frozen=True)
class RunRecord:
    """The content of `run.json`. `source` says what was trained on: a pack, or a whole curriculum.

    `environment` holds the options that are not part of the `interface`. Format 1 has neither it nor `planned_minutes`.
    """

    format: str
    version: int
    simgen: str
    seed: int
    planned_steps: int | None
    interface: PolicySpec
    learner: LearnerPreset
    source: dict[str, Any]
    history: tuple[TrainingRound, ...] = ()
    snapshots: tuple[int, ...] = ()
    planned_minutes: float | None = None
    environment: dict[str, Any] = field(default_factory=dict)
    evaluation: RunEvaluation | None = None

    def spent(self, steps: int, seconds: float) -> float:
        """The share of the budget that `steps` and `seconds` use, whichever is greater."""
        share_of_steps = steps / (self.planned_steps or math.inf)
        planned_minutes = self.planned_minutes or math.inf
        share_of_time = seconds / (60 * planned_minutes)
        return max(share_of_steps, share_of_time)


def read_record(run: Path) -> RunRecord:
    return read_versioned(run / HEAD, KIND, VERSION, RunRecord)


@dataclass(frozen=True)
class StoredRun:
    """A run that is to be resumed."""

    folder: Path
    record: RunRecord


def run_to_resume(writer: InPlaceWriter) -> StoredRun | None:
    """The run in the writer's folder, or None if the writer begins a new one."""
    return StoredRun(writer.path, read_record(writer.path)) if writer.is_resumed else None


class Run:
    """A training run on disk, as it stood at its last checkpoint. `train`, `coevolve` and `load_run` return one.

    Args:
        path: The run's folder.

    Attributes:
        path: The folder, as an absolute path.
        history: An entry for each round, with the `steps` and `seconds` so far, the curriculum's `level`, and the
            `episodes`, `success` and `spl` of the evaluation that followed it, if one did.
        snapshots: The steps, from 0 on, at which earlier states of the policy were kept.
        evaluation: The latest evaluation on the training worlds. For a finished run, it is that of the final policy.

    Example:
        >>> import simgen
        >>> run = simgen.train([simgen.Family("ground(6, 6)").build()], "run", steps=1, max_steps=2)
        >>> run.steps, run.snapshots
        (8192, (0,))
        >>> untrained = run.policy(0)
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._record = read_record(Path(path))
        self.history: tuple[TrainingRound, ...] = self._record.history
        self.snapshots: tuple[int, ...] = self._record.snapshots
        self.evaluation: RunEvaluation | None = self._record.evaluation

    @property
    def steps(self) -> int:
        """The steps that it has trained for."""
        return self.history[-1].steps if self.history else 0

    @property
    def promotions(self) -> dict[int, int]:
        """The step at which the run reached each curriculum stage (`level`) above the first."""
        return {
            after.level: before.steps
            for before, after in pairwise(self.history)
            if after.level and after.level != before.level
        }

    def policy(self, steps: int | None = None) -> Policy:
        """Load the run's policy.

        Args:
            steps: One of `snapshots`, of which 0 is the untrained policy. By default, the latest policy.

        Raises:
            InputError: If there is no such snapshot, or the run was trained by a user's own learner.
        """
        if steps is None:
            steps = self.steps
        if steps not in (self.steps, *self.snapshots):
            raise InputError(f"{self.path} has no snapshot at step {steps}. It has them at {list(self.snapshots)}.")
        preset = self._record.learner
        file = policy_file_at(self.path, steps, self.steps, preset.suffix)
        if isinstance(preset, CustomPreset):
            raise InputError(
                f"{self.path} was trained by {preset.code}, and opening a run never runs code that it names. "
                f"Load {file} yourself, and give the policy as module:name."
            )
        policy: Policy
        if isinstance(preset, RulePreset):
            from simgen.learn.rule_learner import RulePolicy

            policy = RulePolicy.load(file, preset, self._record.interface)
        else:
            from simgen.learn.ppo import TrainedPolicy

            policy = TrainedPolicy.load(file, preset, self._record.interface)
        policy.trained_with = self._record.environment
        return policy

    def __repr__(self) -> str:
        return f"<Run {self.path}: {self.steps:,} steps>"


def load_run(path: str | os.PathLike[str]) -> Run:
    """Open a run folder. No code that it names is run.

    Args:
        path: A folder that `train` or `coevolve` wrote.

    Returns:
        The run as it stood at its last checkpoint.

    Raises:
        InputError: If the folder is no run, is damaged, or has a newer format.

    Example:
        >>> import simgen
        >>> _ = simgen.train([simgen.Family("ground(6, 6)").build()], "run", steps=1, max_steps=2)
        >>> simgen.load_run("run").steps
        8192
    """
    return Run(path)
