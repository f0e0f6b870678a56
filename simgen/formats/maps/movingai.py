"""Moving AI grids (.map) and their scenarios (.scen)."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simgen.core.errors import InputError
from simgen.core.files.readers import read_text
from simgen.formats.companions import shown
from simgen.formats.maps.grids import Frame, walled
from simgen.formats.maps.map_data import Found, MapError, Settings, require_small
from simgen.world.hashing import round_canonical
from simgen.world.navigation import MAX_SAMPLED, Episode

_FREE, _BLOCKED = ".GS", "@OTW"
_HEADER = re.compile(r"\s*type\s+\w+\s+((?:(?:height|width)\s+\d{1,9}\s+){2})map[ \t]*(?:\n|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Scenario:
    """One line of a .scen file: a start and a goal, as cells counted from the top left of a map of some `size`."""

    line: int
    map: str
    size: tuple[int, int]
    start: tuple[int, int]
    goal: tuple[int, int]

    def episode(self, cell: float) -> Episode:
        """The file has no headings, so the agent starts facing +x."""
        start, goal = (
            (round_canonical((x + 0.5) * cell), round_canonical((self.size[1] - y - 0.5) * cell))
            for x, y in (self.start, self.goal)
        )
        return Episode((*start, 0.0), goal)


def size_of(path: Path) -> tuple[int, int]:
    return _split(read_text(path))[0]


def read_movingai(path: Path, settings: Settings) -> Found:
    (width, height), text = _split(read_text(path))
    rows = [row for line in text.split("\n") if (row := line.strip())]
    if len(rows) != height:
        cause = "is cut short: it has" if len(rows) < height else "has"
        raise MapError(f"{cause} {len(rows)} rows, and its header says {height}. Download it again.")
    for number, row in enumerate(rows):
        if len(row) != width:
            cause = "is cut short: it has" if number == height - 1 and len(row) < width else "has"
            raise MapError(f"{cause} {len(row)} cells in row {number}, and its header says {width}. Download it again.")
        if strange := set(row) - {*_FREE, *_BLOCKED}:
            raise MapError(f"has {shown(min(strange))} in row {number}. A cell is one of {_FREE}{_BLOCKED}.")
    cells = np.frombuffer("".join(rows).encode(), np.uint8).reshape(height, width)
    return walled(np.isin(cells, list(_FREE.encode()))[::-1].T, Frame(settings.cell_size or 1.0))


def _split(text: str) -> tuple[tuple[int, int], str]:
    header = _HEADER.match(text)
    sides = dict(re.findall(r"(\w+)\s+(\d+)", header[1].lower())) if header else {}
    if not header or len(sides) < 2:
        raise MapError("is not a whole Moving AI map, which begins with the lines type, height, width and map.")
    require_small(width := int(sides["width"]), height := int(sides["height"]))
    return (width, height), text[header.end() :]


def read_scenarios(path: Path) -> list[Scenario]:
    found: list[Scenario] = []
    for number, line in enumerate(lines := read_text(path).split("\n"), 1):
        if not line.strip() or (not found and line.lower().split()[0] == "version"):
            continue
        # The map's name may have spaces in it.
        words = line.split()
        try:
            width, height, *cells = map(int, words[-7:-1])
            start_x, start_y, goal_x, goal_y = cells
            float(words[-1]), int(words[0]), words[-9]
        except (ValueError, IndexError):
            raise InputError(
                f"{path}, line {number} is cut short or is no scenario: {shown(line)}. A line has a bucket, the map, "
                "its width and height, the start's x and y, the goal's, and a length."
            ) from None
        name = re.split(r"[/\\]", " ".join(words[1:-7]))[-1]
        found.append(Scenario(number, name, (width, height), (start_x, start_y), (goal_x, goal_y)))
    if not 0 < len(found) <= MAX_SAMPLED:
        raise InputError(f"{path} has {len(found):,} scenarios. It must have 1 to {MAX_SAMPLED:,}.")
    *earlier, last = (len(lines[each.line - 1].split()[-1].partition(".")[2]) for each in found)
    if found[-1].line == len(lines) and len(earlier) > 2 and set(earlier) == {max(earlier)} and last < earlier[0]:
        raise InputError(f"{path} is cut short: line {len(lines)} stops within its length. Download it again.")
    return found
