"""Closing the gaps at wall ends that are still loose once the doorways are bridged. Lengths are in pixels.

A loose end is a line that stops short of a corner, a jamb that is misaligned with the opposite one, or a place where
the wall continues as something other than a straight segment: a faint line, a corner window, a bay or a curve.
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
from simgen.tracing.binarize import Mask, sample_mask
from simgen.tracing.segments import WallSegment
from simgen.tracing.wall_graph import WallGap, WallGraph, ray_distance

DEFAULT_DOOR_WIDTH = 60.0
"""The doorway width that is assumed if the drawing shows no doorways."""

# In door widths.
_NEAR_MISS = 0.55
_MAX_DOORWAY = 1.6
_MAX_LEAK = 3.0
_MIN_ROOM_WIDTH = 1.3
_MAX_STRIP_WIDTH = 2.4

_CELL = 2
"""The cell size, in pixels, of the grid on which lines are followed."""
_MAX_LOOSE_ENDS = 60
"""With more loose ends than this, most are clutter rather than walls, so no leaks are closed."""
_TOUCHING = 0.05


@dataclass(frozen=True, eq=False)
class _End:
    """An end of a `segment`: its `point`, and the unit vector that points `outward` along the segment."""

    segment: WallSegment
    point: Floats
    outward: Floats


def graph_lines(graph: WallGraph, gaps: list[WallGap]) -> list[LineString]:
    """Return a line for each segment, and then for the bridge of each of the gaps."""
    return [*(_overshot_line(each.ends) for each in graph.segments), *(_overshot_line(gap.bridge) for gap in gaps)]


def enclosed_faces(lines: list[LineString]) -> list[Polygon]:
    """Return the faces of the planar graph of some lines, without slivers."""
    noded = shapely.get_parts(shapely.union_all(lines, grid_size=1e-3))
    return [face for face in shapely.get_parts(shapely.polygonize(noded)) if face.area > 4]


def close_leaks(graph: WallGraph, bridged: list[WallGap]) -> list[WallGap]:
    """Return the gaps that are `bridged` already, plus new gaps that close the remaining loose ends."""
    closer = _LeakCloser(graph, bridged)
    if len(closer.loose_ends()) <= _MAX_LOOSE_ENDS:
        closer.join_near_misses()
        closer.extend_to_walls()
        # Dimension lines lie beyond the walls, so routes within the walls' bounds come first.
        closer.follow_lines_within_bounds()
        closer.follow_or_guess_the_rest()
        # A doorway may lie beside a window that has only now been found.
        closer.extend_to_walls()
    return closer.gaps


class _LeakCloser:
    """A wall graph with the `gaps` that are bridged so far. Each step appends to `gaps`."""

    def __init__(self, graph: WallGraph, bridged: list[WallGap]) -> None:
        self.gaps = list(bridged)
        self._graph = graph
        self._door = graph.door_width or DEFAULT_DOOR_WIDTH

    def loose_ends(self) -> list[_End]:
        """Return the ends that touch no other line."""
        lines = np.array(self._lines())
        return [end for end in self._ends() if shapely.dwithin(lines, Point(end.point), _TOUCHING).sum() == 1]

    def join_near_misses(self) -> None:
        """Close corners that two lines stop short of, and doorways between two jambs that are a little out of line."""
        joined: set[_End] = set()
        pairs = itertools.combinations(self.loose_ends(), 2)
        for a, b in sorted(pairs, key=lambda pair: math.dist(pair[0].point, pair[1].point)):
            if a in joined or b in joined or not _face_each_other(a, b, _MAX_DOORWAY * self._door):
                continue
            if max(a.segment.length, b.segment.length) >= self._door and _is_near_miss(a, b, _NEAR_MISS * self._door):
                self._add_route(_route_between(a, b))
                joined |= {a, b}

    def extend_to_walls(self) -> None:
        """Extend each long line to a wall or a doorway that it stops short of, or just misses the end of."""
        for end in self.loose_ends():
            if end.segment.length >= self._door and (routes := self._routes_straight_ahead(end)):
                self._add_route(min(routes, key=shapely.length))

    def follow_lines_within_bounds(self) -> None:
        """Add the windows and faint lines that close rooms, from loose ends and from the walls' outer corners."""
        if not self._graph.segments:
            return
        lines = self._lines()
        floor = shapely.union_all(enclosed_faces(lines))
        bounds = self._building_bounds(lines)
        searchable = Image.new("1", self._graph.lines.shape[::-1])
        ImageDraw.Draw(searchable).polygon(bounds.exterior.coords, 1)
        for part in shapely.get_parts(floor):
            if not part.is_empty and not part.interiors:
                ImageDraw.Draw(searchable).polygon(part.exterior.coords, 0)

        outdoors = bounds.difference(floor.buffer(-1))
        starts = [end for end in self._ends() if outdoors.contains(Point(end.point))]
        followed = self._follow_lines(self._graph.lines & np.asarray(searchable), starts, routes_per_end=3)
        direct = _direct_routes(self.loose_ends(), max_distance=np.inf)
        direct = [route for route in direct if self._fraction_on_lines(route) > 0.95]
        for route in self._needed_routes(sorted(direct, key=shapely.length) + sorted(followed, key=shapely.length)):
            self._add_route(route, is_drawn=True)

    def follow_or_guess_the_rest(self) -> None:
        """Close the rooms that are still open, along any line of the drawing or else directly between loose ends."""
        ends = self.loose_ends()
        drawn = []
        for route in self._follow_lines(self._graph.lines, ends, routes_per_end=1):
            if self._graph.is_heavy and self._fraction_on_walls(route) > 0.9:
                self._add_route(route)
            else:
                drawn.append(route)
        guessed = _direct_routes(ends, _MAX_LEAK * self._door)
        # Prefer drawn routes to guessed ones, and short routes to long ones.
        for route in self._needed_routes(sorted(drawn, key=shapely.length) + sorted(guessed, key=shapely.length)):
            self._add_route(route, is_drawn=route in drawn)

    def _lines(self) -> list[LineString]:
        return graph_lines(self._graph, self.gaps)

    def _ends(self) -> list[_End]:
        return [
            _End(segment, point, outward)
            for segment in self._graph.segments
            for point, outward in zip(segment.ends, (-segment.direction, segment.direction), strict=True)
        ]

    def _building_bounds(self, lines: list[LineString]) -> Polygon:
        # The sheet's border is not connected to the building, and the ticks of dimension lines are short.
        clusters = shapely.get_parts(shapely.union_all(shapely.buffer(lines, _NEAR_MISS * self._door / 2, quad_segs=2)))
        building = max((np.compress(shapely.intersects(cluster, lines), lines) for cluster in clusters), key=len)
        lengths = shapely.length(building)
        long_lines = building[lengths >= min(2 * self._door, lengths.max())]
        return shapely.box(*shapely.total_bounds(long_lines)).buffer(self._graph.walls.thickness / 2 + 8)

    def _routes_straight_ahead(self, end: _End) -> list[LineString]:
        others = [line for line in self._lines() if line.distance(Point(end.point)) > _TOUCHING]
        junctions = shapely.intersection(others, _overshot_line(end.segment.ends))
        overhangs = shapely.distance(junctions[~shapely.is_empty(junctions)], Point(end.point))
        # A wall that extends well past its last junction may end at a doorway. A pen's overshoot does not.
        may_be_jamb = overhangs.size > 0 and overhangs.min() > self._door
        reach = self._door * (_MAX_DOORWAY if may_be_jamb else _NEAR_MISS)
        bridges = [WallSegment(gap.bridge, thickness=0, axis=None) for gap in self.gaps]
        routes = []
        for other in (*self._graph.segments, *bridges):
            distance = ray_distance(end.point, end.outward, other, _NEAR_MISS * self._door / 2)
            if distance is not None and 0 < distance < reach:
                ahead = end.point + distance * end.outward
                landing = shapely.shortest_line(Point(ahead), other.line).coords[1]
                routes.append(LineString([end.point, ahead, landing]))
        return routes

    def _follow_lines(self, mask: Mask, ends: list[_End], routes_per_end: int) -> list[LineString]:
        """Return the shortest paths through a mask from each end to the nearest other walls."""
        if not ends:
            return []
        lines = self._lines()
        line_numbers = self._rasterize(lines)[::_CELL, ::_CELL]
        is_open = mask[::_CELL, ::_CELL] & (line_numbers == 0)
        points = np.argwhere(is_open)[:, ::-1] * float(_CELL)
        adjacent_line = ndimage.maximum_filter(line_numbers, 3)[is_open] - 1
        neighbours = _pixel_graph(is_open)

        routes: list[LineString] = []
        for end in ends:
            distances = np.hypot(*(points - end.point).T)
            radius = 0.75 * end.segment.thickness + 14
            sources = np.flatnonzero(distances < radius)
            if not sources.size:
                continue
            costs, predecessors, _ = dijkstra(
                neighbours, directed=False, indices=sources, return_predecessors=True, min_only=True
            )
            own_line = self._graph.segments.index(end.segment)
            is_goal = (adjacent_line >= 0) & (adjacent_line != own_line) & (distances > radius)
            costs[~is_goal] = np.inf
            for _ in range(routes_per_end):
                goal = int(costs.argmin())
                if costs[goal] == np.inf:
                    break
                costs[adjacent_line == adjacent_line[goal]] = np.inf
                path = [goal]
                while predecessors[path[-1]] >= 0:
                    path.append(predecessors[path[-1]])
                landing = shapely.shortest_line(Point(points[goal]), lines[adjacent_line[goal]]).coords[1]
                route = LineString([landing, *points[path], end.point]).simplify(radius / 2 + 2)
                if not any(shapely.hausdorff_distance(route, other) < radius for other in routes):
                    routes.append(route)
        return routes

    def _rasterize(self, lines: list[LineString]) -> np.ndarray:
        """Return an image with the number of each line, from 1, drawn a little wider than its wall."""
        thicknesses = [segment.thickness for segment in self._graph.segments]
        thicknesses += [self._graph.walls.thickness] * len(self.gaps)
        image = Image.new("I", self._graph.lines.shape[::-1])
        for number, (line, thickness) in enumerate(zip(lines, thicknesses, strict=True), 1):
            ImageDraw.Draw(image).polygon(line.buffer(thickness / 2 + 6, cap_style="square").exterior.coords, number)
        return np.asarray(image)

    def _needed_routes(self, routes: list[LineString]) -> list[LineString]:
        """Return a minimal subset of `routes` that still encloses the rooms. Earlier routes are preferred."""
        if not routes:
            return []
        door = self._door
        lines = self._lines()
        doorways = shapely.MultiPoint([gap.opening.mean(axis=0) for gap in self.gaps if gap.width > _NEAR_MISS * door])

        def floor_area(chosen: list[LineString]) -> float:
            added = [_overshot_line(ends) for route in chosen for ends in _legs(route)]
            faces = np.array(enclosed_faces([*lines, *added]), dtype=object)
            # A narrow face that no doorway leads to is the strip under a dimension line.
            min_widths = np.where(shapely.dwithin(faces, doorways, 1), _MIN_ROOM_WIDTH, _MAX_STRIP_WIDTH)
            is_wide = ~shapely.is_empty(shapely.buffer(faces, -min_widths * door / 2))
            return float(shapely.area(faces[is_wide]).sum())

        area = floor_area(routes)
        if area < floor_area([]) + door**2:
            return []
        needed = list(routes)
        for route in reversed(routes):
            others = [each for each in needed if each is not route]
            area_without = floor_area(others)
            if area_without > area - 2 * door**2:
                needed = others
                area = area_without
        return needed

    def _add_route(self, route: LineString, *, is_drawn: bool = False) -> None:
        """Bridge each leg of a route. It is a wall if on the wall mask, a window if on a finer line, and else open."""
        for ends in _legs(route):
            if self._fraction_on_walls(LineString(ends)) > 0.8:
                self.gaps.append(WallGap(ends, opening=ends[[0, 0]]))
            else:
                is_glazed = is_drawn or self._fraction_on_lines(LineString(ends)) > 0.9
                self.gaps.append(WallGap(ends, opening=ends, is_glazed=is_glazed))

    def _fraction_on_lines(self, route: LineString) -> float:
        return float(sample_mask(self._graph.lines, shapely.get_coordinates(route.segmentize(2))).mean())

    def _fraction_on_walls(self, route: LineString) -> float:
        # A simplified route may run a few pixels beside the line that it follows.
        points = shapely.get_coordinates(route.segmentize(2))
        shifts = itertools.product((-6, -3, 0, 3, 6), repeat=2)
        return float(np.any([sample_mask(self._graph.walls.mask, points + shift) for shift in shifts], axis=0).mean())


