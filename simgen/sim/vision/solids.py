"""Drawing boxes, cylinders, cones and spheres exactly, with no triangles.

A solid is where some slabs overlap, and at most one quadric. A ray enters it at the least nearness at which it enters
any of them, and leaves at the greatest at which it leaves any. An eye inside a solid sees where rays leave it.
"""

from typing import Any, NamedTuple

import numpy as np

from simgen.kernel import kernel
from simgen.render.vectors import dot, minus, moved, scaled
from simgen.sim.vision.canvas import ENDLESS, Canvas, Patch, blend, linear, negated, tile_index, tile_u, tile_v
from simgen.sim.vision.culling import Frame
from simgen.sim.vision.lanes import Lanes, Triple, bits, least, load, most, root, spread, store, where
from simgen.sim.vision.looks import lit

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
