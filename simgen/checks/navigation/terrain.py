"""Raised ground: slopes, steps, stairs and storeys. The robot drives on the flat, so it can reach none of them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from simgen.nav.free_space import Obstacle
from simgen.scene.assets.catalogue import built_in_catalogue
from simgen.scene.assets.tables import load_room_kinds
from simgen.scene.geometry import top_of
from simgen.world.assets import UPRIGHT, Part
from simgen.world.findings import Finding, Severity
from simgen.world.ground import Hazard
from simgen.world.outlines import bounding_rectangles, part_outline, silhouette, to_world
from simgen.world.surfaces import face_normals, part_triangles
from simgen.world.world import SceneObject, World

MAX_NAMED = 4
"""The most objects that a navigation finding names."""

# What a person can walk on, in metres and degrees. A crack is the gap between two treads.
_MAX_STEP = 0.35
_MAX_SLOPE = 45.0
_MAX_CRACK = 0.05
_MIN_TREAD_DEPTH = 0.15
# A piece of raised ground is an error if it is this share of all the floor, raised or not.
_ERROR_SHARE = 1 / 3
# In kg. Furniture this heavy stands on a floor, and not on a table.
_HEAVY_MASS = 15.0
_MAX_FINDINGS = 8
_GROUND_NAME = re.compile(
    r"(^|_)(floor|storey|story|level|mezzanine|balcony|landing|terrace|deck|platform|stage|dock|bridge|footbridge"
    r"|walkway|ramp|slope|incline|hill|hillside|mound|plateau|terrain|ground|stair|staircase|stairway|step)s?[_\d]*$"
)


@dataclass(frozen=True, eq=False)
class _Tread:
    """A face of an object that is level enough to walk on, seen from above, and the heights that it spans."""

    owner: SceneObject
    area: shapely.Geometry
    low: float
    high: float


class Terrain:
    """The surfaces of a world's objects that are meant as ground.

    A surface is ground if a person could walk up to it, by steps of up to 35 cm and slopes of up to 45 degrees; if its
    object's name ends in a word for ground, such as "ramp"; or if furniture of 15 kg or more stands on it.
    Built-in assets and imported objects are never ground.
    """

    def __init__(self, world: World) -> None:
        self.body = world.body
        self._world = world
        self._built_in = built_in_catalogue().designs

    def includes(self, item: Obstacle) -> bool:
        """Whether an obstacle is raised ground."""
        return not isinstance(item, Hazard) and item.id in self._ground_ids

    def explain_climb(self, item: Obstacle) -> str | None:
        """Why the robot cannot drive over raised ground or a low step, with a remedy. None for any other obstacle."""
        if isinstance(item, Hazard):
            return None
        top = top_of(item)
        is_a_step = top <= _MAX_STEP and item.position[2] <= self.body.clearance and item.category not in self._built_in
        if not (is_a_step or self.includes(item)):
            return None
        remedy = "Lay a flat region() in its place, or leave a level way past it."
        return f"{item.id} rises to {top:.2f} m. {self._cannot_climb} {remedy}"

    def findings(self, floor_area: float, large: float) -> Iterator[Finding]:
        """A finding for each piece of raised ground that is at least `large`. Areas are as in `_standing_area`."""
        measured = [(self._standing_area(patch), patch) for patch in self._patches]
        measured = sorted((each for each in measured if each[0] >= large), key=lambda each: -each[0])
        total = floor_area + sum(area for area, _ in measured)
        for area, patch in measured[:_MAX_FINDINGS]:
            severity: Severity = "error" if area >= _ERROR_SHARE * total else "warning"
            largest_first = sorted(patch, key=lambda tread: -tread.area.area)
            names = tuple(dict.fromkeys(tread.owner.id for tread in largest_first))[:MAX_NAMED]
            message = (
                f"{area:.0f} m² on {', '.join(names)} ({area / total:.0%} of all the floor) rises to "
                f"{max(tread.high for tread in patch):.2f} m and is out of reach. {self._cannot_climb} "
                "Put what it should visit at ground level, as a region() or a room()."
            )
            yield Finding("navigation", message, names, largest_first[0].owner.line, severity)

    @property
    def _cannot_climb(self) -> str:
        return (
            "The robot cannot climb slopes, steps or stairs: "
            f"it drives over nothing higher than {self.body.clearance:g} m."
        )

    @cached_property
    def _ground_ids(self) -> set[str]:
        named = {item.id for item in self._candidates if _GROUND_NAME.search(item.category)}
        return named | {tread.owner.id for patch in self._patches for tread in patch}

    @cached_property
    def _candidates(self) -> list[SceneObject]:
        program_objects = self._world.objects[len(self._world.imported) :]
        return [item for item in program_objects if not item.is_wall and item.category not in self._built_in]

    @cached_property
    def _patches(self) -> list[list[_Tread]]:
        """The connected pieces of raised ground that are wide enough for the body."""
        treads = [tread for item in self._candidates for tread in _treads(item) if tread.high > self.body.clearance]
        tree = shapely.STRtree([tread.area for tread in treads])
        seen: set[int] = set()
        patches = []
        for first in range(len(treads)):
            if first in seen or not self._is_ground(treads[first]):
                continue
            seen.add(first)
            frontier = [treads[first]]
            patch = []
            while frontier:
                tread = self._with_headroom(frontier.pop())
                if tread is None:
                    continue
                patch.append(tread)
                for index in tree.query(tread.area, "dwithin", _MAX_CRACK).tolist():
                    other = treads[index]
                    is_within_a_step = other.low <= tread.high + _MAX_STEP and other.high >= tread.low - _MAX_STEP
                    if index not in seen and is_within_a_step:
                        seen.add(index)
                        frontier.append(other)
            if patch and self._standing_area(patch):
                patches.append(patch)
        return patches

    def _is_ground(self, tread: _Tread) -> bool:
        """Whether a tread is ground in itself, and not only because it is a step from another."""
        if tread.low <= _MAX_STEP or _GROUND_NAME.search(tread.owner.category):
            return True
        on_its_level = (item for item in self._heavy_furniture if abs(item.position[2] - tread.high) <= _MAX_CRACK)
        return any(shapely.contains_xy(tread.area, *item.position[:2]) for item in on_its_level)

    @cached_property
    def _heavy_furniture(self) -> list[SceneObject]:
        raised = [
            item for item in self._world.objects if item.position[2] > _MAX_STEP and item.asset.mass >= _HEAVY_MASS
        ]
        rules = [rule for kind in load_room_kinds().values() for rule in kind.furniture if not rule.on_top_of]
        furniture = {asset for rule in rules for asset in rule.assets}
        return [item for item in raised if item.category in furniture]

    def _with_headroom(self, tread: _Tread) -> _Tread | None:
        """The part of a tread that no object stands on or hangs over. None if too little is left to stand on."""
        low = tread.high + _MAX_CRACK
        high = tread.high + self.body.height
        near = (self._world.objects[index] for index in self._footprints.query(tread.area, "intersects"))
        is_level = tread.high - tread.low < 1e-6
        # The rest of a slope rises beside each of its faces, and covers none of them.
        overhead = [item for item in near if is_level or item is not tread.owner]
        covers = [shapely.polygons(ring) for item in overhead for ring in silhouette(item, low, high)]
        if not covers:
            return tread
        uncovered = tread.area.difference(shapely.union_all(covers))
        if uncovered.area < 0.9 * tread.area.area and uncovered.buffer(-_MIN_TREAD_DEPTH / 2).is_empty:
            return None
        return _Tread(tread.owner, uncovered, tread.low, tread.high)

    @cached_property
    def _footprints(self) -> shapely.STRtree:
        return shapely.STRtree(shapely.polygons(bounding_rectangles(self._world.objects)))

    def _standing_area(self, patch: list[_Tread]) -> float:
        """The area, in m², in which the body's centre could be on some treads, with the cracks between them closed."""
        closed = shapely.union_all(shapely.buffer([tread.area for tread in patch], _MAX_CRACK / 2, join_style="mitre"))
        return float(closed.buffer(-_MAX_CRACK / 2 - self.body.radius).area)


def _treads(item: SceneObject) -> Iterator[_Tread]:
    for part in item.asset.parts:
        if part.material not in ("water", "leaves") and sorted(part.size)[1] >= _MIN_TREAD_DEPTH:
            yield from _part_treads(item, part)


def _part_treads(item: SceneObject, part: Part) -> Iterator[_Tread]:
    if part.turn == UPRIGHT and part.shape in ("box", "cylinder"):
        if (ring := part_outline(part)) is not None:
            top = item.position[2] + part.top
            yield _Tread(item, shapely.polygons(to_world(item, ring)), top, top)
        return
    faces = to_world(item, part_triangles(part))
    normals = face_normals(faces)
    min_upward = math.cos(math.radians(_MAX_SLOPE)) * np.linalg.norm(normals, axis=1) - 1e-9
    for face in faces[(normals[:, 2] >= min_upward) & (normals[:, 2] > 1e-9)]:
        yield _Tread(item, shapely.polygons(face[:, :2]), float(face[:, 2].min()), float(face[:, 2].max()))
