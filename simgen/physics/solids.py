"""The properties of a part that every engine needs: its vertices, its rotation and its share of the mass."""

import math
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from simgen.core.kernel import Floats
from simgen.world.assets import UPRIGHT, Asset, Part, Vec3
from simgen.world.surfaces import part_triangles

_FRACTION_OF_BOX = {"box": 1.0, "cylinder": math.pi / 4, "sphere": math.pi / 6, "cone": math.pi / 12, "wedge": 0.5}

# In metres. Engines refuse a hull with no thickness.
_MIN_THICKNESS = 2e-4


@lru_cache(maxsize=4096)
def part_vertices(part: Part) -> Floats:
    """Return the vertices (N, 3) of a part's faceted surface, in its asset's frame."""
    points = np.unique(part_triangles(part).reshape(-1, 3).round(9), axis=0)
    thinnest_axis = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][-1]
    if np.ptp(points @ thinnest_axis) >= _MIN_THICKNESS:
        return np.asarray(points, dtype=np.float64)
    steps = np.vstack([np.eye(3), -np.eye(3)]) * _MIN_THICKNESS
    return np.asarray((points[:, None] + steps).reshape(-1, 3), dtype=np.float64)


@lru_cache(maxsize=4096)
def quaternion(turn: Vec3) -> tuple[float, float, float, float]:
    """Return a rotation in degrees about x, then y, then z, as (w, x, y, z)."""
    if turn == UPRIGHT:
        return 1.0, 0.0, 0.0, 0.0
    x, y, z, w = Rotation.from_euler("xyz", turn, degrees=True).as_quat().tolist()
    return w, x, y, z


def part_masses(asset: Asset) -> list[float]:
    """Return the mass of each part, in kg, for a uniform density."""
    volumes = [_volume(part) for part in asset.parts]
    density = asset.mass / sum(volumes)
    return [density * volume for volume in volumes]


def _volume(part: Part) -> float:
    return _hull_volume(part) if part.points else _FRACTION_OF_BOX[part.shape] * math.prod(part.size)


@lru_cache(maxsize=4096)
def _hull_volume(part: Part) -> float:
    return max(float(np.linalg.det(part_triangles(part) - part.centre).sum()) / 6, _MIN_THICKNESS**3)


def centre_of_mass(asset: Asset) -> Floats:
    """Return an asset's centre of mass, in its own frame."""
    return np.asarray(np.average([_centroid(part) for part in asset.parts], axis=0, weights=part_masses(asset)))


def _centroid(part: Part) -> Floats:
    middle = part_vertices(part).mean(axis=0)
    faces = part_triangles(part) - middle
    volumes = np.abs(np.linalg.det(faces)) + _MIN_THICKNESS**4
    return np.asarray(middle + np.average(faces.sum(axis=1) / 4, axis=0, weights=volumes))
