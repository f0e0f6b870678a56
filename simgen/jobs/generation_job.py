"""Running a job's requests, a few at a time, and keeping whatever they finish."""

import errno
import hashlib
import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from simgen.coder.config import CoderConfig
from simgen.coder.request import SceneRequest, read_picture
from simgen.coder.usage import request_folder
from simgen.core.errors import (
    BudgetError,
    InputError,
    ModelError,
    SimgenError,
    is_interruption,
    printable,
    require_whole,
)
from simgen.core.files.output import OutputFolder
from simgen.core.files.writers import write_file
from simgen.core.parallel.pool import Pool
from simgen.core.parallel.progress import Progress, no_progress
from simgen.generation.builder import warn_of_repeats
from simgen.generation.family import RejectedError
from simgen.jobs.request_journal import Began, JournalledAccount, RequestJournal
from simgen.jobs.request_worker import BUILDING, JobContext, RequestWorker
from simgen.jobs.requests import JobRequest
from simgen.jobs.work_folder import WorkFolder, open_workspace
from simgen.llm.budget import BudgetTracker
from simgen.llm.providers import redact_keys
from simgen.packs import format as stored
from simgen.packs.operations import require_separate
from simgen.packs.pack import Pack
from simgen.packs.record import IMAGE, OVERLAY, REJECTED, JobRecord, RequestOutcome

DEFAULT_CONCURRENCY = 4
OUTAGE_AFTER = 8

_CHECKPOINT_SECONDS = 2.0
_WORK_PER_CHECKPOINT = 20
_LONGEST_CAUSE = 500
_AGAIN = "To carry on, run it again with --resume."
# Reading a picture changes the process's warning filters for a moment.
_reading = threading.Lock()
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Batch:
    """What came of a list of requests: the `pack`, or None if no world was made, and the record of the `job`.

    Each outcome's own folder lies within `folder`. `error` is what ended the job early, if anything did.
    """

    pack: Pack | None
    job: JobRecord = field(repr=False)
    folder: Path
    error: BaseException | None = None

    @property
    def outcomes(self) -> tuple[RequestOutcome, ...]:
        return self.job.outcomes

    def rejected(self, outcome: RequestOutcome) -> Path | None:
        """The best program of a request that gave no valid world, or too few."""
        return path if (path := self.folder / outcome.folder / REJECTED).is_file() else None

    def overlay(self, outcome: RequestOutcome) -> Path | None:
        """The picture of a request's rooms over the floor plan that they were traced from."""
        return path if (path := self.folder / outcome.folder / OVERLAY).is_file() else None

    @property
    def ok(self) -> bool:
        return all(outcome.status == "done" for outcome in self.outcomes)


@dataclass(frozen=True)
class GenerationJob:
    """The settings of a job: its `orders`, its `output`, and the coder's `terms` and `account`.

    A job that `is_list` goes on when a request fails, and any other ends with that request's error.
    """

    orders: Sequence[JobRequest]
    output: OutputFolder
    terms: CoderConfig
    tracker: BudgetTracker
    seed: int = 0
    programs: int | None = None
    is_list: bool = False

    def __post_init__(self) -> None:
        if self.terms.bases is not None:
            require_separate([self.terms.bases.pack], self.out)
        if self.programs is not None:
            require_whole("programs", self.programs, 1)
            if self.programs > 1 and not self.terms.uses_model:
                raise InputError("The offline coder writes one program. Leave out --programs, or name a --model.")

    @property
    def out(self) -> Path:
        return self.output.path

    def by_folder(self) -> dict[str, JobRequest]:
        """A request is known by its words, seed and picture, so its id, its count and its place may change."""
        seen: Counter[tuple[str, int, str]] = Counter()
        found = {}
        for order in self.orders:
            seen[identity := (order.request, order.seed, _fingerprint(order.image))] += 1
            found[request_folder(*identity, seen[identity])] = order
        return found

    def run(self, pool: Pool, concurrency: int = DEFAULT_CONCURRENCY, progress: Progress = no_progress) -> Batch:
        """Bad arguments are raised. Whatever goes wrong once the work has begun is in the result."""
        require_whole("concurrency", concurrency, 1)
        settings = self.terms.job_settings(self.seed)
        with pool, open_workspace(self.output, settings, self.by_folder()) as space:
            error = _Run(self, space, pool, progress).until_done(concurrency)
            try:
                record, pack = space.finish()
            except (OSError, SimgenError) as failure:
                kept = f" What has been made is kept in {space.root}. {_AGAIN}" * space.is_needed
                raise SimgenError(f"{_explained(failure, self.out)}{kept}") from failure
            error = _explained(error, self.out) if error else None
            batch = Batch(pack, record, space.root if pack is None else pack.path, error)
            advice = _advice(batch, self.out, space.is_needed)
        if pack is not None:
            warn_of_repeats([info.hash for info in pack.info])
        if advice and isinstance(error, SimgenError):
            error.args = (f"{error}\n{advice}",)
        elif advice:
            _log.warning("%s", advice)
        return batch


