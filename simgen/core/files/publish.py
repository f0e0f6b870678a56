"""The last step of writing a folder: replacing simgen's files in an earlier output, and none of a user's.

The target folder itself is never replaced, so a user's files stay put and a shell that is inside it stays valid.
Updating it file by file is not atomic, so that is done out of sight:

1. A stand-in is made of hard links to the target's files, and updated.
2. The two folders swap names in one step. Readers now see the new version.
3. The real folder, now hidden, is updated, and the two swap back.

A kill at any moment leaves one whole version under the target's name, and `recover` cleans up after it.
"""

import ctypes
import os
import shutil
import stat
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from simgen.core.files import ownership
from simgen.core.files.ownership import OWNED_FILES, Checksums, FolderLayout
from simgen.core.files.readers import read_json
from simgen.core.files.writers import move_into_place, sync, write_json

# Names within the scratch folder.
_STAND_IN = "stand-in"
_MID_SWAP = "old"
_KNOWN_FILES = "known.json"
_INCOMING = "incoming"

_AT_FDCWD = -100
_RENAME_EXCHANGE = 2
"""Linux's flag. RENAME_SWAP of macOS has the same value."""


def publish(new: Path, target: Path, layout: FolderLayout, scratch: Path, *, extends: bool = False) -> None:
    """Put the files of the folder `new` into `target`, and remove simgen's other files from `target`.

    Set `extends` if the new files only add to the old ones. Every step then leaves a valid folder, so no stand-in is
    needed, and scene programs that a user has edited stay where they are.
    """
    # A kill may have left half a record, which is about to be written again.
    names = [name for name in ownership.list_files(new) if not name.endswith(f".{OWNED_FILES}.partial")]
    files = ownership.checksums(new, names)
    ownership.write_owned_record(new, files)
    if not target.exists():
        move_into_place(new, target)
        return
    update = _FolderUpdate(new, files, layout, scratch)
    if extends:
        set_aside = update.apply(target, keep_programs=True)
    else:
        try:
            set_aside = _update_behind_stand_in(target, update, scratch)
        finally:
            recover(target, scratch)
    for name, spare in set_aside.items():
        ownership.warn_set_aside(target / name, spare)


def needs_recovery(scratch: Path) -> bool:
    """Return whether a scratch folder may hold a user's files, so that it must not be removed before `recover`."""
    return (scratch / _MID_SWAP).exists() or (scratch / _KNOWN_FILES).exists()


def recover(target: Path, scratch: Path) -> None:
    """Clean up after `publish`, wherever it stopped. Files that a user saved in the hidden folder move to `target`."""
    hidden = scratch / _STAND_IN
    if (scratch / _MID_SWAP).exists():
        (scratch / _MID_SWAP).rename(hidden if target.exists() else target)
    if (scratch / _KNOWN_FILES).exists():
        known = set(read_json(scratch / _KNOWN_FILES))
        # A process that is inside the hidden folder may still be saving files there.
        while names := list(ownership.list_files(hidden)):
            for name in names:
                _rescue(name, hidden, target, known)
        (scratch / _KNOWN_FILES).unlink()
    shutil.rmtree(hidden, ignore_errors=True)


