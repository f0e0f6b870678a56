import json
import re
import shlex
from pathlib import Path

import yaml

from simgen.apps.cli.main import run
from simgen.core.files.library import BUILT_IN
from simgen.core.files.readers import QuickLoader, read_yaml
from tests.mesh_files import block
from tests.test_docs import blocks


def answer(capsys, *arguments):
    code = run(["assets", *arguments, "--json"])
    shown = capsys.readouterr()
    return code, json.loads(shown.out), shown.err


def test_adding_to_another_library_and_listing_it(capsys, monkeypatch):
    block((0, 0, 0), (100, 200, 50)).export("a.glb")
    code, refusal, _ = answer(capsys, "add", "a.glb", "--name", "stele")
    assert code == 2
    assert "--height" in refusal["error"]
    code, added, said = answer(capsys, "add", "a.glb", "--name", "stele", "--height", "2", "--library", "lib")
    assert code == 0
    assert added["name"] == "stele"
    assert added["size"] == [0.5, 1, 2]
    assert "SIMGEN_PATH" in said
    assert answer(capsys, "list", "--mine")[1] == {"assets": []}
    assert [each["name"] for each in answer(capsys, "list", "--mine", "--library", "lib")[1]["assets"]] == ["stele"]
    monkeypatch.setenv("SIMGEN_PATH", "lib")
    origins = {each["name"]: each["origin"] for each in answer(capsys, "list")[1]["assets"]}
    assert origins["stele"] == "mesh"
    assert origins["sofa"] == "built-in"
    assert run(["assets", "list", "couch"]) == 0
    assert re.search(r"^sofa .* built-in .*couch", capsys.readouterr().out, re.MULTILINE)


def test_a_bad_file_does_not_stop_a_folder(capsys):
    Path("kit/more").mkdir(parents=True)
    for name in ("bigCube.ply", "more/big cube.stl", "._bigCube.ply"):
        block((0, 0, 0), (1, 1, 1)).export(f"kit/{name}")
    Path("kit/a.glb").write_bytes(b"glTF")
    Path("kit/notes.txt").write_text("not a mesh")
    code, outcome, said = answer(capsys, "add", "kit", "--name", "kit")
    assert (code, outcome["ok"]) == (1, False)
    assert [each["name"] for each in outcome["assets"]] == ["kit_big_cube", "kit_big_cube_stl"]
    assert [(each["file"], "cut short" in each["error"]) for each in outcome["refused"]] == [("kit/a.glb", True)]
    assert "3 of 3" in said


def test_the_first_example_of_the_manual_runs():
    block((0, 0, 0), (1, 1, 1)).export("statue.glb")
    Path("scene.py").write_text(blocks("docs/assets.md", "python")[1])
    for line in blocks("docs/assets.md", "sh")[0].splitlines():
        assert run(shlex.split(line, comments=True)[1:]) == 0


def test_the_quick_reader_sees_the_built_in_catalogue_as_the_strict_one_does():
    for path in (BUILT_IN / "assets" / "catalogue").glob("*.yaml"):
        assert read_yaml(path, dict) == yaml.load(path.read_bytes(), QuickLoader)
