import random
from collections import Counter

import numpy as np
import pytest
from scipy.special import expit

from simgen import Outcome, Results
from simgen.curriculum.teachers.frontier import StartOrderBuffer
from tests.curriculum.courses import add, course, evaluated, outcome, played, teacher


def believing(chances, made, **settings):
    frontier = teacher("frontier", made, **settings)
    frontier.model.predict = lambda: np.array(chances)
    return frontier


def test_weights_by_hand():
    frontier = believing([0.5, 0.9, 0.2], course([1, 2]), sharpness=2, replay=0.1)
    learnability = np.array([0.25, 0.09, 0.16]) ** 2
    np.testing.assert_allclose(frontier.weights(), 0.9 * learnability / 0.0962 + 0.1 * np.array([0.5, 0.25, 0.25]))


@pytest.mark.parametrize(("balance", "weights"), [(0, [0.25, 0.25, 0.09]), (1, [0.5, 0.5, 1])])
def test_balance_gives_each_source_the_same_share(balance, weights):
    add(made := course([1, 1], levels=2), 1, source=1)
    frontier = believing([0.5, 0.5, 0.9], made, sharpness=1, replay=0, balance=balance)
    np.testing.assert_allclose(frontier.weights(), np.array(weights) / sum(weights))


def test_the_aim_is_the_success_that_weighs_most():
    assert believing(np.arange(1, 10) / 10, course([9]), aim=0.3).weights().argmax() == 2


def test_it_estimates_the_success_of_levels_that_were_never_played():
    made, rng = course(), np.random.default_rng(0)
    for _ in range(10):
        add(made, 40, detours=rng.uniform(0, 20, 40))
    truth = expit(4 - 2 * np.log1p(made.archive.measures[:, 1]))
    frontier = teacher("frontier", made)
    for _ in range(30):
        rows = rng.integers(0, 200, 100)
        frontier.observe(played(*(outcome(*made.archive.levels[at], rng.random() < truth[at]) for at in rows)))
    assert np.abs(frontier.model.predict() - truth)[200:].mean() < 0.04


def test_a_world_that_is_harder_than_its_routes_suggest_is_found_out():
    frontier = teacher("frontier", course([1, 1, 1]))
    for turn in range(200):
        frontier.observe(played(outcome(0, 0, True), outcome(1, 0, True), outcome(2, 0, turn % 2 == 0)))
    assert frontier.model.predict() == pytest.approx([1, 1, 0.5], abs=0.06)


def test_the_latest_evaluation_corrects_a_model_that_lags_and_keeps_its_order_of_levels():
    frontier = teacher("frontier", course([1, 1]))
    for turn in range(200):
        frontier.observe(played(outcome(0, 0, turn % 2 == 0), outcome(1, 0, turn % 10 == 0)))
    assert frontier.model.predict().mean() == pytest.approx(0.3, abs=0.02)
    frontier.observe(evaluated(*(outcome(turn % 2, 0, turn < 180) for turn in range(200))))
    easy, hard = frontier.model.predict()
    assert (easy + hard) / 2 == pytest.approx(0.9, abs=0.02)
    assert easy > hard


def test_quick_successes_wait_for_the_long_episodes_that_began_before_them():
    settling, (slow, quick, later) = StartOrderBuffer(), (Outcome(serial, 0, serial > 0, 0.0) for serial in range(3))
    assert settling.release(Results((quick,), ((0, 0), (2, 0)), 3)) == []
    assert settling.release(Results((), ((0, 0), (2, 0)), 3)) == []
    assert settling.release(Results((later, slow), ((3, 0),), 4)) == [slow, quick, later]


def test_children_come_from_the_frontier_and_practise_what_went_wrong():
    frontier, rng = teacher("frontier", course([1, 1]), fresh=0), random.Random(0)
    for turn in range(200):
        half = outcome(1, 0, True) if turn % 2 else outcome(1, failure="missed a door")
        frontier.observe(played(outcome(0, 0, True), half))
    children = [frontier.order(number, rng) for number in range(50)]
    assert Counter(child.parent for child in children)[1] > 45
    child = next(child for child in children if child.parent == 1)
    assert "30 of its last 60 episodes. Its failures: 30 missed a door" in child.request
    assert "roofless_hut" in child.edits[0]
    assert child.parameters["rooms"] > 3


def test_it_backs_off_while_the_learner_is_stalled():
    frontier = believing([0.8, 0.5], course([2]), patience=20, fresh=0)
    frontier.observe(played(*(outcome(0, failure="lost") for _ in range(40))))
    frontier.observe(evaluated(*(outcome(0) for _ in range(39))))
    assert frontier.weights().argmax() == 1
    frontier.observe(evaluated(outcome(0)))
    assert frontier.weights().argmax() == 0
    child = frontier.order(0, random.Random(0))
    assert "easier" in child.request
    assert child.edits == ()
    assert child.parameters["clutter"] < 0.5
    assert child.parameters["rooms"] < 3
    frontier.observe(evaluated(outcome(0, 0, True)))
    assert frontier.weights().argmax() == 1
