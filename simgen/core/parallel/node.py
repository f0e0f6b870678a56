"""The code that runs on a node of a cluster: it unzips the files that a task needs, and then runs the task."""

import io
import os
import pickle
import shutil
import socket
import sys
import tempfile
import traceback
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from simgen.core.errors import SimgenError
from simgen.core.files.archives import unzip_bytes
from simgen.core.files.checksums import checksum

_SCRATCH_VARIABLE = "SIMGEN_NODE_SCRATCH"


@dataclass(frozen=True)
class RemoteTask:
    """A task as it is sent to a node.

    Attributes:
        job: The id of the pool that sent it.
        code: The sender's `code_digest`.
        roots: The user's library folders, pickled.
        call: A function and its arguments, pickled.
        archives: Ray's reference to the zip file of each `RemoteFile` in `roots` and `call`, by its checksum.
    """

    job: str
    code: str
    roots: bytes
    call: bytes
    archives: dict[str, Any]


@cache
def code_digest() -> str:
    """Return a digest of simgen's own source. Modified code could build different worlds at the same version."""
    package = Path(__file__).parents[2]
    # A wheel has the built-in scene programs inside the package, and a checkout has them beside it.
    sources = [path for path in sorted(package.rglob("*.py")) if not path.is_relative_to(package / "data")]
    return checksum(b"".join(path.read_bytes() for path in sources))


def scratch_folder() -> Path:
    """Return a folder that the workers of this node share until the job ends."""
    return Path(os.environ[_SCRATCH_VARIABLE])


def _job_folder(job: str) -> Path:
    return Path(tempfile.gettempdir(), f"simgen-ray-{job}")


class _FileUnpickler(pickle.Unpickler):
    """An unpickler that turns each `RemoteFile` into the path of a copy on this node."""

    def __init__(self, content: bytes, archives: dict[str, Any]) -> None:
        super().__init__(io.BytesIO(content))
        self._archives = archives

    def persistent_load(self, remote_file: tuple[str, str]) -> str:
        import ray

        name, file = remote_file
        folder = scratch_folder() / "archives" / name
        if not folder.is_dir():
            unzip_bytes(ray.get(self._archives[name]), folder)
        return str(folder / file)


def run_task(task: RemoteTask) -> bytes:
    """Run a task, and return `(is_error, value)` pickled, since Ray would wrap a raised exception in its own type."""
    try:
        if task.code != code_digest():
            raise SimgenError(f"The node {socket.gethostname()} has another simgen. Install this one on every node.")
        _job_folder(task.job).mkdir(mode=0o700, exist_ok=True)
        os.environ[_SCRATCH_VARIABLE] = str(_job_folder(task.job))
        current_folder, *other_roots = _FileUnpickler(task.roots, task.archives).load()
        os.chdir(current_folder)
        os.environ["SIMGEN_PATH"] = os.pathsep.join(other_roots)
        if current_folder not in sys.path:
            sys.path.append(current_folder)
        function, arguments = _FileUnpickler(task.call, task.archives).load()
        return pickle.dumps((False, function(*arguments)))
    except Exception as error:
        error.add_note(f"On {socket.gethostname()}: {traceback.format_exc()}")
        return pickle.dumps((True, error))


def remove_job_folder(job: str) -> None:
    shutil.rmtree(_job_folder(job), ignore_errors=True)
