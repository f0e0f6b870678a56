"""Making one change to the worlds of a pack: the function that users call."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simgen.coder.config import CoderConfig
from simgen.coder.edit.difference import Difference
from simgen.coder.edit.editor import EditEffect, EditLines, EditOutcome, PackEditor, effect_of
from simgen.coder.edit.recipe import edit_config, require_change
from simgen.coder.request import SceneRequest
from simgen.coder.usage import EditUsage, EditUsageLog
from simgen.core.errors import InputError, SimgenError, require_whole
from simgen.core.files.journal import ResumableJob, StagedSteps
from simgen.core.files.output import OutputFolder, clear_leftovers, is_pending
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress, no_progress
from simgen.llm.budget import BudgetTracker
from simgen.packs import format as stored
from simgen.packs.operations import fingerprints
from simgen.packs.pack import Pack, damaged_worlds
from simgen.packs.writer import drop_unfinished, replace_worlds, write_manifest, write_world
from simgen.render.pictures import preview_png
from simgen.scene.assets.catalogue import library_digest
from simgen.version import __version__
from simgen.world.hashing import content_digest
from simgen.world.navigation import DEFAULT_SAMPLING, Sampling
from simgen.world.world import World

_EARLIER = "It had failed before the job was resumed. To see why, edit it alone with --world."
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
    resume: bool = False,
    progress: Progress = no_progress,
    **coding: Any,
) -> Edit:
    """Write a copy of a pack with a change made to each world, or to the `worlds` of those indices.

    If the change can be made to none of them, this raises the first one's error and writes nothing. If it is
    interrupted, `resume` edits the rest.
    """
    require_change(change)
    output = OutputFolder(Path(out), stored.KIND, force, resume)
    clear_leftovers(output)
    source = pack if isinstance(pack, Pack) else Pack(pack)
    if source.path.resolve() in Path(out).resolve().parents:
        raise InputError(f"{out} lies inside the pack that is being edited. Choose another --out.")
    if resume and source.path.resolve() == Path(out).resolve() and not is_pending(output):
        raise InputError(
            f"No edit of {out} is unfinished: this one was either finished, or not begun. "
            "Look at the pack before you repeat it with --force, which would make the change again."
        )
    chosen = _chosen(source, worlds)
    terms = CoderConfig.from_options(source.body, _sampling(source), **coding)
    tracker = terms.new_tracker()
    terms.require_models(tracker)
    scene_request, terms = SceneRequest(change), edit_config(terms)
    parts = fingerprints(source, range(len(source))), scene_request.request, chosen, repr(terms.job_settings(0))
    switches = ["strict"] if terms.strict else []
    inputs = content_digest([__version__, library_digest(), *parts, *switches])
    job = ResumableJob(output, inputs)
    if job.is_finished():
        if damaged := damaged_worlds(Pack(out)):
            editor = PackEditor(source, change, terms)
            replace_worlds(job, _remade(source, sorted(damaged), chosen, editor, tracker))
        return _finished(source, Pack(out), chosen)
    with job.steps(_Step) as steps, Pool(workers) as pool:
        editor, books = PackEditor(source, change, terms), EditUsageLog(steps.folder, scene_request, terms)
        effects = dict(_recalled(steps, source, set(chosen), editor))
        with closing(editor.outcomes([each for each in chosen if each >= len(steps.done)], tracker, pool)) as outcomes:
            _fill(steps, source, chosen, outcomes, books, effects, progress)
        write_manifest(steps.folder, source.body, [step.info for step in steps.done])
        books.close({step.info.id: step.cost for step in steps.done})
    return _result(Pack(out), effects, {step.info.id: step.failure for step in steps.done if step.failure is not None})


@dataclass(frozen=True)
class _Step:
    """A world of the new pack, whether it was edited or copied."""

    info: stored.WorldInfo
    failure: str | None
    lines: EditLines | None
    cost: EditUsage


def _recalled(
    steps: StagedSteps[_Step], source: Pack, wanted: set[int], editor: PackEditor
) -> Iterator[tuple[str, EditEffect]]:
    """The edits that were made before an interruption."""
    for index, step in enumerate(steps.done):
        if index in wanted and step.failure is None:
            editor.recall(base := source[index], step.lines)
            yield step.info.id, effect_of(base, stored.read_world(steps.folder, step.info, source.body))


def _fill(
    steps: StagedSteps[_Step],
    source: Pack,
    chosen: list[int],
    outcomes: Iterator[EditOutcome],
    books: EditUsageLog,
    effects: dict[str, EditEffect],
    progress: Progress,
) -> None:
    """Write the worlds that are missing, and add to `effects`."""
    drop_unfinished(steps.folder, len(steps.done))
    numbers, errors = {index: number for number, index in enumerate(chosen, 1)}, dict[str, SimgenError]()
    for index in range(len(steps.done), len(source)):
        name, outcome = f"{index:04d}", next(outcomes) if index in numbers else EditOutcome()
        if outcome.effect is not None:
            effects[name] = outcome.effect
        if outcome.error is not None:
            errors[name] = outcome.error
        if index == chosen[-1] and not effects:
            name, error = next(iter(errors.items()))
            if len(chosen) > 1:
                _log.warning("None of the %d worlds could be edited. The error is that of %s.", len(chosen), name)
            raise error
        info = write_world(steps.folder, name, *(outcome.previewed or _as_it_was(source, index)))
        failure = None if outcome.error is None else str(outcome.error)
        steps.record(_Step(info, failure, outcome.lines, books.add_calls(outcome.tracker)))
        if index in numbers:
            progress("Editing worlds", numbers[index], len(chosen), "")


def _remade(
    source: Pack, damaged: list[int], chosen: list[int], editor: PackEditor, tracker: BudgetTracker
) -> dict[int, tuple[World, bytes]]:
    """The damaged worlds of a finished edit, edited or copied again."""
    edited = [index for index in damaged if index in chosen]
    remade = {index: _as_it_was(source, index) for index in damaged}
    with Pool() as pool, closing(editor.outcomes(edited, tracker, pool)) as outcomes:
        for index, outcome in zip(edited, outcomes, strict=True):
            remade[index] = outcome.previewed or remade[index]
    return remade


def _finished(source: Pack, pack: Pack, chosen: list[int]) -> Edit:
    pairs = ((pack.info[index].id, source[index], pack[index]) for index in chosen)
    effects = {name: effect_of(base, world) for name, base, world in pairs if world != base}
    return _result(pack, effects, {name: _EARLIER for index in chosen if (name := pack.info[index].id) not in effects})


def _result(pack: Pack, effects: dict[str, EditEffect], failures: dict[str, str]) -> Edit:
    if failures:
        total = len(failures) + len(effects)
        _log.warning("%d of %d worlds could not be edited, and are as they were.", len(failures), total)
    warnings = {name: effect.warnings for name, effect in effects.items() if effect.warnings}
    return Edit(pack, {name: effect.difference for name, effect in effects.items()}, failures, warnings)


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
