"""Floor plans of known geometry, drawn as people draw them. It shares no code with the tracer."""

import io
import itertools
import math
import random
from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

import simgen
from simgen.scene.floor_plan.building import design_building
from simgen.scene.sandbox import run_program

Point = tuple[float, float]
_FINE = 2
"""Pictures are drawn this many times too large and then reduced, for smooth edges."""
_FILLS = ("#f6d7b0", "#cfe5c3", "#c3d9f0", "#f3c9cf", "#e4d9f2", "#fbf0b4", "#d8b98c", "#a9c9d9")


@dataclass(frozen=True)
class Hole:
    """A door or a window, in a wall that runs at `yaw` degrees."""

    centre: Point
    yaw: float
    width: float

    @property
    def ends(self) -> np.ndarray:
        half = self.width / 2 * np.array([math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))])
        return np.array([self.centre - half, self.centre + half])


@dataclass(frozen=True)
class Plan:
    """A floor plan: rooms by name, in metres, with the south-west corner of the building at the origin."""

    rooms: dict[str, shapely.Polygon]
    doors: list[Hole]
    windows: list[Hole] = field(default_factory=list)

    @property
    def size(self) -> Point:
        return tuple(shapely.total_bounds(list(self.rooms.values()))[2:].tolist())


@dataclass(frozen=True)
class Style:
    """The way that a plan is drawn.

    Walls are `outer` and `inner` metres thick, and other lines `fine` pixels. `side` is the picture's, in pixels.
    Lines other than walls have the colour `pale`, if there is one. A window has `panes` lines. With `glazing`, some
    outer walls are windows from end to end or around a corner. A `faint` share of the walls is drawn in a paler ink.
    Single strokes stop up to `short` metres before their corners.
    """

    outer: float = 0.15
    inner: float = 0.15
    fine: float = 1.0
    side: int = 900
    hollow: bool = False
    swings: bool = False
    arcs: bool = True
    windows: bool = False
    labels: bool = False
    dimensions: bool = False
    furniture: bool = False
    fills: bool = False
    border: bool = False
    freehand: bool = False
    photo: bool = False
    scan: bool = False
    hatched: bool = False
    glazing: bool = False
    panes: int = 3
    faint: float = 0.0
    short: float = 0.0
    pale: str | None = None
    ink: str = "#000000"
    paper: str = "#ffffff"


def plan_of_family(family: str, seed: int) -> Plan:
    """The rooms, doors and windows that a built-in family has for a seed."""
    building = design_building(run_program(simgen.load_family(family).program, seed, {}), seed)
    x, y = np.min([corner for outline in building.rooms.values() for corner in outline], axis=0)
    doors, windows = (
        [Hole((each.centre[0] - x, each.centre[1] - y), each.yaw, each.width) for each in holes]
        for holes in (building.doors, building.windows)
    )
    return Plan(
        {name: shapely.Polygon(np.subtract(each, (x, y))) for name, each in building.rooms.items()}, doors, windows
    )


def slanted(plan: Plan, rng: random.Random) -> Plan:
    """The plan with its east end sheared, so that the walls there, inner and outer, lean by 3° to 25°.

    Half of the plans also have their north-west corner cut off.
    """
    width, depth = plan.size
    offsets = sorted({x for room in plan.rooms.values() for x, _ in room.exterior.coords})
    fixed = max(x for x in offsets if x <= rng.choice((0.5, 0.9)) * width)
    lean = min(math.tan(math.radians(rng.uniform(3, 25))), 0.8 * (width - fixed) / depth)
    is_leaning_east = rng.random() < 0.5

    def moved(points: np.ndarray) -> np.ndarray:
        x, y = points.T
        height = y if is_leaning_east else depth - y
        return np.column_stack([x + lean * height * ((x - fixed) / (width - fixed)).clip(0), y]).round(6)

    def moved_hole(hole: Hole) -> Hole:
        start, end = moved(hole.ends)
        yaw = math.degrees(math.atan2(*(end - start)[::-1]))
        return Hole(tuple(((start + end) / 2).tolist()), yaw, hole.width)

    corner = shapely.Polygon([(-1, depth + 1), (-1, depth - 2.3), (2.3, depth + 1)])
    is_near = any(corner.distance(shapely.Point(door.centre)) < 0.7 for door in plan.doors)
    if is_near or rng.random() < 0.5 or sum(room.intersects(corner) for room in plan.rooms.values()) != 1:
        corner = shapely.Polygon()
    rooms = {name: shapely.transform(room - corner, moved) for name, room in plan.rooms.items()}
    windows = [each for each in plan.windows if not shapely.dwithin(corner, shapely.LineString(each.ends), 0.1)]
    return Plan(rooms, [moved_hole(door) for door in plan.doors], [moved_hole(window) for window in windows])


