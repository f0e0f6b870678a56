"""Cutting a floor up where it narrows: a watershed of the distance to the nearest wall."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from simgen.core.kernel import Bools, Floats, Ints, kernel

# Two spaces are one if the neck between them is at least this share as wide as the lesser.
_OPEN = 0.72
# In metres. No room is narrower than the first, and an obstacle with less area than the second divides nothing.
_NARROWEST, PILLAR = 1.3, 0.8


class Neck(NamedTuple):
    """The narrowest place between two spaces, in cells, and the direction across it in radians."""

    x: float
    y: float
    width: float
    across: float


def segment_rooms(
    free: Bools, cell: float, *, min_width: float = _NARROWEST, pillar_area: float = PILLAR, merge_ratio: float = _OPEN
) -> tuple[Ints, list[Neck]]:
    """A number above 0 for each free cell's space, and the necks between spaces. No free cell may be on the border."""
    obstacles, _ = ndimage.label(~free)
    free = free | (np.bincount(obstacles.ravel()) * cell**2 < pillar_area)[obstacles]
    depths, nearest = ndimage.distance_transform_edt(free, return_indices=True)
    order = np.argsort(-depths.ravel(), kind="stable")[: int(free.sum())]
    labels = _flood(depths.ravel(), order, free.shape[1], min_width / 2 / cell, merge_ratio).reshape(free.shape)
    meets = free & (ndimage.maximum_filter(labels, 3) != labels)
    passages: list[Neck] = []
    for x, y in np.argwhere(meets)[np.argsort(-depths[meets], kind="stable")].tolist():
        if depths[x, y] > 1.5 and all(math.hypot(x - at.x, y - at.y) > at.width / 2 + depths[x, y] for at in passages):
            across = math.atan2(nearest[1, x, y] - y, nearest[0, x, y] - x)
            passages.append(Neck(x, y, 2 * depths[x, y] - 1, across))
    return labels, passages


@kernel
def _flood(depths: Floats, order: Ints, stride: int, least: float, merge_ratio: float) -> Ints:
    """Cells join from the deepest on. A space is named after its deepest cell."""
    parents = np.zeros(len(depths), np.int64)
    for cell in order:
        parents[cell], highest = cell, cell
        for step in (1, -1, stride, -stride, stride + 1, stride - 1, 1 - stride, -1 - stride):
            other = cell + step
            if parents[other] and (highest == cell or depths[other] > depths[highest]):
                highest = other
        parents[cell] = _root(parents, highest)
        for step in (1, -1, stride, -stride):
            if parents[cell + step]:
                ours, theirs = _root(parents, cell), _root(parents, cell + step)
                lesser, greater = (ours, theirs) if depths[ours] < depths[theirs] else (theirs, ours)
                if depths[lesser] < least or depths[cell] >= merge_ratio * depths[lesser]:
                    parents[lesser] = greater
    for cell in order:
        parents[cell] = _root(parents, cell)
    return parents


@kernel
def _root(parents: Ints, cell: int) -> int:
    while parents[cell] != cell:
        parents[cell] = parents[parents[cell]]
        cell = parents[cell]
    return cell
