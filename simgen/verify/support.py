"""Everything rests on the ground, or on something that does. A fixed object may hold on at any side."""

from collections import defaultdict

import shapely

from simgen.verify.subject import TOLERANCE, Outcome, Subject
from simgen.world.findings import Finding
from simgen.world.shapes import outline, rectangle, to_world
from simgen.world.world import SceneObject


def check_support(subject: Subject) -> Outcome:
    objects = subject.world.objects
    carries = defaultdict(set)
    for touch in subject.touches:
        for holder, held, holder_top, held_bottom in (
            (touch.first, touch.second, touch.first_top, touch.second_bottom),
            (touch.second, touch.first, touch.second_top, touch.first_bottom),
        ):
            # An object that is sunk into another is the overlap check's to report.
            if objects[held].fixed or held_bottom >= holder_top - TOLERANCE - 1e-6 or touch.gap < -TOLERANCE:
                carries[holder].add(held)
    supported = {index for index, item in enumerate(objects) if _underside(item) <= TOLERANCE + 1e-6}
    frontier = list(supported)
    while frontier:
        newly = carries[frontier.pop()] - supported
        supported |= newly
        frontier += newly
    footprints = shapely.STRtree([shapely.polygons(rectangle(item)) for item in objects])
    return Outcome(
        [
            _floating(item, [objects[near] for near in footprints.query(footprints.geometries[index])])
            for index, item in enumerate(objects)
            if index not in supported
        ]
    )


def _underside(item: SceneObject) -> float:
    return item.position[2] + min(part.bottom for part in item.asset.parts)


def _floating(item: SceneObject, neighbours: list[SceneObject]) -> Finding:
    footprint, underside = shapely.polygons(rectangle(item)), _underside(item)
    tops = [
        (other.position[2] + part.top, other.id)
        for other in neighbours
        for part in other.asset.parts
        if other is not item and other.position[2] + part.top <= underside + TOLERANCE
        if (ring := outline(part)) is not None and footprint.intersects(shapely.polygons(to_world(other, ring)))
    ]
    height, below = max(tops, default=(0.0, "the ground"))
    if underside - height <= TOLERANCE:
        message = f"{item.id} rests on {below}, which is not supported itself. Mend that first."
    else:
        hold = "move it until it touches what it is fixed to" if item.fixed else "use on= to stand it on something"
        message = (
            f"{item.id} floats {underside - height:.3f} m above {below}. Set its height to {height:.4g}, or {hold}."
        )
    return Finding("support", message, (item.id,), item.line)
