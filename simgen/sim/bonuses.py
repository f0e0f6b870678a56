"""Rewards for searching: for coming nearer to the goal than ever before, and for new ground."""

import math
from typing import Any

import numpy as np

from simgen.kernel import Floats, Ints, kernel
from simgen.sim.slots import Slots

# Squares of 1 m, on a grid that wraps around.
_SQUARES = 128


class Bonuses:
    def __init__(self, slots: Slots, record_reward: float, novelty_reward: float) -> None:
        self._slots, self._amounts = slots, (float(record_reward), float(novelty_reward))
        self._records, self._visited = np.zeros(len(slots)), np.zeros((len(slots), _SQUARES, _SQUARES), bool)

    def begin(self, which: Ints) -> None:
        self._records[which], self._visited[which] = self._slots["distance"][which], False
        self._visited[which, 0, 0] = True

    def award(self, which: Ints) -> None:
        _award(self._slots, self._records, self._visited, self._amounts, which)


@kernel
def _award(slots: Slots, records: Floats, visited: Any, amounts: tuple[float, float], which: Ints) -> None:
    """The start is in the middle of its square."""
    for index in which:
        slot = slots[index]
        column = math.floor(slot.x - slot.start_x + 0.5) % _SQUARES
        row = math.floor(slot.y - slot.start_y + 0.5) % _SQUARES
        bonus = amounts[0] * max(0.0, records[index] - slot.distance) + amounts[1] * (not visited[index, column, row])
        records[index], visited[index, column, row] = min(records[index], slot.distance), True
        slot.reward += bonus
        slot.total_reward += bonus
