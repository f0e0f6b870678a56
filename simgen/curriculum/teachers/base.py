"""What every teacher is. As it stands, it is the one that teaches at random.

A teacher as the loop calls it: with its random streams, within the budget, and with its answers checked.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt

from simgen.core.errors import InputError, SimgenError
from simgen.core.kernel import Floats, Ints
from simgen.core.seeds import random_stream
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


class ValidatedTeacher:
    def __init__(self, name: str, teacher: Teacher, course: Course) -> None:
        self._name, self._teacher, self._course = name, teacher, course

    @property
    def level(self) -> int | None:
        return self._teacher.level

    def observe(self, results: Results) -> None:
        self._teacher.observe(results)

    def orders(self) -> tuple[Order, ...]:
        """Those beyond the budget are dropped."""
        course = self._course
        orders = tuple(self._teacher.orders(random_stream(course.seed, "orders", course.round)))
        for order in orders:
            if not isinstance(order, Order):
                raise self._mistake(f"orders must give a list of simgen.Order, and it has a {type(order).__name__}")
            if order.source not in range(len(course.names)):
                raise self._mistake(f"an order's source must be from 0 to {len(course.names) - 1}, not {order.source}")
            if order.parent is not None and order.parent not in range(len(course.archive.worlds)):
                raise self._mistake(f"an order's parent must be a world of the archive, not {order.parent}")
        return orders[: course.budget - course.ordered]

    def require_worlds(self) -> None:
        if not self._course.ordered:
            raise self._mistake("it must order at least one world at the start, with no delay")
        if not len(self._course.archive.levels):
            raise SimgenError(
                "None of the first worlds is valid and has an episode to play. Change the curriculum's sources, or "
                "have the teacher order more at the start, with no delay."
            )

    def weights(self) -> Floats:
        weights, count = _array(self._teacher.weights(), np.float64), len(self._course.archive.levels)
        if weights.shape != (count,):
            raise self._mistake(f"weights must give a number for each of the {count} levels, not shape {weights.shape}")
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
            raise self._mistake("weights must be finite and not negative, and at least one must be above 0")
        return weights

    def probes(self) -> Ints:
        course = self._course
        rows = _array(self._teacher.probes(random_stream(course.seed, "probes", course.round)), np.int64)
        if rows.ndim != 1 or not ((rows >= 0) & (rows < len(course.archive.levels))).all():
            raise self._mistake("probes must give a list of rows of the archive's levels")
        return rows

    def _mistake(self, what: str) -> InputError:
        return InputError(f"The teacher {self._name} is at fault: {what}.")


def _array(given: Any, kind: Any) -> NDArray[Any]:
    try:
        return np.asarray(given, dtype=kind)
    except (TypeError, ValueError):
        return np.empty((0, 0), kind)
