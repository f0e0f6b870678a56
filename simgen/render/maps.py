"""Flat maps of a world: an SVG with paths, a video frame with the agent, and a plot of its free space."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import shapely
from PIL import Image, ImageDraw

from simgen.core.kernel import Bytes, Floats
from simgen.nav.free_space import FreeSpace, boundary_rings
from simgen.nav.metrics import drop_stationary
from simgen.render.geometry import GROUND_COLOUR, floor_colour, triangulate
from simgen.world.assets import Vec2, Vec3
from simgen.world.ground import find_hazards
from simgen.world.outlines import silhouette
from simgen.world.world import World

_FRAME_SIDE = 512
_WATER_COLOUR, _PIT_COLOUR = "#7fb2cc", "#6b543c"
_FIXED_COLOUR, _LOOSE_COLOUR = "#44403c", "#8c857c"
_AGENT_COLOUR, _GOAL_COLOUR = "#1d63c9", "#15803d"
_LINE_COLOUR = "#1c1917"


def _map_polygons(world: World) -> Iterator[tuple[Floats, str]]:
    """Filled outlines, in the order in which to draw them: the ground, the floors, hazards and obstacles."""
    x0, y0, x1, y1 = world.bounds
    yield np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]), GROUND_COLOUR
    for room in world.rooms:
        yield np.array(room.outline), floor_colour(room.kind)
    for hazard in find_hazards(world):
        for triangle in triangulate(hazard.area):
            yield triangle, _WATER_COLOUR if hazard.is_water else _PIT_COLOUR
    for item in world.objects:
        for ring in silhouette(item, world.body.clearance, world.body.height):
            yield ring, _FIXED_COLOUR if item.fixed else _LOOSE_COLOUR


def render_map(world: World) -> Image.Image:
    """Draw the floors, the hazards and the obstacles within the body's height, in a square."""
    return MapRenderer(world).map


class MapRenderer:
    """A renderer of square video frames of one world. Their background, `map`, is drawn once."""

    def __init__(self, world: World) -> None:
        x0, y0, x1, y1 = world.bounds
        self._middle = np.array([x0 + x1, y0 + y1]) / 2
        self._pixels_per_metre = 0.96 * _FRAME_SIDE / max(x1 - x0, y1 - y0)
        self._radius = max(3.0, world.body.radius * self._pixels_per_metre)
        self.map = Image.new("RGB", (_FRAME_SIDE, _FRAME_SIDE), "#fafaf8")
        for points, fill in _map_polygons(world):
            ImageDraw.Draw(self.map).polygon(self._to_pixels(points), fill)

    def frame(self, pose: Vec3, goal: Vec2) -> Bytes:
        """Draw the map with the agent in blue, a line along its heading, and the goal in green."""
        image = self.map.copy()
        draw = ImageDraw.Draw(image)
        x, y = self._to_pixels(np.array(pose[:2]))
        heading = math.radians(pose[2])
        length = 2 * self._radius
        draw.circle(self._to_pixels(np.array(goal)), self._radius, _GOAL_COLOUR)
        draw.circle((x, y), self._radius, _AGENT_COLOUR)
        draw.line((x, y, x + length * math.cos(heading), y - length * math.sin(heading)), _AGENT_COLOUR, 3)
        return np.array(image)

    def _to_pixels(self, points: Floats) -> list[float]:
        scale = (self._pixels_per_metre, -self._pixels_per_metre)
        return list(((points - self._middle) * scale + _FRAME_SIDE / 2).ravel())


def map_svg(world: World, route: Floats, paths: Sequence[tuple[Floats, str]], success_distance: float) -> str:
    """An SVG of the obstacles within the body's height, the shortest `route` dashed, and each path in its colour."""
    x0, y0, x1, y1 = world.bounds
    width = max(x1 - x0, y1 - y0) / 150
    start, goal = route[0], route[-1]
    outline = f'stroke="{_LINE_COLOUR}" stroke-width="{width / 2:.3f}"'
    shapes = [f'<polygon points="{_svg_points(points)}" fill="{fill}"/>' for points, fill in _map_polygons(world)]
    shapes.append(_svg_circle(goal, f"{success_distance:g}", _GOAL_COLOUR, 'opacity=".2"'))
    shapes.append(_svg_line(route, _LINE_COLOUR, width / 2, f' stroke-dasharray="{2 * width:.2f}"'))
    shapes += [_svg_line(path, colour, width) for path, colour in paths]
    shapes.append(_svg_circle(start, f"{2.5 * width:.2f}", "#ffffff", outline))
    shapes.append(_svg_circle(goal, f"{2.5 * width:.2f}", _GOAL_COLOUR, outline))
    view_box = f"{x0 - 0.1:g} {-y1 - 0.1:g} {x1 - x0 + 0.2:g} {y1 - y0 + 0.2:g}"
    return f'<svg viewBox="{view_box}" role="img"><g transform="scale(1 -1)">{"".join(shapes)}</g></svg>'


def _svg_points(points: Iterable[Iterable[float]]) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)


def _svg_circle(centre: Floats, radius: str, fill: str, attributes: str) -> str:
    return f'<circle cx="{centre[0]:.2f}" cy="{centre[1]:.2f}" r="{radius}" fill="{fill}" {attributes}/>'


def _svg_line(path: Floats, colour: str, width: float, attributes: str = "") -> str:
    return (
        f'<polyline points="{_svg_points(drop_stationary(path))}" fill="none" stroke="{colour}" '
        f'stroke-width="{width:.3f}" stroke-linejoin="round"{attributes}/>'
    )


_LEGEND = {"blocked": "#57534e", "free, but out of reach": "#f5c26b", "within reach": "#d6ead7"}


def reachable_floor(world: World, space: FreeSpace) -> shapely.Geometry:
    """The floor that the body can cover, from the starts of the episodes."""
    starts = shapely.MultiPoint([episode.start[:2] for episode in world.episodes])
    entered = shapely.MultiPolygon([region for region in space.regions if region.intersects(starts)])
    return entered.buffer(space.radius, quad_segs=2).intersection(space.floor)


def free_space_png(world: World, space: FreeSpace) -> bytes:
    """Plot the blocked, the free and the reachable floor, with the episodes' starts and goals."""
    # Matplotlib takes most of a second to import.
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch, PathPatch
    from matplotlib.path import Path

    x0, y0, x1, y1 = world.bounds
    aspect = float(np.clip((y1 - y0) / (x1 - x0), 0.3, 1.4))
    figure = Figure(figsize=(9, 8.2 * aspect + 0.9), dpi=120, layout="constrained")
    axes = figure.add_subplot(aspect="equal", xlim=(x0, x1), ylim=(y0, y1), xlabel="x, m", ylabel="y, m")
    for area, colour in zip((space.ground, space.floor, reachable_floor(world, space)), _LEGEND.values(), strict=True):
        outline = Path.make_compound_path(*(Path(ring, closed=True) for ring in boundary_rings(area)))
        axes.add_artist(PathPatch(outline, facecolor=colour, linewidth=0))
    handles: list[object] = [Patch(color=colour, label=label) for label, colour in _LEGEND.items()]
    ends = np.array([(episode.start[:2], episode.goal) for episode in world.episodes])
    for end, (label, colour) in enumerate((("starts", "#1d63c9"), ("goals", "#15803d"))):
        handles += axes.plot(*ends[:, end].T, ".", color=colour, label=label, markersize=4 if len(ends) > 9 else 12)
    figure.legend(handles=handles, loc="outside upper center", ncols=5, frameon=False)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", metadata={"Software": None})
    return buffer.getvalue()
