"""Faults that block an opening: a blocked door, a gap just under the body's width, and a low beam.

The opening, a `Way`, is one of the world's doors or a passage that is the only route to much of the floor. Or it is
added: a door in a new wall across a passage, or the gateway of a pen. Each function makes one random attempt.
"""

import itertools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import shapely

from benchmarks.fault_geometry import around, floor, obstacles, points, shadow
from benchmarks.fault_planting import Fault, anywhere, draw_call, finish_call
from simgen.world.world import World

_HALF_WALL = 0.05
# A passage matters if it is the only way to this share of the floor.
_SHARE = 0.1


@dataclass(frozen=True)
class Way:
    """An opening that spans `width` along `yaw`, and the lines of scene code that make it, if any."""

    centre: tuple[float, float]
    yaw: float
    width: float
    is_shut: Callable[[World, "Way"], bool]
    lines: tuple[str, ...] = ()

    def point(self, along: float, through: float = 0.0) -> tuple[float, float]:
        cos, sin = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        x, y = self.centre[0] + along * cos - through * sin, self.centre[1] + along * sin + through * cos
        return round(float(x), 4), round(float(y), 4)

    def span(self) -> shapely.LineString:
        return shapely.LineString([self.point(-self.width / 2), self.point(self.width / 2)])

    def fault(self, *lines: str, shared: bool = False) -> Fault:
        def is_real(world: World, culprit: object) -> bool:
            """The way is shut, and would not be without the culprit."""
            without = tuple(item for item in world.objects if item is not culprit)
            is_an_object = len(without) < len(world.objects)
            return self.is_shut(world, self) and not (
                is_an_object and self.is_shut(replace(world, objects=without), self)
            )

        return Fault(is_real, (*self.lines, *lines), shared=shared)


def blocked_door(world: World, rng: random.Random) -> Fault | None:
    """A piece of furniture stands in front of a door, up to 25 cm from the wall."""
    if (way := _a_door(world, rng)) is None:
        return None
    call, item = draw_call(world, rng, (max(0.3, way.width - 0.5), way.width + 0.9))
    turn = rng.choice([0, 180]) + (90 if item.asset.size[1] > item.asset.size[0] else 0)
    depth = np.abs(points(replace(item, yaw=turn))[:, 1]).max()
    at = way.point(rng.uniform(-0.15, 0.15), rng.choice([-1, 1]) * (_HALF_WALL + depth + rng.uniform(0, 0.25)))
    return way.fault(finish_call(call, replace(item, position=(*at, 0.0), yaw=(way.yaw + turn) % 360)))


def narrow_gap(world: World, rng: random.Random) -> Fault | None:
    """A box, or a new door, leaves 3 mm to 3 cm less than the body's width."""
    if (way := _any_way(world, rng)) is None:
        return None
    gap = round(2 * world.body.radius - rng.uniform(0.003, 0.03), 3)
    if way.lines and way.lines[-1].startswith("door") and rng.random() < 0.3:
        return replace(way, lines=way.lines[:-1]).fault(f"door(at={way.centre}, width={gap})")
    size = round(way.width - gap, 4), round(rng.uniform(0.1, 0.5), 2), round(rng.uniform(0.15, 1.2), 2)
    at = way.point(rng.choice([-1, 1]) * gap / 2)
    return way.fault(f"box('block', {size}, at={at}, yaw={way.yaw})", shared=way.is_shut is _cuts_the_floor)


def low_beam(world: World, rng: random.Random) -> Fault | None:
    """A beam spans the way, from 5 mm to 50 cm lower than the body is tall."""
    if (way := _any_way(world, rng)) is None:
        return None
    height = round(world.body.height - rng.choice([rng.uniform(0.005, 0.05), rng.uniform(0.05, 0.5)]), 3)
    size = round(way.width, 4), round(rng.uniform(0.03, 0.2), 2), round(rng.uniform(0.03, 0.2), 2)
    return way.fault(f"box('beam', {size}, at={(*way.centre, height)}, yaw={way.yaw}, fixed=True)")


