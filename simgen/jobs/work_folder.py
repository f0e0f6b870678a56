"""The hidden folder `.NAME.unfinished`, in which a generation job gathers its worlds.

The pack is published from it now and then, and at the end. A resumed job reuses it, or restores it from the pack.
"""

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
from simgen.core.files.journal import changed_settings, require_same_settings
from simgen.core.files.locks import lock_folder
from simgen.core.files.output import OutputFolder, clear_leftovers, stage_folder
from simgen.core.files.publish import link_or_copy
from simgen.core.files.readers import to_data
from simgen.core.text import pluralize
from simgen.jobs.request_journal import JOURNAL, RequestJournal, RequestWithdrawn
from simgen.jobs.requests import JobRequest
from simgen.packs import format as stored
from simgen.packs import record as records
from simgen.packs.format import WorldInfo
from simgen.packs.pack import Pack
from simgen.packs.record import JobRecord, JobSettings, RequestOutcome, Status
from simgen.packs.writer import copy_request_folders, copy_world, write_manifest, write_world
from simgen.world.world import World

_FORCED = "forced"
# Journals grow and users edit programs. Through a hard link, that would change the pack and the work folder alike.
_COPIED_SUFFIXES = (".jsonl", ".py")
_START_AGAIN = "start again with `force=True`"
_log = logging.getLogger(__name__)


def _work_root(output: OutputFolder) -> Path:
    return output.beside("unfinished")


def check_output(output: OutputFolder) -> None:
    """Refuse a destination at which a generation job may neither begin nor resume."""
    output.require_writable()
    root = _work_root(output)
    # A user may have saved files there during a job that was killed before it published anything.
    if not _has_job(root):
        output.require_own_kind()
    if output.resume:
        return
    if not output.force and (_is_incomplete_pack(output.path) or _has_worlds(root)):
        raise InputError(
            f"{output.path} has an unfinished job. Pass `resume=True` to carry on, or `force=True` to start again."
        )
    output.require_replaceable()


@contextmanager
def open_work_folder(
    output: OutputFolder, settings: JobSettings, requests: Mapping[str, JobRequest]
) -> Iterator["WorkFolder"]:
    """Lock a job's work folder, and yield it. It is removed afterwards, unless it holds unpublished work."""
    output.require_writable()
    root = _work_root(output)
    root.mkdir(parents=True, exist_ok=True)
    with lock_folder(root, output.busy_message):
        had_job = _has_job(root)
        work = None
        try:
            clear_leftovers(output)
            check_output(output)
            work = WorkFolder(output, settings, requests)
            yield work
        finally:
            is_needed = had_job if work is None else work.is_needed
            if not is_needed:
                _clear(root)
                with suppress(OSError):
                    root.rmdir()


