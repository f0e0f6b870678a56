"""From a picture to the outline of the plan in it, or to a refusal."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import shapely
from PIL import Image
from scipy import ndimage

from simgen.core.errors import InputError
from simgen.core.kernel import Bytes
from simgen.tracing.binarize import EXTENT, Drawing, Ink, find_drawing
from simgen.tracing.marks import count_marked_rooms
from simgen.tracing.rooms import TracedRooms, find_rooms, has_door
from simgen.tracing.wall_graph import find_network, inked
from simgen.tracing.wall_mask import Pen, darker_pens, finer_pen, long_lines, pens

# Shares of the picture, and of its edges.
_MUCH_INK, _MOST_INK, _SHADED, _SQUARE = 0.22, 0.55, 0.03, 0.77
_LEAST_FLOOR = 0.04 * EXTENT**2
# Of the traced walls, this share must be drawn. Of the pen's ink in the building, and of all of it, these must be wall.
_LEAST_DRAWN, _LEAST_WITHIN, _LEAST_OF_ALL = 0.7, 0.4, 0.25
_LEAST_OF_FIGURE = 0.35
"""The rooms cover this much of the hull of all the lines that are joined to their walls."""
_LEAST_SQUARE = 0.35
"""This share of the length of the walls runs along x or y."""
_ENOUGH, _A_PHOTO, _MANY_FLAWS = 3, 2, 4
_AS_GOOD = 0.8
"""Textures and furniture add false rooms, so a reading without them wins with this share of the merit."""
_BLACK = 80
"""No channel of a black wall is this bright."""
# The greys that ROS gives to unknown and to free space.
_UNKNOWN, _FREE = 205, 254


@dataclass(frozen=True)
class _Signs:
    """The signs that a picture is a photo: a number `of_texture`, and whether it `has_slants` all over."""

    of_texture: int
    has_slants: bool

    @property
    def count(self) -> int:
        return self.of_texture + self.has_slants


def trace(png: bytes) -> TracedRooms:
    """The outline of the plan in a picture. Raises `InputError` if there is none."""
    with Image.open(io.BytesIO(png)) as image:
        grey, colours = np.asarray(image.convert("L")), np.asarray(image.convert("RGB"))
    if _is_an_occupancy_map(grey):
        raise InputError(
            "The picture is a robot's occupancy map, and not a drawn floor plan. "
            "Give its YAML file to simgen import, which keeps every obstacle."
        )
    drawing = find_drawing(grey)
    if drawing is None:
        raise _refusal("it is blank")
    signs = _signs_of_a_photo(drawing.ink)
    best = _best_reading(drawing) if signs.count < _A_PHOTO else None
    if signs.count and (black := _black_walls(colours)):
        # Without a texture, all that the black lacks is lines: a fine one that slants is grey.
        share = _AS_GOOD if signs.of_texture else 1
        if best is None or black.merit > share * best.merit:
            best = black
    if best is None:
        is_photo = signs.count >= _A_PHOTO
        raise _refusal("it is not a line drawing" if is_photo else "it has no straight walls round a room")
    return best


def _best_reading(drawing: Drawing) -> TracedRooms | None:
    """The best reading of the plain lines, unless paler or finer ones add rooms to it."""
    best, best_pen = _first_good_reading(drawing, pens(drawing.ink))
    if best and best_pen:
        best, best_pen = _without_clutter(drawing, best, best_pen)
    evened = drawing.evened()
    if best and best_pen and best.merit >= _ENOUGH:
        alike = [pen for pen in pens(evened) if pen.heavy == best_pen.heavy]
        fuller = [*alike[:1], finer_pen(drawing.ink, best_pen)] if best_pen.heavy else alike[-1:]
        others = [_fuller_reading(drawing, pen, best_pen) for pen in fuller]
    else:
        others = [_first_good_reading(drawing, pens(evened))[0]]
    for other in others:
        if _is_better(other, best):
            best = other
    return best and replace(best, marked_rooms=count_marked_rooms(best, drawing.ink))


def _first_good_reading(drawing: Drawing, choices: Iterable[Pen]) -> tuple[TracedRooms | None, Pen | None]:
    """The pens are tried in turn, until a heavy one gives a few rooms with doors."""
    best, best_pen = None, None
    for pen in choices:
        outline = _reading(drawing, pen)
        if _is_better(outline, best):
            best, best_pen = outline, pen
        # Lighter lines are clutter, unless the heavy ones make no more than a shell.
        if best and best.merit >= _ENOUGH and pen.heavy:
            break
    return best, best_pen


def _without_clutter(drawing: Drawing, best: TracedRooms, best_pen: Pen) -> tuple[TracedRooms, Pen]:
    """The reading of only the darkest lines, if the paler ones make furniture and rooms with no door."""
    for pen in darker_pens(drawing.ink):
        if best.flaws < _MANY_FLAWS:
            break
        outline = _reading(drawing, pen)
        if outline and outline.merit >= max(_ENOUGH, _AS_GOOD * best.merit) and outline.flaws < best.flaws:
            best, best_pen = outline, pen
    return best, best_pen


def _reading(drawing: Drawing, pen: Pen) -> TracedRooms | None:
    outline = find_rooms(find_network(drawing, pen), drawing)
    return outline if outline and _explains(outline, pen) else None


def _fuller_reading(drawing: Drawing, pen: Pen, plain: Pen) -> TracedRooms | None:
    """The reading of a pen that adds lines to a plain one, if most of those turn out to be walls, and not furniture."""
    added = np.argwhere(long_lines(pen.mask & ~ndimage.maximum_filter(plain.mask, 5)))
    if not added.size or (outline := _reading(drawing, pen)) is None:
        return None
    walls = shapely.union_all([room.boundary for room in outline.rooms]).buffer(pen.thickness / 2 + 10)
    return outline if shapely.contains_xy(walls, added[:, 1], added[:, 0]).mean() > 0.6 else None


def _is_better(outline: TracedRooms | None, best: TracedRooms | None) -> bool:
    if outline is None or best is None:
        return outline is not None
    # Lighter lines that add floor to a good reading are dimension lines, unless doors lead to all that they enclose.
    added = [room for room in outline.rooms if not shapely.intersects(best.rooms, room.representative_point()).any()]
    if best.merit >= _ENOUGH and not all(has_door(room, outline.doors) for room in added):
        return False
    # The front door may lead to a yard that they close off, but that runs on in strips along the walls.
    if best.merit >= _ENOUGH and best.door and any(_has_a_strip(room, best.door) for room in added):
        return False
    return outline.merit > best.merit + 0.5


def _has_a_strip(room: shapely.Polygon, door: float) -> bool:
    """Whether a long part of a room is narrower than a door."""
    wide = room.buffer(-door / 2, join_style="mitre").buffer(door / 2, join_style="mitre")
    return bool(room.area - wide.area > 2 * door**2)


def _black_walls(colours: Bytes) -> TracedRooms | None:
    """A plan with textured floors, read by its black alone. Photos have black too, so only a good reading counts."""
    drawing = find_drawing((colours.max(axis=2) * (255 / _BLACK)).clip(0, 255).astype(np.uint8))
    if drawing is None or _signs_of_a_photo(drawing.ink).count >= _A_PHOTO:
        return None
    outline = _best_reading(drawing)
    return outline if outline and outline.merit >= _ENOUGH else None


def _is_an_occupancy_map(grey: Bytes) -> bool:
    """Its solid blocks are outlined, and would pass for rooms."""
    shares = np.bincount(grey.ravel(), minlength=256) / grey.size
    unknown, free = shares[_UNKNOWN - 2 : _UNKNOWN + 1].max(), shares[_FREE]
    return bool(unknown > 0.005 and free > max(0.02, shares[255]) and unknown + free + shares[[0, 255]].sum() > 0.8)


def _signs_of_a_photo(ink: Ink) -> _Signs:
    """A plan may have much ink, textured floors or many slants, but a photo has more than one of those."""
    # The crop may take in pale lines far beyond the dark ones.
    for box in ndimage.find_objects(ndimage.maximum_filter(ink > 0.5, 49).astype(int)):
        ink = ink[box]
    is_uneven = ndimage.maximum_filter(ink, 5) - ndimage.minimum_filter(ink, 5) > 0.04
    shading = np.mean(is_uneven & ndimage.minimum_filter((ink > 0.1) & ~ndimage.maximum_filter(ink > 0.6, 5), 3))
    slopes = np.square(np.gradient(ndimage.gaussian_filter(ink, 1.5)))
    edges = slopes.sum(axis=0)
    is_square = edges[slopes.min(axis=0) < 0.04 * slopes.max(axis=0)].sum() > _SQUARE * edges.sum()
    cover = np.mean(ink > 0.45)
    of_texture = sum(map(bool, (cover > _MOST_INK, cover > _MUCH_INK, shading > _SHADED)))
    return _Signs(of_texture, has_slants=not is_square)


def _explains(outline: TracedRooms, pen: Pen) -> bool:
    """Whether the walls are in the picture and make up much of it. Some lines of any photo enclose something."""
    floor = shapely.union_all(outline.rooms)
    walls = shapely.union_all([*(room.boundary for room in outline.rooms), *outline.walls])
    along = shapely.get_coordinates(walls.segmentize(8))
    drawn = inked(ndimage.maximum_filter(outline.drawing.lines | pen.mask, 15), along).mean()
    pixels = np.argwhere(pen.mask)
    pixels = pixels[:: len(pixels) // 2000 + 1]
    points = shapely.points(pixels[:, ::-1])
    shapely.prepare([floor, walls])
    on_walls = shapely.dwithin(walls, points, 0.6 * pen.thickness + 10)
    within = on_walls | shapely.contains(floor, points)
    is_most = on_walls.sum() >= max(_LEAST_WITHIN * within.sum(), _LEAST_OF_ALL * len(points))
    parts = ndimage.label(pen.mask, np.ones((3, 3)))[0][tuple(pixels.T)]
    figure = shapely.multipoints(points[np.isin(parts, parts[on_walls])]).convex_hull
    is_large = floor.area >= max(_LEAST_FLOOR, _LEAST_OF_FIGURE * figure.area)
    sides = np.concatenate([np.abs(np.diff(room.exterior.coords, axis=0)) for room in outline.rooms])
    lengths = np.hypot(*sides.T)
    square = lengths[sides.min(axis=1) < 0.1 * lengths].sum() / lengths.sum()
    is_tangled = square < _LEAST_SQUARE or (square < _SQUARE and outline.clutter > len(outline.rooms) + 5)
    return bool(is_large and not is_tangled and is_most and drawn >= _LEAST_DRAWN and pen.thickness < EXTENT / 10)


def _refusal(reason: str) -> InputError:
    return InputError(
        f"The offline coder traces drawn floor plans, and found none in the picture: {reason}. "
        "For a photo or a view of a place, choose a vision model with --model."
    )
