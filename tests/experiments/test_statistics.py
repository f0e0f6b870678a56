import numpy as np
import pytest
from scipy import stats

from simgen.core.statistics import DIFFERENCES, Estimate, interquartile_mean, plain_mean


def test_the_interquartile_mean_by_hand():
    assert interquartile_mean([0.9, 0.0, 0.4, 0.5, 0.6], 100).value == pytest.approx(0.5)
    assert interquartile_mean([0.0, 0.3, 0.9], 100).value == pytest.approx(0.4)


def test_far_from_the_ends_the_intervals_are_students_and_yuens():
    values = np.random.default_rng(0).normal(0, 0.02, size=12)
    mean = plain_mean(values, 1000, DIFFERENCES)
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), abs=1e-5)
    trimmed = interquartile_mean(values, 1000, DIFFERENCES)
    # Against a constant sample, Yuen's test of two samples is that of one.
    yuen = stats.ttest_ind(values, np.zeros(12), equal_var=False, trim=0.25).confidence_interval()
    assert (trimmed.low, trimmed.high) == pytest.approx(yuen, abs=1e-5)


@pytest.mark.parametrize("estimate", [interquartile_mean, plain_mean])
@pytest.mark.parametrize("leads", [(0.781, 0.843), (-0.99, -0.6), (-0.9, 0.9), (0.3, 0.3), (0.99, 1.0, 0.2, 0.98)])
def test_a_leads_interval_stays_strictly_within_the_possible_range(estimate, leads):
    found = estimate(leads, 200, DIFFERENCES)
    assert -1 < found.low < found.value < found.high < 1


def test_seeds_that_all_fail_or_all_succeed_leave_room_for_doubt():
    assert interquartile_mean([0, 0, 0], 50).low == 0
    assert 0.01 < interquartile_mean([0, 0, 0], 50).high < 0.2
    assert interquartile_mean([1, 1, 1], 50).high == 1
    assert 0.8 < interquartile_mean([1, 1, 1], 50).low < 0.99


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_the_interval_covers_the_truth_about_95_times_in_100(seeds):
    rng = np.random.default_rng(seeds)
    samples = rng.binomial(200, rng.beta(40, 10, (400, seeds))) / 200
    estimates = [interquartile_mean(sample, 200) for sample in samples]
    assert 0.92 <= np.mean([each.low <= 0.8 <= each.high for each in estimates]) <= 0.99


def test_one_seed_gives_no_interval():
    assert interquartile_mean([0.4], 10) == plain_mean([0.4], 10) == Estimate(0.4, None, None)
