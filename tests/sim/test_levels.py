"""The calls with which a training loop drives a curriculum."""

import gymnasium
import numpy as np
import pytest

import simgen
from tests.scenes import world

ID = "simgen/PointNav-v0"
TURN = np.ones(3, dtype=int)


def playing(info):
    return list(zip(info["world"].tolist(), info["episode_index"].tolist(), strict=True))


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_autoreset_honours_the_next_level_and_the_ending_goes_to_the_world_played(pack, varied, mode):
    envs = gymnasium.make_vec(ID, 3, pack=pack.path, max_steps=2, autoreset_mode=mode)
    before, after = [(0, 1), (1, 2), (2, 3)], [(5, 0), (4, 7), (3, 4)]
    envs.set_next_levels(before)
    envs.reset(seed=0)
    envs.set_next_levels([simgen.Level(5, 0), {"world": 4, "episode": 7}, np.array([3, 4])])
    assert playing(envs.step(TURN)[4]) == before
    info = envs.step(TURN)[4]
    assert playing(info.get("final_info", info)) == before
    if mode == "NextStep":
        _, rewards, terminated, truncated, info = envs.step(TURN)
        assert not (rewards.any() or terminated.any() or truncated.any())
    assert playing(info) == after
    np.testing.assert_array_equal(info["position"], [varied[w].episodes[e].start[:2] for w, e in after])


def test_a_level_holds_once_for_its_own_slot_and_then_weights_apply(varied):
    envs = simgen.make_sb3_env(varied, 3, max_steps=1)
    envs.set_world_weights([0, 0, 0, 0, 1, 0])
    envs.reset()
    envs.set_next_levels([2], slots=np.array([False, True, False]))
    assert [[info["world"] for info in envs.step(TURN)[3]] for _ in range(3)] == [[4, 4, 4], [4, 2, 4], [4, 4, 4]]


def test_worlds_are_drawn_in_proportion_to_their_weights(varied):
    envs = gymnasium.make_vec(ID, 2000, pack=varied[2:], sensors=())
    envs.set_world_weights([0, 1, 3, 0])
    shares = np.bincount(envs.reset(seed=0)[1]["world"], minlength=4) / 2000
    assert shares[0] == 0
    assert shares[2] == pytest.approx(0.75, abs=0.03)
    assert shares[3] == 0
    envs.set_world_weights(None)
    np.testing.assert_allclose(np.bincount(envs.reset()[1]["world"]) / 2000, 0.25, atol=0.03)


def test_worlds_can_be_added_mid_episode(divided, varied):
    envs, twin = (gymnasium.make_vec(ID, 3, pack=[divided], stop_action=True) for _ in range(2))
    envs.reset(seed=0), twin.reset(seed=0)
    assert envs.add_worlds(varied[:1]) == range(1, 2)
    assert envs.num_worlds == 2
    envs.set_next_levels([1], slots=[0])
    for actions in ([3, 0, 0], [0, 0, 0], [0, 0, 0]):
        info, expected = envs.step(actions)[4], twin.step(actions)[4]
    assert info["world"].tolist() == [1, 0, 0]
    np.testing.assert_array_equal(info["geodesic_distance"][1:], expected["geodesic_distance"][1:])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda envs: envs.set_next_levels([0, 1]), "one level for each of the 3 environments"),
        (lambda envs: envs.set_next_levels([0, 1, 2]), "no world 2"),
        (lambda envs: envs.set_next_levels([(0, 9)], [0]), "no episode 9"),
        (lambda envs: envs.set_next_levels([0], [3]), "from 0 to 2"),
        (lambda envs: envs.set_next_levels([-1], [0]), "at least 0"),
        (lambda envs: envs.set_world_weights([1]), "one weight for each of the 2 worlds"),
        (lambda envs: envs.set_world_weights([0, 0]), "above 0"),
        (lambda envs: envs.set_world_weights([1, np.nan]), "finite"),
        (lambda envs: envs.reset(options={"wrold": 0}), "Did you mean 'world'"),
        (lambda envs: envs.reset(options={"start": (1, 1)}), "which of the 2 worlds"),
        (lambda envs: envs.reset(options={"world": 0, "start": (6, 1)}), "inside wall_1"),
        (lambda envs: envs.reset(options={"world": 0, "goal": (np.nan, 1)}), "finite"),
        (lambda envs: envs.reset(options={"world": 1, "start": (1, 1), "goal": (11, 1)}), "no way"),
    ],
)
def test_a_level_that_cannot_be_played_is_refused_at_once(divided, call, words):
    envs = gymnasium.make_vec(ID, 3, pack=[divided, world("ground(12, 8)\nwall((9, 0), (9, 8))")])
    with pytest.raises(simgen.InputError, match=words):
        call(envs)
