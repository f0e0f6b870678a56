"""The poses worth trying for an object that is placed by its space alone."""

import bisect
import itertools
import math
import random
from collections.abc import Iterator

import shapely

from simgen.scene.solver.areas import Area, Face, Land
from simgen.scene.solver.boxes import bounding_boxes
from simgen.scene.solver.layout import GAP
from simgen.scene.spec import GROUND, OUTSIDE, ObjectSpec, Outline, Pose
from simgen.world.assets import Vec2

_HANGING_GAP = 0.001
_KERB = 0.3
_OVERHANG = 0.1
_JUNCTION = 5.0
"""No vehicle stands this near to the end of a kerb."""


def yaw_in(order: ObjectSpec, area: Area, rng: random.Random) -> float:
    """Square to the walls in a room, and at any angle outside."""
    yaw = rng.randrange(0, 360, 90 if area.room else 1)
    return float(yaw if order.yaw is None else order.yaw)


def anywhere(order: ObjectSpec, area: Area, rng: random.Random) -> Pose:
    return *area.point(rng), 0.0, yaw_in(order, area, rng)


def in_the_middle(order: ObjectSpec, area: Area, rng: random.Random) -> Iterator[Pose]:
    """At the middle and then ever further from it, with its long side the way that the space is longest."""
    if set(order.within) <= {OUTSIDE, GROUND}:
        # Paths and roads cut the ground up, but do not move its middle.
        area = area.whole or area
    x0, y0, x1, y1 = area.floor.bounds
    middle = area.floor.centroid
    if area.floor.convex_hull.area > 1.05 * area.size:
        middle = shapely.get_point(shapely.maximum_inscribed_circle(area.floor, 0.05), 0)
    lengthwise = 90.0 * ((x1 - x0 > y1 - y0) == (order.asset.size[1] > order.asset.size[0]))
    for attempt in itertools.count():
        spread = attempt / 120
        yaw = lengthwise + 180 * rng.randrange(2) + (90 * rng.randrange(2) if attempt > 20 else 0)
        x, y = middle.x + spread * (x1 - x0) * rng.uniform(-1, 1), middle.y + spread * (y1 - y0) * rng.uniform(-1, 1)
        yield x, y, 0.0, float(yaw if order.yaw is None else order.yaw)


def against(order: ObjectSpec, area: Area, rng: random.Random) -> Pose | None:
    """With its back to a wall, or to the edge of its space. For a corner, at one end of the wall."""
    hung = order.item.mount is not None
    half = bounding_boxes(order.asset).width / 2 + (0.15 if hung else GAP)
    faces, sums = area.faces_from(2 * half, hung)
    if not faces:
        return None
    face = rng.choices(faces, cum_weights=sums)[0]
    ends = (half, math.dist(*face) - half)
    # Some go into corners anyway, which leaves longer stretches of wall for the rest.
    in_corner = order.against == "corner" or (not hung and rng.random() < 0.25)
    return on_face(order, face, rng.choice(ends) if in_corner else rng.uniform(*ends))


def clear_of_the_edge(order: ObjectSpec, area: Area, rng: random.Random) -> Pose | None:
    """Like `against`, but so far in that a crown or a lamp's arm does not reach over the edge."""
    depth, width, _ = order.asset.size
    half, faces = width / 2 + _OVERHANG, (area.whole or area).faces
    if not (faces := [face for face in faces if math.dist(*face) >= 2 * half]):
        return None
    face = rng.choice(faces)
    ends = (half, math.dist(*face) - half)
    gap = max(0.0, depth / 2 - bounding_boxes(order.asset).back) + _OVERHANG
    return on_face(order, face, rng.choice(ends) if order.against == "corner" else rng.uniform(*ends), gap)


def on_face(order: ObjectSpec, face: Face, along: float, gap: float = GAP) -> Pose:
    (ax, ay), (bx, by) = face
    angle = math.atan2(by - ay, bx - ax)
    out = bounding_boxes(order.asset).back + (gap if order.item.mount is None else _HANGING_GAP)
    cos, sin = math.cos(angle), math.sin(angle)
    x, y = ax + cos * along - sin * out, ay + sin * along + cos * out
    return x, y, order.item.mount or 0.0, math.degrees(angle) + 90


