"""Where the body can get to, and findings for the rooms, doors and large regions that it cannot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from simgen.checks.navigation.barriers import MOST_NAMED, Blockage, barrier_between, blockages, bordering, is_boundary
from simgen.checks.navigation.terrain import Terrain
from simgen.core.kernel import Floats
from simgen.nav.free_space import FreeSpace
from simgen.world.findings import Finding, Severity
from simgen.world.ground import Hazard
from simgen.world.world import Door, Room, World

_LEAST_SHARE = 0.5

# In m² of floor for the body's centre. A region is large from this share of all such floor, within these limits.
_NOTABLE = 2.0
_LARGE_SHARE, _LARGE_LIMITS = 0.05, (4.0, 100.0)
_MOST_ISLANDS = 8
# The inside of one object is worth a warning from this size on: it is a pen or a court, and no bath.
_LARGEST_HOLLOW = 25.0
# A region that comes this close to a blocked door is put down to it.
_BEHIND_A_DOOR = 2.0


def main_region(world: World, regions: Sequence[shapely.Polygon]) -> shapely.Polygon:
    """The largest of the regions that take in the most rooms."""
    if not world.rooms or len(regions) == 1:
        return regions[0]
    areas = _areas(regions, world.rooms)
    return regions[int(np.argmax((areas > _LEAST_SHARE * areas.sum(axis=0)).sum(axis=1)))]


def large_area(space: FreeSpace) -> float:
    """The area, in m², from which floor that is out of reach counts as large."""
    return float(np.clip(_LARGE_SHARE * sum(region.area for region in space.regions), *_LARGE_LIMITS))


class Reach:
    """`area` is where the agent can get to: from the starts that the program gave, or else the main region."""

    def __init__(self, world: World, space: FreeSpace, terrain: Terrain) -> None:
        self._world, self._space, self._terrain = world, space, terrain
        starts = shapely.MultiPoint([episode.start[:2] for episode in world.episodes if not episode.sampled])
        entered = [region for region in space.regions if region.intersects(starts)]
        entered = entered or [main_region(world, space.regions)]
        self.area = shapely.MultiPolygon(entered) if len(entered) > 1 else entered[0]
        self._islands = [region for region in space.regions if not any(region is other for other in entered)]
        self._entered = entered

    def findings(self) -> Iterator[Finding]:
        """One finding for each cause, however many rooms lie behind it."""
        blocked = list(blockages(self._world, self._space, self._terrain))
        explained: set[str] = set()
        lost = self._lost_rooms()
        for island, rooms in lost.items():
            doors = {door.id for room in rooms for door in self._doors(room)}
            causes = [blockage for blockage in blocked if blockage.door.id in doors]
            explained |= {cause.door.id for cause in causes}
            yield from self._room_findings(rooms, island, causes)
        for blockage in blocked:
            if (door := blockage.door).id not in explained:
                names = tuple(dict.fromkeys([door.id, *blockage.names]))
                yield Finding("navigation", blockage.problem(self._world), names, blockage.line, at=door.centre)
        notable = [island for island in self._islands if island.area >= _NOTABLE and island not in lost]
        yield from self._island_findings(notable, [blockage.door for blockage in blocked])

    def _lost_rooms(self) -> dict[shapely.Geometry, list[Room]]:
        """The rooms that are mostly out of reach, by the region that holds most of what is cut off in each."""
        rooms, lost = self._world.rooms, defaultdict(list)
        reached, cut_off = _areas(self._entered, rooms).sum(axis=0), _areas(self._islands, rooms)
        for room, within, beyond in zip(rooms, reached, cut_off.T, strict=True):
            if within and within >= _LEAST_SHARE * (within + beyond.sum()):
                continue
            beyond[[index for index in np.flatnonzero(beyond) if self._is_hollow(self._islands[index])]] = 0.0
            if not within or within < _LEAST_SHARE * (within + beyond.sum()):
                lost[self._islands[beyond.argmax()] if beyond.any() else shapely.Polygon(room.outline)].append(room)
        return lost

    def _room_findings(self, rooms: list[Room], island: shapely.Geometry, causes: list[Blockage]) -> Iterator[Finding]:
        world, room = self._world, rooms[0]
        ids = tuple(each.id for each in rooms[:MOST_NAMED])
        listed = ", ".join(ids) + (f" and {len(rooms) - len(ids)} more" if len(rooms) > len(ids) else "")
        reached, free = (_areas(regions, rooms).sum() for regions in (self._entered, self._space.regions))
        if free:
            problem = f"The agent can reach only {reached / free:.0%} of the free floor of {listed}"
        else:
            problem = f"{listed} has no floor on which the agent, {2 * world.body.radius:g} m wide, can stand"
        for cause in causes:
            message = f"{problem}: {cause.problem(world)}"
            yield Finding("navigation", message, (*ids, *cause.names), cause.line, at=cause.door.centre)
        if causes:
            return
        doors = [door for each in rooms for door in self._doors(each)]
        if not any(island is other for other in self._islands):
            yield Finding("navigation", f"{problem}. Enlarge or clear it.", ids, room.line)
            return
        barrier = barrier_between(self._space, self._terrain, self.area, island)
        ways_in = [door for door in doors if not door.closed and self._is_beside(door, self.area)]
        is_over_a_hazard = any(isinstance(item, Hazard) for item in barrier.objects) and bool(doors)
        if barrier.objects and (reached or ways_in or is_over_a_hazard or not barrier.is_walled):
            message = f"{problem}: the way is blocked by {', '.join(barrier.names)}. {barrier.remedy(world.body)}"
            yield Finding("navigation", message, (*ids, *barrier.names), barrier.line, at=barrier.at)
        elif doors:
            message = f"{problem}: no open door leads to it from the rest. Add one with door()."
            yield Finding("navigation", message, ids, room.line)
        else:
            yield Finding("navigation", f"{problem}: it has no door. Add one with door().", ids, room.line)

    def _island_findings(self, islands: list[shapely.Polygon], blocked: list[Door]) -> Iterator[Finding]:
        """Large regions are errors. Of lesser ones only the largest is a warning, as a wood may have dozens."""
        world, space = self._world, self._space
        large = large_area(space)
        seen = 0
        for island in islands:
            hollow = self._is_hollow(island)
            if (hollow and island.area < _LARGEST_HOLLOW) or self._is_shut_off(island) or _is_near(island, blocked):
                continue
            barrier = barrier_between(space, self._terrain, self.area, island)
            # Nobody walls a place in by accident, and an imported map is as it is.
            is_inherent = {item.id for item in world.imported}.issuperset(item.id for item in barrier.objects)
            is_error = island.area >= large and not barrier.is_walled and not (world.imported and is_inherent)
            is_error = is_error and not hollow and not self._is_outside(island)
            spot = island.representative_point()
            cause = f" by {', '.join(barrier.names)}" if barrier.objects else ""
            message = (
                f"{island.area:.0f} m² of floor around ({spot.x:.1f}, {spot.y:.1f}) is cut off from the rest{cause}, "
                f"so the agent never goes there. {barrier.remedy(world.body)}"
            )
            if is_error or not seen:
                severity: Severity = "error" if is_error else "warning"
                yield Finding("navigation", message, barrier.names, barrier.line, severity, barrier.at)
            seen += 1
            if island.area < large or seen == _MOST_ISLANDS:
                return

    def _doors(self, room: Room) -> list[Door]:
        walls = shapely.LinearRing(room.outline)
        return [door for door in self._world.doors if walls.distance(shapely.Point(door.centre)) < 0.1]

    def _is_beside(self, door: Door, region: shapely.Geometry) -> bool:
        return bool(shapely.dwithin(region, shapely.Point(door.centre), self._space.radius + 0.2))

    def _is_shut_off(self, island: shapely.Polygon) -> bool:
        """Whether a region lies beyond a closed door: across it from the agent, or outside the rooms."""
        doors = [door for door in self._world.doors if door.closed and self._is_beside(door, island)]
        if any(self._is_beside(door, self.area) for door in doors):
            return True
        return bool(doors and self._world.rooms and not _areas([island], self._world.rooms).any())

    def _is_hollow(self, island: shapely.Polygon) -> bool:
        """Whether a region is the inside of one object, such as a bath or a skip. The ground under a crown is not."""
        space = self._space
        around = (item for item in bordering(space, island).values() if not is_boundary(item))
        outlines = (space.pieces[[owner is item for owner in space.owners]] for item in around)
        return any(shapely.multipolygons(pieces).convex_hull.covers(island) for pieces in outlines)

    def _is_outside(self, island: shapely.Polygon) -> bool:
        """Whether a region is spare ground round rooms that the agent is in, and that have no open way out."""
        floors = shapely.union_all([shapely.Polygon(room.outline) for room in self._world.rooms])
        return bool(floors.covers(self.area) and not floors.intersects(island))


def _is_near(island: shapely.Polygon, doors: list[Door]) -> bool:
    return any(shapely.dwithin(island, shapely.Point(door.centre), _BEHIND_A_DOOR) for door in doors)


def _areas(regions: Sequence[shapely.Polygon], rooms: Sequence[Room]) -> Floats:
    """How much of each region (a row) lies in each room (a column)."""
    areas = np.zeros((len(regions), len(rooms)))
    if areas.size:
        shapes, floors = np.array(regions), np.array([shapely.Polygon(room.outline) for room in rooms])
        row, column = shapely.STRtree(floors).query(shapes)
        areas[row, column] = shapely.area(shapely.intersection(shapes[row], floors[column]))
    return areas
