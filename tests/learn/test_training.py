import json
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import safetensors.numpy
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import Logger

import simgen
from simgen.learn.envs import make_training_env
from simgen.learn.ppo import PpoLearner
from simgen.learn.presets import load_preset
from tests.presets import small_preset
from tests.scenes import world

ID = "simgen/PointNav-v0"


@pytest.fixture(scope="module")
def yards():
    return [world("ground(9, 9)\nplace('barrel', count=3)", seed, sampling=simgen.Sampling(30)) for seed in range(5)]


@pytest.fixture(scope="module")
def run(yards, tmp_path_factory):
    return simgen.train(yards[:4], tmp_path_factory.mktemp("runs") / "run", steps=130_000)


@pytest.mark.slow
def test_training_helps_on_an_unseen_world_once_loaded_from_disk(run, yards):
    before, after = (simgen.evaluate(policy, yards[4:], max_steps=100) for policy in (run.policy(0), str(run.path)))
    assert before.success < 0.3
    assert after.success > 0.8
    assert run.steps == 131_072
    assert run.snapshots == (0, 16_384, 32_768, 65_536, 131_072)


def test_a_run_holds_no_pickle(run):
    suffixes = {path.suffix for path in run.path.rglob("*.*") if path.parent.name != "tensorboard"}
    assert suffixes == {".json", ".safetensors", ".csv"}
    record = json.loads((run.path / "run.json").read_text())
    assert record["format"] == "simgen-run"
    assert record["version"] == 3
    assert record["learner"]["num_envs"] == 256
    (checkpoint,) = (safetensors.numpy.load_file(path) for path in (run.path / "checkpoints").iterdir())
    for name, value in safetensors.numpy.load_file(run.path / "policy.safetensors").items():
        assert np.array_equal(checkpoint[name], value)
        assert checkpoint[f"{name}/exp_avg"].shape == value.shape


def test_the_same_seed_trains_the_same_weights(yards):
    short = {"learner": small_preset(), "steps": 128, "max_steps": 10}
    runs = [simgen.train(yards, name, seed=seed, **short) for name, seed in (("a", 1), ("b", 1), ("c", 2))]
    first, again, other = ((each.path / "policy.safetensors").read_bytes() for each in runs)
    assert first == again != other


def test_a_policy_brings_its_actions_and_refuses_an_environment_that_differs(run, yards):
    continuous = simgen.train(yards, "out", steps=1, actions="continuous")
    assert simgen.evaluate(continuous, yards[:1], max_steps=3).episodes == 30
    for options in (
        {"sensors": ("lidar",)},
        {"actions": "continuous"},
        {"pack": [world("ground(8, 8)", body=simgen.Body(0.3))]},
    ):
        with pytest.raises(simgen.InputError, match="was trained with"):
            run.policy().attach(gymnasium.make(ID, **options))


def test_a_damaged_or_newer_run_is_named(run):
    copy = Path(shutil.copytree(run.path, "copy"))
    (copy / "policy.safetensors").write_bytes(b"junk")
    with pytest.raises(simgen.InputError, match="Cannot read the policy"):
        simgen.load_policy("copy")
    (copy / "run.json").write_text('{"format": "simgen-run", "version": 99}')
    with pytest.raises(simgen.InputError, match="Upgrade simgen"):
        simgen.load_run("copy")


def test_ctrl_c_keeps_the_training_so_far(yards):
    def interrupt(task, done, total, note):
        if done > 20_000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simgen.train(yards, "out", progress=interrupt)
    assert simgen.load_run("out").steps == 3 * 8192
    assert simgen.evaluate("out", yards[:1], max_steps=3).episodes == 30


@pytest.mark.parametrize(("success_distance", "expected"), [(0.01, 0.98 * 10), (99, 0)], ids=["time-out", "success"])
def test_a_time_out_is_bootstrapped_and_a_success_is_not(yards, success_distance, expected):
    preset = load_preset("lidar").model_copy(
        update={"num_envs": 4, "rollout_steps": 4, "batch_size": 16, "gamma": 0.98}
    )
    rewards = {"progress_reward": 0, "step_penalty": 0, "success_reward": 0}
    env = make_training_env(yards, preset, max_steps=1, success_distance=success_distance, **rewards)
    learner = PpoLearner(env, preset, seed=0)
    with torch.no_grad():
        learner.network.value_net.weight.zero_()
        learner.network.value_net.bias.fill_(10)
    assert learner.train_round(0.0).shape == (4, 4)
    np.testing.assert_allclose(learner._ppo.rollout_buffer.rewards, expected, rtol=1e-6)


@pytest.mark.parametrize("make", [lambda: ID, lambda: make_vec_env(ID, 2), lambda: gymnasium.make(ID)])
def test_sb3_trains_on_the_single_environment_and_logs_only_finished_episodes(make):
    model = PPO("MultiInputPolicy", make(), n_steps=512, batch_size=512, n_epochs=1, seed=0)
    model.set_logger(Logger(None, []))
    model.learn(512)
    lengths = [length for env in model.env.envs for length in env.get_wrapper_attr("episode_lengths")]
    assert sorted(episode["l"] for episode in model.ep_info_buffer) == sorted(lengths) != []


def test_training_neither_reads_nor_changes_the_global_generators(yards):
    np.random.seed(5), torch.manual_seed(5)
    expected = np.random.rand(4)[-1], torch.rand(1)
    np.random.seed(5), torch.manual_seed(5)
    short = {"learner": small_preset(), "steps": 128, "max_steps": 10}
    disturbed = simgen.train(yards, "a", progress=lambda *report: np.random.rand(), **short)
    assert (np.random.rand(), torch.rand(1)) == expected
    quiet = simgen.train(yards, "b", **short)
    assert (disturbed.path / "policy.safetensors").read_bytes() == (quiet.path / "policy.safetensors").read_bytes()
