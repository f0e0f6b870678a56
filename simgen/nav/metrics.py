"""Navigation metrics: SPL (Anderson et al.), SoftSPL (Datta et al.) and nDTW (Ilharco et al.)."""

import math

import numpy as np

from simgen.core.kernel import Floats, kernel
from simgen.nav.motion import STEP


@kernel
def path_efficiency(shortest: float, walked: float) -> float:
    """L* / max(L, L*), with L* the shortest path to the goal region. SPL is this on success and 0 otherwise."""
    return shortest / walked if walked > shortest else 1.0


def soft_spl(shortest: float, walked: float, remaining: float) -> float:
    """SPL with the share of the distance to the goal region that was closed in place of success."""
    if shortest == 0:
        return path_efficiency(shortest, walked) if remaining == 0 else 0.0
    return max(0.0, 1 - remaining / shortest) * path_efficiency(shortest, walked)


def max_retreat(corners: Floats) -> float:
    """The most metres by which a route's corners lead away from its end again."""
    away = np.hypot(*(corners - corners[-1]).T)
    return float((away - np.minimum.accumulate(away)).max())


def truncate_path(corners: Floats, metres: float) -> Floats:
    """A route without its last `metres`."""
    along = _distances_along(corners)
    length = max(0.0, along[-1] - metres)
    end = [np.interp(length, along, corners[:, axis]) for axis in (0, 1)]
    return np.vstack([corners[along < length], end])


def drop_stationary(path: Floats) -> Floats:
    """A path without the steps in which the agent stayed where it was."""
    return np.asarray(path[np.concatenate([[True], np.diff(path, axis=0).any(axis=1)])])


def ndtw(path: Floats, route: Floats, threshold: float) -> float:
    """exp(-DTW / (threshold x reference points)) between positions visited and the shortest route.

    Both become evenly spaced points about one step apart, so the score does not depend on the robot's speed.
    """
    reference = _evenly_spaced(route)
    costs = np.linalg.norm(_evenly_spaced(drop_stationary(path))[:, None] - reference[None], axis=2)
    return math.exp(-_warp(costs) / (threshold * len(reference)))


def _distances_along(corners: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))])


def _evenly_spaced(corners: Floats) -> Floats:
    along = _distances_along(corners)
    marks = np.linspace(0, along[-1], math.ceil(along[-1] / STEP - 1e-9) + 1)
    return np.column_stack([np.interp(marks, along, corners[:, axis]) for axis in (0, 1)])


@kernel
def _warp(costs: Floats) -> float:
    rows, columns = costs.shape
    total = np.full((rows + 1, columns + 1), np.inf)
    total[0, 0] = 0.0
    for i in range(rows):
        for j in range(columns):
            total[i + 1, j + 1] = costs[i, j] + min(total[i, j], total[i, j + 1], total[i + 1, j])
    return float(total[rows, columns])
