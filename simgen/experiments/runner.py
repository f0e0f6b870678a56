"""Running an experiment's arms times its seeds, in parallel."""

import os
import shutil
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from simgen.core.errors import InputError, require_whole
from simgen.core.files.checksums import with_checksum
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.files.readers import to_data
from simgen.core.files.writers import write_json
from simgen.core.parallel.cluster import make_pool
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress, no_progress
from simgen.curriculum.config import ResolvedCoevolveConfig
from simgen.curriculum.loop import dry_run, files_named_in, files_of_sources, pool_folder
from simgen.experiments import remote, results, trial
from simgen.experiments.examining import stock_suite
from simgen.experiments.report import write_report
from simgen.experiments.results import Experiment, ExperimentRecord, TrialResult
from simgen.experiments.spec import ResolvedExperiment, resolve_experiment
from simgen.learn.presets import without_server_url
from simgen.learn.trainer import writing
from simgen.llm.cache import digest
from simgen.version import __version__

_BEACONS = ".progress"


def run_experiment(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    workers: int = 1,
    ray: str | None = None,
    pool: str | os.PathLike[str] | None = None,
    resume: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
    **coder: Any,
) -> Experiment:
    """Run an experiment, given by name or path, and write `report.html` and `results.csv` in `out`.

    `workers` runs train at once. They share their worlds in `pool`, by default `out/pool`. With `resume`, what is
    finished is kept, and the file may have gained arms and seeds. With the address of a `ray` cluster, the runs train
    there, and each node has a pool of its own. The other keywords are those of `generate`.
    """
    require_whole("workers", workers, 1)
    if ray is not None and (pool is not None or coder.get("cache") is not None):
        raise InputError("The nodes of a cluster cannot reach a folder here. Leave out --pool and --cache, or --ray.")
    design, folder = resolve_experiment(file), Path(out).absolute()
    arms = {arm: _digest(each, design.spec.checkpoints, coder) for arm, each in design.arm_configs.items()}
    record = _blank_record(design, arms)
    with InPlaceWriter(OutputFolder(Path(out), results.KIND, force, resume, _inputs(design, pool))) as writer:
        if writer.is_resumed:
            record = _continued(results.read_record(folder), record, Path(out))
            writer.reopen()
        else:
            with writer.begin() as staging:
                _save(staging, record)
        _save(folder, record)
        stock = pool_folder(folder / "pool" if pool is None else Path(pool))
        if waiting := _assignments(design, record, folder, stock, workers, coder):
            _run(waiting, record, make_pool(min(workers, len(waiting)), ray), progress)
        write_report(found := Experiment(out))
    return found


def _inputs(design: ResolvedExperiment, pool: str | os.PathLike[str] | None) -> tuple[Path, ...]:
    """The programs, packs and pool of worlds that the experiment reads."""
    files = [file for syllabus in design.arm_configs.values() for file in files_named_in(syllabus.curriculum)]
    files += files_of_sources(design.suite.groups)
    if pool is not None:
        files.append(Path(pool))
    return tuple(files)


def _save(folder: Path, record: ExperimentRecord) -> None:
    with writing(folder):
        write_json(folder / results.HEAD, with_checksum(to_data(record)), indent=None)


def _blank_record(design: ResolvedExperiment, arms: dict[str, str]) -> ExperimentRecord:
    spec, body = design.spec, next(iter(design.arm_configs.values())).body
    suite = digest([[group, each.content] for group, each in design.suite.blueprints(body)])[:16]
    head = f"simgen-{results.KIND}", results.VERSION, __version__
    return ExperimentRecord(*head, spec.title, suite, arms, spec.seeds, spec.compare)


def _digest(syllabus: ResolvedCoevolveConfig, checkpoints: int, coder: dict[str, Any]) -> str:
    learner = without_server_url(syllabus.preset).model_dump(mode="json", exclude={"steps"}, exclude_defaults=True)
    return digest([syllabus.source, dry_run(syllabus, coder), learner, syllabus.steps, checkpoints])[:16]


