"""The reward for new ground."""

import math
from typing import Any

import numpy as np

from simgen.kernel import Ints, kernel
from simgen.sim.slots import EnvStates

# Squares of 1 m, on a grid that wraps around. The start is in the middle of the first.
_SQUARES = 128


class Novelty:
    STATE_BYTES = _SQUARES * _SQUARES

    def __init__(self, slots: EnvStates, reward: float) -> None:
        self._slots, self._reward = slots, float(reward)
        self._visited = np.zeros((len(slots), _SQUARES, _SQUARES), bool)

    def begin(self, env_ids: Ints) -> None:
        self._visited[env_ids] = False
        self._visited[env_ids, 0, 0] = True

    def award(self, env_ids: Ints) -> None:
        _award(self._slots, self._visited, self._reward, env_ids)


@kernel
def _award(slots: EnvStates, visited: Any, reward: float, env_ids: Ints) -> None:
    for index in env_ids:
        slot = slots[index]
        column = math.floor(slot.x - slot.start_x + 0.5) % _SQUARES
        row = math.floor(slot.y - slot.start_y + 0.5) % _SQUARES
        if not visited[index, column, row]:
            visited[index, column, row] = True
            slot.reward += reward
            slot.total_reward += reward
