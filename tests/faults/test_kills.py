"""Jobs are killed at seeded random moments, and resumed."""

import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import simgen
from simgen.apps.cli.main import run as command
from simgen.core.files.output import OutputFolder, stage_folder
from tests.apps.studio.running import until
from tests.faults.jobs import alone, content, hidden, job, require_sound


def victim(moment, how, arguments):
    script = Path(__file__).with_name("victim.py")
    return subprocess.run(
        [sys.executable, script, str(moment), str(int(how)), *arguments], capture_output=True, text=True
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "how", "times"),
    [
        ("generate", signal.SIGKILL, 2),
        ("build", signal.SIGINT, 1),
        pytest.param("generate", signal.SIGKILL, 20, marks=pytest.mark.long),
        pytest.param("generate", signal.SIGINT, 3, marks=pytest.mark.long),
        pytest.param("build", signal.SIGKILL, 6, marks=pytest.mark.long),
        pytest.param("build", signal.SIGINT, 2, marks=pytest.mark.long),
        pytest.param("edit", signal.SIGKILL, 3, marks=pytest.mark.long),
        pytest.param("import", signal.SIGKILL, 3, marks=pytest.mark.long),
        pytest.param("export", signal.SIGKILL, 3, marks=pytest.mark.long),
    ],
)
def test_the_resumed_pack_equals_an_undisturbed_one(name, how, times):
    changes = int(victim(0, 0, alone(name, "whole")).stdout.split()[-1])
    rng, hits = random.Random(f"{name} {int(how)}"), 0
    for trial in range(3 * times):
        out = f"out{trial}"
        # How often a job publishes depends on the clock, so a late moment may never come.
        hits += victim(rng.randint(1, changes), how, alone(name, out)).returncode != 0
        require_sound(out, "whole")
        assert command([*alone(name, out), "--resume"]) == 0
        assert content(out) == content("whole")
        if hits == times:
            break
    assert hits == times


@pytest.mark.slow
@pytest.mark.parametrize("name", ["generate", pytest.param("build", marks=pytest.mark.long)])
def test_so_does_one_whose_worker_died(name):
    more = "--workers", "2", "--count", "40"
    assert command(job(name, "whole", *more)) == 0
    with subprocess.Popen(
        [sys.executable, "-m", "simgen", *job(name, "out", *more)], stderr=subprocess.PIPE, text=True
    ) as running:
        until(lambda: len(list(Path().glob(".out.*/**/preview.png"))) > 4)
        workers = subprocess.check_output(["pgrep", "-P", str(running.pid), "-f", "spawn_main"], text=True).split()
        os.kill(int(workers[0]), signal.SIGKILL)
        said = running.stderr.read()
    assert running.returncode == 1
    assert "A worker process died" in said
    assert "--resume" in said
    assert command(job(name, "out", *more, "--resume")) == 0
    assert content("out") == content("whole")
    assert hidden() == []


def test_a_build_keeps_its_worlds_and_the_pack_that_it_was_to_replace(divided):
    def stop(task, done, total, note):
        if done == 5:
            raise KeyboardInterrupt

    job("build", "")
    settings, seen = {"count": 7, "sampling": simgen.Sampling(2)}, []
    simgen.write_pack([divided], "out")
    with pytest.raises(KeyboardInterrupt):
        simgen.build("yard.py", "out", force=True, progress=stop, **settings)
    assert list(simgen.load_pack("out")) == [divided]
    with pytest.raises(simgen.InputError, match="begun with other settings"):
        simgen.build("yard.py", "out", resume=True, seed=1, **settings)
    simgen.build("yard.py", "out", resume=True, progress=lambda _, done, *more: seen.append(done), **settings)
    simgen.build("yard.py", "whole", **settings)
    assert seen[0] >= 5
    assert content("out") == content("whole")
    assert hidden() == []
    assert len(simgen.build("yard.py", "out", resume=True, **settings)) == 7
    with pytest.raises(simgen.InputError, match="already exists"):
        simgen.build("yard.py", "out", resume=True, seed=1, **settings)


@pytest.mark.parametrize("words", [["build", "maze"], ["train", "pack", "--steps", "1"], ["pack", "strip", "pack"]])
def test_a_second_writer_is_refused_and_harms_nothing(words, divided, capsys):
    simgen.write_pack([divided], "pack")
    with stage_folder(OutputFolder(Path("out"), "pack")) as staging:
        (staging / "mine").touch()
        assert command([*words, "--out", "out"]) == 2
    assert "out is being written by another process" in capsys.readouterr().err
    assert [path.name for path in Path("out").glob("[!.]*")] == ["mine"]


@pytest.mark.parametrize("can_exchange", [True, False])
def test_a_pack_is_replaced_whole_on_any_file_system(divided, varied, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr("simgen.core.files.publish._try_exchange", lambda *_: False)
    simgen.write_pack(varied[:2], "out")
    assert list(simgen.write_pack([divided], "out", force=True)) == [divided]
    assert hidden() == []


def test_a_pack_that_a_kill_left_aside_is_put_back(divided):
    simgen.write_pack([divided], "out")
    Path(".out.partial").mkdir()
    Path("out").rename(".out.partial/old")
    with pytest.raises(simgen.InputError, match="already exists"):
        simgen.build("maze", "out")
    assert list(simgen.load_pack("out")) == [divided]
    assert hidden() == []
