"""The Numba settings and array types that every kernel shares."""

import inspect
import logging
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.core.event
import numba.extending
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

_Function = TypeVar("_Function", bound=Callable[..., Any])

_log = logging.getLogger(__name__)


class _CompileNotice(numba.core.event.Listener):  # type: ignore[misc]
    """A listener that logs when kernels are being compiled, to explain the wait. It is called only on a cache miss."""

    def on_start(self, event: Any) -> None:
        package, _, module = (event.data["dispatcher"].py_func.__module__ or "").partition(".")
        if package == "simgen":
            _announce(module.rpartition(".")[0] or module)

    def on_end(self, event: Any) -> None:
        pass


@cache
def _announce(subpackage: str) -> None:
    _log.info("Compiling the kernels of simgen.%s, once. That can take up to a minute.", subpackage)


numba.core.event.register("numba:compile", _CompileNotice())


def kernel(function: _Function) -> _Function:
    """Compile a function on its first call, and cache the machine code on disk.

    There is no fast-math: the oracle's plans replay exactly only if motion is reproducible.
    """
    function.__qualname__ += f"_{_imported_kernels(function):08x}"
    jit = partial(numba.njit, nogil=True, error_model="numpy")
    try:
        compiled = jit(cache=True)(function)
    except RuntimeError:
        # Neither the package nor the user's own cache folder can be written.
        return cast(_Function, jit()(function))
    # With NUMBA_DISABLE_JIT it is still the plain function.
    if numba.extending.is_jitted(compiled):
        cache_file = compiled._cache._cache_file
        cache_file._load_index = partial(_load_index_or_nothing, cache_file._load_index)
    return cast(_Function, compiled)


def _load_index_or_nothing(load_index: Callable[[], dict[Any, Any]]) -> dict[Any, Any]:
    """Treat a stale cache index as empty. Numba pickles argument types there, and a class may since have moved."""
    try:
        return load_index()
    except (AttributeError, ImportError):
        return {}


def cache_folder(compiled: Any) -> Path | None:
    """Return the folder in which a kernel is cached with the others of its package, or None if it is not cached."""
    path = compiled.stats.cache_path
    return Path(path) if path else None


def _imported_kernels(function: Callable[..., Any]) -> int:
    """Return a checksum of the other files whose kernels, intrinsics or constants this kernel may use.

    Numba watches only a kernel's own file, so it would keep stale copies of the kernels that it calls.
    The checksum goes into the name under which the code is cached.
    """
    checksum = 0
    for value in function.__globals__.values():
        if inspect.ismodule(value) and value.__name__.startswith("simgen."):
            checksum = zlib.crc32(Path(inspect.getfile(value)).read_bytes(), checksum)
        called = _python_function(value)
        if called is not None and called.__module__ != function.__module__:
            source = Path(inspect.getfile(called)).read_bytes()
            checksum = zlib.crc32(called.__qualname__.encode() + source, checksum)
    return checksum


def _python_function(value: Any) -> Any:
    """Return the Python function behind a kernel or an intrinsic, or None for anything else."""
    if numba.extending.is_jitted(value):
        return value.py_func
    return value.__wrapped__ if type(value).__module__ == "numba.core.extending" else None
