"""Making one change to the worlds of a pack: the function that users call."""

import logging
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from simgen.coder.brief import OFFLINE, Brief, Terms
from simgen.coder.edit.difference import Difference, compare
from simgen.coder.edit.revision import edited_family, editing_terms, origin_of, require_change, require_rebuilt
from simgen.coder.edit.splicing import added_lines, appended, suits_any_seed
from simgen.coder.engaging import CoderOptions, engage, require_models
from simgen.coder.loop import Commission
from simgen.coder.recording import write_recorded
from simgen.errors import BudgetError, InputError, ModelError, SimgenError, require_whole
from simgen.generation.family import RejectedError
from simgen.jobs.pool import Pool
from simgen.jobs.progress import Progress, silent
from simgen.llm.account import Account
from simgen.packs.pack import Pack
from simgen.render.preview import preview_png
from simgen.world.episodes import DEFAULT_SAMPLING, Sampling
from simgen.world.world import World

_HOPELESS_AFTER = 5
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Edit:
    """The `pack` that an edit wrote, and by the id of each world its `differences`, or else its `failures`' cause.

    A world that failed is in the pack as it was. `warnings` tell of choices made, and of objects moved to make room.
    """

    pack: Pack
    differences: dict[str, Difference]
    failures: dict[str, str]
    warnings: dict[str, tuple[str, ...]]

    @property
    def ok(self) -> bool:
        return not self.failures


def edit(
    pack: Pack | str | os.PathLike[str],
    change: str,
    out: str | os.PathLike[str],
    *,
    worlds: Iterable[int] | None = None,
    workers: int = 1,
    force: bool = False,
    progress: Progress = silent,
    **coding: Unpack[CoderOptions],
) -> Edit:
    """Write a copy of a pack with a change made to each world, or to the `worlds` of those indices.

    If the change can be made to none of them, this raises the first one's error and writes nothing.
    """
    require_change(change)
    source = pack if isinstance(pack, Pack) else Pack(pack)
    if source.path.resolve() in Path(out).resolve().parents:
        raise InputError(f"{out} lies inside the pack that is being edited. Choose another --out.")
    chosen, (terms, account) = _chosen(source, worlds), engage(source.body, _sampling(source), **coding)
    require_models(terms, account)
    editor = _Editor(source, change, editing_terms(terms))
    is_alone = terms.model == OFFLINE and terms.critic is None
    outcomes, accounts = dict[str, _Outcome](), list[Account]()

    def written(pool: Pool) -> Iterator[tuple[World, bytes]]:
        made = editor.at_once(chosen, account, pool) if is_alone else editor.in_turn(chosen, account, accounts)
        with closing(made):
            for index in range(len(source)):
                outcome = next(made) if index in wanted else _Outcome()
                if index in wanted:
                    outcomes[f"{index:04d}"] = replace(outcome, previewed=None)
                    progress("Editing worlds", len(outcomes), len(chosen), "")
                    if len(outcomes) == len(chosen):
                        _require_one(outcomes)
                yield outcome.previewed or _as_it_was(source, index)

    wanted = set(chosen)
    with Pool(workers) as pool:
        result = write_recorded(written(pool), out, force, Brief(change), editor.terms, accounts)
    failures = {name: str(each.error) for name, each in outcomes.items() if each.error}
    if failures:
        _log.warning("%d of %d worlds could not be edited, and are as they were.", len(failures), len(chosen))
    differences = {name: each.difference for name, each in outcomes.items() if each.difference}
    return Edit(
        result, differences, failures, {name: each.warnings for name, each in outcomes.items() if each.warnings}
    )


@dataclass(frozen=True)
class _Outcome:
    previewed: tuple[World, bytes] | None = None
    difference: Difference | None = None
    warnings: tuple[str, ...] = ()
    error: SimgenError | None = None


