"""The success that a run logs, shows and stores is that of its policy at the time."""

import csv
import random
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch

import simgen
from simgen.learn import logs, runs
from simgen.learn.logs import learning_curves
from simgen.learn.periodic_evaluation import is_evaluation_due, sample_levels, sample_size
from simgen.learn.presets import load_preset
from simgen.learn.runs import RunEvaluation
from tests.curriculum.yards import pages, yards
from tests.learn.test_resuming import scalars, table
from tests.learn.test_rules import rules_preset
from tests.presets import small_preset
from tests.scenes import world

STORED = Path(__file__).parent.parent / "stored"
FORWARD, LEFT = 0, 1


@pytest.fixture(scope="module")
def ahead_and_behind():
    """Driving straight on reaches the first goal in 9 steps, and never the second."""
    return world("ground(12, 12)\nepisode((3, 6, 0), (6.1, 6))\nepisode((6, 3, 180), (9.1, 3))")


class Constant(simgen.Policy):
    def __init__(self, action):
        self.action = action

    def attach(self, env, seed=0):
        def act(observations):
            random.random(), np.random.rand(), torch.rand(1)
            return np.full(env.num_envs, self.action)

        return act


class Straight(simgen.Learner):
    """It drives straight on for 10 steps a round. Its state is what it last drew from the global generators."""

    rounds = 0
    drawn = ()

    def train_round(self, spent):
        if not self.rounds:
            self.env.reset()
            random.seed(0), np.random.seed(0), torch.manual_seed(0)
        for _ in range(10):
            self.env.step(np.full(self.env.num_envs, FORWARD))
        self.rounds += 1
        self.drawn = random.random(), np.random.rand(), torch.rand(1).item()

    def policy(self):
        return Constant(FORWARD)

    def dump(self, whole):
        return repr(self.drawn).encode()

    def load(self, file):
        pass


class Improving(Straight):
    def policy(self):
        return Constant(FORWARD if self.rounds > 3 else LEFT)


class Reporting(Straight):
    @property
    def figures(self):
        figures = {"td_error": np.float32(0.25), "success": 7, "=1+1": torch.tensor(2.0), "note": "text"}
        return figures | ({"late": 3} if self.rounds > 1 else {})


def train(worlds, learner, **options):
    return simgen.train(worlds, "run", learner=f"{__name__}:{learner.__name__}", **options)


def logged(run, column="success"):
    return {int(row["steps"]): float(row[column]) for row in table(run) if row[column]}


def test_failures_that_have_not_ended_yet_count_everywhere(ahead_and_behind):
    notes = []
    run = train([ahead_and_behind], Straight, steps=2560, max_steps=60, progress=lambda *told: notes.append(told[3]))
    expected = {640: 0.5, 1280: 0.5, 2560: 0.5}
    assert logged("run") == expected
    assert logged("run", "length") == dict.fromkeys(expected, (9 + 60) / 2)
    assert dict(scalars("run", "rollout/success")) == expected
    assert {each.steps: each.success for each in run.history if each.episodes} == expected
    assert notes[-1] == "success 50% at step 2,560"


def test_the_estimate_is_that_of_the_latest_policy_and_the_run_ends_with_it(ahead_and_behind):
    train([ahead_and_behind], Improving, steps=2560, max_steps=60)
    assert logged("run") == {640: 0, 1280: 0, 2560: 0.5}
    final = simgen.load_run("run").evaluation
    assert final.steps == 2560
    assert final.episodes == 64
    assert final.success == 0.5
    assert final.success_low < 0.5 < final.success_high
    assert "in 64 episodes of the world that it trained on" in str(final)


def test_evaluation_leaves_the_global_generators_to_the_learner(ahead_and_behind):
    train([ahead_and_behind], Straight, steps=1920, max_steps=20)
    stored = Path("run/policy.bin").read_text()
    random.seed(0), np.random.seed(0), torch.manual_seed(0)
    drawn = [(random.random(), np.random.rand(), torch.rand(1).item()) for _ in range(3)]
    assert stored == repr(drawn[-1])


def test_a_users_reward_function_sees_only_training_steps(ahead_and_behind):
    calls = []

    def reward(step):
        calls.append(step)
        return np.full(len(step.reward), 2.0)

    run = train([ahead_and_behind], Straight, steps=1280, max_steps=20, reward=reward)
    assert len(calls) == 20
    assert run.evaluation.reward is None
    assert logged("run", "step_reward") == {640: 2, 1280: 2}


def test_evaluation_has_the_rules_of_training(ahead_and_behind):
    run = train([ahead_and_behind], Straight, steps=1, terminate=lambda step: step.steps >= 3)
    assert run.evaluation.success == 0
    assert run.evaluation.length == 3


def test_a_learner_with_no_policy_is_told_so(ahead_and_behind, monkeypatch):
    monkeypatch.setattr(Straight, "policy", lambda self: None)
    with pytest.raises(simgen.InputError, match=r"Straight.policy\(\) gave NoneType"):
        train([ahead_and_behind], Straight, steps=1)


