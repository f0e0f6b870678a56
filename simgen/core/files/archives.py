"""Zip files: unzipping untrusted ones within limits, and sending files to a process that shares no disk."""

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

MAX_UNZIPPED = 8 << 30
MAX_MEMBER = 256 << 20
MAX_MEMBERS = 500_000
MAX_GROWTH = 100
"""The largest compression ratio of an archive that unzips to more than `_HARMLESS_BYTES`."""
_HARMLESS_BYTES = 64 << 20


def unzip_cached(archive: Path, head: str, kind: str) -> Path:
    """Unzip the archive's folder that contains the file `head`. The copy is removed when this process exits."""
    status = archive.stat()
    return _unzip(archive, head, kind, status.st_size, (archive.resolve(), status.st_mtime_ns))


@cache
def _unzip(archive: Path, head: str, kind: str, size: int, _cache_key: object) -> Path:
    temporary = Path(tempfile.mkdtemp(prefix="simgen-"))
    atexit.register(_remove_at_exit, temporary, os.getpid())
    folder = temporary / archive.name
    try:
        with zipfile.ZipFile(archive) as opened:
            _require_within_limits(opened.infolist(), archive, size)
            for name, member in _members_beside_head(opened.infolist(), archive, head, kind).items():
                target = folder / name
                target.parent.mkdir(parents=True, exist_ok=True)
                with opened.open(member) as source, target.open("wb") as file:
                    shutil.copyfileobj(source, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeDecodeError) as error:
        raise InputError(f"{archive} is damaged or cut short ({error}). Copy or download it again.") from None
    except (RuntimeError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        if "password" in str(error):
            cause = "it has a password"
        raise InputError(f"Cannot unzip {archive}: {cause}. Unzip it yourself, and give the folder.") from None
    return folder


def _remove_at_exit(folder: Path, owner: int) -> None:
    # A forked child inherits the exit handlers.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def _require_within_limits(members: list[zipfile.ZipInfo], archive: Path, size: int) -> None:
    """Refuse a zip bomb. The declared sizes can be trusted, since `zipfile` reads no further."""
    sizes = [member.file_size for member in members]
    max_total = min(MAX_UNZIPPED, max(_HARMLESS_BYTES, MAX_GROWTH * size))
    if sum(sizes) > max_total or max(sizes, default=0) > MAX_MEMBER or len(members) > MAX_MEMBERS:
        raise InputError(
            f"{archive} would unzip to {sum(sizes) >> 20:,} MB in {len(members):,} files. The limits are "
            f"{MAX_UNZIPPED >> 30} GB, {MAX_MEMBER >> 20} MB a file, {MAX_GROWTH} times its own size and "
            f"{MAX_MEMBERS:,} files. If you trust it, unzip it yourself."
        )


def _members_beside_head(
    members: list[zipfile.ZipInfo], archive: Path, head: str, kind: str
) -> dict[Path, zipfile.ZipInfo]:
    """Return the files in the topmost folder that has the file `head`, by their paths from that folder."""
    files = {}
    for member in members:
        name = member.filename.replace("\\", "/")
        path = PurePosixPath(name)
        leads_outside = path.is_absolute() or ".." in path.parts or name[1:2] == ":"
        # The high 16 bits of `external_attr` hold the Unix file mode.
        if leads_outside or stat.S_ISLNK(member.external_attr >> 16):
            shown = printable(member.filename[:100])
            raise InputError(f"{archive} holds {shown!r}, which is a link or leads outside it. Zip the {kind} again.")
        if path.parts and not name.endswith("/") and "__MACOSX" not in path.parts:
            files[path] = member
    folders = [path.parent for path in files if path.name == head]
    depth = min((len(folder.parts) for folder in folders), default=0)
    roots = [folder for folder in folders if len(folder.parts) == depth]
    if len(roots) != 1:
        raise InputError(f"{archive} must hold one {kind}, and it has {len(roots)} folders with a {head}.")
    return {Path(path.relative_to(roots[0])): member for path, member in files.items() if path.is_relative_to(roots[0])}


def zip_folder(folder: Path, archive: Path, name: str) -> None:
    """Zip the files of a folder, under one top folder called `name`."""
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as opened:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            opened.write(path, Path(name) / path.relative_to(folder))


@dataclass(frozen=True)
class RemoteFile:
    """A file or folder that a task needs. The glob patterns `only` select the files of a folder.

    It is unpickled as a path string: the original path in a local worker, and the path of a copy on a cluster node.
    """

    path: Path
    only: tuple[str, ...] = ("**/*",)

    def __fspath__(self) -> str:
        return str(self.path)

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self.path),)

    def zip_bytes(self) -> bytes:
        """Return the selected files, except hidden ones, as a zip. The same files always give the same bytes."""
        if self.path.is_file():
            root = self.path.parent
            files = {self.path}
        else:
            root = self.path
            files = {file for pattern in self.only for file in self.path.glob(pattern)}
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for file in sorted(files):
                name = file.relative_to(root)
                if file.is_file() and not any(part.startswith(".") for part in name.parts):
                    archive.writestr(zipfile.ZipInfo(name.as_posix()), file.read_bytes())
        return content.getvalue()


def unzip_bytes(content: bytes, folder: Path) -> None:
    """Atomically extract the result of `RemoteFile.zip_bytes`. Another process may be creating the same folder."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(tempfile.mkdtemp(prefix=".", dir=folder.parent), "files")
    try:
        partial.mkdir()
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            archive.extractall(partial)
        partial.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
    finally:
        shutil.rmtree(partial.parent, ignore_errors=True)
