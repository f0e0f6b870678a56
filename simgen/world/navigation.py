"""The data of a navigation task: the agent's body, episodes and how to sample them, and a world's difficulty."""

from dataclasses import dataclass

from simgen.core.errors import InputError, require_whole
from simgen.world.assets import Vec2, Vec3

MAX_SAMPLED = 10_000


@dataclass(frozen=True)
class Body:
    """The agent's collision shape: an upright cylinder.

    Args:
        radius: In metres, from 0.02 to 5.
        height: In metres, at most 10. The agent passes under anything higher.
        clearance: In metres, less than the height. The agent drives over anything lower.

    Raises:
        InputError: If a value is out of range.

    Example:
        >>> import simgen
        >>> simgen.Body(radius=0.3)
        Body(radius=0.3, height=0.9, clearance=0.02)
    """

    radius: float = 0.18
    height: float = 0.9
    clearance: float = 0.02

    def __post_init__(self) -> None:
        if not (0.02 <= self.radius <= 5 and 0 <= self.clearance < self.height <= 10):
            raise InputError(
                f"{self} is not a usable body. The radius must be 0.02 to 5 m, "
                "and the height above the clearance and at most 10 m."
            )


@dataclass(frozen=True)
class Episode:
    """A start pose and a goal in one world.

    Attributes:
        start: x and y in metres, and the yaw in degrees.
        goal: x and y in metres.
        length: The geodesic distance from start to goal in metres. None until the navigation check has run.
        sampled: Whether simgen sampled it. Otherwise the scene program or a scenario file gave it.
        line: The line of the scene program that gave it, if any.

    Example:
        >>> import simgen
        >>> simgen.Episode(start=(1, 1, 90), goal=(4, 5)).goal
        (4, 5)
    """

    start: Vec3
    goal: Vec2
    length: float | None = None
    sampled: bool = False
    line: int | None = None


@dataclass(frozen=True)
class Sampling:
    """The settings for sampling episodes in a world whose program gives none.

    Args:
        count: The number of episodes, at most 10,000.
        length: The least and greatest geodesic distance in metres. None means 3 to 20 m, or less in a small world.
        heading: The agent starts facing within this many degrees of the goal, from 0 to 180.

    Raises:
        InputError: If a value is out of range.

    Example:
        >>> import simgen
        >>> simgen.Sampling(5, length=(2, 6))
        Sampling(count=5, length=(2, 6), heading=180.0)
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


@dataclass(frozen=True)
class Difficulty:
    """Measures of how hard a world is to navigate, for its body and its episodes. They are taken when it is checked.

    An obstacle is whatever lies between the body's clearance and its height. The detour ratio, the gap, the length and
    the turning describe the episodes, so they change with those. None is part of the world's hash.

    Attributes:
        detour_ratio: The sum of the episodes' geodesic distances over the sum of their straight-line distances.
        narrowest_gap: The narrowest gap that some episode cannot avoid, in metres.
        dead_ends: The number of pockets of floor with one way in.
        path_length: The mean geodesic distance, in metres.
        turning: The mean of the degrees through which a shortest path turns, without the turn at its start.
        clutter: The fraction of the ground that obstacles cover, walls, water and pits included.
        reachable_area: The floor that can be reached from the episodes' starts, in square metres.

    Example:
        >>> import simgen
        >>> world = simgen.Family("ground(8, 8)\\nepisode(start=(1, 1), goal=(4, 5))").build()
        >>> round(world.difficulty.path_length, 1)
        5.0
    """

    detour_ratio: float
    narrowest_gap: float
    dead_ends: int
    path_length: float
    turning: float
    clutter: float
    reachable_area: float

    def __str__(self) -> str:
        dead_ends = "1 dead end" if self.dead_ends == 1 else f"{self.dead_ends} dead ends"
        return (
            f"detour ratio {self.detour_ratio:.2f}, narrowest gap {self.narrowest_gap:.2f} m, "
            f"{dead_ends}, paths of {self.path_length:.1f} m "
            f"turning {self.turning:.0f}°, clutter {self.clutter:.0%}, {self.reachable_area:,.0f} m² within reach"
        )


DEFAULT_BODY = Body()
DEFAULT_SAMPLING = Sampling()
IMPORT_SAMPLING = Sampling(100, (3.0, 30.0))
