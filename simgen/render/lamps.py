"""Light that is not the sun's, as maps over the ground: where rooms are lit, and the pools under glowing parts."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from simgen.kernel import Floats, Floats32, kernel
from simgen.render.patterns import GLOW
from simgen.render.stage import FLAT, PreviewScene
from simgen.render.vectors import dot, minus, mixed, row, vector
from simgen.world.assets import Vec3
from simgen.world.ground import area_of
from simgen.world.world import World

_ROOM_CELL, _ROOM_CELLS = 0.03, 1500
_POOL_CELL, _POOL_CELLS = 0.25, 400
_MARGIN = 1.0


class Lamps(NamedTuple):
    """Two grids from the same `corner`, by y and then x: each cell's room (from 1, or 0 for none) and RGB lamplight.

    `bulbs` has a row for each room: the x, y and z of its light, the room's radius, and its ceiling's height.
    """

    corner: tuple[float, float]
    rooms: NDArray[np.int32]
    room_cell: float
    bulbs: Floats
    pools: Floats32
    pool_cell: float


def lamps_of(world: World, stage: PreviewScene, lit: float) -> Lamps:
    """`lit` is how far lamps are turned up, 0 to 1."""
    corner = np.array(world.bounds[:2]) - _MARGIN
    size = np.array(world.bounds[2:]) + _MARGIN - corner
    fine, coarse = max(_ROOM_CELL, size.max() / _ROOM_CELLS), max(_POOL_CELL, size.max() / _POOL_CELLS)
    rooms = Image.new("I", (int(size[0] / fine) + 1, int(size[1] / fine) + 1) if world.rooms else (1, 1))
    bulbs = np.zeros((len(world.rooms) + 1, 5))
    for number, room in enumerate(world.rooms, 1):
        if not (area := area_of(room)).is_empty:
            ImageDraw.Draw(rooms).polygon(((room.outline - corner) / fine).ravel().tolist(), number)
            middle = area.centroid if area.contains(area.centroid) else area.representative_point()
            bulbs[number] = (middle.x, middle.y, 0.78 * room.height, math.sqrt(area.area) / 2, room.height)
    xs, ys = (start + coarse * np.arange(int(side / coarse) + 2) for start, side in zip(corner, size, strict=True))
    pools = np.zeros((len(ys), len(xs), 3), np.float32)
    for piece in np.flatnonzero((stage.materials == GLOW) & (stage.owners != FLAT)) if lit > 0 else ():
        x, y, z = stage.frames[piece, 3]
        radius = min(max(2.0 * z, 1.0), 11.0)
        columns, rows = (slice(*np.searchsorted(axis, (at - radius, at + radius))) for axis, at in ((xs, x), (ys, y)))
        fall = np.maximum(0, 1 - ((xs[columns] - x) ** 2 + (ys[rows, None] - y) ** 2) / radius**2) ** 3
        # A bigger and higher lamp is a stronger one: a street lamp lights a road, and a brake light next to nothing.
        strength = lit * min(1.0, 3.3 * stage.radii[piece]) ** 2 * min(1.0, 0.15 + z / 3.5)
        pools[rows, columns] += fall[..., None] * (strength * stage.colours[piece] * (1.0, 0.8, 0.55))
    pools /= np.maximum(1.0, pools.max(axis=2, keepdims=True))
    return Lamps((float(corner[0]), float(corner[1])), np.array(rooms), float(fine), bulbs, pools, float(coarse))


@kernel
def room_number(corner: tuple[float, float], rooms: NDArray[np.int32], cell: float, point: Vec3) -> int:
    i, j = math.floor((point[1] - corner[1]) / cell), math.floor((point[0] - corner[0]) / cell)
    return 0 if i < 0 or j < 0 or i >= rooms.shape[0] or j >= rooms.shape[1] else int(rooms[i, j])


@kernel
def room_light(bulbs: Floats, room: int, point: Vec3, normal: Vec3) -> float:
    """About 1: an even light, with more near the room's middle. A hall has too many lamps for one to stand out."""
    # Walls that face different ways get different light, or their corners would not show.
    even = 0.8 + 0.17 * normal[2] * normal[2] - 0.03 * normal[2] + 0.085 * normal[0] - 0.05 * normal[1]
    offset, radius = minus(row(bulbs, room), point), max(2.2, bulbs[room, 3])
    square = dot(offset, offset) + 0.3
    direct = max(0.0, 0.15 + 0.85 * dot(offset, normal) / math.sqrt(square)) / (1 + 0.45 * square / radius**2)
    return float(even * (1.2 + min(1.0, 4 / radius) ** 2 * (0.8 * direct - 0.45)))


@kernel
def lamplight(corner: tuple[float, float], pools: Floats32, cell: float, point: Vec3) -> Vec3:
    y = min(max((point[1] - corner[1]) / cell, 0.0), pools.shape[0] - 1.001)
    x = min(max((point[0] - corner[0]) / cell, 0.0), pools.shape[1] - 1.001)
    i, j = int(y), int(x)
    south = mixed(vector(pools, i, j), vector(pools, i, j + 1), x - j)
    north = mixed(vector(pools, i + 1, j), vector(pools, i + 1, j + 1), x - j)
    share = max(0.0, 1 - (abs((point[1] - corner[1]) / cell - y) + abs((point[0] - corner[0]) / cell - x)) * cell / 3)
    return mixed((0.0, 0.0, 0.0), mixed(south, north, y - i), share / (1 + 0.03 * point[2] * point[2]))
