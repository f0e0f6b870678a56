"""The job that makes one pack from one request or from many. Finished worlds are always kept.

- A request fails alone if it gives no valid world, its picture is unreadable, a call still fails after its retries,
  or its own budget is spent.
- When the job's tokens or rounds run out, no more requests begin. Requests with a program still build its worlds.
- A refused key, a critic that accepts no images, the job's time limit, a full disk and Ctrl-C end the job at once.
  So does a server that has replied to none of `OUTAGE_AFTER` requests in a row.
"""

import errno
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
from typing import Self

from simgen.coder.request import FURNISH_REQUEST, SceneRequest
from simgen.coder.usage import request_folder
from simgen.core.errors import BudgetError, ModelError, SimgenError, is_interruption, printable
from simgen.core.files.output import OutputFolder
from simgen.core.files.writers import write_file
from simgen.core.parallel.cluster import make_pool
from simgen.core.parallel.pool import Pool, default_workers
from simgen.core.parallel.progress import Progress, no_progress
from simgen.generation.builder import BUILDING, warn_of_repeats
from simgen.generation.family import RejectedError
from simgen.jobs.config import JobConfig
from simgen.jobs.request_journal import RequestJournal, RequestStarted
from simgen.jobs.request_worker import JobContext, RequestWorker
from simgen.jobs.requests import JobRequest, Requests, read_requests
from simgen.jobs.work_folder import WorkFolder, open_work_folder
from simgen.llm.providers import redact_keys
from simgen.packs import format as stored
from simgen.packs.operations import require_separate
from simgen.packs.pack import Pack
from simgen.packs.record import IMAGE, OVERLAY, REJECTED, JobRecord, RequestOutcome

OUTAGE_AFTER = 8
"""The number of requests in a row that may get no reply from a server before the job stops."""

_CHECKPOINT_SECONDS = 2.0
_WORK_PER_CHECKPOINT = 20
"""The minimum interval between checkpoints, as a multiple of the time that the last checkpoint took."""
_POLL_SECONDS = 0.2
_MAX_CAUSE_LENGTH = 500
_RESUME_HINT = "To carry on, run it again with `resume=True`."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Batch:
    """The result of `generate_many`.

    Attributes:
        pack: The pack, or None if no world was made.
        job: The record of the job.
        folder: The root of each outcome's `folder`: the pack, or else the job's hidden work folder.
        error: What ended the job early, if anything did.

    Example:
        >>> import simgen
        >>> batch = simgen.generate_many(["a yard with a crate", "xyzzy"], "yards")
        >>> [outcome.status for outcome in batch.outcomes]
        ['done', 'failed']
    """

    pack: Pack | None
    job: JobRecord = field(repr=False)
    folder: Path
    error: BaseException | None = None

    @property
    def ok(self) -> bool:
        """Whether every request is done."""
        return all(outcome.status == "done" for outcome in self.outcomes)

    @property
    def outcomes(self) -> tuple[RequestOutcome, ...]:
        """The outcome of each request, in the order of the list."""
        return self.job.outcomes

    def rejected(self, outcome: RequestOutcome) -> Path | None:
        """Return the path of the best program of a request that gave too few valid worlds, if there is one."""
        path = self.folder / outcome.folder / REJECTED
        return path if path.is_file() else None

    def overlay(self, outcome: RequestOutcome) -> Path | None:
        """Return the path of a picture of a request's rooms over its floor plan, if they were traced from one."""
        path = self.folder / outcome.folder / OVERLAY
        return path if path.is_file() else None


