"""Growing convex outlines by a radius, with as few corners as a tolerance allows.

Where a body can be: the ground, less its obstacles grown by the body's radius.
"""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import shapely

from simgen.core.kernel import Floats, Ints, kernel
from simgen.world.ground import Hazard, find_hazards
from simgen.world.navigation import Body
from simgen.world.origin import ImportOrigin
from simgen.world.outlines import silhouette
from simgen.world.world import Bounds, SceneObject, World

_ARC = math.radians(30)

INFLATION_ERROR = 1.1 * (1 - math.cos(_ARC / 2))
"""How far a grown outline may cut inside the true one, as a share of the radius."""


def inflate(pieces: np.ndarray, radius: float) -> np.ndarray:
    """Convex, counter-clockwise polygons grown by `radius`. Every corner lies on the true outline."""
    points = shapely.get_coordinates(pieces)
    ends = np.cumsum(shapely.get_num_coordinates(pieces), dtype=np.int64)
    grown, owners = _grow(points, ends, radius)
    return np.asarray(shapely.polygons(shapely.linearrings(grown, indices=owners)) if len(pieces) else pieces)


@kernel
def _grow(points: Floats, ends: Ints, radius: float) -> tuple[Floats, Ints]:
    grown = np.empty((2 * len(points) + 14 * len(ends), 2))
    owners = np.empty(len(grown), np.int64)
    used = 0
    for piece in range(len(ends)):
        ring = points[ends[piece - 1] if piece else 0 : ends[piece]]
        fine = _offset(ring, radius)
        at = 0
        while at < len(fine) - 1:
            grown[used], owners[used] = fine[at], piece
            used += 1
            to = at + 1
            while to + 1 < len(fine) and _cut(ring, radius, fine[at], fine[to + 1]) <= INFLATION_ERROR * radius:
                to += 1
            at = to
    return grown[:used], owners[:used]


@kernel
def _offset(ring: Floats, radius: float) -> Floats:
    """A closed ring's true outline at both ends of each edge, and at least every `_ARC` round each corner."""
    sides = len(ring) - 1
    fine = np.empty((2 * sides + 14, 2))
    used = 0
    normal = math.atan2(ring[sides - 1, 0] - ring[0, 0], ring[0, 1] - ring[sides - 1, 1])
    for corner in range(sides):
        following = math.atan2(ring[corner, 0] - ring[corner + 1, 0], ring[corner + 1, 1] - ring[corner, 1])
        turn = max(0.0, (following - normal + math.pi / 2) % (2 * math.pi) - math.pi / 2)
        chords = math.ceil(turn / _ARC - 1e-6)
        for step in range(min(chords + 1, len(fine) - 1 - used)):
            angle = normal + turn * step / max(1, chords)
            fine[used] = ring[corner, 0] + radius * math.cos(angle), ring[corner, 1] + radius * math.sin(angle)
            used += 1
        normal = following
    fine[used] = fine[0]
    return fine[: used + 1]


