"""A robot with a drive is driven by it, unless someone asks for discrete actions."""

from pathlib import Path

import gymnasium
import pytest

import simgen
from tests.maps import command
from tests.presets import small_preset
from tests.scenes import world

SLOW = "drive: {period: 0.1, speed: 0.3, latency: 0.2}"


@pytest.fixture(scope="module")
def yard():
    return [world("ground(12, 4)\nepisode((1, 2, 0), (5.1, 2))")]


@pytest.fixture
def robot():
    Path("slow.yaml").write_text(SLOW)
    return "slow.yaml"


def test_train_uses_the_speed_and_latency_of_a_robot_file(yard, robot):
    simgen.write_pack(yard, "pack")
    assert command("train", "pack", "--out", "run", "--robot", robot, "--learner", small_preset(), "--steps", "64") == 0
    (result,) = simgen.evaluate("run", yard, max_steps=20).results
    assert (result.path[:3] == result.path[0]).all()
    assert 0 < result.walked <= 18 * 0.03


@pytest.mark.parametrize("options", [{"actions": "discrete"}, {"stop_action": True}])
def test_discrete_actions_are_kept_by_a_run_that_has_them(yard, robot, options):
    simgen.train(yard, "run", robot=robot, learner=small_preset(), steps=64, max_steps=2, **options)
    run = simgen.train(yard, "run", robot=robot, steps=128, resume=True)
    assert run.policy().interface.actions == "discrete"
    assert "latency did not apply" in simgen.evaluate(run, yard, max_steps=2).protocol.notes[0]


def test_a_robot_with_no_drive_has_discrete_actions(yard):
    run = simgen.train(yard, "run", robot=simgen.Robot(simgen.Body(0.2)), learner=small_preset(), steps=64, max_steps=5)
    assert run.policy().interface.actions == "discrete"


def test_a_baseline_drives_the_robot_and_a_users_function_keeps_its_actions(yard, robot):
    (result,) = simgen.evaluate("oracle", yard, robot=robot).results
    assert result.success
    assert result.steps >= 3.1 / 0.03
    assert simgen.evaluate(lambda observation: 0, yard, robot=robot).results[0].steps == 13


def test_greedy_turns_a_fast_robot_by_no_more_than_a_discrete_move(yard):
    env = gymnasium.make("simgen/PointNav-v0", pack=yard, robot="jackal", actions="continuous")
    observation, _ = env.reset(options={"start": (1, 2, 90)})
    _, turn = simgen.load_policy("greedy").attach(env)(observation)
    degrees_a_second = -turn * 229.2
    assert degrees_a_second * 0.1 + degrees_a_second**2 / (2 * 1432.4) == pytest.approx(15)
