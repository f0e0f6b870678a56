"""Frustum culling: which of sixteen boxes or triangles may cover a pixel's centre, and in which tiles.

A *block* holds up to sixteen items as a structure of arrays: consecutive fields are `stride` floats apart. The first
twelve fields of a box are its three half axes and its centre, which are also the `Transform` that takes the cube from
-1 to 1 onto it. A *projected block* is a block in the camera's frame, with `LANES` as its stride, followed by the five
fields of a `TileRect`.
"""

from simgen.core.kernel import kernel
from simgen.render.camera import simd
from simgen.render.camera.framebuffer import INFINITY, Framebuffer, TileRect, dot_ray
from simgen.render.camera.simd import LANES, Lanes, Pointer, Triple
from simgen.render.vectors import Transform, add_scaled, cross, subtract, transform_direction, transform_point

_Extent = tuple[Lanes, Lanes, Lanes, Lanes]
"""Screen-space bounds: (min u, max u, min v, max v)."""

BOX_FIELDS = 12
PROJECTED_SIZE = LANES * (BOX_FIELDS + 5)
"""The number of floats in a projected block."""

_LEFT, _RIGHT, _TOP, _BOTTOM, _NEAR = range(LANES * BOX_FIELDS, PROJECTED_SIZE, LANES)
_NEAR_PLANE = 1e-4
# Allowances for rounding: in pixels, and as a fraction of u, v or depth.
_PIXEL_MARGIN = 0.01
_RELATIVE_MARGIN = 1e-3


@kernel
def projected_vector(projected: Pointer, lane: int, number: int) -> Triple:
    """One of an item's vectors: a box's axis or centre, or a triangle's corner."""
    at = 3 * LANES * number + lane
    return projected[at], projected[at + LANES], projected[at + 2 * LANES]


@kernel
def projected_box(projected: Pointer, lane: int) -> Transform:
    return (
        projected_vector(projected, lane, 0),
        projected_vector(projected, lane, 1),
        projected_vector(projected, lane, 2),
        projected_vector(projected, lane, 3),
    )


@kernel
def projected_rect(projected: Pointer, lane: int) -> TileRect:
    ints = simd.as_int32(projected)
    return TileRect(
        ints[_LEFT + lane], ints[_RIGHT + lane], ints[_TOP + lane], ints[_BOTTOM + lane], projected[_NEAR + lane]
    )


@kernel
def projected_near_bits(projected: Pointer, lane: int) -> int:
    """An item's minimum depth, as the bit pattern of a float32."""
    return int(simd.as_int32(projected)[_NEAR + lane])


@kernel
def cull_boxes(
    frame: Framebuffer, block: Pointer, stride: int, count: int, to_camera: Transform, projected: Pointer
) -> int:
    """Project the first `count` boxes of a block. Returns a bitmask of the boxes that may be visible."""
    a = transform_direction(to_camera, _load_vectors(block, stride, 0))
    b = transform_direction(to_camera, _load_vectors(block, stride, 1))
    c = transform_direction(to_camera, _load_vectors(block, stride, 2))
    centre = transform_point(to_camera, _load_vectors(block, stride, 3))
    half_depth = simd.abs(a[2]) + simd.abs(b[2]) + simd.abs(c[2])
    near = centre[2] - half_depth
    in_range = (simd.lane_ids() < count) & (centre[2] + half_depth > _NEAR_PLANE) & (near < frame.far)
    if not simd.bitmask(in_range):
        return 0
    extent = _empty_extent()
    for face in (subtract(centre, a), add_scaled(centre, a, 1.0)):
        for edge in (subtract(face, b), add_scaled(face, b, 1.0)):
            extent = _extend(_extend(extent, subtract(edge, c)), add_scaled(edge, c, 1.0))
    if simd.bitmask(in_range & (near <= _NEAR_PLANE)):
        box = (a, b, c, centre)
        extent = (
            _box_bound(box, extent[0], 0, -1.0),
            _box_bound(box, extent[1], 0, 1.0),
            _box_bound(box, extent[2], 1, -1.0),
            _box_bound(box, extent[3], 1, 1.0),
        )
    _store_vectors(projected, 0, a)
    _store_vectors(projected, 1, b)
    _store_vectors(projected, 2, c)
    _store_vectors(projected, 3, centre)
    pixels = _pixel_extent(frame, extent)
    _store_rects(pixels, near, projected)
    return int(simd.bitmask(in_range & (pixels[0] <= pixels[1]) & (pixels[2] <= pixels[3])))


