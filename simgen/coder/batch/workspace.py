"""The hidden folder in which a job gathers its worlds, and the pack that is published from it."""

import logging
import os
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path

from simgen.coder.batch.journal import JOURNAL, Journal, Withdrawn
from simgen.coder.batch.orders import Order
from simgen.coder.recording import new_job_id
from simgen.errors import InputError
from simgen.files.locking import locked
from simgen.files.reading import read_json, to_data
from simgen.files.staging import staged_folder
from simgen.files.writing import check_destination, require_one_way
from simgen.packs import format as stored
from simgen.packs import record as records
from simgen.packs.format import WorldInfo
from simgen.packs.pack import Pack
from simgen.packs.record import JobRecord, JobSettings, RequestOutcome, Status
from simgen.packs.writer import write_manifest, write_world
from simgen.world.world import World

_FORCED = "forced"
_FLAGS = {"body": "--robot", "sampling": "--episodes", "base": "--base"}
_log = logging.getLogger(__name__)


def work_folder(out: Path) -> Path:
    return out.resolve().with_name(f".{out.resolve().name}.unfinished")


def require_writable(out: Path, force: bool, resume: bool) -> None:
    require_one_way(force, resume)
    check_destination(out, stored.KIND, stored.MANIFEST, force=True)


def require_free(out: Path) -> None:
    """Refuse a destination that has worlds, in a pack or in the folder of a job that was killed."""
    missing = 0
    with suppress(InputError):
        missing = Pack(out).missing
    if missing or _has_worlds(work_folder(out)):
        raise InputError(f"{out} has an unfinished job. Pass --resume to carry on, or --force to start again.")
    check_destination(out, stored.KIND, stored.MANIFEST, force=False)


@contextmanager
def open_workspace(
    out: Path, settings: JobSettings, orders: Mapping[str, Order], force: bool, resume: bool
) -> Iterator["Workspace"]:
    """`orders` are by the folder that each has. The workspace stays only while it holds what no pack does."""
    require_writable(out, force, resume)
    root = work_folder(out)
    root.mkdir(parents=True, exist_ok=True)
    with locked(root, f"{out} is being written by another process. Wait for it, or choose another --out."):
        was_empty, space = not (root / records.FOLDER / records.HEAD).exists(), None
        try:
            space = Workspace(out, settings, orders, force, resume)
            yield space
        finally:
            if was_empty if space is None else not space.is_needed:
                _clear(root)
                with suppress(OSError):
                    root.rmdir()


