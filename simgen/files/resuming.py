"""Jobs that fill a hidden folder step by step, and carry on from there after an interruption."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from simgen.errors import InputError
from simgen.files.checksums import checksum, sealed
from simgen.files.lines import append_lines, cut_to_whole_lines, read_lines
from simgen.files.reading import to_data, validate
from simgen.files.staging import clear_leftovers, is_pending, staged_folder, staging_area
from simgen.files.writing import is_marked, require_one_way

Step = TypeVar("Step")

_STEPS, _INPUTS = "steps.jsonl", ".inputs"
_SAMPLED_BYTES = 16 << 20
_log = logging.getLogger(__name__)


def fingerprint(path: Path) -> str:
    """Enough of a file to tell that it has changed, and quick for one of any size. Its reader reports any fault."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return f"{path.name} {path.stat().st_size} {checksum(file.read(_SAMPLED_BYTES))}"
    return path.name


class Steps(Generic[Step]):
    """The `folder` to fill, and a record of each step that is `done`, by this process or an earlier one."""

    def __init__(self, folder: Path, form: type[Step]) -> None:
        self.folder, self._file = folder, folder.parent / _STEPS
        cut_to_whole_lines(self._file)
        self.done = [validate(data, form, self._file) for data, _ in read_lines(self._file)]

    def record(self, step: Step) -> None:
        """Call it once all of the step's files are written."""
        append_lines(self._file, [sealed(to_data(step))])
        self.done.append(step)


@dataclass(frozen=True)
class Resumable:
    """A job that writes `out`, a folder of a `kind` with a `head` file. `inputs` is a digest of all that shapes it."""

    out: Path
    kind: str
    head: str
    inputs: str
    force: bool
    resume: bool

    def __post_init__(self) -> None:
        require_one_way(self.force, self.resume)

    def is_finished(self) -> bool:
        """Whether it is to be resumed, and was interrupted only after its end. Another job's result is refused."""
        if not (self.resume and is_marked(self.out / self.head, self.kind)) or is_pending(self.out):
            return False
        clear_leftovers(self.out)
        if not ((mark := self.out / _INPUTS).is_file() and mark.read_text(errors="replace") == self.inputs):
            raise InputError(
                f"{self.out} already exists, and other settings or files made it. "
                "To replace it, pass --force in place of --resume."
            )
        return True

    @contextmanager
    def steps(self, form: type[Step]) -> Iterator[Steps[Step]]:
        """The folder takes the place of `out` if the block finishes. `form` is the dataclass of a step's record."""
        is_ours = False
        try:
            with staged_folder(self.out, self.kind, self.head, self.force, self.inputs, self.resume) as folder:
                is_ours = True
                yield Steps(folder, form)
                (folder / _INPUTS).write_text(self.inputs)
        finally:
            if is_ours and (staging_area(self.out) / _STEPS).exists():
                _log.warning("The worlds so far are kept. To carry on, run it again with --resume.")
