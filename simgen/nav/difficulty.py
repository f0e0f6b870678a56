"""Measuring how hard a world is to navigate. `simgen.Difficulty` lists the measures. Two are defined here.

*Narrowest gap.* Put a disc at each end of an episode, and let it grow, sliding away from whatever it touches, until it
is wedged. The episode's gap is the diameter of the widest disc that can travel between those two clearings, by any
route, and `narrowest_gap` is the least over the episodes. So a crack between two chairs counts only if an episode
starts or ends behind them. It is good to about a centimetre, and is never under the body's width.

*Dead ends.* An entrance is a portal from a corner of an obstacle to the outline opposite. It cuts off a pocket if it is
the body's only way to the floor behind it, and that floor is at most half of all that can be reached, and is large and
deep enough. `dead_ends` counts the pockets that hold no other pocket, such as a room with one door.

Both are measured on a mesh of the floor, whose triangles are joined by the *portals* that the body fits through. It is
the Delaunay triangulation of points along the obstacles' outlines. Neighbouring points are closer than the body is
wide, so no portal leads into an obstacle.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import Delaunay

from simgen.core.kernel import Bools, Floats, Ints, kernel
from simgen.core.union_find import find_root
from simgen.nav.free_space import FreeSpace, boundary_rings
from simgen.nav.nav_data import NavData, ShortestPaths
from simgen.world.navigation import Difficulty, Episode

# A dead end is a pocket of floor with one way in. Under this area in m² it is a nook, such as the side of a bed.
_MIN_DEAD_END_AREA = 2.5
# A pocket's area over the square of its entrance's width. A room's corner has 0.25 at most, and a square cell 1.
_MIN_DEAD_END_DEPTH = 0.75

# How far apart the mesh's points may be, in radii of the body.
_SPACING = 1.8
# How far they may deviate from a ring: in metres, and as a fraction of its length so that a thin pole keeps its shape.
_MAX_DEVIATION = 0.004
_MAX_RELATIVE_DEVIATION = 0.02


class _Portals(NamedTuple):
    """A triangle mesh of the floor, and where some query points lie in it.

    Attributes:
        neighbours: For each triangle, the three next to it, with -1 where the body cannot pass.
        widths: The widths of those three portals, in metres.
        at_corner: Whether each of those portals ends at a corner of an obstacle.
        areas: Each triangle's area.
        clearings: For each query point, the triangle that holds the centre of the nearest open space.
        clearing_widths: The diameter of each of those spaces.
    """

    neighbours: Ints
    widths: Floats
    at_corner: Bools
    areas: Floats
    clearings: Ints
    clearing_widths: Floats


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
    portals = _find_portals(space, ends.reshape(-1, 2))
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
def _narrowest_gap(portals: _Portals) -> float:
    """Return the width of the widest disc that can get from each episode's first clearing to its second."""
    narrowest = portals.clearing_widths.min()
    widths = portals.widths.ravel()
    neighbours = portals.neighbours.ravel()
    # Portal p is a side of triangle p // 3. This takes each portal once, and skips the -1 of an impassable one.
    passable = np.flatnonzero(neighbours > np.arange(len(neighbours)) // 3)
    widest_first = passable[np.argsort(-widths[passable])]
    # As in Kruskal's algorithm, portals join triangles widest first, and only until each episode's ends are joined.
    parents = np.arange(len(portals.areas))
    used = 0
    for start in range(0, len(portals.clearings), 2):
        while find_root(parents, portals.clearings[start]) != find_root(parents, portals.clearings[start + 1]):
            if used == len(widest_first):
                return 0.0
            portal = widest_first[used]
            parents[find_root(parents, portal // 3)] = find_root(parents, neighbours[portal])
            narrowest = min(narrowest, widths[portal])
            used += 1
    return float(narrowest)


def _dead_ends_and_area(portals: _Portals) -> tuple[int, float]:
    """Return the number of dead ends, and the area of floor, that can be reached from the clearings."""
    dead_ends = 0
    area = 0.0
    seen = np.zeros(len(portals.areas), np.bool_)
    for clearing in portals.clearings.tolist():
        if not seen[clearing]:
            order, _, _, area_behind = _find_bridges(portals.neighbours, portals.areas, clearing)
            # Searching from the area's middle makes the floor behind any entrance the smaller of its two sides.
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
def _count_dead_ends(portals: _Portals, order: Ints, parents: Ints, is_bridge: Bools, area_behind: Floats) -> int:
    """Count the pockets that hold no other pocket."""
    dead_ends_behind = np.zeros(len(parents), np.int64)
    for triangle in order[:0:-1]:
        for side in range(3):
            is_entrance = is_bridge[triangle] and portals.neighbours[triangle, side] == parents[triangle]
            if is_entrance and portals.at_corner[triangle, side]:
                min_area = max(_MIN_DEAD_END_AREA, _MIN_DEAD_END_DEPTH * portals.widths[triangle, side] ** 2)
                if area_behind[triangle] >= min_area:
                    dead_ends_behind[triangle] = max(dead_ends_behind[triangle], 1)
        dead_ends_behind[parents[triangle]] += dead_ends_behind[triangle]
    return int(dead_ends_behind[order[0]])


def _find_portals(space: FreeSpace, queries: Floats) -> _Portals:
    """Return the portals of a world, with the clearings of some points (N, 2) at which the body can stand."""
    points, before, after = _outline_points(space)
    mesh = Delaunay(points)
    corners = points[mesh.simplices]
    # A triangle's neighbour k lies opposite its corner k.
    starts = np.roll(mesh.simplices, -1, axis=1)
    ends = np.roll(mesh.simplices, -2, axis=1)
    widths = _portal_widths(points, before, after, starts.ravel(), ends.ravel()).reshape(-1, 3)
    is_corner = _cross(before - points, after - points) > 1e-9
    clearings, clearing_widths = _clearings(corners, mesh.neighbors.astype(np.int64), np.ascontiguousarray(queries))
    return _Portals(
        neighbours=np.where(widths >= 2 * space.radius - 1e-9, mesh.neighbors, -1).astype(np.int64),
        widths=widths,
        at_corner=is_corner[starts] | is_corner[ends],
        areas=_cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2,
        clearings=clearings,
        clearing_widths=clearing_widths,
    )


def _outline_points(space: FreeSpace) -> tuple[Floats, Floats, Floats]:
    """Return points along the floor's boundary, the point before each, and the point after each."""
    rings = boundary_rings(space.floor)
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    lines = shapely.linestrings(np.concatenate(rings), indices=owners)
    tolerances = np.minimum(_MAX_DEVIATION, _MAX_RELATIVE_DEVIATION * shapely.length(lines))
    lines = shapely.simplify(lines, tolerances, preserve_topology=False)
    points, owners = shapely.get_coordinates(shapely.segmentize(lines, _SPACING * space.radius), return_index=True)
    edges = np.flatnonzero(owners[:-1] == owners[1:])
    starts, ends = points[edges], points[edges + 1]
    ring_sizes = np.bincount(owners[edges])
    previous = np.arange(len(edges)) - 1
    previous[np.cumsum(ring_sizes) - ring_sizes] += ring_sizes
    return starts, starts[previous], ends


def _cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])


@kernel
def _portal_widths(points: Floats, before: Floats, after: Floats, starts: Ints, ends: Ints) -> Floats:
    """Measure from each end of a portal to the outline at its other end: a gap is seldom narrowest between vertices."""
    widths = np.empty(len(starts))
    for portal in range(len(starts)):
        a, b = starts[portal], ends[portal]
        from_a = min(_to_edge(points, a, b, before), _to_edge(points, a, b, after))
        widths[portal] = min(from_a, _to_edge(points, b, a, before), _to_edge(points, b, a, after))
    return widths


@kernel
def _to_edge(points: Floats, point: int, start: int, ends: Floats) -> float:
    """Return the distance from `points[point]` to the edge from `points[start]` to `ends[start]`."""
    x, y = points[point, 0] - points[start, 0], points[point, 1] - points[start, 1]
    dx, dy = ends[start, 0] - points[start, 0], ends[start, 1] - points[start, 1]
    t = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-18), 0.0), 1.0)
    return float(np.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2))


