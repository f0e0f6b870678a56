"""The folder that Studio shows, and outside which it writes nothing."""

import os
import re
import shutil
import tempfile
import time
import zipfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

from simgen.core.errors import InputError
from simgen.core.files.checksums import FileStamp, file_stamp
from simgen.core.files.locks import lock_folder
from simgen.core.files.writers import is_marked
from simgen.learn import runs
from simgen.packs import format as packs
from simgen.sim.worlds import STARTER_PACK

STATE = ".simgen-studio"
STARTER = "built-in: starter"

_MAX_DEPTH = 4
_MOST_FOLDERS = 5000
_FRESH_SECONDS = 1.0
_NAME = re.compile(r"\w(?:[\w .-]{0,58}\w)?")
_DESTINATIONS = ("packs", "runs")
_NOT_SEARCHED = ("node_modules", "__pycache__")
_TEMPORARY_PREFIX = "simgen-studio-"


@dataclass
class WorkspaceContents:
    """The packs and runs in a workspace, by their paths from its root."""

    packs: dict[str, Path] = field(default_factory=dict)
    runs: dict[str, Path] = field(default_factory=dict)


class StudioWorkspace:
    """Studio's folder. The page names only what a search has found, so no name that it sends can lead elsewhere."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.root = Path(folder).expanduser().resolve()
        self.temporary: Path | None = None
        """The folder for temporary files, while the workspace is open."""
        self._contents = WorkspaceContents()
        self._searched_at = -_FRESH_SECONDS

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Make Studio's own folder, and keep a second Studio out of it."""
        try:
            self.own("temporary").mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError), self.own(".gitignore").open("x", encoding="utf-8") as ignore_file:
                ignore_file.write("*\n")
        except OSError as error:
            raise InputError(f"Cannot write in {self.root}: {error.strerror}. Choose another --workspace.") from None
        with lock_folder(
            self.own(), f"Studio is already open in {self.root}. Use that one, or choose another --workspace."
        ):
            for stale_folder in self.own("temporary").glob(f"{_TEMPORARY_PREFIX}*"):
                shutil.rmtree(stale_folder, ignore_errors=True)
            with tempfile.TemporaryDirectory(
                prefix=_TEMPORARY_PREFIX, dir=self.own("temporary"), ignore_cleanup_errors=True
            ) as temporary:
                self.temporary = Path(temporary)
                yield

    def holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.root)

    def own(self, *parts: str) -> Path:
        """A path among the files that Studio keeps for itself."""
        return self._writable(self.root.joinpath(STATE, *parts))

    def destination(self, folder: Literal["packs", "runs"], name: str, is_new: bool = True) -> Path:
        """The path of a pack or a run that Studio is to write. One that `is_new` must not exist."""
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name[:80]!r} is not a usable name. Use up to 60 letters, digits, spaces, dots and dashes, "
                "with a letter or digit at each end."
            )
        if name.lower().endswith(".zip"):
            raise InputError(f"{name!r} is not a usable name, because Studio saves a folder. Leave out the .zip.")
        path = self._writable(self.root / folder / name)
        if is_new and os.path.lexists(path):
            raise InputError(f"{folder}/{name} already exists, and Studio replaces nothing. Choose another name.")
        return path

    def _writable(self, path: Path) -> Path:
        if not self.holds(path):
            raise InputError(
                f"{path} goes through a link that leads out of the workspace, and Studio writes only inside it. "
                "Remove the link, or start Studio with a --workspace that holds its target."
            )
        return path

    def contents(self, fresh: bool = False) -> WorkspaceContents:
        """The result of the latest search, which is repeated if it is over a second old or must be `fresh`."""
        if fresh or time.monotonic() - self._searched_at > _FRESH_SECONDS:
            self._contents = _search(self.root)
            self._searched_at = time.monotonic()
        return self._contents

    def pack(self, name: str) -> Path:
        path = self._contents.packs.get(name)
        if path is None or not path.exists():
            path = self.contents(fresh=True).packs.get(name)
        if path is not None:
            return path
        raise InputError(f"The workspace has no pack {name[:200]!r}. It may have been moved. Choose one under Browse.")

    def run(self, name: str) -> Path:
        path = self._contents.runs.get(name)
        if path is None or not path.exists():
            path = self.contents(fresh=True).runs.get(name)
        if path is not None:
            return path
        raise InputError(f"The workspace has no run {name[:200]!r}. It may have been moved. Choose one under Train.")


def _search(root: Path) -> WorkspaceContents:
    """Find the packs and runs. Studio's own destinations come first, so that whatever it saves is found.

    Elsewhere the nearest folders come first, so that a workspace as large as a home folder still answers at once.
    """
    found = WorkspaceContents()
    seen: set[Path] = set()
    for destination in _DESTINATIONS:
        _search_from(root, root / destination, found, seen)
    _search_from(root, root, found, seen)
    found.packs = {name: path for name, path in found.packs.items() if path != STARTER_PACK} | {STARTER: STARTER_PACK}
    return found


def _search_from(root: Path, start: Path, found: WorkspaceContents, seen: set[Path]) -> None:
    """Add what lies under `start` to `found`, breadth first, leaving out the folders that have been `seen`."""
    waiting = deque([(start, len(start.relative_to(root).parts))])
    most_seen = len(seen) + _MOST_FOLDERS
    while waiting and len(seen) < most_seen:
        folder, depth = waiting.popleft()
        with suppress(OSError):
            real = Path(os.path.realpath(folder))
            if real in seen:
                continue
            seen.add(real)
            name = folder.relative_to(root).as_posix()
            entries = {each.name: each for each in os.scandir(folder)}
            children = {child for child in entries if not child.startswith(".")}
            if packs.MANIFEST in entries and _is_kind(packs.KIND, folder / packs.MANIFEST):
                found.packs[name] = folder
                children.discard("worlds")
            elif runs.HEAD in entries and _is_kind(runs.KIND, folder / runs.HEAD):
                found.runs[name] = folder
                waiting.appendleft((folder / runs.ARCHIVE, depth))
            elif "pyvenv.cfg" in entries or folder.name in _NOT_SEARCHED:
                continue
            for child in sorted(children):
                path = folder / child
                if entries[child].is_dir():
                    if depth < _MAX_DEPTH:
                        waiting.append((path, depth + 1))
                elif child.lower().endswith(".zip") and _is_kind(packs.KIND, path):
                    found.packs[path.relative_to(root).as_posix()] = path


def _is_kind(kind: str, file: Path) -> bool:
    """Whether a file is the head file of a pack or a run, as `kind` says, or is a zipped pack."""
    return file.is_file() and _is_kind_cached(kind, file, file_stamp(file))


@lru_cache(maxsize=4096)
def _is_kind_cached(kind: str, file: Path, _: FileStamp) -> bool:
    with suppress(OSError, zipfile.BadZipFile, ValueError):
        if file.suffix.lower() != ".zip":
            return is_marked(file, kind)
        with zipfile.ZipFile(file) as archive:
            names = {name.rpartition("/")[2] for name in archive.namelist()}
        return {packs.MANIFEST, packs.WORLD} <= names
    return False
