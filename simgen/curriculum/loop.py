"""Co-evolution: a teacher chooses the levels that a learner trains on, and orders the worlds that it needs next.

`CurriculumLoop._play_round` is a whole round, from the teacher's orders to the checkpoint. A world enters a fixed
number of rounds after it was ordered, however fast the workers are, so a run is the same with any number of them.

A level is a world and one of its episodes. A stage is one of a curriculum's sources from easy to hard, which its file,
`Course.levels` and `Teacher.level` call levels too.
"""

import logging
import os
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from simgen.coder.config import DEFAULT_ROUNDS, OFFLINE, CoderConfig, coder_keywords
from simgen.core.errors import InputError
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.seeds import derive_seed
from simgen.curriculum.archive import Entry
from simgen.curriculum.course import Course
from simgen.curriculum.envs import CurriculumEnvs
from simgen.curriculum.journal import OrderOutcome, Results, RoundRecord, read_rounds, round_journal
from simgen.curriculum.orders import Order
from simgen.curriculum.resolved_config import ResolvedCoevolveConfig, resolve_new_run, resolve_resumed_run
from simgen.curriculum.spec import input_paths, load_curriculum, locate_curriculum
from simgen.curriculum.teachers.base import ValidatedTeacher
from simgen.curriculum.teachers.lookup import check_settings, make_teacher
from simgen.curriculum.world_builder import BuildResult, SourcePrograms, WorldBuilder
from simgen.curriculum.world_cache import BuiltWorld, WorldCache, make_cache_folder
from simgen.generation.family import RejectedError, Trial
from simgen.learn import runs
from simgen.learn.config import CoevolveConfig, optional_path
from simgen.learn.learner import require_learner
from simgen.learn.monitor import Outcome
from simgen.learn.periodic_evaluation import CurrentStage
from simgen.learn.trainer import Trainer
from simgen.llm.budget import Budget
from simgen.packs.format import WorldInfo, world_info
from simgen.packs.pack import Pack
from simgen.packs.writer import write_manifest

# The run's private world cache, used when there is no shared one. It is deleted when the run has finished.
_OWN_CACHE = ".pool"
_log = logging.getLogger(__name__)


def coevolve(
    curriculum: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    teacher: str | None = None,
    steps: int | None = None,
    seed: int | None = None,
    learner: str | Path | None = None,
    learner_model: str | None = None,
    workers: int = 1,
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
) -> runs.Run:
    """Train a policy on a curriculum, with a teacher that chooses its levels and orders new worlds as it improves.

    The run is saved after every round, and its worlds are kept as a pack in `out/archive`. Omitted settings come from
    the curriculum, or with `resume` from the run in `out`.

    Args:
        curriculum: A curriculum's file, or the name of a built-in one, such as `indoor`.
        out: The run folder to write.
        teacher: A built-in teacher's name, by default `frontier`, or the `module:Class` of your own `Teacher`.
        steps: The budget, rounded up to a whole round. Steps that a teacher spends on scoring levels count.
        seed: The seed, 0 by default. With the offline coder, the same seed gives the same worlds and weights.
        learner: A preset's name or file, or the `module:Class` of your own `Learner`.
        learner_model: The model, as `PROVIDER:NAME`, that navigates for the learner `rules`.
        workers: The number of processes. One trains, and the others build worlds meanwhile.
        pool: A folder in which runs share their built worlds.
        resume: Whether to go on from the last round in `out`. Only `steps` may change.
        force: Whether to replace a run that is in `out`.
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
        The finished run.

    Raises:
        InputError: If the curriculum or a setting is not valid, or differs from the resumed run's.
        RejectedError: If one of the curriculum's sources gives no valid world.

    Example:
        >>> import simgen
        >>> from pathlib import Path
        >>> text = "{levels: [{request: a yard with a crate}], worlds: 2, episodes: 4, environment: {max_steps: 2}}"
        >>> _ = Path("yards.yaml").write_text(text)
        >>> run = simgen.coevolve("yards.yaml", "run", teacher="plr", steps=1)
        >>> len(simgen.load_pack(run.path / "archive"))
        2
    """
    config = CoevolveConfig(
        teacher=teacher,
        learner=learner,
        learner_model=learner_model,
        steps=steps,
        seed=seed,
        workers=workers,
        pool=optional_path(pool),
    )
    coder = CoderConfig.from_options(**coder_keywords(locals()))
    spec = load_curriculum(curriculum)
    check_settings(spec.teachers, locate_curriculum(curriculum))
    inputs = input_paths(spec.sources)
    if config.pool is not None:
        inputs += (config.pool,)
    with InPlaceWriter(OutputFolder(Path(out), runs.KIND, force, resume, inputs)) as writer:
        resumed = runs.run_to_resume(writer)
        resolved = (
            resolve_resumed_run(spec, config, coder, resumed) if resumed else resolve_new_run(spec, config, coder)
        )
        shared = None if config.pool is None else WorldCache(make_cache_folder(config.pool))
        CurriculumLoop(resolved, writer, resumed, workers=config.workers, shared_cache=shared, progress=progress).run()
    return runs.Run(out)