def _continued(stored: ExperimentRecord, asked: ExperimentRecord, folder: Path) -> ExperimentRecord:
    """Results are never dropped, so that an arm or a seed which came out badly cannot quietly leave the report."""
    changes = ["the suite has changed"] * (stored.suite != asked.suite)
    for arm in stored.arms:
        is_begun = any(each.arm == arm for each in stored.results) or results.run_folder(folder, arm, 0).parent.exists()
        if is_begun and asked.arms.get(arm) != stored.arms[arm]:
            changes.append(f"the arm {arm!r} {'has changed' if arm in asked.arms else 'is gone'}")
    changes += [f"the seed {seed} is gone" for seed in sorted({r.seed for r in stored.results} - set(asked.seeds))]
    if changes:
        raise InputError(
            f"{folder} cannot be resumed, because {changes[0]}. Arms and seeds may only be added. "
            "Put the file back as it was, or choose another --out."
        )
    return replace(asked, results=stored.results)


def _assignments(
    design: ResolvedExperiment, record: ExperimentRecord, folder: Path, stock: Path, workers: int, coder: dict[str, Any]
) -> list[trial.TrialSpec]:
    spec, beacons = design.spec, folder / _BEACONS / uuid.uuid4().hex
    kept = record.results
    if len(kept) < len(design.arm_configs) * len(spec.seeds) or any(result.has_region_spl for result in kept):
        # One table must not mix two kinds of SPL, so the runs with the earlier kind are scored again.
        kept = tuple(result for result in kept if result.has_region_spl)
    done = {(result.arm, result.seed) for result in kept}
    untrained = {result.seed for result in kept if not result.scores[0].steps}
    waiting: list[trial.TrialSpec] = []
    # Runs side by side have different seeds, or they would all be building the same worlds.
    for first in range(0, len(spec.seeds), workers):
        for arm, syllabus in design.arm_configs.items():
            for seed in (seed for seed in spec.seeds[first : first + workers] if (arm, seed) not in done):
                what = arm, replace(syllabus, seed=seed), spec.checkpoints, seed not in untrained, design.suite
                waiting.append(trial.TrialSpec(*what, folder, stock, beacons / str(len(waiting)), coder))
                untrained.add(seed)
    return waiting


def _run(waiting: Sequence[trial.TrialSpec], record: ExperimentRecord, pool: Pool, progress: Progress) -> None:
    first = waiting[0]
    total = len(record.arms) * len(record.seeds)
    before = total - len(waiting)
    notes = [f"{before} of {total} runs"]
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, first.experiment / _BEACONS, ignore_errors=True)
        stack.callback(trial.forget)
        stock_suite(first.suite, first.syllabus.body, first.pool, stack.enter_context(pool), progress)
        if pool.is_remote:
            progress("Training runs", before, total, "")
            finished = remote.carry_out_all(waiting, pool)
        else:
            assert first.beacon is not None
            steps = sum(each.syllabus.steps for each in waiting)
            stack.enter_context(_watching(first.beacon.parent, steps, notes, progress))
            finished = pool.map(trial.run_trial, waiting)
        for done, result in enumerate(finished, before + 1):
            record = _with_result(record, result)
            _save(first.experiment, record)
            notes[0] = f"{done} of {total} runs"
            if pool.is_remote:
                progress("Training runs", done, total, "")


def _with_result(record: ExperimentRecord, result: TrialResult) -> ExperimentRecord:
    """A run that was only scored again keeps what was stored of its training."""
    others = []
    for stored in record.results:
        if (stored.arm, stored.seed) != (result.arm, result.seed):
            others.append(stored)
        elif not result.training:
            result = replace(stored, scores=result.scores, rescored=True)
    return replace(record, results=(*others, result))


@contextmanager
def _watching(beacons: Path, steps: int, notes: Sequence[str], progress: Progress) -> Iterator[None]:
    """Report the steps of all runs together. At the end, those that still train are told to stop."""
    beacons.mkdir(parents=True)
    over = threading.Event()

    def watch() -> None:
        while not over.wait(1):
            with suppress(OSError):
                taken = sum(int(beacon.read_text()) for beacon in beacons.glob("[0-9]*"))
                progress("Training", min(taken, steps - 1), steps, notes[0])

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
        progress("Training", steps, steps, notes[0])
    finally:
        over.set()
        watcher.join()
        beacons.rename(beacons.with_suffix(".over"))
