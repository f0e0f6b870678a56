"""Whether a fixed object stands upright on what is under it, or would need something to lean on.

Everything rests on the ground, or is held by something that does. A fixed one may hold on at a side or a ceiling.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import shapely

from simgen.checks.context import TOLERANCE, CheckContext, CheckResult, underside
from simgen.core.kernel import Floats
from simgen.physics.proximity import shortest_move
from simgen.physics.solids import centre_of_mass, part_vertices
from simgen.world.assets import UPRIGHT, Asset, Part
from simgen.world.findings import Finding
from simgen.world.ground import area_of
from simgen.world.outlines import bounding_rectangle, part_outline, to_world
from simgen.world.surfaces import face_normals, part_triangles
from simgen.world.world import Room, SceneObject

# In degrees. A face that is this close to level can be bolted down.
_LEVEL = 3.0
# A rounded or irregular part, such as a boulder, beds in by this share of its height.
_BEDDED = 0.25


@lru_cache(maxsize=4096)
def stands_upright(asset: Asset) -> bool:
    """Whether an asset has a level foot or roots, or else is balanced on the corners that it stands on."""
    lowest = _lowest_parts(asset)
    if any(map(_has_level_foot, lowest)):
        return True
    if lowest[0].bottom < -TOLERANCE or any(part.material == "leaves" for part in asset.parts):
        return True
    item = SceneObject("", "", asset, (0.0, 0.0, 0.0))
    return is_balanced([item], footprint(item))


def is_balanced(items: Sequence[SceneObject], base: Floats) -> bool:
    """Whether the centre of mass of some objects lies over the convex hull of some points (N, 2)."""
    centres = [to_world(item, centre_of_mass(item.asset))[:2] for item in items]
    centre = np.average(centres, axis=0, weights=[item.asset.mass for item in items])
    hull = shapely.multipoints(base.round(6)).convex_hull
    return bool(hull.area > 1e-6 and hull.covers(shapely.Point(centre)))


def footprint(item: SceneObject) -> Floats:
    """The points (N, 2) on which an object stands."""
    lowest = _lowest_parts(item.asset)
    points = []
    for part in lowest:
        ring = None
        if part.shape in ("sphere", "hull"):
            ring = part_outline(part, high=part.bottom + _BEDDED * (part.top - part.bottom))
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
    faces = part_triangles(part)
    normals = face_normals(faces)
    is_level = -normals[:, 2] > math.cos(math.radians(_LEVEL)) * np.linalg.norm(normals, axis=1) + 1e-9
    return bool(is_level.any())


# A loose object can bear a fixed one at its side if it is this many times as heavy.
_COUNTERWEIGHT = 2.0
_TOO_SOFT = ("leaves", "water")
_NEIGHBOURS_MEASURED = 8
_HALVINGS = 16


def check_support(subject: CheckContext) -> CheckResult:
    if subject.is_a_heap:
        return CheckResult(complete=False)
    support = _Support(subject)
    unsupported = [index for index in range(len(subject.world.objects)) if index not in support.held]
    return CheckResult([_explain(subject, support, index) for index in unsupported])


class _Support:
    """The graph of which objects hold which, by index. `held` are those with a chain to the ground or a ceiling."""

    def __init__(self, subject: CheckContext) -> None:
        world = subject.world
        self._objects = world.objects
        self.held: set[int] = set()
        self.touching: dict[int, set[int]] = defaultdict(set)
        self._carries: dict[int, set[int]] = defaultdict(set)
        # For each fixed object, the points at which it bears on things that cannot hold it alone. None is the ground.
        self.props: dict[int, list[tuple[int | None, Floats]]] = defaultdict(list)
        for touch in subject.touches:
            ends = (touch.first, touch.first_part), (touch.second, touch.second_part)
            for (holder, holder_part), (other, other_part) in (ends, ends[::-1]):
                self.touching[other].add(holder)
                # An object that is sunk into another is the overlap check's to report.
                if touch.upper == other or touch.gap < -TOLERANCE:
                    self._carries[holder].add(other)
                elif world.objects[other].fixed:
                    self._attach(other, other_part, holder, holder_part)
        anchored = []
        for index, item in enumerate(world.objects):
            is_grounded = underside(item) <= TOLERANCE + 1e-6
            # An imported map does not say how its objects are founded.
            may_lean = not item.fixed or index < len(world.imported)
            stands = is_grounded and (may_lean or stands_upright(item.asset))
            if stands or (item.fixed and _is_on_a_ceiling(item, world.rooms)):
                anchored.append(index)
            elif is_grounded:
                self.props[index].append((None, footprint(item)))
        self._hold(anchored)
        while balanced := [index for group in self._unheld_groups() if self._is_balanced(group) for index in group]:
            self._hold(balanced)

    def _attach(self, index: int, part_index: int, holder_index: int, holder_part_index: int) -> None:
        """Note what the touch of two parts does for a fixed object."""
        item, holder = self._objects[index], self._objects[holder_index]
        part, holder_part = item.asset.parts[part_index], holder.asset.parts[holder_part_index]
        top = holder.position[2] + holder_part.top
        is_firm = holder.fixed or holder.asset.mass >= _COUNTERWEIGHT * item.asset.mass
        if top <= underside(item) + TOLERANCE and not stands_upright(item.asset):
            self.props[index].append((holder_index, footprint(item)))
        elif top <= item.position[2] + part.bottom + TOLERANCE and not is_firm:
            shared = _seen_from_above(item, part).intersection(_seen_from_above(holder, holder_part))
            self.props[index].append((holder_index, shapely.get_coordinates(shared)))
        elif is_firm and (holder_part.material not in _TOO_SOFT or top <= underside(item) + TOLERANCE):
            self._carries[holder_index].add(index)

    def _hold(self, indices: Iterable[int]) -> None:
        frontier = list(indices)
        self.held.update(frontier)
        while frontier:
            newly = self._carries[frontier.pop()] - self.held
            self.held |= newly
            frontier += newly

    def _unheld_groups(self) -> Iterator[list[int]]:
        """Fixed objects that are not held and are attached to each other, as the two sides of an A-frame are."""
        seen = set(self.held)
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
        props = (prop for index in group for prop in self.props.get(index, ()))
        base = [points for holder, points in props if holder is None or holder in self.held]
        return bool(base) and is_balanced([self._objects[index] for index in group], np.concatenate(base))


def _seen_from_above(item: SceneObject, part: Part, above: float = -np.inf) -> shapely.Geometry:
    """The outline of what a part of an object has above a height in the world."""
    ring = part_outline(part, low=above - item.position[2])
    return shapely.Polygon() if ring is None else shapely.polygons(to_world(item, ring))


def _room_of(item: SceneObject, rooms: Sequence[Room]) -> Room | None:
    x, y, _ = item.position
    return next((room for room in rooms if shapely.contains_xy(area_of(room), x, y)), None)


def _is_on_a_ceiling(item: SceneObject, rooms: Sequence[Room]) -> bool:
    top = item.position[2] + item.asset.size[2]
    return _room_of(item, [room for room in rooms if abs(room.height - top) <= TOLERANCE + 1e-6]) is not None


def _explain(subject: CheckContext, support: _Support, index: int) -> Finding:
    item = subject.world.objects[index]
    height, below = _surface_under(subject, index)
    drop = underside(item) - height
    message = _badly_attached(subject, support, index) if item.fixed else None
    if message is None and drop <= TOLERANCE:
        message = f"{item.id} rests on {below}, which is not supported itself. Mend that first."
    if message is None and item.fixed:
        message = _nearer_support(subject, support, index, drop)
    if message is None:
        hold = "move it until it touches what it is fixed to" if item.fixed else "use on= to stand it on something"
        message = f"{item.id} floats {drop:.3f} m above {below}. Set its height to {height:.4g}, or {hold}."
    return Finding("support", message, (item.id,), item.line)


def _badly_attached(subject: CheckContext, support: _Support, index: int) -> str | None:
    """What is wrong with a fixed object that touches the ground or a supported object. None if it touches neither."""
    objects = subject.world.objects
    item = objects[index]
    stands = any(holder is None or holder in support.held for holder, _ in support.props.get(index, ()))
    if stands and not stands_upright(item.asset):
        return (
            f"{item.id} is tilted and leans on nothing that can hold it. "
            "Stand it upright, give it a level base, or move it until it touches a wall or another fixed object."
        )
    if holders := sorted(support.touching[index] & support.held):
        holder = objects[holders[0]]
        weakness = "touches it only with leaves or water" if holder.fixed else "is loose, and cannot bear it there"
        return (
            f"{item.id} is fixed only to {holder.id}, which {weakness}. "
            "Stand it squarely on something, or move it until it touches a wall, a ceiling or a solid, fixed object."
        )
    return None


def _nearer_support(subject: CheckContext, support: _Support, index: int, drop: float) -> str | None:
    """The gap from a fixed object to the nearest thing that could hold it, if that is less than its drop."""
    objects = subject.world.objects
    item = objects[index]
    name, move = None, np.array([0.0, 0.0, -drop])
    room = _room_of(item, subject.world.rooms)
    if room and 0 < (headroom := room.height - item.position[2] - item.asset.size[2]) < drop:
        name, move = f"the ceiling of {room.id}", np.array([0.0, 0.0, headroom])
    within = abs(move[2]) - 1e-3
    near = [objects[other] for other in subject.boxes.nearest(index, within).tolist() if other in support.held]
    firm = [other for other in near if other.fixed or other.asset.mass >= _COUNTERWEIGHT * item.asset.mass]
    if firm and (found := shortest_move(item, firm[:_NEIGHBOURS_MEASURED], within)):
        name, move = firm[found[0]].id, found[1]
    if name is None:
        return None
    x, y, z = (round(value, 3) + 0.0 for value in (item.position + move).tolist())
    return (
        f"{item.id} floats {np.linalg.norm(move):.3f} m from {name}, the nearest thing that can hold it. "
        f"At ({x:g}, {y:g}, {z:g}) it would touch that."
    )


def _surface_under(subject: CheckContext, index: int) -> tuple[float, str]:
    """The height and the name of the highest thing that lies under an object."""
    objects = subject.world.objects
    base, limit = shapely.polygons(bounding_rectangle(objects[index])), underside(objects[index]) + TOLERANCE
    parts = [(objects[near], part) for near in subject.boxes.under(index) for part in objects[near].asset.parts]
    height, name = 0.0, "the ground"
    for other, part in sorted(parts, key=lambda each: -each[0].position[2] - each[1].top):
        low, high = max(height, other.position[2] + part.bottom), other.position[2] + part.top
        if high <= height:
            break
        is_below = base.intersects(_seen_from_above(other, part, low))
        if not is_below or base.intersects(_seen_from_above(other, part, limit)):
            continue
        # A slope may be lower under the object than at its top.
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            if base.intersects(_seen_from_above(other, part, middle)):
                low = middle
            else:
                high = middle
        height, name = high, other.id
    return height, name
