"""The examples in the docs and in examples/ run, and the docs list what exists."""

import re
import runpy
from pathlib import Path

import pytest

import simgen
from simgen.curriculum.spec import Curriculum, load_curriculum
from simgen.scene.calls.whereabouts import WHERE
from simgen.scene.language import CALLS
from simgen.scene.room_kinds import load_room_kinds
from simgen.scene.styles import TIMES, load_palettes

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/api.md",
        "docs/editing.md",
        "docs/environments.md",
        "docs/objectnav.md",
        "docs/pictures.md",
        "docs/robots.md",
        "docs/cameras.md",
        "docs/engines.md",
        "docs/teachers.md",
    ],
)
def test_the_python_examples_run(page):
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["simgen"] is simgen


def test_the_scene_examples_are_valid():
    programs = blocks("docs/scene-language.md", "python")
    programs += [path.read_text() for path in (ROOT / "examples" / "scenes").glob("*.py")]
    assert [simgen.Family(program).attempt().report.findings for program in programs] == [()] * 5


def test_the_curriculum_example_shows_the_defaults():
    Path("shown.yaml").write_text(*blocks("docs/curricula.md", "yaml")[:1])
    shown = load_curriculum("shown.yaml")
    assert shown == Curriculum(levels=shown.levels)


def test_the_robot_example_shows_the_defaults():
    Path("shown.yaml").write_text(*blocks("docs/robots.md", "yaml"))
    assert simgen.load_robot("shown.yaml") == simgen.Robot()


def test_the_training_loop_example_runs(capsys):
    runpy.run_path(str(ROOT / "examples" / "own_curriculum.py"))["main"](steps=8192)
    assert "<Evaluation: episodes 20" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("api.md", set(simgen.__all__) - {"__version__"}),
        ("scene-language.md", {*CALLS, *WHERE, *load_room_kinds(), *load_palettes(), *TIMES}),
        ("generating.md", simgen.list_families()),
    ],
    ids=["api", "language", "families"],
)
def test_every_name_is_listed(page, names):
    assert set(names) <= set(re.findall(r"\w+", (ROOT / "docs" / page).read_text()))
