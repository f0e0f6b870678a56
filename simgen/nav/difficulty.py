"""Measuring how hard a world is to get about in. docs/difficulty.md defines the measures."""

from collections.abc import Mapping, Sequence

import numpy as np

from simgen.kernel import Floats, Ints, kernel
from simgen.nav.chart import NavData, ShortestPaths
from simgen.nav.dead_ends import explore
from simgen.nav.free_space import FreeSpace
from simgen.nav.gates import Portals, find_portals
from simgen.world.difficulty import Difficulty
from simgen.world.episodes import Episode


def measure_difficulty(
    space: FreeSpace, nav_data: NavData, episodes: Sequence[Episode], paths: Mapping[Episode, Floats] | None = None
) -> Difficulty:
    """The measures of a world with one episode or more, each of which has a route. `paths` are those already known."""
    ends = np.array([(episode.start[:2], episode.goal) for episode in episodes], dtype=np.float64)
    legs = []
    for episode in episodes:
        known = paths.get(episode) if paths else None
        path = ShortestPaths(nav_data, episode.goal).path(*episode.start[:2]) if known is None else known
        legs.append(np.diff(path, axis=0))
    length = sum(np.hypot(*each.T).sum() for each in legs)
    straight = np.hypot(*(ends[:, 1] - ends[:, 0]).T).sum()
    gates = find_portals(space, ends.reshape(-1, 2))
    dead_ends, area = explore(gates)
    return Difficulty(
        detour_ratio=round(float(length / straight), 3) if straight else 1.0,
        narrowest_gap=round(max(_narrowest_gap(gates), 2 * space.radius), 2),
        dead_ends=dead_ends,
        path_length=round(float(length) / len(episodes), 2),
        turning=round(sum(map(_turning, legs)) / len(episodes), 1),
        clutter=round(1 - space.floor.area / space.ground.area, 3),
        reachable_area=round(area, 1),
    )


def _turning(legs: Floats) -> float:
    """The degrees, left and right alike, through which a path turns."""
    legs = legs[np.hypot(*legs.T) > 1e-5]
    turns = np.diff(np.degrees(np.arctan2(legs[:, 1], legs[:, 0])))
    return float(np.abs((turns + 180) % 360 - 180).sum())


@kernel
def _narrowest_gap(gates: Portals) -> float:
    """The width of the widest disc that can get from each even clearing to the next."""
    narrowest = gates.spans.min()
    widths, neighbours = gates.widths.ravel(), gates.neighbours.ravel()
    open_gates = np.flatnonzero(neighbours > np.arange(len(neighbours)) // 3)
    widest_first = open_gates[np.argsort(-widths[open_gates])]
    # As in Kruskal's algorithm, gates join triangles widest first, and only until each trip's ends are joined.
    parents = np.arange(len(gates.areas))
    used = 0
    for trip in range(0, len(gates.clearings), 2):
        while _root(parents, gates.clearings[trip]) != _root(parents, gates.clearings[trip + 1]):
            if used == len(widest_first):
                return 0.0
            gate = widest_first[used]
            parents[_root(parents, gate // 3)] = _root(parents, neighbours[gate])
            narrowest = min(narrowest, widths[gate])
            used += 1
    return float(narrowest)


@kernel
def _root(parents: Ints, node: int) -> int:
    """The root of a node's set in a union-find forest, whose paths it halves on the way."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
