"""The examples in the docs and in examples/ run, and the docs list what exists."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import simgen
from simgen.apps.cli.main import app
from simgen.curriculum.spec import Curriculum, load_curriculum
from simgen.scene.assets.tables import TIMES, load_palettes, load_room_kinds
from simgen.scene.calls.placement_args import PLACEMENT_KEYWORDS
from simgen.scene.language import CALLS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def run_guide(commands, python):
    """Runs a guide's shell commands and then its Python, as a user with simgen on the path would."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for program, script in ((["bash", "-e"], commands), ([sys.executable], python)):
        assert script
        done = subprocess.run([*program, "-c", script], env=os.environ | {"PATH": path}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("page", ["tutorial", "generating", "environments", "coevolution"])
def test_the_python_examples_run(page):
    names = {}
    exec("\n".join(blocks(f"docs/{page}.md", "python")), names)
    assert names["simgen"] is simgen


@pytest.mark.slow
@pytest.mark.parametrize(
    "guide",
    ["pack", pytest.param("navigator", marks=pytest.mark.long), pytest.param("experiment", marks=pytest.mark.long)],
)
def test_a_guide_works_as_it_is_written(guide):
    page = f"docs/guides/{guide}.md"
    run_guide("\n".join(blocks(page, "sh")), "\n".join(blocks(page, "python")))


def test_the_reference_is_up_to_date():
    generated = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["reference"]()
    assert (ROOT / "docs" / "reference.md").read_text() == generated, "Run: make docs"


def test_every_command_in_the_docs_has_the_flags_that_it_is_given():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    lines += [line for page in PAGES for line in re.findall(r"`(simgen [a-z]+ [^`\n]*)`", page.read_text())]
    commands, root = (
        [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("simgen ")],
        typer.main.get_command(app),
    )
    assert len(commands) > 70
    for words in commands:
        command = root.commands[words[0]]
        command = getattr(command, "commands", {}).get("".join(words[1:2]), command)
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts, "--help")}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= flags, words


def test_every_link_leads_somewhere_and_every_page_is_in_the_readme():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file, anchor)
            assert not anchor or anchor in anchors(target), (page.name, file, anchor)
    assert all(f"({page.relative_to(ROOT)})" in PAGES[0].read_text() for page in PAGES[1:])


def test_the_scene_examples_are_valid():
    programs = blocks("docs/scene-language.md", "python")
    programs += [path.read_text() for path in (ROOT / "examples" / "scenes").glob("*.py")]
    assert [simgen.Family(program).attempt().report.findings for program in programs] == [()] * 5


def test_the_curriculum_example_shows_the_defaults():
    Path("shown.yaml").write_text(*blocks("docs/coevolution.md", "yaml")[:1])
    shown = load_curriculum("shown.yaml")
    assert shown == Curriculum(levels=shown.levels)


def test_the_robot_example_shows_the_defaults():
    Path("shown.yaml").write_text(*blocks("docs/environments.md", "yaml"))
    assert simgen.load_robot("shown.yaml") == simgen.Robot()


@pytest.mark.slow
def test_the_training_loop_example_runs(capsys):
    runpy.run_path(str(ROOT / "examples" / "own_curriculum.py"))["main"](steps=8192)
    assert "<Evaluation: episodes 20" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("reference.md", set(simgen.__all__) - {"__version__"}),
        ("scene-language.md", {*CALLS, *PLACEMENT_KEYWORDS, *load_room_kinds(), *load_palettes(), *TIMES}),
        ("generating.md", simgen.list_families()),
    ],
    ids=["api", "language", "families"],
)
def test_every_name_is_listed(page, names):
    assert set(names) <= set(re.findall(r"\w+", (ROOT / "docs" / page).read_text()))