class WorkFolder:
    """A job's work so far. It is laid out as a pack, but each world is named after its request and not its index.

    Attributes:
        root: The folder.
        journals: The journal of each request by its folder, including requests that are no longer asked for.
        worlds_wanted: The number of worlds that the requests ask for.
    """

    def __init__(self, output: OutputFolder, settings: JobSettings, requests: Mapping[str, JobRequest]) -> None:
        self.root = _work_root(output)
        self.worlds_wanted = sum(request.count for request in requests.values())
        self._output = output
        self._out = output.path
        self._requests = requests
        self._write_lock = threading.Lock()
        self._is_published = False
        earlier = self._find_earlier_job(settings) if output.resume else None
        if earlier is None:
            _clear(self.root)
            if output.force:
                (self.root / _FORCED).touch()
        self._record = JobRecord(new_job_id() if earlier is None else earlier.id, settings)
        self._may_checkpoint = self._owns_output()
        if not self._may_checkpoint and not (self.root / _FORCED).exists():
            raise InputError(f"{self._out} is not the pack of the job to resume. Move it away, or {_START_AGAIN}.")
        found = [f"{records.FOLDER}/{path.parent.name}" for path in self.root.glob(f"{records.FOLDER}/*/{JOURNAL}")]
        self.journals = {folder: self._open_journal(folder) for folder in dict.fromkeys([*requests, *found])}
        self._reconcile_requests()
        records.write_job_record(self.root, self._record)

    @property
    def world_count(self) -> int:
        return sum(len(self.journals[folder].worlds) for folder in self._requests)

    @property
    def is_needed(self) -> bool:
        """Whether it holds worlds, paid calls or rejected programs that have not been published."""
        return not self._is_published and any(
            journal.worlds or journal.spending or (journal.folder / records.REJECTED).exists()
            for journal in self.journals.values()
        )

    def damaged_worlds(self) -> Iterator[tuple[str, int]]:
        """Yield the request's folder and the index of each world of an earlier run that can no longer be read."""
        for folder in self._requests:
            for index, info in enumerate(self.journals[folder].worlds):
                try:
                    stored.read_world(self.root, info, self._record.settings.body)
                except InputError:
                    yield folder, index

    def store_world(self, journal: RequestJournal, index: int, world: World, preview: bytes) -> WorldInfo:
        """Write a request's world number `index`. Any thread may call this."""
        name = _world_name(journal.folder, index)
        with self._write_lock:
            shutil.rmtree(stored.world_folder(self.root, name), ignore_errors=True)
            return write_world(self.root, name, world, preview)

    def checkpoint(self) -> None:
        """Publish the worlds so far, in case the job is killed. Another job's pack is replaced only at the end."""
        if self._may_checkpoint:
            record, worlds = self._snapshot()
            if worlds:
                self._publish(record, worlds)

    def finish(self) -> tuple[JobRecord, Pack | None]:
        """Publish the pack. Return the job's record, and the pack unless no world was made."""
        record, worlds = self._snapshot()
        if not worlds:
            records.write_job_record(self.root, record)
            return record, None
        self._publish(record, worlds)
        self._is_published = True
        return record, Pack(self._out)

    def _snapshot(self) -> tuple[JobRecord, list[WorldInfo]]:
        """Return the job's record as it stands, and its worlds in the order of the requests."""
        worlds: list[WorldInfo] = []
        outcomes = []
        for folder, request in self._requests.items():
            first = len(worlds)
            worlds += self.journals[folder].worlds
            world_ids = tuple(f"{index:04d}" for index in range(first, len(worlds)))
            outcomes.append(_request_outcome(request, self.journals[folder], world_ids, folder))
        spending = records.sum_spending(each for journal in self.journals.values() for each in journal.spending)
        return replace(self._record, outcomes=tuple(outcomes), spending=spending), worlds

    def _publish(self, record: JobRecord, worlds: list[WorldInfo]) -> None:
        is_ours = self._owns_output()
        force = is_ours or (self.root / _FORCED).exists()
        output = OutputFolder(self._out, stored.KIND, force=force, is_claimed=True)
        numbered = [replace(info, id=f"{index:04d}") for index, info in enumerate(worlds)]
        with stage_folder(output, extends=is_ours and _extends_pack(numbered, self._out)) as staging:
            for source, target in zip(worlds, numbered, strict=True):
                _link_tree(stored.world_folder(self.root, source.id), stored.world_folder(staging, target.id))
            for folder in (*stored.SHARED, *self.journals):
                _link_tree(self.root / folder, staging / folder)
            records.write_job_record(staging, record)
            write_manifest(staging, record.settings.body, numbered, missing=self.worlds_wanted - len(worlds))

    def _owns_output(self) -> bool:
        """Return whether the output is free, or holds a pack of this very job."""
        if not self._output.exists:
            return True
        try:
            record = records.read_job_record(self._out)
        except InputError:
            return False
        return record is not None and record.id == self._record.id

    def _find_earlier_job(self, settings: JobSettings) -> JobRecord | None:
        """Return the job to resume: the one in the work folder, or else the one that made the pack."""
        has_pack = (self._out / stored.MANIFEST).exists()
        record = records.read_job_record(self.root)
        if record is not None:
            if _has_worlds(self.root):
                self._require_same_settings(record, settings)
                return record
            # A job with no world may still have paid for replies. With other settings, it is simply discarded.
            is_same = not changed_settings(to_data(record.settings), to_data(settings))
            shares_requests = any((self.root / folder).exists() for folder in self._requests)
            if is_same and (shares_requests or not has_pack):
                return record
        if not has_pack:
            return None
        record = records.read_job_record(self._out)
        if record is None:
            raise self._no_journal_error()
        self._require_same_settings(record, settings)
        self._restore_from_pack(record)
        return record

    def _require_same_settings(self, record: JobRecord, settings: JobSettings) -> None:
        require_same_settings(_by_keyword(record.settings), _by_keyword(settings), self._out, remedy=_START_AGAIN)

    def _restore_from_pack(self, record: JobRecord) -> None:
        """Fill the work folder from the published pack. The job's record is written last, by the caller."""
        _clear(self.root)
        copy_request_folders(self._out, self.root)
        pack = Pack(self._out)
        indices = {info.id: index for index, info in enumerate(pack.info)}
        for outcome in record.outcomes:
            for number, world_id in enumerate(outcome.worlds):
                name = _world_name(Path(outcome.folder), number)
                try:
                    copy_world(pack, indices[world_id], self.root, name)
                except (KeyError, InputError):
                    # An empty folder keeps the world's place in the journal until it has been remade.
                    stored.world_folder(self.root, name).mkdir(parents=True, exist_ok=True)
            if len(self._open_journal(outcome.folder).worlds) < len(outcome.worlds):
                raise self._no_journal_error()

    def _no_journal_error(self) -> InputError:
        return InputError(
            f"{self._out} has no journal of its job, so it cannot be resumed. Start again with `force=True`."
        )

    def _open_journal(self, folder: str) -> RequestJournal:
        return RequestJournal(self.root / folder, has_world=lambda name: stored.world_folder(self.root, name).is_dir())

    def _reconcile_requests(self) -> None:
        """Refuse changes to the requests that would lose finished worlds. Only a failed request may be removed."""
        withdrawn = []
        for folder, journal in self.journals.items():
            request = self._requests.get(folder)
            made = len(journal.worlds)
            summary = f"{self._out} has {pluralize(made, 'world')} of {journal.request[:80]!r}"
            if request is not None and made > request.count:
                raise InputError(f"{summary}, and the count is now {request.count}. Raise it, or {_START_AGAIN}.")
            if request is None and made:
                if journal.cause is None or len(self._requests) == 1:
                    raise InputError(
                        f"{summary}, which is no longer asked for with the same words, seed and picture. "
                        f"Put it back, or {_START_AGAIN}."
                    )
                withdrawn.append((journal, summary))
        for journal, summary in withdrawn:
            _log.warning("%s, which failed and is no longer asked for. They are left out.", summary)
            journal.add(RequestWithdrawn())


