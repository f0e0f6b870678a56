"""How close objects are to each other as they were placed, by their true shapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
import shapely

from simgen.core.kernel import Floats, Ints
from simgen.physics.mujoco_world import compile_objects
from simgen.world.outlines import bounding_rectangles
from simgen.world.world import SceneObject

# A part lies on another if lifting it `_LIFT` metres opens the gap by `_MIN_OPENING` of that: a slope of up to 72°.
_LIFT = 0.01
_MIN_OPENING = 0.3


@dataclass(frozen=True, slots=True)
class PartContact:
    """Two parts of different objects that touch, or nearly do.

    Attributes:
        first: The index of one object.
        second: The index of the other object, which is greater than `first`.
        first_part: The index of the part within the first object.
        second_part: The index of the part within the second.
        gap: The metres between the parts. It is negative if they overlap.
        upper: The index of the object that is loose and lies on the other there, if either does.
    """

    first: int
    second: int
    first_part: int
    second_part: int
    gap: float
    upper: int | None


class BroadPhase:
    """An index of some objects' bounding boxes, for finding those that are near each other."""

    def __init__(self, objects: Sequence[SceneObject]) -> None:
        self._footprints = shapely.STRtree(shapely.polygons(bounding_rectangles(objects)))
        self._low = np.array([item.position[2] + min(part.bottom for part in item.asset.parts) for item in objects])
        self._high = np.array([item.position[2] + item.asset.size[2] for item in objects])

    def near(self, index: int, within: float) -> Ints:
        """Return the other objects whose boxes come `within` some metres of this one's."""
        found = np.sort(self._footprints.query(self._footprints.geometries[index], "dwithin", within))
        near_in_z = (self._low[found] <= self._high[index] + within) & (self._high[found] >= self._low[index] - within)
        return np.asarray(found[near_in_z & (found != index)])

    def nearest(self, index: int, within: float) -> Ints:
        """Return the objects of `near`, sorted by the distance between boxes."""
        found = self.near(index, within)
        horizontal = shapely.distance(self._footprints.geometries[found], self._footprints.geometries[index])
        vertical = np.maximum(self._low[found] - self._high[index], self._low[index] - self._high[found]).clip(0)
        return found[np.argsort(np.hypot(horizontal, vertical), kind="stable")]

    def under(self, index: int) -> Ints:
        """Return the other objects whose bottoms are lower than this one's, and whose footprints overlap it."""
        found = np.sort(self._footprints.query(self._footprints.geometries[index], "intersects"))
        return np.asarray(found[self._low[found] < self._low[index]])


def find_contacts(objects: Sequence[SceneObject], boxes: BroadPhase, within: float) -> Iterator[PartContact]:
    """Yield every pair of parts, of different objects, that come `within` some metres of each other.

    Walls on the ground are not paired with each other.
    """
    neighbours = _later_neighbours(objects, boxes, within)
    if not neighbours:
        return
    model, data = _static_scene([objects[index] for index in neighbours])
    rotations = data.geom_xmat.reshape(-1, 3, 3)
    centres = data.geom_xpos + np.einsum("gij,gj->gi", rotations, model.geom_aabb[:, :3])
    half_sizes = np.einsum("gij,gj->gi", np.abs(rotations), model.geom_aabb[:, 3:])
    geoms = {}
    for index, start in zip(neighbours, model.body_geomadr[1:].tolist(), strict=True):
        geoms[index] = slice(start, start + len(objects[index].asset.parts))

    for first, later in neighbours.items():
        first_geoms = geoms[first]
        for second in later.tolist():
            second_geoms = geoms[second]
            box_gaps = (
                np.abs(centres[first_geoms, None] - centres[second_geoms])
                - half_sizes[first_geoms, None]
                - half_sizes[second_geoms]
            )
            for first_part, second_part in np.argwhere((box_gaps < within).all(axis=2)).tolist():
                a, b = first_geoms.start + first_part, second_geoms.start + second_part
                gap = mujoco.mj_geomDistance(model, data, a, b, 2 * within, None)
                if gap <= within:
                    upper = None
                    if not objects[first].fixed and _lies_on(model, data, a, b, gap):
                        upper = first
                    elif not objects[second].fixed and _lies_on(model, data, b, a, gap):
                        upper = second
                    yield PartContact(first, second, first_part, second_part, gap, upper)


def shortest_move(item: SceneObject, others: Sequence[SceneObject], within: float) -> tuple[int, Floats] | None:
    """Return the index of the nearest of some objects, and the move (x, y, z) after which `item` touches it.

    Return None if none is closer than `within` metres. No part of `item` may touch them already.
    """
    model, data = _static_scene([item, *others])
    # Geom 0 is the ground, and body 1 is `item`.
    item_geoms = np.arange(1, 1 + len(item.asset.parts))
    other_geoms = np.arange(item_geoms[-1] + 1, model.ngeom)
    between_centres = np.linalg.norm(data.geom_xpos[item_geoms, None] - data.geom_xpos[other_geoms], axis=2)
    lower_bounds = between_centres - model.geom_rbound[item_geoms, None] - model.geom_rbound[other_geoms]
    found = None
    closest_points = np.zeros(6)
    for i, j in zip(*np.unravel_index(np.argsort(lower_bounds, axis=None), lower_bounds.shape), strict=True):
        if lower_bounds[i, j] >= within:
            break
        gap = mujoco.mj_geomDistance(model, data, item_geoms[i], other_geoms[j], within, closest_points)
        if gap < within:
            within = gap
            found = int(model.geom_bodyid[other_geoms[j]]) - 2, closest_points[3:] - closest_points[:3]
    return found


def _later_neighbours(objects: Sequence[SceneObject], boxes: BroadPhase, within: float) -> dict[int, Ints]:
    """Return, for each object that may touch another, those of its neighbours that have higher indices."""
    is_wall = np.array([item.is_wall and item.position[2] == 0 for item in objects], dtype=bool)
    candidates = set()
    for index in np.flatnonzero(~is_wall).tolist():
        candidates.update([index, *boxes.near(index, within).tolist()])
    neighbours = {}
    for index in sorted(candidates):
        near = boxes.near(index, within)
        near = near[~(is_wall[near] & is_wall[index])]
        if len(near):
            neighbours[index] = near[near > index]
    return neighbours


def _static_scene(objects: Sequence[SceneObject]) -> tuple[Any, Any]:
    """Return the model and the data of some objects that are all held where they are."""
    model = compile_objects(objects, held={item.id for item in objects})
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    return model, data


def _lies_on(model: Any, data: Any, upper: int, lower: int, gap: float) -> bool:
    """Return whether one geom lies on another. An exact touch has no contact normal, so `upper` is lifted instead."""
    height = data.geom_xpos[upper, 2]
    data.geom_xpos[upper, 2] = height + _LIFT
    lifted_gap = mujoco.mj_geomDistance(model, data, upper, lower, max(gap, 0.0) + 2 * _LIFT, None)
    data.geom_xpos[upper, 2] = height
    return bool(lifted_gap - gap > _MIN_OPENING * _LIFT)
