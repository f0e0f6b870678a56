"""Navigation episodes, and what to ask of sampled ones."""

from dataclasses import dataclass

from simgen.errors import InputError, require_whole
from simgen.world.assets import Vec2, Vec3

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
