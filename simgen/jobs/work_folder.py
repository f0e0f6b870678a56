"""The hidden folder in which a job gathers its worlds, and the pack that is published from it."""

import logging
import os
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from simgen.coder.usage import new_job_id
from simgen.core.errors import InputError
from simgen.core.files.journal import changed_settings
from simgen.core.files.locks import lock_folder
from simgen.core.files.output import OutputFolder, clear_leftovers, stage_folder
from simgen.core.files.publish import link_or_copy
from simgen.core.files.readers import to_data
from simgen.jobs.request_journal import JOURNAL, RequestJournal, Withdrawn
from simgen.jobs.requests import JobRequest
from simgen.packs import format as stored
from simgen.packs import record as records
from simgen.packs.format import WorldInfo
from simgen.packs.pack import Pack
from simgen.packs.record import JobRecord, JobSettings, RequestOutcome, Status
from simgen.packs.writer import copy_request_folders, copy_world, write_manifest, write_world
from simgen.world.world import World

_FORCED = "forced"
# Journals grow and users edit programs, which through a hard link would change the pack and the workspace alike.
_CHANGED_IN_PLACE = (".jsonl", ".py")
_FLAGS = {"body": "--robot", "sampling": "--episodes", "base": "--base"}
_log = logging.getLogger(__name__)


def work_folder(output: OutputFolder) -> Path:
    return output.beside("unfinished")


def check_output(output: OutputFolder) -> None:
    """Refuse a destination at which the job may neither begin nor carry on."""
    output.require_writable()
    has_job = (work_folder(output) / records.FOLDER / records.HEAD).exists()
    # A user may have saved files there while a job ran that was killed before it published anything.
    if not has_job:
        output.require_own_kind()
    if output.resume:
        return
    if not output.force and (_is_incomplete(output.path) or _has_worlds(work_folder(output))):
        raise InputError(f"{output.path} has an unfinished job. Pass --resume to carry on, or --force to start again.")
    output.require_replaceable()


@contextmanager
def open_workspace(
    output: OutputFolder, settings: JobSettings, orders: Mapping[str, JobRequest]
) -> Iterator["WorkFolder"]:
    """`orders` are by the folder that each has. The workspace stays only while it holds what no pack does."""
    output.require_writable()
    root = work_folder(output)
    root.mkdir(parents=True, exist_ok=True)
    with lock_folder(root, output.busy_message):
        was_empty, space = not (root / records.FOLDER / records.HEAD).exists(), None
        try:
            clear_leftovers(output)
            check_output(output)
            space = WorkFolder(output, settings, orders)
            yield space
        finally:
            if was_empty if space is None else not space.is_needed:
                _clear(root)
                with suppress(OSError):
                    root.rmdir()


