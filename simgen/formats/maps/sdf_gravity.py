"""Dropping the models that start in the air, as Gazebo does when the simulation starts."""

from collections.abc import Sequence

import numpy as np
import shapely

from simgen.core.kernel import Floats
from simgen.formats.maps.sdf_models import SdfModel

_RESTING = 0.01
"""A model that is this close to what is under it, in metres, stays where it is."""


def dropped(models: Sequence[SdfModel]) -> list[SdfModel]:
    """The models, with each loose one lowered straight onto the floor at z = 0, or onto what is under it.

    One that does not move is the same object as before. Nothing topples or slides.
    """
    result = list(models)
    loose = [index for index, model in enumerate(models) if not (model.fixed or model.suspended)]
    if not loose:
        return result
    faces = [np.concatenate([np.empty((0, 3, 3)), *model.shapes()]) for model in models]
    lows = np.array([each.min(axis=(0, 1), initial=np.inf) for each in faces])
    highs = np.array([each.max(axis=(0, 1), initial=-np.inf) for each in faces])
    for index in sorted(loose, key=lambda index: lows[index, 2]):
        bottom = lows[index, 2]
        if not _RESTING < bottom < np.inf:
            continue
        is_near = (lows[:, :2] < highs[index, :2]).all(axis=1) & (highs[:, :2] > lows[index, :2]).all(axis=1)
        is_near &= lows[:, 2] < bottom
        distance = bottom - _support_height(faces[index], [faces[other] for other in np.flatnonzero(is_near)])
        if distance > _RESTING:
            result[index] = models[index].lowered(distance)
            faces[index] = faces[index] - (0, 0, distance)
            lows[index, 2] -= distance
    return result


def _support_height(falling: Floats, others: Sequence[Floats]) -> float:
    """The height of the highest face under a model, or of the floor. Mere contact with its side does not hold it."""
    footprint = shapely.multipoints(falling[..., :2].reshape(-1, 2)).convex_hull.buffer(-_RESTING / 2)
    shapely.prepare(footprint)
    middle = (falling[..., 2].min() + falling[..., 2].max()) / 2
    height = 0.0
    for faces in others:
        tops = faces[..., 2].max(axis=1)
        is_between = (tops > height) & (tops <= middle)
        is_under = shapely.intersects(footprint, shapely.polygons(faces[is_between][..., :2]))
        height = float(tops[is_between][is_under].max(initial=height))
    return height