@kernel
def cull_triangles(frame: Framebuffer, block: Pointer, count: int, to_camera: Transform, projected: Pointer) -> int:
    """The same as `cull_boxes` for triangles, whose first nine fields are their corners."""
    a = transform_point(to_camera, _load_vectors(block, LANES, 0))
    b = transform_point(to_camera, _load_vectors(block, LANES, 1))
    c = transform_point(to_camera, _load_vectors(block, LANES, 2))
    near = simd.min(simd.min(a[2], b[2]), c[2])
    far = simd.max(simd.max(a[2], b[2]), c[2])
    in_range = (simd.lane_ids() < count) & (far > _NEAR_PLANE) & (near < frame.far)
    extent = _extend(_extend(_extend(_empty_extent(), a), b), c)
    if simd.bitmask(in_range & (near <= _NEAR_PLANE)):
        extent = (
            _triangle_bound(a, b, c, extent[0], 0, -1.0),
            _triangle_bound(a, b, c, extent[1], 0, 1.0),
            _triangle_bound(a, b, c, extent[2], 1, -1.0),
            _triangle_bound(a, b, c, extent[3], 1, 1.0),
        )
    _store_vectors(projected, 0, a)
    _store_vectors(projected, 1, b)
    _store_vectors(projected, 2, c)
    pixels = _pixel_extent(frame, extent)
    _store_rects(pixels, near, projected)
    visible = int(simd.bitmask(in_range & (pixels[0] <= pixels[1]) & (pixels[2] <= pixels[3])))
    small = visible & simd.bitmask((near > _NEAR_PLANE) & (pixels[1] - pixels[0] < 2.0) & (pixels[3] - pixels[2] < 2.0))
    if small:
        visible &= ~(small & int(simd.bitmask(_misses_pixels(frame, (a, b, c), extent, pixels))))
    return visible


@kernel
def _load_vectors(block: Pointer, stride: int, number: int) -> Triple:
    at = 3 * stride * number
    return simd.load(block, at), simd.load(block, at + stride), simd.load(block, at + 2 * stride)


@kernel
def _store_vectors(projected: Pointer, number: int, a: Triple) -> None:
    simd.store(projected, LANES * (3 * number), a[0])
    simd.store(projected, LANES * (3 * number + 1), a[1])
    simd.store(projected, LANES * (3 * number + 2), a[2])


@kernel
def _store_rects(pixels: _Extent, near: Lanes, projected: Pointer) -> None:
    ints = simd.as_int32(projected)
    simd.store(ints, _LEFT, simd.to_int(pixels[0]) >> 2)
    simd.store(ints, _RIGHT, simd.to_int(pixels[1]) >> 2)
    simd.store(ints, _TOP, simd.to_int(pixels[2]) >> 2)
    simd.store(ints, _BOTTOM, simd.to_int(pixels[3]) >> 2)
    simd.store(projected, _NEAR, simd.max(near, 0.0) * (1 - _RELATIVE_MARGIN))


@kernel
def _empty_extent() -> _Extent:
    return simd.splat(INFINITY), simd.splat(-INFINITY), simd.splat(INFINITY), simd.splat(-INFINITY)


@kernel
def _extend(extent: _Extent, corner: Triple) -> _Extent:
    """Widen an extent to hold a corner. A corner behind the near plane becomes NaN, and so is ignored."""
    inv_depth = simd.where(corner[2] > _NEAR_PLANE, 1.0 / corner[2], float("nan"))
    u, v = corner[0] * inv_depth, corner[1] * inv_depth
    return simd.min(u, extent[0]), simd.max(u, extent[1]), simd.min(v, extent[2]), simd.max(v, extent[3])


