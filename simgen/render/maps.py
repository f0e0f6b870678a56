"""A world from above: as SVG with paths on it, or as a video frame with the agent on it."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from PIL import Image, ImageDraw

from simgen.core.kernel import Bytes, Floats
from simgen.nav.metrics import drop_stationary
from simgen.render.geometry import GROUND_COLOUR, floor_colour, triangulate
from simgen.world.assets import Vec2, Vec3
from simgen.world.ground import find_hazards
from simgen.world.outlines import silhouette
from simgen.world.world import World

_FRAME = 512
_WATER, _PIT = "#7fb2cc", "#6b543c"


def _plan(world: World) -> Iterator[tuple[Floats, str]]:
    """Filled outlines, in the order in which to draw them: the ground, the floors, hazards and obstacles."""
    x0, y0, x1, y1 = world.bounds
    yield np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]), GROUND_COLOUR
    for room in world.rooms:
        yield np.array(room.outline), floor_colour(room.kind)
    for hazard in find_hazards(world):
        for triangle in triangulate(hazard.area):
            yield triangle, _WATER if hazard.is_water else _PIT
    for item in world.objects:
        for ring in silhouette(item, world.body.clearance, world.body.height):
            yield ring, "#44403c" if item.fixed else "#8c857c"


def render_map(world: World) -> Image.Image:
    return MapRenderer(world).map


class MapRenderer:
    """Square frames of one world. The map is drawn once."""

    def __init__(self, world: World) -> None:
        x0, y0, x1, y1 = world.bounds
        self._middle = np.array([x0 + x1, y0 + y1]) / 2
        self._scale = 0.96 * _FRAME / max(x1 - x0, y1 - y0)
        self._radius = max(3.0, world.body.radius * self._scale)
        self.map = Image.new("RGB", (_FRAME, _FRAME), "#fafaf8")
        for points, fill in _plan(world):
            ImageDraw.Draw(self.map).polygon(self._pixels(points), fill)

    def frame(self, pose: Vec3, goal: Vec2) -> Bytes:
        """The map with the agent in blue, a line along its heading, and the goal in green."""
        image = self.map.copy()
        pen, (x, y) = ImageDraw.Draw(image), self._pixels(np.array(pose[:2]))
        heading, nose = math.radians(pose[2]), 2 * self._radius
        pen.circle(self._pixels(np.array(goal)), self._radius, "#15803d")
        pen.circle((x, y), self._radius, "#1d63c9")
        pen.line((x, y, x + nose * math.cos(heading), y - nose * math.sin(heading)), "#1d63c9", 3)
        return np.array(image)

    def _pixels(self, points: Floats) -> list[float]:
        return list(((points - self._middle) * (self._scale, -self._scale) + _FRAME / 2).ravel())


def map_svg(world: World, route: Floats, paths: Sequence[tuple[Floats, str]], success_distance: float) -> str:
    """The obstacles within the body's height, the shortest `route` dashed, and each path in its colour."""
    x0, y0, x1, y1 = world.bounds
    pen = max(x1 - x0, y1 - y0) / 150
    shapes = [_polygon(points, fill) for points, fill in _plan(world)]
    (start_x, start_y), (goal_x, goal_y) = route[0], route[-1]
    shapes.append(f'<circle cx="{goal_x:.2f}" cy="{goal_y:.2f}" r="{success_distance:g}" fill="#15803d" opacity=".2"/>')
    shapes.append(_line(route, "#1c1917", pen / 2, f' stroke-dasharray="{2 * pen:.2f}"'))
    shapes += [_line(path, colour, pen, "") for path, colour in paths]
    outline = f'stroke="#1c1917" stroke-width="{pen / 2:.3f}"'
    for x, y, fill in ((start_x, start_y, "#ffffff"), (goal_x, goal_y, "#15803d")):
        shapes.append(f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{2.5 * pen:.2f}" fill="{fill}" {outline}/>')
    frame = f"{x0 - 0.1:g} {-y1 - 0.1:g} {x1 - x0 + 0.2:g} {y1 - y0 + 0.2:g}"
    return f'<svg viewBox="{frame}" role="img"><g transform="scale(1 -1)">{"".join(shapes)}</g></svg>'


def _points(points: Iterable[Iterable[float]]) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)


def _polygon(points: Iterable[Iterable[float]], fill: str) -> str:
    return f'<polygon points="{_points(points)}" fill="{fill}"/>'


def _line(path: Floats, colour: str, width: float, extra: str) -> str:
    moved = drop_stationary(path)
    return (
        f'<polyline points="{_points(moved)}" fill="none" stroke="{colour}" '
        f'stroke-width="{width:.3f}" stroke-linejoin="round"{extra}/>'
    )
