"""What every sensor is. `parts.SENSORS` lists them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from simgen.kernel import Ints
from simgen.sim.robot import Robot
from simgen.sim.stage import SimContext

Observations = dict[str, NDArray[Any]]


class Sensor(ABC):
    """It fills the keys `names` of a batch's observations. Subclasses ask for their shelves in `__init__`."""

    def __init__(self, context: SimContext, names: Sequence[str]) -> None:
        self.context = context
        self.spaces = {name: self.space(name, context.robot) for name in names}

    @staticmethod
    @abstractmethod
    def space(name: str, robot: Robot) -> spaces.Box:
        """The space of one slot's readings, with finite bounds."""

    @staticmethod
    def state_bytes(name: str, robot: Robot) -> int:
        """The memory that it keeps for each environment, beside its readings."""
        return 0

    def blank(self) -> Observations:
        """Arrays to fill, with a row for each slot. One that a caller may still hold is never given again."""
        return {name: np.empty((len(self.context.states), *box.shape), box.dtype) for name, box in self.spaces.items()}

    @abstractmethod
    def read(self, env_ids: Ints, out: Observations) -> None:
        """Fill the rows of some slots. It is called once after each reset and each step of a slot."""


class ThreadedSensor(Sensor):
    """One that needs only the slots' places and poses, and the shifts. So it can work while a step is judged."""

    def read(self, env_ids: Ints, out: Observations) -> None:
        self.read_during(lambda: None, env_ids, out)

    @abstractmethod
    def read_during(self, meanwhile: Callable[[], None], env_ids: Ints, out: Observations) -> None:
        """Read, and call `meanwhile` once in this thread. That must change nothing that the sensor needs."""
