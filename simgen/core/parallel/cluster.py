"""The pool whose workers are those of a Ray cluster. They share no disk with this one, so tasks carry their files."""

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
from simgen.core.files.plugins import NAMED_MODULES
from simgen.core.parallel import node
from simgen.core.parallel.pool import Pool, Result
from simgen.core.parallel.user_modules import module_of, needed_files

_RETRIES, _CONNECT_SECONDS, _TIDY_SECONDS = 5, 10, 20
_USERS_FILES = (
    *("assets/*.yaml", "assets/catalogue/*", "assets/families/*", "assets/meshes/**/*"),
    *("agents/*.md", "agents/learners/*", "agents/robots/*", "agents/skills/*", "curricula/**/*"),
)
_log = logging.getLogger(__name__)


class RayPool(Pool):
    """Each task takes one of the cluster's CPUs. Ray runs it again if its worker or its node dies."""

    is_remote = True

    def __init__(self, address: str) -> None:
        super().__init__(apart=True)
        self._address, self._job, self._packing = address, uuid.uuid4().hex[:12], threading.Lock()
        self._parcels: dict[RemoteFile, tuple[str, Any]] = {}
        self._begun: dict[Future[Any], Any] = {}

    def __enter__(self) -> Self:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ImportError:
            raise InputError('Ray is not installed. In simgen\'s checkout, run: pip install ".[ray]"') from None
        self._ray, self._is_ours = ray, not ray.is_initialized()
        if self._is_ours:
            self._connect()
        self._remote = ray.remote(num_cpus=1, max_retries=_RETRIES)(node.run_task)
        self.size = max(1, int(ray.cluster_resources().get("CPU", 0)))
        _log.info("The Ray cluster has %d CPU%s.", self.size, "s" * (self.size > 1))
        return self

    def _connect(self) -> None:
        if self._address != "auto":
            _require_listener(self._address)
        ending = signal.getsignal(signal.SIGTERM)
        try:
            self._ray.init(self._address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, RuntimeError, ValueError, ImportError) as error:
            raise InputError(
                f"Cannot join the Ray cluster at {self._address}: {error} Run simgen on one of its nodes."
            ) from None
        finally:
            # Ray's own handler would exit without saving what has been made.
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, ending)

    def _begin(self, function: Callable[..., Result], *arguments: object) -> Future[Any]:
        parcels: dict[str, Any] = {}
        modules = set(NAMED_MODULES)

        def persistent_id(value: object) -> tuple[str, str] | None:
            """The pickler calls this for every object, so it finds all that the task needs."""
            if (module := module_of(value)) is not None:
                modules.add(module)
            if not isinstance(value, RemoteFile):
                return None
            name, parcels[name] = self._parcel(value)
            return name, value.path.name if value.path.is_file() else ""

        def pickled(value: object) -> bytes:
            methods = {"persistent_id": staticmethod(persistent_id)}
            pickler = type("Carrying", (self._ray.cloudpickle.CloudPickler,), methods)
            pickler(content := io.BytesIO()).dump(value)
            return content.getvalue()

        call = pickled((function, arguments))
        roots = [RemoteFile(root, (*_USERS_FILES, *needed_files(root, modules))) for root in library.users_roots()]
        task = node.RemoteTask(self._job, node.code_digest(), pickled(roots), call, parcels)
        future: Future[Any] = (reference := self._remote.remote(task)).future()
        self._begun[future] = reference
        future.add_done_callback(self._settle)
        return future

    def _settle(self, future: Future[Any]) -> None:
        if (reference := self._begun.pop(future, None)) is not None and future.cancelled():
            self._ray.cancel(reference)

    def _parcel(self, files: RemoteFile) -> tuple[str, Any]:
        with self._packing:
            if files not in self._parcels:
                self._parcels[files] = checksum(zip_bytes := files.zip_bytes()), self._ray.put(zip_bytes)
            return self._parcels[files]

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
            for reference in list(self._begun.values()):
                self._ray.cancel(reference, force=True)
            tidy = self._ray.remote(num_cpus=0, max_retries=0)(node.tidy)
            places = [
                NodeAffinitySchedulingStrategy(each["NodeID"], False) for each in self._ray.nodes() if each["Alive"]
            ]
            tidying = [tidy.options(scheduling_strategy=place).remote(self._job) for place in places]
            self._ray.wait(tidying, num_returns=len(tidying), timeout=_TIDY_SECONDS)
        if self._is_ours:
            self._ray.shutdown()


def _require_listener(address: str) -> None:
    """Ray itself would go on trying for many minutes, and given "local" would start a cluster of its own."""
    try:
        place = urlsplit(address if "//" in address else f"//{address}")
        if not (place.hostname and place.port):
            raise ValueError
    except ValueError:
        raise InputError(
            f"--ray takes auto, or the head's HOST:PORT as `ray start` printed it, not {address!r}."
        ) from None
    try:
        socket.create_connection((place.hostname, place.port), _CONNECT_SECONDS).close()
    except OSError as error:
        raise InputError(
            f"No Ray cluster answers at {address}: {error.strerror or error}. Start one with `ray start --head`."
        ) from None


def make_pool(workers: int, ray: str | None) -> Pool:
    """So many local workers, or with an address those of that cluster."""
    return Pool(workers) if ray is None else RayPool(ray)
