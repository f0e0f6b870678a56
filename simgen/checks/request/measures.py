"""Sizes, the shape of the building and its doors, the time of day and the fog."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import shapely

from simgen.checks.request.fixes import Fixes, line_of
from simgen.checks.request.geometry import WorldGeometry, complaint
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ExpectedDimension
from simgen.world.world import Room, SceneObject

# How far a measure may be from the request's, as a share of it. Rooms share out a building, so theirs is the widest.
_SIDE, _AREA, _OBJECT, _ROOM = 0.02, 0.05, 0.1, 0.2
_SHAPES = {"rectangle": "a rectangular building", "L": "an L-shaped building", "U": "a U-shaped building"}


def mismeasures(survey: WorldGeometry, expected: Expectation) -> Iterator[Finding]:
    world, fixes = survey.world, Fixes(survey, expected)
    sides = (world.bounds[2] - world.bounds[0], world.bounds[3] - world.bounds[1])
    if size := expected.size:
        pairs = zip(sorted(sides), sorted(size), strict=True)
        if any(abs(found - asked) > _SIDE * asked for found, asked in pairs):
            found, remedy = "the world is {:g} by {:g} m".format(*sides), "Call ground({:g}, {:g})".format(*size)
            yield complaint("{:g} by {:g} m".format(*size), found, remedy, fix=line_of("ground", *size))
    area = sum(floor.area for floor in survey.floors.values()) or survey.ground.area
    if expected.area and abs(area / expected.area - 1) > _AREA:
        remedy = f"Make each side {math.sqrt(expected.area / area):.2f} times as long"
        width = round(math.sqrt(1.25 * expected.area), 1)
        fix = line_of("ground", width, round(expected.area / width, 1))
        finding = complaint(f"{expected.area:g} m²", f"the world has {area:.1f} m²", remedy, world.rooms, fix)
        yield replace(finding, adds=True)
    if expected.shape and (shape := _shape(survey)) != expected.shape:
        found = f"the world has {_SHAPES.get(shape, shape)}"
        finding = complaint(_SHAPES[expected.shape], found, f'Call floor_plan("{expected.shape}")', world.rooms)
        yield replace(finding, adds=True, fix=fixes.floor_plan())
    for dimension in expected.dimensions:
        for finding in _misfits(survey, dimension):
            is_room = dimension.what == "area"
            yield replace(finding, fix=fixes.rooms(dimension.name, 1) if is_room else fixes.objects(dimension.name))
    yield from _missing_doors(survey, expected, fixes)
    hour, fog = world.ambience.hour, world.ambience.fog
    if (hours := expected.hours) and (hour - hours[0]) % 24 > (hours[1] - hours[0]) % 24:
        asked = "an hour from {:g} to {:g}".format(*hours)
        yield complaint(asked, f"the world's is {hour:g}", "Give style() such a time=", fix=fixes.style())
    if expected.fog and not expected.fog[0] <= fog <= expected.fog[1]:
        asked = "fog of {:g} to {:g}".format(*expected.fog)
        yield complaint(asked, f"the world's is {fog:g}", "Give style() such a fog=", fix=fixes.style())


def _shape(survey: WorldGeometry) -> str:
    """By the largest piece that the building lacks of a rectangle: a corner for an L, part of a side for a U."""
    if not survey.floors:
        return "no rooms"
    building = shapely.union_all(list(survey.floors.values()))
    lacks = max(shapely.get_parts(building.envelope.difference(building)), key=lambda piece: piece.area)
    if lacks.area < 0.02 * building.area:
        return "rectangle"
    open_sides = sum(abs(a - b) < 1e-3 for a, b in zip(lacks.bounds, building.bounds, strict=True))
    return {1: "U", 2: "L"}.get(open_sides, "another shape")


def _misfits(survey: WorldGeometry, dimension: ExpectedDimension) -> Iterator[Finding]:
    what, value = dimension.what, dimension.value
    measured: list[tuple[float, SceneObject | Room]] = []
    if what == "area":
        measured += [(survey.floors[room.id].area, room) for room in survey.rooms(dimension.name)]
    else:
        for item in survey.objects(dimension.name):
            *sides, height = item.asset.size
            measured.append(({"length": max(sides), "breadth": min(sides), "height": height}[what], item))
    measured.sort(key=lambda each: abs(each[0] - value))
    limit, unit = (_ROOM, "m²") if what == "area" else (_OBJECT, "m")
    wrong = [each for each in measured[: dimension.count] if abs(each[0] / value - 1) > limit]
    # One that is missing altogether is a wrong count, and is reported as that.
    for found, each in wrong:
        remedy = {"area": "Give it area=", "height": "Give it height="}.get(what, "Give it width= or depth=")
        asked = f"{dimension.name} of {what} {value:g} {unit}"
        yield complaint(asked, f"that of {each.id} is {found:.2f} {unit}", remedy, [each])


def _missing_doors(survey: WorldGeometry, expected: Expectation, fixes: Fixes) -> Iterator[Finding]:
    """A door joins the rooms that lie on its two sides."""
    joined: Counter[tuple[str, ...]] = Counter()
    for door in (door for door in survey.world.doors if expected.doors and not door.closed):
        beside = [r.kind for r in survey.world.rooms if survey.floors[r.id].distance(shapely.Point(door.centre)) < 0.1]
        joined[tuple(sorted(beside))] += 1
    for (a, b), count in Counter(tuple(sorted(pair)) for pair in expected.doors).items():
        if joined[a, b] < count:
            asked = f"{count} door{'s' * (count > 1)} between {a} and {b}"
            rooms = [*survey.rooms(a), *survey.rooms(b)]
            finding = complaint(asked, f"the world has {joined[a, b]}", "Call door() with the two rooms", rooms)
            yield replace(finding, adds=True, fix=fixes.door(a, b))
