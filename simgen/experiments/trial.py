"""One arm with one seed: training it, or going on with it, and scoring it. This may run in a worker."""

from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from simgen.core.errors import InputError
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.files.writers import write_file
from simgen.core.parallel.progress import no_progress
from simgen.curriculum import journal
from simgen.curriculum.config import ResolvedCoevolveConfig
from simgen.curriculum.loop import follow_syllabus
from simgen.curriculum.world_builder import WorldCache
from simgen.curriculum.world_cache import BuiltWorld
from simgen.experiments.examining import SuiteEvaluator
from simgen.experiments.results import TrainingInterval, TrialResult, run_folder
from simgen.experiments.suite import Suite
from simgen.learn import runs
from simgen.learn.policy import Policy
from simgen.learn.trainer import Trainer

_WORLDS_KEPT = 400


@dataclass(frozen=True)
class TrialSpec:
    """Its steps are reported in the file `beacon`, if it has one. If that file's folder goes, it is to stop."""

    arm: str
    syllabus: ResolvedCoevolveConfig
    checkpoints: int
    with_untrained: bool
    suite: Suite
    experiment: Path
    pool: Path
    beacon: Path | None
    coder: dict[str, Any]


class _Latest(OrderedDict[str, BuiltWorld]):
    def __setitem__(self, key: str, built: BuiltWorld) -> None:
        super().__setitem__(key, built)
        if len(self) > _WORLDS_KEPT:
            self.popitem(last=False)


# What a process keeps from one assignment to the next.
_WORLDS = _Latest()
_EXAMS: dict[str, SuiteEvaluator] = {}


def run_trial(work: TrialSpec) -> TrialResult:
    folder = run_folder(work.experiment, work.arm, work.syllabus.seed)
    syllabus = replace(work.syllabus, actions=_stored_actions(folder.parent))
    marks = [number / work.checkpoints for number in range(1, work.checkpoints)]
    stock, report = WorldCache(work.pool, _WORLDS), partial(_report, work.beacon) if work.beacon else no_progress
    report("Training", 0, 1, "")
    with InPlaceWriter(OutputFolder(folder, runs.KIND, resume=True, is_claimed=True)) as writer:
        record = runs.read_record(folder) if writer.is_resumed else None
        session, course = follow_syllabus(syllabus, writer, record, 1, stock, report, marks, work.coder)
    ends = [each.steps for each in session.rounds]
    steps = [next(end for end in ends if end >= share * syllabus.steps) for share in (*marks, 1)]
    if (key := repr((work.suite, syllabus.body))) not in _EXAMS:
        _EXAMS.clear()
        _EXAMS[key] = SuiteEvaluator(work.suite, syllabus.body, work.pool)
    policy_at = partial(_policy, session, folder, syllabus.preset.suffix)
    scores = _EXAMS[key].scores(syllabus, [0, *steps] if work.with_untrained else steps, policy_at)
    worlds = course.archive.worlds
    children = sum(entry.order.parent is not None for entry in worlds)
    training = _stretches(journal.read_rounds(folder, len(ends)))
    return TrialResult(work.arm, syllabus.seed, course.ordered, len(worlds), children, scores, training, evaluated=True)


def forget() -> None:
    """Free what this process has kept."""
    _WORLDS.clear()
    _EXAMS.clear()


def _stored_actions(arm_folder: Path) -> str | None:
    """The kind of actions with which an arm's runs began. All its seeds must have the same."""
    for head in sorted(arm_folder.glob(f"[0-9]*/{runs.HEAD}")):
        # Damage to the run of another seed must not stop this one.
        with suppress(InputError):
            return runs.read_record(head.parent).interface.actions
    return None


def _report(beacon: Path, task: str, done: int, total: int, note: str) -> None:
    if not beacon.parent.is_dir():
        raise InterruptedError
    if task == "Training":
        write_file(beacon, str(done).encode())


def _policy(session: Trainer, folder: Path, suffix: str, steps: int) -> Policy:
    session.learner.load(runs.policy_file_at(folder, steps, session.steps, suffix))
    return session.learner.policy()


def _stretches(pages: Iterable[journal.RoundRecord]) -> tuple[TrainingInterval, ...]:
    """A stretch for each evaluation in a run's journal."""
    stretches = []
    lengths: list[float] = []
    detours: list[float] = []
    for page in pages:
        if page.route_length is None or page.detour is None:
            continue
        lengths.append(page.route_length)
        detours.append(page.detour)
        if page.results.evaluated:
            success = fmean(each.success for each in page.results.evaluated)
            stretches.append(
                TrainingInterval(page.steps, round(success, 3), round(fmean(lengths), 3), round(fmean(detours), 3))
            )
            lengths.clear()
            detours.clear()
    return tuple(stretches)
