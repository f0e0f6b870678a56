"""Resuming a job after an interruption: a journal of the work done, and a check that the settings are unchanged.

Every job that can be resumed from its history keeps a `Journal`, an append-only file of JSON lines. A job that stores
its settings by name checks them with `require_same_settings`. `ResumableJob` is for a job that fills a folder step by
step, and stores only a digest of its settings.
"""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from simgen.core.errors import InputError
from simgen.core.files.checksums import checksum, verify_checksum, with_checksum
from simgen.core.files.output import OutputFolder, StagingArea, clear_leftovers, is_pending, stage_folder
from simgen.core.files.readers import to_data, validate

Entry = TypeVar("Entry")

_TAG_KEY = "event"
_STEPS = "steps.jsonl"
_FINGERPRINT_BYTES = 16 << 20
_MAX_CHANGE_LENGTH = 200
_log = logging.getLogger(__name__)


def append_lines(path: Path, values: Iterable[object]) -> None:
    """Append values as JSON lines, all of them or none: on a full disk, half a line would spoil the next one too."""
    text = "".join(json.dumps(value, separators=(",", ":")) + "\n" for value in values)
    remaining = memoryview(text.encode())
    with path.open("ab", buffering=0) as file:
        size_before = file.tell()
        try:
            while remaining:
                remaining = remaining[file.write(remaining) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(size_before)
            raise


def read_lines(path: Path) -> Iterator[Any]:
    """Yield the value of each JSON line of a file, if that exists."""
    for number, line in enumerate(_whole_lines(path), 1):
        yield _parse_line(line, path, number)


def _parse_line(line: bytes, path: Path, number: int) -> Any:
    """Return the value of one JSON line, after verifying its checksum if it has one."""
    try:
        data = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged at line {number} ({error}). Restore it from a copy.") from None
    return verify_checksum(data, f"Line {number} of {path}")


def cut_to_whole_lines(path: Path, count: int | None = None) -> None:
    """Truncate a file after its last whole line, or after `count` of them."""
    size = sum(map(len, islice(_whole_lines(path), count)))
    if path.exists() and path.stat().st_size > size:
        os.truncate(path, size)


def _whole_lines(path: Path) -> Iterator[bytes]:
    """Yield the lines of a file, except a final partial line left by a killed process."""
    if path.exists():
        with path.open("rb") as file:
            yield from (line for line in file if line.endswith(b"\n"))


class Journal(Generic[Entry]):
    """An append-only file with one dataclass on each line, as JSON with a checksum.

    Creating a `Journal` touches no file, so a reader may follow the journal of a job that is running.

    Args:
        path: The file. A missing file reads as an empty journal.
        entry_type: The class of the entries. If there are several classes, a mapping from each stored tag to its
            class.
        omit_defaults: Whether fields that have their default value are left out of the file.
    """

    def __init__(
        self, path: Path, entry_type: type[Entry] | Mapping[str, type[Entry]], *, omit_defaults: bool = False
    ) -> None:
        self.path = path
        self._entry_type = entry_type
        self._omit_defaults = omit_defaults

    def append(self, *entries: Entry) -> None:
        """Write entries to the disk, all of them or none."""
        append_lines(self.path, map(self._encode, entries))

    def read(self, count: int | None = None) -> Iterator[Entry]:
        """Yield all entries, or the first `count` of them. Fewer than `count` is an error."""
        lines = list(islice(_whole_lines(self.path), count))
        if count is not None and len(lines) < count:
            raise InputError(
                f"{self.path} is damaged: it has {len(lines):,} of its {count:,} entries. Restore it from a copy."
            )
        return (self.parse(line, number) for number, line in enumerate(lines, 1))

    def truncate(self, count: int) -> None:
        """Keep only the first `count` entries, such as those up to the job's last checkpoint."""
        cut_to_whole_lines(self.path, count)

    def recover(self) -> list[Entry]:
        """Prepare to append after a crash: drop a final partial line, and return all entries."""
        cut_to_whole_lines(self.path)
        return list(self.read())

    def parse(self, line: bytes, number: int) -> Entry:
        """Return the entry on a line. `number` counts from 1, and is for error messages."""
        data = _parse_line(line, self.path, number)
        if not isinstance(self._entry_type, Mapping):
            return validate(data, self._entry_type, self.path)
        tag = str(data.get(_TAG_KEY)) if isinstance(data, dict) else ""
        if tag not in self._entry_type:
            raise InputError(f"{self.path} is damaged at line {number}. Restore it from a copy.")
        return validate(data, self._entry_type[tag], self.path)

    def _encode(self, entry: Entry) -> dict[str, Any]:
        data = to_data(entry, exclude_defaults=self._omit_defaults)
        if isinstance(self._entry_type, Mapping):
            tag = next(tag for tag, entry_type in self._entry_type.items() if entry_type is type(entry))
            data = {_TAG_KEY: tag, **data}
        return with_checksum(data)


def changed_settings(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> list[str]:
    """Return the names of the stored settings that now have another value.

    A setting that is only in `asked` is no change, since an older release did not store it.
    """
    return [name for name, value in stored.items() if asked.get(name) != value]


def require_same_settings(
    stored: Mapping[str, Any], asked: Mapping[str, Any], folder: Path, remedy: str = "choose another `out=`"
) -> None:
    """Refuse to resume the job in a folder with other settings than it began with. The error names each change."""
    changes = []
    for name in changed_settings(stored, asked):
        change = f"{name} was {stored[name]!r}, and is now {asked.get(name)!r}"
        is_brief = len(change) <= _MAX_CHANGE_LENGTH and not isinstance(stored[name], Mapping)
        changes.append(change if is_brief else f"{name} has changed")
    if changes:
        raise InputError(
            f"{folder} was begun with other settings: {'; '.join(changes)}. Resume with the same ones, or {remedy}."
        )


def fingerprint(path: Path) -> str:
    """Return a string that changes when an input file does, and is quick to compute for a file of any size."""
    # Any error is reported later, by the code that reads the file.
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return f"{path.name} {path.stat().st_size} {checksum(file.read(_FINGERPRINT_BYTES))}"
    return path.name


class StagedSteps(Generic[Entry]):
    """The staging `folder` of a `ResumableJob`, and the steps `done` so far, including those of earlier runs."""

    def __init__(self, folder: Path, step_type: type[Entry]) -> None:
        self.folder = folder
        self._journal = Journal(folder.parent / _STEPS, step_type)
        self.done = self._journal.recover()

    def record(self, step: Entry) -> None:
        """Record a step as done. Call this once all of its files are written."""
        self._journal.append(step)
        self.done.append(step)


@dataclass(frozen=True)
class ResumableJob:
    """A job that builds its `output` step by step in a staging folder. `digest` covers its settings and input files."""

    output: OutputFolder
    digest: str

    def is_finished(self) -> bool:
        """Return whether `resume` is set and the output is already published. Raise if another job wrote it."""
        if not self.output.resume:
            return False
        clear_leftovers(self.output)
        if not self.output.exists or is_pending(self.output):
            return False
        if self.output.stored_digest != self.digest:
            raise InputError(
                f"{self.output.path} already exists, and other settings or files made it, "
                "or another version of simgen. To replace it, pass `force=True` in place of `resume=True`."
            )
        return True

    def afresh(self) -> Self:
        """Return the same job, set to replace its finished output."""
        return replace(self, output=replace(self.output, force=True, resume=False))

    @contextmanager
    def steps(self, step_type: type[Entry]) -> Iterator[StagedSteps[Entry]]:
        """Yield the folder to fill, with the steps done so far. It is published if the block finishes."""
        has_started = False
        try:
            with stage_folder(self.output, digest=self.digest) as folder:
                has_started = True
                yield StagedSteps(folder, step_type)
        finally:
            if has_started and (StagingArea(self.output).path / _STEPS).exists():
                _log.warning("The worlds so far are kept. To carry on, run it again with `resume=True`.")
