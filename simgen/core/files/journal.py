"""Files of JSON lines that only grow.

Carrying on after an interruption: a journal of a job's steps, and the test that its settings are the same.
"""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from simgen.core.errors import InputError
from simgen.core.files.checksums import checksum, verify_checksum, with_checksum
from simgen.core.files.output import (
    OutputFolder,
    clear_leftovers,
    is_pending,
    stage_folder,
    staging_area,
    stored_digest,
)
from simgen.core.files.readers import to_data, validate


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


Step = TypeVar("Step")

_STEPS = "steps.jsonl"
_SAMPLED_BYTES = 16 << 20
_log = logging.getLogger(__name__)


def fingerprint(path: Path) -> str:
    """Enough of a file to tell that it has changed, and quick for one of any size. Its reader reports any fault."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return f"{path.name} {path.stat().st_size} {checksum(file.read(_SAMPLED_BYTES))}"
    return path.name


def changed_settings(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> list[str]:
    """The names of the stored settings that are now asked for with another value. With none, a job may be resumed."""
    return [name for name, value in stored.items() if asked.get(name) != value]


class Journal(Generic[Step]):
    """A file with a line for each step that is `done`, by this process or an earlier one. `form` is a step's class."""

    def __init__(self, path: Path, form: type[Step]) -> None:
        self._path = path
        cut_to_whole_lines(path)
        self.done = [validate(data, form, path) for data, _ in read_lines(path)]

    def record(self, step: Step) -> None:
        """Call it once all of the step's files are written."""
        append_lines(self._path, [with_checksum(to_data(step))])
        self.done.append(step)


class StagedSteps(Journal[Step]):
    """The hidden `folder` that a job fills, with the journal of its steps."""

    def __init__(self, folder: Path, form: type[Step]) -> None:
        super().__init__(folder.parent / _STEPS, form)
        self.folder = folder


@dataclass(frozen=True)
class ResumableJob:
    """A job that fills its `output` out of sight, step by step. `digest` covers the settings and files it uses."""

    output: OutputFolder
    digest: str

    def is_finished(self) -> bool:
        """Whether it is to be resumed, and was interrupted only after its end. Another job's result is refused."""
        if not self.output.resume:
            return False
        clear_leftovers(self.output)
        if not self.output.exists or is_pending(self.output):
            return False
        if stored_digest(self.output) != self.digest:
            raise InputError(
                f"{self.output.path} already exists, and other settings or files made it, "
                "or another version of simgen. To replace it, pass --force in place of --resume."
            )
        return True

    def afresh(self) -> Self:
        """The same job, to be done again over its finished result."""
        return replace(self, output=replace(self.output, force=True, resume=False))

    @contextmanager
    def steps(self, form: type[Step]) -> Iterator[StagedSteps[Step]]:
        """The folder is published if the block finishes. `form` is the dataclass of a step's record."""
        has_started = False
        try:
            with stage_folder(self.output, digest=self.digest) as folder:
                has_started = True
                yield StagedSteps(folder, form)
        finally:
            if has_started and (staging_area(self.output) / _STEPS).exists():
                _log.warning("The worlds so far are kept. To carry on, run it again with --resume.")
