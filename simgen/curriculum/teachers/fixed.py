"""No curriculum: one stage, all the time."""

import random

from pydantic import NonNegativeInt

from simgen.core.errors import InputError
from simgen.curriculum.course import Course
from simgen.curriculum.orders import Order
from simgen.curriculum.teachers.base import Teacher

_DEFAULT_STAGE = 3


class Fixed(Teacher):
    """A teacher that spends the whole budget of worlds on one stage, and plays every world equally."""

    order_reason = "This teacher only ever asks for the level {name}."

    class Settings(Teacher.Settings):
        """The settings of `fixed`. `level` is the stage, counted from 0. By default it is 3, or the last of fewer."""

        level: NonNegativeInt | None = None

    def __init__(self, course: Course, settings: Settings) -> None:
        super().__init__(course, settings)
        last_stage = course.levels[-1]
        self.level = min(_DEFAULT_STAGE, last_stage) if settings.level is None else settings.level
        if self.level not in course.levels:
            raise InputError(f"fixed.level is {self.level}, and the curriculum's levels go from 0 to {last_stage}.")

    def order(self, number: int, rng: random.Random) -> Order:
        return self.course.draw(number, self.level)
