"""Making one change to one world after another."""

from collections import deque
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace

from simgen.coder.config import CoderConfig
from simgen.coder.edit.difference import Difference, compare
from simgen.coder.edit.recipe import edited_family, origin_of, require_rebuilt
from simgen.coder.loop import RepairLoop
from simgen.coder.request import SceneRequest
from simgen.coder.statement import StatementStore
from simgen.core.errors import BudgetError, InputError, ModelError, SimgenError, is_interruption
from simgen.core.parallel.pool import Pool
from simgen.generation.family import RejectedError
from simgen.llm.budget import BudgetTracker
from simgen.packs.pack import Pack
from simgen.render.pictures import preview_png
from simgen.rule_coder.edit.splice import added_lines, append_edit, suits_any_seed
from simgen.world.world import World

_HOPELESS_AFTER = 5


@dataclass(frozen=True)
class EditLines:
    """The `code` with which a `coder` changed one world of a program, and which may suit its other worlds.

    It is empty if it suits only that world. A model's `statement` of the change serves them all.
    """

    code: str
    coder: str
    statement: str | None = None


@dataclass(frozen=True)
class EditEffect:
    """What an edit did to a world, and the `warnings` that the world did not have before, other than what is unmet."""

    difference: Difference
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class EditOutcome:
    """The edited world with its preview, or the `error`. The `account` has the calls to models."""

    previewed: tuple[World, bytes] | None = None
    effect: EditEffect | None = None
    lines: EditLines | None = None
    error: SimgenError | None = None
    tracker: BudgetTracker | None = None


def effect_of(base: World, world: World) -> EditEffect:
    old = {finding.message for finding in base.report.findings}
    new = [each for each in world.report.findings if each.message not in old and each.unmet is None]
    warnings = dict.fromkeys(each.message for each in new)
    return EditEffect(compare(base, world), tuple(warnings))


class PackEditor:
    def __init__(self, source: Pack, change: str, config: CoderConfig) -> None:
        self._source, self._change, self._config = source, change, config
        self._known: dict[str, EditLines] = {}
        """By the program that they were added to."""
        self._has_edited = False

    def recall(self, base: World, lines: EditLines | None) -> None:
        """Take note of a world that an earlier process has edited."""
        self._has_edited = True
        if lines is not None:
            self._known[origin_of(base).program] = lines

    def outcomes(self, chosen: list[int], job: BudgetTracker, pool: Pool) -> Generator[EditOutcome, None, None]:
        if not self._config.uses_model and self._config.critic is None:
            return self._at_once(chosen, job, pool)
        return self._in_turn(chosen, job)

    def _at_once(self, chosen: list[int], job: BudgetTracker, pool: Pool) -> Generator[EditOutcome, None, None]:
        """The offline coder's edits, until the job's time is spent."""
        with closing(pool.map(self._offline, chosen)) as made:
            for _ in chosen:
                try:
                    job.require_time()
                except BudgetError as error:
                    yield EditOutcome(error=error)
                else:
                    yield next(made)

    def _offline(self, index: int) -> EditOutcome:
        return self._outcome(index, BudgetTracker().for_request())

    def _in_turn(self, chosen: list[int], job: BudgetTracker) -> Generator[EditOutcome, None, None]:
        """No more is spent after a refused key, a spent budget, or a model's failure on each of the first worlds."""
        # A damaged world would end the job, so it shows before any model is paid.
        deque(self._source, maxlen=0)
        stop, failed = None, 0
        for index in chosen:
            if stop is not None:
                yield EditOutcome(error=stop)
                continue
            error = (outcome := self._outcome(index, tracker := job.for_request())).error
            failed += not isinstance(error, InputError | None)
            self._has_edited |= error is None
            is_final = isinstance(error, ModelError) and error.is_final
            stop = error if is_final or (failed == _HOPELESS_AFTER and not self._has_edited) else None
            yield replace(outcome, tracker=tracker)

    def _outcome(self, index: int, tracker: BudgetTracker) -> EditOutcome:
        base = self._source[index]
        try:
            tracker.require_time()
            world = self._edited(base, tracker)
        except SimgenError as error:
            if is_interruption(error):
                raise
            return EditOutcome(error=error)
        return EditOutcome(
            (world, preview_png(world)), effect_of(base, world), self._known.get(origin_of(base).program)
        )

    def _edited(self, base: World, tracker: BudgetTracker) -> World:
        scene_request, origin = SceneRequest(self._change, base=base), origin_of(base)
        known = self._known.get(origin.program, EditLines("", ""))

        def keep_statement(text: str) -> None:
            self._known[origin.program] = replace(known, statement=text)

        statement = StatementStore(known.statement, keep_statement)
        loop = RepairLoop(scene_request, self._config, tracker, statement=statement)
        require_rebuilt(base)
        attempt = None
        if known.code:
            program = append_edit(origin.program, scene_request.request, known.code)
            family = edited_family(base, scene_request.request, program, "The edit", known.coder)
            attempt = loop.try_program(family, origin.seed)
        if attempt is None or not attempt.best.report.ok:
            try:
                attempt = loop.write(origin.seed)
            except RejectedError as error:
                summary = error.summary if self._config.uses_model else "The change gives no valid world:"
                raise RejectedError(summary, error.program, error.report) from None
            lines = added_lines(origin.program, scene_request.request, attempt.family.program)
            if self._config.uses_model and suits_any_seed(lines):
                self._known[origin.program] = EditLines(lines, str(attempt.family.coder), statement.text)
        assert attempt.best.world is not None
        return attempt.best.world
