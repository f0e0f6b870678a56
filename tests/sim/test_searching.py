"""The `ways` sensor and the reward for new ground, against geometry worked out by hand."""

import gymnasium
import numpy as np
import pytest

import simgen
from tests.scenes import world

FORWARD, LEFT = 0, 1
ABOUT_TURN = [LEFT] * 12
RADIUS = simgen.Body().radius


@pytest.fixture(scope="module")
def walled():
    """The agent faces a wall whose face is 3 m ahead. Its goal lies behind it."""
    return world("ground(30, 30)\nwall((18.05, 5), (18.05, 25), thickness=0.1)\nepisode((15, 15, 0), (5, 15))")


def play(pack, actions, **options):
    env = gymnasium.make("simgen/PointNav-v0", pack=[pack], sensors=("ways",), **options)
    steps = [(env.reset(seed=0)[0], 0), *(env.step(action)[:2] for action in actions)]
    return [seen["ways"].reshape(4, 24) for seen, _ in steps], [reward for _, reward in steps[1:]]


def test_a_run_ends_where_the_body_would_touch(walled):
    ((runs, near, fresh, worn),), _ = play(walled, [])
    expected = np.minimum(6, (3 - RADIUS) / np.maximum(np.cos(np.radians(15 * np.arange(24))), 1e-9))
    # The beams sample the wall, and between them it is not seen.
    np.testing.assert_allclose(
        6 * runs[[0, 1, 2, 22, 23, *range(6, 19)]], expected[[0, 1, 2, 22, 23, *range(6, 19)]], atol=0.08
    )
    assert (near[0], fresh[0], fresh[12], worn[0]) == pytest.approx((1, 2.5 / 6, 1, 1))


def test_ground_that_was_driven_over_is_worn_and_a_reset_wipes_it(walled):
    seen, _ = play(walled, [*ABOUT_TURN, *[FORWARD] * 16])
    _, near, fresh, _ = seen[-1]
    assert near[12] < near[0] - 0.2
    assert fresh[12] <= 1 / 6 < 4 / 6 < fresh[0]
    env = gymnasium.make("simgen/PointNav-v0", pack=[walled], sensors=("ways",))
    first, _ = env.reset(seed=0)
    env.step(FORWARD)
    np.testing.assert_array_equal(env.reset(seed=0)[0]["ways"], first["ways"])


def test_nothing_is_known_of_headings_that_the_lidar_does_not_cover(walled):
    (ways,), _ = play(walled, [], robot=simgen.Robot(lidar=simgen.Lidar(arc=90)))
    assert np.flatnonzero(ways[0]).tolist() == [0, 1, 2, 3, 21, 22, 23]


def test_only_new_ground_is_rewarded(walled):
    there_and_back = [*[FORWARD] * 7, *ABOUT_TURN, *[FORWARD] * 10]
    _, novelty = play(walled, there_and_back, reward="sparse", novelty_reward=0.5)
    assert sum(novelty[:7]) == 1
    assert sum(novelty[7:-3]) == 0
    assert sum(novelty[-3:]) == 0.5
