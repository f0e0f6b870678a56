"""ACCEL (Parker-Holder et al., arXiv 2203.01302): level replay, with new worlds that are edits of replayed ones."""

import random

from pydantic import Field

from simgen.curriculum.orders import Order
from simgen.curriculum.teachers.plr import Plr, Score


class Accel(Plr):
    """A share of its worlds is `fresh`. If they are to be `empty`, they are as easy as their source allows."""

    class Settings(Plr.Settings):
        replay: float = Field(0.8, ge=0, le=1)
        temperature: float = Field(0.3, gt=0)
        score: Score = "positive_value_loss"
        fresh: float = Field(0.2, ge=0, le=1)
        empty: bool = True

    def order(self, number: int, rng: random.Random) -> Order:
        if not (replays := self.replays()).any() or rng.random() < self.settings.fresh:
            drawn = self.course.draw(number)
            return self.course.emptied(drawn) if self.settings.empty else drawn
        (row,) = rng.choices(range(len(replays)), replays.tolist())
        return self.course.mutant(int(self.archive.levels[row, 0]), rng)
