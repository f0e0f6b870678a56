"""Collisions, sparse rewards, and the user's own functions."""

import gymnasium
import numpy as np
import pytest

import simgen
from tests.sim.playing import ID, started

AT_THE_WALL = {"start": (5.4, 1, 0), "goal": (1, 1)}


def test_a_collision_costs_its_penalty(divided):
    env = started(divided, **AT_THE_WALL, collision_penalty=0.5)[0]
    assert [env.step(action)[1] for action in (0, 0, 0, 1)] == pytest.approx([-0.26, -0.63, -0.51, -0.01])


def test_a_collision_can_end_the_episode_as_a_failure_even_at_the_goal(divided):
    env = started(divided, (5.7, 1, 0), (5.7, 1.5), end_on_collision=True)[0]
    _, _, terminated, truncated, info = env.step(0)
    assert (terminated, truncated, info["collided"], info["is_success"], info["spl"]) == (True, False, True, False, 0)


def test_a_sparse_reward_is_for_success_alone_unless_more_is_asked_for(divided):
    for options, expected in (({}, [0, 0, 2.5]), ({"step_penalty": 0.1}, [-0.1, -0.1, 2.4])):
        env = started(divided, (1, 1, 0), (2.6, 1), reward="sparse", **options)[0]
        assert [env.step(0)[1] for _ in range(3)] == pytest.approx(expected)


def test_a_reward_function_is_given_the_step(divided):
    seen = []

    def reward(step):
        seen.append(step)
        return step.observation["lidar"][:, 0]

    env = started(divided, **AT_THE_WALL, reward=reward)[0]
    assert [env.step(0)[1] for _ in range(2)] == pytest.approx([0.3, 0.18], abs=1e-5)
    first, second = seen
    assert isinstance(first, simgen.Transition)
    assert (first.steps, first.collided, second.steps, second.collided, second.success) == (1, False, 2, True, False)
    assert (second.action, second.world, second.stepped, second.yaw) == (0, 0, True, 0)
    values = [*second.position[0], *second.distance, *second.progress, *second.moved, *second.reward]
    assert values == pytest.approx([5.77, 1, 4.77, -0.12, 0.12, -0.13], abs=1e-6)
    with pytest.raises(ValueError, match="read-only"):
        second.observation["lidar"][0] = 0


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_functions_work_with_both_autoreset_modes(divided, mode):
    functions = {"reward": lambda step: 10.0 + step.steps, "terminate": lambda step: step.action == 2}
    envs = gymnasium.make_vec(ID, 2, pack=[divided], autoreset_mode=mode, max_steps=2, **functions)
    envs.reset(seed=0)
    results = [np.array(envs.step(actions)[1:4]).T.tolist() for actions in ([2, 1], [2, 2], [1, 1])]
    waits = mode == "NextStep"
    assert [row[0] for row in results] == [[11, 1, 0], [0, 0, 0] if waits else [11, 1, 0], [11, 0, 0]]
    assert [row[1] for row in results] == [[11, 0, 0], [12, 1, 0], [0, 0, 0] if waits else [11, 0, 0]]


def test_sb3_is_told_the_return_of_the_users_reward(divided):
    envs = simgen.make_sb3_env([divided], 1, reward=lambda step: step.steps, terminate=lambda step: step.steps == 3)
    envs.reset()
    info = [envs.step(np.ones(1, int))[3][0] for _ in range(3)][-1]
    assert (info["episode"], info["TimeLimit.truncated"], info["is_success"]) == ({"r": 6, "l": 3}, False, False)


@pytest.mark.parametrize(
    ("functions", "words"),
    [
        ({"reward": lambda step: 1.0}, r"one number for each environment, an array of shape \(2,\)"),
        ({"reward": lambda step: None}, "It gave object"),
        ({"reward": lambda step: [0, np.nan]}, "environment 1 a reward that is not finite"),
        ({"terminate": lambda step: step.distance}, "one boolean"),
        ({"reward": "shaped"}, "dense"),
        ({"terminate": True}, "function"),
    ],
)
def test_a_bad_function_is_named(functions, words):
    with pytest.raises(simgen.InputError, match=words):
        envs = gymnasium.make_vec(ID, 2, **functions)
        envs.reset()
        envs.step([1, 1])


def test_gymnasiums_statistics_wrappers_work_with_their_default_key(divided):
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make(ID, pack=[divided], max_steps=2))
    assert "episode" not in env.reset()[1]
    assert "episode" not in env.step(1)[4]
    info = env.step(1)[4]
    assert info["episode_index"] == 0
    assert info["episode"]["r"] == -0.02
    assert info["episode"]["l"] == 2
    for mode in ("vector_entry_point", "sync"):
        envs = gymnasium.make_vec(ID, 2, mode, pack=[divided], max_steps=2)
        envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
        assert "episode" not in envs.reset()[1]
        assert "episode" not in envs.step([1, 1])[4]
        info = envs.step([1, 1])[4]
        assert info["episode_index"].tolist() == [0, 0]
        assert info["episode"]["l"].tolist() == [2, 2]
        assert ["episode" in envs.step([1, 1])[4] for _ in range(6)] == [False, False, True] * 2
