"""Reading the episodes in scenario files, and matching them to their maps."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import ConfigDict, with_config

from simgen.core.errors import InputError
from simgen.core.files.readers import read_json, validate
from simgen.formats.companions import normalize_name
from simgen.formats.maps.movingai import MovingAiScenario, read_grid_size, read_scenarios
from simgen.formats.maps.registry import find_files
from simgen.world.navigation import MAX_SAMPLED, Episode

SCENARIO_SUFFIX = ".scen"
EPISODES_FILE = "episodes.json"


class GivenEpisode(NamedTuple):
    """An episode that the user gave, and its `source` for error messages."""

    episode: Episode
    source: str


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _EpisodesFile:
    episodes: tuple[Episode, ...]


class ScenarioIndex:
    """The episodes in some scenario files and folders, matched to the maps in `formats`.

    A line of a .scen file goes to the map that it names, or else to the only Moving AI map. An exported `episodes.json`
    goes to every map if it is given directly, and to the map beside it if it is found in a folder.
    """

    def __init__(self, paths: Sequence[Path], formats: dict[Path, str]) -> None:
        self._grids = [path for path, name in formats.items() if name == "movingai"]
        self._for_all_maps: list[GivenEpisode] = []
        self._exported: dict[Path, list[GivenEpisode]] = {}
        self._scenarios: dict[Path, list[tuple[MovingAiScenario, Path]]] = {}
        for path in paths:
            within = [each for each in formats if each.resolve().is_relative_to(path.resolve())]
            exported = [each for each in within if each.with_name(EPISODES_FILE).is_file()]
            if path.suffix.lower() == ".json":
                self._for_all_maps += _read_exported(path)
            elif exported:
                self._exported |= {each: _read_exported(each.with_name(EPISODES_FILE)) for each in exported}
            else:
                self._add_scenarios(path)

    def episodes_for(self, path: Path, cell: float) -> list[GivenEpisode]:
        """Return the episodes of one map, whose cells are `cell` metres wide."""
        episodes = self._for_all_maps + self._exported.get(path, [])
        if path not in self._scenarios:
            return episodes
        size = read_grid_size(path)
        for scenario, file in self._scenarios[path]:
            source = f"{file}, line {scenario.line}"
            if scenario.size != size:
                raise InputError(
                    f"{source} is for {scenario.map}, of {scenario.size[0]} x {scenario.size[1]} cells, "
                    f"and {path} has another size. Give the scenarios of this map."
                )
            episodes.append(GivenEpisode(scenario.to_episode(cell), source))
        return episodes

    def _add_scenarios(self, path: Path) -> None:
        is_folder = path.is_dir()
        fallback = self._grids if len(self._grids) == 1 and not is_folder else []
        has_match = False
        for file in find_files(path, [SCENARIO_SUFFIX]) if is_folder else [path]:
            for scenario in read_scenarios(file):
                named = [grid for grid in self._grids if normalize_name(grid.name) == normalize_name(scenario.map)]
                for grid in named or fallback:
                    self._scenarios.setdefault(grid, []).append((scenario, file))
                    has_match = True
        if not has_match:
            raise InputError(f"{path} has no scenario for any Moving AI map that is imported. Give its map too.")


def _read_exported(path: Path) -> list[GivenEpisode]:
    episodes = validate(read_json(path), _EpisodesFile, path).episodes
    if not 0 < len(episodes) <= MAX_SAMPLED:
        raise InputError(f"{path} has {len(episodes):,} episodes. It must have 1 to {MAX_SAMPLED:,}.")
    return [GivenEpisode(Episode(each.start, each.goal), f"{path}, episode {n}") for n, each in enumerate(episodes)]
