"""Telling that a file has changed without reading it, for the caches of what was read."""

from pathlib import Path

FileStamp = tuple[int, ...]


def file_stamp(path: Path) -> FileStamp:
    """What changes whenever a file does. Later ones sort later, and that of a missing file is empty."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
