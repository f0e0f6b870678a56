"""The interface between the contact engine and a physics library.

A *body state* is a row of 13 numbers for a loose object: its origin, its quaternion (w, x, y, z), and a linear and an
angular velocity in the solver's own convention.
"""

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

RobotState = tuple[float, float, float, float]
"""The robot's x and y, and its velocity along each."""


class LocalScene(NamedTuple):
    """The few things that one step of one environment may touch.

    Attributes:
        static_edges: A row (ax, ay, bx, by) for each edge of the static obstacles' outline.
        key: A value that is equal only for scenes with the same objects.
        loose: The objects that collide with the robot, the ground, each other and the fixed ones.
        fixed: The objects that only the loose ones collide with.
        body_states: A body state for each loose object.
    """

    static_edges: Floats
    key: Hashable
    loose: tuple[SceneObject, ...]
    fixed: tuple[SceneObject, ...]
    body_states: Floats


class PhysicsSolver(ABC):
    """A physics simulation that all environments of a batch share in turn. Nothing of one scene may affect the next.

    The robot is a mass that slides in x and y. Against loose objects it is a cylinder. Against static edges it is a
    sphere and the edges are capsules, both of half the robot's radius. The true 3D shapes would not do: a ledge that
    overlapped the cylinder by a millimetre would push it up or down, and let it pass.

    Attributes:
        max_timestep: The longest tick, in seconds, for a scene with loose objects.
    """

    max_timestep: float

    def __init__(self, robot: Robot) -> None:
        self.robot = robot

    def run(self, step: Callable[[], T]) -> T:
        """Return the result of `step`, which loads a scene and simulates it. It may be called more than once."""
        return step()

    @abstractmethod
    def load(self, scene: LocalScene, robot_state: RobotState, timestep: float) -> None:
        """Set a scene up, to be simulated `timestep` seconds at a time."""

    @abstractmethod
    def tick(self, force_x: float, force_y: float) -> RobotState:
        """Simulate one timestep with a force on the robot."""

    @abstractmethod
    def halt(self) -> None:
        """Lock the robot's wheels, so that it loses all its velocity."""

    @abstractmethod
    def body_states(self) -> Floats:
        """Return the loose objects' body states now."""

    @abstractmethod
    def close(self) -> None:
        """Release everything. The next `load` starts afresh."""

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.robot,)
