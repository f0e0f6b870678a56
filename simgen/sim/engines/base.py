"""What every engine is. `parts.ENGINES` lists them."""

from abc import ABC, abstractmethod

from simgen.core.kernel import Floats, Ints
from simgen.sim.context import SimContext


class Engine(ABC):
    """It carries out the motions that the drive asks for, as far as the world lets it."""

    def __init__(self, context: SimContext) -> None:
        self.context = context

    @abstractmethod
    def begin(self, env_ids: Ints) -> None:
        """Some slots have been put at the starts of new episodes. Put back whatever was pushed in them."""

    @abstractmethod
    def move(self, motions: Floats, env_ids: Ints) -> None:
        """Drive an arc: `motions` has a row for each slot, with its signed length in metres and its turn in degrees.

        Set the slots' `x`, `y`, `yaw` (0 to 360), `covered` and `collided`, and the stage's `shifts`.
        Set the `speed` of a robot that is stopped dead to 0.

        Also set the anchor: a point near the agent where the body could stand in the unchanged world, which is
        where the agent is unless it has pushed into something's place. `anchor_moved` is the length of a way
        that the body could take there from the last anchor, or infinity if none is known.
        """

    def close(self) -> None:  # noqa: B027
        """Release what is held outside Python."""