class Verge:
    """A line on whose left things stand. If it is the edge of a way, they face that. Vehicles stand in a road.

    On the bank of a hazard, things stand back by the floor that their fronts need.
    """

    def __init__(self, points: Outline, of_way: bool, of_road: bool, of_hazard: bool = False) -> None:
        self._of_hazard = of_hazard
        self._points, self._of_way, self._of_road = points, of_way, of_road
        self._marks = [0.0, *itertools.accumulate(itertools.starmap(math.dist, itertools.pairwise(points)))]
        self.length = self._marks[-1]

    def room_for(self, order: ObjectSpec) -> float:
        """The length of line that an object takes."""
        bulk = bounding_boxes(order.asset)
        return 2 * max(bulk.front, bulk.back) if self._parks(order) else bulk.width

    def ends(self, order: ObjectSpec) -> Vec2:
        """The first and the last distance along it at which an object's middle can be."""
        clear = self.room_for(order) / 2 + (_JUNCTION if self._parks(order) else _KERB if self._of_way else GAP)
        return clear, self.length - clear

    def pose(self, order: ObjectSpec, along: float, rng: random.Random) -> Pose:
        bulk, half = bounding_boxes(order.asset), self.room_for(order) / 2
        face = self._point(along - half), self._point(along + half)
        usual = _KERB if self._of_way or len(self._points) > 2 else GAP
        if self._of_hazard:
            usual += order.item.clearance
        gap = usual if order.distance is None else GAP + rng.uniform(*order.distance)
        if self._parks(order):
            gap, turn = -gap - bulk.width / 2 - bulk.back, 90
        elif self._of_way:
            gap, turn = gap + bulk.front - bulk.back, 180
        else:
            turn = 0
        x, y, z, yaw = on_face(order, face, math.dist(*face) / 2, gap)
        return x, y, z, yaw + turn

    def turns(self, end: int, ground: Vec2) -> bool:
        """Whether its first or last end is a corner, and not where a way leaves the ground."""
        return not self._of_way or all(0.1 < v < side - 0.1 for v, side in zip(self._points[-end], ground, strict=True))

    def _parks(self, order: ObjectSpec) -> bool:
        return self._of_road and order.item.vehicle

    def _point(self, along: float) -> Vec2:
        index = min(max(bisect.bisect(self._marks, along), 1), len(self._marks) - 1)
        (ax, ay), (bx, by) = self._points[index - 1 : index + 1]
        share = (along - self._marks[index - 1]) / max(1e-9, self._marks[index] - self._marks[index - 1])
        return ax + (bx - ax) * share, ay + (by - ay) * share


def verges(order: ObjectSpec, land: Land) -> list[Verge]:
    hung = order.item.mount is not None
    found = [
        Verge(line, land.is_way(space) and not hung, land.is_road(space), land.is_hazard(space))
        for space in order.along
        for line in land.lines_along(space, hung)
    ]
    return [verge for verge in found if verge.ends(order)[0] <= verge.ends(order)[1]]


def along(order: ObjectSpec, lines: list[Verge], ground: Vec2, rng: random.Random) -> Pose:
    if order.against != "corner":
        verge = rng.choices(lines, [line.length for line in lines])[0]
        return verge.pose(order, rng.uniform(*verge.ends(order)), rng)
    corners = [(verge, end) for verge in lines for end in (0, 1)]
    verge, end = rng.choice([corner for corner in corners if corner[0].turns(corner[1], ground)] or corners)
    return verge.pose(order, verge.ends(order)[end], rng)


def in_spaces(
    order: ObjectSpec, areas: list[Area], land: Land, rng: random.Random, tries: int
) -> Iterator[tuple[Area, Pose]]:
    """Some poses in any of the areas, of the sort that the order asks for."""
    sizes = [area.size for area in areas]
    if order.middle:
        area = rng.choices(areas, sizes)[0]
        yield from ((area, pose) for pose in itertools.islice(in_the_middle(order, area, rng), tries))
    elif order.along:
        lines = verges(order, land)
        for _ in range(tries if lines else 0):
            spot = along(order, lines, land.ground, rng)
            yield land.area_at(*spot[:2], areas), spot
    else:
        for _ in range(tries):
            area = rng.choices(areas, sizes)[0]
            if pose := (against if order.against else anywhere)(order, area, rng):
                yield area, pose
        overhangs = order.against and not order.optional and len(bounding_boxes(order.asset).whole) > 1
        for area in rng.choices(areas, sizes, k=tries) if overhangs else ():
            if pose := clear_of_the_edge(order, area, rng):
                yield area, pose
