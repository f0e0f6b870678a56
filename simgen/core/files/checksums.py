"""Checksums that lie inside what they cover, so that replacing a file replaces its checksum in the same step.

Telling that a file has changed without reading it, for the caches of what was read.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simgen.core.errors import InputError

CHECKSUM_KEY = "checksum"


def checksum(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _of_data(data: Mapping[str, Any]) -> str:
    """Of the values, so a change of line ends, indentation or order is no damage."""
    return checksum(json.dumps(data, sort_keys=True, separators=(",", ":")).encode())


def with_checksum(data: Mapping[str, Any]) -> dict[str, Any]:
    return {**data, CHECKSUM_KEY: _of_data(data)}


def verify_checksum(data: Any, source: object) -> Any:
    """JSON data without its checksum, once that is found to be right. Data that has none passes."""
    if not isinstance(data, dict) or CHECKSUM_KEY not in data:
        return data
    rest = {key: value for key, value in data.items() if key != CHECKSUM_KEY}
    if data[CHECKSUM_KEY] != _of_data(rest):
        raise InputError(f'{mismatch_message(source)} If you changed it on purpose, remove its "{CHECKSUM_KEY}".')
    return rest


def mismatch_message(source: object) -> str:
    return f"{source} does not match its checksum, so it was edited or damaged. Restore it from a copy."


FileStamp = tuple[int, ...]


def file_stamp(path: Path) -> FileStamp:
    """What changes whenever a file does. Later ones sort later, and that of a missing file is empty."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
