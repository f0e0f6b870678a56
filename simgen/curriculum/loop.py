"""One round of co-evolution: the teacher orders, worlds arrive, the learner trains, and the teacher is told.

Co-evolution: a teacher chooses what the learner plays, and asks the coder for the worlds that it needs next.
"""

import logging
import os
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from simgen.coder.config import CoderConfig
from simgen.core.errors import InputError, require_whole
from simgen.core.files.output import InPlaceWriter, OutputFolder
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress, no_progress
from simgen.core.seeds import derive_seed
from simgen.curriculum import journal
from simgen.curriculum.archive import Entry
from simgen.curriculum.config import ResolvedCoevolveConfig
from simgen.curriculum.course import Course
from simgen.curriculum.envs import CurriculumEnvs
from simgen.curriculum.journal import Results, RoundRecord, WorldAdded
from simgen.curriculum.orders import Order
from simgen.curriculum.spec import Curriculum, WorldSource, load_curriculum, locate_curriculum
from simgen.curriculum.teachers import check_settings, make_teacher
from simgen.curriculum.teachers.base import Teacher, ValidatedTeacher
from simgen.curriculum.world_builder import BuildResult, SourcePrograms, WorldBuilder, WorldCache
from simgen.curriculum.world_cache import BuiltWorld, build, withdraw
from simgen.generation.family import RejectedError, Trial
from simgen.learn import runs
from simgen.learn.envs import require_learner
from simgen.learn.periodic_evaluation import TaughtLevel
from simgen.learn.trainer import Trainer, writing
from simgen.llm.budget import BudgetTracker
from simgen.packs.format import WorldInfo, world_info
from simgen.packs.pack import Pack
from simgen.packs.writer import write_manifest
from simgen.world.navigation import Sampling

_log = logging.getLogger(__name__)


@dataclass
class _Pending:
    """An order that enters before the round after `due` others. `wait` is set once it has been begun."""

    order: Order
    due: int
    wait: Callable[[], BuildResult] | None = None


