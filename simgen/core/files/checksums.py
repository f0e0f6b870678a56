"""Telling whether data or a file has changed: checksums, fingerprints and stamps.

A JSON file stores its checksum inside itself, so that replacing the file replaces the checksum in the same step.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simgen.core.errors import InputError

CHECKSUM_KEY = "checksum"

FileStamp = tuple[int, ...]


def checksum(content: bytes | memoryview) -> str:
    """Return the first 16 hexadecimal digits of the SHA-256 of some bytes."""
    return hashlib.sha256(content).hexdigest()[:16]


def file_checksum(path: Path) -> str:
    """Return the `checksum` of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _data_checksum(data: Mapping[str, Any]) -> str:
    """Return a checksum of the values, which line endings, indentation and the order of keys do not affect."""
    return checksum(json.dumps(data, sort_keys=True, separators=(",", ":")).encode())


def with_checksum(data: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of JSON data with its checksum added."""
    return {**data, CHECKSUM_KEY: _data_checksum(data)}


def verify_checksum(data: Any, source: object) -> Any:
    """Return JSON data without its checksum, or raise `InputError` if that is wrong. Data with no checksum passes."""
    if not isinstance(data, dict) or CHECKSUM_KEY not in data:
        return data
    content = {key: value for key, value in data.items() if key != CHECKSUM_KEY}
    if data[CHECKSUM_KEY] != _data_checksum(content):
        raise InputError(f'{mismatch_message(source)} If you changed it on purpose, remove its "{CHECKSUM_KEY}".')
    return content


def mismatch_message(source: object) -> str:
    return f"{source} does not match its checksum, so it was edited or damaged. Restore it from a copy."


def file_stamp(path: Path) -> FileStamp:
    """Return a cache key that changes whenever a file does, without reading the file.

    Later stamps sort later, and a missing file has an empty stamp.
    """
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
