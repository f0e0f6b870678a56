"""Running an experiment's arms times its seeds, in parallel."""

import os
import shutil
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from simgen.coder.engaging import CoderOptions
from simgen.curriculum.coevolution import pool_folder, rehearse
from simgen.curriculum.syllabus import Syllabus
from simgen.errors import InputError, require_whole
from simgen.experiments import results, trial
from simgen.experiments.examining import stock_suite
from simgen.experiments.report import write_report
from simgen.experiments.results import Record
from simgen.experiments.spec import Design, load_design
from simgen.experiments.summary import Experiment
from simgen.files.locking import locked
from simgen.files.reading import to_data
from simgen.files.writing import staged_folder, write_json
from simgen.jobs.pool import Pool
from simgen.jobs.progress import Progress, silent
from simgen.learn.preset import storable
from simgen.learn.runs import require_intent
from simgen.learn.session import writing
from simgen.llm.cache import digest
from simgen.version import __version__

_BEACONS = ".progress"


def run_experiment(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    workers: int = 1,
    pool: str | os.PathLike[str] | None = None,
    resume: bool = False,
    force: bool = False,
    progress: Progress = silent,
    **coder: Unpack[CoderOptions],
) -> Experiment:
    """Run an experiment, given by name or path, and write `report.html` and `results.csv` in `out`.

    `workers` runs train at once. They share their worlds in `pool`, by default `out/pool`. With `resume`, what is
    finished is kept, and the file may have gained arms and seeds. The other keywords are those of `generate`.
    """
    require_whole("workers", workers, 1)
    design, folder = load_design(file), Path(out).absolute()
    arms = {arm: _digest(each, design.spec.checkpoints, coder) for arm, each in design.syllabuses.items()}
    record, busy = _blank_record(design, arms), f"{out} is being run by another process. Stop that, or wait for it."
    require_intent(Path(out), "an experiment", exists := (folder / results.HEAD).is_file(), resume, force)
    if not exists:
        _begin(Path(out), record, force)
    elif force:
        with locked(folder, busy):
            _begin(Path(out), record, force)
    with locked(folder, busy):
        if exists and resume:
            record = _continued(results.read_record(folder), record, Path(out))
        _run(
            design,
            record,
            folder,
            pool_folder(folder / "pool" if pool is None else Path(pool)),
            workers,
            progress,
            coder,
        )
        write_report(found := Experiment(out))
    return found


def _begin(folder: Path, record: Record, force: bool) -> None:
    with staged_folder(folder, results.KIND, results.HEAD, force) as staging:
        _save(staging, record)


def _save(folder: Path, record: Record) -> None:
    with writing(folder):
        write_json(folder / results.HEAD, to_data(record), indent=None)


def _blank_record(design: Design, arms: dict[str, str]) -> Record:
    spec, body = design.spec, next(iter(design.syllabuses.values())).body
    suite = digest([[group, each.content] for group, each in design.suite.blueprints(body)])[:16]
    head = f"simgen-{results.KIND}", results.VERSION, __version__
    return Record(*head, spec.title, suite, arms, spec.seeds, spec.compare)


def _digest(syllabus: Syllabus, checkpoints: int, coder: CoderOptions) -> str:
    learner = storable(syllabus.preset).model_dump(mode="json", exclude={"steps"}, exclude_defaults=True)
    return digest([syllabus.source, rehearse(syllabus, coder), learner, syllabus.steps, checkpoints])[:16]


def _continued(stored: Record, asked: Record, folder: Path) -> Record:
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


def _run(
    design: Design, record: Record, folder: Path, stock: Path, workers: int, progress: Progress, coder: CoderOptions
) -> None:
    spec, beacons = design.spec, folder / _BEACONS / uuid.uuid4().hex
    done = {(result.arm, result.seed) for result in record.results}
    untrained = {result.seed for result in record.results if not result.scores[0].steps}
    waiting: list[trial.Assignment] = []
    # Runs side by side have different seeds, or they would all be building the same worlds.
    for first in range(0, len(spec.seeds), workers):
        for arm, syllabus in design.syllabuses.items():
            for seed in (seed for seed in spec.seeds[first : first + workers] if (arm, seed) not in done):
                what = arm, replace(syllabus, seed=seed), spec.checkpoints, seed not in untrained, design.suite
                waiting.append(trial.Assignment(*what, folder, stock, beacons / str(len(waiting)), coder))
                untrained.add(seed)
    _save(folder, record)
    if not waiting:
        return
    notes = [f"{len(done)} of {len(done) + len(waiting)} runs"]
    try:
        with Pool(min(workers, len(waiting))) as pool:
            stock_suite(design.suite, waiting[0].syllabus.body, stock, pool, progress)
            with _watching(beacons, sum(each.syllabus.steps for each in waiting), notes, progress):
                for result in pool.map(trial.carry_out, waiting):
                    _save(folder, record := replace(record, results=(*record.results, result)))
                    notes[0] = f"{len(record.results)} of {len(done) + len(waiting)} runs"
    finally:
        trial.forget()
        shutil.rmtree(beacons.parent, ignore_errors=True)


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