def _any_way(world: World, rng: random.Random) -> Way | None:
    choice = rng.random()
    if choice < 0.4:
        return next(filter(None, (_vital_passage(world, rng) for _ in range(30))), None)
    return _pen(world, rng, with_door=False) if choice < 0.6 else _a_door(world, rng)


def _a_door(world: World, rng: random.Random) -> Way | None:
    if doors := [door for door in world.doors if not door.closed]:
        door = rng.choice(doors)
        way = Way(door.centre, door.yaw, door.width, _door_is_shut)
        return way if shapely.box(*world.bounds).covers(shapely.Point(door.centre).buffer(1)) else None
    if rng.random() < 0.5:
        return _pen(world, rng, with_door=True)
    if (passage := _passage(world, rng)) is None or passage.width < 1.2:
        return None
    ends = passage.point(-passage.width / 2), passage.point(passage.width / 2)
    lines = f"wall({ends[0]}, {ends[1]})", f"door(at={passage.centre}, width=0.9)"
    return Way(passage.centre, passage.yaw, 0.9, _door_is_shut, lines)


def _pen(world: World, rng: random.Random, with_door: bool) -> Way | None:
    """Walls around 3 by 3 m of open ground. With no door in the gateway, an episode asks the agent to go in."""
    way = Way(anywhere(world, rng), round(rng.uniform(0, 360), 2), round(rng.uniform(0.8, 1.2), 2), _door_is_shut)
    plot = shapely.Polygon([way.point(-2, -1.8), way.point(2, -1.8), way.point(2, 3.5), way.point(-2, 3.5)])
    if not shapely.box(*world.bounds).covers(plot) or shadow(around(world, way.centre, 5), 0, 2.5).intersects(plot):
        return None
    corners = [way.point(*corner) for corner in ((-1.5, 0), (-1.5, 3), (1.5, 3), (1.5, 0))]
    if with_door:
        ring = [*corners, corners[0]]
        last = f"door(at={way.centre}, width={way.width})"
    else:
        ring = [way.point(-way.width / 2), *corners, way.point(way.width / 2)]
        last = f"episode({way.point(0, -1.2)}, {way.point(0, 2)})"
    return replace(way, lines=(*(f"wall({a}, {b})" for a, b in itertools.pairwise(ring)), last))


def _passage(world: World, rng: random.Random) -> Way | None:
    """A span of up to 4 m from one solid, or the edge, to another."""
    probe = Way(anywhere(world, rng), rng.choice([0, 90]), 8.0, _cuts_the_floor)
    spans = probe.span().intersection(shapely.box(*world.bounds)).difference(_whole(world, obstacles))
    for span in shapely.get_parts(spans):
        if span.dwithin(shapely.Point(probe.centre), 1e-3) and 0.7 < span.length < 3.99:
            return replace(probe, centre=(round(span.centroid.x, 4), round(span.centroid.y, 4)), width=span.length)
    return None


def _vital_passage(world: World, rng: random.Random) -> Way | None:
    way = _passage(world, rng)
    return way if way and _is_in_pieces(_whole(world, floor).difference(way.span().buffer(0.3))) else None


@lru_cache(maxsize=8)
def _whole(world: World, layer: Callable[..., shapely.Geometry]) -> shapely.Geometry:
    return layer(world, world.bounds[:2], math.dist(world.bounds[:2], world.bounds[2:]) + 1)


def _cuts_the_floor(world: World, _: Way) -> bool:
    return _is_in_pieces(_whole(world, floor))


def _is_in_pieces(area: shapely.Geometry) -> bool:
    return (shapely.area(shapely.get_parts(area)) >= max(5.0, _SHARE * area.area)).sum() > 1


def _door_is_shut(world: World, way: Way) -> bool:
    """On one side or the other, a body on the threshold cannot get 0.5 m from it."""
    reach = way.width / 2 + 1
    span = way.span()
    free = floor(world, way.centre, reach)
    for side in (-reach, reach):
        half = shapely.Polygon([way.point(-reach), way.point(reach), way.point(reach, side), way.point(-reach, side)])
        entered = [part for part in shapely.get_parts(free.intersection(half)) if part.dwithin(span, 1e-3)]
        if all(span.buffer(0.5).covers(part) for part in entered):
            return True
    return False
