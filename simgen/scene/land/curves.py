"""Shapes that no ruler drew: winding lines, networks of paths, and blobs."""

import itertools
import math
import random

import shapely

from simgen.scene.spec import Outline
from simgen.world.assets import Vec2

_CANDIDATES = 12
_LEAST_ANGLE = 40.0


def smooth(points: Outline) -> Outline:
    """A curve between the same ends, made by cutting each corner three times (Chaikin's method)."""
    for _ in range(3 if len(points) > 2 else 0):
        inner = [
            (a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share)
            for a, b in itertools.pairwise(points)
            for share in (0.25, 0.75)
        ]
        points = (points[0], *inner[1:-1], points[-1])
    return points


def blob(centre: Vec2, radius: float, wobble: float, rng: random.Random) -> shapely.Polygon:
    """A circle whose radius swells and shrinks by up to the share `wobble`."""
    waves = [(lobes, rng.uniform(0, math.tau), wobble * rng.random() / 2) for lobes in (2, 3)]
    corners = []
    for angle in (math.tau * index / 32 for index in range(32)):
        reach = radius * (1 + sum(height * math.sin(lobes * angle + phase) for lobes, phase, height in waves))
        corners.append((centre[0] + reach * math.cos(angle), centre[1] + reach * math.sin(angle)))
    return shapely.Polygon(corners)


def plan_paths(ground: Vec2, through: list[Vec2], entrances: int, loops: int, rng: random.Random) -> list[Outline]:
    """Winding lines that join some junctions, which include the points `through`, to each other and to the edge."""
    width, depth = ground
    nodes = list(through)
    while len(nodes) < max(len(through) + 1, min(24, 2 + loops + round(width * depth / 900))):
        options = [(width * rng.uniform(0.15, 0.85), depth * rng.uniform(0.15, 0.85)) for _ in range(_CANDIDATES)]
        nodes.append(max(options, key=lambda option: min((math.dist(option, node) for node in nodes), default=0)))
    links, group = [], {node: node for node in nodes}
    pairs = sorted(itertools.combinations(nodes, 2), key=lambda pair: math.dist(*pair))
    for a, b in pairs:
        if (old := group[a]) != group[b]:
            group = {node: group[b] if label == old else label for node, label in group.items()}
            links.append((a, b))
    for pair in pairs:
        if len(links) < len(nodes) - 1 + loops and not any(_crowds(pair, link) for link in links):
            links.append(pair)
    gates: list[Vec2] = []
    for _ in range(entrances):
        # A junction that leads nowhere else gets an entrance first.
        x, y = start = min(nodes, key=lambda node: (node in through) + _degree(node, links) + rng.random())
        exits = [(x, -1.0), (x, depth + 1), (-1.0, y), (width + 1, y)]
        exits = [gate for gate in exits if all(math.dist(gate, other) > min(ground) / 3 for other in gates)] or exits
        gates.append(
            min(exits, key=lambda gate: (any(_crowds((start, gate), link) for link in links), math.dist(start, gate)))
        )
        links.append((gates[-1], start))
    while len(links) > 1 and (stub := next((n for n in nodes if n not in through and _degree(n, links) == 1), None)):
        links = [link for link in links if stub not in link]
    return [_winding(a, b, rng) for a, b in links]


def _degree(node: Vec2, links: list[tuple[Vec2, Vec2]]) -> int:
    return sum(node in link for link in links)


def _crowds(first: tuple[Vec2, Vec2], second: tuple[Vec2, Vec2]) -> bool:
    """Whether two links cross, or leave a junction in nearly the same direction."""
    for a, b in itertools.product((first, first[::-1]), (second, second[::-1])):
        if a[0] == b[0]:
            one, other = (math.degrees(math.atan2(end[1] - start[1], end[0] - start[0])) for start, end in (a, b))
            return abs((one - other + 180) % 360 - 180) < _LEAST_ANGLE
    return bool(shapely.LineString(first).intersects(shapely.LineString(second)))


def _winding(a: Vec2, b: Vec2, rng: random.Random) -> Outline:
    dx, dy = b[0] - a[0], b[1] - a[1]
    bends = [(share, rng.uniform(-0.16, 0.16)) for share in (1 / 3, 2 / 3)]
    return smooth((a, *((a[0] + dx * share - dy * aside, a[1] + dy * share + dx * aside) for share, aside in bends), b))
