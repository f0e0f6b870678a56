"""Navigation metrics: SPL (Anderson et al.), SoftSPL (Datta et al.) and nDTW (Ilharco et al.).

A path is an array (N, 2) of its corners, in metres.
"""

import math

import numpy as np

from simgen.core.kernel import Floats, kernel
from simgen.nav.motion import STEP

ROUTE_FEATURES = ("length", "detour", "retreat", "turning", "heading")
"""The measures of a shortest path that predict an episode's difficulty before it is played.

They are the path's length; its excess over the straight-line distance; its `max_retreat`; the radians through which it
turns; and the radians between the start's heading and its first leg.
"""


@kernel
def path_efficiency(shortest: float, walked: float) -> float:
    """Return L* / max(L, L*), with L* the shortest path to the goal region. SPL is this on success and 0 otherwise."""
    return shortest / walked if walked > shortest else 1.0


def soft_spl(shortest: float, walked: float, remaining: float) -> float:
    """Return SPL with success replaced by the fraction of the distance to the goal region that was closed."""
    if shortest == 0:
        return path_efficiency(shortest, walked) if remaining == 0 else 0.0
    return max(0.0, 1 - remaining / shortest) * path_efficiency(shortest, walked)


def ndtw(path: Floats, route: Floats, threshold: float) -> float:
    """Return exp(-DTW / (threshold x reference points)) between the positions visited and the shortest `route`.

    Both are resampled about one step apart, so the score does not depend on the robot's speed.
    """
    reference = _resample(route)
    costs = np.linalg.norm(_resample(drop_stationary(path))[:, None] - reference[None], axis=2)
    return math.exp(-_dynamic_time_warp(costs) / (threshold * len(reference)))


def route_features(path: Floats, start_yaw: float) -> Floats:
    """Return the `ROUTE_FEATURES` of a path that starts at a heading of `start_yaw` degrees."""
    legs = np.diff(path, axis=0)
    lengths = np.hypot(*legs.T)
    bearings = np.arctan2(legs[lengths > 1e-5, 1], legs[lengths > 1e-5, 0])
    turns = np.abs((np.diff(bearings, prepend=math.radians(start_yaw)) + math.pi) % math.tau - math.pi)
    detour = max(0.0, lengths.sum() - math.dist(path[0], path[-1]))
    return np.array([lengths.sum(), detour, max_retreat(path), turns[1:].sum(), turns[:1].sum()])


def max_retreat(path: Floats) -> float:
    """Return the greatest rise, from one corner to any later one, in the straight-line distance to the path's end."""
    to_end = np.hypot(*(path - path[-1]).T)
    return float((to_end - np.minimum.accumulate(to_end)).max())


def truncate_path(path: Floats, metres: float) -> Floats:
    """Return a path without its last `metres`."""
    along = _distances_along(path)
    length = max(0.0, along[-1] - metres)
    end = [np.interp(length, along, path[:, axis]) for axis in (0, 1)]
    return np.vstack([path[along < length], end])


def drop_stationary(path: Floats) -> Floats:
    """Return a path without the steps in which the agent stayed where it was."""
    return np.asarray(path[np.concatenate([[True], np.diff(path, axis=0).any(axis=1)])])


def _distances_along(path: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])


def _resample(path: Floats) -> Floats:
    along = _distances_along(path)
    samples = np.linspace(0, along[-1], math.ceil(along[-1] / STEP - 1e-9) + 1)
    return np.column_stack([np.interp(samples, along, path[:, axis]) for axis in (0, 1)])


@kernel
def _dynamic_time_warp(costs: Floats) -> float:
    rows, columns = costs.shape
    total = np.full((rows + 1, columns + 1), np.inf)
    total[0, 0] = 0.0
    for i in range(rows):
        for j in range(columns):
            total[i + 1, j + 1] = costs[i, j] + min(total[i, j], total[i, j + 1], total[i + 1, j])
    return float(total[rows, columns])
