"""Drawing boxes, cylinders, cones, spheres and convex hulls exactly, and triangles.

A solid is the intersection of some half-spaces and at most one quadric. In inverse depth, a ray enters the solid at the
minimum of its entries into those, and leaves at the maximum of its exits. An eye inside a solid sees where rays leave
it. A plane is stored as the coefficients of its inverse depth in (u, v, 1).

A hull's table is the number of its planes, then all their a, all their b, all their c and all their d. Inside the hull,
`a x + b y + c z <= d` for every plane, where x, y and z run from -1 to 1 across its box.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from simgen.core.kernel import Floats32, kernel
from simgen.render.camera import simd
from simgen.render.camera.framebuffer import (
    INFINITY,
    Framebuffer,
    TileRect,
    dot_ray,
    masked_store,
    tile_index,
    tile_u,
    tile_v,
)
from simgen.render.camera.shading import light_surface
from simgen.render.camera.simd import LANES, Lanes, Pointer, Triple
from simgen.render.vectors import Transform, add_scaled, cross, dot, negate, scale, subtract, transform_direction
from simgen.world.assets import Part, Shape, Vec3
from simgen.world.surfaces import part_triangles

SHAPES = ("box", "cylinder", "cone", "sphere")
BOX, CYLINDER, CONE, SPHERE = range(len(SHAPES))

ONE_SIDED, TWO_SIDED, DECAL = range(3)
"""The kinds of triangle. A decal is one-sided and only recolours the visible ground. Later decals lie on top."""

# An eye that is this near to a surface, as a fraction of the solid's size, is inside.
_TOUCHING = 1e-7
# An eye almost on a quadric's surface is moved by this fraction of the radius, or a root would be lost to rounding.
_NUDGE = 2e-4
_EDGE_ON = 1e-14
_MIN_HULL_THICKNESS = 1e-4
# Python's 1.0 would promote the scalar arithmetic to float64.
_ONE: Any = np.float32(1)
_NO_PLANE = (np.float32(0), np.float32(0), np.float32(INFINITY))

# In scratch memory, each `_GROUP` planes of a hull have a record: their three coefficients and their lit surfaces,
# field by field, and then two int64s with a bit for each front plane and for each back plane.
_GROUP = 64
_SURFACES = 3 * _GROUP
_FRONT_MASK = 4 * _GROUP
_BACK_MASK = 4 * _GROUP + 2
_RECORD_SIZE = 4 * _GROUP + LANES


class _Slab(NamedTuple):
    """The space between two parallel planes. If the eye is `outside`, rays enter by `near`. Else both are exits."""

    near: Triple
    far: Triple
    outside: bool


@kernel
def _slab(axis: Triple, offset: float) -> _Slab:
    """The points p with `dot(axis, p) + offset` from -1 to 1."""
    side = simd.where(offset > 0, 1.0, -1.0)
    gap = _ONE - abs(offset)
    outside = gap < -_TOUCHING
    near = scale(axis, side / simd.where(outside, gap, simd.max(gap, _TOUCHING)))
    return _Slab(near, scale(axis, side / (gap - _ONE - _ONE)), outside)


@kernel
def invert_box(box: Transform) -> Transform:
    """The three rows of the linear map that scales a box to run from -1 to 1, then the eye in those coordinates."""
    x = scale(box[0], _ONE / dot(box[0], box[0]))
    y = scale(box[1], _ONE / dot(box[1], box[1]))
    z = scale(box[2], _ONE / dot(box[2], box[2]))
    return x, y, z, (-dot(x, box[3]), -dot(y, box[3]), -dot(z, box[3]))


@kernel
def _draw_interior(frame: Framebuffer, index: int, leave: Lanes, surface: int, label: int) -> None:
    """Draw a tile of the inside of a solid, at half its brightness."""
    hit = leave > simd.load(frame.inv_depth, index)
    masked_store(frame.inv_depth, index, hit, leave)
    if frame.has_colour:
        masked_store(frame.surfaces, index, hit, (surface >> 1) & 0x7F7F7F)
    if frame.has_labels:
        masked_store(frame.labels, index, hit, label)


@kernel
def draw_box(frame: Framebuffer, rect: TileRect, inverse: Transform, surface: int, label: int) -> None:
    """Draw a box, given its `invert_box`."""
    eye = inverse[3]
    a = _slab(inverse[0], eye[0])
    b = _slab(inverse[1], eye[1])
    c = _slab(inverse[2], eye[2])
    # Put the slabs that the eye is outside of first.
    if c.outside and not b.outside:
        b, c = c, b
    if not a.outside:
        a, b = b, a
        b, c = c, b
    if c.outside:
        _draw_planes(frame, rect, (a.near, b.near, c.near), (a.far, b.far, c.far), surface, label)
    elif b.outside:
        _draw_planes(frame, rect, (a.near, b.near), (a.far, b.far, c.far, c.near), surface, label)
    elif a.outside:
        _draw_planes(frame, rect, (a.near,), (a.far, b.far, b.near, c.far, c.near), surface, label)
    else:
        for row in range(rect.top, rect.bottom + 1):
            for column in range(rect.left, rect.right + 1):
                u, v = tile_u(frame, column), tile_v(frame, row)
                leave = simd.splat(0.0)
                for plane in (a.near, a.far, b.near, b.far, c.near, c.far):
                    leave = simd.max(dot_ray(plane, u, v), leave)
                _draw_interior(frame, tile_index(frame, row, column), leave, surface, label)


@kernel
def _draw_planes(
    frame: Framebuffer, rect: TileRect, fronts: tuple[Triple, ...], backs: tuple[Triple, ...], surface: int, label: int
) -> None:
    """Draw a box with one to three front planes. It is compiled for each number, so the loops over them unroll."""
    lit = (0, 0, 0)
    if frame.has_colour:
        # A front plane's coefficients point away from the eye.
        lit = (
            light_surface(frame, surface, negate(fronts[0])),
            light_surface(frame, surface, negate(fronts[len(fronts) // 2])),
            light_surface(frame, surface, negate(fronts[-1])),
        )
    for row in range(rect.top, rect.bottom + 1):
        v = tile_v(frame, row)
        for column in range(rect.left, rect.right + 1):
            u = tile_u(frame, column)
            index = tile_index(frame, row, column)
            current = simd.load(frame.inv_depth, index)
            enter = dot_ray(fronts[0], u, v)
            face = simd.splat(lit[0])
            for n in range(1, len(fronts)):
                inv_depth = dot_ray(fronts[n], u, v)
                face = simd.where(inv_depth < enter, lit[n], face)
                enter = simd.min(inv_depth, enter)
            leave = current
            for n in range(len(backs)):
                leave = simd.max(dot_ray(backs[n], u, v), leave)
            hit = enter > leave
            simd.store(frame.inv_depth, index, simd.where(hit, enter, current))
            if frame.has_colour:
                masked_store(frame.surfaces, index, hit, face)
            if frame.has_labels:
                masked_store(frame.labels, index, hit, label)


@kernel
def draw_quadric(frame: Framebuffer, rect: TileRect, inverse: Transform, shape: int, surface: int, label: int) -> None:
    """Draw a cylinder, cone or sphere. Its side is x² + y² + k z² = r, where a cone's z is measured from its tip."""
    x, y, z, eye = inverse
    caps = _slab(z, eye[2])
    if shape == CYLINDER:
        k, r = 0.0, 1.0
    elif shape == SPHERE:
        k, r = 1.0, 1.0
    else:
        k, r = -0.25, 0.0
    ex, ey = 1.0 * eye[0], 1.0 * eye[1]
    ez = eye[2] - (1.0 if shape == CONE else 0.0)
    # The quadric's implicit function at the eye, which is positive outside it.
    eye_value = ex * ex + ey * ey + k * ez * ez - r
    if abs(eye_value) < _NUDGE * (ex * ex + ey * ey):
        nudge = 1 + _NUDGE if eye_value > 0 else 1 - _NUDGE
        ex, ey = ex * nudge, ey * nudge
        eye_value = ex * ex + ey * ey + k * ez * ez - r
    above_tip = shape == CONE and eye_value <= 0 and ez > 0
    enters_side = eye_value > 0 or above_tip
    inside = not (enters_side or caps.outside)
    # The inverse depth w solves `eye_value` w² + 2 b w + a = 0. The cross product of the eye and the ray gives a
    # discriminant that stays accurate far away.
    inv_eye_value = 1.0 / (eye_value if eye_value > 0 else min(eye_value, -_TOUCHING))
    midplane = scale(add_scaled(add_scaled(scale(x, ex), y, ey), z, k * ez), -inv_eye_value)
    cross_x = subtract(scale(z, ey), scale(y, ez))
    cross_y = subtract(scale(x, ez), scale(z, ex))
    cross_z = subtract(scale(y, ex), scale(x, ey))
    # Adding an infinity disables a root with no branch in the loop.
    never_enters = 0.0 if enters_side else INFINITY
    never_leaves = -INFINITY if above_tip else 0.0
    cap_surface = light_surface(frame, surface, negate(caps.near)) if frame.has_colour else 0
    entry_cap, other_exit_cap = (caps.near, caps.far) if caps.outside else (_NO_PLANE, caps.near)
    for row in range(rect.top, rect.bottom + 1):
        v = tile_v(frame, row)
        for column in range(rect.left, rect.right + 1):
            u = tile_u(frame, column)
            index = tile_index(frame, row, column)
            dx = dot_ray(x, u, v)
            dy = dot_ray(y, u, v)
            dz = dot_ray(z, u, v)
            cx = dot_ray(cross_x, u, v)
            cy = dot_ray(cross_y, u, v)
            cz = dot_ray(cross_z, u, v)
            discriminant = (dx * dx + dy * dy + dz * dz * k) * r - (cz * cz + (cx * cx + cy * cy) * k)
            half_chord = simd.sqrt(simd.max(discriminant, 0.0)) * inv_eye_value
            middle = dot_ray(midplane, u, v)
            side = middle + half_chord + never_enters
            enter = simd.min(side, dot_ray(entry_cap, u, v))
            leave_caps = simd.max(dot_ray(caps.far, u, v), dot_ray(other_exit_cap, u, v))
            leave = simd.max(middle - half_chord + never_leaves, leave_caps)
            if inside:
                _draw_interior(frame, index, leave, surface, label)
                continue
            current = simd.load(frame.inv_depth, index)
            hit = (enter > simd.max(leave, current)) & (discriminant >= 0.0)
            simd.store(frame.inv_depth, index, simd.where(hit, enter, current))
            if frame.has_colour and simd.bitmask(hit):
                normal = transform_direction(inverse, (dx + enter * ex, dy + enter * ey, (dz + enter * ez) * k))
                face = simd.where(enter == side, light_surface(frame, surface, normal), cap_surface)
                masked_store(frame.surfaces, index, hit, face)
            if frame.has_labels:
                masked_store(frame.labels, index, hit, label)


