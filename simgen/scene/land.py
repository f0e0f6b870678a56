"""Generators of outdoor layouts: street grids with their blocks and lots, networks of paths, and rounded patches.

An `axis` is 0 for x and 1 for y. A box is (x min, y min, x max, y max), so `box[axis]` and `box[axis + 2]` are its
extent along an axis.
"""

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

import shapely
from scipy.cluster.hierarchy import DisjointSet

from simgen.scene.floor_plan.partition import extent
from simgen.scene.geometry import Outline
from simgen.world.assets import Vec2
from simgen.world.world import Bounds

EDGE_BLOCK_SHARE = 0.7
"""How shallow a block at the edge of the ground may be, as a share of a block's minimum side."""

_DASH_LENGTH = 2.5
_DASH_PITCH = 6.0
_DASH_WIDTH = 0.14
_STRIPE_WIDTH = 0.5
# The distances from a junction at which a crossing starts and ends.
_CROSSING = (1.0, 3.6)
# For each direction in degrees, the index in a box of the side that lies that way.
_SIDE_INDEX = {180: 0, 270: 1, 0: 2, 90: 3}

_JUNCTION_CANDIDATES = 12
_MIN_PATH_ANGLE = 40.0

_Link = tuple[Vec2, Vec2]


@dataclass(frozen=True)
class StreetBlock:
    """The land between roads, kerb to kerb. `fronts` are the directions, in degrees, in which it has a road."""

    box: Bounds
    fronts: tuple[int, ...]

    def inset(self, pavement: float) -> Bounds:
        """The box that is left inside a pavement of some width along each road."""
        sides = list(self.box)
        for front in self.fronts:
            index = _SIDE_INDEX[front]
            sides[index] += pavement if index < 2 else -pavement
        x0, y0, x1, y1 = (round(side, 4) for side in sides)
        return x0, y0, x1, y1

    def kerbs(self) -> list[Outline]:
        """The block's edges along roads, each directed with the block on its left."""
        x0, y0, x1, y1 = self.box
        edges = {
            270: ((x0, y0), (x1, y0)),
            0: ((x1, y0), (x1, y1)),
            90: ((x1, y1), (x0, y1)),
            180: ((x0, y1), (x0, y0)),
        }
        return [edges[front] for front in self.fronts]


@dataclass(frozen=True)
class Road:
    """A straight road along an axis. `junctions` says whether its low end and its high end meet another road."""

    box: Bounds
    axis: int
    junctions: tuple[bool, bool]

    def markings(self) -> Iterator[Bounds]:
        """The dashes of its centre line, and the stripes of a crossing at each junction."""
        start, end = self.box[self.axis :: 2]
        low, high = self.box[1 - self.axis :: 2]
        middle = (low + high) / 2
        dashes = int((end - start - 8) / _DASH_PITCH)
        for index in range(dashes):
            at = (start + end) / 2 + (index - (dashes - 1) / 2) * _DASH_PITCH
            yield self._box(_around(at, _DASH_LENGTH), _around(middle, _DASH_WIDTH))
        stripes = int((high - low) / (2 * _STRIPE_WIDTH))
        crossings = (start + _CROSSING[0], start + _CROSSING[1]), (end - _CROSSING[1], end - _CROSSING[0])
        for crossing in itertools.compress(crossings, self.junctions):
            for index in range(stripes):
                at = middle + (index - (stripes - 1) / 2) * 2 * _STRIPE_WIDTH
                yield self._box(crossing, _around(at, _STRIPE_WIDTH))

    def _box(self, along: Vec2, across: Vec2) -> Bounds:
        (x0, x1), (y0, y1) = (across, along) if self.axis else (along, across)
        return x0, y0, x1, y1


def _around(centre: float, size: float) -> Vec2:
    return centre - size / 2, centre + size / 2


def _with_side(box: Bounds, index: int, value: float) -> Bounds:
    x0, y0, x1, y1 = (value if each == index else old for each, old in enumerate(box))
    return x0, y0, x1, y1


def _with_span(box: Bounds, axis: int, low: float, high: float) -> Bounds:
    return _with_side(_with_side(box, axis, low), axis + 2, high)


