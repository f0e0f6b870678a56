"""What `keep()` does: solve a scene while its program still runs, and carry poses over from an earlier program."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

import shapely

from simgen.scene.appearance import region_shape
from simgen.scene.assemble import solve
from simgen.scene.floor_plan.building import Building, design_building
from simgen.scene.geometry import pose_of, rectangle_polygon
from simgen.scene.incremental.annexes import extend_building
from simgen.scene.incremental.displacement import displacement_warnings, release_overlapped
from simgen.scene.incremental.edits import pin_asset
from simgen.scene.solver import placement
from simgen.scene.solver.layout import objects_with_poses
from simgen.scene.spec import ObjectSpec, ObjectSpecs, SceneSpec
from simgen.world.navigation import Body
from simgen.world.world import SceneObject

_RESTING_GAP = 0.02
# The suffix that a pattern adds to an id, as in desk_1.3.
_COPY_SUFFIX = re.compile(r"(\.\d+)+\Z")


@dataclass(frozen=True)
class SolverSettings:
    """The settings with which `keep()` solves a scene.

    Attributes:
        body: The robot's body.
        run_earlier: Runs the text of an earlier program in the sandbox, with the same seed and settings.
        deadline: The time, on the clock of `time.monotonic`, by which all solving must end.
        depth: How many programs deep in `keep(earlier=...)` this run is.
    """

    body: Body
    run_earlier: Callable[[str, "SolverSettings"], SceneSpec]
    deadline: float = field(default_factory=lambda: time.monotonic() + placement.MAX_SECONDS)
    depth: int = 0


def solve_and_keep(scene: SceneSpec, seed: int, solver: SolverSettings) -> None:
    """Solve a scene, and replace its specs with one spec per object, pinned to the solved pose."""
    is_built = scene.building is not None and extend_building(scene, scene.building, seed) is scene.building
    if is_built and all(spec.kept for spec in scene.objects.values()):
        return
    solution = solve(scene, seed, solver.body, solver.deadline)
    scene.building = solution.building
    scene.warnings += displacement_warnings(solution.specs, solution.objects)
    for spec in scene.objects.values():
        scene.original_objects.setdefault(spec.id, spec)
    for region in scene.regions.values():
        shape = region_shape(region, solution.building, solution.objects)
        scene.regions[region.id] = replace(region, shape=shape, under=None)
    items = [item for item in solution.objects if item.id in solution.specs]
    scene.objects.clear()
    for item in items:
        spec = solution.specs[item.id]
        if spec.kept is None:
            spec = _pin(spec, item, solution.building.room_at(*item.position[:2]), items)
        scene.objects[item.id] = spec


def _pin(spec: ObjectSpec, item: SceneObject, room: str | None, others: list[SceneObject]) -> ObjectSpec:
    """A spec that keeps an object as it is. Only the relations that make it follow another object remain."""
    pinned = ObjectSpec(
        id=item.id,
        asset_spec=pin_asset(spec, item.asset),
        line=item.line,
        fixed=item.fixed,
        at=item.position,
        yaw=item.yaw,
        room=room,
        against=spec.against,
        kept=item,
    )
    support = find_support(item, others) if spec.at is not None and not spec.is_hung else None
    if support is not None:
        return replace(pinned, relation="on", anchor=support.id, distance=spec.distance)
    if spec.relation in ("on", "around"):
        return replace(pinned, relation=spec.relation, anchor=spec.anchor, distance=spec.distance)
    return pinned


def find_support(item: SceneObject, others: list[SceneObject]) -> SceneObject | None:
    """The object that another stands on. None if that is the floor, a wall or nothing."""
    x, y, z = item.position
    if z <= _RESTING_GAP:
        return None
    for other in others:
        if other.is_wall or other.position[2] >= z:
            continue
        is_level = any(abs(other.position[2] + part.top - z) < _RESTING_GAP for part in other.asset.parts)
        if is_level and shapely.contains_xy(rectangle_polygon(other), x, y):
            return other
    return None


def carry_over(scene: SceneSpec, earlier: SceneSpec, seed: int) -> None:
    """Pin to its earlier pose each object that `scene` and the kept scene `earlier` specify in the same way.

    Nothing carries over if the solver must sample another floor plan.
    """
    assert earlier.building is not None
    if _floor_plan_key(scene) == _floor_plan_key(earlier):
        scene.building = earlier.building
    elif all(room.outline is not None for room in scene.rooms.values()):
        scene.building = design_building(scene, seed)
    else:
        return
    built = _built_objects(earlier)
    reusable = {
        name: spec
        for name, spec in earlier.original_objects.items()
        if _is_reusable(spec, built[name], earlier, scene.building)
    }
    same, resized = _match_specs(scene.objects, reusable)
    new_ids = {old.id: name + suffix for name, old_name in same.items() for suffix, old in built[old_name].items()}
    specs = list(scene.objects.values())
    scene.original_objects.update(scene.objects)
    scene.objects.clear()
    # The id suffixes of the built copies of each spec.
    suffixes: dict[str | None, list[str]] = {}
    for spec in specs:
        before_resize = built[resized[spec.id]].get("") if spec.id in resized else None
        if spec.id in same:
            suffixes[spec.id] = list(built[same[spec.id]])
            for old in built[same[spec.id]].values():
                scene.objects[new_ids[old.id]] = _rename(old, new_ids, spec.line)
        elif spec.anchor in suffixes:
            suffixes[spec.id] = suffixes[spec.anchor]
            for suffix in suffixes[spec.id]:
                scene.objects[spec.id + suffix] = replace(spec, id=spec.id + suffix, anchor=f"{spec.anchor}{suffix}")
        elif before_resize is not None and before_resize.kept is not None and spec.at is None:
            target = pose_of(before_resize.kept)
            scene.objects[spec.id] = replace(spec, target=target, room=before_resize.room, within=(), along=())
        else:
            scene.objects[spec.id] = spec
    new_specs = [spec for spec in scene.objects.values() if spec.kept is None]
    release_overlapped(scene.objects, objects_with_poses(new_specs))


def _floor_plan_key(scene: SceneSpec) -> object:
    """All that a scene's floor plan depends on."""
    plan = None if scene.plan is None else replace(scene.plan, line=None)
    rooms = [(room.id, room.area, room.outline) for room in scene.rooms.values()]
    openings = [replace(spec, line=None) for spec in (*scene.doors, *scene.windows) if spec.rooms]
    return scene.ground, plan, rooms, openings


