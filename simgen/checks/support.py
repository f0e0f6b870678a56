"""The `support` check: a chain of objects, each within 1 cm of the next, holds everything to the ground or a ceiling.

- A loose object is held by the ground, or by a part that it lies on, which may slope by up to 72 degrees. A wall at
  its side does not hold it.
- A fixed object is held from below by the ground or a firm object, if it has a foot within 3 degrees of level or is a
  plant. Otherwise its centre of mass must be over what it stands on, since the stability check never moves it.
- A fixed object is held from a side or from above by its room's ceiling, or by any part of a firm object except
  leaves and water.

A firm object is a fixed one, or a loose one of twice the mass. Fixed objects that touch are balanced as one, so two
boards may lean on each other. The objects of an imported map may lean.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from simgen.checks.context import TOLERANCE, CheckContext, CheckResult, underside
from simgen.core.kernel import Floats
from simgen.physics.proximity import shortest_move
from simgen.physics.solids import centre_of_mass, part_vertices
from simgen.scene.geometry import rectangle_polygon, top_of
from simgen.world.assets import UPRIGHT, Asset, Part
from simgen.world.findings import Finding
from simgen.world.ground import area_of
from simgen.world.outlines import part_outline, to_world
from simgen.world.surfaces import face_normals, part_triangles
from simgen.world.world import Room, SceneObject

# A loose object can bear a fixed one at its side if it is this many times as heavy.
_COUNTERWEIGHT = 2.0
_SOFT_MATERIALS = ("leaves", "water")
# In degrees. A face that is this close to level can be bolted down.
_MAX_FOOT_TILT = 3.0
# A rounded or irregular part, such as a boulder, counts as embedded by this share of its height.
_BEDDED_SHARE = 0.25
_NEIGHBOURS_MEASURED = 8
_BISECTIONS = 16


def check_support(context: CheckContext) -> CheckResult:
    if context.has_too_many_contacts:
        return CheckResult(complete=False)
    graph = _SupportGraph(context)
    findings = [
        Finding("support", _explain(context, graph, index), (item.id,), item.line)
        for index, item in enumerate(context.world.objects)
        if index not in graph.supported
    ]
    return CheckResult(findings)


class _Prop(NamedTuple):
    """The `points` (N, 2) at which a fixed object bears on a `holder` that cannot hold it alone. None is the ground."""

    holder: int | None
    points: Floats


class _SupportGraph:
    """The graph of which objects hold which, by index.

    Attributes:
        supported: The objects with a chain of support to the ground or a ceiling.
        touching: The objects that each one touches.
        props: What each fixed object leans on. It is supported if its centre of mass lies over its props.
    """

    def __init__(self, context: CheckContext) -> None:
        world = context.world
        self._objects = world.objects
        self._carries: dict[int, set[int]] = defaultdict(set)
        self.supported: set[int] = set()
        self.touching: dict[int, set[int]] = defaultdict(set)
        self.props: dict[int, list[_Prop]] = defaultdict(list)
        for contact in context.contacts:
            ends = (contact.first, contact.first_part), (contact.second, contact.second_part)
            for (holder, holder_part), (other, other_part) in (ends, ends[::-1]):
                self.touching[other].add(holder)
                # An object that is sunk into another counts as held, because the overlap check reports it.
                if contact.upper == other or contact.gap < -TOLERANCE:
                    self._carries[holder].add(other)
                elif world.objects[other].fixed:
                    self._attach(other, other_part, holder, holder_part)
        anchored = []
        for index, item in enumerate(world.objects):
            is_grounded = underside(item) <= TOLERANCE + 1e-6
            # The stability check tests loose objects, and an imported map does not say how its objects are fixed.
            may_lean = not item.fixed or index < len(world.imported)
            stands = is_grounded and (may_lean or stands_upright(item.asset))
            if stands or (item.fixed and _is_on_a_ceiling(item, world.rooms)):
                anchored.append(index)
            elif is_grounded:
                self.props[index].append(_Prop(None, _foot_points(item)))
        self._propagate(anchored)
        while balanced := [index for group in self._propped_groups() if self._is_balanced(group) for index in group]:
            self._propagate(balanced)

    def firm_props(self, index: int) -> list[Floats]:
        """The points at which an object bears on the ground or on something that is supported."""
        return [points for holder, points in self.props.get(index, ()) if holder is None or holder in self.supported]

    def _attach(self, index: int, part_index: int, holder_index: int, holder_part_index: int) -> None:
        """Record whether one contact holds a fixed object, only props it, or does neither."""
        item, holder = self._objects[index], self._objects[holder_index]
        part, holder_part = item.asset.parts[part_index], holder.asset.parts[holder_part_index]
        holder_top = holder.position[2] + holder_part.top
        is_under_object = holder_top <= underside(item) + TOLERANCE
        is_under_part = holder_top <= item.position[2] + part.bottom + TOLERANCE
        if is_under_object and not stands_upright(item.asset):
            self.props[index].append(_Prop(holder_index, _foot_points(item)))
        elif _can_bear(holder, item):
            if is_under_object or holder_part.material not in _SOFT_MATERIALS:
                self._carries[holder_index].add(index)
        elif is_under_part:
            shared = _top_view(item, part).intersection(_top_view(holder, holder_part))
            self.props[index].append(_Prop(holder_index, shapely.get_coordinates(shared)))

    def _propagate(self, indices: Iterable[int]) -> None:
        """Mark some objects as supported, and all that they carry."""
        frontier = list(indices)
        self.supported.update(frontier)
        while frontier:
            new = self._carries[frontier.pop()] - self.supported
            self.supported |= new
            frontier += new

    def _propped_groups(self) -> Iterator[list[int]]:
        """Groups of unsupported fixed objects that are attached to each other, as the two sides of an A-frame are."""
        seen = set(self.supported)
        for first in list(self.props):
            if first in seen:
                continue
            seen.add(first)
            group = [first]
            for index in group:
                joined = sorted(other for other in self._carries[index] - seen if self._objects[other].fixed)
                seen.update(joined)
                group += joined
            yield group

    def _is_balanced(self, group: list[int]) -> bool:
        base = [points for index in group for points in self.firm_props(index)]
        return bool(base) and _is_over_base([self._objects[index] for index in group], np.concatenate(base))


def _can_bear(holder: SceneObject, item: SceneObject) -> bool:
    return holder.fixed or holder.asset.mass >= _COUNTERWEIGHT * item.asset.mass


@lru_cache(maxsize=4096)
def stands_upright(asset: Asset) -> bool:
    """Whether an asset has a level foot or roots, or else is balanced on the corners that it stands on."""
    lowest = _lowest_parts(asset)
    if any(map(_has_level_foot, lowest)):
        return True
    if lowest[0].bottom < -TOLERANCE or any(part.material == "leaves" for part in asset.parts):
        return True
    item = SceneObject("", "", asset, (0.0, 0.0, 0.0))
    return _is_over_base([item], _foot_points(item))


def _is_over_base(items: Sequence[SceneObject], base: Floats) -> bool:
    """Whether the centre of mass of some objects lies over the support polygon of some points (N, 2)."""
    centres = [to_world(item, centre_of_mass(item.asset))[:2] for item in items]
    centre = np.average(centres, axis=0, weights=[item.asset.mass for item in items])
    hull = shapely.multipoints(base.round(6)).convex_hull
    return bool(hull.area > 1e-6 and hull.covers(shapely.Point(centre)))


def _foot_points(item: SceneObject) -> Floats:
    """The points (N, 2) on which an object stands."""
    points = []
    for part in _lowest_parts(item.asset):
        ring = None
        if part.shape in ("sphere", "hull"):
            ring = part_outline(part, high=part.bottom + _BEDDED_SHARE * (part.top - part.bottom))
        if ring is None:
            vertices = part_vertices(part)
            ring = vertices[vertices[:, 2] <= vertices[:, 2].min() + TOLERANCE / 10, :2]
        points.append(ring)
    return to_world(item, np.concatenate(points))


def _lowest_parts(asset: Asset) -> list[Part]:
    parts = sorted(asset.parts, key=lambda part: part.bottom)
    return [part for part in parts if part.bottom <= max(parts[0].bottom, 0.0) + TOLERANCE]


def _has_level_foot(part: Part) -> bool:
    if part.turn == UPRIGHT and part.shape not in ("sphere", "hull"):
        return True
    normals = face_normals(part_triangles(part))
    is_level = -normals[:, 2] > math.cos(math.radians(_MAX_FOOT_TILT)) * np.linalg.norm(normals, axis=1) + 1e-9
    return bool(is_level.any())


def _top_view(item: SceneObject, part: Part, above: float = -np.inf) -> shapely.Geometry:
    """The top-down outline of the portion of a part that lies above a height in the world's frame."""
    ring = part_outline(part, low=above - item.position[2])
    return shapely.Polygon() if ring is None else shapely.polygons(to_world(item, ring))


