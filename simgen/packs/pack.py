"""Reading a pack. Nothing in it is ever run.

What is known of a world of a pack without building its objects: where it came from, and its verdict.

Finding the worlds of a pack that cannot be read, and going on without them.

Telling which worlds of a pack are partial, and what they lack.
"""

import copy
import io
import logging
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import overload

from PIL import Image

from simgen.core.errors import InputError, printable, require_whole
from simgen.core.files.archives import unzip_cached
from simgen.core.files.checksums import file_checksum
from simgen.core.files.ownership import read_owned_record
from simgen.core.files.readers import read_json, read_versioned, validate
from simgen.packs import format as stored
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
from simgen.render.images import SHEET_LIMIT, contact_sheet, require_sheet_size
from simgen.world.findings import Report
from simgen.world.navigation import Body
from simgen.world.origin import ImportOrigin, Origin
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
        from simgen.render.pictures import preview_png

        return io.BytesIO(preview_png(self[index]))

    def __repr__(self) -> str:
        return f"<Pack {self.source}: {len(self)} worlds{', incomplete' * bool(self.missing)}>"


def is_pack(path: Path) -> bool:
    """Whether a path is to be taken for a pack, and not for a scene program."""
    return path.is_dir() or path.suffix.lower() == ".zip"


def load_pack(path: str | os.PathLike[str]) -> Pack:
    """Open a pack: a folder, or a zip file of one. It is a sequence of `World`s."""
    return Pack(path)


@dataclass(frozen=True)
class _Head:
    origin: Origin
    report: Report


@dataclass(frozen=True)
class WorldMetadata:
    info: WorldInfo
    origin: Origin
    report: Report

    @property
    def request(self) -> str | None:
        return None if isinstance(self.origin, ImportOrigin) else self.origin.request

    @property
    def map(self) -> ImportOrigin | None:
        """The file that it was imported from, or that it furnishes."""
        if isinstance(self.origin, ImportOrigin):
            return self.origin
        return self.origin.base.origin if self.origin.base else None

    @property
    def coder(self) -> str:
        return "import" if isinstance(self.origin, ImportOrigin) else self.origin.coder or "program"

    @property
    def verdict(self) -> str:
        """The critic's, or "none" if there was no critic."""
        return self.report.critique.verdict if self.report.critique else "none"


def read_all_metadata(pack: Pack) -> list[WorldMetadata]:
    return [read_metadata(pack, index) for index in range(len(pack))]


def read_metadata(pack: Pack, index: int) -> WorldMetadata:
    path = require_inside(pack.path, world_folder(pack.path, pack.info[index].id) / WORLD)
    head = validate(read_json(path), _Head, path)
    return WorldMetadata(pack.info[index], head.origin, head.report)


_MOST_NAMED = 10
_log = logging.getLogger(__name__)


def damaged_worlds(pack: Pack, indices: Iterable[int] | None = None) -> dict[int, str]:
    """Why each world that cannot be read is refused, by its index. It looks at all worlds, or at the `indices`."""
    recorded = read_owned_record(pack.path) or {}

    def is_as_written(name: str) -> bool:
        path = pack.path / name
        return name in recorded and path.is_file() and file_checksum(path) in recorded[name]

    # Comparing checksums is far quicker than parsing, which is left for the files that have changed.
    shared = [name for name in recorded if name.partition("/")[0] in stored.SHARED]
    can_trust_record = all(map(is_as_written, [stored.MANIFEST, *shared]))
    damage = {}
    for index in range(len(pack)) if indices is None else indices:
        info = pack.info[index]
        if can_trust_record and is_as_written(f"worlds/{info.id}/{stored.WORLD}"):
            continue
        try:
            stored.read_world(pack.path, info, pack.body)
        except InputError as error:
            damage[index] = str(error)
    return damage


def intact_indices(pack: Pack, indices: Iterable[int] | None = None) -> list[int]:
    """The indices of all worlds, or those given, less the damaged ones. A warning names each that is left out."""
    wanted = list(range(len(pack)) if indices is None else indices)
    damage = damaged_worlds(pack, wanted)
    if not damage:
        return wanted
    first_cause = next(iter(damage.values()))
    if len(damage) == len(wanted):
        raise InputError(first_cause)
    ids = [pack.info[index].id for index in damage]
    named = ", ".join(ids[:_MOST_NAMED])
    if len(ids) > _MOST_NAMED:
        named += f" and {len(ids) - _MOST_NAMED:,} more"
    _log.warning(
        "Leaving out %d of %d worlds of %s as damaged: %s. %s Or remake what is damaged: repeat the command that wrote "
        "the pack, with --resume.",
        *(len(damage), len(wanted), pack.source, named, first_cause),
    )
    return [index for index in wanted if index not in damage]


def without_damaged(pack: Pack) -> Pack:
    """The same pack less its damaged worlds, which a warning names. The others keep their ids."""
    return pack.subset(intact_indices(pack))


_MOST_SHOWN = 12


def partial_summary(worlds: Sequence[WorldInfo]) -> list[str]:
    """A list of what the worlds lack of their requests, the commonest first. It is empty if they lack nothing."""
    lacking = Counter(phrase for world in worlds for phrase in world.unmet)
    if not lacking:
        return []
    partial = sum(bool(world.unmet) for world in worlds)
    if len(worlds) == 1:
        lines = ["The world is partial. Unmet:"]
    elif partial == len(worlds):
        lines = [f"All {partial:,} worlds are partial. Unmet:"]
    else:
        lines = [f"{partial:,} of the {len(worlds):,} worlds {'is' if partial == 1 else 'are'} partial. Unmet:"]
    for phrase, count in lacking.most_common(_MOST_SHOWN):
        share = f", in {count:,} of them" if count < partial else ""
        lines.append(f"- {printable(phrase)}{share}")
    if len(lacking) > _MOST_SHOWN:
        lines.append(f"- and {len(lacking) - _MOST_SHOWN:,} more")
    return lines
