"""Reading a pack. Nothing in it is ever run."""

import copy
import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import overload

from PIL import Image

from simgen.errors import InputError, require_whole
from simgen.files.archives import unzip_cached
from simgen.files.reading import read_versioned
from simgen.packs.format import (
    KIND,
    MANIFEST,
    PREVIEW,
    SHARED,
    VERSION,
    WORLD,
    Manifest,
    WorldInfo,
    read_world,
    require_inside,
    world_folder,
)
from simgen.packs.record import JobRecord, read_job_record
from simgen.render.sheets import SHEET_LIMIT, contact_sheet, require_sheet_size
from simgen.world.body import Body
from simgen.world.world import World

CONTACT_SHEET = "contact-sheet.jpg"
WORLD_FILES = (MANIFEST, f"worlds/*/{WORLD}", *(f"{folder}/*" for folder in SHARED))
"""Patterns for all that is needed to read a pack's worlds."""


class Pack(Sequence[World]):
    """The worlds of a pack folder, each read from disk when it is asked for.

    `missing` is the number of worlds that its job was asked for and has not made. `source` is the folder or the zip
    file that was opened, and `path` is the folder: for a zip file, a temporary one.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.source, folder = Path(path).absolute(), Path(path)
        if folder.is_file() and is_pack(folder):
            folder = unzip_cached(folder, MANIFEST, KIND)
        self.path = folder.absolute()
        manifest = read_versioned(require_inside(folder, folder / MANIFEST), KIND, VERSION, Manifest)
        self.body: Body = manifest.body
        self.info: tuple[WorldInfo, ...] = manifest.worlds
        self.missing: int = manifest.missing

    def __len__(self) -> int:
        return len(self.info)

    @overload
    def __getitem__(self, index: int) -> World: ...
    @overload
    def __getitem__(self, index: slice) -> list[World]: ...
    def __getitem__(self, index: int | slice) -> World | list[World]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        try:
            return read_world(self.path, self.info[index], self.body)
        except InputError as error:
            raise InputError(
                f"{error} To remake the world, repeat the command that wrote the pack with --resume. "
                "`simgen pack strip` writes a copy without it."
            ) from None

    def subset(self, indices: Iterable[int]) -> "Pack":
        """A view of some of its worlds, which keep their ids."""
        view = copy.copy(self)
        view.info = tuple(self.info[index] for index in indices)
        return view

    def preview(self, index: int) -> Path:
        """The path of a world's preview picture. The archive of a co-evolution has none there."""
        return require_inside(self.path, world_folder(self.path, self.info[index].id) / PREVIEW)

    @property
    def contact_sheet(self) -> Path | None:
        """The path of the sheet of previews that was written with the pack. Packs of format 1 have none."""
        return require_inside(self.path, path) if (path := self.path / CONTACT_SHEET).is_file() else None

    @property
    def job(self) -> JobRecord | None:
        """The record of the job that made it, if a coder did and the record has not been deleted."""
        return read_job_record(self.path)

    def render_sheet(self, count: int = SHEET_LIMIT, *, first: int = 0) -> Image.Image:
        """A contact sheet of the previews of up to `count` worlds, from the world `first` on."""
        require_sheet_size(count)
        require_whole("first", first, 0)
        if first >= len(self):
            raise InputError(f"There is no world {first} in this pack. Start from 0 to {len(self) - 1}.")
        chosen = range(len(self))[first : first + count]
        return contact_sheet([(self.info[index].id, self._picture(index)) for index in chosen], len(self))

    def _picture(self, index: int) -> Path | io.BytesIO:
        """The archive of a co-evolution has no previews, so they are drawn when they are wanted."""
        if (path := self.preview(index)).exists():
            return path
        from simgen.render.preview import preview_png

        return io.BytesIO(preview_png(self[index]))

    def __repr__(self) -> str:
        return f"<Pack {self.source}: {len(self)} worlds{', incomplete' * bool(self.missing)}>"


def is_pack(path: Path) -> bool:
    """Whether a path is to be taken for a pack, and not for a scene program."""
    return path.is_dir() or path.suffix.lower() == ".zip"


def load_pack(path: str | os.PathLike[str]) -> Pack:
    """Open a pack: a folder, or a zip file of one. It is a sequence of `World`s."""
    return Pack(path)
