"""Carrying on after an interruption: a journal of a job's steps, and the test that its settings are the same."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from simgen.errors import InputError
from simgen.files.checksums import checksum, with_checksum
from simgen.files.lines import append_lines, cut_to_whole_lines, read_lines
from simgen.files.output import OutputFolder
from simgen.files.reading import to_data, validate
from simgen.files.staging import clear_leftovers, is_pending, stage_folder, staging_area, stored_digest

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
