"""Co-evolution: a teacher chooses what the learner plays, and asks the coder for the worlds that it needs next."""

import logging
import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from simgen.coder.config import CoderConfig
from simgen.curriculum.classroom import CurriculumEnvs
from simgen.curriculum.course import Course
from simgen.curriculum.guarding import ValidatedTeacher
from simgen.curriculum.programs import SourcePrograms
from simgen.curriculum.schooling import CurriculumLoop
from simgen.curriculum.source import WorldSource
from simgen.curriculum.spec import Curriculum, load_curriculum, locate_curriculum
from simgen.curriculum.syllabus import ResolvedCoevolveConfig
from simgen.curriculum.teachers import check_settings, make_teacher
from simgen.curriculum.teachers.teacher import Teacher
from simgen.curriculum.workshop import WorldBuilder, WorldCache
from simgen.errors import InputError, require_whole
from simgen.files.growing import InPlaceWriter
from simgen.files.output import OutputFolder
from simgen.jobs.pool import Pool
from simgen.jobs.progress import Progress, no_progress
from simgen.learn import runs
from simgen.learn.learners import require_learner
from simgen.learn.session import Trainer
from simgen.llm.account import BudgetTracker
from simgen.world.episodes import Sampling

_OWN_POOL = ".pool"
_log = logging.getLogger(__name__)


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
