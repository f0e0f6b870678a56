"""Drafts, and how the page refers to a world: by its place in a pack, or as a version of a draft.

A draft is a world in progress, with every version of it, valid or not. Its folder is laid out like a pack's, with a
`version.json` beside each world and no manifest.
"""

import hashlib
import os
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from simgen.apps.studio.workspace import StudioWorkspace
from simgen.coder.request import read_picture
from simgen.core.errors import InputError
from simgen.core.files.checksums import FileStamp, file_stamp, with_checksum
from simgen.core.files.ownership import is_edited_code, list_files, remove_files
from simgen.core.files.readers import read_versioned, to_data
from simgen.core.files.writers import write_file, write_json
from simgen.generation.family import Family
from simgen.packs.format import MANIFEST, WorldInfo, read_world, world_folder
from simgen.packs.operations import require_indices
from simgen.packs.pack import Pack
from simgen.packs.writer import write_world
from simgen.scene.parameters import Parameter
from simgen.world.findings import Report
from simgen.world.navigation import Body
from simgen.world.origin import ParameterValue
from simgen.world.world import World

KIND = "draft"
VERSION = 1
HEAD = "version.json"

Id = Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")]
How = Literal["request", "change", "code", "settings", "pack"]

_OWN_FILE = re.compile(
    r"worlds/\d{4,}/(version\.json|world\.json|scene\.py|skills/\w+\.py)|meshes/[0-9a-f]{16}\.safetensors"
)


def new_id() -> str:
    return uuid.uuid4().hex[:12]


@dataclass(frozen=True, kw_only=True)
class DraftVersion:
    """One version of a draft, as it is stored.

    Attributes:
        version: The version of the file's format.
        number: Its number in the draft, from 1.
        parent: The number of the version that it was made from.
        how: The kind of task that made it.
        words: The request or the change, or a description of what was done.
        picture: The id of the picture that it follows.
        round: Its round of the repair loop.
        values: The values of its `parameters`.
        info: The entry of its world, or None if its program built none.
        changes: How it differs from its parent, in words.
        notes: The warnings that were logged while it was made.
    """

    format: str = f"simgen-{KIND}"
    version: int = VERSION
    number: int = 0
    parent: int | None = None
    how: How
    words: str
    picture: Id | None = None
    round: int = 1
    family: Family
    seed: int
    values: dict[str, ParameterValue] = field(default_factory=dict)
    parameters: tuple[Parameter, ...] = ()
    body: Body
    report: Report
    info: WorldInfo | None = None
    changes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def hash(self) -> str | None:
        return None if self.info is None else self.info.hash


class WorldDraft:
    """The folder of one draft. Versions are only ever added, and each exists once its head file does."""

    def __init__(self, workspace: StudioWorkspace, name: str) -> None:
        self.name = name
        self.folder = workspace.own("drafts", name)

    def numbers(self) -> list[int]:
        names = (head.parent.name for head in self.folder.glob(f"worlds/*/{HEAD}"))
        return sorted(int(name) for name in names if name.isdecimal())

    def version(self, number: int) -> DraftVersion:
        head = world_folder(self.folder, _world_id(number)) / HEAD
        if not head.is_file():
            raise InputError(f"This draft has no version {number}. It may have been deleted. Choose one under Create.")
        return _read_cached(head, file_stamp(head))

    def read_versions(self) -> tuple[list[DraftVersion], list[str]]:
        """The versions that can be read, and what is wrong with each of the others."""
        versions = []
        damage = []
        for number in self.numbers():
            try:
                versions.append(self.version(number))
            except InputError as error:
                damage.append(str(error))
        return versions, damage

    def world(self, number: int) -> World:
        version = self.version(number)
        if version.info is None:
            raise InputError(f"Version {number} has no world, as its program did not run. Mend its code first.")
        return read_world(self.folder, version.info, version.body)

    def add(self, version: DraftVersion, world: World | None) -> None:
        number = max(self.numbers(), default=0) + 1
        # Skip any folder that an interrupted version left behind, since it may now hold other files.
        while os.path.lexists(world_folder(self.folder, _world_id(number))):
            number += 1
        folder = world_folder(self.folder, _world_id(number))
        info = None if world is None else write_world(self.folder, _world_id(number), world, None)
        folder.mkdir(parents=True, exist_ok=True)
        write_json(folder / HEAD, with_checksum(to_data(replace(version, number=number, info=info))))

    def delete(self) -> None:
        """Delete the files that Studio wrote. Any others stay, and so does a program that the user has edited."""
        names = [name for name in list_files(self.folder) if _OWN_FILE.fullmatch(name)]
        remove_files(self.folder, [name for name in names if not is_edited_code(self.folder / name)])
        with suppress(OSError):
            self.folder.rmdir()


def all_drafts(workspace: StudioWorkspace) -> list[WorldDraft]:
    """The drafts that have a version. The latest to be worked on comes first."""
    folders = sorted(workspace.own("drafts").glob("*/worlds"), key=file_stamp, reverse=True)
    drafts = [WorldDraft(workspace, folder.parent.name) for folder in folders]
    return [draft for draft in drafts if draft.numbers()]


def store_picture(workspace: StudioWorkspace, content: bytes) -> str:
    """Store an upload as a coder will see it, and return its id."""
    picture = read_picture(content)
    path = picture_file(workspace, hashlib.sha256(picture).hexdigest()[:12])
    path.parent.mkdir(exist_ok=True)
    write_file(path, picture)
    return path.stem


def picture_file(workspace: StudioWorkspace, name: str) -> Path:
    return workspace.own("pictures", f"{name}.png")


def _world_id(number: int) -> str:
    return f"{number:04d}"


@lru_cache(maxsize=1024)
def _read_cached(head: Path, _: FileStamp) -> DraftVersion:
    return read_versioned(head, KIND, VERSION, DraftVersion)


class ApiMessage(BaseModel):
    """The base of everything that the page sends."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class WorldRef(ApiMessage):
    """A reference to a world: `world` is an index into the `pack`, or else the number of a version of the `draft`."""

    pack: str | None = None
    draft: Id | None = None
    world: NonNegativeInt = 0

    def info(self, workspace: StudioWorkspace) -> WorldInfo | None:
        if self.draft is not None:
            return WorldDraft(workspace, self.draft).version(self.world).info
        return self.load_pack(workspace).info[self.world]

    def load(self, workspace: StudioWorkspace) -> World:
        if self.draft is not None:
            return WorldDraft(workspace, self.draft).world(self.world)
        return self.load_pack(workspace)[self.world]

    def load_pack(self, workspace: StudioWorkspace) -> Pack:
        """The pack, which is checked to have this world."""
        pack = open_pack(workspace.pack(self.pack or ""))
        require_indices(pack, [self.world])
        return pack


def pack_stamp(path: Path) -> FileStamp:
    return file_stamp(path / MANIFEST if path.is_dir() else path)


def open_pack(path: Path) -> Pack:
    """The pack at a path, cached until its manifest changes."""
    return _open_cached(path, pack_stamp(path))


@lru_cache(maxsize=256)
def _open_cached(path: Path, _: FileStamp) -> Pack:
    return Pack(path)
