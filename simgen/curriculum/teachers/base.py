"""The base class of teachers, which is also the teacher `random`, and the wrapper that checks a teacher's answers."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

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
    """The base class of teachers. A teacher decides which worlds are built, and which levels are played.

    By default it is domain randomisation: random worlds of the curriculum's space, all equally likely. For your own,
    subclass it and pass `teacher="module:Class"` to `coevolve`.

    Before each round the loop calls `orders`, `probes` and `weights`, and afterwards `observe`. Change the teacher's
    state only in `observe`, and sample only from the `rng` that you are given. A resumed run can then restore that
    state by replaying every round's results.

    Args:
        course: The run as the teacher sees it.
        settings: An instance of its `Settings`.

    Attributes:
        course: The budgets, the run's progress, and the methods that make orders.
        archive: The worlds so far, and their levels.
        settings: This teacher's settings, from `teachers` in the curriculum.
        level: The stage that is being taught, as an index into the curriculum's `levels`, or None if it has no stages.

    Example:
        >>> import simgen
        >>> class Detours(simgen.Teacher):
        ...     '''Longer detours become likelier as the run goes on.'''
        ...     class Settings(simgen.Teacher.Settings):
        ...         power: float = 2.0
        ...     def weights(self):
        ...         detours = self.archive.measures[:, 1]
        ...         return (1 + detours) ** (self.settings.power * self.course.spent)
        >>> Detours.Settings(power=3)
        Settings(opening=16, delay=10, power=3.0)
    """

    class Settings(BaseModel):
        """The settings of every teacher. Subclass this for more.

        Attributes:
            opening: The number of worlds at the start. The rest are ordered evenly over the first 80% of the steps.
            delay: The rounds from an order until its world enters, but at most a tenth of the run.
        """

        model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

        opening: PositiveInt = 16
        delay: NonNegativeInt = 10

    level: int | None = None
    order_reason: ClassVar[str] = "A random {name} from the curriculum's space."
    """Why a built-in teacher orders a world that has no parent, as Studio shows it. `name` is the source's."""

    def __init__(self, course: Course, settings: Any) -> None:
        self.course = course
        self.archive = course.archive
        self.settings = settings

    def orders(self, rng: random.Random) -> Sequence[Order]:
        """Return the new worlds to build: by default `opening` at once, and the rest of the budget at an even pace.

        Args:
            rng: This round's random generator.
        """
        course = self.course
        numbers = range(course.ordered, course.ordered + course.due(self.settings.opening))
        # In a short run, the last orders would otherwise be due after its end.
        expected_rounds = course.total_steps * course.round // max(course.steps, 1)
        delay = min(self.settings.delay, expected_rounds // 10)
        return [replace(self.order(number, rng), delay=delay) for number in numbers]

    def order(self, number: int, rng: random.Random) -> Order:
        """Return one new world to build. Override this, and not `orders`, to keep the default pace.

        Args:
            number: The count of the run's earlier orders.
            rng: This round's random generator.
        """
        return self.course.draw(number)

    def probes(self, rng: random.Random) -> ArrayLike:
        """Return rows of the archive's levels to play before the round, with no learning. Their steps count.

        Args:
            rng: This round's random generator.
        """
        return ()

    def weights(self) -> ArrayLike:
        """Return how likely each of the archive's levels is to be sampled when a training episode begins."""
        return self.archive.uniform_weights()

    def observe(self, results: Results) -> None:
        """Update the teacher's state from a round's results.

        Args:
            results: The episodes that were played, scored and evaluated.
        """


class ValidatedTeacher:
    """A teacher as the loop calls it: with its random streams, within the budget, and with its answers checked."""

    def __init__(self, name: str, teacher: Teacher, course: Course) -> None:
        self._name = name
        self._teacher = teacher
        self._course = course

    @property
    def level(self) -> int | None:
        return self._teacher.level

    def orders(self) -> tuple[Order, ...]:
        """The teacher's orders, less those beyond the budget."""
        course = self._course
        orders = tuple(self._teacher.orders(random_stream(course.seed, "orders", course.round)))
        for order in orders:
            if not isinstance(order, Order):
                raise self._error(f"orders must give a list of simgen.Order, and it has a {type(order).__name__}")
            if order.source not in range(len(course.names)):
                raise self._error(f"an order's source must be from 0 to {len(course.names) - 1}, not {order.source}")
            if order.parent is not None and order.parent not in range(len(course.archive.worlds)):
                raise self._error(f"an order's parent must be a world of the archive, not {order.parent}")
        return orders[: course.budget - course.ordered]

    def probes(self) -> Ints:
        course = self._course
        rows = _as_array(self._teacher.probes(random_stream(course.seed, "probes", course.round)), np.int64)
        if rows.ndim != 1 or not ((rows >= 0) & (rows < len(course.archive.levels))).all():
            raise self._error("probes must give a list of rows of the archive's levels")
        return rows

    def weights(self) -> Floats:
        weights = _as_array(self._teacher.weights(), np.float64)
        count = len(self._course.archive.levels)
        if weights.shape != (count,):
            raise self._error(f"weights must give a number for each of the {count} levels, not shape {weights.shape}")
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
            raise self._error("weights must be finite and not negative, and at least one must be above 0")
        return weights

    def observe(self, results: Results) -> None:
        self._teacher.observe(results)

    def require_worlds(self) -> None:
        """Raise if the first orders have left nothing to play."""
        if not self._course.ordered:
            raise self._error("it must order at least one world at the start, with no delay")
        if len(self._course.archive.levels) == 0:
            raise SimgenError(
                "None of the first worlds is valid and has an episode to play. Change the curriculum's sources, or "
                "have the teacher order more at the start, with no delay."
            )

    def _error(self, rule: str) -> InputError:
        return InputError(f"The teacher {self._name} is at fault: {rule}.")


def _as_array(given: Any, dtype: Any) -> NDArray[Any]:
    """Convert to an array. Input that is not numeric becomes a (0, 0) array, which the callers' checks reject."""
    try:
        return np.asarray(given, dtype=dtype)
    except (TypeError, ValueError):
        return np.empty((0, 0), dtype)
