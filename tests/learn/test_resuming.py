import csv
import struct
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from tensorboardX.proto.event_pb2 import Event

import simgen
from simgen.learn.runs import TrainingRound, evaluated_rounds, rounds_to_resume
from tests.presets import small_preset
from tests.scenes import world


def table(run):
    return list(csv.DictReader(Path(run, "progress.csv").read_text().splitlines()))


def scalars(run, tag):
    """A TFRecord is a length, its checksum, the data and its checksum."""
    (file,) = Path(run, "tensorboard").iterdir()
    data, found = file.read_bytes(), []
    while data:
        (length,) = struct.unpack("<Q", data[:8])
        event, data = Event.FromString(data[12 : 12 + length]), data[16 + length :]
        found += [(event.step, value.simple_value) for value in event.summary.value if value.tag == tag]
    return found


def checkpoint(run):
    (file,) = Path(run, "checkpoints").glob("*.safetensors")
    return safetensors.numpy.load_file(file)


def test_the_logs_have_a_row_for_each_round(divided):
    simgen.train([divided], "run", steps=192, learner=small_preset(), max_steps=4, progress_reward=0, step_penalty=0.5)
    rows = table("run")
    assert [(row["steps"], row["episodes"], row["length"], row["reward"], row["success"]) for row in rows] == [
        (steps, "16", "4", "-2", "0") for steps in ("64", "128", "192")
    ]
    assert [row["step_reward"] for row in rows] == ["-0.5"] * 3
    steps, losses = zip(*scalars("run", "train/value_loss"), strict=True)
    assert steps == (64, 128, 192)
    assert losses == pytest.approx([float(row["value_loss"]) for row in rows])


_DOOMED = """
import simgen, simgen.learn.trainer as trainer, time
def pause(task, done, total, note):
    trainer._CHECKPOINT_SECONDS = 0 if done < 256 else 1e9
    if done == 448:
        open("ready", "w").close()
        time.sleep(600)
simgen.train("pack", "run", steps=640, seed=3, learner="small.yaml", max_steps=20, progress=pause)
"""


@pytest.mark.slow
def test_a_killed_run_goes_on_from_its_checkpoint(divided):
    simgen.write_pack([divided], "pack")
    small_preset()
    with subprocess.Popen([sys.executable, "-c", _DOOMED]) as process:
        try:
            while not Path("ready").exists():
                assert process.poll() is None
                time.sleep(0.05)
            with pytest.raises(simgen.InputError, match="another process"):
                simgen.train("pack", "run", resume=True)
        finally:
            process.kill()
    before, logged = simgen.load_run("run"), table("run")
    assert before.steps == 256
    assert logged[-1]["steps"] == "448"
    with Path("run/progress.csv").open("a") as file:
        file.write("51")

    after, every = simgen.train("pack", "run", resume=True), list(range(64, 641, 64))
    assert [each.steps for each in after.history] == [int(row["steps"]) for row in table("run")] == every
    assert table("run")[:4] == logged[:4]
    assert [each.seconds for each in after.history] == sorted(each.seconds for each in after.history)
    rates = [(steps, pytest.approx(1.5e-3 * (1 - (steps - 64) / 640))) for steps in every]
    assert scalars("run", "train/learning_rate") == rates
    assert after.snapshots == (0, 128, 256, 320, 512)
    # Ten rounds of two epochs of two batches.
    assert checkpoint("run")["value_net.bias/step"] == 40


@pytest.mark.parametrize("name", ["lidar", "recurrent"])
def test_resuming_starts_from_the_stored_weights_and_moments(divided, name):
    preset = small_preset(name, learning_rate=1e-9, batch_size=64, epochs=1)
    simgen.train([divided], "run", steps=64, learner=preset, max_steps=5)
    (file,) = Path("run/checkpoints").iterdir()
    marks = {"action_net.bias": np.float32([1, 2, 3]), "action_net.bias/exp_avg_sq": np.float32([1e6] * 3)}
    safetensors.numpy.save_file({**checkpoint("run"), **marks}, file)
    assert simgen.train([divided], "run", steps=128, resume=True).steps == 128
    assert checkpoint("run")["action_net.bias"] == pytest.approx([1, 2, 3])
    assert checkpoint("run")["action_net.bias/exp_avg_sq"] == pytest.approx([0.999e6] * 3)


