"""Many copies of an object at once: in rows, along an edge, or scattered."""

import itertools
import math
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import shapely
import shapely.affinity

from simgen.scene.geometry import Pose, cos_sin
from simgen.scene.solver.areas import FloorArea, FloorMap, preferred_areas
from simgen.scene.solver.boxes import bounding_boxes, encloses, transform_boxes
from simgen.scene.solver.layout import GAP
from simgen.scene.solver.poses import Candidate, guide_lines, in_areas, sample_yaw
from simgen.scene.spec import MAX_OBJECTS, ObjectSpec, PatternSpec, SceneError
from simgen.world.assets import Vec2

TryCandidates = Callable[[ObjectSpec, Iterable[Candidate]], bool]
"""Places an object, with all that is related to it, at the first candidate that fits. False if none fits."""

_SCATTER_SAMPLES = 120
_SCATTER_MISSES = 3
_MAX_SCATTERED_ON_A_BASE = MAX_OBJECTS // 2
# In metres. After a place along a line that is taken, the next one is tried this much further on.
_RETRY_STEP = 0.2


class PatternPlacer:
    """The placer of one pattern. Each copy samples one of the `templates`, and copy n of `desk_1` is `desk_1.n`.

    Attributes:
        placed: The number of copies so far.
        needed: The minimum number of copies that counts as success.
    """

    def __init__(
        self,
        templates: list[ObjectSpec],
        pattern: PatternSpec,
        floor_map: FloorMap,
        try_candidates: TryCandidates,
        rng: random.Random,
    ) -> None:
        self.placed = 0
        self.needed = pattern.least
        self._templates = templates
        self._pattern = pattern
        self._floor_map = floor_map
        self._try_candidates = try_candidates
        self._rng = rng
        self._areas_by_template = {template.id: floor_map.areas_for(template) for template in templates}
        self._next = self._new_copy()

    def run(self) -> bool:
        """Place the copies, and return whether there was room for as many as are needed."""
        if all(self._areas_by_template.values()):
            match self._pattern.kind:
                case "rows":
                    self._place_in_rows()
                case "along":
                    self._place_along()
                case "scatter":
                    self._scatter()
        return self.placed >= self.needed

    @property
    def _areas(self) -> list[FloorArea]:
        return self._areas_by_template[self._next.source_id]

    def _new_copy(self) -> ObjectSpec:
        template = self._rng.choice(self._templates)
        return replace(template, id=f"{template.id}.{self.placed + 1}", template=template.id)

    def _try_next(self, candidates: Iterable[Candidate]) -> bool:
        is_placed = self.placed < self._pattern.most and self._try_candidates(self._next, candidates)
        if is_placed:
            self.placed += 1
        # A large template may find no place where a small one would, so a miss also samples a new template.
        if is_placed or len(self._templates) > 1:
            self._next = self._new_copy()
        return is_placed

    def _scatter(self) -> None:
        rng = self._rng
        areas = preferred_areas(self._next, self._areas)
        sizes = [area.size for area in areas]
        wanted = self._pattern.most
        if self._pattern.density is not None:
            wanted = self._count_for_density(self._pattern.density, sum(sizes))
        centres = [(area, area.sample_point(rng)) for area in rng.choices(areas, sizes, k=self._pattern.clumps)]
        misses = 0
        while self.placed < wanted and misses < _SCATTER_MISSES * len(self._templates):
            if centres:
                candidates = self._near_centres(self._next, centres, sum(sizes))
            else:
                candidates = in_areas(self._next, areas, self._floor_map, rng, _SCATTER_SAMPLES)
            misses = 0 if self._try_next(candidates) else misses + 1

    def _count_for_density(self, density: float, floor_area: float) -> int:
        """The number of copies, rounded stochastically. Sets `needed` to it, or to 0 on a base, which cannot grow."""
        count = int(density * floor_area / 100 + self._rng.random())
        if self._floor_map.is_imported:
            self.needed = 0
            return min(count, _MAX_SCATTERED_ON_A_BASE)
        if count > MAX_OBJECTS:
            message = f"That density asks for {count:,} objects, and a world may hold {MAX_OBJECTS:,}. Lower it."
            raise SceneError(message, self._next.line)
        self.needed = count
        return count

    def _near_centres(
        self, spec: ObjectSpec, centres: list[tuple[FloorArea, Vec2]], floor_area: float
    ) -> Iterator[Candidate]:
        """Candidates from a mixture of Gaussians, whose standard deviation grows with each failed attempt."""
        rng = self._rng
        initial_std = 0.2 * math.sqrt(floor_area / len(centres))
        for attempt in range(_SCATTER_SAMPLES):
            area, (x, y) = rng.choice(centres)
            std = initial_std * (1 + attempt / 20)
            yield area, (rng.gauss(x, std), rng.gauss(y, std), 0.0, sample_yaw(spec, area, rng))

    def _place_along(self) -> None:
        rng = self._rng
        pattern = self._pattern
        lines = max((guide_lines(template, self._floor_map) for template in self._templates), key=len)
        for line in rng.sample(lines, len(lines)):
            first, last = line.limits(self._next)
            # What is left over is shared between the two ends.
            offset = (last - first) % max(pattern.spacing, line.length_taken(self._next) + GAP) / 2
            while self.placed < pattern.most:
                first, last = line.limits(self._next)
                if first + offset > last:
                    break
                pitch = max(pattern.spacing, line.length_taken(self._next) + GAP)
                pose = line.pose(self._next, first + offset, rng)
                is_gap = rng.random() < pattern.gaps
                is_placed = not is_gap and self._try_next([(self._floor_map.area_at(*pose[:2], self._areas), pose)])
                offset += pitch if is_gap or is_placed or pattern.spacing else _RETRY_STEP

    def _place_in_rows(self) -> None:
        pattern = self._pattern
        for area in self._areas:
            inner = area.subarea(area.floor.buffer(GAP / 2 - max(self._margin(area), GAP), join_style="mitre"))
            if not inner.size:
                continue
            for pose in self._row_poses(inner):
                if self.placed == pattern.most:
                    return
                if self._rng.random() >= pattern.gaps:
                    base = transform_boxes(bounding_boxes(self._next.asset).coarse, *pose)[0]
                    self._try_next([(area, pose)] if encloses(inner.edge_array, base) else [])

    def _margin(self, area: FloorArea) -> float:
        """The gap between rows and the edge of an area. By default a room keeps an aisle, and a region none."""
        if self._pattern.margin is not None:
            return self._pattern.margin
        if area.parent is not None:
            return 0.0
        return min(self._pattern.aisle, 0.3 if self._floor_map.is_imported else 1.5)

    def _row_poses(self, area: FloorArea) -> Iterator[Pose]:
        """The poses of each row in turn, with their backs in line. The rows share out the space that is left over.

        u runs the way that the objects face, and v along a row.
        """
        pattern = self._pattern
        boxes = [bounding_boxes(template.asset) for template in self._templates]
        depth = max(each.depth for each in boxes) + GAP
        width = max(each.width for each in boxes) + GAP
        sides = (1, -1) if pattern.double else (1,)
        row_depth = depth * len(sides)
        yaw = self._templates[0].yaw
        if yaw is None:
            yaw = self._sample_row_yaw(area, row_depth)
        u0, v0, u1, v1 = shapely.affinity.rotate(area.floor, -yaw, origin=(0, 0)).bounds
        row_count = int((u1 - u0 + pattern.aisle) / (row_depth + pattern.aisle))
        aisle = min(1.5 * pattern.aisle, (u1 - u0 - row_count * row_depth) / max(1, row_count - 1))
        first_u = (u0 + u1 - row_count * row_depth - (row_count - 1) * aisle) / 2
        pitch = max(width, pattern.spacing)
        offsets = (index * pitch + index // pattern.run * pattern.aisle for index in itertools.count())
        columns = list(itertools.takewhile(lambda offset: offset + width <= v1 - v0, offsets))
        cos, sin = cos_sin(yaw)
        for row, side, column in itertools.product(range(row_count), sides, columns):
            backs = first_u + row * (row_depth + aisle) + row_depth - depth
            u = backs + side * (bounding_boxes(self._next.asset).back + GAP / 2)
            v = (v0 + v1 - columns[-1]) / 2 + column
            yield u * cos - v * sin, u * sin + v * cos, 0.0, float(yaw + (180 if side < 0 else 0))

    def _sample_row_yaw(self, area: FloorArea, row_depth: float) -> float:
        """Rows mostly run the long way of an area, and always do if it is too narrow for two."""
        x0, y0, x1, y1 = area.floor.bounds
        is_lengthwise = self._rng.random() < 0.7 or min(x1 - x0, y1 - y0) < 2 * row_depth + self._pattern.aisle
        runs_along_x = (x1 - x0 > y1 - y0) == is_lengthwise
        return (90.0 if runs_along_x else 0.0) + 180 * self._rng.randrange(2)
