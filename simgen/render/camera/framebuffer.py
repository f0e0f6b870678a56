"""What a frame is drawn on. Pixels lie in tiles of 4 x 4, and a tile is one `Lanes`.

The camera's frame has x to the right, y down and z ahead, and a pixel's ray is (u, v, 1). A pixel holds its `nearness`,
which is one over its depth: across any plane that is linear in u and v, so nothing has to be clipped or divided.

Copying a canvas's tiles into pictures, sixteen pixels of a row at a time.

The end of a row may overrun into the next, which is written later. The last rows could overrun the picture, so what
does not fit goes by way of `spare`.

Arrays for pictures, whose memory is used again once nobody holds them.

The system clears fresh memory page by page as it is first written, which is slow beside drawing on it.
"""

import math
import weakref
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from simgen.core.kernel import kernel
from simgen.render.camera.simd import (
    LANES,
    Lanes,
    Pointer,
    Triple,
    bits,
    lane_numbers,
    least,
    load,
    load_quarters,
    store,
    where,
)

TILE = 4
ENDLESS = 1e30


class Canvas(NamedTuple):
    """`nearness`, `looks` and `labels` have `across` tiles in each row. The last two are kept only if wanted.

    `us` has the u of each column of tiles, and `vs` the v of each row. A pixel is `pitch` wide in those.
    Nothing beyond `far` is drawn. `east`, `up` and `sun` are in the camera's frame, and `ground` is
    the ground's nearness as linear terms.
    """

    nearness: Pointer
    looks: Pointer
    labels: Pointer
    us: Pointer
    vs: Pointer
    coloured: bool
    labelled: bool
    rows: int
    columns: int
    across: int
    pitch: float
    far: float
    east: Triple
    up: Triple
    sun: Triple
    ground: Triple


class Patch(NamedTuple):
    """The tiles that something may cover, both ends included, and the least depth that it may have."""

    left: int
    right: int
    top: int
    bottom: int
    near: float


@kernel
def aim(canvas: Canvas) -> None:
    """Fill `us` and `vs`."""
    for column in range(canvas.across):
        pixels = (lane_numbers() & 3) + TILE * column
        store(canvas.us, LANES * column, (pixels - 0.5 * (canvas.columns - 1)) * canvas.pitch)
    for row in range(tile_rows(canvas)):
        pixels = (lane_numbers() >> 2) + TILE * row
        store(canvas.vs, LANES * row, (pixels - 0.5 * (canvas.rows - 1)) * canvas.pitch)


@kernel
def tile_rows(canvas: Canvas) -> int:
    return (canvas.rows + TILE - 1) >> 2


@kernel
def tile_u(canvas: Canvas, column: int) -> Lanes:
    return load(canvas.us, LANES * column)


@kernel
def tile_v(canvas: Canvas, row: int) -> Lanes:
    return load(canvas.vs, LANES * row)


@kernel
def tile_index(canvas: Canvas, row: int, column: int) -> int:
    return LANES * (row * canvas.across + column)


@kernel
def negated(a: Triple) -> Triple:
    return -a[0], -a[1], -a[2]


@kernel
def linear(terms: Triple, u: Lanes, v: Lanes) -> Lanes:
    """A vector's dot product with some rays."""
    return terms[0] * u + (terms[1] * v + terms[2])


@kernel
def uncovered(canvas: Canvas, patch: Patch) -> Patch:
    """A patch without its top rows that are already filled with nearer things. If all are, it has no rows."""
    row, column = patch.top, patch.left
    # Nested loops would be unrolled, and their many branches mispredicted.
    while row <= patch.bottom and not bits(load(canvas.nearness, tile_index(canvas, row, column)) * patch.near < 1.0):
        at_end = column == patch.right
        row, column = row + at_end, patch.left if at_end else column + 1
    return Patch(patch.left, patch.right, row, patch.bottom, patch.near)


@kernel
def is_hidden(canvas: Canvas, patch: Patch) -> bool:
    return uncovered(canvas, patch).top > patch.bottom


@kernel
def blend(layer: Pointer, index: int, hit: Lanes, value: Lanes) -> None:
    store(layer, index, where(hit, value, load(layer, index)))


@kernel
def develop(canvas: Canvas, layer: Pointer, reach: float | None, out: Pointer, channels: int, spare: Pointer) -> None:
    """With a `reach`, the layer is nearness and the picture is depth."""
    end = channels * canvas.rows * canvas.columns
    for row in range(canvas.rows):
        for column in range(0, canvas.columns, LANES):
            pixels = load_quarters(layer, tile_index(canvas, row >> 2, column >> 2) + TILE * (row & 3))
            if reach is not None:
                pixels = where(pixels > 1.0 / reach, least(1.0 / pixels, reach), reach)
            at = channels * (row * canvas.columns + column)
            if at + channels * LANES <= end:
                store(out, at, pixels)
                continue
            store(spare, 0, pixels)
            for n in range(end - at):
                out[at + n] = spare[n]


_KEPT = 3
_CACHE_LINE = 64

# An array and its `__array_interface__`, which is slow to make.
_Memory = tuple[NDArray[Any], dict[str, Any]]


class _Loan:
    """The base of an array, and so of every view, tensor or buffer that is made from it."""

    def __init__(self, memory: _Memory) -> None:
        self._array, self.__array_interface__ = memory


class BufferPool:
    """A supply of arrays of one shape and type."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._shape, self._dtype = shape, np.dtype(dtype)
        self._lent: list[tuple[_Memory, weakref.ref[_Loan]]] = []

    def take(self) -> NDArray[Any]:
        """An array that shares no memory with any that is still held."""
        free = next((n for n, (_, loan) in enumerate(self._lent) if loan() is None), None)
        memory = self._fresh() if free is None else self._lent.pop(free)[0]
        loan = _Loan(memory)
        self._lent = [(memory, weakref.ref(loan)), *self._lent[: _KEPT - 1]]
        return np.asarray(loan)

    def _fresh(self) -> _Memory:
        size = math.prod(self._shape) * self._dtype.itemsize
        memory = np.empty(size + _CACHE_LINE, np.uint8)
        start = -memory.ctypes.data % _CACHE_LINE
        array = memory[start : start + size].view(self._dtype).reshape(self._shape)
        return array, array.__array_interface__

    def __reduce__(self) -> tuple[Any, ...]:
        return BufferPool, (self._shape, self._dtype)
