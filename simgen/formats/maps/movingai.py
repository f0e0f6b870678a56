"""Reading Moving AI grids (.map) and their scenarios (.scen)."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simgen.core.errors import InputError
from simgen.core.files.readers import read_text
from simgen.formats.companions import quote
from simgen.formats.maps.grids import GridFrame, map_from_grid
from simgen.formats.maps.map_data import MapData, MapError, MapOptions, check_grid_size
from simgen.world.hashing import round_canonical
from simgen.world.navigation import MAX_SAMPLED, Episode

_FREE = ".GS"
_BLOCKED = "@OTW"
_HEADER = re.compile(r"\s*type\s+\w+\s+((?:(?:height|width)\s+\d{1,9}\s+){2})map[ \t]*(?:\n|$)", re.IGNORECASE)


@dataclass(frozen=True)
class MovingAiScenario:
    """One line of a .scen file: a start and a goal, as cells counted from the top left of a map of some `size`."""

    line: int
    map: str
    size: tuple[int, int]
    start: tuple[int, int]
    goal: tuple[int, int]

    def to_episode(self, cell: float) -> Episode:
        """Return the episode in cells of `cell` metres. The file has no headings, so the agent starts facing +x."""

        def centre(column: int, row: int) -> tuple[float, float]:
            return round_canonical((column + 0.5) * cell), round_canonical((self.size[1] - row - 0.5) * cell)

        return Episode((*centre(*self.start), 0.0), centre(*self.goal))


def read_movingai(path: Path, options: MapOptions) -> MapData:
    """Read a .map file."""
    (width, height), body = _split_header(read_text(path))
    rows = [line.strip() for line in body.split("\n") if line.strip()]
    if len(rows) != height:
        cause = "is cut short: it has" if len(rows) < height else "has"
        raise MapError(f"{cause} {len(rows)} rows, and its header says {height}. Download it again.")
    for number, row in enumerate(rows):
        if len(row) != width:
            cause = "is cut short: it has" if number == height - 1 and len(row) < width else "has"
            raise MapError(f"{cause} {len(row)} cells in row {number}, and its header says {width}. Download it again.")
        if unknown := set(row) - set(_FREE + _BLOCKED):
            raise MapError(f"has {quote(min(unknown))} in row {number}. A cell is one of {_FREE}{_BLOCKED}.")
    cells = np.frombuffer("".join(rows).encode(), np.uint8).reshape(height, width)
    is_free = np.isin(cells, list(_FREE.encode()))
    return map_from_grid(is_free[::-1].T, GridFrame(options.cell_size or 1.0))


def read_grid_size(path: Path) -> tuple[int, int]:
    """Return the width and the height of a .map file, in cells."""
    return _split_header(read_text(path))[0]


def _split_header(text: str) -> tuple[tuple[int, int], str]:
    header = _HEADER.match(text)
    sides = dict(re.findall(r"(\w+)\s+(\d+)", header[1].lower())) if header else {}
    if not header or len(sides) < 2:
        raise MapError("is not a whole Moving AI map, which begins with the lines type, height, width and map.")
    width, height = int(sides["width"]), int(sides["height"])
    check_grid_size(width, height)
    return (width, height), text[header.end() :]


def read_scenarios(path: Path) -> list[MovingAiScenario]:
    """Read a .scen file."""
    lines = read_text(path).split("\n")
    scenarios: list[MovingAiScenario] = []
    for number, line in enumerate(lines, 1):
        words = line.split()
        if not words or (not scenarios and words[0].lower() == "version"):
            continue
        try:
            scenarios.append(_parse_scenario(number, words))
        except ValueError:
            raise InputError(
                f"{path}, line {number} is cut short or is no scenario: {quote(line)}. A line has a bucket, the map, "
                "its width and height, the start's x and y, the goal's, and a length."
            ) from None
    if not 0 < len(scenarios) <= MAX_SAMPLED:
        raise InputError(f"{path} has {len(scenarios):,} scenarios. It must have 1 to {MAX_SAMPLED:,}.")
    # A file truncated within its last path length has no final newline, and fewer decimals there than on other lines.
    *decimals, last_decimals = (len(lines[each.line - 1].split()[-1].partition(".")[2]) for each in scenarios)
    if (
        scenarios[-1].line == len(lines)
        and len(decimals) > 2
        and len(set(decimals)) == 1
        and last_decimals < decimals[0]
    ):
        raise InputError(f"{path} is cut short: line {len(lines)} stops within its length. Download it again.")
    return scenarios


def _parse_scenario(number: int, words: list[str]) -> MovingAiScenario:
    """Raises `ValueError` if the words are not a scenario. The map's name may have spaces in it."""
    if len(words) < 9:
        raise ValueError("too few fields")
    _bucket, _length = int(words[0]), float(words[-1])
    width, height, start_x, start_y, goal_x, goal_y = map(int, words[-7:-1])
    name = re.split(r"[/\\]", " ".join(words[1:-7]))[-1]
    return MovingAiScenario(number, name, (width, height), (start_x, start_y), (goal_x, goal_y))
