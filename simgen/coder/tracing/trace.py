"""From a picture to the outline of the plan in it, or to a refusal."""

import numpy as np
import shapely

from simgen.coder.tracing.gaps import find_network
from simgen.coder.tracing.ink import EXTENT, Ink, find_ink
from simgen.coder.tracing.pens import Pen, pens
from simgen.coder.tracing.rooms import Outline, find_rooms
from simgen.errors import InputError

_MOST_INK = 0.35
_LEAST_FLOOR = 0.04 * EXTENT**2
_LEAST_WALL = 0.3
_ENOUGH = 3


def trace(png: bytes) -> Outline:
    """The ways to read the picture are tried in turn, until one gives a few rooms with doors."""
    ink = find_ink(png)
    if ink is None:
        raise _refusal("it is blank")
    if np.mean(ink > 0.25) > _MOST_INK:
        raise _refusal("it is not a line drawing")
    best = None
    for pen in pens(ink):
        outline = _read(ink, pen)
        if outline and (best is None or outline.merit > best.merit + 0.5):
            best = outline
        # Lighter lines are clutter, unless the heavy ones make no more than a shell.
        if best and best.merit >= _ENOUGH:
            break
    if best is None:
        raise _refusal("it has no straight walls that enclose a room")
    return best


def _read(ink: Ink, pen: Pen) -> Outline | None:
    outline = find_rooms(find_network(ink, pen))
    if outline is None or sum(room.area for room in outline.rooms) < _LEAST_FLOOR:
        return None
    floor = shapely.union_all(outline.rooms)
    walls = shapely.union_all([*(room.boundary for room in outline.rooms), *outline.walls])
    points = np.argwhere(pen.mask)[:, ::-1]
    points = shapely.points(points[:: len(points) // 2000 + 1])
    shapely.prepare([floor, walls])
    near = points[shapely.dwithin(floor, points, pen.thickness)]
    on_walls = shapely.dwithin(walls, near, 0.6 * pen.thickness + 10)
    return outline if len(near) and on_walls.mean() >= _LEAST_WALL else None


def _refusal(reason: str) -> InputError:
    return InputError(
        f"The offline coder traces drawn floor plans, and found none in the picture: {reason}. For a photo or a "
        "view of a place, choose a vision model with --model. For a robot's occupancy map, use simgen import."
    )
