"""A scene being furnished: what stands where, and whether one more object would spoil it."""

import copy
import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from simgen.core.kernel import Floats, Ints
from simgen.scene.floor_plan.walls import DOOR_HEIGHT
from simgen.scene.solver.areas import Area, rings_of
from simgen.scene.solver.boxes import (
    COLUMNS,
    KIND,
    LEAVES,
    NOBODY,
    OWNER,
    SOLID,
    WALL,
    ZONE,
    bounding_boxes,
    clearance_box,
    encloses,
    owners_hit,
    transform_boxes,
)
from simgen.scene.solver.reachability import ReachabilityGrid
from simgen.scene.spec import ObjectSpec, Pose
from simgen.world.assets import Vec2
from simgen.world.hashing import round_canonical
from simgen.world.navigation import Body
from simgen.world.world import Door, SceneObject, Window

GAP = 0.02
"""The least space, in metres, that the solver leaves between two objects."""

_DOOR_APPROACH = 0.7
_WINDOW_APPROACH, _OVER_SILL = 0.4, 0.35
_PUSH_BACK = 0.35
_FIRST_ZONE = NOBODY - 2
"""Space that is kept clear for a door, a window or an episode has an owner of its own, from this number down."""
_KNEE, _EYE = 0.5, 0.85
# In metres. Blocking an edge visits every cell of the box round it.
_LONGEST_BANK = 2.0


def as_object(order: ObjectSpec, pose: Pose) -> SceneObject:
    x, y, z, yaw = pose
    position = (round_canonical(x), round_canonical(y), round_canonical(z))
    return SceneObject(
        order.id, order.category, order.asset, position, round_canonical(yaw) % 360, order.fixed, order.line
    )


def as_given(orders: Iterable[ObjectSpec]) -> list[SceneObject]:
    """The objects of those orders that say exactly where they are."""
    return [order.kept or as_object(order, (*order.at, order.yaw or 0.0)) for order in orders if order.at]


def parts_of(item: SceneObject) -> Floats:
    return transform_boxes(bounding_boxes(item.asset).parts, *item.position, float(item.yaw))


def approach_of(door: Door) -> Floats:
    return clearance_box(0, door.width, 2 * max(_DOOR_APPROACH, min(2.0, 0.8 * door.width)), 0, DOOR_HEIGHT)


def _front(order: ObjectSpec, pose: Pose) -> Floats:
    bulk, depth = bounding_boxes(order.asset), order.item.clearance
    return transform_boxes(clearance_box(bulk.front + depth / 2, depth, 0.8 * bulk.width, 0, _KNEE), *pose)


class Refusal(NamedTuple):
    """Why an object cannot go in a place, in a few words, and the `obstacle` that is in its way, if any."""

    reason: str
    obstacle: str | None = None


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


