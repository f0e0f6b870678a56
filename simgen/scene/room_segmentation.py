"""Room segmentation of an occupancy grid, by a watershed of the distance to the nearest obstacle."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from simgen.core.kernel import Bools, Floats, Ints, kernel
from simgen.core.union_find import find_root

PILLAR_AREA = 0.8


class Passage(NamedTuple):
    """The narrowest place between two segments. Lengths are in cells, and the direction `across` is in radians."""

    x: float
    y: float
    width: float
    across: float


def segment_rooms(
    free: Bools, cell: float, *, min_width: float = 1.3, pillar_area: float = PILLAR_AREA, merge_ratio: float = 0.72
) -> tuple[Ints, list[Passage]]:
    """Split the free cells of a grid where the floor narrows.

    Args:
        free: Whether each cell is free. No border cell may be free.
        cell: The side of a cell, in metres.
        min_width: A segment narrower than this, in metres, joins its neighbour.
        pillar_area: An obstacle with less area than this, in m², divides nothing.
        merge_ratio: Two segments join if their passage is at least this share as wide as the narrower of them.

    Returns:
        A label above 0 for each free cell's segment, and the passages between segments.
    """
    obstacles, _ = ndimage.label(~free)
    is_pillar = np.bincount(obstacles.ravel()) * cell**2 < pillar_area
    free = free | is_pillar[obstacles]
    clearance, nearest = ndimage.distance_transform_edt(free, return_indices=True)
    order = np.argsort(-clearance.ravel(), kind="stable")[: int(free.sum())]
    labels = _watershed(clearance.ravel(), order, free.shape[1], min_width / 2 / cell, merge_ratio).reshape(free.shape)
    on_boundary = free & (ndimage.maximum_filter(labels, 3) != labels)
    passages: list[Passage] = []
    for x, y in np.argwhere(on_boundary)[np.argsort(-clearance[on_boundary], kind="stable")].tolist():
        radius = clearance[x, y]
        if radius > 1.5 and all(math.hypot(x - other.x, y - other.y) > other.width / 2 + radius for other in passages):
            across = math.atan2(nearest[1, x, y] - y, nearest[0, x, y] - x)
            passages.append(Passage(x, y, 2 * radius - 1, across))
    return labels, passages


@kernel
def _watershed(clearance: Floats, order: Ints, stride: int, min_clearance: float, merge_ratio: float) -> Ints:
    """Label cells by union-find, in `order` of falling clearance. A label is the segment's cell of most clearance."""
    # 0 means not yet visited. Cell 0 is on the border, so it is never free.
    parents = np.zeros(len(clearance), np.int64)
    for cell in order:
        parents[cell] = cell
        clearest = cell
        for step in (1, -1, stride, -stride, stride + 1, stride - 1, 1 - stride, -1 - stride):
            other = cell + step
            if parents[other] and (clearest == cell or clearance[other] > clearance[clearest]):
                clearest = other
        parents[cell] = find_root(parents, clearest)
        for step in (1, -1, stride, -stride):
            if parents[cell + step]:
                ours = find_root(parents, cell)
                theirs = find_root(parents, cell + step)
                narrow, wide = (ours, theirs) if clearance[ours] < clearance[theirs] else (theirs, ours)
                if clearance[narrow] < min_clearance or clearance[cell] >= merge_ratio * clearance[narrow]:
                    parents[narrow] = wide
    for cell in order:
        parents[cell] = find_root(parents, cell)
    return parents
