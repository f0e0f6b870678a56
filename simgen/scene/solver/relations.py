"""The poses worth trying for an object that is placed by its relation to another."""

import math
import random
from collections.abc import Iterator

from simgen.scene.solver.areas import Area, Face
from simgen.scene.solver.boxes import bounding_boxes
from simgen.scene.solver.layout import GAP
from simgen.scene.solver.poses import on_face, yaw_in
from simgen.scene.spec import ObjectSpec, Pose, UnsolvedError
from simgen.world.assets import UPRIGHT, Part
from simgen.world.world import SceneObject

_TRIES = 24
_ELBOW_ROOM = 0.12
_TUCK = 0.12
_TALL = 0.25
_WAY_BEHIND = 1.0
_NEAR = (0.1, 1.5)
_VIEWING, _LEG_ROOM, _GLANCE = (1.2, 5.5), 0.6, math.tan(math.radians(14))


def relative(anchor: SceneObject, x: float, y: float, yaw: float, z: float = 0.0) -> Pose:
    cos, sin = math.cos(math.radians(anchor.yaw)), math.sin(math.radians(anchor.yaw))
    return anchor.position[0] + cos * x - sin * y, anchor.position[1] + sin * x + cos * y, z, float(anchor.yaw + yaw)


def surfaces(anchor: SceneObject) -> list[Part]:
    """The parts that are marked as surfaces, or else the flat tops. Larger and higher ones come first."""
    parts = anchor.asset.parts
    tops = [part for part in parts if part.surface] or [
        part for part in parts if part.shape in ("box", "cylinder") and part.turn == UPRIGHT
    ]
    return sorted(tops, key=lambda part: -part.size[0] * part.size[1] * part.top)[:6]


def on(order: ObjectSpec, anchor: SceneObject, rng: random.Random) -> Iterator[Pose]:
    """Wholly on one of the anchor's surfaces. Tall things, such as lamps and screens, go to the back."""
    depth, width, height = order.asset.size
    turn = 0.0 if order.yaw is None else order.yaw - anchor.yaw
    cos, sin = abs(math.cos(math.radians(turn))), abs(math.sin(math.radians(turn)))
    for top in surfaces(anchor):
        usable = 1.0 if top.shape == "box" else math.sqrt(0.5)
        (x0, y0, _), (x1, y1, _) = top.extent
        play_x = ((x1 - x0) * usable - depth * cos - width * sin) / 2
        play_y = ((y1 - y0) * usable - depth * sin - width * cos) / 2
        for attempt in range(_TRIES if min(play_x, play_y) >= -1e-9 else 0):
            x, y = rng.uniform(-0.9, 0.9), rng.uniform(-0.9, 0.9)
            if order.middle:
                x, y = x * attempt / _TRIES, y * attempt / _TRIES
            elif height > _TALL:
                x = -0.9 + abs(x) * attempt / _TRIES
            x, y = (x0 + x1) / 2 + x * play_x, (y0 + y1) / 2 + y * play_y
            yield relative(anchor, x, y, turn, anchor.position[2] + top.top)


def beside(order: ObjectSpec, anchor: SceneObject, area: Area, rng: random.Random) -> Iterator[Pose]:
    """To the left or right with their backs in line, as close as there is room for."""
    own, other = bounding_boxes(order.asset), bounding_boxes(anchor.asset)
    first, (least, most) = rng.choice((-1, 1)), order.distance or (0.0, 0.05 * _TRIES)
    for step in range(min(4 * _TRIES, int((most - least) / 0.05) + 1)):
        for side in (first, -first):
            y = (other.width + own.width) / 2 + GAP + least + 0.05 * step
            if order.item.mount is None:
                yield relative(anchor, own.back - other.back, side * y, 0.0)
            elif (pose := _hung_behind(order, anchor, side * y, area)) is not None:
                yield pose


def _hung_behind(order: ObjectSpec, anchor: SceneObject, aside: float, area: Area) -> Pose | None:
    hit = _first_face((area.whole or area).wall_faces, relative(anchor, 0.0, aside, 180.0))
    return on_face(order, hit[0], hit[1]) if hit and hit[2] < bounding_boxes(anchor.asset).back + 0.3 else None


def near(order: ObjectSpec, anchor: SceneObject, area: Area, rng: random.Random) -> Iterator[Pose]:
    """On any side of the anchor, a short way from it."""
    own, other = bounding_boxes(order.asset), bounding_boxes(anchor.asset)
    for _ in range(3 * _TRIES):
        gap = rng.uniform(*(order.distance or _NEAR)) + max(own.front, own.back, own.width / 2)
        angle = rng.uniform(0, math.tau)
        cos, sin = math.cos(angle), math.sin(angle)
        reach = min(
            ((other.front if cos > 0 else other.back) + gap) / max(abs(cos), 1e-9),
            (other.width / 2 + gap) / max(abs(sin), 1e-9),
        )
        x, y, z, _ = relative(anchor, reach * cos, reach * sin, 0.0)
        yield x, y, z, yaw_in(order, area, rng)


def _first_face(faces: list[Face], pose: Pose) -> tuple[Face, float, float] | None:
    """The first face that lies ahead of a pose, how far along that face, and how far away."""
    cos, sin, hits = math.cos(math.radians(pose[3])), math.sin(math.radians(pose[3])), []
    for face in faces:
        (ax, ay), (bx, by) = face
        if (slant := cos * (by - ay) - sin * (bx - ax)) > 1e-9:
            away = ((ax - pose[0]) * (by - ay) - (ay - pose[1]) * (bx - ax)) / slant
            share = ((ax - pose[0]) * sin - (ay - pose[1]) * cos) / slant
            if away > 0 and 0 <= share <= 1:
                hits.append((face, share * math.dist(*face), away))
    return min(hits, key=lambda hit: hit[2], default=None)


