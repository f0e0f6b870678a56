"""Putting a finished folder in the place of an earlier one, in which a user may have files of their own.

The folder itself stays, and only simgen's files in it are replaced. So a user's files never move, and nor does a shell
that is in the folder. That takes many steps. To hide them from readers and from a kill, a stand-in that already has the
end result, made of hard links, takes the folder's name meanwhile.
"""

import ctypes
import os
import shutil
import stat
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath

from simgen.core.files import ownership
from simgen.core.files.ownership import OWNED_FILES, Checksums, FolderLayout
from simgen.core.files.readers import read_json
from simgen.core.files.writers import move_into_place, sync, write_json

# Within the scratch folder.
_STAND_IN = "stand-in"
_BETWEEN_NAMES = "old"
_KNOWN = "known.json"
_INCOMING = "incoming"

_HERE, _EXCHANGE = -100, 2
"""Linux's AT_FDCWD and RENAME_EXCHANGE. RENAME_SWAP of macOS has the same value as the second."""


def publish(new: Path, target: Path, layout: FolderLayout, scratch: Path, *, extends: bool = False) -> None:
    """Give `target` the files of `new`, and remove the others of simgen's. The caller must then `recover`.

    If the new files only add to the old ones, which `extends` says, each step leaves a sound folder and there is no
    need of a stand-in. Programs that a user has edited then stay where they are.
    """
    # A kill may have left half a record, which is about to be written again.
    names = [name for name in ownership.list_files(new) if not name.endswith(f".{OWNED_FILES}.partial")]
    files = ownership.checksums(new, names)
    ownership.write_owned_record(new, files)
    if not target.exists():
        move_into_place(new, target)
        return
    if extends:
        kept = _update(target, new, files, layout, scratch, keeps_programs=True)
    else:
        kept = _update_behind_stand_in(target, new, files, layout, scratch)
    for name, spare in kept.items():
        ownership.warn_set_aside(target / name, spare)


def recover(target: Path, scratch: Path) -> None:
    """Clear up after `publish`, wherever that ended. What a user has saved in the hidden twin comes into sight."""
    stand_in, between = scratch / _STAND_IN, scratch / _BETWEEN_NAMES
    if between.exists():
        between.rename(stand_in if target.exists() else target)
    if (scratch / _KNOWN).exists():
        known = set(read_json(scratch / _KNOWN))
        while stand_in.exists() and (names := list(ownership.list_files(stand_in))):
            for name in names:
                _rescue(name, stand_in, target, known)
        (scratch / _KNOWN).unlink()
    shutil.rmtree(stand_in, ignore_errors=True)


