"""What the engines with contact dynamics ask of a physics library."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar

from simgen.core.kernel import Floats
from simgen.sim.robot import Robot
from simgen.world.world import SceneObject

GRAVITY = 9.81
FRICTION = 0.5
"""Between objects, and with the ground. The robot's shell has none."""
SPIN_DAMPING = 3.0
"""The rate, per second, at which an object's spin decays, so that what rolls comes to rest."""

T = TypeVar("T")

Puck = tuple[float, float, float, float]
"""The robot's x and y, and its velocity along each."""


class LocalScene(NamedTuple):
    """The few things that one step of one slot may touch.

    `fence` has a row (ax, ay, bx, by) for each edge of the outline of what the robot cannot move.
    The `loose` objects meet the robot, the ground, each other and the `fixed` ones. Equal `key`s have equal objects.
    `states` has a row for each loose one: its origin, its quaternion (w, x, y, z), and a linear and an angular
    velocity in the solver's own convention.
    """

    fence: Floats
    key: Hashable
    loose: tuple[SceneObject, ...]
    fixed: tuple[SceneObject, ...]
    states: Floats


class PhysicsSolver(ABC):
    """A workbench that all slots share. Nothing of one scene may affect the next.

    The robot is a mass that slides in x and y. It meets loose objects as a cylinder. It meets the fence as a ball
    meets rails, each with half its radius: in 3D, a lip that overlaps the body by a millimetre would press it up or
    down and let it by.
    """

    longest_tick: float
    """In seconds, for a scene with loose objects."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot

    def run(self, step: Callable[[], T]) -> T:
        """Call `step`, which loads a scene and simulates it. It may be called again."""
        return step()

    @abstractmethod
    def load(self, scene: LocalScene, puck: Puck, tick: float) -> None:
        """Set a scene up, to be simulated `tick` seconds at a time."""

    @abstractmethod
    def tick(self, force_x: float, force_y: float) -> Puck:
        """Simulate one tick with a force on the robot."""

    @abstractmethod
    def halt(self) -> None:
        """Lock the robot's wheels: it loses all its velocity."""

    @abstractmethod
    def states(self) -> Floats:
        """The loose objects' states now."""

    @abstractmethod
    def close(self) -> None:
        """Release everything. The next `load` starts afresh."""

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.robot,)
