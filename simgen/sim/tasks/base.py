"""The base class of tasks. `registry.TASKS` lists them."""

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
    """An episode's start and goal. At a reset its fields are copied to the state's fields of the same names."""

    episode: int
    start_x: float
    start_y: float
    start_yaw: float
    goal_x: float
    goal_y: float
    category: int = 0

    @property
    def start(self) -> Vec3:
        return self.start_x, self.start_y, self.start_yaw


class Task(ABC):
    """A navigation task, which owns its episodes, its goals, its distances and its test of arrival.

    Other code asks the class attributes below, and never compares a task's name.

    Attributes:
        has_point_goal: Whether the goal is a point that the robot is told. `auto_stop`, the `route` sensor, the greedy
            policy and the exported navigator need one.
        uses_stored_episodes: Whether it plays the world's stored episodes, and does not derive its own.
        goal_description: What the observation's `goal` means, for an exported policy.
        success_description: What the success distance is measured to, as in "within 1 m of the goal".
        default_learner: The learner preset that trains it unless another is named.
        no_episodes_remedy: What to tell a user whose worlds have no episodes of it.
    """

    has_point_goal: ClassVar[bool] = False
    uses_stored_episodes: ClassVar[bool] = False
    goal_description: ClassVar[str]
    success_description: ClassVar[str] = "the goal"
    default_learner: ClassVar[str] = "lidar"
    no_episodes_remedy: ClassVar[str] = "Use other worlds, or a smaller robot."

    def __init__(self, context: SimContext) -> None:
        self.context = context

    # Episodes

    @abstractmethod
    def episode_specs(self, cache_index: int) -> tuple[EpisodeSpec, ...]:
        """Return the episodes that this robot can play in a loaded world, by rising index, perhaps with gaps."""

    def episodes(self, world: int) -> list[int]:
        """Return the indices of the episodes that this robot can play in a world."""
        return [spec.episode for spec in self.episode_specs(self.context.scene_cache.load(world))]

    @abstractmethod
    def custom_episode(self, world: int, start: Any, goal: Any) -> EpisodeSpec:
        """Return the episode with a caller's start and goal, or raise `InputError` if it cannot be played."""

    @abstractmethod
    def goal_of(self, spec: EpisodeSpec) -> Any:
        """Return an episode's goal, in the form that `custom_episode` takes."""

    def no_episodes_error(self, beginning: str) -> InputError:
        """Return the error for worlds without episodes. `beginning` starts its message, as in "World 3 has no"."""
        what = f"episode of {self.context.options.task} that {self.context.robot.body} can play"
        return InputError(f"{beginning} {what}. {self.no_episodes_remedy}")

    @classmethod
    def route_features(cls, world: LoadedWorld, episodes: Sequence[int]) -> Floats:
        """Return a row of `ROUTE_FEATURES` for each of the `episodes`. They are 0 if the task does not measure them."""
        return np.zeros((len(episodes), len(ROUTE_FEATURES)))

    # Stepping

    @property
    def goal_radius(self) -> float:
        """The state's `distance` at the border of the goal region. It is 0 if distances are measured to that border."""
        return 0.0

    @abstractmethod
    def reset(self, env_ids: Ints) -> None:
        """Set `distance` and `anchor_distance` for robots that stand at their starts. Infinity means no path."""

    @abstractmethod
    def update(self, env_ids: Ints) -> None:
        """After a move, set `previous_distance`, `anchor_distance`, a finite `distance`, and `arrived`."""

    @staticmethod
    @abstractmethod
    def goal_space() -> spaces.Space[Any]:
        """Return the space of the observation's `goal`."""

    @abstractmethod
    def observe_goal(self, env_ids: Ints, out: NDArray[Any]) -> None:
        """Fill some rows of the observation's `goal`."""

    def info(self) -> dict[str, NDArray[Any]]:
        """Return more keys for every step's `info`, as new arrays over the environments."""
        return {}

    # Questions about one environment's episode

    @abstractmethod
    def route(self, env_id: int) -> Floats:
        """Return the corners (N, 2) of the shortest path from the episode's start."""

    @abstractmethod
    def plan(self, env_id: int) -> list[int] | None:
        """Return discrete actions with which the robot arrives from its anchor and yaw, or None if none are found."""

    def goal_name(self, env_id: int) -> str | None:
        """Return the name of the goal, such as a category, or None if it has no name."""
        return None

    def goal_point(self, env_id: int) -> Vec2 | None:
        """Return the x and y of the goal, or None if it is no single point."""
        return None


def parse_start(world: LoadedWorld, start: Any) -> Vec3:
    """Return a caller's (x, y) or (x, y, yaw) as a pose, if the body can stand there."""
    values = as_floats(start)
    if values.shape not in ((2,), (3,)) or not np.isfinite(values).all():
        raise InputError(f"start must be (x, y) or (x, y, yaw in degrees), all finite, not {start!r}.")
    x, y = values[:2].tolist()
    yaw = float(values[2]) if len(values) == 3 else 0.0
    require_open_floor(world, "start", x, y)
    return x, y, yaw % 360


def require_open_floor(world: LoadedWorld, name: str, x: float, y: float) -> None:
    """Refuse a point, which the message calls `name`, where the body cannot stand."""
    problem = world.space.obstruction(x, y)
    if problem is not None:
        raise InputError(f"The {name} ({x:g}, {y:g}) {problem}. Choose a point on open floor.")


def as_floats(values: Any) -> Floats:
    """Return a caller's numbers as an array."""
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"Expected numbers, not {values!r}.") from None
