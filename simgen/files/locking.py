"""Keeping a second process out of a folder."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from simgen.errors import InputError


@contextmanager
def locked(folder: Path, refusal: str) -> Iterator[None]:
    """Hold a folder, or raise `InputError(refusal)`. The lock follows a renaming, and ends with the process."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems have no such locks.
        with suppress(OSError):
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(refusal) from None
        # The holder before may have removed the folder just as it was opened.
        if not folder.exists() or not os.path.samestat(os.fstat(handle), folder.stat()):
            raise InputError(refusal)
        yield
    finally:
        os.close(handle)
