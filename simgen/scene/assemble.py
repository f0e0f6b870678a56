"""From a `SceneSpec` to an unchecked `World`: the floor plan, then the walls, then the objects."""

import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace

import shapely

from simgen.scene.appearance import build_regions, build_rooms, choose_ambience, choose_wall_finish, garden_regions
from simgen.scene.arguments import MAX_EXTENT
from simgen.scene.assets.tables import load_room_kinds
from simgen.scene.floor_plan.building import Building, area_warnings, design_building
from simgen.scene.floor_plan.walls import build_walls
from simgen.scene.incremental.annexes import extend_building
from simgen.scene.incremental.displacement import displacement_warnings, relaxations, release_for_extension
from simgen.scene.solver import placement
from simgen.scene.solver.areas import build_floor_map
from simgen.scene.solver.layout import ObjectLayout, objects_with_poses
from simgen.scene.solver.placement import PlacementError, PlacementSolver
from simgen.scene.spec import ObjectSpec, ObjectSpecs, RegionSpec, RoomSpec, SceneError, SceneSpec, UnsolvedError
from simgen.world.findings import Report
from simgen.world.ground import find_hazards, is_water
from simgen.world.navigation import Body
from simgen.world.origin import ProgramOrigin
from simgen.world.world import Door, SceneObject, Window, World

_FLOOR_PLAN_ATTEMPTS = 5
# After each floor plan that could not be furnished, the factor by which the room that was too small grows.
_ROOM_GROWTH = (1.12, 1.12, 1.12, 1.12, 1.5, 1.5)


@dataclass(frozen=True)
class Solution:
    """A solved scene. `specs` has the spec of each of the `objects` except the walls."""

    building: Building
    objects: list[SceneObject]
    specs: ObjectSpecs
    doors: list[Door]
    windows: list[Window]
    regions: dict[str, RegionSpec]


def assemble(scene: SceneSpec, origin: ProgramOrigin, body: Body) -> World:
    """Solve a scene for a robot's body, and return its world. Raises `SceneError` if there is no solution."""
    solution = solve(scene, origin.seed, body, time.monotonic() + placement.MAX_SECONDS)
    return _build_world(scene, solution, origin, body)


def solve(scene: SceneSpec, seed: int, body: Body, deadline: float) -> Solution:
    """Lay out the rooms and place the objects, before a `deadline` on the clock of `time.monotonic`.

    If a sampled floor plan cannot be furnished, another is sampled, with the crowded room a little larger unless the
    program gave its area. A room that can grow gets a few more attempts, in which it grows faster.
    """
    if scene.building is not None:
        return _solve_changes(scene, scene.building, seed, body, deadline)
    for attempt, growth in enumerate(_ROOM_GROWTH):
        try:
            return _place_objects(scene, design_building(scene, seed, attempt), seed, body, deadline)
        except PlacementError as error:
            if all(room.outline is not None for room in scene.rooms.values()):
                raise
            room = _room_to_grow(scene, error.spec)
            if room is not None:
                scene = replace(scene, rooms={**scene.rooms, room.id: replace(room, area=room.area * growth)})
            can_grow = room is not None and scene.ground is None
            if attempt + 1 >= _FLOOR_PLAN_ATTEMPTS and not can_grow:
                raise
    return _place_objects(scene, design_building(scene, seed, len(_ROOM_GROWTH)), seed, body, deadline)


def _room_to_grow(scene: SceneSpec, unplaced: ObjectSpec) -> RoomSpec | None:
    """The room in which an object found no place, if it may grow."""
    room = scene.rooms.get(str(unplaced.room))
    if len(scene.rooms) == 1 and unplaced.is_unconstrained and scene.ground is None:
        (room,) = scene.rooms.values()
    return room if room is not None and room.may_grow else None


def _solve_changes(scene: SceneSpec, kept_building: Building, seed: int, body: Body, deadline: float) -> Solution:
    """Solve a scene after `keep()`. Kept objects stay where they are, unless there is no other solution."""
    building = extend_building(scene, kept_building, seed)
    scene = replace(scene, objects=dict(scene.objects))
    release_for_extension(scene.objects, kept_building, building)
    try:
        return _place_objects(scene, building, seed, body, deadline)
    except PlacementError as error:
        for objects in relaxations(scene.objects, error.spec):
            with suppress(UnsolvedError):
                relaxed = replace(scene, objects=objects)
                return _place_objects(relaxed, building, seed, body, deadline, reserve_fronts=False)
        raise