def test_other_worlds_or_settings_are_refused_and_nothing_changes(divided):
    settings = {"learner": small_preset(), "seed": 2, "sliding": True, "robot": "turtlebot", "max_steps": 5}
    simgen.train([divided], "run", steps=64, resume=True, **settings)
    files = {path: path.read_bytes() for path in Path("run").rglob("*.*")}
    for change, words in [
        ({"seed": 0}, "seed was 2, and is now 0"),
        ({"learner": small_preset(file="other.yaml", gamma=0.5)}, "learner.gamma was 0.98, and is now 0.5"),
        ({"sliding": False}, "sliding was True, and is now False"),
        ({"robot": "jackal"}, "robot.body has changed"),
        ({"fov": 100}, "robot.camera has changed"),
        ({"actions": "discrete"}, "actions was 'continuous'"),
        ({"force": True}, "Pass one of them"),
    ]:
        with pytest.raises(simgen.InputError, match=words):
            simgen.train([divided], "run", steps=128, resume=True, **change)
    with pytest.raises(simgen.InputError, match="other worlds"):
        simgen.train([world("ground(7, 7)")], "run", resume=True)
    with pytest.raises(simgen.InputError, match="Pass `resume=True`"):
        simgen.train([divided], "run")
    assert simgen.train([divided], "run", resume=True, **settings).steps == 64
    assert {path: path.read_bytes() for path in Path("run").rglob("*.*")} == files


def test_a_reward_function_must_be_given_again(divided):
    simgen.train([divided], "run", steps=64, learner=small_preset(), max_steps=5, reward=lambda step: step.moved)
    with pytest.raises(simgen.InputError, match="a function as reward="):
        simgen.train([divided], "run", steps=128, resume=True)
    assert simgen.train([divided], "run", steps=128, resume=True, reward=lambda step: step.moved).steps == 128


def test_rounds_that_still_waited_for_their_episodes_give_no_point_once_the_run_goes_on():
    stored = [
        TrainingRound(100, 1.0, 2, 0.5, 0.5),
        TrainingRound(200, 2.0, 5, None, None),
        TrainingRound(300, 3.0, 1, 1.0, 1.0),
    ]
    rounds = [*rounds_to_resume(stored), TrainingRound(400, 4.0, 8, 0.75, 0.5)]
    assert [(each.steps, each.success) for each in evaluated_rounds(rounds)] == [(100, 0.5), (400, 0.75)]


def test_the_learning_rate_follows_a_time_budget(divided, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("simgen.learn.trainer.time", type("Clock", (), {"monotonic": lambda: clock[0]}))

    def slow_reward(step):
        clock[0] += 15 / 8
        return step.reward

    run = simgen.train([divided], "run", minutes=1, learner=small_preset(learning_rate=0.004), reward=slow_reward)
    assert [each.seconds for each in run.history] == [15, 30, 45, 60]
    assert [float(row["learning_rate"]) for row in table("run")] == [0.004, 0.003, 0.002, 0.001]
    assert simgen.train([divided], "run", minutes=1.5, resume=True, reward=slow_reward).history[-1].seconds == 90
    with pytest.raises(simgen.InputError, match="minutes must be"):
        simgen.train([divided], "other", minutes=float("nan"))


def test_diverging_keeps_the_last_good_checkpoint(divided):
    def reward(step):
        return np.full(len(step.reward), 1e30 if Path("run").exists() else 0.0)

    with pytest.raises(simgen.SimgenError, match="diverged"), np.errstate(all="ignore"):
        simgen.train([divided], "run", steps=640, learner=small_preset(), reward=lambda step: reward(step) * 1e8)
    assert all(np.isfinite(value).all() for value in checkpoint("run").values())
