"""A list that kernels can take, and that pickles."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from numba.typed import List

from simgen.kernel import kernel

T = TypeVar("T")

_SCALAR_BYTES = 32


class PerWorldBuffer(Generic[T]):
    """Values by place, for both Python and kernels. `Atlas.shelf` makes one that has a value for each loaded world."""

    def __init__(self) -> None:
        self._values: list[T] = []
        self._typed: Any = None

    def __getitem__(self, place: int) -> T:
        return self._values[place]

    @property
    def items(self) -> Sequence[T]:
        """The same as a typed list, for kernels. Every value must have the same Numba type."""
        if self._typed is None:
            self._typed = _begun(self._values[0])
            for place, value in enumerate(self._values):
                _put(self._typed, place, value)
        return self._typed  # type: ignore[no-any-return]

    def put(self, place: int, value: T) -> None:
        """Fill a place that is in use, or the next one."""
        self._values[place : place + 1] = [value]
        if self._typed is not None:
            _put(self._typed, place, value)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_typed": None}


def size_of(value: object) -> int:
    """The `nbytes` of all that some nested tuples hold."""
    return sum(map(size_of, value)) if isinstance(value, tuple) else getattr(value, "nbytes", _SCALAR_BYTES)


# A typed list's own Python methods are compiled anew in every process. These two are cached.
@kernel
def _begun(value: Any) -> Any:
    items = List()
    items.append(value)
    return items


@kernel
def _put(items: Any, place: int, value: Any) -> None:
    if place == len(items):
        items.append(value)
    else:
        items[place] = value
