"""Line segments in a uniform grid, and the line-of-sight test over them."""

import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats, Ints, kernel
from simgen.world.world import Bounds

CELL = 1.0

_PAD = 1e-6


class EdgeGrid(NamedTuple):
    """`segments` has a row (ax, ay, bx, by) for each edge, in metres, with open space on its left.

    The grid's corner is (x0, y0). Cell c = row * columns + column is crossed by the edges
    `members[first[c]:first[c + 1]]`.
    """

    segments: Floats
    first: Ints
    members: Ints
    x0: float
    y0: float
    columns: int
    rows: int


def build_edge_grid(rings: list[Floats], bounds: Bounds) -> EdgeGrid:
    """The edges of closed rings that lie within `bounds`."""
    segments = np.concatenate([np.empty((0, 4)), *(np.hstack([ring[:-1], ring[1:]]) for ring in rings)])
    x0, y0 = bounds[0] - CELL / 2, bounds[1] - CELL / 2
    columns, rows = int((bounds[2] - x0) / CELL) + 2, int((bounds[3] - y0) / CELL) + 2
    cell, member = _crossings((segments - (x0, y0, x0, y0)) / CELL, columns, rows).T
    first, order = group_by_key(cell, rows * columns)
    return EdgeGrid(segments, first, member[order], x0, y0, columns, rows)


def group_by_key(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """`first` and `order`, such that the items with key k are `order[first[k]:first[k + 1]]`."""
    first = np.concatenate([[0], np.cumsum(np.bincount(keys, minlength=count))])
    return first.astype(np.int64), np.argsort(keys, kind="stable")


@kernel
def _crossings(segments: Floats, columns: int, rows: int) -> Ints:
    """A row (cell, edge) for each cell that an edge touches. The segments are in cells from the grid's corner."""
    found = []
    for edge in range(len(segments)):
        ax, ay, bx, by = segments[edge]
        for row in range(max(0, int(min(ay, by) - _PAD)), min(rows, int(max(ay, by) + _PAD) + 1)):
            enters, leaves = ax, bx
            if ay != by:
                enters = ax + (bx - ax) * min(max((row - _PAD - ay) / (by - ay), 0.0), 1.0)
                leaves = ax + (bx - ax) * min(max((row + 1 + _PAD - ay) / (by - ay), 0.0), 1.0)
            left, right = int(min(enters, leaves) - _PAD), int(max(enters, leaves) + _PAD)
            for column in range(max(0, left), min(columns, right + 1)):
                found.append(row * columns + column)
                found.append(edge)
    return np.array(found, dtype=np.int64).reshape(-1, 2)


@kernel
def cell_of(edges: EdgeGrid, x: float, y: float) -> tuple[int, int]:
    """The column and row of the cell that holds a point, or of the nearest cell."""
    column = min(max(int((x - edges.x0) / CELL), 0), edges.columns - 1)
    return column, min(max(int((y - edges.y0) / CELL), 0), edges.rows - 1)


@kernel
def in_sight(edges: EdgeGrid, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether the straight line between two points in open space crosses no edge."""
    return crossed_edge(edges, x, y, to_x, to_y) < 0


@kernel
def crosses(segments: Floats, edge: int, x: float, y: float, dx: float, dy: float) -> bool:
    """Whether the line from a point to (dx, dy) further on leaves open space through an edge."""
    ax, ay = segments[edge, 0] - x, segments[edge, 1] - y
    bx, by = segments[edge, 2] - x, segments[edge, 3] - y
    # Neighbouring edges agree on the side of the corner they share, so no line slips between them.
    side_a, side_b = dx * ay - dy * ax, dx * by - dy * bx
    return bool(side_a <= 0 < side_b and 0 <= ax * by - ay * bx <= side_b - side_a)


@kernel
def crossed_edge(edges: EdgeGrid, x: float, y: float, to_x: float, to_y: float) -> int:
    """An edge that the straight line between two points in open space crosses, or -1."""
    dx, dy = to_x - x, to_y - y
    column, row = cell_of(edges, x, y)
    last_column, last_row = cell_of(edges, to_x, to_y)
    # The shares of the line at which it next enters a new column and a new row.
    next_column = (edges.x0 + (column + (dx > 0)) * CELL - x) / dx if dx != 0 else math.inf
    next_row = (edges.y0 + (row + (dy > 0)) * CELL - y) / dy if dy != 0 else math.inf
    segments, first, members = edges.segments, edges.first, edges.members
    while True:
        cell = row * edges.columns + column
        for slot in range(first[cell], first[cell + 1]):
            if crosses(segments, members[slot], x, y, dx, dy):
                return int(members[slot])
        if column == last_column and row == last_row:
            return -1
        if row == last_row or (column != last_column and next_column < next_row):
            column += 1 if dx > 0 else -1
            next_column += CELL / abs(dx)
        else:
            row += 1 if dy > 0 else -1
            next_row += CELL / abs(dy)


@kernel
def in_open_space(edges: EdgeGrid, x: float, y: float) -> bool:
    """Whether a point lies in open space, which it does if the nearest edge to its west runs south."""
    column, row = cell_of(edges, x, y)
    segments, first, members = edges.segments, edges.first, edges.members
    nearest, southward = -math.inf, False
    while column >= 0 and nearest < edges.x0 + (column + 1) * CELL:
        for slot in range(first[row * edges.columns + column], first[row * edges.columns + column + 1]):
            edge = members[slot]
            ay, by = segments[edge, 1], segments[edge, 3]
            if (ay > y) != (by > y):
                at = segments[edge, 0] + (segments[edge, 2] - segments[edge, 0]) * (y - ay) / (by - ay)
                if nearest < at <= x:
                    nearest, southward = at, ay > by
        column -= 1
    return southward
