import math

import gymnasium
import numpy as np
import pytest
from scipy import stats

from simgen.sim.envs import get_simulator
from simgen.sim.noise import random_bits
from simgen.sim.state import new_env_states
from tests.scenes import world
from tests.sim.playing import ID, started, true_pose

EVERY_KIND = {"lidar": 0.02, "odometry": 0.1, "actuation": 0.1}


def crowd(built, start, goal, **options):
    envs = gymnasium.make_vec(ID, 500, pack=[built], **options)
    return envs, envs.reset(seed=0, options={"start": start, "goal": goal})[0]


def assert_normal(samples, mean, deviation):
    assert stats.kstest(np.ravel(samples), "norm", (mean, deviation)).pvalue > 0.001


def test_the_stream_is_the_published_splitmix64():
    states = new_env_states(1)
    states["streams"] = 1234567
    bits = [random_bits(states[0], 2) for _ in range(3)]
    assert bits == [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_lidar_noise_is_gaussian_on_hits_alone(divided):
    true = crowd(divided, (1, 3, 90), (2, 7))[1]["lidar"]
    noisy = crowd(divided, (1, 3, 90), (2, 7), noise={"lidar": 0.02})[1]["lidar"]
    assert_normal((noisy - true)[true < 9.8], 0, 0.02)
    assert (true == 10).any()
    assert (noisy[true == 10] == 10).all()


def test_actuation_noise_moves_the_robot_and_odometry_knows_it(divided):
    envs, _ = crowd(divided, (1, 3, 0), (2, 7), noise={"actuation": 0.1}, sensors=("odometry",))
    observation, *_, info = envs.step(np.zeros(500, int))
    assert_normal(np.linalg.norm(info["position"] - (1, 3), axis=1), 0.25, 0.025)
    np.testing.assert_allclose(observation["odometry"][:, :2], info["position"] - (1, 3), atol=1e-6)
    before = get_simulator(envs).states["yaw"].copy()
    assert_normal((before + 180) % 360, 180, math.degrees(0.025))
    envs.step(np.ones(500, int))
    assert_normal((get_simulator(envs).states["yaw"] - before) % 360, 15, 1.5)


def test_odometry_noise_drifts_what_is_observed_and_not_the_truth():
    envs, _ = crowd(world("ground(30, 9)"), (1, 3, 0), (21, 3), noise={"odometry": 0.02}, sensors=("odometry",))
    for _ in range(16):
        observation, reward, *_, info = envs.step(np.zeros(500, int))
    np.testing.assert_allclose(info["position"], np.tile((5, 3), (500, 1)))
    np.testing.assert_allclose(reward, 0.24)
    believed = observation["odometry"]
    assert_normal(believed[:, 0], 4, 0.005 * 16**0.5)
    assert_normal(np.arctan2(believed[:, 3], believed[:, 2]), 0, 0.005 * 16**0.5)
    np.testing.assert_allclose(observation["goal"][:, 0], np.hypot(20 - believed[:, 0], believed[:, 1]), rtol=1e-5)


def test_odometry_and_velocity_by_hand(divided):
    env, observation, _ = started(divided, (5.6, 2, 90), (1, 7), sensors=("odometry", "velocity"))
    assert [*observation["odometry"], *observation["velocity"]] == [0, 0, 1, 0, 0, 0]
    assert env.step(0)[0]["velocity"].tolist() == [1, 0]
    for _ in range(6):
        assert env.step(2)[0]["velocity"] == pytest.approx([0, -1])
    observation = env.step(0)[0]
    assert observation["velocity"] == pytest.approx([0.17 / 0.25, 0], abs=1e-6)
    assert observation["odometry"] == pytest.approx([0.25, -0.17, 0, -1], abs=1e-6)


def test_noise_follows_the_seed_and_differs_between_episodes(divided):
    def poses(seed):
        env = started(divided, (1, 1, 45), (11, 1), seed=seed, noise=EVERY_KIND)[0]
        env.step(0)
        first = true_pose(env)
        env.reset(options={"start": (1, 1, 45), "goal": (11, 1)})
        env.step(0)
        return first, true_pose(env)

    assert poses(1) == poses(1)
    assert len({*poses(1), *poses(2)}) == 4


def test_one_kind_of_noise_does_not_change_another(divided):
    def pose(noise):
        env = started(divided, (1, 1, 45), (11, 1), noise=noise)[0]
        env.step(0), env.step(0)
        return true_pose(env)

    assert pose({"actuation": 0.1}) == pose(EVERY_KIND) != pose({})


def test_noise_does_not_change_which_episodes_come(varied):
    def episodes(**options):
        envs = gymnasium.make_vec(ID, 4, pack=varied, **options)
        infos = [envs.reset(seed=3)[1], envs.reset()[1], envs.reset()[1]]
        return [[*info["world"], *info["episode_index"]] for info in infos]

    assert episodes() == episodes(noise=EVERY_KIND)
