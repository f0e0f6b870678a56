"""A process that runs tasks, one after another, so that the server only has to answer the page."""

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

_PATIENCE, _PROGRESS_EVERY = 15.0, 0.1


class ProgressEvent(NamedTuple):
    task: str
    done: int
    total: int
    note: str


class EndEvent(NamedTuple):
    status: Literal["done", "failed", "stopped"]
    error: str | None = None


class LogEvent(NamedTuple):
    """A message that the library logged."""

    text: str
    is_warning: bool


WorkerEvent = ProgressEvent | LogEvent | EndEvent
"""Progress, a message that was logged, or the last word."""


class StudioWorker:
    """The server's end. A `warm` one gets ready to build worlds before it is asked to."""

    def __init__(self, setup: StudioConfig, warm: bool) -> None:
        self._line, theirs = multiprocessing.Pipe()
        self._is_stopped = False
        with theirs:
            # With -P, no file in the workspace is taken for a module. In its own session, it is spared the terminal's
            # Ctrl-C. Its standard input is never written, and closes if the server dies.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                cwd=setup.workspace.root,
                env={**os.environ, "TMPDIR": str(setup.workspace.temporary)},
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._setup = setup
        self._line.send(warm)

    @property
    def is_usable(self) -> bool:
        return not self._is_stopped and self._process.poll() is None

    def run(self, task: StudioTask) -> Iterator[WorkerEvent]:
        with suppress(EOFError, OSError):
            self._line.send((self._setup, task))
            while not isinstance(news := self._line.recv(), EndEvent):
                yield news
            yield news
            return
        code = self._process.wait()
        cause = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"
        died = f"Its process {cause}, perhaps for want of memory. Try again with less, and see Studio's terminal."
        yield EndEvent("stopped") if self._is_stopped else EndEvent("failed", died)

    def stop(self) -> None:
        """As Ctrl-C does, which saves a run and clears a half-written pack away. It is killed if it takes too long."""
        if self.is_usable:
            self._is_stopped = True
            self._process.terminate()
            timer = threading.Timer(_PATIENCE, self._kill)
            timer.daemon = True
            timer.start()

    def close(self) -> None:
        """It must have no task."""
        self._kill()
        self._process.communicate()
        self._line.close()

    def _kill(self) -> None:
        """With all that it has started. Once it has been waited for, its id may be another process's."""
        if self._process.poll() is None:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)


class _Reporter(logging.Handler):
    """The worker's end. The library may report from any thread."""

    def __init__(self, line: Connection, setup: StudioConfig) -> None:
        super().__init__(logging.INFO)
        self.context, self._line, self._sending = TaskContext(setup, self._progress), line, threading.Lock()
        self._last = "", 0.0

    def send(self, news: WorkerEvent) -> None:
        with self._sending, suppress(OSError):
            self._line.send(news)

    def emit(self, record: logging.LogRecord) -> None:
        logged = LogEvent(record.getMessage(), is_warning=record.levelno >= logging.WARNING)
        if logged.is_warning:
            self.context.notes.append(logged.text)
        self.send(logged)

    def _progress(self, task: str, done: int, total: int, note: str) -> None:
        if task != self._last[0] or done in (0, total) or time.monotonic() - self._last[1] > _PROGRESS_EVERY:
            self._last = task, time.monotonic()
            self.send(ProgressEvent(task, int(done), int(total), note))


def _carry_out(task: StudioTask, context: TaskContext) -> EndEvent:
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


def _follow_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_PATIENCE)
    os._exit(1)


def serve_tasks(handle: int) -> None:
    os.set_inheritable(handle, False)
    threading.Thread(target=_follow_server, daemon=True).start()
    line, logger = Connection(handle), logging.getLogger("simgen")
    logger.setLevel(logging.INFO)
    logger.handlers = [logging.NullHandler()]
    with suppress(EOFError, OSError):
        if line.recv():
            with suppress(SimgenError):
                write_family("two rooms with a table")
        while True:
            setup, task = line.recv()
            logger.handlers = [reporter := _Reporter(line, setup)]
            reporter.send(_carry_out(task, reporter.context))


if __name__ == "__main__":
    # What is sent must be of this module's classes under their own name, and not `__main__`'s.

    serve_tasks(int(sys.argv[1]))
