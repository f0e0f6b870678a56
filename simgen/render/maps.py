"""A world from above as SVG, with paths drawn on it."""

from collections.abc import Iterable, Sequence

import numpy as np

from simgen.kernel import Floats
from simgen.render.preview import GROUND_COLOUR, floor_colour
from simgen.world.shapes import silhouette
from simgen.world.world import World


def map_svg(world: World, route: Floats, paths: Sequence[tuple[Floats, str]], success_distance: float) -> str:
    """The obstacles within the body's height, the shortest `route` dashed, and each path in its colour."""
    x0, y0, x1, y1 = world.bounds
    pen = max(x1 - x0, y1 - y0) / 150
    shapes = [_polygon([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], GROUND_COLOUR)]
    shapes += [_polygon(room.outline, floor_colour(room.kind)) for room in world.rooms]
    for item in world.objects:
        rings = silhouette(item, world.body.clearance, world.body.height)
        shapes += [_polygon(ring, "#44403c" if item.fixed else "#8c857c") for ring in rings]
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
    moved = path[np.concatenate([[True], np.diff(path, axis=0).any(axis=1)])]
    return (
        f'<polyline points="{_points(moved)}" fill="none" stroke="{colour}" '
        f'stroke-width="{width:.3f}" stroke-linejoin="round"{extra}/>'
    )
