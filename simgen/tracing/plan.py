"""A traced plan in metres, the comparison of a program's rooms with it, and overlays on its picture."""

import io
import math
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont
from shapely import LineString, Polygon

from simgen.generation.family import Family
from simgen.llm.client import ModelClient
from simgen.scene.assets.catalogue import load_catalogue
from simgen.scene.assets.tables import load_room_kinds
from simgen.scene.floor_plan.building import Building, design_building
from simgen.scene.sandbox import run_program
from simgen.tracing.binarize import Drawing
from simgen.tracing.comparison import PlanComparison, compare_with_drawing
from simgen.tracing.labels import PlanLabels, read_labels
from simgen.tracing.layout import TracedLayout, make_layout
from simgen.tracing.request import PlanScale, estimate_scale, find_scale, parse_plan_request
from simgen.tracing.rooms import TracedRooms
from simgen.tracing.tracer import trace_rooms
from simgen.world.world import Door

# In pixels.
_MIN_SIDE = 1200
_LEGEND_HEIGHT = 40
_COLOURS = {"room": (0, 90, 255), "door": (0, 170, 60), "missing": (235, 0, 0), "merged": (255, 140, 0)}


class _Canvas:
    """A picture at a legible size, to be drawn on in the coordinates of its `Drawing`."""

    def __init__(self, png: bytes, drawing: Drawing) -> None:
        with Image.open(io.BytesIO(png)) as picture:
            self._zoom = max(1.0, _MIN_SIDE / max(picture.size))
            size = round(picture.width * self._zoom), round(picture.height * self._zoom)
            self.image = picture.convert("RGB").resize(size, Image.Resampling.LANCZOS)
        self._drawing = drawing

    def fill(self, shape: Polygon, colour: tuple[int, int, int], opacity: int) -> None:
        ImageDraw.Draw(self.image, "RGBA").polygon(self._pixels(shape.exterior), (*colour, opacity))

    def line(self, line: LineString, colour: tuple[int, int, int], width: int) -> None:
        ImageDraw.Draw(self.image).line(self._pixels(line), colour, width)

    def label(self, room: Polygon, text: str) -> None:
        """Write text in the upper part of a room, to avoid the drawing's own label in the middle."""
        west, south, east, north = room.bounds
        upper = shapely.clip_by_rect(room, west, north - 0.4 * (north - south), east, north)
        position = self._pixels(upper.representative_point())[0]
        font = ImageFont.load_default(17)
        draw = ImageDraw.Draw(self.image)
        draw.text(position, text, _COLOURS["room"], font, anchor="mm", stroke_width=3, stroke_fill="white")

    def _pixels(self, shape: shapely.Geometry) -> list[tuple[float, float]]:
        points = self._drawing.to_picture(shapely.get_coordinates(shape)) * self._zoom
        return [(x, y) for x, y in points.tolist()]


def draw_overlay(
    png: bytes, drawing: Drawing, rooms: dict[str, Polygon], doors: list[LineString], comparison: PlanComparison
) -> bytes:
    """Return a PNG of the picture with the rooms by name, their doors, the rooms that were lost, and a legend."""
    canvas = _Canvas(png, drawing)
    canvas.image = Image.blend(canvas.image, Image.new("RGB", canvas.image.size, "white"), 0.4)
    for shape in comparison.missing:
        canvas.fill(shape, _COLOURS["missing"], opacity=110)
    for parts in comparison.merged.values():
        for shape in parts:
            canvas.fill(shape, _COLOURS["merged"], opacity=110)
            canvas.line(shape.exterior, _COLOURS["merged"], width=3)
    for room in rooms.values():
        canvas.fill(room, _COLOURS["room"], opacity=22)
        canvas.line(room.exterior, _COLOURS["room"], width=3)
    for door in doors:
        canvas.line(door, _COLOURS["door"], width=9)
    for name, room in rooms.items():
        canvas.label(room, name)
    return _encode_png(_add_legend(canvas.image))


def draw_numbers(png: bytes, drawing: Drawing, rooms: list[Polygon]) -> bytes:
    """Return a PNG of the picture with the outline of each room and its number, from #1."""
    canvas = _Canvas(png, drawing)
    for number, room in enumerate(rooms, 1):
        canvas.line(room.exterior, _COLOURS["room"], width=2)
        canvas.label(room, f"#{number}")
    return _encode_png(canvas.image)


def _add_legend(image: Image.Image) -> Image.Image:
    sheet = Image.new("RGB", (max(image.width, 520), image.height + _LEGEND_HEIGHT), "white")
    sheet.paste(image)
    draw = ImageDraw.Draw(sheet)
    middle = image.height + _LEGEND_HEIGHT // 2
    for index, (meaning, colour) in enumerate(_COLOURS.items()):
        left = 20 + 125 * index
        draw.rectangle((left, middle - 8, left + 16, middle + 8), colour)
        draw.text((left + 24, middle), meaning, "black", ImageFont.load_default(17), anchor="lm")
    return sheet


def _encode_png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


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
        """Compare rooms, given in the drawing's pixels, with the drawing. Any size in the request is ignored."""
        return compare_with_drawing(self.traced.drawing, rooms, estimate_scale(self.traced).metres[0])

    def overlay(self, aligned: AlignedBuilding) -> bytes:
        """Return a PNG of the picture with a building drawn over it."""
        return draw_overlay(self.picture, self.traced.drawing, aligned.rooms, aligned.doors, aligned.comparison)

    def read_labels(self, client: ModelClient) -> PlanLabels:
        """Ask a vision model for the labels of the rooms."""
        numbered = draw_numbers(self.picture, self.traced.drawing, self.rooms_in_drawing)
        return read_labels(client, numbered, len(self.layout.rooms))

    def align(self, building: Building) -> AlignedBuilding:
        """Fit a building to the traced rooms' bounds, which include the missing rooms if that loses fewer rooms."""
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
    """Trace the plan in a PNG, at the size that a request gives. Raise `InputError` if there is no plan in it."""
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