def plan_streets(
    ground: Vec2, side_range: Vec2, width: float, rng: random.Random
) -> tuple[list[Road], list[StreetBlock]]:
    """Split the ground recursively by roads of some `width`, into blocks whose sides are mostly within `side_range`.

    A block at the edge of the ground may be shallower. A road often lines up with an earlier one, so there are
    crossroads as well as T-junctions.
    """
    min_side, max_side = side_range
    roads: list[Road] = []
    blocks = []
    queue = [StreetBlock((0.0, 0.0, *ground), ())]
    while queue:
        block = queue.pop(0)
        max_unsplit = rng.uniform((min_side + max_side) / 2, max_side) if roads else 0.0
        ranges = [_road_range(block, axis, min_side, width) for axis in (0, 1)]
        axes = [
            axis for axis, (low, high) in enumerate(ranges) if extent(block.box, axis) > max_unsplit and low <= high
        ]
        if roads:
            # A new road must meet one that is there already.
            axes = [axis for axis in axes if any(_junctions(block, axis))]
        if not axes:
            blocks.append(block)
            continue
        axis = max(axes, key=lambda axis: extent(block.box, axis) * rng.uniform(0.7, 1.4))
        low, high = ranges[axis]
        aligned = [road.box[axis] for road in roads if road.axis != axis and low <= road.box[axis] <= high]
        start = rng.choice(aligned) if aligned and rng.random() < 0.5 else round(rng.uniform(low, high), 1)
        end = round(start + width, 4)
        roads.append(Road(_with_span(block.box, axis, start, end), 1 - axis, _junctions(block, axis)))
        queue += [
            StreetBlock(_with_side(block.box, axis + 2, start), tuple(sorted({*block.fronts, 90 * axis}))),
            StreetBlock(_with_side(block.box, axis, end), tuple(sorted({*block.fronts, 90 * axis + 180}))),
        ]
    return roads, blocks


def _road_range(block: StreetBlock, axis: int, min_side: float, width: float) -> Vec2:
    """The range of coordinates at which a road that splits a block along an axis can start."""
    low_margin = min_side if 90 * axis + 180 in block.fronts else EDGE_BLOCK_SHARE * min_side
    high_margin = min_side if 90 * axis in block.fronts else EDGE_BLOCK_SHARE * min_side
    return block.box[axis] + low_margin, block.box[axis + 2] - high_margin - width


def _junctions(block: StreetBlock, axis: int) -> tuple[bool, bool]:
    """Whether the low end and the high end of a road that splits a block along an axis meet another road."""
    return 270 - 90 * axis in block.fronts, 90 - 90 * axis in block.fronts


def divide_into_lots(block: StreetBlock, width_range: Vec2, rng: random.Random) -> list[StreetBlock]:
    """A row of lots along a block's longest front. In a deep block, what lies behind the row is divided in turn."""
    min_width, max_width = width_range
    row = block.box
    front = max(block.fronts, key=lambda front: extent(row, 1 - _SIDE_INDEX[front] % 2))
    other_fronts = tuple(other for other in block.fronts if other != front)
    side = _SIDE_INDEX[front]
    depth = extent(row, side % 2)
    behind = []
    if other_fronts and depth >= 2 * min_width:
        row_depth = min(depth / 2, 1.1 * max_width)
        back = round(row[side] + (row_depth if side < 2 else -row_depth), 1)
        behind = divide_into_lots(StreetBlock(_with_side(row, side, back), other_fronts), width_range, rng)
        row = _with_side(row, (side + 2) % 4, back)
    axis = 1 - side % 2
    length = extent(row, axis)
    count = max(1, min(int(length / min_width), round(length / rng.uniform(min_width, max_width))))
    min_width = min(min_width, length)
    shares = [rng.uniform(0.5, 1.5) for _ in range(count)]
    lots = []
    start = row[axis]
    for share in shares:
        end = start + min_width + (length - count * min_width) * share / sum(shares)
        lots.append(StreetBlock(_with_span(row, axis, round(start, 2), round(end, 2)), (front,)))
        start = end
    return lots + behind


def smooth_line(points: Outline) -> Outline:
    """A curve between the same ends, by three rounds of Chaikin's corner cutting."""
    if len(points) <= 2:
        return points
    for _ in range(3):
        inner = [
            (a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share)
            for a, b in itertools.pairwise(points)
            for share in (0.25, 0.75)
        ]
        points = (points[0], *inner[1:-1], points[-1])
    return points


