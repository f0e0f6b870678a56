"""The base class of engines. `registry.ENGINES` lists them."""

from abc import ABC, abstractmethod
from typing import ClassVar

from simgen.core.kernel import Floats, Ints
from simgen.sim.context import SimContext


class Engine(ABC):
    """An engine, which carries out the motions that the drive asks for as far as the world lets it.

    Attributes:
        moves_objects: Whether the robot can push objects, so that sensors must follow the context's `object_poses`.
        state_bytes: About how much memory it keeps for each environment.
    """

    moves_objects: ClassVar[bool] = False
    state_bytes: ClassVar[int] = 0

    def __init__(self, context: SimContext) -> None:
        self.context = context

    @abstractmethod
    def reset(self, env_ids: Ints) -> None:
        """Restore the pushed objects of `env_ids`, whose robots now stand at the starts of new episodes."""

    @abstractmethod
    def move(self, motions: Floats, env_ids: Ints) -> None:
        """Drive arcs. `motions` has a row for each environment: a signed length in metres and a turn in degrees.

        Set the states' `x`, `y`, `yaw` (0 to 360), `covered` and `collided`, and the context's `object_poses`.
        Set the `speed` of a robot that is stopped dead to 0.

        Also set the *anchor*, from which geodesic distances are measured: a point near the robot where the body could
        stand in the unchanged world. It is the robot's position, unless the robot is where a pushed object stood.
        `anchor_moved` is the length of a path that the body could take there from the last anchor, or infinity if
        none is known.
        """

    def close(self) -> None:  # noqa: B027
        """Release native resources."""
