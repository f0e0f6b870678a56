"""Reading a pack: its worlds, their metadata, and which of them are damaged or partial. Nothing in it is ever run."""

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
from simgen.core.text import join_limited, limit_lines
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
"""Glob patterns for the files that are needed to read a pack's worlds."""

_MAX_DAMAGED_NAMED = 10
_MAX_UNMET_SHOWN = 12
_log = logging.getLogger(__name__)


class Pack(Sequence[World]):
    """A sequence of checked worlds in a folder or a zip file. Each is read from the disk when it is asked for.

    Attributes:
        source: The folder or zip file that was opened.
        path: The folder. For a zip file it is a temporary one.
        body: The agent that the worlds were checked for.
        info: Each world's entry in the manifest, with its `id`, `hash`, `objects`, `rooms`, `episodes`, `difficulty`
            and `unmet`.
        missing: The number of worlds that its job was asked for and has not made.

    Example:
        >>> import simgen
        >>> pack = simgen.build(simgen.Family("ground(6, 6)\\nplace('crate')"), "yards", count=2)
        >>> len(pack), pack.info[1].id, pack[1].object_counts
        (2, '0001', {'crate': 1})
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        folder = Path(path)
        self.source = folder.absolute()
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
            return [self[each] for each in range(len(self))[index]]
        try:
            return read_world(self.path, self.info[index], self.body)
        except InputError as error:
            raise InputError(
                f"{error} To remake the world, repeat the command that wrote the pack with `resume=True`. "
                "`simgen pack strip` writes a copy without it."
            ) from None

    def __repr__(self) -> str:
        incomplete = ", incomplete" if self.missing else ""
        return f"<Pack {self.source}: {len(self)} worlds{incomplete}>"

    @property
    def job(self) -> JobRecord | None:
        """The record of the job that made it, if a coder did and the record has not been deleted."""
        return read_job_record(self.path)

    @property
    def contact_sheet(self) -> Path | None:
        """The path of the sheet of previews that was written with the pack. Packs of format 1 have none."""
        path = self.path / CONTACT_SHEET
        return require_inside(self.path, path) if path.is_file() else None

    def subset(self, indices: Iterable[int]) -> "Pack":
        """Return a view of the worlds at the given indices. They keep their ids."""
        view = copy.copy(self)
        view.info = tuple(self.info[index] for index in indices)
        return view

    def preview(self, index: int) -> Path:
        """Return the path of a world's preview picture. In a co-evolution archive, the file does not exist."""
        return require_inside(self.path, world_folder(self.path, self.info[index].id) / PREVIEW)

    def render_sheet(self, count: int = SHEET_LIMIT, *, first: int = 0) -> Image.Image:
        """Return a contact sheet of the previews of up to `count` worlds, from the world `first` on."""
        require_sheet_size(count)
        require_whole("first", first, 0)
        if first >= len(self):
            raise InputError(f"There is no world {first} in this pack. Start from 0 to {len(self) - 1}.")
        chosen = range(len(self))[first : first + count]
        return contact_sheet([(self.info[index].id, self._preview_file(index)) for index in chosen], len(self))

    def _preview_file(self, index: int) -> Path | io.BytesIO:
        """Return a world's stored preview, or else draw one."""
        path = self.preview(index)
        if path.exists():
            return path
        from simgen.render.pictures import preview_png

        return io.BytesIO(preview_png(self[index]))


def load_pack(path: str | os.PathLike[str]) -> Pack:
    """Open a pack.

    Args:
        path: The pack's folder, or a zip file of one.

    Returns:
        The pack, which is a sequence of `World`s.

    Raises:
        InputError: If the path is no pack, its manifest is damaged, or a newer simgen wrote it.

    Example:
        >>> import simgen
        >>> _ = simgen.build(simgen.Family("ground(6, 6)\\nplace('crate')"), "yard")
        >>> simgen.load_pack("yard")[0].object_counts
        {'crate': 1}
    """
    return Pack(path)


def is_pack(path: Path) -> bool:
    """Return whether a path is to be taken for a pack, and not for a scene program."""
    return path.is_dir() or path.suffix.lower() == ".zip"