def link_or_copy(source: str | Path, target: str | Path) -> None:
    """Give a file a second name, or copy it where the file system has no hard links."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
        sync(Path(target))


def _update_behind_stand_in(
    target: Path, new: Path, files: Checksums, layout: FolderLayout, scratch: Path
) -> dict[str, Path]:
    hidden = scratch / _STAND_IN
    _mirror(target, hidden)
    # Whatever else turns up in either twin was saved by a user meanwhile.
    known = [_identity(hidden, name) for name in ownership.list_files(hidden)]
    _update(hidden, new, files, layout, scratch)
    known += [_identity(hidden, name) for name in ownership.list_files(hidden)]
    write_json(scratch / _KNOWN, known, indent=None)
    _swap(hidden, target, scratch)
    # The real folder is now the hidden one.
    kept = _update(hidden, new, files, layout, scratch)
    _swap(hidden, target, scratch)
    return kept


def _update(
    folder: Path, new: Path, files: Checksums, layout: FolderLayout, scratch: Path, keeps_programs: bool = False
) -> dict[str, Path]:
    """Replace simgen's files one by one. Gives the new paths of what was a user's and was in the way."""
    owned = ownership.owned_files(folder, layout)
    changed = [name for name in sorted(files) if owned.get(name) != files[name]]
    if keeps_programs:
        changed = [name for name in changed if name in owned or not _is_program(folder / name)]
    kept = {}
    for name in changed:
        if (obstacle := _obstacle(folder, name, owned)) is not None:
            kept[obstacle] = ownership.set_aside(folder / obstacle)
    ownership.write_owned_record(folder, owned, files)
    # The head goes last, so that it never names what is not yet there.
    for name in sorted(changed, key=lambda name: name == layout.head):
        if name == layout.head:
            _sync_folders(folder, changed)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / _INCOMING).unlink(missing_ok=True)
        link_or_copy(new / name, scratch / _INCOMING)
        sync(scratch / _INCOMING)
        (scratch / _INCOMING).replace(folder / name)
    _sync_folders(folder, changed)
    ownership.remove_files(folder, owned.keys() - files.keys())
    ownership.write_owned_record(folder, files)
    return kept


def _obstacle(folder: Path, name: str, owned: Collection[str]) -> str | None:
    """What a user has at a path, or in the place of a subfolder that leads to it."""
    for parent in reversed(PurePosixPath(name).parents[:-1]):
        path = folder / parent
        if path.is_symlink() or (path.exists() and not path.is_dir()):
            return str(parent)
        # Such a subfolder is the output of another command, and is kept whole.
        record = f"{parent}/{OWNED_FILES}"
        if record not in ownership.RECORDS and record not in owned and (folder / record).exists():
            return str(parent)
    return name if name not in owned and os.path.lexists(folder / name) else None


def _mirror(folder: Path, twin: Path) -> None:
    """What can be neither linked nor copied is out of sight for only as long as the twin is in use."""
    for parent, _, _ in os.walk(folder):
        with suppress(FileNotFoundError):
            (twin / Path(parent).relative_to(folder)).mkdir(mode=Path(parent).stat().st_mode | stat.S_IRWXU)
    for name in ownership.list_files(folder):
        with suppress(OSError):
            if (folder / name).is_symlink():
                (twin / name).symlink_to((folder / name).readlink())
            else:
                link_or_copy(folder / name, twin / name)
    for parent, _, _ in os.walk(twin):
        sync(Path(parent))


def _is_program(path: Path) -> bool:
    return path.suffix == ".py" and path.is_file()


def _sync_folders(folder: Path, names: Collection[str]) -> None:
    for parent in {parent for name in names for parent in PurePosixPath(name).parents}:
        if (folder / parent).is_dir():
            sync(folder / parent)


def _identity(folder: Path, name: str) -> str:
    """The same for a file and for a link or copy of it, until one of them is changed."""
    path = folder / name
    if path.is_symlink():
        return f"{name} -> {path.readlink()}"
    status = path.stat()
    return f"{name} {status.st_size} {status.st_mtime_ns}"


def _rescue(name: str, hidden: Path, target: Path, known: Collection[str]) -> None:
    """Remove a file of the hidden twin, or move it to `target` if it was saved after the twins were made."""
    source, destination = hidden / name, target / name
    is_linked = source.exists() and destination.exists() and source.samefile(destination)
    if is_linked or name in ownership.RECORDS or _identity(hidden, name) in known:
        source.unlink()
        return
    destination.parent.mkdir(parents=True, exist_ok=True)
    if os.path.lexists(destination) and _identity(target, name) not in known:
        destination = ownership.spare_name(destination)
    source.replace(destination)


def _swap(stand_in: Path, target: Path, scratch: Path) -> None:
    if not _exchanged(stand_in, target):
        target.rename(scratch / _BETWEEN_NAMES)
        stand_in.rename(target)
        (scratch / _BETWEEN_NAMES).rename(stand_in)
    sync(target.parent)


def _exchanged(a: Path, b: Path) -> bool:
    """Swap two folders in one step, if the system and its file system can."""
    names, library = (os.fsencode(a), os.fsencode(b)), None if sys.platform == "win32" else ctypes.CDLL(None)
    if swap := getattr(library, "renameat2", None):
        return bool(swap(_HERE, names[0], _HERE, names[1], _EXCHANGE) == 0)
    return bool((swap := getattr(library, "renamex_np", None)) and swap(*names, _EXCHANGE) == 0)
