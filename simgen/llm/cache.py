"""A folder of models' replies, and of whatever else a job needs to replay exactly."""

import hashlib
import json
import logging
import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from simgen.core.errors import InputError

_FORMAT = "simgen-cache-1"
_log = logging.getLogger(__name__)

_Value = TypeVar("_Value")


def digest(value: object) -> str:
    """The SHA-256 of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class ReplyCache:
    """A store of JSON values under JSON keys, one file each. With no `folder` it keeps nothing.

    Threads and processes may share a folder: if two store under one key, both get the first writer's value.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = None if folder is None else Path(folder).expanduser().absolute()
        if self.folder is not None:
            existing = next(path for path in (self.folder, *self.folder.parents) if os.path.lexists(path))
            if not existing.is_dir():
                raise InputError(f"The cache must be a folder, and {existing} is not one. Choose another `cache=`.")

    def remember(self, key: object, compute: Callable[[], _Value]) -> _Value:
        """The value under `key`, which is computed the first time. It goes through JSON, so tuples become lists."""
        found = self._entry(key)
        return cast(_Value, found["value"] if found else self.store(key, compute()))

    def find(self, key: object) -> Any:
        """The value under `key`, or None if it is missing or damaged."""
        return self._entry(key).get("value")

    def store(self, key: object, value: object) -> Any:
        """Store a value, and return the one that is now under `key`. A folder that cannot be written only warns."""
        value = json.loads(json.dumps(value))
        if self.folder is None:
            return value
        path = self.path(key)
        partial = path.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            partial.write_text(json.dumps({"check": digest([path.stem, value]), "value": value}), "ascii")
            try:
                os.link(partial, path)
            except OSError:
                # Another writer was first, or the entry is damaged, or the file system has no links.
                if first := self._entry(key):
                    return first["value"]
                partial.replace(path)
        except OSError as error:
            _log.warning("Could not write to the cache %s: %s.", self.folder, error.strerror or error)
        finally:
            with suppress(OSError):
                partial.unlink()
        return value

    def path(self, key: object) -> Path:
        assert self.folder is not None
        return self.folder / f"{digest([_FORMAT, key])}.json"

    def _entry(self, key: object) -> dict[str, Any]:
        """The content of a key's file, or an empty dict if the file is missing or fails its checksum."""
        if self.folder is None:
            return {}
        path = self.path(key)
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            entry: dict[str, Any] = json.loads(path.read_bytes())
            if entry["check"] == digest([path.stem, entry["value"]]):
                return entry
        return {}
