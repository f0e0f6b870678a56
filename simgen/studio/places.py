"""How the page names a world: by its place in a pack, or as a version of a draft."""

from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, NonNegativeInt

from simgen.files.stamps import file_stamp
from simgen.packs.format import MANIFEST, WorldInfo
from simgen.packs.pack import Pack
from simgen.packs.tools import require_indices
from simgen.studio.drafts import Id, WorldDraft
from simgen.studio.workspace import StudioWorkspace
from simgen.world.world import World


class ApiMessage(BaseModel):
    """Anything that the page sends."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class WorldRef(ApiMessage):
    """`world` is an index into the `pack`, or else the number of a version of the `draft`."""

    pack: str | None = None
    draft: Id | None = None
    world: NonNegativeInt = 0

    def info(self, workspace: StudioWorkspace) -> WorldInfo | None:
        if self.draft is not None:
            return WorldDraft(workspace, self.draft).version(self.world).info
        return self.opened(workspace).info[self.world]

    def load(self, workspace: StudioWorkspace) -> World:
        if self.draft is not None:
            return WorldDraft(workspace, self.draft).world(self.world)
        return self.opened(workspace)[self.world]

    def opened(self, workspace: StudioWorkspace) -> Pack:
        require_indices(pack := open_pack(workspace.pack(self.pack or "")), [self.world])
        return pack


def pack_stamp(path: Path) -> tuple[int, ...]:
    return file_stamp(path / MANIFEST if path.is_dir() else path)


def open_pack(path: Path) -> Pack:
    return _opened(path, pack_stamp(path))


@lru_cache(maxsize=256)
def _opened(path: Path, _: tuple[int, ...]) -> Pack:
    return Pack(path)