def link_or_copy(source: str | Path, target: str | Path) -> None:
    """Make a hard link to a file, or copy it where the file system has no hard links."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
        sync(Path(target))


@dataclass(frozen=True)
class _FolderUpdate:
    """The new version of a folder: the `files` in the staging folder `new`."""

    new: Path
    files: Checksums
    layout: FolderLayout
    scratch: Path

    def apply(self, folder: Path, keep_programs: bool = False) -> dict[str, Path]:
        """Replace simgen's files one by one. Return the new paths of a user's files that were in the way."""
        owned = ownership.owned_files(folder, self.layout)
        changed = [name for name in sorted(self.files) if owned.get(name) != self.files[name]]
        if keep_programs:
            changed = [name for name in changed if name in owned or not _is_program(folder / name)]
        set_aside = {}
        for name in changed:
            obstacle = _find_obstacle(folder, name, owned)
            if obstacle is not None:
                set_aside[obstacle] = ownership.set_aside(folder / obstacle)
        ownership.write_owned_record(folder, owned, self.files)
        for name in changed:
            if name != self.layout.head:
                self._replace_file(folder, name)
        # The head file goes last, so that it never refers to a missing file.
        if self.layout.head in changed:
            _sync_parents(folder, changed)
            self._replace_file(folder, self.layout.head)
        _sync_parents(folder, changed)
        ownership.remove_files(folder, owned.keys() - self.files.keys())
        ownership.write_owned_record(folder, self.files)
        return set_aside

    def _replace_file(self, folder: Path, name: str) -> None:
        incoming = self.scratch / _INCOMING
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        incoming.unlink(missing_ok=True)
        link_or_copy(self.new / name, incoming)
        sync(incoming)
        incoming.replace(folder / name)


def _update_behind_stand_in(target: Path, update: _FolderUpdate, scratch: Path) -> dict[str, Path]:
    hidden = scratch / _STAND_IN
    _make_stand_in(target, hidden)
    # Any other file that turns up in either folder was saved by a user in the meantime.
    known = [_identity(hidden, name) for name in ownership.list_files(hidden)]
    update.apply(hidden)
    known += [_identity(hidden, name) for name in ownership.list_files(hidden)]
    write_json(scratch / _KNOWN_FILES, known, indent=None)
    _swap(hidden, target, scratch)
    # The real folder is now the hidden one.
    set_aside = update.apply(hidden)
    _swap(hidden, target, scratch)
    return set_aside


def _find_obstacle(folder: Path, name: str, owned: Collection[str]) -> str | None:
    """Return the user's file or folder that blocks a path, either at the path itself or at one of its parents."""
    for parent in reversed(PurePosixPath(name).parents[:-1]):
        path = folder / parent
        if path.is_symlink() or (path.exists() and not path.is_dir()):
            return str(parent)
        # A subfolder with a record that is not ours is the output of another command, and is kept whole.
        record = f"{parent}/{OWNED_FILES}"
        if record not in ownership.RECORDS and record not in owned and (folder / record).exists():
            return str(parent)
    return name if name not in owned and os.path.lexists(folder / name) else None


def _make_stand_in(folder: Path, stand_in: Path) -> None:
    """Mirror a folder with hard links. A file that can be neither linked nor copied is left out of the mirror."""
    for parent, _, _ in os.walk(folder):
        with suppress(FileNotFoundError):
            (stand_in / Path(parent).relative_to(folder)).mkdir(mode=Path(parent).stat().st_mode | stat.S_IRWXU)
    for name in ownership.list_files(folder):
        with suppress(OSError):
            if (folder / name).is_symlink():
                (stand_in / name).symlink_to((folder / name).readlink())
            else:
                link_or_copy(folder / name, stand_in / name)
    for parent, _, _ in os.walk(stand_in):
        sync(Path(parent))


def _is_program(path: Path) -> bool:
    return path.suffix == ".py" and path.is_file()


def _sync_parents(folder: Path, names: Collection[str]) -> None:
    for parent in {parent for name in names for parent in PurePosixPath(name).parents}:
        if (folder / parent).is_dir():
            sync(folder / parent)


def _identity(folder: Path, name: str) -> str:
    """Return a string that is the same for a file and for a link or copy of it, until one of them is changed."""
    path = folder / name
    if path.is_symlink():
        return f"{name} -> {path.readlink()}"
    status = path.stat()
    return f"{name} {status.st_size} {status.st_mtime_ns}"


def _rescue(name: str, hidden: Path, target: Path, known: Collection[str]) -> None:
    """Remove a file of the hidden folder, or move it to `target` if a user saved it during the update."""
    source = hidden / name
    destination = target / name
    is_linked = source.exists() and destination.exists() and source.samefile(destination)
    if is_linked or name in ownership.RECORDS or _identity(hidden, name) in known:
        source.unlink()
        return
    destination.parent.mkdir(parents=True, exist_ok=True)
    if os.path.lexists(destination) and _identity(target, name) not in known:
        destination = ownership.spare_name(destination)
    source.replace(destination)


def _swap(hidden: Path, target: Path, scratch: Path) -> None:
    """Swap the names of two folders: atomically if possible, and otherwise in three renames."""
    if not _try_exchange(hidden, target):
        target.rename(scratch / _MID_SWAP)
        hidden.rename(target)
        (scratch / _MID_SWAP).rename(hidden)
    sync(target.parent)


def _try_exchange(first: Path, second: Path) -> bool:
    """Swap two folders atomically. Return False if the system or the file system cannot."""
    if sys.platform == "win32":
        return False
    libc = ctypes.CDLL(None)
    first_name = os.fsencode(first)
    second_name = os.fsencode(second)
    if hasattr(libc, "renameat2"):
        return bool(libc.renameat2(_AT_FDCWD, first_name, _AT_FDCWD, second_name, _RENAME_EXCHANGE) == 0)
    if hasattr(libc, "renamex_np"):
        return bool(libc.renamex_np(first_name, second_name, _RENAME_EXCHANGE) == 0)
    return False