class GenerationJob:
    """A job that makes one pack from some requests.

    Attributes:
        requests: The requests in order, keyed by their folders in the pack.
        config: The job's settings.
        is_list: Whether the job goes on when a request fails. Otherwise it ends with that request's error.
        output: The pack to write.
        tracker: The spending of the whole job on models.
    """

    def __init__(self, requests: Sequence[JobRequest], config: JobConfig, *, is_list: bool = True) -> None:
        self.config = config
        self.is_list = is_list
        self.tracker = config.coder.new_tracker()
        pictures = tuple(Path(each.image) for each in requests if isinstance(each.image, str | os.PathLike))
        self.output = OutputFolder(config.out, stored.KIND, force=config.force, resume=config.resume, inputs=pictures)
        if config.coder.bases is not None:
            require_separate([config.coder.bases.pack], config.out)
        self.requests = _by_folder(requests)

    @classmethod
    def for_request(cls, text: str, image: object, config: JobConfig) -> Self:
        """Return the job for a single request."""
        if not text and config.coder.bases is not None:
            text = FURNISH_REQUEST
        request = JobRequest("1", text, count=config.count, seed=config.seed, image=image)
        return cls([request], config, is_list=False)

    @classmethod
    def for_list(cls, requests: Requests, config: JobConfig) -> Self:
        """Return the job for a file or a list of requests."""
        return cls(read_requests(requests, config.count, config.seed), config)

    def run(self, progress: Progress = no_progress) -> Batch:
        """Run the job. Bad arguments raise, while errors after the work has begun are returned in the result."""
        settings = self.config.coder.job_settings(self.config.seed)
        with self._make_pool() as pool, open_work_folder(self.output, settings, self.requests) as work:
            error = _Scheduler(self, work, pool, progress).run()
            try:
                record, pack = work.finish()
            except (OSError, SimgenError) as failure:
                message = str(self._explain(failure))
                if work.is_needed:
                    message += f" What has been made is kept in {work.root}. {_RESUME_HINT}"
                raise SimgenError(message) from failure
        if pack is not None:
            warn_of_repeats([info.hash for info in pack.info])
        if error is not None:
            error = self._explain(error)
        advice = self._advice(pack, work)
        if advice and isinstance(error, SimgenError):
            error.args = (f"{error}\n{advice}",)
        elif advice:
            _log.warning("%s", advice)
        return Batch(pack, record, work.root if pack is None else pack.path, error)

    def _make_pool(self) -> Pool:
        workers = self.config.workers
        if workers is None:
            # A request's first world is built while its program is tried, and not by a worker.
            workers = default_workers(sum(each.count for each in self.requests.values() if each.count > 1))
        return make_pool(workers, self.config.ray)

    def _explain(self, error: BaseException) -> BaseException:
        """Turn the error of a full disk into one that names the output."""
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return SimgenError(f"Could not write {self.config.out}: {os.strerror(error.errno)}.")
        return error

    def _advice(self, pack: Pack | None, work: WorkFolder) -> str:
        """Return how to go on with a job that is unfinished, or else an empty string."""
        if pack is not None and pack.missing:
            total = len(pack) + pack.missing
            return f"{self.config.out} is incomplete: it has {len(pack):,} of {total:,} worlds. {_RESUME_HINT}"
        if work.is_needed:
            return f"No world was made. What the job did is in {work.root}. {_RESUME_HINT}"
        return ""


def _by_folder(requests: Sequence[JobRequest]) -> dict[str, JobRequest]:
    """Name each request's folder after its text, seed and picture, so that its id, count and position may change."""
    occurrences: Counter[tuple[str, int, str]] = Counter()
    by_folder = {}
    for request in requests:
        identity = (request.text, request.seed, request.image_digest())
        occurrences[identity] += 1
        by_folder[request_folder(*identity, occurrences[identity])] = request
    return by_folder


