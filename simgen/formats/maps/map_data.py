"""The options and the result of every map reader, and the limits on the size of a map."""

import math
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path

import shapely

from simgen.core.errors import InputError
from simgen.formats.asset_import.pose import AssetOptions
from simgen.world.navigation import Body
from simgen.world.world import Bounds, SceneObject

MAX_OBJECTS = 60_000
MAX_CELLS = 40_000_000
MAX_SIDE = 2_000.0
MAX_OFFSET = 10_000.0
"""In metres from the origin. The sensors work in single precision, which is good to a millimetre this far out."""


class MapError(InputError):
    """The reason that a map is refused, worded to follow the file's name."""


@dataclass(frozen=True)
class MapOptions:
    """The arguments of `import_maps` that readers use. `mesh` has the unit and the up axis of meshes and scans."""

    body: Body
    cell_size: float | None = None
    keep_out: Path | None = None
    floor: float | None = None
    mesh: AssetOptions = field(default_factory=AssetOptions)
    free_unknown: bool = False

    def __post_init__(self) -> None:
        if self.cell_size is not None and not (isinstance(self.cell_size, Real) and 0.005 <= self.cell_size <= 100):
            raise InputError(f"`cell_size=` must be from 0.005 to 100 metres, not {self.cell_size!r}.")
        if self.floor is not None and not (isinstance(self.floor, Real) and math.isfinite(self.floor)):
            raise InputError(f"`floor=` must be a height in metres, not {self.floor!r}.")


@dataclass
class MapData:
    """The obstacles of a map, in its own frame.

    Attributes:
        objects: The obstacles.
        bounds: The extent of the ground. With None, the ground is fitted around the obstacles.
        cell: The side of a grid's cells, in metres.
        warnings: Messages for the world's report.
        open_ground: The ground inside the border that was added around the map, if the map may have an outdoors.
    """

    objects: list[SceneObject]
    bounds: Bounds | None = None
    cell: float | None = None
    warnings: list[str] = field(default_factory=list)
    open_ground: shapely.Polygon | None = None


def check_object_count(count: int) -> None:
    """Raise `MapError` if there are more than `MAX_OBJECTS`."""
    if count > MAX_OBJECTS:
        raise MapError(
            f"makes {count:,} obstacles or more, and the limit is {MAX_OBJECTS:,}. "
            "Clean its noise away, crop it, or use larger cells."
        )


def check_grid_size(columns: float, rows: float, unit: str = "cells") -> None:
    """Raise `MapError` if a grid has more than `MAX_CELLS`."""
    if columns * rows > MAX_CELLS:
        raise MapError(
            f"has {columns:,.0f} x {rows:,.0f} {unit}, and the limit is {MAX_CELLS:,}. Crop it, or use larger cells."
        )


def check_bounds(bounds: Bounds) -> None:
    """Raise `MapError` if a map is too large, too far from the origin, or not finite."""
    x0, y0, x1, y1 = bounds
    if not max(x1 - x0, y1 - y0) <= MAX_SIDE:
        raise MapError(
            f"is {x1 - x0:,.0f} x {y1 - y0:,.0f} m, and the limit is {MAX_SIDE:,.0f} a side. Check its scale."
        )
    if not max(map(abs, bounds)) <= MAX_OFFSET:
        raise MapError(f"lies over {MAX_OFFSET:,.0f} m from its frame's origin. Move the origin into the map.")
