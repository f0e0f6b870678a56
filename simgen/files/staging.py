"""The one writer of folders. It fills them out of sight, so that a reader sees all of one or none of it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from simgen.errors import InputError, SimgenError, is_interruption
from simgen.files.layouts import SETTINGS_DIGEST
from simgen.files.locking import lock_folder
from simgen.files.output import OutputFolder
from simgen.files.publishing import publish, recover
from simgen.files.writing import write_file

_NEW, _JOB, _FORCED, _READY = "new", "job", "forced", "ready"


def staging_area(output: OutputFolder) -> Path:
    return output.beside("partial")


def is_pending(output: OutputFolder) -> bool:
    """Whether a resumable job has begun to fill a folder for the output, and has yet to publish it."""
    area = staging_area(output)
    if not ((area / _JOB).is_file() and (area / _NEW).is_dir()):
        return False
    return not ((area / _READY).is_file() and stored_digest(output) == (area / _JOB).read_text(errors="replace"))


def stored_digest(output: OutputFolder) -> str | None:
    """The digest of the settings of the resumable job that wrote the output."""
    path = output.path / SETTINGS_DIGEST
    return path.read_text(errors="replace") if path.is_file() else None


def clear_leftovers(output: OutputFolder) -> None:
    """Clear up after a job that was killed, but leave one that can be resumed or that is running."""
    area = staging_area(output)
    with suppress(InputError, OSError), lock_folder(area, ""):
        recover(output.path.resolve(), area)
        if not is_pending(output):
            _remove(area)


@contextmanager
def stage_folder(output: OutputFolder, *, digest: str | None = None, extends: bool = False) -> Iterator[Path]:
    """A hidden folder to fill, which is published at the output only if the block finishes.

    Its parent is scratch space. With a `digest` of the job's settings, both outlast an interruption, and `resume` takes
    them up. What has been taken up outlasts any error. `extends` is that of `publish`.
    """
    target, area = output.path.resolve(), staging_area(output)
    output.require_writable()
    clear_leftovers(output)
    is_resumed = output.resume and is_pending(output)
    if is_resumed and (area / _FORCED).exists():
        output = replace(output, force=True, resume=False)
    if not is_resumed:
        output.require_own_kind()
    output.require_replaceable()
    try:
        area.mkdir(parents=True, exist_ok=True)
        with lock_folder(area, output.busy_message):
            recover(target, area)
            if is_resumed and is_pending(output):
                _require_same_job(output, digest)
            else:
                _prepare(area, digest, output.force)
            is_kept = False
            try:
                yield area / _NEW
                output.require_replaceable()
                if digest is not None:
                    write_file(area / _NEW / SETTINGS_DIGEST, digest.encode())
                    (area / _READY).touch()
                publish(area / _NEW, target, output.layout, area, extends=extends)
            except BaseException as error:
                is_kept = (is_resumed or is_interruption(error)) and is_pending(output) and any((area / _NEW).iterdir())
                raise
            finally:
                recover(target, area)
                if not is_kept:
                    _remove(area)
    except OSError as error:
        raise SimgenError(f"Could not write {output.path}: {error.strerror or error}.") from error


def _require_same_job(output: OutputFolder, digest: str | None) -> None:
    if (staging_area(output) / _JOB).read_text(errors="replace") != digest:
        raise InputError(f"{output.path} was begun with other settings or files. Repeat those, or leave out --resume.")


def _prepare(area: Path, digest: str | None, force: bool) -> None:
    """What a process that was killed has left goes first."""
    (area / _JOB).unlink(missing_ok=True)
    for leftover in area.iterdir():
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
    (area / _NEW).mkdir()
    if digest is not None:
        if force:
            (area / _FORCED).touch()
        write_file(area / _JOB, digest.encode())


def _remove(area: Path) -> None:
    """The job's name goes first, so that half a folder is never resumed."""
    (area / _JOB).unlink(missing_ok=True)
    shutil.rmtree(area, ignore_errors=True)