def test_a_learners_own_figures_are_logged_and_survive_resuming(ahead_and_behind, caplog):
    train([ahead_and_behind], Reporting, steps=1280, max_steps=20)
    train([ahead_and_behind], Reporting, steps=1920, resume=True)
    assert logged("run", "td_error") == {640: 0.25, 1280: 0.25, 1920: 0.25}
    assert logged("run", "late") == {1280: 3}
    assert logged("run", "'=1+1") == {640: 2, 1280: 2, 1920: 2}
    assert set(logged("run", "learner_success").values()) == {7}
    assert set(logged("run").values()) == {0.5}
    assert dict(scalars("run", "train/td_error")) == logged("run", "td_error")
    assert "'note' is not logged" in caplog.text


def test_a_sample_is_even_over_the_episodes_and_looks_into_few_worlds(ahead_and_behind, monkeypatch):
    env = gymnasium.make_vec("simgen/PointNav-v0", pack=[ahead_and_behind] * 50)
    assert set(Counter(sample_levels(env, range(50), 300, seed=0)).values()) == {3}
    asked = set()
    monkeypatch.setattr(env, "episodes", lambda index: asked.add(index) or [0, 1])
    assert len({index for index, _ in sample_levels(env, range(50), 10, seed=0)}) == len(asked) == 10


@pytest.mark.slow
def test_a_model_is_called_for_few_evaluations(server, ahead_and_behind):
    server.script["pilot"] = ["Move: back"]
    preset = rules_preset(rollout_steps=10)
    run = simgen.train([ahead_and_behind], "run", steps=400, learner=preset, learner_model="openai:pilot", max_steps=20)
    assert {each.steps: each.episodes for each in run.history if each.episodes} == {100: 2, 200: 2, 400: 2}


@pytest.mark.parametrize(("may_promote", "due"), [(False, 220_000), (True, 140_000)])
def test_the_next_evaluation_waits_for_a_multiple_of_the_steps_that_the_last_took(may_promote, due):
    last = RunEvaluation(100_000, 100, 1, 1, 0.5, 0.4, 0.6, 0.5, 0.0, length=100.0)
    record = replace(runs.read_record(STORED / "3" / "run"), evaluation=last)
    assert not is_evaluation_due(record, due - 1, False, may_promote)
    assert is_evaluation_due(record, due, False, may_promote)


def test_a_teacher_is_told_the_evaluations_that_are_logged():
    run = simgen.coevolve(yards(), "run", teacher="random")
    evaluated = {page["steps"]: page.get("results", {}).get("evaluated") for page in pages("run")}
    told = {steps: np.mean([each["success"] for each in episodes]) for steps, episodes in evaluated.items() if episodes}
    assert told == logged("run")
    assert run.evaluation.steps == 768
    assert run.evaluation.training_worlds == 5


def test_a_stored_log_of_ended_episodes_is_kept_apart_from_the_evaluations():
    shutil.copytree(STORED / "3" / "checksummed", "here")
    before = list(csv.DictReader(Path("here/run/progress.csv").read_text().splitlines()))
    run = simgen.train("here/pack", "here/run", steps=128, resume=True)
    first, second = table("here/run")
    assert first["ended_success"] == before[0]["success"]
    assert first["value_loss"] == before[0]["value_loss"]
    assert first["success"] == ""
    assert second["ended_success"] == ""
    curves = learning_curves(runs.read_record(run.path), logs.read_rows(run.path / logs.TABLE))
    assert curves["success"][-1] == (128, run.evaluation.success)


def test_a_run_that_is_stopped_in_its_last_evaluation_makes_it_when_it_goes_on(ahead_and_behind):
    def stop(step):
        if step.steps.max() > 16:
            raise KeyboardInterrupt
        return np.zeros(len(step.steps), bool)

    simgen.train(
        [ahead_and_behind], "run", steps=64, learner=small_preset(), max_steps=20, terminate=lambda step: step.success
    )
    with pytest.raises(KeyboardInterrupt):
        simgen.train([ahead_and_behind], "run", steps=128, resume=True, terminate=stop)
    run = simgen.train([ahead_and_behind], "run", resume=True, terminate=lambda step: step.success)
    assert run.evaluation.steps == run.steps == 128


@pytest.mark.long
def test_the_logged_success_of_200_000_steps_is_that_of_eval_at_a_quarter_a_half_and_the_end():
    flats = [simgen.load_family("flat").build(seed) for seed in range(12)]
    run = simgen.train(flats, "run", steps=200_000)
    for share in (0.25, 0.5, 1):
        steps = min((*run.snapshots, run.steps), key=lambda steps: abs(steps - share * 200_000))
        assert abs(steps - share * 200_000) < 8192
        assert logged("run")[steps] == pytest.approx(simgen.evaluate(run.policy(steps), flats).success, abs=0.1)


def test_a_slow_robot_plays_fewer_of_its_long_episodes():
    preset = load_preset("lidar")
    assert sample_size(preset, 500_000, 0.25) == 256
    assert sample_size(preset, 500_000, 0.25, step_limit_scale=11) == 64
    # 2 million steps are worth 363 episodes of 5,500 steps.
    assert sample_size(preset, 2_000_000, 1.0, step_limit_scale=11) == 363
