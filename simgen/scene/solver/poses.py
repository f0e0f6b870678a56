"""Candidate poses for an object with no anchor: anywhere in a space, in its middle, at a wall or along a line."""

import bisect
import itertools
import math
import random
from collections.abc import Iterator

import shapely

from simgen.scene.geometry import Outline, Pose
from simgen.scene.solver.areas import Edge, FloorArea, FloorMap
from simgen.scene.solver.boxes import bounding_boxes
from simgen.scene.solver.layout import GAP
from simgen.scene.spec import GROUND, OUTSIDE, ObjectSpec
from simgen.world.assets import Vec2

Candidate = tuple[FloorArea, Pose]
"""A pose to try, and the area that the object must then stand within."""

# In metres.
_HANGING_GAP = 0.001
_HANGING_SIDE_GAP = 0.15
_KERB_GAP = 0.3
_OVERHANG_GAP = 0.1
_PARKING_GAP_TO_JUNCTION = 5.0

_NUDGE_DISTANCES = (0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0, 1.25, 1.5, 1.8, 2.2, 2.6, 3.0)
_NUDGE_DIRECTIONS = 16
_COST_OF_LEAVING_A_WALL = 4.0
"""An object with its back to a wall would rather slide this many times as far along it than leave it."""


def in_areas(
    spec: ObjectSpec, areas: list[FloorArea], floor_map: FloorMap, rng: random.Random, count: int
) -> Iterator[Candidate]:
    """Sample about `count` candidates in the `areas`, under any `middle`, `along` or `against` constraint."""
    sizes = [area.size for area in areas]
    if spec.middle:
        area = rng.choices(areas, sizes)[0]
        for pose in itertools.islice(_in_the_middle(spec, area, rng), count):
            yield area, pose
    elif spec.along:
        lines = guide_lines(spec, floor_map)
        if not lines:
            return
        for _ in range(count):
            pose = _along(spec, lines, floor_map.ground, rng)
            yield floor_map.area_at(*pose[:2], areas), pose
    elif spec.against:
        for _ in range(count):
            area = rng.choices(areas, sizes)[0]
            if wall_pose := _against_an_edge(spec, area, rng):
                yield area, wall_pose
        has_overhang = len(bounding_boxes(spec.asset).coarse) > 1
        if has_overhang and not spec.optional:
            for area in rng.choices(areas, sizes, k=count):
                if wall_pose := _set_back_from_an_edge(spec, area, rng):
                    yield area, wall_pose
    else:
        for _ in range(count):
            area = rng.choices(areas, sizes)[0]
            yield area, (*area.sample_point(rng), 0.0, sample_yaw(spec, area, rng))


