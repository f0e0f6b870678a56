"""Which of sixteen boxes or triangles may cover a pixel, and where.

A block holds sixteen things field by field, each field `stride` floats after the last. The first twelve fields of a box
are its three half axes and its centre, which is also the `Frame` that takes the cube from -1 to 1 onto it.
A sighting is a block in the camera's frame, with `LANES` as its stride, followed by the five fields of a `Patch`.

Bounding boxes: fitting them, ordering them, and packing them in blocks. A box is (4, xyz), as a `Frame` is.
"""

import numpy as np

from simgen.core.kernel import Floats, Floats32, Ints, kernel
from simgen.render.camera.framebuffer import ENDLESS, Canvas, Patch, linear
from simgen.render.camera.simd import (
    LANES,
    Lanes,
    Pointer,
    Triple,
    as_ints,
    bits,
    ceil,
    floor,
    lane_numbers,
    least,
    load,
    magnitude,
    most,
    spread,
    store,
    where,
    whole,
)
from simgen.render.vectors import cross, minus, moved, scaled

Frame = tuple[Triple, Triple, Triple, Triple]
"""Where the x, y and z axes and the origin go."""
_Extent = tuple[Lanes, Lanes, Lanes, Lanes]
"""The least and the greatest u, and the same of v."""

BOX_FIELDS = 12
SIGHTING = LANES * (BOX_FIELDS + 5)

_LEFT, _RIGHT, _TOP, _BOTTOM, _NEAR = range(LANES * BOX_FIELDS, SIGHTING, LANES)
_AHEAD = 1e-4
# Allowances for rounding: in pixels, and as a share of u, v or depth.
_FRINGE, _SLACK = 0.01, 1e-3


@kernel
def turned(frame: Frame, a: Triple) -> Triple:
    return moved(moved(scaled(frame[0], a[0]), frame[1], a[1]), frame[2], a[2])


@kernel
def placed(frame: Frame, a: Triple) -> Triple:
    return moved(moved(moved(frame[3], frame[0], a[0]), frame[1], a[1]), frame[2], a[2])


@kernel
def seen_vector(sighting: Pointer, lane: int, number: int) -> Triple:
    at = 3 * LANES * number + lane
    return sighting[at], sighting[at + LANES], sighting[at + 2 * LANES]


@kernel
def seen_frame(sighting: Pointer, lane: int) -> Frame:
    return (
        seen_vector(sighting, lane, 0),
        seen_vector(sighting, lane, 1),
        seen_vector(sighting, lane, 2),
        seen_vector(sighting, lane, 3),
    )


@kernel
def seen_patch(sighting: Pointer, lane: int) -> Patch:
    ints = as_ints(sighting)
    return Patch(
        ints[_LEFT + lane], ints[_RIGHT + lane], ints[_TOP + lane], ints[_BOTTOM + lane], sighting[_NEAR + lane]
    )


@kernel
def sight_boxes(canvas: Canvas, block: Pointer, stride: int, count: int, frame: Frame, sighting: Pointer) -> int:
    """Fill a sighting from the first `count` boxes of a block. Gives a bit for each that may be seen."""
    a, b = turned(frame, _vectors(block, stride, 0)), turned(frame, _vectors(block, stride, 1))
    c, centre = turned(frame, _vectors(block, stride, 2)), placed(frame, _vectors(block, stride, 3))
    reach = magnitude(a[2]) + magnitude(b[2]) + magnitude(c[2])
    near = centre[2] - reach
    wanted = (lane_numbers() < count) & (centre[2] + reach > _AHEAD) & (near < canvas.far)
    if not bits(wanted):
        return 0
    extent = _no_extent()
    for face in (minus(centre, a), moved(centre, a, 1.0)):
        for edge in (minus(face, b), moved(face, b, 1.0)):
            extent = _widened(_widened(extent, minus(edge, c)), moved(edge, c, 1.0))
    if bits(wanted & (near <= _AHEAD)):
        box = (a, b, c, centre)
        extent = (
            _box_bound(box, extent[0], 0, -1.0),
            _box_bound(box, extent[1], 0, 1.0),
            _box_bound(box, extent[2], 1, -1.0),
            _box_bound(box, extent[3], 1, 1.0),
        )
    _keep(sighting, 0, a)
    _keep(sighting, 1, b)
    _keep(sighting, 2, c)
    _keep(sighting, 3, centre)
    pixels = _pixels(canvas, extent)
    _keep_patches(pixels, near, sighting)
    return int(bits(wanted & (pixels[0] <= pixels[1]) & (pixels[2] <= pixels[3])))


