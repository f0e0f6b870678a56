"""The examples of the last release's docs, in stored/examples, still run, but for the breaks in the changelog."""

import runpy
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh

import simgen
from tests.maps import imported, ros_map
from tests.real_blender import require_blender
from tests.test_docs import run_guide

EXAMPLES = Path(__file__).parent / "stored" / "examples"

pytestmark = pytest.mark.slow


def stems(folder):
    return sorted(path.stem for path in (EXAMPLES / folder).glob("*.py"))


@pytest.fixture(autouse=True)
def files_that_the_docs_have_you_save(isolated):
    shutil.copytree(EXAMPLES / "files", ".", dirs_exist_ok=True)


@pytest.mark.parametrize("page", stems("programs"))
def test_a_python_example_runs(page):
    if page == "blender":
        require_blender()
    names = runpy.run_path(str(EXAMPLES / "programs" / f"{page}.py"))
    assert names["simgen"] is simgen


@pytest.mark.parametrize("name", stems("scenes"))
def test_a_scene_program_is_valid(name):
    program = (EXAMPLES / "scenes" / f"{name}.py").read_text()
    assert simgen.Family(program).attempt().report.ok


def test_the_scene_with_a_mesh_is_valid():
    trimesh.creation.box(extents=(1, 2, 1)).export("statue.glb")
    simgen.add_asset("statue.glb", "my_statue", height=1.8)
    assert simgen.Family((EXAMPLES / "meshes.py").read_text()).attempt().report.ok


def test_the_scene_on_a_base_is_valid():
    family = simgen.Family((EXAMPLES / "bases.py").read_text())
    assert family.attempt(base=imported(ros_map())).report.ok


def test_the_robot_adapter_gives_a_command(monkeypatch):
    simgen.export_policy(simgen.load_policy("pretrained"), "my-robot")
    monkeypatch.syspath_prepend("my-robot")
    try:
        every_period = runpy.run_path(str(EXAMPLES / "navigator.py"))["every_period"]
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "navigator"]:
            del sys.modules[name]
    scan = SimpleNamespace(
        ranges=np.full(360, 5.0), angle_min=0.0, angle_increment=np.pi / 180, range_min=0.1, range_max=10.0
    )
    assert every_period(scan, (0, 0, 0), (3, 0)) != (0, 0)


def test_the_curriculum_example_runs(capsys):
    runpy.run_path(str(EXAMPLES / "own_curriculum.py"))["main"](steps=8192)
    assert "<Evaluation: episodes 20" in capsys.readouterr().out


@pytest.mark.long
def test_the_ppo_example_runs_after_its_upgrade_step(capsys):
    source = (EXAMPLES / "ppo.py").read_text()
    Path("ppo.py").write_text(source.replace('info["episode"]', 'info["episode_index"]'))
    runpy.run_path("ppo.py")["main"](steps=65_536)
    assert "success" in capsys.readouterr().out.lower()


@pytest.mark.long
@pytest.mark.parametrize("guide", stems("guides"))
def test_a_guide_works_as_it_was_written(guide):
    commands = (EXAMPLES / "guides" / f"{guide}.sh").read_text()
    python = (EXAMPLES / "guides" / f"{guide}.py").read_text()
    run_guide(commands, python)
