"""One level, all the time."""

import random

from pydantic import NonNegativeInt

from simgen.core.errors import InputError
from simgen.curriculum.course import Course
from simgen.curriculum.orders import Order
from simgen.curriculum.teachers.base import Teacher

_USUAL_LEVEL = 3


class Fixed(Teacher):
    """It spends the whole budget of worlds on that level: the fourth, or the last of fewer."""

    class Settings(Teacher.Settings):
        level: NonNegativeInt | None = None

    def __init__(self, course: Course, settings: Settings) -> None:
        super().__init__(course, settings)
        self.level = min(_USUAL_LEVEL, course.levels[-1]) if settings.level is None else settings.level
        if self.level not in course.levels:
            raise InputError(
                f"fixed.level is {self.level}, and the curriculum's levels go from 0 to {course.levels[-1]}."
            )

    def order(self, number: int, rng: random.Random) -> Order:
        return self.course.draw(number, self.level)