@dataclass
class _PendingOrder:
    """An order whose world enters once `due_round` rounds have been played. `wait` is set when its build begins."""

    order: Order
    due_round: int
    wait: Callable[[], BuildResult] | None = None


class CurriculumLoop:
    """A co-evolution run: a teacher, a builder of worlds and a trainer, in rounds.

    `run` sets `trainer`. `snapshot_shares` are fractions of the step budget at which to keep a snapshot of the policy.
    """

    trainer: Trainer

    def __init__(
        self,
        config: ResolvedCoevolveConfig,
        writer: InPlaceWriter,
        resumed: runs.StoredRun | None,
        *,
        workers: int = 1,
        shared_cache: WorldCache | None = None,
        snapshot_shares: Sequence[float] = (),
        progress: Progress = no_progress,
    ) -> None:
        if resumed:
            config.require_same_as(resumed)
        require_learner(config.preset)
        self._config = config
        self._writer = writer
        self._resumed = resumed
        self._folder = writer.path
        self._shared_cache = shared_cache
        self._snapshot_shares = snapshot_shares
        self._progress = progress

        self._programs = SourcePrograms(config, resumed.folder if resumed else None)
        self.course = Course(config.curriculum, config.seed, config.steps, self._programs.parameter_ranges)
        teacher = make_teacher(config.teacher, self.course, config.curriculum.teachers)
        self._teacher = ValidatedTeacher(config.teacher, teacher, self.course)
        self._envs = CurriculumEnvs(config)
        self._workers = Pool(max(1, workers - 1), apart=workers > 1)
        self._builder = WorldBuilder(self._programs, self._workers, self._cache_for(self._folder))
        self._pending: dict[int, _PendingOrder] = {}
        self._world_infos: list[WorldInfo] = []
        # A new simulator numbers its episodes from 0, so a resumed run offsets them by the count started earlier.
        self._serial_offset = 0

    def run(self) -> None:
        """Train until the budget of steps is used."""
        with closing(self._envs), self._workers, closing(self._builder):
            if self._resumed:
                self._resume(self._resumed)
            else:
                self._start()
            try:
                while self.trainer.spent < 1:
                    self._play_round()
            finally:
                self._builder.write_transcript(self._folder)
        shutil.rmtree(self._folder / _OWN_CACHE, ignore_errors=True)

    def _play_round(self) -> None:
        course, trainer = self.course, self.trainer
        began = time.monotonic()

        # 1. The teacher orders worlds, and those that are due enter the archive. `_start` placed the first orders.
        orders = self._teacher.orders() if course.round > 0 else ()
        self._queue(orders)
        self._begin_building(sorted(self._pending.values(), key=lambda pending: pending.due_round))
        arrivals = self._add_due_worlds()

        # 2. The teacher names levels to score, and says how likely each level is to be trained on.
        probes = self._teacher.probes()
        weights = self._teacher.weights()
        waited = time.monotonic() - began

        # 3. The current policy plays the levels to score. Those steps come out of the budget.
        scored: list[Outcome] = []
        if len(probes) > 0:
            scored, scoring_steps = self._envs.play(
                trainer.learner.policy(),
                course.archive.levels[probes],
                seed=derive_seed(course.seed, "scoring", course.round),
                max_steps=course.total_steps - trainer.steps,
            )
            trainer.steps += scoring_steps

        # 4. The learner trains on levels that are sampled by the weights, and is evaluated if that is due.
        self._envs.set_level_weights(course.archive.levels, weights)
        played, evaluated = trainer.train_round(self._folder, self._current_stage())
        if any(course.steps < share * course.total_steps <= trainer.steps for share in self._snapshot_shares):
            trainer.keep_snapshot()
        trained_at = time.monotonic()

        # 5. The round is counted, and the teacher is told the results.
        offset = self._serial_offset
        results = Results(
            played=tuple(replace(outcome, serial=outcome.serial + offset) for outcome in played),
            running=tuple((serial + offset, world) for serial, world in self._envs.running_episodes),
            started=self._envs.episodes_started + offset,
            scored=tuple(scored),
            evaluated=evaluated.overall,
            level_evaluated=evaluated.on_stage,
        )
        self._advance_and_observe(results, trainer.steps)
        waited += time.monotonic() - trained_at

        # 6. The round goes into the journal. Then comes the checkpoint, which says how many of its rounds count.
        lengths_and_detours = course.archive.measures[:, :2]
        route_length, detour = np.average(lengths_and_detours, axis=0, weights=weights).round(3).tolist()
        self._record(RoundRecord(trainer.steps, orders, arrivals, results, round(waited, 4), route_length, detour))
        trainer.save(self._folder)
        notes = [f"{len(course.archive.worlds)} worlds"]
        if self._teacher.level is not None:
            notes.insert(0, f"level {self._teacher.level}")
        trainer.report_progress(*notes)

    def _start(self) -> None:
        """Build the first worlds and make the learner. A run that is being replaced stays until that has worked."""
        began = time.monotonic()
        with self._writer.begin() as staging:
            self._use_folder(staging)
            orders = self._teacher.orders()
            self._queue(orders)
            # Later worlds are not begun yet, since the folder is about to move.
            self._begin_building(pending for pending in self._pending.values() if pending.due_round <= 0)
            arrivals = self._add_due_worlds()
            self._teacher.require_worlds()
            self._record(RoundRecord(0, orders, arrivals, waited=round(time.monotonic() - began, 3)))
            self._make_trainer()
            self.trainer.save(staging)
        self._use_folder(self._writer.path)

    def _resume(self, run: runs.StoredRun) -> None:
        """Replay the journal up to the checkpoint: the archive grows as it did, and the teacher is told every round."""
        self._writer.reopen()
        pack = Pack(run.folder / runs.ARCHIVE)
        records = list(read_rounds(run.folder, len(run.record.history)))
        total_worlds = sum(len(record.added) for record in records)
        for number, record in enumerate(records):
            self._queue(record.orders)
            for arrival in record.arrivals:
                del self._pending[arrival.number]
            for order in record.added:
                self._add_world(order, self._load_or_rebuild(pack, order))
                self._progress("Reading the archive", len(self._world_infos), total_worlds, "")
            if number > 0:
                self._advance_and_observe(record.results, record.steps)
        self._serial_offset = records[-1].results.started
        with runs.reporting_save_errors(run.folder):
            round_journal(run.folder).truncate(len(records))
            write_manifest(pack.path, pack.body, self._world_infos, sheet=False)

        self._make_trainer()
        if self.trainer.spent >= 1:
            _log.info("%s has used its budget. To train it further, raise `steps=`.", run.folder)
        else:
            _log.info("%s goes on from step %s.", run.folder, f"{self.trainer.steps:,}")

    def _queue(self, orders: Iterable[Order]) -> None:
        for order in orders:
            self._pending[self.course.ordered] = _PendingOrder(order, self.course.round + order.delay)
            self.course.ordered += 1

    def _begin_building(self, pending_orders: Iterable[_PendingOrder]) -> None:
        for pending in pending_orders:
            if pending.wait is None:
                pending.wait = self._builder.submit(pending.order, self.course.archive)

    def _add_due_worlds(self) -> tuple[OrderOutcome, ...]:
        """Wait for the worlds that are due, and add the valid ones to the archive."""
        due = [number for number, pending in self._pending.items() if pending.due_round <= self.course.round]
        arrivals = []
        for number in due:
            wait = self._pending.pop(number).wait
            assert wait is not None
            result = wait()
            if isinstance(result.built, Trial):
                arrivals.append(OrderOutcome(number, rejected=self._reject(result.order, result.built)))
            else:
                with runs.reporting_save_errors(self._folder):
                    self._builder.cache.copy_to_pack(result.key, self._folder / runs.ARCHIVE, self._next_world_id)
                self._add_world(result.order, result.built)
                arrivals.append(OrderOutcome(number, result.order))
            if len(due) > 3:
                self._progress("Building worlds", len(arrivals), len(due), "")
        return tuple(arrivals)

    def _add_world(self, order: Order, built: BuiltWorld) -> None:
        episodes = self._envs.add_world(built.loaded)
        if self._envs.task.uses_stored_episodes:
            route_features = built.route_features[episodes]
        else:
            route_features = self._envs.task.route_features(built.loaded, episodes)
        self.course.archive.add(Entry(order, self.course.round, self.course.steps), episodes, route_features)
        self._world_infos.append(world_info(built.world, self._next_world_id))

    def _reject(self, order: Order, trial: Trial) -> str:
        """Log and return why a world failed.

        Raise instead if the curriculum is at fault: an unedited world failed, and its source has no world in the
        archive and no pending order.
        """
        name = repr(self.course.names[order.source])
        viable_sources = {*self.course.archive.sources, *(pending.order.source for pending in self._pending.values())}
        if order.parent is None and not order.edits and order.source not in viable_sources:
            summary = f"No valid world came of {name}. Change that part of the curriculum. Its best seed has:"
            raise RejectedError(summary, self._builder.world_spec(order).family.program, trial.report)
        _log.info("A world of %s was rejected: %s", name, trial.report.errors[0])
        return str(trial.report.errors[0])

    def _load_or_rebuild(self, pack: Pack, order: Order) -> BuiltWorld:
        """Load the archive's next world. If it is damaged, rebuild it from its order, which must give the same hash."""
        index = len(self._world_infos)
        try:
            return BuiltWorld.from_world(pack[index])
        except InputError:
            spec = self._builder.world_spec(order)
            built = self._builder.cache.get_or_build(spec)
            if isinstance(built, Trial) or built.world.hash != pack.info[index].hash:
                raise
        self._builder.cache.copy_to_pack(spec.key, pack.path, self._next_world_id)
        _log.warning("World %s of the archive was damaged, and has been built again.", self._next_world_id)
        return built

    def _current_stage(self) -> CurrentStage:
        stage = self._teacher.level
        worlds = tuple(index for index, source in enumerate(self.course.archive.sources.tolist()) if source == stage)
        return CurrentStage(stage, worlds, may_promote=stage in self.course.levels[:-1])

    def _advance_and_observe(self, results: Results, steps: int) -> None:
        """Count a round that ended at `steps`, and then tell the teacher its results."""
        self.course.round += 1
        self.course.steps = steps
        self._teacher.observe(results)

    def _record(self, record: RoundRecord) -> None:
        """Append a round to the journal, after the files that it refers to."""
        with runs.reporting_save_errors(self._folder):
            if record.arrivals:
                write_manifest(self._folder / runs.ARCHIVE, self._programs.coder.body, self._world_infos, sheet=False)
            self._programs.save(self._folder)
            self._builder.write_transcript(self._folder)
            round_journal(self._folder).append(record)

    def _make_trainer(self) -> None:
        self.trainer = Trainer(
            self._config.training,
            self._envs.train_env,
            self._envs.eval_env,
            resumed=self._resumed,
            classify_failure=self._envs.failure_classifier(self._envs.train_env),
            progress=self._progress,
        )

    def _use_folder(self, folder: Path) -> None:
        self._folder = folder
        self._builder.cache = self._cache_for(folder)

    def _cache_for(self, folder: Path) -> WorldCache:
        return self._shared_cache or WorldCache(folder / _OWN_CACHE)

    @property
    def _next_world_id(self) -> str:
        return f"{len(self._world_infos):04d}"


def dry_run(config: ResolvedCoevolveConfig) -> dict[str, Any]:
    """Validate a run without starting it. Return what else determines it: teacher settings, programs and models."""
    programs = SourcePrograms(config)
    course = Course(config.curriculum, config.seed, config.steps, programs.parameter_ranges)
    teacher = make_teacher(config.teacher, course, config.curriculum.teachers)
    return {
        "settings": teacher.settings.model_dump(mode="json"),
        "programs": [programs.family(index).program for index, source in enumerate(programs.sources) if source.family],
        "models": [config.models["model"], config.models["critic"]],
    }
