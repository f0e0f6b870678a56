"""A process that runs tasks, one after another, so that the server only has to answer the page.

The server sends the settings and a task through a pipe, and the worker sends back events, ending with an `EndEvent`.
"""

import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Literal, NamedTuple

from simgen.apps.studio.task import StudioConfig, StudioTask, TaskContext
from simgen.core.errors import SimgenError
from simgen.jobs.api import write_family

_SECONDS_TO_STOP = 15.0
_PROGRESS_INTERVAL = 0.1


class ProgressEvent(NamedTuple):
    """A report of progress, with the arguments of a `Progress` callback."""

    task: str
    done: int
    total: int
    note: str


class LogEvent(NamedTuple):
    """A message that the library logged."""

    text: str
    is_warning: bool


class EndEvent(NamedTuple):
    """The end of a task."""

    status: Literal["done", "failed", "stopped"]
    error: str | None = None


WorkerEvent = ProgressEvent | LogEvent | EndEvent


class StudioWorker:
    """The server's handle on a worker process. A `warm` one gets ready to build worlds before it is asked to."""

    def __init__(self, config: StudioConfig, warm: bool) -> None:
        self._config = config
        self._is_stopped = False
        self._pipe, worker_end = multiprocessing.Pipe()
        with worker_end:
            # With -P, no file in the workspace is taken for a module. In its own session, it is spared the terminal's
            # Ctrl-C. Its standard input is never written, and closes if the server dies.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(worker_end.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                cwd=config.workspace.root,
                env={**os.environ, "TMPDIR": str(config.workspace.temporary)},
                pass_fds=[worker_end.fileno()],
                start_new_session=True,
            )
        self._pipe.send(warm)

    @property
    def is_usable(self) -> bool:
        return not self._is_stopped and self._process.poll() is None

    def run(self, task: StudioTask) -> Iterator[WorkerEvent]:
        """Yield the task's events. The last is an `EndEvent`, even if the process dies."""
        with suppress(EOFError, OSError):
            self._pipe.send((self._config, task))
            while True:
                event = self._pipe.recv()
                yield event
                if isinstance(event, EndEvent):
                    return
        code = self._process.wait()
        cause = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"
        died = f"Its process {cause}, perhaps for want of memory. Try again with less, and see Studio's terminal."
        yield EndEvent("stopped") if self._is_stopped else EndEvent("failed", died)

    def stop(self) -> None:
        """Interrupt it as Ctrl-C does, which saves a run and clears a half-written pack. It is killed if it is slow."""
        if self.is_usable:
            self._is_stopped = True
            self._process.terminate()
            timer = threading.Timer(_SECONDS_TO_STOP, self._kill)
            timer.daemon = True
            timer.start()

    def close(self) -> None:
        """End the process, which must have no task."""
        self._kill()
        self._process.communicate()
        self._pipe.close()

    def _kill(self) -> None:
        """Kill the process and all that it has started. Once it has been reaped, its pid may be reused."""
        if self._process.poll() is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)


class _EventSender(logging.Handler):
    """The worker's end of the pipe, which sends the library's messages and progress. Any thread may use it."""

    def __init__(self, pipe: Connection, config: StudioConfig) -> None:
        super().__init__(logging.INFO)
        self.context = TaskContext(config, self._progress)
        self._pipe = pipe
        self._send_lock = threading.Lock()
        self._last_task = ""
        self._last_sent_at = 0.0

    def send(self, event: WorkerEvent) -> None:
        with self._send_lock, suppress(OSError):
            self._pipe.send(event)

    def emit(self, record: logging.LogRecord) -> None:
        event = LogEvent(record.getMessage(), is_warning=record.levelno >= logging.WARNING)
        if event.is_warning:
            self.context.notes.append(event.text)
        self.send(event)

    def _progress(self, task: str, done: int, total: int, note: str) -> None:
        now = time.monotonic()
        if task != self._last_task or done in (0, total) or now - self._last_sent_at > _PROGRESS_INTERVAL:
            self._last_task = task
            self._last_sent_at = now
            self.send(ProgressEvent(task, int(done), int(total), note))


def _run_task(task: StudioTask, context: TaskContext) -> EndEvent:
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        task.run(context)
    except KeyboardInterrupt:
        return EndEvent("stopped")
    except (SimgenError, OSError) as error:
        return EndEvent("failed", str(error))
    except Exception as error:
        traceback.print_exc()
        return EndEvent("failed", f"{error!r}. This is a fault in simgen, and Studio's terminal has its traceback.")
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return EndEvent("done")


def _exit_when_server_dies() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_SECONDS_TO_STOP)
    os._exit(1)


def serve_tasks(descriptor: int) -> None:
    """The worker's main loop: run each task that comes through the pipe with this file descriptor."""
    os.set_inheritable(descriptor, False)
    threading.Thread(target=_exit_when_server_dies, daemon=True).start()
    pipe = Connection(descriptor)
    logger = logging.getLogger("simgen")
    logger.setLevel(logging.INFO)
    logger.handlers = [logging.NullHandler()]
    with suppress(EOFError, OSError):
        warm = pipe.recv()
        if warm:
            with suppress(SimgenError):
                write_family("two rooms with a table")
        while True:
            config, task = pipe.recv()
            sender = _EventSender(pipe, config)
            logger.handlers = [sender]
            sender.send(_run_task(task, sender.context))


if __name__ == "__main__":
    # Events are pickled, so their classes must come from this module's real name, and not from `__main__`.
    from simgen.apps.studio import worker

    worker.serve_tasks(int(sys.argv[1]))
