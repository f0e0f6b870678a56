"""Candidate poses for an object that is placed by its relation to another, its anchor. The best come first.

In each function, `own` is the object's bounding boxes and `other` is the anchor's.
"""

import math
import random
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from simgen.scene.geometry import Pose, cos_sin, relative_pose, top_of
from simgen.scene.solver.areas import Edge, FloorArea
from simgen.scene.solver.boxes import BoundingBoxes, bounding_boxes
from simgen.scene.solver.layout import GAP
from simgen.scene.solver.poses import back_to_edge, sample_yaw
from simgen.scene.spec import ObjectSpec, UnsolvedError
from simgen.world.assets import UPRIGHT, Asset, Part
from simgen.world.world import SceneObject

_SAMPLES = 24

# In metres. A pair is a range (min, max).
_STEP = 0.05
_ELBOW_ROOM = 0.12
_TUCKED_UNDER = 0.12
_TALL = 0.25
_WAY_BEHIND = 1.0
_LEG_ROOM = 0.6
_NEAR_DISTANCE = (0.1, 1.5)
_CLOSE_DISTANCE = (0.05, 0.45)
_VIEWING_DISTANCE = (1.2, 5.5)

# Rows of viewers widen by 14 degrees to each side.
_VIEWING_SLOPE = math.tan(math.radians(14))


class _RayHit(NamedTuple):
    """An edge that a ray meets, how far `along` the edge, and at what `distance` from the ray's start."""

    edge: Edge
    along: float
    distance: float


class _TableSide(NamedTuple):
    """A side of an anchor: its `direction` in degrees from the front, its distance from the middle, and its length."""

    direction: float
    distance: float
    length: float


def support_surfaces(asset: Asset) -> list[Part]:
    """The parts that are marked as surfaces, or else the flat tops. Larger and higher ones come first."""
    surfaces = [part for part in asset.parts if part.surface]
    if not surfaces:
        surfaces = [part for part in asset.parts if part.shape in ("box", "cylinder") and part.turn == UPRIGHT]
    return sorted(surfaces, key=lambda part: -part.size[0] * part.size[1] * part.top)[:6]


def on(spec: ObjectSpec, anchor: SceneObject, area: FloorArea, rng: random.Random) -> Iterator[Pose]:
    """Wholly on one of the anchor's surfaces. Tall things, such as lamps and screens, go to the back."""
    depth, width, height = spec.asset.size
    yaw = 0.0 if spec.yaw is None else spec.yaw - anchor.yaw
    cos, sin = map(abs, cos_sin(yaw))
    for surface in support_surfaces(anchor.asset):
        # Of a round surface, only the inscribed square is used.
        usable = 1.0 if surface.shape == "box" else math.sqrt(0.5)
        (x0, y0, _), (x1, y1, _) = surface.extent
        slack_x = ((x1 - x0) * usable - depth * cos - width * sin) / 2
        slack_y = ((y1 - y0) * usable - depth * sin - width * cos) / 2
        if min(slack_x, slack_y) < -1e-9:
            continue
        for attempt in range(_SAMPLES):
            u, v = rng.uniform(-0.9, 0.9), rng.uniform(-0.9, 0.9)
            if spec.middle:
                u, v = u * attempt / _SAMPLES, v * attempt / _SAMPLES
            elif height > _TALL:
                u = -0.9 + abs(u) * attempt / _SAMPLES
            x, y = (x0 + x1) / 2 + u * slack_x, (y0 + y1) / 2 + v * slack_y
            yield relative_pose(anchor, x, y, yaw, anchor.position[2] + surface.top)


def beside(spec: ObjectSpec, anchor: SceneObject, area: FloorArea, rng: random.Random) -> Iterator[Pose]:
    """To the left or right with their backs in line, as close as there is room for."""
    own, other = bounding_boxes(spec.asset), bounding_boxes(anchor.asset)
    first_side = rng.choice((-1, 1))
    least, most = spec.distance or (0.0, _STEP * _SAMPLES)
    for step in range(min(4 * _SAMPLES, int((most - least) / _STEP) + 1)):
        aside = (other.width + own.width) / 2 + GAP + least + _STEP * step
        for side in (first_side, -first_side):
            if not spec.is_hung:
                yield relative_pose(anchor, own.back - other.back, side * aside, 0.0)
            elif pose := _hung_behind(spec, anchor, side * aside, area):
                yield pose


def near(spec: ObjectSpec, anchor: SceneObject, area: FloorArea, rng: random.Random) -> Iterator[Pose]:
    """On any side of the anchor, a short way from it."""
    own, other = bounding_boxes(spec.asset), bounding_boxes(anchor.asset)
    for _ in range(3 * _SAMPLES):
        gap = rng.uniform(*(spec.distance or _NEAR_DISTANCE)) + max(own.front, own.back, own.width / 2)
        angle = rng.uniform(0, math.tau)
        cos, sin = math.cos(angle), math.sin(angle)
        # The distance at which a ray leaves the anchor's base, grown by the gap.
        distance = min(
            ((other.front if cos > 0 else other.back) + gap) / max(abs(cos), 1e-9),
            (other.width / 2 + gap) / max(abs(sin), 1e-9),
        )
        x, y, z, _ = relative_pose(anchor, distance * cos, distance * sin, 0.0)
        yield x, y, z, sample_yaw(spec, area, rng)


