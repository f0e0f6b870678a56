"""The one writer of outputs. It refuses unsafe destinations, and replaces only the files that simgen wrote.

- `OutputFolder` says where a job writes, and whether it may replace or resume what is there.
- `stage_folder` fills a hidden folder and then publishes it, so a reader sees all of an output or none of it.
- `InPlaceWriter` is for runs and experiments. It begins with `stage_folder`, and then lets the job write in place.
- `stage_file` is for an output that is a single file.

`ownership.py` says which files are simgen's, and `publish.py` replaces them.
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
from simgen.core.files.ownership import LAYOUTS, OWNED_FILES, SETTINGS_DIGEST, FolderLayout
from simgen.core.files.publish import needs_recovery, publish, recover
from simgen.core.files.writers import move_into_place, require_writable_parent, sync, write_file


@dataclass(frozen=True)
class OutputFolder:
    """The folder that a job writes, and what the job may do with an earlier output there.

    Attributes:
        path: The folder, as the user named it.
        kind: A key of `LAYOUTS`, such as "pack" or "run".
        force: Whether to replace simgen's files in an earlier output of that kind.
        resume: Whether to continue an earlier output of that kind.
        inputs: The files and folders that the job reads, which it must not replace.
        is_claimed: Whether the job has already begun here. A folder that holds only a user's files is normally
            refused. A claimed one is accepted, since the user saved those files while the job ran.
    """

    path: Path
    kind: str
    force: bool = False
    resume: bool = False
    inputs: tuple[Path, ...] = ()
    is_claimed: bool = False

    def __post_init__(self) -> None:
        if not (self.force and self.resume):
            return
        if self.layout.in_place:
            raise InputError(
                f"`resume=True` goes on with the {self.kind}, and `force=True` replaces it. Pass one of them."
            )
        raise InputError("`force=True` starts again, and `resume=True` carries on. Leave one out.")

    @property
    def layout(self) -> FolderLayout:
        return LAYOUTS[self.kind]

    @property
    def exists(self) -> bool:
        """Whether an output of this kind is there, even a damaged one."""
        return self.layout.marks(self.path)

    @property
    def stored_digest(self) -> str | None:
        """The digest of the settings of the resumable job that wrote the output, if one did."""
        path = self.path / SETTINGS_DIGEST
        return path.read_text(errors="replace") if path.is_file() else None

    @property
    def busy_message(self) -> str:
        return f"{self.path} is being written by another process. Wait for it, or choose another `out=`."

    def beside(self, purpose: str) -> Path:
        """Return the path of a hidden folder for work in progress, `.NAME.PURPOSE`, beside the output."""
        real = self.path.resolve()
        return real.with_name(f".{real.name}.{purpose}")

    def check(self) -> None:
        """Refuse a destination at which a new job may not begin."""
        self.require_writable()
        self.require_own_kind()
        self.require_replaceable()

    def require_writable(self) -> None:
        """Refuse a path at which no folder can be written, or that contains the current folder."""
        out = self.path
        if any(path.is_symlink() and not path.exists() for path in (out, *out.parents)):
            raise InputError(f"{out} goes through a link that leads nowhere. Choose another `out=`.")
        if out.suffix.lower() == ".zip" and not out.is_dir():
            raise InputError(
                f"This writes a folder, so {out} would be no zip file. To zip a pack, use `simgen pack strip`."
            )
        if out.exists() and not out.is_dir():
            raise InputError(f"{out} is a file, and a {self.kind} is a folder. Choose another `out=`.")
        if Path.cwd().is_relative_to(out.resolve()):
            raise InputError(f"{out} holds the current folder. Give the {self.kind} a folder of its own with `out=`.")
        require_writable_parent(out, "`out=`")

    def require_own_kind(self) -> None:
        """Refuse a folder that is in use for something else."""
        if not self.is_claimed and self.path.is_dir() and any(self.path.iterdir()) and not self.exists:
            raise InputError(
                f"{self.path} already exists and is not a {self.kind}, so even `force=True` will not write in it. "
                "Choose another `out=`, such as a new folder within it."
            )

    def require_replaceable(self) -> None:
        """Refuse to replace an earlier output without `force`, or if the job reads from it."""
        if not self.exists:
            return
        if not self.force:
            resume_hint = "`resume=True` to go on with it, " if self.layout.in_place else ""
            raise InputError(
                f"{self.path} already exists. Pass {resume_hint}`force=True` to replace it, or choose another `out=`."
            )
        for path in self.inputs:
            if self._would_replace(path):
                raise InputError(
                    f"{path} is being read, and replacing {self.path} would replace it. Choose another `out=`."
                )

    def _would_replace(self, path: Path) -> bool:
        """Return whether a file, or any file of a folder, lies at a path where simgen writes in this output."""
        folder = self.path.resolve()
        real = path.resolve()
        if not real.is_relative_to(folder):
            return False
        files = [real / name for name in ownership.list_files(real)] if real.is_dir() else [real]
        return any(self.layout.includes(file.relative_to(folder).as_posix()) for file in files)


class StagingArea:
    """The hidden folder `.NAME.partial`, in which an output is filled before it is published.

    Attributes:
        path: The area itself, which also serves as scratch space.
        folder: The subfolder that the job fills.
    """

    def __init__(self, output: OutputFolder) -> None:
        self.output = output
        self.path = output.beside("partial")
        self.folder = self.path / "new"
        # Only a resumable job has these: its settings digest, and marker files for `force` and for completion.
        self._digest_file = self.path / "job"
        self._forced_mark = self.path / "forced"
        self._ready_mark = self.path / "ready"

    @property
    def digest(self) -> str | None:
        """The digest of the settings of the resumable job that is filling the area, or None."""
        return self._digest_file.read_text(errors="replace") if self._digest_file.is_file() else None

    @property
    def is_pending(self) -> bool:
        """Whether the area holds unpublished work of a resumable job."""
        digest = self.digest
        if digest is None or not self.folder.is_dir():
            return False
        is_published = self._ready_mark.is_file() and self.output.stored_digest == digest
        return not is_published

    @property
    def was_forced(self) -> bool:
        return self._forced_mark.exists()

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Lock the area, and clean up after any killed process. On exit the area is removed, unless it is pending."""
        with lock_folder(self.path, self.output.busy_message):
            recover(self.output.path.resolve(), self.path)
            try:
                yield
            finally:
                if not self.is_pending and not needs_recovery(self.path):
                    self._remove()

    def reset(self, digest: str | None) -> None:
        """Empty the area for a new job, which is resumable if it has a `digest`."""
        self.abandon()
        for leftover in self.path.iterdir():
            if leftover.is_dir():
                shutil.rmtree(leftover)
            else:
                leftover.unlink()
        self.folder.mkdir()
        if digest is not None:
            if self.output.force:
                self._forced_mark.touch()
            write_file(self._digest_file, digest.encode())

    def mark_ready(self, digest: str) -> None:
        """Record that a resumable job has filled the folder."""
        write_file(self.folder / SETTINGS_DIGEST, digest.encode())
        self._ready_mark.touch()

    def abandon(self) -> None:
        """Mark the area as not resumable. Call this before removing files, so a half-deleted area is never resumed."""
        self._digest_file.unlink(missing_ok=True)

    def _remove(self) -> None:
        self.abandon()
        shutil.rmtree(self.path, ignore_errors=True)


