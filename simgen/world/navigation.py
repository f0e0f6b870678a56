"""The agent's body.

Navigation episodes, and what to ask of sampled ones.

How hard a world is to get about in.
"""

from dataclasses import dataclass

from simgen.core.errors import InputError, require_whole
from simgen.world.assets import Vec2, Vec3


@dataclass(frozen=True)
class Body:
    """An upright cylinder, in metres. It drives over anything lower than `clearance`."""

    radius: float = 0.18
    height: float = 0.9
    clearance: float = 0.02

    def __post_init__(self) -> None:
        if not (0.02 <= self.radius <= 5 and 0 <= self.clearance < self.height <= 10):
            raise InputError(
                f"{self} is not a usable body. The radius must be 0.02 to 5 m, "
                "and the height above the clearance and at most 10 m."
            )


DEFAULT_BODY = Body()


MAX_SAMPLED = 10_000


@dataclass(frozen=True)
class Episode:
    """A start (x, y, yaw in degrees) and a goal (x, y).

    `length` is the geodesic distance between them, known once the navigation check has run.
    `line` is the line of scene code that gave an episode which was not `sampled`.
    """

    start: Vec3
    goal: Vec2
    length: float | None = None
    sampled: bool = False
    line: int | None = None


@dataclass(frozen=True)
class Sampling:
    """How to sample episodes in a world whose program gives none.

    `length` bounds the geodesic distance, in metres. None means 3 to 20 m, or less in a world too small
    for that. The agent starts facing within `heading` degrees of the goal.
    """

    count: int = 20
    length: Vec2 | None = None
    heading: float = 180.0

    def __post_init__(self) -> None:
        require_whole("The number of episodes", self.count, 1)
        if self.count > MAX_SAMPLED:
            raise InputError(f"At most {MAX_SAMPLED:,} episodes can be sampled in one world. Use more worlds.")
        if self.length is not None and not 1 <= self.length[0] < self.length[1] < float("inf"):
            raise InputError(f"Path lengths must be (low, high) with 1 <= low < high, not {self.length}.")
        if not 0 <= self.heading <= 180:
            raise InputError(f"The heading offset must be 0 to 180 degrees, not {self.heading}.")


DEFAULT_SAMPLING = Sampling()
IMPORT_SAMPLING = Sampling(100, (3.0, 30.0))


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
