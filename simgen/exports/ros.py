"""A world as a ROS map: what lies within the body's height, in the world's own frame."""

import math
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from simgen.core.errors import InputError
from simgen.core.kernel import Bytes, Floats, kernel
from simgen.formats.maps.map_data import MAX_CELLS
from simgen.nav.free_space import FreeSpace
from simgen.world.origin import ImportOrigin
from simgen.world.world import World

# In metres. Finer than the usual 0.05, at which gaps that the body just fits through would close.
_CELL, _USUAL = 0.02, 0.05
_FREE, _OCCUPIED = 254, 0


def write_ros(world: World, path: Path, cell: float | None = None) -> None:
    """A cell is occupied if its centre is in an obstacle, or if it holds one that is thinner than a cell."""
    cell = cell or _cell_for(world)
    corner, (x1, y1) = np.array(world.bounds[:2]) - cell, world.bounds[2:]
    columns, rows = (math.ceil(side / cell - 1e-3) + 1 for side in (x1 - corner[0], y1 - corner[1]))
    if columns * rows > MAX_CELLS:
        raise InputError(f"The map would have {columns:,} x {rows:,} cells, past {MAX_CELLS:,}. Raise --cell-size.")
    pixels = np.full((rows, columns), _FREE, np.uint8)
    pixels[[0, -1]] = pixels[:, [0, -1]] = _OCCUPIED
    for piece in FreeSpace(world).pieces:
        _fill(pixels, (shapely.get_coordinates(piece) - corner) / cell)
    Image.fromarray(pixels[::-1]).save(picture := path.with_suffix(".pgm"))
    path.write_text(
        f"image: {picture.name}\nmode: trinary\nresolution: {cell:.8f}\n"
        f"origin: [{corner[0]:.6f}, {corner[1]:.6f}, 0.0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
        encoding="utf-8",
    )


def _cell_for(world: World) -> float:
    """A map that was a grid keeps its grid, cut finer if that is coarse or has been furnished."""
    origin, (x0, y0, x1, y1) = world.origin, world.bounds
    source = origin if isinstance(origin, ImportOrigin) else origin.base.origin if origin.base else None
    least = 1.1 * math.sqrt((x1 - x0) * (y1 - y0) / MAX_CELLS)
    if source is None or source.cell is None or any(item.yaw % 90 for item in world.imported):
        return max(_CELL, round(least + 0.005, 2))
    cuts = math.ceil(source.cell / (_USUAL if source is origin else 1.25 * _CELL) - 1e-6)
    return source.cell / max(1, min(cuts, math.floor(source.cell / least)))


@kernel
def _fill(pixels: Bytes, ring: Floats) -> None:
    """A closed, convex ring, in cells. Along each row and each column that it crosses, it takes one cell at least."""
    for axis in range(2):
        grid = pixels if axis else pixels.T
        along, across = ring[:, axis], ring[:, 1 - axis]
        first, last = _covered(along.min(), along.max())
        for line in range(max(0, first), min(grid.shape[0], last + 1)):
            at, low, high = min(max(line + 0.5, along.min()), along.max()), math.inf, -math.inf
            for edge in range(len(ring) - 1):
                a, b = along[edge], along[edge + 1]
                if a != b and min(a, b) <= at <= max(a, b):
                    crossing = across[edge] + (across[edge + 1] - across[edge]) * (at - a) / (b - a)
                    low, high = min(low, crossing), max(high, crossing)
            if low <= high:
                start, end = _covered(low, high)
                grid[line, max(0, start) : max(0, end + 1)] = _OCCUPIED


@kernel
def _covered(low: float, high: float) -> tuple[int, int]:
    """The first and last cells whose centres are in a span, or else the one that holds its middle."""
    first, last = math.ceil(low - 0.5 - 1e-6), math.floor(high - 0.5 - 1e-6)
    return (first, last) if first <= last else (math.floor((low + high) / 2), math.floor((low + high) / 2))