class WorkFolder:
    """It is laid out as a pack is, but a world's name comes from its request, since its place is not yet known."""

    def __init__(self, output: OutputFolder, settings: JobSettings, orders: Mapping[str, JobRequest]) -> None:
        self.out, self.root, self.orders = output.path, work_folder(output), orders
        self._output = output
        self._writing, self._is_published = threading.Lock(), False
        earlier = self._earlier(settings) if output.resume else None
        if earlier is None:
            _clear(self.root)
            if output.force:
                (self.root / _FORCED).touch()
        self._head = JobRecord(new_job_id() if earlier is None else earlier.id, settings)
        self._is_ours = self._owns_destination()
        if not self._is_ours and not (self.root / _FORCED).exists():
            raise InputError(
                f"{self.out} is not the pack of the job to resume. Move it away, or start again with --force."
            )
        found = (f"{records.FOLDER}/{path.parent.name}" for path in self.root.glob(f"{records.FOLDER}/*/{JOURNAL}"))
        self.journals = {
            name: RequestJournal(self.root / name, self._has_world) for name in dict.fromkeys([*orders, *found])
        }
        self._require_same_requests()
        records.write_job_record(self.root, self._head)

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

    def damaged_worlds(self) -> Iterator[tuple[str, int]]:
        """The request's folder and the index of each world of an earlier run that can no longer be read."""
        for folder in self.orders:
            for index, info in enumerate(self.journals[folder].worlds):
                try:
                    stored.read_world(self.root, info, self._head.settings.body)
                except InputError:
                    yield folder, index

    def keep(self, journal: RequestJournal, index: int, world: World, preview: bytes) -> WorldInfo:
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
            records.write_job_record(self.root, record)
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
        spending = records.sum_spending(each for journal in self.journals.values() for each in journal.spending)
        return replace(self._head, outcomes=tuple(outcomes), spending=spending), worlds

    def _publish(self, record: JobRecord, worlds: list[WorldInfo]) -> None:
        if not worlds:
            return
        is_ours = self._owns_destination()
        output = OutputFolder(self.out, stored.KIND, force=is_ours or (self.root / _FORCED).exists(), is_claimed=True)
        infos = [replace(info, id=f"{index:04d}") for index, info in enumerate(worlds)]
        with stage_folder(output, extends=is_ours and _begins_with_pack(infos, self.out)) as staging:
            for kept, info in zip(worlds, infos, strict=True):
                _mirror(stored.world_folder(self.root, kept.id), stored.world_folder(staging, info.id))
            for folder in (*stored.SHARED, *self.journals):
                _mirror(self.root / folder, staging / folder)
            records.write_job_record(staging, record)
            missing = sum(order.count for order in self.orders.values()) - len(worlds)
            write_manifest(staging, record.settings.body, infos, missing)

    def _owns_destination(self) -> bool:
        if not self._output.exists:
            return True
        with suppress(InputError):
            return (record := records.read_job_record(self.out)) is not None and record.id == self._head.id
        return False

    def _earlier(self, settings: JobSettings) -> JobRecord | None:
        """The job to resume: the one that is here, or else the one that made the pack."""
        record = records.read_job_record(self.root)
        if record is not None and _has_worlds(self.root):
            return self._matched(record, settings)
        shares_requests = any((self.root / folder).exists() for folder in self.orders)
        has_pack = (self.out / stored.MANIFEST).exists()
        if record is not None and not _difference(record.settings, settings) and (shares_requests or not has_pack):
            return record
        if not has_pack:
            return None
        if (record := records.read_job_record(self.out)) is None:
            raise self._no_journal()
        self._unpack(self._matched(record, settings))
        return record

    def _matched(self, record: JobRecord, settings: JobSettings) -> JobRecord:
        if difference := _difference(record.settings, settings):
            raise InputError(f"{self.out} was begun with {difference}. Resume with that, or start again with --force.")
        return record

    def _unpack(self, record: JobRecord) -> None:
        _clear(self.root)
        # With the job's head the folder would count as whole, so that is written later.
        copy_request_folders(self.out, self.root)
        pack = Pack(self.out)
        indices = {info.id: index for index, info in enumerate(pack.info)}
        for outcome in record.outcomes:
            for number, world_id in enumerate(outcome.worlds):
                name = _world_name(Path(outcome.folder).name, number)
                try:
                    copy_world(pack, indices[world_id], self.root, name)
                except (KeyError, InputError):
                    # An empty folder keeps the world's place in the journal until it has been remade.
                    stored.world_folder(self.root, name).mkdir(parents=True, exist_ok=True)
            if len(RequestJournal(self.root / outcome.folder, self._has_world).worlds) < len(outcome.worlds):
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


def _is_incomplete(out: Path) -> bool:
    try:
        return Pack(out).missing > 0
    except InputError:
        return False


def _begins_with_pack(infos: list[WorldInfo], out: Path) -> bool:
    """Whether the worlds of the pack at `out` are the first of these, and so keep their places."""
    try:
        published = list(Pack(out).info)
    except InputError:
        return False
    return infos[: len(published)] == published


def _difference(before: JobSettings, now: JobSettings) -> str:
    """The first setting that differs, as it was before."""
    changed = changed_settings(to_data(before), to_data(now))
    if not changed:
        return ""
    name = changed[0]
    flag, value = _FLAGS.get(name, f"--{name}"), getattr(before, name)
    if name in _FLAGS:
        return f"another {flag}: {value}"
    if value is None or value is False:
        return f"no {flag}"
    return flag if value is True else f"{flag} {value}"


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
                if name.endswith(_CHANGED_IN_PLACE):
                    shutil.copyfile(Path(folder, name), here / name)
                else:
                    link_or_copy(Path(folder, name), here / name)
