"""How hard a world is to get about in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Difficulty:
    """Measures of a world for its body, taken when it is checked."""

    detour_ratio: float
    narrowest_gap: float
    dead_ends: int