@kernel
def sight_triangles(canvas: Canvas, block: Pointer, count: int, frame: Frame, sighting: Pointer) -> int:
    """The same for triangles, whose first nine fields are their corners."""
    a, b = placed(frame, _vectors(block, LANES, 0)), placed(frame, _vectors(block, LANES, 1))
    c = placed(frame, _vectors(block, LANES, 2))
    near = least(least(a[2], b[2]), c[2])
    wanted = (lane_numbers() < count) & (most(most(a[2], b[2]), c[2]) > _AHEAD) & (near < canvas.far)
    extent = _widened(_widened(_widened(_no_extent(), a), b), c)
    if bits(wanted & (near <= _AHEAD)):
        extent = (
            _triangle_bound(a, b, c, extent[0], 0, -1.0),
            _triangle_bound(a, b, c, extent[1], 0, 1.0),
            _triangle_bound(a, b, c, extent[2], 1, -1.0),
            _triangle_bound(a, b, c, extent[3], 1, 1.0),
        )
    _keep(sighting, 0, a)
    _keep(sighting, 1, b)
    _keep(sighting, 2, c)
    pixels = _pixels(canvas, extent)
    _keep_patches(pixels, near, sighting)
    seen = int(bits(wanted & (pixels[0] <= pixels[1]) & (pixels[2] <= pixels[3])))
    small = seen & bits((near > _AHEAD) & (pixels[1] - pixels[0] < 2.0) & (pixels[3] - pixels[2] < 2.0))
    return seen & ~(small & int(bits(_slips_through(canvas, (a, b, c), extent, pixels)))) if small else seen


@kernel
def _vectors(block: Pointer, stride: int, number: int) -> Triple:
    at = 3 * stride * number
    return load(block, at), load(block, at + stride), load(block, at + 2 * stride)


@kernel
def _keep(sighting: Pointer, number: int, a: Triple) -> None:
    store(sighting, LANES * (3 * number), a[0])
    store(sighting, LANES * (3 * number + 1), a[1])
    store(sighting, LANES * (3 * number + 2), a[2])


@kernel
def _no_extent() -> _Extent:
    return spread(ENDLESS), spread(-ENDLESS), spread(ENDLESS), spread(-ENDLESS)


@kernel
def _widened(extent: _Extent, corner: Triple) -> _Extent:
    """A corner that is not ahead of the eye becomes NaN, and so is passed over."""
    nearness = where(corner[2] > _AHEAD, 1.0 / corner[2], float("nan"))
    u, v = corner[0] * nearness, corner[1] * nearness
    return least(u, extent[0]), most(u, extent[1]), least(v, extent[2]), most(v, extent[3])


@kernel
def _beyond(a: Triple, bound: Lanes, axis: int, side: float) -> Lanes:
    """How far a point is past the plane through the eye on which u (axis 0) or v is `bound`."""
    return ((a[1] if axis else a[0]) - bound * a[2]) * side


@kernel
def _box_bound(box: Frame, bound: Lanes, axis: int, side: float) -> Lanes:
    """A bound from the corners ahead holds if the corners behind are within its plane too. If not, there is none."""
    loose = bound + (magnitude(bound) + 1.0) * (side * _SLACK)
    reach = magnitude(_beyond(box[0], loose, axis, side)) + magnitude(_beyond(box[1], loose, axis, side))
    reach = reach + magnitude(_beyond(box[2], loose, axis, side))
    return where(_beyond(box[3], loose, axis, side) + reach > 0.0, side * ENDLESS, bound)


@kernel
def _triangle_bound(a: Triple, b: Triple, c: Triple, bound: Lanes, axis: int, side: float) -> Lanes:
    loose = bound + (magnitude(bound) + 1.0) * (side * _SLACK)
    furthest = most(most(_beyond(a, loose, axis, side), _beyond(b, loose, axis, side)), _beyond(c, loose, axis, side))
    return where(furthest > 0.0, side * ENDLESS, bound)


@kernel
def _pixels(canvas: Canvas, extent: _Extent) -> _Extent:
    """The first and last column and row whose centres are within an extent. Most of what is far away has none."""
    focal, last_column, last_row = 1.0 / canvas.pitch, canvas.columns - 1.0, canvas.rows - 1.0
    return (
        most(ceil(extent[0] * focal + (0.5 * last_column - _FRINGE)), 0.0),
        least(floor(extent[1] * focal + (0.5 * last_column + _FRINGE)), last_column),
        most(ceil(extent[2] * focal + (0.5 * last_row - _FRINGE)), 0.0),
        least(floor(extent[3] * focal + (0.5 * last_row + _FRINGE)), last_row),
    )