class Workspace:
    """It is laid out as a pack is, but a world's name comes from its request, since its place is not yet known."""

    def __init__(
        self, out: Path, settings: JobSettings, orders: Mapping[str, Order], force: bool, resume: bool
    ) -> None:
        self.out, self.root, self.orders = out, work_folder(out), orders
        self._writing, self._is_published = threading.Lock(), False
        if not (force or resume):
            require_free(out)
        earlier = self._earlier(settings) if resume else None
        if earlier is None:
            _clear(self.root)
            if force:
                (self.root / _FORCED).touch()
        self._head = JobRecord(new_job_id() if earlier is None else earlier.id, settings)
        self._is_ours = self._owns_destination()
        if not self._is_ours and not (self.root / _FORCED).exists():
            raise InputError(f"{out} is not the pack of the job to resume. Move it away, or start again with --force.")
        found = (f"{records.FOLDER}/{path.parent.name}" for path in self.root.glob(f"{records.FOLDER}/*/{JOURNAL}"))
        self.journals = {name: Journal(self.root / name, self._has_world) for name in dict.fromkeys([*orders, *found])}
        self._require_same_requests()
        records.write_record(self.root, self._head)

    @property
    def is_needed(self) -> bool:
        """Whether it holds worlds, calls that were paid for or rejected programs that have not been published."""
        journals = self.journals.values()
        return not self._is_published and any(
            each.worlds or each.spending or (each.folder / records.REJECTED).exists() for each in journals
        )

    @property
    def made(self) -> int:
        return sum(len(self.journals[folder].worlds) for folder in self.orders)

    def keep(self, journal: Journal, index: int, world: World, preview: bytes) -> WorldInfo:
        name = _world_name(journal.folder.name, index)
        with self._writing:
            shutil.rmtree(stored.world_folder(self.root, name), ignore_errors=True)
            return write_world(self.root, name, world, preview)

    def checkpoint(self) -> None:
        """Publish what there is, in case the job is killed. An earlier pack is left until the job ends."""
        if self._is_ours:
            self._publish(*self._snapshot())

    def finish(self) -> tuple[JobRecord, Pack | None]:
        record, worlds = self._snapshot()
        if not worlds:
            records.write_record(self.root, record)
            return record, None
        self._publish(record, worlds)
        self._is_published = True
        return record, Pack(self.out)

    def _snapshot(self) -> tuple[JobRecord, list[WorldInfo]]:
        worlds: list[WorldInfo] = []
        outcomes = []
        for folder, order in self.orders.items():
            journal, first = self.journals[folder], len(worlds)
            worlds += journal.worlds
            ids = tuple(f"{index:04d}" for index in range(first, len(worlds)))
            cause = None if len(ids) == order.count else journal.cause
            status: Status = "done" if len(ids) == order.count else "failed" if cause else "unfinished"
            programs, tokens = sum(line.made > 0 for line in journal.lines), sum(s.tokens for s in journal.spending)
            work = programs, journal.rounds, tokens, round(journal.seconds, 1)
            asked = order.id, order.request, order.seed, order.count
            outcomes.append(RequestOutcome(*asked, status, ids, *work, cause, folder))
        spending = records.summed(each for journal in self.journals.values() for each in journal.spending)
        return replace(self._head, outcomes=tuple(outcomes), spending=spending), worlds

    def _publish(self, record: JobRecord, worlds: list[WorldInfo]) -> None:
        if not worlds:
            return
        may_replace = (self.root / _FORCED).exists() or self._owns_destination()
        with staged_folder(self.out, stored.KIND, stored.MANIFEST, may_replace) as staging:
            infos = [replace(info, id=f"{index:04d}") for index, info in enumerate(worlds)]
            for kept, info in zip(worlds, infos, strict=True):
                _mirror(stored.world_folder(self.root, kept.id), stored.world_folder(staging, info.id))
            for folder in (*stored.SHARED, *self.journals):
                _mirror(self.root / folder, staging / folder)
            records.write_record(staging, record)
            missing = sum(order.count for order in self.orders.values()) - len(worlds)
            write_manifest(staging, record.settings.body, infos, missing)

    def _owns_destination(self) -> bool:
        if not (self.out.exists() and any(self.out.iterdir())):
            return True
        with suppress(InputError):
            return (record := records.read_record(self.out)) is not None and record.id == self._head.id
        return False

    def _earlier(self, settings: JobSettings) -> JobRecord | None:
        """The job to resume: the one that is here, or else the one that made the pack."""
        record = records.read_record(self.root)
        if record is not None and _has_worlds(self.root):
            return self._matched(record, settings)
        shares_requests = any((self.root / folder).exists() for folder in self.orders)
        has_pack = (self.out / stored.MANIFEST).exists()
        if record is not None and not _difference(record.settings, settings) and (shares_requests or not has_pack):
            return record
        if not has_pack:
            return None
        if (record := records.read_record(self.out)) is None:
            raise self._no_journal()
        self._unpack(self._matched(record, settings))
        return record

    def _matched(self, record: JobRecord, settings: JobSettings) -> JobRecord:
        if difference := _difference(record.settings, settings):
            raise InputError(f"{self.out} was begun with {difference}. Resume with that, or start again with --force.")
        return record

    def _unpack(self, record: JobRecord) -> None:
        _clear(self.root)
        # These files will grow, so they are copied.
        shutil.copytree(
            self.out / records.FOLDER, self.root / records.FOLDER, ignore=shutil.ignore_patterns(records.HEAD)
        )
        for folder in stored.SHARED:
            _mirror(self.out / folder, self.root / folder)
        listed = {info.id for info in Pack(self.out).info}
        for outcome in record.outcomes:
            for index, world_id in enumerate(outcome.worlds):
                source = stored.world_folder(self.out, world_id)
                if world_id not in listed or not all((source / n).is_file() for n in (stored.WORLD, stored.PREVIEW)):
                    raise InputError(f"{source} is missing or damaged. Restore it, or start again with --force.")
                # Reading it checks its checksum.
                read_json(source / stored.WORLD)
                _mirror(source, stored.world_folder(self.root, _world_name(Path(outcome.folder).name, index)))
            if len(Journal(self.root / outcome.folder, self._has_world).worlds) < len(outcome.worlds):
                raise self._no_journal()

    def _no_journal(self) -> InputError:
        return InputError(f"{self.out} has no journal of its job, so it cannot be resumed. Start again with --force.")

    def _has_world(self, name: str) -> bool:
        return stored.world_folder(self.root, name).is_dir()

    def _require_same_requests(self) -> None:
        """No finished world is given up, but for those of a request in a list that failed and has been mended."""
        mended = []
        for folder, journal in self.journals.items():
            order, made = self.orders.get(folder), len(journal.worlds)
            has = f"{self.out} has {made} world{'s' * (made > 1)} of {journal.request[:80]!r}"
            if order is not None and made > order.count:
                raise InputError(f"{has}, and the count is now {order.count}. Raise it, or start again with --force.")
            if order is None and made:
                if journal.cause is None or len(self.orders) == 1:
                    raise InputError(
                        f"{has}, which is no longer asked for with the same words, seed and picture. "
                        "Put it back, or start again with --force."
                    )
                mended.append((journal, has))
        for journal, has in mended:
            _log.warning("%s, which failed and is no longer asked for. They are left out.", has)
            journal.add(Withdrawn())


def _world_name(request: str, index: int) -> str:
    return f"{request}-{index:04d}"


def _has_worlds(root: Path) -> bool:
    return (root / records.FOLDER / records.HEAD).exists() and any(stored.world_folder(root, "").glob("*"))


def _difference(before: JobSettings, now: JobSettings) -> str:
    """The first setting that differs, as it was before."""
    for name in (each.name for each in fields(before)):
        if to_data(before)[name] != to_data(now)[name]:
            flag, value = _FLAGS.get(name, f"--{name}"), getattr(before, name)
            if name in _FLAGS:
                return f"another {flag}: {value}"
            return f"no {flag}" if value is None or value is False else flag if value is True else f"{flag} {value}"
    return ""


def _clear(root: Path) -> None:
    """Without its head a folder counts as empty, so that goes first."""
    (root / records.FOLDER / records.HEAD).unlink(missing_ok=True)
    for path in root.iterdir():
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()


def _mirror(source: Path, target: Path) -> None:
    """Give a folder's files a second name, or copy them where the file system has no links."""
    for folder, _, names in os.walk(source):
        (here := target / Path(folder).relative_to(source)).mkdir(parents=True, exist_ok=True)
        for name in (name for name in names if not name.startswith(".")):
            # A request that is still running may remove its replies meanwhile.
            with suppress(FileNotFoundError):
                try:
                    os.link(Path(folder, name), here / name)
                except OSError:
                    shutil.copyfile(Path(folder, name), here / name)