def pack_output(
    out: str | os.PathLike[str], orders: Sequence[JobRequest], *, force: bool, resume: bool
) -> OutputFolder:
    """The pack that a job writes, in which the pictures of its requests must be left alone."""
    pictures = tuple(Path(order.image) for order in orders if isinstance(order.image, str | os.PathLike))
    return OutputFolder(Path(out), stored.KIND, force, resume, pictures)


def brief_of(order: JobRequest) -> SceneRequest:
    with _reading:
        return SceneRequest(order.request, None if order.image is None else read_picture(order.image))


class _Run:
    """The requests run in threads, so that Ctrl-C, which comes to the main one, never lands in the middle of a step."""

    def __init__(self, job: GenerationJob, space: WorkFolder, pool: Pool, progress: Progress) -> None:
        self._job, self._space, self._progress = job, space, progress
        self._shop = JobContext(job.terms, job.programs, pool, space.keep)
        self._waiting = {name: o for name, o in space.orders.items() if len(space.journals[name].worlds) < o.count}
        self._wanted = sum(order.count for order in space.orders.values())
        self._ended, self._failed = len(space.orders) - len(self._waiting), 0
        self._error: BaseException | None = None
        self._is_cancelled = False
        self._outages: dict[str | None, tuple[int, int]] = {}
        """For the coder and the critic: its number of replies, and the requests that have failed at it since then."""
        self._lock = threading.RLock()

    def until_done(self, concurrency: int) -> BaseException | None:
        """What ended the job early, if anything."""
        if self._waiting:
            self._job.terms.require_models(self._job.tracker)
        for folder, index in self._space.damaged_worlds():
            order = self._space.orders[folder]
            self._production(order, brief_of(order), self._space.journals[folder]).remake(index)
        with ThreadPoolExecutor(concurrency, "simgen-request") as threads:
            try:
                self._watch([threads.submit(self._serve, *each) for each in self._waiting.items()])
            except BaseException as error:
                self._stop(error)
        return self._error

    def _watch(self, requests: Sequence[Future[None]]) -> None:
        published, due = self._space.made, time.monotonic() + _CHECKPOINT_SECONDS
        for request in requests:
            while not request.done():
                with suppress(TimeoutError):
                    request.exception(0.2)
                now = time.monotonic()
                if now >= due and not request.done() and (made := self._space.made) > published:
                    self._space.checkpoint()
                    published, took = made, time.monotonic() - now
                    due = now + max(_CHECKPOINT_SECONDS, _WORK_PER_CHECKPOINT * took)
            request.result()

    def _serve(self, folder: str, order: JobRequest) -> None:
        if self._error is not None:
            return
        journal, start, cause = self._space.journals[folder], time.monotonic(), None
        try:
            self._produce(order, journal)
        except BaseException as error:
            if not self._is_cancelled and not _ends_the_job(error):
                cause = _cause(error)
                if isinstance(error, RejectedError) and self._job.is_list:
                    write_file(journal.folder / REJECTED, error.program.encode(errors="replace"))
            if cause is None or not self._job.is_list:
                self._stop(error)
            elif type(error) is ModelError:
                self._count_outage(error)
        journal.end(time.monotonic() - start, cause)
        if self._job.is_list and not self._is_cancelled:
            with self._lock:
                self._ended, self._failed = self._ended + 1, self._failed + (cause is not None)
                if cause is not None:
                    _log.warning("Request %s failed: %s", order.id, cause)
                failed = f"{self._failed} failed" if self._failed else ""
                self._report("Requests", self._ended, len(self._space.orders), failed)

    def _count_outage(self, error: ModelError) -> None:
        """A server that is down would otherwise be tried, with back-off, for every request of a long list."""
        with self._lock:
            replies = self._job.tracker.replies[error.purpose]
            before, failed = self._outages.get(error.purpose, (0, 0))
            failed = 1 + failed * (replies == before)
            self._outages[error.purpose] = replies, failed
            if failed >= OUTAGE_AFTER:
                self._stop(ModelError(f"{OUTAGE_AFTER} requests in a row got no reply, so the job is stopped. {error}"))

    def _produce(self, order: JobRequest, journal: RequestJournal) -> None:
        journal.folder.mkdir(parents=True, exist_ok=True)
        journal.add(Began(order.request))
        (journal.folder / REJECTED).unlink(missing_ok=True)
        scene_request = brief_of(order)
        if scene_request.image is not None and not (journal.folder / IMAGE).exists():
            write_file(journal.folder / IMAGE, scene_request.image)

        def progress(task: str, done: int, total: int, note: str) -> None:
            if not self._job.is_list:
                self._report(task, done, total, note)
            elif task == BUILDING:
                self._report(task, self._space.made, self._wanted, "")

        self._production(order, scene_request, journal).run(progress)

    def _production(self, order: JobRequest, scene_request: SceneRequest, journal: RequestJournal) -> RequestWorker:
        tracker = JournalledAccount(self._job.tracker, journal)
        label = f"Request {order.id}: " if self._job.is_list else ""
        return RequestWorker(order, scene_request, journal, tracker, self._shop, label)

    def _report(self, task: str, done: int, total: int, note: str) -> None:
        """A caller's function is called by one thread at a time, and may raise to end the job."""
        with self._lock:
            try:
                self._progress(task, done, total, note)
            except BaseException as error:
                self._stop(error)
                raise

    def _stop(self, error: BaseException) -> None:
        """No more requests begin. A spent budget leaves those that have begun to build what has been paid for."""
        with self._lock:
            if not self._is_cancelled:
                self._is_cancelled = not isinstance(error, BudgetError)
                self._error = error if self._is_cancelled else self._error or error
        if self._is_cancelled:
            self._job.tracker.cancel()


