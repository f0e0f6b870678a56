"""An ordered, lazy map over worker processes."""

import logging
import multiprocessing
import multiprocessing.connection
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from multiprocessing.connection import Connection
from typing import Self, TypeVar

from simgen.core.errors import SimgenError, require_whole

Argument = TypeVar("Argument")
Result = TypeVar("Result")

# A worker takes about as long to start as this many worlds take to build.
_WORLDS_PER_WORKER = 8
_kernel_log = logging.getLogger("simgen.core.kernel")


def available_cores() -> int:
    """Return the number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def default_workers(worlds: int = 64) -> int:
    """Return how many workers are worth starting to build this number of worlds."""
    return max(1, min(available_cores(), worlds // _WORLDS_PER_WORKER))


class Pool:
    """A pool of worker processes, which start when they are first needed. Threads may share it.

    With one worker, tasks run in this process, unless `apart` asks for a separate process.
    """

    is_remote = False

    def __init__(self, workers: int = 1, apart: bool = False) -> None:
        require_whole("workers", workers, 1)
        self.size = workers
        self._runs_inline = workers == 1 and not apart
        self._executor: ProcessPoolExecutor | None = None
        self._start_lock = threading.Lock()

    def map(self, function: Callable[[Argument], Result], tasks: Iterable[Argument]) -> Generator[Result, None, None]:
        """Yield results in the order of the tasks. At most two tasks per worker run ahead of the consumer."""
        if self._runs_inline:
            yield from map(function, tasks)
            return
        waiting = iter(tasks)
        running: deque[Future[Result]] = deque()
        try:
            while True:
                for task in islice(waiting, 2 * self.size - len(running)):
                    running.append(self._start_task(function, task))
                if not running:
                    return
                yield self._result(running.popleft())
        finally:
            for future in running:
                future.cancel()

    def submit(self, function: Callable[..., Result], *arguments: object) -> Callable[[], Result]:
        """Start a call, and return a function that waits for its result. An inline pool defers the call until then."""
        if self._runs_inline:
            return partial(function, *arguments)
        return partial(self._result, self._start_task(function, *arguments))

    def _start_task(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        with self._start_lock:
            if self._executor is None:
                # A fork would copy the sandbox's and torch's threads in a broken state.
                context = multiprocessing.get_context("spawn")
                receiver, self._notices = context.Pipe(duplex=False)
                threading.Thread(target=_log_notices, args=(receiver,), daemon=True).start()
                self._executor = ProcessPoolExecutor(self.size, context, _start_worker, (self._notices,))
        with _block_interrupts(), _explain_dead_worker():
            return self._executor.submit(function, *arguments)

    def _result(self, future: Future[Result]) -> Result:
        with _explain_dead_worker():
            return future.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._executor is not None:
            self._executor.shutdown(cancel_futures=True)
            self._notices.close()


class _NoticeSender(logging.Handler):
    """A worker's handler for the notice that kernels are being compiled. It sends the text to the parent."""

    def __init__(self, notices: Connection) -> None:
        super().__init__()
        self._notices = notices

    def emit(self, record: logging.LogRecord) -> None:
        # A write this short is atomic, so the shared pipe needs no lock, which a killed worker could leave held.
        with suppress(OSError):
            self._notices.send_bytes(record.getMessage().encode())


def _log_notices(receiver: Connection) -> None:
    """Log, in the parent, what the workers' `_NoticeSender`s send."""
    with receiver, suppress(EOFError):
        while True:
            _kernel_log.info("%s", receiver.recv_bytes().decode())


def _start_worker(notices: Connection) -> None:
    _kernel_log.setLevel(logging.INFO)
    _kernel_log.addHandler(_NoticeSender(notices))
    _kernel_log.propagate = False
    _follow_parent()


@contextmanager
def _explain_dead_worker() -> Iterator[None]:
    try:
        yield
    except BrokenProcessPool:
        raise SimgenError(
            "A worker process died, perhaps for want of memory. Try fewer workers. "
            'A script that asks for workers must do so under `if __name__ == "__main__":`.'
        ) from None


@contextmanager
def _block_interrupts() -> Iterator[None]:
    """Block Ctrl-C. A worker that starts meanwhile inherits the block, so its imports are not interrupted."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent() -> None:
    """Leave Ctrl-C and a closed terminal to the parent, and exit when the parent does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent is not None:
            multiprocessing.connection.wait([parent.sentinel])
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