def _with_glazing(plan: Plan, rng: random.Random) -> Plan:
    """Two rooms get a window along the whole of an outer wall, and one outer corner a window around it."""
    floor = shapely.union_all(list(plan.rooms.values())).simplify(1e-3)
    outer = [room.boundary & floor.boundary for room in plan.rooms.values()]
    chains = [part.simplify(1e-3) for lines in outer for part in shapely.get_parts(shapely.line_merge(lines))]
    sides = [np.array(ends) for chain in chains for ends in itertools.pairwise(chain.coords)]
    spans = rng.sample(sides, 2)
    corners = np.array(floor.exterior.coords[:-1])
    index = rng.randrange(len(corners))
    for other in (corners[index - 1], corners[(index + 1) % len(corners)]):
        share = min(1, 1.3 / math.dist(other, corners[index]))
        spans.append(np.array([corners[index], corners[index] + share * (other - corners[index])]))
    windows = list(plan.windows)
    for start, end in spans:
        span = shapely.LineString([start, end])
        if not any(span.dwithin(shapely.LineString(door.ends), 0.1) for door in plan.doors):
            yaw = math.degrees(math.atan2(*(end - start)[::-1]))
            windows.append(Hole(tuple(((start + end) / 2).tolist()), yaw, span.length))
    return replace(plan, windows=windows)


def draw_style(name: str, rng: random.Random) -> Style:
    """One of the `STYLES`, with its weights and its size sampled at random."""
    side = rng.randint(700, 1400)
    wall = rng.uniform(0.1, 0.22)
    line = rng.uniform(0.025, 0.05)
    details = {"swings": True, "windows": True, "labels": True}
    full = {**details, "dimensions": True, "furniture": True, "side": side}
    outer = rng.uniform(0.2, 0.32)
    if name in HARD_STYLES:
        pale = "#" + f"{rng.randint(170, 220):x}" * 3
        pen = rng.uniform(2.5, 5)
        return {
            "pale windows": Style(outer, 0.12, side=side, windows=True, glazing=True, panes=1, pale=pale),
            "estate agent": Style(outer, 0.12, glazing=True, fills=True, ink="#404040", pale="#909090", **full),
            "slanted": Style(outer, 0.12, side=side, pale=pale, **details),
            "slanted double": Style(outer, 0.15, 1.5, side, hollow=True, **details),
            "slanted sketch": Style(0, 0, pen, side, labels=True, freehand=True),
            "faint walls": Style(wall, wall, side=side, faint=0.25, **details),
            "faint sketch": Style(0, 0, pen, side, labels=True, freehand=True, faint=0.3),
            "corner gaps": Style(0, 0, pen, side, labels=True, short=0.35),
            "hatched": Style(outer, 0.15, 1.5, side, hollow=True, hatched=True, **details),
            "scan": Style(outer, 0.12, scan=True, glazing=True, pale="#808080", paper="#f2f0ea", **full),
        }[name]
    return {
        "solid": Style(wall, wall, side=side),
        "thin": Style(line, line, side=side, labels=True),
        "small": Style(wall, wall, side=rng.randint(250, 400)),
        "architect": Style(outer, rng.uniform(0.1, 0.14), **full),
        "double": Style(outer, rng.uniform(0.12, 0.18), rng.uniform(1.2, 2), side, hollow=True, **details),
        "blueprint": Style(wall, wall, ink="#eef4ff", paper="#1c4587", **full),
        "coloured": Style(outer, 0.12, fills=True, ink="#3c3c3c", **full),
        "one pen": Style(0, 0, rng.uniform(2, 3.5), side, swings=True, labels=True),
        "leaves": Style(0, 0, rng.uniform(2, 3.5), side, swings=True, arcs=False),
        "sketch": Style(0, 0, rng.uniform(2.5, 6), side, labels=True, freehand=True, ink="#23306e"),
        "photo": Style(wall, wall, 1.5, photo=True, paper="#ece6d8", ink="#202020", **full),
        "sketch photo": Style(
            0, 0, rng.uniform(3, 6), side, swings=True, labels=True, freehand=True, photo=True, ink="#303038"
        ),
        "sheet": Style(outer, 0.12, border=True, **full),
        "double furnished": Style(outer, 0.15, 1.5, hollow=True, **full),
    }[name]


