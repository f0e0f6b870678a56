"""Writing a file so that a reader sees all of it or none of it, and refusing to write where something would be lost."""

import json
import os
from contextlib import suppress
from pathlib import Path

from simgen.errors import InputError


def write_file(path: Path, content: bytes, shared: bool = False) -> None:
    """Replace one file in a single step. Other processes may be writing one that is `shared`."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial" if shared else f".{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError:
        with suppress(OSError):
            partial.unlink()
        raise


def write_json(path: Path, data: object, indent: int | None = 1) -> None:
    """Replace one JSON file in a single step."""
    write_file(path, (json.dumps(data, indent=indent, allow_nan=False) + "\n").encode())


def require_one_way(force: bool, resume: bool) -> None:
    if force and resume:
        raise InputError("--force starts again, and --resume carries on. Leave one out.")


def check_destination(out: Path, kind: str, head: str, force: bool) -> None:
    """Refuse a destination that cannot be written, or whose contents would be lost.

    `head` is the file that marks a folder as a `kind`. `force` replaces only such a folder.
    """
    if any(path.is_symlink() and not path.exists() for path in (out, *out.parents)):
        raise InputError(f"{out} goes through a link that leads nowhere. Choose another --out.")
    if out.suffix.lower() == ".zip" and not out.is_dir():
        raise InputError(
            f"This writes a folder, so {out} would be no zip file. To zip a pack, use `simgen pack strip`."
        )
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and a {kind} is a folder. Choose another --out.")
    if Path.cwd().is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the current folder. Give the {kind} a folder of its own with --out.")
    if out.exists() and any(out.iterdir()):
        if not is_marked(out / head, kind):
            raise InputError(
                f"{out} already exists and is not a {kind}, so even --force will not replace it. "
                "Choose another --out, or remove the folder yourself."
            )
        if not force:
            raise InputError(f"{out} already exists. Pass --force to replace it, or choose another --out.")
    parent = next(folder for folder in out.resolve().parents if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"Cannot write {out}: {parent} is not a writable folder. Choose another --out.")


def is_marked(head: Path, kind: str) -> bool:
    """Whether a head file is that of a `kind`, even if it is damaged."""
    return head.is_file() and f'"simgen-{kind}"'.encode() in head.read_bytes()


def check_file_destination(path: Path, force: bool, other: str) -> None:
    """Refuse a file that cannot be written, or that exists unless `force`. `other` is what to choose instead."""
    if path.exists() and not force:
        raise InputError(f"{path} already exists. Pass --force to replace it, or choose another {other}.")
    folder = next(folder for folder in path.resolve().parents if folder.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {path}: {folder} is not a writable folder. Choose another {other}.")