class CurriculumLoop:
    """What enters when depends on the rounds alone, and never on how fast a worker is. So a run can be repeated."""

    def __init__(
        self,
        course: Course,
        teacher: ValidatedTeacher,
        programs: SourcePrograms,
        shop: WorldBuilder,
        room: CurriculumEnvs,
    ) -> None:
        self.course = course
        self._teacher, self._programs, self._shop, self._room = teacher, programs, shop, room
        self._pending: dict[int, _Pending] = {}
        self._infos: list[WorldInfo] = []
        self._serials_before = 0

    def open(self, folder: Path, progress: Progress) -> None:
        """Get the first worlds."""
        began = time.monotonic()
        orders, arrivals = self._exchange(folder, progress, opening=True)
        self._teacher.require_worlds()
        self._keep(folder, RoundRecord(0, orders, arrivals, waited=round(time.monotonic() - began, 3)))

    def recall(self, folder: Path, rounds: int, progress: Progress) -> None:
        """Tell a new teacher all that the run's own was told, as the archive grows as it did."""
        pack = Pack(folder / runs.ARCHIVE)
        pages = list(journal.read_rounds(folder, rounds))
        total = sum(arrival.order is not None for page in pages for arrival in page.arrivals)
        for number, page in enumerate(pages):
            self._enlist(page.orders)
            for arrival in page.arrivals:
                del self._pending[arrival.number]
                if arrival.order is not None:
                    self._admit(arrival.order, self._archived(pack, arrival.order))
                    progress("Reading the archive", len(self._infos), total, "")
            if number:
                self._tell(page)
        self._serials_before = pages[-1].results.started
        with writing(folder):
            journal.cut(folder, rounds)
            write_manifest(pack.path, pack.body, self._infos, sheet=False)

    def play_round(self, folder: Path, session: Trainer, progress: Progress, before_saving: Callable[[], None]) -> None:
        """It ends with a checkpoint."""
        course, began = self.course, time.monotonic()
        orders, arrivals = self._exchange(folder, progress, opening=False)
        probes, weights = self._teacher.probes(), self._teacher.weights()
        waited = time.monotonic() - began
        seed, left = derive_seed(course.seed, "scoring", course.round), course.total_steps - session.steps
        levels = course.archive.levels[probes]
        scored, steps = self._room.score(session.learner.policy(), levels, seed, left) if len(levels) else ([], 0)
        session.steps += steps
        self._room.choose(course.archive.levels, weights)
        session.evaluation_env = self._room.scoring_env
        played, evaluated = session.play_round(folder, progress, self._taught_level())
        began, offset = time.monotonic(), self._serials_before
        results = Results(
            tuple(replace(each, serial=each.serial + offset) for each in played),
            tuple((serial + offset, world) for serial, world in self._room.running),
            self._room.started + offset,
            tuple(scored),
            evaluated.overall,
            evaluated.on_level,
        )
        route_length, detour = np.average(course.archive.measures[:, :2], axis=0, weights=weights).round(3).tolist()
        page = RoundRecord(session.steps, orders, arrivals, results, route_length=route_length, detour=detour)
        self._tell(page)
        self._keep(folder, replace(page, waited=round(waited + time.monotonic() - began, 4)))
        before_saving()
        session.save(folder)
        level_note = [] if self._teacher.level is None else [f"level {self._teacher.level}"]
        session.report(progress, *level_note, f"{len(self._infos)} worlds")

    def _taught_level(self) -> TaughtLevel:
        level = self._teacher.level
        worlds = tuple(index for index, entry in enumerate(self.course.archive.worlds) if entry.order.source == level)
        return TaughtLevel(level, worlds, may_promote=level in self.course.levels[:-1])

    def _archived(self, pack: Pack, order: Order) -> BuiltWorld:
        """The archive's next world. A damaged one is built again from its order, if that gives the same world."""
        index = len(self._infos)
        try:
            return BuiltWorld.of(pack[index])
        except InputError:
            blueprint = self._shop.blueprint(order)
            built = build(blueprint, self._shop.stock.folder)
            if isinstance(built, Trial) or built.site.world.hash != pack.info[index].hash:
                raise
        withdraw(self._shop.stock.folder, blueprint.key, pack.path, _id(index))
        _log.warning("World %s of the archive was damaged, and has been built again.", _id(index))
        return built

    def _tell(self, page: RoundRecord) -> None:
        self.course.round, self.course.steps = self.course.round + 1, page.steps
        self._teacher.observe(page.results)

    def _keep(self, folder: Path, page: RoundRecord) -> None:
        with writing(folder):
            if page.arrivals:
                write_manifest(folder / runs.ARCHIVE, self._room.body, self._infos, sheet=False)
            self._programs.save(folder)
            self._shop.transcribe(folder)
            journal.append(folder, page)

    def _enlist(self, orders: Iterable[Order]) -> None:
        for order in orders:
            self._pending[self.course.ordered] = _Pending(order, self.course.round + order.delay)
            self.course.ordered += 1

    def _exchange(
        self, folder: Path, progress: Progress, opening: bool
    ) -> tuple[tuple[Order, ...], tuple[WorldAdded, ...]]:
        """The new orders, and the arrivals. The opening begins only what it needs, since its folder will move."""
        # The first round's orders were those of the opening.
        orders = self._teacher.orders() if opening or self.course.round else ()
        self._enlist(orders)
        due = [number for number, each in self._pending.items() if each.due <= self.course.round]
        for number in due if opening else sorted(self._pending, key=lambda number: self._pending[number].due):
            pending = self._pending[number]
            pending.wait = pending.wait or self._shop.begin(pending.order, self.course.archive)
        arrivals = []
        for count, number in enumerate(due, 1):
            delivery = self._pending.pop(number).wait()  # type: ignore[misc]
            arrivals.append(self._receive(folder, number, delivery))
            if len(due) > 3:
                progress("Building worlds", count, len(due), "")
        return tuple(orders), tuple(arrivals)

    def _receive(self, folder: Path, number: int, delivery: BuildResult) -> WorldAdded:
        if isinstance(delivery.result, Trial):
            self._require_hope(delivery.order, delivery.result)
            _log.info("A world of %s was rejected: %s", *(self._name(delivery.order), delivery.result.report.errors[0]))
            return WorldAdded(number, rejected=str(delivery.result.report.errors[0]))
        with writing(folder):
            withdraw(self._shop.stock.folder, delivery.key, folder / runs.ARCHIVE, _id(len(self._infos)))
        self._admit(delivery.order, delivery.result)
        return WorldAdded(number, delivery.order)

    def _require_hope(self, order: Order, trial: Trial) -> None:
        """A source that has never given a world, and has no other order that might, is a mistake in the curriculum."""
        others = [each.order for each in self.course.archive.worlds] + [each.order for each in self._pending.values()]
        if order.parent is None and not order.edits and all(each.source != order.source for each in others):
            summary = (
                f"No valid world came of {self._name(order)}. Change that part of the curriculum. Its best seed has:"
            )
            raise RejectedError(summary, self._shop.blueprint(order).family.program, trial.report)

    def _name(self, order: Order) -> str:
        return repr(self.course.names[order.source])

    def _admit(self, order: Order, built: BuiltWorld) -> None:
        episodes = self._room.add(built.site)
        known = self._room.task == "PointNav"
        measures = built.measures[episodes] if known else np.zeros((len(episodes), built.measures.shape[1]))
        self.course.archive.add(Entry(order, self.course.round, self.course.steps), episodes, measures)
        self._infos.append(world_info(built.site.world, _id(len(self._infos))))


