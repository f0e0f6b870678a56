"""Observations as the caller gets them: a dict, or with `flatten=True` one vector."""

from typing import Any

import numpy as np
from gymnasium import spaces

from simgen.sim.sensor import Observations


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
