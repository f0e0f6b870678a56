"""The jobs that are under way, and a record of the latest that have ended."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from simgen.apps.cli.display import with_flags
from simgen.apps.studio.create import AdoptTask, ChangeTask, DescribeTask, RewriteTask, SaveTask, TuneTask
from simgen.apps.studio.drafts import Id, new_id
from simgen.apps.studio.task import StudioConfig
from simgen.apps.studio.train import CoevolveTask, TrainTask
from simgen.apps.studio.worker import EndEvent, LogEvent, ProgressEvent, StudioWorker
from simgen.core.errors import InputError
from simgen.core.files.readers import read_json, to_data, validate
from simgen.core.files.writers import write_json
from simgen.core.text import pluralize

AnyTask = Annotated[
    DescribeTask | AdoptTask | ChangeTask | RewriteTask | TuneTask | SaveTask | TrainTask | CoevolveTask,
    Field(discriminator="kind"),
]

_MAX_RUNNING = 8
_MAX_ENDED_KEPT = 40
_MAX_MESSAGES = 30
_log = logging.getLogger(__name__)


@dataclass
class StudioJob:
    """A task and its state, as the page is told of it and as it is stored.

    Attributes:
        step: The latest report of progress.
        messages: The latest messages that it logged.
        warnings: The latest warnings that it logged, which still matter once it has ended.
        activity: Its latest message since the last report of progress, such as that a model is being asked again.
        began: Seconds since the epoch, as is `ended`.
    """

    task: AnyTask
    id: Id = field(default_factory=new_id)
    status: Literal["running", "stopping", "done", "failed", "stopped"] = "running"
    step: ProgressEvent | None = None
    messages: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    activity: str | None = None
    error: str | None = None
    began: float = field(default_factory=time.time)
    ended: float | None = None

    def log(self, event: LogEvent) -> None:
        text = with_flags(event.text)
        self.activity = text
        if text not in self.messages:
            self.messages = (*self.messages, text)[-_MAX_MESSAGES:]
        if event.is_warning and text not in self.warnings:
            self.warnings = (*self.warnings, text)[-_MAX_MESSAGES:]


class JobManager:
    """The jobs of one Studio. Each running one has a worker process, and a thread that records the worker's events.

    One spare worker is kept warm, for the tasks that someone is waiting for.
    """

    def __init__(self, config: StudioConfig) -> None:
        self._config = config
        self._lock = threading.Lock()
        self._folder = config.workspace.own("jobs")
        self._folder.mkdir(exist_ok=True)
        self._jobs = {job.id: job for job in sorted(self._stored_jobs(), key=lambda job: job.began)}
        self._running: dict[str, tuple[StudioWorker, threading.Thread]] = {}
        self._spare: StudioWorker | None = StudioWorker(config, warm=True)
        self._is_closed = False

    def newest_first(self) -> list[StudioJob]:
        with self._lock:
            return list(reversed(self._jobs.values()))

    def start(self, task: AnyTask) -> StudioJob:
        with self._lock:
            if any(job.ended is None and job.task.target == task.target for job in self._jobs.values()):
                raise InputError("Another job is still working on this. Wait for it, or stop it.")
            if self._is_closed or len(self._running) >= _MAX_RUNNING:
                raise InputError(f"At most {_MAX_RUNNING} jobs can run at once. Wait for one, or stop one.")
            task.check(self._config.workspace)
            job = StudioJob(task)
            self._save(job)
            worker = self._worker_for(task)
            thread = threading.Thread(target=self._follow, args=(job, worker), daemon=True)
            self._jobs[job.id] = job
            self._running[job.id] = (worker, thread)
            self._forget_old()
            thread.start()
        return job

    def stop(self, job_id: str) -> None:
        with self._lock:
            if job_id in self._running:
                self._jobs[job_id].status = "stopping"
                worker, _ = self._running[job_id]
                worker.stop()

    def close(self) -> None:
        """Stop every job, and wait until each has saved what it can."""
        with self._lock:
            self._is_closed = True
            running = dict(self._running)
        if running:
            _log.info("Stopping %s.", pluralize(len(running), "job"))
        for job_id in running:
            self.stop(job_id)
        for _, thread in running.values():
            thread.join()
        if self._spare is not None:
            self._spare.close()

    def _worker_for(self, task: AnyTask) -> StudioWorker:
        if task.is_interactive and self._spare is not None:
            worker = self._spare
            self._spare = None
            if worker.is_usable:
                return worker
            worker.close()
        return StudioWorker(self._config, warm=False)

    def _follow(self, job: StudioJob, worker: StudioWorker) -> None:
        end = EndEvent("failed", "Studio lost track of it. Its terminal says why.")
        try:
            for event in worker.run(job.task):
                if isinstance(event, EndEvent):
                    end = event
                elif isinstance(event, ProgressEvent):
                    job.step = event
                    job.activity = None
                else:
                    job.log(event)
        finally:
            self._finish(job, worker, end)

    def _finish(self, job: StudioJob, worker: StudioWorker, end: EndEvent) -> None:
        with self._lock:
            if job.task.is_interactive and self._spare is None and not self._is_closed:
                with suppress(OSError):
                    self._spare = worker if worker.is_usable else StudioWorker(self._config, warm=True)
            if self._spare is not worker:
                worker.close()
            del self._running[job.id]
            job.error = None if end.error is None else with_flags(end.error)
            job.status = end.status
            job.ended = time.time()
            # If the disk is full, the page can still be told why the job failed.
            with suppress(OSError):
                self._save(job)

    def _save(self, job: StudioJob) -> None:
        write_json(self._folder / f"{job.id}.json", to_data(job))

    def _stored_jobs(self) -> Iterator[StudioJob]:
        """The jobs of earlier sessions that can be read."""
        for path in self._folder.glob("*.json"):
            try:
                job = validate(read_json(path), StudioJob, path)
            except InputError:
                continue
            if job.ended is None:
                job.status = "failed"
                job.error = "Studio was killed while this ran."
                job.ended = job.began
            yield job

    def _forget_old(self) -> None:
        """Delete the oldest ended jobs. An existing run's last training job is kept, as it says how to resume."""
        trainings = {
            job.task.target: job for job in self._jobs.values() if isinstance(job.task, TrainTask | CoevolveTask)
        }
        kept = {job.id for run, job in trainings.items() if (self._config.workspace.root / run).exists()}
        ended = [job for job in self._jobs.values() if job.ended is not None and job.id not in kept]
        for job in ended[:-_MAX_ENDED_KEPT]:
            del self._jobs[job.id]
            (self._folder / f"{job.id}.json").unlink(missing_ok=True)
