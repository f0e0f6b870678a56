"""The poses worth trying in a world that is already furnished: near to where a thing was, or between others."""

import math
import random
from collections.abc import Iterator
from dataclasses import replace

from simgen.scene.solver import relations
from simgen.scene.solver.areas import Area
from simgen.scene.solver.boxes import bounding_boxes
from simgen.scene.spec import ObjectSpec, Pose
from simgen.world.world import SceneObject

_STEPS = (0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0, 1.25, 1.5, 1.8, 2.2, 2.6, 3.0)
_DIRECTIONS = 16
_OFF_THE_WALL = 4.0
"""A thing with its back to a wall would rather slide this many times as far along it than leave it."""
_SEAT_STEP = 0.05
_CLOSE = (0.05, 0.45)


def pose_of(item: SceneObject) -> Pose:
    return *item.position, float(item.yaw)


def offset_of(item: SceneObject, anchor: SceneObject) -> Pose:
    """Where an object is in another's frame."""
    x, y, z = (own - other for own, other in zip(item.position, anchor.position, strict=True))
    cos, sin = math.cos(math.radians(anchor.yaw)), math.sin(math.radians(anchor.yaw))
    return cos * x + sin * y, cos * y - sin * x, z, item.yaw - anchor.yaw


def at_offset(anchor: SceneObject, offset: Pose) -> Pose:
    x, y, z, yaw = offset
    return relations.relative(anchor, x, y, yaw, anchor.position[2] + z)


def near_home(order: ObjectSpec, home: Pose) -> Iterator[Pose]:
    """At home, and then ever further from it. What hangs on a wall only slides along that."""
    yield home
    moves = []
    for turn in range(_DIRECTIONS):
        sideways = turn % (_DIRECTIONS // 2) == _DIRECTIONS // 4
        if sideways or order.item.mount is None:
            cost = _OFF_THE_WALL if order.against and not sideways else 1.0
            moves += [(step * cost, step, math.radians(home[3]) + math.tau * turn / _DIRECTIONS) for step in _STEPS]
    for _, step, angle in sorted(moves):
        yield home[0] + step * math.cos(angle), home[1] + step * math.sin(angle), home[2], home[3]


def between_others(order: ObjectSpec, anchor: SceneObject) -> Iterator[Pose]:
    """Every seat round an object: the middle of each side, and then ever further along them."""
    own, other = bounding_boxes(order.asset), bounding_boxes(anchor.asset)
    gaps = relations.seat_gaps(order)
    depth = other.front + other.back
    sides = [(0.0, other.front, other.width), (180.0, other.back, other.width)]
    sides += [(90.0, other.width / 2, depth), (270.0, other.width / 2, depth)]
    if other.is_round:
        sides = [(float(angle), other.front, 0.0) for step in (90, 45, 15, 5) for angle in range(0, 360, step)]
    seats = []
    for index, (direction, reach, length) in enumerate(sides):
        places = max(0, int((length - own.width) / 2 / _SEAT_STEP))
        seats += [(abs(n), index, direction, reach, n * _SEAT_STEP) for n in range(-places, places + 1)]
    for _, _, direction, reach, aside in sorted(seats):
        yield from relations.seat_poses(anchor, direction, reach + own.front, aside, gaps)


def last_resorts(order: ObjectSpec, anchor: SceneObject, area: Area, rng: random.Random) -> Iterator[Pose]:
    """More poses by an anchor that cannot be moved to suit its company."""
    if order.relation == "around":
        yield from between_others(order, anchor)
    elif order.relation == "on":
        for _ in range(4):
            yield from relations.on(order, anchor, rng)
    elif order.relation in ("beside", "near") and order.item.mount is None:
        close = replace(order, distance=order.distance or _CLOSE) if order.relation == "beside" else order
        for _ in range(3):
            yield from relations.near(close, anchor, area, rng)