def facing(spec: ObjectSpec, anchor: SceneObject, area: FloorArea, rng: random.Random) -> Iterator[Pose]:
    """In front of the anchor and turned to it: a short step away, or against the wall opposite if that is near."""
    own, other = bounding_boxes(spec.asset), bounding_boxes(anchor.asset)
    edges = area.wall_edges if spec.is_hung else area.edges
    for attempt in range(_SAMPLES):
        aside = rng.uniform(-1, 1) * attempt * 0.04
        if spec.against is None:
            gap = rng.uniform(*(spec.distance or (0.45, 0.6 + attempt * _STEP)))
            yield relative_pose(anchor, other.front + own.front + gap, aside, 180.0)
        elif hit := _cast_ray(edges, relative_pose(anchor, 0.0, aside, 0.0)):
            least, most = spec.distance or (0.0, math.inf)
            gap = hit.distance - other.front - own.front - own.back
            if least <= gap <= most:
                yield back_to_edge(spec, hit.edge, hit.along)
            elif gap > most and not spec.is_hung:
                yield relative_pose(anchor, other.front + own.front + max(least, most - _WAY_BEHIND), aside, 180.0)


def facing_in_rows(spec: ObjectSpec, anchor: SceneObject) -> Iterator[Pose]:
    """Poses for one of many objects that face the anchor: rows that widen with the distance from it."""
    own, other = bounding_boxes(spec.asset), bounding_boxes(anchor.asset)
    gap, max_gap = spec.distance or _VIEWING_DISTANCE
    pitch = own.width + _ELBOW_ROOM
    while gap <= max_gap:
        per_side = int((anchor.asset.size[1] / 2 + _VIEWING_SLOPE * (gap + own.front)) / pitch)
        for column in sorted(range(-per_side, per_side + 1), key=abs):
            yield relative_pose(anchor, other.front + own.front + gap, column * pitch, 180.0)
        gap += own.depth + max(spec.asset_spec.clearance, _LEG_ROOM) + 2 * GAP


