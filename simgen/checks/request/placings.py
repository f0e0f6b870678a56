"""The part of the `request` check for where objects stand: against a wall, on a table, facing the sofa.

Each relation has a measure of how far an object is from meeting it, and a limit loose enough for any fair reading.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from simgen.checks.context import underside
from simgen.checks.request.fixes import FixWriter, mismatch
from simgen.checks.request.top_down import TopDownView
from simgen.scene.geometry import cos_sin, rectangle_polygon, top_of
from simgen.world.findings import Finding
from simgen.world.origin import Expectation, ExpectedPlacement
from simgen.world.outlines import to_world
from simgen.world.world import SceneObject

# In metres. Objects further apart than this neither face each other nor stand in one row.
_MAX_RANGE = 8.0
_PARTNERS_MEASURED = 12


class _Rule(NamedTuple):
    """A relation's `limit`, and the phrases for its finding: what was `asked`, what was `found`, and the `remedy`."""

    asked: str
    limit: float
    found: str
    remedy: str


class _Measurement(NamedTuple):
    """The `value` of a relation's measure for an `item`, and the `partner` that minimises it."""

    value: float
    item: SceneObject
    partner: SceneObject | None = None


def _gap(view: TopDownView, item: SceneObject, other: SceneObject) -> float:
    """The distance between two objects' bases. Objects in different rooms are not near each other at all."""
    if view.room_of(item) != view.room_of(other):
        return math.inf
    return float(view.base(item).distance(view.base(other)))


def _distance_from_top(view: TopDownView, item: SceneObject, other: SceneObject) -> float:
    if underside(item) <= underside(other) + 0.01:
        vertical = other.asset.size[2]
    else:
        vertical = min(abs(underside(item) - other.position[2] - part.top) for part in other.asset.parts)
    return math.hypot(vertical, view.base(other).distance(view.base(item).centroid))


def _distance_from_above(view: TopDownView, item: SceneObject, other: SceneObject) -> float:
    return math.hypot(_gap(view, item, other), max(0.0, top_of(other) - underside(item)))


def _angle_to_face(view: TopDownView, item: SceneObject, other: SceneObject) -> float:
    """The angle in degrees by which an object must turn for its front to point at any part of another."""
    if _gap(view, item, other) > _MAX_RANGE:
        return math.inf
    ahead = shapely.LineString(to_world(item, np.array([(0, 0), (4 * _MAX_RANGE, 0)])))
    if ahead.intersects(view.base(other)):
        return 0.0
    x, y = (shapely.get_coordinates(view.base(other)) - item.position[:2]).T
    return float(np.abs((np.degrees(np.arctan2(y, x)) - item.yaw + 180) % 360 - 180).min())


def _distance_from_row(view: TopDownView, item: SceneObject, other: SceneObject) -> float:
    """The distance of `other` from the nearer of `item`'s two axes. Infinite unless they are aligned and in range."""
    if abs((item.yaw - other.yaw + 45) % 90 - 45) > 5 or _gap(view, item, other) > _MAX_RANGE:
        return math.inf
    x, y = np.subtract(other.position[:2], item.position[:2])
    cos, sin = cos_sin(item.yaw)
    return float(min(abs(x * cos + y * sin), abs(y * cos - x * sin)))


def _distance_from_wall(view: TopDownView, item: SceneObject) -> float:
    return float(view.walls.distance(rectangle_polygon(item)))


def _distance_from_corner(view: TopDownView, item: SceneObject) -> float:
    """The distance to the nearest convex corner. Nothing stands "in" a corner that juts into the room."""
    ring = shapely.get_coordinates(shapely.orient_polygons(view.space_of(item)).exterior)[:-1]
    before = ring - np.roll(ring, 1, axis=0)
    after = np.roll(ring, -1, axis=0) - ring
    corners = ring[before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0] > 1e-9]
    return float(shapely.multipoints(corners).distance(rectangle_polygon(item)))


def _distance_from_middle(view: TopDownView, item: SceneObject) -> float:
    """The distance from the middle of the object's room or region, as a share of the square root of that area."""
    base = view.base(item)
    regions = [shapely.Polygon(region.outline) for region in view.world.regions if region.kind != "rug"]
    spaces = [view.space_of(item), *(region for region in regions if region.covers(base))]
    return min(float(space.centroid.distance(base.centroid)) / math.sqrt(space.area) for space in spaces)


