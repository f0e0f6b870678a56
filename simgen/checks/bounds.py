"""The `bounds` check: no object, a tree's crown included, reaches over 1 cm beyond the ground.

A wall may be centred on the ground's edge, and extend 5 cm past it at each end. An object that reaches through its
room's ceiling gets a warning.
"""

from collections.abc import Iterator

import numpy as np
import shapely

from simgen.checks.context import TOLERANCE, CheckContext, CheckResult
from simgen.core.kernel import Floats
from simgen.scene.geometry import top_of
from simgen.world.findings import Finding
from simgen.world.outlines import bounding_rectangle, silhouette, to_world
from simgen.world.world import Bounds, SceneObject, World

# In metres. A room's walls extend this far at each end to fill its corners.
_WALL_OVERRUN = 0.05


def check_bounds(context: CheckContext) -> CheckResult:
    return CheckResult([*_beyond_the_ground(context.world), *_through_ceilings(context.world)])


def _beyond_the_ground(world: World) -> Iterator[Finding]:
    x0, y0, x1, y1 = world.bounds
    # Once a base is furnished, its own objects are left out: they were checked when it was imported.
    for item in world.objects[len(world.imported) :] or world.objects:
        distance = _overshoot(item, world.bounds)
        if distance > TOLERANCE:
            if item.is_wall:
                distance += _WALL_OVERRUN
            message = (
                f"{item.id} reaches {distance:.2f} m beyond the ground, which covers x {x0:g} to {x1:g} "
                f"and y {y0:g} to {y1:g}. Move it inside, or enlarge the ground."
            )
            yield Finding("bounds", message, (item.id,), item.line)


def _through_ceilings(world: World) -> Iterator[Finding]:
    """Objects that reach through a ceiling. These are only warnings, because ceilings exist only in renders."""
    items = [item for item in world.objects[len(world.imported) :] if not item.is_wall]
    for room in world.rooms:
        for item in items:
            overshoot = top_of(item) - room.height
            if overshoot > TOLERANCE and shapely.contains_xy(shapely.Polygon(room.outline), *item.position[:2]):
                message = (
                    f"{item.id} reaches {overshoot:.2f} m above the ceiling of {room.id}. Give the room more height=."
                )
                yield Finding("bounds", message, (item.id,), item.line, "warning")


def _overshoot(item: SceneObject, bounds: Bounds) -> float:
    """How far an object reaches past the bounds. Zero or less if it does not."""
    if item.is_wall:
        half_length = max(0.0, item.asset.size[0] / 2 - _WALL_OVERRUN)
        return _furthest_outside(to_world(item, np.array([(-half_length, 0.0), (half_length, 0.0)])), bounds)
    if _furthest_outside(bounding_rectangle(item), bounds) <= TOLERANCE:
        return 0.0
    return _furthest_outside(np.concatenate([np.array([item.position[:2]]), *silhouette(item)]), bounds)


def _furthest_outside(points: Floats, bounds: Bounds) -> float:
    return float(np.maximum(bounds[:2] - points, points - bounds[2:]).max())
