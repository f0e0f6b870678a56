"""A traced plan in metres, to which the rooms of any program can be compared."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import LineString, Polygon

from simgen.generation.family import Family
from simgen.llm.client import ModelClient
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds
from simgen.scene.floor_plan.building import Building, design_building
from simgen.scene.sandbox import run_program
from simgen.tracing.comparison import PlanComparison, compare_with_drawing
from simgen.tracing.labels import PlanLabels, read_labels
from simgen.tracing.layout import TracedLayout, make_layout
from simgen.tracing.overlay import draw_numbers, draw_overlay
from simgen.tracing.request import PlanScale, estimate_scale, find_scale, parse_plan_request
from simgen.tracing.rooms import TracedRooms
from simgen.tracing.tracer import trace_rooms
from simgen.world.world import Door


@dataclass(frozen=True)
class AlignedBuilding:
    """The `rooms`, by name, and the `doors` of a building in a drawing's pixels, and how they differ from it."""

    rooms: dict[str, Polygon]
    doors: list[LineString]
    comparison: PlanComparison


@dataclass(frozen=True)
class TracedPlan:
    """A `picture`, the rooms that were `traced` in it, and their `layout` at some `scale`."""

    picture: bytes
    traced: TracedRooms
    scale: PlanScale
    layout: TracedLayout

    @property
    def rooms_in_drawing(self) -> list[Polygon]:
        """The rooms of the layout, in the drawing's pixels."""
        return [self.layout.to_drawing(room) for room in self.layout.rooms]

    def compare(self, rooms: list[Polygon]) -> PlanComparison:
        """Compare rooms, in the drawing's pixels, with it. The size that the request gives plays no part."""
        return compare_with_drawing(self.traced.drawing, rooms, estimate_scale(self.traced).metres[0])

    def overlay(self, aligned: AlignedBuilding) -> bytes:
        """Return a PNG of the picture with a building drawn over it."""
        return draw_overlay(self.picture, self.traced.drawing, aligned.rooms, aligned.doors, aligned.comparison)

    def read_labels(self, client: ModelClient) -> PlanLabels:
        """Ask a vision model for the labels of the rooms."""
        numbered = draw_numbers(self.picture, self.traced.drawing, self.rooms_in_drawing)
        return read_labels(client, numbered, len(self.layout.rooms))

    def align(self, building: Building) -> AlignedBuilding:
        """Stretch a building over the traced rooms, or over those and the missing ones if that loses fewer rooms."""
        rooms = self.rooms_in_drawing
        aligned = self._stretch(building, rooms)
        if aligned.comparison.lost_rooms and (missing := self.compare(rooms).missing):
            return min(aligned, self._stretch(building, rooms + missing), key=lambda each: each.comparison.lost_rooms)
        return aligned

    def _stretch(self, building: Building, target: list[Polygon]) -> AlignedBuilding:
        """Map the bounding box of a building onto that of some rooms."""
        low, high = shapely.total_bounds([Polygon(corners) for corners in building.rooms.values()]).reshape(2, 2)
        start, stop = shapely.total_bounds(target).reshape(2, 2)

        def to_drawing(shape: shapely.Geometry) -> shapely.Geometry:
            return shapely.transform(shape, lambda points: start + (points - low) * (stop - start) / (high - low))

        doors = [to_drawing(door_line(door)) for door in building.doors]
        rooms = {name: to_drawing(Polygon(corners)) for name, corners in building.rooms.items()}
        return AlignedBuilding(rooms, doors, self.compare(list(rooms.values())))


def trace_plan(picture: bytes, request: str = "") -> TracedPlan:
    """Trace the plan in a PNG, at the size that a request gives. Raises `InputError` if it shows none."""
    _, size = parse_plan_request(request, load_catalogue(), load_room_kinds())
    traced = trace_rooms(picture)
    scale = find_scale(traced, size, request)
    return TracedPlan(picture, traced, scale, make_layout(traced, scale.metres))


def building_of(family: Family, seed: int = 0) -> Building:
    """Return the rooms and doors of a program, without its furniture. Raises `SceneError` if it fails."""
    return design_building(run_program(family.program, seed, {}, family.skills or ()), seed)


def door_line(door: Door) -> LineString:
    """Return the line across a doorway."""
    half = door.width / 2 * np.array([math.cos(math.radians(door.yaw)), math.sin(math.radians(door.yaw))])
    return LineString([door.centre - half, door.centre + half])
