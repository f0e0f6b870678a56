"""Whether a fixed object stands upright on what is under it, or would need something to lean on."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import shapely

from simgen.kernel import Floats
from simgen.physics.solids import centre_of_mass, part_vertices
from simgen.verify.subject import TOLERANCE
from simgen.world.assets import UPRIGHT, Asset, Part
from simgen.world.shapes import part_outline, to_world
from simgen.world.surfaces import face_normals, part_triangles
from simgen.world.world import SceneObject

# In degrees. A face that is this close to level can be bolted down.
_LEVEL = 3.0
# A rounded or irregular part, such as a boulder, beds in by this share of its height.
_BEDDED = 0.25


@lru_cache(maxsize=4096)
def stands_upright(asset: Asset) -> bool:
    """Whether an asset has a level foot or roots, or else is balanced on the corners that it stands on."""
    lowest = _lowest_parts(asset)
    if any(map(_has_level_foot, lowest)):
        return True
    if lowest[0].bottom < -TOLERANCE or any(part.material == "leaves" for part in asset.parts):
        return True
    item = SceneObject("", "", asset, (0.0, 0.0, 0.0))
    return is_balanced([item], footprint(item))


def is_balanced(items: Sequence[SceneObject], base: Floats) -> bool:
    """Whether the centre of mass of some objects lies over the convex hull of some points (N, 2)."""
    centres = [to_world(item, centre_of_mass(item.asset))[:2] for item in items]
    centre = np.average(centres, axis=0, weights=[item.asset.mass for item in items])
    hull = shapely.multipoints(base.round(6)).convex_hull
    return bool(hull.area > 1e-6 and hull.covers(shapely.Point(centre)))


def footprint(item: SceneObject) -> Floats:
    """The points (N, 2) on which an object stands."""
    lowest = _lowest_parts(item.asset)
    points = []
    for part in lowest:
        ring = None
        if part.shape in ("sphere", "hull"):
            ring = part_outline(part, high=part.bottom + _BEDDED * (part.top - part.bottom))
        if ring is None:
            vertices = part_vertices(part)
            ring = vertices[vertices[:, 2] <= vertices[:, 2].min() + TOLERANCE / 10, :2]
        points.append(ring)
    return to_world(item, np.concatenate(points))


def _lowest_parts(asset: Asset) -> list[Part]:
    parts = sorted(asset.parts, key=lambda part: part.bottom)
    return [part for part in parts if part.bottom <= max(parts[0].bottom, 0.0) + TOLERANCE]


def _has_level_foot(part: Part) -> bool:
    if part.turn == UPRIGHT and part.shape not in ("sphere", "hull"):
        return True
    faces = part_triangles(part)
    normals = face_normals(faces)
    is_level = -normals[:, 2] > math.cos(math.radians(_LEVEL)) * np.linalg.norm(normals, axis=1) + 1e-9
    return bool(is_level.any())
