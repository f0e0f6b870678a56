"""Reading a pack. Nothing in it is ever run."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import overload

from simgen.files.reading import read_versioned
from simgen.packs.format import KIND, MANIFEST, PREVIEW, VERSION, Manifest, WorldInfo, read_world, world_folder
from simgen.world.body import Body
from simgen.world.world import World


class Pack(Sequence[World]):
    """The worlds of a pack folder, each read from disk when it is asked for."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        manifest = read_versioned(Path(path) / MANIFEST, KIND, VERSION, Manifest)
        self.body: Body = manifest.body
        self.info: tuple[WorldInfo, ...] = manifest.worlds

    def __len__(self) -> int:
        return len(self.info)

    @overload
    def __getitem__(self, index: int) -> World: ...
    @overload
    def __getitem__(self, index: slice) -> list[World]: ...
    def __getitem__(self, index: int | slice) -> World | list[World]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        return read_world(self.path, self.info[index], self.body)

    def preview(self, index: int) -> Path:
        """The path of a world's preview picture."""
        return world_folder(self.path, self.info[index].id) / PREVIEW

    def __repr__(self) -> str:
        return f"<Pack {self.path}: {len(self)} worlds>"


def load_pack(path: str | os.PathLike[str]) -> Pack:
    """Open a pack folder. It is a sequence of `World`s."""
    return Pack(path)
