"""Everything rests on the ground, or on something that does. A fixed object may hold on at any side."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import shapely

from simgen.verify.subject import TOLERANCE, Outcome, Subject
from simgen.world.findings import Finding
from simgen.world.shapes import outline, rectangle, to_world
from simgen.world.world import SceneObject


def check_support(subject: Subject) -> Outcome:
    if subject.is_a_heap:
        return Outcome(complete=False)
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
    return Outcome(list(_explain([index for index in range(len(objects)) if index not in supported], objects)))


def _underside(item: SceneObject) -> float:
    return item.position[2] + min(part.bottom for part in item.asset.parts)


def _explain(floating: list[int], objects: tuple[SceneObject, ...]) -> Iterator[Finding]:
    """For each floating object, find the highest part that lies under it."""
    parts = [(item, part) for item in objects for part in item.asset.parts] if floating else []
    tops = np.array([item.position[2] + part.top for item, part in parts])
    outlines = shapely.STRtree([shapely.polygons(to_world(item, np.asarray(outline(part)))) for item, part in parts])
    for item in (objects[index] for index in floating):
        near = outlines.query(shapely.polygons(rectangle(item)), predicate="intersects")
        near = near[tops[near] <= _underside(item) + TOLERANCE]
        under = next((index for index in near[np.argsort(-tops[near])] if parts[index][0] is not item), None)
        yield _floating(item, 0.0, "the ground") if under is None else _floating(item, tops[under], parts[under][0].id)


def _floating(item: SceneObject, height: float, below: str) -> Finding:
    underside = _underside(item)
    if underside - height <= TOLERANCE:
        message = f"{item.id} rests on {below}, which is not supported itself. Mend that first."
    else:
        hold = "move it until it touches what it is fixed to" if item.fixed else "use on= to stand it on something"
        message = (
            f"{item.id} floats {underside - height:.3f} m above {below}. Set its height to {height:.4g}, or {hold}."
        )
    return Finding("support", message, (item.id,), item.line)