def _id(index: int) -> str:
    return f"{index:04d}"


_OWN_POOL = ".pool"


def coevolve(
    curriculum: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    teacher: str | None = None,
    steps: int | None = None,
    seed: int | None = None,
    learner: str | os.PathLike[str] | None = None,
    learner_model: str | None = None,
    workers: int = 1,
    pool: str | os.PathLike[str] | None = None,
    resume: bool = False,
    force: bool = False,
    progress: Progress = no_progress,
    **coder: Any,
) -> runs.Run:
    """Train on a curriculum, given by name or path. The run's checked worlds are kept as a pack in `out/archive`.

    `teacher` is a name, by default `frontier`, or the `module:Class` of your own. `workers` counts the learner's
    process too, so from 2 on worlds are built while it trains. `pool` is a folder in which runs share their worlds.
    With `resume`, what is left out comes from the run in `out`. The other keywords are those of `generate`.
    """
    spec, folder = load_curriculum(curriculum), Path(out)
    check_settings(spec.teachers, locate_curriculum(curriculum))
    inputs = files_named_in(spec) if pool is None else (*files_named_in(spec), Path(pool))
    with InPlaceWriter(OutputFolder(folder, runs.KIND, force, resume, inputs)) as writer:
        record = runs.read_record(folder) if writer.is_resumed else None
        earlier = (folder, record) if record else None
        syllabus = ResolvedCoevolveConfig.of(spec, teacher, steps, seed, learner, learner_model, earlier)
        stock = None if pool is None else WorldCache(pool_folder(Path(pool)))
        follow_syllabus(syllabus, writer, record, workers, stock, progress, (), coder)
    return runs.Run(folder)


def files_named_in(curriculum: Curriculum) -> tuple[Path, ...]:
    """The programs and packs that a curriculum reads, if it names them by a path."""
    return files_of_sources([*curriculum.levels, *curriculum.space])


def files_of_sources(sources: Iterable[WorldSource]) -> tuple[Path, ...]:
    return tuple(Path(name) for source in sources for name in (source.family, source.base) if name)


