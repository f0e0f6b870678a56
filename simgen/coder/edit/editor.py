"""Making one change to each world of a pack, with a repair loop for each."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace

from simgen.coder.config import CoderConfig
from simgen.coder.edit.difference import Difference, compare
from simgen.coder.edit.recipe import edited_family, origin_of, require_rebuilt
from simgen.coder.loop import RepairLoop
from simgen.coder.protocol import Attempt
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

_MAX_FAILURES_BEFORE_A_SUCCESS = 5


@dataclass(frozen=True)
class EditLines:
    """The `code` with which a `coder` edited one world, kept to try on other worlds of the same program.

    The code is empty if it suits only that world. A model's `statement` of the change applies to every world.
    """

    code: str
    coder: str
    statement: str | None = None


@dataclass(frozen=True)
class EditEffect:
    """The `difference` that an edit made to a world, and the new `warnings`, except those about unmet parts."""

    difference: Difference
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class EditOutcome:
    """The edited world with its preview, or else the `error`. The `tracker` has the calls to models."""

    previewed: tuple[World, bytes] | None = None
    effect: EditEffect | None = None
    lines: EditLines | None = None
    error: SimgenError | None = None
    tracker: BudgetTracker | None = None


def effect_of(base: World, world: World) -> EditEffect:
    old_messages = {finding.message for finding in base.report.findings}
    new = [each.message for each in world.report.findings if each.message not in old_messages and each.unmet is None]
    return EditEffect(compare(base, world), tuple(dict.fromkeys(new)))


class PackEditor:
    """An editor that makes one change to the worlds of a pack.

    A model's lines for one world are tried first on the other worlds of the same program, which saves calls.
    """

    def __init__(self, source: Pack, change: str, config: CoderConfig) -> None:
        self._source = source
        self._change = change
        self._config = config
        self._lines_by_program: dict[str, EditLines] = {}
        self._has_edited = False

    def recall(self, base: World, lines: EditLines | None) -> None:
        """Take note of a world that was edited before the job was resumed."""
        self._has_edited = True
        if lines is not None:
            self._lines_by_program[origin_of(base).program] = lines

    def outcomes(self, chosen: list[int], job: BudgetTracker, pool: Pool) -> Generator[EditOutcome, None, None]:
        """Yield the outcome for each of the `chosen` indices, in order. `job` is the whole job's budget tracker."""
        if self._config.uses_model or self._config.critic is not None:
            return self._edit_in_turn(chosen, job)
        return self._edit_in_parallel(chosen, job, pool)

    def _edit_in_parallel(
        self, chosen: list[int], job: BudgetTracker, pool: Pool
    ) -> Generator[EditOutcome, None, None]:
        """Edit in worker processes, which can call no model, until the job's time is spent."""
        with closing(pool.map(self._edit_in_worker, chosen)) as results:
            for _ in chosen:
                try:
                    job.require_time()
                except BudgetError as error:
                    yield EditOutcome(error=error)
                else:
                    yield next(results)

    def _edit_in_worker(self, index: int) -> EditOutcome:
        return self._outcome(index, BudgetTracker().for_request())

    def _edit_in_turn(self, chosen: list[int], job: BudgetTracker) -> Generator[EditOutcome, None, None]:
        """Edit sequentially. Give up after a refused key, a spent budget, or repeated failures with no success."""
        # A damaged world would end the job, so every world is read before any model is paid.
        for _ in self._source:
            pass
        final_error = None
        failures = 0
        for index in chosen:
            if final_error is not None:
                yield EditOutcome(error=final_error)
                continue
            tracker = job.for_request()
            outcome = self._outcome(index, tracker)
            error = outcome.error
            if error is None:
                self._has_edited = True
            elif not isinstance(error, InputError):
                failures += 1
            is_hopeless = failures == _MAX_FAILURES_BEFORE_A_SUCCESS and not self._has_edited
            if is_hopeless or (isinstance(error, ModelError) and error.is_final):
                final_error = error
            yield replace(outcome, tracker=tracker)

    def _outcome(self, index: int, tracker: BudgetTracker) -> EditOutcome:
        base = self._source[index]
        try:
            tracker.require_time()
            world = self._edit(base, tracker).best.world
        except SimgenError as error:
            if is_interruption(error):
                raise
            return EditOutcome(error=error)
        assert world is not None
        lines = self._lines_by_program.get(origin_of(base).program)
        return EditOutcome((world, preview_png(world)), effect_of(base, world), lines)

    def _edit(self, base: World, tracker: BudgetTracker) -> Attempt:
        """A valid attempt: from the lines that suited another world of this program, or else from the repair loop."""
        scene_request = SceneRequest(self._change, edited_world=base)
        change = scene_request.request
        origin = origin_of(base)
        known = self._lines_by_program.get(origin.program, EditLines("", ""))

        def keep_statement(text: str) -> None:
            self._lines_by_program[origin.program] = replace(known, statement=text)

        statement = StatementStore(known.statement, keep_statement)
        loop = RepairLoop(scene_request, self._config, tracker, statement=statement)
        require_rebuilt(base)
        if known.code:
            program = append_edit(origin.program, change, known.code)
            attempt = loop.try_program(edited_family(base, change, program, "The edit", known.coder), origin.seed)
            if attempt.is_valid:
                return attempt
        try:
            attempt = loop.write(origin.seed)
        except RejectedError as error:
            summary = error.summary if loop.coder.is_model else "The change gives no valid world:"
            raise RejectedError(summary, error.program, error.report) from None
        code = added_lines(origin.program, change, attempt.family.program)
        if loop.coder.is_model and suits_any_seed(code):
            self._lines_by_program[origin.program] = EditLines(code, str(attempt.family.coder), statement.text)
        return attempt
