"""`info` has the same keys in every form of the environment, whatever wraps it."""

import pickle

import gymnasium
import numpy as np
import pytest

import simgen
from tests.sim.playing import ID, started

KEYS = {"world", "episode_index", "position", "yaw", "goal_position", "geodesic_distance", "collided", "collided_with"}


def test_every_form_has_the_same_keys(divided):
    assert set(gymnasium.make(ID, pack=[divided]).reset()[1]) == KEYS
    assert set(gymnasium.make_vec(ID, 2, pack=[divided]).reset()[1]) == KEYS | {f"_{key}" for key in KEYS}
    sb3_envs = simgen.make_sb3_env([divided], 2)
    sb3_envs.reset()
    assert set(sb3_envs.step(np.ones(2, int))[3][1]) == KEYS


def test_the_pose_the_goal_and_what_was_hit(divided):
    env, _, info = started(divided, (5.4, 1, 0), (1, 2))
    assert info["goal_position"].tolist() == [1, 2]
    infos = [env.step(action)[4] for action in (0, 0, 2)]
    assert [info["collided_with"] for info in infos] == [0, 1, 0]
    assert [info["yaw"] for info in infos] == [0, 0, 345]


def test_an_unpickled_environment_reports_its_own_state(divided):
    env, *_ = started(divided, (1, 1, 0), (4, 5))
    twin = pickle.loads(pickle.dumps(env))
    assert twin.step(0)[4]["position"] == pytest.approx([1.25, 1])