def facing(order: ObjectSpec, anchor: SceneObject, area: Area, rng: random.Random) -> Iterator[Pose]:
    """In front of the anchor and turned to it: a short step away, or against the wall opposite if that is near."""
    own, front = bounding_boxes(order.asset), bounding_boxes(anchor.asset).front
    faces = area.faces if order.item.mount is None else area.wall_faces
    for attempt in range(_TRIES):
        aside = rng.uniform(-1, 1) * attempt * 0.04
        if order.against is None:
            gap = rng.uniform(*(order.distance or (0.45, 0.6 + attempt * 0.05)))
            yield relative(anchor, front + own.front + gap, aside, 180.0)
        elif hit := _first_face(faces, relative(anchor, 0.0, aside, 0.0)):
            least, most = order.distance or (0.0, math.inf)
            gap = hit[2] - front - own.front - own.back
            if least <= gap <= most:
                yield on_face(order, hit[0], hit[1])
            elif gap > most and order.item.mount is None:
                yield relative(anchor, front + own.front + max(least, most - _WAY_BEHIND), aside, 180.0)


def audience(order: ObjectSpec, anchor: SceneObject) -> Iterator[Pose]:
    """The places of several that face one object: in rows, which widen as far as it is still ahead of them."""
    own, other = bounding_boxes(order.asset), bounding_boxes(anchor.asset)
    (gap, furthest), pitch = order.distance or _VIEWING, own.width + _ELBOW_ROOM
    while gap <= furthest:
        reach = int((anchor.asset.size[1] / 2 + _GLANCE * (gap + own.front)) / pitch)
        for column in sorted(range(-reach, reach + 1), key=abs):
            yield relative(anchor, other.front + own.front + gap, column * pitch, 180.0)
        gap += own.front + own.back + max(order.item.clearance, _LEG_ROOM) + 2 * GAP


def above(order: ObjectSpec, anchor: SceneObject, area: Area, rng: random.Random) -> Iterator[Pose]:
    """On the wall behind the anchor, and high enough to clear it."""
    for attempt in range(_TRIES // 3):
        aside = rng.uniform(-1, 1) * attempt / _TRIES * anchor.asset.size[1]
        if (pose := _hung_behind(order, anchor, aside, area)) is not None:
            x, y, z, yaw = pose
            yield x, y, max(z, anchor.position[2] + anchor.asset.size[2] + 0.05), yaw


def around(order: ObjectSpec, anchor: SceneObject, party: list[ObjectSpec], back_free: bool) -> Iterator[Pose]:
    """The seat of one of a party, turned to the anchor: tucked under it if it can be, else just clear."""
    own, other = bounding_boxes(order.asset), bounding_boxes(anchor.asset)
    gaps = seat_gaps(order)
    pitch, seat = own.width + _ELBOW_ROOM, [each.id for each in party].index(order.template or order.id)
    needed, depth = sum(not each.optional for each in party), other.front + other.back
    # Each side is the direction in which it lies, its distance from the middle, and its length.
    across = [(0.0, other.front, other.width), (180.0, other.back, other.width)]
    ends = [(90.0, other.width / 2, depth), (270.0, other.width / 2, depth)]
    sides = (across + ends if other.width >= depth else ends + across) if back_free else across[:1] + ends
    room = [max(1, int((length + 2 * max(0.0, gaps[0]) - 0.1) / pitch)) for _, _, length in sides]
    in_a_ring = other.is_round and back_free
    if in_a_ring and order.distance is None and own.width > 1.5 * other.width:
        # Tents round a fire stand back until there is room for them all.
        wide = max(_WAY_BEHIND, pitch / 2 / math.tan(math.pi / max(3, len(party))) - other.front + _ELBOW_ROOM)
        gaps = wide, wide
    most = max(4, int(math.pi / math.atan(pitch / 2 / (other.front + gaps[1] + GAP)))) if in_a_ring else sum(room)
    if needed > most:
        raise UnsolvedError(
            f"Only {most} of {order.category} fit around {anchor.id}, not {needed}. "
            "Ask for fewer, or give it a larger width=.",
            order.line,
            (order.id, anchor.id),
        )
    if seat >= (seats := min(len(party), most)):
        return
    direction, reach, aside = 360 * seat / seats, other.front, 0.0
    if not in_a_ring:
        long_sides = 2 if back_free else 1
        turns = sorted((index >= long_sides, place, index) for index, fit in enumerate(room) for place in range(fit))
        _, place, index = turns[seat]
        taken = sum(side == index for _, _, side in turns[:seats])
        direction, reach, length = sides[index]
        aside = (place - (taken - 1) / 2) * min(max(pitch, (length - 0.1) / taken), 1.3 * pitch)
    yield from seat_poses(anchor, direction, reach + own.front, aside, gaps)


def seat_gaps(order: ObjectSpec) -> tuple[float, ...]:
    """The gaps to try between a seat and its anchor, best first. A negative one tucks it under."""
    return (-_TUCK, GAP) if order.distance is None else (sum(order.distance) / 2, *order.distance)


def seat_poses(
    anchor: SceneObject, direction: float, touching: float, aside: float, gaps: tuple[float, ...]
) -> Iterator[Pose]:
    """For each gap, a pose turned to the anchor on its side in `direction`. The two meet at the distance `touching`."""
    cos, sin = math.cos(math.radians(direction)), math.sin(math.radians(direction))
    for gap in gaps:
        out = touching + (gap if gap < 0 else max(gap, GAP))
        yield relative(anchor, cos * out - sin * aside, sin * out + cos * aside, direction + 180)
