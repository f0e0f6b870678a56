"""Worlds with many parts, put together from coordinates so that they depend on no family or catalogue."""

import itertools
import math

import numpy as np

from simgen.world.assets import Asset, Part
from simgen.world.findings import Report
from simgen.world.origin import ImportOrigin
from simgen.world.world import SceneObject, World


def _asset(*parts):
    return Asset(tuple(Part(shape, size, centre, "#808080") for shape, size, centre in parts), 10.0)


def _block(depth, width, height):
    return _asset(("box", (depth, width, height), (0, 0, height / 2)))


def _on_legs(depth, width, height, *more):
    corners = itertools.product((0.03 - depth / 2, depth / 2 - 0.03), (0.03 - width / 2, width / 2 - 0.03))
    legs = [("cylinder", (0.05, 0.05, height), (x, y, height / 2)) for x, y in corners]
    return _asset(*legs, ("box", (depth, width, 0.04), (0, 0, height + 0.02)), *more)


def _tree(trunk):
    return _asset(("cylinder", (trunk, trunk, 3), (0, 0, 1.5)), ("sphere", (1.2, 1.2, 2), (0, 0, 4)))


def _rock(rng):
    points = tuple(map(tuple, rng.uniform(-0.5, 0.5, (24, 3)).round(3).tolist()))
    return Asset((Part("hull", (1.1, 0.9, 0.7), (0, 0, 0.35), "#808080", points=points),), 100.0)


def _world(width, depth, things):
    objects = tuple(
        SceneObject(f"{category}_{index}", category, asset, (float(x), float(y), 0.0), float(yaw), fixed=True)
        for index, (category, asset, x, y, yaw) in enumerate(things)
    )
    return World((0.0, 0.0, width, depth), objects, ImportOrigin("test", "test", ""), report=Report().add("code"))


def forest(size=60.0, count=600, seed=0):
    """Trunks, round bushes and rocks, at most one to each cell of a grid."""
    rng, side = np.random.default_rng(seed), math.ceil(math.sqrt(count * 1.2))
    kinds = [("tree", _tree(trunk)) for trunk in (0.25, 0.35, 0.5, 0.7)]
    kinds += [("bush", _asset(("sphere", (1.2, 1.2, 1), (0, 0, 0.5)))), ("rock", _rock(rng))]
    cells = np.column_stack(np.divmod(rng.permutation(side * side)[:count], side))
    spots = (cells + 0.5 + rng.uniform(-0.2, 0.2, cells.shape)) * size / side
    return _world(size, size, [(*kinds[rng.integers(6)], x, y, rng.uniform(0, 360)) for x, y in spots])


def city(blocks=5, seed=0):
    """Blocks of 40 m, each with four buildings and 76 cars, lamps and trees along its streets."""
    rng = np.random.default_rng(seed)
    wheels = [
        Part("cylinder", (0.6, 0.6, 0.2), (x, y, 0.3), "#000000", (90, 0, 0))
        for x in (-1.3, 1.3)
        for y in (-0.85, 0.85)
    ]
    car = Asset((Part("box", (4.2, 1.7, 0.6), (0, 0, 0.55), "#ff0000"), *wheels), 1200.0)
    lamp = _asset(("cylinder", (0.3, 0.3, 0.4), (0, 0, 0.2)), ("cylinder", (0.12, 0.12, 5), (0, 0, 2.5)))
    things = []
    for column, row, side in itertools.product(range(blocks), range(blocks), range(4)):
        edge = [("building", _block(*rng.uniform(8, 11, 2).round(1).tolist(), 12), 6, 6)]
        edge += [("car", car, 5.5 * k - 11 + rng.uniform(-0.4, 0.4), 16.5 + rng.uniform(-0.1, 0.1)) for k in range(5)]
        edge += [("lamp", lamp, 4 * k - 12, 14.8) for k in range(7)]
        edge += [("tree", _tree(0.3 + 0.05 * k), 3.6 * k - 11, 13.2 + rng.uniform(-0.2, 0.2)) for k in range(7)]
        cos, sin = math.cos(side * math.pi / 2), math.sin(side * math.pi / 2)
        things += [
            (name, asset, 40 * column + 20 + cos * x - sin * y, 40 * row + 20 + sin * x + cos * y, 90 * side)
            for name, asset, x, y in edge
        ]
    return _world(40.0 * blocks, 40.0 * blocks, things)


def furnished(seed=0):
    """Six rooms of 5 x 4.5 m, each with a table, four chairs, a cupboard, a plant and two stools."""
    rng = np.random.default_rng(seed)
    slats = [("box", (0.03, 0.05, 0.4), (-0.21, y, 0.69)) for y in (-0.18, -0.06, 0.06, 0.18)]
    chair, table, tall = _on_legs(0.44, 0.44, 0.45, *slats), _on_legs(1.2, 0.8, 0.72), _on_legs(0.7, 0.7, 1.05)
    knobs = [("sphere", (0.03, 0.03, 0.03), (0.26, y, z)) for y in (-0.3, 0.3) for z in (0.3, 0.6)]
    cupboard = _on_legs(0.5, 1.2, 0.1, ("box", (0.5, 1.2, 0.7), (0, 0, 0.49)), *knobs)
    leaves = [("sphere", (0.35, 0.35, 0.4), (0.1 * math.cos(k), 0.1 * math.sin(k), 0.6)) for k in range(6)]
    plant = _asset(("cylinder", (0.3, 0.3, 0.4), (0, 0, 0.2)), *leaves)
    things = []
    for x, y in itertools.product((0, 5, 10), (0, 4.5)):
        if x:
            things += [("wall", _block(0.1, 1.8, 2.5), x, y + along, 0) for along in (0.9, 3.6)]
        if y:
            things += [("wall", _block(1.95, 0.1, 2.5), x + along, y, 0) for along in (1.05, 3.95)]
        middle = np.array((x + 2.5, y + 2.25)) + rng.uniform(-0.2, 0.2, 2)
        things.append(("table", table, *middle, 0))
        for turn, offset in enumerate(((-0.95, 0), (0, -0.75), (0.95, 0), (0, 0.75))):
            things.append(("chair", chair, *(middle + offset), 90 * turn + rng.uniform(-12, 12)))
        things += [("cupboard", cupboard, x + 0.35, y + 0.8, 0), ("plant", plant, x + 4.5, y + 0.5, 0)]
        things += [("stool", tall, x + along, y + 3.95, 0) for along in (0.55, 4.45)]
    return _world(15.0, 9.0, things)
