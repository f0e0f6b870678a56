"""A damaged world blocks nothing: it is remade, or left out with a warning."""

import shutil
from pathlib import Path

import pytest

import simgen
from simgen.apps.cli.main import run as command
from tests.curriculum.yards import yards
from tests.faults.jobs import YARD, write_grids
from tests.presets import small_preset

FEW = simgen.Sampling(2)
DAMAGE = {
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:200]),
    "one digit": lambda path: path.write_text(path.read_text().replace('"radius": 0.', '"radius": 1.')),
    "missing": lambda path: shutil.rmtree(path.parent),
}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return simgen.build(simgen.Family(YARD), tmp_path_factory.mktemp("sound") / "pack", count=3, sampling=FEW)


@pytest.fixture
def damaged(sound):
    shutil.copytree(sound.path, "pack")
    DAMAGE["cut short"](Path("pack/worlds/0001/world.json"))


@pytest.mark.parametrize(
    "damage", ["cut short", *(pytest.param(name, marks=pytest.mark.slow) for name in ("one digit", "missing"))]
)
@pytest.mark.parametrize("name", ["generate", "build", "edit", "import"])
@pytest.mark.slow
def test_resuming_remakes_the_same_world(name, damage, sound):
    write_grids("grids", 3)
    job = {
        "generate": lambda **more: simgen.generate("a yard with two crates", "out", count=3, sampling=FEW, **more),
        "build": lambda **more: simgen.build(simgen.Family(YARD), "out", count=3, sampling=FEW, **more),
        "edit": lambda **more: simgen.edit(sound, "add a barrel", "out", **more).pack,
        "import": lambda **more: simgen.import_maps("grids", "out", sampling=FEW, **more),
    }[name]
    before = list(job())
    DAMAGE[damage](Path("out/worlds/0001/world.json"))
    with pytest.raises(simgen.InputError, match="resume=True"):
        simgen.load_pack("out")[1]
    assert list(job(resume=True)) == before
    assert list(job(resume=True)) == before


def test_a_models_world_is_remade_with_its_parameters_and_no_new_call(server):
    server.script["m"] = ['```python\nground(param("size", 7.0, low=6, high=9), 6)\nplace("crate")\n```']
    options = {"count": 3, "model": "openai:m", "tools": False, "skills": False, "sampling": FEW}
    before = list(simgen.generate("a yard with a crate", "out", **options))
    assert before[2].origin.parameters["size"] != 7
    server.requests.clear()
    DAMAGE["cut short"](Path("out/worlds/0002/world.json"))
    assert list(simgen.generate("a yard with a crate", "out", resume=True, **options)) == before
    assert server.requests == []


@pytest.mark.parametrize("words", ["filter pack --where episodes>0", "strip pack", "merge pack pack"])
def test_the_pack_tools_leave_it_out_and_say_so(words, sound, damaged, capsys):
    assert command(["pack", *words.split(), "--out", "out"]) == 0
    assert "as damaged: 0001." in capsys.readouterr().err
    assert list(simgen.load_pack("out")) == [sound[0], sound[2]]


def test_so_do_a_split_an_export_and_a_filter_by_function(sound, damaged):
    parts = simgen.split_pack("pack", "sets", (1, 0, 1))
    assert {world.hash for part in parts.values() for world in part} == {sound[0].hash, sound[2].hash}
    assert [file.parent.name for file in simgen.export_pack("pack", "export", "mjcf")] == ["0000", "0002"]
    assert list(simgen.filter_pack("pack", "out", lambda world: True)) == [sound[0], sound[2]]


def test_with_no_sound_world_left_there_is_an_error(damaged):
    with pytest.raises(simgen.InputError, match=r"0001/world\.json"):
        simgen.filter_pack("pack", "out", [1])


def test_an_evaluation_goes_on_without_it_and_says_so(damaged, caplog):
    scores = simgen.evaluate("oracle", "pack")
    assert {result.world for result in scores.results} == {0, 2}
    assert "as damaged: 0001." in caplog.text


@pytest.mark.slow
def test_so_does_training_also_when_it_is_resumed(sound, caplog):
    shutil.copytree(sound.path, "pack")
    simgen.train("pack", "run", steps=64, learner=small_preset())
    DAMAGE["cut short"](Path("pack/worlds/0001/world.json"))
    assert simgen.train("pack", "run", steps=128, resume=True).steps == 128
    assert "as damaged: 0001." in caplog.text


@pytest.mark.slow
def test_a_coevolution_remakes_a_world_of_its_archive():
    simgen.coevolve(yards(), "run", steps=64)
    before = simgen.load_pack("run/archive")[1]
    DAMAGE["cut short"](Path("run/archive/worlds/0001/world.json"))
    assert simgen.coevolve(yards(), "run", steps=128, resume=True).steps == 128
    assert simgen.load_pack("run/archive")[1] == before
