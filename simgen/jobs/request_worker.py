"""The worlds of one request: from a few programs in turn, each repaired if its seeds often fail."""

import ast
import logging
import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.coder.protocol import Attempt
from simgen.coder.request import SceneRequest
from simgen.coder.statement import StatementStore
from simgen.core.errors import KeyRefusedError, ModelError
from simgen.core.files.writers import write_file
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress
from simgen.core.seeds import derive_seed
from simgen.generation.builder import max_candidates, tell_once, with_preview
from simgen.generation.family import Family, RejectedError, Trial
from simgen.jobs.request_journal import (
    Adopted,
    Drafted,
    Dropped,
    Failed,
    JournalledAccount,
    Line,
    Made,
    Missed,
    Remade,
    RequestJournal,
    Stated,
    Steadied,
)
from simgen.jobs.requests import JobRequest
from simgen.jobs.variation import Candidate, Settings, free_parameters
from simgen.packs.format import WorldInfo
from simgen.packs.record import OVERLAY
from simgen.scene.parameters import Parameter
from simgen.scene.syntax import parse_code
from simgen.world.findings import Report
from simgen.world.world import World

MOST_REPAIRS = 2
"""For each program, and for what its repairs make of it."""
AILING_AFTER = 5
"""A program goes back to the coder once this many of its seeds, and over a third, have failed."""
BUILDING = "Building worlds"

_ONE_PROGRAM_UP_TO, _GROWTH = 10, 4
_HOPELESS_AFTER, _LONGEST_STREAK = 12, 50
_ERRORS_PER_SEED = 3
_FIRST_SPARE_CANDIDATE = 10**9
_log = logging.getLogger(__name__)


def programs_for(count: int, terms: CoderConfig, programs: int | None) -> int:
    """By default one for up to 10 worlds, and one more for each four times as many."""
    if not terms.uses_model:
        return 1
    return min(count, programs or 1 + max(0, math.ceil(math.log(count / _ONE_PROGRAM_UP_TO, _GROWTH) - 1e-9)))


@dataclass(frozen=True)
class JobContext:
    """What the requests of a job share. `keep` stores a world and its preview for a journal."""

    terms: CoderConfig
    programs: int | None
    pool: Pool
    keep: Callable[[RequestJournal, int, World, bytes], WorldInfo]