def _overshot_line(ends: Floats) -> LineString:
    """Return a line that is a hundredth of a pixel longer at each end, so that lines which meet are sure to cross."""
    margin = 0.01 * (ends[1] - ends[0]) / math.dist(*ends)
    return LineString([ends[0] - margin, ends[1] + margin])


def _legs(route: LineString) -> list[Floats]:
    """Return the ends of each straight part of a route."""
    pairs = itertools.pairwise(shapely.get_coordinates(route))
    return [np.array(ends) for ends in pairs if math.dist(*ends) > 1e-3]


def _corner(a: _End, b: _End) -> Floats | None:
    """Return where the lines of two ends cross, if that is ahead of both."""
    if abs(a.outward @ b.outward) > 0.95:
        return None
    distances = np.linalg.solve(np.column_stack([a.outward, -b.outward]), b.point - a.point)
    return np.asarray(a.point + distances[0] * a.outward) if distances.min() > -1 else None


def _face_each_other(a: _End, b: _End, max_distance: float) -> bool:
    step = b.point - a.point
    is_ahead = step @ a.outward > -1 and step @ b.outward < 1
    return bool(a.segment is not b.segment and is_ahead and 0 < math.hypot(*step) < max_distance)


def _is_near_miss(a: _End, b: _End, tolerance: float) -> bool:
    corner = _corner(a, b)
    if corner is not None:
        return min(math.dist(corner, a.point), math.dist(corner, b.point)) < tolerance
    lateral_offset = abs((b.point - a.point) @ (-a.outward[1], a.outward[0]))
    return bool(a.outward @ b.outward < -0.95 and lateral_offset < tolerance)


