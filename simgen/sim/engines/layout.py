"""A world as one robot's contact dynamics need it: what can move, and what cannot.

What has become of the loose objects in one episode.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import shapely

from simgen.core.kernel import Bools, Floats, Ints
from simgen.nav.edges import EdgeGrid, build_edge_grid
from simgen.nav.free_space import boundary_rings
from simgen.sim.engines.geometry import boxes_of, frames_of, strayed
from simgen.sim.engines.solver import FRICTION, GRAVITY
from simgen.sim.scene_cache import size_of
from simgen.sim.state import ObjectPoses
from simgen.sim.worlds import LoadedWorld
from simgen.world.assets import Asset
from simgen.world.world import SceneObject

# An object on the ground is held fast if sliding it takes this many times the robot's force.
_HOPELESS = 2.0
_ON_GROUND = 0.005
# Python's own bytes for a part, and for a point of a hull.
_PART_BYTES, _POINT_BYTES = 800, 150


@dataclass(frozen=True)
class CollisionLayout:
    """`fence` outlines the `fixed` objects, within the body's height, hazards, and the ground's edge.

    Each part of a fixed object has a row of `parts` (its object, and its index in that) and of `part_boxes`.
    Each `loose` object has a row of `numbers` (its index in the world), of `homes` (its state at the start),
    of `extents` (its box in its own frame) and of `boxes`. Each edge of `outlines` has its loose object in `owners`.
    """

    fence: EdgeGrid
    fixed: tuple[SceneObject, ...]
    parts: Ints
    part_boxes: Floats
    loose: tuple[SceneObject, ...]
    numbers: Ints
    homes: Floats
    extents: Floats
    boxes: Floats
    outlines: EdgeGrid
    owners: Ints

    @property
    def nbytes(self) -> int:
        parts = (part for item in self.fixed + self.loose for part in item.asset.parts)
        return size_of(tuple(vars(self).values())) + sum(_PART_BYTES + _POINT_BYTES * len(p.points) for p in parts)

    def fixed_with(self, parts: Ints) -> tuple[SceneObject, ...]:
        """The fixed objects, cut down to some rows of `parts`."""
        chosen: dict[int, list[int]] = {}
        for owner, part in self.parts[parts].tolist():
            chosen.setdefault(owner, []).append(part)
        items = ((self.fixed[owner], kept) for owner, kept in chosen.items())
        return tuple(replace(item, asset=Asset(tuple(item.asset.parts[n] for n in kept), 1.0)) for item, kept in items)


def layout_of(site: LoadedWorld, force: float) -> CollisionLayout:
    world, space = site.world, site.space
    numbers = [number for number, item in enumerate(world.objects) if _is_loose(item, force)]
    rows = {id(world.objects[number]): row for row, number in enumerate(numbers)}
    loose = tuple(_bare(world.objects[number], False) for number in numbers)
    fixed = tuple(_bare(item, True) for item in world.objects if id(item) not in rows)
    owners = np.array([rows.get(id(item), -1) for item in space.owners], np.int64)
    floor = shapely.simplify(space.ground.difference(shapely.disjoint_subset_union_all(space.pieces[owners < 0])), 1e-7)
    outlines = [shapely.get_coordinates(piece) for piece in space.pieces[owners >= 0]]
    parts = np.array([(o, n) for o, item in enumerate(fixed) for n in range(len(item.asset.parts))], np.int64)
    parts = parts.reshape(-1, 2)
    homes, extents = _homes(loose), np.array([_extent(item) for item in loose]).reshape(-1, 6)
    return CollisionLayout(
        fence=build_edge_grid(boundary_rings(floor), world.bounds),
        fixed=fixed,
        parts=parts,
        part_boxes=boxes_of(_part_extents(*fixed), _homes(fixed)[parts[:, 0]]),
        loose=loose,
        numbers=np.array(numbers, np.int64),
        homes=homes,
        extents=extents,
        boxes=boxes_of(extents, homes),
        outlines=build_edge_grid(outlines, world.bounds),
        owners=np.repeat(owners[owners >= 0], np.array([len(ring) - 1 for ring in outlines], np.int64)),
    )


def _is_loose(item: SceneObject, force: float) -> bool:
    """What stands on something else stays loose however heavy it is, since its support may be pushed away."""
    hopeless = FRICTION * GRAVITY * item.asset.mass > _HOPELESS * force
    return not item.fixed and not (hopeless and item.position[2] < _ON_GROUND)


def _bare(item: SceneObject, fixed: bool) -> SceneObject:
    """Without its mesh, which is only for pictures."""
    asset = item.asset if item.asset.mesh is None else Asset(item.asset.parts, item.asset.mass)
    return replace(item, asset=asset, fixed=fixed)


def _homes(items: tuple[SceneObject, ...]) -> Floats:
    states = np.zeros((len(items), 13))
    for state, item in zip(states, items, strict=True):
        half = math.radians(item.yaw) / 2
        state[:7] = *item.position, math.cos(half), 0, 0, math.sin(half)
    return states


def _part_extents(*items: SceneObject) -> Floats:
    return np.array([part.extent for item in items for part in item.asset.parts], np.float64).reshape(-1, 6)


def _extent(item: SceneObject) -> Floats:
    extents = _part_extents(item)
    return np.concatenate([extents[:, :3].min(axis=0), extents[:, 3:].max(axis=0)])


# In metres: how far an object must be from home to have left it, and how little a resting one moves in a step.
_HAIR, _TREMOR = 0.004, 0.001
# In m/s and rad/s.
_SLOW, _SLOW_SPIN = 0.01, 0.05


class DynamicState:
    """Each array has a row for each of the layout's loose objects. `awake` ones are simulated wherever the robot is."""

    def __init__(self, layout: CollisionLayout) -> None:
        self.layout = layout
        self.states, self.boxes = layout.homes.copy(), layout.boxes.copy()
        self.awake: Bools = np.zeros(len(layout.loose), bool)
        self.away: Bools = self.awake.copy()
        self.object_poses: ObjectPoses | None = None

    def update(self, rows: Ints, states: Floats) -> None:
        """Take the states in which a step left some objects. One that only trembled sleeps on where it was."""
        layout = self.layout
        moving = np.linalg.norm(states[:, 7:10], axis=1) > _SLOW
        moving |= np.linalg.norm(states[:, 10:], axis=1) > _SLOW_SPIN
        moving |= strayed(layout.extents[rows], self.states[rows], states) > _TREMOR
        self.awake[rows] = moving
        self.states[rows, 7:] = 0
        rows, states = rows[moving], states[moving]
        self.states[rows], self.boxes[rows] = states, boxes_of(layout.extents[rows], states)
        self.away[rows] |= strayed(layout.extents[rows], layout.homes[rows], states) > _HAIR
        if self.away[rows].any():
            self.object_poses = ObjectPoses(layout.numbers[self.away], frames_of(self.states[self.away]))
