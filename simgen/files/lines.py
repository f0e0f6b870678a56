"""Files of JSON lines that only grow."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from simgen.errors import InputError
from simgen.files.checksums import verify_checksum


def append_lines(path: Path, values: Iterable[object]) -> None:
    """All of them or none: on a full disk, half a line would spoil the next one too."""
    content = memoryview("".join(json.dumps(value, separators=(",", ":")) + "\n" for value in values).encode())
    with path.open("ab", buffering=0) as file:
        before = file.tell()
        try:
            while content:
                content = content[file.write(content) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(before)
            raise


def read_lines(path: Path) -> Iterator[tuple[Any, int]]:
    """Each whole line, and where it ends. A last one that was cut short by a kill is left out."""
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(iter(file.readline, b""), 1):
            if line.endswith(b"\n"):
                yield parse_line(line, path, number), file.tell()


def parse_line(line: bytes, path: Path, number: int) -> Any:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged at line {number} ({error}). Restore it from a copy.") from None
    return verify_checksum(data, f"Line {number} of {path}")


def cut_to_whole_lines(path: Path) -> None:
    if path.exists() and path.stat().st_size:
        with path.open("r+b") as file:
            file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