def _room_of(item: SceneObject, rooms: Sequence[Room]) -> Room | None:
    x, y, _ = item.position
    return next((room for room in rooms if shapely.contains_xy(area_of(room), x, y)), None)


def _is_on_a_ceiling(item: SceneObject, rooms: Sequence[Room]) -> bool:
    top = top_of(item)
    return _room_of(item, [room for room in rooms if abs(room.height - top) <= TOLERANCE + 1e-6]) is not None


def _explain(context: CheckContext, graph: _SupportGraph, index: int) -> str:
    """Why an object is not supported, and the smallest change that would fix it."""
    item = context.world.objects[index]
    if item.fixed and (message := _explain_attachment(context, graph, index)):
        return message
    height, below = _surface_under(context, index)
    drop = underside(item) - height
    if drop <= TOLERANCE:
        return f"{item.id} rests on {below}, which is not supported itself. Mend that first."
    if item.fixed and (message := _explain_gap(context, graph, index, drop)):
        return message
    other_remedy = "move it until it touches what it is fixed to" if item.fixed else "use on= to stand it on something"
    return f"{item.id} floats {drop:.3f} m above {below}. Set its height to {height:.4g}, or {other_remedy}."


def _explain_attachment(context: CheckContext, graph: _SupportGraph, index: int) -> str | None:
    """What is wrong with a fixed object that touches the ground or a supported object. None if it touches neither."""
    objects = context.world.objects
    item = objects[index]
    if graph.firm_props(index) and not stands_upright(item.asset):
        return (
            f"{item.id} is tilted and leans on nothing that can hold it. "
            "Stand it upright, give it a level base, or move it until it touches a wall or another fixed object."
        )
    if holders := graph.touching[index] & graph.supported:
        holder = objects[min(holders)]
        weakness = "touches it only with leaves or water" if holder.fixed else "is loose, and cannot bear it there"
        return (
            f"{item.id} is fixed only to {holder.id}, which {weakness}. "
            "Stand it squarely on something, or move it until it touches a wall, a ceiling or a solid, fixed object."
        )
    return None


