"""Drawing boxes, cylinders, cones and spheres exactly, with no triangles.

A solid is where some slabs overlap, and at most one quadric. A ray enters it at the least nearness at which it enters
any of them, and leaves at the greatest at which it leaves any. An eye inside a solid sees where rays leave it.

Drawing hulls and wedges from their planes.

A hull's table is the number n of its planes, then n of each of x, y, z and d. Inside it, `x X + y Y + z Z <= d` for
every plane, where X, Y and Z run from -1 to 1 across its box.

Drawing triangles: meshes, ceilings, and the paint on the floor.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from simgen.core.kernel import Floats32, kernel
from simgen.render.camera.culling import Frame, turned
from simgen.render.camera.framebuffer import ENDLESS, Canvas, Patch, blend, linear, negated, tile_index, tile_u, tile_v
from simgen.render.camera.shading import lit
from simgen.render.camera.simd import (
    LANES,
    Lanes,
    Pointer,
    Triple,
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
    root,
    spread,
    store,
    where,
)
from simgen.render.vectors import cross, dot, minus, moved, scaled
from simgen.world.assets import Part, Shape, Vec3
from simgen.world.surfaces import part_triangles

SHAPES = ("box", "cylinder", "cone", "sphere")
BOX, CYLINDER, CONE, SPHERE = range(len(SHAPES))

TOUCHING = 1e-7
"""An eye that is this near to a surface, as a share of the solid's size, is inside."""

# An eye in line with a round side is moved by this share of the radius, or a root would be lost to rounding.
_NUDGE = 2e-4
_ONE_F32: Any = np.float32(1)
"""A plain 1.0 would turn float32s into float64s."""
_NEVER = (np.float32(0), np.float32(0), np.float32(ENDLESS))


class _Slab(NamedTuple):
    """The space between two parallel planes, whose nearnesses are given as linear terms.

    Rays from `outside` enter by the `close` plane. Rays from within may leave by either.
    """

    close: Triple
    distant: Triple
    outside: bool


@kernel
def _slab(axis: Triple, offset: float) -> _Slab:
    """Of the points p with `dot(axis, p) + offset` from -1 to 1."""
    side, gap = where(offset > 0, 1.0, -1.0), _ONE_F32 - abs(offset)
    outside = gap < -TOUCHING
    close = scaled(axis, side / where(outside, gap, most(gap, TOUCHING)))
    return _Slab(close, scaled(axis, side / (gap - _ONE_F32 - _ONE_F32)), outside)


@kernel
def _dual(axis: Triple) -> Triple:
    return scaled(axis, _ONE_F32 / dot(axis, axis))


@kernel
def unit_frame(box: Frame) -> Frame:
    """The x, y and z in which a box runs from -1 to 1, as linear terms, and then the eye in those."""
    x, y, z = _dual(box[0]), _dual(box[1]), _dual(box[2])
    return x, y, z, (-dot(x, box[3]), -dot(y, box[3]), -dot(z, box[3]))


@kernel
def draw_inside(canvas: Canvas, index: int, leave: Lanes, look: int, label: int) -> None:
    """A tile of the inside of a solid, which is dark."""
    hit = leave > load(canvas.nearness, index)
    blend(canvas.nearness, index, hit, leave)
    if canvas.coloured:
        blend(canvas.looks, index, hit, (look >> 1) & 0x7F7F7F)
    if canvas.labelled:
        blend(canvas.labels, index, hit, label)


