"""The entry point of the `request` check, and its tests of counts, sizes, the building, the time and the fog.

It runs only if a coder recorded what it took the request to ask for, as an `Expectation`.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import shapely

from simgen.checks.context import CheckContext, CheckResult
from simgen.checks.request.fixes import FixWriter, format_call, is_within_hours, mismatch, object_counts, room_counts
from simgen.checks.request.placings import check_placings
from simgen.checks.request.top_down import TopDownView
from simgen.core.text import pluralize
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ExpectedCount, ExpectedDimension, ProgramOrigin
from simgen.world.world import Room, SceneObject, World

# Relative tolerances. A room's is the widest, because rooms are stretched to fill their building.
_SIDE_TOLERANCE = 0.02
_TOTAL_AREA_TOLERANCE = 0.05
_OBJECT_TOLERANCE = 0.1
_ROOM_TOLERANCE = 0.2

_SHAPES = {"rectangle": "a rectangular building", "L": "an L-shaped building", "U": "a U-shaped building"}
_SIZE_REMEDIES = {
    "area": "Give it area=",
    "height": "Give it height=",
    "length": "Give it width= or depth=",
    "breadth": "Give it width= or depth=",
}


def check_request(context: CheckContext) -> CheckResult:
    return compare_with_request(context.world)


def compare_with_request(world: World) -> CheckResult:
    """An error for each requirement that a world misses, and a warning for whatever else of its request is unmet."""
    origin = world.origin
    if not isinstance(origin, ProgramOrigin) or origin.expectation is None:
        return CheckResult(complete=False)
    expected = origin.expectation
    omissions = [
        Finding("request", f"Not built as asked: {phrase}.", severity="warning", unmet=phrase)
        for phrase in expected.unmet
    ]
    # Whoever changes a parameter that the request had fixed is asking for something else.
    is_overridden = any(origin.parameters.get(name, value) != value for name, value in expected.parameters.items())
    if is_overridden or expected.is_empty:
        return CheckResult(omissions, complete=False)
    findings = find_mismatches(TopDownView(world, expected.kin), expected)
    if not findings:
        findings = _advice_warnings(world, expected.advice)
    return CheckResult([*findings, *omissions], expected.is_complete)


def find_mismatches(view: TopDownView, expected: Expectation) -> list[Finding]:
    """An error for each way in which a world differs from an expectation, leaving its advice aside."""
    return [
        *_check_counts(view, expected),
        *check_placings(view, expected),
        *_check_measures(view, expected),
    ]


def _advice_warnings(world: World, advice: Expectation | None) -> list[Finding]:
    if advice is None:
        return []
    mismatches = find_mismatches(TopDownView(world, advice.kin), advice)
    return [replace(finding, severity="warning") for finding in mismatches] + _advice_warnings(world, advice.advice)


def _check_counts(view: TopDownView, expected: Expectation) -> Iterator[Finding]:
    fixes = FixWriter(view, expected)
    for count in room_counts(expected):
        rooms = view.rooms(count.name)
        missing = count.least - len(rooms)
        for finding in _compare_count(count, rooms):
            yield replace(finding, adds=True, fix=fixes.rooms(count.name, missing)) if missing > 0 else finding
    for count in object_counts(expected):
        for finding in _check_objects(view, count):
            yield replace(finding, fix=fixes.objects(count.name))


def _check_objects(view: TopDownView, count: ExpectedCount) -> Iterator[Finding]:
    items = view.objects(count.name)
    if not items and count.least and view.regions(count.name):
        # One road or path may be laid as several regions, and several as one, so they are not counted.
        return
    if not items and count.name in ("door", "window"):
        yield from _check_openings(view, count)
    elif count.within is None:
        yield from _compare_count(count, items)
    elif count.rooms:
        yield from _check_each_room(view, count, items)
    else:
        inside = _objects_within(view, count.within, items)
        elsewhere = [item for item in items if item not in inside]
        where = " outside" if count.within == "outside" else f" in the {count.within}"
        yield from _compare_count(count, inside, where=where, holder="that", elsewhere=elsewhere)


def _check_openings(view: TopDownView, count: ExpectedCount) -> Iterator[Finding]:
    """Doors and windows are parts of walls, and not objects."""
    if count.name == "door":
        rooms_of_each = [door.rooms for door in view.world.doors]
    else:
        rooms_of_each = [(window.room or "",) for window in view.world.windows]
    where = ""
    if rooms := {room.id for room in view.rooms(count.within)}:
        rooms_of_each = [each for each in rooms_of_each if rooms.intersection(each)]
        where = f" in the {count.within}"
    room_count = max(1, count.rooms)
    total = ExpectedCount(count.name, count.least * room_count, None if count.most is None else count.most * room_count)
    found = len(rooms_of_each)
    if found < total.least or (total.most is not None and found > total.most):
        remedy = f"Call {count.name}() for each that is wanted"
        yield mismatch(_describe_count(total) + where, f"the world has {found}", remedy)


def _objects_within(view: TopDownView, kind: str, items: list[SceneObject]) -> list[SceneObject]:
    """The `items` that are in a kind of room or region, or "outside"."""
    rooms = {None} if kind == "outside" else {room.id for room in view.rooms(kind)}
    regions = view.regions(kind)
    return [
        item
        for item in items
        if view.room_of(item) in rooms or any(region.covers(view.base(item).centroid) for region in regions)
    ]


def _check_each_room(view: TopDownView, count: ExpectedCount, items: list[SceneObject]) -> Iterator[Finding]:
    """Findings unless `count.rooms` rooms of a kind each have the right number of the `items`."""
    rooms = view.rooms(count.within)
    where = f" in {'each' if count.rooms >= len(rooms) else count.rooms} {count.within}"
    wrong: list[Finding] = []
    for room in rooms:
        inside = [item for item in items if view.room_of(item) == room.id]
        wrong += _compare_count(count, inside, where=where, holder=room.id, room=room)
    if len(rooms) - len(wrong) >= count.rooms:
        return
    if wrong:
        yield from wrong
    else:
        found = f"the world has {len(rooms)} of those rooms"
        yield mismatch(_describe_count(count) + where, found, "Add the others", rooms, adds=True)


def _describe_count(count: ExpectedCount) -> str:
    if count.most is None:
        return f"at least {count.least} of {count.name}"
    if count.least == count.most:
        return f"{count.least} of {count.name}"
    return f"{count.least} to {count.most} of {count.name}"


def _compare_count(
    count: ExpectedCount,
    present: Sequence[SceneObject | Room],
    *,
    where: str = "",
    holder: str = "the world",
    elsewhere: Sequence[SceneObject] = (),
    room: Room | None = None,
) -> Iterator[Finding]:
    """A finding if too few or too many are `present`.

    `where` and `holder` name the place in the message. If there are too few, the finding blames the objects that are
    `elsewhere`, or else the objects that are present, or else the `room`.
    """
    asked = _describe_count(count) + where
    found = f"{holder} has {len(present)}"
    missing = count.least - len(present)
    if missing > 0 and elsewhere:
        yield mismatch(asked, found, f"Move {min(missing, len(elsewhere))} there with room= or within=", elsewhere)
    elif missing > 0 and present:
        yield mismatch(asked, found, f"Add {missing}", present)
    elif missing > 0:
        yield mismatch(asked, found, f"Add {missing}", [room] if room else [], adds=True)
    elif count.most is not None and len(present) > count.most:
        yield mismatch(asked, found, f"Remove {len(present) - count.most}", present)


def _check_measures(view: TopDownView, expected: Expectation) -> Iterator[Finding]:
    fixes = FixWriter(view, expected)
    yield from _check_ground(view, expected)
    if expected.shape and (shape := _building_shape(view)) != expected.shape:
        found = f"the world has {_SHAPES.get(shape, shape)}"
        remedy = f'Call floor_plan("{expected.shape}")'
        yield mismatch(_SHAPES[expected.shape], found, remedy, view.world.rooms, fix=fixes.floor_plan(), adds=True)
    for dimension in expected.dimensions:
        yield from _check_dimension(view, dimension, fixes)
    yield from _check_doors(view, expected, fixes)
    ambience = view.world.ambience
    if expected.hours and not is_within_hours(ambience.hour, expected.hours):
        asked = "an hour from {:g} to {:g}".format(*expected.hours)
        yield mismatch(asked, f"the world's is {ambience.hour:g}", "Give style() such a time=", fix=fixes.style())
    if expected.fog and not expected.fog[0] <= ambience.fog <= expected.fog[1]:
        asked = "fog of {:g} to {:g}".format(*expected.fog)
        yield mismatch(asked, f"the world's is {ambience.fog:g}", "Give style() such a fog=", fix=fixes.style())


def _check_ground(view: TopDownView, expected: Expectation) -> Iterator[Finding]:
    """The sides of the ground, in either order, and the area of the rooms, or of the ground if there are none."""
    x0, y0, x1, y1 = view.world.bounds
    if size := expected.size:
        pairs = zip(sorted((x1 - x0, y1 - y0)), sorted(size), strict=True)
        if any(abs(side - asked) > _SIDE_TOLERANCE * asked for side, asked in pairs):
            found = f"the world is {x1 - x0:g} by {y1 - y0:g} m"
            remedy = "Call ground({:g}, {:g})".format(*size)
            yield mismatch("{:g} by {:g} m".format(*size), found, remedy, fix=format_call("ground", *size))
    area = sum(floor.area for floor in view.floors.values()) or view.ground.area
    if expected.area and abs(area / expected.area - 1) > _TOTAL_AREA_TOLERANCE:
        found = f"the world has {area:.1f} m²"
        remedy = f"Make each side {math.sqrt(expected.area / area):.2f} times as long"
        width = round(math.sqrt(1.25 * expected.area), 1)
        fix = format_call("ground", width, round(expected.area / width, 1))
        yield mismatch(f"{expected.area:g} m²", found, remedy, view.world.rooms, fix=fix, adds=True)


def _building_shape(view: TopDownView) -> str:
    """The shape, by the largest notch in the building's bounding box: a corner for an L, part of a side for a U."""
    if not view.floors:
        return "no rooms"
    building = shapely.union_all(list(view.floors.values()))
    notch = max(shapely.get_parts(building.envelope.difference(building)), key=lambda piece: piece.area)
    if notch.area < 0.02 * building.area:
        return "rectangle"
    open_sides = sum(abs(a - b) < 1e-3 for a, b in zip(notch.bounds, building.bounds, strict=True))
    return {1: "U", 2: "L"}.get(open_sides, "another shape")


