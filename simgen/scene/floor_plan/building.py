"""The rooms of a scene as one building: their outlines, and its doors and windows."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import shapely

from simgen.core.seeds import random_stream
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, RoomKind, load_room_kinds
from simgen.scene.floor_plan.connectivity import PlanRequirements
from simgen.scene.floor_plan.openings import OpeningPlacer
from simgen.scene.floor_plan.partition import YARD
from simgen.scene.floor_plan.search import AREA_TOLERANCE, search_floor_plan, worst_area_error
from simgen.scene.floor_plan.sides import Side
from simgen.scene.geometry import Outline
from simgen.scene.spec import FloorPlanSpec, OpeningSpec, RoomSpec, SceneError, SceneSpec, UnsolvedError
from simgen.world.assets import Vec2
from simgen.world.findings import Finding
from simgen.world.hashing import round_canonical
from simgen.world.world import Door, Window

# If a room's relative area error exceeds this, a plan that meets the areas is preferred even at a higher penalty.
_MAX_AREA_ERROR = 1.0
_MAX_NAMED = 4


@dataclass(frozen=True)
class Building:
    """A finished floor plan.

    Attributes:
        ground: The width and depth of the ground that it stands on.
        rooms: The outline of each room along the middle of its walls, by id.
        exits: The open doors to the outside, each with its wall.
        yard: The outline of the ground that an L-shaped or U-shaped building leaves open.
    """

    ground: Vec2
    rooms: dict[str, Outline]
    doors: list[Door]
    windows: list[Window]
    exits: list[tuple[Door, Side]]
    yard: Outline | None

    @cached_property
    def floors(self) -> dict[str, shapely.Polygon]:
        return {room: shapely.Polygon(outline) for room, outline in self.rooms.items()}

    def room_at(self, x: float, y: float) -> str | None:
        return next((room for room, floor in self.floors.items() if shapely.intersects_xy(floor, x, y)), None)


def design_building(scene: SceneSpec, seed: int, attempt: int = 0) -> Building:
    """The building with its rooms where the program put them, or else laid out so that each of its doors has a wall.

    Each `attempt` gives another layout.
    """
    rooms = list(scene.rooms.values())
    if not rooms and scene.ground is None:
        raise SceneError("The program makes no ground. Start with ground(width, depth), or call room().")
    plan = scene.plan or FloorPlanSpec()
    defaults = load_room_kinds()
    kinds = {room.id: defaults.get(room.kind, DEFAULT_ROOM_KIND) for room in rooms}
    doors = [door for door in scene.doors if door.rooms]
    is_searched = any(room.outline is None for room in rooms)
    outlines = _given_outlines(scene, plan)
    if is_searched:
        outlines, doors = _lay_out(PlanRequirements(rooms, kinds, doors, plan, _footprint(scene, plan)), seed, attempt)
    corners = [corner for outline in outlines.values() for corner in outline]
    width, depth = scene.ground or (
        round_canonical(max(corner[axis] for corner in corners) + plan.garden) for axis in (0, 1)
    )
    yard = outlines.pop(YARD, None)

    openings = OpeningPlacer(outlines, (width, depth), seed)
    for door in doors:
        openings.add_door(door)
    _add_exits(openings, rooms, kinds, plan, has_open_ground=yard is not None or plan.garden > 0)
    for window in scene.windows:
        if window.rooms:
            openings.add_window(window, scene.rooms[window.rooms[0]])
    if plan.windows or (plan.windows is None and is_searched):
        with_windows = {window.room for window in openings.windows}
        for room in rooms:
            if room.id not in with_windows:
                openings.add_default_windows(room, kinds[room.id])
    return Building((width, depth), outlines, openings.doors, openings.windows, openings.exits, yard)


def _given_outlines(scene: SceneSpec, plan: FloorPlanSpec) -> dict[str, Outline]:
    """The outlines that the program gave. It must give one for every room or for none."""
    outlines = {room.id: room.outline for room in scene.rooms.values() if room.outline is not None}
    if len(outlines) == len(scene.rooms):
        refuse_overlaps(scene, outlines)
        if plan.garden or plan.shape in ("L", "U"):
            raise SceneError(
                "floor_plan(): shape and garden are for rooms that the solver lays out. Give rooms area=, not size=.",
                plan.line,
            )
    elif outlines:
        raise SceneError(
            "Some rooms have a size= and others do not. Give area= or nothing for every room, and the solver "
            "lays them out. Or give size= and corner= for every room.",
            scene.rooms[next(iter(outlines))].line,
        )
    return outlines


def _footprint(scene: SceneSpec, plan: FloorPlanSpec) -> Vec2 | None:
    """The size of the ground inside the garden, which the rooms fill. None if the program gave no ground."""
    if scene.ground is None:
        return None
    width, depth = (round_canonical(side - 2 * plan.garden) for side in scene.ground)
    if plan.garden and min(width, depth) < 2:
        raise SceneError("The garden leaves no ground for the rooms. Narrow it, or leave out ground().", plan.line)
    return width, depth


def _lay_out(required: PlanRequirements, seed: int, attempt: int) -> tuple[dict[str, Outline], list[OpeningSpec]]:
    """The outlines of the rooms and of any yard, and all the doors between rooms."""
    rng = random_stream(seed, "floor plan", attempt)
    if required.plan.shape == "any":
        count = len(required.rooms)
        weights = {"rectangle": 5, "L": 4 if count > 2 else 0, "U": 1 if count > 5 else 0}
        (shape,) = rng.choices(list(weights), list(weights.values()))
        with suppress(UnsolvedError):
            return _lay_out(replace(required, plan=replace(required.plan, shape=shape)), seed, attempt)
        required = replace(required, plan=replace(required.plan, shape="rectangle"))
    best = search_floor_plan(required, rng)
    if required.size is None and worst_area_error(required.rooms, best.partition) > _MAX_AREA_ERROR:
        with suppress(UnsolvedError):
            best = search_floor_plan(required, rng, keep_areas=True)
    outlines = {}
    for room, boxes in best.partition.items():
        in_garden = [shapely.box(*(round(side + required.plan.garden, 4) for side in box)) for box in boxes]
        outlines[room] = canonical_outline(shapely.union_all(in_garden))
    return outlines, best.doors


def _add_exits(
    openings: OpeningPlacer,
    rooms: list[RoomSpec],
    kinds: dict[str, RoomKind],
    plan: FloorPlanSpec,
    has_open_ground: bool,
) -> None:
    """Add a front door if the program gave none, and a way into the garden or the yard."""
    hubs_first = sorted(rooms, key=lambda room: (kinds[room.id].private, -kinds[room.id].hub, -room.area))
    if plan.entrance and not any(len(door.rooms) == 1 for door in openings.doors):
        openings.add_exit("front_door", hubs_first, to_open_ground=plan.garden > 0)
    exits_wanted = 2 if plan.garden and plan.entrance else 1
    if has_open_ground and len(openings.exits) < exits_wanted:
        used = {door.rooms[0] for door, _ in openings.exits}
        if used:
            hubs_first = [room for room in hubs_first if room.id not in used and not kinds[room.id].private]
        openings.add_exit("back_door", hubs_first, to_open_ground=True)


def canonical_outline(shape: shapely.Polygon) -> Outline:
    """A polygon's corners, rounded, counter-clockwise from the lowest of the leftmost, with no three in a line."""
    points = [(round_canonical(x), round_canonical(y)) for x, y in shapely.orient_polygons(shape).exterior.coords[:-1]]
    triples = zip(points[-1:] + points[:-1], points, points[1:] + points[:1], strict=True)
    corners = [b for a, b, c in triples if abs((b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])) > 1e-9]
    first = corners.index(min(corners))
    return tuple(corners[first:] + corners[:first])