class ObjectLayout:
    """Objects are added one at a time, and the solver backtracks by taking the latest ones away.

    Stops are the places that the body must still be able to get to: doors, the ends of episodes, and fronts.
    """

    def __init__(self, ground: Vec2, body: Body) -> None:
        self.objects: list[SceneObject] = []
        self.orders: dict[str, ObjectSpec] = {}
        """The order from which each object that `add` took was last made."""
        self._numbers: dict[str | None, int] = {}
        self._steps: list[_Step] = []
        self._zone_names: dict[int, str] = {}
        self._windows: list[int] = []
        self._blocks, self._stops = _Rows(), _Rows()
        self._walkway = ReachabilityGrid(ground, body)
        corners = np.array([(0, 0), (ground[0], 0), ground, (0, ground[1])], dtype=np.float64)
        self._rim = np.hstack([corners, np.roll(corners, -1, axis=0)])

    def copy(self) -> "ObjectLayout":
        """It shares only what never changes."""
        twin = copy.copy(self)
        for name in ("objects", "orders", "_numbers", "_steps", "_zone_names", "_windows"):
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
            blocks = transform_boxes(bounding_boxes(item.asset).whole, *item.position, float(item.yaw))
            if item.is_wall:
                blocks[:, KIND] = WALL | SOLID * rough
            self._walkway.block(parts_of(item))
            self._record(item, None, blocks, None, np.empty(0, dtype=np.int64))
        for door in doors:
            self._reserve(
                transform_boxes(approach_of(door), *door.centre, 0.0, float(door.yaw)), f"the way through {door.id}"
            )
        for window in windows:
            light = clearance_box(0, window.width, 2 * _WINDOW_APPROACH, min(window.sill + _OVER_SILL, 1.5), window.top)
            self._windows.append(
                self._reserve(transform_boxes(light, *window.centre, 0.0, float(window.yaw)), window.id)
            )
        for x, y in ends:
            side = 2 * self._walkway.reach
            self._reserve(
                transform_boxes(clearance_box(0, side, side, 0, DOOR_HEIGHT), x, y, 0.0, 0.0),
                "an episode's start or goal",
            )
        for x, y in (*(door.centre for door in doors), *ends):
            if self._walkway.reaches(stop := transform_boxes(clearance_box(0, 0, 0, 0, 0), x, y, 0.0, 0.0)):
                self._stops.add(stop, NOBODY)

    def _reserve(self, space: Floats, name: str) -> int:
        """Keep some space clear, and return its owner."""
        owner = _FIRST_ZONE - len(self._zone_names)
        self._zone_names[owner] = name
        self._blocks.add(space, owner)
        return owner

    def keep_out_of(self, hazards: shapely.Geometry) -> None:
        """Close the edges of hazards to the body, so that the ways round them and over their bridges stay open."""
        for ring in rings_of(shapely.segmentize(hazards, _LONGEST_BANK)):
            for (ax, ay), (bx, by) in itertools.pairwise(ring):
                length, yaw = math.hypot(bx - ax, by - ay), math.degrees(math.atan2(by - ay, bx - ax))
                self._walkway.block(
                    transform_boxes(clearance_box(length / 2, length, 0, 0, math.inf), ax, ay, 0.0, yaw)
                )

    def keep_front_clear(self, order: ObjectSpec) -> None:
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

    def add(self, order: ObjectSpec, pose: Pose, area: Area, may_shade: bool = False) -> Refusal | None:
        """Add an object, or else say what rules that place out. One that `may_shade` ignores windows."""
        bulk, floor = bounding_boxes(order.asset), area.whole or area
        blocks, anchor = transform_boxes(bulk.whole, *pose), self._numbers.get(order.anchor, NOBODY - 1)
        if not encloses(area.edges, blocks[0]) or not self._fits_overhead(blocks[1:]):
            if area.whole is None and area.room is not None:
                return Refusal("it would not fit between the walls", f"the walls of {area.room}")
            return Refusal("it would cross the edge")
        if order.item.mount is not None and pose[2] + order.asset.size[2] > area.ceiling + 1e-6:
            return Refusal("it would reach above the wall")
        if (other := self._collision(order, pose, blocks, anchor)) is not None:
            return Refusal("it would overlap another object", other.id)
        may_enter = [anchor] * (order.relation in ("around", "facing")) + (self._windows if may_shade else [])
        for owner in owners_hit(self._blocks.rows, blocks, ZONE, -1e-3).tolist():
            if owner not in may_enter:
                name = self._zone_names.get(owner) or f"the space that {self.objects[owner].id} needs"
                return Refusal("it would take space that must stay clear", name)
        zones, stop = [], None
        if order.relation == "around" and order.distance is None:
            zones.append(
                transform_boxes(
                    clearance_box(-bulk.back - _PUSH_BACK / 2, _PUSH_BACK, 0.8 * bulk.width, 0, _KNEE), *pose
                )
            )
            if obstacle := self._obstacle_in(zones[-1], floor, anchor):
                return Refusal("there would be no room to pull it out", obstacle)
        elif order.item.clearance and pose[2] == 0 and area.drivable:
            zones.append(stop := _front(order, pose))
            if obstacle := self._obstacle_in(stop, floor, anchor):
                return Refusal("its front would be blocked", obstacle)
        if order.relation == "facing" and order.against:
            zones.append(self._view(order, pose, self.objects[anchor]))
            if obstacle := self._obstacle_in(zones[-1], floor, anchor):
                return Refusal("something would block the view", obstacle)
        stops = self._stops.rows if stop is None else np.concatenate((stop, self._stops.rows))
        takes_floor = order.relation != "on" and area.drivable
        if (cells := self._walkway.try_to_block(blocks if takes_floor else blocks[:0], stops)) is None:
            return Refusal("it would cut off the way through")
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

    def _collision(self, order: ObjectSpec, pose: Pose, blocks: Floats, anchor: int) -> SceneObject | None:
        """Objects keep out of each other's blocks, unless one is tucked under or stood on the other."""
        for owner in owners_hit(self._blocks.rows, blocks, SOLID | LEAVES, GAP - 1e-3).tolist():
            other: SceneObject = self.objects[owner]
            if order.relation != "on" and not (order.relation == "around" and owner == anchor):
                return other
            if len(
                owners_hit(parts_of(other), transform_boxes(bounding_boxes(order.asset).parts, *pose), SOLID, GAP / 2)
            ):
                return other
        return None

    def _obstacle_in(self, space: Floats, floor: Area, anchor: int) -> str | None:
        """The name of something, other than the anchor, that takes up some of a space."""
        for owner in owners_hit(self._blocks.rows, space, SOLID, -1e-3).tolist():
            if owner != anchor:
                return str(self.objects[owner].id)
        if encloses(floor.edges, space[0]):
            return None
        return f"the walls of {floor.room}" if floor.room else "the edge of the open ground"

    def _view(self, order: ObjectSpec, pose: Pose, anchor: SceneObject) -> Floats:
        """The line of sight from an object by a wall to the one that it faces."""
        front = bounding_boxes(order.asset).front
        length = max(0.01, math.dist(pose[:2], anchor.position[:2]) - front - bounding_boxes(anchor.asset).front)
        return transform_boxes(
            clearance_box(front + length / 2, length, 0.6 * bounding_boxes(order.asset).width, _EYE, DOOR_HEIGHT), *pose
        )
