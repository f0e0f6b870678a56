"""A file for Blender to write, which takes its place only when it is whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from simgen.errors import InputError, SimgenError
from simgen.files.single import stage_file


@contextmanager
def staged_output(out: Path, suffixes: tuple[str, ...], force: bool) -> Iterator[Path]:
    """Refuse an `out` that cannot be written or would be lost, else give a path in a hidden folder beside it."""
    if out.suffix.lower() not in suffixes:
        raise InputError(f"{out} must end in {' or '.join(suffixes)}. Choose another --out.")
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file.")
    if os.path.lexists(out) and not force:
        raise InputError(f"{out} already exists. Pass --force to replace it, or choose another --out.")
    with stage_file(out) as partial:
        yield partial
        if not partial.is_file():
            raise SimgenError(f"Blender did not write {out}. Check that the disk has room.")