@kernel
def _clearings(corners: Floats, neighbours: Ints, queries: Floats) -> tuple[Ints, Floats]:
    """Find each point's triangle, then walk towards larger empty circles until a triangle holds its circumcentre."""
    clearings = np.zeros(len(queries), np.int64)
    widths = np.empty(len(queries))
    for query in range(len(queries)):
        triangle = 0
        for _ in range(len(corners)):
            next_triangle = _neighbour_towards(
                corners[triangle], neighbours[triangle], queries[query, 0], queries[query, 1]
            )
            if next_triangle < 0:
                break
            triangle = next_triangle
        for _ in range(len(corners)):
            ax, ay = corners[triangle, 0, 0], corners[triangle, 0, 1]
            bx, by = corners[triangle, 1, 0] - ax, corners[triangle, 1, 1] - ay
            cx, cy = corners[triangle, 2, 0] - ax, corners[triangle, 2, 1] - ay
            scale = 0.5 / (bx * cy - by * cx)
            x = scale * (cy * (bx * bx + by * by) - by * (cx * cx + cy * cy))
            y = scale * (bx * (cx * cx + cy * cy) - cx * (bx * bx + by * by))
            clearings[query] = triangle
            widths[query] = 2 * np.sqrt(x * x + y * y)
            triangle = _neighbour_towards(corners[triangle], neighbours[triangle], ax + x, ay + y)
            if triangle < 0:
                break
    return clearings, widths


@kernel
def _neighbour_towards(corners: Floats, neighbours: Ints, x: float, y: float) -> int:
    """Return the neighbour of a counter-clockwise triangle in the direction of a point, or -1 if it lies within."""
    for side in range(3):
        start, end = (side + 1) % 3, (side + 2) % 3
        dx, dy = corners[end, 0] - corners[start, 0], corners[end, 1] - corners[start, 1]
        if neighbours[side] >= 0 and dx * (y - corners[start, 1]) - dy * (x - corners[start, 0]) < -1e-9:
            return int(neighbours[side])
    return -1
