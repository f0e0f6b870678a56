"""Where objects stand: against a wall, on a table, facing the sofa. The limits allow any fair reading."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely

from simgen.checks.context import underside
from simgen.checks.request.fixes import Fixes
from simgen.checks.request.geometry import WorldGeometry, complaint
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ExpectedPlacement
from simgen.world.outlines import bounding_rectangle, to_world
from simgen.world.world import SceneObject

_Measure = Callable[[WorldGeometry, SceneObject, SceneObject], float]
_SIGHT = 8.0


@dataclass(frozen=True)
class _Rule:
    """A relation holds if its measure is within `limit`. `found` words the measure, with `other` for the partner."""

    asked: str
    limit: float
    found: str
    remedy: str


def _gap(survey: WorldGeometry, item: SceneObject, other: SceneObject) -> float:
    """Objects with a wall between them are not near each other at all."""
    apart = survey.room_of(item) != survey.room_of(other)
    return math.inf if apart else float(survey.base(item).distance(survey.base(other)))


def _off_the_top(survey: WorldGeometry, item: SceneObject, other: SceneObject) -> float:
    rise = min(abs(underside(item) - other.position[2] - part.top) for part in other.asset.parts)
    grounded = underside(item) <= underside(other) + 0.01
    aside = survey.base(other).distance(survey.base(item).centroid)
    return math.hypot(other.asset.size[2] if grounded else rise, aside)


def _off_overhead(survey: WorldGeometry, item: SceneObject, other: SceneObject) -> float:
    return math.hypot(_gap(survey, item, other), max(0.0, other.position[2] + other.asset.size[2] - underside(item)))


def _turn(survey: WorldGeometry, item: SceneObject, other: SceneObject) -> float:
    """The degrees by which an object would have to turn for its front to point at some of another."""
    if _gap(survey, item, other) > _SIGHT:
        return math.inf
    if shapely.LineString(to_world(item, np.array([(0, 0), (4 * _SIGHT, 0)]))).intersects(survey.base(other)):
        return 0.0
    x, y = (shapely.get_coordinates(survey.base(other)) - item.position[:2]).T
    return float(np.abs((np.degrees(np.arctan2(y, x)) - item.yaw + 180) % 360 - 180).min())


def _out_of_line(survey: WorldGeometry, item: SceneObject, other: SceneObject) -> float:
    if abs((item.yaw - other.yaw + 45) % 90 - 45) > 5 or _gap(survey, item, other) > _SIGHT:
        return math.inf
    (x, y), angle = np.subtract(other.position[:2], item.position[:2]), math.radians(item.yaw)
    return float(min(abs(x * math.cos(angle) + y * math.sin(angle)), abs(y * math.cos(angle) - x * math.sin(angle))))


def _from_a_corner(survey: WorldGeometry, item: SceneObject) -> float:
    """A corner that juts into the room is not one that anything stands in."""
    ring = shapely.get_coordinates(shapely.orient_polygons(survey.space_of(item)).exterior)[:-1]
    before, after = ring - np.roll(ring, 1, axis=0), np.roll(ring, -1, axis=0) - ring
    corners = ring[before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0] > 1e-9]
    return float(shapely.multipoints(corners).distance(shapely.polygons(bounding_rectangle(item))))


def _from_the_middle(survey: WorldGeometry, item: SceneObject) -> float:
    """As a share of the width of its room, or of a region that it stands in, such as a plaza."""
    at = survey.base(item).centroid
    regions = [shapely.Polygon(region.outline) for region in survey.world.regions if region.kind != "rug"]
    spaces = [survey.space_of(item), *(region for region in regions if region.covers(survey.base(item)))]
    return min(float(space.centroid.distance(at)) / math.sqrt(space.area) for space in spaces)


_FROM = "is {value:.2f} m from {other}"
_PAIRS: dict[str, tuple[_Measure, _Rule]] = {
    "on": (_off_the_top, _Rule("on", 0.03, "is {value:.2f} m from the top of {other}", "on=")),
    "above": (_off_overhead, _Rule("above", 0.3, "is {value:.2f} m from the space over {other}", "above=")),
    "beside": (_gap, _Rule("beside", 0.8, _FROM, "beside=")),
    "around": (_gap, _Rule("around", 2.0, _FROM, "around=")),
    "near": (_gap, _Rule("near", 3.0, _FROM, "near=")),
    "facing": (_turn, _Rule("facing", 30, "is turned {value:.0f} degrees from {other}", "facing=")),
    "rows": (_out_of_line, _Rule("in rows", 0.15, "is {value:.2f} m out of line with {other}", "rows=")),
}
_ALONE: dict[str, tuple[Callable[[WorldGeometry, SceneObject], float], _Rule]] = {
    "wall": (
        lambda survey, item: float(survey.walls.distance(shapely.polygons(bounding_rectangle(item)))),
        _Rule("against a wall", 0.3, "is {value:.2f} m from the nearest", 'against="wall"'),
    ),
    "corner": (_from_a_corner, _Rule("in a corner", 0.5, "is {value:.2f} m from the nearest", 'against="corner"')),
    "middle": (
        _from_the_middle,
        _Rule("in the middle", 0.25, "is off it by {value:.0%} of the width of its space", "middle=True"),
    ),
}
_ALONG = _Rule("along", 2.0, "is {value:.2f} m from the nearest", "along=")


def check_placings(survey: WorldGeometry, expected: Expectation) -> Iterator[Finding]:
    for placing in expected.placings:
        items, others = survey.objects(placing.name), survey.objects(placing.other or placing.name)
        groups = [[other] for other in others] if placing.each and others else [others]
        for group in groups:
            for finding in _judge(survey, placing, items, group):
                adds = all(item.line != finding.line for item in items)
                yield replace(finding, adds=adds, fix=Fixes(survey, expected).objects(placing.name))


def _judge(
    survey: WorldGeometry, placing: ExpectedPlacement, items: list[SceneObject], others: list[SceneObject]
) -> Iterator[Finding]:
    rule = (_PAIRS | _ALONE).get(placing.relation, (None, _ALONG))[1]
    measured = sorted(((*_measure(survey, placing, item, others), item) for item in items), key=lambda each: each[0])
    good = [(other, item) for value, other, item in measured if value <= rule.limit]
    partner = "" if placing.other is None else f" {'each' if placing.each else 'the'} {placing.other}"
    asked = f"{placing.count} of {placing.name} {rule.asked}{partner}"
    if (short := placing.count - len(good)) > 0:
        found = f"{others[0].id if placing.each and others else 'the world'} has {len(good)}"
        misses = measured[len(good) : placing.count]
        if not misses:
            yield complaint(asked, found, f"Add {short} with {rule.remedy}", [item for _, item in good] or others)
            return
        value, other, item = misses[0]
        detail = rule.found.format(value=value, other=other and other.id) if value < math.inf else "has none in sight"
        blamed = [*([other] if other else []), *(each for _, _, each in reversed(misses))]
        yield complaint(asked, f"{found}: {item.id} {detail}", f"Place it with {rule.remedy}", blamed)
    elif placing.relation == "around" and len(others) == 1 and len(good) > 2:
        ring = shapely.convex_hull(shapely.multipoints([item.position[:2] for _, item in good]))
        if not ring.intersects(survey.base(others[0])):
            found = f"all {len(good)} stand to one side of {others[0].id}"
            yield complaint(asked, found, "Place them with around=", [others[0], *(item for _, item in good)])


def _measure(
    survey: WorldGeometry, placing: ExpectedPlacement, item: SceneObject, others: list[SceneObject]
) -> tuple[float, SceneObject | None]:
    """How far an object is from standing as it should, and the partner with which it comes closest."""
    if placing.relation in _ALONE:
        return _ALONE[placing.relation][0](survey, item), None
    if placing.relation not in _PAIRS:
        return float(shapely.distance(survey.regions(placing.other), survey.base(item)).min(initial=math.inf)), None
    measure = _PAIRS[placing.relation][0]
    nearest = sorted(
        (other for other in others if other is not item), key=lambda other: math.dist(item.position, other.position)
    )
    options = ((measure(survey, item, other), other) for other in nearest[:12])
    return min(options, key=lambda option: option[0], default=(math.inf, None))