@kernel
def _cut(ring: Floats, radius: float, start: Floats, end: Floats) -> float:
    """How far the true outline reaches beyond a chord of it."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    reach = -math.inf
    for corner in range(len(ring)):
        reach = max(reach, (ring[corner, 0] - start[0]) * dy - (ring[corner, 1] - start[1]) * dx)
    return reach / math.sqrt(dx * dx + dy * dy) + radius


MARGIN = 0.05
"""The room to spare, in metres on each side of the body, along the route of every sampled episode."""

# Growing by a hair under the radius keeps a body that touches an obstacle strictly inside free space.
_HAIR = 1e-4
_WORTH_SHARING = 200

Obstacle = SceneObject | Hazard


class FreeSpace:
    """A world seen from above, cut down to what lies within its body's height.

    `pieces` are the convex outlines of all that stops the body, and `owners` has the obstacle of each.
    `hazards` are the world's own unless others are given.
    """

    def __init__(self, world: World, hazards: Sequence[Hazard] | None = None) -> None:
        self.hazards = find_hazards(world) if hazards is None else hazards
        self.radius = world.body.radius
        self.ground = shapely.box(*world.bounds)
        low, high = world.body.clearance, world.body.height
        shared = len(world.imported) if len(world.objects) > len(world.imported) > _WORTH_SHARING else 0
        # The variations of an imported map take their own obstacles out of the map's free space.
        self._bare = _bare(world.objects[:shared], world.bounds, world.body) if shared else None
        rings: list[tuple[Obstacle, Floats]] = []
        rings += [(item, ring) for item in world.objects[shared:] for ring in silhouette(item, low, high)]
        rings += [(hazard, ring) for hazard in self.hazards for ring in _triangles(hazard.area)]
        self._own = _polygons([ring for _, ring in rings])
        self.owners: list[Obstacle] = [*(self._bare.owners if self._bare else ()), *(item for item, _ in rings)]
        self.pieces: np.ndarray = np.concatenate([self._bare.pieces, self._own]) if self._bare else self._own

    @cached_property
    def floor(self) -> shapely.Geometry:
        """The ground that no obstacle covers."""
        whole = self._bare.floor if self._bare else self.ground
        return self._less(whole, self._own)

    @staticmethod
    def _less(area: shapely.Geometry, obstacles: Sequence[shapely.Polygon] | np.ndarray) -> shapely.Geometry:
        return shapely.simplify(area.difference(shapely.disjoint_subset_union_all(obstacles)), 1e-7)

    @cached_property
    def regions(self) -> list[shapely.Polygon]:
        """The connected regions in which the body's centre can be, largest first."""
        return self._regions(self.radius, self._bare.regions if self._bare else None)

    @cached_property
    def regions_with_margin(self) -> list[shapely.Polygon]:
        """The same with `MARGIN` to spare."""
        return self._regions(self.radius + MARGIN, self._bare.regions_with_margin if self._bare else None)

    def _regions(self, radius: float, bare: list[shapely.Polygon] | None) -> list[shapely.Polygon]:
        """Corners are rounded with chords, which cut inside the true arc.

        So every place that the body can reach lies in a region. The chords would also open gaps that are
        a few millimetres too narrow, and those are plugged by their exact width.
        """
        grown = inflate(self._own, radius - _HAIR)
        plugs = self._plugs(2 * (radius - INFLATION_ERROR * radius - _HAIR), 2 * radius)
        inner = self.ground.buffer(_HAIR - radius, join_style="mitre") if bare is None else shapely.MultiPolygon(bare)
        free = self._less(inner, [*grown, *plugs])
        parts = [part for part in shapely.get_parts(free) if part.area > 1e-8]
        return sorted(parts, key=lambda part: (-round(part.area, 6), part.bounds))

    def _plugs(self, narrowest: float, widest: float) -> list[shapely.Polygon]:
        first, second, widths = self._neighbours
        chosen = (widths > narrowest) & (widths < widest - 1e-9)
        return list(shapely.buffer(shapely.shortest_line(first[chosen], second[chosen]), _HAIR, quad_segs=1))

    @cached_property
    def _neighbours(self) -> tuple[np.ndarray, np.ndarray, Floats]:
        """Pairs of pieces, or sides of the ground, that may be too close to pass between, and their distances."""
        corners = shapely.get_coordinates(self.ground)
        solids = np.concatenate([self.pieces, shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1))])
        reach = 2 * (self.radius + MARGIN)
        known = len(self.pieces) - len(self._own)
        boxes = shapely.box(*(shapely.bounds(solids[known:]) + np.array([-reach, -reach, reach, reach])).T)
        first, second = shapely.STRtree(solids).query(boxes) + np.array([[known], [0]])
        once = (first < second) | (second < known)
        first, second = solids[first[once]], solids[second[once]]
        return first, second, shapely.distance(first, second)

    @cached_property
    def _index(self) -> shapely.STRtree:
        return shapely.STRtree(self.pieces)

    def obstruction(self, x: float, y: float) -> str | None:
        """Why the body cannot stand at a point, as the end of a sentence about it. None if it can."""
        point = shapely.Point(x, y)
        if not self.ground.covers(point):
            return "lies off the ground"
        needs = f"and the body's radius is {self.radius:g} m"
        if (gap := self.ground.exterior.distance(point)) < self.radius - 1e-9:
            return f"is {gap:.2f} m from the edge of the ground, {needs}"
        near = np.sort(self._index.query(point, "dwithin", self.radius))
        gaps = shapely.distance(self.pieces[near], point)
        if len(gaps) and gaps.min() < self.radius - 1e-9:
            owner = self.owners[int(near[gaps.argmin()])]
            if gaps.min() > 0:
                return f"is {gaps.min():.2f} m from {owner.id}, {needs}"
            if isinstance(owner, Hazard):
                return f"is in {owner.id}, where the robot cannot drive"
            return f"is inside {owner.id}"
        return None


@lru_cache(maxsize=8)
def _bare(objects: tuple[SceneObject, ...], bounds: Bounds, body: Body) -> FreeSpace:
    return FreeSpace(World(bounds, objects, ImportOrigin("", "", ""), body=body), hazards=())


def _triangles(area: shapely.Geometry) -> list[Floats]:
    """Counter-clockwise triangles that cover an area exactly."""
    triangles = shapely.orient_polygons(shapely.get_parts(shapely.constrained_delaunay_triangles(area)))
    return list(shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3])


def _polygons(outlines: list[Floats]) -> np.ndarray:
    if not outlines:
        return np.empty(0, dtype=object)
    owners = np.repeat(np.arange(len(outlines)), [len(outline) for outline in outlines])
    return np.asarray(shapely.polygons(shapely.linearrings(np.concatenate(outlines), indices=owners)))


def boundary_rings(area: shapely.Geometry | list[shapely.Polygon]) -> list[Floats]:
    """The closed boundaries of an area, each running with the area on its left."""
    oriented = shapely.orient_polygons(shapely.get_parts(area))
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(oriented) if not ring.is_empty]