def follow_syllabus(
    syllabus: ResolvedCoevolveConfig,
    writer: InPlaceWriter,
    record: runs.RunRecord | None,
    workers: int,
    stock: WorldCache | None,
    progress: Progress,
    marks: Sequence[float],
    coder: dict[str, Any],
) -> tuple[Trainer, Course]:
    """Train to the end of a syllabus, going on from a `record` if there is one.

    A snapshot is kept as each of the `marks`, shares of the steps, is passed.
    """
    require_whole("workers", workers, 1)
    terms, tracker, models = _engaged(syllabus, coder)
    source = syllabus.source | models
    folder = writer.path
    if record is not None:
        syllabus.require_same(record, source, folder)
    require_learner(syllabus.preset)
    programs, course, unguarded = _set_up(syllabus, terms, tracker, folder if record else None)
    teacher = ValidatedTeacher(syllabus.teacher, unguarded, course)
    with ExitStack() as stack:
        room = CurriculumEnvs(syllabus.preset, syllabus.options, syllabus.body, trains=True)
        stack.enter_context(closing(room))
        builders = stack.enter_context(Pool(max(1, workers - 1), apart=workers > 1))
        own = WorldCache(folder / _OWN_POOL)
        shop = stack.enter_context(closing(WorldBuilder(programs, terms, tracker, builders, stock or own)))
        schooling = CurriculumLoop(course, teacher, programs, shop, room)

        def begin() -> Trainer:
            earlier = (folder, record) if record else None
            diagnose = room.diagnosis(room.env)
            return Trainer(room.env, syllabus.preset, syllabus.seed, syllabus.steps, source, None, diagnose, earlier)

        def mark() -> None:
            before = session.rounds[-2].steps if len(session.rounds) > 1 else 0
            if any(before < share * syllabus.steps <= session.steps for share in marks):
                session.keep_snapshot()

        if record is None:
            # A run that is being replaced stays until the new one has its first worlds and its learner.
            with writer.begin() as staging:
                shop.stock = stock or WorldCache(staging / _OWN_POOL)
                schooling.open(staging, progress)
                (session := begin()).save(staging)
            shop.stock = stock or own
        else:
            writer.reopen()
            schooling.recall(folder, len(record.history), progress)
            session = begin()
            done = "has used its budget. To train it further, raise --steps"
            _log.info("%s %s.", folder, done if session.spent >= 1 else f"goes on from step {session.steps:,}")
        try:
            while session.spent < 1:
                schooling.play_round(folder, session, progress, mark)
        finally:
            shop.transcribe(folder)
    shutil.rmtree(own.folder, ignore_errors=True)
    return session, course


def dry_run(syllabus: ResolvedCoevolveConfig, coder: dict[str, Any]) -> dict[str, Any]:
    """Show the mistakes that a run would find, and give what decides the run but is not in its syllabus."""
    terms, tracker, models = _engaged(syllabus, coder)
    programs, _, teacher = _set_up(syllabus, terms, tracker, None)
    return {
        "settings": teacher.settings.model_dump(mode="json"),
        "programs": [programs.family(at).program for at, source in enumerate(programs.sources) if source.family],
        "models": [models["model"], models["critic"]],
    }


def _engaged(
    syllabus: ResolvedCoevolveConfig, coder: dict[str, Any]
) -> tuple[CoderConfig, BudgetTracker, dict[str, str | None]]:
    """The coder's terms and account, and the names of its model and its critic as a run stores them."""
    terms = CoderConfig.from_options(syllabus.body, Sampling(syllabus.curriculum.episodes), **coder)
    tracker = terms.new_tracker()
    settings = terms.job_settings(syllabus.seed)
    return terms, tracker, {"model": settings.model, "critic": settings.critic}


def _set_up(
    syllabus: ResolvedCoevolveConfig, terms: CoderConfig, tracker: BudgetTracker, resumed: Path | None
) -> tuple[SourcePrograms, Course, Teacher]:
    spec = syllabus.curriculum
    programs = SourcePrograms(spec, terms, tracker, syllabus.seed, resumed)
    course = Course(spec, syllabus.seed, syllabus.steps, programs.knobs)
    return programs, course, make_teacher(syllabus.teacher, course, spec.teachers)


def pool_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {path} as the pool: {error.strerror}. Choose another folder.") from None
    return path.absolute()