def _route_between(a: _End, b: _End) -> LineString:
    """Return the route through the corner of two ends, or the straight one if that would be a long detour."""
    corner = _corner(a, b)
    if corner is None or math.dist(corner, a.point) + math.dist(corner, b.point) > 2 * math.dist(a.point, b.point):
        return LineString([a.point, b.point])
    return LineString([a.point, corner, b.point])


def _direct_routes(ends: list[_End], max_distance: float) -> list[LineString]:
    return [_route_between(a, b) for a, b in itertools.combinations(ends, 2) if _face_each_other(a, b, max_distance)]


def _pixel_graph(is_open: Mask) -> sparse.csr_array:
    """Return the 8-connected graph of the open cells, in row order, with Euclidean weights."""
    count = int(is_open.sum())
    nodes = np.full(is_open.shape, -1)
    nodes[is_open] = np.arange(count)
    nodes = np.pad(nodes, 1, constant_values=-1)
    rows, columns = np.nonzero(nodes >= 0)
    graph = sparse.csr_array((count, count))
    for down, right in ((0, 1), (1, -1), (1, 0), (1, 1)):
        targets = nodes[rows + down, columns + right]
        sources = np.flatnonzero(targets >= 0)
        weights = np.full(len(sources), math.hypot(down, right))
        graph += sparse.csr_array((weights, (sources, targets[sources])), graph.shape)
    return graph
