"""Drawing hulls and wedges from their planes.

A hull's table is the number n of its planes, then n of each of x, y, z and d. Inside it, `x X + y Y + z Z <= d` for
every plane, where X, Y and Z run from -1 to 1 across its box.
"""

from functools import lru_cache

import numpy as np

from simgen.kernel import Floats32, kernel
from simgen.render.vectors import dot, scaled
from simgen.sim.vision.canvas import ENDLESS, Canvas, Patch, blend, tile_index, tile_u, tile_v
from simgen.sim.vision.culling import Frame, turned
from simgen.sim.vision.lanes import (
    LANES,
    Lanes,
    Pointer,
    ahead,
    as_ints,
    as_longs,
    bits,
    bits_float,
    float_bits,
    lane_numbers,
    least,
    load,
    lowest_bit,
    most,
    spread,
    store,
    where,
)
from simgen.sim.vision.looks import lit
from simgen.sim.vision.solids import TOUCHING, draw_inside
from simgen.world.assets import Part, Shape, Vec3
from simgen.world.surfaces import part_triangles

# In scratch, each `_WORD` planes have a record: their three terms of nearness and their looks, field by field, and then
# two int64s with a bit for each plane that is a front, and for each that is a back.
_WORD = 64
_LOOKS, _FRONTS, _BACKS, _RECORD = 3 * _WORD, 4 * _WORD, 4 * _WORD + 2, 4 * _WORD + LANES

_THINNEST = 1e-4


@lru_cache(maxsize=1024)
def hull_table(shape: Shape, points: tuple[Vec3, ...]) -> Floats32:
    from scipy.spatial import ConvexHull, QhullError

    corners = np.array(points) * 2 if points else part_triangles(Part(shape, (2, 2, 2), (0, 0, 0), "")).reshape(-1, 3)
    try:
        planes = ConvexHull(corners).equations
    except QhullError:
        planes = ConvexHull(
            (corners[:, None] + _THINNEST * np.vstack([np.eye(3), -np.eye(3)])).reshape(-1, 3)
        ).equations
    _, distinct = np.unique(planes.round(5) + 0.0, axis=0, return_index=True)
    return np.concatenate([[len(distinct)], (planes[distinct] * (1, 1, 1, -1)).T.ravel()]).astype(np.float32)


@kernel
def draw_hull(
    canvas: Canvas, patch: Patch, unit: Frame, table: Pointer, look: int, label: int, scratch: Pointer
) -> None:
    """Nearnesses are compared as ints, which is quicker, and orders them rightly unless both are negative."""
    words = (int(table[0]) + _WORD - 1) // _WORD
    outside = _face_the_eye(canvas, unit, table, look, scratch)
    for row in range(patch.top, patch.bottom + 1):
        v = tile_v(canvas, row)
        for column in range(patch.left, patch.right + 1):
            u, index = tile_u(canvas, column), tile_index(canvas, row, column)
            before, enter, seen = float_bits(load(canvas.nearness, index)), float_bits(spread(ENDLESS)), spread(0)
            for word in range(words):
                planes = ahead(scratch, word * _RECORD)
                fronts = _mask(planes, _FRONTS)
                while fronts:
                    plane, fronts = lowest_bit(fronts), fronts & (fronts - 1)
                    nearness = _nearness(planes, plane, u, v)
                    seen, enter = where(nearness < enter, as_ints(planes)[_LOOKS + plane], seen), least(nearness, enter)
            if not bits(enter > before):
                continue
            leave = before
            for word in range(words):
                planes = ahead(scratch, word * _RECORD)
                backs = _mask(planes, _BACKS)
                while backs:
                    plane, backs = lowest_bit(backs), backs & (backs - 1)
                    leave = most(_nearness(planes, plane, u, v), leave)
            if not outside:
                draw_inside(canvas, index, bits_float(leave), look, label)
                continue
            hit = enter > leave
            store(as_ints(canvas.nearness), index, where(hit, enter, before))
            if canvas.coloured:
                blend(canvas.looks, index, hit, seen)
            if canvas.labelled:
                blend(canvas.labels, index, hit, label)


@kernel
def _mask(planes: Pointer, env_ids: int) -> int:
    return int(as_longs(ahead(planes, env_ids))[0])


@kernel
def _nearness(planes: Pointer, plane: int, u: Lanes, v: Lanes) -> Lanes:
    return float_bits(planes[plane] * u + (planes[_WORD + plane] * v + planes[2 * _WORD + plane]))


@kernel
def _face_the_eye(canvas: Canvas, unit: Frame, table: Pointer, look: int, scratch: Pointer) -> bool:
    """Fill the records in `scratch`. Gives whether the eye is outside the hull."""
    count, source, outside = int(table[0]), ahead(table, 1), False
    for first in range(0, count, _WORD):
        planes, fronts, backs = ahead(scratch, first // _WORD * _RECORD), 0, 0
        for at in range(0, min(_WORD, count - first), LANES):
            own = ahead(source, first + at)
            normal = (load(own, 0), load(own, count), load(own, 2 * count))
            gap, normal = load(own, 3 * count) - dot(normal, unit[3]), turned(unit, normal)
            is_front, real = gap < -TOUCHING, bits(lane_numbers() < count - first - at)
            fronts, backs = fronts | (bits(is_front) & real) << at, backs | (~bits(is_front) & real) << at
            terms = scaled(normal, 1.0 / where(is_front, gap, most(gap, TOUCHING)))
            store(planes, at, terms[0])
            store(planes, _WORD + at, terms[1])
            store(planes, 2 * _WORD + at, terms[2])
            if canvas.coloured:
                store(as_ints(planes), _LOOKS + at, lit(canvas, look, normal))
        as_longs(ahead(planes, _FRONTS))[0], as_longs(ahead(planes, _BACKS))[0] = fronts, backs
        outside = outside or fronts != 0
    return outside


@kernel
def hull_scratch(planes: int) -> int:
    """How many floats of scratch a hull needs."""
    return (planes // _WORD + 1) * _RECORD
