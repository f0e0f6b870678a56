"""Making the worlds of one request: from a few programs in turn, each repaired if its seeds often fail.

A model writes a few programs, and each after the first is asked to differ from the others. A seed that fails is
skipped. A program whose seeds fail often goes back to the coder with the latest failures. If over three quarters still
fail, it returns to its default parameters, and is then dropped if there is another. The request fails, and keeps its
valid worlds, once `max_candidates` seeds are used or 50 fail in a row.
"""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.protocol import Attempt
from simgen.coder.request import SceneRequest
from simgen.coder.statement import StatementStore
from simgen.core.errors import KeyRefusedError, ModelError
from simgen.core.files.writers import write_file
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.seeds import derive_seed
from simgen.generation.builder import (
    BUILDING,
    HOPELESS_AFTER,
    FindingLog,
    PreviewedTrial,
    first_valid,
    max_candidates,
    until_valid,
    with_preview,
)
from simgen.generation.family import Family, RejectedError, Trial
from simgen.jobs.config import JobConfig
from simgen.jobs.request_journal import (
    DraftsRejected,
    DraftWritten,
    Event,
    ExpectationsStated,
    ProgramAdopted,
    ProgramDropped,
    ProgramState,
    RequestJournal,
    RequestTracker,
    SeedFailed,
    VariationStopped,
    WorldMade,
    WorldRemade,
)
from simgen.jobs.requests import JobRequest
from simgen.jobs.variation import Candidate, free_parameters
from simgen.jobs.work_folder import WorkFolder
from simgen.llm.budget import BudgetTracker
from simgen.packs.record import OVERLAY
from simgen.scene.parameters import Parameter
from simgen.skills.retrieval import syntax_key
from simgen.world.findings import Report

MAX_REPAIRS = 2
"""The maximum number of repairs of a program, including repairs of its repaired versions."""
REPAIR_AFTER = 5
"""A program goes back to the coder once this many of its seeds, and over a third, have failed."""

_WORLDS_OF_ONE_PROGRAM = 10
_WORLDS_FACTOR_PER_PROGRAM = 4
_MAX_FAILURE_STREAK = 50
_ERRORS_PER_SEED = 3
# Replacements for damaged worlds are numbered from here, beyond the candidates that a job uses.
_FIRST_SPARE_CANDIDATE = 10**9
_log = logging.getLogger(__name__)


def programs_for(count: int, coder: CoderConfig, programs: int | None) -> int:
    """Return how many programs to write. The default is 1 for up to 10 worlds, plus 1 per further factor of 4."""
    if not coder.uses_model:
        return 1
    if programs is None:
        extra = math.log(count / _WORLDS_OF_ONE_PROGRAM, _WORLDS_FACTOR_PER_PROGRAM)
        # The epsilon keeps rounding error from adding a program at an exact power.
        programs = 1 + max(0, math.ceil(extra - 1e-9))
    return min(count, programs)


@dataclass(frozen=True)
class JobContext:
    """The things that the requests of a job share."""

    config: JobConfig
    tracker: BudgetTracker
    pool: Pool
    work: WorkFolder


