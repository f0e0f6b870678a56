import numpy as np

from simgen.curriculum.ladder import Ladder


def ladder_at(level):
    ladder = Ladder([0.75] * 3, window=4, replay=0.4)
    for worlds in (range(2), range(2, 3), range(3, 7))[: level + 1]:
        ladder.promote(worlds)
    return ladder


def test_it_moves_up_at_the_threshold_and_not_below():
    for wins, promoted in ((2, False), (3, True)):
        ladder = ladder_at(0)
        ladder.observe([(serial, 0, serial < wins) for serial in range(4)])
        assert ladder.wants_next_level == promoted


def test_quick_successes_do_not_promote_while_the_slow_episodes_still_run():
    ladder = ladder_at(0)
    ladder.observe([(serial, 0, True if serial % 2 else None) for serial in range(40)])
    assert not ladder.wants_next_level
    ladder.observe([(serial, 0, False) for serial in range(0, 36, 2)])
    assert not ladder.wants_next_level
    ladder.observe([(38, 0, True)])
    assert ladder.wants_next_level


def test_success_on_earlier_levels_does_not_count():
    ladder = ladder_at(1)
    ladder.observe([(serial, 1, True) for serial in range(40)])
    assert not ladder.wants_next_level


def test_weights_by_hand_and_the_top_is_the_end():
    ladder = ladder_at(2)
    np.testing.assert_allclose(ladder.weights(), [0.1, 0.1, 0.2, 0.15, 0.15, 0.15, 0.15])
    ladder.observe([(serial, 5, True) for serial in range(4)])
    assert not ladder.wants_next_level
    np.testing.assert_allclose(ladder.weights() * 12, [2, 2, 4, 1, 1, 1, 1])
