"""What is known of a world of a pack without building its objects: where it came from, and its verdict."""

from dataclasses import dataclass

from simgen.files.reading import read_json, validate
from simgen.packs.format import WORLD, WorldInfo, require_inside, world_folder
from simgen.packs.pack import Pack
from simgen.world.findings import Report
from simgen.world.origin import ImportOrigin, Origin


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
