"""Faults of one object: it overlaps, floats, overhangs or leaves the ground.

Each function makes one random attempt at a fault, which may fail.
"""

import math
import random
from dataclasses import replace

import numpy as np
import shapely

from benchmarks.fault_geometry import around, depths, middle_of_mass, points, radius, shadow, solids
from benchmarks.fault_planting import Fault, anywhere, draw_call, finish_call
from simgen.world.world import SceneObject, World

OVERLAP = 0.05
FLOAT = 0.03

_NO_SHIFT = np.zeros((1, 3))


def overlap(world: World, rng: random.Random) -> Fault | None:
    """A new object slides towards an existing one, until it penetrates any object by 5 cm."""
    call, item = draw_call(world, rng, (0.2, 1.6))
    if any(part.material == "leaves" for part in item.asset.parts) and item.fixed:
        return None
    target = rng.choice(world.objects)
    direction = _direction(rng.uniform(0, 360))
    aim = rng.choice(solids(target)).mean(axis=(0, 1))
    start = aim - direction * (radius(item) + min(radius(target), rng.uniform(0.3, 3)))
    item = _moved(item, (*start[:2], target.position[2]), rng.choice([target.yaw, rng.uniform(0, 360)]))
    if not _is_inside(item, world) or depths(item, world, _NO_SHIFT)[0] > 0:
        return None
    shifts = np.arange(0, math.dist(start, aim), 0.001)[:, None] * direction
    item = _moved(item, item.position + shifts[np.argmax(depths(item, world, shifts) >= OVERLAP)])
    return Fault(_overlaps, (finish_call(call, item),), shared=True)


def _overlaps(world: World, item: SceneObject) -> bool:
    return abs(depths(item, world, _NO_SHIFT)[0] - OVERLAP) < 0.002


def floating(world: World, rng: random.Random) -> Fault | None:
    """An existing object is lifted, or a new object hovers above the ground or above an existing one."""
    if rng.random() < 0.5:
        item = rng.choice(world.objects)
        return Fault(_floats, moved=_moved(item, np.add(item.position, (0, 0, FLOAT))))
    if rng.random() < 0.5 and (top := _top(world, rng)) is not None:
        call, item = draw_call(world, rng, (0.08, 0.4), loose=True)
        x, y, z = top.mean(axis=0)
    else:
        call, item = draw_call(world, rng, (0.2, 2.0))
        x, y = anywhere(world, rng)
        z = 0.0
    return Fault(_floats, (finish_call(call, _moved(item, (x, y, z + FLOAT), rng.uniform(0, 360))),))


def _floats(world: World, item: SceneObject) -> bool:
    """Whether an object is clear of all others and would drop 3 cm. A fixed one must touch nothing on any side."""
    drops = np.array([0, 0.01, 0.02, FLOAT - 0.002, FLOAT + 0.002])
    sunk = np.maximum(depths(item, world, drops[:, None] * (0, 0, -1)), drops - points(item)[:, 2].min())
    if item.fixed and (sunk[0] > -0.0199 or points(item)[:, 2].min() > 2 * FLOAT):
        return False
    return bool((sunk[:-1] < 1e-5).all() and sunk[-1] > 0.001) and _is_inside(item, world)


def overhang(world: World, rng: random.Random) -> Fault | None:
    """An object lies on a top with its centre of mass 1 to 8 cm past the edge."""
    raised = [item for item in world.objects if not item.fixed and item.position[2] > 0.2]
    if raised and rng.random() < 0.5:
        item = rng.choice(raised)
        others = around(world, item.position, radius(item), item)
        z = item.position[2]
        return Fault(_topples, moved=_past_an_edge(item, shadow(others, z - 0.002, z - 0.001), z, rng))
    call, item = draw_call(world, rng, (0.15, 0.7), loose=True)
    if rng.random() < 0.7 and (top := _top(world, rng)) is not None:
        base = ()
        patch = shapely.multipoints(top[:, :2]).convex_hull
        z = top[0, 2]
    else:
        x, y = anywhere(world, rng)
        z = round(rng.uniform(0.4, 1.2), 2)
        base = (f"box('stand', (0.6, 0.6, {z}), at=({x}, {y}))",)
        patch = shapely.box(x - 0.3, y - 0.3, x + 0.3, y + 0.3)
        if shadow(around(world, (x, y), 0.5), 0.0, z).dwithin(patch, 0.01):
            return None
    item = _past_an_edge(replace(item, yaw=rng.uniform(0, 360)), patch, z, rng)
    return Fault(_topples, (*base, finish_call(call, item)))