def refuse_overlaps(scene: SceneSpec, outlines: dict[str, Outline]) -> None:
    floors = {room: shapely.Polygon(outline).buffer(-5e-4, join_style="mitre") for room, outline in outlines.items()}
    for first, second in itertools.combinations(floors, 2):
        if floors[first].intersects(floors[second]):
            raise SceneError(
                f"The rooms {first} and {second} overlap. Give each its own corner=, "
                "or give every room area= in place of size= and the solver lays them out.",
                scene.rooms[second].line,
                (first, second),
            )


def area_warnings(scene: SceneSpec, building: Building) -> Iterator[Finding]:
    """A warning for each line of the program whose rooms differ from the area that it gave."""
    by_line: dict[int | None, dict[str, str]] = defaultdict(dict)
    for room in scene.rooms.values():
        if room.may_grow or room.outline is not None:
            continue
        built = building.floors[room.id].area
        if abs(built / room.area - 1) > AREA_TOLERANCE + 1e-9:
            by_line[room.line][room.id] = f"{room.id} has {built:.1f} m², not the {room.area:.1f} m² of its area="
    if scene.ground is None:
        remedy = "Rooms are stretched to fit together. Try another seed, or give every room size= and corner=."
    else:
        remedy = "Rooms fill the ground. Leave out ground(), or give it the sum of their areas."
    for line, problems in by_line.items():
        message = "; ".join(list(problems.values())[:_MAX_NAMED])
        if len(problems) > _MAX_NAMED:
            message += f"; and so on for {len(problems) - _MAX_NAMED} more"
        yield Finding("code", f"{message}. {remedy}", tuple(problems), line, "warning")
