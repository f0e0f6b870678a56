"""The folder that Studio shows, and outside which it writes nothing."""

import os
import re
import time
import zipfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal

from simgen.errors import InputError
from simgen.files.locking import locked
from simgen.files.stamps import stamp
from simgen.files.writing import is_marked
from simgen.learn import runs
from simgen.packs import format as packs
from simgen.sim.sources import STARTER_PACK

STATE = ".simgen-studio"
STARTER = "built-in: starter"

_DEEPEST, _MOST_FOLDERS, _FRESH_SECONDS = 4, 5000, 1.0
_NAME = re.compile(r"\w(?:[\w .-]{0,58}\w)?")


@dataclass
class Contents:
    """Packs and runs, by their paths from the workspace."""

    packs: dict[str, Path] = field(default_factory=dict)
    runs: dict[str, Path] = field(default_factory=dict)


class Workspace:
    """The page names only what a search has found, so no name that it sends can lead anywhere else."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.root = Path(folder).expanduser().resolve()
        self._contents, self._searched = Contents(), -_FRESH_SECONDS

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Make Studio's own folder, and keep a second Studio out of it."""
        try:
            self.own("temporary").mkdir(parents=True, exist_ok=True)
            self.own(".gitignore").write_text("*\n", encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write in {self.root}: {error.strerror}. Choose another --workspace.") from None
        with locked(self.own(), f"Studio is already open in {self.root}. Use that one, or choose another --workspace."):
            yield

    def holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.root)

    def own(self, *parts: str) -> Path:
        """A path among the files that Studio keeps for itself."""
        return self._writable(self.root.joinpath(STATE, *parts))

    def destination(self, folder: Literal["packs", "runs"], name: str, is_new: bool = True) -> Path:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name[:80]!r} is not a usable name. Use up to 60 letters, digits, spaces, dots and dashes, "
                "with a letter or digit at each end."
            )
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

    def contents(self, fresh: bool = False) -> Contents:
        if fresh or time.monotonic() - self._searched > _FRESH_SECONDS:
            self._contents, self._searched = _search(self.root), time.monotonic()
        return self._contents

    def pack(self, name: str) -> Path:
        if path := _existing(self._contents.packs.get(name)) or self.contents(fresh=True).packs.get(name):
            return path
        raise InputError(f"The workspace has no pack {name[:200]!r}. It may have been moved. Choose one under Browse.")

    def run(self, name: str) -> Path:
        if path := _existing(self._contents.runs.get(name)) or self.contents(fresh=True).runs.get(name):
            return path
        raise InputError(f"The workspace has no run {name[:200]!r}. It may have been moved. Choose one under Train.")


def _existing(path: Path | None) -> Path | None:
    return path if path and path.exists() else None


def _search(root: Path) -> Contents:
    """The nearest folders come first, so that a workspace as large as a home folder still answers at once."""
    found, waiting, seen = Contents(), deque([(root, 0)]), set[Path]()
    while waiting and len(seen) < _MOST_FOLDERS:
        folder, depth = waiting.popleft()
        with suppress(OSError):
            if (real := folder.resolve()) in seen:
                continue
            seen.add(real)
            name, entries = folder.relative_to(root).as_posix(), {each.name: each for each in os.scandir(folder)}
            if packs.MANIFEST in entries and _is_a(packs.KIND, folder / packs.MANIFEST):
                found.packs[name] = folder
            elif runs.HEAD in entries and _is_a(runs.KIND, folder / runs.HEAD):
                found.runs[name] = folder
                waiting.appendleft((folder / runs.ARCHIVE, depth))
            elif "pyvenv.cfg" not in entries:
                for child in sorted(each for each in entries if each[0] not in "._" and each != "node_modules"):
                    if entries[child].is_dir():
                        waiting += [(folder / child, depth + 1)] * (depth < _DEEPEST)
                    elif child.lower().endswith(".zip") and _is_a(packs.KIND, folder / child):
                        found.packs[(folder / child).relative_to(root).as_posix()] = folder / child
    found.packs = {name: path for name, path in found.packs.items() if path != STARTER_PACK} | {STARTER: STARTER_PACK}
    return found


def _is_a(kind: str, file: Path) -> bool:
    return file.is_file() and _looked_into(kind, file, stamp(file))


@lru_cache(maxsize=4096)
def _looked_into(kind: str, file: Path, _: tuple[int, ...]) -> bool:
    with suppress(OSError, zipfile.BadZipFile, ValueError):
        if file.suffix.lower() != ".zip":
            return is_marked(file, kind)
        with zipfile.ZipFile(file) as archive:
            names = {name.rpartition("/")[2] for name in archive.namelist()}
        return {packs.MANIFEST, packs.WORLD} <= names
    return False
