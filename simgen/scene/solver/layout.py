"""The objects placed so far, and the test of whether one more can go at a pose."""

import copy
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from simgen.core.kernel import Floats, Ints
from simgen.scene.floor_plan.walls import DOOR_HEIGHT
from simgen.scene.geometry import Pose, pose_of, rings_of
from simgen.scene.solver.areas import FloorArea
from simgen.scene.solver.boxes import (
    COLUMNS,
    KIND,
    LEAVES,
    NO_OWNER,
    OWNER,
    SOLID,
    WALL,
    ZONE,
    bounding_boxes,
    clearance_box,
    encloses,
    owners_hit,
    part_boxes,
    transform_boxes,
)
from simgen.scene.solver.reachability import ReachabilityGrid
from simgen.scene.spec import ObjectSpec, ObjectSpecs
from simgen.world.assets import Vec2
from simgen.world.hashing import round_canonical
from simgen.world.navigation import Body
from simgen.world.world import Door, SceneObject, Window

GAP = 0.02
"""The minimum gap, in metres, that the solver leaves between two objects."""

# The sizes of the space that is kept clear, in metres.
_DOOR_APPROACH = 0.7
_WINDOW_APPROACH = 0.4
_ALLOWED_OVER_SILL = 0.35
_SEAT_PULL_OUT = 0.35
_KNEE_HEIGHT = 0.5
_SEATED_EYE_HEIGHT = 0.85

# In metres. Blocking an edge visits every cell of its bounding box, so long ones are cut up.
_MAX_HAZARD_EDGE = 2.0
# The zone of a door, a window or an episode belongs to no object. Each gets a negative owner id, from this one down.
_FIRST_ZONE_OWNER = NO_OWNER - 1


class Rejection(NamedTuple):
    """The `reason` why an object cannot go at a pose, in a few words, and any `obstacle` that is in its way."""

    reason: str
    obstacle: str | None = None


class _Clearance(NamedTuple):
    """A box that an object needs clear, the `problem` if it is not, and whether the robot must be able to reach it."""

    box: Floats
    problem: str
    is_waypoint: bool = False


class _BoxStack:
    """An array of boxes that grows at its end, and is cut back by lowering `count`."""

    def __init__(self) -> None:
        self._array = np.empty((256, COLUMNS))
        self.count = 0

    def push(self, boxes: Floats, owner: int) -> None:
        end = self.count + len(boxes)
        if end > len(self._array):
            self._array = np.resize(self._array, (2 * end, COLUMNS))
        self._array[self.count : end] = boxes
        self._array[self.count : end, OWNER] = owner
        self.count = end

    @property
    def rows(self) -> Floats:
        return self._array[: self.count]


class _UndoRecord(NamedTuple):
    """The state to undo one object: its area, the two stacks' earlier lengths, and the cells that it blocked."""

    area: FloorArea | None
    box_count: int
    waypoint_count: int
    cells: Ints


