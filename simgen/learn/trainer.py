"""Training: `train` runs a `Trainer` on a fixed set of worlds. `curriculum/loop.py` runs one with a teacher."""

import logging
import math
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simgen.core.errors import InputError
from simgen.core.files.checksums import with_checksum
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.files.readers import to_data
from simgen.core.files.writers import write_file, write_json
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.seeds import derive_seed
from simgen.learn import runs
from simgen.learn.config import TrainConfig
from simgen.learn.envs import make_training_env
from simgen.learn.learner import make_learner, require_learner
from simgen.learn.logs import RunLogger, evaluation_columns
from simgen.learn.monitor import EpisodeMonitor, FailureClassifier, Outcome
from simgen.learn.periodic_evaluation import (
    NO_STAGE,
    CurrentStage,
    EvaluationEpisodes,
    is_evaluation_due,
    make_evaluation_env,
    play_evaluation,
    sample_size,
)
from simgen.learn.resolved_config import ResolvedTrainConfig, resolve_new_run, resolve_resumed_run
from simgen.packs.pack import Pack, without_damaged
from simgen.sim.envs import NavVectorEnv, get_simulator
from simgen.sim.robot import RobotLike
from simgen.sim.worlds import WorldsLike, resolve_worlds

if TYPE_CHECKING:
    from simgen.sim.sb3_env import SB3VecEnv

_CHECKPOINT_SECONDS = 30.0
_PROGRESS_SECONDS = 2.0
# At these shares of the budget the policy is always evaluated, and kept as a snapshot.
_MILESTONES = (0.25, 0.5)
# A snapshot is kept after the rounds 2, 4, 8, 16, 24, 32, 48, 64 and so on, as the policy changes ever more slowly.
_SNAPSHOT_ROUNDS = {2, 4, 8, *(factor << power for factor in (2, 3) for power in range(3, 40))}

_log = logging.getLogger(__name__)


def train(
    pack: WorldsLike,
    out: str | os.PathLike[str],
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    learner: str | Path | None = None,
    learner_model: str | None = None,
    robot: RobotLike | None = None,
    task: str | None = None,
    engine: str | None = None,
    actions: str | None = None,
    resume: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
    **env_options: Any,
) -> runs.Run:
    """Train a policy on a fixed set of worlds, and keep it in a run folder.

    Omitted settings come from the learner's preset, or with `resume` from the run in `out`.

    Args:
        pack: A pack, its path, or a list of worlds. A pack's damaged worlds are left out, with a warning.
        out: The run folder to write.
        steps: The budget in steps, rounded up to whole rounds.
        minutes: The budget in minutes. With `steps` too, training ends with the first to run out.
        seed: The seed, 0 by default. On one machine, the same seed and `steps` give the same weights.
        learner: A preset's name or file, or the `module:Class` of your own `Learner`. By default `lidar`, or
            `objectnav` for that task.
        learner_model: The model, as `PROVIDER:NAME`, that navigates for the learner `rules`.
        robot: A `Robot`, or the name or file of one. By default the pack's body, with the preset's camera.
        task: `PointNav` or `ObjectNav`.
        engine: `fast`, `mujoco` or `pybullet`.
        actions: `discrete` or `continuous`. By default continuous for a robot with a drive.
        resume: Whether to go on from the last checkpoint in `out`. Only the budget may change.
        force: Whether to replace a run that is in `out`.
        progress: A function of `(task, done, total, note)`.
        **env_options: Any other option of the environment but `flatten`, such as `sliding=True` or `reward=function`.
            They override the preset's.

    Returns:
        The finished run.

    Raises:
        InputError: If a setting is not valid, differs from the resumed run's, or would not fit in memory.
        SimgenError: If training diverges, or the run cannot be saved.

    Example:
        >>> import simgen
        >>> worlds = [simgen.Family("ground(6, 6)").build()]
        >>> simgen.train(worlds, "run", steps=5000, max_steps=2).steps
        8192
    """
    named = {"robot": robot, "task": task, "engine": engine, "actions": actions}
    env_options |= {name: value for name, value in named.items() if value is not None}
    config = TrainConfig(
        learner=learner, learner_model=learner_model, steps=steps, minutes=minutes, seed=seed, env_options=env_options
    )
    folder = Path(out)
    worlds = resolve_worlds(pack)
    inputs = (worlds.source,) if isinstance(worlds, Pack) else ()
    with ExitStack() as stack:
        writer = stack.enter_context(InPlaceWriter(OutputFolder(folder, runs.KIND, force, resume, inputs)))
        resumed = runs.run_to_resume(writer)
        # A run records its whole pack, damaged worlds included, so it can be resumed after one is damaged or remade.
        resolved = resolve_resumed_run(config, worlds, resumed) if resumed else resolve_new_run(config, worlds)
        if resume and not resumed:
            _log.info("%s has no checkpoint yet, so training starts from the beginning.", folder)
        progress("Training", 0, resolved.steps or 1, "starting")
        require_learner(resolved.preset)
        if isinstance(worlds, Pack):
            worlds = without_damaged(worlds)
        env = stack.enter_context(closing(make_training_env(worlds, resolved.preset, **resolved.env_options)))
        eval_env = stack.enter_context(closing(make_evaluation_env(get_simulator(env), worlds)))
        trainer = Trainer(resolved, env, eval_env, resumed=resumed, progress=progress)
        trainer.run(writer)
    return runs.Run(folder)


