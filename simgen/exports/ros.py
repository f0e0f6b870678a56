"""A world as a ROS map: the obstacles within the body's height, in the world's own frame."""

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

# In metres. At ROS's usual size, gaps that the body just fits through would close.
_DEFAULT_CELL = 0.02
_USUAL_ROS_CELL = 0.05
_FREE, _OCCUPIED = 254, 0


def write_ros(world: World, path: Path, cell_size: float | None = None) -> None:
    """Write a YAML file and a PGM image, which has an occupied border.

    A cell is occupied if its centre is in an obstacle, or if it holds one that is thinner than a cell.
    """
    cell = cell_size or _default_cell_size(world)
    origin = np.array(world.bounds[:2]) - cell
    columns, rows = (math.ceil(side / cell - 1e-3) + 1 for side in world.bounds[2:] - origin)
    if columns * rows > MAX_CELLS:
        raise InputError(f"The map would have {columns:,} x {rows:,} cells, past {MAX_CELLS:,}. Raise `cell_size=`.")
    pixels = np.full((rows, columns), _FREE, np.uint8)
    pixels[[0, -1]] = pixels[:, [0, -1]] = _OCCUPIED
    for piece in FreeSpace(world).pieces:
        _fill_convex(pixels, (shapely.get_coordinates(piece) - origin) / cell)
    image = path.with_suffix(".pgm")
    Image.fromarray(pixels[::-1]).save(image)
    path.write_text(
        f"image: {image.name}\nmode: trinary\nresolution: {cell:.8f}\n"
        f"origin: [{origin[0]:.6f}, {origin[1]:.6f}, 0.0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
        encoding="utf-8",
    )


def _default_cell_size(world: World) -> float:
    """The size of a cell. A map that was a grid keeps its grid, subdivided if it is coarse or was furnished."""
    x0, y0, x1, y1 = world.bounds
    min_cell = 1.1 * math.sqrt((x1 - x0) * (y1 - y0) / MAX_CELLS)
    source_cell = None
    target_cell = _USUAL_ROS_CELL
    if isinstance(world.origin, ImportOrigin):
        source_cell = world.origin.cell
    elif world.origin.base is not None:
        source_cell = world.origin.base.origin.cell
        target_cell = 1.25 * _DEFAULT_CELL
    if source_cell is None or any(item.yaw % 90 for item in world.imported):
        return max(_DEFAULT_CELL, round(min_cell + 0.005, 2))
    subdivisions = math.ceil(source_cell / target_cell - 1e-6)
    return source_cell / max(1, min(subdivisions, math.floor(source_cell / min_cell)))


@kernel
def _fill_convex(pixels: Bytes, ring: Floats) -> None:
    """Fill a closed, convex ring, given in cells. It marks at least one cell in each row and column that it crosses."""
    for axis in range(2):
        grid = pixels if axis else pixels.T
        along, across = ring[:, axis], ring[:, 1 - axis]
        first, last = _covered_cells(along.min(), along.max())
        for line in range(max(0, first), min(grid.shape[0], last + 1)):
            at = min(max(line + 0.5, along.min()), along.max())
            low, high = math.inf, -math.inf
            for edge in range(len(ring) - 1):
                a, b = along[edge], along[edge + 1]
                if a != b and min(a, b) <= at <= max(a, b):
                    crossing = across[edge] + (across[edge + 1] - across[edge]) * (at - a) / (b - a)
                    low, high = min(low, crossing), max(high, crossing)
            if low <= high:
                start, end = _covered_cells(low, high)
                grid[line, max(0, start) : max(0, end + 1)] = _OCCUPIED


@kernel
def _covered_cells(low: float, high: float) -> tuple[int, int]:
    """The first and last cells whose centres are in a span, or else the one that holds its middle."""
    first, last = math.ceil(low - 0.5 - 1e-6), math.floor(high - 0.5 - 1e-6)
    if first <= last:
        return first, last
    middle = math.floor((low + high) / 2)
    return middle, middle
