"""Covering the blocked cells of a grid exactly with boxes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely

from simgen.core.kernel import Bools, Bytes, Floats, Ints, kernel
from simgen.formats.maps.map_data import MAX_OBJECTS, MapData, MapError, check_bounds, check_object_count
from simgen.world.assets import Asset, Part, Vec2, Vec3
from simgen.world.hashing import round_canonical
from simgen.world.world import SceneObject

WALL_HEIGHT = 2.5
WALL_COLOUR = "#d9d4c9"

_DENSITY = 500.0
_OPEN_SIDE_FRACTION = 0.98
"""A map stands on open ground if at least two of its sides each have this fraction of free cells."""


@dataclass(frozen=True)
class GridFrame:
    """The frame of a grid: cells of `cell` metres from a corner at `origin`, with axes rotated by `yaw` radians."""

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


def map_from_grid(free: Bools, frame: GridFrame, known: Bools | None = None) -> MapData:
    """Return a map with walls on all but the `free` cells (x, y), cropped to the `known` ones."""
    if not free.any():
        raise MapError("has no free cell.")
    known = np.ones_like(free) if known is None else known | free
    xs = np.flatnonzero(known.any(axis=1))
    ys = np.flatnonzero(known.any(axis=0))
    free = free[xs[0] : xs[-1] + 1, ys[0] : ys[-1] + 1]
    sides = free[0], free[-1], free[:, 0], free[:, -1]
    # A planar lidar does not see the edge of the ground, so a side with free cells gets a wall beyond it.
    west, east, south, north = (int(side.any()) for side in sides)
    blocked = np.pad(~free, [(west, east), (south, north)], constant_values=True)
    corner = np.array([xs[0] - west, ys[0] - south])

    extent = frame.to_world(corner + blocked.shape * np.array([(0, 0), (1, 0), (1, 1), (0, 1)]))
    x0, y0, x1, y1 = map(round_canonical, (*extent.min(axis=0), *extent.max(axis=0)))
    check_bounds((x0, y0, x1, y1))
    walls = [
        make_box(f"wall_{number}", "wall", frame, cells + np.tile(corner, 2), (0.0, WALL_HEIGHT), WALL_COLOUR)
        for number, cells in enumerate(cover_with_rectangles(blocked.view(np.uint8)), 1)
    ]
    data = MapData([*walls, *_corner_fillers(extent)], (x0, y0, x1, y1), frame.cell)
    if sum(side.mean() >= _OPEN_SIDE_FRACTION for side in sides) >= 2:
        # Half a cell more than the border, so that rounding leaves no sliver of it.
        data.open_ground = shapely.Polygon(extent).buffer(-1.5 * frame.cell, join_style="mitre")
    return data


def _corner_fillers(extent: Floats) -> Iterator[SceneObject]:
    """Yield triangular prisms that fill the gaps between a rotated map and its axis-aligned bounds."""
    # Points are complex numbers here, so that dividing by a direction rotates into a side's frame.
    starts = extent @ (1, 1j)
    for number, side in enumerate(np.roll(starts, -1) - starts):
        length = abs(side)
        direction = side / length
        apex = min(side.real / direction, 1j * side.imag / direction, key=lambda point: point.imag)
        depth = round_canonical(-apex.imag)
        if depth <= 0.001:
            continue
        triangle = (-0.5, 0.5), (0.5, 0.5), (round(apex.real / length - 0.5, 7), -0.5)
        points = tuple((x, y, z) for x, y in triangle for z in (-0.5, 0.5))
        size = round_canonical(length), depth, WALL_HEIGHT
        asset = Asset((Part("hull", size, (0.0, 0.0, WALL_HEIGHT / 2), WALL_COLOUR, points=points),), 1000.0)
        centre = starts[number] + direction * complex(length, -depth) / 2
        position = round_canonical(centre.real), round_canonical(centre.imag), 0.0
        yaw = round_canonical(np.angle(direction, deg=True) % 360)
        yield SceneObject(f"unmapped_{number + 1}", "unmapped", asset, position, yaw, fixed=True)


def make_box(name: str, category: str, frame: GridFrame, cells: Ints, heights: Vec2, colour: str) -> SceneObject:
    """Return a fixed box over the `cells` x0, y0, x1, y1, between two `heights`. Its x axis is its longer side."""
    x0, y0, x1, y1 = cells.tolist()
    bottom, top = heights
    x, y = frame.to_world(np.array([x0 + x1, y0 + y1]) / 2).tolist()
    width, length = sorted((round_canonical((x1 - x0) * frame.cell), round_canonical((y1 - y0) * frame.cell)))
    quarter_turn = 90 if y1 - y0 > x1 - x0 else 0
    yaw = round_canonical((math.degrees(frame.yaw) + quarter_turn) % 360)
    asset = _box_asset((length, width, round_canonical(top - bottom)), colour)
    return SceneObject(
        name, category, asset, (round_canonical(x), round_canonical(y), round_canonical(bottom)), yaw, fixed=True
    )


@lru_cache(maxsize=4096)
def _box_asset(size: Vec3, colour: str) -> Asset:
    return Asset(
        (Part("box", size, (0.0, 0.0, round_canonical(size[2] / 2)), colour),),
        round_canonical(_DENSITY * math.prod(size)),
    )


def cover_with_rectangles(labels: Bytes) -> Ints:
    """Return rectangles x0, y0, x1, y1 that partition the non-zero cells. Each rectangle has a single label."""
    rectangles = _greedy_cover(np.array(labels, np.uint8, order="C"), MAX_OBJECTS + 1)
    check_object_count(len(rectangles))
    return rectangles


@kernel
def _greedy_cover(labels: Bytes, max_count: int) -> Ints:
    """At each uncovered cell, take the largest rectangle with its low corner there. Clears `labels` in place."""
    rectangles = np.empty((max_count, 4), np.int64)
    count = 0
    for x in range(labels.shape[0]):
        for y in range(labels.shape[1]):
            label = labels[x, y]
            if not label or count == max_count:
                continue
            end_x, end_y = x + 1, y + 1
            limit = labels.shape[1]
            for row in range(x, labels.shape[0]):
                reach = y
                while reach < limit and labels[row, reach] == label:
                    reach += 1
                if reach == y:
                    break
                limit = reach
                if (row + 1 - x) * (limit - y) > (end_x - x) * (end_y - y):
                    end_x, end_y = row + 1, limit
            labels[x:end_x, y:end_y] = 0
            rectangles[count, 0], rectangles[count, 1] = x, y
            rectangles[count, 2], rectangles[count, 3] = end_x, end_y
            count += 1
    return rectangles[:count]