def above(spec: ObjectSpec, anchor: SceneObject, area: FloorArea, rng: random.Random) -> Iterator[Pose]:
    """On the wall behind the anchor, and high enough to clear it."""
    for attempt in range(_SAMPLES // 3):
        aside = rng.uniform(-1, 1) * attempt / _SAMPLES * anchor.asset.size[1]
        if pose := _hung_behind(spec, anchor, aside, area):
            x, y, z, yaw = pose
            yield x, y, max(z, top_of(anchor) + 0.05), yaw


def _hung_behind(spec: ObjectSpec, anchor: SceneObject, aside: float, area: FloorArea) -> Pose | None:
    """The pose on the wall close behind the anchor, some way to its left. None if there is no such wall."""
    hit = _cast_ray(area.whole.wall_edges, relative_pose(anchor, 0.0, aside, 180.0))
    if hit is None or hit.distance >= bounding_boxes(anchor.asset).back + 0.3:
        return None
    return back_to_edge(spec, hit.edge, hit.along)


def _cast_ray(edges: list[Edge], pose: Pose) -> _RayHit | None:
    """The first edge that lies straight ahead of a pose and faces it."""
    x, y, _, yaw = pose
    cos, sin = cos_sin(yaw)
    hits = []
    for edge in edges:
        (ax, ay), (bx, by) = edge
        determinant = cos * (by - ay) - sin * (bx - ax)
        if determinant > 1e-9:
            distance = ((ax - x) * (by - ay) - (ay - y) * (bx - ax)) / determinant
            share = ((ax - x) * sin - (ay - y) * cos) / determinant
            if distance > 0 and 0 <= share <= 1:
                hits.append(_RayHit(edge, share * math.dist(*edge), distance))
    return min(hits, key=lambda hit: hit.distance, default=None)


def around(spec: ObjectSpec, anchor: SceneObject, seats: list[ObjectSpec], is_back_free: bool) -> Iterator[Pose]:
    """Poses at the object's own place among the `seats`, which are spaced evenly around the anchor and face it.

    Raises `UnsolvedError` if the seats that are not optional cannot all fit.
    """
    own, other = bounding_boxes(spec.asset), bounding_boxes(anchor.asset)
    gaps = _seat_gaps(spec)
    pitch = own.width + _ELBOW_ROOM
    front, back, left, right = _table_sides(other)
    if not is_back_free:
        sides = [front, left, right]
    elif other.width >= other.depth:
        sides = [front, back, left, right]
    else:
        sides = [left, right, front, back]
    capacities = [max(1, int((side.length + 2 * max(0.0, gaps[0]) - 0.1) / pitch)) for side in sides]
    capacity = sum(capacities)
    is_ring = other.is_round and is_back_free
    if is_ring:
        if spec.distance is None and own.width > 1.5 * other.width:
            # Tents around a fire stand back until there is room for them all.
            gap = max(_WAY_BEHIND, pitch / 2 / math.tan(math.pi / max(3, len(seats))) - other.front + _ELBOW_ROOM)
            gaps = (gap, gap)
        capacity = max(4, int(math.pi / math.atan(pitch / 2 / (other.front + gaps[1] + GAP))))
    needed = sum(not seat.optional for seat in seats)
    if needed > capacity:
        raise UnsolvedError(
            f"Only {capacity} of {spec.category} fit around {anchor.id}, not {needed}. "
            "Ask for fewer, or give it a larger width=.",
            spec.line,
            (spec.id, anchor.id),
        )
    seat_count = min(len(seats), capacity)
    seat_index = [seat.id for seat in seats].index(spec.source_id)
    if seat_index >= seat_count:
        return
    if is_ring:
        yield from _seat_poses(anchor, 360 * seat_index / seat_count, other.front + own.front, 0.0, gaps)
        return
    # The long sides fill first, alternately.
    long_sides = 2 if is_back_free else 1
    places = sorted(
        (index >= long_sides, place, index) for index, most in enumerate(capacities) for place in range(most)
    )
    _, place, side_index = places[seat_index]
    side = sides[side_index]
    on_this_side = sum(index == side_index for _, _, index in places[:seat_count])
    spacing = min(max(pitch, (side.length - 0.1) / on_this_side), 1.3 * pitch)
    aside = (place - (on_this_side - 1) / 2) * spacing
    yield from _seat_poses(anchor, side.direction, side.distance + own.front, aside, gaps)


def around_anywhere(spec: ObjectSpec, anchor: SceneObject) -> Iterator[Pose]:
    """Every seat around the anchor, for when other seats are in place: each side's middle, then further along."""
    own, other = bounding_boxes(spec.asset), bounding_boxes(anchor.asset)
    if other.is_round:
        sides = [
            _TableSide(float(angle), other.front, 0.0) for step in (90, 45, 15, 5) for angle in range(0, 360, step)
        ]
    else:
        sides = _table_sides(other)
    places = []
    for index, side in enumerate(sides):
        steps = max(0, int((side.length - own.width) / 2 / _STEP))
        places += [(abs(step), index, step * _STEP) for step in range(-steps, steps + 1)]
    for _, index, aside in sorted(places):
        side = sides[index]
        yield from _seat_poses(anchor, side.direction, side.distance + own.front, aside, _seat_gaps(spec))


def _table_sides(table: BoundingBoxes) -> list[_TableSide]:
    """The front, the back, the left and the right."""
    return [
        _TableSide(0.0, table.front, table.width),
        _TableSide(180.0, table.back, table.width),
        _TableSide(90.0, table.width / 2, table.depth),
        _TableSide(270.0, table.width / 2, table.depth),
    ]


def _seat_gaps(spec: ObjectSpec) -> tuple[float, ...]:
    """The gaps to try between a seat and its anchor, best first. A negative one tucks it under."""
    return (-_TUCKED_UNDER, GAP) if spec.distance is None else (sum(spec.distance) / 2, *spec.distance)


def _seat_poses(
    anchor: SceneObject, direction: float, touching: float, aside: float, gaps: tuple[float, ...]
) -> Iterator[Pose]:
    """For each gap, a pose on the anchor's side in `direction`, facing it.

    `touching` is the distance between the two origins, along `direction`, at a gap of 0.
    """
    cos, sin = cos_sin(direction)
    for gap in gaps:
        out = touching + (gap if gap < 0 else max(gap, GAP))
        yield relative_pose(anchor, cos * out - sin * aside, sin * out + cos * aside, direction + 180)


def fallbacks(spec: ObjectSpec, anchor: SceneObject, area: FloorArea, rng: random.Random) -> Iterator[Pose]:
    """More poses to try by a kept anchor, which the solver cannot move to make room."""
    if spec.relation == "around":
        yield from around_anywhere(spec, anchor)
    elif spec.relation == "on":
        for _ in range(4):
            yield from on(spec, anchor, area, rng)
    elif spec.relation in ("beside", "near") and not spec.is_hung:
        if spec.relation == "beside":
            spec = replace(spec, distance=spec.distance or _CLOSE_DISTANCE)
        for _ in range(3):
            yield from near(spec, anchor, area, rng)


SAMPLERS = {"on": on, "beside": beside, "near": near, "facing": facing, "above": above}
"""The candidate poses for each relation but `around`, which also needs the other seats."""
