"""Draw the generation benchmark's floor plans, in agents/benchmark/plans, from their reference programs."""

import math
import random
from dataclasses import dataclass
from itertools import pairwise

import shapely
import yaml
from PIL import Image, ImageDraw, ImageFont

import simgen
from simgen.core.files.library import BUILT_IN

FOLDER = BUILT_IN / "agents/benchmark"
PIXELS = 480
MARGIN = 40
OVERSAMPLE = 3


@dataclass(frozen=True)
class ImageStyle:
    """The look of a plan. `stroke` and `shake` are in metres. `swings` are door leaves with their arcs."""

    paper: str
    ink: str
    stroke: float
    fills: tuple[str, ...] = ()
    labels: bool = False
    swings: bool = False
    shake: float = 0.0


# The four images of a split, in their order: plain, an estate agent's, a sketch and a blueprint.
STYLES = (
    ImageStyle("white", "black", 0.16),
    ImageStyle("white", "#333333", 0.18, fills=("#f6e7c8", "#d9ead3", "#d6e4f5"), labels=True, swings=True),
    ImageStyle("#f3efe4", "#39404f", 0.08, shake=0.035),
    ImageStyle("#17407c", "#eef4ff", 0.14, labels=True, swings=True),
)


def draw(world: simgen.World, style: ImageStyle) -> Image.Image:
    width, depth = world.bounds[2:]
    scale = OVERSAMPLE * PIXELS / max(width, depth)
    margin = OVERSAMPLE * MARGIN
    picture = Image.new("RGB", (round(width * scale) + 2 * margin, round(depth * scale) + 2 * margin), style.paper)
    pen = ImageDraw.Draw(picture)
    rng = random.Random(0)

    def pixel(x: float, y: float) -> tuple[float, float]:
        return margin + x * scale, margin + (depth - y) * scale

    floors = [shapely.Polygon(room.outline) for room in world.rooms]
    for floor, fill in zip(floors, style.fills, strict=False):
        pen.polygon([pixel(*point) for point in floor.exterior.coords], fill)
    walls = shapely.union_all([floor.exterior for floor in floors])
    walls -= shapely.union_all([shapely.Point(door.centre).buffer(door.width / 2) for door in world.doors])
    for wall in shapely.get_parts(walls):
        for ends in pairwise(wall.coords):
            points = shapely.LineString(ends).segmentize(0.7).coords
            line = shapely.LineString([[value + rng.uniform(-1, 1) * style.shake for value in p] for p in points])
            outline = line.buffer(style.stroke / 2, cap_style="square").exterior
            pen.polygon([pixel(*point) for point in outline.coords], style.ink)
    for door in world.doors if style.swings else ():
        yaw = math.radians(door.yaw)
        x, y = door.centre[0] - math.cos(yaw) * door.width / 2, door.centre[1] - math.sin(yaw) * door.width / 2
        angles = [yaw + step * math.pi / 32 for step in range(17)]
        arc = [pixel(x + door.width * math.cos(angle), y + door.width * math.sin(angle)) for angle in angles]
        pen.line([*arc, pixel(x, y)], style.ink, OVERSAMPLE)
    for room, floor in zip(world.rooms if style.labels else (), floors, strict=False):
        font = ImageFont.load_default(13 * OVERSAMPLE)
        pen.text(pixel(*floor.centroid.coords[0]), room.kind.replace("_", " ").title(), style.ink, font, anchor="mm")
    return picture.reduce(OVERSAMPLE).quantize(32)


def main() -> None:
    for path in sorted(FOLDER.glob("*.yaml")):
        cases = [case for case in yaml.safe_load(path.read_text(encoding="utf-8")).values() if "image" in case]
        for case, style in zip(cases, STYLES, strict=True):
            draw(simgen.Family(case["reference"]).build(), style).save(FOLDER / case["image"], optimize=True)


if __name__ == "__main__":
    main()
