"""The evaluation that a run stores of its own policy.

Run folders: what a training run stores, and reading it back. docs/formats.md describes them.
"""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simgen.core.errors import InputError
from simgen.core.files.readers import read_versioned
from simgen.learn.policy import Policy
from simgen.learn.presets import CustomPreset, LearnerPreset, PpoPreset, RulePreset
from simgen.sim.policy_spec import PolicySpec


@dataclass(frozen=True)
class RunEvaluation:
    """An evaluation of a run's policy, as it was after `steps`, on the worlds that the run trains on.

    The policy played `episodes` episodes to their ends, in `worlds` of the `training_worlds`. `success_low` and
    `success_high` are the ends of a 95% interval for its success rate on the training worlds. `reward` is the mean
    return, or None if the reward is a user's function. `length` is the mean number of steps in an episode.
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


KIND, VERSION = "run", 3
HEAD, ARCHIVE = "run.json", "archive"


def policy_file(run: Path, suffix: str = PpoPreset.suffix) -> Path:
    return run / f"policy{suffix}"


def snapshot_file(run: Path, steps: int, suffix: str = PpoPreset.suffix) -> Path:
    return run / "snapshots" / f"{steps}{suffix}"


def policy_file_at(run: Path, steps: int, latest: int, suffix: str) -> Path:
    return policy_file(run, suffix) if steps == latest else snapshot_file(run, steps, suffix)


def checkpoint_file(run: Path, steps: int, suffix: str = PpoPreset.suffix) -> Path:
    return run / "checkpoints" / f"{steps}{suffix}"


@dataclass(frozen=True)
class TrainingRound:
    """One round of training: the steps and seconds so far, and the evaluation that followed it.

    `success` and `spl` are means over the evaluation's `episodes`. After a round with no evaluation they are None, and
    `episodes` is 0. `level` is the curriculum's level during the round, if there is one.
    """

    steps: int
    seconds: float
    episodes: int
    success: float | None
    spl: float | None
    level: int | None = None


@dataclass(frozen=True)
class RunRecord:
    """The content of `run.json`. `source` says what was trained on: a pack, or a whole curriculum.

    `environment` holds the options that are no part of the `interface`. Format 1 has neither it nor `planned_minutes`.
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
        """The share of the budget that so much training uses."""
        return max(steps / (self.planned_steps or math.inf), seconds / (60 * (self.planned_minutes or math.inf)))


def read_record(run: Path) -> RunRecord:
    return read_versioned(run / HEAD, KIND, VERSION, RunRecord)


class Run:
    """A training run on disk, as it stood at its last checkpoint.

    `snapshots` are the steps, from 0 on, at which earlier states of the policy were kept. `evaluation` is the
    latest evaluation on the training worlds: for a finished run, that of its final policy.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._record = read_record(Path(path))
        self.history: tuple[TrainingRound, ...] = self._record.history
        self.snapshots: tuple[int, ...] = self._record.snapshots
        self.evaluation: RunEvaluation | None = self._record.evaluation

    @property
    def steps(self) -> int:
        return self.history[-1].steps if self.history else 0

    @property
    def promotions(self) -> dict[int, int]:
        """For each level above the first that a curriculum reached, the step at which it did."""
        pairs = zip(self.history, self.history[1:], strict=False)
        return {after.level: before.steps for before, after in pairs if after.level and after.level != before.level}

    def policy(self, steps: int | None = None) -> Policy:
        """The latest policy, or the one of a snapshot. `policy(0)` is the untrained one."""
        if steps not in (None, self.steps, *self.snapshots):
            raise InputError(f"{self.path} has no snapshot at step {steps}. It has them at {list(self.snapshots)}.")
        preset, interface = self._record.learner, self._record.interface
        file = policy_file_at(self.path, self.steps if steps is None else steps, self.steps, preset.suffix)
        if isinstance(preset, CustomPreset):
            raise InputError(
                f"{self.path} was trained by {preset.code}, and opening a run never runs code that it names. "
                f"Load {file} yourself, and give the policy as module:name."
            )
        policy: Policy
        if isinstance(preset, RulePreset):
            from simgen.learn.rules.policy import RulePolicy

            policy = RulePolicy.stored(file, preset, interface)
        else:
            from simgen.learn.ppo import TrainedPolicy

            policy = TrainedPolicy.stored(file, preset, interface)
        policy.trained_with = self._record.environment
        return policy

    def __repr__(self) -> str:
        return f"<Run {self.path}: {self.steps:,} steps>"


def load_run(path: str | os.PathLike[str]) -> Run:
    """Open a run folder."""
    return Run(path)