@kernel
def _past_plane(a: Triple, bound: Lanes, axis: int, side: float) -> Lanes:
    """How far a point is past the plane through the eye on which u (axis 0) or v (axis 1) is `bound`."""
    return ((a[1] if axis else a[0]) - bound * a[2]) * side


@kernel
def _box_bound(box: Transform, bound: Lanes, axis: int, side: float) -> Lanes:
    """Return `bound`, which ignored corners behind the near plane, if the whole box is within it. Else infinity."""
    loose = bound + (simd.abs(bound) + 1.0) * (side * _RELATIVE_MARGIN)
    radius = simd.abs(_past_plane(box[0], loose, axis, side)) + simd.abs(_past_plane(box[1], loose, axis, side))
    radius = radius + simd.abs(_past_plane(box[2], loose, axis, side))
    return simd.where(_past_plane(box[3], loose, axis, side) + radius > 0.0, side * INFINITY, bound)


@kernel
def _triangle_bound(a: Triple, b: Triple, c: Triple, bound: Lanes, axis: int, side: float) -> Lanes:
    """The same as `_box_bound` for a triangle."""
    loose = bound + (simd.abs(bound) + 1.0) * (side * _RELATIVE_MARGIN)
    furthest = simd.max(_past_plane(a, loose, axis, side), _past_plane(b, loose, axis, side))
    furthest = simd.max(furthest, _past_plane(c, loose, axis, side))
    return simd.where(furthest > 0.0, side * INFINITY, bound)


@kernel
def _pixel_extent(frame: Framebuffer, extent: _Extent) -> _Extent:
    """The first and last column and row whose centres are within an extent. Most distant items cover none."""
    focal = 1.0 / frame.pixel_size
    last_column, last_row = frame.columns - 1.0, frame.rows - 1.0
    return (
        simd.max(simd.ceil(extent[0] * focal + (0.5 * last_column - _PIXEL_MARGIN)), 0.0),
        simd.min(simd.floor(extent[1] * focal + (0.5 * last_column + _PIXEL_MARGIN)), last_column),
        simd.max(simd.ceil(extent[2] * focal + (0.5 * last_row - _PIXEL_MARGIN)), 0.0),
        simd.min(simd.floor(extent[3] * focal + (0.5 * last_row + _PIXEL_MARGIN)), last_row),
    )


@kernel
def _misses_pixels(frame: Framebuffer, corners: Triple, extent: _Extent, pixels: _Extent) -> Lanes:
    """Which triangles ahead of the eye certainly miss the first 2 x 2 pixels of their extents."""
    u = (pixels[0] - 0.5 * (frame.columns - 1)) * frame.pixel_size
    v = (pixels[2] - 0.5 * (frame.rows - 1)) * frame.pixel_size
    a = _relative_to_ray(corners[0], u, v)
    b = _relative_to_ray(corners[1], u, v)
    c = _relative_to_ray(corners[2], u, v)
    edges = (cross(a, b), cross(b, c), cross(c, a))
    margin = (extent[1] - extent[0] + extent[3] - extent[2] + frame.pixel_size) * (_PIXEL_MARGIN * frame.pixel_size)
    clearance = simd.splat(INFINITY)
    for right in (0.0, 1.0 * frame.pixel_size):
        for down in (0.0, 1.0 * frame.pixel_size):
            x, y = simd.splat(right), simd.splat(down)
            # A pixel is outside if its edge functions differ in sign.
            sides = (dot_ray(edges[0], x, y), dot_ray(edges[1], x, y), dot_ray(edges[2], x, y))
            low = simd.min(simd.min(sides[0], sides[1]), sides[2])
            high = simd.max(simd.max(sides[0], sides[1]), sides[2])
            clearance = simd.min(simd.min(0.0 - low, high), clearance)
    return clearance > margin


@kernel
def _relative_to_ray(corner: Triple, u: Lanes, v: Lanes) -> Triple:
    """A corner projected onto the plane z = 1, measured from the ray (u, v, 1)."""
    inv_depth = 1.0 / corner[2]
    return corner[0] * inv_depth - u, corner[1] * inv_depth - v, simd.splat(1.0)
