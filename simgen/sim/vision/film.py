"""Arrays for pictures, whose memory is used again once nobody holds them.

The system clears fresh memory page by page as it is first written, which is slow beside drawing on it.
"""

import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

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
