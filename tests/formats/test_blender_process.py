"""What happens when Blender is missing or misbehaves, or the command is wrong. None of it needs Blender."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from simgen.apps.cli.main import run
from simgen.core.files.library import BUILT_IN
from simgen.formats.blender_world import save_blend
from simgen.world.world import Room

RENDER = ["blender", "render", str(BUILT_IN / "assets" / "packs" / "starter"), "--out", "a.png"]


@pytest.fixture
def stand_in(tmp_path_factory, monkeypatch):
    """Makes some Python code the program that is run as Blender."""

    def install(code):
        program = tmp_path_factory.mktemp("bin") / "blender"
        program.write_text(f"#!{sys.executable}\n{code}")
        program.chmod(0o755)
        monkeypatch.setenv("SIMGEN_BLENDER", str(program))

    return install


def test_a_missing_blender_gets_a_line_on_installing_it(monkeypatch, capsys):
    monkeypatch.delenv("SIMGEN_BLENDER", raising=False)
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert run(RENDER) == 1
    assert "apt install blender" in capsys.readouterr().err


def test_a_wrong_variable_is_named(monkeypatch, capsys):
    monkeypatch.setenv("SIMGEN_BLENDER", "/no/blender")
    assert run(RENDER) == 1
    assert "SIMGEN_BLENDER is '/no/blender'" in capsys.readouterr().err


def test_a_blender_that_hangs_is_ended_at_the_time_limit(stand_in, capsys):
    stand_in("import time\ntime.sleep(600)")
    assert run([*RENDER, "--time-limit", "0.2"]) == 1
    assert "time limit of 0.2 s" in capsys.readouterr().err
    assert not any(Path().iterdir())


@pytest.mark.parametrize("code", [0, 3])
def test_a_blender_that_ends_early_is_quoted_and_the_old_file_is_kept(stand_in, capsys, code):
    stand_in(f"print('Out of memory')\nraise SystemExit({code})")
    Path("a.png").write_text("earlier")
    assert run([*RENDER, "--force"]) == 1
    assert f"exit code {code}. Its last words: Out of memory" in capsys.readouterr().err
    assert Path("a.png").read_text() == "earlier"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--out", "old.png"], "--force"),
        (["--out", "a.gif"], "must end in .png"),
        (["--out", "old.png/a.png"], "Cannot write in old.png"),
        (["--world", "99"], "no world 99"),
        (["--view", "tpo"], "Did you mean 'top'"),
        (["--size", "big"], "WIDTHxHEIGHT"),
        (["--size", "0x10"], "at least 8"),
        (["--size", "10x99999"], "at most 16,384"),
        (["--at", "1,2"], "X,Y,YAW"),
        (["--at", "900,1,0"], "Cannot stand at"),
        (["--at", "1,1,0", "--view", "top"], "applies to the view eye"),
        (["--time-limit", "nan"], "above 0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(monkeypatch, capsys, flags, cause):
    monkeypatch.setenv("SIMGEN_BLENDER", "absent")
    Path("old.png").write_text("earlier")
    assert run([*RENDER, *flags]) == 2
    assert cause in capsys.readouterr().err
    assert list(Path().iterdir()) == [Path("old.png")]


def test_every_kind_of_world_is_handed_over(stand_in, varied):
    """The stand-in answers with the ids in the description that it is given."""
    stand_in(
        """
import json, sys
job = json.load(open(sys.argv[-1]))["arguments"]
objects = json.load(open(job["folder"] + "/scene.json"))["objects"]
json.dump([item["properties"]["id"] for item in objects if "id" in item["properties"]], open(job["out"], "w"))
print('simgen:done ""')
"""
    )
    hall = Room("hall", "hall", ((0, 0), (20, 0), (20, 15), (0, 15)), height=6)
    for world in (*varied[::2], replace(varied[0], rooms=(hall,)), replace(varied[0], objects=(), rooms=())):
        save_blend(world, "a.blend", force=True)
        assert sorted(json.loads(Path("a.blend").read_text())) == sorted(item.id for item in world.objects)