HARD_STYLES = (
    *("pale windows", "estate agent", "slanted", "slanted double", "slanted sketch", "faint walls", "faint sketch"),
    *("corner gaps", "hatched", "scan"),
)
STYLES = (
    *("solid", "thin", "small", "architect", "double", "blueprint", "coloured", "one pen", "sketch", "photo"),
    *("sketch photo", "leaves", "sheet", "double furnished"),
    *HARD_STYLES,
)


def draw_plan(plan: Plan, style: Style, seed: int = 0) -> Image.Image:
    rng = random.Random(seed)
    return _PlanPainter(_with_glazing(plan, rng) if style.glazing else plan, style, rng).draw()


class _PlanPainter:
    """An image on which one plan is drawn in one style."""

    def __init__(self, plan: Plan, style: Style, rng: random.Random) -> None:
        self.plan = plan
        self.style = style
        self.rng = rng
        self.margin = max(plan.size) * (0.2 if style.border else 0.13)
        self.zoom = _FINE * style.side / (max(plan.size) + 2 * self.margin)
        size = [round((side + 2 * self.margin) * self.zoom) for side in plan.size]
        self.image = Image.new("RGB", (size[0], size[1]), style.paper)
        self.pen = ImageDraw.Draw(self.image)
        self.floor = shapely.union_all(list(plan.rooms.values()))

    def draw(self) -> Image.Image:
        plan = self.plan
        style = self.style
        for room in plan.rooms.values() if style.fills else ():
            self.pen.polygon(self.pixels(room.exterior.coords), self.rng.choice(_FILLS))
        for name, room in plan.rooms.items():
            if style.furniture:
                self.furnish(room)
            if style.labels:
                self.write(room.representative_point().coords[0], name.rstrip("_0123456789").replace("_", " ").title())
        self.walls()
        if style.faint:
            self.fade()
        for door in plan.doors if style.swings else ():
            self.swing(door)
        for window in plan.windows if style.windows else ():
            normal = (window.ends[1] - window.ends[0])[::-1] * (-1, 1) / window.width
            for shift in (-0.5, 0, 0.5) if style.panes == 3 else (0,):
                self.line(window.ends + shift * style.outer * normal)
        if style.dimensions:
            self.dimensions()
        if style.border:
            width, depth = plan.size
            edge = 0.85 * self.margin
            self.line(shapely.box(-edge, -edge, width + edge, depth + edge).exterior.coords, 4)
            self.line(shapely.box(0.6 * width, -edge, width + edge, -0.55 * edge).exterior.coords, 4)
            self.write((0.85 * width, -0.78 * edge), "GROUND FLOOR 1:100")
        image = self.image.reduce(_FINE)
        if style.scan:
            return _scanned(image, self.rng)
        return _photographed(image, self.rng) if style.photo else image

    def pixels(self, points) -> list[Point]:
        top = self.plan.size[1] + self.margin
        return [((x + self.margin) * self.zoom, (top - y) * self.zoom) for x, y in points]

    def line(self, points, weight: float = 1) -> None:
        width = round(_FINE * self.style.fine * weight)
        self.pen.line(self.pixels(points), self.style.pale or self.style.ink, width, "curve")

    def write(self, at: Point, text: str) -> None:
        font = ImageFont.load_default(max(9 * _FINE, 0.27 * self.zoom))
        self.pen.text(self.pixels([at])[0], text, self.style.ink, font, "mm")

    def walls(self) -> None:
        plan = self.plan
        style = self.style
        holes = [*plan.doors, *(plan.windows if style.windows else ())]
        lines = shapely.union_all([room.boundary for room in plan.rooms.values()])
        if not style.outer:
            cuts = shapely.union_all([shapely.LineString(hole.ends).buffer(0.01, cap_style="flat") for hole in holes])
            for part in shapely.get_parts(shapely.line_merge(lines.difference(cuts)).simplify(1e-3)):
                points = shapely.get_coordinates(part)
                for a, b in itertools.pairwise(points):
                    ends = self.shortened(a, b, cuts) if style.short else (a, b)
                    self.line(self.wobbly(*ends) if style.freehand else ends)
            return
        square = {"join_style": "mitre", "cap_style": "square"}
        solid = lines.buffer(style.inner / 2, **square) | self.floor.boundary.buffer(style.outer / 2, **square)
        for hole in holes:
            solid -= shapely.LineString(hole.ends).buffer(style.outer / 2 + 0.01, cap_style="flat")
        mask = Image.new("1", self.image.size)
        for part in sorted(shapely.get_parts(solid), key=lambda part: -part.envelope.area):
            for index, ring in enumerate((part.exterior, *part.interiors)):
                ImageDraw.Draw(mask).polygon(self.pixels(ring.coords), index == 0)
        self.image.paste(style.paper if style.hollow else style.ink, mask=mask)
        for ring in shapely.get_parts(solid.boundary) if style.hollow else ():
            self.line(ring.coords)
        width, depth = plan.size
        for x in np.arange(-depth - 1, width + 1, 0.18) if style.hatched else ():
            for part in shapely.get_parts(shapely.LineString([(x, -1), (x + depth + 2, depth + 1)]) & solid):
                self.line(part.coords, 0.7)

    def shortened(self, a: np.ndarray, b: np.ndarray, doorways: shapely.Geometry) -> list[np.ndarray]:
        """A stroke that stops before some of its corners."""
        length = math.dist(a, b)
        ends = []
        for end, other in ((a, b), (b, a)):
            is_short = self.rng.random() < 0.4 and not doorways.dwithin(shapely.Point(end), 0.05)
            short = min(self.rng.uniform(0, self.style.short), 0.2 * length) if is_short else 0
            ends.append(end + (other - end) * short / length)
        return ends

    def fade(self) -> None:
        """Some sides of rooms lose most of their contrast."""
        mask = Image.new("L", self.image.size)
        sides = [ends for room in self.plan.rooms.values() for ends in itertools.pairwise(room.exterior.coords)]
        for ends in self.rng.sample(sides, math.ceil(self.style.faint * len(sides) / 2)):
            band = shapely.LineString(ends).buffer(0.25, cap_style="flat")
            ImageDraw.Draw(mask).polygon(self.pixels(band.exterior.coords), self.rng.randint(150, 210))
        self.image.paste(self.style.paper, mask=mask)

    def wobbly(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """A line by hand: it starts and stops a little off its marks, and wanders on the way."""
        rng = self.rng
        unit = max(self.plan.size) / 100
        length = math.dist(a, b)
        forward = (b - a) / length
        short = min(0.9 * unit, 0.2 * length)
        along = np.linspace(-rng.uniform(-short, 1.6 * short), length + rng.uniform(-short, 1.6 * short), 40)
        drift = np.linspace(rng.gauss(0, 0.3), rng.gauss(0, 0.3), 40) * min(1, length / (15 * unit))
        waves = sum(size * np.sin(along / (span * unit) + rng.uniform(0, 7)) for size, span in ((0.25, 6), (0.08, 1.5)))
        return a + np.outer(along, forward) + np.outer((drift + waves) * unit, (-forward[1], forward[0]))

    def swing(self, door: Hole) -> None:
        hinge, shut = door.ends[:: self.rng.choice((1, -1))]
        arm = shut - hinge
        side = self.rng.choice((1, -1))
        normal = side * np.array([-arm[1], arm[0]])
        if not self.floor.contains(shapely.Point(door.centre + normal / 2)):
            normal = -normal
        angles = np.linspace(0, math.pi / 2, 20) if self.style.arcs else np.array([math.pi / 2])
        self.line([hinge, *(hinge + np.outer(np.cos(angles), arm) + np.outer(np.sin(angles), normal))[::-1]])

    def furnish(self, room: shapely.Polygon) -> None:
        """Beds, cupboards and tables, most of them touching a wall."""
        rng = self.rng
        free = room.buffer(-self.style.inner / 2, join_style="mitre")
        west, south, east, north = free.bounds
        for door in self.plan.doors:
            free -= shapely.Point(door.centre).buffer(1.1)
        for _ in range(6):
            w, d = rng.choice(((1.6, 2.0), (2.0, 0.9), (0.6, 1.8), (1.2, 0.7), (0.5, 0.5)))
            x = rng.choice((west, east - w, rng.uniform(west, east - w)))
            y = rng.choice((south, north - d, rng.uniform(south, north - d)))
            if free.buffer(1e-6).covers(piece := shapely.box(x, y, x + w, y + d)):
                self.line(piece.exterior.coords)
                self.line(piece.centroid.buffer(0.3 * min(w, d)).exterior.coords)
                free -= piece.buffer(0.3)

    def dimensions(self) -> None:
        width, depth = self.plan.size
        out = 0.4 * self.margin
        marks = sorted({round(room.bounds[0], 2) for room in self.plan.rooms.values()} | {width})
        self.line([(-0.2, depth + out), (width + 0.2, depth + out)])
        self.line([(-out, -0.2), (-out, depth + 0.2)])
        for x in marks:
            self.line([(x, depth + 0.25), (x, depth + out + 0.2)])
        for y in (0, depth):
            self.line([(0, y), (-out - 0.2, y)])
        for a, b in itertools.pairwise(marks):
            self.write(((a + b) / 2, depth + out + 0.25), f"{b - a:.2f}")


def _scanned(image: Image.Image, rng: random.Random) -> Image.Image:
    """Simulate a scan: slightly rotated, blurred, unevenly inked, speckled and compressed."""
    sheet = image.convert("L").rotate(rng.uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor=240)
    noise = np.random.default_rng(rng.randrange(10**6))
    toner = Image.fromarray(noise.uniform(0.45, 1, (8, 8)).astype(np.float32)).resize(sheet.size)
    pixels = 240 - (240 - np.asarray(sheet.filter(ImageFilter.GaussianBlur(0.6)), float)) * np.asarray(toner)
    grain = noise.normal(0, 3, pixels.shape)
    specks = np.where(noise.random(pixels.shape) < 0.0005, 120, 0)
    pixels += grain - specks
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(stored := io.BytesIO(), "JPEG", quality=70)
    return Image.open(stored).convert("RGB")


def _photographed(image: Image.Image, rng: random.Random) -> Image.Image:
    """Simulate a photo: skewed on a dark desk, unevenly lit, blurred, noisy and compressed."""
    sheet = ImageOps.expand(image, max(image.size) // 14, "#5a4632")
    w, h = sheet.size
    quad = [value + rng.uniform(-0.02, 0.02) * min(w, h) for value in (0, 0, 0, h, w, h, w, 0)]
    sheet = sheet.transform(sheet.size, Image.Transform.QUAD, quad, Image.Resampling.BILINEAR, fillcolor="#5a4632")
    sheet = sheet.rotate(rng.uniform(-7, 7), Image.Resampling.BILINEAR, fillcolor="#5a4632")
    y, x = np.mgrid[0:h, 0:w] / max(w, h)
    light = 0.95 - 0.45 * np.hypot(x - rng.random(), y - rng.random()).clip(0, 1) ** 2
    light *= 1 - 0.2 / (1 + np.exp(-60 * (x + 0.4 * y - rng.uniform(0.4, 1))))
    pixels = np.asarray(sheet.filter(ImageFilter.GaussianBlur(0.7))) * light[..., None]
    pixels += np.random.default_rng(rng.randrange(10**6)).normal(0, 5, (h, w, 1))
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(stored := io.BytesIO(), "JPEG", quality=55)
    return Image.open(stored).convert("RGB")
