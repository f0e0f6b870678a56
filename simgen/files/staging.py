"""Filling a folder out of sight, so that a reader sees all of it or none of it."""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from simgen.errors import InputError, SimgenError, is_interruption
from simgen.files.locking import locked
from simgen.files.writing import check_destination, write_file

_NEW, _OLD, _JOB, _FORCED, _READY = "new", "old", "job", "forced", "ready"
_HERE, _EXCHANGE = -100, 2
"""Linux's AT_FDCWD and RENAME_EXCHANGE. RENAME_SWAP of macOS has the same value as the second."""


def staging_area(out: Path) -> Path:
    return out.resolve().with_name(f".{out.resolve().name}.partial")


def is_pending(out: Path) -> bool:
    """Whether a job has begun to fill a folder for `out`, and that folder has yet to take its place."""
    area = staging_area(out)
    if not ((area / _JOB).is_file() and (area / _NEW).is_dir()):
        return False
    # After an exchange the new folder holds the old content, which must never be taken for the job's.
    return not (area / _READY).is_file() or (area / _READY).read_bytes() == _identity(area / _NEW)


def clear_leftovers(out: Path) -> None:
    """Remove what a kill has left beside `out`, which exists, unless it is a job to resume or one that is running."""
    if not is_pending(out):
        with suppress(InputError, OSError), locked(area := staging_area(out), ""):
            _remove(area)


@contextmanager
def staged_folder(
    out: Path, kind: str, head: str, force: bool, job: str | None = None, resume: bool = False
) -> Iterator[Path]:
    """A hidden folder to fill, which takes the place of `out` only if the block finishes. Its parent is scratch space.

    If there is a `job`, a digest of what the block does, both outlast an interruption, and `resume` takes them up.
    What has been taken up outlasts any error.
    """
    target, area, is_kept = out.resolve(), staging_area(out), False
    force = force or (resume and is_pending(out) and (area / _FORCED).exists())
    check_destination(out, kind, head, force)
    try:
        area.mkdir(parents=True, exist_ok=True)
        with locked(area, f"{out} is being written by another process. Wait for it, or choose another --out."):
            _put_back(area / _OLD, target)
            if not (is_resumed := resume and _holds(area, job, out)):
                _prepare(area, job, force)
            try:
                check_destination(out, kind, head, force)
                yield area / _NEW
                check_destination(out, kind, head, force)
                _replace(target, area)
            except BaseException as error:
                is_kept = (is_resumed or is_interruption(error)) and is_pending(out) and any((area / _NEW).iterdir())
                raise
            finally:
                _put_back(area / _OLD, target)
                if not is_kept:
                    _remove(area)
    except OSError as error:
        raise SimgenError(f"Could not write {out}: {error.strerror or error}.") from error


def _holds(area: Path, job: str | None, out: Path) -> bool:
    if not is_pending(out):
        return False
    if (area / _JOB).read_text(errors="replace") != job:
        raise InputError(f"{out} was begun with other settings or files. Repeat those, or leave out --resume.")
    return True


def _prepare(area: Path, job: str | None, force: bool) -> None:
    """What a process that was killed has left goes first."""
    (area / _JOB).unlink(missing_ok=True)
    for leftover in area.iterdir():
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
    (area / _NEW).mkdir()
    if job is not None:
        if force:
            (area / _FORCED).touch()
        write_file(area / _JOB, job.encode())


def _replace(target: Path, area: Path) -> None:
    if (area / _JOB).exists():
        write_file(area / _READY, _identity(area / _NEW))
    if target.exists():
        if _exchanged(area / _NEW, target):
            return
        target.rename(area / _OLD)
    (area / _NEW).rename(target)


def _identity(folder: Path) -> bytes:
    return str(folder.stat().st_ino).encode()


def _remove(area: Path) -> None:
    """The job's name goes first, so that half a folder is never resumed."""
    (area / _JOB).unlink(missing_ok=True)
    shutil.rmtree(area, ignore_errors=True)


def _put_back(old: Path, target: Path) -> None:
    if old.exists() and not target.exists():
        old.rename(target)


def _exchanged(a: Path, b: Path) -> bool:
    """Swap two folders in one step, if the system and its file system can."""
    names, library = (os.fsencode(a), os.fsencode(b)), None if sys.platform == "win32" else ctypes.CDLL(None)
    if swap := getattr(library, "renameat2", None):
        return bool(swap(_HERE, names[0], _HERE, names[1], _EXCHANGE) == 0)
    return bool((swap := getattr(library, "renamex_np", None)) and swap(*names, _EXCHANGE) == 0)
