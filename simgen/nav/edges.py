"""Line segments indexed by a uniform grid, and the line-of-sight tests over them."""

import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Ints, kernel
from simgen.world.world import Bounds

CELL = 1.0
"""The side of a grid cell, in metres."""

_PAD = 1e-6


class EdgeGrid(NamedTuple):
    """A set of directed edges, with a uniform grid for finding those near a point.

    Attributes:
        segments: A row (ax, ay, bx, by) for each edge, in metres. Open space is on an edge's left.
        offsets: Cell c = row * columns + column is crossed by the edges `edge_ids[offsets[c]:offsets[c + 1]]`.
        edge_ids: Rows of `segments`, grouped by cell.
        x0: The x of the grid's lower left corner.
        y0: The y of that corner.
        columns: The number of cells along x.
        rows: The number of cells along y.
    """

    segments: Floats
    offsets: Ints
    edge_ids: Ints
    x0: float
    y0: float
    columns: int
    rows: int


def build_edge_grid(rings: list[Floats], bounds: Bounds) -> EdgeGrid:
    """Index the edges of closed rings that lie within `bounds`."""
    segments = np.concatenate([np.empty((0, 4)), *(np.hstack([ring[:-1], ring[1:]]) for ring in rings)])
    x0, y0 = bounds[0] - CELL / 2, bounds[1] - CELL / 2
    columns = int((bounds[2] - x0) / CELL) + 2
    rows = int((bounds[3] - y0) / CELL) + 2
    cells, edge_ids = _touched_cells((segments - (x0, y0, x0, y0)) / CELL, columns, rows).T
    offsets, order = group_by_key(cells, rows * columns)
    return EdgeGrid(segments, offsets, edge_ids[order], x0, y0, columns, rows)


def group_by_key(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """Return `offsets` and `order`, such that the items with key k are `order[offsets[k]:offsets[k + 1]]`."""
    offsets = np.concatenate([[0], np.cumsum(np.bincount(keys, minlength=count))])
    return offsets.astype(np.int64), np.argsort(keys, kind="stable")


@kernel
def _touched_cells(segments: Floats, columns: int, rows: int) -> Ints:
    """Return a row (cell, edge) for each cell that an edge touches. Coordinates are in cells from the grid's corner."""
    found = []
    for edge in range(len(segments)):
        ax, ay, bx, by = segments[edge]
        for row in range(max(0, int(min(ay, by) - _PAD)), min(rows, int(max(ay, by) + _PAD) + 1)):
            x_enter, x_exit = ax, bx
            if ay != by:
                x_enter = ax + (bx - ax) * min(max((row - _PAD - ay) / (by - ay), 0.0), 1.0)
                x_exit = ax + (bx - ax) * min(max((row + 1 + _PAD - ay) / (by - ay), 0.0), 1.0)
            left, right = int(min(x_enter, x_exit) - _PAD), int(max(x_enter, x_exit) + _PAD)
            for column in range(max(0, left), min(columns, right + 1)):
                found.append(row * columns + column)
                found.append(edge)
    return np.array(found, dtype=np.int64).reshape(-1, 2)


@kernel
def cell_of(edges: EdgeGrid, x: float, y: float) -> tuple[int, int]:
    """Return the column and row of the cell that holds a point, or of the nearest cell."""
    column = min(max(int((x - edges.x0) / CELL), 0), edges.columns - 1)
    row = min(max(int((y - edges.y0) / CELL), 0), edges.rows - 1)
    return column, row


@kernel
def in_sight(edges: EdgeGrid, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Return whether the straight line between two points in open space crosses no edge."""
    return crossed_edge(edges, x, y, to_x, to_y) < 0


@kernel
def crosses(segments: Floats, edge: int, x: float, y: float, dx: float, dy: float) -> bool:
    """Return whether the line from (x, y) to (x + dx, y + dy) leaves open space through an edge."""
    ax, ay = segments[edge, 0] - x, segments[edge, 1] - y
    bx, by = segments[edge, 2] - x, segments[edge, 3] - y
    # Neighbouring edges agree on the side of the corner they share, so no line slips between them.
    side_a = dx * ay - dy * ax
    side_b = dx * by - dy * bx
    return bool(side_a <= 0 < side_b and 0 <= ax * by - ay * bx <= side_b - side_a)


@kernel
def crossed_edge(edges: EdgeGrid, x: float, y: float, to_x: float, to_y: float) -> int:
    """Return an edge that the straight line between two points in open space crosses, or -1."""
    dx, dy = to_x - x, to_y - y
    column, row = cell_of(edges, x, y)
    last_column, last_row = cell_of(edges, to_x, to_y)
    # A grid traversal (DDA). These are the fractions of the line at which it next enters a new column and a new row.
    t_next_column = (edges.x0 + (column + (dx > 0)) * CELL - x) / dx if dx != 0 else math.inf
    t_next_row = (edges.y0 + (row + (dy > 0)) * CELL - y) / dy if dy != 0 else math.inf
    segments = edges.segments
    offsets = edges.offsets
    edge_ids = edges.edge_ids
    while True:
        cell = row * edges.columns + column
        for entry in range(offsets[cell], offsets[cell + 1]):
            if crosses(segments, edge_ids[entry], x, y, dx, dy):
                return int(edge_ids[entry])
        if column == last_column and row == last_row:
            return -1
        if row == last_row or (column != last_column and t_next_column < t_next_row):
            column += 1 if dx > 0 else -1
            t_next_column += CELL / abs(dx)
        else:
            row += 1 if dy > 0 else -1
            t_next_row += CELL / abs(dy)


@kernel
def in_open_space(edges: EdgeGrid, x: float, y: float) -> bool:
    """Return whether a point lies in open space, which it does if the nearest edge to its west runs south."""
    column, row = cell_of(edges, x, y)
    segments = edges.segments
    offsets = edges.offsets
    edge_ids = edges.edge_ids
    nearest_x = -math.inf
    runs_south = False
    while column >= 0 and nearest_x < edges.x0 + (column + 1) * CELL:
        cell = row * edges.columns + column
        for entry in range(offsets[cell], offsets[cell + 1]):
            edge = edge_ids[entry]
            ay, by = segments[edge, 1], segments[edge, 3]
            if (ay > y) != (by > y):
                crossing_x = segments[edge, 0] + (segments[edge, 2] - segments[edge, 0]) * (y - ay) / (by - ay)
                if nearest_x < crossing_x <= x:
                    nearest_x = crossing_x
                    runs_south = ay > by
        column -= 1
    return runs_south
