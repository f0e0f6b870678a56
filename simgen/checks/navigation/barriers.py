"""What parts two regions of free space, which object is to blame, and what to do about it.

Whether the body can get through each open door, and what stops it if not.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from simgen.checks.context import underside
from simgen.checks.navigation.terrain import Terrain
from simgen.core.kernel import Floats
from simgen.nav.free_space import MARGIN, FreeSpace, Obstacle
from simgen.world.assets import Vec2
from simgen.world.ground import Hazard
from simgen.world.navigation import Body
from simgen.world.world import Door, SceneObject, World

MOST_NAMED = 4

# Free space lies a radius from what bounds it, give or take the chords that stand for arcs.
_SLACK = 0.01


@dataclass(frozen=True)
class Barrier:
    """The obstacles in the way, the likeliest culprit first, and a place to look.

    `gap` is the widest way past it. If the culprit is a slope or a step, `climb` says why it stops the robot.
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
    def is_walled(self) -> bool:
        """Whether it is walls and hazards alone, with nothing like a way through."""
        return not self.gap and all(map(is_boundary, self.objects))

    def remedy(self, body: Body) -> str:
        first = self.objects[0] if self.objects else None
        if self.climb:
            return self.climb
        if isinstance(first, Hazard):
            return cannot_cross(first, body)
        if first is not None and hangs_low(first, body):
            return (
                f"{first.id} hangs {underside(first):.2f} m above the ground and the agent is {body.height:g} m tall. "
                f"Raise it to {body.height + MARGIN:g} m or more, or move it."
            )
        measured = f"The widest gap is {self.gap:.3f} m and the agent {2 * body.radius:g} m wide. " if self.gap else ""
        return f"{measured}Leave a gap of {2 * (body.radius + MARGIN):g} m or more."


def cannot_cross(hazard: Hazard, body: Body) -> str:
    reason = "is water" if hazard.is_water else "is not drivable"
    return (
        f"{hazard.id} {reason}, so the robot cannot cross it. Leave a way round it, or lay a region("
        f'"bridge", ...) over it on a later line, {2 * (body.radius + MARGIN):g} m wide or more.'
    )


def is_wall(item: Obstacle) -> bool:
    return not isinstance(item, Hazard) and item.is_wall


def is_boundary(item: Obstacle) -> bool:
    """Whether an obstacle is meant to stop the robot, as walls, water and pits are."""
    return isinstance(item, Hazard) or item.is_wall


def hangs_low(item: Obstacle, body: Body) -> bool:
    return not isinstance(item, Hazard) and body.clearance < underside(item) < body.height


def bordering(space: FreeSpace, region: shapely.Geometry) -> dict[str, Obstacle]:
    """The obstacles that a body in a region can touch, by id."""
    near = shapely.STRtree(space.pieces).query(region, predicate="dwithin", distance=space.radius + _SLACK)
    return {space.owners[index].id: space.owners[index] for index in np.sort(near)}


def barrier_between(space: FreeSpace, terrain: Terrain, here: shapely.Geometry, there: shapely.Geometry) -> Barrier:
    """The objects that can be touched from both regions, or else those at the narrowest divide between them.

    Any link of a chain of objects could be moved. So the blame goes to slopes and steps, then to furniture, then to
    hazards, and last to walls. Among those it goes to what hangs low, then to the sides of any gap that is nearly wide
    enough, and then to the latest line.
    """
    beyond = bordering(space, there)
    links = [item for name, item in bordering(space, here).items() if name in beyond]
    divide = shapely.shortest_line(here, there)
    if not links:
        near = np.flatnonzero(shapely.dwithin(space.pieces, divide, space.radius))
        links = list({space.owners[index].id: space.owners[index] for index in near}.values())
    gaps = list(_gaps(space, links))
    sides = {name for _, names in gaps for name in names}

    def innocence(item: Obstacle) -> tuple[int, ...]:
        kind = (not terrain.includes(item), is_boundary(item), is_wall(item))
        return (*kind, not hangs_low(item, terrain.body), item.id not in sides, -(item.line or 0))

    links.sort(key=innocence)
    climb = terrain.why_not_over(links[0]) if links else None
    if links and not is_wall(links[0]):
        links = [item for item in links if not is_wall(item)]
        if not isinstance(links[0], Hazard) and links[0].id not in sides:
            return Barrier(tuple(links[:MOST_NAMED]), links[0].position[:2], climb=climb)
    gap = next((span for span, names in gaps if links[0].id in names), gaps[0][0] if gaps else None)
    spot = (divide if gap is None else gap).centroid
    at = round(spot.x, 2), round(spot.y, 2)
    return Barrier(tuple(links[:MOST_NAMED]), at, 0.0 if gap is None else gap.length, climb)


