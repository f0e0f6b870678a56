from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import simgen
from simgen.apps.cli.main import run
from tests.sets import strongly

SCENE = """
ground(8, 6)
box("a", (1, 1, 1), (2, 2))
box("b", (1, 1, 1), (param("x", 6.0, low=0, high=8), 2 + random.random() / 2))
"""


@pytest.fixture(autouse=True)
def scene(isolated):
    Path("yard.py").write_text(SCENE)


def opened(name):
    with Image.open(name) as picture:
        return picture.convert("RGB")


def test_preview_draws_the_world_of_a_seed_and_settings_or_of_a_pack(pack):
    assert run(["preview", "yard.py", "--seed", "3", "--set", "x=5", "--size", "96x64"]) == 0
    expected = simgen.render_preview(simgen.Family(SCENE).build(3, {"x": 5}), 96, 64)
    np.testing.assert_array_equal(opened("yard-overview.png"), expected)
    assert run(["preview", str(pack.path), "--world", "2", "--size", "640x480", "--out", "new/folder/two.png"]) == 0
    np.testing.assert_array_equal(opened("new/folder/two.png"), opened(pack.preview(2)))


def test_each_view_is_its_own_picture():
    asked = [["--view", view] for view in ("overview", "top", "eye", "findings", "all")]
    asked += [["--at", "1,5,-45"], ["--hour", "22"]]
    for number, flags in enumerate(asked):
        assert run(["preview", "yard.py", "--size", "96x64", "--out", f"{number}.jpg", *flags]) == 0
    assert len({Path(f"{number}.jpg").read_bytes() for number in range(len(asked))}) == len(asked)
    assert run(["preview", "yard.py", "--count", "2"]) == 0
    assert opened("yard-sheet.png").width > 2 * 640


def test_a_world_that_fails_is_drawn_with_its_findings(capsys):
    assert run(["preview", "yard.py", "--set", "x=2.3", "--size", "320x240"]) == 1
    assert "1. error (overlap, line 4)" in capsys.readouterr().err
    assert strongly(opened("yard-findings.png"), 0)[:240].sum() > 100


def test_a_program_that_builds_nothing_says_why(capsys):
    Path("broken.py").write_text("ground(4, 4)\nnonsense()")
    assert run(["preview", "broken.py"]) == 1
    assert "line 2" in capsys.readouterr().err
    assert not list(Path().glob("*.png"))


def test_a_file_is_replaced_only_with_force(capsys):
    Path("yard-overview.png").write_text("mine")
    assert run(["preview", "yard.py", "--size", "32x32"]) == 2
    assert "--force" in capsys.readouterr().err
    assert Path("yard-overview.png").read_text() == "mine"
    assert run(["preview", "yard.py", "--size", "32x32", "--force"]) == 0
    assert opened("yard-overview.png").size == (32, 32)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("preview yard.py --size big", "WIDTHxHEIGHT"),
        ("preview yard.py --size 9000x100", "at most 4096"),
        ("preview yard.py --out picture.txt", ".png, .jpg or .webp"),
        ("preview yard.py --out yard.py/a.png", "not a writable folder"),
        ("preview yard.py --world 1", "--seed"),
        ("preview yard.py --at 1,2", "X,Y,YAW"),
        ("preview yard.py --at 50,2,0", "not in the world"),
        ("preview yard.py --view top --at 1,2,0", "--at does not apply"),
        ("preview yard.py --hour 25", "0 to 24"),
        ("preview yard.py --count 49", "at most 48"),
        ("preview yard.py --set y=1", "Unknown parameter"),
        ("preview PACK --world 99", "no world 99"),
        ("preview PACK --seed 1", "--world"),
        ("preview no/such", "no pack or scene program"),
        ("gallery --out yard.py", ".png, .jpg or .webp"),
    ],
)
def test_bad_input_is_explained(line, words, pack, capsys):
    assert run([str(pack.path) if word == "PACK" else word for word in line.split()]) == 2
    assert words in capsys.readouterr().err
