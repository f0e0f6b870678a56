"""What runs on a node of a cluster: laying out a task's files, and then the task."""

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

_SCRATCH = "SIMGEN_NODE_SCRATCH"


@dataclass(frozen=True)
class RemoteTask:
    """`roots` are the user's library folders, and `call` a function and its arguments, both pickled.

    The files that those carry are among the `parcels`, which are Ray's references by their checksums.
    """

    job: str
    code: str
    roots: bytes
    call: bytes
    parcels: dict[str, Any]


@cache
def code_digest() -> str:
    """Of simgen's own source. Other code could give other worlds under the same version number."""
    package = Path(__file__).parents[2]
    # A wheel has the built-in scene programs inside the package, and a checkout has them beside it.
    sources = [path for path in sorted(package.rglob("*.py")) if not path.is_relative_to(package / "data")]
    return checksum(b"".join(path.read_bytes() for path in sources))


def scratch_folder() -> Path:
    """A folder that the workers of this node share until the job ends."""
    return Path(os.environ[_SCRATCH])


def _folder_of(job: str) -> Path:
    return Path(tempfile.gettempdir(), f"simgen-ray-{job}")


class _Arrival(pickle.Unpickler):
    def __init__(self, content: bytes, parcels: dict[str, Any]) -> None:
        super().__init__(io.BytesIO(content))
        self._parcels = parcels

    def persistent_load(self, carried: tuple[str, str]) -> str:
        import ray

        name, file = carried
        if not (folder := scratch_folder() / "parcels" / name).is_dir():
            unzip_bytes(ray.get(self._parcels[name]), folder)
        return str(folder / file)


def run_task(task: RemoteTask) -> bytes:
    """Whether it raised, and what it gave or raised, pickled. Ray would wrap an exception in one of its own."""
    try:
        if task.code != code_digest():
            raise SimgenError(f"The node {socket.gethostname()} has another simgen. Install this one on every node.")
        _folder_of(task.job).mkdir(mode=0o700, exist_ok=True)
        os.environ[_SCRATCH] = str(_folder_of(task.job))
        here, *others = _Arrival(task.roots, task.parcels).load()
        os.chdir(here)
        os.environ["SIMGEN_PATH"] = os.pathsep.join(others)
        sys.path += [here] * (here not in sys.path)
        function, arguments = _Arrival(task.call, task.parcels).load()
        return pickle.dumps((False, function(*arguments)))
    except Exception as error:
        error.add_note(f"On {socket.gethostname()}: {traceback.format_exc()}")
        return pickle.dumps((True, error))


def tidy(job: str) -> None:
    shutil.rmtree(_folder_of(job), ignore_errors=True)
