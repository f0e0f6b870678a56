"""ACCEL (Parker-Holder et al., arXiv 2203.01302): level replay, with new worlds that are edits of replayed ones.

A child is its parent's program with one more random edit, a new seed, and about half of its parameters moved by up to
30% of their range.
"""

import random

from pydantic import Field

from simgen.curriculum.orders import Order
from simgen.curriculum.teachers.plr import Plr, ScoreName


class Accel(Plr):
    """A teacher that replays levels as PLR does, and mutates the worlds of those that it replays."""

    order_reason = "A fresh random {name}, for later worlds to be edited from."

    class Settings(Plr.Settings):
        """The settings of `accel`: those of `plr` with other defaults, and two more.

        Attributes:
            fresh: The share of new worlds that have no parent.
            empty: Whether those worlds have no edits, and their parameters at the easy ends.
        """

        replay: float = Field(0.8, ge=0, le=1)
        temperature: float = Field(0.3, gt=0)
        score: ScoreName = "positive_value_loss"
        fresh: float = Field(0.2, ge=0, le=1)
        empty: bool = True

    def order(self, number: int, rng: random.Random) -> Order:
        distribution = self.replay_distribution()
        if not distribution.any() or rng.random() < self.settings.fresh:
            order = self.course.draw(number)
            return self.course.emptied(order) if self.settings.empty else order
        (row,) = rng.choices(range(len(distribution)), distribution.tolist())
        parent = int(self.archive.levels[row, 0])
        return self.course.mutant(parent, rng)
