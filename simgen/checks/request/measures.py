"""The part of the `request` check for sizes, the building's shape and doors, the time of day and the fog."""

import math
from collections import Counter
from collections.abc import Iterator

import shapely

from simgen.checks.request.fixes import FixWriter, format_call, is_within_hours, mismatch
from simgen.checks.request.geometry import WorldGeometry
from simgen.core.text import pluralize
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ExpectedDimension
from simgen.world.world import Room, SceneObject

# How far a measure may be from the request's, as a share of it. Rooms share out a building, so theirs is the widest.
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


def check_measures(geometry: WorldGeometry, expected: Expectation) -> Iterator[Finding]:
    fixes = FixWriter(geometry, expected)
    yield from _check_ground(geometry, expected)
    if expected.shape and (shape := _building_shape(geometry)) != expected.shape:
        found = f"the world has {_SHAPES.get(shape, shape)}"
        remedy = f'Call floor_plan("{expected.shape}")'
        yield mismatch(_SHAPES[expected.shape], found, remedy, geometry.world.rooms, fix=fixes.floor_plan(), adds=True)
    for dimension in expected.dimensions:
        yield from _check_dimension(geometry, dimension, fixes)
    yield from _check_doors(geometry, expected, fixes)
    ambience = geometry.world.ambience
    if expected.hours and not is_within_hours(ambience.hour, expected.hours):
        asked = "an hour from {:g} to {:g}".format(*expected.hours)
        yield mismatch(asked, f"the world's is {ambience.hour:g}", "Give style() such a time=", fix=fixes.style())
    if expected.fog and not expected.fog[0] <= ambience.fog <= expected.fog[1]:
        asked = "fog of {:g} to {:g}".format(*expected.fog)
        yield mismatch(asked, f"the world's is {ambience.fog:g}", "Give style() such a fog=", fix=fixes.style())


def _check_ground(geometry: WorldGeometry, expected: Expectation) -> Iterator[Finding]:
    """The sides of the ground, in either order, and the area of the rooms, or of the ground if there are none."""
    x0, y0, x1, y1 = geometry.world.bounds
    if size := expected.size:
        pairs = zip(sorted((x1 - x0, y1 - y0)), sorted(size), strict=True)
        if any(abs(side - asked) > _SIDE_TOLERANCE * asked for side, asked in pairs):
            found = f"the world is {x1 - x0:g} by {y1 - y0:g} m"
            remedy = "Call ground({:g}, {:g})".format(*size)
            yield mismatch("{:g} by {:g} m".format(*size), found, remedy, fix=format_call("ground", *size))
    area = sum(floor.area for floor in geometry.floors.values()) or geometry.ground.area
    if expected.area and abs(area / expected.area - 1) > _TOTAL_AREA_TOLERANCE:
        found = f"the world has {area:.1f} m²"
        remedy = f"Make each side {math.sqrt(expected.area / area):.2f} times as long"
        width = round(math.sqrt(1.25 * expected.area), 1)
        fix = format_call("ground", width, round(expected.area / width, 1))
        yield mismatch(f"{expected.area:g} m²", found, remedy, geometry.world.rooms, fix=fix, adds=True)


def _building_shape(geometry: WorldGeometry) -> str:
    """The shape, by the largest piece that is missing from a rectangle: a corner for an L, part of a side for a U."""
    if not geometry.floors:
        return "no rooms"
    building = shapely.union_all(list(geometry.floors.values()))
    notch = max(shapely.get_parts(building.envelope.difference(building)), key=lambda piece: piece.area)
    if notch.area < 0.02 * building.area:
        return "rectangle"
    open_sides = sum(abs(a - b) < 1e-3 for a, b in zip(notch.bounds, building.bounds, strict=True))
    return {1: "U", 2: "L"}.get(open_sides, "another shape")


def _check_dimension(geometry: WorldGeometry, dimension: ExpectedDimension, fixes: FixWriter) -> Iterator[Finding]:
    """Judge the rooms or objects that come closest to a size. One that is missing is a wrong count, not a size."""
    name = dimension.name
    is_room = dimension.what == "area"
    measured: list[tuple[float, SceneObject | Room]] = []
    if is_room:
        measured += [(geometry.floors[room.id].area, room) for room in geometry.rooms(name)]
    else:
        for item in geometry.objects(name):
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


def _check_doors(geometry: WorldGeometry, expected: Expectation, fixes: FixWriter) -> Iterator[Finding]:
    """The open doors between kinds of room. A door joins the rooms that lie on its two sides."""
    if not expected.doors:
        return
    world = geometry.world
    joined: Counter[tuple[str, ...]] = Counter()
    for door in world.doors:
        if not door.closed:
            centre = shapely.Point(door.centre)
            kinds = [room.kind for room in world.rooms if geometry.floors[room.id].distance(centre) < 0.1]
            joined[tuple(sorted(kinds))] += 1
    for (a, b), count in Counter(tuple(sorted(pair)) for pair in expected.doors).items():
        if joined[a, b] < count:
            yield mismatch(
                asked=f"{pluralize(count, 'door')} between {a} and {b}",
                found=f"the world has {joined[a, b]}",
                remedy="Call door() with the two rooms",
                blamed=[*geometry.rooms(a), *geometry.rooms(b)],
                fix=fixes.door(a, b),
                adds=True,
            )