def _past_an_edge(item: SceneObject, patch: shapely.Geometry, z: float, rng: random.Random) -> SceneObject:
    if patch.is_empty:
        return item
    spot = patch.buffer(rng.uniform(0.012, 0.08)).boundary.interpolate(rng.random(), normalized=True)
    x, y = np.add(item.position[:2], (spot.x, spot.y)) - middle_of_mass(item)[:2]
    return _moved(item, (x, y, z))


def _topples(world: World, item: SceneObject) -> bool:
    """Whether an object rests on something, with its centre of mass outside the hull of every possible support."""
    clear, pressed = depths(item, world, np.array([(0, 0, 0.001), (0, 0, -0.002)]))
    low, high = points(item)[:, 2].min(), points(item)[:, 2].max()
    near = shadow([item], low, high).convex_hull.buffer(0.1)
    neighbours = around(world, item.position, radius(item) + 0.1, item)
    supports = shadow(neighbours, low - 0.15, high + 0.05).intersection(near)
    beyond = supports.convex_hull.distance(shapely.Point(middle_of_mass(item)[:2]))
    return bool(clear < 0 < pressed and low > 0.15 and beyond >= 0.01) and _is_inside(item, world)


def out_of_bounds(world: World, rng: random.Random) -> Fault | None:
    """An existing or a new object reaches 5 to 50 cm past an edge."""
    old = [item for item in world.objects if not item.is_wall and item.position[2] == 0]
    call, item = (None, rng.choice(old)) if old and rng.random() < 0.5 else draw_call(world, rng, (0.2, 3.0))
    item = _moved(item, (*anywhere(world, rng), 0.0), rng.uniform(0, 360))
    axis = rng.randrange(2)
    beyond = rng.uniform(0.051, 0.5)
    shift = np.zeros(3)
    along = points(item)[:, axis]
    shift[axis] = rng.choice([world.bounds[axis] - beyond - along.min(), world.bounds[axis + 2] + beyond - along.max()])
    item = _moved(item, item.position + shift)
    return Fault(_is_outside, moved=item) if call is None else Fault(_is_outside, (finish_call(call, item),))


def _is_outside(world: World, item: SceneObject) -> bool:
    return not _is_inside(item, world, 0.05)


def _is_inside(item: SceneObject, world: World, slack: float = 0.0) -> bool:
    flat = points(item)[:, :2]
    return bool((flat + slack >= world.bounds[:2]).all() and (flat - slack <= world.bounds[2:]).all())


def _top(world: World, rng: random.Random) -> np.ndarray | None:
    """The corners of the top of a random part, if that is flat."""
    corners = rng.choice(solids(rng.choice(world.objects))).reshape(-1, 3)
    top = corners[corners[:, 2] > corners[:, 2].max() - 1e-6]
    return top if shapely.multipoints(top[:, :2]).convex_hull.area > 0.04 and top[0, 2] < 3 else None


def _direction(yaw: float) -> np.ndarray:
    return np.array([math.cos(math.radians(yaw)), math.sin(math.radians(yaw)), 0.0])


def _moved(item: SceneObject, position: np.ndarray | tuple[float, ...], yaw: float | None = None) -> SceneObject:
    rounded = tuple(round(float(value), 4) for value in position)
    return replace(item, position=rounded, yaw=round(item.yaw if yaw is None else yaw, 4))