class _Scheduler:
    """One run of a job: a `RequestWorker` for each unfinished request, a few at a time.

    The requests run in threads. Ctrl-C goes to the main thread, and so never lands in the middle of a step.
    """

    def __init__(self, job: GenerationJob, work: WorkFolder, pool: Pool, progress: Progress) -> None:
        self._job = job
        self._work = work
        self._progress = progress
        self._context = JobContext(job.config, job.tracker, pool, work)
        self._unfinished = [
            folder for folder, request in job.requests.items() if len(work.journals[folder].worlds) < request.count
        ]
        self._ended = len(job.requests) - len(self._unfinished)
        self._failed = 0
        self._error: BaseException | None = None
        self._is_cancelled = False
        # By the purpose of a call: the reply count at the last failure, and the failures since that count changed.
        self._outages: dict[str | None, tuple[int, int]] = {}
        self._lock = threading.RLock()

    def run(self) -> BaseException | None:
        """Work until every request has ended. Return the error that ended the job early, if one did."""
        if self._unfinished:
            self._job.config.coder.require_models(self._job.tracker)
        for folder, index in self._work.damaged_worlds():
            self._make_worker(folder, self._job.requests[folder].to_scene_request()).remake(index)
        with ThreadPoolExecutor(self._job.config.concurrency, "simgen-request") as threads:
            try:
                self._wait_with_checkpoints([threads.submit(self._serve, folder) for folder in self._unfinished])
            except BaseException as error:
                self._stop(error)
        return self._error

    def _wait_with_checkpoints(self, futures: Sequence[Future[None]]) -> None:
        """Wait for the requests, and publish the pack now and then in case the job is killed."""
        published = self._work.world_count
        due = time.monotonic() + _CHECKPOINT_SECONDS
        for future in futures:
            while not future.done():
                with suppress(TimeoutError):
                    future.exception(_POLL_SECONDS)
                now = time.monotonic()
                if now >= due and not future.done() and self._work.world_count > published:
                    published = self._work.world_count
                    self._work.checkpoint()
                    duration = time.monotonic() - now
                    due = now + max(_CHECKPOINT_SECONDS, _WORK_PER_CHECKPOINT * duration)
            future.result()

    def _serve(self, folder: str) -> None:
        """Work on one request, in its thread, and record how that ended."""
        if self._error is not None:
            return
        journal = self._work.journals[folder]
        start = time.monotonic()
        cause = None
        try:
            self._make_worlds(folder)
        except BaseException as error:
            cause = self._handle_failure(error, journal)
        journal.end(time.monotonic() - start, cause)
        if self._job.is_list and not self._is_cancelled:
            self._report_end(self._job.requests[folder], cause)

    def _make_worlds(self, folder: str) -> None:
        request = self._job.requests[folder]
        journal = self._work.journals[folder]
        journal.folder.mkdir(parents=True, exist_ok=True)
        journal.add(RequestStarted(request.text))
        (journal.folder / REJECTED).unlink(missing_ok=True)
        scene_request = request.to_scene_request()
        if scene_request.image is not None and not (journal.folder / IMAGE).exists():
            write_file(journal.folder / IMAGE, scene_request.image)
        progress = self._report_list_progress if self._job.is_list else self._report
        self._make_worker(folder, scene_request).run(progress)

    def _make_worker(self, folder: str, scene_request: SceneRequest) -> RequestWorker:
        request = self._job.requests[folder]
        prefix = f"Request {request.id}: " if self._job.is_list else ""
        return RequestWorker(request, scene_request, self._work.journals[folder], self._context, prefix)

    def _handle_failure(self, error: BaseException, journal: RequestJournal) -> str | None:
        """Stop the job if it cannot go on. Return the cause to record, or None if the request is not to blame."""
        ends_job = error.is_final if isinstance(error, ModelError) else is_interruption(error)
        if self._is_cancelled or ends_job:
            self._stop(error)
            return None
        if not self._job.is_list:
            self._stop(error)
        elif isinstance(error, RejectedError):
            write_file(journal.folder / REJECTED, error.program.encode(errors="replace"))
        elif type(error) is ModelError:
            self._count_outage(error)
        text = str(error) if isinstance(error, SimgenError) else f"{type(error).__name__}: {error}"
        return " ".join(printable(redact_keys(text)).split())[:_MAX_CAUSE_LENGTH]

    def _count_outage(self, error: ModelError) -> None:
        """Stop the job if a server is down. It would otherwise be tried, with back-off, for every request."""
        with self._lock:
            replies = self._job.tracker.replies[error.purpose]
            replies_before, failures = self._outages.get(error.purpose, (0, 0))
            failures = failures + 1 if replies == replies_before else 1
            self._outages[error.purpose] = replies, failures
            if failures >= OUTAGE_AFTER:
                self._stop(ModelError(f"{OUTAGE_AFTER} requests in a row got no reply, so the job is stopped. {error}"))

    def _report_end(self, request: JobRequest, cause: str | None) -> None:
        with self._lock:
            self._ended += 1
            if cause is not None:
                self._failed += 1
                _log.warning("Request %s failed: %s", request.id, cause)
            note = f"{self._failed} failed" if self._failed else ""
            self._report("Requests", self._ended, len(self._job.requests), note)

    def _report_list_progress(self, task: str, done: int, total: int, note: str) -> None:
        """Report the worlds of the whole list in place of one request's progress."""
        if task == BUILDING:
            self._report(task, self._work.world_count, self._work.worlds_wanted, "")

    def _report(self, task: str, done: int, total: int, note: str) -> None:
        """Call the user's progress function, from one thread at a time. It may raise to end the job."""
        with self._lock:
            try:
                self._progress(task, done, total, note)
            except BaseException as error:
                self._stop(error)
                raise

    def _stop(self, error: BaseException) -> None:
        """Start no more requests, and cancel the running ones.

        A spent budget cancels nothing, so that the programs that have been paid for still give their worlds.
        """
        with self._lock:
            if not self._is_cancelled:
                self._is_cancelled = not isinstance(error, BudgetError)
                if self._is_cancelled or self._error is None:
                    self._error = error
        if self._is_cancelled:
            self._job.tracker.cancel()
