"""For each way of saying where an object goes, the poses worth trying."""

import math
import random
from collections.abc import Iterator

import numpy as np
import shapely

from simgen.scene.draft import ObjectOrder, UnsolvedError
from simgen.scene.layout import GAP, Area
from simgen.world.assets import Vec2
from simgen.world.shapes import to_world
from simgen.world.world import SceneObject

Pose = tuple[float, float, float, float]
"""x, y, the underside's height, and yaw in degrees."""

_TRIES = 24
_ELBOW_ROOM = 0.12
_TUCK = 0.12


def anywhere(order: ObjectOrder, area: Area, rng: random.Random) -> Pose:
    """Square to the walls in a room, and at any angle outside."""
    x0, y0, x1, y1 = area.floor.bounds
    yaw = rng.randrange(0, 360, 90 if area.room else 1)
    return rng.uniform(x0, x1), rng.uniform(y0, y1), 0.0, yaw if order.yaw is None else order.yaw


def against(order: ObjectOrder, area: Area, rng: random.Random) -> Pose | None:
    """With its back to a wall, or to the edge of the ground. For a corner, at one end of the wall."""
    half = order.asset.size[1] / 2 + GAP
    faces = [face for face in area.faces if math.dist(*face) >= 2 * half]
    if not faces:
        return None
    face = rng.choices(faces, [math.dist(*face) for face in faces])[0]
    ends = (half, math.dist(*face) - half)
    # Some go into corners anyway, which leaves longer stretches of wall for the rest.
    in_corner = order.against == "corner" or rng.random() < 0.25
    return _on_face(order, face, rng.choice(ends) if in_corner else rng.uniform(*ends))


def _on_face(order: ObjectOrder, face: tuple[Vec2, Vec2], along: float) -> Pose:
    (ax, ay), (bx, by) = face
    angle, out = math.atan2(by - ay, bx - ax), order.asset.size[0] / 2 + GAP
    cos, sin = math.cos(angle), math.sin(angle)
    return ax + cos * along - sin * out, ay + sin * along + cos * out, 0.0, math.degrees(angle) + 90


def _relative(anchor: SceneObject, x: float, y: float, yaw: float, z: float = 0.0) -> Pose:
    world_x, world_y = to_world(anchor, np.array([x, y])).tolist()
    return world_x, world_y, z, anchor.yaw + yaw


def on(order: ObjectOrder, anchor: SceneObject, rng: random.Random) -> Iterator[Pose]:
    """Wholly on one of the anchor's flat tops, larger and higher ones first."""
    depth, width, _ = order.asset.size
    turn = 0.0 if order.yaw is None else order.yaw - anchor.yaw
    cos, sin = abs(math.cos(math.radians(turn))), abs(math.sin(math.radians(turn)))
    tops = [part for part in anchor.asset.parts if part.shape in ("box", "cylinder")]
    for top in sorted(tops, key=lambda part: -part.size[0] * part.size[1] * part.top)[:4]:
        usable = 1.0 if top.shape == "box" else math.sqrt(0.5)
        play_x = (top.size[0] * usable - depth * cos - width * sin) / 2
        play_y = (top.size[1] * usable - depth * sin - width * cos) / 2
        for _ in range(_TRIES if min(play_x, play_y) >= -1e-9 else 0):
            x, y = (
                top.centre[0] + 0.9 * rng.uniform(-play_x, play_x),
                top.centre[1] + 0.9 * rng.uniform(-play_y, play_y),
            )
            yield _relative(anchor, x, y, turn, anchor.position[2] + top.top)


def beside(order: ObjectOrder, anchor: SceneObject, rng: random.Random) -> Iterator[Pose]:
    """To the left or right with their backs in line, as close as there is room for."""
    x = (order.asset.size[0] - anchor.asset.size[0]) / 2
    first = rng.choice((-1, 1))
    for step in range(_TRIES):
        for side in (first, -first):
            y = (anchor.asset.size[1] + order.asset.size[1]) / 2 + GAP + 0.05 * step
            yield _relative(anchor, x, side * y, 0.0)


def facing(order: ObjectOrder, anchor: SceneObject, area: Area, rng: random.Random) -> Iterator[Pose]:
    """In front of the anchor and turned to it: a short step away, or against the wall opposite."""
    near = (anchor.asset.size[0] + order.asset.size[0]) / 2
    for attempt in range(_TRIES):
        aside = rng.uniform(-1, 1) * attempt * 0.04
        if order.against is None:
            yield _relative(anchor, near + rng.uniform(0.45, 0.6 + attempt * 0.05), aside, 180.0)
            continue
        sight = shapely.linestrings(to_world(anchor, np.array([(0.0, aside), (1e4, aside)])))
        eye, lines = shapely.get_point(sight, 0), shapely.linestrings(area.faces)
        crossings = shapely.intersection(lines, sight)
        if not np.isnan(ranges := shapely.distance(crossings, eye)).all():
            hit = int(np.nanargmin(ranges))
            yield _on_face(order, area.faces[hit], lines[hit].project(crossings[hit].centroid))


def around(order: ObjectOrder, anchor: SceneObject, seat: int, seats: int, back_free: bool) -> Iterator[Pose]:
    """Seat number `seat` of `seats`, turned to the anchor: tucked under it if it can be, else just clear."""
    depth, width, _ = anchor.asset.size
    pitch = order.asset.size[1] + _ELBOW_ROOM
    # Each side is the direction in which it lies, its distance from the middle, and its length.
    across, ends = (
        [(0, depth / 2, width), (180, depth / 2, width)],
        [(90, width / 2, depth), (270, width / 2, depth)],
    )
    sides = (across + ends if width >= depth else ends + across) if back_free else across[:1] + ends
    room = [max(1, int((length - 0.1) / pitch)) for _, _, length in sides]
    if seats > sum(room):
        raise UnsolvedError(
            f"Only {sum(room)} of {order.category} fit around {anchor.id}, not {seats}. "
            "Ask for fewer, or give it a larger width=.",
            order.line,
            (order.id, anchor.id),
        )
    long_sides = 2 if back_free else 1
    turns = sorted((index >= long_sides, place, index) for index, most in enumerate(room) for place in range(most))
    _, place, index = turns[seat]
    taken = sum(side == index for _, _, side in turns[:seats])
    direction, reach, length = sides[index]
    aside = (place - (taken - 1) / 2) * min((length - 0.1) / taken, 1.3 * pitch)
    cos, sin = math.cos(math.radians(direction)), math.sin(math.radians(direction))
    for gap in (-_TUCK, GAP):
        out = reach + order.asset.size[0] / 2 + gap
        yield _relative(anchor, cos * out - sin * aside, sin * out + cos * aside, direction + 180)
