"""No curriculum: one level, all the time."""

import random

from pydantic import NonNegativeInt

from simgen.core.errors import InputError
from simgen.curriculum.course import Course
from simgen.curriculum.orders import Order
from simgen.curriculum.teachers.base import Teacher

_DEFAULT_LEVEL = 3


class Fixed(Teacher):
    """A teacher that spends the whole budget of worlds on one level, and plays every world equally."""

    class Settings(Teacher.Settings):
        """The settings of `fixed`. `level` counts from 0. By default it is 3, or the last of fewer."""

        level: NonNegativeInt | None = None

    def __init__(self, course: Course, settings: Settings) -> None:
        super().__init__(course, settings)
        last_level = course.levels[-1]
        self.level = min(_DEFAULT_LEVEL, last_level) if settings.level is None else settings.level
        if self.level not in course.levels:
            raise InputError(f"fixed.level is {self.level}, and the curriculum's levels go from 0 to {last_level}.")

    def order(self, number: int, rng: random.Random) -> Order:
        return self.course.draw(number, self.level)
