"""Each published teacher's weights, against its formula worked out by hand."""

import random
from collections import Counter

import numpy as np
import pytest

from simgen import InputError, Results
from simgen.curriculum.teachers import TEACHERS
from tests.curriculum.courses import add, course, outcome, played, teacher


def chances(taught):
    weights = np.asarray(taught.weights())
    return weights / weights.sum()


@pytest.mark.parametrize("name", ["random", "fixed"])
def test_every_world_is_as_likely_as_any_other_however_many_episodes_it_has(name):
    taught = teacher(name, course([1, 3]))
    taught.observe(played(outcome(0, success=True), outcome(1)))
    np.testing.assert_allclose(chances(taught), [1 / 2, 1 / 6, 1 / 6, 1 / 6])


def test_fixed_orders_level_three_with_no_edits_unless_it_is_told_otherwise():
    for settings, level in (({}, 3), ({"level": 5}, 5)):
        orders = teacher("fixed", course(levels=8), **settings).orders(random.Random(0))
        assert {(order.source, order.edits) for order in orders} == {(level, ())}
    with pytest.raises(InputError, match="from 0 to 7"):
        teacher("fixed", course(levels=8), level=8)


def test_random_draws_from_the_whole_space():
    taught = teacher("random", course(space=[{"family": "maze"}] * 4, worlds=400), opening=400)
    orders = taught.orders(random.Random(0))
    assert Counter(order.source for order in orders) == dict.fromkeys((1, 2, 3, 4), 100)
    assert {len(order.edits) for order in orders} == set(range(5))
    assert {order.parameters["rooms"] for order in orders} == set(range(1, 7))
    clutter = sorted(order.parameters["clutter"] for order in orders)
    np.testing.assert_allclose(clutter, np.linspace(0, 1, 400), atol=0.08)


def test_the_usual_pace_spends_the_budget_evenly_over_four_fifths_of_the_run():
    made = course(worlds=96)
    due = []
    for made.steps in (0, 400, 800, 1000):
        due.append(made.due(16))
    assert due == [16, 56, 96, 96]


def test_plr_mixes_rank_and_staleness_and_the_rest_goes_to_unseen_levels():
    plr = teacher("plr", course([4]), temperature=0.5, staleness=0.3, replay=0.6)
    plr.observe(played(*(outcome(0, at, value_loss=loss) for at, loss in enumerate([0.2, 0.9, 0.5]))))
    by_rank, by_age = np.array([1 / 9, 1, 1 / 4]) / (49 / 36), np.array([2, 1, 0]) / 3
    np.testing.assert_allclose(chances(plr), [*0.6 * (0.7 * by_rank + 0.3 * by_age), 0.4])


@pytest.mark.parametrize(("settings", "loss"), [({"score": "regret"}, 0.9), ({}, None)])
def test_plr_ranks_by_regret_if_it_is_told_to_or_the_learner_has_no_critic(settings, loss):
    plr = teacher("plr", course([2]), temperature=1, staleness=0, **settings)
    plr.observe(played(outcome(0, 0, True, value_loss=loss), outcome(0, 1, False, value_loss=loss and 0.1)))
    np.testing.assert_allclose(chances(plr), [1 / 3, 2 / 3])


def test_plr_drops_the_lowest_score_from_a_full_buffer():
    plr = teacher("plr", course([3]), buffer=2, temperature=1, staleness=0, replay=1)
    plr.observe(played(*(outcome(0, at, value_loss=loss) for at, loss in enumerate([0.5, 0.1, 0.9]))))
    np.testing.assert_allclose(chances(plr), [1 / 3, 0, 2 / 3])


def test_plr_does_not_score_a_level_whose_episode_is_under_way():
    plr = teacher("plr", course([2]))
    plr.observe(Results(running=((0, 0),), started=1))
    np.testing.assert_allclose(chances(plr), [0.5, 0.5])


def test_accel_ranks_by_positive_value_loss_and_edits_what_it_replays():
    accel = teacher("accel", course([1, 1, 1]), temperature=0.5, staleness=0, fresh=0)
    losses = [(0.9, 0.1), (0.3, 0.2)]
    accel.observe(played(*(outcome(at, value_loss=a, positive_value_loss=b) for at, (a, b) in enumerate(losses))))
    np.testing.assert_allclose(chances(accel), [0.8 * 0.2, 0.8 * 0.8, 0.2])
    rng = random.Random(0)
    children = [accel.order(number, rng) for number in range(1000)]
    assert Counter(child.parent for child in children) == pytest.approx({0: 200, 1: 800}, abs=40)
    assert all(len(child.edits) == 1 for child in children)
    assert len({child.seed for child in children}) == 1000
    assert {child.parameters["rooms"] for child in children} == {2, 3, 4}


def test_accel_starts_from_empty_worlds():
    orders = teacher("accel", course()).orders(random.Random(0))
    assert {(order.edits, order.parameters["clutter"], order.parameters["rooms"]) for order in orders} == {((), 0, 1)}


def scored(wins, repeats=4):
    plays = (outcome(0, at, play < won) for at, won in enumerate(wins) for play in range(repeats))
    return Results(scored=tuple(plays))


def test_sfl_gives_half_to_the_levels_of_the_highest_learnability():
    sfl = teacher("sfl", course([5]), buffer=2)
    sfl.observe(scored([0, 1, 2, 4, 2]))
    np.testing.assert_allclose(chances(sfl), [0.1, 0.1, 0.35, 0.1, 0.35])


def test_sfl_does_not_heap_its_half_on_the_few_levels_of_a_buffer_that_is_not_full():
    sfl = teacher("sfl", course([3]), buffer=5)
    sfl.observe(scored([0, 2, 4]))
    np.testing.assert_allclose(chances(sfl), [0.3, 0.4, 0.3])


def test_in_a_short_run_the_last_orders_still_arrive():
    made = course(worlds=24)
    made.round, made.steps = 16, 800
    assert {order.delay for order in teacher("random", made).orders(random.Random(0))} == {2}


def test_sfl_scores_once_in_each_phase():
    sfl, asked = teacher("sfl", course([30]), phases=3, candidates=10, repeats=2), {}
    for sfl.course.steps in range(50, 1001, 50):
        sfl.observe(Results())
        if rows := sfl.probes(random.Random(0)):
            asked[sfl.course.steps] = Counter(Counter(rows).values())
    assert asked == {250: {2: 10}, 500: {2: 10}, 750: {2: 10}}


@pytest.mark.parametrize("name", TEACHERS)
@pytest.mark.parametrize("success", [False, True])
def test_when_every_level_fails_or_every_level_succeeds_all_are_still_played(name, success):
    taught, rng = teacher(name, course([3, 3])), random.Random(0)
    for _ in range(200):
        every = [outcome(world, at, success) for world in range(2) for at in range(3)]
        taught.observe(Results(tuple(every), started=every[-1].serial + 1, scored=tuple(every)))
    assert chances(taught).min() > 0.1
    assert chances(taught).sum() == pytest.approx(1)
    add(taught.course, 3)
    assert chances(taught)[6:].min() > 0
    assert taught.order(0, rng).source == 0