class RequestWorker:
    """Every step is chosen from the journal alone, so neither an interruption nor the number of workers changes it.

    `label` starts its messages.
    """

    def __init__(
        self,
        order: JobRequest,
        scene_request: SceneRequest,
        journal: RequestJournal,
        tracker: JournalledAccount,
        shop: JobContext,
        label: str,
    ) -> None:
        self._order, self._journal, self._tracker, self._shop, self._label = order, journal, tracker, shop, label
        statement = StatementStore(journal.statement, lambda text: journal.add(Stated(text)))
        scene_request = replace(scene_request, has_program=bool(journal.live))
        self._commission = RepairLoop(scene_request, shop.terms, tracker, statement=statement)
        self._commission.on_draft = self._keep_draft
        self._has_model = shop.terms.uses_model
        self._programs = programs_for(order.count, shop.terms, shop.programs)
        self._told: set[tuple[str, int | None]] = set()

    def run(self, progress: Progress) -> None:
        """Add worlds to the journal until there are enough. Otherwise raise the reason."""
        self._progress = progress
        while len(self._journal.worlds) < self._order.count:
            self._tracker.require_time()
            (self._upkeep() or self._build)()

    def remake(self, index: int) -> None:
        """Build a damaged world again. If its seed no longer passes the checks, an unused seed takes its place."""
        source = self._journal.sources[index]
        recipe = self._commission.recipe(source.program.family, source.program.seed)
        first_spare = _FIRST_SPARE_CANDIDATE + index * _HOPELESS_AFTER
        for number in (source.candidate, *range(first_spare, first_spare + _HOPELESS_AFTER)):
            trial, preview, _ = Candidate(recipe, number, source.free).build()
            trial = self._commission.review(trial)
            if trial.world is not None and trial.report.ok:
                self._journal.add(Remade(index, self._shop.keep(self._journal, index, trial.world, preview)))
                self._tracker.receipts.settle()
                _log.warning("%sWorld %d was damaged, and has been built again.", self._label, index)
                return
        summary = f"World {index} is damaged, and its program no longer gives a valid one."
        raise RejectedError(summary, source.program.family.program, trial.report)

    def _keep_draft(self, family: Family) -> None:
        # A draft gets its skills when it is tried, and those that it came with may not be this job's at all.
        self._journal.add(Drafted(replace(family, skills=())))
        self._keep_overlay(family)

    def _keep_overlay(self, family: Family) -> None:
        if (overlay := self._commission.coder.overlay(family)) is not None:
            write_file(self._journal.folder / OVERLAY, overlay)

    def _upkeep(self) -> Callable[[], None] | None:
        """What has to be done before any more worlds are built."""
        journal = self._journal
        if not journal.live:
            return self._write
        if journal.tries >= max_candidates(self._order.count) or journal.streak >= _LONGEST_STREAK:
            return self._give_up
        if self._has_model:
            for line in journal.live:
                if (step := self._treatment(line)) is not None:
                    return step
        return self._write if journal.asked < self._programs else None

    def _treatment(self, line: Line) -> Callable[[], None] | None:
        is_ailing = line.failed >= AILING_AFTER and 3 * line.failed > line.tried
        if is_ailing and line.can_be_repaired and line.age < MOST_REPAIRS and self._shop.terms.rounds > 1:
            return lambda: self._write(line)
        if line.tried >= _HOPELESS_AFTER and 4 * line.failed > 3 * line.tried:
            if line.free:
                return lambda: self._journal.add(Steadied(line.number))
            if len(self._journal.live) > 1:
                return lambda: self._journal.add(Dropped(line.number))
        return None

    def _write(self, ailing: Line | None = None) -> None:
        """Get one more program, or a repair. Only the want of a first program fails the request."""
        journal, seed, repairs = self._journal, self._order.seed, None if ailing is None else ailing.number
        if ailing is not None:
            seed = ailing.failures[-1].seed
            _log.info("%s%d of %d seeds failed, so the coder is told.", self._label, ailing.failed, ailing.tried)
        elif journal.slots:
            seed = derive_seed(seed, "program", journal.slots)
        try:
            attempt = self._attempt(seed, ailing)
        except (RejectedError, ModelError) as error:
            self._tracker.require_time()
            if isinstance(error, KeyRefusedError) or (isinstance(error, ModelError) and not journal.live):
                raise
            self._settle(Missed(repairs))
            if not journal.live:
                raise
            what = "another program" if ailing is None else "a repair"
            _log.warning("%sGoing on without %s. %s", self._label, what, error)
            return
        if _essence(attempt.family) in (_essence(line.program.family) for line in journal.live):
            _log.warning("%sThe coder wrote the same program again, so it is not counted.", self._label)
            self._settle(Missed(repairs))
            return
        self._adopt(attempt, seed, repairs)

    def _attempt(self, seed: int, ailing: Line | None) -> Attempt:
        commission, failed = self._commission, [] if ailing is None else [_as_attempt(ailing)]
        for draft in self._journal.drafts:
            failed.append(commission.try_program(draft, seed))
            if failed[-1].best.report.ok:
                return failed[-1]
        others = [line.program.family for line in self._journal.lines if line in self._journal.live]
        try:
            return commission.write(seed, self._progress, failed, others if ailing is None else ())
        finally:
            commission.attempts.clear()

    def _adopt(self, attempt: Attempt, seed: int, repairs: int | None) -> None:
        journal, trials, world = self._journal, attempt.trials, attempt.best.world
        assert world is not None
        # The adopted program is not always the last draft.
        self._keep_overlay(attempt.family)
        recipe = self._commission.recipe(attempt.family, seed)
        free: tuple[Parameter, ...] = ()
        if self._has_model and len(journal.worlds) + 1 < self._order.count:
            valid = next(number for number, trial in enumerate(trials) if trial.report.ok)
            free = free_parameters(self._commission.scene_request, recipe, valid, world, self._shop.pool)
            # If only the time or the key has given out, the world in hand is still kept.
            self._tracker.require_uninterrupted()
        events, made = [], len(journal.worlds)
        for trial in trials:
            if made < self._order.count:
                events.append(self._result(len(journal.lines), made, *with_preview(trial), {}))
                made += trial.report.ok
        # In one write, or a kill between them would have these worlds judged again, and in another order.
        self._note(Adopted(attempt.family, seed, len(trials), free, repairs), *events)

    def _build(self) -> None:
        """Build candidates of each line in turn, until something else has to be done."""
        journal, lines = self._journal, [(line, line.next) for line in self._journal.live]

        def candidates() -> Iterator[Candidate]:
            for step in range(max_candidates(self._order.count)):
                for line, first in lines:
                    recipe = self._commission.recipe(line.program.family, line.program.seed)
                    yield Candidate(recipe, first + step, line.free if first + step >= line.program.plain else ())

        with closing(self._shop.pool.map(Candidate.build, candidates())) as results:
            for trial, preview, settings in results:
                self._tracker.require_time()
                judged = self._commission.review(trial)
                self._note(self._result(journal.live[0].number, len(journal.worlds), judged, preview, settings))
                if len(journal.worlds) == self._order.count or self._upkeep() is not None:
                    return

    def _result(self, line: int, index: int, trial: Trial, preview: bytes, settings: Settings) -> Made | Failed:
        """A valid world is stored, as the request's world number `index`."""
        tell_once(trial, self._told, self._label)
        if trial.world is not None and trial.report.ok:
            return Made(line, self._shop.keep(self._journal, index, trial.world, preview))
        values = " and " * bool(settings) + ", ".join(f"{name}={value!r}" for name, value in settings.items())
        errors = trial.report.errors[:_ERRORS_PER_SEED]
        told = tuple(replace(each, message=f"With seed {trial.seed}{values}: {each.message}") for each in errors)
        return Failed(line, trial.seed, told)

    def _note(self, *events: Adopted | Made | Failed) -> None:
        journal = self._journal
        journal.add(*events)
        if any(isinstance(event, Made) for event in events):
            self._tracker.receipts.settle()
        rejected = sum(each.next - each.made for each in journal.lines)
        self._progress(BUILDING, len(journal.worlds), self._order.count, f"{rejected} rejected" if rejected else "")

    def _settle(self, *events: Missed | Dropped) -> None:
        self._journal.add(*events)
        self._tracker.receipts.settle()

    def _give_up(self) -> None:
        journal = self._journal
        worst = max(journal.live, key=lambda line: (bool(line.failures), line.failed))
        made, tried = len(journal.worlds), sum(line.next for line in journal.lines)
        self._settle(*(Dropped(line.number) for line in journal.live))
        summary = f"Only {made} of {tried} seeds gave a valid world, and {self._order.count} are needed."
        raise RejectedError(summary, worst.program.family.program, _as_attempt(worst).best.report)


def _as_attempt(line: Line) -> Attempt:
    """A line's latest failures as one trial, since a coder is shown the findings of only one."""
    report = Report()
    for failure in line.failures:
        for finding in failure.errors:
            report = report.add(finding.check, [finding])
    seed = line.failures[-1].seed if line.failures else line.program.seed
    return Attempt(line.program.family, (Trial(seed, report),))


def _essence(family: Family) -> str:
    """The same for programs that differ only in comments and layout."""
    try:
        return ast.dump(parse_code(family.program))
    except (SyntaxError, RecursionError):
        return family.program
