"""One round of co-evolution: the teacher orders, worlds arrive, the learner trains, and the teacher is told."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from simgen.curriculum import journal
from simgen.curriculum.archive import Entry
from simgen.curriculum.building import BuiltWorld, build, withdraw
from simgen.curriculum.classroom import CurriculumEnvs
from simgen.curriculum.course import Course
from simgen.curriculum.guarding import ValidatedTeacher
from simgen.curriculum.journal import Results, RoundRecord, WorldAdded
from simgen.curriculum.orders import Order
from simgen.curriculum.programs import SourcePrograms
from simgen.curriculum.workshop import BuildResult, WorldBuilder
from simgen.errors import InputError
from simgen.generation.family import RejectedError, Trial
from simgen.jobs.progress import Progress
from simgen.learn import runs
from simgen.learn.periodic_evaluation import TaughtLevel
from simgen.learn.session import Trainer, writing
from simgen.packs.format import WorldInfo, world_info
from simgen.packs.pack import Pack
from simgen.packs.writer import write_manifest
from simgen.seeds import derive_seed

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
