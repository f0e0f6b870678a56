"""What divides two regions of free space or blocks a door, which object is to blame, and what to do about it.

A door can be passed if the body can get from its threshold to 1 m clear of it on both sides, or into most of a
smaller room. The culprit at a door is the object without which it could be passed. Elsewhere it is a best guess
among the objects that can be touched from both sides.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import shapely

from simgen.checks.context import underside
from simgen.checks.navigation.terrain import MAX_NAMED, Terrain
from simgen.core.kernel import Floats, Ints
from simgen.nav.free_space import MARGIN, FreeSpace, Obstacle
from simgen.scene.geometry import cos_sin
from simgen.world.assets import Vec2
from simgen.world.ground import Hazard
from simgen.world.navigation import Body
from simgen.world.world import Door, SceneObject, World

# In metres. Free space ends one body radius from an obstacle, up to the error of approximating arcs by chords.
_CHORD_ERROR = 0.01
_PAST_A_DOOR = 1.0
"""A body has passed a door once its centre is this many metres plus its radius from the doorway."""
# In a smaller space, it is enough to reach this share of a room's free floor, or this many m² outside rooms.
_MIN_ROOM_SHARE = 0.5
_MIN_ENCLOSURE_AREA = 1.0


@dataclass(frozen=True)
class Barrier:
    """The obstacles that are in the way, with the likeliest culprit first.

    Attributes:
        at: The position that the finding points to.
        gap: The width of the widest gap in the barrier, in metres. 0 if no gap is over half the body's width.
        climb: If the culprit is a slope or a step, why it stops the robot.
    """

    objects: tuple[Obstacle, ...]
    at: Vec2
    gap: float = 0.0
    climb: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(item.id for item in self.objects)

    @property
    def line(self) -> int | None:
        return self.objects[0].line if self.objects else None

    @property
    def is_deliberate(self) -> bool:
        """Whether the barrier is only walls and hazards, with no gap."""
        return not self.gap and all(map(is_boundary, self.objects))

    def remedy(self, body: Body) -> str:
        if self.climb:
            return self.climb
        culprit = self.objects[0] if self.objects else None
        needed = 2 * (body.radius + MARGIN)
        if isinstance(culprit, Hazard):
            return (
                f"{culprit.id} {'is water' if culprit.is_water else 'is not drivable'}, so the robot cannot cross it. "
                f'Leave a way round it, or lay a region("bridge", ...) over it on a later line, {needed:g} m wide '
                "or more."
            )
        if culprit is not None and _hangs_low(culprit, body):
            return (
                f"{culprit.id} hangs {underside(culprit):.2f} m above the ground and the agent is {body.height:g} m "
                f"tall. Raise it to {body.height + MARGIN:g} m or more, or move it."
            )
        measured = f"The widest gap is {self.gap:.3f} m and the agent {2 * body.radius:g} m wide. " if self.gap else ""
        return f"{measured}Leave a gap of {needed:g} m or more."


class _Gap(NamedTuple):
    """An open `span` that is too narrow for the body, and the ids of the obstacles on its `sides`."""

    span: shapely.LineString
    sides: set[str]


def is_boundary(item: Obstacle) -> bool:
    """Whether an obstacle is meant to stop the robot, as walls, water and pits are."""
    return isinstance(item, Hazard) or item.is_wall


def _is_wall(item: Obstacle) -> bool:
    return not isinstance(item, Hazard) and item.is_wall


def _hangs_low(item: Obstacle, body: Body) -> bool:
    return not isinstance(item, Hazard) and body.clearance < underside(item) < body.height


def _owners(space: FreeSpace, pieces: Ints) -> list[Obstacle]:
    """The distinct obstacles that own the given indices into `space.pieces`."""
    return list({space.owners[index].id: space.owners[index] for index in pieces}.values())


def obstacles_near(space: FreeSpace, shape: shapely.Geometry, distance: float) -> list[Obstacle]:
    return _owners(space, np.flatnonzero(shapely.dwithin(space.pieces, shape, distance)))


def bordering_obstacles(space: FreeSpace, region: shapely.Geometry) -> list[Obstacle]:
    """The obstacles that a body in a region can touch."""
    near = shapely.STRtree(space.pieces).query(region, predicate="dwithin", distance=space.radius + _CHORD_ERROR)
    return _owners(space, np.sort(near))


def barrier_between(space: FreeSpace, terrain: Terrain, here: shapely.Geometry, there: shapely.Geometry) -> Barrier:
    """The objects that can be touched from both of two regions, or else those at the narrowest divide between them.

    Moving any object of the chain could open the way, so the blame is ranked: slopes and steps, then furniture, then
    hazards, and last walls. Ties go to objects that hang low, then to objects beside a gap that is nearly wide enough,
    and then to the latest line of the program.
    """
    far_side_ids = {item.id for item in bordering_obstacles(space, there)}
    divide = shapely.shortest_line(here, there)
    chain = [item for item in bordering_obstacles(space, here) if item.id in far_side_ids]
    chain = chain or obstacles_near(space, divide, space.radius)
    gaps = list(_narrow_gaps(space, chain))
    beside_a_gap = {name for gap in gaps for name in gap.sides}

    def blame_order(item: Obstacle) -> tuple[int, ...]:
        kind = (not terrain.includes(item), is_boundary(item), _is_wall(item))
        return (*kind, not _hangs_low(item, terrain.body), item.id not in beside_a_gap, -(item.line or 0))

    chain.sort(key=blame_order)
    if not chain:
        return Barrier((), _rounded_centre(divide))
    culprit = chain[0]
    climb = terrain.explain_climb(culprit)
    if not _is_wall(culprit):
        chain = [item for item in chain if not _is_wall(item)]
        if not isinstance(culprit, Hazard) and culprit.id not in beside_a_gap:
            return Barrier(tuple(chain[:MAX_NAMED]), culprit.position[:2], climb=climb)
    if not gaps:
        return Barrier(tuple(chain[:MAX_NAMED]), _rounded_centre(divide), climb=climb)
    span = next((gap for gap in gaps if culprit.id in gap.sides), gaps[0]).span
    return Barrier(tuple(chain[:MAX_NAMED]), _rounded_centre(span), span.length, climb)


def _rounded_centre(shape: shapely.Geometry) -> Vec2:
    return round(shape.centroid.x, 2), round(shape.centroid.y, 2)


def _narrow_gaps(space: FreeSpace, obstacles: Sequence[Obstacle]) -> Iterator[_Gap]:
    """Gaps between two obstacles, or an obstacle and the ground's edge, of half to one body width. Widest first."""
    pieces: dict[str, list[shapely.Polygon]] = {item.id: [] for item in obstacles}
    for owner, piece in zip(space.owners, space.pieces, strict=True):
        if owner.id in pieces:
            pieces[owner.id].append(piece)
    names = list(pieces)
    corners = shapely.get_coordinates(space.ground)
    edges = shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1))
    solids = np.array([*map(shapely.union_all, pieces.values()), *edges])
    tree = shapely.STRtree(solids)
    pairs = tree.query(solids[: len(names)], predicate="dwithin", distance=2 * space.radius)
    spans = shapely.shortest_line(solids[pairs[0]], solids[pairs[1]])
    for index in np.argsort(-shapely.length(spans), kind="stable"):
        span = spans[index]
        ends = set(pairs[:, index].tolist())
        if span.length > space.radius and set(tree.query(span, predicate="intersects").tolist()) <= ends:
            yield _Gap(span, {names[end] for end in ends if end < len(names)})


