"""How many rooms and objects there are, and where."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from simgen.checks.request.fixes import Fixes
from simgen.checks.request.geometry import WorldGeometry, complaint
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ExpectedCount
from simgen.world.world import Room, SceneObject


def miscounts(survey: WorldGeometry, expected: Expectation) -> Iterator[Finding]:
    fixes = Fixes(survey, expected)
    for count in (*(ExpectedCount(kind, n, n) for kind, n in expected.rooms.items()), *expected.room_counts):
        short = count.least - len(rooms := survey.rooms(count.name))
        for finding in _compare(count, rooms, "", "the world"):
            yield replace(finding, adds=True, fix=fixes.rooms(count.name, short)) if short > 0 else finding
    for count in (*(ExpectedCount(name, n, n) for name, n in expected.objects.items()), *expected.counts):
        for finding in _of_objects(survey, count):
            yield replace(finding, fix=fixes.objects(count.name))


def _of_objects(survey: WorldGeometry, count: ExpectedCount) -> Iterator[Finding]:
    items = survey.objects(count.name)
    if not items and count.least and survey.regions(count.name):
        # One road or path may be laid as several regions, and several as one, so they have no number.
        return
    if not items and count.name in ("door", "window"):
        yield from _of_openings(survey, count)
    elif count.within is None:
        yield from _compare(count, items, "", "the world")
    elif count.rooms:
        yield from _room_by_room(survey, count, items)
    else:
        inside = _inside(survey, count.within, items)
        strays = [item for item in items if item not in inside]
        where = " outside" if count.within == "outside" else f" in the {count.within}"
        yield from _compare(count, inside, where, "that", strays)


def _of_openings(survey: WorldGeometry, count: ExpectedCount) -> Iterator[Finding]:
    """Doors and windows are parts of walls, and not objects."""
    if count.name == "door":
        rooms_of_each = [door.rooms for door in survey.world.doors]
    else:
        rooms_of_each = [(window.room or "",) for window in survey.world.windows]
    where = ""
    if rooms := {room.id for room in survey.rooms(count.within)}:
        rooms_of_each = [each for each in rooms_of_each if rooms.intersection(each)]
        where = f" in the {count.within}"
    times = max(1, count.rooms)
    total = ExpectedCount(count.name, count.least * times, count.most and count.most * times)
    found = len(rooms_of_each)
    if found < total.least or (total.most is not None and found > total.most):
        remedy = f"Call {count.name}() for each that is wanted"
        yield complaint(f"{_span(total)} of {count.name}{where}", f"the world has {found}", remedy)


def _inside(survey: WorldGeometry, kind: str, items: list[SceneObject]) -> list[SceneObject]:
    rooms = {None} if kind == "outside" else {room.id for room in survey.rooms(kind)}
    regions = survey.regions(kind)
    return [
        item
        for item in items
        if survey.room_of(item) in rooms or any(region.covers(survey.base(item).centroid) for region in regions)
    ]


def _room_by_room(survey: WorldGeometry, count: ExpectedCount, items: list[SceneObject]) -> Iterator[Finding]:
    rooms = survey.rooms(count.within)
    where = f" in {'each' if count.rooms >= len(rooms) else count.rooms} {count.within}"
    wrong = [
        finding
        for room in rooms
        for finding in _compare(count, [i for i in items if survey.room_of(i) == room.id], where, room.id, space=room)
    ]
    if len(rooms) - len(wrong) < count.rooms:
        lack = f"the world has {len(rooms)} of those rooms"
        unmet = complaint(f"{_span(count)} of {count.name}{where}", lack, "Add the others", rooms)
        yield from wrong or [replace(unmet, adds=True)]


def _span(count: ExpectedCount) -> str:
    if count.most is None:
        return f"at least {count.least}"
    return str(count.least) if count.least == count.most else f"{count.least} to {count.most}"


def _compare(
    count: ExpectedCount,
    found: Sequence[SceneObject | Room],
    where: str,
    holder: str,
    strays: Sequence[SceneObject] = (),
    space: Room | None = None,
) -> Iterator[Finding]:
    short, over = count.least - len(found), 0 if count.most is None else len(found) - count.most
    asked, measured = f"{_span(count)} of {count.name}{where}", f"{holder} has {len(found)}"
    if short > 0 and strays:
        yield complaint(asked, measured, f"Move {min(short, len(strays))} there with room= or within=", strays)
    elif short > 0:
        finding = complaint(asked, measured, f"Add {short}", found or ([space] if space else []))
        yield finding if found else replace(finding, adds=True)
    elif over > 0:
        yield complaint(asked, measured, f"Remove {over}", found)
