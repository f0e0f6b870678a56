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

# A part lies on another if lifting it opens the gap by this share of the lift: a slope of up to 72 degrees.
_LIFT, _LEAST_OPENING = 0.01, 0.3


@dataclass(frozen=True, slots=True)
class PartContact:
    """Two objects, and a part of each, that are `gap` metres apart, or overlap if it is negative. All are indices.

    `upper` is the one of them that is loose and lies on the other there, if either does.
    """

    first: int
    second: int
    first_part: int
    second_part: int
    gap: float
    upper: int | None


class BroadPhase:
    """The boxes that hold some objects, for finding those that are near each other."""

    def __init__(self, objects: Sequence[SceneObject]) -> None:
        self._footprints = shapely.STRtree(shapely.polygons(bounding_rectangles(objects)))
        self._low = np.array([item.position[2] + min(part.bottom for part in item.asset.parts) for item in objects])
        self._high = np.array([item.position[2] + item.asset.size[2] for item in objects])

    def near(self, index: int, within: float) -> Ints:
        """The other objects whose boxes come that close to this one's."""
        found = np.sort(self._footprints.query(self._footprints.geometries[index], "dwithin", within))
        level = (self._low[found] <= self._high[index] + within) & (self._high[found] >= self._low[index] - within)
        return np.asarray(found[level & (found != index)])

    def nearest(self, index: int, within: float) -> Ints:
        """The same objects, with the one whose box is closest first."""
        found = self.near(index, within)
        across = shapely.distance(self._footprints.geometries[found], self._footprints.geometries[index])
        up_or_down = np.maximum(self._low[found] - self._high[index], self._low[index] - self._high[found]).clip(0)
        return found[np.argsort(np.hypot(across, up_or_down), kind="stable")]

    def under(self, index: int) -> Ints:
        """The other objects that begin lower than this one, and share ground with it."""
        found = np.sort(self._footprints.query(self._footprints.geometries[index], "intersects"))
        return np.asarray(found[self._low[found] < self._low[index]])


def find_contacts(objects: Sequence[SceneObject], boxes: BroadPhase, within: float) -> Iterator[PartContact]:
    """Every pair of parts, of different objects, that come `within` some metres of each other.

    Walls on the ground are not paired with each other.
    """
    wall = np.array([item.is_wall and item.position[2] == 0 for item in objects], dtype=bool)
    neighbours = {}
    beside = {
        other for index in np.flatnonzero(~wall).tolist() for other in (index, *boxes.near(index, within).tolist())
    }
    for index in sorted(beside):
        near = boxes.near(index, within)
        if len(near := near[~(wall[near] & wall[index])]):
            neighbours[index] = near[near > index].astype(np.int32)
    if not neighbours:
        return
    model = compile_objects([objects[index] for index in neighbours], held={item.id for item in objects})
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    turned = data.geom_xmat.reshape(-1, 3, 3)
    centres = data.geom_xpos + np.einsum("gij,gj->gi", turned, model.geom_aabb[:, :3])
    reach = np.einsum("gij,gj->gi", np.abs(turned), model.geom_aabb[:, 3:])
    starts = dict(zip(neighbours, model.body_geomadr[1:].tolist(), strict=True))
    geoms = {index: slice(start, start + len(objects[index].asset.parts)) for index, start in starts.items()}
    for first, later in neighbours.items():
        ours = geoms[first]
        for second in later.tolist():
            theirs = geoms[second]
            apart = np.abs(centres[ours, None] - centres[theirs]) - reach[ours, None] - reach[theirs]
            for i, j in np.argwhere((apart < within).all(axis=2)).tolist():
                a, b = ours.start + i, theirs.start + j
                if (gap := mujoco.mj_geomDistance(model, data, a, b, 2 * within, None)) <= within:
                    ways = ((first, a, b), (second, b, a))
                    lying = (n for n, p, q in ways if not objects[n].fixed and _lies_on(model, data, p, q, gap))
                    yield PartContact(first, second, i, j, gap, next(lying, None))


def shortest_move(item: SceneObject, others: Sequence[SceneObject], within: float) -> tuple[int, Floats] | None:
    """The index of the nearest of some objects, and the move (x, y, z) after which `item` touches it.

    None if none is `within` so many metres. No part of `item` may touch them already.
    """
    model = compile_objects([item, *others], held={each.id for each in (item, *others)})
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    # Geom 0 is the ground.
    ours = np.arange(1, 1 + len(item.asset.parts))
    theirs = np.arange(ours[-1] + 1, model.ngeom)
    apart = np.linalg.norm(data.geom_xpos[ours, None] - data.geom_xpos[theirs], axis=2)
    at_least = apart - model.geom_rbound[ours, None] - model.geom_rbound[theirs]
    found, ends = None, np.zeros(6)
    for i, j in zip(*np.unravel_index(np.argsort(at_least, axis=None), at_least.shape), strict=True):
        if at_least[i, j] >= within:
            break
        if (gap := mujoco.mj_geomDistance(model, data, ours[i], theirs[j], within, ends)) < within:
            within = gap
            found = int(model.geom_bodyid[theirs[j]]) - 2, ends[3:] - ends[:3]
    return found


def _lies_on(model: Any, data: Any, upper: int, lower: int, gap: float) -> bool:
    """Parts that touch exactly have no normal to read, so try lifting one."""
    height = data.geom_xpos[upper, 2]
    data.geom_xpos[upper, 2] = height + _LIFT
    lifted = mujoco.mj_geomDistance(model, data, upper, lower, max(gap, 0.0) + 2 * _LIFT, None)
    data.geom_xpos[upper, 2] = height
    return bool(lifted - gap > _LEAST_OPENING * _LIFT)
