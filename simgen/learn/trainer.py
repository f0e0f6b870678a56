"""Training that keeps a run folder up to date.

Training a navigator on a fixed set of worlds.
"""

import logging
import math
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from simgen.core.errors import InputError, SimgenError
from simgen.core.files.checksums import with_checksum
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.files.readers import to_data
from simgen.core.files.writers import write_file, write_json
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.seeds import derive_seed
from simgen.learn import runs
from simgen.learn.config import TrainConfig, rules_of, source_of
from simgen.learn.envs import make_learner, make_training_env, require_learner
from simgen.learn.logs import Row, RunLogger, evaluation_columns, rounds_to_resume
from simgen.learn.monitor import EpisodeMonitor, FailureClassifier, Outcome
from simgen.learn.periodic_evaluation import (
    EvaluationEpisodes,
    TaughtLevel,
    evaluation_env,
    is_evaluation_due,
    play_evaluation,
    sample_size,
    summarize,
)
from simgen.learn.presets import LearnerPreset, without_server_url
from simgen.learn.runs import RunEvaluation
from simgen.packs.pack import Pack, without_damaged
from simgen.sim.envs import NavVectorEnv, get_simulator
from simgen.sim.robot import RobotLike
from simgen.sim.worlds import WorldsLike, resolve_worlds
from simgen.version import __version__
from simgen.world.world import World

if TYPE_CHECKING:
    from simgen.sim.sb3_env import SB3VecEnv


_CHECKPOINT_SECONDS = 30.0
_PROGRESS_SECONDS = 2.0
# At these shares of the budget the policy is always evaluated, and kept as a snapshot.
_MILESTONES = (0.25, 0.5)
# After these rounds: close together while the policy changes fast, and then further and further apart.
_SNAPSHOT_ROUNDS = {2, 4, 8, *(share << power for share in (2, 3) for power in range(3, 40))}


