"""Writing a file so that a reader sees all of it or none of it, even after a power cut.

Writing CSV that is safe to open in a spreadsheet.
"""

import csv
import io
import json
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from simgen.core.errors import InputError


def write_file(path: Path, content: bytes, shared: bool = False) -> None:
    """Replace one file in a single step. Other processes may be writing one that is `shared`."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial" if shared else f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        move_into_place(partial, path)
    except BaseException:
        with suppress(OSError):
            partial.unlink()
        raise


def write_json(path: Path, data: object, indent: int | None = 1) -> None:
    """Replace one JSON file in a single step."""
    write_file(path, (json.dumps(data, indent=indent, allow_nan=False) + "\n").encode())


def move_into_place(finished: Path, path: Path) -> None:
    """Rename a file or a folder once all of it is on the disk, and put its new name on the disk too."""
    sync_tree(finished)
    finished.replace(path)
    sync(path.parent)


def sync_tree(path: Path) -> None:
    """Wait until a file, or a folder and all that is in it, is on the disk."""
    for folder, subfolders, files in os.walk(path):
        for name in (*files, *subfolders):
            sync(Path(folder, name))
    sync(path)


def sync(path: Path) -> None:
    """Wait until a file's content, or a folder's list of names, is on the disk."""
    if sys.platform == "win32" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def is_marked(head: Path, kind: str) -> bool:
    """Whether a head file is that of a `kind`, even if it is damaged."""
    return head.is_file() and f'"simgen-{kind}"'.encode() in head.read_bytes()


def check_file_destination(path: Path, force: bool, other: str) -> None:
    """Refuse a file that cannot be written, or that exists unless `force`. `other` is what to choose instead."""
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} already exists. Pass --force to replace it, or choose another {other}.")
    folder = next(folder for folder in path.resolve().parents if folder.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {path}: {folder} is not a writable folder. Choose another {other}.")


_FORMULA_START = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# A spreadsheet that splits at semicolons or tabs would also begin a cell after one of those.
_FORMULA_AFTER_SEPARATOR = re.compile(r"(?<=[;\t\n])(?=[ \"]*[=+\-@])")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """The rows as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe, which marks text."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def _as_text(cell: str) -> str:
    if _NUMBER.fullmatch(cell):
        return cell
    # The writer does not quote a bare carriage return, at which a spreadsheet would begin a new row.
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    cell = _FORMULA_AFTER_SEPARATOR.sub("'", cell)
    return f"'{cell}" if _FORMULA_START.match(cell) else cell
