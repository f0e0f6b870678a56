"""The geometry that confirms that a planted fault is real. It uses neither the checks, the planner nor MuJoCo.

Each part is the convex hull of its mesh's vertices. A round part's vertices lie on the true surface, so a solid
here is never larger than the true one.
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import shapely
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from simgen.world.surfaces import part_triangles
from simgen.world.world import SceneObject, World


@lru_cache(maxsize=4096)
def solids(item: SceneObject) -> list[np.ndarray]:
    """The triangles (N, 3, xyz) of each part, in world coordinates."""
    rotation = Rotation.from_euler("z", item.yaw, degrees=True).as_matrix()
    return [part_triangles(part) @ rotation.T + item.position for part in item.asset.parts]


def points(item: SceneObject) -> np.ndarray:
    return np.concatenate(solids(item)).reshape(-1, 3)


def around(world: World, spot: Sequence[float], reach: float, but: SceneObject | None = None) -> list[SceneObject]:
    """The objects that may come within `reach` of a spot."""
    others = (item for item in world.objects if but is None or item.id != but.id)
    return [item for item in others if math.dist(item.position[:2], spot[:2]) <= reach + radius(item)]


def radius(item: SceneObject) -> float:
    return math.hypot(*item.asset.size[:2]) / 2


def depths(item: SceneObject, world: World, shifts: np.ndarray) -> np.ndarray:
    """An object's greatest penetration depth into any other object, for each of its translations `shifts` (N, xyz).

    This is how far the shift lies within the Minkowski difference of two parts. A negative depth is a lower bound on
    the gap, capped at 2 cm.
    """
    deepest = np.full(len(shifts), -0.02)
    others = around(world, item.position, radius(item) + np.linalg.norm(shifts, axis=1).max() + 0.02, item)
    theirs = [_corners(solid) for other in others for solid in solids(other)]
    boxes = np.array([(cloud.min(axis=0), cloud.max(axis=0)) for cloud in theirs]).reshape(-1, 2, 3)
    for ours in map(_corners, solids(item)):
        low, high = ours.min(axis=0) + shifts.min(axis=0) - 0.02, ours.max(axis=0) + shifts.max(axis=0) + 0.02
        for index in np.flatnonzero(((boxes[:, 0] < high) & (boxes[:, 1] > low)).all(axis=1)):
            planes = ConvexHull((theirs[index][:, None] - ours).reshape(-1, 3), qhull_options="QJ Pp").equations
            deepest = np.maximum(deepest, -(shifts @ planes[:, :3].T + planes[:, 3]).max(axis=1))
    return deepest


def _corners(solid: np.ndarray) -> np.ndarray:
    return np.unique(solid.reshape(-1, 3).round(7), axis=0)


def shadow(objects: Iterable[SceneObject], low: float, high: float) -> shapely.Geometry:
    """The top-down footprint of the objects' geometry between two heights."""
    hulls = []
    for solid in (solid for item in objects for solid in solids(item)):
        if solid[..., 2].max() > low and solid[..., 2].min() < high:
            a, b = solid.reshape(-1, 3), solid[:, (1, 2, 0)].reshape(-1, 3)
            cloud = [a[(a[:, 2] >= low) & (a[:, 2] <= high)]]
            for level in (low, high):
                p, q = (end[(a[:, 2] - level) * (b[:, 2] - level) < 0] for end in (a, b))
                cloud.append(p + (q - p) * ((level - p[:, 2]) / (q[:, 2] - p[:, 2]))[:, None])
            hulls.append(shapely.multipoints(np.concatenate(cloud)[:, :2]).convex_hull)
    return shapely.union_all(hulls)


def middle_of_mass(item: SceneObject) -> np.ndarray:
    """The centre of mass at uniform density, from a sum of signed tetrahedra."""
    faces = np.concatenate(solids(item)) - item.position
    return np.average(faces.sum(axis=1) / 4, axis=0, weights=np.linalg.det(faces)) + item.position


def obstacles(world: World, spot: Sequence[float], reach: float) -> shapely.Geometry:
    return shadow(around(world, spot, reach), world.body.clearance, world.body.height)


def floor(world: World, spot: Sequence[float], reach: float) -> shapely.Geometry:
    """The free space of the body's centre, within `reach` of a spot."""
    body_radius = world.body.radius
    ground = shapely.box(*world.bounds).buffer(-body_radius).intersection(shapely.Point(spot).buffer(reach))
    return ground.difference(obstacles(world, spot, reach + body_radius).buffer(body_radius, quad_segs=32))
