"""Zip files from anyone: nothing in one lands outside its folder, and its size is bounded.

Files as bytes, for a process that shares no disk with this one.
"""

import atexit
import io
import os
import shutil
import stat
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from simgen.core.errors import InputError, printable

MAX_UNZIPPED, MAX_MEMBER, MAX_MEMBERS = 8 << 30, 256 << 20, 500_000
# Beyond the first, in bytes, an archive may grow only so many times as it is unzipped.
_HARMLESS, MAX_GROWTH = 64 << 20, 100


def unzip_cached(archive: Path, head: str, kind: str) -> Path:
    """The folder in an archive that has the file `head`, as a temporary one that lasts as long as this process."""
    status = archive.stat()
    return _unzipped(archive, archive.resolve(), status.st_size, status.st_mtime_ns, head, kind)


@cache
def _unzipped(archive: Path, _real: Path, size: int, _changed: int, head: str, kind: str) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="simgen-"))
    atexit.register(_remove_at_exit, folder, os.getpid())
    try:
        with zipfile.ZipFile(archive) as opened:
            for path, member in _members(opened, archive, size, head, kind).items():
                (target := folder / archive.name / path).parent.mkdir(parents=True, exist_ok=True)
                with opened.open(member) as source, target.open("wb") as file:
                    shutil.copyfileobj(source, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeDecodeError) as error:
        raise InputError(f"{archive} is damaged or cut short ({error}). Copy or download it again.") from None
    except (RuntimeError, OSError) as error:
        cause = "it has a password" if "password" in str(error) else getattr(error, "strerror", None) or error
        raise InputError(f"Cannot unzip {archive}: {cause}. Unzip it yourself, and give the folder.") from None
    return folder / archive.name


def _remove_at_exit(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def _members(opened: zipfile.ZipFile, archive: Path, size: int, head: str, kind: str) -> dict[Path, zipfile.ZipInfo]:
    """The files, by their paths below the folder of the `head`. Reading stops at the size that each declares."""
    listed = opened.infolist()
    total, largest = sum(each.file_size for each in listed), max((each.file_size for each in listed), default=0)
    if (
        total > min(MAX_UNZIPPED, max(_HARMLESS, MAX_GROWTH * size))
        or largest > MAX_MEMBER
        or len(listed) > MAX_MEMBERS
    ):
        raise InputError(
            f"{archive} would unzip to {total >> 20:,} MB in {len(listed):,} files. The limits are "
            f"{MAX_UNZIPPED >> 30} GB, {MAX_MEMBER >> 20} MB a file, {MAX_GROWTH} times its own size and "
            f"{MAX_MEMBERS:,} files. If you trust it, unzip it yourself."
        )
    files = {}
    for member in listed:
        path = PurePosixPath(name := member.filename.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or name[1:2] == ":" or stat.S_ISLNK(member.external_attr >> 16):
            shown = printable(member.filename[:100])
            raise InputError(f"{archive} holds {shown!r}, which is a link or leads outside it. Zip the {kind} again.")
        if path.parts and not name.endswith("/") and "__MACOSX" not in path.parts:
            files[path] = member
    heads = [path.parent for path in files if path.name == head]
    if len(roots := [root for root in heads if len(root.parts) == min(len(each.parts) for each in heads)]) != 1:
        raise InputError(f"{archive} must hold one {kind}, and it has {len(roots)} folders with a {head}.")
    return {Path(path.relative_to(roots[0])): each for path, each in files.items() if path.is_relative_to(roots[0])}


def zip_folder(folder: Path, archive: Path, name: str) -> None:
    """Everything goes into one folder of that `name`."""
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as opened:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            opened.write(path, Path(name) / path.relative_to(folder))


@dataclass(frozen=True)
class RemoteFile:
    """A file that a task needs, or a folder of which it needs what matches some patterns.

    In a worker it has become a path, as text: this one on this machine, and that of a copy on another.
    """

    path: Path
    only: tuple[str, ...] = ("**/*",)

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self.path),)

    def zip_bytes(self) -> bytes:
        """The same files always give the same bytes."""
        files = {self.path} if self.path.is_file() else {file for each in self.only for file in self.path.glob(each)}
        root = self.path.parent if self.path.is_file() else self.path
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for file in sorted(files):
                name = file.relative_to(root)
                if file.is_file() and not any(part.startswith(".") for part in name.parts):
                    archive.writestr(zipfile.ZipInfo(name.as_posix()), file.read_bytes())
        return content.getvalue()


def unzip_bytes(zip_bytes: bytes, folder: Path) -> None:
    """Make a folder of a parcel, whole or not at all. Another process may be making the same one."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent), "parcel")
    try:
        partial.mkdir()
        with zipfile.ZipFile(io.BytesIO(zip_bytes)) as archive:
            archive.extractall(partial)
        partial.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
    finally:
        shutil.rmtree(partial.parent, ignore_errors=True)
