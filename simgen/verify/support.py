"""Everything rests on the ground, or on something that does. A fixed object may hold on at a side or a ceiling."""

from collections import defaultdict
from collections.abc import Sequence

import shapely

from simgen.verify.subject import TOLERANCE, Outcome, Subject, underside
from simgen.world.findings import Finding
from simgen.world.shapes import outline, rectangle, to_world
from simgen.world.world import Room, SceneObject


def check_support(subject: Subject) -> Outcome:
    if subject.is_a_heap:
        return Outcome(complete=False)
    objects = subject.world.objects
    carries = defaultdict(set)
    for touch in subject.touches:
        for holder, held in ((touch.first, touch.second), (touch.second, touch.first)):
            # An object that is sunk into another is the overlap check's to report.
            if objects[held].fixed or touch.upper == held or touch.gap < -TOLERANCE:
                carries[holder].add(held)
    rooms = subject.world.rooms
    supported = {
        index
        for index, item in enumerate(objects)
        if underside(item) <= TOLERANCE + 1e-6 or (item.fixed and _is_on_a_ceiling(item, rooms))
    }
    frontier = list(supported)
    while frontier:
        newly = carries[frontier.pop()] - supported
        supported |= newly
        frontier += newly
    return Outcome([_explain(subject, index) for index in range(len(objects)) if index not in supported])


def _is_on_a_ceiling(item: SceneObject, rooms: Sequence[Room]) -> bool:
    top, (x, y) = item.position[2] + item.asset.size[2], item.position[:2]
    level = (room for room in rooms if abs(room.height - top) <= TOLERANCE + 1e-6)
    return any(shapely.contains_xy(shapely.Polygon(room.outline), x, y) for room in level)


def _explain(subject: Subject, index: int) -> Finding:
    """Find the highest part that lies under a floating object."""
    objects = subject.world.objects
    item = objects[index]
    footprint, bottom = shapely.polygons(rectangle(item)), underside(item)
    parts = (
        (other.position[2] + part.top, other, part)
        for other in (objects[near] for near in subject.boxes.under(index))
        for part in other.asset.parts
    )
    for top, other, part in sorted(parts, key=lambda entry: -entry[0]):
        ring = outline(part) if top <= bottom + TOLERANCE else None
        if ring is not None and footprint.intersects(shapely.polygons(to_world(other, ring))):
            return _floating(item, top, other.id)
    return _floating(item, 0.0, "the ground")


def _floating(item: SceneObject, height: float, below: str) -> Finding:
    gap = underside(item) - height
    if gap <= TOLERANCE:
        message = f"{item.id} rests on {below}, which is not supported itself. Mend that first."
    else:
        hold = "move it until it touches what it is fixed to" if item.fixed else "use on= to stand it on something"
        message = f"{item.id} floats {gap:.3f} m above {below}. Set its height to {height:.4g}, or {hold}."
    return Finding("support", message, (item.id,), item.line)