_PAIR_MEASURES: dict[str, Callable[[TopDownView, SceneObject, SceneObject], float]] = {
    "on": _distance_from_top,
    "above": _distance_from_above,
    "beside": _gap,
    "around": _gap,
    "near": _gap,
    "facing": _angle_to_face,
    "rows": _distance_from_row,
}
_SINGLE_MEASURES: dict[str, Callable[[TopDownView, SceneObject], float]] = {
    "wall": _distance_from_wall,
    "corner": _distance_from_corner,
    "middle": _distance_from_middle,
}
_RULES = {
    "on": _Rule("on", 0.03, "is {value:.2f} m from the top of {partner}", "on="),
    "above": _Rule("above", 0.3, "is {value:.2f} m from the space over {partner}", "above="),
    "beside": _Rule("beside", 0.8, "is {value:.2f} m from {partner}", "beside="),
    "around": _Rule("around", 2.0, "is {value:.2f} m from {partner}", "around="),
    "near": _Rule("near", 3.0, "is {value:.2f} m from {partner}", "near="),
    "facing": _Rule("facing", 30, "is turned {value:.0f} degrees from {partner}", "facing="),
    "rows": _Rule("in rows", 0.15, "is {value:.2f} m out of line with {partner}", "rows="),
    "wall": _Rule("against a wall", 0.3, "is {value:.2f} m from the nearest", 'against="wall"'),
    "corner": _Rule("in a corner", 0.5, "is {value:.2f} m from the nearest", 'against="corner"'),
    "middle": _Rule("in the middle", 0.25, "is off it by {value:.0%} of the width of its space", "middle=True"),
    "along": _Rule("along", 2.0, "is {value:.2f} m from the nearest", "along="),
}


def check_placings(view: TopDownView, expected: Expectation) -> Iterator[Finding]:
    fixes = FixWriter(view, expected)
    for placing in expected.placings:
        items = view.objects(placing.name)
        partners = view.objects(placing.other or placing.name)
        groups = [[partner] for partner in partners] if placing.each and partners else [partners]
        for group in groups:
            if finding := _judge(view, placing, items, group):
                adds = all(item.line != finding.line for item in items)
                yield replace(finding, adds=adds, fix=fixes.objects(placing.name))


def _judge(
    view: TopDownView, placing: ExpectedPlacement, items: list[SceneObject], partners: list[SceneObject]
) -> Finding | None:
    """A finding unless enough of the `items` stand as asked, each with any of the `partners`."""
    rule = _RULES.get(placing.relation, _RULES["along"])
    measured = sorted((_measure(view, placing, item, partners) for item in items), key=lambda each: each.value)
    passing = [each.item for each in measured if each.value <= rule.limit]
    asked = f"{placing.count} of {placing.name} {rule.asked}"
    if placing.other is not None:
        asked += f" {'each' if placing.each else 'the'} {placing.other}"
    if len(passing) >= placing.count:
        if placing.relation == "around" and len(partners) == 1 and len(passing) > 2:
            ring = shapely.convex_hull(shapely.multipoints([item.position[:2] for item in passing]))
            if not ring.intersects(view.base(partners[0])):
                found = f"all {len(passing)} stand to one side of {partners[0].id}"
                return mismatch(asked, found, "Place them with around=", [partners[0], *passing])
        return None
    found = f"{partners[0].id if placing.each and partners else 'the world'} has {len(passing)}"
    misses = measured[len(passing) : placing.count]
    if not misses:
        return mismatch(asked, found, f"Add {placing.count - len(passing)} with {rule.remedy}", passing or partners)
    value, item, partner = misses[0]
    detail = "has none in sight"
    if value < math.inf:
        detail = rule.found.format(value=value, partner=partner.id if partner else None)
    blamed = [each.item for each in reversed(misses)]
    if partner is not None:
        blamed.insert(0, partner)
    return mismatch(asked, f"{found}: {item.id} {detail}", f"Place it with {rule.remedy}", blamed)


def _measure(
    view: TopDownView, placing: ExpectedPlacement, item: SceneObject, partners: list[SceneObject]
) -> _Measurement:
    if placing.relation in _SINGLE_MEASURES:
        return _Measurement(_SINGLE_MEASURES[placing.relation](view, item), item)
    if placing.relation not in _PAIR_MEASURES:
        distances = shapely.distance(view.regions(placing.other), view.base(item))
        return _Measurement(float(distances.min(initial=math.inf)), item)
    measure = _PAIR_MEASURES[placing.relation]
    others = [other for other in partners if other is not item]
    others.sort(key=lambda other: math.dist(item.position, other.position))
    options = (_Measurement(measure(view, item, other), item, other) for other in others[:_PARTNERS_MEASURED])
    return min(options, key=lambda option: option.value, default=_Measurement(math.inf, item))