@kernel
def _keep_patches(pixels: _Extent, near: Lanes, sighting: Pointer) -> None:
    ints = as_ints(sighting)
    store(ints, _LEFT, whole(pixels[0]) >> 2)
    store(ints, _RIGHT, whole(pixels[1]) >> 2)
    store(ints, _TOP, whole(pixels[2]) >> 2)
    store(ints, _BOTTOM, whole(pixels[3]) >> 2)
    store(sighting, _NEAR, most(near, 0.0) * (1 - _SLACK))


@kernel
def _slips_through(canvas: Canvas, corners: Triple, extent: _Extent, pixels: _Extent) -> Lanes:
    """Which triangles ahead of the eye surely miss the first 2 x 2 of their pixels."""
    u, v = (pixels[0] - 0.5 * (canvas.columns - 1)) * canvas.pitch, (pixels[2] - 0.5 * (canvas.rows - 1)) * canvas.pitch
    a, b, c = _from_ray(corners[0], u, v), _from_ray(corners[1], u, v), _from_ray(corners[2], u, v)
    ab, bc, ca = cross(a, b), cross(b, c), cross(c, a)
    slack = (extent[1] - extent[0] + extent[3] - extent[2] + canvas.pitch) * (_FRINGE * canvas.pitch)
    clearance = spread(ENDLESS)
    for right in (0.0, 1.0 * canvas.pitch):
        for down in (0.0, 1.0 * canvas.pitch):
            x, y = spread(right), spread(down)
            first, second, third = linear(ab, x, y), linear(bc, x, y), linear(ca, x, y)
            low, high = least(least(first, second), third), most(most(first, second), third)
            clearance = least(least(0.0 - low, high), clearance)
    return clearance > slack


@kernel
def _from_ray(corner: Triple, u: Lanes, v: Lanes) -> Triple:
    nearness = 1.0 / corner[2]
    return corner[0] * nearness - u, corner[1] * nearness - v, spread(1.0)


_LEAST_HALF = 1e-4


def neighbourly_order(points: Floats) -> Ints:
    """An order of points (N, xyz) along a Z curve, so that each run of sixteen lies close together."""
    if not len(points):
        return np.empty(0, np.int64)
    cells = ((points - points.min(axis=0)) * (1023 / max(np.ptp(points, axis=0).max(), 1e-9))).astype(np.int64)
    for shift, mask in ((16, 0x030000FF), (8, 0x0300F00F), (4, 0x030C30C3), (2, 0x09249249)):
        cells = (cells | cells << shift) & mask
    return np.argsort(cells @ (1, 2, 4), kind="stable")


def upright_boxes(low: Floats, high: Floats) -> Floats:
    """The boxes between corners (N, xyz)."""
    boxes = np.zeros((len(low), 4, 3))
    boxes[:, range(3), range(3)] = np.maximum((high - low) / 2, _LEAST_HALF)
    boxes[:, 3] = (low + high) / 2
    return boxes


def in_blocks(rows: Floats | Floats32) -> Floats32:
    """Rows (N, ...) as blocks (N / 16, fields, 16). The last row fills what is left over."""
    rows = rows.reshape(len(rows), int(np.prod(rows.shape[1:])))
    filled = rows[np.minimum(np.arange(len(rows) + -len(rows) % LANES), len(rows) - 1)]
    return np.ascontiguousarray(filled.reshape(-1, LANES, rows.shape[1]).transpose(0, 2, 1), np.float32)


@kernel
def around_blocks(blocks: Floats32, count: int) -> Floats32:
    """Blocks of upright boxes, each of which holds a block of the first `count` boxes."""
    groups = np.zeros(((len(blocks) + LANES - 1) // LANES, BOX_FIELDS, LANES), np.float32)
    for block in range(len(blocks)):
        for axis in range(3):
            low, high = np.inf, -np.inf
            for lane in range(min(LANES, count - block * LANES)):
                reach = abs(blocks[block, axis, lane]) + abs(blocks[block, 3 + axis, lane])
                reach += abs(blocks[block, 6 + axis, lane])
                low, high = (
                    min(low, blocks[block, 9 + axis, lane] - reach),
                    max(high, blocks[block, 9 + axis, lane] + reach),
                )
            groups[block // LANES, 4 * axis, block % LANES] = (high - low) / 2
            groups[block // LANES, 9 + axis, block % LANES] = (high + low) / 2
    return groups
