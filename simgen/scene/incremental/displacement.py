"""Releasing as few kept objects as possible, so that the solver can make room for a change."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import shapely

from simgen.core.kernel import Floats
from simgen.scene.floor_plan.building import Building
from simgen.scene.geometry import offset_of, pose_of, rectangle_polygon
from simgen.scene.solver.boxes import SOLID, owners_hit, part_boxes
from simgen.scene.solver.layout import door_clearance
from simgen.scene.spec import ObjectSpec, ObjectSpecs
from simgen.world.findings import Finding
from simgen.world.world import SceneObject

_RELAXED_NEAR_DISTANCE = (0.1, 2.5)
# How many neighbours are tried one at a time, and then how many together.
_RELEASED_SINGLY = 10
_RELEASED_TOGETHER = (3, 8, 24)


def dependants(objects: ObjectSpecs, ids: Iterable[str], relations: tuple[str, ...] = ("on", "around")) -> list[str]:
    """The ids of the objects that are anchored to `ids`, directly or indirectly. Each comes after its anchor."""
    queue = list(ids)
    given_count = len(queue)
    seen = set(queue)
    related = [spec for spec in objects.values() if spec.relation in relations]
    for name in queue:
        more = [spec.id for spec in related if spec.anchor == name and spec.id not in seen]
        queue += more
        seen.update(more)
    return queue[given_count:]


def release(objects: ObjectSpecs, name: str, displaced: bool = False) -> None:
    """Unpin an object and its dependants. The solver will place them where they are, or else as near as it can.

    An object that is `displaced` gets a warning if it then moves.
    """
    pinned = {each: objects[each] for each in (name, *dependants(objects, [name]))}
    for spec in pinned.values():
        if spec.kept is None:
            continue
        pose = pose_of(spec.kept)
        free = replace(spec, at=None, kept=None, yaw=None, displaced_from=pose if displaced else None)
        anchor = pinned.get(str(spec.anchor)) or objects.get(str(spec.anchor))
        if anchor is not None and anchor.kept is not None:
            free = replace(free, offset=offset_of(spec.kept, anchor.kept), room=spec.room if spec.id == name else None)
        else:
            free = replace(free, target=pose, relation=None, anchor=None)
        # It goes to the end of the solver's order, so that the change that was asked for has the first choice.
        del objects[spec.id]
        objects[spec.id] = free


def release_overlapped(objects: ObjectSpecs, newcomers: list[SceneObject]) -> None:
    """Release the kept objects that the `newcomers` overlap."""
    for newcomer in newcomers:
        boxes = part_boxes(newcomer)
        for name in list(objects):
            item = objects[name].kept
            if item is not None and _overlaps(item, boxes):
                release(objects, name, displaced=True)


def release_for_extension(objects: ObjectSpecs, before: Building, after: Building) -> None:
    """Release the kept objects that stand in front of a new door, or where a new room is."""
    if before is after:
        return
    doorways = [door_clearance(door) for door in after.doors[len(before.doors) :]]
    new_floor = shapely.union_all([floor for name, floor in after.floors.items() if name not in before.rooms])
    for name in list(objects):
        item = objects[name].kept
        if item is None:
            continue
        is_built_over = objects[name].room is None and new_floor.intersects(rectangle_polygon(item))
        if is_built_over or any(_overlaps(item, doorway) for doorway in doorways):
            release(objects, name, displaced=True)


def _overlaps(item: SceneObject, boxes: Floats) -> bool:
    return len(owners_hit(part_boxes(item), boxes, SOLID, -1e-3)) > 0


def relaxations(objects: ObjectSpecs, stuck: ObjectSpec) -> Iterator[ObjectSpecs]:
    """Progressively looser versions of a scene's specs, to try in turn when the object `stuck` finds no place.

    The first is the specs unchanged. The next eases the default constraints of `stuck`. The rest release, in turn, the
    other seats at its table, each neighbour alone, several neighbours together, and its table.
    """
    yield objects
    if eased := _eased_defaults(stuck):
        objects = {
            name: replace(spec, **eased)
            if spec.kept is None and spec.line == stuck.line and spec.category == stuck.category
            else spec
            for name, spec in objects.items()
        }
        yield objects
    if stuck.relation == "around":
        yield from _with_seats_released(objects, stuck)

    root = stuck
    while root.at is None and root.anchor in objects:
        root = objects[root.anchor]
    neighbours = _neighbours(objects, stuck, root)
    for name in neighbours[:_RELEASED_SINGLY]:
        yield _with_released(objects, [name])
    for count in sorted({min(count, len(neighbours)) for count in _RELEASED_TOGETHER} - {0, 1}):
        yield _with_released(objects, neighbours[:count])

    if stuck.relation == "around" and root.kept is not None:
        relaxed = _with_released(objects, [root.id])
        # The new seats go after the table and its old seats in the solver's order.
        for name in dependants(objects, [root.id]):
            if objects[name].kept is None:
                relaxed[name] = relaxed.pop(name)
        yield relaxed


def _eased_defaults(spec: ObjectSpec) -> dict[str, Any]:
    """Looser values for those constraints of a spec that its program did not give."""
    if spec.against == "corner" and spec.against_by_default:
        return {"against": "wall"}
    if spec.relation == "near" and spec.distance is None:
        return {"distance": _RELAXED_NEAR_DISTANCE}
    return {}


def _with_seats_released(objects: ObjectSpecs, stuck: ObjectSpec) -> Iterator[ObjectSpecs]:
    """Yield the specs with every seat at the table of `stuck` released for respacing. Nothing if it has no seats."""
    # Seats that follow a table which has just been moved or resized are no longer kept, and have an offset.
    seats = [
        spec.id
        for spec in objects.values()
        if spec.anchor == stuck.anchor and spec.relation == "around" and (spec.kept or spec.offset)
    ]
    if seats:
        relaxed = dict(objects)
        for name in seats:
            release(relaxed, name, displaced=True)
            relaxed[name] = replace(relaxed[name], offset=None, distance=stuck.distance)
        yield relaxed


def _neighbours(objects: ObjectSpecs, stuck: ObjectSpec, root: ObjectSpec) -> list[str]:
    """The kept objects that compete with `stuck` for space.

    They are sorted by distance from its `root` anchor, or smallest first if the root has no position.
    """

    def competes(spec: ObjectSpec) -> bool:
        if stuck.relation == "on":
            return spec.relation == "on" and spec.anchor == stuck.anchor
        return spec.anchor is None and spec is not root and root.room in (None, spec.room)

    items = [spec.kept for spec in objects.values() if spec.kept is not None and competes(spec)]
    if position := root.at or root.target:
        items.sort(key=lambda item: math.dist(position[:2], item.position[:2]))
    else:
        items.sort(key=lambda item: item.asset.size[0] * item.asset.size[1])
    return [item.id for item in items]


def _with_released(objects: ObjectSpecs, ids: list[str]) -> ObjectSpecs:
    relaxed = dict(objects)
    for name in ids:
        release(relaxed, name, displaced=True)
    return relaxed


def displacement_warnings(specs: ObjectSpecs, objects: list[SceneObject]) -> Iterator[Finding]:
    """A warning for each object that has in fact moved to make room."""
    for item in objects:
        old_pose = specs[item.id].displaced_from if item.id in specs else None
        if old_pose is None:
            continue
        distance = math.dist(old_pose[:3], item.position)
        angle = abs((old_pose[3] - item.yaw + 180) % 360 - 180)
        if distance > 1e-3 or angle > 1e-2:
            yield Finding("code", f"{item.id} moved {distance:.2f} m to make room.", (item.id,), item.line, "warning")