class ObjectLayout:
    """A stack of placed objects. The solver adds them one at a time, and backtracks by removing the latest.

    The robot must always be able to reach the waypoints: doors, the ends of episodes, and the fronts of furniture.

    Attributes:
        objects: The walls and the objects with given poses, and then those that `try_add` accepted.
        specs: The spec with which each id was last accepted.
    """

    def __init__(self, ground: Vec2, body: Body) -> None:
        self.objects: list[SceneObject] = []
        self.specs: ObjectSpecs = {}
        self._index_by_id: dict[str | None, int] = {}
        self._history: list[_UndoRecord] = []
        self._zone_names: dict[int, str] = {}
        self._window_zones: list[int] = []
        self._boxes = _BoxStack()
        self._waypoints = _BoxStack()
        self._grid = ReachabilityGrid(ground, body)
        corners = np.array([(0, 0), (ground[0], 0), ground, (0, ground[1])], dtype=np.float64)
        self._ground_edges = np.hstack([corners, np.roll(corners, -1, axis=0)])

    def copy(self) -> "ObjectLayout":
        """A copy that shares only what never changes."""
        other = copy.copy(self)
        for name in ("objects", "specs", "_index_by_id", "_history", "_zone_names", "_window_zones"):
            setattr(other, name, getattr(self, name).copy())
        for name in ("_boxes", "_waypoints", "_grid"):
            setattr(other, name, copy.deepcopy(getattr(self, name)))
        return other

    def add_given(
        self,
        objects: list[SceneObject],
        doors: Sequence[Door] = (),
        windows: Sequence[Window] = (),
        episode_ends: Sequence[Vec2] = (),
        solid_walls: bool = False,
    ) -> None:
        """Add what the solver does not place, without testing it, and reserve the space that it needs.

        The floor areas usually keep objects off the walls. With `solid_walls`, as for an imported map whose walls jut
        into its smoothed floors, objects are tested against the walls too.
        """
        for item in objects:
            boxes = transform_boxes(bounding_boxes(item.asset).coarse, *pose_of(item))
            if item.is_wall:
                boxes[:, KIND] = WALL | SOLID if solid_walls else WALL
            self._grid.block(part_boxes(item))
            self._push(item, area=None, boxes=boxes, cells=np.empty(0, dtype=np.int64))
        for door in doors:
            self._reserve(door_clearance(door), f"the way through {door.id}")
        for window in windows:
            bottom = min(window.sill + _ALLOWED_OVER_SILL, 1.5)
            window_zone = clearance_box(0, window.width, 2 * _WINDOW_APPROACH, bottom, window.top)
            self._window_zones.append(self._reserve(_on_ground(window_zone, window.centre, window.yaw), window.id))
        side = 2 * self._grid.inflation
        for end in episode_ends:
            self._reserve(_on_ground(clearance_box(0, side, side, 0, DOOR_HEIGHT), end), "an episode's start or goal")
        for point in (*(door.centre for door in doors), *episode_ends):
            waypoint = _on_ground(clearance_box(0, 0, 0, 0, 0), point)
            if self._grid.reaches(waypoint):
                self._waypoints.push(waypoint, NO_OWNER)

    def block_hazards(self, hazards: shapely.Geometry) -> None:
        """Block the edges of hazards in the grid, so that routes around them and over their bridges are kept open."""
        for ring in rings_of(shapely.segmentize(hazards, _MAX_HAZARD_EDGE)):
            for (ax, ay), (bx, by) in itertools.pairwise(ring):
                length = math.hypot(bx - ax, by - ay)
                yaw = math.degrees(math.atan2(by - ay, bx - ax))
                self._grid.block(_on_ground(clearance_box(length / 2, length, 0, 0, math.inf), (ax, ay), yaw))

    def reserve_front(self, spec: ObjectSpec) -> None:
        """Reserve the floor in front of a kept object, as `try_add` would have."""
        if spec.kept is not None and spec.asset_spec.clearance and spec.kept.position[2] == 0:
            front = _front_clearance(spec, pose_of(spec.kept))
            owner = self._index_by_id[spec.id]
            self._boxes.push(front, owner)
            if self._grid.reaches(front):
                self._waypoints.push(front, owner)

    def find(self, object_id: str | None) -> tuple[SceneObject, FloorArea | None] | None:
        """An object, if it has been placed, and the area that the solver put it in."""
        index = self._index_by_id.get(object_id)
        return None if index is None else (self.objects[index], self._history[index].area)

    def truncate(self, count: int) -> None:
        """Remove the latest objects until `count` are left."""
        while len(self.objects) > count:
            del self._index_by_id[self.objects.pop().id]
            record = self._history.pop()
            self._boxes.count = record.box_count
            self._waypoints.count = record.waypoint_count
            self._grid.free(record.cells)

    def try_add(self, spec: ObjectSpec, pose: Pose, area: FloorArea, ignore_windows: bool = False) -> Rejection | None:
        """Add an object at a pose in an area and return None, or else return the reason why it cannot go there."""
        boxes = transform_boxes(bounding_boxes(spec.asset).coarse, *pose)
        anchor = self._index_by_id.get(spec.anchor, NO_OWNER)
        if not encloses(area.edge_array, boxes[0]) or not self._fits_overhead(boxes[1:]):
            if area.parent is None and area.room is not None:
                return Rejection("it would not fit between the walls", f"the walls of {area.room}")
            return Rejection("it would cross the edge")
        if spec.is_hung and pose[2] + spec.asset.size[2] > area.ceiling + 1e-6:
            return Rejection("it would reach above the wall")
        if obstacle := self._colliding_object(spec, pose, boxes, anchor):
            return Rejection("it would overlap another object", obstacle)
        if obstacle := self._invaded_zone(spec, boxes, anchor, ignore_windows):
            return Rejection("it would take space that must stay clear", obstacle)
        clearances = self._clearances(spec, pose, area, anchor)
        for clearance in clearances:
            if obstacle := self._obstacle_in(clearance.box, area.whole, anchor):
                return Rejection(clearance.problem, obstacle)
        new_waypoints = [clearance.box for clearance in clearances if clearance.is_waypoint]
        takes_floor = spec.relation != "on" and area.drivable
        waypoints = np.concatenate((*new_waypoints, self._waypoints.rows)) if new_waypoints else self._waypoints.rows
        cells = self._grid.try_to_block(boxes if takes_floor else boxes[:0], waypoints)
        if cells is None:
            return Rejection("it would cut off the way through")
        boxes = np.concatenate((boxes, *(clearance.box for clearance in clearances)))
        self._push(_object_at(spec, pose), area, boxes, cells, new_waypoints)
        self.specs[spec.id] = spec
        return None

    def _push(
        self, item: SceneObject, area: FloorArea | None, boxes: Floats, cells: Ints, waypoints: Sequence[Floats] = ()
    ) -> None:
        index = len(self.objects)
        self._index_by_id[item.id] = index
        self._history.append(_UndoRecord(area, self._boxes.count, self._waypoints.count, cells))
        self.objects.append(item)
        self._boxes.push(boxes, index)
        for waypoint in waypoints:
            self._waypoints.push(waypoint, index)

    def _reserve(self, box: Floats, name: str) -> int:
        """Reserve a box as a zone, with a name for messages, and return the zone's owner id."""
        owner = _FIRST_ZONE_OWNER - len(self._zone_names)
        self._zone_names[owner] = name
        self._boxes.push(box, owner)
        return owner

    def _fits_overhead(self, boxes: Floats) -> bool:
        """Whether an object's overhead boxes are over the ground and clear of the walls."""
        if not len(boxes):
            return True
        is_over_the_ground = all(encloses(self._ground_edges, box) for box in boxes)
        return is_over_the_ground and not len(owners_hit(self._boxes.rows, boxes, WALL, 0.0))

    def _colliding_object(self, spec: ObjectSpec, pose: Pose, boxes: Floats, anchor: int) -> str | None:
        """The id of an object that is too close. One that stands on or under another is tested part by part."""
        for owner in owners_hit(self._boxes.rows, boxes, SOLID | LEAVES, GAP - 1e-3).tolist():
            other: SceneObject = self.objects[owner]
            may_interlock = spec.relation == "on" or (spec.relation == "around" and owner == anchor)
            if not may_interlock:
                return other.id
            own_parts = transform_boxes(bounding_boxes(spec.asset).parts, *pose)
            if len(owners_hit(part_boxes(other), own_parts, SOLID, GAP / 2)):
                return other.id
        return None

    def _invaded_zone(self, spec: ObjectSpec, boxes: Floats, anchor: int, ignore_windows: bool) -> str | None:
        """The name of a reserved zone that an object would intrude on. A seat may use the zone of its own anchor."""
        for owner in owners_hit(self._boxes.rows, boxes, ZONE, -1e-3).tolist():
            is_own_anchor = owner == anchor and spec.relation in ("around", "facing")
            if not is_own_anchor and not (ignore_windows and owner in self._window_zones):
                return self._zone_names.get(owner) or f"the space that {self.objects[owner].id} needs"
        return None

    def _clearances(self, spec: ObjectSpec, pose: Pose, area: FloorArea, anchor: int) -> list[_Clearance]:
        """The boxes that an object needs clear: behind a seat or in front of furniture, and along a line of sight."""
        own = bounding_boxes(spec.asset)
        clearances = []
        if spec.relation == "around" and spec.distance is None:
            behind = clearance_box(-own.back - _SEAT_PULL_OUT / 2, _SEAT_PULL_OUT, 0.8 * own.width, 0, _KNEE_HEIGHT)
            clearances.append(_Clearance(transform_boxes(behind, *pose), "there would be no room to pull it out"))
        elif spec.asset_spec.clearance and pose[2] == 0 and area.drivable:
            clearances.append(_Clearance(_front_clearance(spec, pose), "its front would be blocked", is_waypoint=True))
        if spec.relation == "facing" and spec.against:
            faced = self.objects[anchor]
            length = max(0.01, math.dist(pose[:2], faced.position[:2]) - own.front - bounding_boxes(faced.asset).front)
            view = clearance_box(own.front + length / 2, length, 0.6 * own.width, _SEATED_EYE_HEIGHT, DOOR_HEIGHT)
            clearances.append(_Clearance(transform_boxes(view, *pose), "something would block the view"))
        return clearances

    def _obstacle_in(self, box: Floats, floor: FloorArea, anchor: int) -> str | None:
        """The name of an object other than the anchor, or of the floor's boundary, that intrudes on a box."""
        for owner in owners_hit(self._boxes.rows, box, SOLID, -1e-3).tolist():
            if owner != anchor:
                return str(self.objects[owner].id)
        if encloses(floor.edge_array, box[0]):
            return None
        return f"the walls of {floor.room}" if floor.room else "the edge of the open ground"