class Trainer:
    """A driver that trains a learner a round at a time within a budget, and keeps its run folder up to date.

    A round is whatever the learner does in one call: for PPO, one rollout and one update. Between rounds the policy is
    evaluated in `eval_env`, which must have the same worlds as `env`. `steps` and `seconds` are totals so far.
    """

    def __init__(
        self,
        config: ResolvedTrainConfig,
        env: "SB3VecEnv",
        eval_env: NavVectorEnv,
        *,
        resumed: runs.StoredRun | None = None,
        classify_failure: FailureClassifier | None = None,
        progress: Progress = no_progress,
    ) -> None:
        self._sim = get_simulator(env)
        self._eval_env = eval_env
        self._progress = progress
        self._monitor = EpisodeMonitor(self._sim, classify_failure)
        self._logger: RunLogger | None = None
        self._record = config.new_record(self._sim.policy_spec, self._sim.options)
        self._unsaved_snapshots: dict[int, bytes] = {}
        self.rounds = runs.rounds_to_resume(resumed.record.history) if resumed else []
        self.steps, self.seconds = self._completed()

        # SB3 seeds environment i with seed + i, so runs with neighbouring seeds would play the same episodes.
        learner_seed = config.seed
        env_seed = derive_seed(config.seed, "slots")
        if self.steps:
            # A resumed run gets new episodes, and not those that it began with.
            learner_seed = derive_seed(config.seed, "resumed", self.steps)
            env_seed = derive_seed(config.seed, "slots", self.steps)
        self.learner = make_learner(env, config.preset, learner_seed)
        env.seed(env_seed)

        if resumed:
            self.learner.load(runs.checkpoint_file(resumed.folder, self.steps, config.preset.suffix))
            stored = resumed.record
            self._record = replace(self._record, snapshots=stored.snapshots, evaluation=stored.evaluation)
        else:
            self.keep_snapshot()
        self._saved_at = time.monotonic()
        self._started_at = self._saved_at - self.seconds

    @property
    def spent(self) -> float:
        """The share of the budget that is used."""
        return self._record.spent(self.steps, self.seconds)

    def run(self, writer: InPlaceWriter) -> None:
        """Train until the budget is used, with no teacher."""
        if not writer.is_resumed:
            # A run that is being replaced stays until the new one has shown that it can train.
            with writer.begin() as staging, self._saving_on_exit(staging):
                self._train_and_report(staging)
        elif self.spent >= 1:
            _log.info("%s has used its budget. To train it further, raise `steps=` or `minutes=`.", writer.path)
            return
        else:
            _log.info("Resuming from step %s.", f"{self.steps:,}")
            writer.reopen()
        with self._saving_on_exit(writer.path):
            while self.spent < 1:
                self._train_and_report(writer.path)

    def train_round(self, folder: Path, stage: CurrentStage = NO_STAGE) -> tuple[list[Outcome], EvaluationEpisodes]:
        """Train for one round, evaluate if that is due, and log both.

        Returns the training episodes that ended in the round, and the evaluation's episodes.
        """
        began = time.monotonic()
        advantages = self.learner.train_round(self.spent)
        steps_taken = self._monitor.steps
        if not steps_taken:
            raise InputError("The learner took no step in its round, so training would never end. Step its env.")
        step_reward = self._monitor.reward / steps_taken
        played = self._monitor.collect(advantages)
        self.steps += steps_taken
        self.seconds = round(time.monotonic() - self._started_at, 2)
        row: dict[str, float | None] = {
            "steps": self.steps,
            "seconds": self.seconds,
            "steps_per_second": round(steps_taken / max(time.monotonic() - began, 1e-9)),
            "level": stage.number,
            "episodes": len(played),
            "step_reward": step_reward,
        }
        figures = dict(self.learner.figures)

        this_round = runs.TrainingRound(self.steps, self.seconds, 0, None, None, stage.number)
        at_milestone = self._is_at_milestone(this_round)
        at_snapshot = at_milestone or len(self.rounds) + 1 in _SNAPSHOT_ROUNDS
        evaluation = self._record.evaluation
        evaluated = EvaluationEpisodes()
        if (
            at_milestone
            or self.spent >= 1
            or is_evaluation_due(self._record, self.steps, at_snapshot, stage.may_promote)
        ):
            evaluated = self._evaluate(stage.worlds)
            has_reward = not callable(self._sim.options.reward)
            evaluation = evaluated.summary(self.steps, self._eval_env.num_worlds, has_reward=has_reward)
            this_round = replace(
                this_round, episodes=evaluation.episodes, success=evaluation.success, spl=evaluation.spl
            )
            row |= evaluation_columns(evaluation)
            row["level_success"] = evaluated.success_in(stage.worlds)

        with runs.reporting_save_errors(folder):
            if self._logger is None:
                completed_steps, _ = self._completed()
                self._logger = RunLogger(folder, completed_steps)
            self._logger.log(folder, row, figures)
        self.rounds.append(this_round)
        self._record = replace(self._record, evaluation=evaluation)
        if at_snapshot:
            self.keep_snapshot()
        return played, evaluated

    def keep_snapshot(self) -> None:
        """Keep the current policy, to be written with the next checkpoint."""
        if self.steps not in self._record.snapshots:
            self._unsaved_snapshots[self.steps] = self.learner.dump(False)

    def save(self, folder: Path) -> None:
        """Write a checkpoint. Each file is replaced atomically, and `run.json` last, so it names only what is there."""
        suffix = self._record.learner.suffix
        snapshots = (*self._record.snapshots, *self._unsaved_snapshots)
        record = replace(self._record, history=tuple(self.rounds), snapshots=snapshots)
        completed_steps, _ = self._completed()
        checkpoint = runs.checkpoint_file(folder, completed_steps, suffix)
        files = {runs.snapshot_file(folder, steps, suffix): state for steps, state in self._unsaved_snapshots.items()}
        files[checkpoint] = self.learner.dump(True)
        files[runs.policy_file(folder, suffix)] = self.learner.dump(False)
        with runs.reporting_save_errors(folder):
            for path, content in files.items():
                path.parent.mkdir(exist_ok=True)
                write_file(path, content)
            write_json(folder / runs.HEAD, with_checksum(to_data(record)), indent=None)
            for earlier in set(checkpoint.parent.glob(f"*{suffix}")) - {checkpoint}:
                if earlier.stem.isdecimal():
                    earlier.unlink()
        self._record = record
        self._unsaved_snapshots = {}
        self._saved_at = time.monotonic()

    def report_progress(self, *notes: str) -> None:
        """Report the rounds that are complete, and the latest evaluation."""
        evaluation = self._record.evaluation
        if evaluation is not None:
            notes += (f"success {evaluation.success:.0%} at step {evaluation.steps:,}",)
        steps, seconds = self._completed()
        if self._record.planned_minutes is None:
            total = self._record.planned_steps or 1
            done = steps
        else:
            total = math.ceil(60 * self._record.planned_minutes)
            done = int(self._record.spent(steps, seconds) * total)
            notes = ("seconds", f"{steps:,} steps", *notes)
        self._progress("Training", min(done, total), total, ", ".join(notes))

    def _completed(self) -> tuple[int, float]:
        """The steps and seconds at the end of the last complete round."""
        return (self.rounds[-1].steps, self.rounds[-1].seconds) if self.rounds else (0, 0.0)

    def _train_and_report(self, folder: Path) -> None:
        self.train_round(folder)
        if time.monotonic() - self._saved_at > _CHECKPOINT_SECONDS:
            self.save(folder)
        self.report_progress()

    @contextmanager
    def _saving_on_exit(self, folder: Path) -> Iterator[None]:
        """Save however the block ends, so that Ctrl-C loses no training, unless the learner has diverged."""
        try:
            yield
        finally:
            if not self.learner.is_ruined:
                self.save(folder)

    def _is_at_milestone(self, this_round: runs.TrainingRound) -> bool:
        """Whether this round's end is the nearest one to a milestone, if the next round is as long. Never the last."""
        shares = [self._record.spent(each.steps, each.seconds) for each in (*self.rounds[-2:], this_round)]
        before_last, last, now = [0.0, 0.0, *shares][-3:]
        halfway_to_this = last + (last - before_last) / 2
        halfway_to_next = now + (now - last) / 2
        return now < 1 and any(halfway_to_this < share <= halfway_to_next for share in _MILESTONES)

    def _evaluate(self, stage_worlds: Sequence[int]) -> EvaluationEpisodes:
        reported_at = time.monotonic()

        def report_if_slow(task: str, done: int, total: int, note: str) -> None:
            nonlocal reported_at
            if time.monotonic() - reported_at >= _PROGRESS_SECONDS:
                reported_at = time.monotonic()
                self.report_progress(f"evaluating: {done} of {total} episodes")

        count = sample_size(self._record.learner, self.steps, self.spent, self._sim.step_limit_scale)
        # Every evaluation has the same seed, so that a change in the curve is a change in the policy.
        seed = derive_seed(self._record.seed, "evaluation")
        return play_evaluation(self._eval_env, self.learner, count, seed, stage_worlds, report_if_slow)