def near_target(spec: ObjectSpec, target: Pose) -> Iterator[Pose]:
    """A target pose, and then poses ever further from it. A hung object only slides along its wall."""
    yield target
    x, y, z, yaw = target
    moves = []
    for direction in range(_NUDGE_DIRECTIONS):
        is_sideways = direction % (_NUDGE_DIRECTIONS // 2) == _NUDGE_DIRECTIONS // 4
        if is_sideways or not spec.is_hung:
            cost = _COST_OF_LEAVING_A_WALL if spec.against and not is_sideways else 1.0
            angle = math.radians(yaw) + math.tau * direction / _NUDGE_DIRECTIONS
            moves += [(distance * cost, distance, angle) for distance in _NUDGE_DISTANCES]
    for _, distance, angle in sorted(moves):
        yield x + distance * math.cos(angle), y + distance * math.sin(angle), z, yaw


def sample_yaw(spec: ObjectSpec, area: FloorArea, rng: random.Random) -> float:
    """The yaw that was asked for, or else one that is square to the walls in a room, and at any angle outside."""
    yaw = rng.randrange(0, 360, 90 if area.room else 1)
    return float(yaw if spec.yaw is None else spec.yaw)


def back_to_edge(spec: ObjectSpec, edge: Edge, along: float, gap: float = GAP) -> Pose:
    """The pose with its back a `gap` from an edge, at a distance `along` it. A hung object touches the edge."""
    (ax, ay), (bx, by) = edge
    angle = math.atan2(by - ay, bx - ax)
    cos, sin = math.cos(angle), math.sin(angle)
    out = bounding_boxes(spec.asset).back + (_HANGING_GAP if spec.is_hung else gap)
    return ax + cos * along - sin * out, ay + sin * along + cos * out, spec.mount_height, math.degrees(angle) + 90


def _in_the_middle(spec: ObjectSpec, area: FloorArea, rng: random.Random) -> Iterator[Pose]:
    """Poses at the middle and then ever further from it. The first attempts align the long sides of object and area."""
    if set(spec.within) <= {OUTSIDE, GROUND}:
        # Paths and roads cut the ground up, but do not move its middle.
        area = area.whole
    x0, y0, x1, y1 = area.floor.bounds
    middle = area.floor.centroid
    if area.floor.convex_hull.area > 1.05 * area.size:
        middle = shapely.get_point(shapely.maximum_inscribed_circle(area.floor, 0.05), 0)
    depth, width, _ = spec.asset.size
    lengthwise = 90.0 if (x1 - x0 > y1 - y0) == (width > depth) else 0.0
    for attempt in itertools.count():
        yaw = lengthwise + 180 * rng.randrange(2)
        if attempt > 20:
            yaw += 90 * rng.randrange(2)
        share = attempt / 120
        x = middle.x + share * (x1 - x0) * rng.uniform(-1, 1)
        y = middle.y + share * (y1 - y0) * rng.uniform(-1, 1)
        yield x, y, 0.0, float(yaw if spec.yaw is None else spec.yaw)


def _against_an_edge(spec: ObjectSpec, area: FloorArea, rng: random.Random) -> Pose | None:
    """A pose with its back to a wall, or to the edge of its space. None if no edge is long enough."""
    half_width = bounding_boxes(spec.asset).width / 2 + (_HANGING_SIDE_GAP if spec.is_hung else GAP)
    edge = area.sample_edge(2 * half_width, spec.is_hung, rng)
    if edge is None:
        return None
    ends = (half_width, math.dist(*edge) - half_width)
    # Some go into corners anyway, which leaves longer stretches of wall for the rest.
    is_in_corner = spec.against == "corner" or (not spec.is_hung and rng.random() < 0.25)
    return back_to_edge(spec, edge, rng.choice(ends) if is_in_corner else rng.uniform(*ends))


def _set_back_from_an_edge(spec: ObjectSpec, area: FloorArea, rng: random.Random) -> Pose | None:
    """Like `_against_an_edge`, but set back so that a tree's crown or a lamp's arm does not reach over the edge."""
    depth, width, _ = spec.asset.size
    half_width = width / 2 + _OVERHANG_GAP
    edges = [edge for edge in area.whole.edges if math.dist(*edge) >= 2 * half_width]
    if not edges:
        return None
    edge = rng.choice(edges)
    ends = (half_width, math.dist(*edge) - half_width)
    gap = max(0.0, depth / 2 - bounding_boxes(spec.asset).back) + _OVERHANG_GAP
    return back_to_edge(spec, edge, rng.choice(ends) if spec.against == "corner" else rng.uniform(*ends), gap)


class GuideLine:
    """A polyline that objects placed `along` a space follow. They stand on its left with their backs to it, but:

    - On a kerb, which is the edge of a road, a path or a hazard, they face it.
    - By a road, vehicles park on its right, in the road.
    - By a hazard, objects stand back by the floor that their fronts need.
    """

    def __init__(self, points: Outline, *, is_kerb: bool, is_road: bool, is_hazard: bool) -> None:
        self._points = points
        self._is_kerb = is_kerb
        self._is_road = is_road
        self._is_hazard = is_hazard
        self._arc_lengths = [0.0, *itertools.accumulate(math.dist(a, b) for a, b in itertools.pairwise(points))]
        self.length = self._arc_lengths[-1]

    def length_taken(self, spec: ObjectSpec) -> float:
        own = bounding_boxes(spec.asset)
        return 2 * max(own.front, own.back) if self._is_parked(spec) else own.width

    def limits(self, spec: ObjectSpec) -> Vec2:
        """The range of arc lengths along the line at which an object's middle can be."""
        if self._is_parked(spec):
            end_gap = _PARKING_GAP_TO_JUNCTION
        elif self._is_kerb:
            end_gap = _KERB_GAP
        else:
            end_gap = GAP
        first = self.length_taken(spec) / 2 + end_gap
        return first, self.length - first

    def pose(self, spec: ObjectSpec, along: float, rng: random.Random) -> Pose:
        """The pose of an object whose middle is at the arc length `along`."""
        own = bounding_boxes(spec.asset)
        half = self.length_taken(spec) / 2
        chord = self._point(along - half), self._point(along + half)
        if spec.distance is not None:
            gap = GAP + rng.uniform(*spec.distance)
        else:
            gap = _KERB_GAP if self._is_kerb or len(self._points) > 2 else GAP
            if self._is_hazard:
                gap += spec.asset_spec.clearance
        yaw_offset = 0
        if self._is_parked(spec):
            gap = -gap - own.width / 2 - own.back
            yaw_offset = 90
        elif self._is_kerb:
            gap = gap + own.front - own.back
            yaw_offset = 180
        x, y, z, yaw = back_to_edge(spec, chord, math.dist(*chord) / 2, gap)
        return x, y, z, yaw + yaw_offset

    def has_corner_at(self, end: int, ground: Vec2) -> bool:
        """Whether the line's start (0) or end (1) is a corner, and not where a road or a path leaves the ground."""
        x, y = self._points[-1 if end else 0]
        return not self._is_kerb or (0.1 < x < ground[0] - 0.1 and 0.1 < y < ground[1] - 0.1)

    def _is_parked(self, spec: ObjectSpec) -> bool:
        return self._is_road and spec.asset_spec.vehicle

    def _point(self, along: float) -> Vec2:
        index = min(max(bisect.bisect(self._arc_lengths, along), 1), len(self._arc_lengths) - 1)
        (ax, ay), (bx, by) = self._points[index - 1 : index + 1]
        start, end = self._arc_lengths[index - 1 : index + 1]
        share = (along - start) / max(1e-9, end - start)
        return ax + (bx - ax) * share, ay + (by - ay) * share


def guide_lines(spec: ObjectSpec, floor_map: FloorMap) -> list[GuideLine]:
    """The lines of the spaces that an object goes `along`, if they are long enough for it."""
    lines = []
    for space in spec.along:
        for points in floor_map.lines_along(space, walls_only=spec.is_hung):
            line = GuideLine(
                points,
                is_kerb=floor_map.is_lined_outside(space) and not spec.is_hung,
                is_road=floor_map.is_road(space),
                is_hazard=floor_map.is_hazard(space),
            )
            first, last = line.limits(spec)
            if first <= last:
                lines.append(line)
    return lines


def _along(spec: ObjectSpec, lines: list[GuideLine], ground: Vec2, rng: random.Random) -> Pose:
    if spec.against != "corner":
        line = rng.choices(lines, [line.length for line in lines])[0]
        return line.pose(spec, rng.uniform(*line.limits(spec)), rng)
    ends = [(line, end) for line in lines for end in (0, 1)]
    corners = [(line, end) for line, end in ends if line.has_corner_at(end, ground)]
    line, end = rng.choice(corners or ends)
    return line.pose(spec, line.limits(spec)[end], rng)
