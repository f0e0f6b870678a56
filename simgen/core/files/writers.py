"""Atomic file writes that survive a power cut, and CSV that is safe to open in a spreadsheet."""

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

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_FORMULA_START = re.compile(r"\s*[=+\-@]")
# A spreadsheet that splits at semicolons or tabs would also begin a cell after one of those.
_FORMULA_AFTER_SEPARATOR = re.compile(r"(?<=[;\t\n])(?=[ \"]*[=+\-@])")


def write_file(path: Path, content: bytes, shared: bool = False) -> None:
    """Replace one file atomically. Set `shared` if other processes may write the same file at the same time."""
    process = f".{os.getpid()}" if shared else ""
    partial = path.with_name(f".{path.name}{process}.partial")
    try:
        partial.write_bytes(content)
        move_into_place(partial, path)
    except BaseException:
        with suppress(OSError):
            partial.unlink()
        raise


def write_json(path: Path, data: object, indent: int | None = 1) -> None:
    """Replace one JSON file atomically."""
    write_file(path, (json.dumps(data, indent=indent, allow_nan=False) + "\n").encode())


def move_into_place(finished: Path, path: Path) -> None:
    """Sync a file or a folder, rename it to `path`, and sync the new name."""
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
    """Return whether a file is the head file of a `kind` of folder, such as a pack's manifest, even a damaged one."""
    return head.is_file() and f'"simgen-{kind}"'.encode() in head.read_bytes()


def check_file_destination(path: Path, force: bool, other: str) -> None:
    """Refuse a path that cannot be written, or that exists unless `force`. `other` names what to choose instead."""
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} already exists. Pass `force=True` to replace it, or choose another {other}.")
    require_writable_parent(path, other)


def require_writable_parent(path: Path, other: str) -> None:
    """Refuse a path whose nearest existing parent is not a writable folder."""
    parent = next(folder for folder in path.resolve().parents if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"Cannot write {path}: {parent} is not a writable folder. Choose another {other}.")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Return rows as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow(_escape_formulas(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def _escape_formulas(cell: str) -> str:
    if _NUMBER.fullmatch(cell):
        return cell
    # The writer does not quote a bare carriage return, at which a spreadsheet would begin a new row.
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    cell = _FORMULA_AFTER_SEPARATOR.sub("'", cell)
    return f"'{cell}" if _FORMULA_START.match(cell) else cell