@dataclass(frozen=True)
class BlockedDoor:
    """A door that cannot be passed. The barrier has no objects if the opening itself is too small."""

    door: Door
    barrier: Barrier

    @property
    def names(self) -> tuple[str, ...]:
        return self.barrier.names or (self.door.id,)

    @property
    def line(self) -> int | None:
        return self.barrier.line if self.barrier.objects else self.door.line

    def explain(self, body: Body) -> str:
        """The cause and a remedy."""
        door = self.door
        if self.barrier.objects:
            return f"{door.id} is blocked by {', '.join(self.barrier.names)}. {self.barrier.remedy(body)}"
        if door.width < 2 * body.radius:
            return (
                f"{door.id} is {door.width:g} m wide and the agent {2 * body.radius:g} m. "
                f"Give it a width= of {2 * (body.radius + MARGIN):g} or more."
            )
        return f"{door.id} is too low or too tight for an agent {body.height:g} m tall. Move it, or use a smaller body."


def blocked_doors(world: World, space: FreeSpace) -> Iterator[Door]:
    """The doors that the body cannot pass, other than closed doors and doors that lead off the ground."""
    for door in world.doors:
        doorway = _Doorway(door, world)
        is_on_the_ground = space.ground.covers(doorway.centre_line(2 * space.radius + 0.1))
        if not door.closed and is_on_the_ground and not doorway.is_passable(space.regions):
            yield door


def diagnose_doors(world: World, space: FreeSpace, terrain: Terrain) -> list[BlockedDoor]:
    return [BlockedDoor(door, _Doorway(door, world).barrier(space, terrain)) for door in blocked_doors(world, space)]


