"""Everything stands within the ground. A wall may be centred on its edge."""

from collections.abc import Iterator

import numpy as np
import shapely

from simgen.checks.context import TOLERANCE, CheckContext, CheckResult
from simgen.core.kernel import Floats
from simgen.world.findings import Finding
from simgen.world.outlines import bounding_rectangle, silhouette, to_world
from simgen.world.world import Bounds, SceneObject, World

# A room's walls run on by this much to fill its corners.
_WALL_END = 0.05


def check_bounds(subject: CheckContext) -> CheckResult:
    x0, y0, x1, y1 = subject.world.bounds
    findings = []
    # A base's own objects were checked when it was imported.
    is_furnished = len(subject.world.objects) > len(subject.world.imported)
    for item in subject.world.objects[len(subject.world.imported) * is_furnished :]:
        beyond = _beyond(item, subject.world.bounds)
        if beyond > TOLERANCE:
            beyond += _WALL_END if item.is_wall else 0.0
            message = (
                f"{item.id} reaches {beyond:.2f} m beyond the ground, which covers x {x0:g} to {x1:g} "
                f"and y {y0:g} to {y1:g}. Move it inside, or enlarge the ground."
            )
            findings.append(Finding("bounds", message, (item.id,), item.line))
    return CheckResult([*findings, *_through_ceilings(subject.world)])


def _through_ceilings(world: World) -> Iterator[Finding]:
    """Only pictures have ceilings, so this is a warning."""
    things = [item for item in world.objects[len(world.imported) :] if not item.is_wall]
    for room in world.rooms:
        for item in things:
            over = item.position[2] + item.asset.size[2] - room.height
            if over > TOLERANCE and shapely.contains_xy(shapely.Polygon(room.outline), *item.position[:2]):
                message = f"{item.id} reaches {over:.2f} m above the ceiling of {room.id}. Give the room more height=."
                yield Finding("bounds", message, (item.id,), item.line, "warning")


def _beyond(item: SceneObject, bounds: Bounds) -> float:
    """How far an object reaches past the bounds. Zero or less if it does not."""
    if item.is_wall:
        reach = max(0.0, item.asset.size[0] / 2 - _WALL_END)
        points = to_world(item, np.array([(-reach, 0.0), (reach, 0.0)]))
    elif _overshoot(bounding_rectangle(item), bounds) <= TOLERANCE:
        return 0.0
    else:
        points = np.concatenate([np.array([item.position[:2]]), *silhouette(item)])
    return _overshoot(points, bounds)


def _overshoot(points: Floats, bounds: Bounds) -> float:
    return float(np.maximum(bounds[:2] - points, points - bounds[2:]).max())
