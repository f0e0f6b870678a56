"""The rules of PointNav, by hand."""

import math
from dataclasses import fields

import gymnasium
import numpy as np
import pytest

import simgen
from simgen.nav.free_space import FreeSpace
from simgen.nav.nav_data import ShortestPaths, build_nav_data
from simgen.sim.options import EnvOptions
from tests.scenes import world
from tests.sim.playing import ID, started


def test_moves_goal_and_rewards(divided):
    env, observation, info = started(divided, (1, 1, 90), (4, 5))
    np.testing.assert_allclose(observation["goal"], (5, 0.8, -0.6), atol=1e-6)
    assert info["world"] == 0
    assert info["episode_index"] == -1
    assert info["geodesic_distance"] == 5
    assert type(info["episode_index"]) is int
    assert "episode" not in info
    _, reward, terminated, truncated, info = env.step(0)
    np.testing.assert_allclose(info["position"], (1, 1.25))
    assert reward == pytest.approx(5 - math.hypot(3, 3.75) - 0.01)
    assert not (terminated or truncated or info["collided"] or "is_success" in info)
    for action, degrees in ((1, 105), (2, 90), (2, 75)):
        observation, reward, *_ = env.step(action)
        assert reward == -0.01
        assert math.atan2(*observation["goal"][:0:-1]) == pytest.approx(
            math.atan2(3.75, 3) - math.radians(degrees), abs=1e-6
        )


def test_success_is_under_one_metre_and_spl_counts_the_detour(divided):
    env, *_ = started(divided, (1, 1, 180), (3.1, 1))
    for action in [0] * 3 + [1] * 12 + [0] * 7:
        assert not env.step(action)[2]
    _, reward, terminated, truncated, info = env.step(0)
    assert (terminated, truncated, info["is_success"]) == (True, False, True)
    assert (reward, info["spl"]) == pytest.approx((0.25 - 0.01 + 2.5, (2.1 - 1) / 2.75))


def test_a_blocked_move_stops_at_contact_and_a_goal_behind_a_wall_is_not_reached(divided):
    env, *_ = started(divided, (5.6, 1, 0), (6.3, 1))
    for _ in range(3):
        observation, _, terminated, _, info = env.step(0)
        assert (info["position"][0], info["collided"], terminated) == (pytest.approx(5.77), True, False)
    assert observation["goal"][0] < 1 < 8 < info["geodesic_distance"]


@pytest.mark.parametrize(("options", "goal", "steps"), [({}, 20, 500), ({}, 51, 800), ({"max_steps": 7}, 51, 7)])
def test_time_runs_out_as_a_truncation(options, goal, steps):
    env, *_ = started(world("ground(60, 4)"), (1, 1, 0), (goal, 1), **options)
    assert not any(any(env.step(1)[2:4]) for _ in range(steps - 1))
    _, _, terminated, truncated, info = env.step(1)
    assert (terminated, truncated, info["is_success"], info["spl"]) == (False, True, False, 0)


@pytest.mark.parametrize(("forward", "success"), [(0, False), (3, True)])
def test_with_a_stop_action_success_needs_it(divided, forward, success):
    env, *_ = started(divided, (1, 1, 0), (2.2, 1), stop_action=True)
    assert not any(env.step(0)[2] for _ in range(forward))
    _, _, terminated, _, info = env.step(3)
    assert (terminated, info["is_success"]) == (True, success)


def test_continuous_actions_and_reward_options(divided):
    options = {"actions": "continuous", "progress_reward": 0, "step_penalty": 0.5, "success_reward": 9}
    env, *_ = started(divided, (2, 2, 0), (4, 2), success_distance=1.9, **options)
    _, reward, _, _, info = env.step(np.array([-0.4, 0], np.float32))
    assert (reward, *info["position"]) == pytest.approx((-0.5, 1.9, 2))
    _, reward, _, _, info = env.step([5.0, 1.0])
    chord = 0.25 / math.radians(15) * np.array([math.sin(math.radians(15)), 1 - math.cos(math.radians(15))])
    assert (reward, *info["position"]) == pytest.approx((8.5, *(chord + np.array([1.9, 2]))))


def test_the_running_geodesic_distance_never_drifts_from_a_fresh_one(varied):
    nav_data = [build_nav_data(FreeSpace(built)) for built in varied]
    envs = gymnasium.make_vec(ID, 24, pack=varied)
    envs.reset(seed=0)
    for actions in np.random.default_rng(0).choice(3, (300, 24), p=(0.6, 0.3, 0.1)):
        info = envs.step(actions)[4]
        for index, episode, position, distance in zip(
            *(info[key] for key in ("world", "episode_index", "position", "geodesic_distance")), strict=True
        ):
            fresh = ShortestPaths(nav_data[index], varied[index].episodes[episode].goal).distance(*position)
            assert distance == pytest.approx(fresh, abs=1e-5)


@pytest.mark.parametrize(
    ("options", "action"),
    [
        ({}, 3),
        ({}, -1),
        ({}, 0.5),
        ({}, math.nan),
        ({}, [0, 1]),
        ({}, "left"),
        ({"actions": "continuous"}, [math.nan, 0]),
    ],
)
def test_a_bad_action_is_refused(divided, options, action):
    env, *_ = started(divided, (1, 1), (4, 4), **options)
    with pytest.raises(simgen.InputError, match="actions must be"):
        env.unwrapped.step(action)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sensors": ("lidr",)}, "Did you mean 'lidar'"),
        ({"sensor": ("lidar",)}, "nearest are: sensors"),
        ({"engine": "unreal"}, "Choose from: fast"),
        ({"success_distance": 0}, "more than 0"),
        ({"max_steps": 0}, "at least 1"),
        ({"stop_action": True, "actions": "continuous"}, "discrete"),
        ({"pack": "nowhere"}, "no pack at nowhere"),
        ({"pack": []}, "one or more"),
    ],
)
def test_a_bad_option_is_refused(options, words):
    with pytest.raises(simgen.InputError, match=words):
        gymnasium.make(ID, **options)


def test_stepping_before_a_reset_is_refused():
    with pytest.raises(gymnasium.error.ResetNeeded):
        gymnasium.make_vec(ID, 2).step([0, 0])


def test_a_frame_shows_the_agent_and_the_goal_where_they_are(divided):
    env, *_ = started(divided, (3, 2, 0), (9, 6), render_mode="rgb_array")
    frame, scale = env.render(), 0.96 * 512 / 12
    assert frame[round(256 + 2 * scale), round(256 - 3 * scale)].tolist() == [0x1D, 0x63, 0xC9]
    assert frame[round(256 - 2 * scale), round(256 + 3 * scale)].tolist() == [0x15, 0x80, 0x3D]
    envs = gymnasium.make_vec(ID, 2, pack=[divided], render_mode="rgb_array")
    envs.reset(options={"start": (3, 2, 0), "goal": (9, 6)})
    np.testing.assert_array_equal(envs.render(), [frame, frame])


def test_the_docstring_of_make_sb3_env_names_every_option():
    for field in fields(EnvOptions):
        assert f"`{field.name}`" in simgen.make_sb3_env.__doc__
