import pytest
from scipy.stats import binomtest

from simgen.core.statistics import binomial_interval, mcnemar_p


@pytest.mark.parametrize(("hits", "n"), [(0, 24), (1, 1), (7, 24), (24, 24), (81, 263)])
def test_wilsons_interval_is_scipys(hits, n):
    assert binomial_interval(hits, n) == pytest.approx(
        tuple(binomtest(hits, n).proportion_ci(method="wilson")), abs=1e-6
    )


@pytest.mark.parametrize(("wins", "losses"), [(6, 0), (0, 1), (3, 3), (2, 9), (700, 600)])
def test_mcnemars_p_is_the_sign_tests(wins, losses):
    assert mcnemar_p(wins, losses) == pytest.approx(binomtest(wins, wins + losses).pvalue)


def test_no_evidence_says_nothing():
    assert binomial_interval(0, 0) == (0, 1)
    assert mcnemar_p(0, 0) == 1
