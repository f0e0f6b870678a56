"""The job that makes one change to the worlds of a pack.

A world that cannot be edited is copied unchanged, and the result says why. If every edit fails, nothing is written.
"""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from simgen.coder.config import DEFAULT_ROUNDS, OFFLINE, CoderConfig, coder_keywords
from simgen.coder.edit.difference import Difference
from simgen.coder.edit.editor import EditEffect, EditLines, EditOutcome, PackEditor, effect_of
from simgen.coder.edit.recipe import edit_config, require_change
from simgen.coder.request import SceneRequest
from simgen.coder.usage import EditUsage, EditUsageLog
from simgen.core.errors import InputError, SimgenError, require_whole
from simgen.core.files.journal import ResumableJob, StagedSteps
from simgen.core.files.output import OutputFolder, clear_leftovers, is_pending
from simgen.core.parallel.pool import Pool, default_workers
from simgen.core.parallel.progress import Progress, no_progress
from simgen.jobs.config import JobConfig
from simgen.llm.budget import Budget
from simgen.packs import format as stored
from simgen.packs.operations import as_pack, fingerprints
from simgen.packs.pack import Pack, damaged_worlds
from simgen.packs.writer import drop_unfinished, replace_worlds, write_manifest, write_world
from simgen.render.pictures import preview_png
from simgen.scene.assets.catalogue import library_digest
from simgen.version import __version__
from simgen.world.hashing import content_digest
from simgen.world.navigation import DEFAULT_SAMPLING, Sampling
from simgen.world.world import World

_FAILED_EARLIER = "It had failed before the job was resumed. To see why, edit it alone with `worlds=`."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Edit:
    """The result of `edit`.

    Attributes:
        pack: The pack that was written. A world that could not be edited is copied unchanged.
        differences: What changed in each edited world, by the world's id.
        failures: Why each of the other chosen worlds could not be edited, by its id.
        warnings: Choices that were made and objects that were moved to make room, by the world's id.

    Example:
        >>> import simgen
        >>> pack = simgen.build(simgen.Family("ground(6, 6)\\nplace('crate')"), "yard")
        >>> result = simgen.edit(pack, "remove the crate", "edited")
        >>> result.ok, list(result.differences)
        (True, ['0000'])
    """

    pack: Pack
    differences: dict[str, Difference]
    failures: dict[str, str]
    warnings: dict[str, tuple[str, ...]]

    @property
    def ok(self) -> bool:
        """Whether every chosen world was edited."""
        return not self.failures


def edit(
    pack: Pack | str | os.PathLike[str],
    change: str,
    out: str | os.PathLike[str],
    *,
    worlds: Iterable[int] | None = None,
    workers: int | None = 1,
    force: bool = False,
    resume: bool = False,
    progress: Progress = no_progress,
    model: str = OFFLINE,
    critic: str | None = None,
    advisory: bool = False,
    strict: bool = False,
    rounds: int = DEFAULT_ROUNDS,
    tools: bool | None = None,
    cache: str | os.PathLike[str] | None = None,
    budget: Budget | None = None,
    skills: bool | str | os.PathLike[str] | None = True,
    learn: bool = True,
    tool_checks: bool = True,
    suggestions: bool = True,
) -> Edit:
    """Write a copy of a pack with one change made to its worlds. All else in each world stays where it is.

    Args:
        pack: A pack, or its path.
        change: What to change, in English.
        out: The folder to write. With `force`, it may be the pack's own.
        worlds: The indices of the worlds to change. By default all. The others are copied.
        workers: The number of processes in which the offline coder edits. None chooses it automatically.
        force: Whether to replace a pack that is in `out`. A user's own files there are kept.
        resume: Whether to finish an edit that was interrupted.
        progress: A function that is called with `(task, done, total, note)`.
        model: The coder: "offline", which is rule-based, or a language model as "PROVIDER:NAME".
        critic: A vision model, as "PROVIDER:NAME", that judges each world.
        advisory: Whether to keep the worlds that the critic fails.
        strict: Whether to reject a world that lacks part of its request.
        rounds: The most attempts at one program.
        tools: Whether the model calls tools. By default it does if it can.
        cache: A folder that stores the models' replies, and replays them for repeated calls.
        budget: Limits on the rounds, tokens and time that models may use.
        skills: The folder of learned skills: True for the user's own, or False for none.
        learn: Whether the coder may add to those skills.
        tool_checks: Whether the tool that runs a program also reports the checks' findings.
        suggestions: Whether a model without tools is offered lines of code that fix a finding.

    Returns:
        The new pack, and what changed in each world.

    Raises:
        SimgenError: The first world's error, if the change can be made to none of them. Nothing is then written.

    Example:
        >>> import simgen
        >>> pack = simgen.build(simgen.Family("ground(6, 6)\\nplace('crate')"), "yard")
        >>> result = simgen.edit(pack, "add a barrel", "edited")
        >>> result.pack[0].object_counts["barrel"]
        1
    """
    require_change(change)
    source = _open_source(pack, Path(out))
    coder = CoderConfig.from_options(source.body, _stored_sampling(source), **coder_keywords(locals()))
    config = JobConfig.from_arguments(locals(), coder)
    return EditJob(source, change, worlds, config).run(progress)


