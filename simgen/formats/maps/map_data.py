"""What every reader of a map is given, and what it gives."""

import math
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path

import shapely

from simgen.core.errors import InputError
from simgen.formats.asset_import.options import AssetOptions
from simgen.world.navigation import Body
from simgen.world.world import Bounds, SceneObject

MAX_OBJECTS = 60_000
MAX_CELLS = 40_000_000
MAX_SIDE = 2_000.0
# In metres. The sensors work in single precision, which is good to a millimetre this far out.
MAX_OFFSET = 10_000.0


class MapError(InputError):
    """Why a map is refused, worded to follow the file's name."""


@dataclass(frozen=True)
class Settings:
    """What the user has said about the files. `shape` has the unit and the up axis of meshes and scans."""

    body: Body
    cell_size: float | None = None
    keep_out: Path | None = None
    floor: float | None = None
    shape: AssetOptions = field(default_factory=AssetOptions)
    free_unknown: bool = False

    def __post_init__(self) -> None:
        if self.cell_size is not None and not (isinstance(self.cell_size, Real) and 0.005 <= self.cell_size <= 100):
            raise InputError(f"--cell-size must be from 0.005 to 100 metres, not {self.cell_size!r}.")
        if self.floor is not None and not (isinstance(self.floor, Real) and math.isfinite(self.floor)):
            raise InputError(f"--floor must be a height in metres, not {self.floor!r}.")


@dataclass
class Found:
    """A file's obstacles, in its own frame. With no `bounds`, the ground is fitted round them.

    A grid has a `cell` size. `warnings` are kept in the world's report. If its obstacles may stand on open ground,
    to which a border was added, `open_ground` is what lies within that border.
    """

    objects: list[SceneObject]
    bounds: Bounds | None = None
    cell: float | None = None
    warnings: list[str] = field(default_factory=list)
    open_ground: shapely.Polygon | None = None


def require_few(objects: int) -> None:
    if objects > MAX_OBJECTS:
        raise MapError(
            f"makes {objects:,} obstacles or more, and the limit is {MAX_OBJECTS:,}. "
            "Clean its noise away, crop it, or use larger cells."
        )


def require_small(columns: float, rows: float, what: str = "cells") -> None:
    if columns * rows > MAX_CELLS:
        raise MapError(
            f"has {columns:,.0f} x {rows:,.0f} {what}, and the limit is {MAX_CELLS:,}. Crop it, or use larger cells."
        )


def require_near(bounds: Bounds) -> None:
    x0, y0, x1, y1 = bounds
    if not max(x1 - x0, y1 - y0) <= MAX_SIDE:
        raise MapError(
            f"is {x1 - x0:,.0f} x {y1 - y0:,.0f} m, and the limit is {MAX_SIDE:,.0f} a side. Check its scale."
        )
    if not max(map(abs, bounds)) <= MAX_OFFSET:
        raise MapError(f"lies over {MAX_OFFSET:,.0f} m from its frame's origin. Move the origin into the map.")
