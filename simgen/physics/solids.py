"""What every engine needs to know of a part: its corners, its turn and its share of the mass."""

import math
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from simgen.core.kernel import Floats
from simgen.world.assets import UPRIGHT, Asset, Part, Vec3
from simgen.world.surfaces import part_triangles

_SHARE_OF_BOX = {"box": 1.0, "cylinder": math.pi / 4, "sphere": math.pi / 6, "cone": math.pi / 12, "wedge": 0.5}

# In metres. Engines refuse a hull with no thickness.
_THINNEST = 2e-4


@lru_cache(maxsize=4096)
def part_vertices(part: Part) -> Floats:
    """The corners (N, 3) of a part's faceted surface, in its asset's frame."""
    points = np.unique(part_triangles(part).reshape(-1, 3).round(9), axis=0)
    thinnest = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][-1]
    if np.ptp(points @ thinnest) >= _THINNEST:
        return np.asarray(points, dtype=np.float64)
    steps = np.vstack([np.eye(3), -np.eye(3)]) * _THINNEST
    return np.asarray((points[:, None] + steps).reshape(-1, 3), dtype=np.float64)


@lru_cache(maxsize=4096)
def quaternion(turn: Vec3) -> tuple[float, float, float, float]:
    """A turn in degrees about x, then y, then z, as (w, x, y, z)."""
    if turn == UPRIGHT:
        return 1.0, 0.0, 0.0, 0.0
    x, y, z, w = Rotation.from_euler("xyz", turn, degrees=True).as_quat().tolist()
    return w, x, y, z


def part_masses(asset: Asset) -> list[float]:
    """The mass of each part, in kg, for an even density."""
    volumes = [_hull_volume(p) if p.points else _SHARE_OF_BOX[p.shape] * math.prod(p.size) for p in asset.parts]
    density = asset.mass / sum(volumes)
    return [density * volume for volume in volumes]


@lru_cache(maxsize=4096)
def _hull_volume(part: Part) -> float:
    return max(float(np.linalg.det(part_triangles(part) - part.centre).sum()) / 6, _THINNEST**3)


def centre_of_mass(asset: Asset) -> Floats:
    """In the asset's frame."""
    return np.asarray(np.average([_centroid(part) for part in asset.parts], axis=0, weights=part_masses(asset)))


def _centroid(part: Part) -> Floats:
    middle = part_vertices(part).mean(axis=0)
    faces = part_triangles(part) - middle
    volumes = np.abs(np.linalg.det(faces)) + _THINNEST**4
    return np.asarray(middle + np.average(faces.sum(axis=1) / 4, axis=0, weights=volumes))