def is_pending(output: OutputFolder) -> bool:
    """Return whether a resumable job has begun to fill a folder for the output, and has yet to publish it."""
    return StagingArea(output).is_pending


def clear_leftovers(output: OutputFolder) -> None:
    """Clean up after a job that was killed, but leave alone a job that is running or can be resumed."""
    with suppress(InputError, OSError), StagingArea(output).lock():
        pass


@contextmanager
def stage_folder(output: OutputFolder, *, digest: str | None = None, extends: bool = False) -> Iterator[Path]:
    """Yield a hidden folder to fill, and publish it at the output if the block finishes.

    Args:
        output: The destination.
        digest: A digest of the job's settings, which makes the job resumable. The folder then survives an
            interruption, and `output.resume` continues with it. A resumed folder survives any error.
        extends: Whether the new files only add to those of the earlier output: see `publish`.
    """
    output.require_writable()
    area = StagingArea(output)
    try:
        area.path.mkdir(parents=True, exist_ok=True)
        with area.lock():
            is_resumed = output.resume and area.is_pending
            if is_resumed:
                output = _resume(area, digest)
            else:
                output.require_own_kind()
                output.require_replaceable()
                area.reset(digest)
            try:
                yield area.folder
                # Another job may have written there in the meantime.
                output.require_replaceable()
                if digest is not None:
                    area.mark_ready(digest)
                publish(area.folder, output.path.resolve(), output.layout, area.path, extends=extends)
            except BaseException as error:
                has_work = area.is_pending and any(area.folder.iterdir())
                if not (has_work and (is_resumed or is_interruption(error))):
                    area.abandon()
                raise
            area.abandon()
    except OSError as error:
        raise SimgenError(f"Could not write {output.path}: {error.strerror or error}.") from error


