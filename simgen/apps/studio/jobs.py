"""The jobs that are under way, and a record of the latest that have ended."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from simgen.apps.studio.create import AdoptTask, ChangeTask, DescribeTask, RewriteTask, SaveTask, TuneTask
from simgen.apps.studio.drafts import Id, new_id
from simgen.apps.studio.task import StudioConfig
from simgen.apps.studio.train import CoevolveTask, TrainTask
from simgen.apps.studio.worker import EndEvent, LogEvent, ProgressEvent, StudioWorker
from simgen.core.errors import InputError
from simgen.core.files.readers import read_json, to_data, validate
from simgen.core.files.writers import write_json

AnyTask = Annotated[
    DescribeTask | AdoptTask | ChangeTask | RewriteTask | TuneTask | SaveTask | TrainTask | CoevolveTask,
    Field(discriminator="kind"),
]

_MOST_AT_ONCE, _MOST_KEPT, _MOST_MESSAGES = 8, 40, 30
_log = logging.getLogger(__name__)


@dataclass
class StudioJob:
    """A task and how it stands. `began` and `ended` are in seconds since the epoch.

    `messages` are the latest that it logged, and `warnings` those of them that still matter once it has ended.
    `activity` is what it has logged since its last step, such as that a model is being asked again.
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

    def log(self, logged: LogEvent) -> None:
        self.activity = logged.text
        if logged.text not in self.messages:
            self.messages = (*self.messages, logged.text)[-_MOST_MESSAGES:]
        if logged.is_warning and logged.text not in self.warnings:
            self.warnings = (*self.warnings, logged.text)[-_MOST_MESSAGES:]


class JobManager:
    """Each job has a worker process, and a thread that takes down its news."""

    def __init__(self, setup: StudioConfig) -> None:
        self._setup, self._folder, self._lock = setup, setup.workspace.own("jobs"), threading.Lock()
        self._folder.mkdir(exist_ok=True)
        self._jobs = {job.id: job for job in sorted(self._recalled(), key=lambda job: job.began)}
        self._running: dict[str, tuple[StudioWorker, threading.Thread]] = {}
        self._ready: StudioWorker | None = StudioWorker(setup, warm=True)
        self._is_closed = False

    def listed(self) -> list[StudioJob]:
        """The newest comes first."""
        with self._lock:
            return list(reversed(self._jobs.values()))

    def is_writing(self, target: str) -> bool:
        return any(job.ended is None and job.task.target == target for job in list(self._jobs.values()))

    def start(self, task: AnyTask) -> StudioJob:
        with self._lock:
            if self.is_writing(task.target):
                raise InputError("Another job is still working on this. Wait for it, or stop it.")
            if self._is_closed or len(self._running) >= _MOST_AT_ONCE:
                raise InputError(f"At most {_MOST_AT_ONCE} jobs can run at once. Wait for one, or stop one.")
            task.check(self._setup.workspace)
            self._save(job := StudioJob(task))
            worker = self._worker(task.is_brief)
            thread = threading.Thread(target=self._follow, args=(job, worker), daemon=True)
            self._jobs[job.id], self._running[job.id] = job, (worker, thread)
            self._forget_old()
            thread.start()
        return job

    def stop(self, name: str) -> None:
        with self._lock:
            if name in self._running:
                self._jobs[name].status = "stopping"
                self._running[name][0].stop()

    def close(self) -> None:
        """Stop every job, and wait until each has saved what it can."""
        with self._lock:
            self._is_closed, running = True, dict(self._running)
        if running:
            _log.info("Stopping %d job%s.", len(running), "s" * (len(running) > 1))
        for name in running:
            self.stop(name)
        for _, thread in running.values():
            thread.join()
        if self._ready is not None:
            self._ready.close()

    def _worker(self, is_brief: bool) -> StudioWorker:
        if is_brief and self._ready is not None:
            worker, self._ready = self._ready, None
            if worker.is_usable:
                return worker
            worker.close()
        return StudioWorker(self._setup, warm=False)

    def _follow(self, job: StudioJob, worker: StudioWorker) -> None:
        ending = EndEvent("failed", "Studio lost track of it. Its terminal says why.")
        try:
            for news in worker.run(job.task):
                if isinstance(news, EndEvent):
                    ending = news
                elif isinstance(news, ProgressEvent):
                    job.step = news
                    job.activity = None
                else:
                    job.log(news)
        finally:
            self._end(job, worker, ending)

    def _end(self, job: StudioJob, worker: StudioWorker, ending: EndEvent) -> None:
        with self._lock:
            if job.task.is_brief and self._ready is None and not self._is_closed:
                with suppress(OSError):
                    self._ready = worker if worker.is_usable else StudioWorker(self._setup, warm=True)
            if self._ready is not worker:
                worker.close()
            del self._running[job.id]
            job.error, job.status, job.ended = ending.error, ending.status, time.time()
            # If the disk is full, the page can still be told why the job failed.
            with suppress(OSError):
                self._save(job)

    def _save(self, job: StudioJob) -> None:
        write_json(self._folder / f"{job.id}.json", to_data(job))

    def _recalled(self) -> list[StudioJob]:
        found = []
        for path in self._folder.glob("*.json"):
            with suppress(InputError):
                found.append(job := validate(read_json(path), StudioJob, path))
                if job.ended is None:
                    job.status, job.error, job.ended = "failed", "Studio was killed while this ran.", job.began
        return found

    def _forget_old(self) -> None:
        """The last training of a run stays for as long as that run does, since it says how to resume it."""
        trainings = {
            job.task.target: job for job in self._jobs.values() if isinstance(job.task, TrainTask | CoevolveTask)
        }
        kept = {job.id for run, job in trainings.items() if (self._setup.workspace.root / run).exists()}
        ended = [job for job in self._jobs.values() if job.ended is not None and job.id not in kept]
        for job in ended[:-_MOST_KEPT]:
            del self._jobs[job.id]
            (self._folder / f"{job.id}.json").unlink(missing_ok=True)
