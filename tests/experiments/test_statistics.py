import numpy as np
import pytest
from scipy import stats

from simgen.experiments.statistics import Estimate, bootstrapped, interquartile_mean, student


@pytest.mark.parametrize("count", range(1, 14))
def test_the_interquartile_mean_is_scipys_trimmed_mean(count):
    values = np.random.default_rng(count).normal(size=count)
    assert interquartile_mean(values) == pytest.approx(stats.trim_mean(values, 0.25))


def test_the_intervals_are_scipys():
    values = np.random.default_rng(0).normal(size=12)
    theirs = stats.bootstrap(
        (values,), lambda each, axis: stats.trim_mean(each, 0.25, axis), method="percentile", rng=1
    ).confidence_interval
    assert (bootstrapped(values).low, bootstrapped(values).high) == pytest.approx(theirs, abs=0.02)
    assert (student(values).low, student(values).high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_one_seed_gives_no_interval():
    assert bootstrapped([0.4]) == student([0.4]) == Estimate(0.4, None, None)