def _resume(area: StagingArea, digest: str | None) -> OutputFolder:
    """Check that the pending job is this one. Return its output, which keeps the `force` that it began with."""
    output = area.output
    if area.was_forced:
        output = replace(output, force=True, resume=False)
    output.require_replaceable()
    if area.digest != digest:
        raise InputError(
            f"{output.path} was begun with other settings or files. Repeat those, or leave out `resume=True`."
        )
    return output


class InPlaceWriter:
    """A context that gives one job exclusive access to write in place. On exit its files are recorded as simgen's.

    If `is_resumed`, call `reopen` before writing. Otherwise write the first files in the folder that `begin` yields.
    """

    def __init__(self, output: OutputFolder) -> None:
        self.output = output
        self.path = output.path
        self.is_resumed = False
        self._locks = ExitStack()
        self._is_open = False
        self._user_files: ownership.Checksums = {}
        self._backups: dict[str, Path] = {}

    def __enter__(self) -> Self:
        clear_leftovers(self.output)
        with ExitStack() as locks:
            if self.path.is_dir():
                locks.enter_context(lock_folder(self.path, self.output.busy_message))
            self.is_resumed = self.output.resume and (self.path / self.output.layout.head).is_file()
            if not self.is_resumed:
                self.output.check()
            self._locks = locks.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        # On a full disk the folder is left with no record, as after a kill, and ownership is later inferred.
        with self._locks, suppress(OSError):
            if self._is_open:
                self._record_files()

    @contextmanager
    def begin(self) -> Iterator[Path]:
        """Yield a hidden folder for the initial files. An earlier output stays until the block has finished."""
        with stage_folder(replace(self.output, is_claimed=True)) as staging:
            # If the output does not exist, this folder is renamed to it and keeps the lock.
            self._locks.enter_context(lock_folder(staging, self.output.busy_message))
            yield staging
        self.reopen()

    def reopen(self) -> None:
        """Prepare to write in place: back up each file that a user has edited or saved where the job may write."""
        owned = ownership.owned_files(self.path, self.output.layout)
        at_risk = [name for name in ownership.infer_owned_files(self.path, self.output.layout) if name not in owned]
        self._user_files = ownership.checksums(self.path, at_risk)
        for name in self._user_files:
            # A run within an experiment does this for itself when it is resumed.
            if ownership.nested_output(name, self.path) is None:
                backup = ownership.spare_name(self.path / name)
                shutil.copy2(self.path / name, backup)
                sync(backup)
                self._backups[name] = backup
        # The record would soon be out of date.
        (self.path / OWNED_FILES).unlink(missing_ok=True)
        self._is_open = True

    def _record_files(self) -> None:
        """Write the ownership record. A user's file that the job left alone stays the user's, and needs no backup."""
        files = ownership.checksums(self.path, ownership.infer_owned_files(self.path, self.output.layout))
        untouched = {name for name, checksum in self._user_files.items() if files.get(name) == checksum}
        ownership.write_owned_record(self.path, {name: files[name] for name in files.keys() - untouched})
        for name, backup in self._backups.items():
            if name in untouched:
                backup.unlink(missing_ok=True)
            else:
                ownership.warn_set_aside(self.path / name, backup)


@contextmanager
def stage_file(out: Path) -> Iterator[Path]:
    """Yield a hidden path to write, and move that file to `out` if the block finishes.

    A single file has no folder to hold an ownership record, so its checksum is noted in the user's cache folder. A file
    at `out` that has no such note is a user's, and is set aside.
    """
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".simgen-", suffix=".partial", dir=out.parent)
    except OSError as error:
        raise InputError(f"Cannot write in {out.parent}: {error.strerror}. Choose another `out=`.") from None
    try:
        with scratch:
            finished = Path(scratch.name).absolute() / f"output{out.suffix.lower()}"
            yield finished
            # Without the note, the only harm is that a later write keeps one copy too many.
            with suppress(OSError):
                note = _note_path(finished)
                note.parent.mkdir(parents=True, exist_ok=True)
                note.touch()
            if os.path.lexists(out) and not _is_owned_file(out):
                ownership.warn_set_aside(out, ownership.set_aside(out))
            move_into_place(finished, out)
    except OSError as error:
        raise SimgenError(f"Could not write {out}: {error.strerror or error}.") from error


def write_output_file(out: Path, content: bytes) -> None:
    """Write a file at a path that a user has named."""
    with stage_file(out) as path:
        path.write_bytes(content)


def _is_owned_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and _note_path(path).exists()


def _note_path(path: Path) -> Path:
    return _notes_folder() / file_checksum(path)


def _notes_folder() -> Path:
    return platformdirs.user_cache_path("simgen") / "written"