def objects_with_poses(specs: Iterable[ObjectSpec]) -> list[SceneObject]:
    """The objects of the specs that have an exact position."""
    return [spec.kept or _object_at(spec, (*spec.at, spec.yaw or 0.0)) for spec in specs if spec.at]


def door_clearance(door: Door) -> Floats:
    """The box on both sides of a door that must stay clear. It is deeper for a wide door."""
    depth = max(_DOOR_APPROACH, min(2.0, 0.8 * door.width))
    return _on_ground(clearance_box(0, door.width, 2 * depth, 0, DOOR_HEIGHT), door.centre, door.yaw)


def _object_at(spec: ObjectSpec, pose: Pose) -> SceneObject:
    x, y, z, yaw = map(round_canonical, pose)
    return SceneObject(spec.id, spec.category, spec.asset, (x, y, z), yaw % 360, spec.fixed, spec.line)


def _front_clearance(spec: ObjectSpec, pose: Pose) -> Floats:
    own = bounding_boxes(spec.asset)
    depth = spec.asset_spec.clearance
    return transform_boxes(clearance_box(own.front + depth / 2, depth, 0.8 * own.width, 0, _KNEE_HEIGHT), *pose)


def _on_ground(box: Floats, point: Vec2, yaw: float = 0.0) -> Floats:
    return transform_boxes(box, *point, 0.0, float(yaw))