def _check_dimension(view: TopDownView, dimension: ExpectedDimension, fixes: FixWriter) -> Iterator[Finding]:
    """Test the rooms or objects that are closest to an expected size. Missing ones are left to the count check."""
    name = dimension.name
    is_room = dimension.what == "area"
    measured: list[tuple[float, SceneObject | Room]] = []
    if is_room:
        measured += [(view.floors[room.id].area, room) for room in view.rooms(name)]
    else:
        for item in view.objects(name):
            *sides, height = item.asset.size
            measured.append(({"length": max(sides), "breadth": min(sides), "height": height}[dimension.what], item))
    measured.sort(key=lambda each: abs(each[0] - dimension.value))
    unit = "m²" if is_room else "m"
    for value, each in measured[: dimension.count]:
        if abs(value / dimension.value - 1) > (_ROOM_TOLERANCE if is_room else _OBJECT_TOLERANCE):
            yield mismatch(
                asked=f"{name} of {dimension.what} {dimension.value:g} {unit}",
                found=f"that of {each.id} is {value:.2f} {unit}",
                remedy=_SIZE_REMEDIES[dimension.what],
                blamed=[each],
                fix=fixes.rooms(name, 1) if is_room else fixes.objects(name),
            )


def _check_doors(view: TopDownView, expected: Expectation, fixes: FixWriter) -> Iterator[Finding]:
    """The open doors between kinds of room. A door joins the rooms that lie on its two sides."""
    if not expected.doors:
        return
    world = view.world
    joined: Counter[tuple[str, ...]] = Counter()
    for door in world.doors:
        if not door.closed:
            centre = shapely.Point(door.centre)
            kinds = [room.kind for room in world.rooms if view.floors[room.id].distance(centre) < 0.1]
            joined[tuple(sorted(kinds))] += 1
    for (a, b), count in Counter(tuple(sorted(pair)) for pair in expected.doors).items():
        if joined[a, b] < count:
            yield mismatch(
                asked=f"{pluralize(count, 'door')} between {a} and {b}",
                found=f"the world has {joined[a, b]}",
                remedy="Call door() with the two rooms",
                blamed=[*view.rooms(a), *view.rooms(b)],
                fix=fixes.door(a, b),
                adds=True,
            )
