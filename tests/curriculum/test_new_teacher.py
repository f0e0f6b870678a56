"""A teacher is one file and one line, and can be read without the loop."""

import re
from pathlib import Path

import pytest

import simgen
from simgen.curriculum.teachers import TEACHERS
from simgen.curriculum.teachers.lookup import teacher_class
from tests.curriculum.yards import episodes, yards
from tests.maps import command

NEWEST = '''"""Only the newest world."""

from simgen.curriculum.teachers.base import Teacher


class Newest(Teacher):
    class Settings(Teacher.Settings):
        episode: int = 0

    def weights(self):
        newest = len(self.archive.worlds) - 1
        return (self.archive.levels == (newest, self.settings.episode)).all(axis=1)
'''


def test_a_new_teacher_is_one_file_and_one_line(monkeypatch, tmp_path):
    Path("newest_teacher.py").write_text(NEWEST)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(TEACHERS, "newest", "newest_teacher:Newest")

    curriculum = yards(worlds=2, teachers={"newest": {"episode": 2}})
    assert (
        command("coevolve", curriculum, "--out", "run", "--teacher", "newest", "--steps", "192", "--workers", "1") == 0
    )
    assert simgen.coevolve(curriculum, "run", resume=True, steps=384).steps == 384
    assert {(each["world"], each["episode"]) for each in episodes("run")} == {(1, 2)}
    with pytest.raises(simgen.InputError, match="the nearest is 'episode'"):
        simgen.coevolve(yards(teachers={"newest": {"episod": 2}}), "other")


@pytest.mark.parametrize("name", TEACHERS)
def test_a_teachers_file_is_short_and_knows_only_the_course_and_the_results(name):
    module = teacher_class(name).__module__
    text = (Path(simgen.__file__).parents[1] / f"{module.replace('.', '/')}.py").read_text()
    assert len(text.splitlines()) < 300
    imported = set(re.findall(r"^from simgen\.curriculum\.(\w+)", text, re.MULTILINE))
    assert imported <= {"archive", "course", "journal", "orders", "teachers"}


def test_the_help_lists_the_teachers_of_the_table(capsys):
    assert command("coevolve", "--help") == 0
    assert set(TEACHERS) <= set(re.findall(r"\w+", capsys.readouterr().out))
