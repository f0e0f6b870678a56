"""Files as bytes, for a process that shares no disk with this one."""

import io
import shutil
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any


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