class _Doorway:
    """The floor on both sides of a door. In its frame, x runs along the wall and y through it. A `side` is 1 or -1."""

    def __init__(self, door: Door, world: World) -> None:
        self._door = door
        self._world = world
        cos, sin = cos_sin(door.yaw)
        self._axes = np.array([(cos, sin), (-sin, cos)])
        self._depth = _PAST_A_DOOR + world.body.radius
        self._half_width = door.width / 2

    def centre_line(self, length: float) -> shapely.LineString:
        """The line through the door's centre at right angles to the wall, for `length` metres on each side."""
        return shapely.linestrings(self._to_world((0, -length), (0, length)))

    def is_passable(self, regions: Sequence[shapely.Polygon]) -> bool:
        if shapely.covers(regions, self.centre_line(self._depth)).any():
            return True
        threshold = self._threshold()
        return any(
            all(self._leads_on(crossing, region, side, regions) for side in (-1, 1))
            for region in regions
            if region.intersects(threshold)
            for crossing in shapely.get_parts(region.intersection(threshold))
        )

    def barrier(self, space: FreeSpace, terrain: Terrain) -> Barrier:
        """The obstacles that block the door, found by removing nearby obstacles and testing the door again."""
        door = self._door
        near = np.flatnonzero(shapely.dwithin(space.pieces, self._floor(-1).union(self._floor(1)), 2 * space.radius))
        obstacles = _owners(space, near)

        def is_passable_without(removed: Sequence[Obstacle]) -> bool:
            gone = {item.id for item in removed}
            objects = tuple(item for item in obstacles if isinstance(item, SceneObject) and item.id not in gone)
            hazards = [hazard for hazard in space.hazards if hazard.id not in gone]
            return self.is_passable(FreeSpace(replace(self._world, objects=objects), hazards).regions)

        suspects = self._suspects(space, near)
        if door.width < 2 * space.radius or not is_passable_without(suspects):
            return Barrier((), door.centre)
        culprits = _minimal_removal(suspects, is_passable_without)
        furniture = [item for item in culprits if not _is_wall(item)]
        blamed = tuple((furniture or culprits)[:MAX_NAMED])
        open_spans = shapely.get_parts(self._threshold().difference(shapely.union_all(space.pieces[near])))
        gap = float(shapely.length(open_spans).max(initial=0.0))
        if not space.radius < gap < 2 * space.radius:
            gap = 0.0
        return Barrier(blamed, door.centre, gap, terrain.explain_climb(blamed[0]) if blamed else None)

    def _suspects(self, space: FreeSpace, pieces: Ints) -> list[Obstacle]:
        """The obstacles that own the `pieces`, except the door's own wall. Furniture close ahead comes first."""
        ahead = self._rectangle(self._half_width, -self._depth, self._depth)
        centre = shapely.Point(self._door.centre)
        ranks: dict[str, tuple[bool, bool, float]] = {}
        for index in pieces:
            item, piece = space.owners[index], space.pieces[index]
            rank = (_is_wall(item), not piece.intersects(ahead), round(piece.distance(centre), 2))
            ranks[item.id] = min(rank, ranks.get(item.id, rank))
        suspects = [item for item in _owners(space, pieces) if isinstance(item, Hazard) or not self._is_own_wall(item)]
        return sorted(suspects, key=lambda item: (ranks[item.id], -(item.line or 0)))

    def _leads_on(
        self, crossing: shapely.Geometry, region: shapely.Polygon, side: int, regions: Sequence[shapely.Polygon]
    ) -> bool:
        """Whether a body on the threshold can get clear of the door on one side, or into most of a small room there."""
        parts = shapely.get_parts(region.intersection(self._floor(side)))
        reached = shapely.union_all(parts[shapely.dwithin(parts, crossing, 1e-6)])
        along, through = np.abs((shapely.get_coordinates(reached) - self._door.centre) @ self._axes.T).T
        if not len(along) or through.max() < self._world.body.radius + 0.05:
            return False
        if through.max() > self._depth - 1e-6 or along.max() > self._half_width + self._depth - 1e-6:
            return True
        just_inside = shapely.Point(self._to_world((0, 0.1 * side))[0])
        for room in self._world.rooms:
            floor = shapely.Polygon(room.outline)
            if floor.contains(just_inside):
                return bool(reached.area >= _MIN_ROOM_SHARE * shapely.area(shapely.intersection(regions, floor)).sum())
        return bool(reached.area >= _MIN_ENCLOSURE_AREA)

    def _is_own_wall(self, item: SceneObject) -> bool:
        is_parallel = abs(math.sin(math.radians(item.yaw - self._door.yaw))) < 0.02
        offset = abs(np.subtract(item.position[:2], self._door.centre) @ self._axes[1])
        return bool(item.is_wall and is_parallel and offset <= item.asset.size[1] / 2 + 0.01)

    def _threshold(self) -> shapely.LineString:
        return shapely.linestrings(self._to_world((-self._half_width, 0), (self._half_width, 0)))

    def _floor(self, side: int) -> shapely.Polygon:
        return self._rectangle(self._half_width + self._depth, 0.0, side * self._depth)

    def _rectangle(self, half_width: float, near: float, far: float) -> shapely.Polygon:
        return shapely.polygons(
            self._to_world((-half_width, near), (half_width, near), (half_width, far), (-half_width, far))
        )

    def _to_world(self, *points: Vec2) -> Floats:
        return np.asarray(np.array(points) @ self._axes + self._door.centre)


def _minimal_removal(suspects: list[Obstacle], is_enough: Callable[[Sequence[Obstacle]], bool]) -> list[Obstacle]:
    """The leading suspects whose removal alone is enough, or else a minimal set that must be removed together."""
    if singles := [item for item in suspects[: 2 * MAX_NAMED] if is_enough([item])]:
        return singles
    count = next(count for count in range(len(suspects) + 1) if is_enough(suspects[:count]))
    culprits = suspects[:count]
    for item in reversed(suspects[:count]):
        others = [other for other in culprits if other is not item]
        if is_enough(others):
            culprits = others
    return culprits
