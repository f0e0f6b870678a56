"""The rooms of a draft as one building: their outlines, and its doors and windows."""

import itertools
from contextlib import suppress
from dataclasses import dataclass, replace

import shapely

from simgen.core.seeds import random_stream
from simgen.scene.assets.tables import DEFAULT_ROOM_KIND, RoomKind, load_room_kinds
from simgen.scene.floor_plan.connectivity import PlanRequirements
from simgen.scene.floor_plan.openings import Openings
from simgen.scene.floor_plan.room_areas import GROSS_MISS, worst_miss
from simgen.scene.floor_plan.search import search
from simgen.scene.floor_plan.sides import Side
from simgen.scene.floor_plan.slicing import YARD
from simgen.scene.spec import FloorPlanSpec, OpeningSpec, Outline, RoomSpec, SceneError, SceneSpec, UnsolvedError
from simgen.world.assets import Vec2
from simgen.world.hashing import round_canonical
from simgen.world.world import Door, Window


@dataclass(frozen=True)
class Building:
    """`exits` are the open doors to the air, each with its wall. `yard` is what an L or a U leaves open."""

    ground: Vec2
    rooms: dict[str, Outline]
    doors: list[Door]
    windows: list[Window]
    exits: list[tuple[Door, Side]]
    yard: Outline | None


def canonical_outline(shape: shapely.Polygon) -> Outline:
    """The corners, counter-clockwise from the lowest of the leftmost."""
    corners = [(round_canonical(x), round_canonical(y)) for x, y in shapely.orient_polygons(shape).exterior.coords[:-1]]
    ring = zip(corners[-1:] + corners[:-1], corners, corners[1:] + corners[:1], strict=True)
    corners = [b for a, b, c in ring if abs((b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])) > 1e-9]
    first = corners.index(min(corners))
    return tuple(corners[first:] + corners[:first])


def design_building(draft: SceneSpec, seed: int, attempt: int = 0) -> Building:
    """Rooms where the program put them, or else a layout that has every door that it asked for."""
    rooms, order, known = list(draft.rooms.values()), draft.plan or FloorPlanSpec(), load_room_kinds()
    kinds = {room.id: known.get(room.kind, DEFAULT_ROOM_KIND) for room in rooms}
    doors = [door for door in draft.doors if door.rooms]
    outlines = {room.id: room.outline for room in rooms if room.outline is not None}
    by_hand = len(outlines) == len(rooms)
    if not rooms and draft.ground is None:
        raise SceneError("The program makes no ground. Start with ground(width, depth), or call room().")
    if by_hand:
        refuse_overlaps(draft, outlines)
        if order.garden or order.shape in ("L", "U"):
            message = (
                "floor_plan(): shape and garden are for rooms that the solver lays out. Give rooms area=, not size=."
            )
            raise SceneError(message, order.line)
    elif outlines:
        raise SceneError(
            "Some rooms have a size= and others do not. Give area= or nothing for every room, and the solver "
            "lays them out. Or give size= and corner= for every room.",
            next(room.line for room in rooms if room.outline is not None),
        )
    else:
        outlines, doors = _lay_out(PlanRequirements(rooms, kinds, doors, order, _plot(draft, order)), seed, attempt)
    corners = [corner for outline in outlines.values() for corner in outline]
    width, depth = draft.ground or (
        round_canonical(max(corner[i] for corner in corners) + order.garden) for i in (0, 1)
    )
    yard = outlines.pop(YARD, None)
    openings = Openings(outlines, (width, depth), seed)
    for door in doors:
        openings.add_door(door)
    _add_exits(openings, rooms, kinds, order, has_air=yard is not None or order.garden > 0)
    for window in (window for window in draft.windows if window.rooms):
        openings.add_window(window, draft.rooms[window.rooms[0]])
    if not by_hand if order.windows is None else order.windows:
        given = {window.room for window in openings.windows}
        for room in (room for room in rooms if room.id not in given):
            openings.add_usual_windows(room, kinds[room.id])
    return Building((width, depth), outlines, openings.doors, openings.windows, openings.exits, yard)


def _plot(draft: SceneSpec, order: FloorPlanSpec) -> Vec2 | None:
    if draft.ground is None:
        return None
    width, depth = (round_canonical(side - 2 * order.garden) for side in draft.ground)
    if order.garden and min(width, depth) < 2:
        raise SceneError("The garden leaves no ground for the rooms. Narrow it, or leave out ground().", order.line)
    return width, depth


def _lay_out(brief: PlanRequirements, seed: int, attempt: int) -> tuple[dict[str, Outline], list[OpeningSpec]]:
    rng = random_stream(seed, "floor plan", attempt)
    if brief.order.shape == "any":
        shape = rng.choices(("rectangle", "L", "U"), (5, 4 * (len(brief.rooms) > 2), len(brief.rooms) > 5))[0]
        with suppress(UnsolvedError):
            return _lay_out(replace(brief, order=replace(brief.order, shape=shape)), seed, attempt)
        brief = replace(brief, order=replace(brief.order, shape="rectangle"))
    layout, shift = search(brief, rng), brief.order.garden
    if brief.size is None and worst_miss(brief.rooms, layout.plan) > GROSS_MISS:
        with suppress(UnsolvedError):
            layout = search(brief, rng, keep_areas=True)
    outlines = {
        room: canonical_outline(shapely.union_all([shapely.box(*(round(v + shift, 4) for v in box)) for box in boxes]))
        for room, boxes in layout.plan.items()
    }
    return outlines, layout.doors


def _add_exits(
    openings: Openings, rooms: list[RoomSpec], kinds: dict[str, RoomKind], order: FloorPlanSpec, has_air: bool
) -> None:
    """A front door if the program gave none, and a way into the garden or the yard."""
    hubs = sorted(rooms, key=lambda room: (kinds[room.id].private, -kinds[room.id].hub, -room.area))
    if order.entrance and not any(len(door.rooms) == 1 for door in openings.doors):
        openings.add_exit("front_door", hubs, open_air=order.garden > 0)
    if has_air and len(openings.exits) < (2 if order.garden and order.entrance else 1):
        used = {door.rooms[0] for door, _ in openings.exits}
        others = [room for room in hubs if room.id not in used and not (used and kinds[room.id].private)]
        openings.add_exit("back_door", others, open_air=True)


def refuse_overlaps(draft: SceneSpec, outlines: dict[str, Outline]) -> None:
    floors = {room: shapely.Polygon(outline).buffer(-5e-4, join_style="mitre") for room, outline in outlines.items()}
    for (first, a), (second, b) in itertools.combinations(floors.items(), 2):
        if a.intersects(b):
            raise SceneError(
                f"The rooms {first} and {second} overlap. Give each its own corner=, "
                "or give every room area= in place of size= and the solver lays them out.",
                draft.rooms[second].line,
                (first, second),
            )
