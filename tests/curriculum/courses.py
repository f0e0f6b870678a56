"""Courses with made-up worlds, for testing a teacher without a learner."""

import itertools

import numpy as np

from simgen import Course, Entry, Order, Outcome, Results
from simgen.curriculum.spec import Curriculum, ParamRange
from simgen.curriculum.teachers.lookup import make_teacher

RANGES = {
    "clutter": ParamRange((), 0, 1),
    "rooms": ParamRange((), 1, 6, is_integer=True),
    "look": ParamRange(("old", "new")),
}
_serials = itertools.count()


def course(episodes=(), levels=1, **keys):
    """It has a world for each number of `episodes`, from the first source."""
    spec = Curriculum(levels=[{"family": "maze", "threshold": 0.75}] * levels, **keys)
    made = Course(spec, 0, 1000, lambda source: RANGES)
    for count in episodes:
        add(made, count)
    return made


def add(course, episodes, source=0, detours=0.0, order=None):
    measures = np.tile([10.0, 0, 0, 1, 1], (episodes, 1))
    measures[:, 1] = detours
    order = order or Order(source, 1, {"clutter": 0.5, "rooms": 3, "look": "old"})
    course.archive.add(Entry(order, 0, 0), range(episodes), measures)


def teacher(name, course, **settings):
    return make_teacher(name, course, {name: settings})


def outcome(world, episode=0, success=False, **more):
    return Outcome(next(_serials), world, success, float(success), episode=episode, **more)


def evaluated(*outcomes):
    return Results(evaluated=outcomes)


def played(*outcomes):
    return Results(outcomes, started=next(_serials))