def _place_objects(
    scene: SceneSpec, building: Building, seed: int, body: Body, deadline: float, reserve_fronts: bool = True
) -> Solution:
    """Build the walls of one floor plan and furnish it.

    `reserve_fronts` keeps the floor in front of kept objects clear.
    """
    if not all(0 < side <= MAX_EXTENT for side in building.ground):
        raise SceneError(f"The rooms must lie between 0 and {MAX_EXTENT:g} m in x and y. Move or shrink them.")
    walls, doors, windows = build_walls(scene, building, choose_wall_finish(scene, seed))
    regions = scene.regions | garden_regions(scene, building, seed)
    specs = {spec.id: spec for spec in scene.objects.values() if spec.at}
    solution = Solution(building, walls + objects_with_poses(specs.values()), specs, doors, windows, regions)
    if len(specs) < len(scene.objects):
        hazards = _hazard_area(scene, solution, seed, body)
        layout = ObjectLayout(building.ground, body)
        layout.block_hazards(hazards)
        layout.add_given(solution.objects, doors, windows, scene.episode_ends)
        if reserve_fronts:
            for spec in specs.values():
                layout.reserve_front(spec)
        ceilings = {room.id: room.height for room in scene.rooms.values()}
        floor_map = build_floor_map(building.ground, building.rooms, ceilings, regions, walls, hazards)
        PlacementSolver(with_preferred_rooms(scene), layout, floor_map, seed, deadline).solve()
        placed = {item.id: layout.specs[item.id] for item in layout.objects if item.id in layout.specs}
        solution = replace(solution, objects=layout.objects, specs=specs | placed)
    require_unique_ids(solution.objects)
    return solution


def _hazard_area(scene: SceneSpec, unfurnished: Solution, seed: int, body: Body) -> shapely.Geometry:
    """The water and pits on which the robot cannot drive."""
    finishes = [choose_ambience(scene, seed).ground, *(room.floor for room in scene.rooms.values())]
    if not any(map(is_water, finishes)) and not any(region.is_hazard for region in unfurnished.regions.values()):
        return shapely.Polygon()
    world = _build_world(scene, unfurnished, ProgramOrigin("", seed), body)
    return shapely.union_all([hazard.area for hazard in find_hazards(world)])


def _build_world(scene: SceneSpec, solution: Solution, origin: ProgramOrigin, body: Body) -> World:
    building = solution.building
    warnings = [
        *scene.warnings,
        *displacement_warnings(solution.specs, solution.objects),
        *area_warnings(scene, building),
    ]
    return World(
        bounds=(0.0, 0.0, float(building.ground[0]), float(building.ground[1])),
        objects=tuple(solution.objects),
        origin=origin,
        rooms=build_rooms(scene, building.rooms, origin.seed),
        doors=tuple(solution.doors),
        episodes=tuple(scene.episodes),
        body=body,
        report=Report().add("code", warnings),
        regions=build_regions(solution.regions, building, solution.objects),
        windows=tuple(solution.windows),
        ambience=choose_ambience(scene, origin.seed),
    )


def with_preferred_rooms(scene: SceneSpec) -> ObjectSpecs:
    """A scene's object specs, with `preferred_rooms` set for every unconstrained spec.

    Furniture prefers the kinds of room that usually have it, and trees and vehicles prefer the outside.
    """
    usual_rooms: dict[str, list[str]] = defaultdict(list)
    indoor_categories = set()
    for name, kind in load_room_kinds().items():
        indoor_categories |= {asset for rule in (*kind.furniture, *kind.extras) for asset in rule.assets}
        for asset in {asset for rule in kind.furniture for asset in rule.assets}:
            usual_rooms[asset] += [room.id for room in scene.rooms.values() if room.kind == name]

    def preferred_rooms(spec: ObjectSpec) -> tuple[str | None, ...]:
        is_indoor = spec.category in indoor_categories
        if usual_rooms.get(spec.category):
            return tuple(usual_rooms[spec.category])
        if spec.asset_spec.vehicle or (spec.fixed and not is_indoor):
            return (None,)
        return tuple(scene.rooms) if spec.asset_spec.against and is_indoor else ()

    return {
        name: replace(spec, preferred_rooms=preferred_rooms(spec)) if spec.is_unconstrained else spec
        for name, spec in scene.objects.items()
    }


def require_unique_ids(objects: list[SceneObject]) -> None:
    first_with_id: dict[str, SceneObject] = {}
    for item in objects:
        if first_with_id.setdefault(item.id, item) is not item:
            raise SceneError(f"Two objects are called {item.id!r}. Give another name=.", item.line, (item.id,))
