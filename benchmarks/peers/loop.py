"""The common interface through which every contender is timed."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Loop:
    """A timed loop: `step(n)` runs for each n below `length`, and renders `batch` frames each time.

    `restart` is called first, and is not timed. A peer's step returns its image: colours (rows, columns, 3) or
    None, and depths (rows, columns).
    """

    step: Callable[[int], object]
    length: int
    batch: int = 1
    restart: Callable[[], object] = lambda: None
