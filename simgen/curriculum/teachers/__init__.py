"""The teachers, one a file. docs/teachers.md gives each one's formula and settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simgen.core.errors import InputError, unknown
from simgen.core.files.plugins import import_subclass, is_import_path
from simgen.core.files.readers import validate
from simgen.curriculum.course import Course
from simgen.curriculum.teachers.accel import Accel
from simgen.curriculum.teachers.base import Teacher
from simgen.curriculum.teachers.fixed import Fixed
from simgen.curriculum.teachers.frontier import Frontier
from simgen.curriculum.teachers.ladder import Ladder
from simgen.curriculum.teachers.plr import Plr
from simgen.curriculum.teachers.sfl import Sfl

DEFAULT_TEACHER = "frontier"
TEACHERS: dict[str, type[Teacher]] = {
    "fixed": Fixed,
    "random": Teacher,
    "ladder": Ladder,
    "plr": Plr,
    "accel": Accel,
    "sfl": Sfl,
    "frontier": Frontier,
}


def teacher_class(name: str) -> type[Teacher]:
    if name in TEACHERS:
        return TEACHERS[name]
    if is_import_path(name):
        return import_subclass(Teacher, name)
    raise InputError(f"{unknown('teacher', name, TEACHERS)} Or give your own as module:Class.")


def settings_of(name: str, given: Mapping[str, Any], source: Path, key: str) -> Teacher.Settings:
    """A teacher's settings, which stand under `key` in a file."""
    return validate(given, teacher_class(name).Settings, source, key)


def check_settings(settings: Mapping[str, Mapping[str, Any]], source: Path) -> None:
    """Those of a user's teacher wait until it is used, as they cannot be read without running its code."""
    for name, given in settings.items():
        if name in TEACHERS:
            settings_of(name, given, source, f"teachers.{name}")
        elif not is_import_path(name):
            raise InputError(f"{source} is not valid. teachers: {unknown('teacher', name, TEACHERS)}")


def make_teacher(name: str, course: Course, settings: Mapping[str, Mapping[str, Any]]) -> Teacher:
    """`settings` are by teacher."""
    chosen = settings_of(name, settings.get(name, {}), Path("The curriculum"), f"teachers.{name}")
    return teacher_class(name)(course, chosen)
