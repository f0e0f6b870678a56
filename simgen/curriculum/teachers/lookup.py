"""Finding a teacher by its name, and validating its settings."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

from simgen.core.errors import InputError, unknown
from simgen.core.files.plugins import import_subclass, is_import_path
from simgen.core.files.readers import validate
from simgen.curriculum.course import Course
from simgen.curriculum.teachers import TEACHERS
from simgen.curriculum.teachers.base import Teacher


def teacher_class(name: str) -> type[Teacher]:
    """The class of a built-in teacher, or of a user's `module:Class`."""
    if name in TEACHERS:
        return cast(type[Teacher], resolve_name(TEACHERS[name]))
    if is_import_path(name):
        return import_subclass(Teacher, name)
    raise InputError(f"{unknown('teacher', name, TEACHERS)} Or give your own as module:Class.")


def parse_settings(name: str, given: Mapping[str, Any], file: Path, key: str) -> Teacher.Settings:
    """Validate a teacher's settings, which are found under `key` in `file`."""
    return validate(given, teacher_class(name).Settings, file, key)


def check_settings(settings: Mapping[str, Mapping[str, Any]], file: Path) -> None:
    """Validate a curriculum's `teachers`. A user's teacher is skipped, because validating it imports its code."""
    for name, given in settings.items():
        if name in TEACHERS:
            parse_settings(name, given, file, f"teachers.{name}")
        elif not is_import_path(name):
            raise InputError(f"{file} is not valid. teachers: {unknown('teacher', name, TEACHERS)}")


def make_teacher(name: str, course: Course, settings: Mapping[str, Mapping[str, Any]]) -> Teacher:
    """Create the named teacher. `settings` are a curriculum's, keyed by teacher name."""
    own_settings = parse_settings(name, settings.get(name, {}), Path("The curriculum"), f"teachers.{name}")
    return teacher_class(name)(course, own_settings)
