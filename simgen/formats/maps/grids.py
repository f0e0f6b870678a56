"""From a grid of cells to boxes that cover exactly the blocked ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely

from simgen.core.kernel import Bools, Floats, Ints, kernel
from simgen.formats.maps.map_data import MAX_OBJECTS, Found, MapError, require_few, require_near
from simgen.world.assets import Asset, Part, Vec2, Vec3
from simgen.world.hashing import round_canonical
from simgen.world.world import SceneObject

WALL_HEIGHT, WALL_COLOUR = 2.5, "#d9d4c9"

_DENSITY = 500.0
_OPEN_SIDE = 0.98
"""A map stands on open ground if this share of two of its sides is free."""


@dataclass(frozen=True)
class Frame:
    """Cells of `cell` metres, counted from a corner at `origin`, along axes that are turned by `yaw` radians."""

    cell: float
    origin: Vec2 = (0.0, 0.0)
    yaw: float = 0.0

    def to_world(self, cells: Floats) -> Floats:
        return np.asarray(self.cell * cells @ self._axes + self.origin)

    def to_cells(self, points: Floats) -> Floats:
        return np.asarray((points - self.origin) @ self._axes.T / self.cell)

    @property
    def _axes(self) -> Floats:
        return np.array([(math.cos(self.yaw), math.sin(self.yaw)), (-math.sin(self.yaw), math.cos(self.yaw))])


def walled(free: Bools, frame: Frame, known: Bools | None = None) -> Found:
    """Walls on all but the `free` cells (x, y). The ground covers the `known` ones, and what lies beyond is blocked."""
    if not free.any():
        raise MapError("has no free cell.")
    known = np.ones_like(free) if known is None else known | free
    spans = [np.flatnonzero(known.any(axis=1 - axis))[[0, -1]] + (0, 1) for axis in (0, 1)]
    free, corner = free[slice(*spans[0]), slice(*spans[1])], np.array([spans[0][0], spans[1][0]])
    # A planar lidar does not see the edge of the ground, so free cells never reach it.
    pads = [(int(free.take(0, axis).any()), int(free.take(-1, axis).any())) for axis in (0, 1)]
    blocked, corner = np.pad(~free, pads, constant_values=True), corner - [pads[0][0], pads[1][0]]
    extent = frame.to_world(corner + blocked.shape * np.array([(0, 0), (1, 0), (1, 1), (0, 1)]))
    x0, y0, x1, y1 = map(round_canonical, (*extent.min(axis=0), *extent.max(axis=0)))
    require_near((x0, y0, x1, y1))
    walls = [
        box_on(f"wall_{number}", "wall", frame, cells + np.tile(corner, 2), 0.0, WALL_HEIGHT, WALL_COLOUR)
        for number, cells in enumerate(rectangles(blocked.view(np.uint8)), 1)
    ]
    found = Found([*walls, *_corners(extent)], (x0, y0, x1, y1), frame.cell)
    if sum(free.take(side, axis).mean() >= _OPEN_SIDE for axis in (0, 1) for side in (0, -1)) >= 2:
        # Half a cell more than the border, so that rounding leaves no sliver of it.
        found.open_ground = shapely.Polygon(extent).buffer(-1.5 * frame.cell, join_style="mitre")
    return found


def _corners(extent: Floats) -> Iterator[SceneObject]:
    """The triangles of ground that a turned map leaves bare. Each lies to the right of a side of its `extent`."""
    starts = extent @ (1, 1j)
    for number, side in enumerate(np.roll(starts, -1) - starts):
        length, way = abs(side), side / abs(side)
        apex = min(side.real / way, 1j * side.imag / way, key=lambda point: point.imag)
        if (depth := round_canonical(-apex.imag)) > 0.001:
            ring = (-0.5, 0.5), (0.5, 0.5), (round(apex.real / length - 0.5, 7), -0.5)
            points, size = (
                tuple((x, y, z) for x, y in ring for z in (-0.5, 0.5)),
                (round_canonical(length), depth, WALL_HEIGHT),
            )
            asset = Asset((Part("hull", size, (0.0, 0.0, size[2] / 2), WALL_COLOUR, points=points),), 1000.0)
            middle = starts[number] + way * complex(length, -depth) / 2
            pose = (
                (round_canonical(middle.real), round_canonical(middle.imag), 0.0),
                round_canonical(np.angle(way, deg=True) % 360),
            )
            yield SceneObject(f"unmapped_{number + 1}", "unmapped", asset, *pose, fixed=True)


def box_on(name: str, category: str, frame: Frame, cells: Ints, low: float, high: float, colour: str) -> SceneObject:
    """A fixed box over the cells from (x0, y0) up to (x1, y1), between two heights. Its x is its longer side."""
    x0, y0, x1, y1 = cells.tolist()
    x, y = frame.to_world(np.array([x0 + x1, y0 + y1]) / 2).tolist()
    width, length = sorted((round_canonical((x1 - x0) * frame.cell), round_canonical((y1 - y0) * frame.cell)))
    yaw = round_canonical((math.degrees(frame.yaw) + 90 * (y1 - y0 > x1 - x0)) % 360)
    asset = _box((length, width, round_canonical(high - low)), colour)
    return SceneObject(
        name, category, asset, (round_canonical(x), round_canonical(y), round_canonical(low)), yaw, fixed=True
    )


@lru_cache(maxsize=4096)
def _box(size: Vec3, colour: str) -> Asset:
    return Asset(
        (Part("box", size, (0.0, 0.0, round_canonical(size[2] / 2)), colour),),
        round_canonical(_DENSITY * math.prod(size)),
    )


def rectangles(kinds: np.ndarray) -> Ints:
    """Rows of x0, y0, x1, y1 that cover each cell which is not 0 once, and each hold one kind of cell."""
    found = _rectangles(np.array(kinds, np.uint8, order="C"), MAX_OBJECTS + 1)
    require_few(len(found))
    return found


@kernel
def _rectangles(left: np.ndarray, most: int) -> Ints:
    """From each cell that is left, the largest rectangle that has it as its first corner."""
    found, count = np.empty((most, 4), np.int64), 0
    for x in range(left.shape[0]):
        for y in range(left.shape[1]):
            kind = left[x, y]
            if not kind or count == most:
                continue
            end_x, end_y, limit = x + 1, y + 1, left.shape[1]
            for row in range(x, left.shape[0]):
                reach = y
                while reach < limit and left[row, reach] == kind:
                    reach += 1
                if reach == y:
                    break
                limit = reach
                if (row + 1 - x) * (limit - y) > (end_x - x) * (end_y - y):
                    end_x, end_y = row + 1, limit
            left[x:end_x, y:end_y] = 0
            found[count, 0], found[count, 1], found[count, 2], found[count, 3] = x, y, end_x, end_y
            count += 1
    return found[:count]
