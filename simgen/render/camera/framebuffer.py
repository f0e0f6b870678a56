"""The tiled framebuffer, and the arrays that it is resolved into.

The camera's frame has x to the right, y down and z ahead, and a pixel's ray is (u, v, 1). A pixel holds its inverse
depth. Across any plane that is linear in u and v, so nothing has to be clipped or divided.
"""

import math
import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from simgen.core.kernel import kernel
from simgen.render.camera import simd
from simgen.render.camera.simd import LANES, Lanes, Pointer, Triple

TILE = 4
"""The side of a tile in pixels. A tile is one `Lanes`."""
INFINITY = 1e30
"""A stand-in for infinity that gives no NaN in products."""

_POOL_SIZE = 3
_CACHE_LINE = 64


class Framebuffer(NamedTuple):
    """The layers of one frame, tile by tile, and the constants that drawing on them needs.

    Attributes:
        inv_depth: Each pixel's inverse depth.
        surfaces: Each pixel's packed surface (see `shading.py`), if `has_colour`.
        labels: Each pixel's semantic label, if `has_labels`.
        us: The u of the pixels in each column of tiles.
        vs: The v of the pixels in each row of tiles.
        has_colour, has_labels: Which of the layers are kept.
        rows, columns: The size in pixels.
        tile_columns: The number of tiles in a row, padding included.
        pixel_size: The width of a pixel in u and v.
        far: The depth beyond which nothing is drawn.
        east, up, sun: Directions of the world, in the camera's frame.
        ground: The ground's inverse depth, as coefficients of (u, v, 1).
    """

    inv_depth: Pointer
    surfaces: Pointer
    labels: Pointer
    us: Pointer
    vs: Pointer
    has_colour: bool
    has_labels: bool
    rows: int
    columns: int
    tile_columns: int
    pixel_size: float
    far: float
    east: Triple
    up: Triple
    sun: Triple
    ground: Triple


class TileRect(NamedTuple):
    """The inclusive range of tiles that an item may cover, and a lower bound on its depth."""

    left: int
    right: int
    top: int
    bottom: int
    near: float


@kernel
def fill_ray_tables(frame: Framebuffer) -> None:
    """Fill `us` and `vs`."""
    for column in range(frame.tile_columns):
        pixels = (simd.lane_ids() & 3) + TILE * column
        simd.store(frame.us, LANES * column, (pixels - 0.5 * (frame.columns - 1)) * frame.pixel_size)
    for row in range(tile_rows(frame)):
        pixels = (simd.lane_ids() >> 2) + TILE * row
        simd.store(frame.vs, LANES * row, (pixels - 0.5 * (frame.rows - 1)) * frame.pixel_size)


@kernel
def tile_rows(frame: Framebuffer) -> int:
    return (frame.rows + TILE - 1) >> 2


@kernel
def tile_u(frame: Framebuffer, column: int) -> Lanes:
    return simd.load(frame.us, LANES * column)


@kernel
def tile_v(frame: Framebuffer, row: int) -> Lanes:
    return simd.load(frame.vs, LANES * row)


@kernel
def tile_index(frame: Framebuffer, row: int, column: int) -> int:
    """The offset of a tile in each layer."""
    return LANES * (row * frame.tile_columns + column)


@kernel
def dot_ray(a: Triple, u: Lanes, v: Lanes) -> Lanes:
    """A vector's dot product with the rays (u, v, 1)."""
    return a[0] * u + (a[1] * v + a[2])


@kernel
def masked_store(layer: Pointer, index: int, mask: Lanes, value: Lanes) -> None:
    simd.store(layer, index, simd.where(mask, value, simd.load(layer, index)))


@kernel
def skip_occluded_rows(frame: Framebuffer, rect: TileRect) -> TileRect:
    """Drop the fully occluded rows at the top of a rectangle. If all are occluded, `top` ends up past `bottom`."""
    row, column = rect.top, rect.left
    # One loop with no branch at a row's end: nested loops would be unrolled, and their many branches mispredicted.
    while row <= rect.bottom and not simd.bitmask(
        simd.load(frame.inv_depth, tile_index(frame, row, column)) * rect.near < 1.0
    ):
        at_end = column == rect.right
        row += at_end
        column = rect.left if at_end else column + 1
    return TileRect(rect.left, rect.right, row, rect.bottom, rect.near)


@kernel
def is_occluded(frame: Framebuffer, rect: TileRect) -> bool:
    return skip_occluded_rows(frame, rect).top > rect.bottom


@kernel
def resolve(
    frame: Framebuffer, layer: Pointer, max_depth: float | None, out: Pointer, channels: int, spare: Pointer
) -> None:
    """Copy a tiled layer into an image, sixteen pixels of a row at a time. With a `max_depth`, invert it to depth.

    The end of a row may overrun into the next, which is written later. The last rows could overrun the image, so a
    store that does not fit is copied through `spare`.
    """
    end = channels * frame.rows * frame.columns
    for row in range(frame.rows):
        for column in range(0, frame.columns, LANES):
            pixels = simd.load_quarters(layer, tile_index(frame, row >> 2, column >> 2) + TILE * (row & 3))
            if max_depth is not None:
                pixels = simd.where(pixels > 1.0 / max_depth, simd.min(1.0 / pixels, max_depth), max_depth)
            at = channels * (row * frame.columns + column)
            if at + channels * LANES <= end:
                simd.store(out, at, pixels)
                continue
            simd.store(spare, 0, pixels)
            for n in range(end - at):
                out[at + n] = spare[n]


# An array and its `__array_interface__`, which is slow to make.
_Buffer = tuple[NDArray[Any], dict[str, Any]]


class _Lease:
    """The `base` of a pooled array. It stays alive while any view, tensor or buffer made from that array does."""

    def __init__(self, buffer: _Buffer) -> None:
        self._array, self.__array_interface__ = buffer


class BufferPool:
    """A pool of arrays of one shape and type, whose memory is reused once nothing refers to them.

    The OS zeroes fresh memory page by page on the first write, which is slow compared with rendering into it.
    """

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._shape = shape
        self._dtype = np.dtype(dtype)
        self._leased: list[tuple[_Buffer, weakref.ref[_Lease]]] = []

    def take(self) -> NDArray[Any]:
        """Return an array that shares no memory with any that is still held."""
        free = next((n for n, (_, lease) in enumerate(self._leased) if lease() is None), None)
        buffer = self._allocate() if free is None else self._leased.pop(free)[0]
        lease = _Lease(buffer)
        self._leased = [(buffer, weakref.ref(lease)), *self._leased[: _POOL_SIZE - 1]]
        return np.asarray(lease)

    def _allocate(self) -> _Buffer:
        size = math.prod(self._shape) * self._dtype.itemsize
        memory = np.empty(size + _CACHE_LINE, np.uint8)
        start = -memory.ctypes.data % _CACHE_LINE
        array = memory[start : start + size].view(self._dtype).reshape(self._shape)
        return array, array.__array_interface__

    def __reduce__(self) -> tuple[Any, ...]:
        return BufferPool, (self._shape, self._dtype)
