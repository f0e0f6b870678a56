"""Light that is not the sun's, as maps over the ground: where rooms are lit, and the pools under glowing parts."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from simgen.kernel import Floats32, kernel
from simgen.render.patterns import GLOW
from simgen.render.stage import Stage
from simgen.render.vectors import mixed, vector
from simgen.world.assets import Vec3
from simgen.world.world import World

_ROOM_CELL, _ROOM_CELLS = 0.03, 1500
_POOL_CELL, _POOL_CELLS = 0.25, 400
_MARGIN = 1.0


class Lamps(NamedTuple):
    """Two grids from the same `corner`, by y and then x: each cell's ceiling height or 0, and its RGB lamplight."""

    corner: tuple[float, float]
    ceilings: Floats32
    ceiling_cell: float
    pools: Floats32
    pool_cell: float


def lamps_of(world: World, stage: Stage, lit: float) -> Lamps:
    """`lit` is how far lamps are turned up, 0 to 1."""
    corner = np.array(world.bounds[:2]) - _MARGIN
    size = np.array(world.bounds[2:]) + _MARGIN - corner
    fine, coarse = max(_ROOM_CELL, size.max() / _ROOM_CELLS), max(_POOL_CELL, size.max() / _POOL_CELLS)
    ceilings = Image.new("F", (int(size[0] / fine) + 1, int(size[1] / fine) + 1) if world.rooms else (1, 1))
    for room in world.rooms:
        ImageDraw.Draw(ceilings).polygon(((room.outline - corner) / fine).ravel().tolist(), room.height)
    xs, ys = (start + coarse * np.arange(int(side / coarse) + 2) for start, side in zip(corner, size, strict=True))
    pools = np.zeros((len(ys), len(xs), 3), np.float32)
    for piece in np.flatnonzero(stage.materials == GLOW) if lit > 0 else ():
        x, y, z = stage.frames[piece, 3]
        radius = min(max(2.0 * z, 1.0), 11.0)
        columns, rows = (slice(*np.searchsorted(axis, (at - radius, at + radius))) for axis, at in ((xs, x), (ys, y)))
        fall = np.maximum(0, 1 - ((xs[columns] - x) ** 2 + (ys[rows, None] - y) ** 2) / radius**2) ** 3
        # A bigger and higher lamp is a stronger one: a street lamp lights a road, and a brake light next to nothing.
        strength = lit * min(1.0, 5 * stage.radii[piece]) * min(1.0, 0.15 + z / 3.5)
        pools[rows, columns] += fall[..., None] * (strength * stage.colours[piece] * (1.0, 0.8, 0.55))
    pools /= np.maximum(1.0, pools.max(axis=2, keepdims=True))
    return Lamps((float(corner[0]), float(corner[1])), np.array(ceilings), float(fine), pools, float(coarse))


@kernel
def is_indoors(corner: tuple[float, float], ceilings: Floats32, cell: float, point: Vec3) -> bool:
    i, j = math.floor((point[1] - corner[1]) / cell), math.floor((point[0] - corner[0]) / cell)
    if i < 0 or j < 0 or i >= ceilings.shape[0] or j >= ceilings.shape[1]:
        return False
    return bool(ceilings[i, j] > 0 and point[2] < ceilings[i, j] + 0.1)


@kernel
def lamplight(corner: tuple[float, float], pools: Floats32, cell: float, point: Vec3) -> Vec3:
    y = min(max((point[1] - corner[1]) / cell, 0.0), pools.shape[0] - 1.001)
    x = min(max((point[0] - corner[0]) / cell, 0.0), pools.shape[1] - 1.001)
    i, j = int(y), int(x)
    south = mixed(vector(pools, i, j), vector(pools, i, j + 1), x - j)
    north = mixed(vector(pools, i + 1, j), vector(pools, i + 1, j + 1), x - j)
    share = max(0.0, 1 - (abs((point[1] - corner[1]) / cell - y) + abs((point[0] - corner[0]) / cell - x)) * cell / 3)
    return mixed((0.0, 0.0, 0.0), mixed(south, north, y - i), share / (1 + 0.03 * point[2] * point[2]))
