"""Running an experiment's arms times its seeds, in parallel."""

import os
import shutil
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from simgen.coder.config import DEFAULT_ROUNDS, OFFLINE, CoderConfig, coder_keywords
from simgen.core.errors import InputError
from simgen.core.files.checksums import with_checksum
from simgen.core.files.journal import changed_settings
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.files.readers import to_data
from simgen.core.files.writers import write_json
from simgen.core.parallel.cluster import make_pool
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress, no_progress
from simgen.curriculum.loop import dry_run
from simgen.curriculum.resolved_config import ResolvedCoevolveConfig
from simgen.curriculum.spec import input_paths
from simgen.curriculum.world_cache import WorldCache, make_cache_folder
from simgen.experiments import results, trial
from simgen.experiments.remote import run_remote_trials
from simgen.experiments.report import write_report
from simgen.experiments.results import Experiment, ExperimentRecord, TrialResult
from simgen.experiments.spec import ResolvedExperiment, resolve_experiment
from simgen.experiments.suite import build_suite
from simgen.learn.config import ExperimentConfig, optional_path
from simgen.learn.presets import without_server_url
from simgen.learn.runs import reporting_save_errors
from simgen.llm.budget import Budget
from simgen.llm.cache import digest
from simgen.version import __version__

# Each local trial reports its steps in a file below this folder.
_PROGRESS = ".progress"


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
) -> Experiment:
    """Train each arm of an experiment with each seed, test every run on held-out worlds, and write a report.

    Args:
        file: An experiment's file, or the name of a built-in one, such as `quick`.
        out: The folder to write. It gets `report.html`, `results.csv`, `experiment.json` and the `runs`.
        workers: The number of runs that train at once.
        ray: The address of a Ray cluster to train on, or `auto`. Each node then has a pool of its own.
        pool: A folder in which runs share their built worlds. By default `out/pool`.
        resume: Whether to keep what is finished in `out`, and run the rest. The file may have gained arms and seeds,
            but none may have gone or changed.
        force: Whether to replace an experiment that is in `out`.
        progress: A function of `(task, done, total, note)`.
        model: The coder: "offline", which is rule-based, or a language model as "PROVIDER:NAME".
        critic: A vision model, as "PROVIDER:NAME", that judges each world.
        advisory: Whether to keep the worlds that the critic fails.
        strict: Whether to reject a world that lacks part of its request.
        rounds: The coder's most attempts at one program.
        tools: Whether the model calls tools. By default it does if it can.
        cache: A folder that stores the models' replies, and replays them for repeated calls.
        budget: Limits on the rounds, tokens and time that models may use.
        skills: The folder of learned skills: True for the user's own, or False for none.
        learn: Whether the coder may add to those skills.
        tool_checks: Whether the tool that runs a program also reports the checks' findings.
        suggestions: Whether a model without tools is offered lines of code that fix a finding.

    Returns:
        The finished experiment.

    Raises:
        InputError: If the file or a setting is not valid, or differs from the resumed experiment's.
        RejectedError: If a source of the curriculum or a group of the suite gives no valid world.

    Example:
        >>> import simgen
        >>> from pathlib import Path
        >>> _ = Path("yard.py").write_text("ground(6, 6)")
        >>> _ = Path("yards.yaml").write_text("{levels: [{family: yard.py}], worlds: 1, environment: {max_steps: 2}}")
        >>> _ = Path("suite.yaml").write_text("{seed: 0, worlds: 1, episodes: 4, groups: [{family: yard.py}]}")
        >>> arms = "{random: {teacher: random}}"
        >>> _ = Path("study.yaml").write_text(
        ...     f"{{curriculum: yards.yaml, suite: suite.yaml, arms: {arms}, seeds: [1], steps: 1, checkpoints: 1}}"
        ... )
        >>> simgen.run_experiment("study.yaml", "study").arms
        ('untrained', 'random')
    """
    config = ExperimentConfig(workers=workers, ray=ray, pool=optional_path(pool))
    coder = CoderConfig.from_options(**coder_keywords(locals()))
    if config.ray is not None and (config.pool is not None or coder.cache is not None):
        raise InputError(
            "The nodes of a cluster cannot reach a folder here. Leave out `pool=` and `cache=`, or `ray=`."
        )
    experiment = resolve_experiment(file, coder)
    record = _new_record(experiment)
    folder = Path(out).absolute()
    with InPlaceWriter(OutputFolder(Path(out), results.KIND, force, resume, _inputs(experiment, config))) as writer:
        if writer.is_resumed:
            stored = results.read_record(folder)
            _require_only_additions(stored, record, Path(out))
            record = replace(record, results=stored.results)
            writer.reopen()
        else:
            with writer.begin() as staging:
                _save(staging, record)
        _save(folder, record)
        cache_folder = make_cache_folder(config.pool or folder / "pool")
        specs = _remaining_trials(experiment, record, folder, cache_folder, config.workers)
        if specs:
            _run_trials(specs, record, make_pool(min(config.workers, len(specs)), config.ray), progress)
        finished = Experiment(out)
        write_report(finished)
    return finished


def _inputs(experiment: ResolvedExperiment, config: ExperimentConfig) -> tuple[Path, ...]:
    """The programs, packs and pool of worlds that the experiment reads."""
    sources = [source for arm in experiment.arm_configs.values() for source in arm.curriculum.sources]
    paths = input_paths([*sources, *experiment.suite.groups])
    return paths if config.pool is None else (*paths, config.pool)