@dataclass(frozen=True)
class _EditStep:
    """A journal entry: one world of the new pack, edited or copied."""

    info: stored.WorldInfo
    failure: str | None
    lines: EditLines | None
    cost: EditUsage


def _open_source(pack: Pack | str | os.PathLike[str], out: Path) -> Pack:
    """Open the pack to edit. First recover from a killed in-place edit, which may have left the pack renamed."""
    clear_leftovers(OutputFolder(out, stored.KIND))
    return as_pack(pack)


def _stored_sampling(source: Pack) -> Sampling:
    """Return how a pack's episodes were sampled if it still records that, and else the default."""
    try:
        record = source.job
    except InputError:
        return DEFAULT_SAMPLING
    return DEFAULT_SAMPLING if record is None else record.settings.sampling


class EditJob:
    """A job that applies one `change` to the worlds of `source` at `indices`, or to all worlds if that is None."""

    def __init__(self, source: Pack, change: str, indices: Iterable[int] | None, config: JobConfig) -> None:
        self._source = source
        self._config = config
        self._output = OutputFolder(config.out, stored.KIND, force=config.force, resume=config.resume)
        self._require_safe_output()
        self._chosen = _choose_worlds(source, indices)
        self._scene_request = SceneRequest(change)
        self._coder = edit_config(config.coder)
        self._tracker = config.coder.new_tracker()
        self._editor = PackEditor(source, change, self._coder)
        self._effects: dict[str, EditEffect] = {}

    def run(self, progress: Progress = no_progress) -> Edit:
        self._coder.require_models(self._tracker)
        job = ResumableJob(self._output, self._settings_digest())
        if job.is_finished():
            return self._reopen_finished(job)
        workers = self._config.workers
        if workers is None:
            workers = default_workers(len(self._chosen))
        with job.steps(_EditStep) as steps, Pool(workers) as pool:
            usage_log = EditUsageLog(steps.folder, self._scene_request, self._coder)
            self._recall_edits(steps)
            remaining = [index for index in self._chosen if index >= len(steps.done)]
            with closing(self._editor.outcomes(remaining, self._tracker, pool)) as outcomes:
                self._write_worlds(steps, outcomes, usage_log, progress)
            write_manifest(steps.folder, self._source.body, [step.info for step in steps.done])
            usage_log.close({step.info.id: step.cost for step in steps.done})
        return self._result({step.info.id: step.failure for step in steps.done if step.failure is not None})

    def _require_safe_output(self) -> None:
        out = self._config.out
        source = self._source.path.resolve()
        if source in out.resolve().parents:
            raise InputError(f"{out} lies inside the pack that is being edited. Choose another `out=`.")
        if self._config.resume and source == out.resolve() and not is_pending(self._output):
            raise InputError(
                f"No edit of {out} is unfinished: this one was either finished, or not begun. "
                "Look at the pack before you repeat it with `force=True`, which would make the change again."
            )

    def _settings_digest(self) -> str:
        parts = [
            __version__,
            library_digest(),
            fingerprints(self._source, range(len(self._source))),
            self._scene_request.request,
            self._chosen,
            repr(self._coder.job_settings(0)),
        ]
        if self._coder.strict:
            parts.append("strict")
        return content_digest(parts)

    def _recall_edits(self, steps: StagedSteps[_EditStep]) -> None:
        """Take note of the edits that were made before an interruption."""
        chosen = set(self._chosen)
        for index, step in enumerate(steps.done):
            if index in chosen and step.failure is None:
                original = self._source[index]
                self._editor.recall(original, step.lines)
                edited = stored.read_world(steps.folder, step.info, self._source.body)
                self._effects[step.info.id] = effect_of(original, edited)

    def _write_worlds(
        self,
        steps: StagedSteps[_EditStep],
        outcomes: Iterator[EditOutcome],
        usage_log: EditUsageLog,
        progress: Progress,
    ) -> None:
        """Write each world that the new pack still lacks. `outcomes` has one item per chosen world, in order."""
        drop_unfinished(steps.folder, len(steps.done))
        positions = {index: position for position, index in enumerate(self._chosen, 1)}
        errors: dict[str, SimgenError] = {}
        for index in range(len(steps.done), len(self._source)):
            world_id = f"{index:04d}"
            outcome = next(outcomes) if index in positions else EditOutcome()
            if outcome.effect is not None:
                self._effects[world_id] = outcome.effect
            if outcome.error is not None:
                errors[world_id] = outcome.error
            if index == self._chosen[-1] and not self._effects:
                first_id, error = next(iter(errors.items()))
                if len(positions) > 1:
                    _log.warning(
                        "None of the %d worlds could be edited. The error is that of %s.", len(positions), first_id
                    )
                raise error
            world, preview = outcome.previewed or self._unedited(index)
            info = write_world(steps.folder, world_id, world, preview)
            failure = None if outcome.error is None else str(outcome.error)
            steps.record(_EditStep(info, failure, outcome.lines, usage_log.add_calls(outcome.tracker)))
            if index in positions:
                progress("Editing worlds", positions[index], len(positions), "")

    def _reopen_finished(self, job: ResumableJob) -> Edit:
        """Return the result of an edit that has already been published, after remaking its damaged worlds."""
        if damaged := damaged_worlds(Pack(self._config.out)):
            replace_worlds(job, self._remake(sorted(damaged)))
        pack = Pack(self._config.out)
        failures = {}
        for index in self._chosen:
            original = self._source[index]
            edited = pack[index]
            if edited == original:
                failures[pack.info[index].id] = _FAILED_EARLIER
            else:
                self._effects[pack.info[index].id] = effect_of(original, edited)
        return self._result(failures)

    def _remake(self, damaged: list[int]) -> dict[int, tuple[World, bytes]]:
        remade = {index: self._unedited(index) for index in damaged}
        to_edit = [index for index in damaged if index in self._chosen]
        with Pool() as pool, closing(self._editor.outcomes(to_edit, self._tracker, pool)) as outcomes:
            for index, outcome in zip(to_edit, outcomes, strict=True):
                if outcome.previewed is not None:
                    remade[index] = outcome.previewed
        return remade

    def _unedited(self, index: int) -> tuple[World, bytes]:
        """Return a world of the source, with its preview."""
        world = self._source[index]
        preview = self._source.preview(index)
        return world, preview.read_bytes() if preview.is_file() else preview_png(world)

    def _result(self, failures: dict[str, str]) -> Edit:
        if failures:
            total = len(failures) + len(self._effects)
            _log.warning("%d of %d worlds could not be edited, and are as they were.", len(failures), total)
        differences = {world_id: effect.difference for world_id, effect in self._effects.items()}
        warnings = {world_id: effect.warnings for world_id, effect in self._effects.items() if effect.warnings}
        return Edit(Pack(self._config.out), differences, failures, warnings)


def _choose_worlds(source: Pack, indices: Iterable[int] | None) -> list[int]:
    """Return the indices of the worlds to edit, in order and each once."""
    if not isinstance(indices, Iterable | None):
        raise InputError(f"worlds must be a list of indices, such as [0, 2], not {indices!r}.")
    chosen = list(range(len(source)) if indices is None else indices)
    for index in chosen:
        require_whole("Each of the worlds", index, 0)
        if index >= len(source):
            raise InputError(f"There is no world {index} in this pack. Choose from 0 to {len(source) - 1}.")
    if not chosen:
        raise InputError("There is no world to edit. Name at least one.")
    return sorted(set(map(int, chosen)))
