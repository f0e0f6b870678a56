"""The episodes that come with some maps, and which map each is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ConfigDict, with_config

from simgen.core.errors import InputError
from simgen.core.files.readers import read_json, validate
from simgen.formats.companions import plain_name
from simgen.formats.maps.movingai import Scenario, read_scenarios, size_of
from simgen.formats.maps.registry import files_in
from simgen.world.navigation import MAX_SAMPLED, Episode

SUFFIX, EPISODES_FILE = ".scen", "episodes.json"

Given = list[tuple[Episode, str]]
"""Episodes, each with where it was written down."""


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _Listed:
    episodes: tuple[Episode, ...]


def _exported(path: Path) -> Given:
    if not 0 < len(episodes := validate(read_json(path), _Listed, path).episodes) <= MAX_SAMPLED:
        raise InputError(f"{path} has {len(episodes):,} episodes. It must have 1 to {MAX_SAMPLED:,}.")
    return [(Episode(each.start, each.goal), f"{path}, episode {number}") for number, each in enumerate(episodes)]


class Scenarios:
    """A .scen file's lines go to the map that they name, or to the only one. An exported list goes to every map.

    In a folder, an exported list goes to the map beside it.
    """

    def __init__(self, paths: Sequence[Path], maps: dict[Path, str]) -> None:
        self._listed: Given = []
        self._lines: dict[Path, list[tuple[Scenario, Path]]] = {}
        self._beside: dict[Path, Given] = {}
        grids = [path for path, kind in maps.items() if kind == "movingai"]
        for path in paths:
            if path.suffix.lower() == ".json":
                self._listed += _exported(path)
                continue
            beside = {
                each: each.with_name(EPISODES_FILE) for each in maps if each.resolve().is_relative_to(path.resolve())
            }
            if exported := {each: _exported(file) for each, file in beside.items() if file.is_file()}:
                self._beside |= exported
                continue
            before = sum(map(len, self._lines.values()))
            for file in files_in(path, [SUFFIX]) if path.is_dir() else [path]:
                for line in read_scenarios(file):
                    named = [grid for grid in grids if plain_name(grid.name) == plain_name(line.map)]
                    for grid in named or (grids if len(grids) == 1 and not path.is_dir() else ()):
                        self._lines.setdefault(grid, []).append((line, file))
            if sum(map(len, self._lines.values())) == before:
                raise InputError(f"{path} has no scenario for any Moving AI map that is imported. Give its map too.")

    def of(self, path: Path, cell: float) -> Given:
        given = self._listed + self._beside.get(path, [])
        size = size_of(path) if path in self._lines else None
        for line, file in self._lines.get(path, ()):
            if line.size != size:
                raise InputError(
                    f"{file}, line {line.line} is for {line.map}, of {line.size[0]} x {line.size[1]} cells, "
                    f"and {path} has another size. Give the scenarios of this map."
                )
            given.append((line.episode(cell), f"{file}, line {line.line}"))
        return given
