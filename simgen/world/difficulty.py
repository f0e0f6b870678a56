"""How hard a world is to get about in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Difficulty:
    """Measures of a world for its body and its episodes, taken when it is checked. docs/difficulty.md defines them.

    `narrowest_gap` and `path_length` are in metres, `turning` in degrees and `reachable_area` in square metres.
    """

    detour_ratio: float
    narrowest_gap: float
    dead_ends: int
    path_length: float
    turning: float
    clutter: float
    reachable_area: float

    def __str__(self) -> str:
        return (
            f"detour ratio {self.detour_ratio:.2f}, narrowest gap {self.narrowest_gap:.2f} m, "
            f"{self.dead_ends} dead end{'s' * (self.dead_ends != 1)}, paths of {self.path_length:.1f} m "
            f"turning {self.turning:.0f}°, clutter {self.clutter:.0%}, {self.reachable_area:,.0f} m² within reach"
        )
