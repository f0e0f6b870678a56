"""What every task is. `parts.TASKS` lists them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from simgen.core.errors import InputError
from simgen.core.kernel import Floats, Ints
from simgen.nav.metrics import ROUTE_FEATURES
from simgen.sim.context import SimContext
from simgen.sim.worlds import LoadedWorld
from simgen.world.assets import Vec2, Vec3

CUSTOM_EPISODE = -1
"""The episode index that `info` gives when the caller chose the start or the goal."""


class EpisodeSpec(NamedTuple):
    """An episode as a slot takes it: the fields have the names of the slot's."""

    episode: int
    start_x: float
    start_y: float
    start_yaw: float
    goal_x: float
    goal_y: float
    category: int = 0


class Task(ABC):
    """It says what the episodes are, and how far each agent is from its goal."""

    has_point_goal: ClassVar[bool] = False
    uses_stored_episodes: ClassVar[bool] = False
    goal_description: ClassVar[str]
    success_description: ClassVar[str] = "the goal"
    default_learner: ClassVar[str] = "lidar"
    remedy = "Use other worlds, or a smaller robot."

    def __init__(self, context: SimContext) -> None:
        self.context = context

    @property
    def goal_radius(self) -> float:
        """The slots' `distance` at the border of the goal region. It is 0 if that is measured to the border."""
        return 0.0

    @staticmethod
    @abstractmethod
    def goal_space() -> spaces.Space[Any]: ...

    @abstractmethod
    def episode_specs(self, place: int) -> tuple[EpisodeSpec, ...]:
        """The episodes that this robot can play in a loaded world, by rising index. There may be gaps, or none."""

    def no_episodes_error(self, beginning: str) -> InputError:
        """The error for worlds without episodes. Its message goes on from `beginning`, such as "World 3 has no"."""
        what = f"episode of {self.context.options.task} that {self.context.robot.body} can play"
        return InputError(f"{beginning} {what}. {self.remedy}")

    def episodes(self, world: int) -> list[int]:
        """The indices of those episodes."""
        return [errand.episode for errand in self.episode_specs(self.context.scene_cache.load(world))]

    @abstractmethod
    def custom(self, world: int, start: Any, goal: Any, usual: EpisodeSpec | None) -> EpisodeSpec:
        """The errand with a caller's start or goal, once it is known to be playable.

        One of the two may be None, and is then taken from `usual`.
        """

    @abstractmethod
    def begin(self, env_ids: Ints) -> None:
        """Set the `distance` and `anchor_distance` of slots that stand at their starts. Infinity is no way."""

    @abstractmethod
    def measure(self, env_ids: Ints) -> None:
        """After a move, copy `distance` to `before`. Set `anchor_distance`, a finite `distance`, and `arrived`."""

    @abstractmethod
    def goals(self, env_ids: Ints, out: NDArray[Any]) -> None:
        """Fill some rows of the observation's `goal`."""

    @abstractmethod
    def route(self, index: int) -> Floats:
        """The corners (N, 2) of the shortest way from a slot's start."""

    @abstractmethod
    def plan(self, index: int) -> list[int] | None:
        """The discrete moves with which a slot arrives from its anchor and yaw. None if none are found."""

    def goal_name(self, env_id: int) -> str | None:
        """Return the name of what an environment seeks, or None if its goal has no name."""
        return None

    def goal_point(self, env_id: int) -> Vec2 | None:
        """Return the x and y of an environment's goal, or None if it is no single point."""
        return None

    @classmethod
    def route_features(cls, world: LoadedWorld, episodes: Sequence[int]) -> Floats:
        """Return a row of `ROUTE_FEATURES` for each of some episodes. They are 0 if the task does not measure them."""
        return np.zeros((len(episodes), len(ROUTE_FEATURES)))

    def info(self) -> dict[str, NDArray[Any]]:
        """More for every step's `info`, as new arrays over the slots."""
        return {}


def checked_start(site: LoadedWorld, start: Any) -> Vec3:
    """A caller's (x, y) or (x, y, yaw), if the body can stand there."""
    values = as_floats(start)
    if values.shape not in ((2,), (3,)) or not np.isfinite(values).all():
        raise InputError(f"start must be (x, y) or (x, y, yaw in degrees), all finite, not {start!r}.")
    x, y, yaw = (*values.tolist(), 0.0)[:3]
    require_open(site, "start", x, y)
    return x, y, yaw % 360


def require_open(site: LoadedWorld, name: str, x: float, y: float) -> None:
    if (problem := site.space.obstruction(x, y)) is not None:
        raise InputError(f"The {name} ({x:g}, {y:g}) {problem}. Choose a point on open floor.")


def as_floats(values: Any) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"Expected numbers, not {values!r}.") from None