class Trainer:
    """A learner, its budget and the record of its rounds. It may go on from the `record` of a run in a `folder`.

    `evaluation_env` is where the policy is evaluated between rounds. It must have the training worlds.
    """

    def __init__(
        self,
        env: "SB3VecEnv",
        preset: LearnerPreset,
        seed: int,
        steps: int | None,
        source: dict[str, Any],
        minutes: float | None = None,
        diagnose: FailureClassifier | None = None,
        earlier: tuple[Path, runs.RunRecord] | None = None,
    ) -> None:
        self._sim = get_simulator(env)
        self._watcher = EpisodeMonitor(self._sim, diagnose)
        head = f"simgen-{runs.KIND}", runs.VERSION, __version__
        record = runs.RunRecord(*head, seed, steps, self._sim.interface, without_server_url(preset), source)
        self._record = replace(record, planned_minutes=minutes, environment=rules_of(self._sim.options))
        self.rounds = rounds_to_resume(earlier[1].history if earlier else ())
        self.evaluation_env: NavVectorEnv | None = None
        self._logs: RunLogger | None = None
        self.steps, self.seconds = (self.rounds[-1].steps, self.rounds[-1].seconds) if self.rounds else (0, 0.0)
        # A resumed run gets new episodes, and not those that it began with.
        again = (self.steps,) if self.steps else ()
        self.learner = make_learner(env, preset, derive_seed(seed, "resumed", *again) if again else seed)
        # SB3 seeds slot i with seed + i, so runs with neighbouring seeds would play the same episodes.
        env.seed(derive_seed(seed, "slots", *again))
        self._unsaved: dict[int, bytes] = {}
        if earlier:
            self.learner.load(runs.checkpoint_file(earlier[0], self.steps, preset.suffix))
            self._record = replace(self._record, snapshots=earlier[1].snapshots, evaluation=earlier[1].evaluation)
        else:
            self.keep_snapshot()
        self._saved = time.monotonic()
        self._began = self._saved - self.seconds

    @property
    def spent(self) -> float:
        """The share of the budget that is used."""
        return self._record.spent(self.steps, self.seconds)

    @contextmanager
    def evaluating_on(self, worlds: Sequence[World]) -> Iterator[None]:
        """Open an `evaluation_env` for a run whose worlds do not change."""
        with closing(evaluation_env(self._sim, worlds)) as self.evaluation_env:
            yield

    def keep_snapshot(self) -> None:
        if self.steps not in self._record.snapshots:
            self._unsaved[self.steps] = self.learner.dump(False)

    def save(self, folder: Path) -> None:
        """Each file is replaced in one step, and `run.json` last, so that it never names what is not there."""
        snapshots, suffix = (*self._record.snapshots, *self._unsaved), self._record.learner.suffix
        record = replace(self._record, history=tuple(self.rounds), snapshots=snapshots)
        checkpoint = runs.checkpoint_file(folder, record.history[-1].steps if record.history else 0, suffix)
        files = {runs.snapshot_file(folder, steps, suffix): state for steps, state in self._unsaved.items()}
        files[checkpoint] = self.learner.dump(True)
        files[runs.policy_file(folder, suffix)] = self.learner.dump(False)
        with writing(folder):
            for path, content in files.items():
                path.parent.mkdir(exist_ok=True)
                write_file(path, content)
            write_json(folder / runs.HEAD, with_checksum(to_data(record)), indent=None)
            for earlier in set(checkpoint.parent.glob(f"*{suffix}")) - {checkpoint}:
                if earlier.stem.isdecimal():
                    earlier.unlink()
        self._record, self._unsaved, self._saved = record, {}, time.monotonic()

    @contextmanager
    def saving(self, folder: Path) -> Iterator[None]:
        """Save at the end of a block, so that Ctrl-C loses no training, unless the learner is ruined."""
        try:
            yield
        finally:
            if not self.learner.is_ruined:
                self.save(folder)

    def train_round(self, folder: Path, progress: Progress) -> None:
        """A round, and now and then a checkpoint."""
        self.play_round(folder, progress, TaughtLevel())
        if time.monotonic() - self._saved > _CHECKPOINT_SECONDS:
            self.save(folder)
        self.report(progress)

    def play_round(
        self, folder: Path, progress: Progress, level: TaughtLevel
    ) -> tuple[list[Outcome], EvaluationEpisodes]:
        """One round of the learner's, and an evaluation if one is due, both logged.

        It gives the training episodes that ended in the round, and the evaluation's episodes.
        """
        began = time.monotonic()
        advantages = self.learner.train_round(self.spent)
        if not (taken := self._watcher.steps):
            raise InputError("The learner took no step in its round, so training would never end. Step its env.")
        step_reward = self._watcher.reward / taken
        played = self._watcher.collect(advantages)
        self.steps += taken
        self.seconds = round(time.monotonic() - self._began, 2)
        row: dict[str, float | None] = {
            "steps": self.steps,
            "seconds": self.seconds,
            "steps_per_second": round(taken / max(time.monotonic() - began, 1e-9)),
            "level": level.number,
            "episodes": len(played),
            "step_reward": step_reward,
        }
        figures = dict(self.learner.figures)
        this_round = runs.TrainingRound(self.steps, self.seconds, 0, None, None, level.number)
        at_milestone = self._is_at_milestone(this_round)
        at_snapshot = at_milestone or len(self.rounds) + 1 in _SNAPSHOT_ROUNDS
        is_due = is_evaluation_due(self._record, self.steps, at_snapshot, level.may_promote)
        is_due = is_due or at_milestone or self.spent >= 1
        evaluation = self._record.evaluation
        evaluated = EvaluationEpisodes()
        if is_due and self.evaluation_env is not None:
            evaluation, evaluated = self._evaluate(self.evaluation_env, level.worlds, progress)
            this_round = runs.TrainingRound(
                self.steps, self.seconds, evaluation.episodes, evaluation.success, evaluation.spl, level.number
            )
            row |= evaluation_columns(evaluation)
            row["level_success"] = _success_in(level.worlds, evaluated)
        self._log(folder, row, figures)
        self.rounds.append(this_round)
        self._record = replace(self._record, evaluation=evaluation)
        if at_snapshot:
            self.keep_snapshot()
        return played, evaluated

    def _is_at_milestone(self, this_round: runs.TrainingRound) -> bool:
        """Whether a round that does not finish the run ends nearer to a milestone than the next one will."""
        shares = [0.0, 0.0, *(self._record.spent(each.steps, each.seconds) for each in (*self.rounds[-2:], this_round))]
        before_last, last, now = shares[-3:]
        halfway_to_this = last + (last - before_last) / 2
        halfway_to_next = now + (now - last) / 2
        return now < 1 and any(halfway_to_this < share <= halfway_to_next for share in _MILESTONES)

    def _evaluate(
        self, env: NavVectorEnv, level_worlds: Sequence[int], progress: Progress
    ) -> tuple[RunEvaluation, EvaluationEpisodes]:
        reported = time.monotonic()

        def report_if_slow(task: str, done: int, total: int, note: str) -> None:
            nonlocal reported
            if time.monotonic() - reported >= _PROGRESS_SECONDS:
                reported = time.monotonic()
                self.report(progress, f"evaluating: {done} of {total} episodes")

        count = sample_size(self._record.learner, self.steps, self.spent, self._sim.step_limit_scale)
        # Every evaluation has the same seed, so that a change in the curve is a change in the policy.
        seed = derive_seed(self._record.seed, "evaluation")
        evaluated = play_evaluation(env, self.learner, count, seed, level_worlds, report_if_slow)
        has_reward = not callable(self._sim.options.reward)
        return summarize(evaluated.overall, self.steps, env.num_worlds, has_reward), evaluated

    def _log(self, folder: Path, row: Row, figures: Mapping[str, float]) -> None:
        with writing(folder):
            if self._logs is None:
                self._logs = RunLogger()
                self._logs.begin(folder, self.rounds[-1].steps if self.rounds else 0)
            self._logs.add(folder, row, figures)

    def report(self, progress: Progress, *notes: str) -> None:
        """Report the rounds that are complete, and the latest evaluation."""
        if (evaluation := self._record.evaluation) is not None:
            notes += (f"success {evaluation.success:.0%} at step {evaluation.steps:,}",)
        steps, seconds = (self.rounds[-1].steps, self.rounds[-1].seconds) if self.rounds else (0, 0.0)
        if (minutes := self._record.planned_minutes) is None:
            done, total = steps, self._record.planned_steps or 1
        else:
            total = math.ceil(60 * minutes)
            done = int(self._record.spent(steps, seconds) * total)
            notes = ("seconds", f"{steps:,} steps", *notes)
        progress("Training", min(done, total), total, ", ".join(notes))