def _ends_the_job(error: BaseException) -> bool:
    return error.is_final if isinstance(error, ModelError) else is_interruption(error)


def _explained(error: BaseException, out: Path) -> BaseException:
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return SimgenError(f"Could not write {out}: {os.strerror(getattr(error, 'errno', 0))}.") if is_full else error


def _cause(error: BaseException) -> str:
    text = str(error) if isinstance(error, SimgenError) else f"{type(error).__name__}: {error}"
    return " ".join(printable(redact_keys(text)).split())[:_LONGEST_CAUSE]


def _advice(batch: Batch, out: Path, is_kept: bool) -> str:
    if batch.pack is not None and batch.pack.missing:
        made = len(batch.pack)
        return f"{out} is incomplete: it has {made:,} of {made + batch.pack.missing:,} worlds. {_AGAIN}"
    return f"No world was made. What the job did is in {batch.folder}. {_AGAIN}" if is_kept else ""


def _fingerprint(image: object) -> str:
    """A file that cannot be read has none, and its request fails when its turn comes."""
    if image is None:
        return ""
    if not isinstance(image, str | os.PathLike):
        return hashlib.sha256(read_picture(image)).hexdigest()  # type: ignore[arg-type]
    with suppress(OSError, ValueError):
        if Path(image).is_file():
            with Path(image).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return "unreadable"
