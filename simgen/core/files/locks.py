"""Advisory locks that keep a second process out of a folder."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from simgen.core.errors import InputError

# Retry for long enough that `is_locked`, in another process, can release its brief lock.
_TRIES = 4
_PAUSE_SECONDS = 0.03


@contextmanager
def lock_folder(folder: Path, refusal: str) -> Iterator[None]:
    """Lock a folder, or raise `InputError(refusal)`. The lock follows a rename, and ends with the process."""
    if sys.platform == "win32":
        yield
        return
    with _open_folder(folder) as descriptor:
        if not _acquire(descriptor):
            raise InputError(refusal)
        # The previous holder may have removed the folder just as it was opened.
        if not folder.exists() or not os.path.samestat(os.fstat(descriptor), folder.stat()):
            raise InputError(refusal)
        yield


def is_locked(folder: Path) -> bool:
    """Return whether any process holds the lock on a folder."""
    if sys.platform == "win32":
        return False
    import fcntl

    with suppress(OSError), _open_folder(folder) as descriptor:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@contextmanager
def _open_folder(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _acquire(descriptor: int) -> bool:
    """Take the exclusive lock. Return False if another process holds it."""
    import fcntl

    for _ in range(_TRIES):
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_PAUSE_SECONDS)
            continue
        except OSError:
            # Some network file systems have no such locks.
            pass
        return True
    return False