def _request_outcome(
    request: JobRequest, journal: RequestJournal, world_ids: tuple[str, ...], folder: str
) -> RequestOutcome:
    status: Status = "done"
    if len(world_ids) != request.count:
        status = "failed" if journal.cause else "unfinished"
    return RequestOutcome(
        id=request.id,
        request=request.text,
        seed=request.seed,
        count=request.count,
        status=status,
        worlds=world_ids,
        programs=sum(program.made > 0 for program in journal.programs),
        rounds=journal.rounds,
        tokens=sum(each.tokens for each in journal.spending),
        seconds=round(journal.seconds, 1),
        cause=None if status == "done" else journal.cause,
        folder=folder,
    )


def _by_keyword(settings: JobSettings) -> dict[str, object]:
    """Return the settings, keyed by the keyword spelling that error messages use."""
    return {f"`{name}=`": value for name, value in to_data(settings).items()}


def _world_name(request_folder: Path, index: int) -> str:
    return f"{request_folder.name}-{index:04d}"


def _has_job(root: Path) -> bool:
    return (root / records.FOLDER / records.HEAD).exists()


def _has_worlds(root: Path) -> bool:
    return _has_job(root) and any(stored.world_folder(root, "").glob("*"))


def _is_incomplete_pack(out: Path) -> bool:
    try:
        return Pack(out).missing > 0
    except InputError:
        return False


def _extends_pack(worlds: list[WorldInfo], out: Path) -> bool:
    """Return whether the worlds of the pack at `out` are a prefix of `worlds`, and so keep their ids."""
    try:
        published = list(Pack(out).info)
    except InputError:
        return False
    return worlds[: len(published)] == published


def _clear(root: Path) -> None:
    """Empty a work folder. The job's record goes first, since a folder without one counts as empty."""
    (root / records.FOLDER / records.HEAD).unlink(missing_ok=True)
    for path in root.iterdir():
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()


def _link_tree(source: Path, target: Path) -> None:
    """Mirror a folder's files, except hidden ones, with hard links where that is possible and safe."""
    for folder, _, names in os.walk(source):
        destination = target / Path(folder).relative_to(source)
        destination.mkdir(parents=True, exist_ok=True)
        for name in names:
            # A request that is still running may remove its replies meanwhile.
            with suppress(FileNotFoundError):
                if name.startswith("."):
                    continue
                if name.endswith(_COPIED_SUFFIXES):
                    shutil.copyfile(Path(folder, name), destination / name)
                else:
                    link_or_copy(Path(folder, name), destination / name)
