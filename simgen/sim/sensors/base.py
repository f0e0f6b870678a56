"""What every sensor is. `parts.SENSORS` lists them.

Observations as the caller gets them: a dict, or with `flatten=True` one vector.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from simgen.core.kernel import Ints
from simgen.sim.context import SimContext
from simgen.sim.robot import Robot

Observations = dict[str, NDArray[Any]]


class Sensor(ABC):
    """It fills the keys `names` of a batch's observations. Subclasses ask for their shelves in `__init__`."""

    robot_part: ClassVar[str | None] = None
    descriptions: ClassVar[Mapping[str, str]] = {}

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

    def allocate(self) -> Observations:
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


class ObservationFormat:
    """The flat layout is Gymnasium's own, so `gymnasium.spaces.unflatten` undoes it, but always in float32."""

    def __init__(self, keyed: spaces.Dict, flatten: bool) -> None:
        self._keyed, self._flatten = keyed, flatten
        self.space: spaces.Space[Any] = keyed
        if flatten:
            flat: Any = spaces.flatten_space(keyed)
            self.space = spaces.Box(flat.low.astype(np.float32), flat.high.astype(np.float32))

    def batch(self, observations: Observations) -> Any:
        if not self._flatten:
            return observations
        count = len(observations["goal"])
        columns = [
            np.arange(space.n) == observations[name][:, None]
            if isinstance(space, spaces.Discrete)
            else observations[name].reshape(count, -1)
            for name, space in self._keyed.items()
        ]
        return np.concatenate(columns, axis=1, dtype=np.float32, casting="unsafe")

    def row(self, observations: Observations, slot: int) -> Any:
        """One slot's, which shares no memory with the batch."""
        if self._flatten:
            return self.batch({name: rows[slot : slot + 1] for name, rows in observations.items()})[0]
        return {name: rows[slot].copy() for name, rows in observations.items()}
