"""Where the robot can get to, and findings for the rooms, doors and large regions that it cannot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from simgen.checks.navigation.barriers import (
    Barrier,
    BlockedDoor,
    barrier_between,
    bordering_obstacles,
    diagnose_doors,
    is_boundary,
)
from simgen.checks.navigation.terrain import MAX_NAMED, Terrain
from simgen.core.kernel import Floats
from simgen.core.text import join_limited
from simgen.nav.free_space import FreeSpace
from simgen.world.findings import Finding, Severity
from simgen.world.ground import Hazard
from simgen.world.world import Door, Room, World

# A room is reachable if this share of its free floor is.
_MIN_ROOM_SHARE = 0.5
# Areas are in m² of floor for the body's centre. A region is large from this share of all of it, within these limits.
_LARGE_SHARE = 0.05
_LARGE_LIMITS = (4.0, 100.0)
_MIN_REPORTED_AREA = 2.0
# The inside of a single object gets a warning from this area on, where it is a pen or a court rather than a bath.
_MIN_REPORTED_HOLLOW = 25.0
_MAX_ISLANDS = 8
# A region that comes within this many metres of a blocked door is attributed to that door.
_BEHIND_A_DOOR = 2.0


def main_region(world: World, regions: Sequence[shapely.Polygon]) -> shapely.Polygon:
    """The region that covers the most rooms. `regions` are sorted largest first, so the largest wins a tie."""
    if not world.rooms or len(regions) == 1:
        return regions[0]
    areas = _overlap_areas(regions, world.rooms)
    room_counts = (areas > _MIN_ROOM_SHARE * areas.sum(axis=0)).sum(axis=1)
    return regions[int(np.argmax(room_counts))]


def large_area(space: FreeSpace) -> float:
    """The threshold, in m², from which unreachable floor counts as large."""
    return float(np.clip(_LARGE_SHARE * sum(region.area for region in space.regions), *_LARGE_LIMITS))


class Reachability:
    """The regions of a world's free space, divided into the reachable `area` and the unreachable "islands".

    The reachable regions are those that contain an episode start given by the program, or else the main region.
    """

    def __init__(self, world: World, space: FreeSpace, terrain: Terrain) -> None:
        self._world = world
        self._space = space
        self._terrain = terrain
        starts = shapely.MultiPoint([episode.start[:2] for episode in world.episodes if not episode.sampled])
        with_starts = [region for region in space.regions if region.intersects(starts)]
        self._reachable = with_starts or [main_region(world, space.regions)]
        self._islands = [region for region in space.regions if not any(region is other for other in self._reachable)]
        self.area = shapely.MultiPolygon(self._reachable) if len(self._reachable) > 1 else self._reachable[0]

    def findings(self) -> Iterator[Finding]:
        """One finding for each cause, however many rooms lie behind it."""
        blocked = diagnose_doors(self._world, self._space, self._terrain)
        unreachable = self._unreachable_rooms()
        reported_doors: set[str] = set()
        for island, rooms in unreachable.items():
            doors = {door.id for door in self._doors_of(rooms)}
            causes = [each for each in blocked if each.door.id in doors]
            reported_doors |= {cause.door.id for cause in causes}
            yield from self._room_findings(rooms, island, causes)
        for each in blocked:
            if each.door.id not in reported_doors:
                names = tuple(dict.fromkeys([each.door.id, *each.names]))
                yield Finding("navigation", each.explain(self._world.body), names, each.line, at=each.door.centre)
        islands = [each for each in self._islands if each.area >= _MIN_REPORTED_AREA and each not in unreachable]
        yield from self._island_findings(islands, [each.door for each in blocked])

    def _unreachable_rooms(self) -> dict[shapely.Geometry, list[Room]]:
        """The mostly unreachable rooms, grouped by the island that covers most of each.

        A room that overlaps no island is keyed by its own outline.
        """
        rooms = self._world.rooms
        reached_areas = _overlap_areas(self._reachable, rooms).sum(axis=0)
        island_areas = _overlap_areas(self._islands, rooms)
        unreachable = defaultdict(list)
        for room, reached, cut_off in zip(rooms, reached_areas, island_areas.T, strict=True):
            if _is_mostly_reached(reached, cut_off):
                continue
            # The inside of a bath need not be reachable. That test is slow, so it comes second.
            cut_off[[index for index in np.flatnonzero(cut_off) if self._is_hollow(self._islands[index])]] = 0.0
            if not _is_mostly_reached(reached, cut_off):
                island = self._islands[cut_off.argmax()] if cut_off.any() else shapely.Polygon(room.outline)
                unreachable[island].append(room)
        return unreachable

    def _room_findings(
        self, rooms: list[Room], island: shapely.Geometry, causes: list[BlockedDoor]
    ) -> Iterator[Finding]:
        body = self._world.body
        ids = tuple(room.id for room in rooms[:MAX_NAMED])
        listed = join_limited((room.id for room in rooms), MAX_NAMED)
        reached = _overlap_areas(self._reachable, rooms).sum()
        free = _overlap_areas(self._space.regions, rooms).sum()
        if free:
            problem = f"The agent can reach only {reached / free:.0%} of the free floor of {listed}"
        else:
            problem = f"{listed} has no floor on which the agent, {2 * body.radius:g} m wide, can stand"
        if causes:
            for cause in causes:
                message = f"{problem}: {cause.explain(body)}"
                yield Finding("navigation", message, (*ids, *cause.names), cause.line, at=cause.door.centre)
            return
        if not any(island is other for other in self._islands):
            yield Finding("navigation", f"{problem}. Enlarge or clear it.", ids, rooms[0].line)
            return
        barrier = barrier_between(self._space, self._terrain, self.area, island)
        doors = self._doors_of(rooms)
        has_way_in = reached or any(not door.closed and self._is_beside(door, self.area) for door in doors)
        is_across_a_hazard = bool(doors) and any(isinstance(item, Hazard) for item in barrier.objects)
        if barrier.objects and (has_way_in or is_across_a_hazard or not barrier.is_deliberate):
            message = f"{problem}: the way is blocked by {', '.join(barrier.names)}. {barrier.remedy(body)}"
            yield Finding("navigation", message, (*ids, *barrier.names), barrier.line, at=barrier.at)
        else:
            lack = "no open door leads to it from the rest" if doors else "it has no door"
            yield Finding("navigation", f"{problem}: {lack}. Add one with door().", ids, rooms[0].line)

    def _island_findings(self, islands: list[shapely.Polygon], blocked: list[Door]) -> Iterator[Finding]:
        """Large islands are errors. Of the others only the largest gets a warning, as a wood may have dozens."""
        large = large_area(self._space)
        count = 0
        for island in islands:
            is_hollow = self._is_hollow(island)
            if (is_hollow and island.area < _MIN_REPORTED_HOLLOW) or self._is_behind_closed_door(island):
                continue
            if any(shapely.dwithin(island, shapely.Point(door.centre), _BEHIND_A_DOOR) for door in blocked):
                continue
            barrier = barrier_between(self._space, self._terrain, self.area, island)
            is_error = island.area >= large and not is_hollow and not self._is_excused(island, barrier)
            if is_error or count == 0:
                point = island.representative_point()
                cause = f" by {', '.join(barrier.names)}" if barrier.objects else ""
                message = (
                    f"{island.area:.0f} m² of floor around ({point.x:.1f}, {point.y:.1f}) is cut off from the "
                    f"rest{cause}, so the agent never goes there. {barrier.remedy(self._world.body)}"
                )
                severity: Severity = "error" if is_error else "warning"
                yield Finding("navigation", message, barrier.names, barrier.line, severity, barrier.at)
            count += 1
            if island.area < large or count == _MAX_ISLANDS:
                return

    def _is_excused(self, island: shapely.Polygon, barrier: Barrier) -> bool:
        """Whether an island is walled in on purpose, is cut off by an imported map, or is spare ground around rooms."""
        imported = {item.id for item in self._world.imported}
        if barrier.is_deliberate or (imported and imported.issuperset(barrier.names)):
            return True
        floors = shapely.union_all([shapely.Polygon(room.outline) for room in self._world.rooms])
        return bool(floors.covers(self.area) and not floors.intersects(island))

    def _doors_of(self, rooms: list[Room]) -> list[Door]:
        walls = [shapely.LinearRing(room.outline) for room in rooms]
        return [door for door in self._world.doors if shapely.distance(walls, shapely.Point(door.centre)).min() < 0.1]

    def _is_beside(self, door: Door, region: shapely.Geometry) -> bool:
        return bool(shapely.dwithin(region, shapely.Point(door.centre), self._space.radius + 0.2))

    def _is_behind_closed_door(self, island: shapely.Polygon) -> bool:
        """Whether an island lies beyond a closed door: across it from the robot, or outside the rooms."""
        doors = [door for door in self._world.doors if door.closed and self._is_beside(door, island)]
        if any(self._is_beside(door, self.area) for door in doors):
            return True
        return bool(doors and self._world.rooms and not _overlap_areas([island], self._world.rooms).any())

    def _is_hollow(self, island: shapely.Polygon) -> bool:
        """Whether an island is the inside of one object, such as a bath or a skip. The ground under a crown is not."""
        space = self._space
        items = (item for item in bordering_obstacles(space, island) if not is_boundary(item))
        outlines = (space.pieces[[owner is item for owner in space.owners]] for item in items)
        return any(shapely.multipolygons(pieces).convex_hull.covers(island) for pieces in outlines)


def _is_mostly_reached(reached: float, cut_off: Floats) -> bool:
    return bool(reached > 0 and reached >= _MIN_ROOM_SHARE * (reached + cut_off.sum()))


def _overlap_areas(regions: Sequence[shapely.Polygon], rooms: Sequence[Room]) -> Floats:
    """How much of each region (a row) lies in each room (a column), in m²."""
    areas = np.zeros((len(regions), len(rooms)))
    if areas.size:
        shapes = np.array(regions)
        floors = np.array([shapely.Polygon(room.outline) for room in rooms])
        row, column = shapely.STRtree(floors).query(shapes)
        areas[row, column] = shapely.area(shapely.intersection(shapes[row], floors[column]))
    return areas
