"""Drawing rooms over the picture that they were traced from, for a person or a vision model to compare."""

import io

import shapely
from PIL import Image, ImageDraw, ImageFont
from shapely import LineString, Polygon

from simgen.tracing.binarize import Drawing
from simgen.tracing.comparison import PlanComparison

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
        """Write in the upper part of a room, to keep clear of a label in its middle."""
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