def _gaps(space: FreeSpace, links: Sequence[Obstacle]) -> Iterator[tuple[shapely.LineString, set[str]]]:
    """Open spans of over half the body's width between two links, or one and the edge, widest first, with their ids."""
    pieces: dict[str, list[shapely.Polygon]] = {item.id: [] for item in links}
    for owner, piece in zip(space.owners, space.pieces, strict=True):
        if owner.id in pieces:
            pieces[owner.id].append(piece)
    corners = shapely.get_coordinates(space.ground)
    edges = shapely.linestrings(np.stack([corners[:-1], corners[1:]], axis=1))
    solids = np.array([*map(shapely.union_all, pieces.values()), *edges])
    tree, names = shapely.STRtree(solids), list(pieces)
    pairs = tree.query(solids[: len(names)], predicate="dwithin", distance=2 * space.radius)
    spans = shapely.shortest_line(solids[pairs[0]], solids[pairs[1]])
    for index in np.argsort(-shapely.length(spans), kind="stable"):
        span, ends = spans[index], set(pairs[:, index].tolist())
        if span.length > space.radius and set(tree.query(span, predicate="intersects").tolist()) <= ends:
            yield span, {names[end] for end in ends if end < len(names)}


_REACH = 1.0
"""A body that is this many metres, and its own radius, from a doorway has got through it."""

_LEAST_SHARE = 0.5
_LEAST_PEN = 1.0


@dataclass(frozen=True)
class Blockage:
    """A door that cannot be passed. The barrier has no objects if the opening itself is too small."""

    door: Door
    barrier: Barrier

    def problem(self, world: World) -> str:
        """The cause and a remedy, as the end of a sentence and another."""
        door, body = self.door, world.body
        if self.barrier.objects:
            return f"{door.id} is blocked by {', '.join(self.barrier.names)}. {self.barrier.remedy(body)}"
        if door.width < 2 * body.radius:
            return (
                f"{door.id} is {door.width:g} m wide and the agent {2 * body.radius:g} m. "
                f"Give it a width= of {2 * (body.radius + MARGIN):g} or more."
            )
        return f"{door.id} is too low or too tight for an agent {body.height:g} m tall. Move it, or use a smaller body."

    @property
    def names(self) -> tuple[str, ...]:
        return self.barrier.names or (self.door.id,)

    @property
    def line(self) -> int | None:
        return self.barrier.line if self.barrier.objects else self.door.line


def blockages(world: World, space: FreeSpace, terrain: Terrain) -> Iterator[Blockage]:
    return (Blockage(door, _Doorway(door, world).barrier(space, terrain)) for door in blocked_doors(world, space))


def blocked_doors(world: World, space: FreeSpace) -> Iterator[Door]:
    """A closed door is not meant to be passed, and nor is one that leads off the ground."""
    for door in world.doors:
        way = _Doorway(door, world)
        if not door.closed and space.ground.covers(way.run(2 * space.radius + 0.1)) and not way.is_open(space.regions):
            yield door


