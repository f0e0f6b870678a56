"""Keeping a second process out of a folder."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from simgen.core.errors import InputError

# Long enough for `is_locked`, in another process, to let go.
_TRIES, _PAUSE = 4, 0.03


@contextmanager
def lock_folder(folder: Path, refusal: str) -> Iterator[None]:
    """Hold a folder, or raise `InputError(refusal)`. The lock follows a renaming, and ends with the process."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems have no such locks.
        with suppress(OSError):
            for _ in range(_TRIES):
                with suppress(BlockingIOError):
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                time.sleep(_PAUSE)
            else:
                raise InputError(refusal)
        # The holder before may have removed the folder just as it was opened.
        if not folder.exists() or not os.path.samestat(os.fstat(handle), folder.stat()):
            raise InputError(refusal)
        yield
    finally:
        os.close(handle)


def is_locked(folder: Path) -> bool:
    """Whether any process holds a folder."""
    if sys.platform == "win32":
        return False
    import fcntl

    with suppress(OSError), ExitStack() as stack:
        stack.callback(os.close, handle := os.open(folder, os.O_RDONLY))
        try:
            fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
