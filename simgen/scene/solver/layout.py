"""A scene being furnished: what stands where, and whether one more object would spoil it."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from simgen.kernel import Floats, Ints
from simgen.scene.draft import ObjectOrder, Pose
from simgen.scene.plan.walls import DOOR_HEIGHT
from simgen.scene.solver.areas import Area
from simgen.scene.solver.blocks import (
    COLUMNS,
    KIND,
    LEAVES,
    NOBODY,
    OWNER,
    SOLID,
    WALL,
    ZONE,
    bulk_of,
    encloses,
    owners_hit,
    posed,
    zone,
)
from simgen.scene.solver.walkway import Walkway
from simgen.world.assets import Vec2
from simgen.world.body import Body
from simgen.world.canonical import rounded
from simgen.world.world import Door, SceneObject, Window

GAP = 0.02
"""The least space, in metres, that the solver leaves between two objects."""

_DOOR_APPROACH = 0.7
_WINDOW_APPROACH, _OVER_SILL = 0.4, 0.35
_PUSH_BACK = 0.35
_WINDOW = NOBODY - 2
"""The owner of the light before a window."""
_KNEE, _EYE = 0.5, 0.85


def as_object(order: ObjectOrder, pose: Pose) -> SceneObject:
    x, y, z, yaw = pose
    position = (rounded(x), rounded(y), rounded(z))
    return SceneObject(order.id, order.category, order.asset, position, rounded(yaw) % 360, order.fixed, order.line)


def as_given(orders: Iterable[ObjectOrder]) -> list[SceneObject]:
    """The objects of those orders that say exactly where they are."""
    return [order.kept or as_object(order, (*order.at, order.yaw or 0.0)) for order in orders if order.at]


def parts_of(item: SceneObject) -> Floats:
    return posed(bulk_of(item.asset).parts, *item.position, float(item.yaw))


def approach_of(door: Door) -> Floats:
    return zone(0, door.width, 2 * max(_DOOR_APPROACH, min(2.0, 0.8 * door.width)), 0, DOOR_HEIGHT)


def _front(order: ObjectOrder, pose: Pose) -> Floats:
    bulk, depth = bulk_of(order.asset), order.item.clearance
    return posed(zone(bulk.front + depth / 2, depth, 0.8 * bulk.width, 0, _KNEE), *pose)


class _Rows:
    """A table of blocks that grows at its end, and can be cut back."""

    def __init__(self) -> None:
        self._table, self.count = np.empty((256, COLUMNS)), 0

    def add(self, rows: Floats, owner: int) -> None:
        end = self.count + len(rows)
        if end > len(self._table):
            self._table = np.resize(self._table, (2 * end, COLUMNS))
        self._table[self.count : end] = rows
        self._table[self.count : end, OWNER] = owner
        self.count = end

    @property
    def rows(self) -> Floats:
        return self._table[: self.count]


@dataclass(frozen=True)
class _Step:
    """What adding one object changed."""

    area: Area | None
    blocks: int
    stops: int
    cells: Ints


class Layout:
    """Objects are added one at a time, and the solver backtracks by taking the latest ones away.

    Stops are the places that the body must still be able to get to: doors, the ends of episodes, and fronts.
    """

    def __init__(self, ground: Vec2, body: Body) -> None:
        self.objects: list[SceneObject] = []
        self.orders: dict[str, ObjectOrder] = {}
        """The order from which each object that `add` took was last made."""
        self._numbers: dict[str | None, int] = {}
        self._steps: list[_Step] = []
        self._blocks, self._stops = _Rows(), _Rows()
        self._walkway = Walkway(ground, body)
        corners = np.array([(0, 0), (ground[0], 0), ground, (0, ground[1])], dtype=np.float64)
        self._rim = np.hstack([corners, np.roll(corners, -1, axis=0)])

    def copy(self) -> "Layout":
        """It shares only what never changes."""
        twin = copy.copy(self)
        for name in ("objects", "orders", "_numbers", "_steps"):
            setattr(twin, name, getattr(self, name).copy())
        twin._blocks, twin._stops, twin._walkway = copy.deepcopy((self._blocks, self._stops, self._walkway))
        return twin

    def start(
        self, given: list[SceneObject], doors: list[Door], windows: list[Window], ends: list[Vec2], rough: bool = False
    ) -> None:
        """Put in the walls and the objects placed by hand. `ends` are the starts and goals of episodes.

        `rough` walls may jut into the floors, so objects are tested against them too.
        """
        for item in given:
            blocks = posed(bulk_of(item.asset).whole, *item.position, float(item.yaw))
            if item.is_wall:
                blocks[:, KIND] = WALL | SOLID * rough
            self._walkway.block(parts_of(item))
            self._record(item, None, blocks, None, np.empty(0, dtype=np.int64))
        for door in doors:
            self._blocks.add(posed(approach_of(door), *door.centre, 0.0, float(door.yaw)), NOBODY)
        for window in windows:
            light = zone(0, window.width, 2 * _WINDOW_APPROACH, min(window.sill + _OVER_SILL, 1.5), window.top)
            self._blocks.add(posed(light, *window.centre, 0.0, float(window.yaw)), _WINDOW)
        for x, y in ends:
            side = 2 * self._walkway.reach
            self._blocks.add(posed(zone(0, side, side, 0, DOOR_HEIGHT), x, y, 0.0, 0.0), NOBODY)
        for x, y in (*(door.centre for door in doors), *ends):
            if self._walkway.reaches(stop := posed(zone(0, 0, 0, 0, 0), x, y, 0.0, 0.0)):
                self._stops.add(stop, NOBODY)

    def keep_front_clear(self, order: ObjectOrder) -> None:
        """Give an object that was there at the start the floor before it, as if it had been added."""
        if order.kept is not None and order.item.clearance and order.kept.position[2] == 0:
            front, owner = _front(order, (*order.kept.position, float(order.kept.yaw))), self._numbers[order.id]
            self._blocks.add(front, owner)
            if self._walkway.reaches(front):
                self._stops.add(front, owner)

    def find(self, object_id: str | None) -> tuple[SceneObject, Area | None] | None:
        """An object, if it has been placed, and the area that the solver put it in."""
        number = self._numbers.get(object_id)
        return None if number is None else (self.objects[number], self._steps[number].area)

    def undo(self, count: int) -> None:
        """Take objects away until `count` are left."""
        while len(self.objects) > count:
            del self._numbers[self.objects.pop().id]
            step = self._steps.pop()
            self._blocks.count, self._stops.count = step.blocks, step.stops
            self._walkway.free(step.cells)

    def add(self, order: ObjectOrder, pose: Pose, area: Area, may_shade: bool = False) -> str | None:
        """Add an object, or else say in a few words what rules that place out. One that `may_shade` ignores windows."""
        bulk, floor = bulk_of(order.asset), area.whole or area
        blocks, anchor = posed(bulk.whole, *pose), self._numbers.get(order.anchor, NOBODY - 1)
        if not encloses(area.edges, blocks[0]) or not self._fits_overhead(blocks[1:]):
            return "it would not fit between the walls" if area.whole is None else "it would cross the edge"
        if order.item.mount is not None and pose[2] + order.asset.size[2] > area.ceiling + 1e-6:
            return "it would reach above the wall"
        if self._collides(order, pose, blocks, anchor):
            return "other objects are in the way"
        may_enter = [anchor] * (order.relation in ("around", "facing")) + [_WINDOW] * may_shade
        if any(owner not in may_enter for owner in owners_hit(self._blocks.rows, blocks, ZONE, -1e-3).tolist()):
            return "it would block a door, a window, an episode or the front of another object"
        zones, stop = [], None
        if order.relation == "around" and order.distance is None:
            zones.append(posed(zone(-bulk.back - _PUSH_BACK / 2, _PUSH_BACK, 0.8 * bulk.width, 0, _KNEE), *pose))
            if not self._is_clear(zones[-1], floor, anchor):
                return "there would be no room to pull it out"
        elif order.item.clearance and pose[2] == 0:
            zones.append(stop := _front(order, pose))
            if not self._is_clear(stop, floor, anchor):
                return "its front would be blocked"
        if order.relation == "facing" and order.against:
            zones.append(self._view(order, pose, self.objects[anchor]))
            if not self._is_clear(zones[-1], floor, anchor):
                return "something would block the view"
        stops = self._stops.rows if stop is None else np.concatenate((stop, self._stops.rows))
        if (cells := self._walkway.try_to_block(blocks[:0] if order.relation == "on" else blocks, stops)) is None:
            return "it would cut off the way through"
        self._record(as_object(order, pose), area, np.concatenate((blocks, *zones)), stop, cells)
        self.orders[order.id] = order
        return None

    def _record(self, item: SceneObject, area: Area | None, blocks: Floats, stop: Floats | None, cells: Ints) -> None:
        number = self._numbers[item.id] = len(self.objects)
        self._steps.append(_Step(area, self._blocks.count, self._stops.count, cells))
        self.objects.append(item)
        self._blocks.add(blocks, number)
        if stop is not None:
            self._stops.add(stop, number)

    def _fits_overhead(self, blocks: Floats) -> bool:
        return not len(blocks) or (
            all(encloses(self._rim, block) for block in blocks)
            and not len(owners_hit(self._blocks.rows, blocks, WALL, 0.0))
        )

    def _collides(self, order: ObjectOrder, pose: Pose, blocks: Floats, anchor: int) -> bool:
        """Objects keep out of each other's blocks, unless one is tucked under or stood on the other."""
        for owner in owners_hit(self._blocks.rows, blocks, SOLID | LEAVES, GAP - 1e-3).tolist():
            if order.relation != "on" and not (order.relation == "around" and owner == anchor):
                return True
            if len(owners_hit(parts_of(self.objects[owner]), posed(bulk_of(order.asset).parts, *pose), SOLID, GAP / 2)):
                return True
        return False

    def _is_clear(self, space: Floats, floor: Area, anchor: int) -> bool:
        hits = owners_hit(self._blocks.rows, space, SOLID, -1e-3).tolist()
        return all(owner == anchor for owner in hits) and encloses(floor.edges, space[0])

    def _view(self, order: ObjectOrder, pose: Pose, anchor: SceneObject) -> Floats:
        """The line of sight from an object by a wall to the one that it faces."""
        front = bulk_of(order.asset).front
        length = max(0.01, math.dist(pose[:2], anchor.position[:2]) - front - bulk_of(anchor.asset).front)
        return posed(zone(front + length / 2, length, 0.6 * bulk_of(order.asset).width, _EYE, DOOR_HEIGHT), *pose)
