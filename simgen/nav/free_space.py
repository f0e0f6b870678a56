"""Where a body can be: the ground, less its obstacles inflated by the body's radius."""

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

MARGIN = 0.05
"""The clearance, in metres on each side of the body, along the route of every sampled episode."""

_MAX_ARC = math.radians(30)

INFLATION_ERROR = 1.1 * (1 - math.cos(_MAX_ARC / 2))
"""How far an inflated outline may cut inside the true one, as a fraction of the radius."""

# Inflating by this much less than the radius keeps a body that touches an obstacle strictly inside free space.
_TOLERANCE = 1e-4
# An imported map with more objects than this has its free space computed once, for all of its variations.
_MIN_SHARED_OBJECTS = 200

Obstacle = SceneObject | Hazard


class FreeSpace:
    """A world's obstacles and free regions, seen from above. Only geometry within the body's height counts.

    Attributes:
        hazards: The areas that the body cannot drive on. They are the world's own unless others are given.
        radius: The body's radius, in metres.
        ground: The rectangle of the world's bounds.
        pieces: The convex outlines of everything that stops the body.
        owners: The obstacle that each piece belongs to.
    """

    def __init__(self, world: World, hazards: Sequence[Hazard] | None = None) -> None:
        self.hazards = find_hazards(world) if hazards is None else hazards
        self.radius = world.body.radius
        self.ground = shapely.box(*world.bounds)

        # A variation of an imported map subtracts only its own obstacles from the map's free space.
        self._base = None
        objects = world.objects
        imported = len(world.imported)
        if len(objects) > imported > _MIN_SHARED_OBJECTS:
            self._base = _base_free_space(objects[:imported], world.bounds, world.body)
            objects = objects[imported:]

        low, high = world.body.clearance, world.body.height
        outlines: list[tuple[Obstacle, Floats]] = []
        outlines += [(item, ring) for item in objects for ring in silhouette(item, low, high)]
        outlines += [(hazard, ring) for hazard in self.hazards for ring in _triangulate(hazard.area)]
        self._own_pieces = _polygons([ring for _, ring in outlines])
        self.pieces: np.ndarray = self._own_pieces
        self.owners: list[Obstacle] = [owner for owner, _ in outlines]
        if self._base:
            self.pieces = np.concatenate([self._base.pieces, self.pieces])
            self.owners = self._base.owners + self.owners

    @cached_property
    def floor(self) -> shapely.Geometry:
        """The ground that no obstacle covers."""
        return subtract(self._base.floor if self._base else self.ground, self._own_pieces)

    @cached_property
    def regions(self) -> list[shapely.Polygon]:
        """The connected regions in which the body's centre can be, largest first."""
        return self._regions(self.radius, self._base.regions if self._base else None)

    @cached_property
    def regions_with_margin(self) -> list[shapely.Polygon]:
        """The regions for a body that is `MARGIN` larger, largest first."""
        return self._regions(self.radius + MARGIN, self._base.regions_with_margin if self._base else None)

    def obstruction(self, x: float, y: float) -> str | None:
        """Return why the body cannot stand at a point, as the end of a sentence about it, or None if it can."""
        point = shapely.Point(x, y)
        if not self.ground.covers(point):
            return "lies off the ground"
        needs = f"and the body's radius is {self.radius:g} m"
        to_edge = self.ground.exterior.distance(point)
        if to_edge < self.radius - 1e-9:
            return f"is {to_edge:.2f} m from the edge of the ground, {needs}"
        near = np.sort(self._tree.query(point, "dwithin", self.radius))
        gaps = shapely.distance(self.pieces[near], point)
        if len(gaps) and gaps.min() < self.radius - 1e-9:
            owner = self.owners[int(near[gaps.argmin()])]
            if gaps.min() > 0:
                return f"is {gaps.min():.2f} m from {owner.id}, {needs}"
            if isinstance(owner, Hazard):
                return f"is in {owner.id}, where the robot cannot drive"
            return f"is inside {owner.id}"
        return None

    def _regions(self, radius: float, base_regions: list[shapely.Polygon] | None) -> list[shapely.Polygon]:
        """Return the free regions of a disc.

        Corners are rounded with chords, which cut inside the true arc, so every place that the disc can reach lies
        in a region. The chords would also open gaps that are a few millimetres too narrow, and those are plugged.
        """
        inflated = inflate(self._own_pieces, radius - _TOLERANCE)
        plugs = self._plugs(2 * (radius - INFLATION_ERROR * radius - _TOLERANCE), 2 * radius)
        if base_regions is None:
            bounding_area = self.ground.buffer(_TOLERANCE - radius, join_style="mitre")
        else:
            bounding_area = shapely.MultiPolygon(base_regions)
        free = subtract(bounding_area, [*inflated, *plugs])
        parts = [part for part in shapely.get_parts(free) if part.area > 1e-8]
        return sorted(parts, key=lambda part: (-round(part.area, 6), part.bounds))

    def _plugs(self, narrowest: float, widest: float) -> list[shapely.Polygon]:
        """Return a thin polygon across each gap whose width is in a range."""
        first, second, widths = self._close_pairs
        chosen = (widths > narrowest) & (widths < widest - 1e-9)
        return list(shapely.buffer(shapely.shortest_line(first[chosen], second[chosen]), _TOLERANCE, quad_segs=1))

    @cached_property
    def _close_pairs(self) -> tuple[np.ndarray, np.ndarray, Floats]:
        """Pairs of pieces, or sides of the ground, that may be too close to pass between, and their distances."""
        corners = shapely.get_coordinates(self.ground)
        sides = shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1))
        solids = np.concatenate([self.pieces, sides])
        reach = 2 * (self.radius + MARGIN)
        # Pairs within the base map are already plugged in its own regions.
        base_count = len(self.pieces) - len(self._own_pieces)
        boxes = shapely.box(*(shapely.bounds(solids[base_count:]) + np.array([-reach, -reach, reach, reach])).T)
        first, second = shapely.STRtree(solids).query(boxes) + np.array([[base_count], [0]])
        unique = (first < second) | (second < base_count)
        first, second = solids[first[unique]], solids[second[unique]]
        return first, second, shapely.distance(first, second)

    @cached_property
    def _tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.pieces)


