import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import simgen
from simgen.curriculum.resolved_config import ResolvedCoevolveConfig
from simgen.curriculum.teachers import TEACHERS
from simgen.curriculum.teachers.base import ValidatedTeacher
from tests.curriculum.yards import entered, pages, yards

# It forks for each moment, so that torch is imported only once.
_KILLER = """
import os, signal, sys, simgen
import simgen.curriculum.loop, simgen.learn.ppo, torch._dynamo
def doomed(moment):
    left = [moment]
    def count(event, details):
        writes = event == "open" and isinstance(details[2], int) and details[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in ("os.rename", "os.remove", "os.link", "os.mkdir"):
            left[0] -= 1
            if not left[0]:
                os.kill(os.getpid(), signal.SIGKILL)
    def tell(task, done, total, note):
        if task == "Training":
            os.write(told, b"%d\\n" % done)
    told = os.open(f"{moment}.steps", os.O_WRONLY | os.O_CREAT)
    sys.addaudithook(count)
    simgen.coevolve("yards.yaml", str(moment), progress=tell)
for moment in map(int, sys.argv[1:]):
    if not (child := os.fork()):
        doomed(moment)
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL, moment
"""


def checkpoint(run, steps):
    return safetensors.numpy.load_file(next(Path(run, "checkpoints").glob(f"*{steps}.safetensors")))


def killed_and_resumed(moments):
    """A moment counts the process's changes to files."""
    simgen.coevolve(yards(), "whole")
    subprocess.run([sys.executable, "-c", _KILLER, *map(str, moments)], check=True, timeout=60 * len(moments))
    for run in map(str, moments):
        finished = max(map(int, Path(f"{run}.steps").read_text().split()), default=0)
        kept = json.loads(Path(run, "run.json").read_text())["history"] if Path(run).exists() else []
        assert len(kept) >= finished // 64
        resumed = simgen.coevolve("yards.yaml", run, resume=True)
        assert [each.steps for each in resumed.history] == list(range(64, 769, 64))
        assert pages(run)[: len(kept) + 1] == pages("whole")[: len(kept) + 1]
        assert len(entered(run)) == len(archive := simgen.load_pack(f"{run}/archive")) == 5
        assert simgen.check(archive).ok
        # Adam has counted every update: two epochs of two batches in each of twelve rounds.
        assert {int(count) for name, count in checkpoint(run, 768).items() if name.endswith("step")} == {48}
        assert len(Path(run, "progress.csv").read_text().splitlines()) == 13


@pytest.mark.slow
def test_a_run_killed_with_sigkill_goes_on_and_loses_at_most_a_round():
    killed_and_resumed([100])


@pytest.mark.long
def test_so_does_one_killed_early_or_before_any_change_to_a_file_in_a_round_in_which_a_world_arrives():
    killed_and_resumed([5, *range(95, 135), 151])


class StopError(Exception):
    pass


def stopped(out, at, **options):
    def stop(task, done, total, note):
        if task == "Training" and done >= at:
            raise StopError

    with pytest.raises(StopError):
        simgen.coevolve("yards.yaml", out, progress=stop, **options)


@pytest.mark.parametrize("teacher", TEACHERS)
@pytest.mark.slow
def test_a_resumed_teacher_is_in_the_state_that_it_was_in(teacher, monkeypatch):
    given, weights = [], ValidatedTeacher.weights
    monkeypatch.setattr(ValidatedTeacher, "weights", lambda self: given.append(weights(self)) or given[-1])
    simgen.coevolve(yards(), "whole", teacher=teacher)
    stopped("run", 512, teacher=teacher)
    rounds, whole = len(simgen.load_run("run").history), list(given)
    given.clear()
    simgen.coevolve("yards.yaml", "run", resume=True)
    np.testing.assert_array_equal(given[0], whole[rounds])
    assert pages("run")[rounds + 1].get("orders") == pages("whole")[rounds + 1].get("orders")


def test_a_damaged_world_of_the_archive_is_built_again():
    simgen.coevolve(yards(), "run", steps=128)
    file = Path("run/archive/worlds/0001/world.json")
    whole = file.read_bytes()
    file.write_bytes(whole[:100])
    assert simgen.coevolve("yards.yaml", "run", resume=True, steps=192).steps == 192
    assert file.read_bytes() == whole


def test_a_run_keeps_its_discrete_actions_with_a_robot_that_has_a_drive(monkeypatch):
    """It is made as the runs were for which discrete actions were the default."""
    with monkeypatch.context() as patch:
        patch.setattr(
            ResolvedCoevolveConfig, "env_options", {"max_steps": 20, "robot": "turtlebot", "actions": "discrete"}
        )
        simgen.coevolve(yards(robot="turtlebot"), "run", steps=64)
    run = simgen.coevolve("yards.yaml", "run", resume=True, steps=128)
    assert run.policy().interface.actions == "discrete"


def test_a_finished_run_trains_further_with_more_steps():
    simgen.coevolve(yards(), "run", steps=128)
    assert simgen.coevolve("yards.yaml", "run", resume=True).steps == 128
    assert simgen.coevolve("yards.yaml", "run", resume=True, steps=256).steps == 256


@pytest.mark.parametrize(
    ("changes", "options", "words"),
    [
        ({}, {"resume": False}, "`resume=True` to go on with it, `force=True`"),
        ({}, {"force": True}, "Pass one of them"),
        ({}, {"seed": 4}, "seed was 0, and is now 4"),
        ({}, {"teacher": "plr"}, "teacher was 'frontier', and is now 'plr'"),
        ({"worlds": 9}, {}, "the curriculum's worlds was 5, and is now 9"),
    ],
)
def test_a_run_is_not_resumed_as_something_else(changes, options, words):
    simgen.coevolve(yards(), "run", steps=64)
    before = Path("run/run.json").read_bytes()
    with pytest.raises(simgen.InputError, match=words):
        simgen.coevolve(yards(**changes), "run", **{"resume": True, **options})
    assert Path("run/run.json").read_bytes() == before


def test_half_a_line_at_the_end_of_the_journal_is_dropped_and_a_lost_line_is_explained():
    simgen.coevolve(yards(), "run", steps=128)
    whole = (journal := Path("run/rounds.jsonl")).read_bytes()
    journal.write_bytes(whole[:-9])
    with pytest.raises(simgen.InputError, match=r"rounds\.jsonl is damaged"):
        simgen.coevolve("yards.yaml", "run", resume=True, steps=192)
    journal.write_bytes(whole + b'{"steps":19')
    simgen.coevolve("yards.yaml", "run", resume=True, steps=192)
    assert [page["steps"] for page in pages("run")] == [0, 64, 128, 192]