def _built_objects(kept: SceneSpec) -> dict[str, ObjectSpecs]:
    """For the id of each original spec, the objects built from it, keyed by the suffix of their ids."""
    built: dict[str, ObjectSpecs] = defaultdict(dict)
    for spec in kept.objects.values():
        original = spec.id if spec.id in kept.original_objects else _COPY_SUFFIX.sub("", spec.id)
        built[original][spec.id.removeprefix(original)] = spec
    return built


def _is_reusable(original: ObjectSpec, copies: ObjectSpecs, earlier: SceneSpec, building: Building) -> bool:
    """Whether the objects built from an earlier spec can carry over into a building."""
    if not copies:
        # A required object that the earlier program then removed must be placed again.
        return not _is_required(original, earlier.original_objects)
    return building is earlier.building or all(_is_still_in_its_room(copy, building) for copy in copies.values())


def _is_required(spec: ObjectSpec, specs: ObjectSpecs) -> bool:
    """Whether an object is in every solution: neither it nor its anchors are optional, and no pattern makes it."""
    while not spec.optional and spec.anchor in specs:
        spec = specs[spec.anchor]
    return not spec.optional and spec.pattern is None


def _is_still_in_its_room(spec: ObjectSpec, building: Building) -> bool:
    """Whether an object's position is still in its room, or still on open ground."""
    if spec.at is None:
        return True
    x, y, _ = spec.at
    width, depth = building.ground
    return building.room_at(x, y) == spec.room and 0 <= x <= width and 0 <= y <= depth


def _rename(kept: ObjectSpec, new_ids: dict[str, str], line: int | None) -> ObjectSpec:
    """A kept spec with the id and the line that it has in the new program. It loses an anchor that is gone."""
    assert kept.kept is not None
    name = new_ids[kept.id]
    anchor = new_ids.get(str(kept.anchor))
    relation = kept.relation if anchor else None
    item = replace(kept.kept, id=name, line=line)
    return replace(kept, id=name, line=line, anchor=anchor, relation=relation, kept=item)


def _match_specs(new: ObjectSpecs, old: ObjectSpecs) -> tuple[dict[str, str], dict[str, str]]:
    """Two maps from new ids to old ids: for identical specs, and for specs that differ only in size or colour."""
    unmatched: dict[Hashable, list[ObjectSpec]] = defaultdict(list)
    for spec in old.values():
        unmatched[_placement_key(spec, spec.anchor, old)].append(spec)
    same: dict[str, str] = {}
    for spec in new.values():
        old_anchor = None if spec.anchor is None else same.get(spec.anchor, "")
        candidates = unmatched[_placement_key(spec, old_anchor, new)]
        alike = [other for other in candidates if other.asset_spec.appearance == spec.asset_spec.appearance]
        if alike:
            match = next((other for other in alike if other.id == spec.id), alike[0])
            candidates.remove(match)
            same[spec.id] = match.id
    resized = {}
    for spec in new.values():
        if spec.id in same or spec.anchor or spec.pattern:
            continue
        if candidates := unmatched[_placement_key(spec, None, new)]:
            resized[spec.id] = candidates.pop(0).id
    return same, resized


def _placement_key(spec: ObjectSpec, anchor: str | None, specs: ObjectSpecs) -> Hashable:
    """What a spec asks for, apart from its id, its line, its size and its colour."""
    pattern = None
    if spec.pattern is not None:
        members = tuple(
            (specs[name].category, specs[name].asset_spec.appearance) if name in specs else None
            for name in spec.pattern.members
        )
        pattern = (replace(spec.pattern, members=()), members)
    location = (spec.at, spec.yaw, spec.within, spec.along, spec.against, spec.middle)
    return spec.category, spec.fixed, location, spec.relation, anchor, spec.distance, pattern
