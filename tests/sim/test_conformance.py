"""Every form of the environment, against Gymnasium's and SB3's own checkers and implementations."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.env_checker import check_env as check_env_sb3
from stable_baselines3.common.vec_env import DummyVecEnv

import simgen

ID = "simgen/PointNav-v0"
VARIANTS = pytest.mark.parametrize(
    "options",
    [
        {},
        {"sensors": ("lidar",)},
        {"sensors": ("memory",)},
        {"sensors": ()},
        {"stop_action": True},
        {"actions": "continuous"},
    ],
    ids=str,
)


@VARIANTS
def test_both_checkers_pass_with_no_warning(options):
    check_env(gymnasium.make(ID, **options).unwrapped)
    check_env_sb3(gymnasium.make(ID, **options))


def same_info(ours, theirs):
    assert set(ours) == set(theirs)
    for key in (key for key in ours if not key.startswith("_")):
        mask = ours[f"_{key}"]
        np.testing.assert_array_equal(mask, theirs[f"_{key}"])
        if key == "final_info":
            same_info(ours[key], theirs[key])
        elif key == "final_obs":
            assert data_equivalence(list(ours[key]), list(theirs[key]), exact=True)
        else:
            np.testing.assert_array_equal(ours[key][mask], theirs[key][mask], strict=True)


@VARIANTS
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_native_batch_equals_gymnasiums_loop_over_single_environments(varied, options, mode):
    options = {"pack": varied[1:4], "max_steps": 17, "success_distance": 5, **options}
    ours = gymnasium.make_vec(ID, 5, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(ID, 5, "sync", {"autoreset_mode": mode}, **options)
    assert type(ours) is not type(theirs)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    (first, info), (expected, expected_info) = ours.reset(seed=3), theirs.reset(seed=3)
    assert data_equivalence(first, expected, exact=True)
    same_info(info, expected_info)
    ours.action_space.seed(0)
    endings = 0
    for _ in range(70):
        actions = ours.action_space.sample()
        (*step, info), (*expected, expected_info) = ours.step(actions), theirs.step(actions)
        assert data_equivalence(step, expected, exact=True)
        assert step[0] in ours.observation_space
        same_info(info, expected_info)
        endings += (step[2] | step[3]).sum()
    assert endings >= 15


@pytest.mark.parametrize("step_info", [True, False])
def test_the_sb3_batch_equals_sb3s_loop_over_single_environments(varied, step_info):
    options = {"pack": varied, "max_steps": 12, "success_distance": 5}
    ours = simgen.make_sb3_env(num_envs=4, step_info=step_info, **options)
    theirs = DummyVecEnv([lambda: gymnasium.make(ID, **options)] * 4)
    ours.seed(7), theirs.seed(7)
    assert data_equivalence(ours.reset(), dict(theirs.reset()), exact=True)
    kinds = set()
    for actions in np.random.default_rng(0).integers(0, 3, (80, 4)):
        (observations, *step, infos), (expected_observations, *expected, expected_infos) = (
            ours.step(actions),
            theirs.step(actions),
        )
        assert data_equivalence([observations, *step], [dict(expected_observations), *expected], exact=True)
        for done, info, expected_info in zip(step[1], infos, expected_infos, strict=True):
            assert bool(info) == (done or step_info)
            if done:
                assert info["episode_index"] == expected_info["episode"]
                for key in ("world", "position", "is_success", "spl", "TimeLimit.truncated", "terminal_observation"):
                    assert data_equivalence(info[key], expected_info[key], exact=True)
                kinds.add(info["TimeLimit.truncated"])
    assert kinds == {True, False}


@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 3)])
def test_a_pickled_environment_carries_on_as_its_twin(make):
    env = make(ID)
    env.reset(seed=1)
    env.step(env.action_space.sample())
    twin = pickle.loads(pickle.dumps(env))
    for _ in range(10):
        action = env.action_space.sample()
        assert data_equivalence(env.step(action), twin.step(action), exact=True)
    assert data_equivalence(env.reset(), twin.reset(), exact=True)


def test_a_later_step_does_not_touch_what_was_returned():
    envs = gymnasium.make_vec(ID, 3, max_episode_steps=2, autoreset_mode="SameStep")
    envs.reset(seed=0)
    results = [envs.step([0, 0, 0]) for _ in range(2)]
    copies = pickle.loads(pickle.dumps(results))
    for _ in range(4):
        envs.step([0, 1, 2])
    assert results[1][3].all()
    assert data_equivalence(results, copies, exact=True)
