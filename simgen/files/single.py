"""Outputs that are one file, such as a picture or a zip file.

Such a file has no folder of simgen's to hold a record. Its checksum is noted in the user's cache folder, so that
`force` can tell it from a user's own file of the same name, which is kept.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from simgen.errors import InputError, SimgenError
from simgen.files.checksums import file_checksum
from simgen.files.ownership import set_aside, warn_set_aside
from simgen.files.writing import move_into_place


@contextmanager
def stage_file(out: Path) -> Iterator[Path]:
    """A path in a hidden folder to write, which takes the place of `out` only if the block finishes."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".simgen-", suffix=".partial", dir=out.parent)
    except OSError as error:
        raise InputError(f"Cannot write in {out.parent}: {error.strerror}. Choose another --out.") from None
    try:
        with scratch:
            finished = Path(scratch.name).absolute() / f"output{out.suffix.lower()}"
            yield finished
            # With no note, a later `force` only keeps one copy too many.
            with suppress(OSError):
                note = _note_of(finished)
                note.parent.mkdir(parents=True, exist_ok=True)
                note.touch()
            if os.path.lexists(out) and not _is_simgens(out):
                warn_set_aside(out, set_aside(out))
            move_into_place(finished, out)
    except OSError as error:
        raise SimgenError(f"Could not write {out}: {error.strerror or error}.") from error


def write_output_file(out: Path, content: bytes) -> None:
    """Write a file at a path that a user has named."""
    with stage_file(out) as path:
        path.write_bytes(content)


def _is_simgens(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and _note_of(path).exists()


def _note_of(path: Path) -> Path:
    return _notes_folder() / file_checksum(path)


def _notes_folder() -> Path:
    return platformdirs.user_cache_path("simgen") / "written"
