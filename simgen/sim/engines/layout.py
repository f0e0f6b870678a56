"""A world's collision layout for one robot, and the state of its loose objects in one episode.

An object slides if its friction force is under the robot's `force`. With up to twice that friction, it is only nudged
by a bump. A heavier object that stands on the ground is treated as fixed.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import shapely

from simgen.core.kernel import Bools, Floats, Ints
from simgen.nav.edges import EdgeGrid, build_edge_grid
from simgen.nav.free_space import boundary_rings, subtract
from simgen.sim.engines.geometry import frames_of, max_displacement, world_boxes
from simgen.sim.engines.solver import FRICTION, GRAVITY
from simgen.sim.scene_cache import size_of
from simgen.sim.state import ObjectPoses
from simgen.sim.worlds import LoadedWorld
from simgen.world.assets import Asset
from simgen.world.world import SceneObject

# An object is treated as fixed if sliding it takes this many times the robot's force, and it is this near the ground.
_IMMOVABLE_FORCE_RATIO = 2.0
_ON_GROUND = 0.005
# Python's own bytes for a part, and for a point of a hull.
_PART_BYTES = 800
_POINT_BYTES = 150

# Sensors see an object in a new place once it is this many metres from its initial pose.
_MIN_DISPLACEMENT = 0.004
# An object sleeps if it moves less than this in a step, in metres, and is slower than this, in m/s and rad/s.
_SLEEP_DISPLACEMENT = 0.001
_SLEEP_SPEED = 0.01
_SLEEP_SPIN = 0.05


@dataclass(frozen=True)
class CollisionLayout:
    """The objects of a world, split into those that the robot can move and those that it cannot.

    Attributes:
        static_edges: The outline of the fixed objects within the body's height, of hazards, and of the ground.
        fixed: The objects that cannot move.
        fixed_parts: For each part of a fixed object, the object's index in `fixed` and the part's index in its asset.
        fixed_part_boxes: The bounding box of each of those parts.
        loose: The objects that can move. The next four attributes have a row for each.
        object_ids: Its index among the world's objects.
        initial_states: Its body state at the start of an episode.
        extents: Its bounding box in its own frame.
        initial_boxes: Its bounding box in the world's frame, at the start.
        loose_edges: The outlines of the loose objects at the start.
        edge_owners: For each of those edges, its object's index in `loose`.
    """

    static_edges: EdgeGrid
    fixed: tuple[SceneObject, ...]
    fixed_parts: Ints
    fixed_part_boxes: Floats
    loose: tuple[SceneObject, ...]
    object_ids: Ints
    initial_states: Floats
    extents: Floats
    initial_boxes: Floats
    loose_edges: EdgeGrid
    edge_owners: Ints

    @property
    def nbytes(self) -> int:
        parts = (part for item in self.fixed + self.loose for part in item.asset.parts)
        python_bytes = sum(_PART_BYTES + _POINT_BYTES * len(part.points) for part in parts)
        return size_of(tuple(vars(self).values())) + python_bytes

    def fixed_with_parts(self, rows: Ints) -> tuple[SceneObject, ...]:
        """Return the fixed objects, cut down to some rows of `fixed_parts`."""
        chosen: dict[int, list[int]] = {}
        for owner, part in self.fixed_parts[rows].tolist():
            chosen.setdefault(owner, []).append(part)
        objects = []
        for owner, parts in chosen.items():
            item = self.fixed[owner]
            asset = Asset(tuple(item.asset.parts[part] for part in parts), 1.0)
            objects.append(replace(item, asset=asset))
        return tuple(objects)


def build_layout(loaded: LoadedWorld, force: float) -> CollisionLayout:
    """Return the layout of a world for a robot that pushes with up to `force` newtons."""
    world = loaded.world
    space = loaded.space
    object_ids = [index for index, item in enumerate(world.objects) if _is_loose(item, force)]
    loose_rows = {id(world.objects[index]): row for row, index in enumerate(object_ids)}
    loose = tuple(_collision_object(world.objects[index], fixed=False) for index in object_ids)
    fixed = tuple(_collision_object(item, fixed=True) for item in world.objects if id(item) not in loose_rows)

    piece_owners = np.array([loose_rows.get(id(item), -1) for item in space.owners], np.int64)
    is_loose = piece_owners >= 0
    static_floor = subtract(space.ground, space.pieces[~is_loose])
    loose_rings = [shapely.get_coordinates(piece) for piece in space.pieces[is_loose]]
    edges_per_ring = np.array([len(ring) - 1 for ring in loose_rings], np.int64)

    part_rows = [(owner, part) for owner, item in enumerate(fixed) for part in range(len(item.asset.parts))]
    fixed_parts = np.array(part_rows, np.int64).reshape(-1, 2)
    initial_states = _initial_states(loose)
    extents = np.array([_object_extent(item) for item in loose]).reshape(-1, 6)
    return CollisionLayout(
        static_edges=build_edge_grid(boundary_rings(static_floor), world.bounds),
        fixed=fixed,
        fixed_parts=fixed_parts,
        fixed_part_boxes=world_boxes(_part_extents(*fixed), _initial_states(fixed)[fixed_parts[:, 0]]),
        loose=loose,
        object_ids=np.array(object_ids, np.int64),
        initial_states=initial_states,
        extents=extents,
        initial_boxes=world_boxes(extents, initial_states),
        loose_edges=build_edge_grid(loose_rings, world.bounds),
        edge_owners=np.repeat(piece_owners[is_loose], edges_per_ring),
    )


class DynamicState:
    """The state of the loose objects in one episode. Each array has a row for each of the layout's loose objects.

    Attributes:
        body_states: Each object's body state.
        boxes: Its bounding box.
        awake: Whether it is still moving, and so is simulated wherever the robot is.
        displaced: Whether it has left its initial pose.
        object_poses: The poses of the displaced objects, or None if there are none.
    """

    def __init__(self, layout: CollisionLayout) -> None:
        self.layout = layout
        self.body_states = layout.initial_states.copy()
        self.boxes = layout.initial_boxes.copy()
        self.awake: Bools = np.zeros(len(layout.loose), bool)
        self.displaced: Bools = np.zeros(len(layout.loose), bool)
        self.object_poses: ObjectPoses | None = None

    def update(self, rows: Ints, body_states: Floats) -> None:
        """Store the body states of the objects `rows` after a step. An object that only jittered sleeps in place."""
        layout = self.layout
        moving = np.linalg.norm(body_states[:, 7:10], axis=1) > _SLEEP_SPEED
        moving |= np.linalg.norm(body_states[:, 10:], axis=1) > _SLEEP_SPIN
        moving |= max_displacement(layout.extents[rows], self.body_states[rows], body_states) > _SLEEP_DISPLACEMENT
        self.awake[rows] = moving
        self.body_states[rows, 7:] = 0

        rows = rows[moving]
        body_states = body_states[moving]
        extents = layout.extents[rows]
        self.body_states[rows] = body_states
        self.boxes[rows] = world_boxes(extents, body_states)
        self.displaced[rows] |= max_displacement(extents, layout.initial_states[rows], body_states) > _MIN_DISPLACEMENT
        if self.displaced[rows].any():
            frames = frames_of(self.body_states[self.displaced])
            self.object_poses = ObjectPoses(layout.object_ids[self.displaced], frames)


def _is_loose(item: SceneObject, force: float) -> bool:
    """An object that stands on another stays loose however heavy it is, since its support may be pushed away."""
    too_heavy = FRICTION * GRAVITY * item.asset.mass > _IMMOVABLE_FORCE_RATIO * force
    return not item.fixed and not (too_heavy and item.position[2] < _ON_GROUND)


def _collision_object(item: SceneObject, fixed: bool) -> SceneObject:
    """Return an object without its mesh, which is only for pictures."""
    asset = item.asset if item.asset.mesh is None else Asset(item.asset.parts, item.asset.mass)
    return replace(item, asset=asset, fixed=fixed)


def _initial_states(items: tuple[SceneObject, ...]) -> Floats:
    body_states = np.zeros((len(items), 13))
    for body_state, item in zip(body_states, items, strict=True):
        half_yaw = math.radians(item.yaw) / 2
        body_state[:7] = *item.position, math.cos(half_yaw), 0, 0, math.sin(half_yaw)
    return body_states


def _part_extents(*items: SceneObject) -> Floats:
    return np.array([part.extent for item in items for part in item.asset.parts], np.float64).reshape(-1, 6)


def _object_extent(item: SceneObject) -> Floats:
    extents = _part_extents(item)
    return np.concatenate([extents[:, :3].min(axis=0), extents[:, 3:].max(axis=0)])