def _success_in(worlds: Sequence[int], evaluated: EvaluationEpisodes) -> float | None:
    successes = [each.success for each in (*evaluated.overall, *evaluated.on_level) if each.world in worlds]
    return fmean(successes) if successes else None


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SimgenError(f"Could not save the run in {folder}: {error.strerror}.") from error


_log = logging.getLogger(__name__)


def train(
    pack: WorldsLike,
    out: str | os.PathLike[str],
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int | None = None,
    learner: str | os.PathLike[str] | None = None,
    learner_model: str | None = None,
    robot: RobotLike | None = None,
    task: str | None = None,
    engine: str | None = None,
    actions: str | None = None,
    resume: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
    **options: Any,
) -> runs.Run:
    """Train for `steps` or `minutes`, rounded up to whole rounds, and keep the result in the run folder `out`.

    `learner` is a preset's name or file, or the `module:Class` of your own `Learner`. `learner_model` is the model of
    one that keeps rules. `options` go to the environment. What is left out comes from the preset,
    and the seed is 0. With `resume`, it comes from the run in `out`, which goes on from its last checkpoint.
    A pack's damaged worlds are left out, with a warning.
    """
    named = {"robot": robot, "task": task, "engine": engine, "actions": actions}
    options |= {name: value for name, value in named.items() if value is not None}
    wishes, folder, worlds = (
        TrainConfig(learner, seed, steps, minutes, options, learner_model),
        Path(out),
        resolve_worlds(pack),
    )
    inputs = (worlds.source,) if isinstance(worlds, Pack) else ()
    with ExitStack() as stack:
        writer = stack.enter_context(InPlaceWriter(OutputFolder(folder, runs.KIND, force, resume, inputs)))
        record = runs.read_record(folder) if writer.is_resumed else None
        if record:
            plan = wishes.resuming(record, folder, worlds)
        else:
            plan = wishes.afresh(worlds)
            if resume:
                _log.info("%s has no checkpoint yet, so training starts from the beginning.", folder)
        progress("Training", 0, plan.steps or 1, "starting")
        require_learner(plan.preset)
        # A run is known by its whole pack, so that it can still be resumed when a world is damaged or remade.
        source = source_of(worlds)
        if isinstance(worlds, Pack):
            worlds = without_damaged(worlds)
        env = stack.enter_context(closing(make_training_env(worlds, plan.preset, **plan.options)))
        earlier = (folder, record) if record else None
        session = Trainer(env, plan.preset, plan.seed, plan.steps, source, plan.minutes, earlier=earlier)
        stack.enter_context(session.evaluating_on(worlds))
        if record:
            if session.spent >= 1:
                _log.info("%s has used its budget. To train it further, raise --steps or --minutes.", folder)
                return runs.Run(folder)
            _log.info("Resuming from step %s.", f"{session.steps:,}")
            writer.reopen()
        else:
            # A run that is being replaced stays until the new one has shown that it can train.
            with writer.begin() as staging, session.saving(staging):
                session.train_round(staging, progress)
        with session.saving(folder):
            while session.spent < 1:
                session.train_round(folder, progress)
    return runs.Run(folder)
