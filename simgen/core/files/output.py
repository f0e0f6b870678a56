"""Where a job writes, what it may do with what is there, and the refusals that protect a user's files.

The one writer of folders. It fills them out of sight, so that a reader sees all of one or none of it.

Folders that are written in place for as long as their job runs: runs, experiments and benchmarks.

Outputs that are one file, such as a picture or a zip file.

Such a file has no folder of simgen's to hold a record. Its checksum is noted in the user's cache folder, so that
`force` can tell it from a user's own file of the same name, which is kept.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import platformdirs

from simgen.core.errors import InputError, SimgenError, is_interruption
from simgen.core.files import ownership
from simgen.core.files.checksums import file_checksum
from simgen.core.files.locks import lock_folder
from simgen.core.files.ownership import LAYOUTS, OWNED_FILES, SETTINGS_DIGEST, FolderLayout, set_aside, warn_set_aside
from simgen.core.files.publish import publish, recover
from simgen.core.files.writers import move_into_place, sync, write_file


@dataclass(frozen=True)
class OutputFolder:
    """The folder that a job writes, and its `kind`: a key of `LAYOUTS`, such as "pack" or "run".

    If one of that kind is there, `force` replaces simgen's files in it, and `resume` carries on with it.
    `inputs` are the files and folders that the job reads, which it must not replace. A folder that holds only
    a user's files is refused, unless it `is_claimed` by a job that began before they were saved.
    """

    path: Path
    kind: str
    force: bool = False
    resume: bool = False
    inputs: tuple[Path, ...] = ()
    is_claimed: bool = False

    def __post_init__(self) -> None:
        if self.force and self.resume and self.layout.grows:
            raise InputError(f"--resume goes on with the {self.kind}, and --force replaces it. Pass one of them.")
        if self.force and self.resume:
            raise InputError("--force starts again, and --resume carries on. Leave one out.")

    @property
    def layout(self) -> FolderLayout:
        return LAYOUTS[self.kind]

    @property
    def exists(self) -> bool:
        """Whether a folder of this kind is there, even a damaged one."""
        return self.layout.marks(self.path)

    @property
    def busy_message(self) -> str:
        return f"{self.path} is being written by another process. Wait for it, or choose another --out."

    def beside(self, purpose: str) -> Path:
        """A hidden folder beside it, for work in progress."""
        real = self.path.resolve()
        return real.with_name(f".{real.name}.{purpose}")

    def check(self) -> None:
        """Refuse a destination at which a job may not begin."""
        self.require_writable()
        self.require_own_kind()
        self.require_replaceable()

    def require_writable(self) -> None:
        out = self.path
        if any(path.is_symlink() and not path.exists() for path in (out, *out.parents)):
            raise InputError(f"{out} goes through a link that leads nowhere. Choose another --out.")
        if out.suffix.lower() == ".zip" and not out.is_dir():
            raise InputError(
                f"This writes a folder, so {out} would be no zip file. To zip a pack, use `simgen pack strip`."
            )
        if out.exists() and not out.is_dir():
            raise InputError(f"{out} is a file, and a {self.kind} is a folder. Choose another --out.")
        if Path.cwd().is_relative_to(out.resolve()):
            raise InputError(f"{out} holds the current folder. Give the {self.kind} a folder of its own with --out.")
        parent = next(folder for folder in out.resolve().parents if folder.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise InputError(f"Cannot write {out}: {parent} is not a writable folder. Choose another --out.")

    def require_own_kind(self) -> None:
        """Refuse a folder that is in use for something else."""
        if not self.is_claimed and self.path.is_dir() and any(self.path.iterdir()) and not self.exists:
            raise InputError(
                f"{self.path} already exists and is not a {self.kind}, so even --force will not write in it. "
                "Choose another --out, such as a new folder within it."
            )

    def require_replaceable(self) -> None:
        """Refuse to replace an earlier result without `force`, or if the job reads from it."""
        if not self.exists:
            return
        if not self.force:
            carry_on = "--resume to go on with it, " if self.layout.grows else ""
            raise InputError(
                f"{self.path} already exists. Pass {carry_on}--force to replace it, or choose another --out."
            )
        self.require_inputs_safe()

    def require_inputs_safe(self) -> None:
        """A user's own file in the folder is safe, unless it lies where simgen writes."""
        folder = self.path.resolve()
        for given in self.inputs:
            real = given.resolve()
            if not real.is_relative_to(folder):
                continue
            files = [real / name for name in ownership.list_files(real)] if real.is_dir() else [real]
            if any(self.layout.includes(file.relative_to(folder).as_posix()) for file in files):
                raise InputError(
                    f"{given} is being read, and replacing {self.path} would replace it. Choose another --out."
                )


