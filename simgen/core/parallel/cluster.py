"""A pool on a Ray cluster. Its workers share no disk with this process, so each task carries the files it needs."""

import io
import logging
import os
import pickle
import signal
import socket
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Self
from urllib.parse import urlsplit

from simgen.core.errors import InputError, SimgenError
from simgen.core.files import library
from simgen.core.files.archives import RemoteFile
from simgen.core.files.checksums import checksum
from simgen.core.files.plugins import NAMED_MODULES, module_of, needed_files
from simgen.core.parallel import node
from simgen.core.parallel.pool import Pool, Result
from simgen.core.text import pluralize

_RETRIES = 5
_CONNECT_SECONDS = 10
_CLEAN_UP_SECONDS = 20
_LIBRARY_FILES = (
    "assets/*.yaml",
    "assets/catalogue/*",
    "assets/families/*",
    "assets/meshes/**/*",
    "agents/*.md",
    "agents/*.yaml",
    "agents/learners/*",
    "agents/robots/*",
    "agents/skills/*",
    "curricula/**/*",
)
_log = logging.getLogger(__name__)


class RayPool(Pool):
    """A pool on a Ray cluster. Each task takes one CPU, and Ray runs it again if its worker or its node dies."""

    is_remote = True

    def __init__(self, address: str) -> None:
        super().__init__(apart=True)
        self._address = address
        self._job = uuid.uuid4().hex[:12]
        self._upload_lock = threading.Lock()
        self._uploads: dict[RemoteFile, tuple[str, Any]] = {}
        self._running: dict[Future[Any], Any] = {}

    def __enter__(self) -> Self:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ImportError:
            raise InputError('Ray is not installed. In simgen\'s checkout, run: pip install ".[ray]"') from None
        self._ray = ray
        self._owns_connection = not ray.is_initialized()
        if self._owns_connection:
            self._connect()
        self._remote = ray.remote(num_cpus=1, max_retries=_RETRIES)(node.run_task)
        self.size = max(1, int(ray.cluster_resources().get("CPU", 0)))
        _log.info("The Ray cluster has %s.", pluralize(self.size, "CPU"))
        return self

    def _connect(self) -> None:
        if self._address != "auto":
            _require_listener(self._address)
        sigterm_handler = signal.getsignal(signal.SIGTERM)
        try:
            self._ray.init(self._address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, RuntimeError, ValueError, ImportError) as error:
            raise InputError(
                f"Cannot join the Ray cluster at {self._address}: {error} Run simgen on one of its nodes."
            ) from None
        finally:
            # Ray's own handler would exit without saving what has been made.
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, sigterm_handler)

    def _start_task(self, function: Callable[..., Result], *arguments: object) -> Future[Any]:
        archives: dict[str, Any] = {}
        modules = set(NAMED_MODULES)

        def persistent_id(value: object) -> tuple[str, str] | None:
            """Note the modules and files that the task needs. The pickler calls this for every object."""
            module = module_of(value)
            if module is not None:
                modules.add(module)
            if not isinstance(value, RemoteFile):
                return None
            name, reference = self._upload(value)
            archives[name] = reference
            return name, value.path.name if value.path.is_file() else ""

        def dumps(value: object) -> bytes:
            methods = {"persistent_id": staticmethod(persistent_id)}
            pickler_class = type("FilePickler", (self._ray.cloudpickle.CloudPickler,), methods)
            content = io.BytesIO()
            pickler_class(content).dump(value)
            return content.getvalue()

        call = dumps((function, arguments))
        roots = [RemoteFile(root, (*_LIBRARY_FILES, *needed_files(root, modules))) for root in library.users_roots()]
        task = node.RemoteTask(self._job, node.code_digest(), roots=dumps(roots), call=call, archives=archives)
        reference = self._remote.remote(task)
        future: Future[Any] = reference.future()
        self._running[future] = reference
        future.add_done_callback(self._on_done)
        return future

    def _on_done(self, future: Future[Any]) -> None:
        reference = self._running.pop(future, None)
        if reference is not None and future.cancelled():
            self._ray.cancel(reference)

    def _upload(self, files: RemoteFile) -> tuple[str, Any]:
        """Put some files in Ray's object store, once. Return the checksum of their zip file, and its reference."""
        with self._upload_lock:
            if files not in self._uploads:
                archive = files.zip_bytes()
                self._uploads[files] = checksum(archive), self._ray.put(archive)
            return self._uploads[files]

    def _result(self, future: Future[Any]) -> Any:
        try:
            is_error, value = pickle.loads(future.result())
        except self._ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise SimgenError(
                f"A task could not be run on the cluster: {cause} Check that each node has simgen and enough memory."
            ) from error
        if is_error:
            raise value
        return value

    def __exit__(self, *exception: object) -> None:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        with suppress(self._ray.exceptions.RayError):
            for reference in list(self._running.values()):
                self._ray.cancel(reference, force=True)
            clean_up = self._ray.remote(num_cpus=0, max_retries=0)(node.remove_job_folder)
            tasks = []
            for node_info in self._ray.nodes():
                if node_info["Alive"]:
                    on_that_node = NodeAffinitySchedulingStrategy(node_info["NodeID"], soft=False)
                    tasks.append(clean_up.options(scheduling_strategy=on_that_node).remote(self._job))
            self._ray.wait(tasks, num_returns=len(tasks), timeout=_CLEAN_UP_SECONDS)
        if self._owns_connection:
            self._ray.shutdown()


def _require_listener(address: str) -> None:
    """Refuse an address at which nothing listens. Ray would retry for minutes, or start a cluster for "local"."""
    try:
        url = urlsplit(address if "//" in address else f"//{address}")
        if not (url.hostname and url.port):
            raise ValueError
    except ValueError:
        raise InputError(
            f"`ray=` takes auto, or the head's HOST:PORT as `ray start` printed it, not {address!r}."
        ) from None
    try:
        socket.create_connection((url.hostname, url.port), _CONNECT_SECONDS).close()
    except OSError as error:
        raise InputError(
            f"No Ray cluster answers at {address}: {error.strerror or error}. Start one with `ray start --head`."
        ) from None


def make_pool(workers: int, ray: str | None) -> Pool:
    """Return a pool of `workers` local processes, or a pool on the Ray cluster if `ray` gives an address."""
    return Pool(workers) if ray is None else RayPool(ray)
