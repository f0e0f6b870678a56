"""Closing the walls that still end in the open once the doorways are bridged. Lengths are in pixels.

Such an end is a line that stops short of a corner, a jamb whose partner is out of line, or a place where the wall
goes on as something that is no straight stroke of its pen: a pale line, a corner window, a bay or a curve.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image, ImageDraw
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from shapely import LineString, Point, Polygon

from simgen.core.kernel import Floats
from simgen.tracing.binarize import Mask
from simgen.tracing.segments import Stroke
from simgen.tracing.wall_graph import Gap, Network, crossing, inked

USUAL_DOOR = 60.0
"""The width of a doorway in a drawing that shows none."""

# In door widths.
_NEAR_MISS, _WIDEST_DOORWAY, _WIDEST_LEAK, _NARROWEST_ROOM = 0.55, 1.6, 3.0, 1.3
_WIDEST_STRIP = 2.4
_CELL = 2
"""Lines are followed on a grid of so many pixels."""
_MOST_ENDS = 60
"""A drawing with more loose ends is too cluttered for them to be those of walls."""


@dataclass(frozen=True, eq=False)
class _Tip:
    """An end of a `stroke`, at a `point`, with the unit vector that leads on from it."""

    stroke: Stroke
    point: Floats
    outward: Floats


def line_of(ends: Floats) -> LineString:
    """A hair longer, so that lines which meet are sure to cross."""
    hair = 0.01 * (ends[1] - ends[0]) / math.dist(*ends)
    return LineString([ends[0] - hair, ends[1] + hair])


def faces_of(lines: list[LineString]) -> list[Polygon]:
    noded = shapely.get_parts(shapely.union_all(lines, grid_size=1e-3))
    return [face for face in shapely.get_parts(shapely.polygonize(noded)) if face.area > 4]


def close_leaks(network: Network, bridged: list[Gap]) -> list[Gap]:
    """The gaps that are `bridged` already, and those that lead on from the ends which they leave loose."""
    door = network.door or USUAL_DOOR
    gaps = list(bridged)
    ends = _loose_ends(network, gaps)
    if len(ends) > _MOST_ENDS:
        return gaps
    gaps += _between_ends(ends, network, door)
    for end in _loose_ends(network, gaps):
        gaps += _to_the_wall_ahead(end, network, gaps, door)

    # Dimension lines lie beyond the walls, so routes within the walls' bounds come first.
    gaps += _within_the_bounds(network, gaps, door)
    ends = _loose_ends(network, gaps)
    routes = _routes_along(network.marks, ends, network, gaps, most=1)
    walls = [route for route in routes if network.heavy and _share_in_pen(route, network) > 0.9]
    gaps += [gap for route in walls for gap in _gaps_along(route, network)]
    routes = [route for route in routes if route not in walls]
    pairs = itertools.combinations(ends, 2)
    guesses = [_route_between(a, b) for a, b in pairs if _could_join(a, b, _WIDEST_LEAK * door)]
    # What is drawn is preferred to a guess, and a short route to a long one.
    candidates = sorted(routes, key=shapely.length) + sorted(guesses, key=shapely.length)
    needed = _enclosing_rooms(candidates, network, gaps, door)
    gaps += [gap for route in needed for gap in _gaps_along(route, network, is_drawn=route in routes)]
    # A doorway may lie beside a window that has only now been found.
    for end in _loose_ends(network, gaps):
        gaps += _to_the_wall_ahead(end, network, gaps, door)
    return gaps


def _within_the_bounds(network: Network, gaps: list[Gap], door: float) -> list[Gap]:
    """The windows and pale lines that close rooms, from loose ends and from the outer corners of the walls."""
    if not network.strokes:
        return []
    lines = _lines(network, gaps)
    floor = shapely.union_all(faces_of(lines))
    allowed = Image.new("1", network.marks.shape[::-1])
    # A border round the sheet stands apart from the building, and the ticks of dimension lines are short.
    clusters = shapely.get_parts(shapely.union_all(shapely.buffer(lines, _NEAR_MISS * door / 2, quad_segs=2)))
    building = max((np.compress(shapely.intersects(each, lines), lines) for each in clusters), key=len)
    long = building[shapely.length(building) >= min(2 * door, shapely.length(building).max())]
    bounds = shapely.box(*shapely.total_bounds(long)).buffer(network.pen.thickness / 2 + 8)
    ImageDraw.Draw(allowed).polygon(bounds.exterior.coords, 1)
    for part in shapely.get_parts(floor):
        if not part.is_empty and not part.interiors:
            ImageDraw.Draw(allowed).polygon(part.exterior.coords, 0)

    outdoors = bounds.difference(floor.buffer(-1))
    starts = [end for end in _ends(network) if outdoors.contains(Point(end.point))]
    pairs = itertools.combinations(_loose_ends(network, gaps), 2)
    straight = [_route_between(a, b) for a, b in pairs if _could_join(a, b, np.inf)]
    straight = [route for route in straight if _share_marked(route, network) > 0.95]
    followed = _routes_along(network.marks & np.asarray(allowed), starts, network, gaps, most=3)
    candidates = sorted(straight, key=shapely.length) + sorted(followed, key=shapely.length)
    needed = _enclosing_rooms(candidates, network, gaps, door)
    return [gap for route in needed for gap in _gaps_along(route, network, is_drawn=True)]


def _lines(network: Network, gaps: list[Gap]) -> list[LineString]:
    return [*(line_of(stroke.ends) for stroke in network.strokes), *(line_of(gap.bridge) for gap in gaps)]


def _ends(network: Network) -> list[_Tip]:
    return [
        _Tip(stroke, point, outward)
        for stroke in network.strokes
        for point, outward in zip(stroke.ends, (-stroke.direction, stroke.direction), strict=True)
    ]


def _loose_ends(network: Network, gaps: list[Gap]) -> list[_Tip]:
    """Those that touch no other line."""
    lines = np.array(_lines(network, gaps))
    return [end for end in _ends(network) if shapely.dwithin(lines, Point(end.point), 0.05).sum() == 1]


def _corner(a: _Tip, b: _Tip) -> Floats | None:
    """Where the lines of two ends cross, if that is ahead of both."""
    if abs(a.outward @ b.outward) > 0.95:
        return None
    reaches = np.linalg.solve(np.column_stack([a.outward, -b.outward]), b.point - a.point)
    return np.asarray(a.point + reaches[0] * a.outward) if reaches.min() > -1 else None


def _could_join(a: _Tip, b: _Tip, reach: float) -> bool:
    step = b.point - a.point
    is_ahead = step @ a.outward > -1 and step @ b.outward < 1
    return bool(a.stroke is not b.stroke and is_ahead and 0 < math.hypot(*step) < reach)


def _route_between(a: _Tip, b: _Tip) -> LineString:
    corner = _corner(a, b)
    if corner is None or math.dist(corner, a.point) + math.dist(corner, b.point) > 2 * math.dist(a.point, b.point):
        return LineString([a.point, b.point])
    return LineString([a.point, corner, b.point])


def _between_ends(ends: list[_Tip], network: Network, door: float) -> list[Gap]:
    """Corners that two lines stop short of, and doorways between two jambs that are a little out of line."""
    gaps: list[Gap] = []
    joined: set[_Tip] = set()
    for a, b in sorted(itertools.combinations(ends, 2), key=lambda pair: math.dist(pair[0].point, pair[1].point)):
        if a in joined or b in joined or not _could_join(a, b, _WIDEST_DOORWAY * door):
            continue
        if max(a.stroke.length, b.stroke.length) < door:
            continue
        if (corner := _corner(a, b)) is not None:
            is_near_miss = min(math.dist(corner, a.point), math.dist(corner, b.point)) < _NEAR_MISS * door
        else:
            aside = abs((b.point - a.point) @ (-a.outward[1], a.outward[0]))
            is_near_miss = bool(a.outward @ b.outward < -0.95 and aside < _NEAR_MISS * door)
        if is_near_miss:
            gaps += _gaps_along(_route_between(a, b), network)
            joined |= {a, b}
    return gaps


def _to_the_wall_ahead(end: _Tip, network: Network, gaps: list[Gap], door: float) -> list[Gap]:
    """The short way on to a wall or a doorway that a line stops short of, or just misses the end of."""
    if end.stroke.length < door:
        return []
    lines = [line for line in _lines(network, gaps) if line.distance(Point(end.point)) > 0.05]
    junctions = shapely.intersection(lines, line_of(end.stroke.ends))
    stubs = shapely.distance(junctions[~shapely.is_empty(junctions)], Point(end.point))
    # A wall that stands well out from its last junction may end at a doorway. A pen's overshoot does not.
    reach = door * (_WIDEST_DOORWAY if stubs.size and stubs.min() > door else _NEAR_MISS)
    routes = []
    for other in (*network.strokes, *(Stroke(gap.bridge, 0, None) for gap in gaps)):
        distance = crossing(end.point, end.outward, other, _NEAR_MISS * door / 2)
        if distance is not None and 0 < distance < reach:
            ahead = end.point + distance * end.outward
            landing = shapely.shortest_line(Point(ahead), LineString(other.ends)).coords[1]
            routes.append(LineString([end.point, ahead, landing]))
    return _gaps_along(min(routes, key=shapely.length), network) if routes else []


def _routes_along(marks: Mask, ends: list[_Tip], network: Network, gaps: list[Gap], most: int) -> list[LineString]:
    """From each end, the shortest ways along some marks to the nearest other walls, up to the `most` of those."""
    if not ends:
        return []
    height, width = marks.shape
    widths = [stroke.thickness for stroke in network.strokes] + [network.pen.thickness] * len(gaps)
    lines = _lines(network, gaps)
    owners = Image.new("I", (width, height))
    for number, (line, thickness) in enumerate(zip(lines, widths, strict=True), 1):
        ImageDraw.Draw(owners).polygon(line.buffer(thickness / 2 + 6, cap_style="square").exterior.coords, number)
    owner = np.asarray(owners)[::_CELL, ::_CELL]
    is_open = marks[::_CELL, ::_CELL] & (owner == 0)
    points = np.argwhere(is_open)[:, ::-1] * float(_CELL)
    wall_beside = ndimage.maximum_filter(owner, 3)[is_open] - 1
    graph = _neighbour_graph(is_open)

    routes: list[LineString] = []
    for end in ends:
        distances = np.hypot(*(points - end.point).T)
        radius = 0.75 * end.stroke.thickness + 14
        sources = np.flatnonzero(distances < radius)
        if not sources.size:
            continue
        costs, before, _ = dijkstra(graph, False, sources, return_predecessors=True, min_only=True)
        is_goal = (wall_beside >= 0) & (wall_beside != network.strokes.index(end.stroke)) & (distances > radius)
        costs[~is_goal] = np.inf
        for _ in range(most):
            path = [int(costs.argmin())]
            if costs[path[0]] == np.inf:
                break
            wall = wall_beside[path[0]]
            costs[wall_beside == wall] = np.inf
            while before[path[-1]] >= 0:
                path.append(before[path[-1]])
            landing = shapely.shortest_line(Point(points[path[0]]), lines[wall]).coords[1]
            route = LineString([landing, *points[path], end.point]).simplify(radius / 2 + 2)
            if not any(shapely.hausdorff_distance(route, other) < radius for other in routes):
                routes.append(route)
    return routes


def _neighbour_graph(is_open: Mask) -> sparse.csr_array:
    """The open cells, in row order, each joined to the eight round it at their distance."""
    count = int(is_open.sum())
    numbers = np.full(is_open.shape, -1)
    numbers[is_open] = np.arange(count)
    numbers = np.pad(numbers, 1, constant_values=-1)
    rows, columns = np.nonzero(numbers >= 0)
    graph = sparse.csr_array((count, count))
    for down, right in ((0, 1), (1, -1), (1, 0), (1, 1)):
        others = numbers[rows + down, columns + right]
        cells = np.flatnonzero(others >= 0)
        graph += sparse.csr_array((np.full(len(cells), math.hypot(down, right)), (cells, others[cells])), graph.shape)
    return graph


def _enclosing_rooms(routes: list[LineString], network: Network, gaps: list[Gap], door: float) -> list[LineString]:
    """The fewest routes, and of those the earliest, without which some room would be open to the outside."""
    lines = _lines(network, gaps)
    doorways = shapely.MultiPoint([gap.clear.mean(axis=0) for gap in gaps if gap.width > _NEAR_MISS * door])

    def floor(chosen: list[LineString]) -> float:
        pieces = [line_of(ends) for route in chosen for ends in _segments(route)]
        faces = np.array(faces_of([*lines, *pieces]), dtype=object)
        # A narrow face that no doorway leads to is the strip under a dimension line.
        widths = np.where(shapely.dwithin(faces, doorways, 1), _NARROWEST_ROOM, _WIDEST_STRIP)
        is_wide = ~shapely.is_empty(shapely.buffer(faces, -widths * door / 2))
        return float(shapely.area(faces[is_wide]).sum())

    if not routes or (whole := floor(routes)) < floor([]) + door**2:
        return []
    needed = list(routes)
    for route in reversed(routes):
        others = [each for each in needed if each is not route]
        if (without := floor(others)) > whole - 2 * door**2:
            needed, whole = others, without
    return needed


def _segments(route: LineString) -> list[Floats]:
    pairs = itertools.pairwise(shapely.get_coordinates(route))
    return [np.array(ends) for ends in pairs if math.dist(*ends) > 1e-3]


def _share_marked(route: LineString, network: Network) -> float:
    return float(inked(network.marks, shapely.get_coordinates(route.segmentize(2))).mean())


def _share_in_pen(route: LineString, network: Network) -> float:
    """A simplified route may run a few pixels beside the line that it follows."""
    points = shapely.get_coordinates(route.segmentize(2))
    shifts = itertools.product((-6, -3, 0, 3, 6), repeat=2)
    return float(np.any([inked(network.pen.mask, points + shift) for shift in shifts], axis=0).mean())


def _gaps_along(route: LineString, network: Network, is_drawn: bool = False) -> list[Gap]:
    """Each straight part of a route is a wall if the pen drew it, a window if a finer line did, and otherwise open."""
    gaps = []
    for ends in _segments(route):
        if _share_in_pen(LineString(ends), network) > 0.8:
            gaps.append(Gap(ends, ends[[0, 0]], paired=False, glazed=False, swing=False))
        else:
            is_glazed = is_drawn or _share_marked(LineString(ends), network) > 0.9
            gaps.append(Gap(ends, ends, paired=False, glazed=bool(is_glazed), swing=False))
    return gaps