_NEW, _JOB, _FORCED, _READY = "new", "job", "forced", "ready"


def staging_area(output: OutputFolder) -> Path:
    return output.beside("partial")


def is_pending(output: OutputFolder) -> bool:
    """Whether a resumable job has begun to fill a folder for the output, and has yet to publish it."""
    area = staging_area(output)
    if not ((area / _JOB).is_file() and (area / _NEW).is_dir()):
        return False
    return not ((area / _READY).is_file() and stored_digest(output) == (area / _JOB).read_text(errors="replace"))


def stored_digest(output: OutputFolder) -> str | None:
    """The digest of the settings of the resumable job that wrote the output."""
    path = output.path / SETTINGS_DIGEST
    return path.read_text(errors="replace") if path.is_file() else None


def clear_leftovers(output: OutputFolder) -> None:
    """Clear up after a job that was killed, but leave one that can be resumed or that is running."""
    area = staging_area(output)
    with suppress(InputError, OSError), lock_folder(area, ""):
        recover(output.path.resolve(), area)
        if not is_pending(output):
            _remove(area)


@contextmanager
def stage_folder(output: OutputFolder, *, digest: str | None = None, extends: bool = False) -> Iterator[Path]:
    """A hidden folder to fill, which is published at the output only if the block finishes.

    Its parent is scratch space. With a `digest` of the job's settings, both outlast an interruption, and `resume` takes
    them up. What has been taken up outlasts any error. `extends` is that of `publish`.
    """
    target, area = output.path.resolve(), staging_area(output)
    output.require_writable()
    clear_leftovers(output)
    is_resumed = output.resume and is_pending(output)
    if is_resumed and (area / _FORCED).exists():
        output = replace(output, force=True, resume=False)
    if not is_resumed:
        output.require_own_kind()
    output.require_replaceable()
    try:
        area.mkdir(parents=True, exist_ok=True)
        with lock_folder(area, output.busy_message):
            recover(target, area)
            if is_resumed and is_pending(output):
                _require_same_job(output, digest)
            else:
                _prepare(area, digest, output.force)
            is_kept = False
            try:
                yield area / _NEW
                output.require_replaceable()
                if digest is not None:
                    write_file(area / _NEW / SETTINGS_DIGEST, digest.encode())
                    (area / _READY).touch()
                publish(area / _NEW, target, output.layout, area, extends=extends)
            except BaseException as error:
                is_kept = (is_resumed or is_interruption(error)) and is_pending(output) and any((area / _NEW).iterdir())
                raise
            finally:
                recover(target, area)
                if not is_kept:
                    _remove(area)
    except OSError as error:
        raise SimgenError(f"Could not write {output.path}: {error.strerror or error}.") from error


def _require_same_job(output: OutputFolder, digest: str | None) -> None:
    if (staging_area(output) / _JOB).read_text(errors="replace") != digest:
        raise InputError(f"{output.path} was begun with other settings or files. Repeat those, or leave out --resume.")


def _prepare(area: Path, digest: str | None, force: bool) -> None:
    """What a process that was killed has left goes first."""
    (area / _JOB).unlink(missing_ok=True)
    for leftover in area.iterdir():
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
    (area / _NEW).mkdir()
    if digest is not None:
        if force:
            (area / _FORCED).touch()
        write_file(area / _JOB, digest.encode())


def _remove(area: Path) -> None:
    """The job's name goes first, so that half a folder is never resumed."""
    (area / _JOB).unlink(missing_ok=True)
    shutil.rmtree(area, ignore_errors=True)


