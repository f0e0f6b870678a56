"""The part of the `request` check that counts rooms, objects, doors and windows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from simgen.checks.request.fixes import FixWriter, mismatch, object_counts, room_counts
from simgen.checks.request.geometry import WorldGeometry
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ExpectedCount
from simgen.world.world import Room, SceneObject


def check_counts(geometry: WorldGeometry, expected: Expectation) -> Iterator[Finding]:
    fixes = FixWriter(geometry, expected)
    for count in room_counts(expected):
        rooms = geometry.rooms(count.name)
        missing = count.least - len(rooms)
        for finding in _compare(count, rooms):
            yield replace(finding, adds=True, fix=fixes.rooms(count.name, missing)) if missing > 0 else finding
    for count in object_counts(expected):
        for finding in _check_objects(geometry, count):
            yield replace(finding, fix=fixes.objects(count.name))


def _check_objects(geometry: WorldGeometry, count: ExpectedCount) -> Iterator[Finding]:
    items = geometry.objects(count.name)
    if not items and count.least and geometry.regions(count.name):
        # One road or path may be laid as several regions, and several as one, so they have no number.
        return
    if not items and count.name in ("door", "window"):
        yield from _check_openings(geometry, count)
    elif count.within is None:
        yield from _compare(count, items)
    elif count.rooms:
        yield from _check_each_room(geometry, count, items)
    else:
        inside = _objects_within(geometry, count.within, items)
        elsewhere = [item for item in items if item not in inside]
        where = " outside" if count.within == "outside" else f" in the {count.within}"
        yield from _compare(count, inside, where=where, holder="that", elsewhere=elsewhere)


def _check_openings(geometry: WorldGeometry, count: ExpectedCount) -> Iterator[Finding]:
    """Doors and windows are parts of walls, and not objects."""
    if count.name == "door":
        rooms_of_each = [door.rooms for door in geometry.world.doors]
    else:
        rooms_of_each = [(window.room or "",) for window in geometry.world.windows]
    where = ""
    if rooms := {room.id for room in geometry.rooms(count.within)}:
        rooms_of_each = [each for each in rooms_of_each if rooms.intersection(each)]
        where = f" in the {count.within}"
    room_count = max(1, count.rooms)
    total = ExpectedCount(count.name, count.least * room_count, None if count.most is None else count.most * room_count)
    found = len(rooms_of_each)
    if found < total.least or (total.most is not None and found > total.most):
        remedy = f"Call {count.name}() for each that is wanted"
        yield mismatch(_describe(total) + where, f"the world has {found}", remedy)


def _objects_within(geometry: WorldGeometry, kind: str, items: list[SceneObject]) -> list[SceneObject]:
    """Those of some objects that are in a kind of room or region, or "outside"."""
    rooms = {None} if kind == "outside" else {room.id for room in geometry.rooms(kind)}
    regions = geometry.regions(kind)
    return [
        item
        for item in items
        if geometry.room_of(item) in rooms or any(region.covers(geometry.base(item).centroid) for region in regions)
    ]


def _check_each_room(geometry: WorldGeometry, count: ExpectedCount, items: list[SceneObject]) -> Iterator[Finding]:
    """Findings unless `count.rooms` rooms of a kind each have the right number."""
    rooms = geometry.rooms(count.within)
    where = f" in {'each' if count.rooms >= len(rooms) else count.rooms} {count.within}"
    wrong: list[Finding] = []
    for room in rooms:
        inside = [item for item in items if geometry.room_of(item) == room.id]
        wrong += _compare(count, inside, where=where, holder=room.id, room=room)
    if len(rooms) - len(wrong) >= count.rooms:
        return
    if wrong:
        yield from wrong
    else:
        found = f"the world has {len(rooms)} of those rooms"
        yield mismatch(_describe(count) + where, found, "Add the others", rooms, adds=True)


def _describe(count: ExpectedCount) -> str:
    if count.most is None:
        return f"at least {count.least} of {count.name}"
    if count.least == count.most:
        return f"{count.least} of {count.name}"
    return f"{count.least} to {count.most} of {count.name}"


def _compare(
    count: ExpectedCount,
    present: Sequence[SceneObject | Room],
    *,
    where: str = "",
    holder: str = "the world",
    elsewhere: Sequence[SceneObject] = (),
    room: Room | None = None,
) -> Iterator[Finding]:
    """A finding if too few or too many are `present`.

    `where` and `holder` name the place for the message. If there are too few, the blame goes to the objects that are
    `elsewhere`, or to those present, or to the `room`.
    """
    asked = _describe(count) + where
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
