"""How close objects are to each other as they were placed, by their true shapes."""

from collections.abc import Iterator
from dataclasses import dataclass

import mujoco
import numpy as np
import shapely

from simgen.physics.mujoco_world import compile_world
from simgen.world.shapes import rectangle
from simgen.world.world import World


@dataclass(frozen=True)
class Touch:
    """A part of object `first` and one of `second` that are `gap` metres apart, or overlap if it is negative."""

    first: int
    second: int
    gap: float
    first_bottom: float
    first_top: float
    second_bottom: float
    second_top: float


def touches(world: World, within: float) -> Iterator[Touch]:
    """Every pair of parts, of different objects, that come `within` some metres of each other."""
    model = compile_world(world, held={item.id for item in world.objects})
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    turned = data.geom_xmat.reshape(-1, 3, 3)
    centres = data.geom_xpos + np.einsum("gij,gj->gi", turned, model.geom_aabb[:, :3])
    reach = np.einsum("gij,gj->gi", np.abs(turned), model.geom_aabb[:, 3:])
    for first, second in _neighbours(world, within):
        a, b = world.objects[first], world.objects[second]
        ours = model.body_geomadr[first + 1] + np.arange(len(a.asset.parts))
        theirs = model.body_geomadr[second + 1] + np.arange(len(b.asset.parts))
        apart = np.abs(centres[ours, None] - centres[theirs]) - reach[ours, None] - reach[theirs]
        for i, j in np.argwhere((apart < within).all(axis=2)).tolist():
            if (gap := mujoco.mj_geomDistance(model, data, ours[i], theirs[j], 2 * within, None)) <= within:
                p, q, z, w = a.asset.parts[i], b.asset.parts[j], a.position[2], b.position[2]
                yield Touch(first, second, gap, z + p.bottom, z + p.top, w + q.bottom, w + q.top)


def _neighbours(world: World, within: float) -> Iterator[tuple[int, int]]:
    """Pairs of objects whose bounding boxes come that close. Walls on the ground are not paired with each other."""
    footprints = shapely.STRtree([shapely.polygons(rectangle(item)) for item in world.objects])
    low = np.array([item.position[2] for item in world.objects])
    high = low + [item.asset.size[2] for item in world.objects]
    wall = np.array([item.is_wall and item.position[2] == 0 for item in world.objects])
    for first, footprint in enumerate(footprints.geometries):
        near = np.sort(footprints.query(footprint, predicate="dwithin", distance=within))
        level = (low[near] <= high[first] + within) & (high[near] >= low[first] - within)
        for second in near[(near > first) & level & ~(wall[near] & wall[first])].tolist():
            yield first, second