def _new_record(experiment: ResolvedExperiment) -> ExperimentRecord:
    spec = experiment.spec
    arms = {arm: _arm_digest(config, spec.checkpoints) for arm, config in experiment.arm_configs.items()}
    worlds = [[group, world.content_digest] for group, world in experiment.suite.world_specs(experiment.body)]
    return ExperimentRecord(
        format=f"simgen-{results.KIND}",
        version=results.VERSION,
        simgen=__version__,
        title=spec.title,
        suite=digest(worlds)[:16],
        arms=arms,
        seeds=spec.seeds,
        compare=spec.compare,
    )


def _arm_digest(config: ResolvedCoevolveConfig, checkpoints: int) -> str:
    learner = without_server_url(config.preset).model_dump(mode="json", exclude={"steps"}, exclude_defaults=True)
    return digest([config.source, dry_run(config), learner, config.steps, checkpoints])[:16]


def _save(folder: Path, record: ExperimentRecord) -> None:
    with reporting_save_errors(folder):
        write_json(folder / results.HEAD, with_checksum(to_data(record)), indent=None)


def _require_only_additions(stored: ExperimentRecord, asked: ExperimentRecord, folder: Path) -> None:
    """Raise if the suite or a started arm or seed changed or was dropped, so no bad result can leave the report."""
    with_results = {result.arm for result in stored.results}
    begun_arms = {
        arm: arm_digest
        for arm, arm_digest in stored.arms.items()
        if arm in with_results or results.arm_folder(folder, arm).exists()
    }
    changes = []
    if stored.suite != asked.suite:
        changes.append("the suite has changed")
    for arm in changed_settings(begun_arms, asked.arms):
        changes.append(f"the arm {arm!r} {'has changed' if arm in asked.arms else 'is gone'}")
    for seed in sorted({result.seed for result in stored.results} - set(asked.seeds)):
        changes.append(f"the seed {seed} is gone")
    if changes:
        raise InputError(
            f"{folder} cannot be resumed, because {changes[0]}. Arms and seeds may only be added. "
            "Put the file back as it was, or choose another `out=`."
        )


def _remaining_trials(
    experiment: ResolvedExperiment, record: ExperimentRecord, folder: Path, cache_folder: Path, workers: int
) -> list[trial.TrialSpec]:
    seeds = experiment.spec.seeds
    kept = record.results
    is_unfinished = len(kept) < len(experiment.arm_configs) * len(seeds)
    if is_unfinished or any(result.has_region_spl for result in kept):
        # One table must not mix two kinds of SPL, so runs whose SPL is to the goal point are scored again.
        kept = tuple(result for result in kept if result.has_region_spl)
    done = {(result.arm, result.seed) for result in kept}
    seeds_with_untrained = {result.seed for result in kept if result.has_untrained_score}
    progress_folder = folder / _PROGRESS / uuid.uuid4().hex
    specs: list[trial.TrialSpec] = []
    # Trials that run side by side have different seeds, or they would all be building the same worlds.
    for batch_start in range(0, len(seeds), workers):
        for arm, config in experiment.arm_configs.items():
            for seed in seeds[batch_start : batch_start + workers]:
                if (arm, seed) in done:
                    continue
                spec = trial.TrialSpec(
                    arm=arm,
                    config=replace(config, seed=seed),
                    checkpoints=experiment.spec.checkpoints,
                    with_untrained=seed not in seeds_with_untrained,
                    suite=experiment.suite,
                    experiment_folder=folder,
                    cache_folder=cache_folder,
                    progress_file=progress_folder / str(len(specs)),
                )
                specs.append(spec)
                seeds_with_untrained.add(seed)
    return specs


def _run_trials(specs: Sequence[trial.TrialSpec], record: ExperimentRecord, pool: Pool, progress: Progress) -> None:
    """Run the trials, and save the record as each one finishes."""
    first = specs[0]
    total = len(record.arms) * len(record.seeds)
    done = total - len(specs)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, first.experiment_folder / _PROGRESS, ignore_errors=True)
        stack.callback(trial.clear_caches)
        stack.enter_context(pool)
        build_suite(first.suite, first.config.body, WorldCache(first.cache_folder), pool, progress)
        if pool.is_remote:
            progress("Training runs", done, total, "")
            finished = run_remote_trials(specs, pool)
        else:
            assert first.progress_file is not None
            steps = sum(spec.config.steps for spec in specs)
            watcher = _watch_progress(first.progress_file.parent, steps, lambda: f"{done} of {total} runs", progress)
            stack.enter_context(watcher)
            finished = pool.map(trial.run_trial, specs)
        for result in finished:
            record = _with_result(record, result)
            _save(first.experiment_folder, record)
            done += 1
            if pool.is_remote:
                progress("Training runs", done, total, "")


def _with_result(record: ExperimentRecord, result: TrialResult) -> ExperimentRecord:
    """Add or replace a result. A run that was only scored again keeps what was stored of its training."""
    others = []
    for stored in record.results:
        if (stored.arm, stored.seed) != (result.arm, result.seed):
            others.append(stored)
        elif not result.training:
            result = replace(stored, scores=result.scores, rescored=True)
    return replace(record, results=(*others, result))


@contextmanager
def _watch_progress(folder: Path, total_steps: int, note: Callable[[], str], progress: Progress) -> Iterator[None]:
    """Report the steps of all trials together. On exit `folder` is renamed, which stops any trial still training."""
    folder.mkdir(parents=True)
    stop = threading.Event()

    def watch() -> None:
        while not stop.wait(1):
            with suppress(OSError):
                steps = sum(int(file.read_text()) for file in folder.glob("[0-9]*"))
                progress("Training", min(steps, total_steps - 1), total_steps, note())

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
        progress("Training", total_steps, total_steps, note())
    finally:
        stop.set()
        thread.join()
        folder.rename(folder.with_suffix(".over"))