class InPlaceWriter:
    """A context in which one job, and no other, writes its output. At the end, its files are recorded as simgen's.

    If it `is_resumed`, call `reopen` before writing in the folder. Otherwise fill the folder that `begin` gives.
    """

    def __init__(self, output: OutputFolder) -> None:
        self.output = output
        self.path = output.path
        self.is_resumed = False
        self._stack = ExitStack()
        self._is_open = False
        self._users_files: ownership.Checksums = {}
        self._copies: dict[str, Path] = {}

    def __enter__(self) -> Self:
        clear_leftovers(self.output)
        with ExitStack() as stack:
            if self.path.is_dir():
                stack.enter_context(lock_folder(self.path, self.output.busy_message))
            self.is_resumed = self.output.resume and (self.path / self.output.layout.head).is_file()
            if not self.is_resumed:
                self.output.check()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        # On a full disk the folder is left with no record, as after a kill, and its layout tells whose files are whose.
        with self._stack, suppress(OSError):
            if self._is_open:
                self._record_files()

    @contextmanager
    def begin(self) -> Iterator[Path]:
        """A hidden folder for the first files. What is at the output stays until the block has finished."""
        with stage_folder(replace(self.output, is_claimed=True)) as staging:
            # If the output does not exist, this folder becomes it, and the lock goes along.
            self._stack.enter_context(lock_folder(staging, self.output.busy_message))
            yield staging
        self.reopen()

    def reopen(self) -> None:
        """Make a copy of each file that a user has edited, or has saved where the job may write."""
        owned = ownership.owned_files(self.path, self.output.layout)
        names = ownership.infer_owned_files(self.path, self.output.layout)
        self._users_files = ownership.checksums(self.path, (name for name in names if name not in owned))
        for name in self._users_files:
            # A run within an experiment does this for itself when it is resumed.
            if ownership.nested_output(name, self.path) is None:
                self._copies[name] = ownership.spare_name(self.path / name)
                shutil.copy2(self.path / name, self._copies[name])
                sync(self._copies[name])
        # The record would soon be out of date.
        (self.path / OWNED_FILES).unlink(missing_ok=True)
        self._is_open = True

    def _record_files(self) -> None:
        """A user's file that the job has left alone is still the user's, and needs no copy."""
        files = ownership.checksums(self.path, ownership.infer_owned_files(self.path, self.output.layout))
        untouched = {name for name, checksum in self._users_files.items() if files.get(name) == checksum}
        ownership.write_owned_record(self.path, {name: files[name] for name in files.keys() - untouched})
        for name, copy in self._copies.items():
            if name in untouched:
                copy.unlink(missing_ok=True)
            else:
                ownership.warn_set_aside(self.path / name, copy)


@contextmanager
def stage_file(out: Path) -> Iterator[Path]:
    """A path in a hidden folder to write, which takes the place of `out` only if the block finishes."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".simgen-", suffix=".partial", dir=out.parent)
    except OSError as error:
        raise InputError(f"Cannot write in {out.parent}: {error.strerror}. Choose another --out.") from None
    try:
        with scratch:
            finished = Path(scratch.name).absolute() / f"output{out.suffix.lower()}"
            yield finished
            # With no note, a later `force` only keeps one copy too many.
            with suppress(OSError):
                note = _note_of(finished)
                note.parent.mkdir(parents=True, exist_ok=True)
                note.touch()
            if os.path.lexists(out) and not _is_simgens(out):
                warn_set_aside(out, set_aside(out))
            move_into_place(finished, out)
    except OSError as error:
        raise SimgenError(f"Could not write {out}: {error.strerror or error}.") from error


def write_output_file(out: Path, content: bytes) -> None:
    """Write a file at a path that a user has named."""
    with stage_file(out) as path:
        path.write_bytes(content)


def _is_simgens(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and _note_of(path).exists()


def _note_of(path: Path) -> Path:
    return _notes_folder() / file_checksum(path)


def _notes_folder() -> Path:
    return platformdirs.user_cache_path("simgen") / "written"
