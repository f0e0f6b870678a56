"""Finding what is written or drawn inside the rooms of a plan, which the tracer does not read."""

import numpy as np
import shapely
from scipy import ndimage

from simgen.tracing.binarize import Ink
from simgen.tracing.rooms import TracedRooms

_FAINTEST = 0.3
# In pixels. Smaller pieces of ink are noise, and a room with less ink in all has no label.
_SMALLEST_PIECE, _LEAST_INK = 10, 40
_WALL_REACH = 4
_DOOR_SWING = 1.2
"""A door's leaf and arc lie within this many of its widths of the middle of the doorway."""


def count_marked_rooms(outline: TracedRooms, ink: Ink) -> int:
    """The number of rooms with ink that is part of no wall and no door, such as a label or a furniture symbol."""
    pieces, count = ndimage.label(ink > _FAINTEST, np.ones((3, 3)))
    pixels = np.argwhere(pieces)
    piece_of_pixel = pieces[tuple(pixels.T)]
    x, y = pixels[:, 1], pixels[:, 0]

    walls = shapely.union_all([*(room.boundary for room in outline.rooms), *outline.walls]).buffer(_WALL_REACH)
    swings = shapely.union_all([door.centroid.buffer(_DOOR_SWING * door.length) for door in outline.doors])
    is_mark = np.bincount(piece_of_pixel, minlength=count + 1) >= _SMALLEST_PIECE
    is_mark[piece_of_pixel[shapely.contains_xy(walls, x, y)]] = False
    marked = is_mark[piece_of_pixel] & ~shapely.contains_xy(swings, x, y)
    return sum(int(shapely.contains_xy(room, x[marked], y[marked]).sum()) >= _LEAST_INK for room in outline.rooms)