@lru_cache(maxsize=1024)
def hull_table(shape: Shape, points: tuple[Vec3, ...]) -> Floats32:
    """The planes of a hull or a wedge. A flat hull is given a little thickness."""
    from scipy.spatial import ConvexHull, QhullError

    corners = np.array(points) * 2 if points else part_triangles(Part(shape, (2, 2, 2), (0, 0, 0), "")).reshape(-1, 3)
    try:
        planes = ConvexHull(corners).equations
    except QhullError:
        thickened = corners[:, None] + _MIN_HULL_THICKNESS * np.vstack([np.eye(3), -np.eye(3)])
        planes = ConvexHull(thickened.reshape(-1, 3)).equations
    _, distinct = np.unique(planes.round(5) + 0.0, axis=0, return_index=True)
    return np.concatenate([[len(distinct)], (planes[distinct] * (1, 1, 1, -1)).T.ravel()]).astype(np.float32)


@kernel
def hull_scratch_size(planes: int) -> int:
    """The number of floats of scratch memory that drawing a hull needs."""
    return (planes // _GROUP + 1) * _RECORD_SIZE


@kernel
def draw_hull(
    frame: Framebuffer, rect: TileRect, inverse: Transform, table: Pointer, surface: int, label: int, scratch: Pointer
) -> None:
    """Draw a hull. Inverse depths are compared as ints, which is faster, and correct unless both are negative."""
    groups = (int(table[0]) + _GROUP - 1) // _GROUP
    outside = _set_up_planes(frame, inverse, table, surface, scratch)
    for row in range(rect.top, rect.bottom + 1):
        v = tile_v(frame, row)
        for column in range(rect.left, rect.right + 1):
            u = tile_u(frame, column)
            index = tile_index(frame, row, column)
            current = simd.bitcast_to_int(simd.load(frame.inv_depth, index))
            enter = simd.bitcast_to_int(simd.splat(INFINITY))
            face = simd.splat(0)
            for group in range(groups):
                record = simd.offset(scratch, group * _RECORD_SIZE)
                fronts = _load_mask(record, _FRONT_MASK)
                while fronts:
                    plane = simd.lowest_bit(fronts)
                    fronts &= fronts - 1
                    inv_depth = _plane_bits(record, plane, u, v)
                    face = simd.where(inv_depth < enter, simd.as_int32(record)[_SURFACES + plane], face)
                    enter = simd.min(inv_depth, enter)
            if not simd.bitmask(enter > current):
                continue
            leave = current
            for group in range(groups):
                record = simd.offset(scratch, group * _RECORD_SIZE)
                backs = _load_mask(record, _BACK_MASK)
                while backs:
                    plane = simd.lowest_bit(backs)
                    backs &= backs - 1
                    leave = simd.max(_plane_bits(record, plane, u, v), leave)
            if not outside:
                _draw_interior(frame, index, simd.bitcast_to_float(leave), surface, label)
                continue
            hit = enter > leave
            simd.store(simd.as_int32(frame.inv_depth), index, simd.where(hit, enter, current))
            if frame.has_colour:
                masked_store(frame.surfaces, index, hit, face)
            if frame.has_labels:
                masked_store(frame.labels, index, hit, label)


@kernel
def _load_mask(record: Pointer, at: int) -> int:
    return int(simd.as_int64(simd.offset(record, at))[0])


@kernel
def _plane_bits(record: Pointer, plane: int, u: Lanes, v: Lanes) -> Lanes:
    """The bits of a plane's inverse depth."""
    return simd.bitcast_to_int(record[plane] * u + (record[_GROUP + plane] * v + record[2 * _GROUP + plane]))


@kernel
def _set_up_planes(frame: Framebuffer, inverse: Transform, table: Pointer, surface: int, scratch: Pointer) -> bool:
    """Fill the records in `scratch` from a hull's table. Returns whether the eye is outside the hull."""
    count = int(table[0])
    outside = False
    for first in range(0, count, _GROUP):
        record = simd.offset(scratch, first // _GROUP * _RECORD_SIZE)
        fronts = backs = 0
        for at in range(0, min(_GROUP, count - first), LANES):
            planes = simd.offset(table, 1 + first + at)
            normal = (simd.load(planes, 0), simd.load(planes, count), simd.load(planes, 2 * count))
            gap = simd.load(planes, 3 * count) - dot(normal, inverse[3])
            normal = transform_direction(inverse, normal)
            is_front = gap < -_TOUCHING
            in_table = simd.bitmask(simd.lane_ids() < count - first - at)
            fronts |= (simd.bitmask(is_front) & in_table) << at
            backs |= (~simd.bitmask(is_front) & in_table) << at
            coefficients = scale(normal, 1.0 / simd.where(is_front, gap, simd.max(gap, _TOUCHING)))
            simd.store(record, at, coefficients[0])
            simd.store(record, _GROUP + at, coefficients[1])
            simd.store(record, 2 * _GROUP + at, coefficients[2])
            if frame.has_colour:
                simd.store(simd.as_int32(record), _SURFACES + at, light_surface(frame, surface, normal))
        simd.as_int64(simd.offset(record, _FRONT_MASK))[0] = fronts
        simd.as_int64(simd.offset(record, _BACK_MASK))[0] = backs
        outside = outside or fronts != 0
    return outside


@kernel
def _to_float64(a: Triple) -> Triple:
    return 1.0 * a[0], 1.0 * a[1], 1.0 * a[2]


@kernel
def draw_triangle(
    frame: Framebuffer, rect: TileRect, corners: tuple[Triple, Triple, Triple], kind: int, surface: int, label: int
) -> None:
    """Draw a triangle by homogeneous edge functions. Its front is where its corners run counter-clockwise."""
    a = _to_float64(corners[0])
    b = _to_float64(corners[1])
    c = _to_float64(corners[2])
    normal = cross(subtract(b, a), subtract(c, a))
    volume = dot(normal, a)
    if abs(volume) < _EDGE_ON or (volume > 0 and kind != TWO_SIDED):
        return
    # Two triangles get exactly opposite functions for the edge that they share, so no ray slips between them.
    side = 1.0 if volume > 0 else -1.0
    ab = scale(cross(a, b), side)
    bc = scale(cross(b, c), side)
    ca = scale(cross(c, a), side)
    plane = scale(normal, 1.0 / volume)
    face = light_surface(frame, surface, scale(normal, -side)) if frame.has_colour else 0
    for row in range(rect.top, rect.bottom + 1):
        v = tile_v(frame, row)
        for column in range(rect.left, rect.right + 1):
            u = tile_u(frame, column)
            index = tile_index(frame, row, column)
            covered = simd.min(simd.min(dot_ray(ab, u, v), dot_ray(bc, u, v)), dot_ray(ca, u, v)) >= 0.0
            current = simd.load(frame.inv_depth, index)
            if kind == DECAL:
                shows_ground = current <= (frame.ground[1] * v + frame.ground[2]) * 1.00001
                masked_store(frame.surfaces, index, covered & shows_ground, face)
                continue
            inv_depth = dot_ray(plane, u, v)
            hit = covered & (inv_depth > current)
            simd.store(frame.inv_depth, index, simd.where(hit, inv_depth, current))
            if frame.has_colour:
                masked_store(frame.surfaces, index, hit, face)
            if frame.has_labels:
                masked_store(frame.labels, index, hit, label)
