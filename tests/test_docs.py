"""The examples in the docs and in examples/ run, and the docs list what exists."""

import re
import runpy
from pathlib import Path

import pytest

import simgen
from simgen.curriculum.spec import Curriculum, load_curriculum

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/environments.md"])
def test_the_python_examples_run(page):
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["simgen"] is simgen


def test_the_scene_examples_are_valid():
    Path("assets/catalogue").mkdir(parents=True)
    Path("assets/catalogue/mine.yaml").write_text(*blocks("docs/scene-language.md", "yaml"))
    programs = [*blocks("docs/scene-language.md", "python"), "ground(6, 6)\nplace('plinth')"]
    programs += [path.read_text() for path in (ROOT / "examples" / "scenes").glob("*.py")]
    assert [simgen.Family(program).attempt().report.findings for program in programs] == [()] * 3


def test_the_curriculum_example_shows_the_defaults():
    Path("shown.yaml").write_text(*blocks("docs/training.md", "yaml"))
    shown = load_curriculum("shown.yaml")
    assert shown == Curriculum(levels=shown.levels)


def test_the_training_loop_example_runs(capsys):
    runpy.run_path(str(ROOT / "examples" / "own_curriculum.py"))["main"](steps=8192)
    assert "<Evaluation: episodes 20" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("api.md", set(simgen.__all__) - {"__version__"}),
    ],
    ids=["api"],
)
def test_every_name_is_listed(page, names):
    assert set(names) <= set(re.findall(r"\w+", (ROOT / "docs" / page).read_text()))
