"""Measuring how hard a world is to navigate. `simgen.Difficulty` lists the measures, of which two need more words.

*Narrowest gap.* Put a disc at each end of an episode, and let it grow, sliding away from whatever it touches, until it
is wedged. The episode's gap is the diameter of the widest disc that can travel between those two clearings, by any
route, and `narrowest_gap` is the least over the episodes. So a crack between two chairs counts only if an episode
starts or ends behind them. It is good to about a centimetre, and is never under the body's width.

*Dead ends.* An entrance is a portal from a corner of an obstacle to the outline opposite. It cuts off a pocket if it is
the body's only way to the floor behind it, and that floor is at most half of all that can be reached, and is large and
deep enough. `dead_ends` counts the pockets that hold no other pocket, such as a room with one door.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from simgen.core.kernel import Bools, Floats, Ints, kernel
from simgen.nav.free_space import FreeSpace
from simgen.nav.nav_data import NavData, ShortestPaths
from simgen.nav.portals import Portals, find_portals
from simgen.world.navigation import Difficulty, Episode

# A dead end is a pocket of floor with one way in. Under so many square metres it is a nook, such as the side of a bed.
_MIN_DEAD_END_AREA = 2.5
# A pocket's area over the square of its entrance's width. A room's corner has 0.25 at most, and a square cell 1.
_MIN_DEAD_END_DEPTH = 0.75


def measure_difficulty(
    space: FreeSpace, nav_data: NavData, episodes: Sequence[Episode], paths: Mapping[Episode, Floats] | None = None
) -> Difficulty:
    """Measure a world with one episode or more, each of which has a path. `paths` are those already known."""
    ends = np.array([(episode.start[:2], episode.goal) for episode in episodes], dtype=np.float64)
    legs = []
    for episode in episodes:
        path = paths.get(episode) if paths else None
        if path is None:
            path = ShortestPaths(nav_data, episode.goal).path(*episode.start[:2])
        legs.append(np.diff(path, axis=0))
    length = sum(np.hypot(*each.T).sum() for each in legs)
    straight = np.hypot(*(ends[:, 1] - ends[:, 0]).T).sum()
    portals = find_portals(space, ends.reshape(-1, 2))
    dead_ends, area = _dead_ends_and_area(portals)
    return Difficulty(
        detour_ratio=round(float(length / straight), 3) if straight else 1.0,
        narrowest_gap=round(max(_narrowest_gap(portals), 2 * space.radius), 2),
        dead_ends=dead_ends,
        path_length=round(float(length) / len(episodes), 2),
        turning=round(sum(map(_turning, legs)) / len(episodes), 1),
        clutter=round(1 - space.floor.area / space.ground.area, 3),
        reachable_area=round(area, 1),
    )


def _turning(legs: Floats) -> float:
    """Return the degrees, left and right alike, through which a path turns."""
    legs = legs[np.hypot(*legs.T) > 1e-5]
    turns = np.diff(np.degrees(np.arctan2(legs[:, 1], legs[:, 0])))
    return float(np.abs((turns + 180) % 360 - 180).sum())


@kernel
def _narrowest_gap(portals: Portals) -> float:
    """Return the width of the widest disc that can get from each episode's first clearing to its second."""
    narrowest = portals.clearing_widths.min()
    widths = portals.widths.ravel()
    neighbours = portals.neighbours.ravel()
    passable = np.flatnonzero(neighbours > np.arange(len(neighbours)) // 3)
    widest_first = passable[np.argsort(-widths[passable])]
    # As in Kruskal's algorithm, portals join triangles widest first, and only until each episode's ends are joined.
    parents = np.arange(len(portals.areas))
    used = 0
    for start in range(0, len(portals.clearings), 2):
        while _find_root(parents, portals.clearings[start]) != _find_root(parents, portals.clearings[start + 1]):
            if used == len(widest_first):
                return 0.0
            portal = widest_first[used]
            parents[_find_root(parents, portal // 3)] = _find_root(parents, neighbours[portal])
            narrowest = min(narrowest, widths[portal])
            used += 1
    return float(narrowest)


@kernel
def _find_root(parents: Ints, node: int) -> int:
    """Return the root of a node's set in a union-find forest, and halve the path to it."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


def _dead_ends_and_area(portals: Portals) -> tuple[int, float]:
    """Return the number of dead ends, and the area of floor, that can be reached from the clearings."""
    dead_ends = 0
    area = 0.0
    seen = np.zeros(len(portals.areas), np.bool_)
    for clearing in portals.clearings.tolist():
        if not seen[clearing]:
            order, _, _, area_behind = _find_bridges(portals.neighbours, portals.areas, clearing)
            # From the middle, the floor behind any entrance is the smaller of its two sides.
            middle = order[area_behind[order] >= area_behind[clearing] / 2][-1]
            dead_ends += _count_dead_ends(portals, *_find_bridges(portals.neighbours, portals.areas, middle))
            area += area_behind[clearing]
            seen[order] = True
    return dead_ends, float(area)


@kernel
def _find_bridges(neighbours: Ints, areas: Floats, root: int) -> tuple[Ints, Ints, Bools, Floats]:
    """Run Tarjan's depth-first search for bridges.

    It returns the triangles in the order found and, for each triangle, the one that it was entered from,
    whether that portal is the only way in, and the area found beyond that portal.
    """
    count = len(areas)
    order = np.empty(count, np.int64)
    parents = np.full(count, -1)
    rank = np.full(count, -1)
    low_link = np.zeros(count, np.int64)
    sides_tried = np.zeros(count, np.int64)
    area_behind = areas.copy()
    order[0] = root
    rank[root] = 0
    found = 1
    triangle = root
    while triangle >= 0:
        if sides_tried[triangle] == 3:
            parent = parents[triangle]
            if parent >= 0:
                low_link[parent] = min(low_link[parent], low_link[triangle])
                area_behind[parent] += area_behind[triangle]
            triangle = parent
            continue
        other = neighbours[triangle, sides_tried[triangle]]
        sides_tried[triangle] += 1
        if other >= 0 and rank[other] < 0:
            order[found] = other
            parents[other] = triangle
            rank[other] = low_link[other] = found
            found += 1
            triangle = other
        elif other >= 0 and other != parents[triangle]:
            low_link[triangle] = min(low_link[triangle], rank[other])
    return order[:found], parents, low_link == rank, area_behind


@kernel
def _count_dead_ends(portals: Portals, order: Ints, parents: Ints, is_bridge: Bools, area_behind: Floats) -> int:
    """Count the pockets that hold no other pocket."""
    within = np.zeros(len(parents), np.int64)
    for triangle in order[:0:-1]:
        for side in range(3):
            is_entrance = is_bridge[triangle] and portals.neighbours[triangle, side] == parents[triangle]
            if is_entrance and portals.at_corner[triangle, side]:
                min_area = max(_MIN_DEAD_END_AREA, _MIN_DEAD_END_DEPTH * portals.widths[triangle, side] ** 2)
                if area_behind[triangle] >= min_area:
                    within[triangle] = max(within[triangle], 1)
        within[parents[triangle]] += within[triangle]
    return int(within[order[0]])