@kernel
def draw_box(canvas: Canvas, patch: Patch, unit: Frame, look: int, label: int) -> None:
    a, b, c = _slab(unit[0], unit[3][0]), _slab(unit[1], unit[3][1]), _slab(unit[2], unit[3][2])
    if c.outside and not b.outside:
        b, c = c, b
    if not a.outside:
        a, b, c = b, c, a
    if c.outside:
        _draw_planes(canvas, patch, (a.close, b.close, c.close), (a.distant, b.distant, c.distant), look, label)
    elif b.outside:
        _draw_planes(canvas, patch, (a.close, b.close), (a.distant, b.distant, c.distant, c.close), look, label)
    elif a.outside:
        _draw_planes(canvas, patch, (a.close,), (a.distant, b.distant, b.close, c.distant, c.close), look, label)
    else:
        for row in range(patch.top, patch.bottom + 1):
            for column in range(patch.left, patch.right + 1):
                u, v, leave = tile_u(canvas, column), tile_v(canvas, row), spread(0.0)
                for plane in (a.close, a.distant, b.close, b.distant, c.close, c.distant):
                    leave = most(linear(plane, u, v), leave)
                draw_inside(canvas, tile_index(canvas, row, column), leave, look, label)


@kernel
def _draw_planes(
    canvas: Canvas, patch: Patch, fronts: tuple[Triple, ...], backs: tuple[Triple, ...], look: int, label: int
) -> None:
    """It is compiled for each number of planes, so the loops over them are unrolled."""
    looks = (0, 0, 0)
    if canvas.coloured:
        # A front plane's terms point away from the eye.
        a, b, c = negated(fronts[0]), negated(fronts[len(fronts) // 2]), negated(fronts[-1])
        looks = (lit(canvas, look, a), lit(canvas, look, b), lit(canvas, look, c))
    for row in range(patch.top, patch.bottom + 1):
        v = tile_v(canvas, row)
        for column in range(patch.left, patch.right + 1):
            u, index = tile_u(canvas, column), tile_index(canvas, row, column)
            before, enter, seen = load(canvas.nearness, index), linear(fronts[0], u, v), spread(looks[0])
            for n in range(1, len(fronts)):
                nearness = linear(fronts[n], u, v)
                seen, enter = where(nearness < enter, looks[n], seen), least(nearness, enter)
            leave = before
            for n in range(len(backs)):
                leave = most(linear(backs[n], u, v), leave)
            hit = enter > leave
            store(canvas.nearness, index, where(hit, enter, before))
            if canvas.coloured:
                blend(canvas.looks, index, hit, seen)
            if canvas.labelled:
                blend(canvas.labels, index, hit, label)


@kernel
def draw_round(canvas: Canvas, patch: Patch, unit: Frame, shape: int, look: int, label: int) -> None:
    """The surface is x² + y² + k z² = r, where a cone's z is measured from its tip."""
    x, y, z, eye = unit
    caps = _slab(z, eye[2])
    k, r = (0.0, 1.0) if shape == CYLINDER else (1.0, 1.0) if shape == SPHERE else (-0.25, 0.0)
    ex, ey, ez = 1.0 * eye[0], 1.0 * eye[1], eye[2] - (1.0 if shape == CONE else 0.0)
    clearance = ex * ex + ey * ey + k * ez * ez - r
    if abs(clearance) < _NUDGE * (ex * ex + ey * ey):
        nudge = 1 + _NUDGE if clearance > 0 else 1 - _NUDGE
        ex, ey = ex * nudge, ey * nudge
        clearance = ex * ex + ey * ey + k * ez * ez - r
    above_tip = shape == CONE and clearance <= 0 and ez > 0
    enters = clearance > 0 or above_tip
    inside = not (enters or caps.outside)
    # Nearness solves clearance w² + 2 b w + a = 0. Cross products give a discriminant that is exact far away too.
    inverse = 1.0 / (clearance if clearance > 0 else min(clearance, -TOUCHING))
    middle = scaled(moved(moved(scaled(x, ex), y, ey), z, k * ez), -inverse)
    swing_x, swing_y = minus(scaled(z, ey), scaled(y, ez)), minus(scaled(x, ez), scaled(z, ex))
    swing_z = minus(scaled(y, ex), scaled(x, ey))
    never_enters, never_leaves = 0.0 if enters else ENDLESS, -ENDLESS if above_tip else 0.0
    cap = lit(canvas, look, negated(caps.close)) if canvas.coloured else 0
    lid, exit_too = (caps.close, caps.distant) if caps.outside else (_NEVER, caps.close)
    for row in range(patch.top, patch.bottom + 1):
        v = tile_v(canvas, row)
        for column in range(patch.left, patch.right + 1):
            u, index = tile_u(canvas, column), tile_index(canvas, row, column)
            dx, dy, dz = linear(x, u, v), linear(y, u, v), linear(z, u, v)
            sx, sy, sz = linear(swing_x, u, v), linear(swing_y, u, v), linear(swing_z, u, v)
            square = (dx * dx + dy * dy + dz * dz * k) * r - (sz * sz + (sx * sx + sy * sy) * k)
            half, centre = root(most(square, 0.0)) * inverse, linear(middle, u, v)
            side = centre + half + never_enters
            enter = least(side, linear(lid, u, v))
            leave = most(centre - half + never_leaves, most(linear(caps.distant, u, v), linear(exit_too, u, v)))
            if inside:
                draw_inside(canvas, index, leave, look, label)
                continue
            before = load(canvas.nearness, index)
            hit = (enter > most(leave, before)) & (square >= 0.0)
            store(canvas.nearness, index, where(hit, enter, before))
            if canvas.coloured and bits(hit):
                normal = moved(moved(scaled(x, dx + enter * ex), y, dy + enter * ey), z, (dz + enter * ez) * k)
                blend(canvas.looks, index, hit, where(enter == side, lit(canvas, look, normal), cap))
            if canvas.labelled:
                blend(canvas.labels, index, hit, label)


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


ONE_SIDED, TWO_SIDED, PAINT = range(3)
"""Paint is one-sided and lies on the ground: it colours what shows of that, and the later lies over the earlier."""

_EDGE_ON = 1e-14


@kernel
def _precise(a: Triple) -> Triple:
    return 1.0 * a[0], 1.0 * a[1], 1.0 * a[2]


@kernel
def draw_triangle(
    canvas: Canvas,
    patch: Patch,
    corners: tuple[Triple, Triple, Triple],
    kind: int,
    look: int,
    label: int,
) -> None:
    """Its front is where its corners run counter-clockwise."""
    a, b, c = _precise(corners[0]), _precise(corners[1]), _precise(corners[2])
    normal = cross(minus(b, a), minus(c, a))
    volume = dot(normal, a)
    if abs(volume) < _EDGE_ON or (volume > 0 and kind != TWO_SIDED):
        return
    # Two triangles get exactly opposite terms for the edge that they share, so no ray slips between them.
    side = 1.0 if volume > 0 else -1.0
    ab, bc, ca = scaled(cross(a, b), side), scaled(cross(b, c), side), scaled(cross(c, a), side)
    plane = scaled(normal, 1.0 / volume)
    seen = lit(canvas, look, scaled(normal, -side)) if canvas.coloured else 0
    for row in range(patch.top, patch.bottom + 1):
        v = tile_v(canvas, row)
        for column in range(patch.left, patch.right + 1):
            u, index = tile_u(canvas, column), tile_index(canvas, row, column)
            within = least(least(linear(ab, u, v), linear(bc, u, v)), linear(ca, u, v)) >= 0.0
            before = load(canvas.nearness, index)
            if kind == PAINT:
                blend(
                    canvas.looks, index, within & (before <= (canvas.ground[1] * v + canvas.ground[2]) * 1.00001), seen
                )
                continue
            nearness = linear(plane, u, v)
            hit = within & (nearness > before)
            store(canvas.nearness, index, where(hit, nearness, before))
            if canvas.coloured:
                blend(canvas.looks, index, hit, seen)
            if canvas.labelled:
                blend(canvas.labels, index, hit, label)