@dataclass(frozen=True)
class WorldMetadata:
    """The facts about a world of a pack that can be read without building its objects."""

    info: WorldInfo
    origin: Origin
    report: Report

    @property
    def request(self) -> str | None:
        return None if isinstance(self.origin, ImportOrigin) else self.origin.request

    @property
    def map(self) -> ImportOrigin | None:
        """The origin of the map that the world was imported from, or that it furnishes."""
        if isinstance(self.origin, ImportOrigin):
            return self.origin
        return self.origin.base.origin if self.origin.base else None

    @property
    def coder(self) -> str:
        """The name of its coder, or else "import" or "program"."""
        if isinstance(self.origin, ImportOrigin):
            return "import"
        return self.origin.coder or "program"

    @property
    def verdict(self) -> str:
        """The critic's verdict, or "none" if there was no critic."""
        return self.report.critique.verdict if self.report.critique else "none"


@dataclass(frozen=True)
class _StoredMetadata:
    origin: Origin
    report: Report


def read_metadata(pack: Pack, index: int) -> WorldMetadata:
    path = require_inside(pack.path, world_folder(pack.path, pack.info[index].id) / WORLD)
    metadata = validate(read_json(path), _StoredMetadata, path)
    return WorldMetadata(pack.info[index], metadata.origin, metadata.report)


def read_all_metadata(pack: Pack) -> list[WorldMetadata]:
    return [read_metadata(pack, index) for index in range(len(pack))]


def damaged_worlds(pack: Pack, indices: Iterable[int] | None = None) -> dict[int, str]:
    """Return why each unreadable world is refused, by its index. It looks at all worlds, or at the `indices`."""
    recorded = read_owned_record(pack.path) or {}

    def is_as_written(name: str) -> bool:
        path = pack.path / name
        return name in recorded and path.is_file() and file_checksum(path) in recorded[name]

    # Comparing checksums is far quicker than parsing, which is left for the files that have changed.
    shared = [name for name in recorded if name.partition("/")[0] in SHARED]
    can_trust_record = all(map(is_as_written, [MANIFEST, *shared]))
    damage = {}
    for index in range(len(pack)) if indices is None else indices:
        info = pack.info[index]
        if can_trust_record and is_as_written(f"worlds/{info.id}/{WORLD}"):
            continue
        try:
            read_world(pack.path, info, pack.body)
        except InputError as error:
            damage[index] = str(error)
    return damage


def intact_indices(pack: Pack, indices: Iterable[int] | None = None) -> list[int]:
    """Return the undamaged worlds among `indices`, by default all. A warning names the damaged ones."""
    wanted = list(range(len(pack)) if indices is None else indices)
    damage = damaged_worlds(pack, wanted)
    if not damage:
        return wanted
    first_cause = next(iter(damage.values()))
    if len(damage) == len(wanted):
        raise InputError(first_cause)
    _log.warning(
        "Leaving out %d of %d worlds of %s as damaged: %s. %s Or remake what is damaged: repeat the command that wrote "
        "the pack, with `resume=True`.",
        len(damage),
        len(wanted),
        pack.source,
        join_limited((pack.info[index].id for index in damage), _MAX_DAMAGED_NAMED),
        first_cause,
    )
    return [index for index in wanted if index not in damage]


def without_damaged(pack: Pack) -> Pack:
    """Return a view of a pack without its damaged worlds, which a warning names. The others keep their ids."""
    return pack.subset(intact_indices(pack))


def partial_summary(worlds: Sequence[WorldInfo]) -> list[str]:
    """Return lines that list the unmet parts of the worlds' requests, commonest first. Empty if all were met."""
    unmet = Counter(phrase for world in worlds for phrase in world.unmet)
    if not unmet:
        return []
    partial = sum(bool(world.unmet) for world in worlds)
    if len(worlds) == 1:
        heading = "The world is partial."
    elif partial == len(worlds):
        heading = f"All {partial:,} worlds are partial."
    else:
        heading = f"{partial:,} of the {len(worlds):,} worlds {'is' if partial == 1 else 'are'} partial."
    lines = []
    for phrase, count in unmet.most_common():
        share = f", in {count:,} of them" if count < partial else ""
        lines.append(f"{printable(phrase)}{share}")
    return [f"{heading} Unmet:", *limit_lines(lines, _MAX_UNMET_SHOWN, prefix="- ")]