class RequestWorker:
    """The worker that makes one request's worlds. `prefix` begins its log messages.

    Every step is chosen from the journal alone, so neither an interruption nor the number of workers changes it.
    """

    def __init__(
        self, request: JobRequest, scene_request: SceneRequest, journal: RequestJournal, job: JobContext, prefix: str
    ) -> None:
        self._request = request
        self._journal = journal
        self._job = job
        self._prefix = prefix
        self._coder = job.config.coder
        self._tracker = RequestTracker(job.tracker, journal)
        self._max_programs = programs_for(request.count, self._coder, job.config.programs)
        self._findings = FindingLog(prefix)
        self._progress: Progress = no_progress
        statement = StatementStore(journal.statement, lambda text: journal.add(ExpectationsStated(text)))
        scene_request = replace(scene_request, has_program=bool(journal.active))
        self._loop = RepairLoop(scene_request, self._coder, self._tracker, statement=statement)
        self._loop.on_draft = self._record_draft

    def run(self, progress: Progress) -> None:
        """Add worlds to the journal until there are enough, or else raise the reason."""
        self._progress = progress
        while len(self._journal.worlds) < self._request.count:
            self._tracker.require_time()
            step = self._due_step()
            if step is None:
                self._build_worlds()
            else:
                step()

    def remake(self, index: int) -> None:
        """Build a damaged world again. If its seed no longer passes the checks, an unused seed takes its place."""
        source = self._journal.sources[index]
        recipe = self._loop.recipe(source.adopted.family, source.adopted.seed)
        first_spare = _FIRST_SPARE_CANDIDATE + index * HOPELESS_AFTER
        numbers = [source.candidate, *range(first_spare, first_spare + HOPELESS_AFTER)]
        trials = (self._review(Candidate(recipe, number, source.free).build()) for number in numbers)
        trial = first_valid(trials, stop_on_crash=False)
        if trial.world is None or not trial.report.ok:
            summary = f"World {index} is damaged, and its program no longer gives a valid one."
            raise RejectedError(summary, source.adopted.family.program, trial.report)
        info = self._job.work.store_world(self._journal, index, trial.world, trial.preview)
        self._commit(WorldRemade(index, info))
        _log.warning("%sWorld %d was damaged, and has been built again.", self._prefix, index)

    def _due_step(self) -> Callable[[], None] | None:
        """Return the step that must run before any more worlds are built, or None."""
        journal = self._journal
        if not journal.active:
            return self._write_program
        if journal.candidates >= max_candidates(self._request.count) or journal.failure_streak >= _MAX_FAILURE_STREAK:
            return self._give_up
        if self._coder.uses_model:
            for program in journal.active:
                step = self._remedy_for(program)
                if step is not None:
                    return step
        return self._write_program if journal.programs_counted < self._max_programs else None

    def _remedy_for(self, program: ProgramState) -> Callable[[], None] | None:
        """If a program's seeds fail too often, return the step that repairs it, stops varying it or drops it."""
        fails_often = program.failed >= REPAIR_AFTER and 3 * program.failed > program.tried
        if fails_often and program.can_be_repaired and program.repairs < MAX_REPAIRS and self._coder.rounds > 1:
            return partial(self._write_program, repairing=program)
        if program.tried >= HOPELESS_AFTER and 4 * program.failed > 3 * program.tried:
            if program.free:
                return partial(self._journal.add, VariationStopped(program.number))
            if len(self._journal.active) > 1:
                return partial(self._journal.add, ProgramDropped(program.number))
        return None

    def _write_program(self, repairing: ProgramState | None = None) -> None:
        """Have the coder write one more program, or repair one. The request fails only if it has no program at all."""
        journal = self._journal
        seed = self._request.seed
        repairs = None
        if repairing is not None:
            seed = repairing.failures[-1].seed
            repairs = repairing.number
            _log.info("%s%d of %d seeds failed, so the coder is told.", self._prefix, repairing.failed, repairing.tried)
        elif journal.programs_asked:
            seed = derive_seed(seed, "program", journal.programs_asked)
        try:
            attempt = self._run_repair_loop(seed, repairing)
        except (RejectedError, ModelError) as error:
            self._tracker.require_time()
            if isinstance(error, KeyRefusedError) or (isinstance(error, ModelError) and not journal.active):
                raise
            self._commit(DraftsRejected(repairs))
            if not journal.active:
                raise
            wanted = "another program" if repairing is None else "a repair"
            _log.warning("%sGoing on without %s. %s", self._prefix, wanted, error)
            return
        if syntax_key(attempt.family.program) in (syntax_key(program.family.program) for program in journal.active):
            _log.warning("%sThe coder wrote the same program again, so it is not counted.", self._prefix)
            self._commit(DraftsRejected(repairs))
            return
        self._adopt(attempt, seed, repairs)

    def _run_repair_loop(self, seed: int, repairing: ProgramState | None) -> Attempt:
        """Return a valid attempt. The drafts of an interrupted run are tried before the coder is asked for more."""
        attempts = []
        others = []
        if repairing is None:
            others = [program.family for program in self._journal.programs if program in self._journal.active]
        else:
            attempts.append(_failures_as_attempt(repairing))
        for draft in self._journal.drafts:
            attempt = self._loop.try_program(draft, seed)
            if attempt.is_valid:
                return attempt
            attempts.append(attempt)
        try:
            return self._loop.write(seed, self._progress, attempts, others)
        finally:
            self._loop.attempts.clear()

    def _record_draft(self, family: Family) -> None:
        # A draft is given its skills when it is tried. The skills that it arrives with may not be this job's.
        self._journal.add(DraftWritten(replace(family, skills=())))
        self._write_overlay(family)

    def _write_overlay(self, family: Family) -> None:
        overlay = self._loop.coder.overlay(family)
        if overlay is not None:
            write_file(self._journal.folder / OVERLAY, overlay)

    def _adopt(self, attempt: Attempt, seed: int, repairs: int | None) -> None:
        """Put a valid program in use, with the candidates that the repair loop has already built."""
        # The adopted program is not always the last draft.
        self._write_overlay(attempt.family)
        made = len(self._journal.worlds)
        free: tuple[Parameter, ...] = ()
        if self._coder.uses_model and made + 1 < self._request.count:
            free = self._find_free_parameters(attempt, seed)
        results = []
        for trial in until_valid(attempt.trials, self._request.count - made, stop_on_crash=False):
            results.append(self._store_trial(with_preview(trial), len(self._journal.programs), made))
            if trial.ok:
                made += 1
        adopted = ProgramAdopted(attempt.family, seed, plain=len(attempt.trials), free=free, repairs=repairs)
        # Record all in one write. After a kill between writes, these worlds would be judged again in another order.
        self._record_results(adopted, *results)

    def _find_free_parameters(self, attempt: Attempt, seed: int) -> tuple[Parameter, ...]:
        world = attempt.best.world
        assert world is not None
        recipe = self._loop.recipe(attempt.family, seed)
        candidate = next(number for number, trial in enumerate(attempt.trials) if trial.ok)
        free = free_parameters(self._loop.scene_request, recipe, candidate, world, self._job.pool)
        # Only an interruption stops here. After a timeout or a refused key, the valid world is still kept.
        self._tracker.require_uninterrupted()
        return free

    def _build_worlds(self) -> None:
        """Build candidates of each active program in turn, until there are enough worlds or another step is due."""
        journal = self._journal
        missing = self._request.count - len(journal.worlds)
        with closing(self._job.pool.map(Candidate.build, self._upcoming_candidates())) as built:
            for trial in until_valid(map(self._review, built), missing, stop_on_crash=False):
                self._record_results(self._store_trial(trial, journal.active[0].number, len(journal.worlds)))
                if self._due_step() is not None:
                    return

    def _upcoming_candidates(self) -> Iterator[Candidate]:
        """Yield candidates from the active programs, round-robin. The pool prefetches a few."""
        starts = [(program, program.next_candidate) for program in self._journal.active]
        for offset in range(max_candidates(self._request.count)):
            for program, start in starts:
                recipe = self._loop.recipe(program.family, program.adopted.seed)
                yield Candidate(recipe, start + offset, program.free_for(start + offset))

    def _review(self, trial: PreviewedTrial) -> PreviewedTrial:
        """Apply the critic and the config's strictness to a trial."""
        self._tracker.require_time()
        reviewed = self._loop.review(trial)
        return replace(trial, report=reviewed.report, world=reviewed.world)

    def _store_trial(self, trial: PreviewedTrial, program: int, index: int) -> WorldMade | SeedFailed:
        """Return the event for a program's trial. A valid world is stored as the request's world number `index`."""
        self._findings.add(trial)
        if trial.world is not None and trial.report.ok:
            return WorldMade(program, self._job.work.store_world(self._journal, index, trial.world, trial.preview))
        context = f"With seed {trial.seed}"
        if trial.varied:
            context += " and " + ", ".join(f"{name}={value!r}" for name, value in trial.varied.items())
        errors = trial.report.errors[:_ERRORS_PER_SEED]
        return SeedFailed(program, trial.seed, tuple(replace(e, message=f"{context}: {e.message}") for e in errors))

    def _record_results(self, *events: ProgramAdopted | WorldMade | SeedFailed) -> None:
        journal = self._journal
        if any(isinstance(event, WorldMade) for event in events):
            self._commit(*events)
        else:
            journal.add(*events)
        rejected = sum(program.next_candidate - program.made for program in journal.programs)
        self._progress(BUILDING, len(journal.worlds), self._request.count, f"{rejected} rejected" if rejected else "")

    def _commit(self, *events: Event) -> None:
        """Record events that account for all the replies so far, which a resumed job then need not replay."""
        self._journal.add(*events)
        self._tracker.paid_replies.clear()

    def _give_up(self) -> None:
        journal = self._journal
        worst = max(journal.active, key=lambda program: (bool(program.failures), program.failed))
        tried = sum(program.next_candidate for program in journal.programs)
        self._commit(*[ProgramDropped(program.number) for program in journal.active])
        summary = (
            f"Only {len(journal.worlds)} of {tried} seeds gave a valid world, and {self._request.count} are needed."
        )
        raise RejectedError(summary, worst.family.program, _failures_as_attempt(worst).best.report)


def _failures_as_attempt(program: ProgramState) -> Attempt:
    """Merge a program's latest failures into one trial, since a coder is shown the findings of only one."""
    report = Report()
    for failure in program.failures:
        for finding in failure.errors:
            report = report.add(finding.check, [finding])
    seed = program.failures[-1].seed if program.failures else program.adopted.seed
    return Attempt(program.family, (Trial(seed, report),))
