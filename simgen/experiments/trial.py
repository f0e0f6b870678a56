"""A trial, which is one arm with one seed: training or resuming its run, and scoring it. This may run in a worker."""

from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean

from simgen.core.errors import InputError
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.files.writers import write_file
from simgen.core.parallel.progress import no_progress
from simgen.curriculum.journal import RoundRecord, read_rounds
from simgen.curriculum.loop import CurriculumLoop
from simgen.curriculum.resolved_config import ResolvedCoevolveConfig
from simgen.curriculum.world_cache import BuiltWorld, WorldCache
from simgen.experiments.results import TrainingInterval, TrialResult, run_folder
from simgen.experiments.suite import Suite, SuiteEvaluator
from simgen.learn import runs
from simgen.learn.policy import Policy

_MAX_WORLDS_IN_MEMORY = 400


@dataclass(frozen=True)
class TrialSpec:
    """Everything that a worker needs for one trial.

    The policy is scored at `checkpoints` evenly spaced points, and before training too if `with_untrained`. The steps
    so far are written to `progress_file`, if there is one. The trial stops if that file's folder disappears.
    """

    arm: str
    config: ResolvedCoevolveConfig
    checkpoints: int
    with_untrained: bool
    suite: Suite
    experiment_folder: Path
    cache_folder: Path
    progress_file: Path | None

    @property
    def run_folder(self) -> Path:
        return run_folder(self.experiment_folder, self.arm, self.config.seed)


class _RecentWorlds(OrderedDict[str, BuiltWorld]):
    """A dict that keeps only the worlds that were added last."""

    def __setitem__(self, key: str, built: BuiltWorld) -> None:
        super().__setitem__(key, built)
        if len(self) > _MAX_WORLDS_IN_MEMORY:
            self.popitem(last=False)


# Caches that a process keeps from one trial to the next.
_WORLDS = _RecentWorlds()
_EVALUATORS: dict[str, SuiteEvaluator] = {}


def run_trial(spec: TrialSpec) -> TrialResult:
    """Train a trial's run to its end, and score it on the suite at each checkpoint."""
    folder = spec.run_folder
    config = replace(spec.config, actions=_stored_actions(folder.parent))
    shares = [number / spec.checkpoints for number in range(1, spec.checkpoints + 1)]
    progress = partial(_report_progress, spec.progress_file) if spec.progress_file else no_progress
    progress("Training", 0, 1, "")
    with InPlaceWriter(OutputFolder(folder, runs.KIND, resume=True, is_claimed=True)) as writer:
        loop = CurriculumLoop(
            config,
            writer,
            runs.run_to_resume(writer),
            shared_cache=WorldCache(spec.cache_folder, _WORLDS),
            snapshot_shares=shares[:-1],
            progress=progress,
        )
        loop.run()
    trainer = loop.trainer

    def policy_at(steps: int) -> Policy:
        trainer.learner.load(runs.policy_file_at(folder, steps, trainer.steps, config.preset.suffix))
        return trainer.learner.policy()

    checkpoints = [
        next(each.steps for each in trainer.rounds if each.steps >= share * config.steps) for share in shares
    ]
    if spec.with_untrained:
        checkpoints.insert(0, 0)
    worlds = loop.course.archive.worlds
    return TrialResult(
        arm=spec.arm,
        seed=config.seed,
        ordered=loop.course.ordered,
        worlds=len(worlds),
        children=sum(entry.order.parent is not None for entry in worlds),
        scores=_evaluator(spec).evaluate(config, checkpoints, policy_at),
        training=_training_intervals(read_rounds(folder, len(trainer.rounds))),
        evaluated=True,
    )


def clear_caches() -> None:
    """Free this process's cached worlds and evaluators."""
    _WORLDS.clear()
    _EVALUATORS.clear()


def _evaluator(spec: TrialSpec) -> SuiteEvaluator:
    key = repr((spec.suite, spec.config.body))
    if key not in _EVALUATORS:
        _EVALUATORS.clear()
        _EVALUATORS[key] = SuiteEvaluator(spec.suite, spec.config.body, WorldCache(spec.cache_folder))
    return _EVALUATORS[key]


def _stored_actions(arm_folder: Path) -> str | None:
    """The kind of actions with which an arm's runs began. All its seeds must have the same."""
    for head in sorted(arm_folder.glob(f"[0-9]*/{runs.HEAD}")):
        # Damage to the run of another seed must not stop this one.
        with suppress(InputError):
            return runs.read_record(head.parent).interface.actions
    return None


def _report_progress(file: Path, task: str, done: int, total: int, note: str) -> None:
    if not file.parent.is_dir():
        raise InterruptedError
    if task == "Training":
        write_file(file, str(done).encode())


def _training_intervals(records: Iterable[RoundRecord]) -> tuple[TrainingInterval, ...]:
    """An interval for each evaluation in a run's journal."""
    intervals = []
    lengths: list[float] = []
    detours: list[float] = []
    for record in records:
        if record.route_length is None or record.detour is None:
            continue
        lengths.append(record.route_length)
        detours.append(record.detour)
        if record.results.evaluated:
            success = round(fmean(each.success for each in record.results.evaluated), 3)
            intervals.append(
                TrainingInterval(record.steps, success, round(fmean(lengths), 3), round(fmean(detours), 3))
            )
            lengths.clear()
            detours.clear()
    return tuple(intervals)