def wobbly_circle(centre: Vec2, radius: float, wobble: float, rng: random.Random) -> shapely.Polygon:
    """A circle whose radius varies with the angle by up to the share `wobble`."""
    waves = [(lobes, rng.uniform(0, math.tau), wobble * rng.random() / 2) for lobes in (2, 3)]
    corners = []
    for index in range(32):
        angle = math.tau * index / 32
        reach = radius * (1 + sum(amplitude * math.sin(lobes * angle + phase) for lobes, phase, amplitude in waves))
        corners.append((centre[0] + reach * math.cos(angle), centre[1] + reach * math.sin(angle)))
    return shapely.Polygon(corners)


def plan_paths(ground: Vec2, stops: list[Vec2], entrances: int, loops: int, rng: random.Random) -> list[Outline]:
    """Winding lines that join the `stops` and some random junctions to each other and to the edge of the ground."""
    nodes = _add_junctions(ground, stops, loops, rng)
    links = _connect(nodes, loops)
    gates: list[Vec2] = []
    for _ in range(entrances):
        # A junction that leads nowhere else gets an entrance first.
        start = min(nodes, key=lambda node: int(node in stops) + _degree(node, links) + rng.random())
        gates.append(_nearest_gate(start, ground, gates, links))
        links.append((gates[-1], start))
    while len(links) > 1:
        dead_end = next((node for node in nodes if node not in stops and _degree(node, links) == 1), None)
        if dead_end is None:
            break
        links = [link for link in links if dead_end not in link]
    return [_winding_line(a, b, rng) for a, b in links]


def _add_junctions(ground: Vec2, stops: list[Vec2], loops: int, rng: random.Random) -> list[Vec2]:
    """The stops, and more points that are spread out by best-candidate sampling."""
    width, depth = ground
    count = max(len(stops) + 1, min(24, 2 + loops + round(width * depth / 900)))
    nodes = list(stops)
    while len(nodes) < count:
        candidates = [
            (width * rng.uniform(0.15, 0.85), depth * rng.uniform(0.15, 0.85)) for _ in range(_JUNCTION_CANDIDATES)
        ]
        nodes.append(max(candidates, key=lambda point: min((math.dist(point, node) for node in nodes), default=0)))
    return nodes


def _connect(nodes: list[Vec2], loops: int) -> list[_Link]:
    """A minimum spanning tree by Kruskal's algorithm, and up to `loops` more short links."""
    pairs = sorted(itertools.combinations(nodes, 2), key=lambda pair: math.dist(*pair))
    components = DisjointSet(nodes)
    links = [(a, b) for a, b in pairs if components.merge(a, b)]
    for pair in pairs:
        if len(links) < len(nodes) - 1 + loops and not _conflicts(pair, links):
            links.append(pair)
    return links


def _nearest_gate(start: Vec2, ground: Vec2, gates: list[Vec2], links: list[_Link]) -> Vec2:
    """A point just off the ground, straight out from `start`, and if possible clear of the other gates and links."""
    x, y = start
    width, depth = ground
    candidates = [(x, -1.0), (x, depth + 1), (-1.0, y), (width + 1, y)]
    apart = [gate for gate in candidates if all(math.dist(gate, other) > min(ground) / 3 for other in gates)]
    return min(apart or candidates, key=lambda gate: (_conflicts((start, gate), links), math.dist(start, gate)))


def _degree(node: Vec2, links: list[_Link]) -> int:
    return sum(node in link for link in links)


def _conflicts(new: _Link, links: list[_Link]) -> bool:
    return any(_links_conflict(new, link) for link in links)


def _links_conflict(first: _Link, second: _Link) -> bool:
    """Whether two links cross, or leave a junction in nearly the same direction."""
    for a, b in itertools.product((first, first[::-1]), (second, second[::-1])):
        if a[0] == b[0]:
            one, other = (math.degrees(math.atan2(end[1] - start[1], end[0] - start[0])) for start, end in (a, b))
            return abs((one - other + 180) % 360 - 180) < _MIN_PATH_ANGLE
    return bool(shapely.LineString(first).intersects(shapely.LineString(second)))


def _winding_line(start: Vec2, end: Vec2, rng: random.Random) -> Outline:
    dx, dy = end[0] - start[0], end[1] - start[1]
    bends = []
    for share in (1 / 3, 2 / 3):
        aside = rng.uniform(-0.16, 0.16)
        bends.append((start[0] + dx * share - dy * aside, start[1] + dy * share + dx * aside))
    return smooth_line((start, *bends, end))
