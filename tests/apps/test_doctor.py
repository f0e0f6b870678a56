import json
import tomllib
from pathlib import Path

import pytest

from simgen.apps import doctor
from simgen.apps.cli.main import run as command


@pytest.fixture(autouse=True)
def nothing_slow_is_started(monkeypatch):
    monkeypatch.setattr(doctor, "EXTRAS", {"studio": doctor.EXTRAS["studio"], "gone": (("no-such-package",), "a test")})
    monkeypatch.setenv("SIMGEN_BLENDER", "no-such-program")


def report(capsys, *more):
    code = command(["doctor", "--json", *more])
    return code, {each["subject"]: each for each in json.loads(capsys.readouterr().out)["checks"]}


def test_what_is_missing_has_a_remedy_and_is_no_fault(capsys):
    code, found = report(capsys)
    assert code == 0
    assert found["studio"]["status"] == "ok"
    assert int(found["cores"]["found"].split()[0]) > 0
    assert found["gone"]["remedy"].endswith('pip install ".[gone]"')
    assert "SIMGEN_BLENDER" in found["Blender"]["remedy"]


def test_a_sandbox_that_cannot_start_is_a_fault(capsys, monkeypatch):
    monkeypatch.setenv("MONTY_BIN", str(Path("no-such-program").absolute()))
    code, found = report(capsys)
    assert code == 1
    assert found["sandbox"]["status"] == "fault"


def test_blender_is_run_for_its_version(capsys, monkeypatch):
    (program := Path("blender").absolute()).write_text("#!/bin/sh\necho 'Blender 4.2.1'\n")
    program.chmod(0o755)
    monkeypatch.setenv("SIMGEN_BLENDER", str(program))
    assert report(capsys)[1]["Blender"]["found"] == f"4.2.1 at {program}"
    program.write_text("#!/bin/sh\necho 'libX11.so.6: not found' >&2; exit 127\n")
    assert "does not run: libX11" in report(capsys)[1]["Blender"]["found"]


def test_a_model_is_called_only_when_asked(capsys, server):
    server.script["m"] = ["ready"]
    assert report(capsys, "--model", "openai:m")[0] == 0
    assert server.requests == []
    assert "answered" in report(capsys, "--model", "openai:m", "--ask")[1]["model"]["found"]
    assert report(capsys, "--model", "openai:other", "--ask")[0] == 1
    code, found = report(capsys, "--model", "anthropic:any")
    assert code == 1
    assert "ANTHROPIC_API_KEY" in found["model"]["remedy"]


def test_it_knows_every_extra(monkeypatch):
    monkeypatch.undo()
    declared = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert set(doctor.EXTRAS) == set(declared["optional-dependencies"]) - {
        "all",
        "dev",
        "test",
        "lint",
        "benchmark",
        "model-test",
    }
