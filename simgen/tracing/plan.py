"""A picture as a traced plan in metres, to which any rooms can be compared."""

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
from simgen.tracing.comparison import Comparison, compare_with_drawing
from simgen.tracing.labels import Labels, read_labels
from simgen.tracing.layout import TracedLayout, make_layout
from simgen.tracing.overlay import draw_numbers, draw_overlay
from simgen.tracing.request import parse_plan_request
from simgen.tracing.rooms import TracedRooms
from simgen.tracing.scale import PlanScale, find_scale
from simgen.tracing.tracer import trace
from simgen.world.world import Door


@dataclass(frozen=True)
class LaidOver:
    """The `rooms`, by name, and the `doors` of a building in a drawing's pixels, and how they differ from it."""

    rooms: dict[str, Polygon]
    doors: list[LineString]
    comparison: Comparison


@dataclass(frozen=True)
class TracedPlan:
    """A `picture`, the `outline` that was traced in it, and that outline as a `layout` at some `scale`."""

    picture: bytes
    outline: TracedRooms
    scale: PlanScale
    layout: TracedLayout

    @property
    def rooms_in_drawing(self) -> list[Polygon]:
        return [self.layout.in_drawing(room) for room in self.layout.rooms]

    def compare(self, rooms: list[Polygon]) -> Comparison:
        """How rooms, in the drawing's pixels, differ from it. The size that the request gives plays no part."""
        return compare_with_drawing(self.outline.drawing, rooms, find_scale(self.outline, None, "").metres[0])

    def overlay(self, laid: LaidOver) -> bytes:
        return draw_overlay(self.picture, self.outline.drawing, laid.rooms, laid.doors, laid.comparison)

    def read_labels(self, client: ModelClient) -> Labels:
        numbered = draw_numbers(self.picture, self.outline.drawing, self.rooms_in_drawing)
        return read_labels(client, numbered, len(self.layout.rooms))

    def lay_over(self, building: Building) -> LaidOver:
        """A building with some rooms, over the traced rooms or over those and the missing ones, as fits better."""
        traced = self.rooms_in_drawing
        choices = [self._stretched(building, traced)]
        if choices[0].comparison.lost_rooms and (missing := self.compare(traced).missing):
            choices.append(self._stretched(building, traced + missing))
        return min(choices, key=lambda each: each.comparison.lost_rooms)

    def _stretched(self, building: Building, over: list[Polygon]) -> LaidOver:
        low, high = shapely.total_bounds([Polygon(each) for each in building.rooms.values()]).reshape(2, 2)
        start, stop = shapely.total_bounds(over).reshape(2, 2)

        def moved(shape: shapely.Geometry) -> shapely.Geometry:
            return shapely.transform(shape, lambda points: start + (points - low) * (stop - start) / (high - low))

        doors = [moved(span_of(door)) for door in building.doors]
        rooms = {name: moved(Polygon(corners)) for name, corners in building.rooms.items()}
        return LaidOver(rooms, doors, self.compare(list(rooms.values())))


def trace_plan(picture: bytes, request: str = "") -> TracedPlan:
    """The plan in a PNG, at the size that a request gives. Raises `InputError` if there is none."""
    _, measure = parse_plan_request(request, load_catalogue(), load_room_kinds())
    outline = trace(picture)
    scale = find_scale(outline, measure, request)
    return TracedPlan(picture, outline, scale, make_layout(outline, scale.metres))


def building_of(family: Family, seed: int = 0) -> Building:
    """The rooms and doors of a program, without its furniture. Raises `SceneError` if it gives none."""
    return design_building(run_program(family.program, seed, {}, family.skills or ()), seed)


def span_of(door: Door) -> LineString:
    half = door.width / 2 * np.array([math.cos(math.radians(door.yaw)), math.sin(math.radians(door.yaw))])
    return LineString([door.centre - half, door.centre + half])
