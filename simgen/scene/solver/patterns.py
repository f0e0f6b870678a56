"""Many copies of an object at once: in rows, along an edge, or scattered."""

import itertools
import math
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import shapely
import shapely.affinity

from simgen.scene.solver import poses
from simgen.scene.solver.areas import Area, Land
from simgen.scene.solver.boxes import bounding_boxes, encloses, transform_boxes
from simgen.scene.solver.layout import GAP
from simgen.scene.spec import MAX_OBJECTS, ObjectSpec, PatternSpec, Pose, SceneError

Put = Callable[[ObjectSpec, Iterable[tuple[Area, Pose]]], bool]
"""Places an object, with all that is related to it, at the first of some poses that will do."""

_SCATTER_TRIES = 120
_NUDGE = 0.2
_MOST_GIVEN = MAX_OBJECTS // 2


class Copier:
    """Lays out one pattern. Copy n of `desk_1` is `desk_1.n`."""

    def __init__(
        self, members: list[ObjectSpec], pattern: PatternSpec, land: Land, put: Put, rng: random.Random
    ) -> None:
        self.placed, self.needed = 0, pattern.least
        self._members, self._pattern, self._land, self._put, self._rng = members, pattern, land, put, rng
        self._known = {member.id: land.areas_for(member) for member in members}
        self._next = self._copy()

    def run(self) -> bool:
        """Whether there was room for as many as are needed."""
        if all(self._known.values()):
            {"rows": self._rows, "along": self._along, "scatter": self._scatter}[self._pattern.kind]()
        return self.placed >= self.needed

    @property
    def _areas(self) -> list[Area]:
        return self._known[str(self._next.template)]

    def _copy(self) -> ObjectSpec:
        member = self._rng.choice(self._members)
        return replace(member, id=f"{member.id}.{self.placed + 1}", template=member.id)

    def _try(self, options: Iterable[tuple[Area, Pose]]) -> bool:
        """A large member may find no place where a small one would, so a miss draws another too."""
        found = self.placed < self._pattern.most and self._put(self._next, options)
        self.placed += found
        if found or len(self._members) > 1:
            self._next = self._copy()
        return found

    def _scatter(self) -> None:
        rng, pattern, areas = self._rng, self._pattern, self._land.suited(self._next, self._areas)
        wanted, sizes = pattern.most, [area.size for area in areas]
        if pattern.density is not None:
            wanted = int(pattern.density * sum(sizes) / 100 + rng.random())
            wanted, self.needed = (min(wanted, _MOST_GIVEN), 0) if self._land.is_given else (wanted, wanted)
            if wanted > MAX_OBJECTS:
                message = f"That density asks for {wanted:,} objects, and a world may hold {MAX_OBJECTS:,}. Lower it."
                raise SceneError(message, self._next.line)
        clumps = [(area, area.point(rng)) for area in rng.choices(areas, sizes, k=pattern.clumps)]
        spread = 0.2 * math.sqrt(sum(sizes) / max(1, pattern.clumps))

        def options(order: ObjectSpec) -> Iterator[tuple[Area, Pose]]:
            if not clumps:
                yield from poses.in_spaces(order, areas, self._land, rng, _SCATTER_TRIES)
                return
            for attempt in range(_SCATTER_TRIES):
                (area, (x, y)), sigma = rng.choice(clumps), spread * (1 + attempt / 20)
                yield area, (rng.gauss(x, sigma), rng.gauss(y, sigma), 0.0, poses.yaw_in(order, area, rng))

        misses = 0
        while self.placed < wanted and misses < 3 * len(self._members):
            misses = 0 if self._try(options(self._next)) else misses + 1

    def _along(self) -> None:
        rng, pattern = self._rng, self._pattern
        lines = max((poses.verges(member, self._land) for member in self._members), key=len)
        for verge in rng.sample(lines, len(lines)):
            first, last = verge.ends(self._next)
            cursor = (last - first) % max(pattern.spacing, verge.room_for(self._next) + GAP) / 2
            while (
                self.placed < pattern.most and (at := verge.ends(self._next)[0] + cursor) <= verge.ends(self._next)[1]
            ):
                step = max(pattern.spacing, verge.room_for(self._next) + GAP)
                pose = verge.pose(self._next, at, rng)
                left_empty = rng.random() < pattern.gaps
                if left_empty or self._try([(self._land.area_at(*pose[:2], self._areas), pose)]) or pattern.spacing:
                    cursor += step
                else:
                    cursor += _NUDGE

    def _rows(self) -> None:
        pattern = self._pattern
        for area in self._areas:
            usual = 0.0 if area.whole else min(pattern.aisle, 0.3 if self._land.is_given else 1.5)
            margin = usual if pattern.margin is None else pattern.margin
            inner = area.part(area.floor.buffer(GAP / 2 - max(margin, GAP), join_style="mitre"))
            for pose in self._slots(inner) if inner.size else ():
                if self.placed == pattern.most:
                    return
                if self._rng.random() >= pattern.gaps:
                    fits = encloses(inner.edges, transform_boxes(bounding_boxes(self._next.asset).whole, *pose)[0])
                    self._try([(area, pose)] if fits else [])

    def _slots(self, area: Area) -> Iterator[Pose]:
        """Row by row, with their backs in line. Rows mostly run the long way, and share out the space left over."""
        pattern, (x0, y0, x1, y1) = self._pattern, area.floor.bounds
        bulks = [bounding_boxes(member.asset) for member in self._members]
        depth, width = max(b.front + b.back for b in bulks) + GAP, max(b.width for b in bulks) + GAP
        row, pitch = depth * (2 if pattern.double else 1), max(width, pattern.spacing)
        yaw = self._members[0].yaw
        if yaw is None:
            lengthwise = self._rng.random() < 0.7 or min(x1 - x0, y1 - y0) < 2 * row + pattern.aisle
            yaw = 90.0 * ((x1 - x0 > y1 - y0) == lengthwise) + 180 * self._rng.randrange(2)
        u0, v0, u1, v1 = shapely.affinity.rotate(area.floor, -yaw, origin=(0, 0)).bounds
        rows = int((u1 - u0 + pattern.aisle) / (row + pattern.aisle))
        aisle = min(1.5 * pattern.aisle, (u1 - u0 - rows * row) / max(1, rows - 1))
        start = (u0 + u1 - rows * row - (rows - 1) * aisle) / 2
        offsets = (index * pitch + index // pattern.run * pattern.aisle for index in itertools.count())
        columns = list(itertools.takewhile(lambda offset: offset + width <= v1 - v0, offsets))
        cos, sin = math.cos(math.radians(yaw)), math.sin(math.radians(yaw))
        for index, side, column in itertools.product(range(rows), (1, -1) if pattern.double else (1,), columns):
            backs = start + index * (row + aisle) + row - depth
            u = backs + side * (bounding_boxes(self._next.asset).back + GAP / 2)
            v = (v0 + v1 - columns[-1]) / 2 + column
            yield u * cos - v * sin, u * sin + v * cos, 0.0, float(yaw + (180 if side < 0 else 0))
