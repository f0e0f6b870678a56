"""Jobs in their worker processes."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

import simgen
from simgen.core.files.locks import is_locked
from tests.apps.studio.running import RefusedError, Studio, until
from tests.model_server import STALL

pytestmark = pytest.mark.slow

ENDLESS = {"kind": "train", "pack": "built-in: starter", "steps": 10**9}


def training(studio, name):
    job = studio.post("start", name=name, **ENDLESS)
    until(lambda: (studio.workspace / "runs" / name).exists())
    return job


def test_a_failed_job_has_its_cause_and_the_next_one_runs(studio):
    done = studio.do("describe", request="a 6 by 6 m yard with a crate")
    draft = done["task"]["draft"]
    failed = studio.do("change", draft=draft, version=1, change="remove the piano")
    assert done["status"] == "done"
    assert failed["status"] == "failed"
    assert "piano" in failed["error"]
    assert studio.do("tune", draft=draft, version=1, seed=1)["status"] == "done"
    assert [each["seed"] for each in studio.get("draft", id=draft)["versions"]] == [0, 1]


def test_a_job_can_be_stopped_and_a_worker_that_dies_is_told_of(server):
    server.script["coder"] = [STALL]
    with Studio("work", "--model", "openai:coder") as studio:
        job = studio.post("start", kind="describe", request="a yard")
        until(lambda: server.requests)
        with pytest.raises(RefusedError, match="Another job"):
            studio.post("start", **job["task"])
        studio.post("stop", id=job["id"])
        assert studio.ended(job)["status"] == "stopped"
        job = studio.post("start", kind="describe", request="a yard")
        until(lambda: len(server.requests) == 2)
        os.kill(*studio.workers(), signal.SIGKILL)
        assert "killed by SIGKILL" in studio.ended(job)["error"]


def test_ending_studio_saves_its_runs_and_the_next_one_resumes_them():
    with Studio("work") as studio:
        job = training(studio, "long")
        until(lambda: len(studio.get("run", name="runs/long")["curves"]["reward"]) > 2)
        seen, workers = studio.get("run", name="runs/long")["steps"], studio.workers()
        assert studio.end() == 0
    assert subprocess.run(["ps", "-p", ",".join(map(str, workers))], capture_output=True).returncode == 1
    assert (saved := simgen.load_run("work/runs/long").steps) >= seen
    with Studio("work") as studio:
        assert studio.job(job)["status"] == "stopped"
        assert studio.get("runs")[0]["status"] == "stopped"
        assert studio.do(**job["task"] | {"resume": True, "steps": saved + 1})["status"] == "done"
    assert simgen.load_run("work/runs/long").steps == saved + 8192


def test_killing_studio_leaves_no_training_behind():
    with Studio("work") as studio:
        job = training(studio, "long")
        studio.end(signal.SIGKILL)
    until(lambda: not is_locked(Path("work/runs/long")), seconds=60)
    with Studio("work") as studio:
        assert "Studio was killed" in studio.job(job)["error"]
        assert studio.get("runs")[0]["status"] == "stopped"


def test_nothing_is_written_outside_the_workspace(server, tmp_path):
    """The model's repair is one that would be kept as a skill."""
    server.script["coder"] = [f"```python\nground(6, 6)\n{line}\n```" for line in ("place('tabel')", "place('table')")]
    outside = {name: tmp_path / name for name in ("HOME", "TMPDIR", "SIMGEN_SKILLS", "XDG_DATA_HOME")}
    for folder in outside.values():
        folder.mkdir()
    arguments = "--model", "openai:coder", "--no-tools"
    with Studio("work", *arguments, **{name: str(path) for name, path in outside.items()}) as studio:
        draft = studio.do("describe", request="a table")["task"]["draft"]
        assert studio.do("save", draft=draft, version=2, name="tables", count=16)["status"] == "done"
        assert studio.do("train", pack="packs/tables", name="first", steps=1)["status"] == "done"
        simgen.strip_pack("work/packs/tables", "work/shared.zip")
        assert studio.post("play", place={"pack": "shared.zip"}, run="runs/first", steps=2)["steps"] == 2
        written = [path for path in tmp_path.rglob("*") if path.relative_to(tmp_path).parts[0] != "work"]
    assert sorted(written) == sorted(outside.values())