def subtract(area: shapely.Geometry, obstacles: Sequence[shapely.Polygon] | np.ndarray) -> shapely.Geometry:
    """Return an area without some obstacles, and without collinear vertices."""
    return shapely.simplify(area.difference(shapely.disjoint_subset_union_all(obstacles)), 1e-7)


def boundary_rings(area: shapely.Geometry | list[shapely.Polygon]) -> list[Floats]:
    """Return the closed boundaries of an area, each running with the area on its left."""
    oriented = shapely.orient_polygons(shapely.get_parts(area))
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(oriented) if not ring.is_empty]


@lru_cache(maxsize=8)
def _base_free_space(objects: tuple[SceneObject, ...], bounds: Bounds, body: Body) -> FreeSpace:
    return FreeSpace(World(bounds, objects, ImportOrigin("", "", ""), body=body), hazards=())


def _triangulate(area: shapely.Geometry) -> list[Floats]:
    """Return counter-clockwise triangles that cover an area exactly."""
    triangles = shapely.orient_polygons(shapely.get_parts(shapely.constrained_delaunay_triangles(area)))
    return list(shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3])


def _polygons(outlines: list[Floats]) -> np.ndarray:
    if not outlines:
        return np.empty(0, dtype=object)
    owners = np.repeat(np.arange(len(outlines)), [len(outline) for outline in outlines])
    return np.asarray(shapely.polygons(shapely.linearrings(np.concatenate(outlines), indices=owners)))


def inflate(pieces: np.ndarray, radius: float) -> np.ndarray:
    """Return convex, counter-clockwise polygons inflated by `radius`.

    Every vertex lies on the true outline, and there are as few as `INFLATION_ERROR` allows.
    """
    if not len(pieces):
        return np.asarray(pieces)
    points = shapely.get_coordinates(pieces)
    ends = np.cumsum(shapely.get_num_coordinates(pieces), dtype=np.int64)
    vertices, owners = _inflate(points, ends, radius)
    return np.asarray(shapely.polygons(shapely.linearrings(vertices, indices=owners)))


@kernel
def _inflate(points: Floats, ends: Ints, radius: float) -> tuple[Floats, Ints]:
    """Return the inflated vertices of the rings that end at `ends`, and the index of each vertex's ring."""
    # `_offset_ring` gives at most this many points.
    vertices = np.empty((2 * len(points) + 14 * len(ends), 2))
    owners = np.empty(len(vertices), np.int64)
    max_error = INFLATION_ERROR * radius
    used = 0
    for piece in range(len(ends)):
        first = ends[piece - 1] if piece else 0
        ring = points[first : ends[piece]]
        fine = _offset_ring(ring, radius)
        start = 0
        while start < len(fine) - 1:
            vertices[used] = fine[start]
            owners[used] = piece
            used += 1
            end = start + 1
            while end + 1 < len(fine) and _chord_error(ring, radius, fine[start], fine[end + 1]) <= max_error:
                end += 1
            start = end
    return vertices[:used], owners[:used]


@kernel
def _offset_ring(ring: Floats, radius: float) -> Floats:
    """Return points of a closed ring's true offset: at both ends of each edge, and every `_MAX_ARC` around corners."""
    sides = len(ring) - 1
    # A convex ring turns through 12 arcs of `_MAX_ARC` in all. One more point closes it, and one is spare.
    fine = np.empty((2 * sides + 14, 2))
    used = 0
    normal = math.atan2(ring[sides - 1, 0] - ring[0, 0], ring[0, 1] - ring[sides - 1, 1])
    for corner in range(sides):
        next_normal = math.atan2(ring[corner, 0] - ring[corner + 1, 0], ring[corner + 1, 1] - ring[corner, 1])
        turn = max(0.0, (next_normal - normal + math.pi / 2) % (2 * math.pi) - math.pi / 2)
        chords = math.ceil(turn / _MAX_ARC - 1e-6)
        for step in range(min(chords + 1, len(fine) - 1 - used)):
            angle = normal + turn * step / max(1, chords)
            fine[used] = ring[corner, 0] + radius * math.cos(angle), ring[corner, 1] + radius * math.sin(angle)
            used += 1
        normal = next_normal
    fine[used] = fine[0]
    return fine[: used + 1]


@kernel
def _chord_error(ring: Floats, radius: float, start: Floats, end: Floats) -> float:
    """Return how far the true offset of a ring reaches beyond a chord of it."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    reach = -math.inf
    for corner in range(len(ring)):
        reach = max(reach, (ring[corner, 0] - start[0]) * dy - (ring[corner, 1] - start[1]) * dx)
    return reach / math.sqrt(dx * dx + dy * dy) + radius