def _explain_gap(context: CheckContext, graph: _SupportGraph, index: int, drop: float) -> str | None:
    """Describe the gap from a fixed object to the nearest thing that could hold it. None unless it is under `drop`."""
    objects = context.world.objects
    item = objects[index]
    nearest = None
    move = np.array([0.0, 0.0, -drop])
    if room := _room_of(item, context.world.rooms):
        headroom = room.height - item.position[2] - item.asset.size[2]
        if 0 < headroom < drop:
            nearest = f"the ceiling of {room.id}"
            move = np.array([0.0, 0.0, headroom])
    max_distance = abs(move[2]) - 1e-3
    near = [objects[other] for other in context.boxes.nearest(index, max_distance).tolist() if other in graph.supported]
    holders = [other for other in near if _can_bear(other, item)][:_NEIGHBOURS_MEASURED]
    if holders and (found := shortest_move(item, holders, max_distance)):
        holder_index, move = found
        nearest = holders[holder_index].id
    if nearest is None:
        return None
    x, y, z = (round(value, 3) + 0.0 for value in (item.position + move).tolist())
    return (
        f"{item.id} floats {np.linalg.norm(move):.3f} m from {nearest}, the nearest thing that can hold it. "
        f"At ({x:g}, {y:g}, {z:g}) it would touch that."
    )


def _surface_under(context: CheckContext, index: int) -> tuple[float, str]:
    """The height and the name of the highest thing that lies under an object."""
    objects = context.world.objects
    base = rectangle_polygon(objects[index])
    max_height = underside(objects[index]) + TOLERANCE
    parts = [(objects[near], part) for near in context.boxes.under(index) for part in objects[near].asset.parts]
    height = 0.0
    name = "the ground"
    for other, part in sorted(parts, key=lambda each: -each[0].position[2] - each[1].top):
        low = max(height, other.position[2] + part.bottom)
        high = other.position[2] + part.top
        if high <= height:
            break
        if not base.intersects(_top_view(other, part, low)) or base.intersects(_top_view(other, part, max_height)):
            continue
        # A slope may be lower under the object than at its top, so bisect for the height there.
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            if base.intersects(_top_view(other, part, middle)):
                low = middle
            else:
                high = middle
        height = high
        name = other.id
    return height, name
