"""How close objects are to each other as they were placed, by their true shapes."""

from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
import shapely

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


def touches(world: World, model: Any, within: float) -> list[Touch]:
    """Every pair of parts, of different objects, that come `within` some metres of each other."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    turned = data.geom_xmat.reshape(-1, 3, 3)
    centres = data.geom_xpos + np.einsum("gij,gj->gi", turned, model.geom_aabb[:, :3])
    reach = np.einsum("gij,gj->gi", np.abs(turned), model.geom_aabb[:, 3:])
    footprints = np.array([shapely.polygons(rectangle(item)) for item in world.objects], dtype=object)
    pairs = shapely.STRtree(footprints).query(footprints, predicate="dwithin", distance=within)
    found = []
    for first, second in sorted(pairs.T[pairs[0] < pairs[1]].tolist()):
        a, b = world.objects[first], world.objects[second]
        ours = model.body_geomadr[first + 1] + np.arange(len(a.asset.parts))
        theirs = model.body_geomadr[second + 1] + np.arange(len(b.asset.parts))
        apart = np.abs(centres[ours, None] - centres[theirs]) - reach[ours, None] - reach[theirs]
        for i, j in np.argwhere((apart < within).all(axis=2)).tolist():
            if (gap := mujoco.mj_geomDistance(model, data, ours[i], theirs[j], 2 * within, None)) <= within:
                p, q, z, w = a.asset.parts[i], b.asset.parts[j], a.position[2], b.position[2]
                found.append(Touch(first, second, gap, z + p.bottom, z + p.top, w + q.bottom, w + q.top))
    return found