class _Editor:
    def __init__(self, source: Pack, change: str, terms: Terms) -> None:
        self._source, self._change, self.terms = source, change, terms
        self._known: dict[str, tuple[str, str]] = {}
        """For a program, the lines that changed another of its worlds, and the model that wrote them."""

    def offline(self, index: int) -> _Outcome:
        return self._outcome(index, Account().for_request())

    def at_once(self, chosen: list[int], job: Account, pool: Pool) -> Generator[_Outcome, None, None]:
        """The offline coder's edits, until the job's time is spent."""
        with closing(pool.map(self.offline, chosen)) as made:
            for _ in chosen:
                try:
                    job.require_time()
                except BudgetError as error:
                    yield _Outcome(error=error)
                else:
                    yield next(made)

    def in_turn(self, chosen: list[int], job: Account, accounts: list[Account]) -> Generator[_Outcome, None, None]:
        """No more is spent after a refused key, a spent budget, or a model's failure on each of the first worlds."""
        stop, failed, has_edited = None, 0, False
        for index in chosen:
            if stop is not None:
                yield _Outcome(error=stop)
                continue
            accounts.append(job.for_request())
            error = (outcome := self._outcome(index, accounts[-1])).error
            failed, has_edited = failed + (not isinstance(error, InputError | None)), has_edited or error is None
            is_final = isinstance(error, ModelError) and error.is_final
            stop = error if is_final or (failed == _HOPELESS_AFTER and not has_edited) else None
            yield outcome

    def _outcome(self, index: int, account: Account) -> _Outcome:
        base = self._source[index]
        try:
            account.require_time()
            world = self._edited(base, account)
        except SimgenError as error:
            return _Outcome(error=error)
        old = {finding.message for finding in base.report.findings}
        warnings = dict.fromkeys(each.message for each in world.report.findings if each.message not in old)
        return _Outcome((world, preview_png(world)), compare(base, world), tuple(warnings))

    def _edited(self, base: World, account: Account) -> World:
        brief, origin = Brief(self._change, base=base), origin_of(base)
        commission, attempt = Commission(brief, self.terms, account), None
        require_rebuilt(base)
        if origin.program in self._known:
            lines, coder = self._known[origin.program]
            family = edited_family(
                base, brief.request, appended(origin.program, brief.request, lines), "The edit", coder
            )
            attempt = commission.probe(family, origin.seed)
        if attempt is None or not attempt.best.report.ok:
            try:
                attempt = commission.write(origin.seed)
            except RejectedError as error:
                summary = "The change gives no valid world:" if self.terms.model == OFFLINE else error.summary
                raise RejectedError(summary, error.program, error.report) from None
            lines = added_lines(origin.program, brief.request, attempt.family.program)
            if self.terms.model != OFFLINE and suits_any_seed(lines):
                self._known[origin.program] = lines, str(attempt.family.coder)
        assert attempt.best.world is not None
        return attempt.best.world


def _chosen(source: Pack, worlds: Iterable[int] | None) -> list[int]:
    if not isinstance(worlds, Iterable | None):
        raise InputError(f"worlds must be a list of indices, such as [0, 2], not {worlds!r}.")
    chosen = list(range(len(source)) if worlds is None else worlds)
    for index in chosen:
        require_whole("Each of the worlds", index, 0)
        if index >= len(source):
            raise InputError(f"There is no world {index} in this pack. Choose from 0 to {len(source) - 1}.")
    if not chosen:
        raise InputError("There is no world to edit. Name at least one.")
    return sorted(set(map(int, chosen)))


def _sampling(source: Pack) -> Sampling:
    """As the pack's episodes were sampled, if it still records that."""
    try:
        return job.settings.sampling if (job := source.job) else DEFAULT_SAMPLING
    except InputError:
        return DEFAULT_SAMPLING


def _as_it_was(source: Pack, index: int) -> tuple[World, bytes]:
    world, preview = source[index], source.preview(index)
    return world, preview.read_bytes() if preview.is_file() else preview_png(world)


def _require_one(outcomes: dict[str, _Outcome]) -> None:
    errors = [each.error for each in outcomes.values() if each.error]
    if len(errors) == len(outcomes):
        if len(errors) > 1:
            _log.warning("None of the %d worlds could be edited. The error is that of %s.", len(errors), min(outcomes))
        raise errors[0]
