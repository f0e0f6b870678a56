"""What every teacher is. As it stands, it is the one that teaches at random."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt

from simgen.curriculum.course import Course
from simgen.curriculum.journal import Results
from simgen.curriculum.orders import Order


class Teacher:
    """Results go in, and the worlds to build and to play come out. For your own, subclass this and name it as
    `module:Class`.

    Before each round it is asked for `orders`, `probes` and `weights`, and afterwards it is told to `observe`.
    Change its state only there, and draw only from the `rng` that you are given. A resumed run can then bring a
    new teacher to the same state, by telling it all again.
    """

    class Settings(BaseModel):
        """Subclass this for settings of your own, which a curriculum gives under `teachers`."""

        model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

        opening: PositiveInt = 16
        delay: NonNegativeInt = 10

    level: int | None = None
    """The curriculum's level that is being taught, if that means anything."""

    def __init__(self, course: Course, settings: Any) -> None:
        self.course, self.archive, self.settings = course, course.archive, settings

    def orders(self, rng: random.Random) -> Sequence[Order]:
        """The new worlds that it wants: by default `opening` at once, and the rest of the budget at an even pace."""
        course = self.course
        numbers = range(course.ordered, course.ordered + course.due(self.settings.opening))
        # In a short run, the last orders would otherwise be due after its end.
        delay = min(self.settings.delay, course.total_steps * course.round // max(course.steps, 1) // 10)
        return [replace(self.order(number, rng), delay=delay) for number in numbers]

    def order(self, number: int, rng: random.Random) -> Order:
        """The run's world with a `number`, for a teacher that keeps the usual pace."""
        return self.course.draw(number)

    def probes(self, rng: random.Random) -> ArrayLike:
        """Rows of the archive's levels to play before the round, with no learning. Their steps count."""
        return ()

    def weights(self) -> ArrayLike:
        """How likely each of the archive's levels is to be drawn when an episode begins."""
        return self.archive.spread(np.ones(len(self.archive.worlds)))

    def observe(self, results: Results) -> None:
        """Take in what happened in a round."""