class _Doorway:
    """The floor on both sides of a door, in whose frame x runs along the wall and y through it."""

    def __init__(self, door: Door, world: World) -> None:
        self._door, self._world = door, world
        cos, sin = math.cos(math.radians(door.yaw)), math.sin(math.radians(door.yaw))
        self._axes = np.array([(cos, sin), (-sin, cos)])
        self._depth = _REACH + world.body.radius
        self._half = door.width / 2

    def run(self, length: float) -> shapely.LineString:
        """The straight way through the middle, for `length` metres on each side."""
        return shapely.linestrings(self._points((0, -length), (0, length)))

    def is_open(self, regions: Sequence[shapely.Polygon]) -> bool:
        if shapely.covers(regions, self.run(self._depth)).any():
            return True
        threshold = self._threshold()
        return any(
            all(self._leads_on(crossing, region, side, regions) for side in (-1, 1))
            for region in regions
            if region.intersects(threshold)
            for crossing in shapely.get_parts(region.intersection(threshold))
        )

    def barrier(self, space: FreeSpace, terrain: Terrain) -> Barrier:
        """The objects without any one of which the door is open, or else the nearest few without which it is."""
        door, radius = self._door, space.radius
        near = np.flatnonzero(shapely.dwithin(space.pieces, self._floor(-1).union(self._floor(1)), 2 * radius))
        ahead = self._box(self._half, -self._depth, self._depth)
        ranks: dict[str, tuple[bool, bool, float]] = {}
        for index in near:
            item, piece = space.owners[index], space.pieces[index]
            rank = (is_wall(item), not piece.intersects(ahead), round(piece.distance(shapely.Point(door.centre)), 2))
            ranks[item.id] = min(rank, ranks.get(item.id, rank))
        objects = list({space.owners[index].id: space.owners[index] for index in near}.values())
        suspects = [item for item in objects if isinstance(item, Hazard) or not self._is_cut_into(item)]
        suspects.sort(key=lambda item: (ranks[item.id], -(item.line or 0)))

        def opens(without: Sequence[Obstacle]) -> bool:
            gone = {item.id for item in without}
            left = [item for item in objects if item.id not in gone]
            solids = tuple(item for item in left if isinstance(item, SceneObject))
            hazards = [hazard for hazard in space.hazards if hazard.id not in gone]
            return self.is_open(FreeSpace(replace(self._world, objects=solids), hazards).regions)

        if door.width < 2 * radius or not opens(suspects):
            return Barrier((), door.centre)
        culprits = [item for item in suspects[: 2 * MOST_NAMED] if opens([item])]
        if not culprits:
            count = next(count for count in range(len(suspects) + 1) if opens(suspects[:count]))
            culprits = suspects[:count]
            for item in reversed(suspects[:count]):
                if opens(rest := [other for other in culprits if other is not item]):
                    culprits = rest
        furniture = [item for item in culprits if not is_wall(item)]
        left = shapely.get_parts(self._threshold().difference(shapely.union_all(space.pieces[near])))
        gap = float(shapely.length(left).max(initial=0.0))
        blamed = tuple((furniture or culprits)[:MOST_NAMED])
        climb = terrain.why_not_over(blamed[0]) if blamed else None
        return Barrier(blamed, door.centre, gap if radius < gap < 2 * radius else 0, climb)

    def _leads_on(
        self, crossing: shapely.Geometry, region: shapely.Polygon, side: int, regions: Sequence[shapely.Polygon]
    ) -> bool:
        """Whether a body on the threshold can get well away on one side, or into most of a small room there."""
        parts = shapely.get_parts(region.intersection(self._floor(side)))
        reached = shapely.union_all(parts[shapely.dwithin(parts, crossing, 1e-6)])
        along, through = np.abs((shapely.get_coordinates(reached) - self._door.centre) @ self._axes.T).T
        if not len(along) or through.max() < self._world.body.radius + 0.05:
            return False
        if through.max() > self._depth - 1e-6 or along.max() > self._half + self._depth - 1e-6:
            return True
        inside = shapely.Point(self._points((0, 0.1 * side))[0])
        for room in self._world.rooms:
            if (floor := shapely.Polygon(room.outline)).contains(inside):
                return bool(reached.area >= _LEAST_SHARE * shapely.area(shapely.intersection(regions, floor)).sum())
        return bool(reached.area >= _LEAST_PEN)

    def _is_cut_into(self, wall: SceneObject) -> bool:
        parallel = abs(math.sin(math.radians(wall.yaw - self._door.yaw))) < 0.02
        offset = abs(np.subtract(wall.position[:2], self._door.centre) @ self._axes[1])
        return bool(wall.is_wall and parallel and offset <= wall.asset.size[1] / 2 + 0.01)

    def _threshold(self) -> shapely.LineString:
        return shapely.linestrings(self._points((-self._half, 0), (self._half, 0)))

    def _floor(self, side: int) -> shapely.Polygon:
        return self._box(self._half + self._depth, 0.0, side * self._depth)

    def _box(self, half: float, near: float, far: float) -> shapely.Polygon:
        return shapely.polygons(self._points((-half, near), (half, near), (half, far), (-half, far)))

    def _points(self, *points: tuple[float, float]) -> Floats:
        return np.asarray(np.array(points) @ self._axes + self._door.centre)
